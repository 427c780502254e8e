//! What a packet costs on each link and each CPU, in seconds, by what is known beforehand.

use std::sync::Arc;

use crate::links::most_unacked;
use crate::{Cpu, Description, SimDuration};

/// The chance that a healthy link takes longer over a generation than it is allowed.
const TAIL: f64 = 1e-4;
/// The size of a typical ack, with all its headers.
const ACK_BYTES: f64 = 60.0;
/// No batch is cut below this for the sake of latency.
const LEAST_BATCH: usize = 16;

/// One core's time for each step.
#[derive(Clone, Copy, Default)]
pub(crate) struct CpuPrices {
    pub(crate) cores: f64,
    /// Checking a batch takes `batch` and `packet` for each; a generation's first, `generation` more.
    pub(crate) batch: f64,
    pub(crate) packet: f64,
    pub(crate) generation: f64,
    pub(crate) forward: f64,
    /// Combining two packets, and a whole generation.
    pub(crate) merge: f64,
    pub(crate) mix: f64,
    pub(crate) sign: f64,
    pub(crate) decode: f64,
}

impl CpuPrices {
    fn new(description: &Description, node: usize) -> Self {
        let (cpu, costs) = (&description.cpus[node], &description.costs);
        let time = |meter| cpu.time(meter).as_secs_f64();
        let all = |work| cpu.time_of_all(work).as_secs_f64();
        let is_sink = description.sink_position(node).is_some();
        let share = if is_sink { 1.0 } else { description.defence.verify_probability.min(1.0) };
        let (one, batch) = (time(&costs.verify_one), time(&costs.later_batch));
        let each =
            if costs.batch > 1 { (batch - one).max(0.0) / (costs.batch - 1) as f64 } else { 0.0 };
        let checks = f64::from(u8::from(share > 0.0));
        Self {
            cores: cpu.cores as f64,
            batch: checks * (one - each).max(0.0),
            packet: share * each + time(&costs.open_one) + time(&costs.rank_one) / 2.0,
            generation: checks * (time(&costs.first_batch) - batch).max(0.0),
            forward: all(&costs.forward_one),
            merge: all(&costs.merge_two),
            mix: all(&costs.send_one),
            sign: all(&costs.sign_generation),
            // Most packets are rows or short combinations, which take less than dense ones.
            decode: if is_sink { time(&costs.decode_generation) / 2.0 } else { 0.0 },
        }
    }

    /// One core's time for so many packets of a generation, checked `batch` at a time.
    pub(crate) fn taking(&self, packets: f64, batch: usize) -> f64 {
        packets * (self.packet + self.batch / batch as f64) + self.generation * packets.min(1.0)
    }
}

pub(crate) struct Prices {
    pub(crate) cpus: Vec<CpuPrices>,
    /// The most packets that are worth verifying together.
    pub(crate) batch: usize,
    size: f64,
}

impl Prices {
    pub(crate) fn new(description: &Description) -> Self {
        let kind = |node: usize| {
            let Cpu { profile, cores, slowdown, .. } = &description.cpus[node];
            (Arc::as_ptr(profile), *cores, *slowdown, description.sink_position(node).is_some())
        };
        let mut cpus: Vec<CpuPrices> = Vec::with_capacity(description.cpus.len());
        for node in 0..description.network.nodes.len() {
            let alike = cpus.last().copied().filter(|_| kind(node - 1) == kind(node));
            cpus.push(alike.unwrap_or_else(|| CpuPrices::new(description, node)));
        }
        // A batch of b saves a fixed cost on each of N / b batches, and holds up each of D hops.
        // Plans go about twice as deep as the shortest ways.
        let size = description.generation_size() as f64;
        let packets = f64::from(description.blocks.burst()) * size;
        let CpuPrices { batch, packet, .. } = cpus[description.network.sinks[0]];
        let best = libm::sqrt(packets * batch / (2.0 * description.depth() as f64 * packet));
        let best = if packet > 0.0 { (best as usize).max(LEAST_BATCH) } else { usize::MAX };
        Self { cpus, batch: best.min(description.defence.batch), size }
    }

    /// The most packets that wait for each other at a node.
    pub(crate) fn gathered(&self) -> usize {
        if self.cpus.iter().any(|cpu| cpu.batch > 0.0) { self.batch } else { 0 }
    }

    /// A relay's time for each packet that it takes in and passes on, and for each that it sends.
    pub(super) fn per_packet(&self, node: usize) -> (f64, f64) {
        let cpu = &self.cpus[node];
        let taking = cpu.taking(self.size, self.batch) / self.size;
        ((taking + cpu.forward) / cpu.cores, cpu.forward / cpu.cores)
    }
}

