//! Without feedback, the schedule says when a generation has had its chance.

use std::ops::Range;

use super::feedback::Consumers;
use super::state::State;
use crate::SimDuration;
use crate::store::Stage;
use crate::strategy::context::Context;

pub(super) struct Schedule;

impl Consumers for Schedule {
    fn list(&self, state: &State, context: &Context) -> (Vec<bool>, Range<usize>) {
        (vec![true], 0..state.plan.involves(context).into())
    }

    fn tick(&mut self, state: &mut State, context: &mut Context, _: SimDuration) -> bool {
        let due = context.now.as_nanos() / state.timing.generation.as_nanos();
        let floor = due.saturating_sub((2 * u64::from(state.timing.window)).div_ceil(3));
        state.move_floor(context, 0, floor.try_into().unwrap_or(u32::MAX));
        context.agenda.stale.extend(state.timed.from(0));
        State::touch_where(context, |state| state.signing == Stage::Due);
        false
    }
}
