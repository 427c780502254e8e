//! One node: passes each shard to its children in that shard's tree, and answers requests.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::Stream;

use super::repair::{Patience, Repair, Request};
use super::shuffle::Shuffle;
use super::tree::Tree;
use crate::run_map::RunMap;
use crate::slots::SlotSet;
use crate::store::Finished;
use crate::strategy::context::Context;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress, Unread};
use crate::strategy::message::Slots;
use crate::{DropReason, Header, Kind, SimDuration, SimTime};

/// A peer gets a generation this many times over on request before it must wait.
const MOST_SERVINGS: usize = 2;
/// The most packets of generations that are kept although they are not through.
const MOST_PACKETS: usize = 1 << 16;

pub(super) struct Shared {
    pub(super) tree: Arc<dyn Tree>,
    pub(super) key: u64,
    pub(super) patience: Patience,
}

#[derive(Default)]
struct Held {
    forwarded: SlotSet,
    used_at: SimTime,
    /// By port, the shards sent on request, and since when they count.
    served: BTreeMap<usize, (usize, SimTime)>,
}

pub(super) struct Broadcast {
    shared: Arc<Shared>,
    /// By peer, where links are stored.
    ports: BTreeMap<usize, usize>,
    held: RunMap<Held>,
    forgotten: Finished,
    /// At a source, the next generation to start.
    next: Option<u32>,
    /// At a sink that has feedback.
    repair: Option<Repair>,
}

/// One shard's tree.
struct Route<'a> {
    tree: &'a dyn Tree,
    shuffle: Shuffle,
    leader: usize,
    nodes: usize,
}

impl Route<'_> {
    fn node(&self, position: usize) -> usize {
        let item = self.shuffle.item(position);
        item + usize::from(item >= self.leader)
    }

    fn position(&self, node: usize) -> usize {
        self.shuffle.position(node - usize::from(node > self.leader))
    }

    fn children(&self, node: usize) -> Vec<usize> {
        if node == self.leader {
            vec![0]
        } else {
            self.tree.children(self.position(node), self.nodes - 1)
        }
    }

    fn parent(&self, node: usize) -> Option<usize> {
        let position = (node != self.leader).then(|| self.position(node))?;
        Some(if position == 0 { self.leader } else { self.node(self.tree.parent(position)) })
    }
}

impl Shared {
    fn route(&self, context: &Context, generation: u32, slot: u16) -> Route<'_> {
        let (description, nth) =
            (&context.description, u64::from(generation) << 16 | u64::from(slot));
        let (nodes, leader) =
            (description.network.nodes.len(), description.session(generation)[0].0);
        Route { tree: &*self.tree, shuffle: Shuffle::new(self.key, nth, nodes - 1), leader, nodes }
    }
}

fn port_to(ports: &BTreeMap<usize, usize>, peer: usize) -> Option<usize> {
    if ports.is_empty() { Some(peer) } else { ports.get(&peer).copied() }
}

impl Broadcast {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let (ports, held, forgotten) = Default::default();
        Self { shared, ports, held, forgotten, next: None, repair: None }
    }

    /// Sends a held shard on if its parent has brought it. One that came as a repair goes no further.
    fn forward(&mut self, context: &mut Context, generation: u32, slot: u16, from: Option<usize>) {
        let (route, node) = (self.shared.route(context, generation, slot), context.node);
        let held = self.held.get_or_insert_with(generation, Held::default);
        held.used_at = context.now;
        let children = route.children(node);
        if children.is_empty()
            || held.forwarded.contains(slot)
            || self.forgotten.contains(generation)
            || from.map(|port| context.description.peer(node, port)) != route.parent(node)
        {
            return;
        }
        held.forwarded.insert(slot);
        for port in children.into_iter().filter_map(|child| port_to(&self.ports, route.node(child)))
        {
            context.send(port, generation, slot);
        }
    }

    /// A source signs a generation while the ones before it leave.
    fn start(&mut self, context: &mut Context) {
        let description = context.description.clone();
        let lead = (2 * description.cpus[context.node].cores * description.sessions.len()) as u32;
        while let Some(next) =
            self.next.filter(|&next| next < description.blocks.started(context.now))
        {
            let is_leaving = |earlier| {
                context.is_signing(earlier)
                    || context.encoder.has_pushes(earlier)
                    || context.links.pushes(earlier)
            };
            if next.checked_sub(lead).is_some_and(is_leaving) {
                return;
            }
            if description.own_rows(context.node, next) > 0 {
                context.produce(next);
            }
            self.next = Some(next + 1);
        }
    }

    /// Frees the oldest generations, once nobody has had a use for them for long.
    fn forget(&mut self, context: &mut Context) {
        let (kept, most) = (
            self.shared.patience.longest() * 4,
            MOST_PACKETS / context.description.generation_size(),
        );
        let (latest, is_sink) =
            (self.held.iter().next_back().map_or(0, |held| *held.0), context.is_sink());
        let is_old = |(_, held): &(&u32, &Held)| context.now - held.used_at > kept;
        let is_spent = |&generation: &u32| {
            let is_given_up =
                self.repair.is_none() && (!is_sink || context.missing(generation) > 0);
            context.is_through(generation) || is_given_up && (latest - generation) as usize > most
        };
        let old = self.held.iter().take_while(is_old).map(|(&generation, _)| generation);
        for generation in old.take_while(is_spent).collect::<Vec<_>>() {
            context.forget(generation);
            self.held.remove(&generation);
            self.forgotten.insert(generation);
        }
    }
}

