//! The fields that random codes are over, and the rank test in each.

use morpho_coding::{Factors, Meter, Op, Shape, Span, Stream, Symbol, gf256};

use crate::wire::Content;

/// The field that random codes are over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// That of BLS12-381's scalars, which homomorphic signatures need.
    Scalar,
    /// GF(256), whose symbols are bytes.
    Gf256,
}

/// Factors and planned coefficients are [`Symbol`]s in either field; in GF(256), those below 256.
pub(super) fn byte(symbol: Symbol) -> u8 {
    symbol.limbs()[0] as u8
}

pub(super) fn symbol(byte: u8) -> Symbol {
    u64::from(byte).into()
}

impl Field {
    /// Factors for `count` packets, not all zero. Bytes are uniform, whatever `factors` says.
    pub(crate) fn draw(self, factors: Factors, count: usize, stream: &mut Stream) -> Vec<Symbol> {
        if self == Self::Scalar {
            return factors.draw(count, stream);
        }
        let mut bytes = vec![0; count];
        while count > 0 && bytes.iter().all(|&byte| byte == 0) {
            stream.fill(&mut bytes);
        }
        bytes.into_iter().map(symbol).collect()
    }

    /// The bits of a coefficient that would take so many as an integer.
    pub(crate) fn bits(self, as_integer: u32) -> u32 {
        match self {
            Self::Scalar => as_integer,
            Self::Gf256 => as_integer.min(gf256::BITS),
        }
    }

    /// `sum + factor * term`.
    pub(crate) fn mul_add(self, sum: Symbol, factor: Symbol, term: Symbol) -> Symbol {
        match self {
            Self::Scalar => sum + factor * term,
            Self::Gf256 => symbol(byte(sum) ^ gf256::mul(byte(factor), byte(term))),
        }
    }

    pub(crate) fn rank_test(self, generation_size: usize) -> RankTest {
        match self {
            Self::Scalar => RankTest::Scalar(Span::new(generation_size)),
            Self::Gf256 => RankTest::Gf256(gf256::Echelon::new(generation_size)),
        }
    }

    /// Counts about what one rank test and one decoding take, with dense coefficients.
    pub(super) fn estimate(self, shape: Shape, bytes: usize, rank: &mut Meter, decode: &mut Meter) {
        let Shape { generation_size: size, symbols } = shape;
        if self == Self::Gf256 {
            rank.record_sized(Op::Gf256MulAdd, size, gf256::BITS, size);
            decode.record_sized(Op::Gf256MulAdd, size + bytes, gf256::BITS, size * size);
        } else {
            rank.record(Op::FieldMul, size * size / 2);
            let sums = size * (size + 2 * symbols);
            decode.record_sized(Op::FieldSum, size.div_ceil(2), Symbol::BITS, sums);
        }
    }
}

/// The space that some packets' coefficients span.
pub(crate) enum RankTest {
    Scalar(Span),
    Gf256(gf256::Echelon),
}

impl RankTest {
    pub(crate) fn rank(&self) -> usize {
        match self {
            Self::Scalar(span) => span.rank(),
            Self::Gf256(echelon) => echelon.rank(),
        }
    }

    /// The rows that, added as they are, would make the rank full.
    pub(super) fn free_columns(&self) -> Vec<usize> {
        match self {
            Self::Scalar(span) => span.free_columns().collect(),
            Self::Gf256(echelon) => echelon.free_columns().collect(),
        }
    }

    pub(super) fn is_innovative(&self, content: &Content, meter: &mut Meter) -> bool {
        match (self, content) {
            (Self::Scalar(span), Content::Coded(packet)) => {
                span.is_innovative(packet.coefficients(), meter)
            }
            (Self::Gf256(echelon), Content::Gf256(packet)) => {
                echelon.is_innovative(&packet.coefficients, meter)
            }
            _ => false,
        }
    }

    /// Adds a packet, and says whether it raised the rank.
    pub(super) fn insert(&mut self, content: &Content, meter: &mut Meter) -> bool {
        match (self, content) {
            (Self::Scalar(span), Content::Coded(packet)) => span.insert_packet(packet, meter),
            (Self::Gf256(echelon), Content::Gf256(packet)) => {
                echelon.insert(&packet.coefficients, &[], meter)
            }
            _ => false,
        }
    }

    /// Adds coefficients that are known beforehand, at no cost.
    pub(crate) fn assume(&mut self, coefficients: &[Symbol]) {
        let meter = &mut Meter::new();
        match self {
            Self::Scalar(span) => span.insert(coefficients, meter),
            Self::Gf256(echelon) => {
                echelon.insert(&Vec::from_iter(coefficients.iter().copied().map(byte)), &[], meter)
            }
        };
    }
}
