//! The packets of one generation that a node has accepted.

use morpho_coding::{Decoder, Meter, Span};

use super::interface::Codec;
use super::piece::Piece;
use crate::Layout;
use crate::event::Arrival;
use crate::slots::SlotSet;
use crate::wire::Content;

pub(crate) struct Held {
    pub(crate) piece: Piece,
    pub(crate) coefficient_bits: u32,
    /// How the packet came, if it was not verified and so may have to be checked or disowned.
    pub(crate) unverified: Option<Box<Arrival>>,
}

/// Packets are kept as they came, not reduced, so that their coefficients stay narrow.
pub(crate) struct Buffer {
    keeps_slots: bool,
    size: usize,
    /// Absent under routing, where each slot adds one to the rank.
    span: Option<Span>,
    pub(crate) held: Vec<Held>,
    /// Empty where relays recode.
    pub(crate) slots: SlotSet,
}

impl Buffer {
    pub(crate) fn new(codec: &dyn Codec) -> Self {
        Self {
            keeps_slots: codec.slots().is_some(),
            size: codec.layout().shape.generation_size,
            span: codec.span(),
            held: Vec::new(),
            slots: SlotSet::default(),
        }
    }

    pub(crate) fn rank(&self) -> usize {
        self.span.as_ref().map_or(self.held.len(), Span::rank)
    }

    pub(crate) fn is_full(&self) -> bool {
        self.rank() == self.size
    }

    pub(crate) fn missing(&self) -> usize {
        self.size - self.rank()
    }

    /// Whether a packet is worth keeping. A relay that cannot recode needs every slot that it is
    /// to pass on, even one that depends on the others.
    pub(crate) fn is_new(&self, slot: u16, content: &Content, meter: &mut Meter) -> bool {
        match (&self.span, content.coded()) {
            (Some(span), Some(packet)) if !self.keeps_slots => {
                span.is_innovative(packet.coefficients(), meter)
            }
            _ => !self.slots.contains(slot),
        }
    }

    /// Keeps a packet if it is new, and says whether it was.
    pub(crate) fn insert(
        &mut self,
        piece: Piece,
        unverified: Option<Box<Arrival>>,
        meter: &mut Meter,
    ) -> bool {
        if self.slots.contains(piece.slot) {
            return false;
        }
        let coded = piece.content.coded();
        let innovative = (self.span.as_mut().zip(coded))
            .is_some_and(|(span, packet)| span.insert(packet.coefficients(), meter));
        if self.keeps_slots {
            self.slots.insert(piece.slot);
        } else if !innovative {
            return false;
        }
        let coefficient_bits = coded.map_or(0, |packet| packet.coefficient_bits());
        if self.held.is_empty() {
            self.held.reserve_exact(self.size);
        }
        self.held.push(Held { piece, coefficient_bits, unverified });
        true
    }

    pub(crate) fn has_unverified(&self) -> bool {
        self.held.iter().any(|held| held.unverified.is_some())
    }

    /// Removes the packets that were not verified, and gives back how they came.
    pub(crate) fn take_unverified(&mut self, codec: &dyn Codec, meter: &mut Meter) -> Vec<Arrival> {
        let old = std::mem::replace(self, Self::new(codec));
        let sort = |held: Held| {
            if held.unverified.is_none() {
                self.insert(held.piece, None, meter);
            }
            held.unverified.map(|arrival| *arrival)
        };
        old.held.into_iter().filter_map(sort).collect()
    }

    /// Every row's bytes in order, padding included, if the rank is full.
    pub(crate) fn decode(&self, layout: &Layout, meter: &mut Meter) -> Option<Vec<u8>> {
        let (size, row_bytes) = (layout.shape.generation_size, layout.payload_bytes);
        if self.rank() < size {
            return None;
        }
        if layout.shape.symbols == 0 {
            let mut rows: Vec<&[u8]> = vec![&[]; size];
            for Held { piece, .. } in &self.held {
                if let Content::Bytes(bytes) = &piece.content {
                    rows[usize::from(piece.slot)] = bytes;
                }
            }
            return Some(rows.concat());
        }
        let mut decoder = Decoder::new(layout.shape);
        for packet in self.held.iter().filter_map(|held| held.piece.content.coded()) {
            decoder.push(packet, meter);
        }
        let bytes = decoder.finish(meter)?;
        let rows: Vec<&[u8]> =
            bytes.chunks(layout.shape.row_bytes()).map(|row| &row[..row_bytes]).collect();
        Some(rows.concat())
    }
}
