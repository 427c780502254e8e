//! The sections of a scenario that describe the network.

use morpho_topology::{
    Format, LinkKey,
    limits::{MAX_EDGES, MAX_NODES},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use super::choices::choice;
use super::values::{Duration, Names, Overrides, Peers, Rate, display_as_written};

pub(super) const MAX_CORES: u32 = 1024;
pub(super) const MAX_QUEUE: u32 = 1_000_000;
pub(super) const MIN_SLOWDOWN: f64 = 1e-6;
pub(super) const MAX_SLOWDOWN: f64 = 1e6;
const MIN_MTU: u32 = 68;
const MAX_MTU: u32 = 65_535;
const MAX_BURST: f64 = 1e6;

/// The graph, its sources and its sinks. Each kind takes only its own keys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Topology {
    /// Where the graph comes from.
    pub kind: TopologyKind,
    /// The nodes that have a file: an id, a glob or a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Names>,
    /// The nodes that want the files: an id, a glob, a list, or "all".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sinks: Option<Names>,
    /// Fixes a random graph while the scenario's seed changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// `layered`: layers of relays.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub layers: Option<u32>,
    /// `layered`: relays in a layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub width: Option<u32>,
    /// `layered`: sinks after the last layer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub sink_count: Option<u32>,
    /// `line`: links from the source to the sink.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub hops: Option<u32>,
    /// `random-regular`, `random-geometric` and `overlay`: nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 2, max = MAX_NODES))]
    pub node_count: Option<u32>,
    /// `random-regular`: every node's neighbours.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub degree: Option<u32>,
    /// `random-geometric`: nodes this close in the unit square are joined.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.0, max = 2.0))]
    pub radius: Option<f64>,
    /// `overlay`: the fewest neighbours that a node has, or "all".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peers: Option<Peers>,
    /// `overlay`: "world", or a CSV file with the one-way delays between named regions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regions: Option<String>,
    /// `grid`: rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub rows: Option<u32>,
    /// `grid`: columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub columns: Option<u32>,
    /// `tree`: links from the root to a leaf.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub depth: Option<u32>,
    /// `tree`: children of each inner node.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub branching: Option<u32>,
    /// `combination`: relays that the source feeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub relays: Option<u32>,
    /// `combination`: there is a sink for every choice of this many relays.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub choose: Option<u32>,
    /// `inline`: whether edges carry data one way only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directed: Option<bool>,
    /// `inline`: the edges, such as `[{ from = "s", to = "t" }]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_EDGES))]
    pub edges: Option<Vec<Edge>>,
    /// `file`: the graph's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// `file`: its format, where the content leaves a doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "formats")]
    pub format: Option<String>,
    /// `file`: whether `[links]` wins over what the file says, or a list of its keys that do.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Overrides>")]
    pub override_links: Option<bool>,
    /// That list, where a scenario gives one. `override_links` is then `None`.
    #[serde(rename(serialize = "override_links"), skip_serializing_if = "Option::is_none")]
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    pub override_keys: Option<Vec<String>>,
}

fn formats(_: &mut SchemaGenerator) -> Schema {
    let choices = Format::all().iter().map(|format| choice(format.name(), format.summary()));
    json_schema!({ "oneOf": Vec::from_iter(choices) })
}

impl Topology {
    /// Reads the section, whose `override_links` goes to one field or the other by its form.
    pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut keys = serde_json::Map::deserialize(deserializer)?;
        let written = keys.remove("override_links").unwrap_or_default();
        let mut topology = Self::deserialize(keys).map_err(D::Error::custom)?;
        match Option::deserialize(written).map_err(D::Error::custom)? {
            Some(Overrides::All(wins)) => topology.override_links = Some(wins),
            Some(Overrides::Keys(keys)) => topology.override_keys = Some(keys),
            None => {}
        }
        Ok(topology)
    }

    /// Whether `[links]` wins over the file in this property.
    pub(crate) fn overrides(&self, key: LinkKey) -> bool {
        self.override_links == Some(true)
            || self.override_keys.iter().flatten().any(|name| name == key.name())
    }
}

