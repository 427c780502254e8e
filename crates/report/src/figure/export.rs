//! Figures as files.

use morpho_experiment::{Error, RunResult, bench::BenchResult, sweep::Summary};

use super::{
    arrangement::Arrangement,
    arrivals,
    axes::Axes,
    bench::chosen,
    bound, costs, resilience,
    run::rank_over_time,
    sweep::{figure, metric},
    traffic,
};
use crate::chart::Figure;

/// The most panels in the figure that a user arranges.
const MOST_PANELS: usize = 24;
/// The others cannot be refused, so they have room for more, and say what they leave out.
const MOST_STANDARD_PANELS: usize = 48;

/// A figure that can stand alone, and the numbers that it plots.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The picture.
    pub svg: String,
    /// A row for each point or bar, in base units.
    pub csv: String,
}

/// The standard figures, each with a name for its files. One that does not apply is `None`.
pub type Standard = Vec<(&'static str, Option<Export>)>;

impl Export {
    fn new(figure: &Figure) -> Self {
        Self { svg: figure.svg().into_string() + "\n", csv: figure.csv() }
    }

    /// A run's rank over time or, for an aggregate, the bytes on its links.
    pub fn of_run(result: &RunResult) -> Self {
        let draw = if result.aggregate.is_some() { traffic::by_link } else { rank_over_time };
        Self::new(&draw(result))
    }

    /// A metric's means and intervals. Nothing is averaged across cells: keys that `axes` leaves
    /// unused get a panel for each of their values.
    pub fn of_sweep(summary: &Summary, axes: &Axes) -> Result<Self, Error> {
        let arrangement = Arrangement::new(summary, axes)?;
        let panels = arrangement.panels.len();
        if panels > MOST_PANELS {
            return Err(Error::bad_input(format!(
                "this figure needs {panels} panels, and the limit is {MOST_PANELS}; put the keys with the most values in --x and --series, or plot summary.csv"
            )));
        }
        Ok(Self::new(&figure(&arrangement, metric(summary, axes)?, MOST_PANELS)))
    }

    /// An operation's time, with a curve for each scheme.
    pub fn of_bench(result: &BenchResult, axes: &Axes) -> Result<Self, Error> {
        chosen(result, axes).map(|figure| Self::new(&figure))
    }

    /// A run's arrival times, its goodput beside its bound, and where its bytes and CPU time went.
    pub fn standard_of_run(result: &RunResult) -> Standard {
        let (bytes, cpu) = (costs::BYTES.of_run(result), costs::CPU.of_run(result));
        standard([arrivals::of_run(result), bound::of_run(result), None, bytes, cpu])
    }

    /// The same for each cell of a sweep, and `correct_share` against the attackers' share.
    pub fn standard_of_sweep(summary: &Summary, axes: &Axes) -> Result<Standard, Error> {
        let (arrangement, most) = (&Arrangement::new(summary, axes)?, MOST_STANDARD_PANELS);
        Ok(standard([
            arrivals::of_sweep(arrangement, most),
            bound::of_sweep(arrangement, most),
            resilience::of_sweep(summary, most),
            costs::BYTES.of_sweep(arrangement, most),
            costs::CPU.of_sweep(arrangement, most),
        ]))
    }
}

fn standard(figures: [Option<Figure>; 5]) -> Standard {
    let exports = figures.iter().map(|figure| figure.as_ref().map(Export::new));
    ["arrivals", "goodput", "correct-share", "bytes", "cpu"].into_iter().zip(exports).collect()
}
