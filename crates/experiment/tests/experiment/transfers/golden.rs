//! Pins the digests of many runs, so that no change to what nodes do goes unnoticed.
//!
//! After a change that is meant to alter results, write them again with
//! `MORPHO_UPDATE_GOLDEN=1 cargo test -p morpho-experiment golden`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use morpho_node::AttackKind;

use super::schemes::two_sources;
use super::*;

const MODES: [(&str, &str); 3] =
    [("recode", "cat12"), ("source-only", "bon09"), ("routing", "bls")];

#[test]
fn the_examples_give_their_golden_digests() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../configs");
    let digest = |entry: std::io::Result<fs::DirEntry>| {
        let mut file = ScenarioFile::load(entry.unwrap().path()).unwrap();
        let digest = file.set("security.crypto=model").unwrap().run().unwrap().digest;
        (file.name().to_owned(), digest)
    };
    hold_against("examples", &fs::read_dir(folder).unwrap().map(digest).collect());
}

#[test]
fn small_transfers_give_their_golden_digests() {
    let mut digests = BTreeMap::new();
    for (mode, scheme) in MODES {
        for strategy in ["planned", "gossip"] {
            let common = format!(
                "transfer.size = '60 kB'\nsecurity.scheme = '{scheme}'\n\
                 coding = {{ mode = '{mode}', strategy = '{strategy}', generation_size = 8 }}\n"
            );
            for (name, text, settings) in variations(mode) {
                let digest = run(&format!("{common}{text}"), &settings).digest;
                digests.insert(format!("{mode}/{strategy}/{name}"), digest);
            }
        }
    }
    for strategy in ["gossipsub", "turbine", "rotor", "potuz"] {
        for (name, setting) in [
            ("clean", "seed=1"),
            ("loss", "links.loss=0.1"),
            ("payload", "attack=[{kind='payload', share=0.3}]"),
        ] {
            let digest = run(&overlay(strategy, 16, "'all'"), &[setting]).digest;
            digests.insert(format!("{strategy}/{name}"), digest);
        }
    }
    hold_against("small", &digests);
}

/// Each is a name, the rest of a scenario, and settings.
fn variations(mode: &str) -> Vec<(&'static str, String, Vec<&'static str>)> {
    let polluted = format!("{LAYERED}{}", attack("l2n1", "payload", 0.5));
    let outage =
        "[[event]]\nat = '10 ms'\nnode = 'a'\n[[event]]\nat = '1 s'\nnode = 'a'\nup = true";
    let shared = "[[node]]\nmatch = '*'\nuplink = '8 Mbit/s'\ndownlink = '6 Mbit/s'";
    let mut all = vec![
        ("clean", String::new(), vec![]),
        ("unsigned", String::new(), vec!["security.scheme=none"]),
        ("loss", LAYERED.into(), vec!["links.loss=0.1", "links.jitter=2 ms"]),
        ("bursts", line(3), vec!["links.loss=0.2", "links.loss_burst=4"]),
        (
            "no-feedback",
            LAYERED.into(),
            vec!["coding.feedback=false", "coding.redundancy=1.5", "links.loss=0.1"],
        ),
        ("fragments", String::new(), vec!["coding.chunk_size=4 kB", "links.loss=0.05"]),
        ("material", String::new(), vec!["security.scheme=sch17", "links.loss=0.1"]),
        ("sources-in-turn", two_sources(), vec![]),
        ("outage", outage.into(), vec![]),
        ("shared-rates", shared.into(), vec![]),
        ("slow-cpus", String::new(), vec!["cpu.slowdown=100", "cpu.cores=2", "cpu.queue=8"]),
        ("verify-at-sinks", polluted.clone(), vec!["security.verify=sinks"]),
        ("verify-some", polluted.clone(), vec!["security.verify_probability=0.4"]),
        ("quarantine", polluted.clone(), vec!["security.quarantine=50 ms"]),
        ("accountability", polluted, vec!["security.accountability=bls"]),
    ];
    all.push(match mode {
        "recode" => ("sources-together", two_sources(), vec!["security.scheme=ara19-vector"]),
        _ => ("signed-paths", LAYERED.into(), vec!["security.scheme=bgls"]),
    });
    all.extend(
        AttackKind::all().iter().map(|kind| (kind.name(), attack("a", kind.name(), 0.5), vec![])),
    );
    all
}

fn hold_against(name: &str, digests: &BTreeMap<String, String>) {
    let path = format!("{}/tests/golden/{name}.txt", env!("CARGO_MANIFEST_DIR"));
    let lines: Vec<String> =
        digests.iter().map(|(run, digest)| format!("{digest} {run}")).collect();
    if std::env::var_os("MORPHO_UPDATE_GOLDEN").is_some() {
        return fs::write(path, lines.join("\n") + "\n").unwrap();
    }
    let golden = fs::read_to_string(path).unwrap();
    let changed: Vec<&String> =
        lines.iter().filter(|&line| golden.lines().all(|old| old != line)).collect();
    assert!(
        changed.is_empty() && golden.lines().count() == lines.len(),
        "results changed; if that is meant, run this with MORPHO_UPDATE_GOLDEN=1\n{changed:#?}"
    );
}
