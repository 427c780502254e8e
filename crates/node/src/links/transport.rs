//! What a link promises.

/// What a link promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    /// Messages are used as they come. Whether lost ones are sent again is up to the strategy.
    Datagram,
    /// Every message arrives, in the order of sending.
    Stream,
}
