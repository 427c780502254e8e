//! The control messages of the built-in strategies.

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::signature::Signature;
use crate::pick::Name;
use crate::slots::SlotSet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Message {
    Refusal(Refusal),
    Want(Want),
    /// Nothing that was wanted of this generation is needed any more.
    Cancel {
        generation: u32,
        floods: bool,
    },
    /// Gossip: the sender has all that it can get of this generation, and of those below `floor`.
    Have {
        generation: u32,
        floor: u32,
    },
    /// Gossip: send so many packets now, but not these.
    Ask {
        generation: u32,
        count: u16,
        held: Slots,
    },
    /// A report for every node.
    Signed {
        report: Vec<u8>,
        signature: Signature,
    },
}

/// Send these rows when you have them, and get them first if you must: from all if it `floods`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Want {
    pub(super) generation: u32,
    pub(super) rows: Slots,
    pub(super) floods: bool,
    /// The word of a sink that it lacks the generation.
    pub(super) ticket: Signature,
}

impl Want {
    const PURPOSE: &str = "want";

    pub(super) fn ticket(context: &Context, generation: u32) -> Signature {
        Signature::new(context, Self::PURPOSE, &generation.to_le_bytes())
    }

    /// The sink on whose behalf it is made, unless its ticket is false.
    pub(super) fn sink(&self, context: &Context) -> Option<usize> {
        let author = self.ticket.check(context, Self::PURPOSE, &self.generation.to_le_bytes());
        author.filter(|&node| context.description.sink_position(node).is_some())
    }
}

/// The message with this number was of no use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Refusal {
    pub(super) sequence: u32,
    /// The generation that it claimed.
    pub(super) generation: u32,
    pub(super) why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Why {
    /// It was polluted, or what was made from it was. `again` asks for it once more.
    Bad { again: bool },
    /// It was not expected, at least not yet.
    Unwanted,
    /// The node could not take it now.
    NoRoom,
    /// This packet is held already.
    Holds(Name),
    /// Nothing of the generation is needed.
    HoldsAll,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Slots(Vec<u64>);

impl Slots {
    pub(super) fn of(slots: &SlotSet) -> Self {
        Self(slots.words().collect())
    }

    pub(super) fn set(&self) -> SlotSet {
        SlotSet::from_words(self.0.iter().copied().take((1 << 16) / 64))
    }
}

impl Message {
    pub(super) fn read(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    pub(super) fn send(&self, context: &mut Context, port: usize) {
        context.send_control(port, &postcard::to_allocvec(self).unwrap_or_default());
    }

    /// Sends it to every neighbour but the one that it came from.
    pub(super) fn spread(&self, context: &mut Context, from: Option<usize>) {
        let bytes = postcard::to_allocvec(self).unwrap_or_default();
        let ports = (0..context.links.ports.len()).filter(|&port| Some(port) != from);
        ports.for_each(|port| context.send_control(port, &bytes));
    }
}
