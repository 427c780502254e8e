//! What a node signs under accountability, and the proof that such a signature can become.

use super::header::{Header, Kind};
use super::packet::Packet;

/// What the sender of a message vouches for: all of it but the numbering of its link.
pub(crate) fn statement(unsigned: &Packet) -> Vec<u8> {
    let mut statement = unsigned.clone();
    if let Some(Header { kind, generation, slot, .. }) = unsigned.header() {
        statement.stamp(Header::new(kind, generation, slot));
    }
    statement.to_vec()
}

/// Splits a message into its statement and the sender's signature on that.
pub(crate) fn exhibit(message: &Packet, signature_bytes: usize) -> (Vec<u8>, &[u8]) {
    let body = message.body();
    let (unsigned, signature) = body.split_at(body.len().saturating_sub(signature_bytes));
    (statement(&message.part(0, unsigned.len())), signature)
}

/// A claim that a node signed a data message which is not valid.
pub(crate) struct Proof {
    pub(crate) accused: usize,
    pub(crate) message: Packet,
}

impl Proof {
    /// Bytes of the body before the message.
    pub(crate) const PREFIX_BYTES: usize = 4;

    pub(crate) fn encode(&self) -> Packet {
        let [head, rest] = self.message.parts();
        let body = [&(self.accused as u32).to_le_bytes(), head, rest].concat();
        Packet::new(Header::new(Kind::Proof, 0, 0), body.into())
    }

    pub(crate) fn decode(body: &[u8]) -> Option<Self> {
        let (accused, message) = body.split_first_chunk()?;
        Some(Self {
            accused: u32::from_le_bytes(*accused) as usize,
            message: message.to_vec().into(),
        })
    }
}
