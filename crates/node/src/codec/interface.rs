//! What every codec does.

use std::ops::Range;

use bytes::Bytes;
use morpho_coding::{CodedPacket, Meter, Op, Symbol};
use morpho_schemes::Agent;

use super::field::{Field, byte};
use super::linear::{solve_gf256, solve_scalar, unit};
use super::piece::Piece;
use crate::wire::{Content, Gf256Packet, Row};
use crate::{Layout, Mark, Packet, Task, Work};

/// A source's share of a generation, ready to send.
#[derive(Default)]
pub(crate) struct Signed {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) material: Option<Vec<u8>>,
}

/// Packets that have the full rank of their generation.
pub(crate) struct Received<'a> {
    pub(super) generation: u32,
    pub(super) pieces: &'a [&'a Piece],
    /// The rows past the file's end, which are zero and were not sent.
    pub(super) padding: &'a [usize],
}

pub(crate) trait Codec: Send + Sync {
    fn layout(&self) -> &Layout;

    /// How many distinct packets a generation has; `None` if relays make new ones.
    fn slots(&self) -> Option<usize>;

    /// The field of its rank test; `None` if every slot adds one to the rank until that is full.
    fn field(&self) -> Option<Field>;

    /// Whether nobody codes, so that the only redundancy is to send a row twice.
    fn copies_only(&self) -> bool {
        false
    }

    /// Whether its parity is all of the transfer's redundancy, however many packets the strategy
    /// could use.
    fn has_fixed_rate(&self) -> bool {
        false
    }

    /// Fills in coefficients that do not travel. They start as zeros, and `live` rows hold data.
    fn imply(&self, _generation: u32, _live: usize, slot: u16, coefficients: &mut [Symbol]) {
        coefficients[usize::from(slot)] = Symbol::ONE;
    }

    /// How many packets a source adds to `live` rows.
    fn parity_count(&self, live: usize) -> usize {
        let size = self.layout().shape.generation_size;
        ((self.slots().unwrap_or(size) - size) * live).div_ceil(size)
    }

    /// The packets that a source adds to the rows that hold data.
    fn parity(&self, _generation: u32, _rows: &[Content], _: &mut Meter) -> Vec<Content> {
        Vec::new()
    }

    /// A source's rows, the first in slot `first`, and their parity, all signed.
    fn sign(
        &self,
        (generation, first): (u32, usize),
        rows: Vec<Content>,
        agent: &mut Agent,
        work: &mut Work,
    ) -> Vec<Piece> {
        let parity = self.parity(generation, &rows, work.meter(Task::Recode));
        sign_each(self.layout(), (generation, first), rows, parity, agent, work)
    }

    /// The packet of one row, padded with zeros if its bytes are few.
    fn row(&self, row: usize, mut bytes: Bytes) -> Content {
        let Layout { shape, payload_bytes, .. } = *self.layout();
        if shape.symbols > 0 {
            return Content::Coded(CodedPacket::row(shape, row, &bytes));
        }
        if bytes.len() < payload_bytes {
            let mut padded = bytes.to_vec();
            padded.resize(payload_bytes, 0);
            bytes = padded.into();
        }
        match self.field() {
            Some(Field::Gf256) => Content::from_gf256(unit(shape.generation_size, row), bytes),
            _ => Content::Bytes(Row::new(bytes)),
        }
    }

    /// A data message's content, unless it is malformed.
    fn read(
        &self,
        (generation, live): (u32, usize),
        slot: u16,
        message: &Packet,
        meter: &mut Meter,
    ) -> Option<Content> {
        let implied = |into: &mut [Symbol]| self.imply(generation, live, slot, into);
        match self.layout().read(message, implied, meter)? {
            Content::Bytes(payload) if self.field() == Some(Field::Gf256) => {
                let mut symbols = vec![Symbol::ZERO; self.layout().shape.generation_size];
                implied(&mut symbols);
                let coefficients = symbols.into_iter().map(byte).collect();
                Some(Content::Gf256(Box::new(Gf256Packet { coefficients, payload })))
            }
            content => Some(content),
        }
    }

