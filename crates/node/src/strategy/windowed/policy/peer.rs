//! What a node knows of one neighbour, across generations.

use std::ops::Range;

use crate::{SimDuration, SimTime};

/// Arrivals' worth of excess loss at which a link is suspect.
const GAPS_TO_SUSPECT: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Peer {
    /// Whether what is wanted of it should be asked for elsewhere too.
    pub(crate) is_suspect: bool,
    /// How long the link has been awaited since it last brought something new.
    pub(crate) silence: SimDuration,
    patience: SimDuration,
    /// Missing messages, less those that a link with half the expected yield would miss.
    excess_gaps: f64,
    gaps_per_arrival: f64,
    most_gaps: f64,
    /// The neighbour is content with every generation below these, and has said nothing of those
    /// above. A report that agrees need not visit either kind.
    pub(crate) reported: Range<u32>,
    pub(crate) reported_at: Option<SimTime>,
    /// The consumer whose floor the next report starts with, when not all fit.
    pub(crate) next_floor: usize,
    /// No generation from here up has departed from the plan, so reports need not visit them.
    pub(crate) planned_from: u32,
}

impl Peer {
    /// `delivered` is the share of messages that the link should deliver, and `burst` its losses' length.
    pub(crate) fn new(patience: SimDuration, delivered: f64, burst: f64) -> Self {
        let gaps_per_arrival = 2.0 / delivered.max(1e-3) - 1.0;
        let most_gaps = GAPS_TO_SUSPECT * gaps_per_arrival * burst;
        Self { patience, gaps_per_arrival, most_gaps, ..Self::default() }
    }

    pub(crate) fn delivers_too_little(&self) -> bool {
        self.silence > self.patience || self.excess_gaps > self.most_gaps
    }

    /// A message has come, after `gap` that did not.
    pub(crate) fn arrived(&mut self, gap: u32) {
        let excess = self.excess_gaps + f64::from(gap) - self.gaps_per_arrival;
        self.excess_gaps = excess.clamp(0.0, 2.0 * self.most_gaps);
    }
}
