//! Puts messages on links, no faster than the links take them. With feedback, each link numbers
//! its packets and repairs its own losses, on its own timers.

mod congestion;
mod in_order;
mod port;
mod ports;
mod queued;
mod receiver;
mod sender;

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use self::in_order::{Received, filler};
pub(crate) use self::port::Port;
use self::port::{Numbered, Reliable};
use self::ports::Ports;
pub(crate) use self::queued::Queued;
pub(crate) use self::receiver::most_unacked;
use self::sender::Repair;
use crate::pick::Pick;
use crate::service::Service;
use crate::wire::{Ack, fragments};
use crate::{
    Description, HEADER_BYTES, Header, IP_UDP_BYTES, Kind, Layout, Mark, Packet, SimDuration,
    SimTime, Transmit,
};

/// Control packets that can wait for one link, past which the oldest are dropped.
const MOST_CONTROLS: usize = 4096;

/// Ports that are made on demand are given data only while fewer than this many have any.
const MOST_BUSY: usize = 8;

/// What the links can do now.
pub(crate) enum Departure {
    Packet(Transmit),
    /// It is this port's turn to send an ack.
    Ack(usize),
    /// It is this port's turn to start a message.
    Turn(usize),
}

pub(crate) struct Links {
    pub(crate) ports: Ports,
    /// Pushed messages whose ports need not exist yet, so that a burst to thousands stays cheap.
    staged: VecDeque<Queued>,
    service: Service,
    /// If the packets that have been sent least go first: the last one queued, and its copies so far.
    last_queued: Option<((u32, Pick), u16)>,
    layout: Layout,
    uplink_bps: Option<u64>,
    uplink_free_at: SimTime,
    /// Messages pushed on any port since the last pulled one.
    pushes: usize,
}

impl Links {
    pub(crate) fn new(description: &Arc<Description>, node: usize) -> Self {
        Self {
            ports: Ports::new(description, node),
            staged: VecDeque::new(),
            service: description.service,
            last_queued: None,
            layout: description.layout,
            uplink_bps: description.network.nodes[node].uplink_bps,
            uplink_free_at: SimTime::ZERO,
            pushes: 0,
        }
    }

    pub(crate) fn forget(&mut self, generation: u32) {
        self.ports.iter_mut().for_each(|port| port.forget(generation));
        self.staged.retain(|queued| queued.header.generation != generation);
    }

    /// Whether any message of a generation waits to be sent.
    pub(crate) fn holds(&self, generation: u32) -> bool {
        let queued = self.ports.awake().flat_map(|port| port.outbox.iter().chain(&port.pulled));
        self.staged.iter().chain(queued).any(|queued| queued.header.generation == generation)
    }

    /// Whether this or an earlier generation waits to be pushed to a peer that takes data.
    pub(crate) fn pushes(&self, generation: u32) -> bool {
        let open =
            self.ports.awake().filter(|port| port.is_open()).filter_map(|port| port.outbox.front());
        self.staged
            .front()
            .into_iter()
            .chain(open)
            .any(|queued| queued.header.generation <= generation)
    }

    #[inline]
    pub(crate) fn is_stream(&self) -> bool {
        self.service.is_stream()
    }

    /// Has every packet of a generation leave once before any leaves again.
    pub(crate) fn send_least_sent_first(&mut self) {
        self.last_queued = Some(((0, Pick::Any), 0));
    }

    #[inline]
    pub(crate) fn enqueue(&mut self, mut queued: Queued) {
        if let Some((last, copies)) = &mut self.last_queued {
            let packet = (queued.header.generation, queued.order.pick);
            *copies = if std::mem::replace(last, packet) == packet {
                copies.saturating_add(1)
            } else {
                0
            };
            queued.number |= u64::from(*copies) << Queued::COPY_SHIFT;
        }
        if self.ports.are_on_demand()
            && self.service == Service::BestEffort
            && !queued.order.is_pulled()
        {
            self.staged.push_back(queued);
        } else {
            self.ports[queued.order.port].enqueue(queued);
        }
    }

    fn unstage(&mut self) {
        let mut busy = self.ports.awake().filter(|port| port.has_data()).count();
        while let Some(queued) = self.staged.pop_front_if(|_| busy < MOST_BUSY) {
            let port = &mut self.ports[queued.order.port];
            busy += usize::from(!port.has_data());
            port.enqueue(queued);
        }
    }

    /// Takes a stream's packet, if one has come, and gives the next in order if that is there.
    pub(crate) fn in_order(&mut self, port: usize, arrived: Option<Received>) -> Option<Received> {
        self.ports[port].in_order.as_mut()?.next(arrived)
    }

