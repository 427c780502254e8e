//! Counts what one node does, and folds it into that node's hash chain.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::Op;
use morpho_node::{
    Confirmation, DropReason, Event, IP_UDP_BYTES, Job, Kind, Packet, Protocol, SimDuration,
    SimTime, Task, Transmit,
};
use sha2::{Digest, Sha256};
use tracing::level_filters::LevelFilter;
use tracing::{Level, debug, info, info_span, trace};

use crate::duplicates::Duplicates;
use crate::link::Passage;
use crate::timeline::Recorder;
use crate::{LinkDrop, Receipt, port};

/// An amount of traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// IP packets.
    pub packets: u64,
    /// Their size, IP and UDP headers included.
    pub bytes: u64,
}

impl Traffic {
    fn add(&mut self, bytes: usize) {
        self.packets += 1;
        self.bytes += bytes as u64;
    }
}

/// What a node put on one of its ports.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkTally {
    /// Data packets, and rows that sinks fetch.
    pub data: Traffic,
    /// Per-generation material.
    pub material: Traffic,
    /// Reports, proofs, and the messages between sinks and sources.
    pub feedback: Traffic,
    /// Polluted data packets.
    pub polluted: Traffic,
    /// Packets that did not get across, by reason.
    pub drops: BTreeMap<LinkDrop, u64>,
    /// Time spent transmitting.
    pub busy: SimDuration,
    /// Packets *from* this port that found the node's shared downlink full.
    pub downlink_drops: u64,
}

/// The pollution that one node made and met, counted in whole messages.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PollutionTally {
    /// Messages that its attacks made.
    pub injected: u64,
    /// Polluted messages that it took into its buffer.
    pub accepted: u64,
    /// Polluted messages that it found to be bad.
    pub rejected: u64,
    /// Clean messages that it found to be bad.
    pub honest_rejected: u64,
    /// Polluted messages that it sent, its own or not.
    pub sent: u64,
    /// The links that their pollution had crossed, summed.
    pub total_hops: u64,
    /// The most links that any had crossed.
    pub most_hops: u16,
    /// When it first injected one.
    pub first_injection: Option<SimTime>,
    /// When it first rejected a polluted one, or found a generation's tag false.
    pub first_rejection: Option<SimTime>,
    /// The nodes against which it holds proof.
    pub convicted: Vec<usize>,
    /// Each job's time in picoseconds, times the share of its packets that were polluted.
    pub wasted_picos: u128,
}

/// One node's part in confirming the tags of generations.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ConfirmationTally {
    /// Generations whose tags it found true.
    pub confirmed: u64,
    /// How long it had held them, in all.
    pub total_wait: SimDuration,
    /// The longest that it had held one.
    pub longest_wait: SimDuration,
    /// Copies of generations that it found false.
    pub denials: u64,
    /// Generations that it fetched along a path.
    pub fetched: u64,
    /// Paths that it gave up.
    pub failed_paths: u64,
    /// What it sent or passed on of the messages between sinks and sources.
    pub exchange: Traffic,
    /// The same of fetched rows.
    pub rows: Traffic,
}

/// Everything measured at one node.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NodeTally {
    /// What it sent.
    pub sent: Traffic,
    /// What reached it.
    pub received: Traffic,
    /// The same, with what reached it while the network drained after the run.
    pub received_in_all: Traffic,
    /// Whole data messages that it received and did not need, in the run or as the network drained.
    pub duplicates: u64,
    /// The largest IP packet that it sent.
    pub largest_bytes: usize,
    /// Messages that it dropped, by reason.
    pub drops: BTreeMap<DropReason, u64>,
    /// CPU time in picoseconds, by task and operation.
    pub cpu_picos: BTreeMap<(Task, Op), u128>,
    /// The pollution that it made and met.
    pub pollution: PollutionTally,
    /// One entry per port or, in a complete network, one for all of them.
    pub links: Vec<LinkTally>,
    /// What it decoded, if it is a sink.
    pub receipt: Option<Receipt>,
    /// Its part in confirming, if generations have tags.
    pub confirmation: Option<Box<ConfirmationTally>>,
}

pub(crate) struct Ledger {
    protocol: Arc<Protocol>,
    node: usize,
    pub(crate) tally: NodeTally,
    /// When the node last gained something new, or until when it has hope of an answer.
    pub(crate) last_progress: SimTime,
    /// Whether the run is over, so that only what it receives still counts.
    pub(crate) is_draining: bool,
    pub(crate) recorder: Option<Recorder>,
    duplicates: Duplicates,
    /// What enters the tally's map at the end, as a short list is quicker to search.
    cpu_picos: Vec<((Task, Op), u128)>,
    is_source: bool,
    /// What a data message's payload takes.
    payload_bytes: usize,
    chain: Sha256,
    /// What is still to enter the chain, which takes a long piece faster than many short ones.
    unhashed: Vec<u8>,
}

