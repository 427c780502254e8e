//! Puts messages on links, no faster than the links take them, so that what is sent is fresh.

use morpho_coding::Meter;

use super::Node;
use crate::attack::{Deed, Scene};
use crate::generation::Pick;
use crate::port::{Flight, Port, Queued};
use crate::wire::{body, fragments};
use crate::{
    DropReason, Event, HEADER_BYTES, Header, IP_UDP_BYTES, Kind, Mark, SimDuration, SimTime,
    Transmit,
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
            let is_ready =
                |&port: &usize| self.ready_at(&self.ports[port]).is_some_and(|at| at <= now);
            // Finishing one message before starting the next gets each across sooner.
            let place = |&port: &usize| match &self.ports[port] {
                Port { fragments, sending, .. } if !fragments.is_empty() => *sending,
                Port { outbox, free_at, .. } => outbox
                    .front()
                    .map_or((u32::MAX, free_at.as_nanos()), |next| (next.generation, next.number)),
            };
            let port = (0..self.ports.len()).filter(is_ready).min_by_key(place)?;
            if self.ports[port].fragments.is_empty() {
                self.start_message(now, port);
            }
            if let Some(packet) = self.ports[port].fragments.pop_front() {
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

    pub(super) fn next_transmission(&self) -> Option<SimTime> {
        let soonest = self.ports.iter().filter_map(|port| self.ready_at(port)).min()?;
        Some(soonest.max(self.uplink_free_at))
    }

    fn ready_at(&self, port: &Port) -> Option<SimTime> {
        if !port.fragments.is_empty() {
            return Some(port.free_at);
        }
        let honest = port.outbox.front().map(|_| port.paused_until);
        let flood = self
            .attacker
            .as_ref()
            .filter(|_| port.sends_data)
            .and_then(|attacker| attacker.floods_from());
        honest.into_iter().chain(flood).min().map(|at| at.max(port.free_at))
    }

    fn occupy(&mut self, now: SimTime, packet: &Transmit) {
        let (link, bytes) = (&mut self.ports[packet.port], IP_UDP_BYTES + packet.bytes.len());
        let start = now.max(link.free_at).max(self.uplink_free_at);
        link.free_at = start + SimDuration::on_wire(bytes, link.rate_bps);
        if let Some(rate) = self.protocol.network.nodes[self.id].uplink_bps {
            self.uplink_free_at = now.max(self.uplink_free_at) + SimDuration::on_wire(bytes, rate);
        }
    }

    fn start_message(&mut self, now: SimTime, port: usize) {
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
                return self.launch(port, Kind::Data, message, mark);
            }
        }
        let Some(queued) = link.outbox.pop_front_if(|_| link.paused_until <= now) else {
            // A flood that let its turn pass.
            link.free_at =
                now + SimDuration::on_wire(self.protocol.layout.ip_bytes(), link.rate_bps);
            return;
        };
        let Queued { generation, number, pick, mut message, piece } = queued;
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
        let Some(header) = Header::decode(&message) else {
            return self.events.push_back(dropped(DropReason::Unsendable));
        };
        let header = Header { sequence, parallel: link.parallel, ..header };
        header.stamp(&mut message);
        let mut mark = piece.as_ref().map_or(Mark::CLEAN, |piece| piece.mark.merge(Mark::CLEAN));
        if let Some((attacker, piece)) = self.attacker.as_mut().zip(piece) {
            let (protocol, agent) = (&*self.protocol, &mut self.agent);
            let mut scene = Scene {
                protocol,
                agent,
                port,
                to: link.peer,
                header,
                piece: &piece,
                message: &message[..message.len() - protocol.layout.accountability_bytes],
            };
            match attacker.intercept(now, &mut scene) {
                None => {}
                Some(Deed::Withhold) => {
                    return self.events.push_back(dropped(DropReason::Withheld));
                }
                Some(Deed::Send { message: other, breaks_signature }) => {
                    mark = Mark::attacked(breaks_signature && protocol.layout.signature_bytes > 0);
                    message = other;
                }
            }
        }
        let kind = if matches!(pick, Pick::Material(_)) { Kind::Material } else { Kind::Data };
        self.launch(port, kind, message, mark);
    }

    fn launch(&mut self, port: usize, kind: Kind, mut message: Vec<u8>, mut mark: Mark) {
        // An attacker signs too, as its packets would not be looked at otherwise.
        if let Some(books) = self.accountability.as_mut().filter(|_| mark.is_injected()) {
            books.sign(&mut message, &mut Meter::new());
        }
        let mut plain_body = 0;
        if kind == Kind::Data {
            plain_body = self.protocol.layout.payload().end - HEADER_BYTES;
            if let Some(observer) = &mut self.observer {
                mark = observer.judge(&self.protocol, &message, mark);
            }
        }
        let packets = packets(port, kind, message, mark, plain_body, self.protocol.layout.room());
        self.ports[port].fragments.extend(packets);
    }
}

/// A message as one packet, or as fragments. Its body's first `plain_body` bytes hold no point.
pub(super) fn packets(
    port: usize,
    kind: Kind,
    message: Vec<u8>,
    mark: Mark,
    plain_body: usize,
    room: usize,
) -> impl Iterator<Item = Transmit> {
    let count = body(&message).len().div_ceil(room).max(1);
    let (whole, parts) = if count == 1 {
        (Some(message), Vec::new())
    } else {
        (None, fragments(&message, room).collect())
    };
    whole.into_iter().chain(parts).enumerate().map(move |(at, bytes)| {
        let plain_bytes = (HEADER_BYTES + plain_body.saturating_sub(at * room)).min(bytes.len());
        Transmit { port, bytes, kind, mark, ends_message: at + 1 == count, plain_bytes }
    })
}
