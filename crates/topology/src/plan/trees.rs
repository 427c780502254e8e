//! The plan for relays that only forward: a packing of multicast trees.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Session;
use super::problem::{Problem, Reach};
use crate::{Capacity, Cuts, Error, Network};

/// The most trees per source, and the fewest that a large graph is cut down to.
const MOST_TREES: usize = 256;
const FEWEST_TREES: usize = 16;
/// Nodes and arcs x trees, past which fewer trees are built.
const EFFORT: usize = 20_000_000;
/// How often the trees are built again, at most.
const PASSES: usize = 6;
/// How steeply a resource's price grows with its load.
const STEEPNESS: f64 = 8.0;
/// What each hop between the root and a branching point costs, beside an idle link.
const DEPTH_PRICE: f64 = 0.5;

/// Which packets of each generation cross every arc, when relays cannot mix them.
///
/// Every packet follows one tree from its source to all the sinks, and the trees take turns.
/// A generation's packets are numbered by *slot*: slot `k` below the generation size is row `k`, and
/// later slots are redundancy. Sinks are named by their position in [`Network::sinks`].
///
/// ```
/// use morpho_topology::{Link, Network, TreePlan, generate};
///
/// let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
/// let plan = TreePlan::new(&network, 16, &[vec![(network.sources[0], 16)]])?;
/// assert_eq!(plan.rate_bps(), 15_000_000);
/// # Ok::<(), morpho_topology::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TreePlan {
    generation_size: usize,
    /// Per session, its sources.
    roots: Vec<Vec<Root>>,
    /// Trees per source.
    tree_count: usize,
    /// Per arc, the trees that cross it in order, each as (turn, root's number).
    crossing: Vec<Vec<(u32, u32)>>,
    loads: Vec<f64>,
    rate_bps: u64,
    depth: usize,
    arc_depths: Vec<usize>,
    reach: Reach,
}

#[derive(Clone, Debug, PartialEq)]
struct Root {
    number: u32,
    node: usize,
    first_row: usize,
    rows: usize,
    /// Trees to move on by from one generation to the next. It shares no factor with their number,
    /// so every slot visits every tree.
    stride: usize,
}

impl TreePlan {
    /// Packs trees into the links' rates less their losses, within uplinks and downlinks.
    ///
    /// Fails past the size [`limits`](crate::limits), or if the sessions' rows do not add up to
    /// `generation_size`.
    pub fn new(
        network: &Network,
        generation_size: usize,
        sessions: &[Session],
    ) -> Result<Self, Error> {
        let problem = Problem::new(network, generation_size, sessions)?;
        let rows = (generation_size * sessions.len()) as f64;
        let sources: Vec<_> =
            problem.sessions.iter().flatten().map(|s| (s.0, s.1 as f64 / rows)).collect();
        let rounds = pack(&problem, &sources);
        let tree_count = rounds.len();
        let mut crossing = vec![Vec::new(); network.arc_count()];
        let mut shares = vec![0.0; network.arc_count()];
        let mut arc_depths = vec![0; network.arc_count()];
        for (turn, trees) in (0..).zip(&rounds) {
            for ((number, tree), source) in (0..).zip(trees).zip(&sources) {
                for &(arc, depth) in tree {
                    crossing[arc].push((turn, number));
                    shares[arc] += source.1 / tree_count as f64;
                    arc_depths[arc] = depth.max(arc_depths[arc]);
                }
            }
        }
        let depth = arc_depths.iter().copied().max().unwrap_or(0);
        problem.fill_depths(&mut arc_depths);
        let mut roots = Vec::new();
        let mut number = 0;
        for session in &problem.sessions {
            let mut first_row = 0;
            let root = |&(node, rows): &(usize, usize)| {
                let root =
                    Root { number, node, first_row, rows, stride: coprime(rows, tree_count) };
                (number, first_row) = (number + 1, first_row + rows);
                root
            };
            roots.push(session.iter().map(root).collect());
        }
        Ok(Self {
            generation_size,
            roots,
            tree_count,
            crossing,
            loads: shares.iter().map(|share| share * generation_size as f64).collect(),
            rate_bps: libm::round(problem.rate_of(shares.into_iter().enumerate())) as u64,
            depth,
            arc_depths,
            reach: problem.reach,
        })
    }

    /// Those of a generation's slots below `slot_count` that cross an arc, in order.
    pub fn slots(
        &self,
        arc: usize,
        generation: u32,
        slot_count: usize,
    ) -> impl Iterator<Item = usize> + Clone {
        let slot_count = if self.crossing[arc].is_empty() { 0 } else { slot_count };
        (0..slot_count).filter(move |&slot| self.carries(arc, generation, slot))
    }

    /// Whether one slot of a generation crosses an arc.
    pub fn carries(&self, arc: usize, generation: u32, slot: usize) -> bool {
        let (root, index) = self.root(generation, slot);
        let round = generation as usize / self.roots.len() % self.tree_count;
        let turn = (round * root.stride + index % self.tree_count) % self.tree_count;
        self.crossing[arc].binary_search(&(turn as u32, root.number)).is_ok()
    }

    /// The source at which a slot starts. Sources that share a session share the redundant slots
    /// as they do the rows.
    pub fn origin(&self, generation: u32, slot: usize) -> usize {
        self.root(generation, slot).0.node
    }

