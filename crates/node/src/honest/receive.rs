//! What happens to a packet before it meets the CPU.

use morpho_schemes::Signature;

use super::rooms::Honest;
use crate::codec::Piece;
use crate::confirmation::{Sorted, most_part_bytes, sort};
use crate::event::Arrival;
use crate::strategy::{Context, Progress, Unread};
use crate::wire::Proof;
use crate::{DropReason, Event, HEADER_BYTES, Header, Kind, Mark, Packet, SimDuration};

#[inline]
pub(crate) fn handle_packet(node: &mut Honest, port: usize, packet: Packet, mark: Mark) {
    if !node.context.has_port(port) {
        return;
    }
    let health = &node.context.verifier.health[port];
    let header = packet.header();
    let dropped = |reason| Event::Dropped { port, message: None, reason, mark };
    if health.is_cut_off() {
        if header.is_none_or(|header| header.kind == Kind::Data) {
            node.context.events.push_back(dropped(DropReason::Quarantined));
        }
        return;
    }
    let now = node.context.now;
    if node.context.links.heard(now, port) {
        node.tell(port, Progress::Heard);
    }
    let links = &mut node.context.links;
    match header {
        None => reject(node, port, mark),
        Some(Header { kind: Kind::Ack, .. }) => receive_ack(node, port, &packet, mark),
        // The link has sent it again because the acks were lost.
        Some(header) if !links.arrived(now, port, header) => {}
        Some(header) if links.is_stream() => receive_in_order(node, port, (header, packet, mark)),
        Some(header) => receive(node, port, header, packet, mark),
    }
}

#[inline(never)]
fn receive_ack(node: &mut Honest, port: usize, packet: &Packet, mark: Mark) {
    match postcard::from_bytes(packet.body()) {
        Ok(ack) => node.context.links.acked(node.context.now, port, &ack),
        Err(_) => reject(node, port, mark),
    }
}

#[inline(never)]
fn receive_in_order(node: &mut Honest, port: usize, arrived: (Header, Packet, Mark)) {
    let mut next = node.context.links.in_order(port, Some(arrived));
    while let Some((header, packet, mark)) = next {
        receive(node, port, header, packet, mark);
        next = node.context.links.in_order(port, None);
    }
}

/// Lets the messages go on whose time of waiting is over, and then tells the strategy the time.
pub(crate) fn handle_timeout(node: &mut Honest) {
    let now = node.context.now;
    while let Some((_, arrival)) = node.screened.pop_front_if(|waiting| waiting.0 <= now) {
        let Arrival { port, header, mark, .. } = arrival;
        let taken = take_in(node, arrival);
        settle(node, port, header, mark, taken);
    }
    if node.next_timeout() <= now {
        node.handle_timeout();
    }
}

#[inline(always)]
fn receive(node: &mut Honest, port: usize, header: Header, packet: Packet, mark: Mark) {
    let understood = match header.kind {
        Kind::Data | Kind::Material => receive_data(node, port, header, packet, mark),
        Kind::Exchange | Kind::Fetched => receive_letter(node, port, header, packet, mark),
        _ => receive_control(node, port, header, packet),
    };
    if understood.is_none() {
        reject(node, port, mark);
    }
}

#[cold]
fn reject(node: &mut Honest, port: usize, mark: Mark) {
    let reason = DropReason::Malformed;
    node.context.events.push_back(Event::Dropped { port, message: None, reason, mark });
    node.blame(port);
}

/// Takes a control message or a proof, or part of one. `None` if it is malformed.
#[inline(never)]
fn receive_control(node: &mut Honest, port: usize, header: Header, packet: Packet) -> Option<()> {
    let Context { links, description, .. } = &mut node.context;
    let most = match header.kind {
        Kind::Proof => Proof::PREFIX_BYTES + HEADER_BYTES + description.layout.body_bytes(),
        _ => Context::MOST_CONTROL_BYTES,
    };
    let Some(message) = links.reassemble(port, (header, packet), most) else {
        return Some(());
    };
    if header.kind == Kind::Feedback {
        return node
            .forwarder
            .handle_control(&mut node.context, port, message.body())
            .then_some(());
    }
    let nodes = description.network.nodes.len();
    let proof = Proof::decode(message.body()).filter(|proof| proof.accused < nodes)?;
    node.accountability.as_mut()?.receive(port, proof);
    Some(())
}

/// Takes part of a letter, for this node or one further on. `None` if it is malformed.
#[inline(never)]
fn receive_letter(
    node: &mut Honest,
    port: usize,
    header: Header,
    packet: Packet,
    mark: Mark,
) -> Option<()> {
    let Honest { context, party, witness, passing, .. } = node;
    let most = context.description.is_tagged.then(|| most_part_bytes(&context.description))?;
    let Some(message) = context.links.reassemble(port, (header, packet), most) else {
        return Some(());
    };
    let sorted = sort(context, port, header.kind, &message.shared_body(), mark)?;
    match (witness.get_or_insert_default().hear(context, port, sorted), party) {
        (Sorted::Onward(part), _) => passing.push(part),
        (Sorted::Here(part), Some(party)) => party.receive(context, part),
        _ => {}
    }
    Some(())
}

