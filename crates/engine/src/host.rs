//! One node in virtual time, with its cores and its outgoing links.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_node::{IP_UDP_BYTES, JobId, Node, Observer, Protocol, SimDuration, SimTime};
use tracing::{Span, info_span};

use crate::inbox::{Delivery, Inbox};
use crate::ledger::Ledger;
use crate::link::{OneWay, Shared};
use crate::outage::Outages;
use crate::{Happening, Record};

/// What passes between the schedule and a host for one turn, there and back.
#[derive(Default)]
pub(crate) struct Turn {
    pub(crate) until: SimTime,
    /// Packets for the host; on the way back, those that it sent.
    pub(crate) mail: Vec<Delivery>,
    pub(crate) records: Vec<Record>,
    pub(crate) next_event: SimTime,
    pub(crate) last_progress: SimTime,
    pub(crate) rank_gained: u64,
    pub(crate) just_finished: bool,
}

struct Outgoing {
    link: OneWay,
    to: usize,
    /// The port by which its packets enter that node.
    their_port: usize,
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
    links: Vec<Outgoing>,
    uplink: Option<Shared>,
    downlink: Option<Shared>,
    now: SimTime,
    inbox: Inbox,
    /// Packets that have crossed their link and wait for the shared downlink.
    in_downlink: VecDeque<Delivery>,
    jobs: BinaryHeap<Reverse<(SimTime, JobId)>>,
    timer: SimTime,
    packets_sent: u64,
    records: bool,
}

impl Host {
    pub(crate) fn new(
        protocol: &Arc<Protocol>,
        id: usize,
        weights: Stream,
        outages: &Outages,
        keep_decoded: bool,
        records: bool,
    ) -> Self {
        let (network, seed) = (protocol.network(), protocol.settings().seed);
        let outgoing = |&arc: &usize| Outgoing {
            link: OneWay::new(*network.link(arc), seed, arc, outages.of(network, arc)),
            to: network.head(arc),
            their_port: protocol
                .ports(network.head(arc))
                .partition_point(|&theirs| theirs < arc ^ 1),
        };
        let shared =
            |rate: Option<u64>| rate.map(|rate_bps| Shared { rate_bps, free_at: SimTime::ZERO });
        Self {
            id,
            protocol: protocol.clone(),
            node: Node::unobserved(protocol, id, weights),
            observer: Observer::new(protocol),
            span: info_span!("node", id = network.nodes[id].id),
            ledger: Ledger::new(protocol.clone(), id, keep_decoded),
            is_ignored: false,
            links: protocol.ports(id).iter().map(outgoing).collect(),
            uplink: shared(network.nodes[id].uplink_bps),
            downlink: shared(network.nodes[id].downlink_bps),
            now: SimTime::ZERO,
            inbox: Inbox::default(),
            in_downlink: VecDeque::new(),
            jobs: BinaryHeap::new(),
            timer: SimTime::ZERO,
            packets_sent: 0,
            records,
        }
    }

    /// Handles everything before the end of the turn.
    pub(crate) fn run(&mut self, turn: &mut Turn) {
        let standing = |ledger: &Ledger| {
            ledger
                .tally
                .receipt
                .as_ref()
                .map_or((0, false), |sink| (sink.rank, sink.finished_at.is_some()))
        };
        let _node = self.span.clone().entered();
        let before = standing(&self.ledger);
        turn.mail.drain(..).for_each(|packet| self.inbox.push(packet));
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
    }

    /// For real time: handles one instant, but starts no job, so that packets need not wait for one.
    pub(crate) fn step(&mut self, now: SimTime, turn: &mut Turn) {
        turn.mail.drain(..).for_each(|packet| self.inbox.push(packet));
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

    pub(crate) fn next_event(&self) -> SimTime {
        let queued = self.in_downlink.front().map_or(SimTime::NEVER, |packet| packet.at);
        let job = self.jobs.peek().map_or(SimTime::NEVER, |next| next.0.0);
        self.timer.min(self.inbox.next_arrival()).min(queued).min(job)
    }

    fn take_inputs(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(&Reverse((_, job))) = self.jobs.peek().filter(|next| next.0.0 <= now) {
            self.jobs.pop();
            self.node.handle_job_done(now, job);
        }
        while let Some(packet) = self.inbox.pop(now) {
            if self.downlink.is_some() {
                self.enter_downlink(packet, turn);
            } else {
                self.deliver(packet);
            }
        }
        while let Some(packet) = self.in_downlink.pop_front_if(|packet| packet.at <= now) {
            self.deliver(packet);
        }
        self.node.handle_timeout(now);
    }

    /// A downlink that keeps up adds no delay: it takes a packet in while the link brings it.
    fn enter_downlink(&mut self, mut arrival: Delivery, turn: &mut Turn) {
        let Some(downlink) = &mut self.downlink else { return };
        let link = self.protocol.network().link(self.protocol.ports(self.id)[arrival.port]);
        let is_queued = |other: &&Delivery| other.port == arrival.port && other.at > self.now;
        if self.in_downlink.len() > link.queue
            && self.in_downlink.iter().filter(is_queued).count() > link.queue
        {
            self.ledger.tally.links[arrival.port].downlink_drops += 1;
            return self.record(turn, || Happening::DownlinkFull { port: arrival.port });
        }
        let time_at = |rate| SimDuration::on_wire(IP_UDP_BYTES + arrival.packet.len(), rate);
        let alone = self.now + (time_at(downlink.rate_bps) - time_at(link.rate_bps));
        downlink.free_at = alone.max(downlink.free_at + time_at(downlink.rate_bps));
        arrival.at = downlink.free_at;
        self.in_downlink.push_back(arrival);
    }

    fn deliver(&mut self, Delivery { port, packet, mark, .. }: Delivery) {
        self.ledger.received(packet.len());
        let mark =
            self.observer.as_mut().map_or(mark, |observer| observer.arrived(port, &packet, mark));
        self.node.handle_packet(self.now, port, packet, mark);
    }

    fn act(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(job) = self.node.poll_job(now) {
            match (job.id, self.ledger.job(now, &job)) {
                (id, SimDuration::ZERO) => self.node.handle_job_done(now, id),
                (id, time) => self.jobs.push(Reverse((now + time, id))),
            }
        }
        self.send(turn);
    }

    fn send(&mut self, turn: &mut Turn) {
        let now = self.now;
        while let Some(mut sent) = self.node.poll_transmit(now) {
            self.observer.iter_mut().for_each(|observer| observer.sent(&mut sent));
            let Outgoing { ref mut link, to, their_port } = self.links[sent.port];
            let passage =
                link.send(now, IP_UDP_BYTES + sent.packet.len(), sent.kind, self.uplink.as_mut());
            self.ledger.sent(now, &sent, &passage);
            let arrival = passage.and_then(|passage| passage.arrival);
            self.record(turn, || Happening::Sent { transmit: sent.clone(), arrival });
            if let Ok(at) = arrival {
                let origin = (self.id as u32, self.packets_sent);
                turn.mail.push(Delivery {
                    at,
                    origin,
                    to,
                    port: their_port,
                    packet: sent.packet,
                    mark: sent.mark,
                });
            }
            self.packets_sent += 1;
        }
        while let Some(event) = self.node.poll_event() {
            self.record(turn, || Happening::Event(event.clone()));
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
