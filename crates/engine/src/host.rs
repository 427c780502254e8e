//! One node in virtual time, with its cores and its outgoing links.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_node::{
    Event, IP_UDP_BYTES, JobId, Kind, Node, Observer, Protocol, SimDuration, SimTime,
};
use tracing::{Span, info_span};

use crate::downlink::Downlink;
use crate::drain::Activity;
use crate::inbox::{Delivery, Inbox};
use crate::ledger::Ledger;
use crate::outage::Outages;
use crate::outgoing::Outgoing;
use crate::{Happening, Record, port};

/// What passes between the schedule and a host for one turn, there and back.
#[derive(Default)]
pub(crate) struct Turn {
    pub(crate) until: SimTime,
    /// Whether the run is over, and only what is still on its way counts.
    pub(crate) is_draining: bool,
    /// The packets that the host has sent. In real time, those for it come in here too.
    pub(crate) mail: Vec<Delivery>,
    /// In virtual time, the packets for the host.
    pub(crate) post: Vec<Delivery>,
    pub(crate) records: Vec<Record>,
    pub(crate) next_event: SimTime,
    pub(crate) last_progress: SimTime,
    pub(crate) active_until: SimTime,
    pub(crate) rank_gained: u64,
    pub(crate) just_finished: bool,
}

pub(crate) struct Host {
    id: usize,
    protocol: Arc<Protocol>,
    pub(crate) node: Node,
    pub(crate) observer: Option<Observer>,
    pub(crate) span: Span,
    pub(crate) ledger: Ledger,
    /// Whether its rank is left out of the run's progress.
    pub(crate) is_ignored: bool,
    pub(crate) activity: Activity,
    links: Outgoing,
    downlink: Option<Downlink>,
    now: SimTime,
    inbox: Inbox,
    jobs: BinaryHeap<Reverse<(SimTime, JobId)>>,
    timer: SimTime,
    packets_sent: u32,
    records: bool,
}

impl Host {
    pub(crate) fn new(
        protocol: &Arc<Protocol>,
        id: usize,
        weights: Stream,
        outages: &Arc<Outages>,
        keep_decoded: bool,
        records: bool,
    ) -> Self {
        let network = protocol.network();
        Self {
            id,
            protocol: protocol.clone(),
            node: Node::unobserved(protocol, id, weights),
            observer: Observer::new(protocol),
            span: info_span!("node", id = network.nodes[id].id),
            ledger: Ledger::new(protocol.clone(), id, keep_decoded),
            is_ignored: false,
            activity: Activity::default(),
            links: Outgoing::new(protocol, id, outages),
            downlink: network.nodes[id].downlink_bps.map(Downlink::new),
            now: SimTime::ZERO,
            inbox: Inbox::default(),
            jobs: BinaryHeap::new(),
            timer: SimTime::ZERO,
            packets_sent: 0,
            records,
        }
    }

    /// Handles everything before the end of the turn.
    #[inline(never)]
    pub(crate) fn run(&mut self, turn: &mut Turn) {
        let standing = |ledger: &Ledger| {
            ledger
                .tally
                .receipt
                .as_ref()
                .map_or((0, false), |sink| (sink.rank, sink.finished_at.is_some()))
        };
        let _node = self.span.clone().entered();
        self.ledger.is_draining = turn.is_draining;
        self.records &= !turn.is_draining;
        let before = standing(&self.ledger);
        self.inbox.receive(&mut turn.post);
        turn.next_event = loop {
            let next = self.next_event();
            if next >= turn.until {
                break next;
            }
            assert!(next >= self.now, "time went back");
            self.now = next;
            self.take_inputs(turn);
            self.act(turn);
        };
        let after = standing(&self.ledger);
        turn.rank_gained = if self.is_ignored { 0 } else { after.0 - before.0 };
        turn.just_finished = after.1 && !before.1;
        turn.last_progress = self.ledger.last_progress;
        turn.active_until = self.activity.until();
        self.links.drop_idle(self.now);
        self.inbox.tidy();
    }

    /// For real time: handles one instant, but starts no job, so that packets need not wait for one.
    pub(crate) fn step(&mut self, now: SimTime, turn: &mut Turn) {
        self.inbox.receive(&mut turn.mail);
        self.now = now;
        self.take_inputs(turn);
        self.send(turn);
    }

