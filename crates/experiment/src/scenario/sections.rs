//! A scenario, and those of its sections that have no file of their own.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    aggregate::Aggregate,
    attack_kind::AttackKind,
    coding::Coding,
    gossipsub::Gossipsub,
    network::{
        Event, Links, MAX_CORES, MAX_QUEUE, MAX_SLOWDOWN, MIN_SLOWDOWN, NodeSettings, Topology,
    },
    values::{Duration, Names, Size, display_as_written},
};

/// The version of the scenario format that this build reads.
pub const FORMAT: u32 = 1;

/// One experiment: a network, a transfer across it, its protection and its attackers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// The version of the scenario format.
    #[schemars(range(min = 1, max = FORMAT))]
    pub format: u32,
    /// Decides every random choice.
    pub seed: u64,
    /// The simulated time after which the run stops.
    pub time_limit: Duration,
    /// The graph, its sources and its sinks.
    #[serde(deserialize_with = "Topology::read")]
    pub topology: Topology,
    /// Settings for links whose topology does not say.
    pub links: Links,
    /// What the sources send.
    pub transfer: Transfer,
    /// In place of a transfer: a function of the sources' signed readings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<Aggregate>,
    /// How packets are coded and forwarded.
    pub coding: Coding,
    /// The settings of the strategy `gossipsub`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gossipsub: Option<Gossipsub>,
    /// How packets are signed and verified.
    pub security: Security,
    /// Every node's processor.
    pub cpu: Cpu,
    /// Settings for some of the nodes. Later entries win.
    #[schemars(length(max = 10_000))]
    pub node: Vec<NodeSettings>,
    /// Links and nodes that fail and return.
    #[schemars(length(max = 100_000))]
    pub event: Vec<Event>,
    /// Nodes that misbehave.
    #[schemars(length(max = 10_000))]
    pub attack: Vec<Attack>,
    /// The runs that `morpho sweep` makes of this scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            format: FORMAT,
            seed: 1,
            time_limit: Duration { nanos: 600_000_000_000 },
            topology: Topology::default(),
            links: Links::default(),
            transfer: Transfer::default(),
            aggregate: None,
            coding: Coding::default(),
            gossipsub: None,
            security: Security::default(),
            cpu: Cpu::default(),
            node: Vec::new(),
            event: Vec::new(),
            attack: Vec::new(),
            sweep: None,
        }
    }
}

/// What the sources send.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Transfer {
    /// How many seeded random bytes each source sends; 1 MB by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// In place of `size`: a file that each source sends, or one of equal length per source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Names>,
    /// How many blocks each source sends, one after another, each of `size` or a copy of `file`.
    #[schemars(range(min = 1, max = 10_000))]
    pub blocks: u32,
    /// The time from the start of one block to that of the next.
    pub interval: Duration,
    /// The time from a block's start within which a sink must have it, for `on_time_share`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Duration>,
}

impl Default for Transfer {
    fn default() -> Self {
        Self { size: None, file: None, blocks: 1, interval: Duration::default(), deadline: None }
    }
}

impl Transfer {
    /// When a block starts, in nanoseconds.
    pub(crate) fn start_ns(&self, block: u32) -> u64 {
        self.interval.nanos.saturating_mul(block.into())
    }
}

/// How packets are signed and verified.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Security {
    /// The signature scheme; `morpho schemes` lists them.
    pub scheme: String,
    /// Which nodes verify.
    pub verify: Verify,
    /// The chance that a relay verifies a packet. Sinks always do.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub verify_probability: f64,
    /// The most packets verified together; 1 verifies singly.
    #[schemars(range(min = 1, max = 65_536))]
    pub batch: u32,
    /// Whether batches shrink on a link while it carries invalid packets.
    pub shrink_batches: bool,
    /// How long a link that keeps sending invalid packets is ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quarantine: Option<Duration>,
    /// Members of the group or ring, for those signatures; the sources by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 10_000))]
    pub group_size: Option<u32>,
    /// Under MOVA, a guessed tag or answer passes with a chance of 2 to the minus this; 40 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 128))]
    pub level: Option<u32>,
    /// Under MOVA, the bits of the modulus, in steps of 64; 2048 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 256, max = 4096))]
    pub modulus_bits: Option<u32>,
    /// A scheme over plain bytes with which each node also signs what it sends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accountability: Option<String>,
    /// The curve's backend.
    pub crypto: Crypto,
}

impl Default for Security {
    fn default() -> Self {
        Self {
            scheme: "bon09".into(),
            verify: Verify::EveryHop,
            verify_probability: 1.0,
            batch: 64,
            shrink_batches: true,
            quarantine: None,
            group_size: None,
            level: None,
            modulus_bits: None,
            accountability: None,
            crypto: Crypto::Real,
        }
    }
}

/// Which nodes verify.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verify {
    /// Relays and sinks.
    EveryHop,
    /// Sinks only.
    Sinks,
}

/// The curve's backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Crypto {
    /// BLS12-381.
    Real,
    /// A fast stand-in with the same results and no security.
    Model,
}

/// A node's processor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cpu {
    /// What operations cost: "reference", "portable", "free", or a file from `morpho calibrate`.
    pub profile: String,
    /// Jobs that a node can run at once.
    #[schemars(range(min = 1, max = MAX_CORES))]
    pub cores: u32,
    /// Multiplies the profile's times.
    #[schemars(range(min = MIN_SLOWDOWN, max = MAX_SLOWDOWN))]
    pub slowdown: f64,
    /// Packets that may wait for the CPU, per incoming link.
    #[schemars(range(min = 1, max = MAX_QUEUE))]
    pub queue: u32,
}

impl Default for Cpu {
    fn default() -> Self {
        Self { profile: "reference".into(), cores: 1, slowdown: 1.0, queue: 1024 }
    }
}

/// One misbehaviour, by named nodes or by nodes picked at random.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Attack {
    /// The attacker: an id, a glob or a list. It may be a source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<Names>,
    /// In place of `node`: this many relays, picked by the seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub random_relays: Option<u32>,
    /// In place of `node`: this share of the nodes that are not sources, picked by the seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.0, max = 1.0))]
    pub share: Option<f64>,
    /// What the attacker does.
    pub kind: AttackKind,
    /// The chance that it replaces a packet that it sends.
    #[serde(default = "certain")]
    #[schemars(range(min = 0.0, max = 1.0))]
    pub probability: f64,
    /// The most packets that each attacker tampers with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_packets: Option<u64>,
    /// When it begins.
    #[serde(default)]
    pub start: Duration,
}

fn certain() -> f64 {
    1.0
}

/// The runs of a sweep: every case, crossed with every varied value, for every seed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Sweep {
    /// Runs per cell, counting up from `seed`.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub seeds: u32,
    /// For each varied key, such as "links.loss", the list of its values.
    pub vary: BTreeMap<String, serde_json::Value>,
    /// Named groups of settings.
    #[schemars(length(max = 10_000))]
    pub case: Vec<Case>,
}

impl Default for Sweep {
    fn default() -> Self {
        Self { seeds: 1, vary: BTreeMap::new(), case: Vec::new() }
    }
}

/// A named group of settings in a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Case {
    /// The case's name in tables and figures.
    pub name: String,
    /// For each key, such as "coding.mode", its value in this case.
    #[serde(default)]
    pub set: BTreeMap<String, serde_json::Value>,
}

display_as_written!(Verify, Crypto);
