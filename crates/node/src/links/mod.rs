//! Puts messages on links, no faster than the links take them, so that what is sent is fresh.

mod port;

use std::collections::VecDeque;
use std::sync::Arc;

pub(crate) use self::port::{Flight, Port, Queued};
use crate::wire::fragments;
use crate::{
    Description, HEADER_BYTES, Header, IP_UDP_BYTES, Kind, Layout, Mark, Packet, SimDuration,
    SimTime, Transmit,
};

/// What the links can do now.
pub(crate) enum Departure {
    Packet(Transmit),
    /// It is this port's turn to start a message.
    Turn(usize),
}

pub(crate) struct Links {
    pub(crate) ports: Vec<Port>,
    layout: Layout,
    /// Control messages and proofs, which do not wait for data.
    controls: VecDeque<Transmit>,
    uplink_bps: Option<u64>,
    uplink_free_at: SimTime,
}

impl Links {
    pub(crate) fn new(description: &Description, node: usize) -> Self {
        Self {
            ports: Port::all(description, node),
            layout: description.layout,
            controls: VecDeque::new(),
            uplink_bps: description.network.nodes[node].uplink_bps,
            uplink_free_at: SimTime::ZERO,
        }
    }

    pub(crate) fn forget(&mut self, generation: u32) {
        self.ports.iter_mut().for_each(|port| port.forget(generation));
    }

    /// Queues a control message or a proof, whose body's first `plain_body` bytes hold no point.
    pub(crate) fn send_control(
        &mut self,
        port: usize,
        kind: Kind,
        mut message: Packet,
        plain_body: usize,
    ) {
        let link = &mut self.ports[port];
        link.controls_sent = link.controls_sent.wrapping_add(1);
        let header = Header::new(kind, 0, 0);
        message.stamp(Header { sequence: link.controls_sent, parallel: link.parallel, ..header });
        let room = self.layout.room();
        self.controls.extend(packets(port, kind, message, Mark::CLEAN, plain_body, room));
    }

    /// [`SimTime::NEVER`] if there is nothing to send.
    #[inline]
    pub(crate) fn next_departure(&self, extra_from: SimTime) -> SimTime {
        let ready = self.ports.iter().map(|port| port.ready_at(extra_from));
        ready.fold(SimTime::NEVER, SimTime::min).max(self.uplink_free_at)
    }

    #[inline]
    pub(crate) fn poll(&mut self, now: SimTime, extra_from: SimTime) -> Option<Departure> {
        if let Some(control) = self.controls.pop_front() {
            self.occupy(now, &control);
            return Some(Departure::Packet(control));
        }
        if self.uplink_free_at > now {
            return None;
        }
        let port = self.first_in_line(now, extra_from)?;
        Some(match self.ports[port].fragments.pop_front() {
            Some(fragment) => Departure::Packet(self.depart(now, fragment)),
            None => Departure::Turn(port),
        })
    }

    /// The port that sends next, if any can now.
    #[inline]
    fn first_in_line(&self, now: SimTime, extra_from: SimTime) -> Option<usize> {
        let mut first = None;
        for (at, port) in self.ports.iter().enumerate() {
            let ready = port.ready_at(extra_from);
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

    /// The header of the next message on a port.
    #[inline]
    pub(crate) fn next_header(
        &self,
        port: usize,
        kind: Kind,
        generation: u32,
        slot: u16,
    ) -> Header {
        let Port { last_sent, parallel, .. } = self.ports[port];
        Header {
            sequence: last_sent.wrapping_add(1),
            parallel,
            ..Header::new(kind, generation, slot)
        }
    }

    /// Takes the port's next message and numbers it. If there is none, the turn passes.
    #[inline]
    pub(crate) fn take(&mut self, now: SimTime, port: usize) -> Option<(Header, Queued)> {
        let link = &mut self.ports[port];
        let Some(mut queued) = link.outbox.pop_front_if(|_| link.paused_until <= now) else {
            link.free_at = now + SimDuration::on_wire(self.layout.ip_bytes(), link.rate_bps);
            return None;
        };
        let Queued { generation, number, pick, .. } = queued;
        let (kind, slot) = pick.kind_and_slot();
        let header = self.next_header(port, kind, generation, slot);
        let (link, sequence) = (&mut self.ports[port], header.sequence);
        (link.last_sent, link.sending) = (sequence, (generation, number));
        if let Some(round_trip) = link.round_trip {
            link.flights.push_back(Flight {
                sequence,
                generation,
                pick,
                overdue_at: now + round_trip,
            });
        }
        queued.message.stamp(header);
        Some((header, queued))
    }

    /// Sends a numbered message, and gives its first packet.
    #[inline]
    pub(crate) fn launch(
        &mut self,
        now: SimTime,
        port: usize,
        kind: Kind,
        message: Packet,
        mark: Mark,
    ) -> Option<Transmit> {
        let plain_body = if kind == Kind::Data { self.layout.plain_bytes() } else { 0 };
        let room = self.layout.room();
        if message.body().len() <= room {
            return Some(self.depart(now, unfragmented(port, kind, message, mark, plain_body)));
        }
        let queue = &mut self.ports[port].fragments;
        queue.extend(packets(port, kind, message, mark, plain_body, room));
        queue.pop_front().map(|first| self.depart(now, first))
    }

    #[inline]
    fn depart(&mut self, now: SimTime, packet: Transmit) -> Transmit {
        self.occupy(now, &packet);
        let link = &mut self.ports[packet.port];
        let flight = link.flights.back_mut().filter(|flight| flight.sequence == link.last_sent);
        if let Some((flight, round_trip)) = flight.zip(link.round_trip) {
            flight.overdue_at =
                if packet.ends_message { link.free_at + round_trip } else { SimTime::NEVER };
        }
        packet
    }

    fn occupy(&mut self, now: SimTime, Transmit { port, packet, .. }: &Transmit) {
        let (link, bytes) = (&mut self.ports[*port], IP_UDP_BYTES + packet.len());
        let start = now.max(link.free_at).max(self.uplink_free_at);
        link.free_at = start + SimDuration::on_wire(bytes, link.rate_bps);
        if let Some(rate) = self.uplink_bps {
            self.uplink_free_at = now.max(self.uplink_free_at) + SimDuration::on_wire(bytes, rate);
        }
    }
}

#[inline]
fn unfragmented(
    port: usize,
    kind: Kind,
    packet: Packet,
    mark: Mark,
    plain_body: usize,
) -> Transmit {
    let plain_bytes = (HEADER_BYTES + plain_body).min(packet.len());
    Transmit { port, packet, kind, mark, ends_message: true, plain_bytes, whole: None }
}

/// A message as one packet, or as fragments. Its body's first `plain_body` bytes hold no point.
fn packets(
    port: usize,
    kind: Kind,
    message: Packet,
    mark: Mark,
    plain_body: usize,
    room: usize,
) -> Vec<Transmit> {
    let length = message.body().len();
    if length <= room {
        return vec![unfragmented(port, kind, message, mark, plain_body)];
    }
    let whole = Arc::new(message);
    let transmit = |(packet, start): (Packet, usize)| Transmit {
        ends_message: start + room >= length,
        whole: Some(whole.clone()),
        ..unfragmented(port, kind, packet, mark, plain_body.saturating_sub(start))
    };
    fragments(&whole, room).zip((0..).step_by(room)).map(transmit).collect()
}
