//! The time scales that every timer is a multiple of.

use morpho_topology::Network;

use super::plan::Plan;
use crate::{Layout, Settings, SimDuration};

/// The most packets in a window, which bounds a node's memory on links with a long round trip.
const MOST_PACKETS_IN_WINDOW: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// What one generation takes on the busiest link or CPU.
    pub(crate) generation: SimDuration,
    /// The time between a link's reports, and between a node's checks of its timers.
    pub(crate) tick: SimDuration,
    /// A generous time for a generation to cross one link, repairs included.
    pub(crate) hop: SimDuration,
    pub(crate) depth: usize,
    /// Generations that a source may be ahead of the slowest sink.
    pub(crate) window: u32,
    /// The most time that one generation needs on any single link.
    slowest_link: SimDuration,
}

impl Timing {
    /// `cpu` is what one generation takes on the busiest CPU.
    pub(super) fn new(
        network: &Network,
        settings: &Settings,
        plan: &Plan,
        layout: &Layout,
        cpu: SimDuration,
    ) -> Self {
        let size = settings.generation_size;
        let mut generation = cpu.max(SimDuration::from_nanos(1));
        let [mut delay, mut packet, mut slowest_link] = [SimDuration::ZERO; 3];
        let mut rounds: f64 = 1.0;
        let mut shared = vec![[SimDuration::ZERO; 2]; network.nodes.len()];
        for arc in network.data_arcs() {
            let (link, tail, head) = (network.link(arc), network.tail(arc), network.head(arc));
            let ends =
                [(tail, network.nodes[tail].uplink_bps), (head, network.nodes[head].downlink_bps)];
            let rate = ends.iter().filter_map(|end| end.1).fold(link.rate_bps, u64::min);
            let message = SimDuration::on_wire(layout.ip_bytes(), rate);
            let one_way = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
            slowest_link = slowest_link.max(message * size + one_way * 2);
            if plan.load(arc) <= 0.0 {
                continue;
            }
            let delivered = layout.delivered(link.loss).max(1e-3);
            let sends = if settings.feedback { 1.0 / delivered } else { settings.redundancy };
            let material = layout.material_bytes as f64 / layout.ip_bytes() as f64;
            let packets = (plan.load(arc) + material) * sends;
            generation = generation.max(message.scaled(packets));
            for (side, (node, rate)) in ends.into_iter().enumerate() {
                let Some(rate) = rate else { continue };
                shared[node][side] += SimDuration::on_wire(layout.ip_bytes(), rate).scaled(packets);
                generation = generation.max(shared[node][side]);
            }
            (delay, packet) = (delay.max(one_way), packet.max(message));
            if settings.feedback && delivered < 1.0 {
                // Each round of repair loses the same share again, and reports are lost too.
                let repairs = libm::log(size as f64 + 1.0) / -libm::log(1.0 - delivered);
                let bursts = (link.loss_burst.unwrap_or(1.0) - 1.0) / 2.0;
                rounds = rounds.max((1.0 + repairs) / (1.0 - link.loss).max(1e-3) + bursts);
            }
        }
        // Reports must stay a small share of a link's packets and of the simulator's events.
        let mut tick = generation.max(packet * 4 / layout.fragments()).max(delay / 4);
        let hop = generation + (tick + delay * 2 + packet).scaled(rounds);
        if matches!(plan, Plan::Gossip(_)) {
            tick = hop / 2;
        }
        let depth = plan.depth();
        // Time to go down, to notice that a link is late, and for a repair to go up and down.
        let window = (hop * (3 * depth + 2)).as_nanos().div_ceil(generation.as_nanos());
        let window = window.min((MOST_PACKETS_IN_WINDOW / size).max(2) as u64) as u32;
        Self { generation, tick, hop, depth, window, slowest_link }
    }

    /// How long a request can take to reach the source from this depth and be answered.
    pub(crate) fn round_trip(&self, depth: usize) -> SimDuration {
        self.hop * (2 * depth + 2)
    }

    /// How much later than its siblings a link at this depth may deliver.
    pub(crate) fn skew(&self, depth: usize) -> SimDuration {
        self.hop * (depth + 2)
    }

    /// How long a sink may stand still before the others go on without it.
    pub(crate) fn abandon(&self) -> SimDuration {
        self.round_trip(self.depth) * 3
    }

    /// A time without progress anywhere after which every remedy has been tried several times.
    pub(crate) fn stall(&self) -> SimDuration {
        self.abandon() * 5 + self.slowest_link * 16
    }
}
