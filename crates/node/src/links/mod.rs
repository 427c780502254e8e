//! Puts messages on links, no faster than the links take them. With feedback, each link numbers
//! its packets and repairs its own losses, on its own timers.

mod congestion;
mod flights;
mod history;
mod in_order;
mod port;
mod ports;
mod queued;
mod receiver;
mod sender;

use std::collections::VecDeque;
use std::iter::successors;
use std::ops::ControlFlow;
use std::sync::Arc;

use self::flights::Repair;
use self::in_order::{Received, filler};
pub(crate) use self::port::Port;
use self::port::{Numbered, Reliable};
use self::ports::Ports;
pub(crate) use self::queued::Queued;
pub(crate) use self::receiver::most_unacked;
use crate::pick::Pick;
use crate::service::Service;
use crate::wire::Ack;
use crate::{
    Description, Header, IP_UDP_BYTES, Kind, Layout, Mark, Packet, SimDuration, SimTime, Transmit,
};

/// Control packets that can wait for one link, past which the oldest are dropped.
const MOST_CONTROLS: usize = 4096;

/// Ports that are made on demand are given data only while fewer than this many have any.
const MOST_BUSY: usize = 8;

/// What a port does with its turn.
pub(crate) enum Departure {
    /// It sends a control packet, a further fragment, or a packet that was lost.
    Numbered,
    Ack,
    /// It starts a message.
    Turn,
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

    #[inline(always)]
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

