//! Packs multicast trees into a network, by prices that grow exponentially with load.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::Problem;
use crate::{Capacity, Cuts};

/// The most trees per source, and the fewest that a large graph is cut down to.
const MOST_TREES: usize = 256;
const FEWEST_TREES: usize = 16;
/// Nodes and arcs x trees, past which fewer trees are built.
pub(super) const EFFORT: usize = 10_000_000;
/// How often the trees are built again, at most.
const PASSES: usize = 4;
/// How steeply a resource's price grows with its load.
const STEEPNESS: f64 = 8.0;
/// What each hop between the root and a branching point costs, beside an idle link.
const DEPTH_PRICE: f64 = 0.5;

/// Past so many arcs, a node's price rises in steps, as each rise makes all its neighbours look again.
const HUB_ARCS: usize = 64;

/// Arcs, each with its depth.
type Tree = Vec<(usize, usize)>;

/// Rounds of one tree per (source, share of the data).
pub(super) fn best_packing(
    problem: &Problem,
    sources: &[(usize, f64)],
    effort: usize,
) -> Vec<Vec<Tree>> {
    let ceiling = rate_ceiling(problem, sources);
    let affordable = effort / (problem.size() * sources.len());
    let (rounds, rate) = pack(problem, sources, affordable, ceiling, 0.0);
    if rate >= 0.998 * ceiling {
        return rounds;
    }
    // If the source's own links are the min-cut, a tree that takes two of them wastes one.
    let (thrifty, thrifty_rate) = pack(problem, sources, affordable, ceiling, 1e4);
    if thrifty_rate > rate * 1.001 { thrifty } else { rounds }
}

/// Builds rounds of one tree per (source, share of the data), each avoiding what the earlier ones
/// loaded, and keeps the prefix with the highest rate. The early trees were built blind to the later
/// ones, so each is then built again among the rest.
fn pack(
    problem: &Problem,
    sources: &[(usize, f64)],
    affordable: usize,
    ceiling: f64,
    root_toll: f64,
) -> (Vec<Vec<Tree>>, f64) {
    let mut packer = Packer {
        problem,
        ceiling,
        root_toll,
        lengths: problem.lengths(ceiling),
        busy: vec![0.0; problem.resource_count()],
    };
    let mut rounds: Vec<Vec<Tree>> = Vec::new();
    let (mut best_count, mut best_rate) = (1, 0.0);
    for count in 1..=affordable.clamp(FEWEST_TREES, MOST_TREES) {
        rounds.push(sources.iter().map(|&source| packer.add(source, count)).collect());
        let rate = count as f64 / packer.busiest();
        if rate > best_rate * 1.001 {
            (best_count, best_rate) = (count, rate);
        }
        if rate >= ceiling * 0.9999 {
            break;
        }
    }
    let mut best = rounds[..best_count].to_vec();
    // All the rounds allow the finest balance, and the best prefix has the best start.
    let mut counts = vec![rounds.len(), best_count];
    counts.dedup();
    for count in counts {
        for trees in rounds.drain(count..) {
            trees.iter().zip(sources).for_each(|(tree, source)| packer.charge(tree, -source.1));
        }
        for _ in 0..(affordable / count).min(PASSES) {
            if best_rate >= ceiling * 0.998 {
                break;
            }
            for (tree, &source) in rounds.iter_mut().flat_map(|trees| trees.iter_mut().zip(sources))
            {
                packer.charge(tree, -source.1);
                *tree = packer.add(source, count);
            }
            let rate = count as f64 / packer.busiest();
            if rate > best_rate * 1.001 {
                (best, best_rate) = (rounds.clone(), rate);
            }
        }
    }
    (best, best_rate)
}

struct Packer<'a> {
    problem: &'a Problem<'a>,
    ceiling: f64,
    /// What leaving the root costs on top, as a multiple of its cheapest arc.
    root_toll: f64,
    lengths: Vec<f64>,
    /// Per resource, the seconds that it takes to carry one bit in every round.
    busy: Vec<f64>,
}

