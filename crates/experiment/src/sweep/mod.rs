//! Sweeps: many runs of one scenario, and their statistics.
//!
//! A [`Plan`] expands a scenario's `[sweep]` into cells. Starting it writes `sweep.json` and the
//! inputs into a folder, and from then on that [`SweepFolder`] is all that any process needs to
//! run a shard, to resume, or to report. Each run is saved by itself, and every table is computed
//! from the saved runs in a fixed order, so it does not matter who ran which, or when.

mod candidates;
mod claim;
mod details;
mod execute;
mod folder;
mod manifest;
mod merge;
mod metrics;
mod paired;
mod plan;
mod quantities;
mod recount;
mod slurm;
mod statistics;
mod summary;
mod tables;

pub use details::Details;
pub use execute::{Progress, Shard};
pub(crate) use execute::{attempt, finish, in_parallel};
pub use folder::SweepFolder;
pub(crate) use folder::{Finished, RUNS_FILE};
pub use manifest::{Cell, FORMAT, MAX_CELLS, MAX_RUNS, Manifest, Run, Setting};
pub use metrics::{METRICS, Metric, Unit};
pub use plan::Plan;
pub(crate) use quantities::Quantities;
pub(crate) use recount::Table;
pub use statistics::Estimate;
pub use summary::{CellSummary, Summary};
pub(crate) use tables::run_record;
