//! Answers the packets that a node has gained of one generation.

use crate::pick::{Class, Name, Order, Pick};
use crate::strategy::context::Context;
use crate::strategy::redundancy::with_redundancy;

#[derive(Default)]
pub(crate) struct Fanout {
    /// Packets gained and not yet answered, with where they came from.
    news: Vec<(Option<usize>, Name)>,
    /// By port, the packets ordered for it and those gained from it: what it is known to hold.
    shared: Vec<u32>,
    answered: u64,
}

impl Fanout {
    pub(crate) fn gained(&mut self, from: Option<usize>, name: Name) {
        self.news.push((from, name));
        from.into_iter().for_each(|port| _ = self.count(port, 1));
    }

    /// Counts packets for a port, and says how many there were before.
    pub(crate) fn count(&mut self, port: usize, packets: u32) -> u32 {
        self.shared.resize(self.shared.len().max(port + 1), 0);
        let before = self.shared[port];
        self.shared[port] = before.saturating_add(packets);
        before
    }

    /// Sends one packet to each of `fanout` neighbours that `want` it, for each packet gained.
    pub(crate) fn answer(
        &mut self,
        context: &mut Context,
        generation: u32,
        fanout: usize,
        want: impl Fn(usize) -> bool,
    ) {
        let Some(buffer) = context.buffer(generation).filter(|_| !self.news.is_empty()) else {
            return;
        };
        let description = context.description.clone();
        let redundancy = if description.feedback { 1.0 } else { description.redundancy };
        // A neighbour known to hold as many as the node's rank can gain nothing, unless some are
        // lost. This is ethp2p's rule for when to stop.
        let most = (buffer.gained() as f64 * redundancy).ceil() as u32;
        let (codec, session) = (&description.codec, description.session(generation));
        let is_rateless =
            codec.slots().is_some() && !codec.copies_only() && !codec.has_fixed_rate();
        let copies = if codec.has_fixed_rate() { 1.0 } else { redundancy };
        let mut outputs = context.outputs();
        outputs.retain(|&port| {
            let link = &context.links.ports[port];
            want(port) && !link.is_closed && session[..] != [(link.peer, session[0].1)]
        });
        for (from, name) in std::mem::take(&mut self.news) {
            let is_open = |&port: &usize| Some(port) != from && self.count(port, 0) < most;
            let mut open: Vec<usize> = outputs.iter().copied().filter(is_open).collect();
            context.stream.shuffle(&mut open);
            // A source that codes has `fanout` times as many distinct packets, and sends each once.
            let is_spread = from.is_none() && is_rateless;
            let pick = codec.slots().map_or(Pick::Any, |_| Pick::Held(name));
            self.answered += 1;
            for port in open.into_iter().take(if is_spread { 1 } else { fanout }) {
                for _ in 0..with_redundancy(1.0, copies, self.answered) {
                    self.count(port, 1);
                    context.order(generation, Order { port, pick, class: Class::Pushed });
                }
            }
        }
    }
}
