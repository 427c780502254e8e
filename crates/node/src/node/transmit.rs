//! Puts messages on links, no faster than the links take them, so that what is sent is fresh.

use std::collections::VecDeque;

use morpho_coding::Meter;

use super::Node;
use crate::attack::{Deed, Scene};
use crate::port::{Flight, Port, Queued};
use crate::wire::fragments;
use crate::{
    DropReason, Event, HEADER_BYTES, Header, IP_UDP_BYTES, Kind, Mark, Packet, SimDuration,
    SimTime, Transmit,
};

impl Node {
    /// The next packet to send now.
    pub fn poll_transmit(&mut self, now: SimTime) -> Option<Transmit> {
        if self.announce {
            self.send_announcements(now);
        }
        if let Some(report) = self.reports.pop_front() {
            self.occupy(now, &report);
            return Some(report);
        }
        while self.uplink_free_at <= now {
            let port = self.first_in_line(now)?;
            let next = self.ports[port].fragments.pop_front();
            if let Some(packet) = next.or_else(|| self.start_message(now, port)) {
                self.occupy(now, &packet);
                let link = &mut self.ports[port];
                let flight =
                    link.flights.back_mut().filter(|flight| flight.sequence == link.last_sent);
                if let Some(flight) = flight {
                    flight.overdue_at = if packet.ends_message {
                        link.free_at + link.round_trip
                    } else {
                        SimTime::NEVER
                    };
                }
                return Some(packet);
            }
        }
        None
    }

    /// The port that sends next, if any can now.
    fn first_in_line(&self, now: SimTime) -> Option<usize> {
        let mut first = None;
        for (at, port) in self.ports.iter().enumerate() {
            let ready = self.ready_at(port);
            if ready > now || ready == SimTime::NEVER {
                continue;
            }
            // Finishing one message before starting the next gets each across sooner.
            let place = match port.outbox.front() {
                _ if !port.fragments.is_empty() => port.sending,
                Some(next) => (next.generation, next.number),
                None => (u32::MAX, port.free_at.as_nanos()),
            };
            if first.is_none_or(|(best, _)| place < best) {
                first = Some((place, at));
            }
        }
        first.map(|(_, at)| at)
    }

    /// [`SimTime::NEVER`] if there is nothing to send.
    pub(super) fn next_transmission(&self) -> SimTime {
        let ready = self.ports.iter().map(|port| self.ready_at(port));
        ready.fold(SimTime::NEVER, SimTime::min).max(self.uplink_free_at)
    }

    #[inline]
    fn ready_at(&self, port: &Port) -> SimTime {
        if !port.fragments.is_empty() {
            return port.free_at;
        }
        let mut ready = if port.outbox.is_empty() { SimTime::NEVER } else { port.paused_until };
        if let Some(attacker) = self.attacker.as_ref().filter(|_| port.sends_data) {
            ready = ready.min(attacker.floods_from().unwrap_or(SimTime::NEVER));
        }
        ready.max(port.free_at)
    }

    fn occupy(&mut self, now: SimTime, Transmit { port, packet, .. }: &Transmit) {
        let (link, bytes) = (&mut self.ports[*port], IP_UDP_BYTES + packet.len());
        let start = now.max(link.free_at).max(self.uplink_free_at);
        link.free_at = start + SimDuration::on_wire(bytes, link.rate_bps);
        if let Some(rate) = self.protocol.network.nodes[self.id].uplink_bps {
            self.uplink_free_at = now.max(self.uplink_free_at) + SimDuration::on_wire(bytes, rate);
        }
    }

