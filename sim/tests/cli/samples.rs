//! Output folders that an earlier build saved must still be read, and give the same tables.
//!
//! `tests/samples` is never regenerated for a released format: a change that breaks these tests
//! needs a new format number, and samples of its own beside the old ones.

use std::{
    fs,
    path::{Path, PathBuf},
};

use morpho_coding::{Op, Usage};
use morpho_curve::{CpuKind, Profile};
use morpho_experiment::{Prepared, Registry, RunResult, Saved};
use serde_json::Value;

use crate::{Folder, QUICK, assert_says, json};

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let to = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &to);
        } else {
            fs::copy(entry.path(), to).unwrap();
        }
    }
}

fn samples() -> Folder {
    let folder = Folder::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/format1"), &folder.path(""));
    folder
}

/// Fields may be added, but none may vanish or change.
#[track_caller]
fn assert_keeps(saved: &Value, now: &Value) {
    match saved {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_keeps(field, now.get(name).expect(name)))
        }
        Value::Array(items) => {
            let now = now.as_array().expect("a list");
            assert_eq!(items.len(), now.len(), "{saved}");
            items.iter().zip(now).for_each(|(item, now)| assert_keeps(item, now))
        }
        _ => assert_eq!(saved, now),
    }
}

#[test]
fn a_saved_run_is_read_whole_and_its_scenario_and_inputs_still_work() {
    let folder = samples();
    let result = RunResult::load(&folder.path("run/result.json")).unwrap();
    assert_keeps(&json(&folder.read("run/result.json")), &json(&result.to_json()));
    let prepared = Prepared::from_saved(
        &result.scenario,
        &result.inputs,
        &folder.path("run"),
        &Registry::builtin(),
    )
    .unwrap();
    assert_eq!(RunResult::begin(&prepared).capacity_bps, 20e6);
    assert_says(
        &folder.morpho("report run"),
        &["Complete: both sinks decoded 40.0 kB", "c (payload) injected"],
    );
}

#[test]
fn a_saved_sweep_gives_its_tables_again() {
    let folder = samples();
    let Saved::Sweep(sweep) = Saved::open(&folder.path("sweep")).unwrap() else {
        panic!("not a sweep")
    };
    assert_keeps(&json(&folder.read("sweep/sweep.json")), &serde_json::json!(sweep.manifest()));
    folder.morpho("report sweep --out again");
    for table in ["runs.csv", "summary.csv"] {
        let [saved, now] =
            ["sweep", "again"].map(|out| serde_json::json!(folder.rows(&format!("{out}/{table}"))));
        assert_keeps(&saved, &now);
    }
    assert_eq!(
        folder.column("again/runs.csv", "outcome"),
        ["complete", "complete", "skipped", "skipped"]
    );
}

#[test]
fn a_saved_benchmark_gives_its_files_again() {
    let folder = samples();
    folder.morpho("report bench --out again");
    assert_keeps(&json(&folder.read("bench/bench.json")), &json(&folder.read("again/bench.json")));
    let [saved, now] =
        ["bench", "again"].map(|out| serde_json::json!(folder.rows(&format!("{out}/bench.csv"))));
    assert_keeps(&saved, &now);
}

/// What is in `folder`, in order of name.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut entries: Vec<PathBuf> = entries.collect();
    entries.sort();
    entries
}

/// The samples of every format, and the reference results.
fn saved_folders() -> Vec<PathBuf> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut parents = entries(&package.join("tests/samples"));
    parents.push(package.join("../reports/reference"));
    let all = parents.iter().filter(|path| path.is_dir()).flat_map(|parent| entries(parent));
    all.filter(|path| path.is_dir()).collect()
}

