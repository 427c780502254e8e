//! Says which hosts may run, and carries packets between them.
//!
//! A host runs only up to a time before which nothing more can reach it. What it does therefore
//! follows from its inputs alone, and every such schedule gives the same result. No thread is set
//! aside for scheduling: a host that ends its turn calls the next ones.

use std::future::poll_fn;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use morpho_node::{Protocol, SimDuration, SimTime};

use crate::host::Turn;
use crate::inbox::Delivery;
use crate::mailbox::Mailbox;
use crate::windows::Windows;
use crate::{Record, lookahead};

/// In a larger network, a window holds enough work to keep the threads busy.
const MOST_NODES_TO_OVERLAP: usize = 199;

/// What the hosts did in one round.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) rank_gained: u64,
    /// The sinks that decoded their last generation.
    pub(crate) finished: Vec<usize>,
    pub(crate) last_progress: SimTime,
    /// Until when the data of honest nodes may still be on its way to sinks.
    pub(crate) active_until: SimTime,
    pub(crate) records: Vec<Record>,
    /// The first event after the round.
    pub(crate) next_event: SimTime,
}

/// The state that the hosts' tasks and the simulation share.
#[derive(Clone)]
pub(crate) struct Schedule(Arc<Mutex<State>>);

struct State {
    mailboxes: Vec<Mailbox>,
    /// Empty lists for what hosts send, so that only those that are running hold one.
    spare: Vec<Vec<Delivery>>,
    pace: Pace,
    /// How many hosts have been called and have not ended their turn.
    busy: usize,
    round_end: SimTime,
    round: Round,
    simulation: Option<Waker>,
    is_draining: bool,
    is_over: bool,
}

enum Pace {
    Windows(Windows),
    /// A free thread takes the earliest instant that no busy host can affect, so that the rest of
    /// the network goes on during one node's long job.
    Overlap {
        threads: usize,
        between: Vec<Vec<SimDuration>>,
        /// The busy hosts, each with its instant.
        running: Vec<(usize, SimTime)>,
    },
}

