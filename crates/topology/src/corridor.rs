//! The part of a very large network that a transfer to a few sinks needs, so that planning takes
//! time by the transfer and not by the network.

use std::collections::VecDeque;

use crate::{Capacity, Cuts, Fallbacks, Network, Node};

/// A smaller network is planned for whole.
const FEWEST_NODES: usize = 40_000;
/// Each pair of a source and a sink takes one flow through the whole network.
const MOST_PAIRS: usize = 16;
/// How many nodes around the flows are kept, for trees and detours.
const MARGIN_NODES: usize = 5_000;

#[doc(hidden)]
impl Network {
    /// The nodes on a largest flow to each sink, from each source and from all, those that are
    /// `wanted`, and the nearest others, in order. Every min-cut is then what it was. `None` if the
    /// network is not worth narrowing.
    pub fn corridor(&self, wanted: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
        let is_worth = self.nodes.len() >= FEWEST_NODES
            && self.sources.len() * self.sinks.len() <= MOST_PAIRS
            && !self.is_complete();
        is_worth.then(|| self.around_flows(wanted, MARGIN_NODES))
    }

    fn around_flows(&self, wanted: impl Iterator<Item = usize>, margin: usize) -> Vec<usize> {
        let mut seeds = Vec::from_iter(wanted.chain([&self.sources[..], &self.sinks].concat()));
        let mut cuts = Cuts::new(self, Capacity::Delivered);
        let all = (self.sources.len() > 1).then_some(&self.sources[..]);
        for sources in self.sources.chunks(1).chain(all) {
            cuts = cuts.with_sources(sources);
            let arcs = self.sinks.iter().flat_map(|&sink| cuts.flow_arcs(sink));
            seeds.extend(arcs.flat_map(|arc| [self.tail(arc), self.head(arc)]));
        }
        let mut pairs = Vec::from_iter(self.edges.iter().flat_map(|edge| {
            [(edge.from as u32, edge.to as u32), (edge.to as u32, edge.from as u32)]
        }));
        pairs.sort_unstable();
        let mut is_kept = vec![false; self.nodes.len()];
        let mut keep = |node: &usize| !std::mem::replace(&mut is_kept[*node], true);
        let mut open = VecDeque::from_iter(seeds.into_iter().filter(&mut keep));
        let mut left = margin;
        while let Some(node) = open.pop_front().filter(|_| left > 0) {
            let own = pairs[pairs.partition_point(|pair| (pair.0 as usize) < node)..].iter();
            let peers = own.take_while(|pair| pair.0 as usize == node).map(|pair| pair.1 as usize);
            let before = open.len();
            open.extend(peers.filter(&mut keep).take(left));
            left -= open.len() - before;
        }
        (0..self.nodes.len()).filter(|&node| is_kept[node]).collect()
    }

    /// A network of some nodes, without their names, and no links. They must be in order, and
    /// include the sources and the sinks.
    pub fn bare(&self, nodes: &[usize]) -> Self {
        let nameless = |&node: &usize| {
            let Node { uplink_bps, downlink_bps, position, .. } = self.nodes[node];
            Node {
                id: String::new(),
                label: None,
                region: None,
                uplink_bps,
                downlink_bps,
                position,
            }
        };
        let places =
            |of: &[usize]| of.iter().filter_map(|it| nodes.binary_search(it).ok()).collect();
        Self {
            nodes: nodes.iter().map(nameless).collect(),
            edges: Vec::new(),
            sources: places(&self.sources),
            sinks: places(&self.sinks),
            fallbacks: Fallbacks::default(),
            all_pairs: self.all_pairs.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;
    use crate::{Link, generate};

    #[test]
    fn a_corridor_keeps_every_min_cut() {
        for seed in 0..30 {
            let mut stream = Stream::new(seed, "test", 0);
            let graph = generate::grid(20, 20).unwrap();
            let mut ends = Vec::from_iter(0..400);
            stream.shuffle(&mut ends);
            let mut network =
                Network::new(&graph, &Link::default(), false, &ends[..2], &ends[2..5]).unwrap();
            network.edges.iter_mut().for_each(|edge| edge.link.rate_bps = 5 + stream.below(5));
            network.nodes.iter_mut().for_each(|node| node.uplink_bps = Some(9 + stream.below(20)));
            let kept = network.around_flows([ends[5]].into_iter(), 10);
            assert!(kept.len() < 350 && kept.contains(&ends[5]), "{}", kept.len());
            let others = Vec::from_iter((0..400).filter(|node| !kept.contains(node)));
            for sources in [&ends[..1], &ends[1..2], &ends[..2]] {
                let cuts = || Cuts::new(&network, Capacity::Delivered).with_sources(sources);
                for &sink in &network.sinks {
                    assert_eq!(cuts().without(&others).min_cut(sink), cuts().min_cut(sink));
                }
            }
        }
    }
}
