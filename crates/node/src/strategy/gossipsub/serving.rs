//! Answers each peer's IWANTs in the order of asking, one message at a time.

use std::collections::{BTreeMap, VecDeque};

use super::cache::Place;
use crate::pick::{Class, Order, Pick};
use crate::strategy::context::Context;

/// By port, what is still to leave. The first has been ordered.
#[derive(Default)]
pub(super) struct Serving(BTreeMap<usize, VecDeque<Place>>);

impl Serving {
    pub(super) fn add(&mut self, context: &mut Context, port: usize, place: Place) {
        let queue = self.0.entry(port).or_default();
        queue.push_back(place);
        if queue.len() == 1 {
            order(context, port, place);
        }
    }

    /// The first has begun to leave, or never will.
    pub(super) fn advance(&mut self, context: &mut Context, port: usize) {
        let Some(queue) = self.0.get_mut(&port) else { return };
        queue.pop_front();
        queue.retain(|&(generation, slot)| context.holds(generation, slot));
        match queue.front() {
            Some(&place) => order(context, port, place),
            None => drop(self.0.remove(&port)),
        }
    }

    pub(super) fn withdraw(&mut self, context: &mut Context, port: usize, place: Place) {
        let Some(queue) = self.0.get_mut(&port) else { return };
        if queue.front() == Some(&place) {
            self.advance(context, port);
        } else {
            queue.retain(|&other| other != place);
        }
    }
}

fn order(context: &mut Context, port: usize, (generation, slot): Place) {
    context.order(generation, Order { port, pick: Pick::Held(slot.into()), class: Class::Routed });
}
