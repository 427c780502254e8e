//! `schemes`.

use crate::{Folder, assert_says, json};

#[test]
fn the_list_agrees_with_a_run_and_labels_forgeries() {
    let folder = Folder::new();
    let list = json(&folder.morpho("schemes --json"));
    let find =
        |name: &str| list.as_array().unwrap().iter().find(|scheme| scheme["name"] == name).unwrap();
    let mut for_transfers = list.as_array().unwrap().iter().filter(|s| s["family"] != "function");
    assert!(for_transfers.all(|scheme| scheme["payload_share"].is_f64() && scheme["context_hiding"].is_boolean()));
    assert!(find("bon09")["known_forgery"].is_null() && find("li20")["known_forgery"].is_string());
    assert_eq!(
        (&find("li18")["multi_source"], &find("cat12")["bytes"]["signature"]),
        (&true.into(), &80.into())
    );
    let run = json(&folder.morpho("run --json --set security.crypto=model"));
    assert_eq!(find("bon09")["payload_share"], run["packet"]["payload_share"]);
    assert_says(&folder.morpho("schemes --full"), &["li20 (forgeable)", "KNOWN FORGERY"]);
}

#[test]
fn each_scheme_has_one_line_with_its_marks() {
    let folder = Folder::new();
    let (list, printed) = (json(&folder.morpho("schemes --json")), folder.morpho("schemes"));
    let list = list.as_array().unwrap();
    for scheme in list {
        let is_named = |line: &&str| line.split([' ', '*']).next() == scheme["name"].as_str();
        let line = printed.lines().find(is_named).unwrap();
        let is_marked = ["forgeable", "breakable", "unsigned"].iter().any(|it| line.contains(it));
        assert_eq!(is_marked, scheme["known_forgery"].is_string(), "{line}");
        assert_eq!(line.contains('*'), scheme["note"].is_string(), "{line}");
    }
    assert!(printed.lines().count() <= list.len() + 14, "{printed}");
    assert!(printed.lines().all(|line| line.chars().count() <= 100), "{printed}");
}

#[test]
fn passing_the_conformance_suite_hides_no_forgery() {
    let folder = Folder::new();
    let printed = folder.morpho("schemes --check homomorphic-mac");
    assert_says(&printed, &["ok real and model agree", "can still be forged"]);
    assert_says(&folder.exits(2, "schemes --check bon9").stderr, &["did you mean `bon09`"]);
}

#[test]
fn schemes_for_functions_are_listed_and_checked_with_their_caveats() {
    let folder = Folder::new();
    let list = json(&folder.morpho("schemes --json"));
    let all =
        |name: &str| Vec::from_iter(list.as_array().unwrap().iter().filter(|s| s["name"] == name));
    assert_eq!(all("bcfl23")[0]["aggregate_bytes"]["variance"]["proof"], 528);
    assert_eq!(all("cft22")[0]["caveat"], "reconstruction");
    assert!(matches!(all("ara19")[..], [both] if both["aggregate_bytes"]["sum"]["proof"] == 48));
    assert_says(&folder.morpho("schemes"), &["gvw15 (reconstruction; toy, breakable parameters)"]);
    assert_says(
        &folder.morpho("schemes --check CFT22"),
        &["cft22 (reconstruction) passes 13 of 13"],
    );
}
