//! Carries letters along their routes, one packet at a time. Each link repairs its own losses.

use bytes::Bytes;

use super::inquiry::{Inquiry, LAYER_BYTES, MOST_QUESTION_BYTES};
use crate::links::Queued;
use crate::pick::{Class, Order, Pick};
use crate::strategy::Context;
use crate::wire::{Envelope, Letter, Route};
use crate::{Description, Header, Kind, Mark, Packet, Task};

/// A letter of up to this many packets goes ahead of data. Longer ones share links with it.
const MOST_URGENT_PACKETS: usize = 8;
/// Parts that can wait for one link, beside those of a few generations.
const MOST_WAITING: usize = 1 << 16;
/// The most that an envelope takes for an arc, and for all else.
const ARC_BYTES: usize = 5;
const FIELD_BYTES: usize = 22;

pub(crate) struct Part {
    pub(crate) kind: Kind,
    pub(crate) envelope: Envelope,
    pub(crate) bytes: Bytes,
}

/// A part, and the port by which it leaves.
pub(crate) struct Passing {
    pub(super) port: usize,
    pub(crate) part: Part,
    pub(crate) mark: Mark,
}

pub(crate) enum Sorted {
    Here(Part),
    Onward(Passing),
    /// Its route does not lead through here. The neighbour cannot have known.
    Astray,
}

/// The longest body that a part can have.
pub(crate) fn most_part_bytes(description: &Description) -> usize {
    let hops = description.network.nodes.len();
    let longest = description.layout.room().max(MOST_QUESTION_BYTES).max(LAYER_BYTES * hops);
    longest + FIELD_BYTES + ARC_BYTES * hops
}

/// Where a message that came by a port is to go. `None` if it is malformed.
pub(crate) fn sort(
    context: &mut Context,
    port: usize,
    kind: Kind,
    body: &Bytes,
    mark: Mark,
) -> Option<Sorted> {
    let (envelope, rest): (Envelope, _) = postcard::take_from_bytes(body).ok()?;
    let (description, back) = (&context.description, context.links.ports[port].arc);
    let (route, is_outward) = (&envelope.route, envelope.is_outward);
    let crossed = back ^ usize::from(is_outward);
    // A route that names an arc twice could go round for ever.
    let mut places = (0..route.len()).filter(|&at| route[at] as usize == crossed);
    let (Some(at), None) = (places.next(), places.next()) else { return Some(Sorted::Astray) };
    if !description.network.carries_data(crossed) || kind == Kind::Fetched && !is_outward {
        return Some(Sorted::Astray);
    }
    let next = if is_outward { route.get(at + 1) } else { route[..at].last() };
    let next = next.map(|&arc| arc as usize ^ usize::from(!is_outward));
    let onward = next.map(|arc| description.port(context.node, arc));
    let part = Part { kind, envelope, bytes: body.slice(body.len() - rest.len()..) };
    part.note(context);
    Some(match onward {
        None => Sorted::Here(part),
        Some(Some(port)) => Sorted::Onward(Passing { port, part, mark: mark.merge(Mark::CLEAN) }),
        Some(None) => Sorted::Astray,
    })
}

/// Sends a letter from one end of a route to the other.
pub(super) fn send(context: &mut Context, route: &Route, serial: u32, letter: &Letter) {
    let bytes = postcard::to_allocvec(letter).unwrap_or_default();
    send_bytes(context, (route, serial), Kind::Exchange, bytes.into());
}

pub(super) fn send_bytes(
    context: &mut Context,
    (route, serial): (&Route, u32),
    kind: Kind,
    bytes: Bytes,
) {
    let (route, is_outward, length) = (route.clone(), !context.is_sink(), bytes.len() as u32);
    let longest = Envelope { route, is_outward, is_inquiry: false, serial, length, offset: length };
    // The envelope of a very long route would leave no room, so links then fragment the parts.
    let room = context.description.layout.room();
    let left = room.saturating_sub(postcard::to_allocvec(&longest).map_or(0, |it| it.len()));
    let step = if 2 * left >= room { left } else { room };
    for start in (0..bytes.len()).step_by(step) {
        let envelope = Envelope { offset: start as u32, ..longest.clone() };
        let bytes = bytes.slice(start..bytes.len().min(start + step));
        Part { kind, envelope, bytes }.dispatch(context);
    }
}

pub(super) fn send_inquiry(context: &mut Context, inquiry: &Inquiry) {
    let (envelope, bytes) = (inquiry.envelope.clone(), inquiry.question.clone());
    Part { kind: Kind::Exchange, envelope, bytes }.dispatch(context);
}

impl Part {
    fn note(&self, Context { sightings, work, .. }: &mut Context) {
        if let Some(sightings) = sightings.as_mut().filter(|_| !self.envelope.is_inquiry) {
            sightings.note(self.kind, &self.envelope, &self.bytes, work.meter(Task::Confirm));
        }
    }

    /// Sends it from the end of its route.
    fn dispatch(self, context: &mut Context) {
        let Envelope { route, is_outward, .. } = &self.envelope;
        let arc = if *is_outward { route.first().copied() } else { route.last().map(|it| it ^ 1) };
        if let Some(port) = arc.and_then(|arc| context.description.port(context.node, arc as usize))
        {
            self.note(context);
            Passing { port, part: self, mark: Mark::CLEAN }.send(context);
        }
    }
}

impl Passing {
    pub(crate) fn send(self, context: &mut Context) {
        let Self { port, part: Part { kind, envelope, bytes }, mark } = self;
        let mut body = postcard::to_allocvec(&envelope).unwrap_or_default();
        body.extend_from_slice(&bytes);
        // No generation has this number, so that forgetting one never takes a part with it.
        let header = Header::new(kind, u32::MAX, 0);
        let (message, layout) = (Packet::new(header, body.into()), &context.description.layout);
        if kind == Kind::Exchange && envelope.length as usize <= MOST_URGENT_PACKETS * layout.room()
        {
            return context.links.send_control(port, kind, message, 0);
        }
        let most = MOST_WAITING + 8 * layout.fragments() * layout.shape.generation_size;
        if context.links.ports[port].pulled.len() < most {
            let order = Order { port, pick: Pick::Any, class: Class::Routed };
            context.links.enqueue(Queued { order, header, number: 0, message, mark, piece: None });
        }
    }
}
