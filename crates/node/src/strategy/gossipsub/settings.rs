//! What a gossipsub network agrees on.

use crate::SimDuration;

/// The settings of gossipsub. The defaults are those of Ethereum's consensus specification.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gossipsub {
    /// D: the peers that a node wants in its mesh.
    pub mesh: usize,
    /// With fewer, it grafts more at a heartbeat.
    pub mesh_low: usize,
    /// With more, it prunes some at a heartbeat.
    pub mesh_high: usize,
    /// The fewest peers outside its mesh that get an IHAVE at a heartbeat.
    pub lazy: usize,
    /// The share of those peers that do, if that is more.
    pub gossip_factor: f64,
    /// The time between a node's heartbeats.
    pub heartbeat: SimDuration,
    /// Whether a source sends to all its peers rather than to its mesh.
    pub flood_publish: bool,
    /// Whether a node tells its mesh that it has a message.
    pub idontwant: bool,
    /// Whose rules apply where implementations differ.
    pub flavour: Flavour,
    /// The messages that a block is cut into.
    pub chunks: usize,
    /// The time that the application takes to check a message, beside its signature.
    pub validation: SimDuration,
}

impl Default for Gossipsub {
    fn default() -> Self {
        Self {
            mesh: 8,
            mesh_low: 6,
            mesh_high: 12,
            lazy: 6,
            gossip_factor: 0.25,
            heartbeat: SimDuration::from_nanos(700_000_000),
            flood_publish: false,
            idontwant: true,
            flavour: Flavour::Go,
            chunks: 1,
            validation: SimDuration::ZERO,
        }
    }
}

/// An implementation of gossipsub.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flavour {
    /// go-libp2p-pubsub: asks every peer that advertises, and never withdraws a queued copy.
    Go,
    /// rust-libp2p: asks one peer at a time, and drops queued copies on IDONTWANT.
    Rust,
}
