//! The seeded graph that both sides run on.

use std::ops::RangeInclusive;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

pub const NODES: usize = 40;
pub const SOURCE: usize = 0;
/// A node has twice as many peers on average, which leaves it some outside its mesh.
const DIALS: usize = 10;
const DELAYS_MS: RangeInclusive<u64> = 10..=90;

pub struct Edge {
    pub dialler: usize,
    pub listener: usize,
    /// One way.
    pub delay: Duration,
}

pub struct Graph {
    pub seed: u64,
    pub edges: Vec<Edge>,
    /// Every node's, in bits per second.
    pub uplink: u64,
}

impl Graph {
    pub fn new(seed: u64, uplink: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let mut edges = Vec::<Edge>::new();
        for dialler in 0..NODES {
            let has_dialled_us =
                |peer| edges.iter().any(|edge| (edge.dialler, edge.listener) == (peer, dialler));
            let free = (0..NODES).filter(|&peer| peer != dialler && !has_dialled_us(peer));
            for listener in free.sample(&mut random, DIALS) {
                let delay = Duration::from_millis(random.random_range(DELAYS_MS));
                edges.push(Edge { dialler, listener, delay });
            }
        }
        Self { seed, edges, uplink }
    }
}
