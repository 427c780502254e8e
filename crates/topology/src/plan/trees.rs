//! The plan for relays that only forward: a packing of multicast trees.

use super::packing::{EFFORT, best_packing};
use super::problem::{Problem, Reach, Session};
use crate::{Error, Network};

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
    /// By turn and root, the tree's arcs.
    trees: Vec<Vec<Vec<usize>>>,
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
        Self::with_effort(network, generation_size, sessions, 1.0)
    }

    /// The same with a share of the usual effort, which makes for fewer trees.
    #[doc(hidden)]
    pub fn with_effort(
        network: &Network,
        generation_size: usize,
        sessions: &[Session],
        share: f64,
    ) -> Result<Self, Error> {
        let problem = Problem::new(network, generation_size, sessions)?;
        let rows = (generation_size * sessions.len()) as f64;
        let sources: Vec<_> =
            problem.sessions.iter().flatten().map(|s| (s.0, s.1 as f64 / rows)).collect();
        let rounds = best_packing(&problem, &sources, (share * EFFORT as f64) as usize);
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
        let arcs = |tree: &Vec<(usize, usize)>| tree.iter().map(|&(arc, _)| arc).collect();
        Ok(Self {
            generation_size,
            roots,
            tree_count,
            crossing,
            trees: rounds.iter().map(|trees| trees.iter().map(arcs).collect()).collect(),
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
        let trees = self.crossing[arc].len();
        let is_in_all = trees == self.tree_count * self.roots.iter().map(Vec::len).sum::<usize>();
        let slots = 0..if trees == 0 { 0 } else { slot_count };
        slots.filter(move |&slot| is_in_all || self.carries(arc, generation, slot))
    }

    /// Whether one slot of a generation crosses an arc.
    pub fn carries(&self, arc: usize, generation: u32, slot: usize) -> bool {
        self.crossing[arc].binary_search(&self.turn(generation, slot)).is_ok()
    }

    /// The arcs that one slot of a generation crosses, each after the one that leads to it.
    pub fn tree(&self, generation: u32, slot: usize) -> &[usize] {
        let (turn, root) = self.turn(generation, slot);
        &self.trees[turn as usize][root as usize]
    }

    /// The number of generations after which the rows take the same trees again.
    pub fn period(&self) -> usize {
        self.tree_count * self.roots.len()
    }

    /// A slot's tree, as its turn and its root's number.
    fn turn(&self, generation: u32, slot: usize) -> (u32, u32) {
        let (root, index) = self.root(generation, slot);
        let round = generation as usize / self.roots.len() % self.tree_count;
        (((round * root.stride + index % self.tree_count) % self.tree_count) as u32, root.number)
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
