//! What a run found: the types of `result.json`.
//!
//! A result holds no wall-clock figure, date, host name or absolute path, so one scenario
//! always gives the same bytes. A report needs nothing else.

use std::{collections::BTreeMap, path::Path};

use morpho_topology::Network;
use serde::{Deserialize, Serialize};

use crate::{
    Error, files, labels,
    replay::Replay,
    scenario::{AttackKind, Scenario},
};

mod confirmation;
pub(crate) mod profiles;

pub use self::confirmation::{Confirmation, NodeConfirmation};
pub use self::profiles::{CpuKind, CpuProfile};

/// The version of the result format that this build writes and reads.
pub const FORMAT: u32 = 1;

/// Everything that one run measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunResult {
    /// The version of this format.
    pub format: u32,
    /// The version of Morpho that ran it.
    pub version: String,
    /// The scenario with its defaults filled in. Its paths lead into `inputs/`.
    pub scenario: Scenario,
    /// The files that the run read.
    pub inputs: Vec<Input>,
    /// The CPUs that its times stand for, the commonest first. Results of 0.1.0 have none.
    #[serde(default)]
    pub cpu_profiles: Vec<CpuProfile>,
    /// SHA-256 over the run's events, in hex: equal for both backends and any thread count.
    pub digest: String,
    /// How the transfer ended.
    pub outcome: Outcome,
    /// Why an incomplete transfer did not finish.
    pub reason: Option<String>,
    /// What a reader should know before trusting the figures.
    pub warnings: Vec<String>,
    /// How the scheme can be forged, if a way is known.
    pub known_forgery: Option<String>,
    /// Anything else to know about the scheme, such as that it has no proof.
    pub scheme_note: Option<String>,
    /// What the sinks of an aggregate accepted; `None` for a transfer.
    pub aggregate: Option<AggregateResult>,
    /// The worst honest sink's goodput, in file bits per second.
    pub goodput_bps: f64,
    /// The worst honest sink's rate from 10% to 90% of the file, unless that is too short to tell.
    pub steady_goodput_bps: Option<f64>,
    /// The most goodput that links and CPUs allow this mode, without attackers and failed parts.
    /// Results of 0.1.0 have none.
    pub bound_bps: Option<f64>,
    /// The share of honest sinks that got the right bytes. Results of 0.1.0 have none.
    pub correct_share: Option<f64>,
    /// The share of blocks that honest sinks got right within `transfer.deadline`, if there is one.
    pub on_time_share: Option<f64>,
    /// How long honest sinks took to decode a block, from its start.
    pub decode_time_s: Percentiles,
    /// Data messages that an honest sink received and did not need, per block, on average.
    pub duplicates_per_node: Option<f64>,
    /// IP bytes of every kind that an honest sink received, over `file_bytes`, on average.
    pub received_per_file_byte: Option<f64>,
    /// The least min-cut from the sources to a reachable honest sink at the start, in wire bit/s.
    pub capacity_bps: f64,
    /// The same with the attackers removed, if there are any.
    pub capacity_without_attackers_bps: Option<f64>,
    /// What held the transfer back.
    pub limit: Limit,
    /// Simulated time at which the run stopped.
    pub duration_s: f64,
    /// The bytes that each sink wants, from all sources together and in all blocks.
    pub file_bytes: u64,
    /// Generations in the transfer.
    pub generations: u64,
    /// The byte budget of a data packet.
    pub packet: PacketBudget,
    /// Data packets put on links.
    pub packet_hops: u64,
    /// What became of polluted packets.
    pub pollution: Pollution,
    /// What confirming cost, under a scheme that tags generations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Confirmation>,
    /// One entry per sink.
    pub sinks: Vec<SinkResult>,
    /// One entry per node.
    pub nodes: Vec<NodeResult>,
    /// One entry per direction of each link or, if links are not stored, one from `*` to `*` for all.
    pub links: Vec<LinkResult>,
    /// The run frame by frame. A run over UDP has none, nor has a result that was saved without.
    pub replay: Option<Replay>,
}

