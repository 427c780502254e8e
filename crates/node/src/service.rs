//! What links promise.

/// How messages cross a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// Messages are used as they come. Whether lost ones are sent again is up to the strategy.
    Datagram,
    /// Every message arrives, in the order of sending, and a node's links take turns by packet.
    Stream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Service {
    /// Each packet is sent once.
    BestEffort,
    /// Lost packets are sent again.
    Repaired,
    Stream {
        slow_start: bool,
    },
}

impl Service {
    pub(crate) fn is_stream(self) -> bool {
        matches!(self, Self::Stream { .. })
    }

    pub(crate) fn has_slow_start(self) -> bool {
        self == Self::Stream { slow_start: true }
    }
}
