//! A node's window of generations, and what it knows of its links.

use std::ops::Range;
use std::sync::Arc;

use super::lane::Lane;
use super::plan::Plan;
use super::policy::Timers;
use super::policy::{Peer, Policy};
use super::window::Window;
use crate::run_map::RunMap;
use crate::short_set::ShortSet;
use crate::store::{self, Stage};
use crate::strategy::context::Context;
use crate::{Event, SimTime};

pub(super) struct Generation {
    pub(super) lanes: Vec<Lane>,
    pub(super) policy: Box<dyn Policy>,
    /// Whether this node itself has given up on the plan for this generation.
    pub(super) gave_up: bool,
    /// Whether it asks all its neighbours, for itself or for another.
    pub(super) urgent: bool,
    /// When data last came over a link that is not distrusted.
    pub(super) last_arrival: SimTime,
    pub(super) last_gain: SimTime,
}

impl Generation {
    /// Whether a sender that assumes an untouched plan would be wrong about this generation.
    pub(super) fn departs_from_plan(&self, port: usize) -> bool {
        let input = &self.lanes[port].input;
        self.urgent
            || input.counted > 0
            || input.complaint.is_some()
            || !input.raised.is_empty()
            || input.planned != input.wanted
    }
}

pub(super) struct State {
    pub(super) plan: Arc<dyn Plan>,
    pub(super) timing: Timers,
    pub(super) peers: Vec<Peer>,
    pub(super) window: Window,
    /// The consumers for which generations are opened even if nothing arrives for them: a node must
    /// sign its own, and notice when a planned input stays silent.
    pub(super) opened_for: Range<usize>,
    pub(super) generations: RunMap<Box<Generation>>,
    /// Generations for which the passing of time alone can change what to do.
    pub(super) timed: ShortSet,
    /// Generations for which the node asks all its neighbours.
    pub(super) urgent: ShortSet,
    /// Whether neighbours should hear news before the next tick.
    pub(super) announce: bool,
    pub(super) last_activity: SimTime,
    /// The first unfinished generation, and when that last changed.
    pub(super) finished: (u32, SimTime),
}

impl State {
    pub(super) fn touch_where(context: &mut Context, test: impl Fn(&store::Generation) -> bool) {
        let chosen = context.store.generations.iter().filter(|(_, state)| test(state));
        context.agenda.stale.extend(chosen.map(|(&generation, _)| generation));
    }

    /// Makes sure that a generation has state, unless it is outside the window.
    #[inline]
    pub(super) fn open(&mut self, context: &mut Context, generation: u32) {
        if !self.generations.contains_key(&generation) && self.window.keeps(generation) {
            self.create(context, generation);
        }
    }

    #[inline(never)]
    fn create(&mut self, context: &mut Context, generation: u32) {
        let state = Generation {
            lanes: self.peers.iter().map(|_| Lane::default()).collect(),
            policy: self.plan.policy(context, &self.timing, generation),
            gave_up: false,
            urgent: false,
            last_arrival: context.now,
            last_gain: context.now,
        };
        self.generations.insert(generation, Box::new(state));
        for Peer { reported, .. } in &mut self.peers {
            reported.start = reported.start.min(generation);
        }
        context.open(generation);
    }

    pub(super) fn open_ahead(&mut self, context: &mut Context, consumer: usize, skip: &Range<u32>) {
        if self.opened_for.contains(&consumer) {
            for generation in outside(self.window.current(consumer), skip) {
                self.open(context, generation);
            }
        }
    }

    pub(super) fn move_floor(&mut self, context: &mut Context, consumer: usize, floor: u32) {
        if floor.min(context.description.generations) == self.window.floor(consumer) {
            return;
        }
        let (current, kept) = (self.window.current(consumer), self.window.kept(consumer));
        self.window.set_floor(context.now, consumer, floor);
        self.last_activity = context.now;
        let now_kept = self.window.kept(consumer);
        for generation in outside(kept.clone(), &now_kept).chain(outside(now_kept.clone(), &kept)) {
            if !self.generations.contains_key(&generation) {
                continue;
            } else if self.window.keeps(generation) {
                context.agenda.touch(generation);
            } else {
                self.generations.remove(&generation);
                self.timed.set(generation, false);
                self.urgent.set(generation, false);
                context.forget(generation);
            }
        }
        self.open_ahead(context, consumer, &current);
        if context.description.network.sources.contains(&context.node) {
            Self::touch_where(context, |state| state.signing == Stage::Due);
        }
    }

    /// Updates what is known of a link, and re-examines every generation if trust in it changed.
    #[inline]
    pub(super) fn judge(
        &mut self,
        context: &mut Context,
        port: usize,
        update: impl FnOnce(&mut Peer),
    ) {
        let (peer, health) = (&mut self.peers[port], &context.verifier.health[port]);
        update(peer);
        let suspect = health.is_distrusted() || health.is_cut_off() || peer.delivers_too_little();
        if std::mem::replace(&mut peer.is_suspect, suspect) != suspect {
            context.events.push_back(Event::Suspicion { port, suspect });
            Self::touch_where(context, |_| true);
        }
    }

    pub(super) fn give_up(&mut self, context: &mut Context, generation: u32) {
        let Some(state) = self.generations.get_mut(&generation) else { return };
        let description = &context.description;
        if !state.gave_up
            && context.missing(generation) > 0
            && description.own_rows(context.node, generation) < description.generation_size()
        {
            state.gave_up = true;
            self.last_activity = context.now;
            context.events.push_back(Event::Urgent { generation });
            context.agenda.touch(generation);
        }
    }
}

/// The part of `range` that is not in `other`.
fn outside(range: Range<u32>, other: &Range<u32>) -> impl Iterator<Item = u32> + use<> {
    (range.start..range.end.min(other.start)).chain(range.start.max(other.end)..range.end)
}
