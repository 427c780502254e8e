//! The `[gossipsub]` section of a scenario.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Duration, display_as_written};

const MOST_PEERS: u32 = 100_000;

/// The settings of the strategy `gossipsub`. The defaults are Ethereum's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Gossipsub {
    /// D: the peers that a node wants in its mesh.
    #[schemars(range(min = 1, max = MOST_PEERS))]
    pub mesh: u32,
    /// With fewer, a node grafts more at a heartbeat.
    #[schemars(range(min = 1, max = MOST_PEERS))]
    pub mesh_low: u32,
    /// With more, a node prunes some at a heartbeat.
    #[schemars(range(min = 1, max = MOST_PEERS))]
    pub mesh_high: u32,
    /// The fewest peers outside its mesh to which a node sends an IHAVE at a heartbeat.
    #[schemars(range(max = MOST_PEERS))]
    pub lazy: u32,
    /// The share of those peers that get one, if that is more.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub gossip_factor: f64,
    /// The time between a node's heartbeats.
    pub heartbeat: Duration,
    /// Whether a source sends to all its peers rather than to its mesh.
    pub flood_publish: bool,
    /// Whether a node tells its mesh that it has a message.
    pub idontwant: bool,
    /// Whose rules apply where implementations differ.
    pub flavour: Flavour,
    /// The messages that a block is cut into.
    #[schemars(range(min = 1, max = 1024))]
    pub chunks: u32,
    /// The time that the application takes to check a message, beside its signature.
    pub validation: Duration,
}

impl Default for Gossipsub {
    fn default() -> Self {
        let usual = morpho_node::Gossipsub::default();
        Self {
            mesh: usual.mesh as u32,
            mesh_low: usual.mesh_low as u32,
            mesh_high: usual.mesh_high as u32,
            lazy: usual.lazy as u32,
            gossip_factor: usual.gossip_factor,
            heartbeat: Duration { nanos: usual.heartbeat.as_nanos() },
            flood_publish: usual.flood_publish,
            idontwant: usual.idontwant,
            flavour: Flavour::Go,
            chunks: usual.chunks as u32,
            validation: Duration { nanos: usual.validation.as_nanos() },
        }
    }
}

/// An implementation of gossipsub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Flavour {
    /// go-libp2p-pubsub: asks every peer that advertises, and never withdraws a queued copy.
    Go,
    /// rust-libp2p: asks one peer at a time, and drops queued copies on IDONTWANT.
    Rust,
}

display_as_written!(Flavour);