    /// Turns a source's share of a generation, its `rows` holding `bytes`, into signed packets.
    /// Rows of nothing but padding are left out. If `implied`, scalars that are mixed from the rows
    /// are worked out only when something reads them.
    fn encode(
        &self,
        generation: u32,
        rows: Range<usize>,
        (bytes, implied): (&Bytes, bool),
        agent: &mut Agent,
        work: &mut Work,
    ) -> Signed {
        let (layout, meter) = (self.layout(), work.meter(Task::Sign));
        let live = layout.rows_for(bytes.len());
        let made = if layout.material_bytes > 0 { rows.len() } else { live };
        let mut contents = Vec::with_capacity(made);
        if implied && layout.shape.symbols > 0 {
            let live = layout.rows(bytes).take(live);
            let rows = CodedPacket::implied_rows(layout.shape, rows.start, live);
            contents.extend(rows.map(Content::Coded));
        } else if layout.shape.symbols == 0 && self.field().is_none() {
            contents.extend(Row::new(bytes.clone()).cut(layout.payload_bytes).map(Content::Bytes));
        }
        if contents.len() < made {
            let numbered = rows.clone().zip(layout.rows(bytes)).take(made).skip(contents.len());
            contents.extend(numbered.map(|(row, bytes)| self.row(row, bytes)));
        }
        meter.record(Op::SymbolCopy, live * layout.shape.symbols);
        let material = (layout.material_bytes > 0).then(|| {
            if let Some(tagger) = agent.tagger() {
                return Some(tagger.own(generation, || bytes, meter).tag);
            }
            let rows: Vec<_> = contents.iter().filter_map(Content::coded).cloned().collect();
            agent.announce(generation, &rows, meter)
        });
        contents.truncate(live);
        let pieces = self.sign((generation, rows.start), contents, agent, work);
        Signed { pieces, material: material.flatten() }
    }

    /// Every row's bytes in order, padding included.
    fn decode(&self, received: Received, _: &mut Agent, meter: &mut Meter) -> Option<Vec<u8>> {
        let (layout, Received { pieces, padding, .. }) = (self.layout(), received);
        let contents = pieces.iter().map(|piece| &piece.content);
        if layout.shape.symbols > 0 {
            return solve_scalar(layout, padding, contents, meter);
        } else if self.field() == Some(Field::Gf256) {
            return solve_gf256(layout, padding, contents, meter);
        }
        let mut rows: Vec<&[u8]> = vec![&[]; layout.shape.generation_size];
        for piece in pieces {
            *rows.get_mut(usize::from(piece.slot))? = piece.content.plain()?;
        }
        if padding.is_empty() {
            return Some(rows.concat());
        }
        // The system gives zeros that take no memory until they are written.
        let mut bytes = vec![0; rows.len() * layout.payload_bytes];
        for (into, row) in bytes.chunks_mut(layout.payload_bytes).zip(rows) {
            into.get_mut(..row.len())?.copy_from_slice(row);
        }
        Some(bytes)
    }

    /// Counts about what one rank test and one decoding take. Elimination would take long to
    /// rehearse for large generations, and its size is known.
    fn estimate(&self, rank: &mut Meter, decode: &mut Meter) {
        if let Some(field) = self.field() {
            field.estimate(self.layout().shape, self.layout().payload_bytes, rank, decode);
        }
    }
}

/// Has the source sign each of its rows, from slot `first` on, and each packet of parity.
pub(super) fn sign_each(
    layout: &Layout,
    (generation, first): (u32, usize),
    rows: Vec<Content>,
    parity: Vec<Content>,
    agent: &mut Agent,
    work: &mut Work,
) -> Vec<Piece> {
    let together = rows.len() + if agent.signs_generations() { parity.len() } else { 0 };
    let parity = parity.into_iter().zip(layout.shape.generation_size..);
    let packets = rows.into_iter().zip(first..).chain(parity);
    let packets: Vec<_> = packets.map(|(content, slot)| (content, slot as u16)).collect();
    let messages: Vec<_> =
        packets.iter().map(|(content, slot)| content.message(generation, *slot)).collect();
    let mut signatures = agent.sign_all(&messages[..together], work.meter(Task::Sign));
    if together < messages.len() {
        signatures.extend(agent.sign_all(&messages[together..], work.meter(Task::Sign)));
    }
    let piece =
        |((content, slot), signature)| Piece { slot, content, signature, mark: Mark::CLEAN };
    packets.into_iter().zip(signatures).map(piece).collect()
}
