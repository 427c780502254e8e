//! `bench`.

use crate::{Folder, assert_says};

#[test]
fn a_benchmark_measures_what_was_asked_and_saves_it_as_json_and_csv() {
    let folder = Folder::new();
    let printed = folder.morpho("bench --schemes li20,cat12 --symbols 2,1 --generation-size 2 --batches 4 --rounds 2 --out out --json");
    assert_eq!(printed, folder.read("out/bench.json"));
    let saved: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let rows = saved["rows"].as_array().unwrap();
    // Two schemes, five operations, and the default packet beside two cells of the grid.
    assert_eq!(rows.len(), 2 * 5 * 3);
    assert!(rows.iter().all(|row| row["known_forgery"].is_string() == (row["scheme"] == "li20")));
    let table = folder.read("out/bench.csv");
    assert!(table.starts_with("scheme,workload,operation,"));
    assert_eq!(table.lines().count(), 1 + rows.len());
    assert_says(&folder.morpho("report out"), &["li20 (forgeable), 2 x 2", "batch 4"]);
}

#[test]
fn functions_are_measured_and_reported_with_their_caveats() {
    let folder = Folder::new();
    let printed = folder.morpho("bench --schemes cft22 --readings 3 --rounds 1 --out out");
    let expected = ["The weighted sum of", "cft22*, general key", "480 B", "cft22: reconstruction"];
    assert_says(&printed, &expected);
    assert_says(&folder.morpho("report out"), &expected);
    assert_says(&folder.read("out/report.html"), &expected);
    assert_says(&folder.read("out/bench.csv"), &["cft22,variance,evaluate,"]);
}

#[test]
fn a_curve_is_measured_apart_and_serves_no_transfer() {
    let folder = Folder::new();
    let printed = folder.morpho("bench --curves BN382 --schemes ara19 --rounds 1 --out out");
    assert_says(&printed, &["Table 2 on arkworks", "bn-382", "528 B"]);
    assert_says(&folder.read("out/report.html"), &["bn-382", "528 B"]);
    let table = folder.read("out/bench.csv");
    assert_eq!((table.lines().count(), table.matches(",bn-382,").count()), (6, 5));
    assert_says(&folder.exits(2, "run --curves bn-382").stderr, &["coded over another field"]);
}

#[test]
fn a_bad_benchmark_is_refused_before_it_starts() {
    let folder = Folder::new();
    folder.write("file", "");
    for (arguments, expected) in [
        ("--symbols 0", "from 1 to 1024"),
        ("--schemes cat21", "did you mean `cat12`"),
        ("--readings 0", "from 1 to 1000000"),
        ("--schemes gvw15 --readings 501", "at most 500 readings"),
        ("--schemes cft2", "did you mean `cft22`"),
        ("--schemes none", "nothing to measure"),
        ("--curves bn-254", "bls12-381 and bn-382"),
        ("--curves bn-382 --schemes cat12", "`ara19` and `sch18` alone"),
        ("--profile missing.toml", "no such file"),
        ("--out file/below", "cannot write"),
    ] {
        assert_says(&folder.exits(2, &format!("bench {arguments}")).stderr, &[expected]);
    }
}