    /// The first packet of the port's next message, unless that is dropped.
    fn start_message(&mut self, now: SimTime, port: usize) -> Option<Transmit> {
        let link = &mut self.ports[port];
        let sequence = link.last_sent.wrapping_add(1);
        if let Some(attacker) = &mut self.attacker {
            let generation =
                self.frontier.max(link.outbox.back().map_or(0, |queued| queued.generation));
            let header = Header {
                sequence,
                parallel: link.parallel,
                ..Header::new(Kind::Data, generation, 0)
            };
            if let Some(message) =
                attacker.flood(now, &self.protocol, &mut self.agent, link.peer, header)
            {
                link.last_sent = sequence;
                let mark = Mark::attacked(self.protocol.layout.signature_bytes > 0);
                return self.launch(port, Kind::Data, message.into(), mark);
            }
        }
        let Some(queued) = link.outbox.pop_front_if(|_| link.paused_until <= now) else {
            // A flood that let its turn pass.
            link.free_at =
                now + SimDuration::on_wire(self.protocol.layout.ip_bytes(), link.rate_bps);
            return None;
        };
        let Queued { generation, number, pick, mut message, mut mark, piece } = queued;
        (link.last_sent, link.sending) = (sequence, (generation, number));
        if let Some(state) = self.generations.get_mut(&generation) {
            state.lanes[port].output.dequeue(pick, true);
        }
        if self.protocol.settings.feedback {
            link.flights.push_back(Flight {
                sequence,
                generation,
                pick,
                overdue_at: now + link.round_trip,
            });
        }
        let dropped = |reason| Event::Dropped {
            port,
            message: Some((generation, sequence)),
            reason,
            mark: Mark::CLEAN,
        };
        if message.is_empty() {
            self.events.push_back(dropped(DropReason::Unsendable));
            return None;
        }
        let (kind, slot) = pick.kind_and_slot();
        let header =
            Header { sequence, parallel: link.parallel, ..Header::new(kind, generation, slot) };
        message.stamp(header);
        if let (Some(attacker), Some(piece)) = (&mut self.attacker, piece) {
            let (protocol, agent) = (&*self.protocol, &mut self.agent);
            let honest = message.to_vec();
            let mut scene = Scene {
                protocol,
                agent,
                port,
                to: link.peer,
                header,
                piece: &piece,
                message: &honest[..honest.len() - protocol.layout.accountability_bytes],
            };
            match attacker.intercept(now, &mut scene) {
                None => {}
                Some(Deed::Withhold) => {
                    self.events.push_back(dropped(DropReason::Withheld));
                    return None;
                }
                Some(Deed::Send { message: other, breaks_signature }) => {
                    mark = Mark::attacked(breaks_signature && protocol.layout.signature_bytes > 0);
                    message = other.into();
                }
            }
        }
        self.launch(port, kind, message, mark)
    }

    #[inline]
    fn launch(
        &mut self,
        port: usize,
        kind: Kind,
        mut message: Packet,
        mut mark: Mark,
    ) -> Option<Transmit> {
        // An attacker signs too, as its packets would not be looked at otherwise.
        if let Some(books) = self.accountability.as_mut().filter(|_| mark.is_injected()) {
            books.sign(&mut message, &mut Meter::new());
        }
        let mut plain_body = 0;
        if kind == Kind::Data {
            plain_body = self.protocol.layout.plain_bytes();
            if let Some(observer) = &mut self.observer {
                mark = observer.judge(&self.protocol, &message, mark);
            }
        }
        let (room, queue) = (self.protocol.layout.room(), &mut self.ports[port].fragments);
        if message.body().len() <= room {
            let plain_bytes = (HEADER_BYTES + plain_body).min(message.len());
            return Some(Transmit {
                port,
                packet: message,
                kind,
                mark,
                ends_message: true,
                plain_bytes,
            });
        }
        push_packets(queue, port, kind, message, mark, plain_body, room);
        queue.pop_front()
    }
}

/// Queues a message as one packet, or as fragments. Its body's first `plain_body` bytes hold no
/// point.
pub(super) fn push_packets(
    queue: &mut VecDeque<Transmit>,
    port: usize,
    kind: Kind,
    message: Packet,
    mark: Mark,
    plain_body: usize,
    room: usize,
) {
    let length = message.body().len();
    let transmit = |packet: Packet, start: usize| {
        let plain_bytes = (HEADER_BYTES + plain_body.saturating_sub(start)).min(packet.len());
        Transmit { port, packet, kind, mark, ends_message: start + room >= length, plain_bytes }
    };
    if length <= room {
        return queue.push_back(transmit(message, 0));
    }
    queue.extend(fragments(&message, room).enumerate().map(|(at, part)| transmit(part, at * room)));
}
