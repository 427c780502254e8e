//! Predicts how fast a plan runs, when it finishes, and how long each packet may take.

use super::phase::{Origin, Phase};
use super::prices::{LinkPrices, Prices};
use crate::{Description, SimDuration};

/// The share of a transfer's time that all relays on a path may spend gathering batches.
const GATHERING: f64 = 0.01;

/// All in seconds.
#[derive(Clone, Default)]
pub(crate) struct Forecast {
    /// What a generation takes on the busiest link, uplink or downlink, and on the busiest CPU.
    pub(crate) link_time: f64,
    pub(crate) cpu_time: f64,
    /// What it takes on the busiest link, if that has bad luck.
    unlucky_time: f64,
    /// What a generation's slowest packet is expected to take to the last sink, and may at worst.
    pub(crate) latency: f64,
    pub(crate) due: f64,
    /// How long a node may let packets wait, to verify them together.
    pub(crate) gathering: f64,
    /// The most links that a packet crosses.
    pub(crate) depth: usize,
    /// By arc, the packets of an average generation.
    pub(crate) loads: Vec<f64>,
}

/// A packet's way so far.
#[derive(Clone, Copy, Default)]
struct Way {
    expected: f64,
    /// What adds up from hop to hop at the worst, and what happens on at most one of them.
    sum: f64,
    peak: f64,
    depth: usize,
}

impl Way {
    fn latest(self, other: Self) -> Self {
        Self {
            expected: self.expected.max(other.expected),
            sum: self.sum.max(other.sum),
            peak: self.peak.max(other.peak),
            depth: self.depth.max(other.depth),
        }
    }
}

/// What some generations put on every arc and node.
struct Usage {
    packets: Vec<f64>,
    /// By arc and then by node, the seconds on its uplink, and again on its downlink.
    busy: Vec<f64>,
    taken: Vec<f64>,
    cpu: Vec<f64>,
}

pub(super) struct Forecaster<'a> {
    pub(super) description: &'a Description,
    pub(super) prices: &'a Prices,
    pub(super) links: &'a [LinkPrices],
}

impl Forecast {
    pub(crate) fn generation_time(&self) -> f64 {
        self.link_time.max(self.cpu_time)
    }

    pub(super) fn finish(&self, generations: u32) -> f64 {
        self.generation_time().max(self.unlucky_time) * f64::from(generations) + self.latency
    }
}

