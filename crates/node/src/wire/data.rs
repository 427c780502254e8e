//! Data packets: header, coefficients, payload, signature, and the sender's own signature if any.

use std::ops::{Deref, Range};

use bytes::Bytes;
use morpho_coding::{CodedPacket, Meter, Op, Shape, Symbol};
use morpho_schemes::{Body, Message};

use super::body::Body as Stored;
use super::header::{HEADER_BYTES, Header, IP_UDP_BYTES};
use super::packet::Packet;
use super::unwritten::{Unwritten, write};

/// What a data packet says about the file.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Coded(CodedPacket),
    Gf256(Box<Gf256Packet>),
    /// A row's or a shard's bytes as they are, when neither code nor scheme needs coefficients.
    Bytes(Row),
}

/// A combination of a generation's rows over GF(256), with the coefficients that made it.
#[derive(Clone, Debug)]
pub(crate) struct Gf256Packet {
    pub(crate) coefficients: Bytes,
    pub(crate) payload: Row,
}

/// Plain bytes. They keep what followed them in their packet, so that it can be sent on whole.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    body: Stored,
    length: usize,
}

impl Row {
    pub(crate) fn new(bytes: impl Into<Bytes>) -> Self {
        let body = Stored::written(bytes.into());
        Self { length: body.len(), body }
    }

    /// Its full rows of a width, which share one allocation.
    pub(crate) fn cut(self, width: usize) -> impl Iterator<Item = Self> {
        let row = move |at| Self { body: self.body.part(at * width, width), length: width };
        (0..self.length / width).map(row)
    }
}

impl Deref for Row {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.body.bytes().get(..self.length).unwrap_or_default()
    }
}

impl Content {
    pub(crate) fn from_gf256(coefficients: impl Into<Bytes>, payload: impl Into<Bytes>) -> Self {
        let (coefficients, payload) = (coefficients.into(), Row::new(payload));
        Self::Gf256(Box::new(Gf256Packet { coefficients, payload }))
    }

    pub(crate) fn coded(&self) -> Option<&CodedPacket> {
        match self {
            Self::Coded(packet) => Some(packet),
            _ => None,
        }
    }

    pub(crate) fn gf256(&self) -> Option<&Gf256Packet> {
        match self {
            Self::Gf256(packet) => Some(packet),
            _ => None,
        }
    }

    pub(crate) fn plain(&self) -> Option<&[u8]> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Plain bytes as a message that nobody signs.
    #[inline]
    pub(crate) fn write_bare(&self, header: Header) -> Option<Packet> {
        let Self::Bytes(Row { body, length }) = self else { return None };
        Some(Packet::around(header, body.part(0, *length)))
    }

    pub(crate) fn message(&self, generation: u32, slot: u16) -> Message<'_> {
        let body = match self {
            Self::Coded(packet) => Body::Coded(packet),
            // Such packets are signed only where their slots imply their coefficients.
            Self::Gf256(packet) => Body::Bytes(&packet.payload),
            Self::Bytes(bytes) => Body::Bytes(bytes),
        };
        Message { generation, slot, body }
    }
}

/// Where the bytes of a data packet go. With fragments, "packet" means the whole message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The largest IP packet.
    pub mtu: usize,
    /// The generation's dimensions; no symbols if payloads are bytes rather than scalars.
    pub shape: Shape,
    /// Bytes per coefficient; 0 if the header's slot implies them.
    pub coefficient_width: usize,
    /// File bytes.
    pub payload_bytes: usize,
    /// The scheme's signature, in its largest form.
    pub signature_bytes: usize,
    /// The sending node's own signature.
    pub accountability_bytes: usize,
    /// The body of one source's per-generation material, which travels apart.
    pub material_bytes: usize,
}

impl Layout {
    /// Bytes of all coefficients.
    pub fn coefficient_bytes(&self) -> usize {
        self.shape.generation_size * self.coefficient_width
    }

    /// What symbols take on the wire beyond the file bytes that they hold.
    pub fn padding_bytes(&self) -> usize {
        (self.shape.symbols * Symbol::WIRE_BYTES).saturating_sub(self.payload_bytes)
    }

    /// IP packets per message.
    pub fn fragments(&self) -> usize {
        self.body_bytes().div_ceil(self.room())
    }

    /// A message's size on the wire, with the headers of all its fragments.
    pub fn ip_bytes(&self) -> usize {
        self.body_bytes() + self.fragments() * (IP_UDP_BYTES + HEADER_BYTES)
    }

    /// Bytes after the headers of one IP packet.
    pub(crate) fn room(&self) -> usize {
        self.mtu.saturating_sub(IP_UDP_BYTES + HEADER_BYTES).max(1)
    }

    /// Bytes between the header and the signature.
    pub(crate) fn plain_bytes(&self) -> usize {
        self.coefficient_bytes() + self.payload_bytes + self.padding_bytes()
    }

    pub(crate) fn body_bytes(&self) -> usize {
        self.plain_bytes() + self.signature_bytes + self.accountability_bytes
    }

    /// The rows that a share of a file takes. Even an empty one has one.
    pub(crate) fn rows_for(&self, bytes: usize) -> usize {
        bytes.div_ceil(self.payload_bytes).max(1)
    }

