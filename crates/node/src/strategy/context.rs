//! The rooms of a node, as its strategy sees them.

use std::collections::VecDeque;
use std::sync::Arc;

use morpho_coding::Stream;
use morpho_schemes::Agent;
use tracing::{debug, debug_span};

use crate::agenda::Agenda;
use crate::codec::{Buffer, Doubt};
use crate::encoder::Encoder;
use crate::links::Links;
use crate::pick::{Class, Merge, Name, Order, Pick};
use crate::sightings::Sightings;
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
    /// What the description says, which every packet asks.
    pub(crate) needs_no_cpu: bool,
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
    /// `None` unless generations have tags.
    pub(crate) sightings: Option<Box<Sightings>>,
}

impl Context {
    /// The most bytes that a control message can have.
    pub const MOST_CONTROL_BYTES: usize = 1 << 16;

    pub(crate) fn new(description: Arc<Description>, node: usize, agent: Agent) -> Self {
        Self {
            now: SimTime::ZERO,
            node,
            needs_no_cpu: description.needs_no_cpu(),
            links: Links::new(&description, node),
            verifier: Verifier::new(&description, node, &agent),
            store: Store::default(),
            sightings: description.is_tagged.then(Box::default),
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
        let ports = self.description.data_ports(self.node, true);
        ports.filter(|&port| self.links.ports[port].sends_data).collect()
    }

    /// The ports on which data may come.
    pub fn inputs(&self) -> Vec<usize> {
        let ports = self.description.data_ports(self.node, false);
        ports.filter(|&port| self.links.ports[port].receives_data).collect()
    }

    /// How many more packets would let the node decode a generation.
    pub fn missing(&self, generation: u32) -> usize {
        let state = self.store.generations.get(&generation);
        let unopened = || self.description.live(generation) * self.description.sessions[0].len();
        state.map_or_else(unopened, |state| state.buffer.missing())
    }

    /// Whether the node holds the packet in a slot of a generation.
    pub fn holds(&self, generation: u32, slot: u16) -> bool {
        let state = self.store.generations.get(&generation);
        state.is_some_and(|state| state.buffer.slots.contains(slot))
    }

    /// Has the node sign its own rows of a generation, if it owns any. Each is then a gain.
    /// That waits for the start of the generation's block.
    pub fn produce(&mut self, generation: u32) {
        self.open(generation);
        if let Some(state) = self.store.generations.get_mut(&generation) {
            state.sign_from = self.now.max(self.description.blocks.start(generation));
            self.agenda.touch(generation);
        }
    }

    /// Sends the packet in a slot or, where relays recode, a fresh combination of all that is held.
    /// Whatever the scheme needs beside it goes first.
    pub fn send(&mut self, port: usize, generation: u32, slot: u16) {
        let pick = self.description.codec.slots().map_or(Pick::Any, |_| Pick::Held(slot.into()));
        if self.has_port(port) && (pick == Pick::Any || self.holds(generation, slot)) {
            self.order(generation, Order { port, pick, class: Class::Pushed });
        }
    }

    /// Has a packet made and sent, after any material that its port has not had.
    #[inline]
    pub(crate) fn order(&mut self, generation: u32, order: Order) {
        let Some(state) = self.store.generations.get(&generation) else { return };
        if !self.links.ports[order.port].sends_data {
            return;
        }
        let backlog = self.encoder.backlogs.get_or_insert_with(generation, Default::default);
        if !state.material.is_empty() {
            backlog.material_sent.entry(order.port).or_default().1 = order.class;
            backlog.supply(&state.held_material());
        }
        backlog.orders.push(order);
        self.agenda.touch(generation);
    }

    /// The same for a packet that is held. If it needs no core, it goes straight to its link.
    #[inline]
    pub(crate) fn push_held(&mut self, generation: u32, port: usize, name: Name) {
        let order = Order { port, pick: Pick::Held(name), class: Class::Pushed };
        if self.needs_no_cpu
            && self.links.ports[port].sends_data
            && let Some(state) = self.store.generations.get(&generation)
            && let Some(held) = state.buffer.get(name)
            && let Some(queued) = self.encoder.pass(generation, order, &held.piece)
        {
            return self.links.enqueue(queued);
        }
        self.order(generation, order);
    }

    /// Has a port get a generation's material again with its next packet.
    pub(crate) fn resupply(&mut self, generation: u32, port: usize) {
        if let Some(backlog) = self.encoder.backlogs.get_mut(&generation) {
            backlog.material_sent.remove(&port);
        }
    }

    pub(crate) fn merge(&mut self, generation: u32, merge: Merge) {
        self.encoder.backlogs.get_or_insert_with(generation, Default::default).merges.push(merge);
        self.agenda.touch(generation);
    }

    /// Whether the node's own rows of a generation have been called for and are not there yet.
    pub(crate) fn is_signing(&self, generation: u32) -> bool {
        self.store.generations.get(&generation).is_some_and(|state| state.is_signing())
    }

    #[inline]
    pub(crate) fn buffer(&self, generation: u32) -> Option<&Buffer> {
        self.store.generations.get(&generation).map(|state| &state.buffer)
    }

    #[inline]
    pub(crate) fn has(&self, generation: u32, name: Name) -> bool {
        self.buffer(generation).is_some_and(|buffer| buffer.holds(name))
    }

    /// Has the store keep these packets, even if they add no rank.
    pub(crate) fn expect(&mut self, generation: u32, names: impl Iterator<Item = Name>) {
        let Some(state) = self.store.generations.get_mut(&generation) else { return };
        if self.description.codec.slots().is_none() {
            let awaited = &mut state.buffer.awaited;
            awaited.extend(names);
            awaited.sort_unstable();
            awaited.dedup();
        }
    }

    /// Sends a message of the strategy's own to a neighbour, ahead of any data. Like data, it
    /// takes its time on the link, which sends it again if it is lost and there is feedback.
    pub fn send_control(&mut self, port: usize, message: &[u8]) {
        self.send_opaque(port, message, HEADER_BYTES + message.len());
    }

    /// The same for a message of which only the first `plain_bytes` are equal on both backends.
    pub(crate) fn send_opaque(&mut self, port: usize, message: &[u8], plain_bytes: usize) {
        if self.has_port(port) {
            let packet = Packet::new(Header::new(Kind::Feedback, 0, 0), message.to_vec().into());
            self.links.send_control(port, Kind::Feedback, packet, plain_bytes);
        }
    }

    #[inline]
    pub(crate) fn has_port(&self, port: usize) -> bool {
        self.description.arc(self.node, port).is_some()
    }

    /// Takes back the packet in a slot, unless it has begun to leave by that port.
    pub(crate) fn withdraw(&mut self, port: usize, generation: u32, slot: u16) {
        let is_other = |order: &Order| (order.port, order.pick) != (port, Pick::Held(slot.into()));
        if let Some(backlog) = self.encoder.backlogs.get_mut(&generation) {
            backlog.orders.retain(is_other);
        }
        let link = &mut self.links.ports[port];
        for queue in [&mut link.outbox, &mut link.pulled] {
            queue
                .retain(|queued| queued.header.generation != generation || is_other(&queued.order));
        }
    }

    /// Whether the node has all of a generation, and nothing left to decode or send of it.
    pub(crate) fn is_through(&self, generation: u32) -> bool {
        self.missing(generation) == 0
            && (!self.is_sink() || self.store.finished.contains(generation))
            && !self.encoder.has_work(generation)
            && self.agenda.free_cores == self.description.cpus[self.node].cores
            && !self.links.holds(generation)
    }

    /// So many of these ports, or all if they are fewer, drawn at random.
    pub(crate) fn sample(&mut self, mut ports: Vec<usize>, count: usize) -> Vec<usize> {
        let count = count.min(ports.len());
        for at in 0..count {
            let other = at + self.stream.below((ports.len() - at) as u64) as usize;
            ports.swap(at, other);
        }
        ports.truncate(count);
        ports
    }

    /// Frees all that the node holds of a generation, sent or not.
    pub fn forget(&mut self, generation: u32) {
        if !self.store.forget(generation) {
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

    /// Takes doubtful packets out of the store, as a neighbour has found pollution in what `pick`
    /// gave. They are verified if the node can, and else disowned: those it gives back, with their
    /// ports. `None` if the packet was not in doubt.
    pub(crate) fn purge(&mut self, generation: u32, pick: Pick) -> Option<Vec<(usize, Header)>> {
        let state = self.store.generations.get_mut(&generation)?;
        let only = match pick {
            Pick::Held(name) => match state.buffer.get(name)?.doubt.as_ref()? {
                Doubt::Unverified(_) => Some(name),
                Doubt::Derived => None,
            },
            _ => state.buffer.has_doubts().then_some(None)?,
        };
        // A node that was wary already and still holds such packets has no means to check them.
        let rechecks = self.verifier.become_wary(generation);
        let suspect = |name| rechecks || only.is_none_or(|only| only == name);
        let meter = self.work.meter(Task::Read);
        let doubtful = state.buffer.take_doubtful(&*self.description.codec, suspect, meter);
        state.purges = state.purges.saturating_add(1);
        self.agenda.touch(generation);
        if rechecks {
            doubtful.into_iter().for_each(|arrival| self.verifier.push(arrival));
            return Some(Vec::new());
        }
        self.events.extend(doubtful.iter().map(|arrival| arrival.dropped(DropReason::Disowned)));
        Some(doubtful.iter().map(|arrival| (arrival.port, arrival.header)).collect())
    }
}
