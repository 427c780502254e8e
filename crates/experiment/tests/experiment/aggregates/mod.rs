//! Whole aggregates, from a scenario's text to its result.

mod attacks;
mod exact;
mod networks;
mod refusals;
mod tables;

use std::fs;

use morpho_experiment::{Error, Outcome, RunResult, ScenarioFile};
use num_rational::BigRational;

const PROOFS: [&str; 3] = ["cft22", "bcfl23", "gvw15"];
/// `s`, `r1`, `r2`, `t1`.
const LINE: &str = "topology = { kind = 'line', hops = 3 }\n";
const THREE_GATEWAYS: &str = "[topology]\nkind = 'inline'\nedges = [
    { from = 'g1', to = 'hub' }, { from = 'g2', to = 'hub' }, { from = 'g3', to = 'far' },
    { from = 'far', to = 'hub' }, { from = 'hub', to = 't1' }, { from = 'hub', to = 't2' },
]\n";

/// An aggregate under `model`, unless a setting says otherwise.
fn scenario(text: &str, scheme: &str, settings: &[&str]) -> Result<ScenarioFile, Error> {
    let mut file = ScenarioFile::parse(&format!("{text}\n[aggregate]"))?;
    file.set("security.crypto=model")?.set(&format!("security.scheme={scheme}"))?;
    for setting in settings {
        file.set(setting)?;
    }
    Ok(file)
}

fn attempt(text: &str, scheme: &str, settings: &[&str]) -> Result<RunResult, Error> {
    scenario(text, scheme, settings)?.run()
}

/// The same with the readings in a file.
fn over_table(table: &[u8], scheme: &str, settings: &[&str]) -> Result<RunResult, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("readings.csv");
    fs::write(&path, table).unwrap();
    attempt(LINE, scheme, &[&[&*format!("aggregate.file={}", path.display())], settings].concat())
}

/// Reads `-1.25` or `7/3`.
fn number(text: &str) -> BigRational {
    match text.split_once('.') {
        Some((whole, part)) => format!("{whole}{part}/1{}", "0".repeat(part.len())).parse(),
        None => text.parse(),
    }
    .unwrap()
}

/// The value of a run that must complete, within the MTU.
#[track_caller]
fn value(result: &RunResult) -> BigRational {
    let case = format!("{:?}\n{:?}", result.scenario, result.reason);
    assert_eq!(result.outcome, Outcome::Complete, "{case}");
    assert_eq!(result.pollution.honest_rejected, 0, "{case}");
    assert!(result.packet.largest_bytes <= u64::from(result.scenario.links.mtu), "{case}");
    let aggregate = result.aggregate.as_ref().unwrap();
    assert_eq!(aggregate.verified, result.scenario.security.scheme != "none");
    assert!(result.sinks.iter().all(|sink| sink.value == aggregate.exact));
    number(aggregate.exact.as_ref().unwrap())
}

#[track_caller]
fn refused(outcome: Result<RunResult, Error>, expected: &[&str]) {
    let error = outcome.map(|result| result.aggregate).unwrap_err().to_string();
    for words in expected {
        assert!(error.contains(words), "no `{words}` in:\n{error}");
    }
}

/// The bytes that a seed gives as readings.
fn seeded(seed: u64, count: usize) -> Vec<BigRational> {
    let mut bytes = vec![0; count];
    morpho_coding::Stream::new(seed, "readings", 0).fill(&mut bytes);
    bytes.iter().map(|byte| number(&byte.to_string())).collect()
}

fn mean(values: &[BigRational]) -> BigRational {
    values.iter().sum::<BigRational>() / number(&values.len().to_string())
}

/// By its definition, and not as Morpho computes it.
fn variance(values: &[BigRational]) -> BigRational {
    let centre = mean(values);
    mean(&Vec::from_iter(values.iter().map(|value| (value - &centre).pow(2))))
}
