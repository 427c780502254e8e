//! One gossipsub node.

use std::collections::{BTreeMap, BTreeSet};

use morpho_coding::{Meter, Op, Stream};

use super::cache::{ADVERTISED, Cache, Hashed, Place};
use super::mesh::Mesh;
use super::rpc::{Id, Rpc};
use super::serving::Serving;
use super::settings::{Flavour, Gossipsub};
use crate::event::Arrival;
use crate::store::Finished;
use crate::strategy::context::Context;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress, Unread};
use crate::{DropReason, Event, Header, Kind, SimDuration, SimTime, Task};

/// Smaller messages are not worth an IDONTWANT.
const IDONTWANT_BYTES: usize = 1000;
/// How long a peer has to answer an IWANT.
const PROMISE: SimDuration = SimDuration::from_nanos(3_000_000_000);
/// How often a peer gets one message on request.
const MOST_SERVINGS: usize = 3;

pub(super) struct Router {
    settings: Gossipsub,
    mesh: Mesh,
    cache: Cache,
    serving: Serving,
    /// By port and number, the messages that are being validated.
    validating: BTreeMap<(usize, u32), Id>,
    /// The ids that one peer has been asked for.
    promised: BTreeSet<Id>,
    /// A source's own messages that have not been sent.
    unpublished: Vec<Place>,
    /// The next generation to publish.
    next: u32,
    forgotten: Finished,
    first_heartbeat: SimTime,
    /// The next heartbeat's number. Those with nothing to do are skipped.
    heartbeat: u64,
}

impl Router {
    pub(super) fn new(settings: Gossipsub, mesh: Vec<usize>, hashed: Hashed) -> Self {
        Self {
            settings,
            mesh: Mesh::new(mesh),
            cache: Cache::new(hashed),
            serving: Serving::default(),
            validating: BTreeMap::new(),
            promised: BTreeSet::new(),
            unpublished: Vec::new(),
            next: 0,
            forgotten: Finished::default(),
            first_heartbeat: SimTime::ZERO,
            heartbeat: 0,
        }
    }

    fn is_idle(&self) -> bool {
        self.cache.is_idle() && !self.mesh.has_changed
    }

    /// Skips the heartbeats that have passed in idleness.
    fn wake(&mut self, now: SimTime) {
        if self.is_idle() {
            let passed = (now - self.first_heartbeat)
                .as_nanos()
                .div_ceil(self.settings.heartbeat.as_nanos());
            self.heartbeat = self.heartbeat.max(passed);
        }
    }

    fn beat(&mut self, context: &mut Context) {
        let (settings, now) = (self.settings, context.now);
        self.mesh.maintain(context, &settings);
        let recent = self.cache.recent(self.heartbeat);
        if !recent.is_empty() {
            let since =
                SimTime::ZERO + (now - SimTime::ZERO - settings.heartbeat * ADVERTISED as usize);
            let mut peers = context.outputs();
            peers.retain(|&port| self.mesh.gossips_with(port) && !self.mesh.has_had(port, since));
            let count = settings.lazy.max((settings.gossip_factor * peers.len() as f64) as usize);
            for port in context.sample(peers, count) {
                Rpc::send_all(context, port, Rpc::IHave, &recent);
            }
        }
        self.ask_again(context, |(_, until)| until <= now);
        self.cache.shift(self.heartbeat);
        self.heartbeat += 1;

        let open = context.store.generations.iter().map(|(&generation, _)| generation);
        let is_spent =
            |&generation: &u32| !self.cache.serves(generation) && context.is_through(generation);
        for generation in open.filter(is_spent).collect::<Vec<_>>() {
            context.forget(generation);
            self.cache.forget(generation);
            self.forgotten.insert(generation);
        }
    }

    /// Asks another peer that has advertised them for the messages whose promise is broken.
    fn ask_again(&mut self, context: &mut Context, is_broken: impl Fn((usize, SimTime)) -> bool) {
        let mut asks = BTreeMap::<usize, Vec<Id>>::new();
        self.promised.retain(|id| {
            let Some(entry) = self.cache.get(id).filter(|entry| !entry.is_seen) else {
                return false;
            };
            if entry.promise.is_some_and(&is_broken) {
                entry.promise = entry.advertisers.pop().map(|port| (port, context.now + PROMISE));
                entry.promise.iter().for_each(|&(port, _)| asks.entry(port).or_default().push(*id));
            }
            entry.promise.is_some()
        });
        asks.into_iter().for_each(|(port, ids)| Rpc::send_all(context, port, Rpc::IWant, &ids));
    }

