//! The user's choice of what a figure shows.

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
