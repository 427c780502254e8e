//! `runs.csv` and `summary.csv`.

use std::io;

use super::{
    folder::{Finished, RUNS_FILE, SUMMARY_FILE, SweepFolder},
    manifest::{Cell, Manifest, Run},
    metrics::METRICS,
    quantities::Quantities,
    statistics::Estimate,
    summary::{CellSummary, Summary},
};
use crate::{
    Error,
    files::{self, text_field},
};

/// A row's columns, each with its name, so that the header cannot drift from the rows.
pub(crate) type Record = Vec<(String, String)>;

impl SweepFolder {
    /// Writes `runs.csv` and `summary.csv` for the runs that are saved, and returns the statistics.
    pub fn write_tables(&self) -> Result<Summary, Error> {
        let manifest = self.manifest();
        // A published sweep may have kept its tables and not its runs.
        if self.path().join(RUNS_FILE).exists() && self.unmade_runs() == manifest.run_count() {
            let folder = files::shell_word(self.path());
            return Err(Error::bad_input(format!(
                "{folder} has tables but none of their runs; `morpho sweep {folder}` makes them again"
            )));
        }
        let _held = self.hold()?;
        let quantities = Quantities::of(manifest);
        let summary = files::write_with(&self.path().join(RUNS_FILE), |file| {
            let mut table = csv::Writer::from_writer(file);
            let record = |run: Run<'_>, it: &Finished| run_record(manifest, &quantities, run, it);
            let blank = record(manifest.run(0), &Finished::Skipped(String::new()));
            write_header(&mut table, &blank)?;
            let summary =
                self.summarise(|run, finished| write_row(&mut table, &record(run, finished)))?;
            table.flush().map(|()| summary)
        })?;
        files::write_with(&self.path().join(SUMMARY_FILE), |file| {
            let mut table = csv::Writer::from_writer(file);
            for (index, record) in cell_records(&summary, &quantities).enumerate() {
                if index == 0 {
                    write_header(&mut table, &record)?;
                }
                write_row(&mut table, &record)?;
            }
            table.flush()
        })?;
        Ok(summary)
    }
}

fn write_header(table: &mut csv::Writer<impl io::Write>, record: &Record) -> io::Result<()> {
    Ok(table.write_record(record.iter().map(|(name, _)| name))?)
}

fn write_row(table: &mut csv::Writer<impl io::Write>, record: &Record) -> io::Result<()> {
    Ok(table.write_record(record.iter().map(|(_, value)| value))?)
}

fn text(name: &str, value: Option<impl ToString>) -> (String, String) {
    (text_field(name), value.map(|value| text_field(&value.to_string())).unwrap_or_default())
}

fn leading(manifest: &Manifest, cell: &Cell) -> Record {
    let varied = manifest.keys.iter().zip(&cell.values).map(|(key, value)| text(key, Some(value)));
    std::iter::once(text("case", Some(&cell.case))).chain(varied).collect()
}

/// What must stand beside any figure: the scheme, its weakness, and whether the curve was real.
fn labels(cell: &Cell) -> Record {
    let security = &cell.scenario.security;
    vec![
        text("scheme", Some(&security.scheme)),
        text("known_forgery", cell.known_forgery.as_ref()),
        text("crypto", Some(security.crypto)),
    ]
}

pub(crate) fn run_record(
    manifest: &Manifest,
    quantities: &Quantities,
    run: Run<'_>,
    finished: &Finished,
) -> Record {
    let (outcome, result) = match finished {
        Finished::Ran(result) => (result.outcome.to_string(), Some(result)),
        Finished::Skipped(_) => ("skipped".into(), None),
        Finished::Failed(_) => ("failed".into(), None),
    };
    let mut record = leading(manifest, run.cell);
    record.push(text("seed", Some(run.seed)));
    record.push(text("outcome", Some(outcome)));
    record.push(text("digest", result.map(|result| &result.digest)));
    record.extend(METRICS.iter().map(|metric| text(metric.name, finished.value(metric))));
    record.push(text("limit", result.map(|result| result.limit.resource)));
    record.extend(labels(run.cell));
    record.push(text("reason", finished.reason()));
    record.push(text("run", Some(run.id())));
    record.extend(quantities.in_cell(run.cell).map(|(name, value)| text(name, value)));
    record
}

/// The rows of `summary.csv`. Columns are only ever added, and at the end.
pub(super) fn cell_records<'a>(
    summary: &'a Summary,
    quantities: &'a Quantities,
) -> impl Iterator<Item = Record> + 'a {
    let leader = summary.leader();
    summary.iter().map(move |(cell, statistics)| {
        let mut record = cell_record(&summary.manifest, cell, statistics);
        record.extend(quantities.in_cell(cell).map(|(name, value)| text(name, value)));
        if summary.manifest.comparison {
            let difference = leader.and_then(|(_, leader)| statistics.goodput_less(leader));
            record.push(text("difference_from", leader.map(|(leader, _)| &leader.case)));
            record.extend(estimate_columns("difference_bps", difference));
        }
        record
    })
}

fn estimate_columns(name: &str, estimate: Option<Estimate>) -> [(String, String); 3] {
    let interval = estimate.and_then(|estimate| estimate.ci95);
    [
        text(&format!("{name}_mean"), estimate.map(|estimate| estimate.mean)),
        text(&format!("{name}_ci95_low"), interval.map(|(low, _)| low)),
        text(&format!("{name}_ci95_high"), interval.map(|(_, high)| high)),
    ]
}

fn cell_record(manifest: &Manifest, cell: &Cell, statistics: &CellSummary) -> Record {
    let mut record = leading(manifest, cell);
    record.push(text("runs", Some(statistics.runs)));
    record.push(text("complete_runs", Some(statistics.complete_runs)));
    for (metric, estimate) in METRICS.iter().zip(&statistics.estimates) {
        record.extend(estimate_columns(metric.name, *estimate));
    }
    let counts = [
        ("corrupt_runs", statistics.corrupt_runs),
        ("incomplete_runs", statistics.incomplete_runs),
        ("failed_runs", statistics.failed_runs),
        ("skipped_runs", statistics.skipped_runs),
        ("missing_runs", statistics.missing_runs),
    ];
    record.extend(counts.map(|(name, count)| text(name, Some(count))));
    record.push(text("limit", statistics.limit));
    record.extend(labels(cell));
    record.push(text("reason", statistics.reason.as_ref()));
    record
}
