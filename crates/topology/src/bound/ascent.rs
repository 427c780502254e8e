//! A cheap tree to many sinks, and a lower bound by dual ascent (Wong 1984).
//!
//! Every bit must enter each set of nodes that holds a sink and not the source, coded or not. So
//! each such set can charge a toll, as long as the tolls on an arc stay within its cost. If all
//! other nodes are sinks, the tolls add up to the cheapest tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::resources::{Cheapest, Resources};

/// Adds the arcs that it visits to `spent`, and gives up when that passes `limit`.
pub(super) fn cheapest(
    resources: &Resources,
    root: usize,
    costs: &[f64],
    spent: &mut usize,
    limit: usize,
) -> Option<Cheapest> {
    let (network, sinks) = (resources.network, &resources.multicast.sinks);
    let mut unpaid = costs.to_vec();
    // For an arc that tolls have paid for, the turn in which they did.
    let mut paid_at = vec![None; costs.len()];
    // A set that holds the root, or a sink that still grows its own, need not grow.
    let mut is_covered = vec![false; network.nodes.len()];
    sinks.iter().chain([&root]).for_each(|&node| is_covered[node] = true);
    // Small sets go first, as their tolls use up the fewest arcs.
    let mut growing = BinaryHeap::from_iter(sinks.iter().map(|&sink| Reverse((0, sink))));
    let (mut seen, mut set, mut border) = (vec![0; is_covered.len()], Vec::new(), Vec::new());
    let (mut least_cost, mut turn) = (0.0, 0);
    *spent += resources.count();
    'sinks: while let Some(Reverse((_, sink))) = growing.pop() {
        turn += 1;
        seen[sink] = turn;
        set.clear();
        set.push(sink);
        border.clear();
        while let Some(node) = set.pop() {
            *spent += 1 + resources.entering[node].len();
            for &arc in &resources.entering[node] {
                let tail = network.tail(arc);
                if paid_at[arc].is_none() {
                    border.push(arc);
                } else if std::mem::replace(&mut seen[tail], turn) != turn {
                    if is_covered[tail] {
                        is_covered[sink] = false;
                        continue 'sinks;
                    }
                    set.push(tail);
                }
            }
        }
        border.retain(|&arc| seen[network.tail(arc)] != turn);
        let toll = border.iter().map(|&arc| unpaid[arc]).reduce(f64::min)?;
        if *spent > limit || !toll.is_finite() {
            return None;
        }
        least_cost += toll;
        for &arc in &border {
            unpaid[arc] -= toll;
            paid_at[arc] = (unpaid[arc] <= 0.0).then_some(turn);
        }
        growing.push(Reverse((border.len(), sink)));
    }
    Some(Cheapest { arcs: tree(resources, root, &paid_at), least_cost })
}

/// A tree of paid arcs. The earliest go first, so that it enters each set only once if it can.
fn tree(resources: &Resources, root: usize, paid_at: &[Option<usize>]) -> Vec<usize> {
    let network = resources.network;
    let onward = |node: usize| {
        resources.leaving[node].iter().filter_map(|&arc| Some(Reverse((paid_at[arc]?, arc))))
    };
    let mut via = vec![None; network.nodes.len()];
    let mut heap = BinaryHeap::from_iter(onward(root));
    while let Some(Reverse((_, arc))) = heap.pop() {
        let head = network.head(arc);
        if head != root && via[head].is_none() {
            via[head] = Some(arc);
            heap.extend(onward(head));
        }
    }
    let mut arcs = Vec::new();
    for mut node in resources.multicast.sinks.iter().copied() {
        while let Some(arc) = via[node].take() {
            arcs.push(arc);
            node = network.tail(arc);
        }
    }
    arcs
}
