//! What a strategy can ask to be sent.

use crate::Kind;

/// What to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pick {
    /// A fresh combination, or whatever best takes its place.
    Any,
    Slot(u16),
    /// The material of the source at this position.
    Material(u16),
}

impl Pick {
    /// What the message's header says of it.
    pub(crate) fn kind_and_slot(self) -> (Kind, u16) {
        match self {
            Self::Any => (Kind::Data, 0),
            Self::Slot(slot) => (Kind::Data, slot),
            Self::Material(position) => (Kind::Material, position),
        }
    }
}

/// A packet that has been decided on and not yet made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Order {
    pub(crate) port: usize,
    pub(crate) pick: Pick,
}
