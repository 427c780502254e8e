//! The rooms of a node, as its strategy sees them.

use std::collections::VecDeque;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_schemes::Agent;
use tracing::{debug, debug_span};

use crate::agenda::Agenda;
use crate::encoder::Encoder;
use crate::event::Arrival;
use crate::links::Links;
use crate::pick::{Order, Pick};
use crate::store::Store;
use crate::verifier::Verifier;
use crate::{
    Description, DropReason, Event, HEADER_BYTES, Header, Kind, Packet, SimTime, Task, Work,
};

/// What a [`Forwarder`](crate::Forwarder) can see of its node, and have it do.
///
/// A node's links are numbered *ports*. A port or a generation that does not exist is ignored.
pub struct Context {
    pub(crate) now: SimTime,
    pub(crate) node: usize,
    pub(crate) description: Arc<Description>,
    pub(crate) links: Links,
    pub(crate) verifier: Verifier,
    pub(crate) store: Store,
    pub(crate) encoder: Encoder,
    pub(crate) agenda: Agenda,
    pub(crate) agent: Agent,
    pub(crate) stream: Stream,
    /// Work not yet charged. What is done between jobs is charged with the next one.
    pub(crate) work: Work,
    pub(crate) events: VecDeque<Event>,
}

impl Context {
    /// The most bytes that a control message can have.
    pub const MOST_CONTROL_BYTES: usize = 1 << 16;

    pub(crate) fn new(description: Arc<Description>, node: usize, agent: Agent) -> Self {
        Self {
            now: SimTime::ZERO,
            node,
            links: Links::new(&description, node),
            verifier: Verifier::new(&description, node, &agent),
            store: Store::default(),
            encoder: Encoder::default(),
            agenda: Agenda { free_cores: description.cpus[node].cores, ..Agenda::default() },
            agent,
            stream: Stream::new(description.seed, "coding", node as u64),
            work: Work::default(),
            events: VecDeque::new(),
            description,
        }
    }

    /// The time.
    pub fn now(&self) -> SimTime {
        self.now
    }

    /// The node's index in the network.
    pub fn node(&self) -> usize {
        self.node
    }

    /// What all nodes know.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The node's own stream of seeded randomness.
    pub fn random(&mut self) -> &mut Stream {
        &mut self.stream
    }

    /// The ports on which it may send data.
    pub fn outputs(&self) -> Vec<usize> {
        (0..self.links.ports.len()).filter(|&port| self.links.ports[port].sends_data).collect()
    }

    /// The ports on which data may come.
    pub fn inputs(&self) -> Vec<usize> {
        (0..self.links.ports.len()).filter(|&port| self.links.ports[port].receives_data).collect()
    }

    /// How many more packets would let the node decode a generation.
    pub fn missing(&self, generation: u32) -> usize {
        let state = self.store.generations.get(&generation);
        state.map_or(self.description.generation_size(), |state| state.buffer.missing())
    }

    /// Whether the node holds the packet in a slot of a generation.
    pub fn holds(&self, generation: u32, slot: u16) -> bool {
        let state = self.store.generations.get(&generation);
        state.is_some_and(|state| state.buffer.slots.contains(slot))
    }

    /// Has the node sign its own rows of a generation, if it owns any. Each is then a gain.
    pub fn produce(&mut self, generation: u32) {
        self.open(generation);
        if let Some(state) = self.store.generations.get_mut(&generation) {
            state.sign_from = self.now;
            self.agenda.touch(generation);
        }
    }

    /// Sends the packet in a slot or, where relays recode, a fresh combination of all that is held.
    /// Whatever the scheme needs beside it goes first.
    pub fn send(&mut self, port: usize, generation: u32, slot: u16) {
        let is_output = self.links.ports.get(port).is_some_and(|link| link.sends_data);
        let Some(state) = self.store.generations.get(&generation).filter(|_| is_output) else {
            return;
        };
        let pick = self.description.codec.slots().map_or(Pick::Any, |_| Pick::Slot(slot));
        let backlog = self.encoder.backlogs.get_or_insert_with(generation, Default::default);
        for position in state.held_material().iter() {
            if backlog.material_sent.insert((port, position)) {
                backlog.orders.push(Order { port, pick: Pick::Material(position) });
            }
        }
        backlog.orders.push(Order { port, pick });
        self.agenda.touch(generation);
    }

    /// Sends a message of the strategy's own to a neighbour, ahead of any data. It takes its time
    /// on the link, and can be lost there.
    pub fn send_control(&mut self, port: usize, message: &[u8]) {
        if port < self.links.ports.len() {
            let packet = Packet::new(Header::new(Kind::Feedback, 0, 0), message.to_vec().into());
            self.links.send_control(port, Kind::Feedback, packet, HEADER_BYTES + message.len());
        }
    }

    /// Frees all that the node holds of a generation, sent or not.
    pub fn forget(&mut self, generation: u32) {
        if self.store.generations.remove(&generation).is_none() {
            return;
        }
        debug_span!("generation", number = generation)
            .in_scope(|| debug!(time = %self.now, "forgotten"));
        let unchecked = self.verifier.forget(generation);
        self.events
            .extend(unchecked.iter().map(|arrival| arrival.dropped(DropReason::OutsideWindow)));
        self.encoder.backlogs.remove(&generation);
        self.links.forget(generation);
        self.agenda.runnable.set(generation, false);
        self.agent.forget(generation);
    }

    /// Makes sure that a generation has state.
    pub(crate) fn open(&mut self, generation: u32) {
        if generation < self.description.generations
            && !self.store.generations.contains_key(&generation)
        {
            debug_span!("generation", number = generation)
                .in_scope(|| debug!(time = %self.now, "opened"));
            self.store.open(&self.description, self.node, generation);
            self.agenda.touch(generation);
        }
    }

    pub(crate) fn is_sink(&self) -> bool {
        self.description.sink_position(self.node).is_some()
    }

    /// Takes a generation's unverified packets out of the store, as pollution has been found in
    /// what was made from them. Gives each, and whether it is now verified rather than disowned.
    pub(crate) fn purge(&mut self, generation: u32) -> Vec<(usize, Header, bool)> {
        let Some(state) = self.store.generations.get_mut(&generation) else { return Vec::new() };
        let meter = self.work.meter(Task::Read);
        let doubtful = state.buffer.take_unverified(&*self.description.codec, meter);
        state.purges = state.purges.saturating_add(1);
        // A node that was wary already and still holds such packets has no means to check them.
        let rechecks = self.verifier.become_wary(generation);
        let sort = |arrival: Arrival| {
            let fate = (arrival.port, arrival.header, rechecks);
            match rechecks {
                true => self.verifier.push(Arrival { at: self.now, ..arrival }),
                false => self.events.push_back(arrival.dropped(DropReason::Disowned)),
            }
            fate
        };
        doubtful.into_iter().map(sort).collect()
    }
}