    /// Queues a control message or a proof, whose body's first `plain_body` bytes hold no point.
    pub(crate) fn send_control(
        &mut self,
        port: usize,
        kind: Kind,
        mut message: Packet,
        plain_body: usize,
    ) {
        // A stream cannot drop what it has numbered.
        let link = &self.ports[port];
        if link.is_closed || self.is_stream() && link.controls.len() >= MOST_CONTROLS {
            return;
        }
        message.stamp(self.number(port, Header::new(kind, 0, 0)));
        let packets = self.cut(port, kind, message, Mark::CLEAN, plain_body);
        let controls = &mut self.ports[port].controls;
        if !self.service.is_stream() {
            controls.drain(..controls.len().saturating_sub(MOST_CONTROLS));
        }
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
                    let is_data = transmit.kind.is_bulk();
                    let queue = if is_data { &mut link.fragments } else { &mut link.controls };
                    queue.push_front(Numbered {
                        transmit,
                        sequence: Some(sequence),
                        is_first: false,
                    });
                }
            }
        }
        link.tidy();
    }

    /// Notes a numbered packet, and says whether it is new.
    #[inline]
    pub(crate) fn arrived(&mut self, now: SimTime, port: usize, header: Header) -> bool {
        let link = &mut self.ports[port];
        link.arrived_at = now;
        let is_urgent = !header.kind.is_bulk() && link.in_order.is_none();
        let reliable = link.reliable.as_mut();
        reliable.is_none_or(|reliable| reliable.receiver.arrived(header.sequence, is_urgent))
    }

    #[inline]
    pub(crate) fn is_pausing(&self, port: usize) -> bool {
        self.ports[port].told_pause
    }

    /// [`SimTime::NEVER`] if there is nothing to send.
    #[inline]
    pub(crate) fn next_departure(&self, extra_from: SimTime) -> SimTime {
        if extra_from < SimTime::NEVER {
            let ready = self.ports.iter().map(|port| port.ready_at(extra_from)).min();
            return ready.unwrap_or(SimTime::NEVER).max(self.uplink_free_at);
        }
        self.ports.first_ready(self.uplink_free_at)
    }

    #[inline]
    pub(crate) fn poll(&mut self, now: SimTime, extra_from: SimTime) -> Option<Departure> {
        if !self.staged.is_empty() {
            self.unstage();
        }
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
    fn first_in_line(&mut self, now: SimTime, extra_from: SimTime) -> Option<usize> {
        let (mut first, pushes) = (None, self.shared_pushes());
        let is_shared = self.uplink_bps.is_some();
        self.ports.visit_ready(now, extra_from, |port| {
            let place = if is_shared { port.place_in_line(now, pushes) } else { (0, 0) };
            if first.is_none_or(|(best, _)| place < best) {
                first = Some((place, port.number));
            }
            if place == (0, 0) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        first.map(|(_, port)| port)
    }

    /// Messages pushed since the last pulled one, if the ports compete for an uplink.
    #[inline]
    fn shared_pushes(&self) -> usize {
        if self.uplink_bps.is_some() { self.pushes } else { usize::MAX }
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
        let pulls = self.ports[port].pulls_next(self.shared_pushes());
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
        if link.reliable.is_some() && !queued.header.kind.is_routed() {
            if link.history.len() >= link.most_history {
                link.history.pop_front();
            }
            link.history.push_back((sequence, generation, queued.order));
        }
        Some(queued)
    }

    /// Treats a numbered message as sent although it will not arrive, so that it comes back. On a
    /// stream it is gone, and so is its number if nothing takes its place.
    pub(crate) fn keep_back(&mut self, now: SimTime, queued: Queued, is_withheld: bool) {
        let link = &mut self.ports[queued.order.port];
        link.refused_at = Some(now);
        if link.in_order.is_some() {
            link.last_sent = link.last_sent.wrapping_sub(is_withheld.into());
        } else if let Some(Reliable { sender, .. }) = &mut link.reliable {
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
        if message.body_len() <= self.layout.room() && (tracked || !self.is_stream()) {
            let transmit = unfragmented(port, kind, message, mark, plain_body);
            let sequence = tracked.then_some(self.ports[port].last_sent);
            return Some(self.depart(now, Numbered { transmit, sequence, is_first: true }));
        }
        let mut packets = self.cut(port, kind, message, mark, plain_body);
        if !tracked {
            let numbers: Vec<u32> =
                packets.iter_mut().filter_map(|packet| packet.sequence.take()).collect();
            let fill = |sequence| {
                let packet = filler(sequence, self.ports[port].parallel);
                let transmit = unfragmented(port, Kind::Feedback, packet, Mark::CLEAN, 0);
                Numbered { transmit, sequence: Some(sequence), is_first: true }
            };
            packets.extend(numbers.into_iter().filter(|_| self.is_stream()).map(fill));
        }
        let mut packets = packets.into_iter();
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
        let (length, room) = (message.body_len(), self.layout.room());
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
        if transmit.kind == Kind::Data {
            link.data_sent_at = link.free_at;
        }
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
