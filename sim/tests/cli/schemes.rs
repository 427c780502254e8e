//! `schemes`.

use crate::{Folder, assert_says, json};

#[test]
fn the_list_agrees_with_a_run_and_labels_forgeries() {
    let folder = Folder::new();
    let list = json(&folder.morpho("schemes --json"));
    let find =
        |name: &str| list.as_array().unwrap().iter().find(|scheme| scheme["name"] == name).unwrap();
    assert!(list.as_array().unwrap().iter().all(|scheme| scheme["payload_share"].is_f64() && scheme["context_hiding"].is_boolean()));
    assert!(find("bon09")["known_forgery"].is_null() && find("li20")["known_forgery"].is_string());
    assert_eq!(
        (&find("li18")["multi_source"], &find("cat12")["bytes"]["signature"]),
        (&true.into(), &80.into())
    );
    let run = json(&folder.morpho("run --json --set security.crypto=model"));
    assert_eq!(find("bon09")["payload_share"], run["packet"]["payload_share"]);
    assert_says(&folder.morpho("schemes"), &["li20 (forgeable)", "KNOWN FORGERY"]);
}

#[test]
fn passing_the_conformance_suite_hides_no_forgery() {
    let folder = Folder::new();
    let printed = folder.morpho("schemes --check homomorphic-mac");
    assert_says(&printed, &["ok real and model agree", "can still be forged"]);
    assert_says(&folder.exits(2, "schemes --check bon9").stderr, &["did you mean `bon09`"]);
}
