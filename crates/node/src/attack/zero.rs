//! The all-zero packet, which satisfies every homomorphic equation and carries nothing.

use morpho_coding::{CodedPacket, Stream};

use super::{Attack, Deed, Scene};
use crate::wire::{Content, Row};
use crate::{Mode, Protocol};

#[derive(Default)]
pub(super) struct Zero;

impl Attack for Zero {
    fn strike(&mut self, scene: &mut Scene, _: &mut Stream) -> Option<Deed> {
        let signature = scene.agent.zero_signature();
        let message = scene.encode(&content(scene.protocol), &signature)?;
        // Where the slot implies the coefficients they cannot be zero, and the equation fails.
        Some(Deed::Send { message, breaks_signature: scene.protocol.settings.mode != Mode::Recode })
    }
}

pub(super) fn content(protocol: &Protocol) -> Content {
    match protocol.layout.shape {
        shape if shape.symbols > 0 => Content::Coded(CodedPacket::zero(shape)),
        _ => Content::Bytes(Row::new(vec![0; protocol.layout.payload_bytes])),
    }
}
