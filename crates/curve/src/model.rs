//! The `model` backend: each group element is stood in by its exponent.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Arc;

use blstrs::Scalar;
use morpho_coding::{CodedPacket, Meter, Symbol};
use sha2::{Digest, Sha256};

use crate::Real;
use crate::backend::{Backend, Crypto, Flaw, Kind, Raw, RawPoint, Sealed};

const COMPRESSED: u8 = 0x80;
const INFINITY: u8 = 0x40;
const NEGATIVE: u8 = 0x20;

/// The backend that keeps every discrete logarithm in the clear, so that a pairing is one field
/// multiplication. It accepts, rejects, sizes and meters exactly as [`Real`] does, and **offers no
/// security at all**.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model;

/// Stands in for an element of the real group `R`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exponent<R>(Symbol, PhantomData<R>);

impl Sealed for Model {}

impl Backend for Model {
    const CRYPTO: Crypto = Crypto::Model;
    type RawG1 = Exponent<<Real as Backend>::RawG1>;
    type RawG2 = Exponent<<Real as Backend>::RawG2>;
    type RawGt = Exponent<<Real as Backend>::RawGt>;
    type Lines = Symbol;

    fn map_to_curve(inputs: &[(&str, &[u8])]) -> Vec<Self::RawG1> {
        let mut points = Vec::with_capacity(inputs.len());
        for run in inputs.chunk_by(|a, b| a.0 == b.0) {
            let tag = Sha256::digest(run[0].0).into();
            points.extend(run.iter().map(|(_, input)| Exponent::hashed(&tag, input)));
        }
        points
    }

    fn clear_and_add(pairs: &[[Self::RawG1; 2]]) -> Vec<Self::RawG1> {
        pairs.iter().map(|[point, addend]| point.add(addend)).collect()
    }

    fn lines(point: &Self::RawG2) -> Symbol {
        point.0
    }

    fn pair(terms: &[(Self::RawG1, &Symbol)]) -> Self::RawGt {
        let products = terms.iter().map(|(point, other)| point.0 * **other);
        Exponent::new(products.fold(Symbol::ZERO, |sum, product| sum + product))
    }
}

/// A dot product that no node is charged for: it stands in for curve work that is.
fn unmetered_dot(factors: &[Symbol], values: &[Symbol]) -> Symbol {
    thread_local!(static DISCARDED: RefCell<Meter> = RefCell::default());
    DISCARDED.with_borrow_mut(|meter| {
        meter.clear();
        morpho_coding::dot(factors, values, meter)
    })
}

/// Changes whenever one limb does. Damage to a real encoding leaves the subgroup; here it must
/// break the checksum.
fn checksum(magnitude: Symbol) -> [u8; 8] {
    let mix = |state: u64, limb: u64| {
        let state = (state ^ limb).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        state ^ state >> 29
    };
    magnitude.limbs().into_iter().fold(1, mix).to_le_bytes()
}

impl<R: Raw> Exponent<R> {
    fn new(exponent: Symbol) -> Self {
        Self(exponent, PhantomData)
    }

    /// Any exponent that is fixed by the input will do, so this takes the cheapest way to one.
    fn hashed(tag_hash: &[u8; 32], message: &[u8]) -> Self {
        let hash = Sha256::digest(message);
        let mut bytes: [u8; 32] = std::array::from_fn(|at| hash[at] ^ tag_hash[at]);
        bytes[31] &= 0x3f;
        Self::new(Symbol::from_bytes(&bytes).unwrap_or(Symbol::ONE))
    }

    /// Flags in the first byte, the magnitude in the last 32, and its checksum between. As on
    /// the curve, one bit tells a point from its negative, and GT has no flags.
    fn write(&self, out: &mut [u8]) {
        let is_point = R::KIND != Kind::Gt;
        if self.0.is_zero() {
            out[0] = if is_point { COMPRESSED | INFINITY } else { 0 };
            return;
        }
        let mut magnitude = self.0;
        if is_point {
            out[0] = COMPRESSED;
            if magnitude.limbs()[0] & 1 == 1 {
                // Of x and r - x exactly one is even.
                magnitude = -magnitude;
                out[0] |= NEGATIVE;
            }
        }
        let (head, tail) = out.split_at_mut(R::KIND.bytes() - 32);
        head[1..9].copy_from_slice(&checksum(magnitude));
        tail.copy_from_slice(&magnitude.to_bytes());
    }
}

impl<R: Raw> Raw for Exponent<R> {
    const KIND: Kind = R::KIND;

    fn identity() -> Self {
        Self::new(Symbol::ZERO)
    }

    fn generator() -> Self {
        Self::new(Symbol::ONE)
    }

    fn is_identity(&self) -> bool {
        self.0.is_zero()
    }

    fn negate(&self) -> Self {
        Self::new(-self.0)
    }

    fn add(&self, other: &Self) -> Self {
        Self::new(self.0 + other.0)
    }

    fn combine(points: &[Self], rows: &[&[Symbol]]) -> Vec<Self> {
        let exponents: Vec<Symbol> = points.iter().map(|point| point.0).collect();
        let sum = |row: &&[Symbol]| Self::new(unmetered_dot(row, &exponents));
        rows.iter().map(sum).collect()
    }

    fn times_secret(elements: &[Self], secret: &Scalar) -> Vec<Self> {
        let secret = Symbol::from(*secret);
        elements.iter().map(|element| Self::new(element.0 * secret)).collect()
    }

    fn generator_times_secrets(secrets: &[Scalar]) -> Vec<Self> {
        secrets.iter().map(|&secret| Self::new(secret.into())).collect()
    }

    fn encode(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + R::KIND.bytes(), 0);
        self.write(&mut out[start..]);
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let magnitude = Symbol::from_bytes(bytes.last_chunk()?)?;
        let negative = bytes[0] & NEGATIVE != 0;
        let element = Self::new(if negative { -magnitude } else { magnitude });
        let mut canonical = [0; Kind::Gt.bytes()];
        let canonical = &mut canonical[..R::KIND.bytes()];
        element.write(canonical);
        (canonical == bytes).then_some(element)
    }

    fn flawed(flaw: Flaw) -> Vec<u8> {
        // These lack the checksum.
        R::flawed(flaw)
    }

    fn real_encoding(&self, out: &mut Vec<u8>) {
        R::generator_times_secrets(&[self.0.into()])[0].encode(out);
    }
}

impl<R: RawPoint> RawPoint for Exponent<R> {
    type Table = Arc<[Symbol]>;

    fn hash(tag: &[u8], message: &[u8]) -> Self {
        Self::hashed(&Sha256::digest(tag).into(), message)
    }

    fn table(bases: &[Self]) -> Self::Table {
        bases.iter().map(|base| base.0).collect()
    }

    fn table_sum(table: &Self::Table, scalars: &[Symbol]) -> Self {
        Self::new(unmetered_dot(scalars, table))
    }

    fn dense_sum(table: &Self::Table, packet: &CodedPacket) -> Option<Self> {
        packet.dense_dot(table).map(Self::new)
    }
}