impl Schedule {
    /// A schedule in which every host but the `bystanders` has an event at time zero.
    pub(crate) fn new(protocol: &Protocol, bystanders: &[bool], threads: usize) -> Self {
        let network = protocol.network();
        let nodes = network.nodes.len();
        let pace = if threads > 1 && nodes <= MOST_NODES_TO_OVERLAP && !network.is_complete() {
            Pace::Overlap { threads, between: lookahead::between_all(network), running: Vec::new() }
        } else {
            let mut windows = Windows::new(protocol, threads);
            let starters = (0..nodes).filter(|&node| !bystanders[node]);
            starters.for_each(|node| windows.expect(node, SimTime::ZERO));
            Pace::Windows(windows)
        };
        let mailbox = |&is_bystander: &bool| Mailbox {
            next_event: if is_bystander { SimTime::NEVER } else { SimTime::ZERO },
            ..Mailbox::default()
        };
        Self(Arc::new(Mutex::new(State {
            mailboxes: bystanders.iter().map(mailbox).collect(),
            spare: Vec::new(),
            pace,
            busy: 0,
            round_end: SimTime::ZERO,
            round: Round::default(),
            simulation: None,
            is_draining: false,
            is_over: false,
        })))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells the hosts, between rounds, that the run is over and the network drains.
    pub(crate) fn start_draining(&self) {
        self.lock().is_draining = true;
    }

    /// Has the hosts handle every event before `end`.
    pub(crate) async fn run_until(&self, end: SimTime) -> io::Result<Round> {
        poll_fn(|context| {
            let mut state = self.lock();
            if state.is_over {
                return Poll::Ready(Err(io::Error::other("a node's task ended early")));
            }
            state.round_end = end;
            state.call_hosts();
            if state.busy > 0 {
                state.simulation = Some(context.waker().clone());
                return Poll::Pending;
            }
            state.round.next_event = state.next_event();
            Poll::Ready(Ok(std::mem::take(&mut state.round)))
        })
        .await
    }

    /// A host's task: takes its turns until the run is over.
    pub(crate) async fn serve(&self, node: usize, mut run: impl FnMut(&mut Turn)) {
        let mut turn = Turn::default();
        // One turn per poll, so that the hosts which it calls do not wait behind its next one.
        poll_fn(|context| {
            let mut state = self.lock();
            if state.is_over {
                return Poll::Ready(());
            }
            turn.is_draining = state.is_draining;
            let mailbox = &mut state.mailboxes[node];
            if !mailbox.task.as_ref().is_some_and(|task| task.will_wake(context.waker())) {
                mailbox.task = Some(context.waker().clone());
            }
            if let Some(until) = mailbox.until.take() {
                turn.until = until;
                std::mem::swap(&mut turn.post, &mut mailbox.mail);
                turn.mail = state.spare.pop().unwrap_or_default();
                drop(state);
                run(&mut turn);
                self.lock().end_turn(node, &mut turn);
            }
            Poll::Pending
        })
        .await;
    }
}

/// Whoever lets go ends the run for all, so that a host which panics cannot hang it.
impl Drop for Schedule {
    fn drop(&mut self) {
        let mut state = self.lock();
        if !std::mem::replace(&mut state.is_over, true) {
            let mut tasks: Vec<Waker> = state.simulation.take().into_iter().collect();
            tasks.extend(state.mailboxes.iter_mut().filter_map(|mailbox| mailbox.task.take()));
            drop(state);
            tasks.into_iter().for_each(Waker::wake);
        }
    }
}

impl State {
    /// The order of mail does not matter, as each host sorts its own arrivals.
    fn end_turn(&mut self, node: usize, turn: &mut Turn) {
        self.round.rank_gained += turn.rank_gained;
        self.round.finished.extend(turn.just_finished.then_some(node));
        self.round.last_progress = self.round.last_progress.max(turn.last_progress);
        self.round.active_until = self.round.active_until.max(turn.active_until);
        self.round.records.append(&mut turn.records);
        self.expect(node, turn.next_event);
        for packet in turn.mail.drain(..) {
            self.expect(packet.to as usize, packet.at);
            // Doubling would leave a third unused, at each node of a large network.
            let mail = &mut self.mailboxes[packet.to as usize].mail;
            if mail.len() == mail.capacity() {
                mail.reserve_exact((mail.len() / 4).max(16));
            }
            mail.push(packet);
        }
        self.spare.push(std::mem::take(&mut turn.mail));
        self.busy -= 1;
        if let Pace::Overlap { running, .. } = &mut self.pace {
            running.retain(|&(other, _)| other != node);
        }
        self.call_hosts();
        if let Some(simulation) = self.simulation.take_if(|_| self.busy == 0) {
            simulation.wake();
        }
    }

    fn expect(&mut self, node: usize, at: SimTime) {
        if at < self.mailboxes[node].next_event {
            self.mailboxes[node].next_event = at;
            if let Pace::Windows(windows) = &mut self.pace {
                windows.expect(node, at);
            }
        }
    }

    fn next_event(&mut self) -> SimTime {
        let first = match &mut self.pace {
            Pace::Windows(windows) => Some(windows.next_event(&self.mailboxes)),
            Pace::Overlap { .. } => self.mailboxes.iter().map(|mailbox| mailbox.next_event).min(),
        };
        first.unwrap_or(SimTime::NEVER)
    }

    fn call_hosts(&mut self) {
        let Self { mailboxes, pace, busy, round_end, .. } = self;
        match pace {
            Pace::Windows(_) if *busy > 0 => {}
            Pace::Windows(windows) => *busy = windows.call(mailboxes, *round_end),
            Pace::Overlap { threads, between, running } => {
                while running.len() < *threads {
                    // An earlier host that has to wait cannot affect the chosen one either: any
                    // path through it starts at a busy host, and is no quicker than the quickest.
                    let is_safe = |node: usize, at: SimTime| {
                        let mut busy = running.iter();
                        busy.all(|&(other, now)| other != node && at < now + between[other][node])
                    };
                    let (mut first, mut at) = (None, *round_end);
                    for (node, mailbox) in mailboxes.iter().enumerate() {
                        if mailbox.next_event < at && is_safe(node, mailbox.next_event) {
                            (first, at) = (Some(node), mailbox.next_event);
                        }
                    }
                    let Some(node) = first else { return };
                    running.push((node, at));
                    mailboxes[node].call(at + SimDuration::from_nanos(1));
                    *busy += 1;
                }
            }
        }
    }
}
