//! A node's end of one link.

use std::cmp::Ordering;
use std::collections::VecDeque;

use super::history::History;
use super::in_order::InOrder;
use super::queued::Queued;
use super::receiver::{Receiver, most_unacked};
use super::sender::Sender;
use crate::pick::{Class, Order};
use crate::service::Service;
use crate::wire::Reassembly;
use crate::{Description, Header, Packet, SimDuration, SimTime, Transmit};

/// One IP packet that has its number and waits for the link.
pub(super) struct Numbered {
    pub(super) transmit: Transmit,
    /// `None` if nobody waits for its ack.
    pub(super) sequence: Option<u32>,
    pub(super) is_first: bool,
    /// Whether it stands for the rest of its message too.
    pub(super) has_rest: bool,
}

impl Numbered {
    /// A packet that leaves for the first time.
    #[inline]
    pub(super) fn new(transmit: Transmit, sequence: Option<u32>) -> Self {
        Self { transmit, sequence, is_first: true, has_rest: false }
    }

    pub(super) fn again(transmit: Transmit, sequence: u32) -> Self {
        Self { transmit, sequence: Some(sequence), is_first: false, has_rest: false }
    }

    /// The next fragment, which stands for those after it.
    #[inline]
    pub(super) fn rest(&self) -> Option<Self> {
        (!self.transmit.ends_message).then(|| {
            let sequence = self.sequence.map(|sequence| sequence.wrapping_add(1));
            Self { has_rest: true, ..Self::new(self.transmit.later(1), sequence) }
        })
    }
}

/// The two halves of a link that repairs its losses.
pub(crate) struct Reliable {
    pub(crate) sender: Sender,
    pub(crate) receiver: Receiver,
}

pub(crate) struct Port {
    pub(super) number: usize,
    /// The arc that this node sends on. It receives on `arc ^ 1`.
    pub(crate) arc: usize,
    pub(crate) peer: usize,
    pub(crate) parallel: u8,
    pub(crate) sends_data: bool,
    pub(crate) receives_data: bool,
    /// Whether nothing at all is worth sending.
    pub(crate) is_closed: bool,
    /// The link's rate, or less if the node's uplink demands it.
    pub(crate) rate_bps: u64,
    /// The rate for data, if the peer's downlink demands a lower one, and when that allows more.
    pub(crate) pace_bps: Option<u64>,
    pub(super) paced_until: SimTime,
    /// `None` if packets are sent once.
    pub(crate) reliable: Option<Reliable>,
    /// `None` unless the link is a stream.
    pub(super) in_order: Option<InOrder>,

    /// Oldest generation first, and material before data.
    pub(crate) outbox: VecDeque<Queued>,
    /// What has been asked for outside the plan, by class and then in the order of asking.
    pub(crate) pulled: VecDeque<Queued>,
    /// Messages taken from the outbox since the last pulled one.
    pub(super) pushes: usize,
    pulls: usize,
    pub(super) controls: VecDeque<Numbered>,
    /// Lost data and the rest of the message being sent, and where that stood in line.
    pub(super) fragments: VecDeque<Numbered>,
    pub(super) sending: (u32, u64),
    pub(super) history: History,
    pub(crate) last_sent: u32,
    pub(super) free_at: SimTime,
    /// When the last packet of data had left.
    pub(super) data_sent_at: SimTime,

    /// The peer's credit: the first generation that may not be pushed yet.
    pub(crate) limit: u32,
    pub(super) is_paused: bool,
    /// This node's own credit, and the last that it has told of.
    pub(crate) credit: u32,
    pub(crate) told_credit: u32,
    pub(super) told_pause: bool,

    heard_at: SimTime,
    /// When a message last had to be replaced for another reason than loss.
    pub(crate) refused_at: Option<SimTime>,
    /// Whether the strategy wants to know when the peer is next heard.
    pub(crate) is_missed: bool,
    /// When the last numbered packet came.
    pub(super) arrived_at: SimTime,
    messages: Reassembly,
}

