//! Writes reports, and acts on those of neighbours.

use std::ops::Range;

use super::report::{Entry, Report};
use super::state::State;
use crate::links::Flight;
use crate::strategy::context::Context;
use crate::wire::at_or_before;
use crate::{Kind, Packet, SimDuration};

/// Ticks between the reports on a link that is not in use. They only keep floors moving.
const IDLE_TICKS: usize = 8;

/// What moves a node's window: its sinks' floors, its neighbours', or the clock.
pub(super) trait Consumers: Send + 'static {
    /// Whether neighbours hear at once that a node is full or stuck.
    const ANNOUNCES: bool = false;

    /// For each consumer whether the node can do anything for it, and those to open ahead for.
    fn list(&self, state: &State, context: &Context) -> (Vec<bool>, Range<usize>);
    /// Does what is due at a tick, and says whether reports are.
    fn tick(&mut self, state: &mut State, context: &mut Context, elapsed: SimDuration) -> bool;
    fn update_own_floor(&self, _: &mut State, _: &mut Context) {}
    fn learn_floors(&self, _: &mut State, _: &mut Context, _port: usize, _: &[(u32, u32)]) {}
    /// The floors for a report, and the least horizon.
    fn floors(&self, _: &mut State, _: &Context, _port: usize) -> (Vec<(u32, u32)>, u32) {
        Default::default()
    }
    fn has_floors_to_tell(&self, _: &State, _: &Context) -> bool {
        true
    }
    fn is_in_use(&self, _: &State, _: &Context, _port: usize) -> bool {
        false
    }
    /// Whether a neighbour's request makes the node ask its own neighbours.
    fn fetches(&self, _: &Context, _generation: u32) -> bool {
        true
    }
    /// The plan has delivered a generation without help.
    fn delivered(&mut self) {}
}

/// Sends the reports that are due at a tick.
pub(super) fn send_reports(state: &mut State, consumers: &impl Consumers, context: &mut Context) {
    let has_floors_to_tell = consumers.has_floors_to_tell(state, context);
    for port in 0..state.peers.len() {
        let link = &context.links.ports[port];
        let since = state.peers[port].reported_at.map(|at| context.now - at);
        let least_gap = SimDuration::on_wire(context.description.layout.mtu, link.rate_bps) * 2;
        if !link.receives_data || since.is_some_and(|since| since < least_gap) {
            continue;
        }
        let heartbeat =
            has_floors_to_tell && since.is_none_or(|since| since >= state.timing.tick * IDLE_TICKS);
        if heartbeat
            || !state.urgent.is_empty()
            || consumers.is_in_use(state, context, port)
            || context.verifier.is_congested(port)
        {
            send_report(state, consumers, context, port);
        }
    }
}

pub(super) fn send_report(
    state: &mut State,
    consumers: &impl Consumers,
    context: &mut Context,
    port: usize,
) {
    let (floors, mut horizon) = consumers.floors(state, context, port);
    let mut newest_first = state.generations.range(..state.peers[port].planned_from).rev();
    if let Some((generation, _)) = newest_first.find(|(_, state)| state.departs_from_plan(port)) {
        horizon = horizon.max(generation + 1);
    }
    let entries = state.generations.range(..horizon).filter_map(|(&generation, own)| {
        let (input, stored) = (&own.lanes[port].input, context.store.generations.get(&generation)?);
        let needs_material = input.counted > 0 && stored.material.iter().any(Option::is_none);
        let pending = input.counted.saturating_sub(input.checked);
        (input.wanted || own.urgent || needs_material || input.complaint.is_some()).then(|| Entry {
            generation,
            wanted: input.wanted,
            counted: input.counted,
            urgent_rank: own.urgent.then(|| (stored.buffer.rank() as u32).saturating_add(pending)),
            complaint: input.complaint,
            raised: input.raised.clone(),
            slots: stored.buffer.slots.or(&input.slots),
            material: stored.held_material().or(&context.verifier.material_seen(generation, port)),
        })
    });
    let report = Report {
        acknowledged: context.links.ports[port].last_received,
        congested: context.verifier.is_congested(port),
        horizon,
        cut_short: false,
        floors,
        entries: entries.collect(),
    };
    state.peers[port].reported_at = Some(context.now);
    let message = Packet::from(report.encode(context.description.layout.room()));
    let length = message.len();
    context.links.send_control(port, Kind::Feedback, message, length);
}

