//! The `[aggregate]` section of a scenario.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{choices, values::display_as_written};

pub(crate) const MOST_READINGS: u32 = 1_000_000;
/// Up to here, a number in TOML or JSON holds a whole number exactly.
const LARGEST_WEIGHT: f64 = 1e15;

/// In place of a transfer: sources sign readings, and sinks want a function of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Aggregate {
    /// How many seeded random bytes the sources have between them; 20 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MOST_READINGS))]
    pub readings: Option<u32>,
    /// In place of `readings`: a CSV file that holds them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The name of their column in that file, if it has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    /// The file's decimal mark, if its numbers leave that in doubt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    /// "sum", "mean", "weighted-sum", "variance", or a formula such as "x1*x2 + 3*x3^2".
    pub function: String,
    /// For "weighted-sum", one for each reading. Seeded readings have seeded ones by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MOST_READINGS), inner(range(min = -LARGEST_WEIGHT, max = LARGEST_WEIGHT)))]
    pub weights: Option<Vec<f64>>,
    /// The untrusted node that evaluates; by default the first on the way to a sink.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// Under a scheme over plain bytes, the readings that one signature covers.
    #[schemars(range(min = 1, max = MOST_READINGS))]
    pub per_signature: u32,
}

impl Default for Aggregate {
    fn default() -> Self {
        Self {
            readings: None,
            file: None,
            column: None,
            decimal: None,
            function: "sum".into(),
            weights: None,
            at: None,
            per_signature: 1,
        }
    }
}

impl Aggregate {
    /// The functions that have a name.
    pub(crate) const NAMED: [&str; 4] = ["sum", "mean", "weighted-sum", "variance"];

    /// The name that a user means by `function`, unless that is a formula.
    pub(crate) fn name_of(function: &str) -> Option<&'static str> {
        choices::meant(function.trim(), &Self::NAMED)
    }

    pub(super) fn fill_defaults(&mut self) {
        if self.file.is_none() {
            self.readings.get_or_insert(20);
        }
        if let Some(name) = Self::name_of(&self.function) {
            self.function = name.into();
        }
    }
}

/// What stands before a number's decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DecimalMark {
    /// As in 1,234.5.
    Point,
    /// As in 1.234,5.
    Comma,
}

display_as_written!(DecimalMark);
