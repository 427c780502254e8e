//! One gossiping node.

use std::sync::Arc;

use morpho_coding::Stream;

use super::fanout::Fanout;
use super::neighbour::Neighbour;
use crate::pick::{Class, Order, Pick};
use crate::run_map::RunMap;
use crate::store::Finished;
use crate::strategy::context::Context;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::strategy::message::{Message, Slots, Why};
use crate::strategy::plan::Prices;
use crate::strategy::pull::{Pace, Pull, Rescue, false_wants};
use crate::strategy::refusals::{self, refuse};
use crate::{DropReason, Kind, SimDuration, SimTime};

/// The most packets that a node keeps for neighbours that lag, and that it takes ahead.
pub(super) const MOST_PACKETS: usize = 1 << 16;

pub(super) struct Mesh {
    pub(super) fanout: usize,
    /// By node.
    pub(super) windows: Vec<u32>,
    /// By source's position and node, whether a path leads there.
    pub(super) reached: Vec<Vec<bool>>,
    /// How long a sink stands still before it asks beyond its neighbours.
    pub(super) patience: SimDuration,
    pub(super) rescue_window: u32,
    pub(super) prices: Prices,
}

impl Mesh {
    /// How many of a generation's sources have no path to a node.
    fn cut_off(&self, context: &Context, node: usize, generation: u32) -> usize {
        let description = &context.description;
        let first = generation as usize % description.sessions.len();
        let sources = &self.reached[first..first + description.sessions[first].len()];
        sources.iter().filter(|reached| !reached[node]).count()
    }
}

#[derive(Default)]
struct Round {
    fanout: Fanout,
    /// When a packet of it last came, or a neighbour first had it.
    stirred_at: SimTime,
    is_offered: bool,
    /// The port that has been asked, and by when it should have answered.
    asked: Option<(usize, SimTime)>,
    asks: usize,
}

pub(super) struct Gossip {
    mesh: Arc<Mesh>,
    neighbours: Vec<Neighbour>,
    rounds: RunMap<Round>,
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
            rounds: RunMap::default(),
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

    /// How many more packets of a generation can reach the node.
    fn short(&self, context: &Context, generation: u32) -> usize {
        let unreachable = self.mesh.cut_off(context, context.node, generation);
        context
            .missing(generation)
            .saturating_sub(unreachable * context.description.live(generation))
    }

    /// Tells the neighbours of the generations that are complete, such as those that cannot reach it.
    fn finish(&mut self, context: &mut Context, mut generation: u32) {
        let floor = self.finished.floor();
        let mut last = None;
        while generation < self.generations
            && !self.finished.contains(generation)
            && self.short(context, generation) == 0
        {
            self.finished.insert(generation);
            (last, generation) = (last.or(Some(generation)), self.finished.floor());
        }
        let Some(generation) = last else { return };
        Message::Have { generation, floor: self.finished.floor() }.spread(context, None);
        if let Some((port, _)) = self.rounds.get(&generation).and_then(|round| round.asked) {
            self.neighbours[port].failures /= 2;
        }
        if self.finished.floor() > floor {
            self.checks_at = context.now;
            if self.rescues_at < SimTime::NEVER {
                self.rescues_at = context.now + self.mesh.patience;
            }
        }
    }

