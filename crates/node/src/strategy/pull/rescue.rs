//! A sink fetches the generations that will not be pushed to it, a window at a time.

use std::collections::BTreeSet;

use super::classes::Pull;
use crate::strategy::context::Context;
use crate::{Event, SimDuration, SimTime};

#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// The most generations to fetch at once.
    pub(crate) window: u32,
    /// The longest wait for a row, and the longest mean time between rows.
    pub(crate) patience: SimDuration,
    pub(crate) per_row: SimDuration,
}

#[derive(Default)]
pub(crate) struct Rescue {
    fetching: BTreeSet<u32>,
    /// Whether it has given up on trees, and asks every neighbour.
    pub(crate) floods: bool,
    deadline: SimTime,
    timeouts: u32,
}

impl Rescue {
    #[inline]
    pub(crate) fn deadline(&self) -> SimTime {
        if self.fetching.is_empty() { SimTime::NEVER } else { self.deadline }
    }

    /// Starts afresh with the same generations, as along new trees.
    pub(crate) fn restart(&mut self, now: SimTime, floods: bool, pace: Pace) {
        (self.floods, self.deadline, self.timeouts) = (floods, now + pace.patience, 0);
    }

    /// Fetches the first generations below `end` that are not decoded.
    pub(crate) fn fetch(&mut self, context: &mut Context, pull: &mut Pull, end: u32, pace: Pace) {
        self.fetching.retain(|&generation| !context.store.finished.contains(generation));
        if self.fetching.is_empty() {
            self.deadline = context.now + pace.patience;
        }
        let end = end.min(context.description.blocks.started(context.now));
        let open: Vec<u32> = context.store.finished.open(end).take(pace.window as usize).collect();
        for generation in open {
            if self.fetching.insert(generation) {
                self.ask(context, pull, generation);
            }
        }
    }

    fn ask(&self, context: &mut Context, pull: &mut Pull, generation: u32) {
        if context.missing(generation) > 0 {
            context.events.extend(self.floods.then_some(Event::Urgent { generation }));
            pull.want(context, generation, self.floods);
        }
    }

    /// Each row buys a little time, so that a trickle is not taken for an answer.
    #[inline]
    pub(crate) fn gained(&mut self, now: SimTime, generation: u32, pace: Pace) {
        if self.fetching.contains(&generation) {
            let earned = if self.floods { SimTime::NEVER } else { self.deadline + pace.per_row };
            (self.deadline, self.timeouts) = (earned.min(now + pace.patience), 0);
        }
    }

    pub(crate) fn handle_timeout(&mut self, context: &mut Context, pull: &mut Pull, pace: Pace) {
        if context.now < self.deadline() {
            return;
        }
        // Its own CPU may be what it waits for.
        if !self.fetching.iter().any(|&generation| context.verifier.has_trusted(generation)) {
            self.timeouts = (self.timeouts + u32::from(self.floods)).min(32);
            self.floods = true;
            self.fetching.iter().for_each(|&generation| self.ask(context, pull, generation));
        }
        self.deadline = context.now + pace.patience * (1 + self.timeouts as usize);
    }
}
