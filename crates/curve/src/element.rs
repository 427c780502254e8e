//! Group elements behind the meter.

use std::ops::Neg;

use morpho_coding::{Meter, Op, Symbol};

use crate::Secret;
use crate::backend::{Backend, Flaw, Raw};

/// An element of G1: 48 bytes on the wire.
pub type G1<B> = Element<<B as Backend>::RawG1>;
/// An element of G2: 96 bytes on the wire.
pub type G2<B> = Element<<B as Backend>::RawG2>;
/// An element of GT, written additively like the others: 288 bytes on the wire.
pub type Gt<B> = Element<<B as Backend>::RawGt>;

/// An element of [`G1`], [`G2`] or [`Gt`], always in the subgroup of prime order.
///
/// It is opaque and unordered, so that nothing built on it can tell the backends apart. Methods
/// that take a [`Symbol`] run in variable time; those that take a [`Secret`] do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element<R>(pub(crate) R);

/// Bytes that are not the one encoding of an element of the subgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not the canonical encoding of a group element")]
pub struct BadEncoding;

/// The width that scalars are charged at. Hashes of points differ between the backends, and so do
/// their exact lengths; but none of them is ever as short as 192 bits.
pub(crate) fn charged_bits(scalars: &[Symbol]) -> u32 {
    match Symbol::widest(scalars) {
        bits @ ..=192 => bits,
        _ => Symbol::BITS,
    }
}

/// Counts operations that are done together, as one batch if their price depends on that.
pub(crate) fn record_batch(op: Op, count: usize, meter: &mut Meter) {
    if op.is_sized() {
        meter.record_sized(op, count, Symbol::BITS, count.min(1));
    } else {
        meter.record(op, count);
    }
}

impl<R: Raw> Element<R> {
    /// The length of the encoding.
    pub const BYTES: usize = R::KIND.bytes();

    /// The neutral element.
    pub fn identity() -> Self {
        Self(R::identity())
    }

    /// The standard generator: P, Q or e(P, Q).
    pub fn generator() -> Self {
        Self(R::generator())
    }

    /// Whether this is the neutral element.
    pub fn is_identity(&self) -> bool {
        self.0.is_identity()
    }

    /// The sum of two elements. For more, [`msm`](Self::msm) with factors of one is faster.
    pub fn plus(&self, other: &Self, meter: &mut Meter) -> Self {
        match (self.is_identity(), other.is_identity()) {
            (_, true) => *self,
            (true, _) => *other,
            _ => {
                meter.record(R::KIND.ops().add, 1);
                Self(self.0.add(&other.0))
            }
        }
    }

    /// The difference of two elements.
    pub fn minus(&self, other: &Self, meter: &mut Meter) -> Self {
        self.plus(&-*other, meter)
    }

    /// This element times a public scalar.
    pub fn times(&self, scalar: Symbol, meter: &mut Meter) -> Self {
        Self::msm([(*self, scalar)], meter)
    }

    /// This element times a secret, in constant time.
    pub fn times_secret(&self, secret: &Secret, meter: &mut Meter) -> Self {
        Self::all_times_secret(&[*self], secret, meter)[0]
    }

    /// Each element times one secret, in constant time. That can be faster than one by one.
    pub fn all_times_secret(elements: &[Self], secret: &Secret, meter: &mut Meter) -> Vec<Self> {
        record_batch(R::KIND.ops().mul_secret, elements.len(), meter);
        let elements: Vec<R> = elements.iter().map(|element| element.0).collect();
        R::times_secret(&elements, &secret.0).into_iter().map(Self).collect()
    }

    /// The generator times a secret, in constant time, and in G1 and G2 from a table.
    pub fn from_secret(secret: &Secret, meter: &mut Meter) -> Self {
        Self::from_secrets(&[*secret], meter)[0]
    }

    /// The same for several secrets. That can be faster than one at a time.
    pub fn from_secrets(secrets: &[Secret], meter: &mut Meter) -> Vec<Self> {
        record_batch(R::KIND.ops().mul_generator, secrets.len(), meter);
        let scalars: Vec<_> = secrets.iter().map(|secret| secret.0).collect();
        R::generator_times_secrets(&scalars).into_iter().map(Self).collect()
    }

