//! Advances all hosts round by round, and decides when a run is over.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_node::{Protocol, SimDuration, SimTime};
use sha2::{Digest, Sha256};
use tokio::runtime::Builder;
use tracing::info;

use crate::drain::{Activity, Drain, Standing};
use crate::host::{Host, Turn};
use crate::ledger::Ledger;
use crate::outage::Outages;
use crate::schedule::Schedule;
use crate::timeline::Recorder;
use crate::{Change, Detail, Monitor, NodeTally, Timeline, lookahead};

/// Bounds the records that wait for a round's end, and the time between reports of progress.
const GENERATIONS_PER_ROUND: u64 = 16;
/// Rounds shrink to the lookahead this far from the end, so that a run stops soon after it is done.
const LAST_GENERATIONS: u64 = 2;

/// A transfer to be run in virtual time.
#[derive(Clone)]
#[non_exhaustive]
pub struct Simulation {
    /// The transfer.
    pub protocol: Arc<Protocol>,
    /// Failures and returns.
    pub changes: Vec<Change>,
    /// Sinks, as nodes, for which the run does not wait, such as those that attack.
    pub ignored_sinks: BTreeSet<usize>,
    /// Nodes that attack. What they go on sending after the run is not waited for.
    pub attackers: BTreeSet<usize>,
    /// The simulated time at which it stops, finished or not.
    pub time_limit: SimTime,
    /// Threads on which nodes run side by side. The result does not depend on it.
    pub threads: usize,
    /// Whether sinks keep all that they decode, rather than only what is wrong.
    pub keep_decoded: bool,
    /// Whether to record a [`Run::timeline`], and how finely. It changes nothing else.
    pub timeline: Option<Detail>,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Every reachable sink that is not ignored has decoded.
    Finished,
    /// No node made progress for long, and no link or node was due to return.
    Stalled,
    /// The time limit passed.
    TimeLimit,
}

/// What a run measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Why it ended.
    pub stop: Stop,
    /// When it ended.
    pub ended_at: SimTime,
    /// SHA-256 over each node's hash chain of events, in node order. It holds no curve point, so
    /// both backends give the same one.
    pub digest: [u8; 32],
    /// One entry per node.
    pub nodes: Vec<NodeTally>,
    /// What happened when, if [`Simulation::timeline`] asked for it.
    pub timeline: Option<Timeline>,
}

impl Simulation {
    /// A run on one thread, with no failures and no time limit.
    pub fn new(protocol: Arc<Protocol>) -> Self {
        Self {
            protocol,
            changes: Vec::new(),
            ignored_sinks: BTreeSet::new(),
            attackers: BTreeSet::new(),
            time_limit: SimTime::NEVER,
            threads: 1,
            keep_decoded: false,
            timeline: None,
        }
    }

    /// Runs it on a tokio runtime of its own, and so must not be called from an async task.
    /// Fails if threads cannot be started, or if the monitor does.
    pub fn run(&self, monitor: &mut dyn Monitor) -> io::Result<Run> {
        let network = self.protocol.network();
        let threads = self.threads.min(network.nodes.len());
        let runtime = match threads {
            0 | 1 => Builder::new_current_thread().build(),
            _ => Builder::new_multi_thread().worker_threads(threads).build(),
        }?;
        let (outages, records) = (Arc::new(Outages::new(&self.changes)), monitor.wants_records());
        let standing = |node: usize| Standing {
            is_honest: !self.attackers.contains(&node),
            is_awaited: self.awaits(node),
        };
        let standings: Arc<[Standing]> = (0..network.nodes.len()).map(standing).collect();
        let bystanders = self.protocol.bystanders();
        let schedule = Schedule::new(&self.protocol, &bystanders, threads);
        let shared = Arc::new(self.clone());
        let start = |(node, is_bystander): (usize, bool)| {
            let (schedule, simulation) = (schedule.clone(), shared.clone());
            let (outages, standings) = (outages.clone(), standings.clone());
            let make = move || simulation.host(node, &outages, &standings, records);
            let mut host = (!is_bystander).then(&make);
            runtime.spawn(async move {
                let run = |turn: &mut Turn| host.get_or_insert_with(&make).run(turn);
                schedule.serve(node, run).await;
                host
            })
        };
        let tasks: Vec<_> = bystanders.into_iter().enumerate().map(start).collect();
        runtime.block_on(async {
            let ending = self.run_rounds(schedule, monitor).await;
            let (mut digest, mut nodes) = (Sha256::new(), Vec::with_capacity(tasks.len()));
            let mut recorders = Vec::new();
            for (node, task) in tasks.into_iter().enumerate() {
                let host = task.await?;
                let is_cut_short = matches!(ending, Ok((Stop::Stalled | Stop::TimeLimit, _)));
                if let Some(host) = host.as_ref().filter(|_| is_cut_short) {
                    host.span.in_scope(|| host.node.log_backlog());
                }
                let mut ledger = host.map_or_else(|| self.ledger(node), |host| host.ledger);
                recorders.extend(ledger.recorder.take());
                let (tally, chain) = ledger.close();
                digest.update(chain);
                nodes.push(tally);
            }
            let (stop, ended_at) = ending?;
            info!(time = %ended_at, ?stop, "ended");
            let finish = |(node, recorder): (usize, Recorder)| {
                recorder.finish(&self.protocol, node, &outages, ended_at)
            };
            let recorded = recorders.into_iter().enumerate().map(finish).collect();
            let timeline = self.timeline.map(|_| Timeline::new(ended_at, recorded));
            Ok(Run { stop, ended_at, digest: digest.finalize().into(), nodes, timeline })
        })
    }

