//! Claims that an honest payload is another combination than it is.

use morpho_coding::Stream;
use morpho_schemes::Agent;

use super::{Attack, Deed, Scene};
use crate::{Header, Protocol};

#[derive(Default)]
pub(super) struct Coefficients;

impl Attack for Coefficients {
    fn strike(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Deed> {
        let (layout, slots) = (&scene.protocol.layout, scene.protocol.slots as u64);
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
        Some(Deed::invalid(message))
    }

    fn caveat(&self, protocol: &Protocol, _: &Agent) -> Option<&'static str> {
        (protocol.layout.coefficient_width == 0 && protocol.slots == 1)
            .then_some("does nothing, as an uncoded generation of one packet has no coefficients")
    }
}
