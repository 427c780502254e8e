//! Statistics over a sweep's saved runs, read one at a time.

use std::collections::BTreeMap;

use super::{
    details::{Details, Tally},
    folder::{Finished, SweepFolder},
    manifest::{Cell, Manifest, Run},
    metrics::{GOODPUT, METRICS, Metric},
    statistics::{Estimate, Sample, StudentT},
};
use crate::{Outcome, result::Resource};

/// A sweep's statistics: the contents of `summary.csv`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// What the sweep consists of.
    pub manifest: Manifest,
    /// One entry for each of the manifest's cells.
    pub cells: Vec<CellSummary>,
    /// The runs that have not been made, by their index in the manifest.
    pub missing: Vec<usize>,
}

/// The statistics of one cell.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CellSummary {
    /// The runs that count: the next four kinds together.
    pub runs: u32,
    /// Runs in which every sink decoded the right bytes.
    pub complete_runs: u32,
    /// Runs in which a sink decoded wrong bytes.
    pub corrupt_runs: u32,
    /// Runs in which a sink did not finish.
    pub incomplete_runs: u32,
    /// Runs that Morpho could not make.
    pub failed_runs: u32,
    /// Runs whose scheme or shape cannot do what the cell asks.
    pub skipped_runs: u32,
    /// Runs that have not been made.
    pub missing_runs: u32,
    /// The first reason that a run gave for being incomplete, failed or skipped.
    pub reason: Option<String>,
    /// The warnings of its first run.
    pub warnings: Vec<String>,
    /// What its figures need beyond the metrics.
    pub details: Details,
    /// What most often limited a run.
    pub limit: Option<Resource>,
    /// Runs in which the protocol was the limit, and which so say little about their scheme.
    pub protocol_runs: u32,
    /// In the order of [`METRICS`].
    pub(super) estimates: Vec<Option<Estimate>>,
    /// The goodput of each run that counts, by its seed's position.
    pub(super) goodputs: BTreeMap<usize, f64>,
}

impl Summary {
    /// Each cell beside its statistics.
    pub fn iter(&self) -> impl Iterator<Item = (&Cell, &CellSummary)> {
        self.manifest.cells.iter().zip(&self.cells)
    }

    /// The cells from the highest goodput down, and from the least CPU time up where that is equal.
    pub fn ranking(&self) -> Vec<(&Cell, &CellSummary)> {
        let mean = |cell: &CellSummary, metric| {
            cell.estimate(metric).map_or(-1.0, |estimate| estimate.mean)
        };
        let mut cells: Vec<_> = self.iter().collect();
        cells.sort_by(|(_, a), (_, b)| {
            (mean(b, "goodput_bps").total_cmp(&mean(a, "goodput_bps")))
                .then(mean(a, "cpu_s").total_cmp(&mean(b, "cpu_s")))
        });
        cells
    }
}

impl CellSummary {
    /// The mean of the metric with this name, if any run had a value for it.
    pub fn estimate(&self, metric: &str) -> Option<Estimate> {
        *self.estimates.get(METRICS.iter().position(|known| known.name == metric)?)?
    }
}

impl Finished {
    pub(super) fn value(&self, metric: &Metric) -> Option<f64> {
        match self {
            Self::Ran(result) => metric.of(result),
            Self::Failed(_) => metric.of_failure(),
            Self::Skipped(_) => None,
        }
    }

    pub(crate) fn reason(&self) -> Option<&str> {
        match self {
            Self::Ran(result) => result.reason.as_deref(),
            Self::Failed(reason) | Self::Skipped(reason) => Some(reason),
        }
    }
}

impl SweepFolder {
    /// The statistics of the runs that are saved.
    pub fn summary(&self) -> Summary {
        let Ok(summary) = self.summarise(|_, _| Ok::<(), std::convert::Infallible>(()));
        summary
    }

    /// Also shows each saved run to `visit`, in the manifest's order.
    pub(super) fn summarise<E>(
        &self,
        mut visit: impl FnMut(Run<'_>, &Finished) -> Result<(), E>,
    ) -> Result<Summary, E> {
        let manifest = self.manifest();
        let seeds = manifest.seeds as usize;
        let mut summary =
            Summary { manifest: manifest.clone(), cells: Vec::new(), missing: Vec::new() };
        let mut student = StudentT::default();
        for first in (0..manifest.run_count()).step_by(seeds) {
            let mut cell = CellSummary::default();
            let mut samples = [Sample::default(); METRICS.len()];
            let mut tally = Tally::default();
            let mut limits = BTreeMap::<Resource, u32>::new();
            for index in first..first + seeds {
                let Some(finished) = self.load(manifest.run(index)) else {
                    cell.missing_runs += 1;
                    summary.missing.push(index);
                    continue;
                };
                visit(manifest.run(index), &finished)?;
                *match &finished {
                    Finished::Ran(result) => {
                        if limits.is_empty() {
                            cell.warnings.clone_from(&result.warnings);
                        }
                        tally.add(result);
                        *limits.entry(result.limit.resource).or_default() += 1;
                        match result.outcome {
                            Outcome::Complete => &mut cell.complete_runs,
                            Outcome::Corrupt => &mut cell.corrupt_runs,
                            Outcome::Incomplete => &mut cell.incomplete_runs,
                        }
                    }
                    Finished::Failed(_) => &mut cell.failed_runs,
                    Finished::Skipped(_) => &mut cell.skipped_runs,
                } += 1;
                cell.goodputs.extend(finished.value(GOODPUT).map(|value| (index - first, value)));
                cell.reason = cell.reason.or_else(|| finished.reason().map(String::from));
                for (sample, metric) in samples.iter_mut().zip(METRICS) {
                    if let Some(value) = finished.value(metric) {
                        sample.add(value);
                    }
                }
            }
            cell.runs =
                cell.complete_runs + cell.corrupt_runs + cell.incomplete_runs + cell.failed_runs;
            cell.details = tally.finish(&mut student);
            cell.protocol_runs = limits.get(&Resource::Protocol).copied().unwrap_or(0);
            cell.limit =
                limits.into_iter().max_by_key(|&(_, count)| count).map(|(resource, _)| resource);
            cell.estimates = samples.iter().map(|sample| sample.estimate(&mut student)).collect();
            summary.cells.push(cell);
        }
        Ok(summary)
    }
}
