//! One node on the schedule: it starts generations in time, and forgets those that had their chance.

use std::collections::BTreeSet;

use super::relay::{Relay, Relays};
use crate::blocks::Blocks;
use crate::run_map::RunMap;
use crate::strategy::context::Context;
use crate::strategy::gathering::Gathering;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::{Kind, SimDuration, SimTime};

/// The most packets that a node keeps while it falls behind.
const MOST_PACKETS: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Schedule {
    /// The time between generations, and the longest that one takes to the last sink.
    pub(super) generation: SimDuration,
    pub(super) lifetime: SimDuration,
    pub(super) gathering: SimDuration,
    pub(super) batch: usize,
    pub(super) blocks: Blocks,
    pub(super) relays: Relays,
}

pub(super) struct Scheduled {
    schedule: Schedule,
    relays: RunMap<Box<dyn Relay>>,
    /// At a source, the next generation to start.
    next: Option<u32>,
    /// Generations below this are over.
    floor: u32,
    gathering: Gathering,
    timers: BTreeSet<(SimTime, u32)>,
}

impl Scheduled {
    pub(super) fn new(schedule: Schedule) -> Self {
        let mut gathering = Gathering::default();
        gathering.most = schedule.gathering;
        Self {
            schedule,
            relays: RunMap::default(),
            next: None,
            floor: 0,
            gathering,
            timers: BTreeSet::new(),
        }
    }

    fn start(&self, generation: u32) -> SimTime {
        let (blocks, pace) = (&self.schedule.blocks, self.schedule.generation);
        let in_block = blocks.start(generation) + pace * blocks.locate(generation).1 as usize;
        in_block.max(SimTime::ZERO + pace * generation as usize)
    }

    /// The generations that start within a lifetime.
    fn window(&self) -> u32 {
        let generations =
            self.schedule.lifetime.as_nanos() / self.schedule.generation.as_nanos().max(1);
        generations.saturating_add(4).min(MOST_PACKETS as u64) as u32
    }

    fn open(&mut self, context: &mut Context, generation: u32) {
        context.open(generation);
        self.relays.insert(generation, (self.schedule.relays)(context, generation));
        // Time does not decide this, so a node that is slower than was thought loses nothing.
        let most = (MOST_PACKETS / context.description.generation_size()) as u32;
        let over = generation.saturating_sub(self.window());
        while let Some(oldest) = self.relays.first().filter(|&oldest| oldest < over) {
            let is_queued = context.links.ports.iter().any(|link| !link.queued(oldest).is_empty());
            let is_running = context
                .store
                .generations
                .get(&oldest)
                .is_some_and(|state| state.is_signing() || state.may_decode());
            let is_busy = is_queued
                || is_running
                || context.agenda.runnable.from(oldest).first() == Some(&oldest)
                || context.verifier.is_checking(oldest);
            if is_busy && over - oldest < most {
                break;
            }
            context.forget(oldest);
            self.relays.remove(&oldest);
            self.floor = oldest + 1;
        }
    }
}

impl Forwarder for Scheduled {
    fn attach(&mut self, context: &mut Context) {
        self.next = context.description.network.sources.contains(&context.node).then_some(0);
        context.verifier.limit_batches(self.schedule.batch);
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        self.gathering.handle_timeout(context);
        while let Some(&(_, generation)) =
            self.timers.first().filter(|timer| timer.0 <= context.now)
        {
            self.timers.pop_first();
            context.agenda.touch(generation);
        }
        while let Some(next) = self.next.filter(|&next| self.start(next) <= context.now) {
            if context.description.own_rows(context.node, next) > 0 {
                if !self.relays.contains_key(&next) {
                    self.open(context, next);
                }
                context.produce(next);
            }
            self.next = Some(next + 1).filter(|&next| next < context.description.generations);
        }
    }

    fn poll_timeout(&self) -> Option<SimTime> {
        let timer = self.timers.first().map(|timer| timer.0);
        self.next
            .map(|next| self.start(next))
            .into_iter()
            .chain(timer)
            .chain([self.gathering.next_timeout()])
            .min()
    }

    fn handle_gain(&mut self, context: &mut Context, gain: Gain) {
        if let Some(relay) = self.relays.get_mut(&gain.generation) {
            relay.gained(context, gain);
        }
    }

    fn admit(&mut self, context: &mut Context, generation: u32) -> bool {
        let has_started = self.start(generation.saturating_sub(4)) <= context.now;
        let admits = generation >= self.floor && has_started;
        if admits {
            self.open(context, generation);
        }
        admits
    }

    fn refresh(&mut self, context: &mut Context, generation: u32) -> bool {
        let Some(relay) = self.relays.get_mut(&generation) else { return true };
        let again = relay.refresh(context, generation);
        self.timers.extend((again < SimTime::NEVER).then_some((again, generation)));
        let awaited = relay.awaited().min(context.missing(generation).max(1));
        self.gathering.releases(context, generation, awaited)
    }

    fn handle_link(&mut self, _: &mut Context, LinkNews(port, progress): LinkNews) {
        if let Progress::Dropped { header, .. } = progress
            && let Some(relay) =
                self.relays.get_mut(&header.generation).filter(|_| header.kind == Kind::Data)
        {
            relay.dropped(port);
        }
    }
}
