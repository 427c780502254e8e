//! What a loss model is.

use morpho_coding::Stream;

pub(crate) trait Loss: Send {
    fn loses_next(&mut self, stream: &mut Stream) -> bool;
}
