//! The choices that all nodes of a transfer share.

use morpho_coding::Factors;

use crate::{Field, Mode, Refusal, SimDuration, Strategy, Subject, Transport, Tuning};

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
    /// How many neighbours a strategy sends each packet to, in place of its own number.
    pub fanout: Option<usize>,
    /// The strategy's own settings, such as a [`Gossipsub`](crate::Gossipsub).
    pub tuning: Tuning,
    /// What links promise.
    pub transport: Transport,
    /// Whether a stream begins with a small congestion window.
    pub slow_start: bool,
    /// How many blocks of one length each file is made of. Each starts a new generation.
    pub blocks: u32,
    /// The time from the start of one block to that of the next.
    pub interval: SimDuration,
    /// The field that codes are over.
    pub field: Field,
    /// Packets in a generation.
    pub generation_size: usize,
    /// What coding nodes multiply by.
    pub factors: Factors,
    /// Whether receivers report back.
    pub feedback: bool,
    /// Without feedback, how many times its quota each link sends. Under Reed-Solomon, the shards
    /// for each row.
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
    /// The security level of undeniable tags, in bits.
    pub level: Option<u32>,
    /// The bits of their modulus.
    pub modulus_bits: Option<u32>,
}

impl Settings {
    /// Makes a block one generation of so many chunks.
    pub(crate) fn cut_blocks(
        &mut self,
        block_bytes: usize,
        chunks: usize,
        key: &str,
    ) -> Result<(), Refusal> {
        if self.chunk_bytes.is_some() {
            let cause =
                "this strategy cuts each block into a number of chunks, whatever their size";
            return Err(Refusal::new(
                Subject::Packet,
                cause,
                format!("leave the chunk size out, and set `{key}`"),
            ));
        }
        (self.generation_size, self.chunk_bytes) =
            (chunks, Some(block_bytes.div_ceil(chunks.max(1))));
        Ok(())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            mode: Mode::Recode,
            strategy: Strategy::Planned,
            fanout: None,
            tuning: Tuning::default(),
            transport: Transport::Datagram,
            slow_start: false,
            blocks: 1,
            interval: SimDuration::ZERO,
            field: Field::Scalar,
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
            level: None,
            modulus_bits: None,
        }
    }
}
