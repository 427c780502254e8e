//! Tells the data that a node did not need from the rest, and from its other drops.

use std::collections::VecDeque;

use morpho_node::{DropReason, Event, Kind, Packet};

/// Material is dropped as it arrives, or soon after.
const REMEMBERED: usize = 64;

#[derive(Default)]
pub(crate) struct Duplicates {
    /// The port, generation and number of the latest material, as a drop does not say its kind.
    material: VecDeque<(usize, (u32, u32))>,
}

impl Duplicates {
    pub(crate) fn arrived(&mut self, port: usize, packet: &Packet) {
        let Some(header) = packet.header().filter(|it| it.kind == Kind::Material) else { return };
        let message = (header.generation, header.sequence.wrapping_sub(header.fragment.into()));
        if self.material.back() != Some(&(port, message)) {
            self.material.push_back((port, message));
        }
        if self.material.len() > REMEMBERED {
            self.material.pop_front();
        }
    }

    /// Whether the event is that of a whole data message which added nothing to what was held.
    pub(crate) fn is_one(&self, event: &Event) -> bool {
        let Event::Dropped { port, message: Some(message), reason, .. } = *event else {
            return matches!(event, Event::Accepted { is_innovative: false, .. });
        };
        matches!(reason, DropReason::Redundant | DropReason::OutsideWindow)
            && !self.material.contains(&(port, message))
    }
}
