//! The blocks that a file is made of, and when each starts.

use crate::{SimDuration, SimTime};

#[derive(Clone, Copy)]
pub(crate) struct Blocks {
    pub(crate) count: u32,
    pub(crate) interval: SimDuration,
    /// The length of one block of one source.
    pub(crate) bytes: usize,
    /// The generations that one block of all sources takes.
    pub(crate) generations: u32,
}

impl Blocks {
    /// A generation's block, and its place in that.
    #[inline]
    pub(crate) fn locate(&self, generation: u32) -> (u32, u32) {
        match self.count {
            1 => (0, generation),
            _ => (generation / self.generations, generation % self.generations),
        }
    }

    /// When a generation's block starts.
    #[inline]
    pub(crate) fn start(&self, generation: u32) -> SimTime {
        SimTime::ZERO + self.interval * self.locate(generation).0 as usize
    }

    /// The first generation whose block has not started.
    pub(crate) fn started(&self, now: SimTime) -> u32 {
        let latest = now.as_nanos().checked_div(self.interval.as_nanos()).unwrap_or(u64::MAX);
        latest.saturating_add(1).min(self.count.into()) as u32 * self.generations
    }

    /// When the next block starts.
    pub(crate) fn next_start(&self, now: SimTime) -> SimTime {
        let next = self.started(now);
        if next < self.count * self.generations { self.start(next) } else { SimTime::NEVER }
    }

    /// The generations that follow one another without a pause.
    pub(crate) fn burst(&self) -> u32 {
        self.generations * if self.interval == SimDuration::ZERO { self.count } else { 1 }
    }
}
