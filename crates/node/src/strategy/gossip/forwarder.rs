//! One gossiping node.

use std::sync::Arc;

use morpho_coding::Stream;

use super::asking::{Asking, BLIND_WAIT, answer};
use super::fanout::Fanout;
use super::mesh::{MOST_PACKETS, Mesh};
use super::neighbour::Neighbour;
use crate::links::Port;
use crate::pick::Pick;
use crate::run_map::RunMap;
use crate::store::Finished;
use crate::strategy::context::Context;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::strategy::message::{Message, Slots, Why};
use crate::strategy::pull::{Pace, Pull, Rescue, false_wants};
use crate::strategy::refusals::{self, refuse};
use crate::{DropReason, Kind, SimTime};

pub(super) struct Gossip {
    mesh: Arc<Mesh>,
    neighbours: Vec<Neighbour>,
    fanouts: RunMap<Fanout>,
    asking: Asking,
    /// The generations of which it has all that can reach it.
    finished: Finished,
    window: u32,
    generations: u32,
    /// At a source, the next generation to start.
    next: Option<u32>,
    pull: Pull,
    /// At a sink that has a path. It is in use from when that has stood still for too long.
    rescue: Option<Rescue>,
    rescues_at: SimTime,
    checks_at: SimTime,
}

impl Gossip {
    pub(super) fn new(mesh: Arc<Mesh>) -> Self {
        Self {
            neighbours: Vec::new(),
            fanouts: RunMap::default(),
            asking: Asking::default(),
            finished: Finished::default(),
            window: 0,
            generations: 0,
            next: None,
            pull: Pull::new(mesh.patience, mesh.rescue_window),
            rescue: None,
            rescues_at: SimTime::ZERO + mesh.patience,
            checks_at: SimTime::ZERO,
            mesh,
        }
    }

    fn end(&self) -> u32 {
        self.finished.floor().saturating_add(self.window).min(self.generations)
    }

    fn pace(&self) -> Pace {
        Pace {
            window: self.mesh.rescue_window,
            patience: self.mesh.patience,
            per_row: self.mesh.patience,
        }
    }

    /// Tells the neighbours of the generations that are complete, such as those that cannot reach it.
    fn finish(&mut self, context: &mut Context, mut generation: u32) {
        let floor = self.finished.floor();
        let mut last = None;
        while generation < self.generations
            && !self.finished.contains(generation)
            && self.mesh.short(context, generation) == 0
        {
            self.finished.insert(generation);
            (last, generation) = (last.or(Some(generation)), self.finished.floor());
        }
        let Some(generation) = last else { return };
        Message::Have { generation, floor: self.finished.floor() }.spread(context, None);
        if let Some(port) = self.asking.end(generation) {
            self.neighbours[port].failures /= 2;
        }
        if self.finished.floor() > floor {
            self.checks_at = context.now;
            let starts_at = context.description.blocks.start(self.finished.floor());
            if self.rescues_at < SimTime::NEVER || starts_at > context.now {
                self.rescues_at = context.now.max(starts_at) + self.mesh.patience;
            }
        }
    }

    /// A source starts a generation when any one neighbour is ready for it.
    fn start(&mut self, context: &mut Context) {
        let description = &context.description;
        let lead = (description.cpus[context.node].cores * description.sessions.len()) as u32;
        let end =
            self.end().saturating_add(self.window).min(description.blocks.started(context.now));
        while let Some(next) = self.next.filter(|&next| next < end) {
            let is_ready = |(link, neighbour): (&Port, &Neighbour)| {
                let oldest = link.outbox.front().map_or(next, |queued| queued.header.generation);
                link.sends_data && !link.is_closed && neighbour.takes(next) && oldest + lead >= next
            };
            let is_making =
                |earlier| context.is_signing(earlier) || context.encoder.has_pushes(earlier);
            if next.checked_sub(lead).is_some_and(is_making)
                || !context.links.ports.iter().zip(&self.neighbours).any(is_ready)
            {
                return;
            }
            if context.description.own_rows(context.node, next) > 0 && !self.finished.contains(next)
            {
                context.produce(next);
            }
            self.next = Some(next + 1);
        }
    }

