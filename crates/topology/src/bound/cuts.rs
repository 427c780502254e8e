//! The bound from min-cuts: any j of k sources must get j / k of the rate through to each sink.

use super::resources::Resources;
use crate::{Capacity, Cuts, Edge, Fallbacks, Link, Network, Node};

/// More than any link carries, and still safe to add up.
const UNLIMITED: f64 = 1e18;

pub(super) fn bound(resources: &Resources) -> f64 {
    let (network, cpus) = (resources.network, &resources.multicast.cpus);
    let sources = network.sources.len();
    let signing = |&source: &usize| 1.0 / (cpus[source].originate + cpus[source].send);
    let most_own = |source: &usize| signing(source).min(resources.most_out(*source));
    let mut share = network.sources.iter().map(most_own).fold(UNLIMITED, f64::min);

    // Each cut that is too small gives a lower share, and has fewer sources behind it than the last
    // (Dinkelbach 1967).
    let mut split = split(resources);
    for _ in 0..sources {
        let supply = whole(share);
        split.edges[..sources].iter_mut().for_each(|edge| edge.link.rate_bps = supply);
        let mut cuts = Cuts::new(&split, Capacity::Rate);
        let Some((sink, value)) = cuts.weakest(&split.sinks) else { return 0.0 };
        if value as f64 >= share * sources as f64 {
            break;
        }
        let served = cuts.bottleneck(sink).arcs.iter().filter(|&&arc| arc / 2 < sources).count();
        let left = value.saturating_sub(supply.saturating_mul(served as u64));
        let lower = left as f64 / (sources - served) as f64;
        if served == sources || lower >= share {
            break;
        }
        share = lower;
    }
    share * sources as f64
}

/// The network with one more node, whose edges come first and supply the sources. What limits a node
/// becomes an edge or an uplink.
fn split(resources: &Resources) -> Network {
    let (network, multicast) = (resources.network, resources.multicast);
    let count = network.nodes.len();
    let entry = |node: usize| count + node;
    let edge = |from, to, rate: f64| Edge {
        from,
        to,
        directed: true,
        link: Link { rate_bps: whole(rate), ..Link::default() },
    };
    let mut nodes = vec![Node::default(); 2 * count + 1];
    let mut edges = Vec::from_iter(network.sources.iter().map(|&to| edge(2 * count, to, 0.0)));
    for (index, node) in nodes[..count].iter_mut().enumerate() {
        node.uplink_bps = Some(whole(resources.most_out(index)));
        edges.push(edge(entry(index), index, resources.most_in(index)));
    }
    let link = |arc| edge(network.tail(arc), entry(network.head(arc)), resources.capacity(arc));
    edges.extend(resources.arcs().map(link));
    let (sources, sinks) = (vec![2 * count], multicast.sinks.clone());
    Network { nodes, edges, sources, sinks, fallbacks: Fallbacks::default(), all_pairs: None }
}

/// Rounds up, which keeps the bound true.
fn whole(rate: f64) -> u64 {
    libm::ceil(rate.min(UNLIMITED)) as u64
}