#[test]
fn every_saved_folder_opens() {
    let saved = saved_folders();
    assert!(saved.len() >= 6, "{saved:?}");
    for path in saved {
        let folder = Folder::new();
        copy(&path, &folder.path("saved"));
        let prepare = |scenario, inputs| {
            Prepared::from_saved(scenario, inputs, &path, &Registry::builtin()).unwrap();
        };
        let opened = Saved::open(&path).unwrap();
        match &opened {
            Saved::Run { result, .. } => prepare(&result.scenario, &result.inputs),
            Saved::Sweep(sweep) => {
                let cell = &sweep.manifest().cells[0];
                prepare(&cell.scenario, &cell.inputs);
            }
            _ => {}
        }
        folder.morpho("report saved --out again");
        assert_says(&folder.read("again/report.html"), &["<table"]);
    }
}

/// Runs the built-in scenario on a profile, in the folder `out`.
fn run_on(profile: &str, scheme: &str) -> (Folder, RunResult) {
    let folder = Folder::new();
    folder.write("cpu.toml", profile);
    folder.morpho(&format!(
        "run {QUICK} --set cpu.profile=cpu.toml --set security.scheme={scheme} --out out"
    ));
    let result = RunResult::load(&folder.path("out/result.json")).unwrap();
    (folder, result)
}

fn seconds_on(operation: &str, result: &RunResult) -> f64 {
    result.nodes.iter().filter_map(|node| node.cpu_s_by_operation.get(operation)).sum()
}

#[test]
fn every_saved_profile_runs() {
    let inputs = saved_folders().into_iter().map(|path| path.join("inputs"));
    let files = inputs.filter(|path| path.is_dir()).flat_map(|path| entries(&path));
    let profiles: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|ending| ending == "toml")).collect();
    assert!(profiles.len() >= 10, "{profiles:?}");
    for path in profiles {
        let (_, result) = run_on(&fs::read_to_string(&path).unwrap(), "bon09");
        // The oldest give this operation one price, and no table by size.
        assert!(seconds_on("g1_decode", &result) > 0.0, "{path:?}");
        assert!(result.warnings.is_empty(), "{path:?}: {:?}", result.warnings);
    }
}

/// The built-in profile, on a machine that takes twice as long for everything.
fn slow_profile() -> String {
    let double = |number: &str| number.parse().map_or(number.into(), |n: u64| (2 * n).to_string());
    let line = |line: &str| match line.split_once(" = ") {
        Some((name, price)) if name != "format" => format!("{name} = {}\n", double(price)),
        None if line.starts_with("    [") => {
            let row = line.trim_matches([' ', '[', ']', ',']).split(", ").map(double);
            format!("[{}],\n", Vec::from_iter(row).join(", "))
        }
        _ => format!("{line}\n"),
    };
    Profile::reference().to_text().lines().map(line).collect()
}

#[test]
fn a_profile_without_an_operation_runs_and_warns_only_if_that_is_used() {
    let whole = slow_profile();
    let partial = whole.replace("miller_loop = ", "# ");
    let (_, expected) = run_on(&whole, "bon09");
    assert!(seconds_on("miller_loop", &expected) > 0.0 && expected.warnings.is_empty());

    let (folder, result) = run_on(&partial, "bon09");
    assert_eq!(seconds_on("miller_loop", &result), seconds_on("miller_loop", &expected));
    assert_eq!(result.digest, expected.digest);
    assert_eq!(result.warnings.len(), 1, "{:?}", result.warnings);
    assert_says(&result.warnings[0], &["no price for `miller_loop`", "morpho calibrate"]);
    folder.morpho("reproduce out");

    assert_eq!(run_on(&partial, "none").1.warnings, [""; 0]);
    let misspelt = run_on(&whole.replace("miller_loop", "miler_loop"), "bon09").1;
    assert_says(&misspelt.warnings[0], &["`miller_loop`", "ignored: `miler_loop`"]);
}