impl Forwarder for Broadcast {
    fn attach(&mut self, context: &mut Context) {
        let (description, node) = (&context.description, context.node);
        let stored = description.ports(node).iter().enumerate();
        let outputs = stored.filter(|&(_, &arc)| description.network.carries_data(arc));
        self.ports =
            outputs.map(|(port, &arc)| (description.network.head(arc), port)).rev().collect();
        self.next = description.network.sources.contains(&node).then_some(0);
        self.repair = (description.feedback && context.is_sink()).then(Repair::default);
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        self.start(context);
        if let Some(repair) = self.repair.as_mut().filter(|repair| repair.checks_at <= context.now)
        {
            repair.check(context, self.shared.patience, |peer| port_to(&self.ports, peer));
        }
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        self.repair.as_ref().map(|repair| repair.checks_at)
    }

    fn screen(
        &mut self,
        context: &mut Context,
        Unread(arrival): Unread,
    ) -> Result<SimDuration, DropReason> {
        let Header { generation, slot, .. } = arrival.header;
        let is_leaf =
            || self.shared.route(context, generation, slot).children(context.node).is_empty();
        if self.forgotten.contains(generation) || context.missing(generation) == 0 && is_leaf() {
            return Err(DropReason::Redundant);
        }
        Ok(SimDuration::ZERO)
    }

    fn admit(&mut self, context: &mut Context, generation: u32) -> bool {
        self.forget(context);
        generation < context.description.blocks.started(context.now)
            && !self.forgotten.contains(generation)
    }

    fn handle_gain(&mut self, context: &mut Context, Gain { generation, slot, from, .. }: Gain) {
        self.forward(context, generation, slot, from);
        self.repair
            .iter_mut()
            .for_each(|repair| repair.gained(context.now, generation, self.shared.patience));
        if from.is_none() && slot == 0 {
            self.forget(context);
        }
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, message: &[u8]) -> bool {
        let Ok(request) = postcard::from_bytes::<Request>(message) else { return false };
        let (generation, now) = (request.generation, context.now);
        if let Some(held) = self.held.get_mut(&generation) {
            let (served, since) = held.served.entry(port).or_insert((0, now));
            if now - *since > self.shared.patience.longest() * 4 {
                (*served, *since) = (0, now);
            }
            let most = MOST_SERVINGS * context.description.generation_size();
            *served += request.answer(context, port, most - *served);
            held.used_at = now;
        } else if self.forgotten.contains(generation)
            && context.description.own_rows(context.node, generation) > 0
            && !context.is_signing(generation)
        {
            // It will be there when it is next asked for.
            context.produce(generation);
        }
        true
    }

    fn handle_link(&mut self, context: &mut Context, LinkNews(port, progress): LinkNews) {
        match progress {
            Progress::Sent { .. } => self.start(context),
            Progress::Dropped { header, reason: DropReason::Redundant, .. }
                if header.kind == Kind::Data && context.holds(header.generation, header.slot) =>
            {
                self.forward(context, header.generation, header.slot, Some(port));
            }
            _ => {}
        }
    }

    fn lie(&mut self, context: &mut Context, stream: &mut Stream) -> bool {
        let description = &context.description;
        let generation = stream.below(u64::from(context.store.frontier) + 1) as u32;
        let all: SlotSet =
            (0..description.codec.slots().unwrap_or(0)).map(|slot| slot as u16).collect();
        let port = stream.below(description.port_count(context.node) as u64) as usize;
        Request { generation, slots: Slots::of(&all), count: u16::MAX }.send(context, port);
        true
    }
}
