//! What attacks do, where generations have tags, to all that is not a packet of data.

use morpho_coding::Stream;

use crate::confirmation::{Part, Passing};
use crate::strategy::Context;
use crate::{Kind, Mark};

/// What one attack does.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Meddling {
    /// It spoils the rows that a sink fetches.
    pub(super) rows: bool,
    /// It swaps tags, wherever they travel.
    pub(super) tags: bool,
    /// It changes a bit in the messages between sinks and sources.
    pub(super) exchange: bool,
    /// It passes on neither those nor the rows.
    pub(super) withholds: bool,
}

impl Meddling {
    /// A tag's bytes can differ between the backends, so none is ever changed blindly.
    pub(super) fn reaches(self, Part { kind, envelope, bytes }: &Part, tag_bytes: usize) -> bool {
        let (start, end) = (envelope.offset as usize, envelope.offset as usize + bytes.len());
        match kind {
            _ if self.withholds => true,
            Kind::Exchange => self.exchange && start < end,
            _ if self.tags => start == 0 && end >= tag_bytes,
            _ => self.rows && end > tag_bytes.max(start),
        }
    }

    /// Acts on a part that it [reaches](Self::reaches), and says whether that goes on.
    pub(super) fn apply(
        self,
        context: &mut Context,
        passing: &mut Passing,
        stream: &mut Stream,
    ) -> bool {
        let (mut bytes, tagger) = (passing.part.bytes.to_vec(), context.agent.tagger());
        let length = bytes.len();
        match (passing.part.kind, tagger) {
            _ if self.withholds => return false,
            (Kind::Exchange, _) => {
                bytes[stream.below(length as u64) as usize] ^= 1 << stream.below(8)
            }
            (_, Some(tagger)) if self.tags => {
                let tag = ..context.description.layout.material_bytes;
                let altered = tagger.alter(&bytes[tag]);
                bytes.splice(tag, altered);
            }
            _ => bytes[length - 1] ^= 1 + stream.below(255) as u8,
        }
        (passing.part.bytes, passing.mark) = (bytes.into(), Mark::attacked(self.rows));
        true
    }
}
