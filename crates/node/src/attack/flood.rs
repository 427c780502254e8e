//! Forgeries at line rate, each of which looks innovative and so must be verified.

use morpho_coding::{Factors, Stream};

use super::payload::scramble;
use super::{Attack, Deed, Scene};
use crate::Mode;
use crate::wire::Content;

#[derive(Default)]
pub(super) struct Flood;

impl Attack for Flood {
    fn strike(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Deed> {
        let (protocol, piece) = (scene.protocol, scene.piece);
        let mut content = piece.content.clone();
        match &mut content {
            Content::Coded(packet) if protocol.settings.mode == Mode::Recode => {
                let coefficients =
                    Factors::Narrow(8).draw(protocol.settings.generation_size, stream);
                packet.coefficients_mut().copy_from_slice(&coefficients);
            }
            _ => scene.header.slot = stream.below(protocol.slots as u64) as u16,
        }
        let mut message = scene.encode(&content, &piece.signature)?;
        scramble(&protocol.layout, &mut message, stream)?;
        Some(Deed::invalid(message))
    }

    fn adds_packets(&self) -> bool {
        true
    }
}
