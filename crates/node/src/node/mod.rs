//! One node: source, relay or sink, as the protocol makes it.

mod accountability;
mod check;
mod feedback;
mod jobs;
mod receive;
mod recode;
mod refresh;
mod timers;
mod transmit;
mod verdicts;

use std::collections::VecDeque;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_schemes::Agent;

use self::accountability::Accountability;
use self::jobs::Outcome;
use crate::attack::Attacker;
use crate::generation::Generation;
use crate::observer::Observer;
use crate::port::{Port, Queued};
use crate::protocol::Plan;
use crate::run_map::RunMap;
use crate::short_set::ShortSet;
use crate::window::{Finished, Window};
use crate::{Event, JobId, Protocol, SimTime, Transmit, Work};

/// A node's state machine.
///
/// Its links are numbered *ports*, as [`Protocol::ports`] lists them. A driver calls
/// [`handle_timeout`](Self::handle_timeout) once at time zero. After any `handle_*` calls it drains
/// [`poll_job`](Self::poll_job), [`poll_transmit`](Self::poll_transmit) and
/// [`poll_event`](Self::poll_event), in that order, and then asks
/// [`poll_timeout`](Self::poll_timeout) when to call again. Time must never go back.
pub struct Node {
    protocol: Arc<Protocol>,
    id: usize,
    agent: Agent,
    /// Whether it checks any signatures, and so must check material too.
    verifies: bool,
    accountability: Option<Accountability>,
    ports: Vec<Port>,
    window: Window,
    finished: Finished,
    generations: RunMap<Box<Generation>>,
    /// Generations whose policy must look again.
    stale: Vec<u32>,
    /// Generations with work for the CPU.
    runnable: ShortSet,
    /// Generations for which the passing of time alone can change what to do.
    timed: ShortSet,
    /// Generations for which the node asks all its neighbours.
    urgent: ShortSet,
    /// The latest generation that anything has arrived for.
    frontier: u32,

    running: Vec<(JobId, Outcome)>,
    /// An empty list for the next job that makes messages, which saves allocating one.
    spare_messages: Vec<(usize, Queued)>,
    /// Work not yet charged. What is done between jobs is charged with the next one.
    work: Work,
    charged: Work,
    /// Numbers jobs, messages and epochs.
    counter: u64,

    events: VecDeque<Event>,
    /// Reports and proofs, which do not wait for data.
    reports: VecDeque<Transmit>,
    /// Whether neighbours should hear news before the next tick.
    announce: bool,
    uplink_free_at: SimTime,
    last_tick: Option<SimTime>,
    last_activity: SimTime,
    /// When the first unfinished generation last changed.
    finished_at: SimTime,
    /// How many generations the node last gave up on at once; 0 while the plan works.
    rescued: u32,

    coding: Stream,
    sampling: Stream,
    observer: Option<Observer>,
    judges_arrivals: bool,
    attacker: Option<Attacker>,
}

impl Node {
    /// Node number `id` of a transfer. It draws batch weights from `weights`, which attackers on a
    /// real network must not be able to predict.
    ///
    /// # Panics
    /// If the network has no such node.
    pub fn new(protocol: Arc<Protocol>, id: usize, mut weights: Stream) -> Self {
        let settings = &protocol.settings;
        let ports = Port::all(&protocol, id);
        let consumers: Vec<bool> = match protocol.plan {
            _ if !settings.feedback => vec![true],
            Plan::Gossip(_) => ports.iter().map(|port| port.sends_data).chain([true]).collect(),
            _ => {
                (0..protocol.network.sinks.len()).map(|at| protocol.plan.reaches(id, at)).collect()
            }
        };
        let accountability = Accountability::new(&protocol, id, &mut weights);
        let agent = protocol.dealer.agent(id, weights);
        let must_verify = protocol.sink_position(id).is_some() || settings.verify_probability > 0.0;
        Self {
            id,
            verifies: must_verify && agent.can_verify(),
            agent,
            accountability,
            ports,
            window: Window::new(
                consumers.into_iter(),
                protocol.timing.window,
                protocol.generations,
            ),
            finished: Finished::default(),
            generations: RunMap::new(),
            stale: Vec::new(),
            runnable: ShortSet::default(),
            timed: ShortSet::default(),
            urgent: ShortSet::default(),
            frontier: 0,
            running: Vec::new(),
            spare_messages: Vec::new(),
            work: Work::default(),
            charged: Work::default(),
            counter: 0,
            events: VecDeque::new(),
            reports: VecDeque::new(),
            announce: false,
            uplink_free_at: SimTime::ZERO,
            last_tick: None,
            last_activity: SimTime::ZERO,
            finished_at: SimTime::ZERO,
            rescued: 0,
            coding: Stream::new(settings.seed, "coding", id as u64),
            sampling: Stream::new(settings.seed, "sampling", id as u64),
            observer: (!protocol.attacks.is_empty()).then(|| Observer::new(&protocol)),
            judges_arrivals: false,
            attacker: Attacker::new(&protocol, id),
            protocol,
        }
    }

    /// For drivers over which no [`Mark`](crate::Mark) travels: the observer judges each arrival
    /// against the file. It cannot tell how far pollution has come, nor see a damaged signature.
    pub fn judge_arrivals(&mut self) {
        self.judges_arrivals = true;
    }

    /// The next thing that happened, in order.
    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When to call [`handle_timeout`](Self::handle_timeout); `None` if time alone changes nothing.
    #[inline]
    pub fn poll_timeout(&self) -> Option<SimTime> {
        Some(self.next_tick().unwrap_or(SimTime::NEVER).min(self.next_transmission()))
            .filter(|&at| at < SimTime::NEVER)
    }

    /// Whether a sink has decoded everything, or another node knows of nobody who needs more.
    pub fn is_finished(&self) -> bool {
        let floor = if self.is_sink() { self.finished.floor() } else { self.window.lowest_floor() };
        floor >= self.protocol.generations
    }

    /// How many packets it holds, of every kind: a measure of its memory.
    pub fn packets_held(&self) -> usize {
        let in_generation = |state: &Generation| {
            state.buffer.held.len()
                + state.waiting.len()
                + state.parked.len()
                + state.waiting_material.len()
        };
        let queued = self.ports.iter().map(|port| port.outbox.len());
        self.generations.values().map(|state| in_generation(state)).chain(queued).sum()
    }

    fn is_sink(&self) -> bool {
        self.protocol.sink_position(self.id).is_some()
    }

    fn gossips(&self) -> bool {
        matches!(self.protocol.plan, Plan::Gossip(_))
    }

    fn next_number(&mut self) -> u64 {
        self.counter += 1;
        self.counter
    }
}