impl Forecaster<'_> {
    /// The forecast for phases that take turns for so many generations. It sets their `due` times.
    pub(super) fn run(&self, phases: &mut [Phase], generations: u32) -> Forecast {
        let usage = self.usage(phases, 0);
        let most = |times: &[f64]| times.iter().copied().fold(0.0, f64::max);
        let mut forecast = Forecast {
            link_time: most(&usage.busy),
            cpu_time: most(&usage.cpu),
            ..Forecast::default()
        };
        let time = forecast.generation_time();
        let share = GATHERING * time * f64::from(generations) / self.description.depth() as f64;
        forecast.gathering = share.min(time);
        for ((link, packets), busy) in self.links.iter().zip(&usage.packets).zip(&usage.busy) {
            let unlucky = busy * (1.0 + link.luck(packets * f64::from(generations)));
            forecast.unlucky_time = forecast.unlucky_time.max(unlucky);
        }
        forecast.loads = usage.packets;
        self.time(phases, 0, &mut forecast);
        forecast
    }

    /// Sets the `due` times of phases from generation `first` on, and takes them into a forecast.
    pub(super) fn time(&self, phases: &mut [Phase], first: u32, forecast: &mut Forecast) {
        for (generation, phase) in (first..).zip(phases) {
            let usage = self.usage(std::slice::from_ref(phase), generation);
            self.walk(phase, generation, &usage, forecast);
        }
    }

    fn resources(&self, arc: usize) -> [usize; 3] {
        let network = &self.description.network;
        let uplinks = network.arc_count();
        [arc, uplinks + network.tail(arc), uplinks + network.nodes.len() + network.head(arc)]
    }

    fn signing(&self, node: usize, generation: u32) -> f64 {
        let signs = self.description.own_rows(node, generation) > 0;
        if signs { self.prices.cpus[node].sign } else { 0.0 }
    }

    /// The mean over phases.
    fn usage(&self, phases: &[Phase], first: u32) -> Usage {
        let Description { network, layout, feedback, redundancy, codec, .. } = self.description;
        let (arcs, nodes) = (network.arc_count(), network.nodes.len());
        let share = 1.0 / phases.len().max(1) as f64;
        // Without feedback, routing has nothing to add but copies.
        let copies = if *feedback || !codec.copies_only() { 1.0 } else { *redundancy };
        let material = layout.material_bytes as f64 / layout.ip_bytes() as f64;
        let mut usage = Usage {
            packets: vec![0.0; arcs],
            busy: vec![0.0; arcs + 2 * nodes],
            taken: vec![0.0; nodes],
            cpu: vec![0.0; nodes],
        };
        for (generation, phase) in (first..).zip(phases) {
            phase.hops.iter().for_each(|hop| usage.packets[hop.arc] += share);
            for mix in &phase.mixes {
                let pairs = mix.origins.len() as f64 / 2.0;
                usage.cpu[mix.node] += share * pairs * self.prices.cpus[mix.node].merge;
            }
            for &(source, _) in self.description.session(generation) {
                usage.cpu[source] += share * self.prices.cpus[source].sign;
            }
        }
        for (arc, &packets) in usage.packets.iter().enumerate().filter(|arc| *arc.1 > 0.0) {
            let messages = packets * copies + material * packets.min(1.0);
            for (resource, busy) in self.resources(arc).into_iter().zip(self.links[arc].busy) {
                usage.busy[resource] += messages * busy;
            }
            let back = &self.links[arc ^ 1];
            for (resource, busy) in self.resources(arc ^ 1).into_iter().zip(back.busy) {
                usage.busy[resource] += messages * self.links[arc].acks * busy;
            }
            usage.cpu[network.tail(arc)] += packets * self.prices.cpus[network.tail(arc)].forward;
            usage.taken[network.head(arc)] += packets;
        }
        for ((time, cpu), &taken) in usage.cpu.iter_mut().zip(&self.prices.cpus).zip(&usage.taken) {
            let decode = if taken > 0.0 { cpu.decode } else { 0.0 };
            *time = (*time + cpu.taking(taken, self.prices.batch) + decode) / cpu.cores;
        }
        usage
    }

    fn walk(&self, phase: &mut Phase, generation: u32, usage: &Usage, forecast: &mut Forecast) {
        let network = &self.description.network;
        let time = forecast.generation_time();
        let mut ways: Vec<Way> = Vec::with_capacity(phase.hops.len());
        for hop in &mut phase.hops {
            let (tail, head, link) =
                (network.tail(hop.arc), network.head(hop.arc), &self.links[hop.arc]);
            let before = |origin: &Origin| match *origin {
                Origin::Hop(at) => ways[at as usize],
                _ => {
                    let sign = self.signing(tail, generation);
                    Way { expected: sign, sum: 2.0 * sign, ..Way::default() }
                }
            };
            // What goes into a merge has come over an arc, or is the node's own.
            let way = match hop.origin {
                Origin::Merge(at) => (phase.mixes[at as usize].origins.iter())
                    .map(before)
                    .fold(Way::default(), Way::latest),
                origin => before(&origin),
            };
            let (cpu, taken, packets) =
                (&self.prices.cpus[head], usage.taken[head], usage.packets[hop.arc]);
            let batch = self.prices.batch as f64;
            let checking = |packets: f64| cpu.generation + cpu.batch + cpu.packet * packets;
            // A CPU that is seldom idle lets its batches grow.
            let is_busy = 2.0 * usage.cpu[head] + cpu.batch > time;
            let gathering = if cpu.batch > 0.0 { forecast.gathering } else { 0.0 };
            let sending = self.resources(hop.arc).map(|resource| usage.busy[resource]);
            let sending = sending.into_iter().fold(0.0, f64::max).max(usage.cpu[tail]);
            let crossing = link.crossing + link.repair(packets) + gathering;
            let way = Way {
                expected: way.expected + crossing + checking(taken.min(batch)),
                sum: way.sum
                    + crossing
                    + 2.0 * checking(if is_busy { batch } else { taken })
                    + cpu.decode,
                peak: way.peak.max(link.worst_repair(packets) + 2.0 * sending + usage.cpu[head]),
                depth: way.depth + 1,
            };
            let due = 1.25 * way.sum + way.peak;
            hop.due = SimDuration::from_secs(due);
            forecast.latency = forecast.latency.max(way.expected);
            forecast.due = forecast.due.max(due);
            forecast.depth = forecast.depth.max(way.depth);
            ways.push(way);
        }
    }
}
