//! Claims that an honest payload is another combination than it is.

use morpho_coding::Stream;
use morpho_schemes::Agent;

use super::scene::{Action, Attack, Scene};
use crate::{Description, Header};

#[derive(Default)]
pub(super) struct Coefficients;

impl Attack for Coefficients {
    fn tamper(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Action> {
        let (layout, slots) =
            (&scene.description.layout, scene.description.codec.slots().unwrap_or(1) as u64);
        let mut message = scene.message.to_vec();
        if layout.coefficient_width > 0 {
            let column = stream.below(layout.shape.generation_size as u64) as usize;
            let lowest_byte = layout.coefficients().start + column * layout.coefficient_width;
            *message.get_mut(lowest_byte)? ^= 1 + stream.below(255) as u8;
        } else if slots > 1 {
            // Where relays do not recode, the slot stands for the coefficients.
            let slot = (u64::from(scene.header.slot) + 1 + stream.below(slots - 1)) % slots;
            Header { slot: slot as u16, ..scene.header }.stamp(&mut message);
        } else {
            return None;
        }
        Some(Action::Invalid(message))
    }

    fn caveat(&self, description: &Description, _: &Agent) -> Option<&'static str> {
        (description.layout.coefficient_width == 0 && description.codec.slots().unwrap_or(1) == 1)
            .then_some("does nothing, as an uncoded generation of one packet has no coefficients")
    }
}
