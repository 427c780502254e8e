//! What a strategy can ask to be sent.

use morpho_coding::Symbol;
use sha2::{Digest, Sha256};

/// Tells a generation's packets apart: a slot, or a hash of the coefficients of a combination.
/// It follows from the packet alone, so it means the same under every plan.
pub(crate) type Name = u64;

/// The name of a packet that carries these coefficients. A row's is its slot.
pub(crate) fn name_of(coefficients: &[Symbol]) -> Name {
    let used = || (0u16..).zip(coefficients).filter(|(_, coefficient)| !coefficient.is_zero());
    if let (Some((row, &Symbol::ONE)), None) = (used().next(), used().nth(1)) {
        return row.into();
    }
    let mut hash = Sha256::new();
    for (row, coefficient) in used() {
        let length = coefficient.bits().div_ceil(8) as usize;
        hash.update([row as u8, (row >> 8) as u8, length as u8]);
        hash.update(&coefficient.to_bytes()[..length]);
    }
    hash.finalize().first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes)) | 1 << 63
}

/// What to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pick {
    /// A fresh combination, or whatever best takes its place.
    Any,
    /// A packet that is held, as it is.
    Held(Name),
    /// The material of the source at this position.
    Material(u16),
}

/// Why a packet is sent, which sets its share of the link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Class {
    #[default]
    Pushed,
    /// It was asked for along a tree.
    Routed,
    /// It was asked of everybody, or once too often.
    Flooded,
}

impl Class {
    /// How many pushed messages go for each of this class, while both wait. A node that asks for
    /// ever more thus takes only a small part of a link.
    pub(crate) fn pushes(self) -> usize {
        if self == Self::Flooded { 12 } else { 4 }
    }
}

/// A packet that has been decided on and not yet made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Order {
    pub(crate) port: usize,
    pub(crate) pick: Pick,
    pub(crate) class: Class,
}

impl Order {
    /// Whether the peer has asked for it, so that it needs no credit.
    pub(crate) fn is_pulled(&self) -> bool {
        self.class != Class::Pushed
    }
}

/// A planned combination of held packets.
#[derive(Clone, Debug)]
pub(crate) struct Merge {
    pub(crate) name: Name,
    pub(crate) inputs: Vec<Name>,
    pub(crate) factors: Vec<Symbol>,
}
