//! Withholds data while the node's reports go on as if all were well.

use morpho_coding::Stream;

use super::{Attack, Deed, Scene};

#[derive(Default)]
pub(super) struct Withhold;

impl Attack for Withhold {
    fn strike(&mut self, _: &mut Scene, _: &mut Stream) -> Option<Deed> {
        Some(Deed::Withhold)
    }
}