    /// Cuts a share of a file into rows without padding. Past its end they are empty.
    pub(crate) fn rows<'a>(&self, bytes: &'a Bytes) -> impl Iterator<Item = Bytes> + use<'a> {
        let (width, end) = (self.payload_bytes, bytes.len());
        (0..)
            .step_by(width)
            .map(move |start: usize| bytes.slice(start.min(end)..(start + width).min(end)))
    }

    /// The most bits that a coefficient can have.
    pub(crate) fn coefficient_bits(&self) -> u32 {
        (8 * self.coefficient_width as u32).min(Symbol::BITS)
    }

    /// The coefficients' place in a message.
    pub fn coefficients(&self) -> Range<usize> {
        HEADER_BYTES..HEADER_BYTES + self.coefficient_bytes()
    }

    /// The payload's place in a message. The signature follows it.
    pub fn payload(&self) -> Range<usize> {
        let start = self.coefficients().end;
        start..start + self.payload_bytes + self.padding_bytes()
    }

    /// A message without the sender's own signature. Coefficients must fit the width.
    pub(crate) fn write(
        &self,
        header: Header,
        content: &Content,
        signature: Vec<u8>,
        meter: &mut Meter,
    ) -> Packet {
        let unmixed = match content {
            Content::Bytes(row) => Some(row),
            Content::Gf256(packet) if self.coefficient_width == 0 => Some(&packet.payload),
            _ => None,
        };
        if let Some(Row { body, length }) = unmixed
            && body.len() == length + signature.len()
            && (signature.is_empty() || body.bytes().ends_with(&signature))
        {
            return Packet::around(header, body.clone());
        }
        let body = match content {
            Content::Bytes(bytes) => [bytes, &signature[..]].concat(),
            Content::Gf256(packet) => {
                let coefficients = packet.coefficients.get(..self.coefficient_bytes());
                [coefficients.unwrap_or_default(), &packet.payload, &signature].concat()
            }
            Content::Coded(packet) => {
                meter.record(Op::SymbolCopy, self.shape.generation_size + self.shape.symbols);
                let width = self.coefficient_width;
                let fits = || width == 0 || packet.coefficient_bits() <= self.coefficient_bits();
                if packet.is_implied() && fits() {
                    let message = Unwritten::new(packet.clone(), width, signature);
                    return Packet::around(header, Stored::unwritten(message));
                }
                write(packet, width, &signature)
            }
        };
        Packet::new(header, body.into())
    }

    /// A message's content, where that is plain bytes and nothing follows them.
    #[inline]
    pub(crate) fn read_bare(&self, message: Packet) -> Content {
        Content::Bytes(Row { body: message.body, length: self.payload_bytes })
    }

    /// The scheme's signature in a message, unless that is short.
    pub(crate) fn signature<'a>(&self, message: &'a Packet) -> Option<&'a [u8]> {
        if let Some(unwritten) = self.unwritten(message) {
            return Some(&unwritten.signature);
        }
        let body = message.body();
        body.get(self.plain_bytes()..body.len().checked_sub(self.accountability_bytes)?)
    }

    /// What a message is made from, if reading its bytes would give just that.
    #[inline]
    pub(crate) fn unwritten<'a>(&self, message: &'a Packet) -> Option<&'a Unwritten> {
        message.body.as_unwritten().filter(|it| {
            (it.packet.shape(), it.coefficient_width, 0)
                == (self.shape, self.coefficient_width, self.accountability_bytes)
        })
    }

    /// A message's content, unless it is short or a symbol is not canonical. `implied` fills in
    /// the coefficients of scalars, if they do not travel.
    pub(crate) fn read(
        &self,
        message: &Packet,
        implied: impl FnOnce(&mut [Symbol]),
        meter: &mut Meter,
    ) -> Option<Content> {
        if let Some(unwritten) = self.unwritten(message) {
            meter.record(Op::SymbolCopy, self.shape.generation_size + self.shape.symbols);
            return Some(Content::Coded(unwritten.packet.clone()));
        }
        if message.body_len() < self.plain_bytes() + self.accountability_bytes {
            return None;
        } else if self.shape.symbols == 0 {
            let (split, length) = (self.coefficient_bytes(), self.payload_bytes);
            let payload = Row { body: message.body.part(split, usize::MAX), length };
            if split == 0 {
                return Some(Content::Bytes(payload));
            }
            let coefficients = message.shared_body().slice(..split);
            return Some(Content::Gf256(Box::new(Gf256Packet { coefficients, payload })));
        }
        let body = message.body();
        let payload = body.get(self.coefficient_bytes()..self.plain_bytes())?;
        let mut packet = CodedPacket::zero(self.shape);
        meter.record(Op::SymbolCopy, packet.elements().len());
        if self.coefficient_width == 0 {
            implied(packet.coefficients_mut());
        } else {
            // A whole symbol is read and masked, for which the payload leaves room.
            let mask: [u8; 32] =
                std::array::from_fn(|at| u8::from(at < self.coefficient_width) * 0xff);
            let starts = (0..).step_by(self.coefficient_width);
            for (coefficient, start) in packet.coefficients_mut().iter_mut().zip(starts) {
                let mut bytes: [u8; 32] = *body.get(start..)?.first_chunk()?;
                bytes.iter_mut().zip(mask).for_each(|(byte, mask)| *byte &= mask);
                *coefficient = Symbol::from_bytes(&bytes)?;
            }
        }
        for (symbol, bytes) in packet.payload_mut().iter_mut().zip(payload.as_chunks().0) {
            *symbol = Symbol::from_bytes(bytes)?;
        }
        Some(Content::Coded(packet))
    }
}
