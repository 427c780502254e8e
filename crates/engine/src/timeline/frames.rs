//! A finished recording.

use std::collections::BTreeMap;

use morpho_node::{SimDuration, SimTime};

/// How finely traffic is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// For each link. A complete network stores none, and is recorded by node.
    Links,
    /// For each node, over all its links.
    Nodes,
}

/// A run cut into frames of equal length, of which the last may reach past its end.
///
/// Each list of numbers in it has an amount for each frame, without the zeros at its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timeline {
    /// The length of a frame.
    pub frame: SimDuration,
    /// How many there are: at most [`Self::MOST_FRAMES`].
    pub frames: usize,
    /// One entry per node.
    pub nodes: Vec<NodeTimeline>,
}

impl Timeline {
    /// The most frames. A run of more than some microseconds has over half as many.
    pub const MOST_FRAMES: usize = 80;

    /// The binary logarithm of the nanoseconds in a frame, in a run that reaches `instant`.
    pub(super) fn shift_for(instant: u64) -> u32 {
        const SHORTEST: u32 = 10;
        let frames_needed = instant / Self::MOST_FRAMES as u64;
        (u64::BITS - frames_needed.leading_zeros()).max(SHORTEST)
    }

    pub(crate) fn new(ended_at: SimTime, nodes: Vec<NodeTimeline>) -> Self {
        let last = ended_at.as_nanos().saturating_sub(1);
        let shift = Self::shift_for(last);
        Self {
            frame: SimDuration::from_nanos(1 << shift),
            frames: (last >> shift) as usize + 1,
            nodes,
        }
    }
}

/// What one node did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeTimeline {
    /// The rank that it gained, over all generations. Rank that it lost and won back counts once.
    pub rank: Vec<u64>,
    /// Nanoseconds of work, over all its cores.
    pub cpu: Vec<u64>,
    /// Nanoseconds for which it had failed.
    pub down: Vec<u64>,
    /// One entry per port or, under [`Detail::Nodes`], one for all of them.
    pub links: Vec<LinkTimeline>,
    /// By port: when it first ignored that neighbour, and the nanoseconds for which it did.
    pub quarantines: BTreeMap<usize, (SimTime, Vec<u64>)>,
    /// By epoch: when it began to follow that plan.
    pub plans: BTreeMap<u32, SimTime>,
    /// When it first took a polluted packet into its buffer.
    pub polluted_at: Option<SimTime>,
}

/// What a node put on one of its ports, or on all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkTimeline {
    /// For one link, the nanoseconds spent sending data and material. For all, those bytes.
    pub load: Vec<u64>,
    /// Data packets.
    pub data: Vec<u64>,
    /// Polluted packets.
    pub polluted: Vec<u64>,
    /// For one link, the nanoseconds for which its edge had failed.
    pub down: Vec<u64>,
}