#[test]
fn a_saved_estimate_follows_the_reference_that_was_saved_with_it() {
    let (folder, mut result) = run_on(&slow_profile().replace("miller_loop = ", "# "), "bon09");
    // As if the release that made the run had had another price for the operation.
    let then = Profile::reference().to_text().replace("miller_loop = ", "miller_loop = 7 # ");
    folder.write("built-in-reference.toml", &then);
    folder.morpho(&format!("run {QUICK} --set cpu.profile=built-in-reference.toml --out then"));
    copy(&folder.path("then/inputs"), &folder.path("out/inputs"));
    let reference = result.inputs.iter_mut().find(|input| input.path.contains("reference"));
    *reference.unwrap() =
        RunResult::load(&folder.path("then/result.json")).unwrap().inputs.remove(0);

    let (out, registry) = (folder.path("out"), Registry::builtin());
    let again = Prepared::from_saved(&result.scenario, &result.inputs, &out, &registry).unwrap();
    let usage = Usage { op: Op::MillerLoop, size: 0, bits: 0, count: 1 };
    assert_eq!(again.cpus()[0].price(&usage), 14);
}

#[test]
fn handling_is_charged_for_each_hop_unless_the_profile_is_older() {
    let whole = Profile::reference()
        .to_text()
        .replace("packet_handling = ", "packet_handling = 3000000 # ");
    let (_, result) = run_on(&whole, "homomorphic-mac");
    let hops = seconds_on("packet_handling", &result) / 3e-6 / 2.0;
    assert!((hops / result.packet_hops as f64 - 1.0).abs() < 0.1, "{hops}");
    assert!(seconds_on("signature_handling", &result) > 0.0);

    let older = whole.replace("packet_handling", "#").replace("signature_handling", "#");
    let (_, result) = run_on(&older, "homomorphic-mac");
    let handling = ["packet_handling", "signature_handling"].map(|it| seconds_on(it, &result));
    assert_eq!((handling, result.warnings.len()), ([0.0, 0.0], 0));
}

#[test]
fn plan_and_bound_allow_for_handling_where_it_is_the_limit() {
    let folder = Folder::new();
    let free = Profile::free().to_text();
    folder.write("cpu.toml", free.replace("packet_handling = 0", "packet_handling = 2000000000"));
    folder.morpho("run --set cpu.profile=cpu.toml --set security.crypto=model --out out");
    let result = RunResult::load(&folder.path("out/result.json")).unwrap();
    // At 2 ms each, the source can make 500 packets a second.
    let source_bps = 500.0 * 8.0 * result.packet.ip_bytes as f64 * result.packet.payload_share;
    let (bound, steady) = (result.bound_bps.unwrap(), result.steady_goodput_bps.unwrap());
    assert!(bound <= 1.001 * source_bps, "{bound} of {source_bps}");
    assert!((0.7 * bound..1.02 * bound).contains(&steady), "{steady} of {bound}");
}

#[test]
fn a_result_says_which_kind_of_cpu_it_stands_for_and_keeps_the_profile() {
    let folder = Folder::new();
    let mut cpu_s = Vec::new();
    for (name, kind, words) in [
        ("reference", CpuKind::Avx512, "a CPU with AVX-512"),
        ("Portable", CpuKind::Portable, "a CPU without AVX-512"),
    ] {
        let summary = folder.morpho(&format!("run {QUICK} --set cpu.profile={name} --out {name}"));
        assert_says(&summary, &[words]);
        assert_says(&folder.read(format!("{name}/report.html")), &[words]);
        let result = RunResult::load(&folder.path(name).join("result.json")).unwrap();
        let profiles = Vec::from_iter(result.cpu_profiles.iter().map(|it| (it.kind, it.nodes)));
        assert_eq!(profiles, [(kind, 7)]);
        assert_says(&result.inputs[0].path, &[&format!("built-in-{}", name.to_lowercase())]);
        folder.morpho(&format!("reproduce {name}"));
        cpu_s.push(seconds_on("g1_decode", &result));
    }
    assert!(cpu_s[0] < cpu_s[1], "{cpu_s:?}");
}
