//! How far a node trusts an incoming link.

use crate::{SimDuration, SimTime};

/// Rejections, net of accepted packets, at which a link is distrusted. A link that spoils one
/// packet in ten is this far down about twice in a million packets.
const REJECTIONS_TO_DISTRUST: u32 = 6;
const MOST_REJECTIONS: u32 = 16;

pub(crate) struct Health {
    rejections: u32,
    /// The most of its packets to verify together.
    pub(super) batch: usize,
    pub(crate) ignored_until: SimTime,
    /// Its packets that wait for the CPU, and those that wait for material.
    pub(crate) waiting: usize,
    pub(super) parked: usize,
}

impl Health {
    pub(super) fn new(batch: usize) -> Self {
        Self { rejections: 0, batch, ignored_until: SimTime::ZERO, waiting: 0, parked: 0 }
    }

    /// Whether most of what it sends is bad.
    pub(crate) fn is_distrusted(&self) -> bool {
        self.rejections >= REJECTIONS_TO_DISTRUST
    }

    /// Whether it is ignored for good.
    pub(crate) fn is_cut_off(&self) -> bool {
        self.ignored_until == SimTime::NEVER
    }

    pub(crate) fn accepted(&mut self) {
        self.rejections = self.rejections.saturating_sub(1);
    }

    pub(crate) fn rejected(&mut self, now: SimTime, quarantine: Option<SimDuration>) {
        self.rejections = (self.rejections + 1).min(MOST_REJECTIONS);
        if let Some(quarantine) = quarantine.filter(|_| self.is_distrusted()) {
            self.ignored_until = self.ignored_until.max(now + quarantine);
        }
    }

    /// Sizes the next batch so that about one in two passes.
    pub(super) fn batch_ended(&mut self, packets: usize, invalid: usize, most: usize) {
        if invalid > 0 {
            self.batch = (packets / (2 * invalid)).max(1);
        } else {
            self.batch = (self.batch + packets.div_ceil(2)).min(most);
        }
    }
}