/// One arc at a given rate.
#[derive(Clone, Copy, Default)]
pub(crate) struct LinkPrices {
    /// The time that a delivered message takes of the link, the tail's uplink and the head's downlink.
    pub(crate) busy: [f64; 3],
    /// From the start of a message to its arrival, if nothing is lost.
    pub(crate) crossing: f64,
    /// The share of a message's bytes that its acks take on the way back.
    pub(crate) acks: f64,
    /// From sending a packet to sending it again.
    round: f64,
    loss: f64,
    /// The mean length of a burst of losses; 1 if there are none.
    burst: f64,
    fragments: f64,
}

impl LinkPrices {
    pub(crate) fn new(description: &Description, arc: usize, rate_bps: u64) -> Self {
        let (network, layout) = (&description.network, &description.layout);
        let link = network.link(arc);
        let loss = if description.feedback { link.loss.min(1.0 - 1e-6) } else { 0.0 };
        let rates = [
            Some(rate_bps),
            network.nodes[network.tail(arc)].uplink_bps,
            network.nodes[network.head(arc)].downlink_bps,
        ];
        let (bytes, fragments) = (layout.ip_bytes() as f64, layout.fragments() as f64);
        let time = |rate: u64| 8.0 * bytes / rate.max(1) as f64 / (1.0 - loss);
        let busy = rates.map(|rate| rate.map_or(0.0, time));
        let message = busy.into_iter().fold(0.0, f64::max);
        let delay = 1e-9 * (link.delay_ns as f64 + link.jitter_ns as f64);
        let burst = link.loss_burst.filter(|_| loss > 0.0).unwrap_or(1.0).max(1.0);
        let acks =
            f64::max(1.0 / f64::from(most_unacked(description, arc)), loss / burst) * fragments;
        Self {
            busy,
            crossing: delay + message,
            acks: if description.feedback { acks * ACK_BYTES / bytes } else { 0.0 },
            round: 2.5 * delay + 2.0 * message / fragments,
            loss,
            burst,
            fragments,
        }
    }

    /// The share by which bad luck may lengthen the time for so many messages: two deviations.
    pub(crate) fn luck(&self, messages: f64) -> f64 {
        2.0 * libm::sqrt(self.loss * self.burst / (self.fragments * messages).max(1.0))
    }

    /// How often losses are expected to strike so many messages.
    fn strikes(&self, messages: f64) -> f64 {
        self.loss * (1.0 + (self.fragments * messages.max(1.0) - 1.0) / self.burst)
    }

    /// What repairs are expected to add to the last of so many messages. A burst ends only as
    /// packets are sent, and the fewer are left the more rounds that takes.
    pub(crate) fn repair(&self, messages: f64) -> f64 {
        let strikes = self.strikes(messages);
        let first = f64::max(1.0 / (1.0 - self.loss), 1.0 + libm::log(self.burst));
        let more = if strikes > 1.0 { libm::log(strikes) / -libm::log(self.loss) } else { 0.0 };
        // An idle link sends ever more copies, so the rounds are few even then.
        self.round * (strikes.min(1.0) * first + more).min(3.0 + libm::log(strikes.max(1.0)) / 2.0)
    }

    /// What they add at the worst. A sender that spoils a packet now and then is allowed a round.
    pub(crate) fn worst_repair(&self, messages: f64) -> f64 {
        let lone = self.strikes(messages) / self.burst;
        let again = self.loss.max(1.0 - 1.0 / self.burst).min(1.0 - 1e-6);
        let rounds = if lone > TAIL { libm::log(TAIL / lone) / libm::log(again) } else { 0.0 };
        self.round * (1.0 + rounds)
    }
}

/// How long no node may gain anything although a rescue is under way, over whatever links and CPUs.
pub(crate) fn longest_silence(description: &Description, prices: &Prices) -> SimDuration {
    let (network, size) = (&description.network, description.generation_size() as f64);
    let hop = |arc: usize| {
        let link = LinkPrices::new(description, arc, network.link(arc).rate_bps);
        let [tail, head] = [network.tail(arc), network.head(arc)].map(|node| &prices.cpus[node]);
        let checking = head.taking(size.max(prices.batch as f64), 1) + head.decode;
        2.0 * link.crossing + link.worst_repair(size) + tail.sign + size * tail.mix + checking
    };
    let slowest = description
        .typical_arcs()
        .filter(|&arc| description.delivers(arc))
        .map(hop)
        .fold(0.0, f64::max);
    SimDuration::from_secs(4.0 * slowest * network.nodes.len().min(16) as f64)
}
