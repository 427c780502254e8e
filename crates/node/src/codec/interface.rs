//! What every codec does.

use std::ops::Range;

use bytes::Bytes;
use morpho_coding::{CodedPacket, Meter, Op, Span, Symbol};
use morpho_schemes::Agent;

use super::piece::Piece;
use crate::wire::{Content, Row};
use crate::{Layout, Mark, Packet, Task, Work};

/// A source's share of a generation, ready to send.
#[derive(Default)]
pub(crate) struct Signed {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) material: Option<Vec<u8>>,
}

pub(crate) trait Codec: Send + Sync {
    fn layout(&self) -> &Layout;

    /// How many distinct packets a generation has; `None` if relays make new ones.
    fn slots(&self) -> Option<usize>;

    /// Whether nobody codes, so that the only redundancy is to send a row twice.
    fn copies_only(&self) -> bool {
        false
    }

    /// An empty rank test; `None` if every slot adds one to the rank.
    fn span(&self) -> Option<Span> {
        Some(Span::new(self.layout().shape.generation_size))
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

    /// The signed packets that a source adds to its rows.
    fn parity(&self, _generation: u32, _rows: &[Piece], _: &mut Agent, _: &mut Work) -> Vec<Piece> {
        Vec::new()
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
        self.layout().read(message, implied, meter)
    }

    /// Turns a source's share of a generation, its `rows` holding `bytes`, into signed packets.
    /// Rows of nothing but padding are left out.
    fn encode(
        &self,
        generation: u32,
        rows: Range<usize>,
        bytes: &Bytes,
        agent: &mut Agent,
        work: &mut Work,
    ) -> Signed {
        let (layout, meter) = (self.layout(), work.meter(Task::Sign));
        let content = |(row, bytes): (usize, Bytes)| {
            if layout.shape.symbols > 0 {
                return Content::Coded(CodedPacket::row(layout.shape, row, &bytes));
            }
            if bytes.len() == layout.payload_bytes {
                return Content::Bytes(Row::new(bytes));
            }
            let mut padded = bytes.to_vec();
            padded.resize(layout.payload_bytes, 0);
            Content::Bytes(Row::new(padded))
        };
        let live = layout.rows_for(bytes.len());
        let made = if layout.material_bytes > 0 { rows.len() } else { live };
        let mut contents: Vec<Content> =
            rows.clone().zip(layout.rows(bytes)).take(made).map(content).collect();
        meter.record(Op::SymbolCopy, live * layout.shape.symbols);
        let material = (layout.material_bytes > 0).then(|| {
            let rows: Vec<_> = contents.iter().filter_map(Content::coded).cloned().collect();
            agent.announce(generation, &rows, meter)
        });
        contents.truncate(live);
        let mut pieces = sign_together(agent, generation, rows, contents, work);
        pieces.extend(self.parity(generation, &pieces, agent, work));
        Signed { pieces, material: material.flatten() }
    }
}

pub(super) fn sign_together(
    agent: &mut Agent,
    generation: u32,
    slots: Range<usize>,
    contents: Vec<Content>,
    work: &mut Work,
) -> Vec<Piece> {
    let slots = slots.map(|slot| slot as u16);
    let messages: Vec<_> = slots
        .clone()
        .zip(&contents)
        .map(|(slot, content)| content.message(generation, slot))
        .collect();
    let signatures = agent.sign_all(&messages, work.meter(Task::Sign));
    let piece =
        |((slot, content), signature)| Piece { slot, content, signature, mark: Mark::CLEAN };
    slots.zip(contents).zip(signatures).map(piece).collect()
}
