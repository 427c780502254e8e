//! The random factors of a combination, and how wide they make its coefficients.

use crate::{Stream, Symbol};

/// What a coding node multiplies its packets by.
///
/// Narrow factors keep coefficients small integers for several hops (compare Gennaro, Katz,
/// Krawczyk and Rabin 2010), which leaves more of a packet for data and makes signatures cheaper
/// to combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Factors {
    /// Non-zero integers of at most this many bits, 1 to 64. One bit would allow only a single
    /// combination, so it gives zeros and ones, not all zero.
    Narrow(u32),
    /// Uniform elements of the field.
    Full,
}

impl Factors {
    /// Factors for `count` packets.
    pub fn draw(self, count: usize, stream: &mut Stream) -> Vec<Symbol> {
        loop {
            let factors: Vec<Symbol> = (0..count).map(|_| self.draw_one(stream)).collect();
            if count == 0 || factors.iter().any(|factor| !factor.is_zero()) {
                return factors;
            }
        }
    }

    fn draw_one(self, stream: &mut Stream) -> Symbol {
        match self {
            Self::Narrow(0 | 1) => stream.below(2).into(),
            Self::Narrow(bits) => (1 + stream.below(u64::MAX >> (64 - bits.min(64)))).into(),
            Self::Full => Symbol::random(stream),
        }
    }

    /// The most bits that coefficients of `bits` bits can have after `hops` combinations of up to
    /// `inputs` packets each.
    pub fn grown(self, bits: u32, inputs: usize, hops: usize) -> u32 {
        let Self::Narrow(factor_bits) = self else {
            return Symbol::BITS;
        };
        let per_hop = u64::from(factor_bits) + u64::from(inputs.next_power_of_two().ilog2());
        let grown = per_hop.saturating_mul(hops as u64).saturating_add(bits.into());
        grown.min(Symbol::BITS.into()) as u32
    }
}
