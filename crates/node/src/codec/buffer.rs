//! The packets of one generation that a node has accepted.

use morpho_coding::{Meter, Symbol};
use morpho_schemes::Agent;

use super::field::{RankTest, symbol};
use super::interface::{Codec, Received};
use super::piece::Piece;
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
    /// Absent where each slot adds one to the rank, until that is full.
    span: Option<RankTest>,
    pub(crate) held: Vec<Held>,
    /// The slots that are held; where relays recode, the rows.
    pub(crate) slots: SlotSet,
    /// Packets that the node is to pass on, and so keeps even if they add no rank.
    pub(crate) awaited: Vec<Name>,
}

impl Buffer {
    pub(crate) fn new(codec: &dyn Codec, padding: Vec<usize>) -> Self {
        let size = codec.layout().shape.generation_size;
        let mut span = codec.field().map(|field| field.rank_test(size));
        for &row in &padding {
            let Some(span) = &mut span else { break };
            let mut unit = vec![Symbol::ZERO; size];
            unit[row] = Symbol::ONE;
            span.assume(&unit);
        }
        Self {
            keeps_slots: codec.slots().is_some(),
            size,
            padding,
            span,
            held: Vec::new(),
            slots: SlotSet::default(),
            awaited: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn rank(&self) -> usize {
        let slots = self.held.len() + self.padding.len();
        self.span.as_ref().map_or(slots.min(self.size), RankTest::rank)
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
        let rows = match &self.span {
            Some(span) => span.free_columns(),
            None => (0..self.size).filter(is_lacking).take(self.missing()).collect(),
        };
        rows.into_iter().map(|row| row as u16).collect()
    }

    #[inline]
    pub(crate) fn get(&self, name: Name) -> Option<&Held> {
        self.held.iter().rfind(|held| held.name == name)
    }

    #[inline]
    pub(crate) fn holds(&self, name: Name) -> bool {
        u16::try_from(name).map_or_else(|_| self.get(name).is_some(), |at| self.slots.contains(at))
    }

    #[inline(always)]
    pub(crate) fn name(&self, slot: u16, content: &Content) -> Name {
        match content {
            Content::Coded(packet) if !self.keeps_slots => {
                packet.known_row().map_or_else(|| name_of(packet.coefficients()), |row| row as Name)
            }
            Content::Gf256(packet) if !self.keeps_slots => {
                name_of(&Vec::from_iter(packet.coefficients.iter().copied().map(symbol)))
            }
            _ => slot.into(),
        }
    }

    /// Whether a packet in this slot could be worth keeping, by its header alone.
    #[inline(always)]
    pub(crate) fn may_want(&self, slot: u16, forwards: impl FnOnce() -> bool) -> bool {
        match self.keeps_slots {
            true => !self.slots.contains(slot) && (!self.is_full() || forwards()),
            false => !self.is_full() || self.awaited.iter().any(|&name| !self.holds(name)),
        }
    }

    #[inline]
    fn is_awaited(&self, name: Name) -> bool {
        (self.keeps_slots || self.awaited.contains(&name)) && !self.holds(name)
    }

    /// Whether a packet is worth keeping. A relay that cannot recode needs every slot that it is
    /// to pass on, even one that depends on the others.
    pub(crate) fn is_new(&self, slot: u16, content: &Content, meter: &mut Meter) -> bool {
        let may_be_awaited = self.keeps_slots || !self.awaited.is_empty();
        may_be_awaited && self.is_awaited(self.name(slot, content))
            || !self.keeps_slots
                && self.span.as_ref().is_some_and(|span| span.is_innovative(content, meter))
    }

    /// Keeps a packet if it is new. Either way it gives the packet's name.
    #[inline(always)]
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
        let innovative = self.span.as_mut().is_some_and(|span| span.insert(&piece.content, meter));
        if !innovative && !self.is_awaited(name) {
            return Err(name);
        }
        self.add(piece, name, doubt);
        Ok(name)
    }

    /// Keeps a packet whose rank has been counted, such as a combination of those held.
    #[inline(always)]
    pub(crate) fn add(&mut self, mut piece: Piece, name: Name, doubt: Option<Doubt>) {
        if let Ok(slot) = u16::try_from(name) {
            self.slots.insert(slot);
        }
        if let Content::Coded(packet) = &mut piece.content {
            packet.shed();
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
                if let Some(span) = &mut self.span {
                    span.insert(&piece.content, meter);
                }
                self.add(piece, name, doubt);
                None
            }
        };
        old.held.into_iter().filter_map(sort).collect()
    }

    /// Every row's bytes in order, padding included, if the rank is full.
    pub(crate) fn decode(
        &self,
        codec: &dyn Codec,
        generation: u32,
        agent: &mut Agent,
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let held = self.is_full().then_some(&self.held)?;
        let pieces: &Vec<_> = &held.iter().map(|held| &held.piece).collect();
        codec.decode(Received { generation, pieces, padding: &self.padding }, agent, meter)
    }
}
