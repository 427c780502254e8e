//! The cheapest tree to a few sinks, exactly (Dreyfus and Wagner 1971).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::resources::{Cheapest, Resources};

/// How the cheapest tree from a node to a set of sinks begins.
#[derive(Clone, Copy)]
enum Start {
    Arrived,
    Arc(usize),
    /// One tree to these sinks, and another to the rest.
    Fork(usize),
}

/// About how many arcs and nodes [`cheapest`] visits.
pub(super) fn steps(resources: &Resources) -> usize {
    let sinks = u32::try_from(resources.multicast.sinks.len()).unwrap_or(u32::MAX);
    let forks = 3usize.saturating_pow(sinks).saturating_mul(resources.leaving.len()) / 4;
    forks.saturating_add(2usize.saturating_pow(sinks).saturating_mul(resources.count()))
}

/// Every sink must be within reach of `root`.
pub(super) fn cheapest(resources: &Resources, root: usize, costs: &[f64]) -> Cheapest {
    let (network, sinks) = (resources.network, &resources.multicast.sinks);
    let all = (1usize << sinks.len()) - 1;
    // By set of sinks, as bits, and then by node.
    let mut best: Vec<Vec<(f64, Start)>> = vec![Vec::new()];
    for set in 1..=all {
        let mut from = vec![(f64::INFINITY, Start::Arrived); network.nodes.len()];
        if set.is_power_of_two() {
            from[sinks[set.trailing_zeros() as usize]].0 = 0.0;
        }
        let mut part = (set - 1) & set;
        while part > set ^ part {
            for (own, (one, other)) in from.iter_mut().zip(best[part].iter().zip(&best[set ^ part]))
            {
                if one.0 + other.0 < own.0 {
                    *own = (one.0 + other.0, Start::Fork(part));
                }
            }
            part = (part - 1) & set;
        }
        extend_backwards(resources, costs, &mut from);
        best.push(from);
    }
    let (mut arcs, mut open) = (Vec::new(), vec![(all, root)]);
    while let Some((set, node)) = open.pop() {
        match best[set][node].1 {
            Start::Arrived => {}
            Start::Fork(part) => open.extend([(part, node), (set ^ part, node)]),
            Start::Arc(arc) => {
                arcs.push(arc);
                open.push((set, network.head(arc)));
            }
        }
    }
    Cheapest { arcs, least_cost: best[all][root].0 }
}

/// Lets each tree begin with a path to where it forks.
fn extend_backwards(resources: &Resources, costs: &[f64], from: &mut [(f64, Start)]) {
    // Floats that are not negative sort as their bits do.
    let known = from.iter().enumerate().filter(|(_, tree)| tree.0.is_finite());
    let mut heap =
        BinaryHeap::from_iter(known.map(|(node, tree)| Reverse((tree.0.to_bits(), node))));
    while let Some(Reverse((bits, node))) = heap.pop() {
        if bits != from[node].0.to_bits() {
            continue;
        }
        for &arc in &resources.entering[node] {
            let (tail, cost) = (resources.network.tail(arc), from[node].0 + costs[arc]);
            if cost < from[tail].0 {
                from[tail] = (cost, Start::Arc(arc));
                heap.push(Reverse((cost.to_bits(), tail)));
            }
        }
    }
}
