//! What a backend provides. Schemes name only [`Backend`]; the raw groups stay behind the meter.

use std::fmt::{self, Debug};

use blstrs::Scalar;
use morpho_coding::{CodedPacket, Op, Symbol};
use serde::{Deserialize, Serialize};

/// Chooses a backend at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Crypto {
    /// BLS12-381.
    #[default]
    Real,
    /// Exponents in place of group elements: the same verdicts and costs, and no security.
    Model,
}

impl fmt::Display for Crypto {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Real => "real",
            Self::Model => "model",
        })
    }
}

/// A way in which an encoding can be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw {
    /// It names no point on the curve, or no field element.
    Invalid,
    /// It names a point on the curve, but outside the subgroup of prime order.
    OffSubgroup,
}

/// Three groups and a pairing: [`Real`](crate::Real) or [`Model`](crate::Model).
pub trait Backend: Sealed + Copy + Debug + Eq + Send + Sync + 'static {
    /// Which backend this is.
    const CRYPTO: Crypto;
    #[doc(hidden)]
    type RawG1: RawPoint;
    #[doc(hidden)]
    type RawG2: RawPoint;
    #[doc(hidden)]
    type RawGt: Raw;
    #[doc(hidden)]
    type Lines: Send + Sync;

    /// Hashes each tag and message to a point that only `clear_and_add` takes into G1.
    #[doc(hidden)]
    fn map_to_curve(inputs: &[(&str, &[u8])]) -> Vec<Self::RawG1>;
    /// Clears the cofactor of each pair's first point, and adds its second.
    #[doc(hidden)]
    fn clear_and_add(pairs: &[[Self::RawG1; 2]]) -> Vec<Self::RawG1>;
    #[doc(hidden)]
    fn lines(point: &Self::RawG2) -> Self::Lines;
    /// The same for a point that is paired so often that more may be computed beforehand.
    #[doc(hidden)]
    fn lasting_lines(point: &Self::RawG2) -> Self::Lines {
        Self::lines(point)
    }
    /// No term holds the identity.
    #[doc(hidden)]
    fn pair(terms: &[(Self::RawG1, &Self::Lines)]) -> Self::RawGt;
}

pub trait Sealed {}

/// One of the three groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    G1,
    G2,
    Gt,
}

/// The meter's names for one group's operations.
pub(crate) struct Ops {
    pub(crate) add: Op,
    pub(crate) msm: Op,
    pub(crate) msm_shared: Op,
    pub(crate) mul_secret: Op,
    pub(crate) mul_generator: Op,
    pub(crate) encode: Op,
    pub(crate) decode: Op,
}

impl Kind {
    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::G1 => 48,
            Self::G2 => 96,
            Self::Gt => 288,
        }
    }

    pub(crate) const fn ops(self) -> Ops {
        match self {
            Self::G1 => Ops {
                add: Op::G1Add,
                msm: Op::G1Msm,
                msm_shared: Op::G1MsmShared,
                mul_secret: Op::G1MulSecret,
                mul_generator: Op::G1MulGenerator,
                encode: Op::G1Encode,
                decode: Op::G1Decode,
            },
            Self::G2 => Ops {
                add: Op::G2Add,
                msm: Op::G2Msm,
                msm_shared: Op::G2MsmShared,
                mul_secret: Op::G2MulSecret,
                mul_generator: Op::G2MulGenerator,
                encode: Op::G2Encode,
                decode: Op::G2Decode,
            },
            Self::Gt => Ops {
                add: Op::GtAdd,
                msm: Op::GtMsm,
                msm_shared: Op::GtMsmShared,
                mul_secret: Op::GtMulSecret,
                mul_generator: Op::GtMulSecret,
                encode: Op::GtEncode,
                decode: Op::GtDecode,
            },
        }
    }
}

/// An unmetered group of prime order, written additively. Public only as a bound, for code that is
/// generic over [`Element`](crate::Element).
#[doc(hidden)]
pub trait Raw: Copy + Debug + Eq + Send + Sync + 'static {
    const KIND: Kind;

    fn identity() -> Self;
    fn generator() -> Self;
    fn is_identity(&self) -> bool;
    fn negate(&self) -> Self;
    fn add(&self, other: &Self) -> Self;
    /// One sum of multiples per row. There is at least one point, none is the identity, and
    /// there is at least one row, each with a scalar for every point.
    fn combine(points: &[Self], rows: &[&[Symbol]]) -> Vec<Self>;
    fn times_secret(elements: &[Self], secret: &Scalar) -> Vec<Self>;
    fn generator_times_secrets(secrets: &[Scalar]) -> Vec<Self>;
    fn encode(&self, out: &mut Vec<u8>);
    fn decode(bytes: &[u8]) -> Option<Self>;
    fn decode_all(encodings: &[&[u8]]) -> Vec<Option<Self>> {
        encodings.iter().map(|bytes| Self::decode(bytes)).collect()
    }
    fn flawed(flaw: Flaw) -> Vec<u8>;
    /// What `real` would encode, provided that the element was made from the generator.
    fn real_encoding(&self, out: &mut Vec<u8>);
}

/// G1 or G2.
#[doc(hidden)]
pub trait RawPoint: Raw {
    type Table: Send + Sync;

    fn hash(tag: &[u8], message: &[u8]) -> Self;
    fn table(bases: &[Self]) -> Self::Table;
    /// There is one scalar for each base.
    fn table_sum(table: &Self::Table, scalars: &[Symbol]) -> Self;
    /// The same for a dense payload, if there is a shortcut.
    fn dense_sum(_: &Self::Table, _: &CodedPacket) -> Option<Self> {
        None
    }
}
