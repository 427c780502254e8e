//! The paper's experiment, for any scheme on any curve.

use std::hint::black_box;

use morpho_coding::Stream;

use crate::groups::{Groups, Scalar, random};

/// How many sign, and how many scalars each. The paper has 10 and 16.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Shape {
    pub signers: usize,
    pub messages: usize,
}

/// A signature's bytes, with compressed points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sizes {
    /// On one message.
    pub one: usize,
    /// On the function's value.
    pub combined: usize,
}

/// What is timed. As in the paper, nothing is encoded or decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::exhaustive_enums, reason = "these are the paper's lines")]
pub enum Step {
    /// One signer's keys.
    KeyGen,
    /// One message.
    Sign,
    /// One signer's share of combining all signatures.
    Evaluate,
    /// One signer's share of verifying the result, with nothing cached.
    Verify,
    /// One label hashed to G1, which is also a part of signing and verifying.
    Hash,
}

/// Is given a step, how many times the work does it, and the work, which it must call once.
pub type Stopwatch<'a> = &'a mut dyn FnMut(Step, usize, &mut dyn FnMut());

pub(crate) trait Signing<E: Groups> {
    type Secret;
    type Public;
    type Signature;
    type Combined;

    fn keys(signer: usize, messages: usize, stream: &mut Stream) -> (Self::Secret, Self::Public);
    fn sign(
        key: &Self::Secret,
        index: usize,
        message: Scalar<E>,
        _: &mut Stream,
    ) -> Self::Signature;
    /// Both lists go by signer, and then by message.
    fn evaluate(signatures: &[Vec<Self::Signature>], function: &[Vec<u32>]) -> Self::Combined;
    fn verify(
        keys: &[Self::Public],
        function: &[Vec<u32>],
        value: Scalar<E>,
        signature: &Self::Combined,
    ) -> bool;
    fn sizes(one: &Self::Signature, combined: &Self::Combined) -> Sizes;
}

/// All that a verifier is given.
struct Outcome<E: Groups, S: Signing<E>> {
    keys: Vec<S::Public>,
    function: Vec<Vec<u32>>,
    value: Scalar<E>,
    signatures: Vec<Vec<S::Signature>>,
}

fn sign_all<E: Groups, S: Signing<E>>(
    Shape { signers, messages }: Shape,
    stream: &mut Stream,
    stopwatch: Stopwatch,
) -> Outcome<E, S> {
    let (mut secrets, mut keys, mut signatures) = (Vec::new(), Vec::new(), Vec::new());
    stopwatch(Step::KeyGen, signers, &mut || {
        (secrets, keys) = (0..signers).map(|signer| S::keys(signer, messages, stream)).unzip();
    });
    let mut row =
        |_| Vec::from_iter((0..messages).map(|_| (random::<E>(stream), stream.word() as u32)));
    let rows = Vec::from_iter((0..signers).map(&mut row));
    stopwatch(Step::Sign, signers * messages, &mut || {
        for (key, row) in secrets.iter().zip(&rows) {
            let signed = row.iter().enumerate().map(|(at, term)| S::sign(key, at, term.0, stream));
            signatures.push(signed.collect());
        }
    });
    let value = rows.iter().flatten().map(|&(message, by)| message * Scalar::<E>::from(by)).sum();
    let function = rows.iter().map(|row| row.iter().map(|term| term.1).collect()).collect();
    Outcome { keys, function, value, signatures }
}

pub(crate) fn run<E: Groups, S: Signing<E>>(
    shape: Shape,
    stream: &mut Stream,
    stopwatch: Stopwatch,
) -> Result<Sizes, &'static str> {
    let Outcome { keys, function, value, signatures } = sign_all::<E, S>(shape, stream, stopwatch);
    let (mut combined, mut is_accepted) = (None, false);
    stopwatch(Step::Evaluate, shape.signers, &mut || {
        combined = Some(S::evaluate(&signatures, &function));
    });
    let (one, combined) =
        signatures.iter().flatten().next().zip(combined).ok_or("nothing was signed")?;
    stopwatch(Step::Verify, shape.signers, &mut || {
        is_accepted = S::verify(&keys, &function, value, &combined);
    });
    stopwatch(Step::Hash, shape.signers * shape.messages, &mut || {
        for label in 0..shape.signers * shape.messages {
            _ = black_box(E::hash("MORPHO-V01-bench", &label.to_le_bytes()));
        }
    });
    if !is_accepted {
        Err("the right value was rejected")
    } else if S::verify(&keys, &function, value + Scalar::<E>::from(1u8), &combined) {
        Err("a wrong value was accepted")
    } else {
        Ok(S::sizes(one, &combined))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn rejects_changes<E: Groups, S: Signing<E>>(changes: &[fn(&mut S::Combined)]) {
        let (shape, stream) = (Shape { signers: 2, messages: 2 }, &mut Stream::new(2, "test", 0));
        let Outcome { mut keys, mut function, value, signatures } =
            sign_all::<E, S>(shape, stream, &mut |_, _, work| work());
        for (at, change) in changes.iter().enumerate() {
            let mut changed = S::evaluate(&signatures, &function);
            change(&mut changed);
            assert!(!S::verify(&keys, &function, value, &changed), "change {at}");
        }
        let combined = S::evaluate(&signatures, &function);
        assert!(S::verify(&keys, &function, value, &combined));
        function[1].swap(0, 1);
        assert!(!S::verify(&keys, &function, value, &combined));
        function[1].swap(0, 1);
        keys.swap(0, 1);
        assert!(!S::verify(&keys, &function, value, &combined));
    }
}
