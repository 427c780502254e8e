//! The types that a user's signature can be made of.

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Element, Flaw, Raw};

/// A signature that Morpho can encode, decode, check and tamper with.
///
/// | Type | On the wire | Refused when decoding |
/// |---|---|---|
/// | An element of G1, G2 or GT | 48, 96 or 288 bytes | Anything outside the subgroup |
/// | [`Symbol`] | 32 bytes | A value that is not canonical |
/// | `[u8; N]` | N bytes | Nothing: the scheme parses them |
/// | A pair of any of these, or of pairs | Each in order | What any part refuses |
///
/// Attacks that alter a signature add their error to its first part. Put first a part in which the
/// equation is linear, so that `cancel` and the conformance checks put a batch's weights to the test.
pub trait Encoding: Wire {}

impl<T: Wire> Encoding for T {}

/// What [`Encoding`] does, out of users' reach so that it can grow.
pub trait Wire: Clone + Send + Sync + 'static {
    const BYTES: usize;

    fn write(&self, out: &mut Vec<u8>, meter: &mut Meter);
    /// Each encoding has the right length.
    fn read_all(encodings: &[&[u8]], meter: &mut Meter) -> Vec<Option<Self>>;
    fn zero() -> Self;
    fn alter(&mut self, error: Symbol, meter: &mut Meter);
    /// Bytes of the right length that are not read, if there are any.
    fn malformed(flaw: Flaw) -> Option<Vec<u8>>;
}

impl<R: Raw> Wire for Element<R> {
    const BYTES: usize = Element::<R>::BYTES;

    fn write(&self, out: &mut Vec<u8>, meter: &mut Meter) {
        self.encode(out, meter);
    }

    fn read_all(encodings: &[&[u8]], meter: &mut Meter) -> Vec<Option<Self>> {
        Self::decode_all(encodings, meter).into_iter().map(Result::ok).collect()
    }

    fn zero() -> Self {
        Self::identity()
    }

    fn alter(&mut self, error: Symbol, meter: &mut Meter) {
        *self = self.plus(&Self::from_secret(&error.into(), meter), meter);
    }

    fn malformed(flaw: Flaw) -> Option<Vec<u8>> {
        Some(Self::flawed_encoding(flaw))
    }
}

impl Wire for Symbol {
    const BYTES: usize = Self::WIRE_BYTES;

    fn write(&self, out: &mut Vec<u8>, meter: &mut Meter) {
        meter.record(Op::SymbolCopy, 1);
        out.extend_from_slice(&self.to_bytes());
    }

    fn read_all(encodings: &[&[u8]], meter: &mut Meter) -> Vec<Option<Self>> {
        meter.record(Op::SymbolCopy, encodings.len());
        encodings.iter().map(|&bytes| Self::from_bytes(bytes.try_into().ok()?)).collect()
    }

    fn zero() -> Self {
        Self::ZERO
    }

    fn alter(&mut self, error: Symbol, _: &mut Meter) {
        *self += error;
    }

    fn malformed(_: Flaw) -> Option<Vec<u8>> {
        Some(vec![0xff; Self::WIRE_BYTES])
    }
}

impl<const N: usize> Wire for [u8; N] {
    const BYTES: usize = N;

    fn write(&self, out: &mut Vec<u8>, _: &mut Meter) {
        out.extend_from_slice(self);
    }

    fn read_all(encodings: &[&[u8]], _: &mut Meter) -> Vec<Option<Self>> {
        encodings.iter().map(|&bytes| bytes.try_into().ok()).collect()
    }

    fn zero() -> Self {
        [0; N]
    }

    fn alter(&mut self, error: Symbol, _: &mut Meter) {
        self.iter_mut().zip(error.to_bytes()).for_each(|(byte, error)| *byte ^= error);
    }

    fn malformed(_: Flaw) -> Option<Vec<u8>> {
        None
    }
}

impl<S: Wire, T: Wire> Wire for (S, T) {
    const BYTES: usize = S::BYTES + T::BYTES;

    fn write(&self, out: &mut Vec<u8>, meter: &mut Meter) {
        self.0.write(out, meter);
        self.1.write(out, meter);
    }

    fn read_all(encodings: &[&[u8]], meter: &mut Meter) -> Vec<Option<Self>> {
        let (firsts, seconds): (Vec<_>, Vec<_>) =
            encodings.iter().map(|bytes| bytes.split_at(S::BYTES)).unzip();
        let parts = S::read_all(&firsts, meter).into_iter().zip(T::read_all(&seconds, meter));
        parts.map(|(first, second)| first.zip(second)).collect()
    }

    fn zero() -> Self {
        (S::zero(), T::zero())
    }

    fn alter(&mut self, error: Symbol, meter: &mut Meter) {
        self.0.alter(error, meter);
    }

    fn malformed(flaw: Flaw) -> Option<Vec<u8>> {
        let (at, flawed) = match S::malformed(flaw) {
            Some(flawed) => (0, flawed),
            None => (S::BYTES, T::malformed(flaw)?),
        };
        let mut bytes = Vec::new();
        Self::zero().write(&mut bytes, &mut Meter::new());
        bytes[at..][..flawed.len()].copy_from_slice(&flawed);
        Some(bytes)
    }
}
