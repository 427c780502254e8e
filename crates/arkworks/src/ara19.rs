//! `mklhs`, the scheme of Aranha and Pagnin (2019).
//!
//! ```text
//! Sign    gamma = sk * (H(signer, i) + m * P),  mu = m
//! Verify  the mu_k sum to the value, and
//!         e(gamma, Q) = sum_k e(mu_k * P + sum_i f_ki * H(k, i), pk_k)
//! ```

use ark_ff::Zero;
use ark_serialize::CanonicalSerialize;
use morpho_coding::Stream;

use crate::groups::{Groups, Scalar, p, pairings, q, random, sum};
use crate::trial::{Signing, Sizes};

pub(crate) struct Ara19;

pub(crate) struct Combined<E: Groups> {
    pub(crate) point: E::G1,
    /// Each signer's share of the value.
    pub(crate) shares: Vec<Scalar<E>>,
}

fn label<E: Groups>(signer: usize, index: usize) -> E::G1 {
    let fields = [signer, index].map(|field| (field as u64).to_le_bytes());
    E::hash("MORPHO-V01-ara19-label", fields.as_flattened())
}

impl<E: Groups> Signing<E> for Ara19 {
    type Secret = (usize, Scalar<E>);
    type Public = E::G2;
    type Signature = (E::G1, Scalar<E>);
    type Combined = Combined<E>;

    fn keys(signer: usize, _: usize, stream: &mut Stream) -> (Self::Secret, E::G2) {
        let secret = random::<E>(stream);
        ((signer, secret), q::<E>() * secret)
    }

    fn sign(
        key: &Self::Secret,
        index: usize,
        message: Scalar<E>,
        _: &mut Stream,
    ) -> Self::Signature {
        ((label::<E>(key.0, index) + p::<E>() * message) * key.1, message)
    }

    fn evaluate(signatures: &[Vec<Self::Signature>], function: &[Vec<u32>]) -> Combined<E> {
        let rows = || signatures.iter().zip(function).map(|(signed, row)| signed.iter().zip(row));
        let times = |(signed, &by): (&Self::Signature, &u32)| signed.1 * Scalar::<E>::from(by);
        Combined {
            point: sum(rows().flatten().map(|(signed, &by)| (signed.0, by))),
            shares: rows().map(|row| row.map(times).sum()).collect(),
        }
    }

    fn verify(keys: &[E::G2], function: &[Vec<u32>], value: Scalar<E>, it: &Combined<E>) -> bool {
        let mut terms = vec![(-it.point, q::<E>())];
        for (signer, ((key, row), share)) in keys.iter().zip(function).zip(&it.shares).enumerate() {
            let labels = row.iter().enumerate().map(|(at, &by)| (label::<E>(signer, at), by));
            terms.push((p::<E>() * share + sum(labels), *key));
        }
        it.shares.len() == keys.len()
            && it.shares.iter().sum::<Scalar<E>>() == value
            && pairings::<E>(&terms).is_zero()
    }

    fn sizes(one: &Self::Signature, combined: &Combined<E>) -> Sizes {
        let (point, scalar) = (one.0.compressed_size(), one.1.compressed_size());
        Sizes { one: point + scalar, combined: point + scalar * combined.shares.len() }
    }
}
