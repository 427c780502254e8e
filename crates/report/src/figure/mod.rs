//! Figures fit for a paper, as standalone SVG: axes with units, and curves that differ in marker
//! and dashes, so that they survive printing in grey.
//!
//! ```
//! let result = morpho_experiment::run("transfer.size = '20 kB'\nsecurity.crypto = 'model'")?;
//! assert!(morpho_report::figure::run(&result).contains("Simulated time (ms)"));
//! # Ok::<(), morpho_experiment::Error>(())
//! ```

pub(crate) mod arrangement;
mod axes;
pub(crate) mod bench;
mod note;
pub(crate) mod run;
pub(crate) mod sweep;
pub(crate) mod traffic;

use morpho_experiment::{Error, RunResult, bench::BenchResult, sweep::Summary};

use crate::chart::Figure;
use arrangement::Arrangement;
pub use axes::Axes;

/// The most panels in one figure.
const MOST_PANELS: usize = 24;

/// A run's rank over time or, for an aggregate, the bytes on its links.
pub fn run(result: &RunResult) -> String {
    standalone(&if result.aggregate.is_some() {
        traffic::by_link(result)
    } else {
        run::rank_over_time(result)
    })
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
