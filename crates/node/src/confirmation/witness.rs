//! A relay's or a source's part in [inquiries](super::inquiry). Anyone may have written them.

use std::collections::BTreeMap;

use super::inquiry::{Inquiry, LAYER_BYTES};
use super::post::{Part, Passing, Sorted};
use crate::strategy::Context;
use crate::wire::{Envelope, Route};
use crate::{Kind, Mark, SimTime};

/// Inquiries that can wait, beside two for each sink. Past that all are forgotten.
const MOST_WAITING: usize = 256;

/// An inquiry that has gone upstream.
struct Waiting {
    inquiry: Inquiry,
    /// The port towards the sink, and the links towards the source.
    port: usize,
    links: usize,
    until: SimTime,
}

#[derive(Default)]
pub(crate) struct Witness {
    waiting: BTreeMap<Route, Waiting>,
}

impl Witness {
    /// Takes a part that came by a port, and gives what is to be done with it or in its place.
    pub(crate) fn hear(&mut self, context: &mut Context, port: usize, sorted: Sorted) -> Sorted {
        let part = match &sorted {
            Sorted::Onward(Passing { part, .. }) => part,
            Sorted::Here(part) if !part.envelope.is_outward => part,
            _ => return sorted,
        };
        let Part { envelope, bytes, .. } = part;
        if !envelope.is_inquiry {
            return sorted;
        } else if envelope.is_outward {
            let is_awaited = |it: &Waiting| it.inquiry.envelope.serial == envelope.serial;
            let awaited = self.waiting.get(&envelope.route).is_some_and(is_awaited);
            let waiting = awaited.then(|| self.waiting.remove(&envelope.route)).flatten();
            return waiting.map_or(Sorted::Astray, |it| Sorted::Onward(it.answer(context, bytes)));
        }
        let arc = context.links.ports[port].arc;
        let links = envelope.route.iter().take_while(|&&other| other as usize != arc).count();
        let Some(inquiry) = Inquiry::read(context, envelope.clone(), bytes.clone()) else {
            return Sorted::Astray;
        };
        let waiting =
            Waiting { until: context.now + inquiry.patience(links), inquiry, port, links };
        if links == 0 {
            return Sorted::Onward(waiting.answer(context, &[]));
        } else if self.waiting.len() >= MOST_WAITING + 2 * context.description.network.sinks.len() {
            self.waiting.clear();
        }
        self.waiting.insert(envelope.route.clone(), waiting);
        sorted
    }

    pub(crate) fn next_timeout(&self) -> SimTime {
        self.waiting.values().map(|waiting| waiting.until).min().unwrap_or(SimTime::NEVER)
    }

    /// Reports alone on the inquiries to which nothing has come back.
    pub(crate) fn handle_timeout(&mut self, context: &mut Context, passing: &mut Vec<Passing>) {
        let now = context.now;
        let overdue = self.waiting.extract_if(.., |_, waiting| waiting.until <= now);
        passing.extend(overdue.map(|(_, waiting)| waiting.answer(context, &[])));
    }
}

impl Waiting {
    fn answer(self, context: &mut Context, upstream: &[u8]) -> Passing {
        // A report that had been padded would be refused further on, between honest nodes.
        let upstream = upstream.get(..LAYER_BYTES * self.links).unwrap_or(upstream);
        let bytes = self.inquiry.report(context, upstream).into();
        let envelope = Envelope { is_outward: true, length: 0, offset: 0, ..self.inquiry.envelope };
        let part = Part { kind: Kind::Exchange, envelope, bytes };
        Passing { port: self.port, part, mark: Mark::CLEAN }
    }
}
