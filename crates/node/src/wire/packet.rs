//! The bytes of one packet.

use bytes::{Buf, Bytes};

use super::body::Body;
use super::header::{HEADER_BYTES, Header};

/// A UDP payload, well formed or not. Make one from a `Vec<u8>`.
///
/// Its header is held apart, so that a relay which only renumbers a packet need not copy the rest.
#[derive(Clone, Debug, Default)]
pub struct Packet {
    head: [u8; HEADER_BYTES],
    /// Absent if the packet is shorter than a header. Its start then says how long that is.
    pub(super) body: Body,
}

impl Packet {
    pub(crate) fn new(header: Header, body: Bytes) -> Self {
        Self::around(header, Body::written(body))
    }

    #[inline]
    pub(super) fn around(header: Header, body: Body) -> Self {
        Self { head: header.encode(), body }
    }

    /// How many bytes it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.head().len() + self.body.len()
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.head().is_empty()
    }

    /// Its header, if it starts with a well-formed one.
    #[inline]
    pub fn header(&self) -> Option<Header> {
        if self.body.is_absent() { None } else { Header::decode(&self.head) }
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
    #[inline(always)]
    pub fn append_start(&self, most: usize, out: &mut Vec<u8>) {
        if self.body.is_absent() {
            return out.extend_from_slice(self.head());
        }
        out.extend_from_slice(&self.head);
        if most > HEADER_BYTES {
            self.body.append_start(most - HEADER_BYTES, out);
        }
    }

    #[inline]
    fn head(&self) -> &[u8] {
        let length = if self.body.is_absent() { self.body.start as usize } else { HEADER_BYTES };
        self.head.get(..length).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn body_len(&self) -> usize {
        self.body.len()
    }

    /// What follows the header.
    #[inline]
    pub(crate) fn body(&self) -> &[u8] {
        self.body.bytes()
    }

    /// The same without a copy.
    pub(crate) fn shared_body(&self) -> Bytes {
        self.body.shared()
    }

    /// Overwrites the header, if the packet is long enough to have one.
    #[inline]
    pub(crate) fn stamp(&mut self, header: Header) {
        if !self.body.is_absent() {
            self.head = header.encode();
        }
    }

    /// At most so many bytes of the body from `start`, behind the same first bytes.
    #[inline]
    pub(super) fn part(&self, start: usize, most: usize) -> Self {
        Self { head: self.head, body: self.body.part(start, most) }
    }

    /// Other bytes of the message that it is part of, behind the same first bytes.
    #[inline]
    pub(super) fn shifted(&self, by: i32, length: usize) -> Self {
        Self { head: self.head, body: self.body.shifted(by, length) }
    }

    /// Whether it is a clone of the other, which takes no look at the bytes.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.head == other.head && self.body.is_clone_of(&other.body)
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
        let body = match head_bytes {
            HEADER_BYTES => Body::written(body),
            _ => Body::absent(head_bytes as u32),
        };
        Self { head, body }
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
