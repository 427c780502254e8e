//! Stands between a sink's store and its user, with a lane for each source.

use std::sync::Arc;

use super::lane::{Finding, Lane, Version, file_bytes};
use super::line::Line;
use super::paths::{FirstWays, Paths};
use super::post::Part;
use crate::strategy::Context;
use crate::{SimDuration, SimTime};

/// A sink to which the strategy brings nothing takes over so many generations at a time.
const TAKEN_OVER: usize = 64;

/// A generation that the store has decoded.
pub(crate) struct Solved {
    pub(crate) generation: u32,
    version: Version,
}

impl Solved {
    /// Part of the job that decodes. Only the file's bytes count, not the padding.
    pub(crate) fn new(context: &mut Context, generation: u32, mut bytes: Vec<u8>) -> Self {
        bytes.truncate(file_bytes(&context.description, generation));
        let state = context.store.generations.get(&generation);
        let tag =
            state.and_then(|state| state.material.first()?.as_deref()).unwrap_or_default().to_vec();
        Self { generation, version: Version::new(context, generation, tag, bytes) }
    }
}

/// A job's lane, and the path that the lane was on.
pub(super) type Place = (usize, u32);

pub(crate) struct Sink {
    lanes: Vec<Lane>,
    /// The lane whose job is next.
    turn: usize,
    solved_at: SimTime,
    /// Relays that check nothing can be made to bring nothing. After this long the sink fetches.
    patience: SimDuration,
}

impl Sink {
    pub(super) fn new(
        context: &Context,
        ways: &Arc<FirstWays>,
        is_undeniable: bool,
        stall_time: SimDuration,
    ) -> Self {
        let lane = |session| {
            let line = Line::new(Paths::new(ways.clone(), session, context.node));
            Lane::new(context, session, is_undeniable, line)
        };
        let lanes = (0..context.description.sessions.len()).map(lane).collect();
        Self { lanes, turn: 0, solved_at: SimTime::ZERO, patience: stall_time / 2 }
    }

    fn lane(&mut self, generation: u32) -> &mut Lane {
        let session = generation as usize % self.lanes.len();
        &mut self.lanes[session]
    }

    pub(crate) fn solved(&mut self, context: &mut Context, Solved { generation, version }: Solved) {
        self.solved_at = context.now;
        if context.store.finished.contains(generation) {
            return;
        }
        context.store.finished.insert(generation);
        self.lane(generation).hold(context, generation, version);
        self.lane(generation).advance(context);
        if context.store.finished.floor() >= context.description.blocks.started(context.now) {
            self.lanes.iter_mut().for_each(Lane::hurry);
        }
    }

    pub(super) fn receive(&mut self, context: &mut Context, part: Part) {
        if let Some(lane) = self.lanes.iter_mut().find(|it| it.line.is_on(&part.envelope.route)) {
            lane.receive(context, part);
            lane.advance(context);
        }
    }

    pub(super) fn has_work(&self) -> bool {
        self.lanes.iter().any(Lane::has_work)
    }

    pub(super) fn start(&mut self, context: &mut Context) -> Option<(Place, Finding)> {
        let count = self.lanes.len();
        let at = (self.turn..self.turn + count)
            .map(|at| at % count)
            .find(|&at| self.lanes[at].has_work())?;
        self.turn = at + 1;
        let lane = &mut self.lanes[at];
        Some(((at, lane.line.number), lane.start(context)?))
    }

    pub(super) fn finish(&mut self, context: &mut Context, (at, path): Place, finding: Finding) {
        self.lanes[at].finish(context, path, finding);
        self.lanes[at].advance(context);
    }

    fn starves_at(&self, context: &Context) -> SimTime {
        let (floor, description) = (context.store.finished.floor(), &context.description);
        if floor >= description.generations || self.lanes.iter().any(Lane::wants_more) {
            return SimTime::NEVER;
        }
        self.solved_at.max(description.blocks.start(floor)) + self.patience
    }

    pub(super) fn next_timeout(&self, context: &Context) -> SimTime {
        self.lanes.iter().map(Lane::next_timeout).fold(self.starves_at(context), SimTime::min)
    }

    /// Gives the generations that it has taken over from the strategy.
    pub(super) fn handle_timeout(&mut self, context: &mut Context) -> Vec<u32> {
        let mut taken = Vec::new();
        if self.starves_at(context) <= context.now {
            let started = context.description.blocks.started(context.now);
            taken.extend(context.store.finished.open(started).take(TAKEN_OVER));
        }
        for &generation in &taken {
            context.store.finished.insert(generation);
            self.lane(generation).want(generation);
        }
        for lane in &mut self.lanes {
            lane.handle_timeout(context);
            lane.advance(context);
        }
        taken
    }

    pub(super) fn is_idle(&self) -> bool {
        self.lanes.iter().all(Lane::is_idle)
    }
}
