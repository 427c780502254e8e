//! The little that gossip knows of the network.

use crate::SimDuration;
use crate::strategy::context::Context;
use crate::strategy::plan::Prices;

/// The most packets that a node keeps for neighbours that lag, and that it takes ahead.
pub(super) const MOST_PACKETS: usize = 1 << 16;

pub(super) struct Mesh {
    pub(super) fanout: usize,
    /// By node.
    pub(super) windows: Vec<u32>,
    /// By source's position and node, whether a path leads there.
    pub(super) reached: Vec<Vec<bool>>,
    /// How long a sink stands still before it asks beyond its neighbours.
    pub(super) patience: SimDuration,
    pub(super) rescue_window: u32,
    pub(super) prices: Prices,
}

impl Mesh {
    /// How many of a generation's sources have no path to a node.
    pub(super) fn cut_off(&self, context: &Context, node: usize, generation: u32) -> usize {
        let description = &context.description;
        let first = generation as usize % description.sessions.len();
        let sources = &self.reached[first..first + description.sessions[first].len()];
        sources.iter().filter(|reached| !reached[node]).count()
    }

    /// How many more packets of a generation can reach the node.
    pub(super) fn short(&self, context: &Context, generation: u32) -> usize {
        let unreachable = self.cut_off(context, context.node, generation);
        context
            .missing(generation)
            .saturating_sub(unreachable * context.description.live(generation))
    }
}
