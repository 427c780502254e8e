//! The packets of one generation that a node has accepted.

use morpho_coding::{CodedPacket, Decoder, Meter, Span};

use super::interface::Codec;
use super::piece::Piece;
use crate::Layout;
use crate::event::Arrival;
use crate::pick::{Name, name_of};
use crate::slots::SlotSet;
use crate::wire::Content;

/// Why a held packet may have to be checked or disowned.
pub(crate) enum Doubt {
    /// It came like this, and was not verified.
    Unverified(Box<Arrival>),
    /// It was merged from such packets.
    Derived,
}

pub(crate) struct Held {
    pub(crate) piece: Piece,
    pub(crate) name: Name,
    pub(crate) coefficient_bits: u32,
    pub(crate) doubt: Option<Doubt>,
}

/// Packets are kept as they came, not reduced, so that their coefficients stay narrow.
pub(crate) struct Buffer {
    keeps_slots: bool,
    size: usize,
    /// The rows past the file's end. They are zero, so they count towards the rank unsent.
    padding: Vec<usize>,
    /// Absent under routing, where each slot adds one to the rank.
    span: Option<Span>,
    pub(crate) held: Vec<Held>,
    /// The slots that are held; where relays recode, the rows.
    pub(crate) slots: SlotSet,
    /// Packets that the node is to pass on, and so keeps even if they add no rank.
    pub(crate) awaited: Vec<Name>,
}

impl Buffer {
    pub(crate) fn new(codec: &dyn Codec, padding: Vec<usize>) -> Self {
        let (shape, mut span) = (codec.layout().shape, codec.span());
        for &row in &padding {
            let Some(span) = &mut span else { break };
            span.insert(CodedPacket::row(shape, row, &[]).coefficients(), &mut Meter::new());
        }
        Self {
            keeps_slots: codec.slots().is_some(),
            size: shape.generation_size,
            padding,
            span,
            held: Vec::new(),
            slots: SlotSet::default(),
            awaited: Vec::new(),
        }
    }

    pub(crate) fn rank(&self) -> usize {
        self.span.as_ref().map_or(self.held.len() + self.padding.len(), Span::rank)
    }

    /// The rank that packets have brought.
    pub(crate) fn gained(&self) -> usize {
        self.rank() - self.padding.len()
    }

    pub(crate) fn is_full(&self) -> bool {
        self.rank() == self.size
    }

    pub(crate) fn missing(&self) -> usize {
        self.size - self.rank()
    }

