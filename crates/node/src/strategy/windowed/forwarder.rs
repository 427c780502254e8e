//! Keeps each generation's lanes in step with what happens at the node.

use std::sync::Arc;

use super::feedback::{self, Consumers};
use super::lane::{Lane, Output};
use super::plan::Plan;
use super::policy::Timers;
use super::policy::{Peer, View, rescue};
use super::report::{Entry, Report};
use super::state::State;
use super::window::Window;
use crate::pick::{Order, Pick};
use crate::slots::SlotSet;
use crate::store::Stage;
use crate::strategy::context::Context;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::strategy::refresh::refresh_stale;
use crate::{DropReason, SimTime};

pub(super) struct Windowed<C> {
    state: State,
    consumers: C,
    last_tick: Option<SimTime>,
    has_feedback: bool,
    generations: u32,
}

impl<C: Consumers> Windowed<C> {
    pub(super) fn new(plan: Arc<dyn Plan>, timing: Timers, consumers: C) -> Self {
        let state = State {
            plan,
            timing,
            peers: Vec::new(),
            window: Window::new(std::iter::once(true), 0, 1),
            opened_for: 0..0,
            generations: Default::default(),
            timed: Default::default(),
            urgent: Default::default(),
            announce: false,
            last_activity: SimTime::ZERO,
            finished: (0, SimTime::ZERO),
        };
        Self { state, consumers, last_tick: None, has_feedback: false, generations: 1 }
    }

    fn note_finished(&mut self, context: &mut Context) {
        let floor = context.store.finished.floor();
        if floor != self.state.finished.0 {
            self.state.finished = (floor, context.now);
            self.consumers.update_own_floor(&mut self.state, context);
        }
    }
}

impl<C: Consumers> Forwarder for Windowed<C> {
    fn attach(&mut self, context: &mut Context) {
        let state = &mut self.state;
        (self.has_feedback, self.generations) =
            (context.description.feedback, context.description.generations);
        for link in &mut context.links.ports {
            state.peers.push(state.timing.configure(&context.description, &*state.plan, link));
        }
        let (relevant, opened_for) = self.consumers.list(state, context);
        state.window = Window::new(relevant.into_iter(), state.timing.window, self.generations);
        state.opened_for = opened_for;
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        let (state, now) = (&mut self.state, context.now);
        let Some(last_tick) = self.last_tick.replace(now) else {
            return (0..state.window.len())
                .for_each(|consumer| state.open_ahead(context, consumer, &(0..0)));
        };
        if self.has_feedback {
            context.agenda.stale.extend(state.timed.from(0));
            if state.window.abandon(now, state.timing.abandon()) {
                State::touch_where(context, |state| state.signing == Stage::Due);
            }
        }
        if self.consumers.tick(state, context, now - last_tick) {
            refresh_stale(context, self);
            feedback::send_reports(&mut self.state, &self.consumers, context);
        }
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        let (last, Timers { tick, hop, .. }) = (self.last_tick?, self.state.timing);
        if !self.has_feedback {
            return (!self.is_finished()).then(|| last + tick);
        }
        // A node to which nothing happens speaks ever more rarely, so a long outage costs little.
        // On very lossy links, where a hop is many ticks, long silences are normal.
        const LEAST_QUIET_TICKS: usize = 32;
        let quiet = last - self.state.last_activity;
        if quiet <= tick * LEAST_QUIET_TICKS {
            return Some(last + tick);
        }
        let ticks_per_hop = hop.as_nanos() / tick.as_nanos();
        let quiet_ticks = ticks_per_hop.saturating_mul(4).max(LEAST_QUIET_TICKS as u64) as usize;
        Some(last + tick.max(quiet / quiet_ticks))
    }

    fn handle_gain(&mut self, context: &mut Context, Gain { generation, slot, from }: Gain) {
        let state = &mut self.state;
        let Some(own) = state.generations.get_mut(&generation) else { return };
        own.policy.gained(from, slot);
        (own.last_gain, state.last_activity) = (context.now, context.now);
        if let Some(port) = from {
            own.lanes[port].input.checked += 1;
            state.judge(context, port, |peer| peer.silence = Default::default());
        }
        if C::ANNOUNCES && context.missing(generation) == 0 {
            state.announce = true;
            if !context.is_sink() {
                context.store.finished.insert(generation);
                self.note_finished(context);
            }
        }
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, message: &[u8]) -> bool {
        let is_expected = self.has_feedback && context.links.ports[port].sends_data;
        let Some(report) = Report::decode(message).filter(|_| is_expected) else { return false };
        feedback::handle_report(&mut self.state, &self.consumers, context, port, report);
        true
    }

    fn handle_decoded(&mut self, context: &mut Context, generation: u32) {
        if self.state.generations.get(&generation).is_some_and(|own| !own.gave_up) {
            self.consumers.delivered();
        }
        self.note_finished(context);
    }

    fn admit(&mut self, context: &mut Context, generation: u32) -> bool {
        self.state.open(context, generation);
        self.state.generations.contains_key(&generation)
    }

