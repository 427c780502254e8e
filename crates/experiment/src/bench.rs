//! Saved benchmarks of the schemes: `bench.json` and `bench.csv`.
//!
//! Unlike a run's result, these are measurements of one machine, and never repeat exactly.

use std::path::Path;

pub use morpho_schemes::bench::{Curve, Operation, Plan, Progress, Row, Workload};
use morpho_schemes::{SchemeHandle, bench::BenchError};
use serde::{Deserialize, Serialize};

use crate::{
    Error,
    files::{self, text_field},
};

/// The version of the benchmark format that this build writes and reads.
pub const FORMAT: u32 = 1;

/// One benchmark of some schemes: the contents of `bench.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BenchResult {
    /// The version of this format.
    pub format: u32,
    /// The version of Morpho that measured it.
    pub version: String,
    /// The machine that was measured.
    pub hardware: String,
    /// Whether Morpho was a debug build, whose times are too long.
    pub debug_build: bool,
    /// The machine behind the profile that priced each row's `metered_us`.
    pub profile_hardware: String,
    /// The figures.
    pub rows: Vec<Row>,
}

impl BenchResult {
    /// The name of a benchmark's file in its folder.
    pub const FILE: &str = "bench.json";
    /// The name of the same rows as a table.
    pub const TABLE: &str = "bench.csv";

    /// Measures `schemes` on this thread.
    pub fn measure(
        schemes: &[SchemeHandle],
        plan: &Plan,
        progress: impl FnMut(Progress),
    ) -> Result<Self, Error> {
        let rows =
            morpho_schemes::bench::run(schemes, plan, progress).map_err(|error| match error {
                BenchError::OutOfRange { .. } => Error::bad_input(error),
                _ => Error::failed(error),
            })?;
        if rows.is_empty() {
            return Err(Error::bad_input(
                "these schemes have nothing to measure; choose one that signs",
            ));
        }
        Ok(Self {
            format: FORMAT,
            version: crate::VERSION.into(),
            hardware: morpho_curve::hardware(),
            debug_build: cfg!(debug_assertions),
            profile_hardware: plan.profile.hardware().into(),
            rows,
        })
    }

    /// Reads a saved benchmark from its file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        files::read_json(path, FORMAT)
    }

    /// Writes `bench.json` and `bench.csv` into `folder`, each in one step.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        files::write_json(&folder.join(Self::FILE), self)?;
        files::write_with(&folder.join(Self::TABLE), |file| {
            let mut table = csv::Writer::from_writer(file);
            for mut row in self.rows.iter().cloned() {
                row.scheme = text_field(&row.scheme);
                row.known_forgery = row.known_forgery.as_deref().map(text_field);
                table.serialize(row)?;
            }
            table.flush()
        })
    }

    /// The text of `bench.json`.
    pub fn to_json(&self) -> String {
        crate::json::to_text(self)
    }
}
