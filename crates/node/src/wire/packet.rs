//! The bytes of one packet.

use bytes::{Buf, Bytes};

use super::header::{HEADER_BYTES, Header};

/// A UDP payload, well formed or not. Make one from a `Vec<u8>`.
///
/// Its header is held apart, so that a relay which only renumbers a packet need not copy the rest.
#[derive(Clone, Debug, Default)]
pub struct Packet {
    head: [u8; HEADER_BYTES],
    /// Less than a header's only if there is no body.
    head_bytes: u8,
    /// The last bytes of `body` that belong to later fragments. They let the receiver of all the
    /// fragments share the sender's message, in place of a copy for every link.
    beyond: u32,
    body: Bytes,
}

impl Packet {
    pub(crate) fn new(header: Header, body: Bytes) -> Self {
        Self { head: header.encode(), head_bytes: HEADER_BYTES as u8, beyond: 0, body }
    }

    /// How many bytes it has.
    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.head_bytes) + self.body.len() - self.beyond as usize
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.head_bytes == 0
    }

    /// Its header, if it starts with a well-formed one.
    #[inline]
    pub fn header(&self) -> Option<Header> {
        Header::decode(self.parts()[0])
    }

    /// Its first [`HEADER_BYTES`] bytes, or as many as there are, and then the rest.
    #[inline]
    pub fn parts(&self) -> [&[u8]; 2] {
        let body = self.body.get(..self.body.len() - self.beyond as usize);
        [self.head.get(..self.head_bytes.into()), body].map(Option::unwrap_or_default)
    }

    /// Its bytes in one piece.
    pub fn to_vec(&self) -> Vec<u8> {
        self.parts().concat()
    }

    /// The body of a whole message. That of a fragment runs on to the message's end.
    pub(crate) fn body(&self) -> &Bytes {
        &self.body
    }

    /// Overwrites the header, if the packet is long enough to have one.
    pub(crate) fn stamp(&mut self, header: Header) {
        if usize::from(self.head_bytes) == HEADER_BYTES {
            self.head = header.encode();
        }
    }

    /// Another body behind the same first bytes.
    pub(super) fn with_body(&self, body: Bytes) -> Self {
        Self { body, beyond: 0, ..*self }
    }

    /// So many bytes of the body from `start`, behind the same first bytes.
    pub(super) fn part(&self, start: usize, length: usize) -> Self {
        let body = self.body.slice(start..);
        Self { beyond: body.len().saturating_sub(length) as u32, body, ..*self }
    }
}

impl PartialEq for Packet {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Packet {}

impl From<Vec<u8>> for Packet {
    fn from(bytes: Vec<u8>) -> Self {
        let (mut head, mut body) = ([0; HEADER_BYTES], Bytes::from(bytes));
        let head_bytes = body.len().min(HEADER_BYTES);
        body.copy_to_slice(head.split_at_mut(head_bytes).0);
        Self { head, head_bytes: head_bytes as u8, beyond: 0, body }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_of_any_length_come_back_as_they_were() {
        for length in 0..40 {
            let bytes: Vec<u8> = (0x10..0x10 + length).collect();
            let packet = Packet::from(bytes.clone());
            assert_eq!((packet.len(), packet.is_empty()), (bytes.len(), bytes.is_empty()));
            assert_eq!(packet.header(), Header::decode(&bytes));
            assert_eq!(packet.to_vec(), bytes);
        }
    }
}
