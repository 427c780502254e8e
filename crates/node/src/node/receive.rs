//! What happens to a packet before it meets the CPU.

use morpho_schemes::Signature;

use super::Node;
use crate::buffer::Piece;
use crate::generation::Arrival;
use crate::health::Health;
use crate::wire::{Proof, Report};
use crate::{DropReason, Event, HEADER_BYTES, Header, Kind, Mark, Mode, Packet, SimTime, Task};

impl Node {
    /// Takes the UDP payload of a packet that arrived on a port. A driver that has no mark for it
    /// passes [`Mark::CLEAN`]. Any bytes are safe to pass; an unknown port is ignored.
    pub fn handle_packet(&mut self, now: SimTime, port: usize, packet: Packet, mark: Mark) {
        let Some(link) = self.ports.get(port) else { return };
        let header = packet.header();
        if link.health.is_cut_off() {
            if header.is_none_or(|header| header.kind == Kind::Data) {
                let reason = DropReason::Quarantined;
                self.events.push_back(Event::Dropped { port, message: None, reason, mark });
            }
            return;
        }
        let understood = header.and_then(|header| match header.kind {
            Kind::Data | Kind::Material => self.receive_data(now, port, header, packet, mark),
            Kind::Feedback | Kind::Proof => self.receive_control(now, port, header, packet),
        });
        if understood.is_none() {
            let mark = self.mark_on_arrival(&Packet::default()).unwrap_or(mark);
            let reason = DropReason::Malformed;
            self.events.push_back(Event::Dropped { port, message: None, reason, mark });
            self.blame(now, port);
        }
    }

    /// Takes a report or a proof, or part of one. `None` if it is malformed or does not belong.
    fn receive_control(
        &mut self,
        now: SimTime,
        port: usize,
        header: Header,
        packet: Packet,
    ) -> Option<()> {
        let link = &mut self.ports[port];
        let most = match header.kind {
            Kind::Proof => Proof::PREFIX_BYTES + HEADER_BYTES + self.protocol.layout.body_bytes(),
            _ => link.sends_data.then_some(Report::MOST_BYTES)?,
        };
        let Some(message) = link.reports.push(header, packet, most) else { return Some(()) };
        if header.kind == Kind::Proof {
            return self.receive_proof(port, message.body());
        }
        let report = Report::decode(message.body()).filter(|_| self.protocol.settings.feedback)?;
        self.handle_report(now, port, report);
        Some(())
    }

    /// Takes data or material, or part of it. `None` if the link carries none this way.
    fn receive_data(
        &mut self,
        now: SimTime,
        port: usize,
        header: Header,
        packet: Packet,
        mut mark: Mark,
    ) -> Option<()> {
        let (link, layout) = (&mut self.ports[port], &self.protocol.layout);
        let most = link.receives_data.then(|| layout.body_bytes().max(layout.material_bytes))?;
        let Some(message) = link.messages.push(header, packet, most) else { return Some(()) };
        let gap = header.sequence.saturating_sub(link.last_received).saturating_sub(1);
        (link.last_received, link.heard_at) = (header.sequence, Some(now));
        self.judge(port, |health| health.arrived(gap));
        if header.kind == Kind::Data {
            mark = self.mark_on_arrival(&message).unwrap_or(mark);
        }
        if let Err(reason) = self.take_in(Arrival { port, header, message, mark, at: now }) {
            let message = Some((header.generation, header.sequence));
            self.events.push_back(Event::Dropped { port, message, reason, mark });
            if reason.is_rejection() {
                self.blame(now, port);
            }
        }
        Some(())
    }

    /// The observer's own verdict, if it is to give one.
    fn mark_on_arrival(&mut self, message: &Packet) -> Option<Mark> {
        let observer = self.observer.as_mut().filter(|_| self.judges_arrivals)?;
        Some(observer.judge(&self.protocol, message, Mark::CLEAN))
    }

