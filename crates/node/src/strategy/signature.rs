//! The signature on control messages that go beyond a neighbour.
//!
//! It is an ideal one: it has the size of Ed25519's and costs no time, and a node can make only
//! its own. A transfer needs a few for each failure, and none while all is well.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::context::Context;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Signature {
    /// Who is said to have made it.
    pub(super) author: u32,
    bytes: [[u8; 32]; 2],
}

impl Signature {
    pub(super) fn new(context: &Context, purpose: &str, text: &[u8]) -> Self {
        Self::by(context, context.node as u32, purpose, text)
    }

    /// Its author, if it holds.
    pub(super) fn check(&self, context: &Context, purpose: &str, text: &[u8]) -> Option<usize> {
        let holds = self.bytes == Self::by(context, self.author, purpose, text).bytes;
        Some(self.author as usize).filter(|&node| holds && node < context.description.cpus.len())
    }

    fn by(context: &Context, author: u32, purpose: &str, text: &[u8]) -> Self {
        let key = [context.description.seed, author.into()].map(u64::to_le_bytes);
        let hash = Sha256::new_with_prefix(key.as_flattened()).chain_update(purpose);
        let half =
            |half: u8| hash.clone().chain_update(text).chain_update([half]).finalize().into();
        Self { author, bytes: [0, 1].map(half) }
    }
}
