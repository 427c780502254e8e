//! How soon what one node does can reach another, which is how far that one may run ahead.

use std::collections::VecDeque;

use morpho_node::{IP_UDP_BYTES, Protocol, SimDuration};
use morpho_topology::{Link, Network};

const NO_PATH: SimDuration = SimDuration::from_nanos(u64::MAX);

/// The least time from sending to arrival.
fn crossing(link: &Link) -> SimDuration {
    SimDuration::from_nanos(link.delay_ns) + SimDuration::on_wire(IP_UDP_BYTES, link.rate_bps)
}

/// Every edge in both directions, as feedback crosses a directed one backwards.
fn crossings(network: &Network) -> impl Iterator<Item = (usize, usize, SimDuration)> {
    network.edges.iter().filter(|edge| edge.from != edge.to).flat_map(|edge| {
        let time = crossing(&edge.link);
        [(edge.from, edge.to, time), (edge.to, edge.from, time)]
    })
}

/// The quickest crossing of any link.
pub(crate) fn least(network: &Network) -> SimDuration {
    network.links().map(crossing).min().unwrap_or(SimDuration::from_nanos(1))
}

/// For each node, a time that no link into it is quicker than.
pub(crate) fn into_each(network: &Network) -> Vec<SimDuration> {
    if network.is_complete() {
        return vec![least(network); network.nodes.len()];
    }
    let mut least = vec![NO_PATH; network.nodes.len()];
    crossings(network).for_each(|(_, to, time)| least[to] = least[to].min(time));
    least
}

/// Each node's *level*: its hops from the first source, plus one, or 0 if no links lead to it.
/// Linked nodes are thus at most one level apart.
pub(crate) fn levels(protocol: &Protocol) -> Vec<u32> {
    let network = protocol.network();
    let mut levels = vec![0; network.nodes.len()];
    let mut open =
        VecDeque::from_iter(network.sources.first().filter(|_| !network.is_complete()).copied());
    open.iter().for_each(|&source| levels[source] = 1);
    while let Some(node) = open.pop_front() {
        for peer in protocol.ports(node).iter().map(|&arc| network.head(arc)) {
            if levels[peer] == 0 {
                levels[peer] = levels[node] + 1;
                open.push_back(peer);
            }
        }
    }
    levels
}

/// By node, one of two sides such that every link joins both, if the levels give that.
pub(crate) fn sides(network: &Network, levels: &[u32]) -> Option<Vec<bool>> {
    let are_apart = crossings(network).all(|(from, to, _)| levels[from] != levels[to]);
    (are_apart && !network.is_complete()).then(|| levels.iter().map(|it| it % 2 == 1).collect())
}

/// The quickest path over stored links from each node to each, by Floyd and Warshall's method.
pub(crate) fn between_all(network: &Network) -> Vec<Vec<SimDuration>> {
    let count = network.nodes.len();
    let mut times = vec![vec![NO_PATH; count]; count];
    crossings(network).for_each(|(from, to, time)| times[from][to] = times[from][to].min(time));
    for via in 0..count {
        let onward = times[via].clone();
        for row in &mut times {
            let first = row[via];
            row.iter_mut().zip(&onward).for_each(|(time, rest)| *time = (*time).min(first + *rest));
        }
    }
    times
}
