//! Morpho's side: writes the scenario, runs the binary and reads its result.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::Result;
use crate::graph::{Graph, NODES, SOURCE};
use crate::setting::{Figures, HEARTBEAT, LAZY, Load, MESH, MESH_HIGH, MESH_LOW, VALIDATION};

/// Under these, and with equal delays, each node sends once to all its mesh but its first sender,
/// and nothing comes back to the source. The duplicates then give away the mesh, which no result shows.
const PLAIN_FLOOD: [&str; 7] = [
    "gossipsub.validation=0",
    "gossipsub.idontwant=false",
    "gossipsub.lazy=0",
    "gossipsub.gossip_factor=0.0",
    "gossipsub.flood_publish=false",
    "transfer.size=100",
    "transfer.blocks=1",
];

pub struct Morpho {
    pub binary: PathBuf,
    /// The user's overrides, each `KEY=VALUE`.
    pub overrides: Vec<String>,
}

impl Morpho {
    pub fn measure(&self, graph: &Graph, load: Load) -> Result<Figures> {
        let result = self.run(&scenario(graph, load, true), &[])?;
        let flood = self.run(&scenario(graph, load, false), &PLAIN_FLOOD)?;
        // N nodes of mean degree d send Nd - (N - 1) copies, of which N - 1 are first ones.
        let ends = (number(&flood, "/duplicates_per_node")? + 2.0) * (NODES - 1) as f64;
        Ok(Figures {
            duplicates: number(&result, "/duplicates_per_node")?,
            median: number(&result, "/decode_time_s/p50")?,
            mesh_degree: ends / NODES as f64,
        })
    }

    fn run(&self, scenario: &str, overrides: &[&str]) -> Result<Value> {
        let folder = tempfile::tempdir()?;
        let file = folder.path().join("scenario.toml");
        std::fs::write(&file, scenario)?;
        let overrides = self.overrides.iter().map(String::as_str).chain(overrides.iter().copied());
        let output = Command::new(&self.binary)
            .args(["run", "--json", "--threads", "1", "--out"])
            .args([folder.path().join("out"), file])
            .args(overrides.flat_map(|setting| ["--set", setting]))
            .output()
            .map_err(|error| format!("cannot run {}: {error}", self.binary.display()))?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            return Err(format!("morpho failed ({}):\n{message}", output.status).into());
        }
        let result: Value = serde_json::from_slice(&output.stdout)
            .map_err(|error| format!("morpho printed no JSON: {error}"))?;
        if result["outcome"] != "complete" {
            return Err(format!("morpho's outcome is {}", result["outcome"]).into());
        }
        Ok(result)
    }
}

fn number(result: &Value, pointer: &str) -> Result<f64> {
    let number = result.pointer(pointer).and_then(Value::as_f64);
    Ok(number.ok_or_else(|| format!("morpho's result has no number at {pointer}"))?)
}

fn scenario(graph: &Graph, load: Load, has_own_delays: bool) -> String {
    let edges = graph.edges.iter().map(|edge| {
        let delay = if has_own_delays { edge.delay.as_millis() } else { 50 };
        let (from, to) = (edge.dialler, edge.listener);
        format!("{{ from = 'n{from}', to = 'n{to}', delay = '{delay} ms' }},\n")
    });
    format!(
        "seed = {seed}
        links.rate = '100 Gbit/s'
        coding.strategy = 'gossipsub'
        security.scheme = 'none'
        cpu.profile = 'free'

        [topology]
        kind = 'inline'
        directed = false
        sources = ['n{SOURCE}']
        sinks = 'all'
        edges = [\n{edges}]

        [transfer]
        size = {bytes}
        blocks = {messages}
        interval = '{interval} ms'

        [gossipsub]
        flavour = 'rust'
        mesh = {MESH}
        mesh_low = {MESH_LOW}
        mesh_high = {MESH_HIGH}
        lazy = {LAZY}
        heartbeat = '{heartbeat} ms'
        flood_publish = false
        idontwant = true
        validation = '{validation} ms'

        [[node]]
        match = '*'
        uplink = '{uplink} bit/s'\n",
        seed = graph.seed,
        edges = edges.collect::<String>(),
        bytes = load.bytes(),
        messages = load.messages,
        interval = load.interval.as_millis(),
        heartbeat = HEARTBEAT.as_millis(),
        validation = VALIDATION.as_millis(),
        uplink = graph.uplink,
    )
}