impl Port {
    pub(super) fn new(description: &Description, number: usize, arc: usize, parallel: u8) -> Self {
        let (network, layout, service) =
            (&description.network, &description.layout, description.service);
        let (link, node, peer) = (network.link(arc), network.tail(arc), network.head(arc));
        let repairs = service != Service::BestEffort;
        let rate_bps = link.rate_bps.min(network.nodes[node].uplink_bps.unwrap_or(u64::MAX));
        let pace_bps = network.nodes[peer].downlink_bps.filter(|&downlink| downlink < rate_bps);
        let packet_time =
            SimDuration::on_wire(layout.ip_bytes().min(layout.mtu), pace_bps.unwrap_or(rate_bps));
        Self {
            number,
            arc,
            peer,
            parallel,
            sends_data: network.carries_data(arc),
            receives_data: network.carries_data(arc ^ 1),
            is_closed: link.loss >= 1.0 && repairs,
            rate_bps,
            pace_bps,
            paced_until: SimTime::ZERO,
            in_order: service.is_stream().then(InOrder::default),
            reliable: repairs.then(|| Reliable {
                sender: Sender::new(
                    link,
                    packet_time,
                    most_unacked(description, arc),
                    description.shares_downlink(arc),
                    service.has_slow_start(),
                ),
                receiver: Receiver::new(link, most_unacked(description, arc ^ 1), layout.room()),
            }),
            outbox: VecDeque::new(),
            pulled: VecDeque::new(),
            pushes: 0,
            pulls: 0,
            controls: VecDeque::new(),
            fragments: VecDeque::new(),
            sending: (0, 0),
            history: History::new(description.cpus[peer].queue.saturating_add(1024).min(1 << 15)),
            last_sent: 0,
            free_at: SimTime::ZERO,
            data_sent_at: SimTime::ZERO,
            limit: u32::MAX,
            is_paused: false,
            credit: 0,
            told_credit: 0,
            told_pause: false,
            heard_at: SimTime::ZERO,
            refused_at: None,
            is_missed: false,
            arrived_at: SimTime::NEVER,
            messages: Reassembly::default(),
        }
    }

    /// Whether it differs from a new one in more than its numbering and its pace.
    pub(super) fn has_memory(&self) -> bool {
        self.reliable.is_some() || !self.messages.is_empty()
    }

    #[inline(always)]
    pub(crate) fn enqueue(&mut self, queued: Queued) {
        let is_last = self.outbox.back().is_none_or(|last| last.place() <= queued.place());
        if is_last && !queued.order.is_pulled() {
            self.outbox.push_back(queued);
        } else {
            self.insert(queued);
        }
    }

    #[inline(never)]
    fn insert(&mut self, queued: Queued) {
        if queued.order.is_pulled() {
            let at = self.pulled.partition_point(|other| other.order.class <= queued.order.class);
            self.pulled.insert(at, queued);
        } else {
            let at = self.outbox.partition_point(|other| other.place() <= queued.place());
            self.outbox.insert(at, queued);
        }
    }

    /// The header that its next message would have.
    #[inline]
    pub(super) fn next_header(&self, header: Header) -> Header {
        Header { sequence: self.last_sent.wrapping_add(1), parallel: self.parallel, ..header }
    }

    #[inline]
    pub(super) fn number(&mut self, header: Header) -> Header {
        let header = self.next_header(header);
        self.last_sent = header.sequence;
        header
    }

    /// Once all is acknowledged and nothing waits, its queues need no room.
    pub(super) fn tidy(&mut self) {
        let Some(Reliable { sender, .. }) = &mut self.reliable else { return };
        if sender.is_idle() && self.outbox.is_empty() && self.fragments.is_empty() {
            sender.tidy();
            self.outbox.shrink_to_fit();
            self.pulled.shrink_to_fit();
            self.controls.shrink_to_fit();
            self.fragments.shrink_to_fit();
        }
    }

    /// Takes a fragment.
    pub(super) fn reassemble(
        &mut self,
        header: Header,
        packet: Packet,
        most: usize,
    ) -> Option<Packet> {
        if self.reliable.is_none() {
            self.messages.keep_only(header);
        }
        self.messages.push(header, packet, most)
    }

    /// Whether its next message is a pulled one, when all ports have pushed so many since the last.
    #[inline]
    pub(super) fn pulls_next(&self, pushes: usize) -> bool {
        let is_due = |next: &Queued| self.pushes.min(pushes) >= next.order.class.pushes();
        self.pulled.front().is_some_and(|next| !self.can_push() || is_due(next))
    }

    /// Of the ports that are ready for a shared uplink, the one with the least goes first.
    #[inline]
    pub(super) fn place_in_line(&self, now: SimTime, pushes: usize) -> (u32, u64) {
        if self.has_control() || !self.has_data() && self.probe_at() <= now {
            (0, 0)
        } else if !self.has_data() {
            (u32::MAX, self.free_at.as_nanos())
        } else if self.in_order.is_some() {
            // Streams take turns by packet, as parallel connections do.
            (1, self.data_sent_at.as_nanos())
        } else if !self.fragments.is_empty() {
            // Finishing one message before starting the next gets each across sooner.
            self.sending
        } else if let Some(next) = self.pulled.front().filter(|_| self.pulls_next(pushes)) {
            (if pushes >= next.order.class.pushes() { 0 } else { u32::MAX - 1 }, next.number)
        } else {
            self.outbox.front().map_or((0, 0), |next| (next.header.generation, next.number))
        }
    }

    /// Puts the next pulled message first. Trees go before floods, but not so as to stop them.
    #[inline(never)]
    pub(super) fn choose_pulled(&mut self) {
        const TURNS_PER_FLOOD: usize = 4;
        self.pulls += 1;
        let flood = self.pulled.partition_point(|queued| queued.order.class < Class::Flooded);
        if self.pulls.is_multiple_of(TURNS_PER_FLOOD)
            && let Some(flooded) = self.pulled.remove(flood)
        {
            self.pulled.push_front(flooded);
        }
    }