impl Packer<'_> {
    fn busiest(&self) -> f64 {
        self.busy.iter().copied().fold(0.0, f64::max)
    }

    fn charge(&mut self, tree: &Tree, share: f64) {
        for (resource, seconds) in tree.iter().flat_map(|&(arc, _)| self.problem.draws(arc)) {
            self.busy[resource] += share * seconds;
        }
    }

    /// Adds the cheapest tree to a packing that is to have `count` rounds.
    fn add(&mut self, (source, share): (usize, f64), count: usize) -> Tree {
        let scale = self.busiest().max(count as f64 / self.ceiling);
        // Loads even out as trees are added, so ever smaller differences must count.
        let steepness = STEEPNESS.max(count as f64);
        let last = Cell::new((f64::NAN, 0.0));
        // The load that counts is the one after this tree, or a thin link would look idle.
        let nth_price = |(resource, seconds): (usize, f64), copies: usize| {
            let load = self.busy[resource] + copies as f64 * share * seconds;
            // Most links of a large graph are idle and alike.
            if last.get().0 != load {
                let exponent = STEEPNESS + steepness * (load / scale - 1.0);
                last.set((load, 1.0 + libm::exp(exponent.min(200.0))));
            }
            seconds * last.get().1
        };
        let price = |draw| nth_price(draw, 1);
        let uplink = |arc: usize| {
            let tail = self.problem.network.tail(arc);
            let uplink =
                self.problem.network.nodes[tail].uplink_bps.map(|_| self.problem.uplink(tail))?;
            self.problem.draws(arc).find(|draw| draw.0 == uplink)
        };
        let surcharge =
            |arc, copies| uplink(arc).map_or(0.0, |draw| nth_price(draw, copies) - price(draw));
        let mut prices = vec![f64::INFINITY; self.lengths.len()];
        for &arc in self.problem.leaving.iter().flatten() {
            prices[arc] =
                self.problem.draws(arc).map(price).sum::<f64>() * (0.9 + 0.1 * self.lengths[arc]);
        }
        // Of sinks that are equally near, those with uplink to spare are attached first, to serve the rest.
        for (inputs, outputs) in self.problem.entering.iter().zip(&self.problem.leaving) {
            let onward = outputs.first().and_then(|&arc| uplink(arc)).map_or(0.0, price);
            inputs
                .iter()
                .for_each(|&arc| prices[arc] += f64::min(1e-3 * onward, 1e6 * prices[arc]));
        }
        let hop = DEPTH_PRICE * prices.iter().copied().fold(f64::INFINITY, f64::min);
        let outlets = &self.problem.leaving[source];
        let cheapest = outlets.iter().map(|&arc| prices[arc]).fold(f64::INFINITY, f64::min);
        outlets.iter().for_each(|&arc| prices[arc] += self.root_toll * cheapest);
        let tree = grow(self.problem, source, &prices, hop, surcharge);
        self.charge(&tree, share);
        tree
    }
}

/// A rate that no packing can beat: the least min-cut from all the sources together.
fn rate_ceiling(problem: &Problem, sources: &[(usize, f64)]) -> f64 {
    let network = problem.network;
    let nodes: Vec<usize> = sources.iter().map(|source| source.0).collect();
    let sinks: Vec<usize> = problem.sinks.iter().map(|&sink| network.sinks[sink]).collect();
    let mut cuts = Cuts::new(network, Capacity::Delivered).with_sources(&nodes);
    cuts.multicast(&sinks).max(1) as f64
}

/// Grows a tree from `root` by attaching the cheapest sink again and again (Takahashi and
/// Matsuyama 1980). Branching off costs `hop` for each arc above the branch. `surcharge` says how
/// much dearer than the first a later copy over an arc's uplink is.
fn grow(
    problem: &Problem,
    root: usize,
    prices: &[f64],
    hop: f64,
    surcharge: impl Fn(usize, usize) -> f64,
) -> Tree {
    let network = problem.network;
    let count = network.nodes.len();
    let mut wanted = vec![false; count];
    problem.sinks.iter().for_each(|&sink| wanted[network.sinks[sink]] = true);
    let mut missing = problem.sinks.len();
    let mut depths = vec![None; count];
    let (mut distances, mut via) = (vec![f64::INFINITY; count], vec![0; count]);
    (depths[root], distances[root]) = (Some(0), 0.0);
    // Floats that are not negative sort as their bits do.
    let mut heap = BinaryHeap::from([Reverse((0, root))]);
    let mut tree = Tree::new();
    // Per node: its children, what the next costs extra, and the extra that its own distance includes.
    let (mut children, mut extra, mut included) =
        (vec![0_usize; count], vec![0.0; count], vec![0.0; count]);
    let is_hub = |node: usize| problem.leaving[node].len() > HUB_ARCS;
    while let Some(Reverse((bits, node))) = heap.pop().filter(|_| missing > 0) {
        if bits != distances[node].to_bits() {
            continue;
        }
        if wanted[node] && depths[node].is_none() {
            let parent = network.tail(via[node]);
            let has_choice = problem.entering[node].len() > 1 || !is_hub(parent);
            if included[node] < extra[parent] && has_choice {
                // Its parent has taken another child since, so look at the whole tree again.
                let offer = |&arc: &usize| {
                    let tail = network.tail(arc);
                    depths[tail]
                        .map(|_| ((distances[tail] + prices[arc] + extra[tail]).to_bits(), arc))
                };
                if let Some((bits, arc)) = problem.entering[node].iter().filter_map(offer).min() {
                    (distances[node], via[node]) = (f64::from_bits(bits), arc);
                    included[node] = extra[network.tail(arc)];
                    heap.push(Reverse((bits, node)));
                    continue;
                }
            }
            let (mut branch, mut at) = (Vec::new(), node);
            let base = loop {
                match depths[at] {
                    Some(depth) => break depth,
                    None => branch.push(via[at]),
                }
                at = network.tail(via[at]);
            };
            for (depth, arc) in (base + 1..).zip(branch.into_iter().rev()) {
                let (tail, head) = (network.tail(arc), network.head(arc));
                children[tail] += 1;
                if !is_hub(tail) || children[tail].is_power_of_two() {
                    extra[tail] = surcharge(arc, children[tail] + 1);
                }
                missing -= usize::from(wanted[head]);
                depths[head] = Some(depth);
                distances[head] = distances[head].min(hop * depth as f64);
                heap.push(Reverse((distances[head].to_bits(), head)));
                tree.push((arc, depth));
            }
            continue;
        }
        for &arc in &problem.leaving[node] {
            let (head, distance) = (network.head(arc), distances[node] + prices[arc] + extra[node]);
            if depths[head].is_none() && distance < distances[head] {
                (distances[head], via[head], included[head]) = (distance, arc, extra[node]);
                heap.push(Reverse((distance.to_bits(), head)));
            }
        }
    }
    tree
}
