//! What both kinds of plan start from: usable arcs, the capacities they draw on, and who reaches whom.

use std::collections::VecDeque;

use crate::limits::{MAX_PLAN_SIZE, MAX_PLAN_WORK};
use crate::{Error, Network};

/// The sources of a generation, each as (node, rows that it owns), in the order of their rows.
///
/// A plan takes a list of sessions, and generation `g` belongs to `sessions[g % sessions.len()]`.
/// Every session's rows add up to the generation size.
pub type Session = Vec<(usize, usize)>;

/// The hop count of a node that no path reaches.
pub(super) const FAR: usize = usize::MAX;

/// The wire bits in a typical packet, used only to weigh delay against hop count.
const PACKET_BITS: f64 = 12_000.0;

pub(super) struct Problem<'a> {
    pub(super) network: &'a Network,
    pub(super) generation_size: usize,
    pub(super) sessions: Vec<Session>,
    /// Per arc, the bits per second that it delivers; 0 if it carries no data.
    pub(super) capacity: Vec<f64>,
    pub(super) leaving: Vec<Vec<usize>>,
    pub(super) entering: Vec<Vec<usize>>,
    /// The positions of the sinks that every source reaches.
    pub(super) sinks: Vec<usize>,
    pub(super) reach: Reach,
}

/// Which nodes have a path to which sinks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Reach {
    /// By sink position and node; empty for a sink that is left out.
    upstream: Vec<Vec<bool>>,
    pub(super) unreachable: Vec<usize>,
}

