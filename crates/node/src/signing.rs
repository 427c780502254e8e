//! How a source turns its share of a generation into signed packets.

use std::ops::Range;

use bytes::Bytes;
use morpho_coding::{CodedPacket, Op, combine};
use morpho_schemes::{Agent, Family};

use crate::buffer::Piece;
use crate::wire::{Content, Row};
use crate::{Mark, Mode, Protocol, Task, Work};

#[derive(Default)]
pub(crate) struct Signed {
    pub(crate) pieces: Vec<Piece>,
    /// The source's position in the generation's session.
    pub(crate) position: usize,
    pub(crate) material: Option<Vec<u8>>,
}

pub(crate) fn sign(
    protocol: &Protocol,
    agent: &mut Agent,
    node: usize,
    generation: u32,
    work: &mut Work,
) -> Signed {
    let layout = &protocol.layout;
    let mut parts = protocol.parts(generation).enumerate();
    let Some((position, part)) =
        parts.find(|(_, part)| protocol.network.sources[part.source] == node)
    else {
        return Signed::default();
    };
    let meter = work.meter(Task::Sign);
    let row = |(row, bytes): (usize, Bytes)| {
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
    let contents: Vec<Content> = protocol.rows(&part).map(row).collect();
    meter.record(Op::SymbolCopy, contents.len() * layout.shape.symbols);
    let material = (layout.material_bytes > 0).then(|| {
        let rows: Vec<CodedPacket> = contents.iter().filter_map(Content::coded).cloned().collect();
        agent.announce(generation, &rows, meter)
    });
    let mut pieces = sign_together(agent, generation, part.rows.clone(), contents, work);

    if protocol.settings.mode == Mode::SourceOnly {
        let rows: Vec<&Piece> = pieces.iter().collect();
        let slots = rows.len()..protocol.slots;
        let factors: Vec<_> =
            slots.clone().map(|slot| protocol.slot_coefficients(generation, slot as u16)).collect();
        let coded: Vec<Piece> = if protocol.family == Family::Homomorphic {
            let coded = slots.zip(Piece::combinations(&rows, &factors, agent, work));
            coded.map(|(slot, piece)| Piece { slot: slot as u16, ..piece }).collect()
        } else {
            let rows: Vec<_> = rows.iter().filter_map(|row| row.content.coded()).collect();
            let meter = work.meter(Task::Recode);
            let code = |factors: &Vec<_>| Content::Coded(combine(&rows, factors, meter));
            let contents = factors.iter().map(code).collect();
            sign_together(agent, generation, slots, contents, work)
        };
        pieces.extend(coded);
    }
    Signed { pieces, position, material: material.flatten() }
}

fn sign_together(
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