    #[inline(never)]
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
        let first = self.cut(port, kind, (message, Mark::CLEAN), plain_body);
        let packets = successors(Some(first), Numbered::rest);
        let controls = &mut self.ports[port].controls;
        if !self.service.is_stream() {
            controls.drain(..controls.len().saturating_sub(MOST_CONTROLS));
        }
        controls.extend(packets.map(|packet| Numbered { has_rest: false, ..packet }));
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
                    queue.push_front(Numbered::again(transmit, sequence));
                }
            }
        }
        link.tidy();
    }

    /// Notes that something has come by a port, and says whether the strategy wanted to know.
    #[inline(always)]
    pub(crate) fn heard(&mut self, now: SimTime, port: usize) -> bool {
        let link = self.ports.quietly(port);
        let was_missed = std::mem::take(&mut link.is_missed);
        if link.heard(now) {
            self.ports.wake(port);
        }
        was_missed
    }

    /// Takes a packet, and gives the whole message once it is there.
    #[inline(always)]
    pub(crate) fn reassemble(
        &mut self,
        port: usize,
        (header, packet): (Header, Packet),
        most: usize,
    ) -> Option<Packet> {
        match header.fragments {
            1 => Some(packet),
            _ => self.ports.quietly(port).reassemble(header, packet, most),
        }
    }

    /// Notes a numbered packet, and says whether it is new.
    #[inline(always)]
    pub(crate) fn arrived(&mut self, now: SimTime, port: usize, header: Header) -> bool {
        let link = self.ports.quietly(port);
        link.arrived_at = now;
        let is_urgent = !header.kind.is_bulk() && link.in_order.is_none();
        let Some(Reliable { receiver, .. }) = &mut link.reliable else { return true };
        let is_new = receiver.arrived(header.sequence, is_urgent);
        if receiver.is_ack_due() {
            self.ports.wake(port);
        }
        is_new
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

    /// Whether it is known, without a look at the ports, that nothing can leave now.
    #[inline(always)]
    pub(crate) fn is_quiet(&self, now: SimTime) -> bool {
        self.staged.is_empty() && self.uplink_free_at.max(self.ports.quiet_until()) > now
    }

    /// The port that is to send now, and what.
    #[inline(always)]
    pub(crate) fn poll(&mut self, now: SimTime, extra_from: SimTime) -> Option<(usize, Departure)> {
        if !self.staged.is_empty() {
            self.unstage();
        }
        if self.uplink_free_at > now {
            return None;
        }
        let port = self.first_in_line(now, extra_from)?;
        let link = &self.ports[port];
        let is_idle = !link.has_control() && !link.has_data();
        let is_ack_due = link.reliable.as_ref().is_some_and(|both| both.receiver.is_ack_due());
        let departure = if is_ack_due || is_idle && link.probe_at() <= now {
            Departure::Ack
        } else if link.has_control() || !link.fragments.is_empty() || is_idle && link.has_spares() {
            Departure::Numbered
        } else {
            Departure::Turn
        };
        Some((port, departure))
    }

    /// Sends the port's next packet of those that have their numbers.
    #[inline(never)]
    pub(crate) fn send_numbered(&mut self, now: SimTime, port: usize) -> Option<Transmit> {
        let link = &mut self.ports[port];
        let packet = if link.has_control() {
            link.controls.pop_front()?
        } else if !link.has_data() && link.has_spares() {
            let (sequence, transmit) = link.reliable.as_mut()?.sender.spare()?;
            Numbered::again(transmit, sequence)
        } else {
            let first = link.fragments.front_mut()?;
            match first.has_rest.then(|| first.rest()).flatten() {
                Some(rest) => std::mem::replace(first, rest),
                None => link.fragments.pop_front()?,
            }
        };
        Some(self.depart(now, packet))
    }

    /// The port that sends next, if any can now.
    #[inline(always)]
    fn first_in_line(&mut self, now: SimTime, extra_from: SimTime) -> Option<usize> {
        if extra_from < SimTime::NEVER || self.uplink_bps.is_some() {
            return self.first_of_rivals(now, extra_from);
        }
        let mut first = None;
        self.ports.visit_ready(now, SimTime::NEVER, |port| {
            first = Some(port.number);
            ControlFlow::Break(())
        });
        first
    }

    #[inline(never)]
    fn first_of_rivals(&mut self, now: SimTime, extra_from: SimTime) -> Option<usize> {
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
        let (message, mtu) = ((packet, Mark::CLEAN), self.layout.mtu);
        let transmit = Transmit::first(port, Kind::Ack, message, mtu, usize::MAX);
        self.depart(now, Numbered::new(transmit, None))
    }

    /// The header that the port's next message would have.
    #[inline]
    pub(crate) fn next_header(&self, port: usize, header: Header) -> Header {
        self.ports[port].next_header(header)
    }

    #[inline]
    pub(crate) fn number(&mut self, port: usize, header: Header) -> Header {
        self.ports[port].number(header)
    }

    /// Takes the port's next message and numbers it. If there is none, the turn passes.
    #[inline(always)]
    pub(crate) fn take(&mut self, now: SimTime, port: usize) -> Option<Queued> {
        let pushes = self.shared_pushes();
        let link = &mut self.ports[port];
        let pulls = link.pulls_next(pushes);
        if !link.has_data() || !pulls && link.outbox.is_empty() {
            link.free_at = now + SimDuration::on_wire(self.layout.ip_bytes(), link.rate_bps);
            return None;
        } else if pulls {
            link.choose_pulled();
        }
        let queue = if pulls { &mut link.pulled } else { &mut link.outbox };
        let Queued { order, mut header, number, mut message, mark, piece } = queue.pop_front()?;
        for pushes in [&mut link.pushes, &mut self.pushes] {
            *pushes = if pulls { 0 } else { pushes.saturating_add(1) };
        }
        if !message.is_empty() {
            header = link.number(header);
            message.stamp(header);
            link.sending = (header.generation, number);
            if link.reliable.is_some() && !header.kind.is_routed() {
                link.history.push(header.sequence, header.generation, &order);
            }
        }
        Some(Queued { order, header, number, message, mark, piece })
    }

    /// Treats a numbered message as sent although it will not arrive, so that it comes back. On a
    /// stream it is gone, and so is its number if nothing takes its place.
    pub(crate) fn keep_back(&mut self, now: SimTime, queued: Queued, is_withheld: bool) {
        let link = &mut self.ports[queued.order.port];
        link.refused_at = Some(now);
        if link.in_order.is_some() {
            link.last_sent = link.last_sent.wrapping_sub(is_withheld.into());
        } else if let Some(Reliable { sender, .. }) = &mut link.reliable {
            sender.kept_back(now, queued);
        }
    }

    /// Sends the message that was numbered last, and gives its first packet. One that is not
    /// `tracked` is sent once, whatever becomes of it.
    #[inline(always)]
    pub(crate) fn launch(
        &mut self,
        now: SimTime,
        port: usize,
        kind: Kind,
        (message, mark): (Packet, Mark),
        tracked: bool,
    ) -> Option<Transmit> {
        let plain_body = if kind == Kind::Data { self.layout.plain_bytes() } else { 0 };
        let first = self.cut(port, kind, (message, mark), plain_body);
        if !tracked {
            return Some(self.launch_untracked(now, first));
        } else if let Some(rest) = first.rest() {
            self.ports[port].fragments.push_back(rest);
        }
        Some(self.depart(now, first))
    }

    /// A stream must still bring something under each number.
    #[cold]
    fn launch_untracked(&mut self, now: SimTime, first: Numbered) -> Transmit {
        let (port, is_stream) = (first.transmit.port, self.is_stream());
        let (link, room) = (&mut self.ports[port], self.layout.room());
        let rest = Vec::from_iter(successors(first.rest(), Numbered::rest));
        let numbers = [&first].into_iter().chain(&rest).filter_map(|packet| packet.sequence);
        let fill = |sequence| {
            let packet = (filler(sequence, link.parallel), Mark::CLEAN);
            Numbered::new(Transmit::first(port, Kind::Feedback, packet, 0, room), Some(sequence))
        };
        let fillers = Vec::from_iter(numbers.filter(|_| is_stream).map(fill));
        let untracked = |packet: Numbered| Numbered::new(packet.transmit, None);
        link.fragments.extend(rest.into_iter().map(untracked).chain(fillers));
        self.depart(now, untracked(first))
    }

    /// The first packet of the message that was numbered last. Further ones take a number each.
    #[inline(always)]
    fn cut(&mut self, port: usize, kind: Kind, message: (Packet, Mark), plain: usize) -> Numbered {
        let (room, sequence) = (self.layout.room(), self.ports[port].last_sent);
        let transmit = Transmit::first(port, kind, message, plain, room);
        if !transmit.ends_message {
            let further = (transmit.message_bytes - 1) / room as u32;
            self.ports[port].last_sent = sequence.wrapping_add(further);
        }
        Numbered::new(transmit, Some(sequence))
    }

    #[inline(always)]
    fn depart(&mut self, now: SimTime, packet: Numbered) -> Transmit {
        let Numbered { transmit, sequence, is_first, .. } = packet;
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
            reliable.sender.sent(now, sequence, is_first, &transmit);
        }
        transmit
    }
}