impl Ledger {
    pub(crate) fn new(protocol: Arc<Protocol>, node: usize, keep_decoded: bool) -> Self {
        let links = if protocol.network().is_complete() { 1 } else { protocol.ports(node).len() };
        let tally = NodeTally {
            links: vec![LinkTally::default(); links],
            receipt: protocol.sink_position(node).map(|_| Receipt::new(&protocol, keep_decoded)),
            confirmation: protocol.is_tagged().then(Box::default),
            ..NodeTally::default()
        };
        let (chain, unhashed) = (Sha256::new(), Vec::new());
        Self {
            cpu_picos: Vec::new(),
            is_source: protocol.network().sources.contains(&node),
            payload_bytes: protocol.layout().payload().len(),
            protocol,
            node,
            tally,
            last_progress: SimTime::ZERO,
            is_draining: false,
            recorder: None,
            duplicates: Duplicates::default(),
            chain,
            unhashed,
        }
    }

    pub(crate) fn close(mut self) -> (NodeTally, [u8; 32]) {
        self.tally.cpu_picos.extend(self.cpu_picos);
        (self.tally, self.chain.chain_update(self.unhashed).finalize().into())
    }

    #[inline(always)]
    fn fold(&mut self, now: SimTime, tag: u8, port: usize, detail: u64) {
        const PIECE_BYTES: usize = 880;
        if self.unhashed.len() >= PIECE_BYTES {
            self.hash();
        }
        // Most events fit in two words. The tag's top bit says that a third follows.
        let (time, what) = (now.as_nanos(), u64::from(tag) << 56);
        if port >> 16 == 0 && detail >> 40 == 0 {
            let words = [time, what | (port as u64) << 40 | detail];
            self.unhashed.extend_from_slice(words.map(u64::to_le_bytes).as_flattened());
        } else {
            let words = [time, 1 << 63 | what | port as u64, detail];
            self.unhashed.extend_from_slice(words.map(u64::to_le_bytes).as_flattened());
        }
    }

    #[inline(never)]
    fn hash(&mut self) {
        self.chain.update(&self.unhashed);
        self.unhashed.clear();
    }

    fn peer(&self, port: usize) -> &str {
        &self.protocol.network().nodes[port::peer(&self.protocol, self.node, port)].id
    }

    /// The place of a port's counts among the tally's links.
    fn entry(&self, port: usize) -> usize {
        if self.protocol.network().is_complete() { 0 } else { port }
    }

    /// Prices a job, and says how long it takes.
    pub(crate) fn job(&mut self, now: SimTime, job: &Job) -> SimDuration {
        let cpu = self.protocol.cpu(self.node);
        let mut total: u128 = 0;
        for (task, usage) in job.work.usage() {
            let picos = u128::from(cpu.price(usage));
            total += picos;
            if picos > 0 && !self.is_draining {
                match self.cpu_picos.iter_mut().find(|spent| spent.0 == (task, usage.op)) {
                    Some(spent) => spent.1 += picos,
                    None => self.cpu_picos.push(((task, usage.op), picos)),
                }
            }
        }
        let nanos = total.div_ceil(1000).try_into().unwrap_or(u64::MAX);
        if total > 0 && !self.is_draining {
            self.tally.pollution.wasted_picos += (total as f64 * job.polluted_share) as u128;
            self.fold(now, b'j', 0, nanos);
            if let Some(recorder) = &mut self.recorder {
                recorder.job(now, SimDuration::from_nanos(nanos));
            }
        }
        SimDuration::from_nanos(nanos)
    }

    #[inline(always)]
    pub(crate) fn received(&mut self, port: usize, packet: &Packet) {
        self.duplicates.arrived(port, packet);
        self.tally.received_in_all.add(IP_UDP_BYTES + packet.len());
        if !self.is_draining {
            self.tally.received = self.tally.received_in_all;
        }
    }

    pub(crate) fn downlink_full(&mut self, port: usize) {
        let entry = self.entry(port);
        self.tally.links[entry].downlink_drops += u64::from(!self.is_draining);
    }

