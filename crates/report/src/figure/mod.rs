//! Figures fit for a paper, as standalone SVG: axes with units, and curves that differ in marker
//! and dashes, so that they survive printing in grey.
//!
//! ```
//! let result = morpho_experiment::run("transfer.size = '20 kB'\nsecurity.crypto = 'model'")?;
//! assert!(morpho_report::figure::run(&result).contains("Simulated time (ms)"));
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

pub(crate) mod arrangement;
pub(crate) mod arrivals;
mod axes;
pub(crate) mod bench;
pub(crate) mod bound;
pub(crate) mod costs;
mod export;
mod note;
pub(crate) mod resilience;
pub(crate) mod run;
pub(crate) mod sweep;
pub(crate) mod traffic;

use morpho_experiment::{Error, RunResult, bench::BenchResult, sweep::Summary};
use morpho_topology::Network;

use crate::replay::{Picture, View};
pub use axes::Axes;
pub use export::{Export, Standard};

/// The picture of [`Export::of_run`].
pub fn run(result: &RunResult) -> String {
    Export::of_run(result).svg
}

/// The picture of [`Export::of_sweep`].
pub fn sweep(summary: &Summary, axes: &Axes) -> Result<String, Error> {
    Ok(Export::of_sweep(summary, axes)?.svg)
}

/// The picture of [`Export::of_bench`].
pub fn bench(result: &BenchResult, axes: &Axes) -> Result<String, Error> {
    Ok(Export::of_bench(result, axes)?.svg)
}

/// A run's replay at the frame nearest to a time. `network` lends it its coordinates.
///
/// From the run's end on it shows the whole run, and only that needs no replay in the result.
pub fn still(result: &RunResult, network: Option<&Network>, time_s: f64) -> Result<String, Error> {
    let at_end = || Picture::of_totals(result, network).filter(|_| time_s >= result.duration_s);
    let picture = Picture::of_replay(result, network, View::At(time_s)).or_else(at_end);
    let missing = "this result was saved without a replay; run its scenario again";
    Ok(picture.ok_or_else(|| Error::bad_input(missing))?.svg.into_string() + "\n")
}
