//! The packets of one generation that a node has accepted.

use morpho_coding::{Decoder, Meter, Span, Symbol, combine};
use morpho_schemes::{Agent, Claim, Signature};

use crate::generation::Arrival;
use crate::slots::SlotSet;
use crate::wire::Content;
use crate::{Layout, Mark, Mode, Task, Work};

/// A signed packet, parsed.
#[derive(Clone)]
pub(crate) struct Piece {
    pub(crate) slot: u16,
    pub(crate) content: Content,
    pub(crate) signature: Signature,
    pub(crate) mark: Mark,
}

impl Piece {
    pub(crate) fn claim(&self, generation: u32, link: usize) -> Claim<'_> {
        let message = self.content.message(generation, self.slot);
        Claim { message, signature: &self.signature, link }
    }

    /// One combination of coded `pieces` for each list of factors.
    pub(crate) fn combinations(
        pieces: &[&Self],
        factors: &[Vec<Symbol>],
        agent: &mut Agent,
        work: &mut Work,
    ) -> Vec<Self> {
        let packets: Vec<_> = pieces.iter().filter_map(|piece| piece.content.coded()).collect();
        if packets.is_empty() || factors.is_empty() {
            return Vec::new();
        }
        let signatures: Vec<&Signature> = pieces.iter().map(|piece| &piece.signature).collect();
        let signatures = agent.combine(&signatures, factors, work.meter(Task::Combine));
        let combined = |(factors, signature): (&Vec<Symbol>, Signature)| {
            let used = pieces.iter().zip(factors).filter(|(_, factor)| !factor.is_zero());
            let mark = used.map(|(piece, _)| piece.mark).fold(Mark::CLEAN, Mark::merge);
            let content = Content::Coded(combine(&packets, factors, work.meter(Task::Recode)));
            Self { slot: 0, content, signature, mark }
        };
        factors.iter().zip(signatures).map(combined).collect()
    }
}

pub(crate) struct Held {
    pub(crate) piece: Piece,
    pub(crate) coefficient_bits: u32,
    /// How the packet came, if it was not verified and so may have to be checked or disowned.
    pub(crate) unverified: Option<Box<Arrival>>,
}

/// Packets are kept as they came, not reduced, so that their coefficients stay narrow.
pub(crate) struct Buffer {
    mode: Mode,
    size: usize,
    /// Absent under routing, where each slot adds one to the rank.
    span: Option<Span>,
    pub(crate) held: Vec<Held>,
    /// Empty where relays recode.
    pub(crate) slots: SlotSet,
}

impl Buffer {
    pub(crate) fn new(mode: Mode, generation_size: usize) -> Self {
        let span = (mode != Mode::Routing).then(|| Span::new(generation_size));
        Self { mode, size: generation_size, span, held: Vec::new(), slots: SlotSet::default() }
    }

    pub(crate) fn rank(&self) -> usize {
        self.span.as_ref().map_or(self.held.len(), Span::rank)
    }

    /// Whether a packet is worth keeping. A relay that cannot recode needs every slot that it is
    /// to pass on, even one that depends on the others.
    pub(crate) fn is_new(&self, slot: u16, content: &Content, meter: &mut Meter) -> bool {
        match (&self.span, content.coded()) {
            (Some(span), Some(packet)) if self.mode == Mode::Recode => {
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
        if self.mode != Mode::Recode {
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
    pub(crate) fn take_unverified(&mut self, meter: &mut Meter) -> Vec<Arrival> {
        let old = std::mem::replace(self, Self::new(self.mode, self.size));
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
