//! What a node signs under accountability, and the proof that such a signature can become.

use super::{Header, Kind, body};

/// What the sender of a message vouches for: all of it but the numbering of its link.
pub(crate) fn statement(unsigned: &[u8]) -> Vec<u8> {
    let mut statement = unsigned.to_vec();
    if let Some(Header { kind, generation, slot, .. }) = Header::decode(unsigned) {
        Header::new(kind, generation, slot).stamp(&mut statement);
    }
    statement
}

/// Splits a message into its statement and the sender's signature on that.
pub(crate) fn exhibit(message: &[u8], signature_bytes: usize) -> (Vec<u8>, &[u8]) {
    let (unsigned, signature) = message.split_at(message.len().saturating_sub(signature_bytes));
    (statement(unsigned), signature)
}

/// A claim that a node signed a data message which is not valid.
pub(crate) struct Proof {
    pub(crate) accused: usize,
    pub(crate) message: Vec<u8>,
}

impl Proof {
    /// Bytes of the body before the message.
    pub(crate) const PREFIX_BYTES: usize = 4;

    pub(crate) fn encode(&self, header: Header) -> Vec<u8> {
        let header = Header { kind: Kind::Proof, ..header }.encode();
        [&header[..], &(self.accused as u32).to_le_bytes(), &self.message].concat()
    }

    pub(crate) fn decode(proof: &[u8]) -> Option<Self> {
        let (accused, message) = body(proof).split_first_chunk()?;
        Some(Self { accused: u32::from_le_bytes(*accused) as usize, message: message.to_vec() })
    }
}
