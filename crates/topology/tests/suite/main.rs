//! Tests of the public interface against brute force, petgraph and theory.

mod bounds;
mod cuts;
mod drawings;
mod formats;
mod generators;
mod layouts;
mod meanings;
mod overlays;
mod plans;
mod quantities;
mod readers;
mod round_trips;
mod sound;

use morpho_coding::Stream;
use morpho_topology::{Graph, Link, LinkSpec, Network};

/// A seeded graph with cycles, parallel edges, self-loops, both kinds of edge and unequal rates.
fn random_network(seed: u64, nodes: usize, edges: usize, sources: usize, sinks: usize) -> Network {
    let mut stream = Stream::new(seed, "test graph", 0);
    let mut graph = Graph::new();
    for node in 0..nodes {
        graph.add_node(&node.to_string()).expect("a small graph");
    }
    for _ in 0..edges {
        let [from, to] = [(); 2].map(|()| stream.below(nodes as u64).to_string());
        let mut link = LinkSpec::default();
        link.rate_bps = Some((1 + stream.below(4)) * 1_000_000);
        let added = graph.add_edge(&from, &to, stream.chance(0.3), link);
        added.expect("a small graph");
    }
    let terminals: Vec<usize> = (0..sources + sinks).collect();
    let (sources, sinks) = terminals.split_at(sources);
    Network::new(&graph, &Link::default(), false, sources, sinks).expect("distinct terminals")
}
