//! A message that is ready and waits for its link.

use crate::codec::Piece;
use crate::pick::{Order, Pick};
use crate::{Header, Mark, Packet};

pub(crate) struct Queued {
    pub(crate) order: Order,
    /// Its header, but for the link's numbering.
    pub(crate) header: Header,
    /// Its place among all the messages that the node has made. The top bits put later copies last.
    pub(crate) number: u64,
    /// Empty if the scheme refused to send it.
    pub(crate) message: Packet,
    pub(crate) mark: Mark,
    /// What a data message was made from, if the encoder was asked to keep that.
    pub(crate) piece: Option<Box<Piece>>,
}

impl Queued {
    pub(super) const COPY_SHIFT: u32 = 48;

    /// An outbox is in this order.
    #[inline]
    pub(super) fn place(&self) -> (u32, bool, u64) {
        let is_data = !matches!(self.order.pick, Pick::Material(_));
        (self.header.generation, is_data, self.number >> Self::COPY_SHIFT)
    }
}