/// Takes data or material, or part of it. `None` if the link carries none this way.
#[inline(always)]
fn receive_data(
    node: &mut Honest,
    port: usize,
    header: Header,
    packet: Packet,
    mark: Mark,
) -> Option<()> {
    let Context { links, description, now, .. } = &mut node.context;
    let (link, layout, now) = (&links.ports[port], &description.layout, *now);
    let most = link.receives_data.then(|| layout.body_bytes().max(layout.material_bytes))?;
    let Some(message) = links.reassemble(port, (header, packet), most) else { return Some(()) };
    let header =
        Header { sequence: header.sequence.wrapping_sub(header.fragment.into()), ..header };
    let arrival = Arrival { port, header, message, mark, at: now };
    let taken = match screen(node, &arrival) {
        Ok(SimDuration::ZERO) => take_in(node, arrival),
        Ok(wait) => {
            node.screened.push_back((now + wait, arrival));
            Ok(())
        }
        Err(reason) => Err(reason),
    };
    settle(node, port, header, mark, taken);
    Some(())
}

#[inline(always)]
fn settle(
    node: &mut Honest,
    port: usize,
    header: Header,
    mark: Mark,
    taken: Result<(), DropReason>,
) {
    node.pace(port);
    if let Err(reason) = taken {
        refuse(node, port, header, mark, reason);
    }
}

#[inline(never)]
fn refuse(node: &mut Honest, port: usize, header: Header, mark: Mark, reason: DropReason) {
    let by_slot = header.kind == Kind::Data && node.context.description.codec.slots().is_some();
    let name = by_slot.then_some(header.slot.into());
    node.tell(port, Progress::Dropped { header, reason, name });
    let message = Some((header.generation, header.sequence));
    node.context.events.push_back(Event::Dropped { port, message, reason, mark });
    if reason.is_rejection() {
        node.blame(port);
    }
}

#[inline(always)]
fn is_well_formed(context: &Context, Arrival { header, message, .. }: &Arrival) -> bool {
    let (description, length) = (&context.description, message.body_len());
    let layout = &description.layout;
    header.generation < description.generations
        && match header.kind {
            Kind::Material => {
                (1..=layout.material_bytes).contains(&length.max(1))
                    && usize::from(header.slot) < description.session(header.generation).len()
            }
            _ => {
                description.has_slot(header.generation, header.slot)
                    && length <= layout.body_bytes()
            }
        }
}

/// How long a message waits before it is taken in.
#[inline(always)]
fn screen(node: &mut Honest, arrival: &Arrival) -> Result<SimDuration, DropReason> {
    let context = &mut node.context;
    if context.now < context.verifier.health[arrival.port].ignored_until {
        Err(DropReason::Quarantined)
    } else if !is_well_formed(context, arrival) {
        Err(DropReason::Malformed)
    } else if arrival.header.kind == Kind::Data {
        node.forwarder.screen(context, Unread(arrival))
    } else {
        Ok(SimDuration::ZERO)
    }
}

#[inline(always)]
fn take_in(node: &mut Honest, arrival: Arrival) -> Result<(), DropReason> {
    let (port, header) = (arrival.port, arrival.header);
    let Header { kind, generation, slot, .. } = header;
    let context = &mut node.context;
    if !context.store.generations.contains_key(&generation)
        && node.forwarder.admit(context, generation)
    {
        context.open(generation);
    }
    if !context.agenda.ignores_gains {
        context.agenda.touch(generation);
    }
    let state = context.store.generations.get_mut(&generation).ok_or(DropReason::OutsideWindow)?;
    context.store.frontier = context.store.frontier.max(generation);

    if kind == Kind::Material {
        let held = &mut state.material[usize::from(slot)];
        if held.is_some() || context.verifier.material_seen(generation, port).contains(slot) {
            return Err(DropReason::Redundant);
        } else if context.verifier.verifies {
            context.verifier.push_material(arrival);
        } else {
            *held = Some(arrival.message.body()[..].into());
            context.verifier.material_checked(&arrival, true);
        }
        return Ok(());
    }

    let forwards = || context.links.ports.send_data();
    let is_new = state.buffer.may_want(slot, forwards);
    let Context { description, needs_no_cpu, verifier, .. } = context;
    if !is_new {
        return Err(DropReason::Redundant);
    } else if !verifier.has_room(port) {
        return Err(DropReason::CpuQueueFull);
    } else if *needs_no_cpu && arrival.message.body_len() >= description.layout.payload_bytes {
        let content = description.layout.read_bare(arrival.message);
        let piece = Piece { slot, content, signature: Signature::default(), mark: arrival.mark };
        node.keep(port, header, piece, None);
    } else {
        verifier.push(arrival);
        context.agenda.touch(generation);
    }
    Ok(())
}
