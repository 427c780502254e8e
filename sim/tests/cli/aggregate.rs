//! Aggregates, through each command.

use std::fs;

use crate::{Folder, assert_says, json};

#[test]
fn a_column_of_a_spreadsheet_is_verified_reported_and_reproduced() {
    let folder = Folder::new();
    folder.write("r.csv", "\u{feff}time;temp\r\n1;21,5\r\n2;-3,25\r\n3;0,5\r\n");
    folder.write("mine.toml", "[aggregate]\nfile = 'r.csv'\ncolumn = 'temp'\nfunction = 'mean'");
    let summary = folder.morpho("run mine.toml --out run --save-decoded values");
    assert_says(&summary, &["the mean of 3 readings is 6.25", "cft22 (reconstruction)"]);
    assert_eq!(folder.read("values/t2"), "6.25\n");
    let found = &json(&folder.read("run/result.json"))["aggregate"];
    assert_eq!((found["value"].as_f64(), found["verified"].as_bool()), (Some(6.25), Some(true)));
    assert_says(&folder.exits(2, "emulate mine.toml").stderr, &["morpho run"]);

    fs::remove_file(folder.path("r.csv")).unwrap();
    assert_says(&folder.morpho("reproduce run"), &["Reproduced"]);
    assert_says(&folder.morpho("report run --svg links.svg"), &["6.25"]);
    assert_says(&folder.read("links.svg"), &["s → a", "reconstruction"]);
}

#[test]
fn a_sweep_says_from_how_many_readings_a_proof_wins() {
    let folder = Folder::new();
    folder.morpho("init aggregation");
    let quick = "--set security.crypto=model --set sweep.vary.aggregate.readings=[4,8,16]";
    let tables = folder.morpho(&format!("sweep aggregation.toml {quick} --out sweep"));
    // A proof takes 480 bytes, and a reading 65 or 49 with its signature.
    assert_says(
        &tables,
        &[
            "cft22 (reconstruction) ed25519 from 16 from 8",
            "cft22 (reconstruction) bls from 16 from 16",
            "cft22 (reconstruction) ed25519, signed once not at 16",
        ],
    );
    assert_says(
        &folder.read("sweep/report.html"),
        &["Where a proof wins", "Bytes received by a sink"],
    );
    assert_says(&folder.read("sweep/runs.csv"), &["aggregate_value", "aggregate_proof_bytes"]);
}
