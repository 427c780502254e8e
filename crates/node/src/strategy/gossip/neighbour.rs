//! What a gossiping node knows of one neighbour.

use super::mesh::Mesh;
use crate::SimDuration;
use crate::store::Finished;
use crate::strategy::context::Context;
use crate::strategy::plan::LinkPrices;

/// How far past its floor a neighbour's word is taken.
const MOST_AHEAD: u32 = 1 << 16;

pub(super) struct Neighbour {
    /// The generations that it needs no more of.
    pub(super) finished: Finished,
    /// How many generations from its floor on it takes.
    window: u32,
    /// The time that a message takes on the link from it, and the most that one may be under way.
    pub(super) message: SimDuration,
    pub(super) silence: SimDuration,
    /// How often of late it has not answered in time.
    pub(super) failures: u32,
}

impl Neighbour {
    pub(super) fn new(context: &Context, mesh: &Mesh, port: usize) -> Self {
        let (description, link) = (&context.description, &context.links.ports[port]);
        let arc =
            LinkPrices::new(description, link.arc ^ 1, description.network.link(link.arc).rate_bps);
        let (message, cpu) =
            (arc.busy.into_iter().fold(0.0, f64::max), &mesh.prices.cpus[link.peer]);
        let mixing = cpu.mix * description.generation_size() as f64;
        Self {
            finished: Finished::default(),
            window: mesh.windows[link.peer],
            message: SimDuration::from_secs(message),
            silence: SimDuration::from_secs(
                arc.crossing + 2.0 * message + arc.repair(1.0) + mixing,
            ),
            failures: 0,
        }
    }

    pub(super) fn has(&mut self, generation: u32, floor: u32) {
        self.finished.raise(floor);
        if generation.saturating_sub(self.finished.floor()) < MOST_AHEAD {
            self.finished.insert(generation);
        }
    }

    pub(super) fn takes(&self, generation: u32) -> bool {
        generation < self.finished.floor().saturating_add(self.window)
    }

    pub(super) fn wants(&self, generation: u32) -> bool {
        self.takes(generation) && !self.finished.contains(generation)
    }
}
