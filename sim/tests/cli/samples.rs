//! Output folders that an earlier build saved must still be read, and give the same tables.
//!
//! `tests/samples` is never regenerated for a released format: a change that breaks these tests
//! needs a new format number, and samples of its own beside the old ones.

use std::{fs, path::Path};

use morpho_experiment::{Prepared, Registry, RunResult, Saved};
use serde_json::Value;

use crate::{Folder, assert_says, json};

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
            items.iter().enumerate().for_each(|(index, item)| assert_keeps(item, &now[index]))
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
