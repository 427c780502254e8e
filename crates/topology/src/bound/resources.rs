//! What a multicast has to work with, and what each delivered bit takes of it.

use crate::Network;

/// Seconds of a node's whole CPU for each wire bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CpuCost {
    /// For a bit of its own file, once.
    pub originate: f64,
    /// For a bit that it takes in.
    pub receive: f64,
    /// For a bit that it puts across a link.
    pub send: f64,
}

/// A transfer from a network's sources, whose rate is to be bounded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Multicast<'a> {
    pub(super) network: &'a Network,
    /// The nodes that must get everything, each listed once.
    pub sinks: Vec<usize>,
    /// By arc, the share of what is sent that is of use at the other end; 0 takes the arc out.
    /// In a complete network this is by node, for all the arcs that leave it.
    pub delivered: Vec<f64>,
    /// By node, what its CPU spends.
    pub cpus: Vec<CpuCost>,
    /// Whether one packet can stand in for another. If not, each must follow a tree to all sinks.
    pub codes: bool,
}

impl<'a> Multicast<'a> {
    /// A coded transfer to all the network's sinks, with CPUs that take no time.
    pub fn new(network: &'a Network) -> Self {
        let count = if network.is_complete() { network.nodes.len() } else { network.arc_count() };
        Self {
            network,
            sinks: network.sinks.clone(),
            delivered: (0..count).map(|arc| 1.0 - network.link(arc).loss).collect(),
            cpus: vec![CpuCost::default(); network.nodes.len()],
            codes: true,
        }
    }
}

/// The arcs, and then each node's uplink, downlink and CPU.
pub(super) struct Resources<'a> {
    pub(super) multicast: &'a Multicast<'a>,
    pub(super) network: &'a Network,
    /// By node, the arcs that deliver anything.
    pub(super) leaving: Vec<Vec<usize>>,
    pub(super) entering: Vec<Vec<usize>>,
}

impl<'a> Resources<'a> {
    pub(super) fn new(multicast: &'a Multicast<'a>) -> Self {
        let network = multicast.network;
        let none = vec![Vec::new(); network.nodes.len()];
        let mut resources = Self { multicast, network, leaving: none.clone(), entering: none };
        for arc in network.data_arcs() {
            if resources.capacity(arc) > 0.0 {
                resources.leaving[network.tail(arc)].push(arc);
                resources.entering[network.head(arc)].push(arc);
            }
        }
        resources
    }

    pub(super) fn count(&self) -> usize {
        self.network.arc_count() + 3 * self.network.nodes.len()
    }

    pub(super) fn cpu(&self, node: usize) -> usize {
        self.network.arc_count() + 3 * node + 2
    }

    pub(super) fn arcs(&self) -> impl Iterator<Item = usize> {
        self.leaving.iter().flatten().copied()
    }

    /// The bits per second that an arc delivers on its own.
    pub(super) fn capacity(&self, arc: usize) -> f64 {
        self.network.link(arc).rate_bps as f64 * self.multicast.delivered[arc]
    }

    /// The seconds for which a bit delivered over an arc keeps each resource busy.
    pub(super) fn draws(&self, arc: usize) -> [(usize, f64); 5] {
        let Multicast { network, delivered, cpus, .. } = self.multicast;
        let (tail, head) = (network.tail(arc), network.head(arc));
        [
            (arc, 1.0 / self.capacity(arc)),
            (self.cpu(tail) - 2, 1.0 / (rate(network.nodes[tail].uplink_bps) * delivered[arc])),
            (self.cpu(head) - 1, 1.0 / rate(network.nodes[head].downlink_bps)),
            (self.cpu(tail), cpus[tail].send),
            (self.cpu(head), cpus[head].receive),
        ]
    }

    /// The most that a node can take in.
    pub(super) fn most_in(&self, node: usize) -> f64 {
        rate(self.network.nodes[node].downlink_bps).min(1.0 / self.multicast.cpus[node].receive)
    }

    /// The most that a node can deliver, by spending its uplink on the arcs that lose least.
    pub(super) fn most_out(&self, node: usize) -> f64 {
        let delivered = &self.multicast.delivered;
        let mut arcs = self.leaving[node].clone();
        arcs.sort_by(|&a, &b| delivered[b].total_cmp(&delivered[a]));
        let (mut left, mut sum) = (rate(self.network.nodes[node].uplink_bps), 0.0);
        for arc in arcs {
            let sent = left.min(self.network.link(arc).rate_bps as f64);
            left -= sent;
            sum += sent * delivered[arc];
        }
        sum.min(1.0 / self.multicast.cpus[node].send)
    }

    /// Whether a multicast at this rate could run short of something that arcs have in common.
    pub(super) fn are_shared(&self, rate: f64) -> bool {
        let mut loads = vec![0.0; self.count()];
        for arc in self.arcs() {
            for (resource, seconds) in self.draws(arc) {
                loads[resource] += seconds * self.capacity(arc).min(rate);
            }
        }
        for &source in &self.network.sources {
            loads[self.cpu(source)] += rate * self.multicast.cpus[source].originate;
        }
        loads[self.network.arc_count()..].iter().any(|&load| load > 1.0)
    }

    pub(super) fn reaches_sinks(&self, source: usize) -> bool {
        let (mut reached, mut open) = (vec![false; self.leaving.len()], vec![source]);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                open.extend(self.leaving[node].iter().map(|&arc| self.network.head(arc)));
            }
        }
        self.multicast.sinks.iter().all(|&sink| reached[sink])
    }
}

fn rate(limit: Option<u64>) -> f64 {
    limit.map_or(f64::INFINITY, |rate| rate as f64)
}

/// The arcs of a tree from a source to every sink, and a cost that no such tree is below.
#[derive(Default)]
pub(super) struct Cheapest {
    pub(super) arcs: Vec<usize>,
    pub(super) least_cost: f64,
}
