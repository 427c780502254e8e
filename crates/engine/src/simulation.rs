//! Advances all hosts window by window, and decides when a run is over.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_node::{IP_UDP_BYTES, Protocol, SimDuration, SimTime};
use sha2::{Digest, Sha256};
use tokio::runtime::Builder;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::host::{Host, Turn};
use crate::outage::Outages;
use crate::{Change, Monitor, NodeTally};

/// A transfer to be run in virtual time.
#[derive(Clone)]
#[non_exhaustive]
pub struct Simulation {
    /// The transfer.
    pub protocol: Arc<Protocol>,
    /// Failures and returns.
    pub changes: Vec<Change>,
    /// The simulated time at which it stops, finished or not.
    pub time_limit: SimTime,
    /// Threads on which nodes run side by side. The result does not depend on it.
    pub threads: usize,
    /// Whether sinks keep all that they decode, rather than only what is wrong.
    pub keep_decoded: bool,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Every reachable sink has decoded.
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
}

impl Simulation {
    /// A run on one thread, with no failures and no time limit.
    pub fn new(protocol: Arc<Protocol>) -> Self {
        Self {
            protocol,
            changes: Vec::new(),
            time_limit: SimTime::NEVER,
            threads: 1,
            keep_decoded: false,
        }
    }

    /// Runs it on a tokio runtime of its own, and so must not be called from an async task.
    /// Fails if threads cannot be started, or if the monitor does.
    pub fn run(&self, monitor: &mut dyn Monitor) -> io::Result<Run> {
        let nodes = self.protocol.network().nodes.len();
        let runtime = match self.threads.min(nodes) {
            0 | 1 => Builder::new_current_thread().build(),
            threads => Builder::new_multi_thread().worker_threads(threads).build(),
        }?;
        let (outages, records) = (Outages::new(&self.changes), monitor.wants_records());
        let (back, returned) = unbounded_channel();
        let start = |node: usize| {
            let weights = Stream::new(self.protocol.settings().seed, "batch weights", node as u64);
            let host =
                Host::new(&self.protocol, node, weights, &outages, self.keep_decoded, records);
            let (there, turns) = unbounded_channel();
            (there, runtime.spawn(serve(Box::new(host), turns, Reply(back.clone()))))
        };
        let (hosts, tasks): (Vec<_>, Vec<_>) = (0..nodes).map(start).unzip();
        runtime.block_on(async {
            let ending = Scheduler::new(self, hosts, returned).run(monitor).await;
            let (mut digest, mut nodes) = (Sha256::new(), Vec::with_capacity(nodes));
            for task in tasks {
                let (tally, chain) = task.await?;
                digest.update(chain);
                nodes.push(tally);
            }
            let (stop, ended_at) = ending?;
            Ok(Run { stop, ended_at, digest: digest.finalize().into(), nodes })
        })
    }
}

/// A host's way back to the scheduler. Dropping it sends `None`, so that a host which panics ends
/// the run instead of hanging it.
struct Reply(UnboundedSender<Option<Turn>>);

impl Drop for Reply {
    fn drop(&mut self) {
        self.0.send(None).ok();
    }
}

async fn serve(
    mut host: Box<Host>,
    mut turns: UnboundedReceiver<Turn>,
    reply: Reply,
) -> (NodeTally, [u8; 32]) {
    while let Some(mut turn) = turns.recv().await {
        host.run(&mut turn);
        reply.0.send(Some(turn)).ok();
    }
    host.ledger.close()
}

struct Scheduler<'a> {
    simulation: &'a Simulation,
    hosts: Vec<UnboundedSender<Turn>>,
    returned: UnboundedReceiver<Option<Turn>>,
    /// Each host's turn while it rests, which collects its mail.
    resting: Vec<Turn>,
    /// Holds each host's next event, and times that no longer are.
    agenda: BinaryHeap<Reverse<(SimTime, usize)>>,
}

impl<'a> Scheduler<'a> {
    fn new(
        simulation: &'a Simulation,
        hosts: Vec<UnboundedSender<Turn>>,
        returned: UnboundedReceiver<Option<Turn>>,
    ) -> Self {
        let resting = (0..hosts.len()).map(|node| Turn { node, ..Turn::default() }).collect();
        let agenda = (0..hosts.len()).map(|node| Reverse((SimTime::ZERO, node))).collect();
        Self { simulation, hosts, returned, resting, agenda }
    }

