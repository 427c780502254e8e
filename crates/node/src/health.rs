//! What a node thinks of an incoming link.

use crate::{SimDuration, SimTime};

/// Rejections, net of accepted packets, at which a link is distrusted. A link that spoils one
/// packet in ten is this far down about twice in a million packets.
const STRIKES_TO_DISTRUST: u32 = 6;
const MOST_STRIKES: u32 = 16;

/// Arrivals' worth of excess loss at which a link is suspect.
const GAPS_TO_SUSPECT: f64 = 10.0;

pub(crate) struct Health {
    /// How long the link has been awaited since it last brought something new.
    silence: SimDuration,
    patience: SimDuration,
    strikes: u32,
    /// Missing messages, less those that a link with half the expected yield would miss.
    excess_gaps: f64,
    gaps_per_arrival: f64,
    most_gaps: f64,
    /// The most of its packets to verify together.
    pub(crate) batch: usize,
    pub(crate) ignored_until: SimTime,
}

impl Health {
    /// `delivered` is the share of messages that the link should deliver, and `burst` its losses' length.
    pub(crate) fn new(patience: SimDuration, batch: usize, delivered: f64, burst: f64) -> Self {
        let gaps_per_arrival = 2.0 / delivered.max(1e-3) - 1.0;
        Self {
            silence: SimDuration::ZERO,
            patience,
            strikes: 0,
            excess_gaps: 0.0,
            gaps_per_arrival,
            most_gaps: GAPS_TO_SUSPECT * gaps_per_arrival * burst,
            batch,
            ignored_until: SimTime::ZERO,
        }
    }

    /// Whether most of what it sends is bad.
    pub(crate) fn is_distrusted(&self) -> bool {
        self.strikes >= STRIKES_TO_DISTRUST
    }

    /// Whether what is wanted of it should be asked for elsewhere too.
    pub(crate) fn is_suspect(&self) -> bool {
        self.is_distrusted()
            || self.is_cut_off()
            || self.silence > self.patience
            || self.excess_gaps > self.most_gaps
    }

    /// Whether it is ignored for good.
    pub(crate) fn is_cut_off(&self) -> bool {
        self.ignored_until == SimTime::NEVER
    }

    pub(crate) fn awaited(&mut self, time: SimDuration) {
        self.silence += time;
    }

    /// A message has come, after `gap` that did not.
    pub(crate) fn arrived(&mut self, gap: u32) {
        let excess = self.excess_gaps + f64::from(gap) - self.gaps_per_arrival;
        self.excess_gaps = excess.clamp(0.0, 2.0 * self.most_gaps);
    }

    pub(crate) fn accepted(&mut self) {
        self.silence = SimDuration::ZERO;
        self.strikes = self.strikes.saturating_sub(1);
    }

    pub(crate) fn rejected(&mut self, now: SimTime, quarantine: Option<SimDuration>) {
        self.strikes = (self.strikes + 1).min(MOST_STRIKES);
        if let Some(quarantine) = quarantine.filter(|_| self.is_distrusted()) {
            self.ignored_until = self.ignored_until.max(now + quarantine);
        }
    }

    /// Sizes the next batch so that about one in two passes.
    pub(crate) fn batch_ended(&mut self, packets: usize, invalid: usize, most: usize) {
        if invalid > 0 {
            self.batch = (packets / (2 * invalid)).max(1);
        } else {
            self.batch = (self.batch + packets.div_ceil(2)).min(most);
        }
    }
}