impl RunResult {
    /// The name of a result's file in its folder.
    pub const FILE: &str = "result.json";

    /// Reads a saved result from its file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let result: Self = files::read_json(path, FORMAT)?;
        result.inputs.iter().try_for_each(|input| input.check_path(path))?;
        Ok(result)
    }

    /// Writes `result.json` into `folder`, in one step.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        files::write_json(&folder.join(Self::FILE), self)
    }

    /// The sinks that the headline figures cover.
    pub fn counted_sinks(&self) -> impl Iterator<Item = &SinkResult> {
        self.sinks.iter().filter(|sink| !sink.ignored)
    }

    /// The entries of `links` that are about one link each: all of them, or none.
    pub fn listed_links(&self) -> &[LinkResult] {
        if self.links.len() == 1 { &[] } else { &self.links }
    }

    /// What people call the node with this id. It takes a search of all nodes.
    pub fn name_of<'a>(&'a self, id: &'a str) -> &'a str {
        self.nodes.iter().find(|node| node.node == id).map_or(id, NodeResult::name)
    }

    /// Whether these are the nodes of `network`, in its order.
    pub fn ran_on(&self, network: &Network) -> bool {
        network.nodes.iter().map(|node| &node.id).eq(self.nodes.iter().map(|node| &node.node))
    }

    /// Takes its nodes' labels from the network that it ran on, as older results have none.
    pub fn take_labels(&mut self, network: &Network) {
        if self.ran_on(network) {
            let nodes = self.nodes.iter_mut().zip(labels::of(network));
            nodes.for_each(|(node, label)| node.label = label);
        }
    }

    /// The text of `result.json`.
    pub fn to_json(&self) -> String {
        crate::json::to_text(self)
    }
}

/// The answer that an aggregate's honest sinks got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AggregateResult {
    /// The value that they accepted, in the readings' units; a wrong one if any accepted that.
    pub value: Option<f64>,
    /// The same without rounding: a decimal, or a fraction such as `7/3`.
    pub exact: Option<String>,
    /// Whether there is a value, and it was checked against the gateways' signatures.
    pub verified: bool,
    /// The bytes of the proof or, if the sinks compute, of the readings with their signatures.
    pub proof_bytes: u64,
    /// How many readings there are.
    pub readings: u64,
    /// The node that evaluated; `None` if the sinks compute.
    pub at: Option<String>,
    /// A few words that must stand beside the scheme's name.
    pub caveat: Option<String>,
}

/// A file that a run read, and of which it keeps a copy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Input {
    /// `topology`, `payload`, `readings` or `profile`.
    pub role: String,
    /// Where the copy is, relative to the output folder.
    pub path: String,
    /// SHA-256 of the file, in hex.
    pub sha256: String,
}

impl Input {
    /// Refuses a record, read from `file`, whose path could lead out of `inputs/`.
    pub(crate) fn check_path(&self, file: &Path) -> Result<(), Error> {
        let safe = |name: &str| !name.starts_with('.') && name.chars().all(files::is_safe);
        match self.path.strip_prefix("inputs/") {
            Some(name) if safe(name) => Ok(()),
            _ => Err(Error::bad_input(format!(
                "{} names an input outside inputs/: {:?}",
                file.display(),
                self.path
            ))),
        }
    }

    /// The copy in `folder`, if it is what was recorded.
    pub(crate) fn read(&self, folder: &Path) -> Result<Vec<u8>, Error> {
        let path = folder.join(&self.path);
        let bytes = files::read(&path, crate::scenario::LARGEST_TRANSFER).map_err(Error::failed)?;
        if files::sha256(&bytes) != self.sha256 {
            return Err(files::changed_input(&path, &bytes, &self.sha256));
        }
        Ok(bytes)
    }
}

/// How a transfer ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Outcome {
    /// Every honest sink decoded the right bytes.
    Complete,
    /// An honest sink decoded wrong bytes.
    Corrupt,
    /// An honest sink did not finish.
    #[default]
    Incomplete,
}

