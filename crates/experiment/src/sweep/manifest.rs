//! What a sweep consists of: its cells and their runs.

use std::collections::BTreeSet;

use morpho_topology::units;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::metrics::Unit;
use crate::{Scenario, files, result::Input};

/// The version of the sweep format that this build writes and reads.
pub const FORMAT: u32 = 1;
/// The most cells in a sweep.
pub const MAX_CELLS: usize = 10_000;
/// The most runs in a sweep.
pub const MAX_RUNS: usize = 1_000_000;
pub(super) const BASE_CASE: &str = "base";

/// What a sweep consists of: the contents of `sweep.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of this format.
    pub format: u32,
    /// The version of Morpho that planned it.
    pub version: String,
    /// Whether it is a comparison of schemes, with one in each cell.
    pub comparison: bool,
    /// Runs per cell, counting up from the seed of the cell's scenario.
    pub seeds: u32,
    /// The varied keys.
    pub keys: Vec<String>,
    /// The cells: case by case, and within a case with the last key changing fastest.
    pub cells: Vec<Cell>,
}

/// One case at one value of each varied key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// Starts the folder name of each of its runs. It changes whenever their results could.
    pub id: String,
    /// The name of its case; `base` in a sweep that has none.
    pub case: String,
    /// The value of each varied key, as written.
    pub values: Vec<String>,
    /// How its scheme can be forged, if a way is known.
    pub known_forgery: Option<String>,
    /// Anything else to know about its scheme, such as that it has no proof.
    pub scheme_note: Option<String>,
    /// A few words that must stand beside its scheme's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheme_caveat: Option<String>,
    /// Whether a node proves the value of its aggregate, in place of forwarding the readings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub proves: bool,
    /// Its scenario with defaults filled in, at the first seed.
    pub scenario: Scenario,
    /// The files that its runs read.
    pub inputs: Vec<Input>,
}

/// One run of a sweep.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Run<'a> {
    /// Its cell.
    pub cell: &'a Cell,
    /// Its seed.
    pub seed: u64,
}

impl Manifest {
    /// The name of a manifest's file in its folder.
    pub const FILE: &str = "sweep.json";

    /// How many runs there are.
    pub fn run_count(&self) -> usize {
        self.cells.len() * self.seeds as usize
    }

    /// The run at `index`, which is below [`Self::run_count`]. Seeds change fastest.
    pub fn run(&self, index: usize) -> Run<'_> {
        let seeds = self.seeds as usize;
        let cell = &self.cells[index / seeds];
        Run { cell, seed: cell.scenario.seed.wrapping_add((index % seeds) as u64) }
    }

    pub(crate) fn inputs(&self) -> BTreeSet<&Input> {
        self.cells.iter().flat_map(|cell| &cell.inputs).collect()
    }

    /// A cell in words, such as `routing, links.loss = 0.05`.
    pub fn describe(&self, cell: &Cell) -> String {
        let values =
            self.keys.iter().zip(&cell.values).map(|(key, value)| format!("{key} = {value}"));
        let named = self.keys.is_empty() || cell.case != BASE_CASE;
        let parts =
            named.then(|| cell.case.clone()).into_iter().chain(values.filter(|_| !self.comparison));
        parts.collect::<Vec<_>>().join(", ")
    }
}

impl Run<'_> {
    /// The name of its folder in `runs/`.
    pub fn id(&self) -> String {
        format!("{}-seed{}", self.cell.id, self.seed)
    }

    /// Its scenario.
    pub fn scenario(&self) -> Scenario {
        Scenario { seed: self.seed, ..self.cell.scenario.clone() }
    }
}

/// The value of a scenario's key, ready for an axis or a legend.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setting {
    /// As a scenario spells it.
    pub text: String,
    /// As a number in its unit, if it is one.
    pub number: Option<(f64, Unit)>,
}

impl Cell {
    pub(super) fn new(index: usize, case: String, scenario: Scenario, inputs: Vec<Input>) -> Self {
        let hash = files::sha256(json!([crate::VERSION, scenario, inputs]).to_string().as_bytes());
        Self {
            id: format!("{index:04}-{}", &hash[..8]),
            case,
            values: Vec::new(),
            known_forgery: None,
            scheme_note: None,
            scheme_caveat: None,
            proves: false,
            scenario,
            inputs,
        }
    }

    /// The value of any dotted key in this cell, varied or not.
    pub fn setting(&self, key: &str) -> Option<Setting> {
        let scenario = json!(self.scenario);
        let value = scenario.pointer(&format!("/{}", key.replace('.', "/")))?;
        let text = as_text(value);
        // A saved quantity always has a space before its unit; a node called "0" is no quantity.
        let quantity = |parse: fn(&str) -> Result<u64, units::UnitError>, scale: f64, unit| {
            Some((parse(&text).ok().filter(|_| text.contains(' '))? as f64 / scale, unit))
        };
        let number = (value.as_f64().map(|number| (number, Unit::Count)))
            .or_else(|| quantity(units::parse_rate, 1.0, Unit::BitsPerSecond))
            .or_else(|| quantity(units::parse_duration, 1e9, Unit::Seconds))
            .or_else(|| quantity(units::parse_size, 1.0, Unit::Bytes));
        Some(Setting { text, number })
    }
}

pub(super) fn as_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_string)
}
