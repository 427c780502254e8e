//! What a signature scheme for functions implements.

use morpho_coding::{Meter, Stream};
use morpho_curve::Backend;
use serde::Serialize;

use super::task::Task;
use crate::{Info, Unsupported};

/// The hash of a dataset's descriptor: the scheme, the keys, the readings' number and range, and
/// the dataset's own number. Every node computes it, and none takes it from a message.
pub type DatasetId = [u8; 32];

/// The bytes that a scheme takes in one task, without the readings' values and the outputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sizes {
    /// What each gateway sends once for a dataset.
    pub header: usize,
    /// The signature on one reading.
    pub signature: usize,
    /// The proof of all outputs.
    pub proof: usize,
    /// The key that the evaluating node holds.
    pub evaluation_key: u64,
    /// The key that a sink holds.
    pub verification_key: u64,
}

/// A signed reading, as it reaches the node that evaluates.
#[derive(Clone, Copy, Debug)]
pub struct Reading<'a> {
    /// Its place in the dataset, from 0.
    pub index: usize,
    /// What was read.
    pub value: i64,
    /// What [`Signer::sign`](super::Signer::sign) gave for it.
    pub signature: &'a [u8],
}

/// Why readings could not be evaluated, or a result was not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejected {
    /// A wrong length or index, or bytes that encode nothing.
    #[error("a signature, header or proof is malformed")]
    Malformed,
    /// An output that no readings in the task's range could give.
    #[error("an output is outside the function's range")]
    OutOfRange,
    /// The proof is not one of these outputs, this function and this dataset.
    #[error("the proof does not hold")]
    Invalid,
}

/// A signature scheme for functions.
pub trait Scheme: Send + Sync + std::panic::RefUnwindSafe + 'static {
    /// Its name and caveats, with [`Family::Function`](crate::Family::Function).
    fn info(&self) -> Info;

    /// Its sizes, or why it cannot serve. This must be quick however large the task is.
    ///
    /// The caller refuses outputs past 127 bits, keys past [`Task::MAX_KEY_BYTES`], and several
    /// gateways unless the scheme is [`multi_source`](Info::multi_source).
    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported>;

    /// Makes the keys of a task that has passed those checks.
    fn deal<B: Backend>(&self, task: &Task, meter: &mut Meter) -> Box<dyn Instance>;
}

/// A scheme with the keys of one task. The caller has checked every length, index and range.
pub trait Instance: Send + Sync {
    /// Bytes that identify the public keys, the same under both backends.
    fn fingerprint(&self) -> Vec<u8>;

    /// What a gateway sends once for a dataset.
    fn header(&self, _gateway: usize, _dataset: &DatasetId, _: &mut Meter) -> Vec<u8> {
        Vec::new()
    }

    /// Signs a gateway's readings from index `first` on.
    fn sign(
        &self,
        gateway: usize,
        dataset: &DatasetId,
        first: usize,
        values: &[i64],
        meter: &mut Meter,
    ) -> Vec<Vec<u8>>;

    /// Proves the outputs, without any secret. `values` has the sum of the `readings` at each index.
    fn prove(
        &self,
        dataset: &DatasetId,
        headers: &[&[u8]],
        readings: &[Reading],
        values: &[i128],
        meter: &mut Meter,
    ) -> Result<Vec<u8>, Rejected>;

    /// Does the part of verifying that is the same for every dataset.
    fn prepare(&self, meter: &mut Meter) -> Box<dyn Prepared>;
}

/// A sink's key, made ready for one function.
pub trait Prepared: Send + Sync {
    /// Checks a proof, drawing any weights from `stream`. Lengths and ranges have been checked.
    fn verify(
        &self,
        dataset: &DatasetId,
        outputs: &[i128],
        proof: &[u8],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Result<(), Rejected>;
}
