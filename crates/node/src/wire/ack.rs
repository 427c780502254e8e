//! What one end of a reliable link tells the other. It is never sent again: the next says it all.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ack {
    /// If not zero, it asks for an answer, and is one more than the packets sent before it.
    pub(crate) probe: u32,
    /// The latest probe heard.
    pub(crate) echo: u32,
    /// Whether the last packet listed has just come, so that the ack times the round trip.
    pub(crate) is_prompt: bool,
    /// Whether the sender of data must wait.
    pub(crate) pause: bool,
    /// Data may be pushed for generations below this one.
    pub(crate) credit: u32,
    /// The numbers that have come of late, in their order of arrival, as (first, how many more).
    pub(crate) runs: Vec<(u32, u32)>,
}

impl Ack {
    pub(crate) fn lists(&self, sequence: u32) -> bool {
        self.runs.iter().rev().any(|&(first, more)| sequence.wrapping_sub(first) <= more)
    }

    pub(crate) fn latest(&self) -> Option<u32> {
        self.runs.last().map(|&(first, more)| first.wrapping_add(more))
    }
}
