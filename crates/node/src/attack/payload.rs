//! The classic pollution attack: a random payload under the honest coefficients and signature.

use morpho_coding::{Stream, Symbol};

use super::scene::{Action, Attack, Scene};
use crate::Layout;

#[derive(Default)]
pub(super) struct Payload;

impl Attack for Payload {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let mut message = scene.message.to_vec();
        scramble(&scene.description.layout, &mut message, stream)?;
        Some(Action::Invalid(message))
    }
}

/// Replaces a message's payload with another that still parses.
pub(super) fn scramble(layout: &Layout, message: &mut [u8], stream: &mut Stream) -> Option<()> {
    let payload = message.get_mut(layout.payload())?;
    if layout.shape.symbols == 0 {
        let first = *payload.first()?;
        stream.fill(payload);
        // Even a payload of one byte must differ.
        payload[0] = first ^ (1 + stream.below(255) as u8);
    } else {
        for symbol in payload.as_chunks_mut().0 {
            *symbol = Symbol::random(stream).to_bytes();
        }
    }
    Some(())
}