    /// A generation's place in the outbox.
    pub(crate) fn queued(&self, generation: u32) -> std::ops::Range<usize> {
        let start = self.outbox.partition_point(|queued| queued.header.generation < generation);
        start..self.outbox.partition_point(|queued| queued.header.generation <= generation)
    }

    #[inline]
    pub(crate) fn has_queued(&self, generation: u32) -> bool {
        self.outbox.front().is_some_and(|first| match first.header.generation.cmp(&generation) {
            Ordering::Less => !self.queued(generation).is_empty(),
            first => first.is_eq(),
        })
    }

    /// Takes back what is to be pushed of a generation.
    pub(crate) fn withdraw(&mut self, generation: u32) {
        self.outbox.drain(self.queued(generation));
    }

    /// Takes back all that is to be pushed, and sends none of it again if it is lost, unless a
    /// stream has numbered it.
    pub(crate) fn withdraw_all(&mut self) {
        self.outbox.clear();
        if self.in_order.is_some() {
            return;
        }
        let is_pushed = |transmit: &Transmit| {
            let first = |header: Header| header.sequence.wrapping_sub(header.fragment.into());
            transmit.packet.header().is_some_and(|header| self.history.is_pushed(first(header)))
        };
        self.fragments.retain(|packet| !is_pushed(&packet.transmit));
        self.reliable.iter_mut().for_each(|reliable| reliable.sender.abandon(is_pushed));
    }

    /// Notes that something has come from the peer. If it had been silent, it is worth probing,
    /// and this says so.
    #[inline]
    pub(super) fn heard(&mut self, now: SimTime) -> bool {
        let silence = now - std::mem::replace(&mut self.heard_at, now);
        let Some(Reliable { sender, .. }) = &mut self.reliable else { return false };
        let is_back = !sender.is_idle() && silence > sender.round_trip() * 4;
        if is_back {
            sender.reset_backoff();
        }
        is_back
    }

    pub(super) fn forget(&mut self, generation: u32) {
        self.withdraw(generation);
        self.pulled.retain(|queued| queued.header.generation != generation);
    }

    /// The generation and order of a recent message. Each is given once.
    pub(crate) fn recall(&mut self, sequence: u32) -> Option<(u32, Order)> {
        self.history.recall(sequence)
    }

    pub(crate) fn round_trip(&self) -> SimDuration {
        self.reliable.as_ref().map_or(SimDuration::ZERO, |reliable| reliable.sender.round_trip())
    }

    /// Whether its packets have been getting across, and none has had to be replaced of late.
    pub(crate) fn is_sound(&self, now: SimTime, of_late: SimDuration) -> bool {
        self.reliable.as_ref().is_some_and(|reliable| reliable.sender.is_sound(now))
            && self.refused_at.is_none_or(|at| now - at > of_late)
    }

    /// Has an ack leave as soon as the link is free.
    pub(crate) fn ack_soon(&mut self) {
        self.reliable.iter_mut().for_each(|reliable| reliable.receiver.ack_soon());
    }

    /// Whether the peer takes new data at all.
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        !self.is_paused && self.reliable.as_ref().is_none_or(|reliable| reliable.sender.is_open())
    }

    #[inline]
    pub(super) fn can_push(&self) -> bool {
        self.outbox.front().is_some_and(|next| next.header.generation < self.limit)
    }

    #[inline]
    pub(super) fn has_data(&self) -> bool {
        (!self.fragments.is_empty() || self.can_push() || !self.pulled.is_empty()) && self.is_open()
    }

    #[inline]
    pub(super) fn has_spares(&self) -> bool {
        !self.is_paused && self.reliable.as_ref().is_some_and(|both| both.sender.has_spares())
    }

    #[inline]
    pub(super) fn has_control(&self) -> bool {
        let Some(Reliable { sender, receiver }) = &self.reliable else {
            return !self.controls.is_empty();
        };
        receiver.is_ack_due() || !self.controls.is_empty() && sender.is_open()
    }

    /// When to ask the peer for an ack, if it has nothing to send.
    #[inline]
    pub(super) fn probe_at(&self) -> SimTime {
        let waits = || self.outbox.len() + self.pulled.len() + self.fragments.len() > 0;
        match &self.reliable {
            _ if self.has_spares() => SimTime::NEVER,
            Some(Reliable { sender, .. }) if !sender.is_idle() || waits() => sender.probe_at(),
            _ => SimTime::NEVER,
        }
    }

    /// When it can next send. From `extra_from`, there is something to send whenever it is free.
    #[inline(always)]
    pub(super) fn ready_at(&self, extra_from: SimTime) -> SimTime {
        if self.is_closed {
            SimTime::NEVER
        } else if self.has_control() {
            self.free_at
        } else if self.has_data() || self.has_spares() {
            self.free_at.max(self.paced_until)
        } else {
            let takes_extra = self.sends_data && (self.in_order.is_none() || self.is_open());
            let extra_from = if takes_extra { extra_from } else { SimTime::NEVER };
            self.probe_at().min(extra_from).max(self.free_at)
        }
    }
}
