//! Data packets: header, coefficients, payload, signature, and the sender's own signature if any.

use std::ops::Range;

use morpho_coding::{CodedPacket, Meter, Op, Shape, Symbol};
use morpho_schemes::{Body, Message};

use super::{HEADER_BYTES, Header, IP_UDP_BYTES};

/// What a data packet says about the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Coded(CodedPacket),
    /// A row's bytes as they are, when nobody codes and the scheme needs no symbols.
    Bytes(Vec<u8>),
}

impl Content {
    pub(crate) fn coded(&self) -> Option<&CodedPacket> {
        match self {
            Self::Coded(packet) => Some(packet),
            Self::Bytes(_) => None,
        }
    }

    pub(crate) fn message(&self, generation: u32, slot: u16) -> Message<'_> {
        let body = match self {
            Self::Coded(packet) => Body::Coded(packet),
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
    /// The generation's dimensions; no symbols if rows travel as plain bytes.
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

    /// The share of messages whose fragments all cross a link with this loss.
    pub(crate) fn delivered(&self, loss: f64) -> f64 {
        libm::pow(1.0 - loss, self.fragments() as f64)
    }

    /// Bytes after the headers of one IP packet.
    pub(crate) fn room(&self) -> usize {
        self.mtu.saturating_sub(IP_UDP_BYTES + HEADER_BYTES).max(1)
    }

    pub(crate) fn body_bytes(&self) -> usize {
        self.payload().end - HEADER_BYTES + self.signature_bytes + self.accountability_bytes
    }

    /// The most bits that a coefficient can have.
    pub(crate) fn coefficient_bits(&self) -> u32 {
        (8 * self.coefficient_width as u32).min(Symbol::BITS)
    }

    /// The coefficients' place in a message.
    pub(crate) fn coefficients(&self) -> Range<usize> {
        HEADER_BYTES..HEADER_BYTES + self.coefficient_bytes()
    }

    /// The payload's place in a message. The signature follows it.
    pub(crate) fn payload(&self) -> Range<usize> {
        let start = self.coefficients().end;
        start..start + self.payload_bytes + self.padding_bytes()
    }

    /// A message without the sender's own signature. Coefficients must fit the width.
    pub(crate) fn write(
        &self,
        header: Header,
        content: &Content,
        signature: &[u8],
        meter: &mut Meter,
    ) -> Vec<u8> {
        let mut message = Vec::with_capacity(HEADER_BYTES + self.body_bytes());
        message.extend_from_slice(&header.encode());
        match content {
            Content::Bytes(bytes) => message.extend_from_slice(bytes),
            Content::Coded(packet) => {
                for coefficient in packet.coefficients() {
                    let bytes = coefficient.to_bytes();
                    message.extend_from_slice(bytes.split_at(self.coefficient_width).0);
                }
                for symbol in packet.payload() {
                    message.extend_from_slice(&symbol.to_bytes());
                }
                meter.record(Op::SymbolCopy, packet.elements().len());
            }
        }
        message.extend_from_slice(signature);
        message
    }

    /// A message's content and the bytes of its signature, unless it is short or a symbol is not
    /// canonical. `implied` fills in coefficients that do not travel.
    pub(crate) fn read<'a>(
        &self,
        message: &'a [u8],
        implied: impl FnOnce(&mut [Symbol]),
        meter: &mut Meter,
    ) -> Option<(Content, &'a [u8])> {
        let payload = message.get(self.payload())?;
        let signature_end = message.len().checked_sub(self.accountability_bytes)?;
        let signature = message.get(self.payload().end..signature_end)?;
        if self.shape.symbols == 0 {
            return Some((Content::Bytes(payload.to_vec()), signature));
        }
        let mut packet = CodedPacket::zero(self.shape);
        meter.record(Op::SymbolCopy, packet.elements().len());
        if self.coefficient_width == 0 {
            implied(packet.coefficients_mut());
        } else {
            let encoded = message.get(self.coefficients())?.chunks_exact(self.coefficient_width);
            for (coefficient, bytes) in packet.coefficients_mut().iter_mut().zip(encoded) {
                *coefficient = Symbol::from_slice(bytes)?;
            }
        }
        for (symbol, bytes) in packet.payload_mut().iter_mut().zip(payload.as_chunks().0) {
            *symbol = Symbol::from_bytes(bytes)?;
        }
        Some((Content::Coded(packet), signature))
    }
}
