//! Puts messages on links, no faster than the links take them. With feedback, each link numbers
//! its packets and repairs its own losses, on its own timers.

mod port;
mod queued;
mod receiver;
mod sender;
mod transport;

use std::sync::Arc;

pub(crate) use self::port::Port;
use self::port::{Numbered, Reliable};
pub(crate) use self::queued::Queued;
pub(crate) use self::receiver::most_unacked;
use self::sender::Repair;
pub use self::transport::Transport;
use crate::wire::{Ack, fragments};
use crate::{
    Description, HEADER_BYTES, Header, IP_UDP_BYTES, Kind, Layout, Mark, Packet, SimDuration,
    SimTime, Transmit,
};

/// Control packets that can wait for one link, past which the oldest are dropped.
const MOST_CONTROLS: usize = 4096;

/// What the links can do now.
pub(crate) enum Departure {
    Packet(Transmit),
    /// It is this port's turn to send an ack.
    Ack(usize),
    /// It is this port's turn to start a message.
    Turn(usize),
}

pub(crate) struct Links {
    pub(crate) ports: Vec<Port>,
    layout: Layout,
    uplink_bps: Option<u64>,
    uplink_free_at: SimTime,
    /// Messages pushed on any port since the last pulled one.
    pushes: usize,
}

impl Links {
    pub(crate) fn new(description: &Description, node: usize) -> Self {
        Self {
            ports: Port::all(description, node),
            layout: description.layout,
            uplink_bps: description.network.nodes[node].uplink_bps,
            uplink_free_at: SimTime::ZERO,
            pushes: 0,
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
        if self.ports[port].is_closed {
            return;
        }
        message.stamp(self.number(port, Header::new(kind, 0, 0)));
        let packets = self.cut(port, kind, message, Mark::CLEAN, plain_body);
        let controls = &mut self.ports[port].controls;
        controls.drain(..controls.len().saturating_sub(MOST_CONTROLS));
        controls.extend(packets);
    }

    /// Takes the peer's ack.
    pub(crate) fn acked(&mut self, now: SimTime, port: usize, ack: &Ack) {
        let link = &mut self.ports[port];
        let Some(Reliable { sender, receiver }) = &mut link.reliable else { return };
        if ack.probe != 0 {
            receiver.probed(ack.probe);
        }
        if ack.credit > link.limit || link.is_paused && !ack.pause {
            sender.reset_backoff();
        }
        (link.limit, link.is_paused) = (link.limit.max(ack.credit), ack.pause);
        let mut lost = Vec::new();
        sender.acked(now, ack, |sequence, repair| lost.push((sequence, repair)));
        for (sequence, repair) in lost.into_iter().rev() {
            match repair {
                Repair::Forget => {}
                Repair::Requeue(queued) => link.enqueue(*queued),
                Repair::Resend(transmit) => {
                    let is_data = matches!(transmit.kind, Kind::Data | Kind::Material);
                    let queue = if is_data { &mut link.fragments } else { &mut link.controls };
                    queue.push_front(Numbered {
                        transmit,
                        sequence: Some(sequence),
                        is_first: false,
                    });
                }
            }
        }
    }

    /// Notes a numbered packet, and says whether it is new.
    #[inline]
    pub(crate) fn arrived(&mut self, now: SimTime, port: usize, header: Header) -> bool {
        let link = &mut self.ports[port];
        link.arrived_at = now;
        let is_urgent = !matches!(header.kind, Kind::Data | Kind::Material);
        let reliable = link.reliable.as_mut();
        reliable.is_none_or(|reliable| reliable.receiver.arrived(header.sequence, is_urgent))
    }

    /// Lets the peer know soon if it should stop sending, or may go on.
    #[inline]
    pub(crate) fn set_pause(&mut self, port: usize, pause: bool) {
        if self.ports[port].told_pause != pause {
            self.ports[port].ack_soon();
        }
    }

    pub(crate) fn is_pausing(&self, port: usize) -> bool {
        self.ports[port].told_pause
    }

    /// [`SimTime::NEVER`] if there is nothing to send.
    #[inline]
    pub(crate) fn next_departure(&self, extra_from: SimTime) -> SimTime {
        let ready = self.ports.iter().map(|port| port.ready_at(extra_from));
        ready.fold(SimTime::NEVER, SimTime::min).max(self.uplink_free_at)
    }

    #[inline]
    pub(crate) fn poll(&mut self, now: SimTime, extra_from: SimTime) -> Option<Departure> {
        if self.uplink_free_at > now {
            return None;
        }
        let port = self.first_in_line(now, extra_from)?;
        let link = &mut self.ports[port];
        let is_ack_due = link.reliable.as_ref().is_some_and(|both| both.receiver.is_ack_due());
        if is_ack_due || !link.has_control() && !link.has_data() && link.probe_at() <= now {
            return Some(Departure::Ack(port));
        } else if !link.has_control()
            && !link.has_data()
            && link.has_spares()
            && let Some((sequence, transmit)) = link.reliable.as_mut()?.sender.spare()
        {
            let spare = Numbered { transmit, sequence: Some(sequence), is_first: false };
            return Some(Departure::Packet(self.depart(now, spare)));
        }
        let queue = if link.has_control() { &mut link.controls } else { &mut link.fragments };
        Some(match queue.pop_front() {
            Some(packet) => Departure::Packet(self.depart(now, packet)),
            None => Departure::Turn(port),
        })
    }

    /// The port that sends next, if any can now.
    #[inline]
    fn first_in_line(&self, now: SimTime, extra_from: SimTime) -> Option<usize> {
        let mut first = None;
        for (at, port) in self.ports.iter().enumerate() {
            if port.free_at > now || port.ready_at(extra_from) > now {
                continue;
            }
            let place = if port.has_control() || !port.has_data() && port.probe_at() <= now {
                (0, 0)
            } else if !port.has_data() {
                (u32::MAX, port.free_at.as_nanos())
            } else if !port.fragments.is_empty() {
                // Finishing one message before starting the next gets each across sooner.
                port.sending
            } else if let Some(next) = port.pulled.front().filter(|_| self.pulls_next(port)) {
                (
                    if self.pushes >= next.order.class.pushes() { 0 } else { u32::MAX - 1 },
                    next.number,
                )
            } else {
                port.outbox.front().map_or((0, 0), |next| (next.header.generation, next.number))
            };
            if self.uplink_bps.is_none() {
                return Some(at);
            } else if first.is_none_or(|(best, _)| place < best) {
                first = Some((place, at));
            }
        }
        first.map(|(_, at)| at)
    }

    #[inline]
    fn pulls_next(&self, port: &Port) -> bool {
        let shared = if self.uplink_bps.is_some() { self.pushes } else { usize::MAX };
        let is_due = |next: &Queued| port.pushes.min(shared) >= next.order.class.pushes();
        port.pulled.front().is_some_and(|next| !port.can_push() || is_due(next))
    }

    /// The ack that a port sends now. It is a probe too if one is due.
    pub(crate) fn ack(&mut self, now: SimTime, port: usize, pause: bool) -> Ack {
        let link = &mut self.ports[port];
        let probes = !link.has_data() && link.probe_at() <= now;
        let Some(Reliable { sender, receiver }) = &mut link.reliable else { return Ack::default() };
        (link.told_credit, link.told_pause) = (link.credit, pause);
        Ack {
            probe: if probes { sender.probe(now) } else { 0 },
            is_prompt: now - link.arrived_at
                <= SimDuration::on_wire(self.layout.mtu, link.rate_bps),
            pause,
            credit: link.credit,
            ..receiver.ack()
        }
    }

    pub(crate) fn send_ack(&mut self, now: SimTime, port: usize, ack: &Ack) -> Transmit {
        let header = Header { parallel: self.ports[port].parallel, ..Header::new(Kind::Ack, 0, 0) };
        let packet = Packet::new(header, postcard::to_allocvec(ack).unwrap_or_default().into());
        let transmit = unfragmented(port, Kind::Ack, packet, Mark::CLEAN, self.layout.mtu);
        self.depart(now, Numbered { transmit, sequence: None, is_first: true })
    }

    /// The header that the port's next message would have.
    #[inline]
    pub(crate) fn next_header(&self, port: usize, header: Header) -> Header {
        let Port { last_sent, parallel, .. } = self.ports[port];
        Header { sequence: last_sent.wrapping_add(1), parallel, ..header }
    }

    #[inline]
    pub(crate) fn number(&mut self, port: usize, header: Header) -> Header {
        let header = self.next_header(port, header);
        self.ports[port].last_sent = header.sequence;
        header
    }

    /// Takes the port's next message and numbers it. If there is none, the turn passes.
    #[inline]
    pub(crate) fn take(&mut self, now: SimTime, port: usize) -> Option<Queued> {
        let pulls = self.pulls_next(&self.ports[port]);
        let link = &mut self.ports[port];
        let has_data = link.has_data();
        let next =
            has_data.then(|| if pulls { link.next_pulled() } else { link.outbox.pop_front() });
        let Some(mut queued) = next.flatten() else {
            link.free_at = now + SimDuration::on_wire(self.layout.ip_bytes(), link.rate_bps);
            return None;
        };
        for pushes in [&mut link.pushes, &mut self.pushes] {
            *pushes = if pulls { 0 } else { pushes.saturating_add(1) };
        }
        if queued.message.is_empty() {
            return Some(queued);
        }
        queued.header = self.number(port, queued.header);
        queued.message.stamp(queued.header);
        let (link, Header { generation, sequence, .. }) = (&mut self.ports[port], queued.header);
        link.sending = (generation, queued.number);
        if link.reliable.is_some() {
            if link.history.len() >= link.most_history {
                link.history.pop_front();
            }
            link.history.push_back((sequence, generation, queued.order));
        }
        Some(queued)
    }

    /// Treats a numbered message as sent although it will not arrive, so that it comes back.
    pub(crate) fn keep_back(&mut self, now: SimTime, queued: Queued) {
        let link = &mut self.ports[queued.order.port];
        link.refused_at = Some(now);
        if let Some(Reliable { sender, .. }) = &mut link.reliable {
            sender.sent(now, queued.header.sequence, false, Repair::Requeue(Box::new(queued)));
        }
    }

    /// Sends the message that was numbered last, and gives its first packet. One that is not
    /// `tracked` is sent once, whatever becomes of it.
    #[inline]
    pub(crate) fn launch(
        &mut self,
        now: SimTime,
        port: usize,
        kind: Kind,
        (message, mark): (Packet, Mark),
        tracked: bool,
    ) -> Option<Transmit> {
        let plain_body = if kind == Kind::Data { self.layout.plain_bytes() } else { 0 };
        if message.body().len() <= self.layout.room() {
            let transmit = unfragmented(port, kind, message, mark, plain_body);
            let sequence = tracked.then_some(self.ports[port].last_sent);
            return Some(self.depart(now, Numbered { transmit, sequence, is_first: true }));
        }
        let track =
            |packet: Numbered| Numbered { sequence: packet.sequence.filter(|_| tracked), ..packet };
        let mut packets = self.cut(port, kind, message, mark, plain_body).into_iter().map(track);
        let first = packets.next();
        self.ports[port].fragments.extend(packets);
        first.map(|first| self.depart(now, first))
    }

    /// The message that was numbered last, as one packet or as fragments with a number each.
    fn cut(
        &mut self,
        port: usize,
        kind: Kind,
        message: Packet,
        mark: Mark,
        plain_body: usize,
    ) -> Vec<Numbered> {
        let (length, room) = (message.body().len(), self.layout.room());
        let last_sent = &mut self.ports[port].last_sent;
        if length <= room {
            let transmit = unfragmented(port, kind, message, mark, plain_body);
            return vec![Numbered { transmit, sequence: Some(*last_sent), is_first: true }];
        }
        let whole = Arc::new(message);
        let number = |(packet, start): (Packet, usize)| {
            *last_sent = last_sent.wrapping_add(u32::from(start > 0));
            let transmit = Transmit {
                ends_message: start + room >= length,
                whole: Some(whole.clone()),
                ..unfragmented(port, kind, packet, mark, plain_body.saturating_sub(start))
            };
            Numbered { transmit, sequence: Some(*last_sent), is_first: true }
        };
        fragments(&whole, room).zip((0..).step_by(room)).map(number).collect()
    }

    #[inline]
    fn depart(&mut self, now: SimTime, packet: Numbered) -> Transmit {
        let Numbered { transmit, sequence, is_first } = packet;
        let (link, bytes) = (&mut self.ports[transmit.port], IP_UDP_BYTES + transmit.packet.len());
        link.free_at = now + SimDuration::on_wire(bytes, link.rate_bps);
        if let Some(rate) = link.pace_bps {
            link.paced_until = now.max(link.paced_until) + SimDuration::on_wire(bytes, rate);
        }
        if let Some(rate) = self.uplink_bps {
            self.uplink_free_at = now + SimDuration::on_wire(bytes, rate);
        }
        if let Some((reliable, sequence)) = link.reliable.as_mut().zip(sequence) {
            reliable.sender.sent(now, sequence, is_first, Repair::Resend(transmit.clone()));
        }
        transmit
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