    fn handle_ihave(&mut self, context: &mut Context, port: usize, mut ids: Vec<Id>) {
        ids.retain(|&id| {
            let Some(entry) =
                self.cache.hear(id, port, self.heartbeat).filter(|entry| !entry.is_seen)
            else {
                return false;
            };
            match (self.settings.flavour, entry.promise) {
                (Flavour::Go, _) => return true,
                (_, None) => entry.promise = Some((port, context.now + PROMISE)),
                (_, Some((asked, _))) => {
                    let is_new = asked != port && !entry.advertisers.contains(&port);
                    entry.advertisers.extend(is_new.then_some(port));
                    return false;
                }
            }
            self.promised.insert(id);
            true
        });
        // Both implementations ask in random order, so a busy peer gives each asker other messages first.
        context.stream.shuffle(&mut ids);
        Rpc::send_all(context, port, Rpc::IWant, &ids);
    }

    fn handle_iwant(&mut self, context: &mut Context, port: usize, ids: &[Id]) {
        for id in ids {
            let Some(entry) = self.cache.get(id) else { continue };
            let servings = entry.served.iter().filter(|&&served| served == port).count();
            if let Some(place) = entry.place
                && servings < MOST_SERVINGS
                && !entry.holders.contains(&port)
            {
                entry.served.push(port);
                self.serving.add(context, port, place);
            }
        }
    }

    fn handle_idontwant(&mut self, context: &mut Context, port: usize, id: Id) {
        let Some(entry) = self.cache.hear(id, port, self.heartbeat) else { return };
        entry.holders.extend((!entry.holders.contains(&port)).then_some(port));
        if let Some((generation, slot)) =
            entry.place.filter(|_| self.settings.flavour == Flavour::Rust)
        {
            context.withdraw(port, generation, slot);
            self.serving.withdraw(context, port, (generation, slot));
        }
    }

    /// Sends a source's messages, to each peer from another place, so that all are out early.
    fn publish(&mut self, context: &mut Context) {
        let places = std::mem::take(&mut self.unpublished);
        for &(generation, slot) in &places {
            let Some(body) = own_body(context, generation, slot) else { continue };
            let id = self.cache.identify((generation, slot), body);
            self.cache.keep(id, (generation, slot), self.heartbeat);
        }
        let mut peers = context.outputs();
        peers.retain(|port| self.settings.flood_publish || self.mesh.ports.contains(port));
        for turn in 0..places.len() {
            for (nth, &port) in peers.iter().enumerate() {
                let (generation, slot) =
                    places[(turn + nth * places.len() / peers.len()) % places.len()];
                context.send(port, generation, slot);
            }
        }
    }

    /// Judges a message with a new id for a slot that is held. Its signature is not looked at, as
    /// one that holds for other bytes would be a forgery, but the check is charged.
    fn judge_rival(&self, context: &mut Context, arrival: &Arrival) -> DropReason {
        let (description, Header { generation, slot, .. }) = (&context.description, arrival.header);
        let payload = ..description.layout.plain_bytes();
        let is_altered =
            |body: &bytes::Bytes| body.get(payload) != arrival.message.body().get(payload);
        if description.layout.signature_bytes == 0
            || !self.cache.body((generation, slot)).is_some_and(is_altered)
        {
            return DropReason::Redundant;
        }
        let meter = context.work.meter(Task::Verify);
        for usage in [&description.costs.open_one, &description.costs.verify_one]
            .into_iter()
            .flat_map(Meter::usage)
        {
            meter.record_sized(usage.op, usage.size as usize, usage.bits, usage.count as usize);
        }
        DropReason::Invalid
    }
}

/// A held message as the node would send it, but for the node's own signature.
fn own_body(context: &mut Context, generation: u32, slot: u16) -> Option<bytes::Bytes> {
    let Context { description, store, agent, node, .. } = context;
    let (piece, meter) =
        (&store.generations.get(&generation)?.buffer.get(slot.into())?.piece, &mut Meter::new());
    let sealed =
        agent.seal(piece.content.message(generation, slot), &piece.signature, *node, meter)?;
    let header = Header::new(Kind::Data, generation, slot);
    Some(description.layout.write(header, &piece.content, sealed, meter).shared_body())
}

impl Forwarder for Router {
    fn attach(&mut self, context: &mut Context) {
        let phase = context.stream.below(self.settings.heartbeat.as_nanos());
        self.first_heartbeat = SimTime::from_nanos(phase);
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        let started = context.description.blocks.started(context.now);
        for generation in std::mem::replace(&mut self.next, started)..started {
            if context.description.own_rows(context.node, generation) > 0 {
                context.produce(generation);
            }
        }
        if self.poll_timeout().is_some_and(|at| at <= context.now) {
            self.beat(context);
        }
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        (!self.is_idle())
            .then(|| self.first_heartbeat + self.settings.heartbeat * self.heartbeat as usize)
    }