    /// Frees the generations that the node and all its neighbours have, or that are too old.
    fn forget(&mut self, context: &mut Context) {
        let most = (MOST_PACKETS / context.description.generation_size()).max(4) as u32;
        let ports = context.links.ports.iter().zip(&self.neighbours);
        let served = ports.filter(|(link, _)| link.sends_data && !link.is_closed);
        let floor = self.finished.floor();
        let needed = served.map(|(_, neighbour)| neighbour.finished.floor()).fold(floor, u32::min);
        let oldest = needed.max(floor.saturating_sub(most));
        let is_spent = |&generation: &u32| {
            let decodes = self.rescue.is_some() && !context.store.finished.contains(generation);
            !decodes && !self.pull.is_open(generation)
        };
        let beyond = self.end().saturating_add(self.window).max(self.next.unwrap_or(0));
        let open = context
            .store
            .generations
            .range(..oldest)
            .chain(context.store.generations.range(beyond..));
        let spent: Vec<u32> = open.map(|(&number, _)| number).filter(is_spent).collect();
        for generation in spent {
            context.forget(generation);
            self.fanouts.remove(&generation);
            self.asking.end(generation);
        }
    }

    fn fetch(&mut self, context: &mut Context) {
        let pace = self.pace();
        if let Some(rescue) = self.rescue.as_mut() {
            let end = if self.rescues_at == SimTime::NEVER { self.generations } else { 0 };
            rescue.floods = true;
            rescue.fetch(context, &mut self.pull, end, pace);
        }
    }

    fn handle_have(&mut self, context: &mut Context, port: usize, generation: u32, floor: u32) {
        let now = context.now;
        self.neighbours[port].has(generation, floor.min(self.generations));
        context.links.ports[port].withdraw(generation);
        if let Some(backlog) = context.encoder.backlogs.get_mut(&generation) {
            backlog.orders.retain(|order| order.port != port || order.is_pulled());
        }
        if context.links.ports[port].receives_data
            && !self.finished.contains(generation)
            && generation < self.end()
        {
            self.asking.offered(now, generation);
            self.checks_at = self.checks_at.min(now + self.neighbours[port].silence);
            // Gossip is getting through again.
            if self.rescues_at == SimTime::NEVER && self.neighbours[port].failures == 0 {
                self.rescues_at = now + self.mesh.patience;
            }
        }
        self.forget(context);
        self.start(context);
    }
}

impl Forwarder for Gossip {
    fn attach(&mut self, context: &mut Context) {
        let (mesh, description, node) = (&self.mesh, &context.description, context.node);
        let neighbour = |port: usize| Neighbour::new(context, mesh, port);
        self.neighbours = (0..context.links.ports.len()).map(neighbour).collect();
        (self.window, self.generations) = (mesh.windows[node], description.generations);
        self.next = description.network.sources.contains(&node).then_some(0);
        let has_paths = mesh.reached.iter().all(|reached| reached[node]);
        self.rescue = (context.is_sink() && has_paths).then(Rescue::default);
        context.verifier.limit_batches(mesh.prices.batch);
        // As ethp2p spreads Reed-Solomon shards.
        if description.codec.has_fixed_rate() {
            context.links.send_least_sent_first();
        }
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        let (now, pace) = (context.now, self.pace());
        self.finish(context, self.finished.floor());
        self.start(context);
        if self.rescue.is_some() && self.rescues_at <= now {
            let is_checking = context.verifier.has_trusted(self.finished.floor());
            self.rescues_at = if is_checking { now + pace.patience } else { SimTime::NEVER };
            self.fetch(context);
        }
        if let Some(rescue) = &mut self.rescue {
            rescue.handle_timeout(context, &mut self.pull, pace);
        }
        self.pull.handle_timeout(context);
        self.forget(context);
        let open = self.finished.open(self.end());
        self.checks_at = self.asking.ask(context, &self.mesh, &mut self.neighbours, open);
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        let lacks = self.finished.floor() < self.generations;
        let rescue = self
            .rescue
            .as_ref()
            .filter(|_| lacks)
            .map(|rescue| rescue.deadline().min(self.rescues_at));
        Some(self.checks_at.min(self.pull.wakes_at()).min(rescue.unwrap_or(SimTime::NEVER)))
    }

