//! Random linear network coding: any node may mix, so coefficients travel with each packet.

use super::field::Field;
use super::interface::Codec;
use crate::Layout;

pub(super) struct Recode {
    pub(super) layout: Layout,
    pub(super) field: Field,
}

impl Codec for Recode {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn slots(&self) -> Option<usize> {
        None
    }

    fn field(&self) -> Option<Field> {
        Some(self.field)
    }
}
