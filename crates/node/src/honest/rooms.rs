//! An honest node's rooms, and the ways into and out of them.

use std::collections::VecDeque;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_schemes::{Dealer, HopKeys};

use crate::codec::{Doubt, Piece};
use crate::confirmation::{Party, Passing, Witness};
use crate::event::Arrival;
use crate::links::{Departure, Queued};
use crate::strategy::{Context, Forwarder, Gain, LinkNews, Progress};
use crate::verifier::Accountability;
use crate::wire::Ack;
use crate::{Description, DropReason, Event, Header, Mark, Payload, SimTime, Task, Transmit};

/// It has its own keys and its own file, and no way to any other.
pub(crate) struct Honest {
    pub(crate) context: Context,
    pub(crate) forwarder: Box<dyn Forwarder>,
    pub(crate) accountability: Option<Accountability>,
    /// At a source or a sink, if generations have tags.
    pub(crate) party: Option<Box<Party>>,
    /// From the first letter on.
    pub(super) witness: Option<Box<Witness>>,
    /// Parts of letters that have just come, and are for nodes further on.
    pub(crate) passing: Vec<Passing>,
    pub(super) file: Option<Payload>,
    /// Messages that the strategy holds back from the CPU, each with until when.
    pub(super) screened: VecDeque<(SimTime, Arrival)>,
    /// Time zero, and then at a source the start of each block.
    starts_at: SimTime,
}

impl Honest {
    pub(crate) fn new(
        description: Arc<Description>,
        id: usize,
        (dealer, hop_keys): (&Dealer, Option<&HopKeys>),
        mut weights: Stream,
        file: Option<Payload>,
        mut forwarder: Box<dyn Forwarder>,
    ) -> Self {
        let accountability =
            hop_keys.map(|hop_keys| Accountability::new(hop_keys, id, &mut weights));
        let mut context = Context::new(description, id, dealer.agent(id, weights));
        forwarder.attach(&mut context);
        Self {
            context,
            forwarder,
            accountability,
            party: None,
            witness: None,
            passing: Vec::new(),
            file,
            screened: VecDeque::new(),
            starts_at: SimTime::ZERO,
        }
    }

    #[inline]
    pub(crate) fn next_timeout(&self) -> SimTime {
        let screened = self.screened.front().map_or(SimTime::NEVER, |waiting| waiting.0);
        let party = self.party.as_ref().map_or(SimTime::NEVER, |it| it.next_timeout(&self.context));
        let witness = self.witness.as_ref().map_or(SimTime::NEVER, |it| it.next_timeout());
        let own = self.starts_at.min(screened).min(party).min(witness);
        self.forwarder.poll_timeout().unwrap_or(SimTime::NEVER).min(own)
    }

    pub(super) fn handle_timeout(&mut self) {
        let Context { now, description, store, agenda, .. } = &mut self.context;
        if self.starts_at <= *now {
            let next = self.file.as_ref().map(|_| description.blocks.next_start(*now));
            self.starts_at = next.unwrap_or(SimTime::NEVER);
            let waiting = store.generations.iter().filter(|(_, state)| state.may_sign(*now));
            waiting.for_each(|(&generation, _)| agenda.touch(generation));
        }
        if let Some(witness) = &mut self.witness {
            witness.handle_timeout(&mut self.context, &mut self.passing);
        }
        if let Some(party) = &mut self.party {
            for generation in party.handle_timeout(&mut self.context) {
                self.forwarder.handle_decoded(&mut self.context, generation);
            }
        }
        self.forwarder.handle_timeout(&mut self.context);
    }

    pub(crate) fn poll_transmit(&mut self) -> Option<Transmit> {
        let now = self.context.now;
        loop {
            let sent = match self.context.links.poll(now, SimTime::NEVER)? {
                (port, Departure::Numbered) => self.context.links.send_numbered(now, port),
                (port, Departure::Ack) => Some(self.send_ack(port)),
                (port, Departure::Turn) => self.send_message(port),
            };
            if sent.is_some() {
                return sent;
            }
        }
    }