/// Times by which a share of the honest sinks had decoded; `None` if that many never did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Percentiles {
    /// Half of the sinks.
    pub p50: Option<f64>,
    /// 90% of the sinks. Results of 0.1.0 lack it.
    pub p90: Option<f64>,
    /// 95% of the sinks.
    pub p95: Option<f64>,
    /// 99% of the sinks. Results of 0.1.0 lack it.
    pub p99: Option<f64>,
    /// Every sink.
    pub p100: Option<f64>,
}

/// What held a run back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limit {
    /// What kind of resource it is.
    pub resource: Resource,
    /// The busiest node, or link as `from -> to`, even if it is not the limit.
    pub at: String,
    /// The share of the run for which it was busy.
    pub utilisation: f64,
}

/// Something that can limit a transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Resource {
    /// A link's rate.
    #[default]
    Link,
    /// A source's CPU.
    SourceCpu,
    /// A relay's CPU.
    RelayCpu,
    /// A sink's CPU.
    SinkCpu,
    /// The time that packets take to cross the network, in a transfer too short to fill its paths.
    Latency,
    /// Morpho's own forwarding: steady goodput was under 0.7 of the bound.
    Protocol,
}

/// Where the bytes of a data packet go. The parts add up to `ip_bytes`.
///
/// With `chunk_size`, a packet is a whole chunk, and the headers are those of all its fragments.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PacketBudget {
    /// IPv4 and UDP headers.
    pub ip_udp_bytes: u64,
    /// Morpho's own header.
    pub header_bytes: u64,
    /// Coding coefficients.
    pub coefficient_bytes: u64,
    /// The scheme's signature.
    pub signature_bytes: u64,
    /// The sending node's own signature, under `security.accountability`.
    pub accountability_bytes: u64,
    /// What field symbols take on the wire beyond the file bytes that they hold.
    pub padding_bytes: u64,
    /// File bytes.
    pub payload_bytes: u64,
    /// The whole packet.
    pub ip_bytes: u64,
    /// `payload_bytes` over `ip_bytes`.
    pub payload_share: f64,
    /// The largest IP packet of any kind that was sent.
    pub largest_bytes: u64,
}

/// How one sink fared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SinkResult {
    /// The node's id.
    pub node: String,
    /// Whether the sources had a path to it at the start.
    pub reachable: bool,
    /// Whether the headline figures leave it out, because it attacks.
    #[serde(default)]
    pub ignored: bool,
    /// Whether it decoded every generation.
    pub decoded: bool,
    /// Whether it decoded every generation, and to the right bytes.
    pub correct: bool,
    /// SHA-256 of what it decoded, the sources' files in order, if it finished.
    pub sha256: Option<String>,
    /// In an aggregate, the value that it accepted, without rounding.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// Decoded bytes that differ from the file.
    pub wrong_bytes: u64,
    /// When it finished.
    pub time_s: Option<f64>,
    /// With several blocks, how long it took to decode each, from the block's start.
    #[serde(default)]
    pub block_times_s: Vec<Option<f64>>,
    /// The blocks that it got right within `transfer.deadline`, if there is one.
    pub blocks_on_time: Option<u64>,
    /// Data messages that it received and did not need, with those on their way when the run ended.
    pub duplicates: Option<u64>,
    /// IP bytes that it received, with those on their way when the run ended.
    pub received_bytes: Option<u64>,
    /// The rank that it reached, averaged over generations.
    pub mean_rank: f64,
    /// File bits over `time_s`; 0 unless correct.
    pub goodput_bps: f64,
    /// Its rate from 10% to 90% of the file, unless that is too short to tell or a byte is wrong.
    pub steady_goodput_bps: Option<f64>,
    /// Generations that it decoded, rightly or wrongly.
    pub generations_decoded: u64,
    /// Generations that it decoded to wrong bytes.
    pub generations_ruined: u64,
    /// Its first unfinished generation, if it did not finish.
    pub stalled: Option<Stall>,
    /// Pairs of seconds and rank summed over generations: about 100 at most, and none for
    /// most sinks of a large network.
    pub rank_over_time: Vec<(f64, u64)>,
}

