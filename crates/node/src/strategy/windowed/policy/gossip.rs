//! Gossip: each innovative packet is answered with one to each of a few random neighbours.

use super::view::{Policy, Status, View, with_redundancy};
use crate::pick::Pick;

pub(crate) struct Gossip {
    fanout: usize,
    /// Packets gained and not yet answered, with where they came from.
    news: Vec<(Option<usize>, u16)>,
    answered: u64,
}

impl Gossip {
    pub(crate) fn new(fanout: usize) -> Self {
        Self { fanout, news: Vec::new(), answered: 0 }
    }
}

impl Policy for Gossip {
    fn gained(&mut self, from: Option<usize>, slot: u16) {
        self.news.push((from, slot));
    }

    fn refresh(&mut self, view: &mut View) -> Status {
        let description = view.description;
        let wanted = !view.is_full() && !view.is_sole_source(view.node);
        for lane in view.lanes.iter_mut() {
            (lane.input.planned, lane.input.wanted) = (true, wanted);
        }
        let redundancy = if description.feedback { 1.0 } else { description.redundancy };
        // More packets than its own rank can bring a neighbour nothing, unless some are lost.
        let most = (view.buffer.rank() as f64 * redundancy).ceil() as u32;
        for (from, slot) in self.news.drain(..) {
            let is_open = |&port: &usize| {
                let (link, output) = (&view.ports[port], &view.lanes[port].output);
                link.sends_data
                    && Some(port) != from
                    && output.peer.wanted
                    && output.ordered < most
                    && !view.is_sole_source(link.peer)
            };
            let mut open: Vec<usize> = (0..view.ports.len()).filter(is_open).collect();
            view.stream.shuffle(&mut open);
            // A source that codes has `fanout` times as many distinct packets, and sends each once.
            let spread = from.is_none()
                && description.codec.slots().is_some()
                && description.codec.span().is_some();
            let pick =
                if description.codec.slots().is_none() { Pick::Any } else { Pick::Slot(slot) };
            self.answered += 1;
            for port in open.into_iter().take(if spread { 1 } else { self.fanout }) {
                for _ in 0..with_redundancy(1, redundancy, self.answered) {
                    view.lanes[port].output.order(port, pick, view.orders);
                }
            }
        }
        Status { usable: true, timed: false }
    }
}
