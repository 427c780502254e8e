//! `init`, `schema` and `completions`.

use std::{collections::BTreeSet, fs, path::Path};

use morpho_experiment::ScenarioFile;

use crate::{Folder, assert_says};

#[test]
fn every_shipped_scenario_is_an_example_that_works_in_an_empty_folder() {
    let shipped = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("configs")).unwrap();
    let shipped = shipped
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"));
    let list = Folder::new().morpho("init --list");
    let mut listed: BTreeSet<&str> = list
        .lines()
        .filter_map(|line| line.split(' ').next())
        .filter(|name| !name.is_empty())
        .collect();
    for path in shipped {
        let original = ScenarioFile::load(&path).unwrap();
        assert!(listed.remove(original.name()), "`morpho init` does not offer {}", path.display());
        let folder = Folder::new();
        folder.morpho(&format!("init {} --out deep/mine.toml", original.name()));
        let copy = ScenarioFile::load(folder.path("deep/mine.toml")).unwrap();
        assert_eq!(copy.prepare().unwrap().scenario(), original.prepare().unwrap().scenario());
    }
    assert_eq!(listed, BTreeSet::new());
}

#[test]
fn the_first_example_is_the_built_in_scenario_and_its_commented_keys_work() {
    let text = Folder::new().morpho("init --out -");
    assert_eq!(
        ScenarioFile::parse(&text).unwrap().scenario().unwrap(),
        ScenarioFile::default().scenario().unwrap()
    );

    let is_setting = |line: &str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
    let lines = text
        .lines()
        .map(|line| line.strip_prefix("# ").filter(|rest| is_setting(rest)).unwrap_or(line));
    let prepared =
        ScenarioFile::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap().prepare().unwrap();
    assert_eq!((prepared.attackers().len(), prepared.changes().len()), (1, 1));
}

#[test]
fn init_overwrites_nothing_unless_forced() {
    let folder = Folder::new();
    folder.write("butterfly.toml", "seed = 7");
    assert_says(&folder.exits(2, "init").stderr, &["exists already", "--force"]);
    assert_eq!(folder.read("butterfly.toml"), "seed = 7");
    folder.morpho("init --force");
    assert_says(&folder.read("butterfly.toml"), &["[topology]"]);
    assert_says(&folder.exits(2, "init polution").stderr, &["did you mean `pollution`"]);
}

#[test]
fn the_schema_has_choices_ranges_and_help_and_allows_no_other_keys() {
    let schema: serde_json::Value = serde_json::from_str(&Folder::new().morpho("schema")).unwrap();
    let coding = &schema["properties"]["coding"];
    assert_eq!(coding["additionalProperties"], false);
    assert_eq!(coding["properties"]["generation_size"]["maximum"], 1024);
    assert_eq!(coding["properties"]["generation_size"]["description"], "Packets per generation.");
    assert_eq!(coding["properties"]["mode"]["oneOf"][1]["const"], "source-only");
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert_says(
            &Folder::new().morpho(&format!("completions {shell}")),
            &["calibrate", "force"],
        );
    }
}
