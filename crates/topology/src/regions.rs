//! The regions of an overlay: how many nodes each holds, and the delays between them.

use morpho_coding::Stream;

const NS_PER_MS: u64 = 1_000_000;

/// Each region's name, its weight, and its one-way delays in ms to the regions in this order.
///
/// These are the estimates of ethshadow, as libp2p/test-plans (MIT or Apache-2.0) has them in
/// `gossipsub-interop/network_graph.py`.
const WORLD: [(&str, u16, [u8; 8]); 8] = [
    ("europe", 5599, [2, 70, 110, 125, 165, 60, 95, 140]),
    ("north-america-east", 2894, [70, 2, 60, 140, 150, 110, 130, 100]),
    ("north-america-west", 1240, [110, 60, 2, 100, 110, 150, 160, 100]),
    ("east-asia", 1059, [125, 140, 100, 4, 110, 110, 175, 175]),
    ("australia", 290, [165, 150, 110, 110, 2, 180, 220, 190]),
    ("west-asia", 161, [60, 110, 150, 110, 180, 5, 110, 145]),
    ("south-africa", 47, [95, 130, 160, 175, 220, 110, 7, 190]),
    ("south-america", 36, [140, 100, 100, 175, 190, 145, 195, 7]),
];

/// Named regions with weights, and the one-way delay between each two, the same in both directions.
#[derive(Clone, Debug, PartialEq)]
pub struct Regions {
    pub(crate) names: Vec<String>,
    /// None is negative, and some are positive.
    pub(crate) weights: Vec<f64>,
    /// By the region that sends and the one that receives, as they were given.
    pub(crate) delays_ns: Vec<Vec<u64>>,
    /// What the reader assumed, as sentences for the user.
    pub(crate) notes: Vec<String>,
}

impl Regions {
    /// Eight regions of the world, weighted by their numbers of Ethereum nodes.
    pub fn world() -> Self {
        Self {
            names: WORLD.map(|(name, ..)| name.into()).into(),
            weights: WORLD.map(|(_, weight, _)| weight.into()).into(),
            delays_ns: WORLD.map(|(.., row)| row.map(|ms| u64::from(ms) * NS_PER_MS).into()).into(),
            notes: Vec::new(),
        }
    }

    /// The regions' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The delay between two regions, by their places among the names: the mean of both directions.
    pub fn delay_ns(&self, one: usize, other: usize) -> u64 {
        self.delays_ns[one][other].midpoint(self.delays_ns[other][one])
    }

    /// A region, with a chance in proportion to its weight.
    pub(crate) fn draw(&self, stream: &mut Stream) -> usize {
        let mut left = stream.unit() * self.weights.iter().sum::<f64>();
        let mut drawn = 0;
        for (region, &weight) in self.weights.iter().enumerate().filter(|(_, w)| **w > 0.0) {
            (drawn, left) = (region, left - weight);
            if left < 0.0 {
                break;
            }
        }
        drawn
    }
}
