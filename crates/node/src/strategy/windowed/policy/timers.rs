//! The time scales that every timer is a multiple of.

use crate::SimDuration;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timers {
    /// What one generation takes on the busiest link or CPU.
    pub(crate) generation: SimDuration,
    /// The time between a link's reports, and between a node's checks of its timers.
    pub(crate) tick: SimDuration,
    /// A generous time for a generation to cross one link, repairs included.
    pub(crate) hop: SimDuration,
    pub(crate) depth: usize,
    /// Generations that a source may be ahead of the slowest sink.
    pub(crate) window: u32,
    /// The most time that one generation needs on any single link.
    pub(crate) slowest_link: SimDuration,
}

impl Timers {
    /// How long a request can take to reach the source from this depth and be answered.
    pub(crate) fn round_trip(&self, depth: usize) -> SimDuration {
        self.hop * (2 * depth + 2)
    }

    /// How much later than its siblings a link at this depth may deliver.
    pub(crate) fn skew(&self, depth: usize) -> SimDuration {
        self.hop * (depth + 2)
    }

    /// How long a sink may stand still before the others go on without it.
    pub(crate) fn abandon(&self) -> SimDuration {
        self.round_trip(self.depth) * 3
    }

    /// A time without progress anywhere after which every remedy has been tried several times.
    pub(crate) fn stall(&self) -> SimDuration {
        self.abandon() * 5 + self.slowest_link * 16
    }
}
