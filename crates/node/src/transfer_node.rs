//! One node of a transfer: a source, a relay or a sink, honest or not.

use morpho_coding::Stream;
use tracing::{info, info_span};

use crate::attack::Attacker;
use crate::confirmation::Party;
use crate::honest::{self, Cores, Honest};
use crate::{Event, ForwarderFactory, Job, JobId, Mark, Packet, Protocol, SimTime, Transmit};

/// Its methods are those of [`Node`](crate::Node).
pub(crate) struct TransferNode {
    honest: Honest,
    cores: Cores,
    /// Wraps the honest node, and alters what it sends.
    attacker: Option<Box<Attacker>>,
}

impl TransferNode {
    pub(crate) fn new(
        protocol: &Protocol,
        factory: &dyn ForwarderFactory,
        id: usize,
        weights: Stream,
    ) -> Self {
        let Protocol { description, dealer, hop_keys, files, attacks, .. } = protocol;
        let source = description.network.sources.iter().position(|&source| source == id);
        let (keys, file) =
            ((dealer, hop_keys.as_ref()), source.map(|source| files[source].clone()));
        let mut honest =
            Honest::new(description.clone(), id, keys, weights, file.clone(), factory.build(id));
        let ways = &protocol.first_ways;
        honest.party =
            Party::new(&mut honest.context, file, ways, protocol.stall_time()).map(Box::new);
        let attacker = Attacker::around(&mut honest, attacks).map(Box::new);
        Self { honest, cores: Cores::default(), attacker }
    }

    pub(crate) fn handle_packet(&mut self, now: SimTime, port: usize, packet: Packet, mark: Mark) {
        self.honest.context.now = now;
        honest::handle_packet(&mut self.honest, port, packet, mark);
        if !self.honest.passing.is_empty() {
            self.pass_on();
        }
    }

    fn pass_on(&mut self) {
        let Honest { context, passing, .. } = &mut self.honest;
        for mut part in passing.drain(..) {
            if self.attacker.as_mut().is_none_or(|attacker| attacker.meddle(context, &mut part)) {
                part.send(context);
            }
        }
    }

    #[inline]
    pub(crate) fn handle_timeout(&mut self, now: SimTime) {
        self.honest.context.now = now;
        if self.attacker.is_some() || self.honest.next_timeout() <= now {
            self.time_out();
        }
    }

    fn time_out(&mut self) {
        honest::handle_timeout(&mut self.honest);
        if !self.honest.passing.is_empty() {
            self.pass_on();
        }
        if let Some(attacker) = &mut self.attacker {
            attacker.handle_timeout(&mut self.honest);
        }
    }

    pub(crate) fn handle_job_done(&mut self, now: SimTime, id: JobId) {
        self.honest.context.now = now;
        self.cores.finish(&mut self.honest, id);
    }

    #[inline]
    pub(crate) fn poll_job(&mut self, now: SimTime) -> Option<Job<'_>> {
        self.honest.context.now = now;
        self.cores.poll(&mut self.honest)
    }

    #[inline(always)]
    pub(crate) fn poll_transmit(&mut self, now: SimTime) -> Option<Transmit> {
        self.honest.context.now = now;
        match &mut self.attacker {
            None if self.honest.context.links.is_quiet(now) => None,
            None => self.honest.poll_transmit(),
            Some(attacker) => attacker.poll_transmit(&mut self.honest),
        }
    }

    #[inline]
    pub(crate) fn poll_event(&mut self) -> Option<Event> {
        self.honest.context.events.pop_front()
    }

    #[inline(always)]
    pub(crate) fn poll_timeout(&self) -> Option<SimTime> {
        let links = &self.honest.context.links;
        let sends_at = match &self.attacker {
            None => links.next_departure(SimTime::NEVER),
            Some(attacker) => links.next_departure(attacker.floods_from()).min(attacker.next_lie()),
        };
        Some(self.honest.next_timeout().min(sends_at)).filter(|&at| at < SimTime::NEVER)
    }

    pub(crate) fn is_finished(&self) -> bool {
        let context = &self.honest.context;
        match context.is_sink() {
            true => {
                context.store.finished.floor() >= context.description.generations
                    && self.honest.party.as_ref().is_none_or(|party| party.is_idle())
            }
            false => self.honest.forwarder.is_finished(),
        }
    }

    pub(crate) fn packets_held(&self) -> usize {
        let context = &self.honest.context;
        let stored = context.store.generations.values().map(|state| state.buffer.held.len());
        let queued = context.links.ports.iter().map(|port| port.outbox.len() + port.pulled.len());
        stored.chain(queued).sum::<usize>() + context.verifier.packets_held()
    }

    pub(crate) fn log_backlog(&self) {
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
