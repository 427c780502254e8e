//! Withholds data while the node's reports go on as if all were well.

use morpho_coding::Stream;

use super::meddling::Meddling;
use super::scene::{Action, Attack, Scene};

#[derive(Default)]
pub(super) struct Withhold;

impl Attack for Withhold {
    fn meddling(&self) -> Meddling {
        Meddling { withholds: true, ..Meddling::default() }
    }

    fn tamper(&mut self, _: &mut Scene, _: &mut Stream) -> Option<Action> {
        Some(Action::Withhold)
    }
}
