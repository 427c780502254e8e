//! Writes reports, and acts on those of neighbours.

use std::ops::Range;

use super::Node;
use super::transmit::push_packets;
use crate::generation::{Generation, Output};
use crate::port::Flight;
use crate::wire::{Entry, Report, at_or_before};
use crate::{Header, Kind, Mark, Packet, SimDuration, SimTime};

/// Ticks between the reports on a link that is not in use. They only keep floors moving.
const IDLE_TICKS: usize = 8;

impl Node {
    /// Sends the reports that are due at a tick.
    pub(super) fn send_reports(&mut self, now: SimTime) {
        let timing = self.protocol.timing;
        let has_floors_to_tell = !self.gossips() || self.protocol.generations > timing.window;
        let is_stuck = !self.urgent.is_empty();
        for port in 0..self.ports.len() {
            let link = &self.ports[port];
            let since = link.reported_at.map(|at| now - at);
            let least_gap = SimDuration::on_wire(self.protocol.layout.mtu, link.rate_bps) * 2;
            if !link.receives_data || since.is_some_and(|since| since < least_gap) {
                continue;
            }
            let in_use = if self.gossips() {
                // Data that comes long after a report may mean that the report was lost.
                let unheard = link
                    .heard_at
                    .zip(link.reported_at)
                    .is_some_and(|(heard, told)| heard - told > timing.hop);
                unheard || has_floors_to_tell
            } else {
                self.protocol.plan.load(link.arc ^ 1) > 0.0
                    || link.heard_at.is_some_and(|at| now - at < timing.hop)
                    || self.generations.values().any(|state| state.lanes[port].input.wanted)
            };
            let heartbeat =
                has_floors_to_tell && since.is_none_or(|since| since >= timing.tick * IDLE_TICKS);
            if in_use || is_stuck || heartbeat || self.is_congested(port) {
                self.send_report(now, port);
            }
        }
    }

    /// Under gossip, neighbours hear at once that a node is full or stuck.
    pub(super) fn send_announcements(&mut self, now: SimTime) {
        self.refresh_stale(now);
        self.announce = false;
        if self.protocol.settings.feedback {
            self.update_own_floor(now);
            self.refresh_stale(now);
            for port in 0..self.ports.len() {
                if self.ports[port].receives_data {
                    self.send_report(now, port);
                }
            }
        }
    }

    fn is_congested(&self, port: usize) -> bool {
        self.ports[port].waiting >= self.protocol.cpu(self.id).queue.div_ceil(2)
    }

    fn send_report(&mut self, now: SimTime, port: usize) {
        let floors = self.floors_for(port);
        let planned_from = self.ports[port].planned_from;
        debug_assert!(
            !self.generations.range(planned_from..).any(|(_, state)| state.departs_from_plan(port))
        );
        let mut horizon =
            if self.gossips() { self.finished.floor() } else { self.window.lowest_floor() };
        let mut newest_first = self.generations.range(..planned_from).rev();
        if let Some((generation, _)) = newest_first.find(|(_, state)| state.departs_from_plan(port))
        {
            horizon = horizon.max(generation + 1);
        }
        let below = self.generations.range(..horizon);
        let report = Report {
            acknowledged: self.ports[port].last_received,
            congested: self.is_congested(port),
            horizon,
            cut_short: false,
            floors,
            entries: below
                .filter_map(|(&generation, state)| entry(generation, state, port))
                .collect(),
        };
        let (link, room) = (&mut self.ports[port], self.protocol.layout.room());
        (link.reported_at, link.reports_sent) = (Some(now), link.reports_sent.wrapping_add(1));
        let mut message = Packet::from(report.encode(room));
        let header = Header::new(Kind::Feedback, 0, 0);
        message.stamp(Header { sequence: link.reports_sent, parallel: link.parallel, ..header });
        let length = message.len();
        push_packets(&mut self.reports, port, Kind::Feedback, message, Mark::CLEAN, length, room);
    }

    /// As many floors as fill about half a report; the others have their turn in the next.
    fn floors_for(&mut self, port: usize) -> Vec<(u32, u32)> {
        if self.gossips() {
            return vec![(0, self.window.floor(self.ports.len()))];
        }
        let (sinks, first) = (self.window.len(), self.ports[port].next_floor);
        let known = (first..first + sinks)
            .map(|sink| sink % sinks)
            .filter(|&sink| {
                self.window.floor(sink) > 0 && self.protocol.plan.reaches(self.id, sink)
            })
            .take((self.protocol.layout.room() / 8).max(1));
        let floors: Vec<_> = known.map(|sink| (sink as u32, self.window.floor(sink))).collect();
        self.ports[port].next_floor = floors.last().map_or(0, |&(sink, _)| sink as usize + 1);
        floors
    }