impl Reach {
    pub(super) fn reaches(&self, node: usize, sink: usize) -> bool {
        self.upstream.get(sink).and_then(|nodes| nodes.get(node)) == Some(&true)
    }
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        network: &'a Network,
        generation_size: usize,
        sessions: &[Session],
    ) -> Result<Self, Error> {
        if network.is_complete() {
            let cause = "a plan needs stored links, and with `peers = \"all\"` past 64 nodes there are none";
            return Err(Error::new(cause, "give `peers` a number, or use fewer nodes"));
        }
        check_sessions(network, generation_size, sessions)?;
        let count = network.nodes.len();
        let owners = |session: &Session| session.iter().copied().filter(|s| s.1 > 0).collect();
        let mut problem = Self {
            network,
            generation_size,
            sessions: sessions.iter().map(owners).collect(),
            capacity: vec![0.0; network.arc_count()],
            leaving: vec![Vec::new(); count],
            entering: vec![Vec::new(); count],
            sinks: Vec::new(),
            reach: Reach { upstream: Vec::new(), unreachable: Vec::new() },
        };
        for arc in network.data_arcs() {
            let (link, tail, head) = (network.link(arc), network.tail(arc), network.head(arc));
            let capacity = link.rate_bps as f64 * (1.0 - link.loss);
            let ends = [network.nodes[tail].uplink_bps, network.nodes[head].downlink_bps];
            if capacity > 0.0 && !ends.contains(&Some(0)) {
                problem.capacity[arc] = capacity;
                problem.leaving[tail].push(arc);
                problem.entering[head].push(arc);
            }
        }
        problem.check_size()?;
        for (position, &sink) in network.sinks.iter().enumerate() {
            let hops = hops([sink], &problem.entering, |arc| network.tail(arc));
            let mut upstream = Vec::new();
            if problem.sessions.iter().flatten().all(|&(source, _)| hops[source] != FAR) {
                upstream.extend(hops.iter().map(|&hops| hops != FAR));
                problem.sinks.push(position);
            } else {
                problem.reach.unreachable.push(position);
            }
            problem.reach.upstream.push(upstream);
        }
        Ok(problem)
    }

    /// Nodes plus usable arcs: the work of one search.
    pub(super) fn size(&self) -> usize {
        self.leaving.len() + self.leaving.iter().map(Vec::len).sum::<usize>()
    }

    fn check_size(&self) -> Result<(), Error> {
        let sinks = &self.network.sinks;
        let sources = self.sessions.iter().flatten();
        let outlets: usize = sources.map(|&(source, _)| self.leaving[source].len()).sum();
        let paths: usize = sinks.iter().map(|&sink| self.entering[sink].len().min(outlets)).sum();
        let per_sink = self.sessions.len().saturating_mul(self.size());
        for (size, limit) in [(sinks.len(), MAX_PLAN_SIZE), (paths, MAX_PLAN_WORK)] {
            if per_sink.saturating_mul(size) > limit {
                return Err(Error::new(
                    format!(
                        "a plan for {} sinks on {} nodes and {} links is {:.1} times the size limit",
                        sinks.len(),
                        self.network.nodes.len(),
                        self.network.edges.len(),
                        (10.0 * per_sink as f64 * size as f64 / limit as f64).ceil() / 10.0,
                    ),
                    "set coding.strategy = \"gossip\", which needs no plan, or name fewer sinks",
                ));
            }
        }
        Ok(())
    }

    /// Hops from the nearest of the session's sources to every node.
    pub(super) fn hops_from(&self, session: usize) -> Vec<usize> {
        let sources = self.sessions[session].iter().map(|&(source, _)| source);
        hops(sources, &self.leaving, |arc| self.network.head(arc))
    }

    /// Arcs, then uplinks, then downlinks.
    pub(super) fn resource_count(&self) -> usize {
        self.capacity.len() + 2 * self.leaving.len()
    }

    pub(super) fn uplink(&self, node: usize) -> usize {
        self.capacity.len() + node
    }

    pub(super) fn downlink(&self, node: usize) -> usize {
        self.uplink(node) + self.leaving.len()
    }

    /// The resources that an arc draws on, and the seconds that one delivered bit takes of each.
    #[inline]
    pub(super) fn draws(&self, arc: usize) -> impl Iterator<Item = (usize, f64)> + use<> {
        let (tail, head) = (self.network.tail(arc), self.network.head(arc));
        let sent = 1.0 / (1.0 - self.network.link(arc).loss);
        let shared = |resource, rate: Option<u64>| rate.map(|rate| (resource, sent / rate as f64));
        let uplink = shared(self.uplink(tail), self.network.nodes[tail].uplink_bps);
        let downlink = shared(self.downlink(head), self.network.nodes[head].downlink_bps);
        [Some((arc, 1.0 / self.capacity[arc])), uplink, downlink].into_iter().flatten()
    }

    /// The rate at which the busiest resource is full, given each arc's share of the data.
    pub(super) fn rate_of(&self, shares: impl Iterator<Item = (usize, f64)>) -> f64 {
        let mut busy = vec![0.0; self.resource_count()];
        for (arc, share) in shares.filter(|&(_, share)| share > 0.0) {
            for (resource, seconds) in self.draws(arc) {
                busy[resource] += share * seconds;
            }
        }
        let busiest = busy.into_iter().fold(0.0, f64::max);
        if busiest > 0.0 { 1.0 / busiest } else { 0.0 }
    }

    /// Per arc, the time that a generation takes to cross it, as a share of the mean arc's.
    pub(super) fn lengths(&self, rate: f64) -> Vec<f64> {
        let generation = self.generation_size as f64 * PACKET_BITS / rate;
        let time = |arc: usize| generation + self.network.link(arc).delay_ns as f64 * 1e-9;
        let arcs = || self.leaving.iter().flatten();
        let mean = arcs().map(|&arc| time(arc)).sum::<f64>() / arcs().count() as f64;
        (0..self.capacity.len()).map(|arc| time(arc) / mean).collect()
    }

    /// Gives each arc of depth 0 the depth that it would have if it were used next.
    pub(super) fn fill_depths(&self, depths: &mut [usize]) {
        let mut node_depths = vec![FAR; self.leaving.len()];
        let mut queue = VecDeque::new();
        for &(source, _) in self.sessions.iter().flatten() {
            node_depths[source] = 0;
            queue.push_back(source);
        }
        while let Some(node) = queue.pop_front() {
            for &arc in &self.leaving[node] {
                if depths[arc] == 0 {
                    depths[arc] = node_depths[node] + 1;
                }
                let head = self.network.head(arc);
                if node_depths[head] == FAR {
                    let inputs = self.entering[head].iter().map(|&input| depths[input]);
                    node_depths[head] = inputs.max().unwrap_or(0);
                    queue.push_back(head);
                }
            }
        }
        depths.iter_mut().for_each(|depth| *depth = (*depth).max(1));
    }
}

fn hops(
    starts: impl IntoIterator<Item = usize>,
    arcs: &[Vec<usize>],
    other_end: impl Fn(usize) -> usize,
) -> Vec<usize> {
    let mut hops = vec![FAR; arcs.len()];
    let mut queue: VecDeque<usize> = starts.into_iter().collect();
    queue.iter().for_each(|&start| hops[start] = 0);
    while let Some(node) = queue.pop_front() {
        for next in arcs[node].iter().map(|&arc| other_end(arc)) {
            if hops[next] == FAR {
                hops[next] = hops[node] + 1;
                queue.push_back(next);
            }
        }
    }
    hops
}

fn check_sessions(network: &Network, size: usize, sessions: &[Session]) -> Result<(), Error> {
    let valid = |session: &Session| {
        let rows = session.iter().fold(0, |sum: usize, source| sum.saturating_add(source.1));
        let source = |node| node < network.nodes.len() && !network.sinks.contains(&node);
        rows == size && session.iter().all(|&(node, _)| source(node))
    };
    if (1..=u32::MAX as usize).contains(&size) && !sessions.is_empty() && sessions.iter().all(valid)
    {
        return Ok(());
    }
    Err(Error::new(
        format!("the sessions do not describe generations of {size} rows"),
        "give at least one, each with sources that are not sinks and rows that add up to that size",
    ))
}