    /// A source starts a generation when any one neighbour is ready for it.
    fn start(&mut self, context: &mut Context) {
        let lead = (context.description.cpus[context.node].cores
            * context.description.sessions.len()) as u32;
        while let Some(next) = self.next.filter(|&next| next < self.generations) {
            let is_ready = |(link, neighbour): (&crate::links::Port, &Neighbour)| {
                let oldest = link.outbox.front().map_or(next, |queued| queued.header.generation);
                link.sends_data && !link.is_closed && neighbour.takes(next) && oldest + lead >= next
            };
            let is_making = |earlier| {
                let state = context.store.generations.get(&earlier);
                state.is_some_and(|state| state.is_signing()) || context.encoder.has_pushes(earlier)
            };
            if next.checked_sub(lead).is_some_and(is_making)
                || next >= self.end().saturating_add(self.window)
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

    /// Asks for the rest of each generation that has stopped coming, and says when to look again.
    fn ask(&mut self, context: &mut Context) -> SimTime {
        let (now, mut next) = (context.now, SimTime::NEVER);
        let inputs = context.inputs();
        let mut loads = vec![0; self.neighbours.len()];
        // What it has had to disown it lacks again.
        let disowned = self.rounds.range(..).map(|(&number, _)| number);
        let disowned = disowned
            .filter(|&number| self.finished.contains(number) && context.buffer(number).is_some());
        let open: Vec<u32> = disowned.chain(self.finished.open(self.end())).collect();
        for generation in open {
            let count = self.short(context, generation);
            let session = context.description.session(generation);
            if count == 0 || session.len() == 1 && session[0].0 == context.node {
                continue;
            }
            let has_all = |&port: &usize| {
                self.neighbours[port].finished.contains(generation)
                    && self.mesh.cut_off(context, context.links.ports[port].peer, generation) == 0
            };
            let mut holders: Vec<usize> = inputs.iter().copied().filter(has_all).collect();
            // Where sources share a generation, there may be no node that has it all.
            let is_blind = holders.is_empty();
            if is_blind && session.len() > 1 && self.rounds.contains_key(&generation) {
                holders.clone_from(&inputs);
            }
            holders.retain(|&port| !context.links.ports[port].is_closed);
            let Some(silence) = holders.iter().map(|&port| self.neighbours[port].silence).min()
            else {
                continue;
            };
            let round = self.rounds.get_or_insert_with(generation, Round::default);
            let quiet_at = round.stirred_at + silence * if is_blind { 4 } else { 1 };
            let due = round.asked.map_or(quiet_at, |(_, deadline)| deadline);
            let is_checking = !context
                .verifier
                .waiting(generation)
                .iter()
                .all(|one| context.verifier.health[one.port].is_distrusted());
            if now < due
                || is_checking
                || context.verifier.is_checking(generation)
                    && round.asked.is_none()
                    && now < due + self.mesh.patience / 8
            {
                round.asked.iter().for_each(|&(port, _)| loads[port] += count);
                next = next.min(if now < due { due } else { now + silence.max((now - due) / 8) });
                continue;
            }
            if let Some((port, _)) = round.asked {
                self.neighbours[port].failures += 1;
            }
            context.stream.shuffle(&mut holders);
            let time = |port: usize| {
                let neighbour = &self.neighbours[port];
                neighbour.silence * 2 + neighbour.message * (2 * (loads[port] + count))
            };
            let cost = |&port: &usize| time(port) * (1 << self.neighbours[port].failures.min(24));
            let Some(port) = holders.into_iter().min_by_key(cost) else { continue };
            let deadline = now + time(port) * (1 << (round.asks / inputs.len()).min(24));
            (round.asked, round.asks, next) =
                (Some((port, deadline)), round.asks + 1, next.min(deadline));
            loads[port] += count;
            context.open(generation);
            let held =
                context.buffer(generation).map(|buffer| buffer.slots.clone()).unwrap_or_default();
            Message::Ask { generation, count: count as u16, held: Slots::of(&held) }
                .send(context, port);
        }
        next
    }

    fn answer(
        &mut self,
        context: &mut Context,
        port: usize,
        generation: u32,
        count: u16,
        held: &Slots,
    ) {
        let Some(buffer) = context.buffer(generation).filter(|buffer| buffer.gained() > 0) else {
            return;
        };
        let (link, size) = (&context.links.ports[port], context.description.generation_size());
        let pulled = link.pulled.iter().filter(|queued| queued.header.generation == generation);
        let queued =
            link.outbox.range(link.queued(generation)).chain(pulled).map(|queued| queued.order);
        let backlog = context
            .encoder
            .backlogs
            .get(&generation)
            .into_iter()
            .flat_map(|backlog| backlog.orders.iter().copied());
        let coming: Vec<Pick> = queued
            .chain(backlog.filter(|order| order.port == port))
            .map(|order| order.pick)
            .collect();
        let data = coming.iter().filter(|pick| !matches!(pick, Pick::Material(_))).count();
        let count = usize::from(count).min(buffer.gained());
        let picks: Vec<Pick> = match context.description.codec.slots() {
            None => vec![Pick::Any; count.saturating_sub(data)],
            Some(_) => {
                let new = buffer.slots.minus(&held.set());
                let new = new.iter().map(|slot| Pick::Held(slot.into())).take(count);
                new.filter(|pick| !coming.contains(pick)).collect()
            }
        };
        let round = self.rounds.get_or_insert_with(generation, Round::default);
        // A neighbour that never stops asking must not keep the uplink for its old generations.
        let is_greedy = round.fanout.count(port, picks.len() as u32) as usize > 2 * size;
        let class = if is_greedy { Class::Flooded } else { Class::Pushed };
        context.resupply(generation, port);
        picks.into_iter().for_each(|pick| context.order(generation, Order { port, pick, class }));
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
            self.rounds.remove(&generation);
        }
        self.rounds.remove_below(oldest);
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
            let round = self.rounds.get_or_insert_with(generation, Round::default);
            if !std::mem::replace(&mut round.is_offered, true) {
                round.stirred_at = now;
            }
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
        let neighbour = |port: usize| {
            Neighbour::new(
                context,
                &mesh.prices,
                port,
                mesh.windows[context.links.ports[port].peer],
            )
        };
        self.neighbours = (0..context.links.ports.len()).map(neighbour).collect();
        (self.window, self.generations) = (mesh.windows[node], description.generations);
        self.next = description.network.sources.contains(&node).then_some(0);
        let has_paths = mesh.reached.iter().all(|reached| reached[node]);
        self.rescue = (context.is_sink() && has_paths).then(Rescue::default);
        context.verifier.limit_batches(mesh.prices.batch);
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        let (now, pace) = (context.now, self.pace());
        self.finish(context, self.finished.floor());
        self.start(context);
        if self.rescue.is_some() && self.rescues_at <= now {
            let is_checking = context.verifier.has_work(self.finished.floor())
                && !context.verifier.health.iter().any(|link| link.is_distrusted());
            self.rescues_at = if is_checking { now + pace.patience } else { SimTime::NEVER };
            self.fetch(context);
        }
        if let Some(rescue) = &mut self.rescue {
            rescue.handle_timeout(context, &mut self.pull, pace);
        }
        self.pull.handle_timeout(context);
        self.forget(context);
        self.checks_at = self.ask(context);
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
        let round = self.rounds.get_or_insert_with(generation, Round::default);
        round.stirred_at = now;
        round.fanout.gained(from, name);
        if is_shared && let Some(silence) = self.neighbours.iter().map(|one| one.silence).min() {
            self.checks_at = self.checks_at.min(now + silence * 4);
        }
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, bytes: &[u8]) -> bool {
        match Message::read(bytes) {
            Some(Message::Have { generation, floor }) if generation < self.generations => {
                self.handle_have(context, port, generation, floor);
            }
            Some(Message::Ask { generation, count, held }) => {
                self.answer(context, port, generation, count, &held)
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
        if let Some(round) = self.rounds.get_mut(&generation) {
            let wants = |port: usize| self.neighbours[port].wants(generation);
            round.fanout.answer(context, generation, self.mesh.fanout, wants);
        }
        self.pull.refresh(context, generation);
        self.finish(context, generation);
        true
    }

    fn is_finished(&self) -> bool {
        self.finished.floor() >= self.generations && self.rounds.first().is_none()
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
                    refuse(context, port, header, Why::Unwanted);
                }
            }
            Progress::Void { generation, order } => match order.pick {
                Pick::Material(_) => context.order(generation, order),
                _ => self.pull.resend(context, generation, order),
            },
            Progress::Heard | Progress::CutOff => {}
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