/// Where a sink stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stall {
    /// The generation, counting from 0.
    pub generation: u64,
    /// The rank reached in it.
    pub rank: u64,
    /// The rank that decoding it takes.
    pub needed: u64,
}

/// A node's part in the transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It has a file.
    Source,
    /// It only forwards.
    #[default]
    Relay,
    /// It wants the files, and may forward too.
    Sink,
}

/// An amount of traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traffic {
    /// IP packets.
    pub packets: u64,
    /// Their size, IP and UDP headers included.
    pub bytes: u64,
}

/// What one node did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeResult {
    /// The node's id.
    pub node: String,
    /// Its label in the graph's file, followed by its id if that is ambiguous.
    pub label: Option<String>,
    /// Its part in the transfer.
    pub role: Role,
    /// Its region, in an overlay.
    pub region: Option<String>,
    /// The attacks that it runs; none for an honest node.
    pub attacks: Vec<AttackKind>,
    /// What it sent.
    pub sent: Traffic,
    /// What reached it.
    pub received: Traffic,
    /// Packets that it dropped, by reason.
    pub drops: BTreeMap<String, u64>,
    /// Simulated CPU time, over all cores.
    pub cpu_s: f64,
    /// That time by task: sign, verify, combine, recode, decode and so on.
    pub cpu_s_by_task: BTreeMap<String, f64>,
    /// That time by primitive operation, as the CPU profile prices them.
    pub cpu_s_by_operation: BTreeMap<String, f64>,
    /// The share of the run for which its cores were busy.
    pub utilisation: f64,
    /// The polluted packets that it made and met.
    pub pollution: NodePollution,
    /// Its part in confirming, under a scheme that tags generations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confirmation: Option<Box<NodeConfirmation>>,
}

impl NodeResult {
    /// What people call it: its label, or else its id.
    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.node)
    }
}

/// The polluted packets that one node made and met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodePollution {
    /// Polluted packets that it made as an attacker.
    pub injected: u64,
    /// Polluted packets that it took into its buffer.
    pub accepted: u64,
    /// Polluted packets that it refused.
    pub rejected: u64,
    /// Clean packets that it refused as invalid.
    pub honest_rejected: u64,
}

/// What crossed one direction of a link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LinkResult {
    /// The sending node's id.
    pub from: String,
    /// The receiving node's id.
    pub to: String,
    /// Whether this is the way back along a directed edge, which carries no data.
    pub feedback_only: bool,
    /// The link's rate in bits per second.
    pub rate_bps: f64,
    /// Data packets.
    pub data: Traffic,
    /// Certificates, manifests and other per-generation material.
    pub material: Traffic,
    /// Receivers' reports.
    pub feedback: Traffic,
    /// Packets lost, by reason.
    pub drops: BTreeMap<String, u64>,
    /// Polluted packets put on it.
    pub polluted: u64,
    /// The share of the run for which it was transmitting.
    pub utilisation: f64,
}

/// What became of pollution, as judged by an observer that knows the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pollution {
    /// Packets injected by attackers.
    pub injected: u64,
    /// Polluted packets taken into an honest node's buffer.
    pub accepted: u64,
    /// Polluted packets refused by an honest node.
    pub rejected: u64,
    /// Clean packets refused as invalid.
    pub honest_rejected: u64,
    /// The most links that pollution crossed from its attacker.
    pub max_hops: u64,
    /// The links that it crossed on average.
    pub mean_hops: f64,
    /// Generations that some honest sink decoded to wrong bytes.
    pub generations_ruined: u64,
    /// Wire bytes spent carrying polluted packets.
    pub wasted_bytes: u64,
    /// Honest nodes' CPU time spent on polluted packets.
    pub wasted_cpu_s: f64,
    /// Time from the first injection to the first rejection.
    pub detection_time_s: Option<f64>,
    /// Nodes against which a neighbour holds proof, under `security.accountability`.
    pub proven_polluters: Vec<String>,
}

crate::scenario::display_as_written!(Outcome, Role, Resource);