    pub(super) fn handle_report(&mut self, now: SimTime, port: usize, report: Report) {
        let Report { acknowledged, congested, horizon, cut_short, floors, entries } = report;
        self.ports[port].paused_until =
            if congested { now + self.protocol.timing.hop } else { now };
        self.learn_floors(now, port, &floors);
        for entry in entries.iter().filter(|entry| entry.wanted || entry.urgent_rank.is_some()) {
            self.open(now, entry.generation);
        }

        let mut settle = |flight: &Flight| {
            let is_settled = (!cut_short || flight.generation < horizon)
                && (at_or_before(flight.sequence, acknowledged) || flight.overdue_at <= now);
            if let Some(state) = self.generations.get_mut(&flight.generation).filter(|_| is_settled)
            {
                state.lanes[port].output.settle(flight.pick);
                if self.stale.last() != Some(&flight.generation) {
                    self.stale.push(flight.generation);
                }
            }
            is_settled
        };
        // Flights mostly settle in order, and taking from the front moves none of the rest.
        let flights = &mut self.ports[port].flights;
        while flights.pop_front_if(|flight| settle(flight)).is_some() {}
        flights.retain(|flight| !settle(flight));

        let mut complaints = Vec::new();
        let changeable = self.discuss(port, &entries, horizon, cut_short);
        let mut entries = entries.into_iter().peekable();
        for (&generation, state) in self.generations.range_mut(changeable) {
            while entries.next_if(|entry| entry.generation < generation).is_some() {}
            let output = &mut state.lanes[port].output;
            let (peer, is_content) = match entries.next_if(|entry| entry.generation == generation) {
                Some(entry) => (entry, false),
                None if generation >= horizon => {
                    (Entry { wanted: true, ..Entry::default() }, false)
                }
                None if output.peer_is_content => continue,
                // What it had raised stays, as that still counts towards this node's need.
                None => (Entry { raised: output.peer.raised.clone(), ..Entry::default() }, true),
            };
            if peer != output.peer || is_content != output.peer_is_content {
                complaints.extend(peer.complaint.map(|sequence| (generation, sequence)));
                (output.peer, output.peer_is_content) = (peer, is_content);
                self.stale.push(generation);
                self.last_activity = now;
            }
        }
        for (generation, sequence) in complaints {
            self.answer_complaint(now, generation, port, sequence);
        }
    }

    /// Notes how far a report's news reaches, and gives the generations that it can change.
    fn discuss(
        &mut self,
        port: usize,
        entries: &[Entry],
        horizon: u32,
        cut_short: bool,
    ) -> Range<u32> {
        let old = self.ports[port].discussed.clone();
        debug_assert!(self.generations.iter().all(|(&generation, state)| {
            let (output, silent) = (&state.lanes[port].output, Output::default());
            (generation >= old.start || output.peer_is_content)
                && (generation < old.end || !output.peer_is_content && output.peer == silent.peer)
        }));
        let start = entries.first().map_or(horizon, |first| first.generation.min(horizon));
        let end = entries.last().map_or(horizon, |last| last.generation.saturating_add(1));
        let end = end.max(horizon);
        self.ports[port].discussed = start..if cut_short { end.max(old.end) } else { end };
        start.min(old.start)..if cut_short { horizon } else { end.max(old.end) }
    }

    fn learn_floors(&mut self, now: SimTime, port: usize, floors: &[(u32, u32)]) {
        if self.gossips() {
            floors.first().into_iter().for_each(|&(_, floor)| self.move_floor(now, port, floor));
            return self.update_own_floor(now);
        }
        for &(sink, floor) in floors {
            let sink = sink as usize;
            // A neighbour speaks only for sinks behind it, and nobody for this node itself.
            if sink < self.window.len()
                && floor > self.window.floor(sink)
                && self.protocol.plan.reaches(self.ports[port].peer, sink)
                && self.protocol.sink_position(self.id) != Some(sink)
            {
                self.move_floor(now, sink, floor);
            }
        }
    }
}

fn entry(generation: u32, state: &Generation, port: usize) -> Option<Entry> {
    let input = &state.lanes[port].input;
    let needs_material = input.counted > 0 && state.lacks_material();
    let pending = input.counted.saturating_sub(input.checked);
    (input.wanted || state.urgent || needs_material || input.complaint.is_some()).then(|| Entry {
        generation,
        wanted: input.wanted,
        counted: input.counted,
        urgent_rank: state.urgent.then(|| (state.buffer.rank() as u32).saturating_add(pending)),
        complaint: input.complaint,
        raised: input.raised.clone(),
        slots: state.buffer.slots.or(&input.slots),
        material: state.held_material().or(&input.material),
    })
}
