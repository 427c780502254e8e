//! `topology`.

use serde_json::json;

use crate::{Folder, QUICK, assert_says, json};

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

#[test]
fn an_overlay_of_all_pairs_is_surveyed_without_its_links() {
    let folder = Folder::new();
    folder.write("all.toml", "topology = { kind = 'overlay', node_count = 200, peers = 'all' }");
    let survey = json(&folder.morpho("topology all.toml --json"));
    assert_eq!([&survey["edges"], &survey["unit_min_cut"]["n7"]], [200 * 199 / 2, 199]);
    assert_eq!((&survey["complete"], &survey["links"]), (&json!(true), &json!([])));
    assert_says(&folder.morpho("topology all.toml"), &["Regions europe", "10 Mbit/s"]);
    for command in
        ["topology all.toml --plan", "topology all.toml --svg all.svg", "emulate all.toml"]
    {
        let refusal = folder.command(command).output().unwrap();
        assert_eq!(refusal.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&refusal.stderr).contains("give `peers` a number"));
    }
}

#[test]
fn the_spread_of_blocks_over_all_pairs_is_in_summaries_tables_and_pages() {
    let folder = Folder::new();
    let scenario = "
        topology = { kind = 'overlay', node_count = 65, peers = 'all' }
        transfer = { size = '2 kB', blocks = 2, interval = '1 s', deadline = '900 ms' }
        coding.strategy = 'rotor'
        security.crypto = 'model'
    ";
    folder.write("all.toml", scenario);
    let summary = folder.morpho("run all.toml --out run");
    assert_says(&summary, &["2 blocks of 2", "On time 100%", "Duplicates", "Received"]);
    let page = folder.read("run/report.html");
    assert!(page.contains("none is drawn") && page.contains("Duplicates"));
    assert_says(&folder.morpho("sweep all.toml --out sweep"), &["p99", "Duplicates", "On time"]);
    assert!(folder.read("sweep/report.html").contains("Duplicates per node"));
    assert!(folder.read("sweep/runs.csv").contains("received_per_file_byte"));
}

#[test]
fn a_survey_and_a_run_agree_on_what_several_sources_can_do() {
    let folder = Folder::new();
    folder.write("two.csv", "from,to,rate_mbps,directed\na,t,10,yes\nb,t,2,yes\na,u,3,yes\n");
    folder.write("two.toml", "topology = { kind = 'file', path = 'two.csv' }");
    let survey = json(&folder.morpho("topology two.csv --json"));
    folder.command(&format!("run two.toml --out run {QUICK}")).output().unwrap();
    let result = json(&folder.read("run/result.json"));
    assert_eq!([survey["capacity_bps"].as_f64(), result["capacity_bps"].as_f64()], [Some(12e6); 2]);
    assert_eq!(survey["unreachable"], json!(["u"]));
    assert_eq!([&result["sinks"][0]["reachable"], &result["sinks"][1]["reachable"]], [true, false]);
    assert_says(&folder.morpho("topology two.csv"), &["hold a run to 4 Mbit/s"]);
}

#[test]
fn a_named_format_settles_a_doubt_and_is_kept_with_the_result() {
    let folder = Folder::new();
    folder.write("net.txt", "3 2\n0 1\n1 2\n");
    folder
        .write("net.toml", "topology = { kind = 'file', path = 'net.txt', override_links = true }");
    let edges =
        |command: &str| json(&folder.morpho(&format!("topology {command} --json")))["edges"].take();
    assert_eq!([edges("net.txt"), edges("net.toml")], [2, 2]);
    assert_eq!([edges("net.txt --format Edge_List"), edges("net.toml --format edge-list")], [3, 3]);
    assert_says(&folder.morpho(&format!("run net.toml {QUICK}")), &["read as `counted`"]);

    let settings = "--set topology.format=EdgeList --set topology.override_links=RATE";
    folder.morpho(&format!("run net.toml --out run {settings} {QUICK}"));
    let result = json(&folder.read("run/result.json"));
    assert_eq!(result["nodes"].as_array().unwrap().len(), 4);
    assert_eq!(result["scenario"]["topology"]["override_links"], json!(["rate"]));
    folder.morpho("reproduce run");
}
