//! Gossipsub's control messages.

use serde::{Deserialize, Serialize};

use crate::strategy::context::Context;

/// The start of a SHA-256 of a message, so that an altered message is another one.
pub(super) type Id = [u8; 20];

const MOST_IDS: usize = (Context::MOST_CONTROL_BYTES - 8) / size_of::<Id>();

#[derive(Serialize, Deserialize)]
pub(super) enum Rpc {
    IHave(Vec<Id>),
    IWant(Vec<Id>),
    IDontWant(Id),
    Graft,
    Prune,
}

impl Rpc {
    pub(super) fn send(&self, context: &mut Context, port: usize) {
        // An id depends on a signature's bytes, which differ between the backends.
        context.send_opaque(port, &postcard::to_allocvec(self).unwrap_or_default(), 1);
    }

    /// Sends as many messages of one kind as the ids take.
    pub(super) fn send_all(
        context: &mut Context,
        port: usize,
        kind: fn(Vec<Id>) -> Self,
        ids: &[Id],
    ) {
        ids.chunks(MOST_IDS).for_each(|ids| kind(ids.to_vec()).send(context, port));
    }
}