    /// Rows that would make the rank full.
    pub(crate) fn lacking(&self) -> SlotSet {
        let is_lacking = |row: &usize| {
            !self.slots.contains(*row as u16) && self.padding.binary_search(row).is_err()
        };
        match &self.span {
            Some(span) => span.free_columns().map(|row| row as u16).collect(),
            None => (0..self.size).filter(is_lacking).map(|row| row as u16).collect(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, name: Name) -> Option<&Held> {
        self.held.iter().rfind(|held| held.name == name)
    }

    #[inline]
    pub(crate) fn holds(&self, name: Name) -> bool {
        u16::try_from(name).map_or_else(|_| self.get(name).is_some(), |at| self.slots.contains(at))
    }

    #[inline]
    pub(crate) fn name(&self, slot: u16, content: &Content) -> Name {
        match content.coded() {
            Some(packet) if !self.keeps_slots => name_of(packet.coefficients()),
            _ => slot.into(),
        }
    }

    /// Whether a packet in this slot could be worth keeping, by its header alone.
    #[inline]
    pub(crate) fn may_want(&self, slot: u16, forwards: impl FnOnce() -> bool) -> bool {
        match self.keeps_slots {
            true => !self.slots.contains(slot) && (!self.is_full() || forwards()),
            false => !self.is_full() || self.awaited.iter().any(|&name| !self.holds(name)),
        }
    }

    fn is_awaited(&self, name: Name) -> bool {
        (self.keeps_slots || self.awaited.contains(&name)) && !self.holds(name)
    }

    /// Whether a packet is worth keeping. A relay that cannot recode needs every slot that it is
    /// to pass on, even one that depends on the others.
    pub(crate) fn is_new(&self, slot: u16, content: &Content, meter: &mut Meter) -> bool {
        let may_be_awaited = self.keeps_slots || !self.awaited.is_empty();
        may_be_awaited && self.is_awaited(self.name(slot, content))
            || !self.keeps_slots
                && (self.span.as_ref().zip(content.coded()))
                    .is_some_and(|(span, packet)| span.is_innovative(packet.coefficients(), meter))
    }

    /// Keeps a packet if it is new. Either way it gives the packet's name.
    #[inline]
    pub(crate) fn insert(
        &mut self,
        piece: Piece,
        doubt: Option<Doubt>,
        meter: &mut Meter,
    ) -> Result<Name, Name> {
        let name = self.name(piece.slot, &piece.content);
        if self.holds(name) {
            return Err(name);
        }
        let innovative = (self.span.as_mut().zip(piece.content.coded()))
            .is_some_and(|(span, packet)| span.insert(packet.coefficients(), meter));
        if !innovative && !self.is_awaited(name) {
            return Err(name);
        }
        self.add(piece, name, doubt);
        Ok(name)
    }

    /// Keeps a packet whose rank has been counted, such as a combination of those held.
    #[inline]
    pub(crate) fn add(&mut self, piece: Piece, name: Name, doubt: Option<Doubt>) {
        if let Ok(slot) = u16::try_from(name) {
            self.slots.insert(slot);
        }
        let coefficient_bits = piece.content.coded().map_or(0, |packet| packet.coefficient_bits());
        if self.held.is_empty() {
            self.held.reserve_exact(self.size - self.padding.len());
        }
        self.held.push(Held { piece, name, coefficient_bits, doubt });
    }

    pub(crate) fn has_doubts(&self) -> bool {
        self.held.iter().any(|held| held.doubt.is_some())
    }

    /// Removes the doubtful packets that are `suspect`, and all that was merged from any.
    /// Gives back how the former came.
    pub(crate) fn take_doubtful(
        &mut self,
        codec: &dyn Codec,
        suspect: impl Fn(Name) -> bool,
        meter: &mut Meter,
    ) -> Vec<Arrival> {
        let old = std::mem::replace(self, Self::new(codec, self.padding.clone()));
        self.awaited = old.awaited;
        let sort = |Held { piece, name, doubt, .. }| match doubt {
            Some(Doubt::Unverified(arrival)) if suspect(name) => Some(*arrival),
            Some(Doubt::Derived) => None,
            doubt => {
                if let Some((span, packet)) = self.span.as_mut().zip(piece.content.coded()) {
                    span.insert(packet.coefficients(), meter);
                }
                self.add(piece, name, doubt);
                None
            }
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
            let zeros = vec![0; if self.padding.is_empty() { 0 } else { row_bytes }];
            let mut rows: Vec<&[u8]> = vec![&zeros; size];
            for Held { piece, .. } in &self.held {
                if let Content::Bytes(bytes) = &piece.content {
                    rows[usize::from(piece.slot)] = bytes;
                }
            }
            return Some(rows.concat());
        }
        let mut decoder = Decoder::new(layout.shape);
        for &row in &self.padding {
            decoder.push(&CodedPacket::row(layout.shape, row, &[]), &mut Meter::new());
        }
        for packet in self.held.iter().filter_map(|held| held.piece.content.coded()) {
            decoder.push(packet, meter);
        }
        let bytes = decoder.finish(meter)?;
        let rows: Vec<&[u8]> =
            bytes.chunks(layout.shape.row_bytes()).map(|row| &row[..row_bytes]).collect();
        Some(rows.concat())
    }
}
