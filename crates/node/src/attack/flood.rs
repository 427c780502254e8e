//! Forgeries at line rate, each of which looks innovative and so must be verified.

use morpho_coding::{Factors, Stream};

use super::payload::scramble;
use super::scene::{Action, Attack, Scene};
use crate::wire::Content;

#[derive(Default)]
pub(super) struct Flood;

impl Attack for Flood {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let (description, piece) = (scene.description, scene.piece);
        let mut content = piece.content.clone();
        match &mut content {
            Content::Coded(packet) if description.layout.coefficient_width > 0 => {
                let coefficients = Factors::Narrow(8).draw(description.generation_size(), stream);
                packet.coefficients_mut().copy_from_slice(&coefficients);
            }
            Content::Gf256(packet) if description.layout.coefficient_width > 0 => {
                let mut coefficients = vec![0; description.generation_size()];
                stream.fill(&mut coefficients);
                packet.coefficients = coefficients.into();
            }
            _ => {
                scene.header.slot =
                    stream.below(description.codec.slots().unwrap_or(1) as u64) as u16
            }
        }
        let mut message = scene.encode(&content, &piece.signature)?;
        scramble(&description.layout, &mut message, stream)?;
        Some(Action::Invalid(message))
    }

    fn adds_packets(&self) -> bool {
        true
    }
}
