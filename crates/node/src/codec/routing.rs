//! No coding: a packet is a row of the file.

use morpho_coding::Span;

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

    fn span(&self) -> Option<Span> {
        None
    }
}