    async fn run(mut self, monitor: &mut dyn Monitor) -> io::Result<(Stop, SimTime)> {
        let Simulation { protocol, changes, time_limit, .. } = self.simulation;
        let network = protocol.network();
        let quickest = network.edges.iter().filter(|edge| edge.from != edge.to).map(|edge| {
            SimDuration::from_nanos(edge.link.delay_ns)
                + SimDuration::on_wire(IP_UDP_BYTES, edge.link.rate_bps)
        });
        let lookahead = quickest.min().unwrap_or(SimDuration::from_nanos(1));
        let mut unfinished =
            (0..network.sinks.len()).filter(|&sink| protocol.is_reachable(sink)).count();
        let total_rank = unfinished as f64
            * f64::from(protocol.generations())
            * protocol.settings().generation_size as f64;
        let last_return = changes.iter().filter(|change| change.up).map(|change| change.at).max();
        // Idle nodes speak ever more rarely, so after a long outage they need longer to notice.
        let mut last_progress = last_return.map_or(SimTime::ZERO, |at| at + (at - SimTime::ZERO));
        let (mut now, mut rank) = (SimTime::ZERO, 0);
        let (mut turns, mut records) = (Vec::new(), Vec::new());

        while unfinished > 0 {
            let Some(start) = self.next_event() else { return Ok((Stop::Stalled, now)) };
            if start > last_progress + protocol.stall_time() {
                return Ok((Stop::Stalled, now));
            } else if start >= *time_limit {
                return Ok((Stop::TimeLimit, *time_limit));
            }
            now = (start + lookahead).min(*time_limit);
            self.run_window(now, &mut turns).await?;
            let rank_before = rank;
            for turn in &mut turns {
                rank += turn.rank_gained;
                unfinished -= usize::from(
                    turn.just_finished
                        && protocol
                            .sink_position(turn.node)
                            .is_some_and(|sink| protocol.is_reachable(sink)),
                );
                last_progress = last_progress.max(turn.last_progress);
                records.append(&mut turn.records);
            }
            self.exchange_mail(&mut turns);
            records.sort_by_key(|record| (record.at, record.node));
            records.drain(..).try_for_each(|record| monitor.record(&record))?;
            if rank > rank_before {
                monitor.progress((rank as f64 / total_rank).min(1.0));
            }
        }
        Ok((Stop::Finished, now))
    }

    fn next_event(&mut self) -> Option<SimTime> {
        while let Some(&Reverse((at, node))) = self.agenda.peek() {
            if self.resting[node].next_event == at {
                return Some(at).filter(|&at| at < SimTime::NEVER);
            }
            self.agenda.pop();
        }
        None
    }

    /// Runs every host that has something to do before `until`.
    async fn run_window(&mut self, until: SimTime, turns: &mut Vec<Turn>) -> io::Result<()> {
        let mut started = 0;
        while self.next_event().is_some_and(|at| at < until) {
            let Some(Reverse((_, node))) = self.agenda.pop() else { break };
            let away = Turn { next_event: SimTime::NEVER, ..Turn::default() };
            let turn = Turn { until, ..std::mem::replace(&mut self.resting[node], away) };
            self.hosts[node].send(turn).ok();
            started += 1;
        }
        for _ in 0..started {
            let turn = self.returned.recv().await.flatten();
            turns.push(turn.ok_or_else(|| io::Error::other("a node's task ended early"))?);
        }
        Ok(())
    }

    /// Puts hosts back to rest and hands on what they sent. The order does not matter, as each
    /// host sorts its own arrivals.
    fn exchange_mail(&mut self, turns: &mut Vec<Turn>) {
        let mut mail = Vec::new();
        for mut turn in turns.drain(..) {
            mail.append(&mut turn.mail);
            let node = turn.node;
            self.agenda.push(Reverse((turn.next_event, node)));
            self.resting[node] = turn;
        }
        for packet in mail {
            let turn = &mut self.resting[packet.to];
            if packet.at < turn.next_event {
                turn.next_event = packet.at;
                self.agenda.push(Reverse((packet.at, packet.to)));
            }
            turn.mail.push(packet);
        }
    }
}
