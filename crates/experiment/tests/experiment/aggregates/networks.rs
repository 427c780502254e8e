//! Aggregates on the links and CPUs of a transfer.

use morpho_experiment::{Options, Registry, sweep::Plan};

use super::*;

const VARIANCE: &str = "aggregate.function=variance";

fn link_bytes(result: &RunResult, from: &str) -> u64 {
    let links = result.links.iter().filter(|link| link.from == from);
    links.map(|link| link.data.bytes + link.material.bytes).sum()
}

#[test]
fn a_proof_keeps_its_size_while_forwarded_readings_grow() {
    let last_link = |scheme: &str, count: u64| {
        let result =
            attempt(LINE, scheme, &[VARIANCE, &format!("aggregate.readings={count}")]).unwrap();
        (result.aggregate.as_ref().unwrap().proof_bytes, link_bytes(&result, "r2"))
    };
    for (scheme, most) in [("cft22", 480), ("bcfl23", 528)] {
        let ((proof, wire), (later, _)) = (last_link(scheme, 20), last_link(scheme, 60));
        assert!(proof <= most && later == proof, "{scheme}: {proof}, {later}");
        // Sums of 20 squares and the square of their sum take 3 and 4 bytes.
        assert_eq!(wire, 44 + 7 + proof);
    }
    // 22 readings of one byte, each with its 64, fill the 1456 bytes after the headers.
    assert_eq!(last_link("ed25519", 100), (6500, 6500 + 5 * 44));
    let once = ["aggregate.readings=100", "aggregate.per_signature=40"];
    assert_eq!(link_bytes(&attempt(LINE, "ed25519", &once).unwrap(), "r2"), 100 + 3 * 64 + 44);
}

#[test]
fn the_time_is_that_of_the_links_and_of_each_role() {
    let time = |result: &RunResult| result.decode_time_s.p100.unwrap();
    let free = attempt(LINE, "ara19", &["cpu.profile=free", "links.rate=1 Mbit/s"]).unwrap();
    let wire = 8e-6 * f64::from((44 + 20 * 49) + 2 * (44 + 2 + 48));
    assert!((time(&free) - wire - 3e-3).abs() < 1e-8, "{}", time(&free));

    // One message and then one result, so nothing overlaps.
    let paid = attempt(LINE, "ara19", &["links.rate=1 Mbit/s"]).unwrap();
    let tasks = [("s", "sign"), ("r1", "evaluate"), ("t1", "verify")].map(|(id, task)| {
        paid.nodes.iter().find(|node| node.node == id).unwrap().cpu_s_by_task[task]
    });
    assert!((time(&paid) - time(&free) - tasks.iter().sum::<f64>()).abs() < 1e-8);
}

#[test]
fn forwarded_readings_are_verified_in_batches() {
    let cpu = |batch: &str| {
        attempt(LINE, "bls", &["aggregate.readings=200", batch])
            .unwrap()
            .nodes
            .last()
            .unwrap()
            .cpu_s
    };
    assert!(cpu("security.batch=64") < cpu("security.batch=1") / 3.0);
}

#[test]
fn losses_fragments_and_outages_delay_the_value_but_do_not_change_it() {
    let expected = variance(&seeded(1, 50));
    let outage = "event=[{ at = 0, node = 'r2' }, { at = '2 s', node = 'r2', up = true }]";
    for scheme in ["cft22", "ed25519"] {
        let time = |settings: &[&str]| {
            let settings = [&[VARIANCE, "aggregate.readings=50"], settings].concat();
            let result = attempt(LINE, scheme, &settings).unwrap();
            assert_eq!(value(&result), expected);
            result.decode_time_s.p100.unwrap()
        };
        let (tiny, lossy) = ("links.mtu=80", "links.loss=0.3");
        assert!(time(&[tiny, lossy]) > time(&[tiny]));
        time(&[tiny, lossy, "links.transport=stream", "links.slow_start=true", "cpu.cores=3"]);
        assert!(time(&[outage]) > 2.0);
        let unrepaired = attempt(LINE, scheme, &[tiny, lossy, "coding.feedback=false"]).unwrap();
        assert!(unrepaired.reason.unwrap().contains("without feedback"));
        let cut = attempt(LINE, scheme, &["event=[{ at = 0, node = 'r2' }]"]).unwrap();
        assert!(cut.reason.unwrap().contains("time limit"));
    }
}

#[test]
fn any_node_may_evaluate_on_any_network() {
    let sum: BigRational = seeded(1, 20).iter().sum();
    let everyone = "topology = { kind = 'overlay', node_count = 70, peers = 'all' }";
    let grid = "topology.kind = 'grid'";
    for (text, at) in [(LINE, "s"), (LINE, "t1"), (grid, "r3c2"), (everyone, "n5")] {
        let result = attempt(text, "cft22", &[&format!("aggregate.at={at}")]).unwrap();
        assert_eq!(value(&result), sum);
        let busy = result.nodes.iter().find(|node| node.cpu_s_by_task.contains_key("evaluate"));
        assert_eq!(busy.unwrap().node, at);
        assert_eq!(value(&attempt(text, "ed25519", &[]).unwrap()), sum);
    }
    let usual = attempt(THREE_GATEWAYS, "ara19", &[]).unwrap().aggregate.unwrap().at;
    assert_eq!(usual.as_deref(), Some("hub"));
    refused(attempt(THREE_GATEWAYS, "ara19", &["aggregate.at=far"]), &["from `g1` to `far`"]);
}

#[test]
fn results_are_the_same_on_both_backends_and_any_threads() {
    let settings = ["aggregate.readings=3", "links.loss=0.1", "links.mtu=300"];
    let attack = "attack.0={ node = 'a', kind = 'miscompute', max_packets = 3 }";
    for scheme in PROOFS.into_iter().chain(["ara19", "ed25519", "bls"]) {
        let run = |more: &[&str], threads| {
            let mut options = Options::default();
            options.threads = threads;
            let function = if scheme == "ara19" { "aggregate.function=mean" } else { VARIANCE };
            let file = scenario("", scheme, &[&settings[..], &[function, attack], more].concat());
            let result =
                file.unwrap().prepare().unwrap().run(&options, &mut |_| ()).unwrap().result;
            (result.digest, result.aggregate, result.nodes)
        };
        let model = run(&[], 1);
        assert_eq!(model, run(&["security.crypto=real"], 3), "{scheme}");
        assert!(scheme == "gvw15" || model.0 != run(&["seed=2"], 1).0);
    }
}

#[test]
fn a_comparison_sets_proofs_beside_forwarding() {
    let file = ScenarioFile::parse("aggregate.function = 'variance'").unwrap();
    let plan = Plan::comparison(&file, &Registry::builtin(), &[]).unwrap();
    let cases = |proves: bool, runs: bool| {
        let cells = plan.manifest.cells.iter().zip(&plan.refusals);
        let cells =
            cells.filter(|(cell, refusal)| (cell.proves, refusal.is_none()) == (proves, runs));
        Vec::from_iter(cells.map(|(cell, _)| cell.case.as_str()))
    };
    assert_eq!(cases(true, true), ["gvw15", "cft22", "bcfl23"]);
    assert_eq!(cases(true, false), ["ara19"]);
    assert_eq!(cases(false, true), ["none", "ed25519", "bls"]);
}
