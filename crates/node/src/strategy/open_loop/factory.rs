//! Sets the schedule by what the busiest link or CPU can do.

use morpho_coding::Symbol;

use super::mixing::Quotas;
use super::relay::{following, gossiping};
use super::scheduled::{Schedule, Scheduled};
use crate::strategy::interface::{Forwarder, ForwarderFactory, Outline, unprepared};
use crate::strategy::plan::{FirstPlan, LinkPrices, Plan, Prices, longest_silence};
use crate::{Description, Refusal, SimDuration, Subject};

#[derive(Default)]
struct Factory {
    /// `None` under a plan.
    fanout: Option<usize>,
    first: FirstPlan,
    /// The most times that a packet is recoded, if it is at every hop.
    mixes: usize,
    depth: usize,
    schedule: Option<Schedule>,
    stall_time: SimDuration,
}

pub(in crate::strategy) fn planned() -> Box<dyn ForwarderFactory> {
    Box::<Factory>::default()
}

pub(in crate::strategy) fn gossip(outline: &Outline) -> Box<dyn ForwarderFactory> {
    Box::new(Factory { fanout: Some(outline.gossip_fanout()), ..Factory::default() })
}

/// The seconds that a generation takes, if each arc sends its load of packets, each mixed afresh
/// where relays recode.
fn generation_time(description: &Description, prices: &Prices, loads: &[f64]) -> f64 {
    let (network, layout) = (&description.network, &description.layout);
    let material = layout.material_bytes as f64 / layout.ip_bytes() as f64;
    // By node: seconds of its uplink, downlink and CPU, and the packets that it takes in.
    let (mut nodes, mut busiest) = (vec![[0.0; 4]; network.nodes.len()], 0.0f64);
    for (arc, load) in loads.iter().enumerate().filter(|(_, load)| **load > 0.0) {
        let (packets, tail, head) =
            (load * description.redundancy, network.tail(arc), network.head(arc));
        let busy = LinkPrices::new(description, arc, network.link(arc).rate_bps).busy;
        let [link, uplink, downlink] = busy.map(|seconds| seconds * (packets + material));
        nodes[tail][0] += uplink;
        nodes[head][1] += downlink;
        nodes[tail][2] += packets * prices.cpus[tail].mix;
        nodes[head][3] += packets;
        busiest = busiest.max(link);
    }
    for (node, [uplink, downlink, mixing, taken]) in nodes.into_iter().enumerate() {
        let (cpu, size) = (&prices.cpus[node], description.generation_size());
        let signs = network.sources.contains(&node);
        let signing = if signs { cpu.sign / description.sessions.len() as f64 } else { 0.0 };
        let checking = cpu.taking(taken.min(size as f64), prices.batch.min(size));
        busiest = busiest
            .max(uplink)
            .max(downlink)
            .max((mixing + signing + checking + 2.0 * cpu.decode) / cpu.cores);
    }
    busiest
}

/// The seconds from when an arc's tail has a generation to when its head has checked it.
fn hop_time(description: &Description, prices: &Prices, arc: usize, generation: f64) -> f64 {
    let network = &description.network;
    let [tail, head] = [network.tail(arc), network.head(arc)].map(|node| prices.cpus[node].cores);
    LinkPrices::new(description, arc, network.link(arc).rate_bps).crossing
        + generation * (1.0 + tail + head)
}

impl Factory {
    fn gossip(description: &Description, fanout: usize) -> Schedule {
        let (network, prices) = (&description.network, Prices::new(description));
        let mut loads = vec![0.0; network.arc_count()];
        for node in 0..network.nodes.len() {
            let outputs =
                || description.ports(node).iter().filter(|&&arc| description.delivers(arc));
            let chance = (fanout as f64 / outputs().count() as f64).min(1.0);
            outputs().for_each(|&arc| loads[arc] = description.generation_size() as f64 * chance);
        }
        let generation = generation_time(description, &prices, &loads);
        let farthest = description.farthest(|arc| hop_time(description, &prices, arc, generation));
        Schedule {
            generation: SimDuration::from_secs(generation),
            lifetime: SimDuration::from_secs(4.0 * farthest),
            gathering: SimDuration::ZERO,
            batch: prices.batch,
            blocks: description.blocks,
            relays: gossiping(fanout),
        }
    }