    /// For real time: does a job's work if there is one, and then asks `ends` when it is done.
    pub(crate) fn work(&mut self, turn: &mut Turn, ends: impl FnOnce() -> SimTime) -> bool {
        let job = self.node.poll_job(self.now);
        let started = job.map(|job| (job.id, self.ledger.job(self.now, &job)));
        self.jobs.extend(started.map(|(id, _)| Reverse((ends(), id))));
        self.send(turn);
        started.is_some()
    }

    #[inline]
    pub(crate) fn next_event(&self) -> SimTime {
        let queued = self.downlink.as_ref().map_or(SimTime::NEVER, Downlink::next_arrival);
        let job = self.jobs.peek().map_or(SimTime::NEVER, |next| next.0.0);
        self.timer.min(self.inbox.next_arrival()).min(queued).min(job)
    }

    #[inline(always)]
    fn take_inputs(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(&Reverse((_, job))) = self.jobs.peek().filter(|next| next.0.0 <= now) {
            self.jobs.pop();
            self.node.handle_job_done(now, job);
        }
        if self.downlink.is_some() {
            self.pass_downlink(turn);
        }
        while let Some(packet) = self.inbox.pop(now) {
            self.deliver(packet);
        }
        self.node.handle_timeout(now);
    }

    #[inline(never)]
    fn pass_downlink(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(packet) = self.inbox.pop(now) {
            self.enter_downlink(packet, turn);
        }
        while let Some(packet) = self.downlink.as_mut().and_then(|downlink| downlink.pop(now)) {
            self.deliver(packet);
        }
    }

    fn enter_downlink(&mut self, packet: Delivery, turn: &mut Turn) {
        let Some(downlink) = &mut self.downlink else { return };
        let (port, from) = (packet.port as usize, packet.origin.0 as usize);
        let link = self.protocol.network().link(port::arc(&self.protocol, self.id, port));
        let is_data = packet.packet.header().is_some_and(|header| header.kind == Kind::Data);
        match downlink.push(self.now, link, packet) {
            Some(at) if is_data => self.activity.data(from, self.id, at),
            Some(_) => {}
            None => {
                self.ledger.downlink_full(port);
                self.record(turn, || Happening::DownlinkFull { port });
            }
        }
    }

    #[inline(always)]
    fn deliver(&mut self, Delivery { port, packet, mark, .. }: Delivery) {
        let port = port as usize;
        self.ledger.received(port, &packet);
        let mark =
            self.observer.as_mut().map_or(mark, |observer| observer.arrived(port, &packet, mark));
        self.node.handle_packet(self.now, port, packet, mark);
    }

    fn act(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(job) = self.node.poll_job(now) {
            match (job.id, self.ledger.job(now, &job)) {
                (id, SimDuration::ZERO) => self.node.handle_job_done(now, id),
                (id, time) => {
                    self.activity.job(time);
                    self.jobs.push(Reverse((now + time, id)));
                }
            }
        }
        self.send(turn);
    }

    #[inline(always)]
    fn send(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(mut sent) = self.node.poll_transmit(now) {
            self.observer.iter_mut().for_each(|observer| observer.sent(&mut sent));
            let (to, their_port) = self.links.far_end(sent.port);
            let (network, bytes) = (self.protocol.network(), IP_UDP_BYTES + sent.packet.len());
            let passage = self.links.send(network, now, sent.port, bytes, sent.kind);
            self.ledger.sent(now, &sent, &passage);
            let arrival = passage.and_then(|passage| passage.arrival);
            self.record(turn, || Happening::Sent { transmit: sent.clone(), arrival });
            if sent.kind == Kind::Data {
                self.activity.data(self.id, to, arrival.unwrap_or(now));
            }
            if let Ok(at) = arrival {
                let origin = (self.id as u32, self.packets_sent);
                turn.mail.push(Delivery {
                    at,
                    origin,
                    to: to as u32,
                    port: their_port as u32,
                    packet: sent.packet,
                    mark: sent.mark,
                });
            }
            self.packets_sent = self.packets_sent.wrapping_add(1);
        }
        while let Some(event) = self.node.poll_event() {
            self.record(turn, || Happening::Event(event.clone()));
            if let Event::Accepted { port, .. } | Event::Dropped { port, message: Some(_), .. } =
                event
            {
                self.activity.data(self.links.far_end(port).0, self.id, now);
            }
            self.ledger.event(now, event);
        }
        self.timer = self.node.poll_timeout().map_or(SimTime::NEVER, |timer| timer.max(now));
    }

    fn record(&self, turn: &mut Turn, what: impl FnOnce() -> Happening) {
        if self.records {
            turn.records.push(Record { at: self.now, node: self.id, what: what() });
        }
    }
}
