//! Which generations a node keeps.
//!
//! A *consumer* is whoever the node works for: a sink under a plan, a neighbour under gossip, or
//! the clock without feedback. Its *floor* is its first unfinished generation. A node keeps two
//! windows' worth of generations from each floor, so its memory does not grow with the file.

use std::ops::Range;

use crate::{SimDuration, SimTime};

#[derive(Clone, Copy)]
struct Consumer {
    floor: u32,
    moved_at: SimTime,
    /// Whether the others have gone on without it.
    left_behind: bool,
}

pub(crate) struct Window {
    consumers: Vec<Consumer>,
    size: u32,
    generations: u32,
}

impl Window {
    /// `relevant` says for each consumer whether this node can do anything for it.
    pub(crate) fn new(relevant: impl Iterator<Item = bool>, size: u32, generations: u32) -> Self {
        let consumer = |relevant| Consumer {
            floor: if relevant { 0 } else { generations },
            moved_at: SimTime::ZERO,
            left_behind: false,
        };
        Self { consumers: relevant.map(consumer).collect(), size, generations }
    }

    pub(crate) fn len(&self) -> usize {
        self.consumers.len()
    }

    pub(crate) fn floor(&self, consumer: usize) -> u32 {
        self.consumers[consumer].floor
    }

    pub(crate) fn lowest_floor(&self) -> u32 {
        self.consumers.iter().map(|consumer| consumer.floor).min().unwrap_or(self.generations)
    }

    fn span(&self, consumer: usize, windows: u32) -> Range<u32> {
        let floor = self.floor(consumer);
        floor..floor.saturating_add(windows * self.size).min(self.generations)
    }

    /// The generations that a source may send for a consumer.
    pub(crate) fn current(&self, consumer: usize) -> Range<u32> {
        self.span(consumer, 1)
    }

    /// The generations kept for a consumer: more, as a source may have heard of a later floor.
    pub(crate) fn kept(&self, consumer: usize) -> Range<u32> {
        self.span(consumer, 2)
    }

    pub(crate) fn keeps(&self, generation: u32) -> bool {
        (0..self.len()).any(|consumer| self.kept(consumer).contains(&generation))
    }

    /// The lowest floor among the first `count` consumers that are still waited for.
    pub(crate) fn slowest(&self, count: usize) -> u32 {
        let waited_for = self.consumers[..count].iter().filter(|consumer| !consumer.left_behind);
        waited_for.map(|consumer| consumer.floor).min().unwrap_or(self.generations)
    }

    /// Whether a source may start on a generation.
    pub(crate) fn allows(&self, generation: u32) -> bool {
        let in_step = generation < self.slowest(self.len()).saturating_add(self.size);
        let mut served = (0..self.len()).filter(|&at| self.current(at).contains(&generation));
        served.any(|at| in_step || self.consumers[at].left_behind)
    }

    pub(crate) fn set_floor(&mut self, now: SimTime, consumer: usize, floor: u32) {
        let floor = floor.min(self.generations);
        let left_behind = self.consumers[consumer].left_behind && {
            let slowest = self.slowest(self.len());
            slowest < self.generations && floor.saturating_add(self.size) <= slowest
        };
        self.consumers[consumer] = Consumer { floor, moved_at: now, left_behind };
    }

    /// Stops waiting for consumers that have stood still for long. Says whether there were any.
    pub(crate) fn abandon(&mut self, now: SimTime, patience: SimDuration) -> bool {
        let mut any = false;
        for consumer in &mut self.consumers {
            let stuck = consumer.floor < self.generations && now - consumer.moved_at > patience;
            any |= stuck && !consumer.left_behind;
            consumer.left_behind |= stuck;
        }
        any
    }
}