    fn handle_gain(&mut self, context: &mut Context, Gain { generation, from, name, .. }: Gain) {
        let (now, pace) = (context.now, self.pace());
        self.pull.gained(context, generation, name, from);
        self.rescue.iter_mut().for_each(|rescue| rescue.gained(now, generation, pace));
        let is_shared = context.description.session(generation).len() > 1;
        self.fanouts.get_or_insert_with(generation, Fanout::default).gained(from, name);
        if !self.finished.contains(generation) {
            self.asking.gained(now, generation);
        }
        if is_shared && let Some(silence) = self.neighbours.iter().map(|one| one.silence).min() {
            self.checks_at = self.checks_at.min(now + silence * BLIND_WAIT);
        }
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, bytes: &[u8]) -> bool {
        match Message::read(bytes) {
            Some(Message::Have { generation, floor }) if generation < self.generations => {
                self.handle_have(context, port, generation, floor);
            }
            Some(Message::Ask { generation, count, held }) => {
                if let Some(fanout) = self.fanouts.get_mut(&generation) {
                    answer(context, fanout, (port, generation), count.into(), &held.set());
                }
            }
            Some(Message::Want(want)) => {
                self.checks_at = self.checks_at.min(context.now + self.mesh.patience * 2);
                self.pull.handle_want(context, port, &want);
            }
            Some(Message::Cancel { generation, floods }) => {
                self.pull.handle_cancel(context, port, generation, floods)
            }
            Some(Message::Refusal(refusal)) => {
                let Some(refused) = refusals::take(context, &mut self.pull, port, refusal) else {
                    return true;
                };
                if refused.purged {
                    self.checks_at = context.now;
                    self.asking
                        .disowned
                        .extend(Some(refused.generation).filter(|&it| self.finished.contains(it)));
                    self.pull.advance(context, refused.generation);
                }
                if refused.again && refused.order.is_pulled() {
                    self.pull.resend(context, refused.generation, refused.order);
                }
            }
            _ => return false,
        }
        true
    }

    fn handle_decoded(&mut self, context: &mut Context, _: u32) {
        self.fetch(context);
        self.forget(context);
    }

    fn admit(&mut self, _: &mut Context, generation: u32) -> bool {
        !self.finished.contains(generation) && generation < self.end().saturating_add(self.window)
    }

    fn refresh(&mut self, context: &mut Context, generation: u32) -> bool {
        if let Some(fanout) = self.fanouts.get_mut(&generation) {
            let wants = |port: usize| self.neighbours[port].wants(generation);
            fanout.answer(context, generation, self.mesh.fanout, wants);
        }
        self.pull.refresh(context, generation);
        self.finish(context, generation);
        true
    }

    fn is_finished(&self) -> bool {
        self.finished.floor() >= self.generations && self.fanouts.first().is_none()
    }

    fn handle_link(&mut self, context: &mut Context, LinkNews(port, progress): LinkNews) {
        match progress {
            Progress::Sent { generation, order } => {
                self.pull.sent(generation, order);
                self.start(context);
            }
            Progress::Dropped { header, reason, .. } => {
                let is_owed = header.kind == Kind::Material || self.pull.is_open(header.generation);
                if reason.is_rejection() {
                    refuse(context, port, header, Why::Bad { again: true });
                } else if is_owed
                    && matches!(reason, DropReason::CpuQueueFull | DropReason::Quarantined)
                {
                    refuse(context, port, header, Why::NoRoom);
                }
            }
            Progress::Void { generation, order } => match order.pick {
                Pick::Material(_) => context.order(generation, order),
                _ => self.pull.resend(context, generation, order),
            },
            Progress::Heard | Progress::Blamed | Progress::CutOff => {}
        }
    }

    fn lie(&mut self, context: &mut Context, stream: &mut Stream) -> bool {
        let floor = self.finished.floor();
        let ahead =
            (floor + stream.below(2 * u64::from(self.window)) as u32).min(self.generations - 1);
        let behind = floor.saturating_sub(stream.below(self.window.into()) as u32);
        let (count, held) = (u16::MAX, Slots::of(&Default::default()));
        match stream.below(4) {
            0 => Message::Have { generation: ahead, floor }.spread(context, None),
            1 => Message::Have { generation: ahead, floor: ahead }.spread(context, None),
            2 => Message::Ask { generation: behind, count, held }.spread(context, None),
            _ => false_wants(context, stream, self.window),
        }
        true
    }
}
