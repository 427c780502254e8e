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
        let layout = self.protocol.layout;
        let Some(link) = self.ports.get_mut(port) else { return };
        if link.health.is_cut_off() {
            let (is_data, reason) = (
                packet.header().is_none_or(|header| header.kind == Kind::Data),
                DropReason::Quarantined,
            );
            return self.events.extend(is_data.then_some(Event::Dropped {
                port,
                message: None,
                reason,
                mark,
            }));
        }
        let mut whole = match packet.header() {
            Some(header) if header.kind == Kind::Proof => {
                let most = Proof::PREFIX_BYTES + HEADER_BYTES + layout.body_bytes();
                let Some(message) = link.reports.push(header, packet, most) else { return };
                match self.receive_proof(port, message.body()) {
                    Some(()) => return,
                    None => None,
                }
            }
            Some(header) if header.kind == Kind::Feedback && link.sends_data => {
                let Some(message) = link.reports.push(header, packet, Report::MOST_BYTES) else {
                    return;
                };
                match Report::decode(message.body()).filter(|_| self.protocol.settings.feedback) {
                    Some(report) => return self.handle_report(now, port, report),
                    None => None,
                }
            }
            Some(header) if header.kind != Kind::Feedback && link.receives_data => {
                let most = layout.body_bytes().max(layout.material_bytes);
                let Some(message) = link.messages.push(header, packet, most) else { return };
                let gap = header.sequence.saturating_sub(link.last_received).saturating_sub(1);
                (link.last_received, link.heard_at) = (header.sequence, Some(now));
                self.judge(port, |health| health.arrived(gap));
                Some(Arrival { port, header, message, mark, at: now })
            }
            _ => None,
        };
        let mark = self.mark_on_arrival(whole.as_mut()).unwrap_or(mark);
        let Some(arrival) = whole else {
            let reason = DropReason::Malformed;
            self.events.push_back(Event::Dropped { port, message: None, reason, mark });
            return self.blame(now, port);
        };
        if let Err((arrival, reason)) = self.take_in(now, arrival) {
            self.note_drop(&arrival, reason);
            if reason.is_rejection() {
                self.blame(now, port);
            }
        }
    }

    /// The observer's own verdict, if it is to give one. `None` stands for a malformed packet.
    fn mark_on_arrival(&mut self, arrival: Option<&mut Arrival>) -> Option<Mark> {
        let observer = self.observer.as_mut().filter(|_| self.judges_arrivals)?;
        let Some(arrival) = arrival else {
            return Some(observer.judge(&self.protocol, &Packet::default(), Mark::CLEAN));
        };
        if arrival.header.kind == Kind::Data {
            arrival.mark = observer.judge(&self.protocol, &arrival.message, Mark::CLEAN);
        }
        Some(arrival.mark)
    }

    fn take_in(&mut self, now: SimTime, arrival: Arrival) -> Result<(), (Arrival, DropReason)> {
        let Header { kind, generation, slot, .. } = arrival.header;
        let (settings, layout) = (&self.protocol.settings, &self.protocol.layout);
        let (recodes, size) = (settings.mode == Mode::Recode, settings.generation_size);
        let (slots, most_bytes) = match kind {
            Kind::Material if layout.material_bytes == 0 => (0, 0),
            Kind::Material => (self.protocol.session(generation).len(), layout.material_bytes),
            _ => (if recodes { 1 } else { self.protocol.slots }, layout.body_bytes()),
        };
        if now < self.ports[arrival.port].health.ignored_until {
            return Err((arrival, DropReason::Quarantined));
        }
        if generation >= self.protocol.generations
            || usize::from(slot) >= slots
            || arrival.message.body().len() > most_bytes
        {
            return Err((arrival, DropReason::Malformed));
        }
        let passes_slots_on = !recodes && self.ports.iter().any(|port| port.sends_data);
        self.open(now, generation);
        self.touch(generation);
        let Some(state) = self.generations.get_mut(&generation) else {
            return Err((arrival, DropReason::OutsideWindow));
        };
        self.frontier = self.frontier.max(generation);

        if kind == Kind::Material {
            let arrived = &mut state.lanes[arrival.port].input.material;
            let held = &mut state.material[usize::from(slot)];
            if held.is_some() || arrived.contains(slot) {
                return Err((arrival, DropReason::Redundant));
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
            return Err((arrival, DropReason::CpuQueueFull));
        }
        if !link.health.is_distrusted() {
            state.last_arrival = now;
        }
        input.counted = input.counted.saturating_add(1);
        if is_redundant {
            input.checked = input.checked.saturating_add(1);
            return Err((arrival, DropReason::Redundant));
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
