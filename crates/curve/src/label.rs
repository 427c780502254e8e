//! Inputs to hash functions, kept apart by scheme and purpose.

use morpho_coding::{Meter, Op, Symbol};
use sha2::{Digest, Sha256};

use crate::backend::{Kind, Raw, RawPoint};
use crate::real::hash_to_scalar;
use crate::{Element, Secret};

pub(crate) const G1_SUITE: &str = "BLS12381G1_XMD:SHA-256_SSWU_RO_";

/// What is to be hashed: a domain, then fields that each have a fixed width or a length prefix.
///
/// The domain tag is `MORPHO-V01-<scheme>-<purpose>-with-<suite>`. Hash it to a point with
/// [`Element::hash`].
#[derive(Clone, Debug)]
pub struct Label {
    scheme: &'static str,
    purpose: &'static str,
    message: Vec<u8>,
}

impl Label {
    /// An empty input in the domain of one purpose of one scheme.
    pub fn new(scheme: &'static str, purpose: &'static str) -> Self {
        Self { scheme, purpose, message: Vec::with_capacity(64) }
    }

    /// Appends a number, as eight little-endian bytes.
    #[must_use]
    pub fn number(mut self, number: u64) -> Self {
        self.message.extend_from_slice(&number.to_le_bytes());
        self
    }

    /// Appends bytes, after their length.
    #[must_use]
    pub fn bytes(self, bytes: &[u8]) -> Self {
        let mut label = self.number(bytes.len() as u64);
        label.message.extend_from_slice(bytes);
        label
    }

    /// Appends symbols, after their number.
    #[must_use]
    pub fn symbols(self, symbols: &[Symbol]) -> Self {
        let mut label = self.number(symbols.len() as u64);
        label.message.reserve(symbols.len() * Symbol::WIRE_BYTES);
        for symbol in symbols {
            label.message.extend_from_slice(&symbol.to_bytes());
        }
        label
    }

    /// Appends a secret, which makes the hash a pseudorandom function.
    #[must_use]
    pub fn secret(mut self, secret: &Secret) -> Self {
        self.message.extend_from_slice(&secret.0.to_bytes_le());
        self
    }

    /// Appends a group element. The hash then differs between the backends, so let no branch or
    /// operation count depend on it.
    #[must_use]
    pub fn element<R: Raw>(mut self, element: &Element<R>, meter: &mut Meter) -> Self {
        element.encode(&mut self.message, meter);
        self
    }

    /// Hashes to a secret scalar, with RFC 9380's `hash_to_field`.
    pub fn to_secret(&self, meter: &mut Meter) -> Secret {
        meter.record(Op::ScalarHash, 1);
        let (tag, message) = self.parts("BLS12381FR_XMD:SHA-256", meter);
        Secret(hash_to_scalar(tag.as_bytes(), message))
    }

    /// The same hash, as a public scalar.
    pub fn to_symbol(&self, meter: &mut Meter) -> Symbol {
        self.to_secret(meter).reveal()
    }

    /// Hashes to 32 bytes: SHA-256 of the tag's length, the tag and the input.
    pub fn digest(&self, meter: &mut Meter) -> [u8; 32] {
        meter.record(Op::Sha256Block, 2);
        let (tag, message) = self.parts("SHA-256", meter);
        Sha256::new()
            .chain_update((tag.len() as u64).to_le_bytes())
            .chain_update(tag)
            .chain_update(message)
            .finalize()
            .into()
    }

    fn parts(&self, suite: &str, meter: &mut Meter) -> (String, &[u8]) {
        (self.tag(suite), self.input(meter))
    }

    pub(crate) fn tag(&self, suite: &str) -> String {
        ["MORPHO-V01-", self.scheme, "-", self.purpose, "-with-", suite].concat()
    }

    pub(crate) fn shares_domain(&self, other: &Self) -> bool {
        (self.scheme, self.purpose) == (other.scheme, other.purpose)
    }

    /// This charges for a long input; a hash's own price covers a short one.
    pub(crate) fn input(&self, meter: &mut Meter) -> &[u8] {
        meter.record(Op::Sha256Block, self.message.len() / 64);
        &self.message
    }
}

impl<R: RawPoint> Element<R> {
    /// Hashes to the curve as in RFC 9380, with the suite `BLS12381G1_XMD:SHA-256_SSWU_RO_` or
    /// its counterpart for G2.
    pub fn hash(label: &Label, meter: &mut Meter) -> Self {
        let (op, suite) = match R::KIND {
            Kind::G1 => (Op::G1Hash, G1_SUITE),
            _ => (Op::G2Hash, "BLS12381G2_XMD:SHA-256_SSWU_RO_"),
        };
        meter.record(op, 1);
        let (tag, message) = label.parts(suite, meter);
        Self(R::hash(tag.as_bytes(), message))
    }
}
