//! The name under which a node cheats in an aggregate, which has lies of its own.

use morpho_coding::Stream;

use super::scene::{Action, Attack, Scene};

#[derive(Default)]
pub(super) struct Miscompute;

impl Attack for Miscompute {
    fn tamper(&mut self, _: &mut Scene, _: &mut Stream) -> Option<Action> {
        None
    }

    fn is_on_aggregates(&self) -> bool {
        true
    }
}