    fn host(
        &self,
        node: usize,
        outages: &Arc<Outages>,
        standings: &Arc<[Standing]>,
        records: bool,
    ) -> Box<Host> {
        let weights = Stream::new(self.protocol.settings().seed, "batch weights", node as u64);
        let host = Host::new(&self.protocol, node, weights, outages, self.keep_decoded, records);
        let mut host = Box::new(host);
        host.is_ignored = self.ignored_sinks.contains(&node);
        host.activity = Activity::new(standings.clone());
        host.ledger.recorder = self.recorder(node);
        host
    }

    /// The ledger of a node that never had to be made.
    fn ledger(&self, node: usize) -> Ledger {
        let mut ledger = Ledger::new(self.protocol.clone(), node, self.keep_decoded);
        ledger.recorder = self.recorder(node);
        ledger
    }

    fn recorder(&self, node: usize) -> Option<Recorder> {
        self.timeline.map(|detail| Recorder::new(&self.protocol, node, detail))
    }

    /// Whether the run goes on until this node has decoded.
    pub(crate) fn awaits(&self, node: usize) -> bool {
        let position = self.protocol.sink_position(node);
        position.is_some_and(|at| self.protocol.is_reachable(at))
            && !self.ignored_sinks.contains(&node)
    }

    /// A round's length follows from the state between rounds, which is the same on any schedule.
    async fn run_rounds(
        &self,
        schedule: Schedule,
        monitor: &mut dyn Monitor,
    ) -> io::Result<(Stop, SimTime)> {
        let Self { protocol, changes, time_limit, .. } = self;
        let (network, settings) = (protocol.network(), protocol.settings());
        let is_awaited = |node: &&usize| self.awaits(**node);
        let sinks = network.sinks.iter().filter(is_awaited).count() as u64;
        let size = settings.generation_size as u64;
        let total_rank = sinks * size * u64::from(protocol.generations());
        let (lookahead, row_time) = (lookahead::least(network), least_row_time(protocol));
        let stall_time = protocol.stall_time();
        let last_return = changes.iter().filter(|change| change.up).map(|change| change.at).max();
        // Idle nodes speak ever more rarely, so after a long outage they need longer to notice.
        let mut last_progress = last_return.map_or(SimTime::ZERO, |at| at + (at - SimTime::ZERO));
        let last_block = SimTime::ZERO + settings.interval * (settings.blocks.max(1) - 1) as usize;
        last_progress = last_progress.max(last_block);
        let (mut now, mut start, mut active_until) = (SimTime::ZERO, SimTime::ZERO, SimTime::ZERO);
        let (mut rank, mut unfinished) = (0, sinks);

        while unfinished > 0 {
            if start == SimTime::NEVER || start > last_progress + stall_time {
                return Ok((Stop::Stalled, now));
            } else if start >= *time_limit {
                return Ok((Stop::TimeLimit, *time_limit));
            }
            let missing_rows = total_rank.saturating_sub(rank) / sinks;
            let rows = missing_rows.saturating_sub(LAST_GENERATIONS * size);
            let length = row_time * rows.min(GENERATIONS_PER_ROUND * size) as usize;
            now = (start + length.max(lookahead)).min(*time_limit);

            let mut round = schedule.run_until(now).await?;
            start = round.next_event;
            rank += round.rank_gained;
            unfinished -= round.finished.iter().filter(is_awaited).count() as u64;
            last_progress = last_progress.max(round.last_progress);
            active_until = active_until.max(round.active_until);
            round.records.sort_by_key(|record| (record.at, record.node));
            round.records.iter().try_for_each(|record| monitor.record(record))?;
            if round.rank_gained > 0 {
                monitor.progress((rank as f64 / total_rank as f64).min(1.0));
            }
        }

        schedule.start_draining();
        let drain = Drain::new(network, last_block, now);
        while let Some(end) =
            Some(drain.end(active_until).min(*time_limit)).filter(|&end| start < end)
        {
            let round = schedule.run_until(end).await?;
            (start, active_until) = (round.next_event, active_until.max(round.active_until));
        }
        Ok((Stop::Finished, now))
    }
}

/// The least time in which a sink's links can bring it one row.
fn least_row_time(protocol: &Protocol) -> SimDuration {
    let network = protocol.network();
    let intake = |&sink: &usize| {
        if network.is_complete() {
            return network.nodes[sink].downlink_bps.unwrap_or(u64::MAX);
        }
        let rates = protocol.ports(sink).iter().map(|&arc| network.link(arc).rate_bps);
        rates.fold(0, u64::saturating_add)
    };
    let fastest = network.sinks.iter().map(intake).max().unwrap_or(0);
    SimDuration::on_wire(protocol.layout().payload_bytes, fastest)
}
