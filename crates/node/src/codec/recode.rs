//! Random linear network coding: any node may mix, so coefficients travel with each packet.

use super::interface::Codec;
use crate::Layout;

pub(super) struct Recode(pub(super) Layout);

impl Codec for Recode {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn slots(&self) -> Option<usize> {
        None
    }
}
