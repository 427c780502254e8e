//! The nodes that can get every source's file.

use petgraph::graph::DiGraph;

use crate::Network;

impl Network {
    /// By node, whether every source has a path to it. Only such a sink can complete a transfer.
    pub fn reached_by_all_sources(&self) -> Vec<bool> {
        let mut reached = vec![true; self.nodes.len()];
        if self.is_complete() {
            return reached;
        }
        let mut graph = DiGraph::<(), ()>::new();
        let nodes = Vec::from_iter(self.nodes.iter().map(|_| graph.add_node(())));
        graph.extend_with_edges(
            self.data_arcs().map(|arc| (nodes[self.tail(arc)], nodes[self.head(arc)])),
        );
        // Components come in an order in which every arc leads to an earlier one, or stays.
        let mut components = vec![0; nodes.len()];
        for (number, members) in petgraph::algo::kosaraju_scc(&graph).iter().enumerate() {
            members.iter().for_each(|node| components[node.index()] = number);
        }
        let ends = |arc| (components[self.tail(arc)], components[self.head(arc)]);
        let mut arcs = Vec::from_iter(self.data_arcs().map(ends));
        arcs.sort_unstable();
        // A file's every root is a source by default, so there can be thousands: each gets a bit.
        for sources in self.sources.chunks(u128::BITS as usize) {
            let mut heard = vec![0; nodes.len()];
            (0..).zip(sources).for_each(|(bit, &node)| heard[components[node]] |= 1u128 << bit);
            arcs.iter().rev().for_each(|&(from, to)| heard[to] |= heard[from]);
            for (reached, &component) in reached.iter_mut().zip(&components) {
                *reached &= heard[component].count_ones() as usize == sources.len();
            }
        }
        reached
    }
}
