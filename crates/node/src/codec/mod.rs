//! Turns a file into packets and back: rows, mixing, the rank test and decoding.

mod buffer;
mod field;
mod interface;
mod linear;
mod piece;
mod recode;
mod reed_solomon;
mod routing;
mod source_only;

use morpho_coding::reed_solomon::MOST_SHARDS;
use morpho_coding::{Factors, Symbol};
use morpho_schemes::{Family, Info};

pub(crate) use self::buffer::{Buffer, Doubt, Held};
pub use self::field::Field;
pub(crate) use self::interface::{Codec, Signed};
pub(crate) use self::piece::Piece;
use crate::{Layout, Refusal, Subject};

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

impl Mode {
    /// Whether relays may mix packets, whose coefficients must then travel.
    pub(crate) fn recodes(self) -> bool {
        self == Self::Recode
    }
}

/// All that chooses a codec, but for the size of its packets.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    pub(crate) mode: Mode,
    pub(crate) field: Field,
    pub(crate) factors: Factors,
    pub(crate) family: Family,
    pub(crate) seed: u64,
    pub(crate) generation_size: usize,
    pub(crate) redundancy: f64,
    /// How many distinct packets of a generation the strategy could use.
    pub(crate) wanted_slots: usize,
}

impl Code {
    /// Refuses a scheme that cannot sign this code's packets.
    pub(crate) fn check(&self, scheme: &Info) -> Result<(), Refusal> {
        let (code, setting) = match (self.mode, self.field) {
            _ if self.family != Family::Homomorphic => return Ok(()),
            (Mode::ReedSolomon, _) => ("Reed-Solomon shards", "the mode `source-only`"),
            (Mode::Routing, _) | (_, Field::Scalar) => return Ok(()),
            (_, Field::Gf256) => ("the symbols of `gf256`", "the field `scalar`"),
        };
        let cause = format!("`{}` signs scalars of its curve, and {code} are bytes", scheme.name);
        let schemes = if self.mode.recodes() { "`none`" } else { "`merkle`, `ed25519` or `none`" };
        Err(Refusal::new(Subject::Scheme, cause, format!("use {setting}, or the scheme {schemes}")))
    }

    /// Whether payloads are scalars rather than plain bytes.
    pub(crate) fn has_symbols(&self) -> bool {
        let is_random = matches!(self.mode, Mode::Recode | Mode::SourceOnly);
        is_random && self.field == Field::Scalar || self.family == Family::Homomorphic
    }

    /// The file bytes in one symbol.
    pub(crate) fn symbol_bytes(&self) -> usize {
        match self.mode {
            Mode::ReedSolomon => 2,
            _ if self.has_symbols() => Symbol::FILE_BYTES,
            _ => 1,
        }
    }

    /// The file bytes of a packet that is to hold so many. Only scalars can be partly filled.
    pub(crate) fn payload_bytes(&self, chunk: usize) -> usize {
        let unit = if self.has_symbols() { 1 } else { self.symbol_bytes() };
        chunk.max(1).checked_next_multiple_of(unit).unwrap_or(chunk)
    }

    /// The packets that a source adds to the rows of a full generation.
    pub(crate) fn parity(&self) -> usize {
        let size = self.generation_size;
        match self.mode {
            Mode::Recode | Mode::Routing => 0,
            Mode::SourceOnly => self.wanted_slots.min(u16::MAX.into()).saturating_sub(size),
            // The margin keeps a product such as 100 x 1.13 from falling just short.
            Mode::ReedSolomon => {
                let shards = (size as f64 * self.redundancy + 1e-9) as usize;
                shards.saturating_sub(size).min(MOST_SHARDS)
            }
        }
    }

    pub(crate) fn codec(&self, layout: Layout) -> Box<dyn Codec> {
        let (Self { field, factors, family, seed, .. }, parity) = (*self, self.parity());
        match self.mode {
            Mode::Recode => Box::new(recode::Recode { layout, field }),
            Mode::Routing => Box::new(routing::Routing(layout)),
            Mode::ReedSolomon => Box::new(reed_solomon::ReedSolomon {
                layout,
                parity,
                codewords: Default::default(),
            }),
            Mode::SourceOnly => {
                Box::new(source_only::SourceOnly { layout, field, family, factors, seed, parity })
            }
        }
    }
}
