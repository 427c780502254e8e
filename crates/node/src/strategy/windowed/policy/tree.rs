//! Forwarding without recoding: each of a source's packets follows its own tree.

use morpho_topology::TreePlan;

use super::view::{Policy, Status, View, with_redundancy};
use crate::links::Port;
use crate::pick::Pick;
use crate::slots::SlotSet;
use crate::strategy::windowed::lane::Output;

pub(crate) struct Tree {
    /// For each port, the slots planned to come in and to go out.
    ports: Vec<(SlotSet, SlotSet)>,
    forwards: bool,
}

impl Tree {
    pub(crate) fn new(plan: &TreePlan, slots: usize, ports: &[Port], generation: u32) -> Self {
        let on = |arc: usize| plan.slots(arc, generation, slots).map(|slot| slot as u16).collect();
        let ports: Vec<(SlotSet, SlotSet)> =
            ports.iter().map(|port| (on(port.arc ^ 1), on(port.arc))).collect();
        Self { forwards: ports.iter().any(|(_, out)| !out.is_empty()), ports }
    }
}

impl Policy for Tree {
    fn refresh(&mut self, view: &mut View) -> Status {
        let (description, held) = (view.description, &view.buffer.slots);
        let mut all_in = true;
        for (port, (lane, (incoming, outgoing))) in
            view.lanes.iter_mut().zip(&self.ports).enumerate()
        {
            lane.input.planned = !incoming.is_empty();
            lane.input.wanted = !incoming.is_within(held, &lane.input.slots);
            all_in &= !lane.input.wanted;
            let Output { peer, outstanding_slots, .. } = &lane.output;
            if !peer.wanted {
                continue;
            }
            for slot in outgoing.shared_except(held, [&peer.slots, outstanding_slots]).iter() {
                // Routing has nothing to add but copies; under source-only the extra slots are coded.
                let turn = u64::from(view.generation)
                    * view.description.codec.slots().unwrap_or(1) as u64
                    + u64::from(slot);
                let repeats = description.codec.span().is_none() && !description.feedback;
                let copies =
                    if repeats { with_redundancy(1, description.redundancy, turn) } else { 1 };
                for _ in 0..copies {
                    lane.output.order(port, Pick::Slot(slot), view.orders);
                }
            }
        }
        Status { usable: self.forwards || all_in, timed: false }
    }
}
