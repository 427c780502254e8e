//! Figures fit for a paper, as standalone SVG: axes with units, and curves that differ in marker
//! and dashes, so that they survive printing in grey.
//!
//! ```
//! let result = morpho_experiment::run("transfer.size = '20 kB'\nsecurity.crypto = 'model'")?;
//! assert!(morpho_report::figure::run(&result).contains("Simulated time (ms)"));
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

pub(crate) mod arrangement;
pub(crate) mod bench;
pub(crate) mod run;
pub(crate) mod sweep;

use std::collections::BTreeSet;

use morpho_experiment::{Error, RunResult, bench::BenchResult, sweep::Summary};

use crate::chart::Figure;
use arrangement::Arrangement;

/// The most panels in one figure.
const MOST_PANELS: usize = 24;

/// What to plot. Whatever is left out is chosen to suit the results.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Axes {
    /// For a sweep, a scenario's dotted key or `case`: numbers give curves, and names give bars.
    /// For a benchmark, `symbols`, `generation_size` or `signers`.
    pub x: Option<String>,
    /// For a sweep, a metric. For a benchmark, an operation.
    pub y: Option<String>,
    /// The key whose values each get a curve.
    pub series: Option<String>,
}

/// A run's rank over time.
pub fn run(result: &RunResult) -> String {
    standalone(&run::rank_over_time(result))
}

/// A metric's means and intervals. Nothing is averaged across cells: keys that `axes` leaves
/// unused get a panel for each of their values.
pub fn sweep(summary: &Summary, axes: &Axes) -> Result<String, Error> {
    let arrangement = Arrangement::new(summary, axes)?;
    let panels = arrangement.panels.len();
    if panels > MOST_PANELS {
        return Err(Error::bad_input(format!(
            "this figure needs {panels} panels, and the limit is {MOST_PANELS}; put the keys with the most values in --x and --series, or plot summary.csv"
        )));
    }
    Ok(standalone(&sweep::figure(&arrangement, sweep::metric(summary, axes)?, MOST_PANELS)))
}

/// An operation's time, with a curve for each scheme.
pub fn bench(result: &BenchResult, axes: &Axes) -> Result<String, Error> {
    bench::chosen(result, axes).map(|figure| standalone(&figure))
}

fn standalone(figure: &Figure) -> String {
    figure.svg().into_string() + "\n"
}

/// Names the forgeable schemes behind a figure, so that the warning travels with it.
fn forgery_note<'a>(schemes: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let schemes: BTreeSet<&str> = schemes.into_iter().filter(|name| *name != "none").collect();
    (!schemes.is_empty()).then(|| format!("Forgeable: {}.", Vec::from_iter(schemes).join(", ")))
}
