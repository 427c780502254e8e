//! Scalars that must not leak through timing.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use blstrs::Scalar;
use ff::Field;
use morpho_coding::{Meter, Op, Stream, Symbol};

/// A secret scalar, whose arithmetic takes constant time. Single additions and multiplications
/// are too cheap to be metered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Secret(pub(crate) Scalar);

impl Secret {
    /// A uniformly random scalar other than zero.
    pub fn random(stream: &mut Stream) -> Self {
        loop {
            let candidate = Symbol::random(stream);
            if !candidate.is_zero() {
                return candidate.into();
            }
        }
    }

    /// The inverse, unless this is zero.
    pub fn invert(&self, meter: &mut Meter) -> Option<Self> {
        meter.record(Op::FieldInvert, 1);
        Option::from(self.0.invert()).map(Self)
    }

    /// The sum of each secret times a public symbol.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn dot(secrets: &[Self], symbols: &[Symbol], meter: &mut Meter) -> Self {
        assert_eq!(secrets.len(), symbols.len(), "one secret per symbol");
        let (mut sum, mut terms) = (Scalar::ZERO, 0);
        for (secret, symbol) in secrets.iter().zip(symbols) {
            if !symbol.is_zero() {
                // Read as a Montgomery form, a symbol is itself over 2^256; that is undone below.
                sum += secret.0 * Scalar::from(blst::blst_fr { l: symbol.limbs() });
                terms += 1;
            }
        }
        meter.record(Op::SecretMul, Self::multiplications(terms));
        let radix = Symbol::from(u128::MAX) + Symbol::ONE;
        Self(sum * Scalar::from(radix).square())
    }

    /// What a [`dot`](Self::dot) of so many terms takes.
    pub(crate) fn multiplications(terms: usize) -> usize {
        terms + 2
    }

    /// The value, for when it is meant to be published.
    pub fn reveal(self) -> Symbol {
        self.0.into()
    }
}

impl From<Symbol> for Secret {
    fn from(symbol: Symbol) -> Self {
        Self(symbol.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

impl Add for Secret {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Secret {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul for Secret {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

impl Neg for Secret {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}