/// Where the graph comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TopologyKind {
    /// Nodes s, a, b, c, d, t1 and t2, where c -> d is the bottleneck.
    #[default]
    Butterfly,
    /// Layers of relays, each fully joined to the next.
    Layered,
    /// A chain of relays.
    Line,
    /// A rectangular mesh.
    Grid,
    /// A tree from the source to its leaves.
    Tree,
    /// A source, relays, and a sink for each choice of some of them.
    Combination,
    /// A random graph in which every node has the same degree.
    RandomRegular,
    /// Random points in a square, joined where they are close.
    RandomGeometric,
    /// The scenario's own `edges`.
    Inline,
    /// The graph in the file at `path`.
    File,
    /// Peers in regions, limited by their own uplinks and downlinks.
    Overlay,
}

/// An edge of an inline graph. What it leaves out comes from `[links]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Edge {
    /// The id of the node at which it starts.
    pub from: String,
    /// The id of the node at which it ends.
    pub to: String,
    /// Its rate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    /// Its one-way delay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delay: Option<Duration>,
    /// The most that chance adds to its delay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jitter: Option<Duration>,
    /// The share of packets that it loses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.0, max = 1.0))]
    pub loss: Option<f64>,
    /// The mean length of a burst of losses, in packets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1.0, max = MAX_BURST))]
    pub loss_burst: Option<f64>,
    /// Packets that may wait to be sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_QUEUE))]
    pub queue: Option<u32>,
    /// Its largest IP packet, in bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = MIN_MTU, max = MAX_MTU))]
    pub mtu: Option<u32>,
}

/// Settings for links whose topology does not say.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Links {
    /// The rate of each direction, IP and UDP headers included. In an overlay, that of each node.
    pub rate: Rate,
    /// The one-way delay.
    pub delay: Duration,
    /// The most that chance adds to a packet's delay.
    pub jitter: Duration,
    /// The share of packets lost.
    #[schemars(range(min = 0.0, max = 1.0))]
    pub loss: f64,
    /// The mean length of a burst of losses, in packets; `loss` stays the average.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1.0, max = MAX_BURST))]
    pub loss_burst: Option<f64>,
    /// Packets that may wait to be sent.
    #[schemars(range(min = 1, max = MAX_QUEUE))]
    pub queue: u32,
    /// The largest IP packet, in bytes.
    #[schemars(range(min = MIN_MTU, max = MAX_MTU))]
    pub mtu: u32,
    /// What every link promises. gossipsub always uses streams.
    pub transport: Transport,
    /// Whether a stream begins with a congestion window of ten segments.
    pub slow_start: bool,
}

/// What a link promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Transport {
    /// Messages are used as they come, and the strategy decides what is sent again.
    Datagram,
    /// Every message arrives, in the order of sending.
    Stream,
}

impl Default for Links {
    fn default() -> Self {
        Self {
            rate: Rate { bps: 10_000_000 },
            delay: Duration { nanos: 1_000_000 },
            jitter: Duration { nanos: 0 },
            loss: 0.0,
            loss_burst: None,
            queue: 100,
            mtu: 1500,
            transport: Transport::Datagram,
            slow_start: false,
        }
    }
}

/// Settings for some of the nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NodeSettings {
    /// Which nodes: an id, a glob or a list.
    #[serde(rename = "match", default = "Names::none", skip_serializing_if = "Names::is_empty")]
    pub nodes: Names,
    /// In place of `match`: this share of the nodes that are not sources, picked by the seed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.0, max = 1.0))]
    pub share: Option<f64>,
    /// A rate shared by the node's outgoing links.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uplink: Option<Rate>,
    /// A rate shared by the node's incoming links.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub downlink: Option<Rate>,
    /// Where its processor differs from `[cpu]`.
    #[serde(default)]
    pub cpu: NodeCpu,
}

/// Where a node's processor differs from `[cpu]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NodeCpu {
    /// What operations cost: "reference", "portable", "free", or a file from `morpho calibrate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    /// Jobs that it can run at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_CORES))]
    pub cores: Option<u32>,
    /// Multiplies the profile's times.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = MIN_SLOWDOWN, max = MAX_SLOWDOWN))]
    pub slowdown: Option<f64>,
    /// Packets that may wait for it, per incoming link.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_QUEUE))]
    pub queue: Option<u32>,
}

/// A link or node that fails or returns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Event {
    /// When, in simulated time.
    pub at: Duration,
    /// The two ends of the link. Parallel links go together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<Names>,
    /// In place of `link`: an id, a glob or a list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<Names>,
    /// false for a failure, true for a return.
    #[serde(default)]
    pub up: bool,
}

display_as_written!(TopologyKind, Transport);
