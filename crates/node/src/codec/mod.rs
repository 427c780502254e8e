//! Turns a file into packets and back: rows, mixing, the rank test and decoding.

mod buffer;
mod interface;
mod piece;
mod recode;
mod routing;
mod source_only;

use morpho_coding::Factors;
use morpho_schemes::Family;

pub(crate) use self::buffer::{Buffer, Doubt, Held};
pub(crate) use self::interface::{Codec, Signed};
pub(crate) use self::piece::Piece;
use crate::Layout;

/// Who codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Every node sends fresh combinations of what it holds.
    Recode,
    /// Sources code; relays forward packets unchanged.
    SourceOnly,
    /// Nobody codes.
    Routing,
    /// Sources add Reed-Solomon parity; relays forward shards unchanged.
    ReedSolomon,
}

/// The field that random codes are over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// That of BLS12-381's scalars, which homomorphic signatures need.
    Scalar,
    /// GF(256), whose symbols are bytes.
    Gf256,
}

impl Mode {
    /// Whether relays may mix packets, whose coefficients must then travel.
    pub(crate) fn recodes(self) -> bool {
        self == Self::Recode
    }

    /// Whether payloads are field symbols rather than plain bytes.
    pub(crate) fn has_symbols(self, family: Family) -> bool {
        self != Self::Routing || family == Family::Homomorphic
    }

    /// The mode's codec. `slots` is how many distinct packets the strategy could use.
    pub(crate) fn codec(
        self,
        layout: Layout,
        family: Family,
        factors: Factors,
        seed: u64,
        slots: usize,
    ) -> Box<dyn Codec> {
        match self {
            Self::Recode => Box::new(recode::Recode(layout)),
            Self::Routing | Self::ReedSolomon => Box::new(routing::Routing(layout)),
            Self::SourceOnly => {
                let slots = slots.clamp(layout.shape.generation_size, u16::MAX.into());
                Box::new(source_only::SourceOnly { layout, family, factors, seed, slots })
            }
        }
    }
}