    /// The sum of each element times its public scalar: a multi-scalar multiplication.
    ///
    /// Zero scalars and identities are free. The rest are charged at the widest scalar, so keep
    /// narrow and wide terms in separate sums, and negate a point rather than a narrow scalar.
    pub fn msm(terms: impl IntoIterator<Item = (Self, Symbol)>, meter: &mut Meter) -> Self {
        let terms = terms.into_iter();
        let capacity = terms.size_hint().0;
        let (mut points, mut scalars) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        for (point, scalar) in terms {
            if !point.is_identity() && !scalar.is_zero() {
                points.push(point.0);
                scalars.push(scalar);
            }
        }
        match scalars[..] {
            [] => Self::identity(),
            [Symbol::ONE] => Self(points[0]),
            _ => {
                meter.record_sized(R::KIND.ops().msm, points.len(), charged_bits(&scalars), 1);
                Self(R::combine(&points, &[&scalars])[0])
            }
        }
    }

    /// One [`msm`](Self::msm) over the same elements for each row of scalars, sharing the work.
    ///
    /// # Panics
    /// If a row's length is not the number of elements.
    pub fn combine(elements: &[Self], rows: &[Vec<Symbol>], meter: &mut Meter) -> Vec<Self> {
        assert!(
            rows.iter().all(|row| row.len() == elements.len()),
            "each row needs one scalar per element"
        );
        let matters =
            |i: &usize| !elements[*i].is_identity() && rows.iter().any(|row| !row[*i].is_zero());
        let used: Vec<usize> = (0..elements.len()).filter(matters).collect();
        if used.is_empty() || rows.len() == 1 {
            let terms = |row: &Vec<Symbol>| used.iter().map(|&i| (elements[i], row[i])).collect();
            let sum = |terms: Vec<_>| Self::msm(terms, meter);
            return rows.iter().map(terms).map(sum).collect();
        }
        let points: Vec<R> = used.iter().map(|&i| elements[i].0).collect();
        let mut scalars = Vec::with_capacity(rows.len() * used.len());
        for row in rows {
            scalars.extend(used.iter().map(|&i| row[i]));
        }
        let rows: Vec<&[Symbol]> = scalars.chunks(used.len()).collect();
        let (ops, bits) = (R::KIND.ops(), charged_bits(&scalars));
        for (index, row) in rows.iter().enumerate() {
            let op = if index == 0 { ops.msm } else { ops.msm_shared };
            let terms = row.iter().filter(|scalar| !scalar.is_zero()).count();
            meter.record_sized(op, terms.max(1), bits, 1);
        }
        R::combine(&points, &rows).into_iter().map(Self).collect()
    }

    /// Appends the compressed encoding.
    pub fn encode(&self, out: &mut Vec<u8>, meter: &mut Meter) {
        meter.record(R::KIND.ops().encode, 1);
        self.0.encode(out);
    }

    /// Reads exactly one element, checking that it is canonical, on the curve and in the subgroup.
    ///
    /// The identity is accepted, and is free. Anything else has one price, whether it is accepted
    /// or not, because the backends would disagree on how far a bad encoding gets.
    pub fn decode(bytes: &[u8], meter: &mut Meter) -> Result<Self, BadEncoding> {
        if bytes.len() != Self::BYTES {
            return Err(BadEncoding);
        }
        let element = R::decode(bytes).map(Self);
        let is_free = element.as_ref().is_some_and(Self::is_identity);
        record_batch(R::KIND.ops().decode, usize::from(!is_free), meter);
        element.ok_or(BadEncoding)
    }

    /// The same for several encodings. In G1 and G2 that can be faster than one at a time.
    pub fn decode_all(encodings: &[&[u8]], meter: &mut Meter) -> Vec<Result<Self, BadEncoding>> {
        let fits = |bytes: &&[u8]| bytes.len() == Self::BYTES;
        let decoded = R::decode_all(&Vec::from_iter(encodings.iter().copied().filter(fits)));
        let charged = decoded.iter().filter(|element| !element.is_some_and(|e| e.is_identity()));
        record_batch(R::KIND.ops().decode, charged.count(), meter);
        let mut decoded = decoded.into_iter();
        let next = |bytes| fits(bytes).then(|| decoded.next()?).flatten();
        encodings.iter().map(next).map(|element| element.map(Self).ok_or(BadEncoding)).collect()
    }

    /// Bytes of the right length that [`decode`](Self::decode) refuses.
    pub fn flawed_encoding(flaw: Flaw) -> Vec<u8> {
        R::flawed(flaw)
    }

    /// Appends the BLS12-381 encoding under either backend, for hashing a public key.
    ///
    /// The backends agree only on elements made from the generator, not from a hash.
    pub fn fingerprint(&self, out: &mut Vec<u8>) {
        self.0.real_encoding(out);
    }
}

impl<R: Raw> Neg for Element<R> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.negate())
    }
}
