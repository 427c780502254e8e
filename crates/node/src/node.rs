//! One node, as its driver sees it: a source, a relay or a sink, honest or not.

use std::sync::Arc;

use morpho_coding::Stream;
use tracing::{info, info_span};

use crate::attack::Attacker;
use crate::honest::{self, Cores, Honest};
use crate::{Event, Job, JobId, Mark, Observer, Packet, Protocol, SimTime, Transmit};

/// A node's state machine.
///
/// Its links are numbered *ports*, as [`Protocol::ports`] lists them. A driver calls
/// [`handle_timeout`](Self::handle_timeout) once at time zero. After any `handle_*` calls it drains
/// [`poll_job`](Self::poll_job), [`poll_transmit`](Self::poll_transmit) and
/// [`poll_event`](Self::poll_event), in that order, and then asks
/// [`poll_timeout`](Self::poll_timeout) when to call again. Time must never go back.
pub struct Node {
    honest: Honest,
    cores: Cores,
    /// Wraps the honest node, and alters what it sends.
    attacker: Option<Box<Attacker>>,
    /// For a driver that has no observer of its own.
    observer: Option<Box<Observer>>,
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
        let Protocol { description, dealer, hop_keys, files, factory, attacks, .. } = protocol;
        let source = description.network.sources.iter().position(|&source| source == id);
        let (keys, file) =
            ((dealer, hop_keys.as_ref()), source.map(|source| files[source].clone()));
        let mut honest =
            Honest::new(description.clone(), id, keys, weights, file, factory.build(id));
        let attacker = Attacker::around(&mut honest, attacks).map(Box::new);
        Self { honest, cores: Cores::default(), attacker, observer: None }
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
        self.honest.context.now = now;
        honest::handle_packet(&mut self.honest, port, packet, mark);
    }

    /// Tells the node the time. It is harmless to call this early.
    pub fn handle_timeout(&mut self, now: SimTime) {
        self.honest.context.now = now;
        honest::handle_timeout(&mut self.honest);
        if let Some(attacker) = &mut self.attacker {
            attacker.handle_timeout(&mut self.honest);
        }
    }

    /// Ends a job: its verdicts, packets and bytes appear now. An unknown id is ignored.
    pub fn handle_job_done(&mut self, now: SimTime, id: JobId) {
        self.honest.context.now = now;
        self.cores.finish(&mut self.honest, id);
    }

    /// Starts a job if a core is free and there is work.
    pub fn poll_job(&mut self, now: SimTime) -> Option<Job<'_>> {
        self.honest.context.now = now;
        self.cores.poll(&mut self.honest)
    }

    /// The next packet to send now.
    #[inline]
    pub fn poll_transmit(&mut self, now: SimTime) -> Option<Transmit> {
        self.honest.context.now = now;
        let mut transmit = match &mut self.attacker {
            None => self.honest.poll_transmit(),
            Some(attacker) => attacker.poll_transmit(&mut self.honest),
        };
        if let Some((observer, transmit)) = self.observer.as_mut().zip(transmit.as_mut()) {
            observer.sent(transmit);
        }
        transmit
    }

    /// The next thing that happened, in order.
    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.honest.context.events.pop_front()
    }

    /// When to call [`handle_timeout`](Self::handle_timeout); `None` if time alone changes nothing.
    #[inline]
    pub fn poll_timeout(&self) -> Option<SimTime> {
        let floods_from =
            self.attacker.as_ref().map_or(SimTime::NEVER, |attacker| attacker.floods_from());
        let departure = self.honest.context.links.next_departure(floods_from);
        let lie = self.attacker.as_ref().map_or(SimTime::NEVER, |attacker| attacker.next_lie());
        Some(self.honest.next_timeout().min(departure).min(lie)).filter(|&at| at < SimTime::NEVER)
    }

    /// Whether a sink has decoded everything, or another node knows of nobody who needs more.
    pub fn is_finished(&self) -> bool {
        let context = &self.honest.context;
        match context.is_sink() {
            true => context.store.finished.floor() >= context.description.generations,
            false => self.honest.forwarder.is_finished(),
        }
    }

    /// How many packets it holds, of every kind: a measure of its memory.
    pub fn packets_held(&self) -> usize {
        let context = &self.honest.context;
        let stored = context.store.generations.values().map(|state| state.buffer.held.len());
        let queued = context.links.ports.iter().map(|port| port.outbox.len() + port.pulled.len());
        stored.chain(queued).sum::<usize>() + context.verifier.packets_held()
    }

    /// Logs the oldest generations that it cannot decode, for whoever looks into a stall.
    pub fn log_backlog(&self) {
        const LOGGED: usize = 3;
        let context = &self.honest.context;
        let short = context.store.generations.iter().filter(|(_, state)| !state.buffer.is_full());
        for (&number, state) in short.take(LOGGED) {
            let (rank, missing) = (state.buffer.rank(), state.buffer.missing());
            let unchecked = context.verifier.waiting(number).len();
            info_span!("generation", number)
                .in_scope(|| info!(rank, missing, unchecked, "left short"));
        }
    }
}
