//! Opens, forgets and re-examines generations.

use std::ops::Range;

use super::Node;
use crate::buffer::Buffer;
use crate::generation::{Generation, Lane, Pick, Stage};
use crate::policy::{self, View, rescue};
use crate::port::Port;
use crate::wire::Entry;
use crate::{DropReason, SimTime};

impl Node {
    pub(super) fn touch(&mut self, generation: u32) {
        if self.stale.last() != Some(&generation) {
            self.stale.push(generation);
        }
    }

    pub(super) fn touch_where(&mut self, test: impl Fn(&Generation) -> bool) {
        let chosen = self.generations.iter().filter(|(_, state)| test(state));
        self.stale.extend(chosen.map(|(&generation, _)| generation));
    }

    /// Makes sure that a generation has state, unless it is outside the window.
    #[inline]
    pub(super) fn open(&mut self, now: SimTime, generation: u32) {
        if !self.generations.contains_key(&generation) && self.window.keeps(generation) {
            self.create(now, generation);
        }
    }

    #[inline(never)]
    fn create(&mut self, now: SimTime, generation: u32) {
        let epoch = self.next_number();
        let (protocol, settings) = (&*self.protocol, &self.protocol.settings);
        let stage = |due| if due { Stage::Due } else { Stage::Done };
        let has_material = protocol.layout.material_bytes > 0;
        let state = Generation {
            epoch,
            buffer: Buffer::new(settings.mode, settings.generation_size),
            lanes: self.ports.iter().map(|_| Lane::default()).collect(),
            policy: policy::new(protocol, &self.ports, generation),
            orders: Vec::new(),
            signing: stage(protocol.own_rows(self.id, generation) > 0),
            decoding: stage(self.is_sink() && !self.finished.contains(generation)),
            rows_sent: 0,
            waiting: Vec::new(),
            parked: Vec::new(),
            being_checked: 0,
            released: false,
            warming: false,
            warm: false,
            wary: false,
            purges: 0,
            material: vec![None; if has_material { protocol.session(generation).len() } else { 0 }],
            waiting_material: Vec::new(),
            gave_up: false,
            urgent: false,
            last_arrival: now,
            last_gain: now,
        };
        self.generations.insert(generation, Box::new(state));
        for Port { discussed, .. } in &mut self.ports {
            discussed.start = discussed.start.min(generation);
        }
        self.touch(generation);
    }

    /// Opens the generations that will be needed for a consumer even if nothing arrives for them:
    /// a node must sign its own, and notice when a planned input stays silent.
    pub(super) fn open_ahead(&mut self, now: SimTime, consumer: usize, skip: &Range<u32>) {
        let protocol = &self.protocol;
        let takes_part = if self.gossips() {
            consumer + 1 == self.window.len()
        } else {
            let is_used =
                |arc: usize| protocol.plan.load(arc).max(protocol.plan.load(arc ^ 1)) > 0.0;
            self.is_sink() || self.ports.iter().any(|port| is_used(port.arc))
        };
        if takes_part {
            for generation in outside(self.window.current(consumer), skip) {
                self.open(now, generation);
            }
        }
    }

    pub(super) fn move_floor(&mut self, now: SimTime, consumer: usize, floor: u32) {
        if floor.min(self.protocol.generations) == self.window.floor(consumer) {
            return;
        }
        let (current, kept) = (self.window.current(consumer), self.window.kept(consumer));
        self.window.set_floor(now, consumer, floor);
        self.last_activity = now;
        let now_kept = self.window.kept(consumer);
        for generation in outside(kept.clone(), &now_kept).chain(outside(now_kept.clone(), &kept)) {
            if self.generations.contains_key(&generation) {
                if self.window.keeps(generation) {
                    self.touch(generation);
                } else {
                    self.forget(generation);
                }
            }
        }
        self.open_ahead(now, consumer, &current);
        if self.protocol.network.sources.contains(&self.id) {
            self.touch_where(|state| state.signing == Stage::Due);
        }
    }

    fn forget(&mut self, generation: u32) {
        let Some(state) = self.generations.remove(&generation) else { return };
        state.waiting.iter().for_each(|arrival| self.ports[arrival.port].waiting -= 1);
        state.parked.iter().for_each(|arrival| self.ports[arrival.port].parked -= 1);
        for arrival in state.waiting.iter().chain(&state.parked) {
            self.note_drop(arrival, DropReason::OutsideWindow);
        }
        self.ports.iter_mut().for_each(|port| port.forget(generation));
        for set in [&mut self.runnable, &mut self.timed, &mut self.urgent] {
            set.set(generation, false);
        }
        self.agent.forget(generation);
    }

    /// Records that this node needs a generation no more.
    pub(super) fn finish(&mut self, now: SimTime, generation: u32) {
        let before = self.finished.floor();
        self.finished.insert(generation);
        if self.finished.floor() != before {
            self.finished_at = now;
            self.update_own_floor(now);
        }
    }

    pub(super) fn update_own_floor(&mut self, now: SimTime) {
        let floor = self.finished.floor();
        if !self.protocol.settings.feedback {
            return;
        }
        if self.gossips() {
            // Never running far ahead of a neighbour passes the pressure back to the source.
            let neighbours = self.window.slowest(self.ports.len());
            let refetched = self.generations.range(..floor).find(|(_, state)| state.urgent);
            let floor = refetched.map_or(floor, |(&generation, _)| generation);
            let floor = floor.min(neighbours.saturating_add(self.protocol.timing.window));
            self.move_floor(now, self.ports.len(), floor);
        } else if let Some(sink) = self.protocol.sink_position(self.id)
            && floor > self.window.floor(sink)
        {
            self.move_floor(now, sink, floor);
        }
    }