    #[inline(never)]
    fn send_ack(&mut self, port: usize) -> Transmit {
        let ack = self.ack(port);
        self.context.links.send_ack(self.context.now, port, &ack)
    }

    #[inline(never)]
    fn send_message(&mut self, port: usize) -> Option<Transmit> {
        let Queued { header, message, mark, .. } = self.take_message(port)?;
        self.context.links.launch(self.context.now, port, header.kind, (message, mark), true)
    }

    pub(crate) fn ack(&mut self, port: usize) -> Ack {
        let Context { now, links, verifier, .. } = &mut self.context;
        links.ack(*now, port, verifier.is_congested(*now, port, links.is_pausing(port)))
    }

    /// Has a link's sender told if it should wait for the CPU, or need no longer.
    #[inline(always)]
    pub(super) fn pace(&mut self, port: usize) {
        let Context { now, links, verifier, .. } = &mut self.context;
        let is_pausing = links.is_pausing(port);
        if verifier.is_congested(*now, port, is_pausing) != is_pausing {
            links.ports[port].ack_soon();
        }
    }

    /// The port's next message, numbered and counted as sent.
    #[inline(always)]
    pub(crate) fn take_message(&mut self, port: usize) -> Option<Queued> {
        let queued = self.context.links.take(self.context.now, port)?;
        let Queued { header, order, .. } = queued;
        if !header.kind.is_routed() {
            self.tell(port, Progress::Sent { generation: header.generation, order });
        }
        if queued.message.is_empty() {
            self.note_unsent(port, header, DropReason::Unsendable);
            return None;
        }
        Some(queued)
    }

    pub(crate) fn note_unsent(&mut self, port: usize, header: Header, reason: DropReason) {
        let message = Some((header.generation, header.sequence));
        self.context.events.push_back(Event::Dropped { port, message, reason, mark: Mark::CLEAN });
    }

    #[inline]
    pub(super) fn tell(&mut self, port: usize, progress: Progress) {
        self.forwarder.handle_link(&mut self.context, LinkNews(port, progress));
    }

    /// Counts a bad packet against its link.
    pub(super) fn blame(&mut self, port: usize) {
        let Context { verifier, now, description, events, .. } = &mut self.context;
        verifier.health[port].rejected(*now, description.defence.quarantine);
        let until = verifier.health[port].ignored_until;
        events.extend((until > *now).then_some(Event::Quarantined { port, until }));
        self.tell(port, Progress::Blamed);
    }

    /// Puts a packet that has passed its checks in the store, if it is new there.
    #[inline(always)]
    pub(super) fn keep(
        &mut self,
        port: usize,
        header: Header,
        piece: Piece,
        unverified: Option<Box<Arrival>>,
    ) {
        let Header { generation, sequence, slot, .. } = header;
        let (context, mark) = (&mut self.context, piece.mark);
        let Some(state) = context.store.generations.get_mut(&generation) else { return };
        let (doubt, before) = (unverified.map(Doubt::Unverified), state.buffer.rank());
        match state.buffer.insert(piece, doubt, context.work.meter(Task::Read)) {
            Ok(name) => {
                let (rank, retry) = (state.buffer.rank(), state.purges > 0);
                let (is_innovative, is_full) = (rank > before, state.buffer.is_full());
                let accepted = Event::Accepted {
                    port,
                    generation,
                    sequence,
                    rank,
                    is_innovative,
                    retry,
                    mark,
                };
                context.events.push_back(accepted);
                context.verifier.health[port].accepted();
                if is_full || !context.agenda.ignores_gains {
                    context.agenda.touch(generation);
                }
                let gain = Gain { generation, slot, from: Some(port), name, sequence };
                self.forwarder.handle_gain(context, gain);
            }
            Err(name) => {
                let (message, reason) = (Some((generation, sequence)), DropReason::Redundant);
                context.events.push_back(Event::Dropped { port, message, reason, mark });
                self.tell(port, Progress::Dropped { header, reason, name: Some(name) });
            }
        }
    }
}