    fn refresh(&mut self, context: &mut Context, generation: u32) -> bool {
        let fetches = self.consumers.fetches(context, generation);
        let State { timing, peers, window, generations, timed, urgent, announce, .. } =
            &mut self.state;
        let Context {
            now, node, description, links, verifier, store, encoder, agenda, stream, ..
        } = context;
        let Some((own, stored)) =
            generations.get_mut(&generation).zip(store.generations.get_mut(&generation))
        else {
            return false;
        };
        for ((lane, peer), health) in own.lanes.iter_mut().zip(&mut *peers).zip(&verifier.health) {
            if health.is_cut_off() {
                peer.reported.end = peer.reported.end.max(generation + 1);
                (lane.output.peer, lane.output.peer_is_content) = (Entry::default(), true);
            }
        }
        let orders = &mut encoder.backlogs.get_or_insert_with(generation, Default::default).orders;
        let mut view = View {
            now: *now,
            description,
            timing,
            node: *node,
            ports: &links.ports,
            peers,
            window,
            generation,
            buffer: &stored.buffer,
            unsigned: stored.signing != Stage::Done,
            last_arrival: own.last_arrival,
            cpu_is_behind: agenda.is_behind(),
            lanes: &mut own.lanes,
            orders,
            stream,
        };
        let status = own.policy.refresh(&mut view);
        let asked = rescue::serve(&mut view) && fetches;
        let missing = view.buffer.missing();
        let is_urgent = (asked || own.gave_up) && missing > 0 && !view.is_sole_source(*node);
        if std::mem::replace(&mut own.urgent, is_urgent) != is_urgent {
            urgent.set(generation, is_urgent);
            *announce |= C::ANNOUNCES && is_urgent;
        }
        for (port, peer) in peers.iter_mut().enumerate() {
            if peer.planned_from <= generation && own.departs_from_plan(port) {
                peer.planned_from = generation + 1;
            }
        }

        let waiting = verifier.waiting(generation);
        timed.set(generation, status.timed || !waiting.is_empty());
        if !stored.material.is_empty() {
            let copies = if self.has_feedback { 1 } else { description.redundancy.ceil() as usize };
            order_material(&stored.held_material(), &mut own.lanes, orders, copies);
        }
        for (port, Lane { output, .. }) in own.lanes.iter_mut().enumerate() {
            for _ in 0..output.surplus() {
                let is_data =
                    |order: &Order| order.port == port && !matches!(order.pick, Pick::Material(_));
                let pick = orders.iter().rposition(is_data).map(|at| orders.remove(at).pick);
                let Some(pick) = pick.or_else(|| links.ports[port].withdraw(generation)) else {
                    break;
                };
                output.cancel(pick);
            }
        }
        if stored.signing == Stage::Due {
            let is_asked = || own.lanes.iter().any(|lane| lane.output.peer.urgent_rank.is_some());
            stored.sign_from = match self.has_feedback {
                false => SimTime::ZERO + (timing.generation * generation as usize - timing.tick),
                true if is_asked() || window.allows(generation) => *now,
                true => SimTime::NEVER,
            };
        }
        waiting.first().is_some_and(|oldest| {
            status.usable
                || is_urgent
                || waiting.len() >= description.defence.batch.min(missing)
                || *now - oldest.at >= timing.hop
                || verifier.is_congested(oldest.port)
        })
    }

    fn is_finished(&self) -> bool {
        self.state.window.lowest_floor() >= self.generations
    }

    fn handle_link(&mut self, context: &mut Context, LinkNews(port, progress): LinkNews) {
        let state = &mut self.state;
        let generation = match progress {
            Progress::Heard { gap } => {
                return state.judge(context, port, |peer: &mut Peer| peer.arrived(gap));
            }
            Progress::Judged => return state.judge(context, port, |_| ()),
            Progress::CutOff => {
                state.judge(context, port, |_| ());
                return State::touch_where(context, |_| true);
            }
            Progress::Arrived { header, .. } | Progress::Dropped { header, .. } => {
                header.generation
            }
            Progress::Made { generation, .. } | Progress::Sent { generation, .. } => generation,
        };
        let Some(own) = state.generations.get_mut(&generation) else { return };
        let Lane { input, output } = &mut own.lanes[port];
        match progress {
            Progress::Arrived { header, is_new } => {
                if !context.verifier.health[port].is_distrusted() {
                    own.last_arrival = context.now;
                }
                input.counted = input.counted.saturating_add(1);
                if !is_new {
                    input.checked = input.checked.saturating_add(1);
                } else if context.description.codec.slots().is_some() {
                    input.slots.insert(header.slot);
                }
            }
            Progress::Dropped { reason: DropReason::Redundant, .. } => input.checked += 1,
            Progress::Dropped { header, reason } => {
                input.uncount(&header);
                if reason.is_rejection() {
                    input.complaint = Some(header.sequence);
                }
            }
            // Only a purge, or a report that came during the job, leaves something to undo.
            Progress::Made { pick, is_void, .. } if is_void || output.surplus() > 0 => {
                if is_void {
                    output.cancel(pick);
                }
                context.agenda.touch(generation);
            }
            Progress::Sent { pick, .. } => output.dequeue(pick, true),
            _ => {}
        }
    }

    fn flush(&mut self, context: &mut Context) {
        if !self.state.announce {
            return;
        }
        refresh_stale(context, self);
        self.state.announce = false;
        self.consumers.update_own_floor(&mut self.state, context);
        refresh_stale(context, self);
        for port in context.inputs() {
            feedback::send_report(&mut self.state, &self.consumers, context, port);
        }
    }

    fn is_stuck(&self, generation: u32, port: usize) -> bool {
        let own = self.state.generations.get(&generation);
        own.is_some_and(|own| own.lanes[port].output.peer.urgent_rank.is_some())
    }
}

/// Material goes wherever data goes, until the neighbour says that it has it.
fn order_material(held: &SlotSet, lanes: &mut [Lane], orders: &mut Vec<Order>, copies: usize) {
    for (port, Lane { output, .. }) in lanes.iter_mut().enumerate() {
        let Output { peer, peer_is_content, ordered, outstanding_material, .. } = &*output;
        if !peer_is_content && (*ordered > 0 || peer.urgent_rank.is_some()) {
            for position in held.minus(&peer.material).minus(outstanding_material).iter() {
                (0..copies).for_each(|_| output.order(port, Pick::Material(position), orders));
            }
        }
    }
}
