//! `topology`.

use serde_json::json;

use crate::{Folder, assert_says, json};

#[test]
fn the_survey_counts_as_the_file_does_and_names_what_is_cut_off() {
    let folder = Folder::new();
    folder.write(
        "butterfly.dot",
        "digraph { s -> {a b} -> c -> d -> {t1 t2}; a -> t1; b -> t2; d -> d; lost -> s }",
    );
    let command = "topology butterfly.dot --plan --source s --sink t1 --sink t2 --sink lost";
    let survey = json(&folder.morpho(&format!("{command} --json")));
    assert_eq!([&survey["nodes"], &survey["edges"], &survey["self_loops"]], [8, 11, 1]);
    assert_eq!(survey["unit_min_cut"], json!({ "t1": 2, "t2": 2, "lost": 0 }));
    assert_eq!(survey["capacity_bps"], 20_000_000);
    assert_eq!(survey["bottleneck"]["shared_links"], json!([["s", "a"], ["s", "b"], ["c", "d"]]));
    assert_eq!(survey["planned_bps"], json!({ "recode": 20_000_000, "routing": 15_000_000 }));
    assert_says(&folder.morpho(command), &["Unreachable lost", "1.33 times routing's 15 Mbit/s"]);
}
