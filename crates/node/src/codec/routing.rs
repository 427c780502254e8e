//! No coding: a packet is a row of the file.

use super::field::Field;
use super::interface::Codec;
use crate::Layout;

pub(super) struct Routing(pub(super) Layout);

impl Codec for Routing {
    fn layout(&self) -> &Layout {
        &self.0
    }

    fn slots(&self) -> Option<usize> {
        Some(self.0.shape.generation_size)
    }

    fn copies_only(&self) -> bool {
        true
    }

    fn field(&self) -> Option<Field> {
        None
    }
}
