//! What a node does with one generation, when nobody reports back.

use std::sync::Arc;

use crate::SimTime;
use crate::strategy::context::Context;
use crate::strategy::duties::{Duties, Ports};
use crate::strategy::gossip::Fanout;
use crate::strategy::interface::Gain;
use crate::strategy::plan::Plan;

pub(super) trait Relay: Send {
    fn gained(&mut self, context: &mut Context, gain: Gain);

    /// A data message from this port has been dropped.
    fn dropped(&mut self, _port: usize) {}

    /// Orders what is ready, and says when to look again.
    fn refresh(&mut self, _context: &mut Context, _generation: u32) -> SimTime {
        SimTime::NEVER
    }

    /// How many packets are still to come.
    fn awaited(&self) -> usize;
}

/// Gives a node its relay for a generation.
pub(super) type Relays = Arc<dyn Fn(&mut Context, u32) -> Box<dyn Relay> + Send + Sync>;

/// Packets go on as they come, and merge only where the plan's flows do.
pub(super) fn following(plan: Arc<Plan>) -> Relays {
    Arc::new(move |context, generation| {
        let ports = Ports::new(context, &plan);
        Box::new(Duties::default().begin(context, &plan, &ports, generation))
    })
}

impl Relay for Duties {
    fn gained(&mut self, context: &mut Context, gain: Gain) {
        Self::gained(self, context, gain.generation, gain.name);
    }

    fn awaited(&self) -> usize {
        self.missing.len()
    }
}

pub(super) fn gossiping(fanout: usize) -> Relays {
    Arc::new(move |_, _| Box::new((Fanout::default(), fanout)))
}

impl Relay for (Fanout, usize) {
    fn gained(&mut self, _: &mut Context, gain: Gain) {
        self.0.gained(gain.from, gain.name);
    }

    fn refresh(&mut self, context: &mut Context, generation: u32) -> SimTime {
        self.0.answer(context, generation, self.1, |_| true);
        SimTime::NEVER
    }

    fn awaited(&self) -> usize {
        0
    }
}
