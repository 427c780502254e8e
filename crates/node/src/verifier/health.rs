//! How far a node trusts an incoming link.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use crate::{SimDuration, SimTime};

/// Rejections, net of accepted packets, at which a link is distrusted. A link that spoils one
/// packet in ten is this far down about twice in a million packets.
const REJECTIONS_TO_DISTRUST: u32 = 6;
const MOST_REJECTIONS: u32 = 16;

#[derive(Clone, PartialEq)]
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
    fn new(batch: usize) -> Self {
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
            self.batch = (packets / (2 * invalid)).clamp(1, most);
        } else {
            self.batch = (self.batch + packets.div_ceil(2)).min(most);
        }
    }
}

/// The health of each port. Those beyond the listed ones are kept only while they are not as new.
pub(crate) struct Healths {
    listed: Vec<Health>,
    others: BTreeMap<usize, Health>,
    /// How many others there may be until they are next looked through.
    sweeps_at: usize,
    new: Health,
}

impl Healths {
    pub(super) fn new(listed: usize, batch: usize) -> Self {
        let new = Health::new(batch);
        Self { listed: vec![new.clone(); listed], others: BTreeMap::new(), sweeps_at: 0, new }
    }

    /// Sets the size of batches, before any packet has come.
    pub(super) fn set_batch(&mut self, batch: usize) {
        *self = Self::new(self.listed.len(), batch);
    }

    #[cold]
    fn other(&mut self, port: usize) -> &mut Health {
        if self.others.len() >= self.sweeps_at {
            self.others.retain(|_, health| *health != self.new);
            self.sweeps_at = 2 * self.others.len() + 8;
        }
        self.others.entry(port).or_insert_with(|| self.new.clone())
    }
}

impl Index<usize> for Healths {
    type Output = Health;

    #[inline]
    fn index(&self, port: usize) -> &Health {
        self.listed.get(port).unwrap_or_else(|| self.others.get(&port).unwrap_or(&self.new))
    }
}

impl IndexMut<usize> for Healths {
    #[inline]
    fn index_mut(&mut self, port: usize) -> &mut Health {
        if port < self.listed.len() { &mut self.listed[port] } else { self.other(port) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A link whose batch is neither the usual one nor smaller would never have its turn.
    #[test]
    fn a_batch_never_outgrows_the_usual_one() {
        let mut health = Health::new(16);
        for (packets, invalid) in [(300, 1), (300, 0), (1, 1)] {
            health.batch_ended(packets, invalid, 16);
            assert!((1..=16).contains(&health.batch));
        }
    }
}