    fn screen(
        &mut self,
        context: &mut Context,
        Unread(arrival): Unread,
    ) -> Result<SimDuration, DropReason> {
        let (&Arrival { port, header, .. }, body) = (arrival, arrival.message.shared_body());
        if self.mesh.ignores(port) {
            return Err(DropReason::Quarantined);
        } else if self.forgotten.contains(header.generation) {
            return Err(DropReason::Redundant);
        } else if context.description.blocks.start(header.generation) > context.now {
            return Err(DropReason::OutsideWindow);
        }
        self.wake(context.now);
        let body = body
            .slice(..body.len().saturating_sub(context.description.layout.accountability_bytes));
        context.work.meter(Task::Read).record(Op::Sha256Block, body.len().div_ceil(64));
        let is_announced = self.settings.idontwant && body.len() >= IDONTWANT_BYTES;
        let id = self.cache.identify((header.generation, header.slot), body);
        let (entry, is_first) = self.cache.see(id, self.heartbeat);
        if (is_first || self.settings.flavour == Flavour::Rust) && !entry.holders.contains(&port) {
            entry.holders.push(port);
        }
        if !is_first {
            return Err(DropReason::Redundant);
        }
        let asked =
            entry.promise.map(|promise| promise.0).filter(|asked| !self.mesh.ports.contains(asked));
        for peer in self
            .mesh
            .ports
            .iter()
            .copied()
            .chain(asked)
            .filter(|&peer| peer != port && is_announced)
        {
            Rpc::IDontWant(id).send(context, peer);
        }
        if context.holds(header.generation, header.slot) {
            return Err(self.judge_rival(context, arrival));
        }
        self.validating.insert((port, header.sequence), id);
        Ok(self.settings.validation)
    }

    fn handle_gain(
        &mut self,
        context: &mut Context,
        Gain { generation, slot, from, sequence, .. }: Gain,
    ) {
        self.wake(context.now);
        let Some(from) = from else { return self.unpublished.push((generation, slot)) };
        let Some(id) = self.validating.remove(&(from, sequence)) else { return };
        let holders = &self.cache.keep(id, (generation, slot), self.heartbeat).holders;
        for &port in self.mesh.ports.iter().filter(|port| !holders.contains(port)) {
            context.send(port, generation, slot);
        }
    }

    fn refresh(&mut self, context: &mut Context, _: u32) -> bool {
        if !self.unpublished.is_empty() {
            self.publish(context);
        }
        true
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, message: &[u8]) -> bool {
        let Ok(rpc) = postcard::from_bytes(message) else { return false };
        self.wake(context.now);
        match rpc {
            _ if self.mesh.ignores(port) => {}
            Rpc::IHave(_) | Rpc::IWant(_) if !self.mesh.gossips_with(port) => {}
            Rpc::IHave(ids) => self.handle_ihave(context, port, ids),
            Rpc::IWant(ids) => self.handle_iwant(context, port, &ids),
            Rpc::IDontWant(id) => self.handle_idontwant(context, port, id),
            Rpc::Graft => self.mesh.handle_graft(context, &self.settings, port),
            Rpc::Prune => self.mesh.remove(port, context.now),
        }
        true
    }

    fn handle_link(&mut self, context: &mut Context, LinkNews(port, progress): LinkNews) {
        match progress {
            Progress::Dropped { header, reason, .. } => {
                let id = self.validating.remove(&(port, header.sequence));
                // A message for which there was no room can be had again.
                if let Some(entry) = id.and_then(|id| self.cache.get(&id)) {
                    entry.is_seen = reason != DropReason::CpuQueueFull;
                }
            }
            Progress::Sent { order, .. } if order.is_pulled() => {
                self.serving.advance(context, port)
            }
            Progress::Blamed | Progress::CutOff => {
                self.wake(context.now);
                self.mesh.blame(port);
                let ignored = Event::Quarantined { port, until: SimTime::NEVER };
                context.events.extend(self.mesh.ignores(port).then_some(ignored));
                self.ask_again(context, |(asked, _)| asked == port);
            }
            _ => {}
        }
    }

    fn is_finished(&self) -> bool {
        self.is_idle() && self.forgotten.floor() >= self.next.max(1)
    }

    fn lie(&mut self, context: &mut Context, stream: &mut Stream) -> bool {
        self.wake(context.now);
        let mut invented = Id::default();
        stream.fill(&mut invented);
        let rpc = match stream.below(4) {
            0 => Rpc::IHave(vec![invented]),
            1 => Rpc::IWant(self.cache.recent(0).into_iter().take(1024).collect()),
            2 => Rpc::Graft,
            _ => Rpc::Prune,
        };
        let port = stream.below(context.description.port_count(context.node) as u64);
        rpc.send(context, port as usize);
        true
    }
}