    fn mixing(
        &mut self,
        description: &Description,
        plan: &Plan,
        prices: &Prices,
    ) -> Result<Schedule, Refusal> {
        let network = &description.network;
        let flows =
            plan.view.flows().map_err(|why| Refusal::new(Subject::Strategy, why.cause, why.fix))?;
        let mut used: Vec<_> = plan.view.arcs().filter(|&(arc, _)| flows.load(arc) > 0.0).collect();
        used.sort_by_key(|&(arc, _)| flows.arc_depth(arc));
        let mut loads = vec![0.0; network.arc_count()];
        used.iter().for_each(|&(arc, real)| loads[real] = flows.load(arc));
        let generation = generation_time(description, prices, &loads);
        // By node, when the arcs so far have brought it a generation at the latest.
        let (mut arrived, mut arcs) = (vec![0.0f64; network.nodes.len()], vec![None; loads.len()]);
        for level in used.chunk_by(|a, b| flows.arc_depth(a.0) == flows.arc_depth(b.0)) {
            let starts: Vec<f64> =
                level.iter().map(|&(_, real)| arrived[network.tail(real)]).collect();
            for (&(arc, real), start) in level.iter().zip(starts) {
                arcs[real] = Some((arc, SimDuration::from_secs(start)));
                let head = &mut arrived[network.head(real)];
                *head = head.max(start + hop_time(description, prices, real, generation));
            }
        }
        self.mixes = self.mixes.max(flows.depth());
        let generation = SimDuration::from_secs(generation);
        Ok(Schedule {
            generation,
            lifetime: SimDuration::from_secs(2.0 * arrived.into_iter().fold(0.0, f64::max)),
            gathering: generation,
            batch: prices.batch,
            blocks: description.blocks,
            relays: Quotas { flows, arcs, generation_time: generation }.relays(),
        })
    }

    fn planned(&mut self, description: &Description) -> Result<Schedule, Refusal> {
        let (plan, prices) = self.first.make(description)?;
        let (network, forecast) = (&description.network, &plan.forecast);
        let is_lossy =
            network.data_arcs().any(|arc| plan.uses(arc) && network.link(arc).loss > 0.0);
        if description.codec.slots().is_none() && (is_lossy || description.redundancy != 1.0) {
            return self.mixing(description, &plan, &prices);
        }
        Ok(Schedule {
            generation: SimDuration::from_secs(forecast.generation_time()),
            lifetime: SimDuration::from_secs(2.0 * forecast.due),
            gathering: SimDuration::from_secs(forecast.gathering),
            batch: prices.batch,
            blocks: description.blocks,
            relays: following(plan.clone()),
        })
    }
}

impl ForwarderFactory for Factory {
    fn build(&self, _node: usize) -> Box<dyn Forwarder> {
        self.schedule.clone().map_or_else(unprepared, |schedule| Box::new(Scheduled::new(schedule)))
    }

    fn prepare(&mut self, description: &Description) -> Result<(), Refusal> {
        let schedule = match self.fanout {
            Some(fanout) => Self::gossip(description, fanout),
            None => self.planned(description)?,
        };
        let silence = longest_silence(description, &Prices::new(description));
        // Sources stop at the end of their schedule, and nothing is sent after that.
        self.stall_time =
            schedule.lifetime + schedule.generation * description.generations as usize + silence;
        (self.depth, self.schedule) = (description.depth(), Some(schedule));
        Ok(())
    }

    fn coefficient_bits(&self, outline: &Outline) -> u32 {
        let mixed = outline.factors.grown(0, outline.generation_size, self.mixes);
        if self.fanout.is_some() {
            Symbol::BITS
        } else {
            self.first.coefficient_bits(outline).max(mixed)
        }
    }

    fn slots(&self, outline: &Outline) -> usize {
        let times = self.fanout.map_or(outline.redundancy, |fanout| fanout as f64);
        (outline.generation_size as f64 * times).round() as usize
    }

    fn most_hops(&self, _: &Outline) -> usize {
        self.first.most_hops().max(2 * self.depth + 2)
    }

    fn stall_time(&self, _: &Description) -> SimDuration {
        self.stall_time
    }
}
