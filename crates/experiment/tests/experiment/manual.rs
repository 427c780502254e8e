//! The reference pages describe all that the formats have, each thing in its place, and no more.

use std::{collections::BTreeSet, fs};

use morpho_experiment::{
    Registry, RunResult, ScenarioFile,
    result::Stall,
    scenario::schema,
    sweep::{METRICS, Plan},
};
use serde_json::{Value, json};

use crate::scenario::keys;

/// A run whose replay has a mark.
const REPLAYED: &str =
    "transfer.size = '2 kB'\nsecurity.crypto = 'model'\nevent = [{ at = 0, node = 'a' }]";

fn page(name: &str) -> String {
    fs::read_to_string(format!("{}/../../docs/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The text between a heading, of any level, and the next.
fn section(page: &str, title: &str) -> Option<String> {
    let is_heading = |line: &str| line.starts_with("##");
    let mut lines =
        page.lines().skip_while(|line| !is_heading(line) || line.trim_matches(['#', ' ']) != title);
    lines.next()?;
    Some(lines.take_while(|line| !is_heading(line)).collect::<Vec<_>>().join("\n"))
}

/// The cells of each row of the tables in `text` whose first column has this heading.
fn rows<'a>(text: &'a str, heading: &str) -> Vec<Vec<&'a str>> {
    let tables = text.split("\n\n").map(str::trim);
    let tables = tables.filter(|table| table.starts_with(&format!("| {heading} |")));
    let rows = tables.flat_map(|table| table.lines().skip(2));
    rows.map(|row| row[1..].split('|').map(str::trim).collect()).collect()
}

/// What is set in backticks.
fn code(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// What has a row of its own in those tables.
fn listed<'a>(text: &'a str, heading: &str) -> BTreeSet<&'a str> {
    rows(text, heading).into_iter().flat_map(|row| code(row[0])).collect()
}

/// The keys that the examples in `text` give a value, in their comments too.
fn shown(text: &str) -> BTreeSet<&str> {
    let examples = text.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let before_values = examples.flat_map(|example| example.rsplit(" = ").skip(1));
    before_values.filter_map(|before| before.split_whitespace().last()).collect()
}

fn names(object: &Value) -> BTreeSet<&str> {
    object.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect()
}

#[test]
fn every_key_is_described_in_its_section_with_its_real_default() {
    let scenarios = page("scenarios");
    let defaults = ScenarioFile::default().scenario().unwrap();
    let mut top_level = BTreeSet::new();
    for (name, schema) in schema()["properties"].as_object().unwrap() {
        let (title, known) = match (names(&schema["properties"]), &schema["items"]["properties"]) {
            (_, of_entries) if of_entries.is_object() => {
                (format!("`[[{name}]]`"), names(of_entries))
            }
            (known, _) if !known.is_empty() => (format!("`[{name}]`"), known),
            _ => {
                top_level.insert(name.as_str());
                continue;
            }
        };
        let mut text = section(&scenarios, &title).expect(&title);
        if name == "sweep" {
            text = section(&page("sweeps"), "Sweeps").unwrap().replace("[[sweep.case]]", "case = ");
        }
        let mut described = listed(&text, "Key");
        assert!(described.is_subset(&known), "{title} has no such keys: {:?}", &described - &known);
        described.extend(shown(&text));
        described.extend(rows(&text, "`kind`").iter().flat_map(|row| code(row[1])));
        assert!(known.is_subset(&described), "{title} lacks {:?}", &known - &described);
    }
    assert_eq!(listed(&section(&scenarios, "Top level").unwrap(), "Key"), top_level);

    // An entry of a list shares the keys of a section, or else its example shows them.
    let (topology, sweeps) = (section(&scenarios, "`[topology]`").unwrap(), page("sweeps"));
    let all = keys(schema(), "");
    for (list, shared, text) in [
        ("topology.edges.0.", "links.", topology.as_str()),
        ("node.0.cpu.", "cpu.", ""),
        ("sweep.case.0.", "", &sweeps),
    ] {
        for name in all.iter().filter_map(|key| key.strip_prefix(list)) {
            assert!(
                all.contains(&format!("{shared}{name}")) || shown(text).contains(name),
                "{list}{name}"
            );
        }
    }

    for name in ["", "links", "transfer", "coding", "security", "cpu"] {
        let title = if name.is_empty() { "Top level".into() } else { format!("`[{name}]`") };
        for row in rows(&section(&scenarios, &title).unwrap(), "Key") {
            let (key, Some(value)) = (row[0].trim_matches('`'), code(row[1]).next()) else {
                continue;
            };
            let key = format!("{name}.{key}");
            let (mut stated, mut usual) = (ScenarioFile::default(), defaults.clone());
            if key == "coding.fanout" {
                usual = stated.set("coding.strategy=gossip").unwrap().scenario().unwrap();
            }
            stated.set(&format!("{}={value}", key.trim_start_matches('.'))).unwrap();
            assert_eq!(stated.scenario().unwrap(), usual, "{key} is not {value} by default");
        }
    }
}

#[test]
fn every_field_of_a_result_is_described_beside_its_parent() {
    let mut result = RunResult::begin(&ScenarioFile::default().prepare().unwrap());
    result.sinks[0].stalled = Some(Stall::default());
    result.aggregate = Some(Default::default());
    result.replay = ScenarioFile::parse(REPLAYED).unwrap().run().unwrap().replay;
    result.replay.iter_mut().for_each(|replay| replay.groups.push(Default::default()));
    result.confirmation = Some(Default::default());
    result.nodes[0].confirmation = Some(Default::default());
    let mut result = json!(result);
    result["scenario"].take();
    let results = page("results");
    let fields = |value: &Value| value.get(0).unwrap_or(value).clone();

    let mut open = vec![(RunResult::FILE.to_string(), result)];
    while let Some((title, object)) = open.pop() {
        let text = section(&results, &format!("`{title}`")).unwrap();
        let mut expected = names(&object);
        for (name, value) in object.as_object().unwrap() {
            let inner = fields(value);
            if title == RunResult::FILE && section(&results, &format!("`{name}`")).is_some() {
                expected.remove(name.as_str());
                open.push((name.clone(), inner));
                continue;
            }
            let rows = rows(&text, "Field");
            let row = rows.iter().find(|row| code(row[0]).any(|field| field == name));
            let mentioned =
                code(row.unwrap_or_else(|| panic!("{title} lacks {name}"))[1]).collect();
            assert!(names(&inner).is_subset(&mentioned), "{title}: {name} has {:?}", names(&inner));
        }
        assert_eq!(listed(&text, "Field"), expected, "{title}");
    }
}

#[test]
fn the_table_of_metrics_lists_exactly_the_metrics() {
    assert_eq!(
        listed(&page("sweeps"), "Metric"),
        METRICS.iter().map(|metric| metric.name).collect()
    );
}

#[test]
fn every_scenario_shown_is_valid() {
    let pages = page("scenarios") + &page("sweeps");
    let shown: Vec<&str> =
        pages.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(shown.len() >= 4);
    for text in shown {
        Plan::sweep(&ScenarioFile::parse(text).unwrap(), &Registry::builtin()).unwrap();
    }
}
