//! Reads saved tables back, and works `summary.csv` out again from `runs.csv`.

use std::{
    collections::BTreeMap,
    fmt::Display,
    path::{Path, PathBuf},
};

use super::{
    folder::{SUMMARY_FILE, SweepFolder},
    metrics::{GOODPUT, METRICS},
    quantities::Quantities,
    statistics::{Estimate, StudentT},
    summary::{CellSummary, Summary},
    tables::cell_records,
};
use crate::{Error, result::Resource};

/// A saved table. One that is not there has no columns.
pub(crate) struct Table {
    path: PathBuf,
    columns: BTreeMap<String, usize>,
    rows: Vec<csv::StringRecord>,
}

fn damaged(path: &Path, cause: impl Display) -> Error {
    let path = path.display();
    Error::failed(format!("cannot read {path}: {cause}; `morpho report` writes it again"))
}

impl Table {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let mut table = Self { path: path.into(), columns: BTreeMap::new(), rows: Vec::new() };
        if path.exists() {
            let damaged = |error| damaged(path, error);
            let mut reader = csv::Reader::from_path(path).map_err(damaged)?;
            let names = reader.headers().map_err(damaged)?.iter().map(String::from);
            table.columns = names.zip(0..).collect();
            table.rows = reader.into_records().collect::<Result<_, _>>().map_err(damaged)?;
        }
        Ok(table)
    }

    fn get(&self, row: usize, column: &str) -> Option<&str> {
        self.rows.get(row)?.get(*self.columns.get(column)?)
    }

    /// Each run's row of `runs.csv`, by the run's id.
    pub(crate) fn rows_by_run(&self) -> Result<BTreeMap<&str, usize>, Error> {
        let entry = |row| Some((self.get(row, "run")?, row));
        let rows: Option<_> = (0..self.rows.len()).map(entry).collect();
        rows.ok_or_else(|| damaged(&self.path, "it has no `run` column"))
    }

    /// How a field differs from `now`, if the table has it. Line ends do not count, as Git
    /// converts those within a field too.
    pub(crate) fn differs(&self, row: usize, column: &str, now: &str) -> Option<String> {
        let was = self.get(row, column)?;
        (was != now && !was.lines().eq(now.lines()))
            .then(|| format!("{column} was `{was}` and is now `{now}`"))
    }

    /// The statistics of these rows of `runs.csv`, each given with its seed's position.
    fn summarise(&self, rows: &[(usize, usize)], student: &mut StudentT) -> CellSummary {
        let column =
            |name| rows.iter().filter_map(move |&(at, row)| Some((at, self.get(row, name)?)));
        let numbers = |name| column(name).filter_map(|(at, text)| Some((at, text.parse().ok()?)));
        let count = |outcome| column("outcome").filter(|(_, text)| *text == outcome).count() as u32;
        let mut limits = BTreeMap::<Resource, u32>::new();
        for limit in
            column("limit").filter_map(|(_, text)| serde_json::from_value(text.into()).ok())
        {
            *limits.entry(limit).or_default() += 1;
        }
        let estimate = |name| Estimate::of(numbers(name).map(|(_, value)| value), student);
        CellSummary {
            runs: rows.len() as u32 - count("skipped"),
            complete_runs: count("complete"),
            corrupt_runs: count("corrupt"),
            incomplete_runs: count("incomplete"),
            failed_runs: count("failed"),
            skipped_runs: count("skipped"),
            reason: column("reason")
                .map(|(_, text)| text.into())
                .find(|it: &String| !it.is_empty()),
            limit: limits.into_iter().max_by_key(|&(_, count)| count).map(|(limit, _)| limit),
            estimates: METRICS.iter().map(|metric| metric.name).map(estimate).collect(),
            goodputs: numbers(GOODPUT.name).collect(),
            ..CellSummary::default()
        }
    }
}

impl SweepFolder {
    /// The first way in which `summary.csv`, if there is one, does not follow from the table of
    /// `runs` or, without that, from the saved runs.
    pub(crate) fn check_summary(&self, runs: &Table) -> Result<Option<String>, Error> {
        let (manifest, path) = (self.manifest(), self.path().join(SUMMARY_FILE));
        if !path.exists() {
            return Ok(None);
        }
        let saved = Table::read(&path)?;
        let summary = if runs.columns.is_empty() { self.summary() } else { self.recount(runs)? };
        let (was, now) = (saved.rows.len(), summary.cells.len());
        if was != now {
            return Ok(Some(format!("it has {was} rows, and the sweep {now} cells")));
        }
        let quantities = Quantities::of(manifest);
        let mut records = cell_records(&summary, &quantities).enumerate();
        Ok(records.find_map(|(row, record)| {
            // The sweep may have been given more seeds since its tables were written.
            let mut compared = record.iter().filter(|(name, _)| name != "missing_runs");
            let how = compared.find_map(|(name, now)| saved.differs(row, name, now))?;
            Some(format!("for {}, {how}", manifest.describe(&manifest.cells[row])))
        }))
    }

    fn recount(&self, runs: &Table) -> Result<Summary, Error> {
        let (manifest, rows, mut student) =
            (self.manifest(), runs.rows_by_run()?, StudentT::default());
        let seeds = manifest.seeds as usize;
        let cell = |cell: usize| {
            let row = |at| Some((at, *rows.get(manifest.run(cell * seeds + at).id().as_str())?));
            runs.summarise(&Vec::from_iter((0..seeds).filter_map(row)), &mut student)
        };
        let cells = (0..manifest.cells.len()).map(cell).collect();
        Ok(Summary { manifest: manifest.clone(), cells, missing: Vec::new() })
    }
}
