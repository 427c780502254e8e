//! What an aggregate's nodes send each other.

use bytes::Bytes;

use crate::{Header, Kind, Mark};

/// What a message holds. Every node can tell its length from this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    /// What a gateway says once for a dataset.
    Opening { gateway: usize },
    /// One of the numbered parts of a gateway's readings: values, then signatures.
    Readings { gateway: usize, part: usize },
    /// The outputs, then their proof.
    Result,
}

/// The slot of a result. That of other messages is their gateway.
const RESULT: u16 = u16::MAX;

impl Label {
    pub(super) fn header(self) -> Header {
        match self {
            Self::Opening { gateway } => Header::new(Kind::Material, 0, gateway as u16),
            Self::Readings { gateway, part } => {
                Header::new(Kind::Data, part as u32, gateway as u16)
            }
            Self::Result => Header::new(Kind::Data, 0, RESULT),
        }
    }

    pub(super) fn of(header: Header) -> Option<Self> {
        let (gateway, part) = (header.slot.into(), header.generation as usize);
        match (header.kind, header.slot, part) {
            (Kind::Data, RESULT, 0) => Some(Self::Result),
            (Kind::Data, ..) => Some(Self::Readings { gateway, part }),
            (Kind::Material, _, 0) => Some(Self::Opening { gateway }),
            _ => None,
        }
    }

    /// `None` for a result.
    pub(super) fn gateway(self) -> Option<usize> {
        match self {
            Self::Opening { gateway } | Self::Readings { gateway, .. } => Some(gateway),
            Self::Result => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Message {
    pub(super) label: Label,
    pub(super) body: Bytes,
    pub(super) mark: Mark,
    /// Its port and its number there, unless it is the node's own.
    pub(super) came: Option<(usize, u32)>,
}

impl Message {
    pub(super) fn new(label: Label, body: impl Into<Bytes>) -> Self {
        Self { label, body: body.into(), mark: Mark::CLEAN, came: None }
    }
}
