//! What everyone knows about an aggregation before it starts.

use std::ops::{Range, RangeInclusive};

use morpho_coding::Stream;

use super::outputs::Function;
use crate::Unsupported;

/// A function, and the readings that it will be asked of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Task {
    /// What is computed.
    pub function: Function,
    /// The values that a reading may take. A narrow range leaves more room before a result wraps.
    pub range: RangeInclusive<i64>,
    /// Fixes every key.
    pub seed: u64,
    /// How many readings each gateway signs: the first so many, then the next, and so on.
    pub gateways: Vec<usize>,
    /// Whether to publish the key that serves all functions of this shape, in place of the much
    /// smaller one for this function. Signatures and proofs are the same under both. Only `cft22`
    /// and `bcfl23` have two kinds of key.
    pub general_key: bool,
}

impl Task {
    /// The most bytes that a key for evaluating may take, encoded.
    pub const MAX_KEY_BYTES: u64 = 100_000_000;

    /// A task with one gateway and a function key.
    pub fn new(function: Function, range: RangeInclusive<i64>, seed: u64) -> Self {
        Self { gateways: vec![function.readings()], function, range, seed, general_key: false }
    }

    /// The indices of each gateway's readings.
    pub fn shares(&self) -> impl Iterator<Item = Range<usize>> {
        self.gateways.iter().scan(0usize, |next, &count| {
            let start = std::mem::replace(next, next.saturating_add(count));
            Some(start..*next)
        })
    }

    /// The stream from which a scheme draws one gateway's secrets for one purpose.
    pub fn key_stream(&self, scheme: &str, purpose: &str, gateway: usize) -> Stream {
        Stream::new(self.seed, &format!("function key/{scheme}/{purpose}"), gateway as u64)
    }

    /// Refuses a scheme that reaches only degree `most`.
    pub fn check_degree(&self, scheme: &str, most: usize) -> Result<(), Unsupported> {
        let degree = self.function.degree();
        let remedy = match degree {
            _ if degree <= most => return Ok(()),
            ..=3 => "choose `cft22` or `bcfl23`",
            4..=8 => "choose `bcfl23`, which reaches degree 8",
            _ => "lower the degree, or forward the readings under a plain scheme such as `ed25519`",
        };
        let reason = format!("the function has degree {degree}, and `{scheme}` stops at {most}");
        Err(Unsupported::new(reason, remedy))
    }
}
