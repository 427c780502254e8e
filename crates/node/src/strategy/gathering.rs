//! Lets a generation's packets wait a little for each other, as a batch is cheaper than its parts.

use super::context::Context;
use crate::{SimDuration, SimTime};

#[derive(Default)]
pub(super) struct Gathering {
    /// The longest that a packet waits.
    pub(super) most: SimDuration,
    waiting: Vec<(SimTime, u32)>,
}

impl Gathering {
    /// Whether to verify what waits of a generation now, if so many packets are still to come.
    #[inline]
    pub(super) fn releases(
        &mut self,
        context: &mut Context,
        generation: u32,
        awaited: usize,
    ) -> bool {
        let waiting = context.verifier.waiting(generation);
        let Some(first) = waiting.first().filter(|_| waiting.len() < awaited) else { return true };
        // A link that is told to wait brings nothing more to gather.
        if waiting
            .iter()
            .any(|arrival| context.verifier.is_congested(context.now, arrival.port, true))
        {
            let others = self.waiting.drain(..).map(|waiting| waiting.1);
            others.for_each(|other| context.agenda.touch(other));
            return true;
        }
        let until = first.at + self.most;
        if until > context.now && !self.waiting.iter().any(|other| other.1 == generation) {
            self.waiting.push((until, generation));
        }
        until <= context.now
    }

    #[inline]
    pub(super) fn next_timeout(&self) -> SimTime {
        self.waiting.iter().map(|waiting| waiting.0).min().unwrap_or(SimTime::NEVER)
    }

    pub(super) fn handle_timeout(&mut self, context: &mut Context) {
        let over = self.waiting.extract_if(.., |waiting| waiting.0 <= context.now);
        over.for_each(|(_, generation)| context.agenda.touch(generation));
    }
}