pub(super) fn handle_report(
    state: &mut State,
    consumers: &impl Consumers,
    context: &mut Context,
    port: usize,
    report: Report,
) {
    let (Report { acknowledged, congested, horizon, cut_short, floors, entries }, now) =
        (report, context.now);
    context.links.ports[port].paused_until = if congested { now + state.timing.hop } else { now };
    consumers.learn_floors(state, context, port, &floors);
    for entry in entries.iter().filter(|entry| entry.wanted || entry.urgent_rank.is_some()) {
        state.open(context, entry.generation);
    }

    let mut settle = |flight: &Flight| {
        let is_settled = (!cut_short || flight.generation < horizon)
            && (at_or_before(flight.sequence, acknowledged) || flight.overdue_at <= now);
        if let Some(own) = state.generations.get_mut(&flight.generation).filter(|_| is_settled) {
            own.lanes[port].output.settle(flight.pick);
            context.agenda.touch(flight.generation);
        }
        is_settled
    };
    // Flights mostly settle in order, and taking from the front moves none of the rest.
    let flights = &mut context.links.ports[port].flights;
    while flights.pop_front_if(|flight| settle(flight)).is_some() {}
    flights.retain(|flight| !settle(flight));

    let mut complaints = Vec::new();
    let changeable = affected(&mut state.peers[port].reported, &entries, horizon, cut_short);
    let mut entries = entries.into_iter().peekable();
    for (&generation, own) in state.generations.range_mut(changeable) {
        while entries.next_if(|entry| entry.generation < generation).is_some() {}
        let output = &mut own.lanes[port].output;
        let (peer, is_content) = match entries.next_if(|entry| entry.generation == generation) {
            Some(entry) => (entry, false),
            None if generation >= horizon => (Entry { wanted: true, ..Entry::default() }, false),
            None if output.peer_is_content => continue,
            // What it had raised stays, as that still counts towards this node's need.
            None => (Entry { raised: output.peer.raised.clone(), ..Entry::default() }, true),
        };
        if peer != output.peer || is_content != output.peer_is_content {
            complaints.extend(peer.complaint.map(|sequence| (generation, sequence)));
            (output.peer, output.peer_is_content) = (peer, is_content);
            context.agenda.stale.push(generation);
            state.last_activity = now;
        }
    }
    for (generation, sequence) in complaints {
        answer_complaint(state, context, generation, port, sequence);
    }
}

/// Notes how far a report's news reaches, and gives the generations that it can change.
fn affected(
    reported: &mut Range<u32>,
    entries: &[Entry],
    horizon: u32,
    cut_short: bool,
) -> Range<u32> {
    let old = reported.clone();
    let start = entries.first().map_or(horizon, |first| first.generation.min(horizon));
    let end = entries.last().map_or(horizon, |last| last.generation.saturating_add(1)).max(horizon);
    *reported = start..if cut_short { end.max(old.end) } else { end };
    start.min(old.start)..if cut_short { horizon } else { end.max(old.end) }
}

/// A neighbour found something that this node sent to be invalid. If the cause may be a packet
/// taken on trust, the node verifies those now, or disowns them if it does not verify.
fn answer_complaint(
    state: &mut State,
    context: &mut Context,
    generation: u32,
    port: usize,
    sequence: u32,
) {
    let Some(own) = state.generations.get_mut(&generation) else { return };
    let answered = &mut own.lanes[port].output.answered;
    if answered.is_some_and(|answered| at_or_before(sequence, answered)) {
        return;
    }
    *answered = Some(sequence);
    if !context
        .store
        .generations
        .get(&generation)
        .is_some_and(|stored| stored.buffer.has_unverified())
    {
        return;
    }
    if let Some(backlog) = context.encoder.backlogs.get_mut(&generation) {
        backlog.orders.drain(..).for_each(|order| own.lanes[order.port].output.cancel(order.pick));
        backlog.turns.clear();
    }
    for (link, lane) in context.links.ports.iter_mut().zip(&mut own.lanes) {
        std::iter::from_fn(|| link.withdraw(generation)).for_each(|pick| lane.output.cancel(pick));
        // Everything sent so far came from the old buffer, so complaints about it are settled.
        lane.output.answered = Some(link.last_sent);
    }
    own.policy = state.plan.policy(context, &state.timing, generation);
    for (port, header, is_rechecked) in context.purge(generation) {
        let input = &mut own.lanes[port].input;
        input.checked = input.checked.saturating_sub(1);
        if !is_rechecked {
            input.uncount(&header);
            input.complaint = Some(header.sequence);
        }
    }
}
