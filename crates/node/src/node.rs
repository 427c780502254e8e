//! One node, as its driver sees it: a source, a relay or a sink, honest or not.

use std::sync::Arc;

use morpho_coding::Stream;

use crate::aggregate::AggregateNode;
use crate::protocol::Purpose;
use crate::transfer_node::TransferNode;
use crate::{Event, Job, JobId, Mark, Observer, Packet, Protocol, SimTime, Transmit};

/// A node's state machine.
///
/// Its links are numbered *ports*, as [`Protocol::ports`] lists them. A driver calls
/// [`handle_timeout`](Self::handle_timeout) once at time zero. After any `handle_*` calls it drains
/// [`poll_job`](Self::poll_job), [`poll_transmit`](Self::poll_transmit) and
/// [`poll_event`](Self::poll_event), in that order, and then asks
/// [`poll_timeout`](Self::poll_timeout) when to call again. Time must never go back.
pub struct Node {
    machine: Machine,
    /// For a driver that has no observer of its own.
    observer: Option<Box<Observer>>,
}

#[allow(clippy::large_enum_variant, reason = "a transfer's packets should pass through no pointer")]
enum Machine {
    Transfer(TransferNode),
    Aggregate(Box<AggregateNode>),
}

/// Calls the method of one name that both machines have.
macro_rules! either {
    ($machine:expr, $($call:tt)+) => {
        match $machine {
            Machine::Transfer(node) => node.$($call)+,
            Machine::Aggregate(node) => node.$($call)+,
        }
    };
}

impl Node {
    /// Node number `id` of a transfer, with an [`Observer`] beside it that marks what it sends. It
    /// draws batch weights from `weights`, which attackers on a real network must not be able to
    /// predict.
    ///
    /// # Panics
    /// If the network has no such node.
    pub fn new(protocol: Arc<Protocol>, id: usize, weights: Stream) -> Self {
        Self {
            observer: Observer::new(&protocol).map(Box::new),
            ..Self::unobserved(&protocol, id, weights)
        }
    }

    /// The same for a driver that has its own [`Observer`].
    ///
    /// # Panics
    /// If the network has no such node.
    pub fn unobserved(protocol: &Protocol, id: usize, weights: Stream) -> Self {
        let machine = match &protocol.purpose {
            Purpose::Transfer(factory) => {
                Machine::Transfer(TransferNode::new(protocol, &**factory, id, weights))
            }
            Purpose::Aggregate(plan) => {
                Machine::Aggregate(Box::new(AggregateNode::new(plan, id, weights)))
            }
        };
        Self { machine, observer: None }
    }

    /// For drivers over which no [`Mark`] travels: see [`Observer::judge_arrivals`].
    pub fn judge_arrivals(&mut self) {
        self.observer.iter_mut().for_each(|observer| observer.judge_arrivals());
    }

    /// Takes the UDP payload of a packet that arrived on a port. A driver that has no mark for it
    /// passes [`Mark::CLEAN`]. Any bytes are safe to pass; an unknown port is ignored.
    pub fn handle_packet(&mut self, now: SimTime, port: usize, packet: Packet, mark: Mark) {
        let mark =
            self.observer.as_mut().map_or(mark, |observer| observer.arrived(port, &packet, mark));
        either!(&mut self.machine, handle_packet(now, port, packet, mark));
    }

    /// Tells the node the time. It is harmless to call this early.
    #[inline]
    pub fn handle_timeout(&mut self, now: SimTime) {
        either!(&mut self.machine, handle_timeout(now));
    }

    /// Ends a job: its verdicts, packets and bytes appear now. An unknown id is ignored.
    pub fn handle_job_done(&mut self, now: SimTime, id: JobId) {
        either!(&mut self.machine, handle_job_done(now, id));
    }

    /// Starts a job if a core is free and there is work.
    #[inline]
    pub fn poll_job(&mut self, now: SimTime) -> Option<Job<'_>> {
        either!(&mut self.machine, poll_job(now))
    }

    /// The next packet to send now.
    #[inline(always)]
    pub fn poll_transmit(&mut self, now: SimTime) -> Option<Transmit> {
        let Some(observer) = &mut self.observer else {
            return either!(&mut self.machine, poll_transmit(now));
        };
        let mut transmit = either!(&mut self.machine, poll_transmit(now))?;
        observer.sent(&mut transmit);
        Some(transmit)
    }

    /// The next thing that happened, in order.
    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        either!(&mut self.machine, poll_event())
    }

    /// When to call [`handle_timeout`](Self::handle_timeout); `None` if time alone changes nothing.
    #[inline]
    pub fn poll_timeout(&self) -> Option<SimTime> {
        either!(&self.machine, poll_timeout())
    }

    /// Whether a sink has decoded everything, or another node knows of nobody who needs more.
    pub fn is_finished(&self) -> bool {
        either!(&self.machine, is_finished())
    }

    /// How many packets it holds, of every kind: a measure of its memory.
    pub fn packets_held(&self) -> usize {
        either!(&self.machine, packets_held())
    }

    /// Logs the oldest generations that it cannot decode, for whoever looks into a stall.
    pub fn log_backlog(&self) {
        if let Machine::Transfer(node) = &self.machine {
            node.log_backlog();
        }
    }
}
