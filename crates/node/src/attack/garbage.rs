//! Bytes meant to break a parser: truncated packets, absurd headers, and bad points.

use morpho_coding::Stream;
use morpho_schemes::Flaw;

use super::meddling::Meddling;
use super::scene::{Action, Attack, Scene};
use crate::{HEADER_BYTES, Header};

#[derive(Default)]
pub(super) struct Garbage;

impl Attack for Garbage {
    fn meddling(&self) -> Meddling {
        Meddling { rows: true, exchange: true, ..Meddling::default() }
    }

    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let (mut message, header) = (scene.message.to_vec(), scene.header);
        let payload_end = scene.description.layout.payload().end;
        let signed = scene.piece.content.message(header.generation, header.slot);
        let (kind, noise) = (stream.below(7), stream.word());
        let flaw = [Flaw::Invalid, Flaw::OffSubgroup].get(kind as usize);
        match (kind, flaw.and_then(|&flaw| scene.agent.malformed(signed, flaw))) {
            (_, Some(signature)) => {
                message.truncate(payload_end);
                message.extend(signature);
            }
            (2, _) => Header { generation: noise as u32 | 1 << 31, ..header }.stamp(&mut message),
            (3, _) => Header { slot: u16::MAX, ..header }.stamp(&mut message),
            (4, _) => {
                Header { fragment: u16::MAX, fragments: noise as u16, ..header }.stamp(&mut message)
            }
            (5, _) => {
                stream.fill(message.get_mut(..HEADER_BYTES)?);
                // No version has this bit, so that chance cannot make the header a good one.
                message[0] |= 0x80;
            }
            _ => message.truncate((noise % message.len() as u64) as usize),
        }
        Some(Action::Invalid(message))
    }
}
