//! Holds packets until they are checked: batches, the search for bad ones, quarantine and proofs.
//! It does not know who should get what.

mod accountability;
mod batch;
mod health;
mod queues;

pub(crate) use self::accountability::Accountability;
pub(crate) use self::batch::{Batch, Checked, Finding, Item};
pub(crate) use self::queues::Verifier;
