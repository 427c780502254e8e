//! Verdicts: whom they cover, when the protocol is the limit, and what older results lack.

use std::path::Path;

use serde_json::json;

use crate::{Folder, QUICK, assert_says, json};

/// Every packet is sent twice over a link that loses none.
const WASTEFUL: &str = "topology = { kind = 'line', hops = 1 }\ntransfer.size = '200 kB'
    security.crypto = 'model'\ncoding = { feedback = false, redundancy = 2 }";

#[test]
fn a_run_far_below_its_bound_is_no_verdict() {
    let folder = Folder::new();
    folder.write("twice.toml", WASTEFUL);
    let summary = folder.morpho("run twice.toml --out run");
    assert_says(&summary, &["the protocol is the limit", "no verdict", "allow at most"]);
    assert_says(&folder.read("run/report.html"), &["The protocol is the limit"]);

    let compare = "compare twice.toml --schemes bon09 --seeds 1";
    let ranking = folder.morpho(&format!("{compare} --out held"));
    for text in [ranking, folder.read("held/report.html")] {
        assert_says(&text, &["No verdict: the protocol is the limit"]);
        assert!(!text.contains("Best with"), "{text}");
    }
    assert!(folder.column("held/runs.csv", "limit").iter().all(|limit| limit == "protocol"));

    let ranking = folder.morpho(&format!("{compare} --set coding.redundancy=1 --out free"));
    assert_says(&ranking, &["Best with no known forgery"]);
    assert!(!ranking.contains("protocol"), "{ranking}");
}

#[test]
fn figures_that_an_older_result_lacks_are_unknown_and_not_zero() {
    let (folder, samples) =
        (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples"));
    for name in ["run", "sweep"] {
        let saved = samples.join("format1").join(name);
        let mut report = folder.command(&format!("report --out {name}"));
        let printed = String::from_utf8(report.arg(saved).output().unwrap().stdout).unwrap();
        assert_says(&printed, &[if name == "run" { "Bound unknown" } else { "Bound" }]);
    }
    for metric in ["bound_bps", "steady_goodput_bps", "correct_share", "decode_time_p99_s"] {
        assert_eq!(folder.column("sweep/runs.csv", metric), [""; 4]);
        assert_eq!(folder.column("sweep/summary.csv", &format!("{metric}_mean")), [""; 2]);
    }
}

#[test]
fn runs_set_side_by_side_keep_the_version_that_reproduces_them() {
    let folder = Folder::new();
    folder.morpho(&format!("run {QUICK} --out new"));
    folder.morpho(&format!("run {QUICK} --set seed=2 --out old"));
    let mut old = json(&folder.read("old/result.json"));
    (old["version"], old["digest"]) = (json!("0.0.1"), json!("00"));
    folder.write("old/result.json", old.to_string());
    folder.morpho("report new old --out both");
    assert_says(&folder.exits(1, "reproduce both").stderr, &["try 0.0.1", "1 of 2 runs differ"]);
}

#[test]
fn sockets_do_not_wait_for_an_attacking_sink() {
    let folder = Folder::new();
    let scenario = "transfer.size = '10 kB'\nattack = [{ node = 'x', kind = 'drop' }]
        [topology]\nkind = 'inline'\nsources = ['s']\nsinks = ['t', 'x']
        edges = [{ from = 's', to = 't' }, { from = 's', to = 'x', rate = '1 kbit/s' }]";
    folder.write("slow.toml", scenario);
    let result = json(&folder.morpho("emulate slow.toml --json"));
    assert_eq!((&result["outcome"], &result["correct_share"]), (&json!("complete"), &json!(1.0)));
    assert_eq!(result["sinks"][1]["decoded"], false);
}
