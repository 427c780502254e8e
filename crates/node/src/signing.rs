//! How a source turns its share of a generation into signed packets.

use morpho_coding::{CodedPacket, Op, combine};
use morpho_schemes::{Agent, Family};

use crate::buffer::Piece;
use crate::wire::Content;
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
    let row = |row: usize| {
        let bytes = protocol.row_bytes(&part, row);
        if layout.shape.symbols > 0 {
            return Content::Coded(CodedPacket::row(layout.shape, row, bytes));
        }
        let mut padded = bytes.to_vec();
        padded.resize(layout.payload_bytes, 0);
        Content::Bytes(padded)
    };
    let contents: Vec<Content> = part.rows.clone().map(row).collect();
    meter.record(Op::SymbolCopy, contents.len() * layout.shape.symbols);
    let material = (layout.material_bytes > 0).then(|| {
        let rows: Vec<CodedPacket> = contents.iter().filter_map(Content::coded).cloned().collect();
        agent.announce(generation, &rows, meter)
    });
    let signed = |agent: &mut Agent, slot: usize, content: Content, work: &mut Work| {
        let slot = slot as u16;
        let signature = agent.sign(content.message(generation, slot), work.meter(Task::Sign));
        Piece { slot, content, signature, mark: Mark::CLEAN }
    };
    let rows = part.rows.clone().zip(contents);
    let mut pieces: Vec<Piece> =
        rows.map(|(row, content)| signed(agent, row, content, work)).collect();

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
            let code = |(slot, factors): (usize, Vec<_>)| {
                let packet = combine(&rows, &factors, work.meter(Task::Recode));
                signed(agent, slot, Content::Coded(packet), work)
            };
            slots.zip(factors).map(code).collect()
        };
        pieces.extend(coded);
    }
    Signed { pieces, position, material: material.flatten() }
}