    #[inline]
    fn take_in(&mut self, arrival: Arrival) -> Result<(), DropReason> {
        let now = arrival.at;
        let Header { kind, generation, slot, .. } = arrival.header;
        let (settings, layout) = (&self.protocol.settings, &self.protocol.layout);
        let (recodes, size) = (settings.mode == Mode::Recode, settings.generation_size);
        let (slots, most_bytes) = match kind {
            Kind::Material if layout.material_bytes == 0 => (0, 0),
            Kind::Material => (self.protocol.session(generation).len(), layout.material_bytes),
            _ => (if recodes { 1 } else { self.protocol.slots }, layout.body_bytes()),
        };
        if now < self.ports[arrival.port].health.ignored_until {
            return Err(DropReason::Quarantined);
        }
        if generation >= self.protocol.generations
            || usize::from(slot) >= slots
            || arrival.message.body().len() > most_bytes
        {
            return Err(DropReason::Malformed);
        }
        let passes_slots_on = !recodes && self.ports.iter().any(|port| port.sends_data);
        self.open(now, generation);
        self.touch(generation);
        let Some(state) = self.generations.get_mut(&generation) else {
            return Err(DropReason::OutsideWindow);
        };
        self.frontier = self.frontier.max(generation);

        if kind == Kind::Material {
            let arrived = &mut state.lanes[arrival.port].input.material;
            let held = &mut state.material[usize::from(slot)];
            if held.is_some() || arrived.contains(slot) {
                return Err(DropReason::Redundant);
            } else if self.verifies {
                arrived.insert(slot);
                state.waiting_material.push(arrival);
            } else {
                *held = Some(arrival.message.body()[..].into());
            }
            return Ok(());
        }

        let (link, input) = (&mut self.ports[arrival.port], &mut state.lanes[arrival.port].input);
        let is_full = state.buffer.rank() == size && !passes_slots_on;
        let is_redundant = is_full || state.buffer.slots.contains(slot);
        if !is_redundant && link.waiting >= self.protocol.cpu(self.id).queue {
            return Err(DropReason::CpuQueueFull);
        }
        if !link.health.is_distrusted() {
            state.last_arrival = now;
        }
        input.counted = input.counted.saturating_add(1);
        if is_redundant {
            input.checked = input.checked.saturating_add(1);
            return Err(DropReason::Redundant);
        }
        if !recodes {
            input.slots.insert(slot);
        }
        if self.protocol.needs_no_cpu()
            && let Some(content) =
                self.protocol.read(generation, slot, &arrival.message, self.work.meter(Task::Read))
        {
            let piece =
                Piece { slot, content, signature: Signature::default(), mark: arrival.mark };
            self.keep(now, arrival.port, arrival.header, piece, None);
            return Ok(());
        }
        link.waiting += 1;
        state.waiting.push(arrival);
        Ok(())
    }

    /// Sets a generation's data aside while none of its material has come.
    pub(super) fn park_until_material(&mut self, generation: u32) {
        let Some(state) = self.generations.get_mut(&generation) else { return };
        if state.material.iter().all(Option::is_none) {
            for arrival in std::mem::take(&mut state.waiting) {
                self.ports[arrival.port].waiting -= 1;
                self.park(arrival);
            }
        }
    }

    pub(super) fn park(&mut self, arrival: Arrival) {
        let Some(state) = self.generations.get_mut(&arrival.header.generation) else { return };
        let link = &mut self.ports[arrival.port];
        if link.parked < self.protocol.cpu(self.id).queue {
            link.parked += 1;
            state.parked.push(arrival);
        } else {
            state.lanes[arrival.port].input.uncount(&arrival.header);
            self.note_drop(&arrival, DropReason::CpuQueueFull);
        }
    }

    pub(super) fn note_drop(&mut self, arrival: &Arrival, reason: DropReason) {
        let Arrival { port, header, mark, .. } = *arrival;
        let message = Some((header.generation, header.sequence));
        self.events.push_back(Event::Dropped { port, message, reason, mark });
    }

    pub(super) fn blame(&mut self, now: SimTime, port: usize) {
        let quarantine = self.protocol.settings.quarantine;
        self.judge(port, |health| health.rejected(now, quarantine));
    }

    /// Updates a link's health, and re-examines every generation if trust in it changed.
    pub(super) fn judge(&mut self, port: usize, update: impl FnOnce(&mut Health)) {
        let health = &mut self.ports[port].health;
        let before = health.is_suspect();
        update(health);
        if health.is_suspect() != before {
            self.events.push_back(Event::Suspicion { port, suspect: !before });
            self.touch_where(|_| true);
        }
    }
}
