//! The reference pages name everything that the formats have.

use std::fs;

use morpho_experiment::{
    Registry, RunResult, ScenarioFile,
    result::Stall,
    scenario::schema,
    sweep::{METRICS, Plan},
};
use serde_json::Value;

use crate::scenario::keys;

fn page(name: &str) -> String {
    fs::read_to_string(format!("{}/../../docs/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn fields(value: &Value) -> Vec<&String> {
    match value {
        Value::Object(object) => object
            .iter()
            .flat_map(|(name, value)| fields(value).into_iter().chain([name]))
            .collect(),
        Value::Array(items) => items.iter().take(1).flat_map(fields).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_key_field_and_metric_is_described() {
    let scenarios = page("scenarios");
    for key in keys(schema(), "") {
        let name = key.rsplit('.').next().unwrap();
        assert!(
            scenarios.contains(&format!("`{name}`")) || scenarios.contains(&format!("\n{name} = ")),
            "{key}"
        );
    }

    let mut result = RunResult::begin(&ScenarioFile::default().prepare().unwrap());
    result.sinks[0].stalled = Some(Stall::default());
    let mut result = serde_json::json!(result);
    result["scenario"].take();
    let results = page("results");
    for name in fields(&result) {
        assert!(results.contains(&format!("`{name}`")), "{name}");
    }

    let sweeps = page("sweeps");
    for metric in METRICS {
        assert!(sweeps.contains(&format!("`{}`", metric.name)), "{}", metric.name);
    }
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
