//! The saved formats of runs over UDP: one node's report, and the whole result.

use std::path::Path;

use morpho_engine::udp::Fidelity;
use morpho_engine::{Run, Stop};
use serde::{Deserialize, Serialize};

use super::emulator::Emulator;
use crate::result::{LinkResult, NodeResult, Pollution, SinkResult};
use crate::{Error, Outcome, RunResult, files};

/// The version of the format of a node's report.
pub(super) const NODE_FORMAT: u32 = 1;

/// A run over UDP: the fields of a simulated result, with wall-clock times and no digest, and
/// beside them an `emulation` object.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Emulated {
    /// What the nodes measured.
    #[serde(flatten)]
    pub result: RunResult,
    /// How that compares with the simulator.
    pub emulation: Emulation,
}

impl Emulated {
    /// The name of its file. It is not a `result.json`, which holds only what can be repeated.
    pub const FILE: &str = "emulation.json";

    /// Writes `emulation.json` into `folder`, in one step.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        files::write_json(&folder.join(Self::FILE), self)
    }

    /// The text of `emulation.json`.
    pub fn to_json(&self) -> String {
        crate::json::to_text(self)
    }
}

/// What a run over UDP adds to a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Emulation {
    /// How the same scenario ends in the simulator.
    pub simulated_outcome: Outcome,
    /// The simulator's goodput at the worst sink.
    pub simulated_goodput_bps: f64,
    /// The measured goodput over that, unless that is 0.
    pub goodput_ratio: Option<f64>,
    /// What the prices of this machine's profile were multiplied by, after a trial of the transfer.
    pub trial_factor: Option<f64>,
    /// Fields of the result that this run could not measure.
    pub not_measured: Vec<String>,
    /// Nodes that left no report, as when they were killed. Their counts are blank.
    pub missing_nodes: Vec<String>,
    /// One entry for each of the others.
    pub nodes: Vec<NodeFidelity>,
}

/// How closely one node's machine kept to the scenario.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeFidelity {
    /// The node's id.
    pub node: String,
    /// CPU time that its jobs really took, before any `slowdown`. The result's `cpu_s` is what the
    /// profile charges for the same work.
    pub real_cpu_s: f64,
    /// The same on an undisturbed core, if that is what its `slowdown` multiplied.
    #[serde(default)]
    pub steady_cpu_s: Option<f64>,
    /// Whether jobs were timed by the wall clock, as the system's CPU clock is too coarse for a job.
    #[serde(default)]
    pub coarse_cpu_clock: bool,
    /// How long after their links would have delivered them its packets left, on average.
    pub mean_lateness_s: f64,
    /// The same for the latest.
    pub max_lateness_s: f64,
    /// Packets that its socket would not take, or that came while it was too far behind.
    pub overflows: u64,
    /// Datagrams that it ignored, as they came from no neighbour.
    pub strangers: u64,
}

/// What one node measured.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeReport {
    format: u32,
    version: String,
    pub(super) fingerprint: String,
    /// Seconds from the start until it stopped.
    pub duration_s: f64,
    /// Whether it stopped because every reachable honest sink had decoded.
    pub finished: bool,
    /// Whether it stopped at the time limit.
    pub out_of_time: bool,
    /// What it did.
    pub node: NodeResult,
    /// What it decoded, if it is a sink.
    pub sink: Option<SinkResult>,
    /// How closely its machine kept to the scenario.
    pub fidelity: NodeFidelity,
    /// Its own counts on both directions of its links, by arc.
    pub(super) links: Vec<(usize, LinkResult)>,
    pub(super) largest_bytes: u64,
    pub(super) pollution: Pollution,
    pub(super) ruined_generations: Vec<u32>,
    pub(super) first_injection_s: Option<f64>,
    pub(super) first_rejection_s: Option<f64>,
}

impl Emulator<'_> {
    /// A node's part of `result`, which was measured from a run in which the others are blank.
    pub(super) fn report(
        &self,
        node: usize,
        run: &Run,
        result: &RunResult,
        fidelity: Fidelity,
    ) -> NodeReport {
        let (protocol, tally) = (&self.transfer.protocol, &run.nodes[node]);
        let arcs = protocol.ports(node).iter().flat_map(|&arc| [arc, arc ^ 1]);
        let is_honest = result.nodes[node].attacks.is_empty();
        let first_rejection = tally.pollution.first_rejection.filter(|_| is_honest);
        NodeReport {
            format: NODE_FORMAT,
            version: crate::VERSION.into(),
            fingerprint: self.fingerprint.clone(),
            duration_s: result.duration_s,
            finished: run.stop == Stop::Finished,
            out_of_time: run.stop == Stop::TimeLimit,
            node: result.nodes[node].clone(),
            sink: protocol.sink_position(node).map(|sink| result.sinks[sink].clone()),
            fidelity: NodeFidelity {
                node: self.id(node).into(),
                real_cpu_s: fidelity.job_time.as_secs_f64(),
                steady_cpu_s: fidelity.steady_job_time.map(|time| time.as_secs_f64()),
                coarse_cpu_clock: fidelity.job_time_has_waits,
                mean_lateness_s: fidelity.mean_lateness.as_secs_f64(),
                max_lateness_s: fidelity.most_lateness.as_secs_f64(),
                overflows: fidelity.overflows,
                strangers: fidelity.strangers,
            },
            links: arcs.map(|arc| (arc, result.links[arc].clone())).collect(),
            largest_bytes: result.packet.largest_bytes,
            pollution: result.pollution.clone(),
            ruined_generations: tally.receipt.iter().flat_map(|sink| sink.ruined.clone()).collect(),
            first_injection_s: tally.pollution.first_injection.map(|at| at.as_secs_f64()),
            first_rejection_s: first_rejection.map(|at| at.as_secs_f64()),
        }
    }
}
