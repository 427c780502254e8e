//! The choices that all nodes of a transfer share.

use morpho_coding::Factors;

use crate::{Mode, SimDuration, Strategy};

/// How a transfer codes, forwards and defends itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The seed of every random stream, and of the keys.
    pub seed: u64,
    /// Who codes.
    pub mode: Mode,
    /// How nodes decide what to send where.
    pub strategy: Strategy,
    /// Packets in a generation.
    pub generation_size: usize,
    /// What coding nodes multiply by.
    pub factors: Factors,
    /// Whether receivers report back.
    pub feedback: bool,
    /// Without feedback, how many times its quota each link sends.
    pub redundancy: f64,
    /// File bytes in a packet that is sent in fragments; `None` fills the MTU.
    pub chunk_bytes: Option<usize>,
    /// The chance that a node other than a sink verifies a packet.
    pub verify_probability: f64,
    /// The most packets verified together.
    pub batch: usize,
    /// Whether a link's packets are verified apart, in smaller batches, while it is bad.
    pub shrink_batches: bool,
    /// How long a link that keeps sending invalid packets is ignored.
    pub quarantine: Option<SimDuration>,
    /// The size of the group or ring, for schemes that have one.
    pub group_size: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            mode: Mode::Recode,
            strategy: Strategy::Planned,
            generation_size: 16,
            factors: Factors::Narrow(8),
            feedback: true,
            redundancy: 1.0,
            chunk_bytes: None,
            verify_probability: 1.0,
            batch: 64,
            shrink_batches: true,
            quarantine: None,
            group_size: None,
        }
    }
}