    /// A slot's source, and the slot's number among that source's.
    fn root(&self, generation: u32, slot: usize) -> (&Root, usize) {
        let roots = &self.roots[generation as usize % self.roots.len()];
        let owner = |row: usize| &roots[roots.partition_point(|root| root.first_row <= row) - 1];
        let Some(extra) = slot.checked_sub(self.generation_size) else {
            return (owner(slot), slot - owner(slot).first_row);
        };
        // Multiples of the golden ratio spread any number of slots evenly over the rows.
        let fraction = generation.wrapping_add(extra as u32).wrapping_mul(0x9e37_79b9);
        let root = owner(((u64::from(fraction) * self.generation_size as u64) >> 32) as usize);
        (root, root.rows + extra)
    }

    /// The mean number of a generation's rows that cross an arc.
    pub fn load(&self, arc: usize) -> f64 {
        self.loads[arc]
    }

    /// The wire bits per second that reach each sink when the busiest link is full; 0 with no sink.
    pub fn rate_bps(&self) -> u64 {
        self.rate_bps
    }

    /// The most arcs between a source and a sink in any tree.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// An arc's greatest depth in any tree: 1 if it only ever leaves the root. An arc outside the
    /// plan counts as following its tail's deepest input.
    pub fn arc_depth(&self, arc: usize) -> usize {
        self.arc_depths[arc]
    }

    /// Whether the plan serves a sink and data can flow to it from a node, over any arcs.
    pub fn reaches(&self, node: usize, sink: usize) -> bool {
        self.reach.reaches(node, sink)
    }

    /// The sinks left out because some source has no path to them.
    pub fn unreachable(&self) -> &[usize] {
        &self.reach.unreachable
    }
}

/// The least number from `start` up that shares no factor with `count`, modulo `count`.
fn coprime(start: usize, count: usize) -> usize {
    let shares_none =
        |n: &usize| (2..=count).all(|d| !n.is_multiple_of(d) || !count.is_multiple_of(d));
    (start..=start + count).find(shares_none).unwrap_or(1) % count
}

/// Arcs, each with its depth.
type Tree = Vec<(usize, usize)>;

/// Builds rounds of one tree per (source, share of the data), each avoiding what the earlier ones
/// loaded, and keeps the prefix with the highest rate. The early trees were built blind to the later
/// ones, so each is then built again among the rest.
fn pack(problem: &Problem, sources: &[(usize, f64)]) -> Vec<Vec<Tree>> {
    let affordable = EFFORT / (problem.size() * sources.len());
    let ceiling = rate_ceiling(problem, sources);
    let mut packer = Packer {
        problem,
        ceiling,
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
    for trees in rounds.drain(best_count..) {
        trees.iter().zip(sources).for_each(|(tree, source)| packer.charge(tree, -source.1));
    }
    let mut best = rounds.clone();
    for _ in 0..(affordable / best_count).min(PASSES) {
        if best_rate >= ceiling * 0.998 {
            break;
        }
        for (tree, &source) in rounds.iter_mut().flat_map(|trees| trees.iter_mut().zip(sources)) {
            packer.charge(tree, -source.1);
            *tree = packer.add(source, best_count);
        }
        let rate = best_count as f64 / packer.busiest();
        if rate > best_rate * 1.001 {
            (best, best_rate) = (rounds.clone(), rate);
        }
    }
    best
}

struct Packer<'a> {
    problem: &'a Problem<'a>,
    ceiling: f64,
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
        // The load that counts is the one after this tree, or a thin link would look idle.
        let price = |(resource, seconds): (usize, f64)| {
            let load = (self.busy[resource] + share * seconds) / scale;
            seconds * (1.0 + libm::exp((STEEPNESS + steepness * (load - 1.0)).min(200.0)))
        };
        let mut prices = vec![f64::INFINITY; self.lengths.len()];
        for &arc in self.problem.leaving.iter().flatten() {
            prices[arc] =
                self.problem.draws(arc).map(price).sum::<f64>() * (0.9 + 0.1 * self.lengths[arc]);
        }
        let hop = DEPTH_PRICE * prices.iter().copied().fold(f64::INFINITY, f64::min);
        let tree = grow(self.problem, source, &prices, hop);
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
/// Matsuyama 1980). Branching off costs `hop` for each arc above the branch.
fn grow(problem: &Problem, root: usize, prices: &[f64], hop: f64) -> Tree {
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
    while let Some(Reverse((bits, node))) = heap.pop().filter(|_| missing > 0) {
        if bits != distances[node].to_bits() {
            continue;
        }
        if wanted[node] && depths[node].is_none() {
            let (mut branch, mut at) = (Vec::new(), node);
            let base = loop {
                match depths[at] {
                    Some(depth) => break depth,
                    None => branch.push(via[at]),
                }
                at = network.tail(via[at]);
            };
            for (depth, arc) in (base + 1..).zip(branch.into_iter().rev()) {
                let head = network.head(arc);
                missing -= usize::from(wanted[head]);
                depths[head] = Some(depth);
                distances[head] = distances[head].min(hop * depth as f64);
                heap.push(Reverse((distances[head].to_bits(), head)));
                tree.push((arc, depth));
            }
            continue;
        }
        for &arc in &problem.leaving[node] {
            let (head, distance) = (network.head(arc), distances[node] + prices[arc]);
            if depths[head].is_none() && distance < distances[head] {
                (distances[head], via[head]) = (distance, arc);
                heap.push(Reverse((distance.to_bits(), head)));
            }
        }
    }
    tree
}
