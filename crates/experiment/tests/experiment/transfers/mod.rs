//! Whole transfers, from a scenario's text to its result.

mod arrivals;
mod attacks;
mod bound;
mod broadcast;
mod capacity;
mod codecs;
mod delivery;
mod faults;
mod golden;
mod gossipsub;
mod honest_sinks;
mod implied;
mod laws;
mod limits;
mod overheads;
mod potuz;
mod recordings;
mod replanning;
mod replay;
mod schemes;
mod spreading;
mod streams;
mod tags;
mod theory;

use morpho_experiment::{Options, Outcome, RunResult, ScenarioFile, Simulated};

const FREE_5_MB: &[&str] = &["cpu.profile=free", "transfer.size=5 MB"];
const LAYERED: &str = "[topology]\nkind = 'layered'\n";

fn line(hops: usize) -> String {
    format!("[topology]\nkind = 'line'\nhops = {hops}\n")
}

/// An overlay of world-wide nodes at 50 Mbit/s, with a block of 30 kB.
fn overlay(strategy: &str, nodes: usize, peers: &str) -> String {
    format!(
        "topology = {{ kind = 'overlay', node_count = {nodes}, peers = {peers} }}\n\
         links.rate = '50 Mbit/s'\ntransfer.size = '30 kB'\ncoding.strategy = '{strategy}'\n"
    )
}

/// The message with which a scenario is refused.
#[track_caller]
fn refusal(text: &str, settings: &[&str]) -> String {
    let prepared = scenario(text, settings).prepare();
    prepared.and_then(|it| it.run(&Options::default(), &mut |_| ())).err().unwrap().to_string()
}

fn attack(node: &str, kind: &str, probability: f64) -> String {
    format!("[[attack]]\nnode = '{node}'\nkind = '{kind}'\nprobability = {probability:?}\n")
}

fn event(at: &str, target: &str, up: bool) -> String {
    format!("[[event]]\nat = '{at}'\n{target}\nup = {up}\n")
}

/// A graph from edges such as `s>a` (directed) or `s-a`.
fn graph(edges: &str, sources: &[&str], sinks: &[&str]) -> String {
    let edge = |edge: &str| {
        let (from, to) = edge.split_once(['>', '-']).unwrap();
        format!("{{ from = '{from}', to = '{to}' }}")
    };
    let list: Vec<String> = edges.split_whitespace().map(edge).collect();
    format!(
        "[topology]\nkind = 'inline'\ndirected = {}\nsources = {sources:?}\nsinks = {sinks:?}\nedges = [{}]\n",
        edges.contains('>'),
        list.join(", ")
    )
}

/// The scenario under `model`, unless a setting says otherwise.
fn scenario(text: &str, settings: &[&str]) -> ScenarioFile {
    let mut scenario = ScenarioFile::parse(text).unwrap();
    for setting in ["security.crypto=model"].iter().chain(settings) {
        scenario.set(setting).unwrap();
    }
    scenario
}

fn run_with(text: &str, settings: &[&str], options: &Options) -> Simulated {
    scenario(text, settings).prepare().unwrap().run(options, &mut |_| ()).unwrap()
}

fn run(text: &str, settings: &[&str]) -> RunResult {
    run_with(text, settings, &Options::default()).result
}

/// Runs a scenario that must deliver, within the MTU and without rejecting an honest packet.
#[track_caller]
fn complete(text: &str, settings: &[&str]) -> RunResult {
    let result = run(text, settings);
    let case = format!("{text}\n{settings:?}\n{:?}", result.reason);
    assert_eq!(result.outcome, Outcome::Complete, "{case}");
    assert_eq!(result.pollution.honest_rejected, 0, "{case}");
    assert!(result.packet.largest_bytes <= u64::from(result.scenario.links.mtu), "{case}");
    result
}

/// Goodput over what `capacity_bps` of wire could carry of the file.
fn efficiency(result: &RunResult, capacity_bps: f64) -> f64 {
    result.goodput_bps / (capacity_bps * result.packet.payload_share)
}

fn dropped(result: &RunResult, reason: &str) -> u64 {
    result.nodes.iter().filter_map(|node| node.drops.get(reason)).sum()
}
