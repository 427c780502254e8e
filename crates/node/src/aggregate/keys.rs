//! An aggregate's keys.

use morpho_coding::{Meter, Shape};
use morpho_curve::Crypto;
use morpho_schemes::function::{self, Verifier};
use morpho_schemes::{Family, HopKeys, SchemeHandle, Transfer};

use super::setup::{Aggregation, AnyScheme};
use crate::{Refusal, Subject};

/// The dataset that sinks ask about, and the one before it.
pub(super) const CURRENT: u64 = 1;
pub(super) const EARLIER: u64 = 0;

pub(super) enum Keys {
    Unsigned,
    /// One for each gateway, by its position.
    Plain(HopKeys),
    Function(function::Keys, Verifier),
}

impl Keys {
    /// Making keys, and the sinks' preparation for the function, serve every dataset. They are
    /// set-up, which no node is charged for.
    pub(super) fn deal(setup: &Aggregation) -> Result<Self, Refusal> {
        let Aggregation { task, crypto, .. } = setup;
        match &setup.scheme {
            AnyScheme::Packets(scheme) => plain(scheme, task.seed, task.gateways.len(), *crypto),
            AnyScheme::Function(scheme) => {
                let keys = scheme.deal(task, *crypto, &mut Meter::new());
                let keys = keys.map_err(|why| Refusal::unsupported(Subject::Scheme, why))?;
                let verifier = keys.prepare(&mut Meter::new());
                Ok(Self::Function(keys, verifier))
            }
        }
    }
}

fn plain(
    scheme: &SchemeHandle,
    seed: u64,
    gateways: usize,
    crypto: Crypto,
) -> Result<Keys, Refusal> {
    if scheme.info().family == Family::Unsigned {
        return Ok(Keys::Unsigned);
    }
    let mut signers = Transfer::example(Shape::new(1, 1), 1);
    signers.seed = seed;
    signers.node_ids = (0..gateways).map(|gateway| format!("gateway {gateway}")).collect();
    scheme.hop_keys(&signers, crypto).map(Keys::Plain).map_err(|_| {
        let cause = format!("`{}` signs a transfer's packets, not readings", scheme.info().name);
        let fix = "prove the result with `cft22`, or forward the readings under `ed25519` or `bls`";
        Refusal::new(Subject::Scheme, cause, fix)
    })
}

/// The length of a signature on readings, or why the scheme makes none.
pub(super) fn plain_signature_bytes(scheme: &SchemeHandle) -> Result<usize, Refusal> {
    Ok(match plain(scheme, 0, 1, Crypto::Model)? {
        Keys::Plain(keys) => keys.signature_bytes(),
        _ => 0,
    })
}

/// What a plain signature covers: values, at their place in their dataset.
pub(super) fn statement(dataset: u64, first: usize, values: &[u8]) -> Vec<u8> {
    [&dataset.to_le_bytes()[..], &(first as u32).to_le_bytes(), values].concat()
}