    #[inline]
    pub(super) fn refresh_stale(&mut self, now: SimTime) {
        match self.stale[..] {
            [] => {}
            [only] => {
                self.stale.clear();
                self.refresh(now, only);
            }
            _ => self.refresh_in_order(now),
        }
    }

    fn refresh_in_order(&mut self, now: SimTime) {
        let mut stale = std::mem::take(&mut self.stale);
        stale.sort_unstable();
        stale.dedup();
        stale.drain(..).for_each(|generation| self.refresh(now, generation));
        if self.stale.is_empty() {
            self.stale = stale;
        }
    }

    fn refresh(&mut self, now: SimTime, generation: u32) {
        if self.verifies && self.protocol.layout.material_bytes > 0 {
            self.park_until_material(generation);
        }
        let (gossips, protocol) = (self.gossips(), &*self.protocol);
        let (settings, cpu) = (&protocol.settings, protocol.cpu(self.id));
        let Some(state) = self.generations.get_mut(&generation) else { return };
        for (lane, port) in
            state.lanes.iter_mut().zip(&mut self.ports).filter(|(_, port)| port.health.is_cut_off())
        {
            port.discussed.end = port.discussed.end.max(generation + 1);
            (lane.output.peer, lane.output.peer_is_content) = (Entry::default(), true);
        }
        let mut view = View {
            now,
            protocol,
            node: self.id,
            ports: &self.ports,
            window: &self.window,
            generation,
            buffer: &state.buffer,
            unsigned: state.signing != Stage::Done,
            last_arrival: state.last_arrival,
            cpu_is_behind: self.running.len() >= cpu.cores && !self.runnable.is_empty(),
            lanes: &mut state.lanes,
            orders: &mut state.orders,
            stream: &mut self.coding,
        };
        let status = state.policy.refresh(&mut view);
        // Under gossip everyone seeks full rank anyway, so only what was forgotten needs fetching.
        let asked = rescue::serve(&mut view) && (!gossips || self.finished.contains(generation));
        let missing = settings.generation_size - view.buffer.rank();
        let was_urgent = state.urgent;
        state.urgent = (asked || state.gave_up) && missing > 0 && !view.is_sole_source(self.id);
        if state.urgent != was_urgent {
            self.urgent.set(generation, state.urgent);
            self.announce |= gossips && state.urgent;
        }
        for (at, port) in self.ports.iter_mut().enumerate() {
            if port.planned_from <= generation && state.departs_from_plan(at) {
                port.planned_from = generation + 1;
            }
        }

        state.released = state.waiting.first().is_some_and(|oldest| {
            status.usable
                || state.urgent
                || state.waiting.len() >= settings.batch.min(missing)
                || now - oldest.at >= protocol.timing.hop
                || self.ports[oldest.port].waiting >= cpu.queue.div_ceil(2)
        });
        self.timed.set(generation, status.timed || !state.waiting.is_empty());
        if !state.material.is_empty() {
            let copies = if settings.feedback { 1 } else { settings.redundancy.ceil() as usize };
            order_material(state, copies);
        }

        for (port, lane) in state.lanes.iter_mut().enumerate() {
            for _ in 0..lane.output.surplus() {
                let is_data = |pick: Pick| !matches!(pick, Pick::Material(_));
                let unmade = state
                    .orders
                    .iter()
                    .rposition(|order| order.port == port && is_data(order.pick));
                let pick = unmade.map(|at| state.orders.remove(at).pick);
                let Some(pick) = pick.or_else(|| self.ports[port].withdraw(generation)) else {
                    break;
                };
                lane.output.cancel(pick);
            }
        }
        while self.protocol.needs_no_cpu()
            && let Some(made) = self.make_packets(generation)
        {
            self.enqueue(made);
        }
        self.update_runnable(now, generation);
    }

    #[inline]
    pub(super) fn update_runnable(&mut self, now: SimTime, generation: u32) {
        let size = self.protocol.settings.generation_size;
        let has_work = self.generations.get(&generation).is_some_and(|state| {
            state.has_work(size) || state.signing == Stage::Due && self.may_sign(now, generation)
        });
        self.runnable.set(generation, has_work);
    }

    pub(super) fn may_sign(&self, now: SimTime, generation: u32) -> bool {
        let timing = &self.protocol.timing;
        self.generations.get(&generation).is_some_and(|state| {
            if state.signing != Stage::Due {
                return false;
            }
            if !self.protocol.settings.feedback {
                return SimTime::ZERO + timing.generation * generation as usize
                    <= now + timing.tick;
            }
            let is_asked = state.lanes.iter().any(|lane| lane.output.peer.urgent_rank.is_some());
            is_asked || self.window.allows(generation)
        })
    }
}

/// Material goes wherever data goes, until the neighbour says that it has it.
fn order_material(state: &mut Generation, copies: usize) {
    let held = state.held_material();
    for (port, Lane { output, .. }) in state.lanes.iter_mut().enumerate() {
        if !output.peer_is_content && (output.ordered > 0 || output.peer.urgent_rank.is_some()) {
            for position in
                held.minus(&output.peer.material).minus(&output.outstanding_material).iter()
            {
                (0..copies)
                    .for_each(|_| output.order(port, Pick::Material(position), &mut state.orders));
            }
        }
    }
}

/// The part of `range` that is not in `other`.
fn outside(range: Range<u32>, other: &Range<u32>) -> impl Iterator<Item = u32> + use<> {
    (range.start..range.end.min(other.start)).chain(range.start.max(other.end)..range.end)
}
