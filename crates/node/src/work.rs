//! The CPU work that a node hands to its driver, and what that work costs.

use std::sync::Arc;

use morpho_coding::{Meter, Usage};
use morpho_curve::Profile;

use crate::SimDuration;

/// What a node spends CPU time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Task {
    /// Signing rows and per-generation material.
    Sign,
    /// Reading packets and testing whether they add rank.
    Read,
    /// Decoding and checking signatures, and searching failed batches.
    Verify,
    /// Combining coefficients and payloads, and writing packets.
    Recode,
    /// Combining and encoding signatures.
    Combine,
    /// Solving for the file's bytes.
    Decode,
    /// Making and checking the signatures that nodes put on what they send.
    Accountability,
    /// Computing an aggregate, and its proof.
    Evaluate,
    /// Checking the tags of generations, and helping sinks to.
    Confirm,
}

impl Task {
    /// Every task, in order.
    pub const ALL: &[Self] = &[
        Self::Sign,
        Self::Read,
        Self::Verify,
        Self::Recode,
        Self::Combine,
        Self::Decode,
        Self::Accountability,
        Self::Evaluate,
        Self::Confirm,
    ];

    /// The task's name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sign => "sign",
            Self::Read => "read",
            Self::Verify => "verify",
            Self::Recode => "recode",
            Self::Combine => "combine",
            Self::Decode => "decode",
            Self::Accountability => "accountability",
            Self::Evaluate => "evaluate",
            Self::Confirm => "confirm",
        }
    }
}

/// Metered operations, by task.
#[derive(Clone, Debug, Default)]
pub struct Work([Meter; Task::ALL.len()]);

impl Work {
    /// Every operation, with its task.
    #[inline]
    pub fn usage(&self) -> impl Iterator<Item = (Task, &Usage)> {
        let by_task = Task::ALL.iter().zip(&self.0);
        by_task.flat_map(|(&task, meter)| meter.usage().iter().map(move |usage| (task, usage)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|meter| meter.usage().is_empty())
    }

    pub(crate) fn get(&self, task: Task) -> &Meter {
        &self.0[task as usize]
    }

    pub(crate) fn meter(&mut self, task: Task) -> &mut Meter {
        &mut self.0[task as usize]
    }

    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(Meter::clear);
    }
}

/// One node's processor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cpu {
    /// What each operation costs.
    pub profile: Arc<Profile>,
    /// How many jobs run at once.
    pub cores: usize,
    /// How many times longer than the profile says everything takes.
    pub slowdown: f64,
    /// Packets from one link that can wait for a core.
    pub queue: usize,
}

impl Cpu {
    /// One core at the profile's speed, with a queue of 1024.
    pub fn new(profile: Arc<Profile>) -> Self {
        Self { profile, cores: 1, slowdown: 1.0, queue: 1024 }
    }

    /// What some operations cost on one core, in picoseconds.
    pub fn price(&self, usage: &Usage) -> u64 {
        (self.profile.price(usage) as f64 * self.slowdown) as u64
    }

    pub(crate) fn time(&self, meter: &Meter) -> SimDuration {
        let picos =
            meter.usage().iter().map(|usage| self.price(usage)).fold(0, u64::saturating_add);
        SimDuration::from_nanos(picos.div_ceil(1000))
    }
}