    pub(crate) fn sent(
        &mut self,
        now: SimTime,
        sent: &Transmit,
        passage: &Result<Passage, LinkDrop>,
    ) {
        const FOLDED_BYTES: usize = 104;
        if self.is_draining {
            return;
        }
        let Transmit { port, ref packet, kind, mark, ends_message, plain_bytes, .. } = *sent;
        let bytes = IP_UDP_BYTES + packet.len();
        self.fold(now, b's', port, bytes as u64);
        // An honest relay's payload follows from its coefficients, and the sinks' verdicts cover it.
        let follows = kind == Kind::Data && !self.is_source && !mark.is_polluted();
        let news = plain_bytes.saturating_sub(if follows { self.payload_bytes } else { 0 });
        packet.append_start(news.min(FOLDED_BYTES), &mut self.unhashed);
        trace!(time = %now, to = self.peer(port), kind = kind.name(), bytes, "sent");

        let entry = self.entry(port);
        let (tally, fate) = (
            &mut self.tally,
            passage.as_ref().map_or_else(|full| Err(*full), |passage| passage.arrival),
        );
        let link = &mut tally.links[entry];
        if let Err(reason) = fate {
            *link.drops.entry(reason).or_default() += 1;
        }
        let Ok(passage) = passage else { return };
        if let Some(recorder) = &mut self.recorder {
            recorder.sent(now, sent, passage);
        }
        link.busy += passage.on_wire;
        match kind {
            Kind::Data | Kind::Fetched => link.data.add(bytes),
            Kind::Material => link.material.add(bytes),
            _ => link.feedback.add(bytes),
        }
        match (kind, &mut tally.confirmation) {
            (Kind::Exchange, Some(confirmation)) => confirmation.exchange.add(bytes),
            (Kind::Fetched, Some(confirmation)) => confirmation.rows.add(bytes),
            _ => {}
        }
        tally.sent.add(bytes);
        tally.largest_bytes = tally.largest_bytes.max(bytes);
        if mark.is_polluted() {
            link.polluted.add(bytes);
        }
        let pollution = &mut tally.pollution;
        if ends_message && mark.is_injected() {
            pollution.injected += 1;
            pollution.first_injection.get_or_insert(now);
        }
        if ends_message && mark.is_polluted() {
            pollution.sent += 1;
            pollution.total_hops += u64::from(mark.hops());
            pollution.most_hops = pollution.most_hops.max(mark.hops());
        }
    }

    fn confirmation(&mut self, now: SimTime, step: Confirmation) {
        let Some(tally) = &mut self.tally.confirmation else { return };
        match step {
            Confirmation::Confirmed { after, .. } => {
                tally.confirmed += 1;
                tally.total_wait += after;
                tally.longest_wait = tally.longest_wait.max(after);
            }
            Confirmation::Denied { generation, .. } => {
                tally.denials += 1;
                self.tally.pollution.first_rejection.get_or_insert(now);
                self.fold(now, b'n', 0, generation.into());
                info!(time = %now, generation, "found a tag false");
            }
            Confirmation::Fetched { .. } => tally.fetched += 1,
            Confirmation::PathFailed => {
                tally.failed_paths += 1;
                info!(time = %now, "gave up a path to a source");
            }
            Confirmation::Awaited { until, .. } => {
                self.last_progress = self.last_progress.max(until)
            }
            _ => {}
        }
    }

    pub(crate) fn event(&mut self, now: SimTime, event: Event) {
        self.tally.duplicates += u64::from(self.duplicates.is_one(&event));
        if self.is_draining {
            return;
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.event(now, &event);
        }
        let generation = match event {
            _ if LevelFilter::current() < Level::INFO => None,
            Event::Accepted { generation, .. }
            | Event::Dropped { message: Some((generation, _)), .. }
            | Event::Decoded { generation, .. }
            | Event::Urgent { generation, .. } => Some(generation),
            _ => None,
        };
        let _generation = generation.map(|number| info_span!("generation", number).entered());
        match event {
            Event::Accepted { port, generation, rank, retry, mark, .. } => {
                self.fold(now, b'a', port, u64::from(generation) << 16 | rank as u64);
                trace!(time = %now, from = self.peer(port), rank, "accepted");
                self.tally.pollution.accepted += u64::from(mark.is_polluted());
                if let Some(receipt) = &mut self.tally.receipt {
                    receipt.accepted(&self.protocol, now, generation, rank);
                }
                if !retry {
                    self.last_progress = self.last_progress.max(now);
                }
            }
            Event::Dropped { port, reason, mark, .. } => {
                self.fold(now, b'd', port, reason as u64);
                debug!(time = %now, peer = self.peer(port), reason = reason.name(), "dropped");
                *self.tally.drops.entry(reason).or_default() += 1;
                let pollution = &mut self.tally.pollution;
                if reason.is_rejection() && mark.is_polluted() {
                    pollution.rejected += 1;
                    pollution.first_rejection.get_or_insert(now);
                } else if reason.is_rejection() {
                    pollution.honest_rejected += 1;
                }
            }
            Event::Decoded { generation, bytes, .. } => {
                let Some(receipt) = &mut self.tally.receipt else { return };
                let correct = receipt.decoded(&self.protocol, now, generation, bytes);
                self.fold(now, b'g', usize::from(correct), generation.into());
                info!(time = %now, correct, "decoded");
                self.last_progress = self.last_progress.max(now);
            }
            Event::Confirmation(step) => self.confirmation(now, step),
            Event::Suspicion { port, suspect, .. } => {
                info!(time = %now, from = self.peer(port), suspect, "trust in a link changed");
            }
            Event::Convicted { polluter, .. } => {
                self.fold(now, b'c', 0, polluter as u64);
                self.tally.pollution.convicted.push(polluter);
                let polluter = self.protocol.network().nodes[polluter].id.as_str();
                info!(time = %now, polluter, "holds proof of pollution");
            }
            Event::Replanned { epoch, first, .. } => {
                info!(time = %now, epoch, first, "follows a new plan");
            }
            Event::Urgent { .. } => {
                info!(time = %now, "asking every neighbour");
            }
            _ => {}
        }
    }
}
