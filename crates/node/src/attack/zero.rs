//! The all-zero packet, which satisfies every homomorphic equation and carries nothing.

use morpho_coding::{CodedPacket, Stream};

use super::scene::{Action, Attack, Scene};
use crate::Layout;
use crate::wire::{Content, Row};

#[derive(Default)]
pub(super) struct Zero;

impl Attack for Zero {
    fn tamper(&mut self, scene: &mut Scene, _: &mut Stream) -> Option<Action> {
        let signature = scene.agent.zero_signature();
        let message = scene.encode(&content(&scene.description.layout), &signature)?;
        // Where the slot implies the coefficients they cannot be zero, and the equation fails.
        let travel = scene.description.layout.coefficient_width > 0;
        Some(if travel { Action::Valid(message) } else { Action::Invalid(message) })
    }
}

pub(super) fn content(layout: &Layout) -> Content {
    match layout.shape {
        shape if shape.symbols > 0 => Content::Coded(CodedPacket::zero(shape)),
        _ if layout.coefficient_width > 0 => {
            Content::from_gf256(vec![0; layout.coefficient_bytes()], vec![0; layout.payload_bytes])
        }
        _ => Content::Bytes(Row::new(vec![0; layout.payload_bytes])),
    }
}
