//! What a sink fetches for itself: the generations before the epoch, or all if it is left behind.

use super::epoch::Epoch;
use crate::SimTime;
use crate::strategy::context::Context;
use crate::strategy::pull::{Pace, Pull, Rescue};

/// A sink that stands still for so many cycles expects no help from the leader.
const CYCLES_TO_RESCUE: usize = 3;

#[derive(Default)]
pub(super) struct Sink {
    pub(super) rescue: Rescue,
    /// Whether the plan leaves it out, and whether nothing comes although it does not.
    is_left_out: bool,
    pub(super) is_stuck: bool,
    /// When it last decoded its oldest generation, and which is the oldest now.
    moved: (SimTime, u32),
}

impl Sink {
    pub(super) fn begin(
        &mut self,
        context: &mut Context,
        pull: &mut Pull,
        epoch: &Epoch,
        pace: Pace,
    ) {
        let position = context.description.sink_position(context.node);
        self.is_left_out = position.is_some_and(|sink| !epoch.plan.serves(sink));
        let starts_at = context.description.blocks.start(context.store.finished.floor());
        (self.is_stuck, self.moved.0) = (false, context.now.max(starts_at));
        let has_no_tree = position.is_some_and(|sink| !epoch.repairs.serves(sink));
        self.rescue.restart(context.now, has_no_tree, pace);
        self.fetch(context, pull, epoch, pace);
    }

    pub(super) fn fetch(
        &mut self,
        context: &mut Context,
        pull: &mut Pull,
        epoch: &Epoch,
        pace: Pace,
    ) {
        let is_alone = self.is_left_out || self.is_stuck;
        let end = if is_alone { context.description.generations } else { epoch.first };
        self.rescue.fetch(context, pull, end, pace);
    }

    pub(super) fn tick(
        &mut self,
        context: &mut Context,
        pull: &mut Pull,
        epoch: &Epoch,
        pace: Pace,
    ) {
        let (now, floor) = (context.now, context.store.finished.floor());
        let is_decoding = context.agenda.is_behind() && context.missing(floor) == 0;
        let blocks = context.description.blocks;
        if floor != self.moved.1 || floor < epoch.first || is_decoding {
            self.moved = (now.max(blocks.start(floor)), floor);
        }
        if self.is_left_out && blocks.count > 1 {
            self.fetch(context, pull, epoch, pace);
        }
        if !self.is_stuck
            && !self.is_left_out
            && now - self.moved.0 > epoch.timing.cycle * CYCLES_TO_RESCUE
        {
            self.rescue.restart(now, true, pace);
            (self.is_stuck, self.moved.0) = (true, now);
            self.fetch(context, pull, epoch, pace);
        }
    }
}
