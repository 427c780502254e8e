//! The bytes of one packet.

use std::sync::Arc;

use bytes::{Buf, Bytes};

use super::header::{HEADER_BYTES, Header};
use super::unwritten::Unwritten;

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
    body: Body,
}

#[derive(Clone, Debug)]
enum Body {
    Written(Bytes),
    /// The last so many bytes of a message.
    Unwritten(Arc<Unwritten>, usize),
}

impl Default for Body {
    fn default() -> Self {
        Self::Written(Bytes::new())
    }
}

impl Body {
    #[inline]
    fn len(&self) -> usize {
        match self {
            Self::Written(bytes) => bytes.len(),
            Self::Unwritten(_, length) => *length,
        }
    }
}

impl Packet {
    pub(crate) fn new(header: Header, body: Bytes) -> Self {
        let body = Body::Written(body);
        Self { head: header.encode(), head_bytes: HEADER_BYTES as u8, beyond: 0, body }
    }

    pub(super) fn unwritten(header: Header, message: Unwritten) -> Self {
        let length = message.len();
        let body = Body::Unwritten(Arc::new(message), length);
        Self { head: header.encode(), head_bytes: HEADER_BYTES as u8, beyond: 0, body }
    }

    /// How many bytes it has.
    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.head_bytes) + self.body_len()
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.head_bytes == 0
    }

    /// Its header, if it starts with a well-formed one.
    #[inline]
    pub fn header(&self) -> Option<Header> {
        Header::decode(self.head())
    }

    /// Its first [`HEADER_BYTES`] bytes, or as many as there are, and then the rest.
    #[inline]
    pub fn parts(&self) -> [&[u8]; 2] {
        [self.head(), self.body()]
    }

    /// Its bytes in one piece.
    pub fn to_vec(&self) -> Vec<u8> {
        self.parts().concat()
    }

    /// Appends its header, and what follows up to `most` bytes in all. Unlike
    /// [`parts`](Self::parts), this works out no more of a payload than that.
    #[doc(hidden)]
    #[inline]
    pub fn append_start(&self, most: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(self.head());
        let count = most.saturating_sub(self.head_bytes.into()).min(self.body_len());
        match &self.body {
            Body::Written(bytes) => out.extend_from_slice(bytes.get(..count).unwrap_or_default()),
            Body::Unwritten(message, length) => {
                let start = message.len() - length;
                message.append(start..start + count, out);
            }
        }
    }

    #[inline]
    fn head(&self) -> &[u8] {
        self.head.get(..self.head_bytes.into()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn body_len(&self) -> usize {
        self.body.len() - self.beyond as usize
    }

    /// What follows the header.
    #[inline]
    pub(crate) fn body(&self) -> &[u8] {
        let (bytes, length) = (self.storage(), self.body.len());
        let start = bytes.len() - length;
        bytes.get(start..start + self.body_len()).unwrap_or_default()
    }

    /// The same without a copy.
    #[inline]
    pub(crate) fn shared_body(&self) -> Bytes {
        match self.storage() {
            whole if whole.len() == self.body_len() => whole.clone(),
            whole => whole.slice_ref(self.body()),
        }
    }

    /// Bytes that end where the body's message does.
    #[inline]
    fn storage(&self) -> &Bytes {
        match &self.body {
            Body::Written(bytes) => bytes,
            Body::Unwritten(message, _) => message.bytes(),
        }
    }

    /// What it is made from, if it is a whole message that need not be written to be read.
    #[inline]
    pub(crate) fn as_unwritten(&self) -> Option<&Unwritten> {
        match &self.body {
            Body::Unwritten(message, _) if message.len() == self.body_len() => Some(message),
            _ => None,
        }
    }

    /// Overwrites the header, if the packet is long enough to have one.
    pub(crate) fn stamp(&mut self, header: Header) {
        if usize::from(self.head_bytes) == HEADER_BYTES {
            self.head = header.encode();
        }
    }

    /// Another body behind the same first bytes.
    pub(super) fn with_body(&self, body: Bytes) -> Self {
        Self { body: Body::Written(body), beyond: 0, ..*self }
    }

    /// So many bytes of a whole message's body from `start`, behind the same first bytes.
    pub(super) fn part(&self, start: usize, length: usize) -> Self {
        let body = match &self.body {
            Body::Written(bytes) => Body::Written(bytes.slice(start..)),
            Body::Unwritten(message, all) => Body::Unwritten(message.clone(), all - start),
        };
        Self { beyond: body.len().saturating_sub(length) as u32, body, ..*self }
    }

    /// Takes in another fragment's body, if that lies just after its own, and says whether it did.
    #[inline]
    pub(super) fn join(&mut self, next: &Self) -> bool {
        let follows = next.body.len() == self.beyond as usize
            && match (&self.body, &next.body) {
                (Body::Written(own), Body::Written(next)) => {
                    own.as_ptr_range().end == next.as_ptr_range().end
                }
                (Body::Unwritten(own, _), Body::Unwritten(next, _)) => Arc::ptr_eq(own, next),
                _ => false,
            };
        if follows {
            self.beyond = next.beyond;
        }
        follows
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
        Self { head, head_bytes: head_bytes as u8, beyond: 0, body: Body::Written(body) }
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
