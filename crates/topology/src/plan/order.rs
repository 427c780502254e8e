//! Per sink, an order of the nodes along which repairs may be asked for without a cycle.
//!
//! The planned flow runs forward in it. Every other node is hung in as part of an *ear*, a detour
//! from an earlier node to a later one, so on an undirected graph this is an st-numbering (Lempel,
//! Even and Cederbaum 1967): if one link fails and any path is left, a forward path is left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::{DiGraph, NodeIndex};

use super::problem::Problem;
use super::route::Flow;

/// The place of a node that the sources reach only through the sink, or not at all.
pub(super) const UNPLACED: u32 = u32::MAX;

/// Per node, the place of its strongly connected component in a topological order.
pub(super) fn components(problem: &Problem) -> Vec<usize> {
    let network = problem.network;
    let mut graph = DiGraph::<(), ()>::new();
    for _ in &network.nodes {
        graph.add_node(());
    }
    for &arc in problem.leaving.iter().flatten() {
        graph.add_edge(NodeIndex::new(network.tail(arc)), NodeIndex::new(network.head(arc)), ());
    }
    let mut places = vec![0; network.nodes.len()];
    for (place, component) in petgraph::algo::kosaraju_scc(&graph).iter().rev().enumerate() {
        component.iter().for_each(|node| places[node.index()] = place);
    }
    places
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// On the flow or on an ear, so it leads to the sink.
    Waiting,
    /// Reached, but with no way on to the sink.
    Dangling,
    Placed,
}

struct Orderer<'a> {
    problem: &'a Problem<'a>,
    states: Vec<State>,
    /// Per node, the nodes that must come after it, and the number that must come before it.
    after: Vec<Vec<usize>>,
    before: Vec<usize>,
    /// Per node, the last search that met it and where that came from.
    met: Vec<(usize, usize)>,
    search: usize,
}

/// Every node's place in the order of a flow's sink.
pub(super) fn order(problem: &Problem, components: &[usize], flow: &Flow) -> Vec<u32> {
    let network = problem.network;
    let count = network.nodes.len();
    let sink = network.sinks[flow.sink];
    let mut orderer = Orderer {
        problem,
        states: vec![State::Unseen; count],
        after: vec![Vec::new(); count],
        before: vec![0; count],
        met: vec![(0, 0); count],
        search: 0,
    };
    for &(arc, _) in &flow.arcs {
        orderer.states[network.tail(arc)] = State::Waiting;
        orderer.chain(network.tail(arc), network.head(arc), State::Waiting);
    }
    // Upstream components go first, so that all of a DAG's arcs run forward. Within one, the nodes
    // nearest to the source do, so that a request has a short way back.
    let mut hops = vec![usize::MAX; count];
    let mut ready = BinaryHeap::new();
    for &(source, _) in &problem.sessions[flow.session] {
        hops[source] = 0;
        ready.push(Reverse((components[source], 0, source)));
    }
    let mut places = vec![UNPLACED; count];
    let mut next_place = 0;
    while let Some(Reverse((_, _, node))) = ready.pop() {
        if node == sink || orderer.before[node] > 0 || orderer.states[node] == State::Placed {
            continue;
        }
        (places[node], orderer.states[node]) = (next_place, State::Placed);
        next_place += 1;
        for neighbour in problem.leaving[node].iter().map(|&arc| network.head(arc)) {
            hops[neighbour] = hops[neighbour].min(hops[node] + 1);
            if orderer.states[neighbour] == State::Unseen {
                orderer.hang(node, neighbour);
            }
        }
        for next in std::mem::take(&mut orderer.after[node]) {
            orderer.before[next] -= 1;
            ready.push(Reverse((components[next], hops[next], next)));
        }
    }
    places[sink] = next_place;
    places
}

impl Orderer<'_> {
    fn chain(&mut self, first: usize, second: usize, state: State) {
        self.after[first].push(second);
        self.before[second] += 1;
        self.states[second] = state;
    }

    /// Hangs in the shortest ear that leaves `from` through `first`. If there is none, all that
    /// lies that way is left dangling.
    fn hang(&mut self, from: usize, first: usize) {
        let problem = self.problem;
        self.search += 1;
        self.met[first] = (self.search, from);
        let mut found = vec![first];
        let mut at = 0;
        while let Some(&node) = found.get(at) {
            at += 1;
            for next in problem.leaving[node].iter().map(|&arc| problem.network.head(arc)) {
                if self.states[next] == State::Waiting {
                    let (mut earlier, mut later) = (node, next);
                    while later != from {
                        self.chain(earlier, later, State::Waiting);
                        (earlier, later) = (self.met[earlier].1, earlier);
                    }
                    return;
                }
                if self.states[next] == State::Unseen && self.met[next].0 != self.search {
                    self.met[next] = (self.search, node);
                    found.push(next);
                }
            }
        }
        for node in found {
            self.chain(self.met[node].1, node, State::Dangling);
        }
    }
}
