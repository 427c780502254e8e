//! Runs saved experiments again, from their saved inputs alone, and compares.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use morpho_schemes::Registry;

use crate::{
    Error, RunResult, Saved, Scenario, files,
    prepare::missing_additions,
    sweep::{Finished, Progress, RUNS_FILE, Run, SweepFolder, attempt, in_parallel, run_record},
};

/// What came of running saved experiments again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reproduction {
    /// The version of Morpho that saved them. For any but this one, only digests are compared.
    pub saved_version: String,
    /// Runs that gave what was saved.
    pub same: usize,
    /// The runs that did not: each one's name and its first difference.
    pub different: Vec<(String, String)>,
    /// Runs of a sweep that were never saved, so that there is nothing to compare.
    pub missing: usize,
}

impl Saved {
    /// Runs this again, `jobs` runs at a time, without writing anything.
    ///
    /// An input that is missing or has changed is an error, and so is a scheme, strategy or attack
    /// that `registry` lacks.
    pub fn reproduce(
        &self,
        registry: &Registry,
        jobs: usize,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Reproduction, Error> {
        match self {
            Self::Run { result, folder, input_folder } => {
                require_additions([&result.scenario], registry)?;
                result.inputs.iter().try_for_each(|input| input.read(input_folder).map(drop))?;
                let id = folder.display().to_string();
                let again = attempt(&id, &result.scenario, &result.inputs, input_folder, registry);
                let different =
                    Vec::from_iter(compare(result, &again).map(|difference| (id, difference)));
                Ok(Reproduction {
                    saved_version: result.version.clone(),
                    same: 1 - different.len(),
                    different,
                    missing: 0,
                })
            }
            Self::Sweep(sweep) => reproduce_sweep(sweep, registry, jobs, progress),
            Self::Bench { .. } => Err(Error::bad_input(
                "a benchmark measures a machine, so it cannot be reproduced; run `morpho bench` again",
            )),
        }
    }
}

fn require_additions<'a>(
    scenarios: impl IntoIterator<Item = &'a Scenario>,
    registry: &Registry,
) -> Result<(), Error> {
    let missing = scenarios.into_iter().flat_map(|scenario| missing_additions(scenario, registry));
    let missing = Vec::from_iter(BTreeSet::from_iter(missing));
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::failed(format!(
        "this program lacks {}; reproduce this with the program that saved it",
        missing.join(" and ")
    )))
}

fn compare(saved: &RunResult, again: &Finished) -> Option<String> {
    match again {
        Finished::Skipped(reason) | Finished::Failed(reason) => {
            Some(format!("it no longer runs: {reason}"))
        }
        Finished::Ran(again) if again.digest != saved.digest => {
            Some(format!("its digest was {} and is now {}", saved.digest, again.digest))
        }
        Finished::Ran(again) if again.version == saved.version => {
            files::first_difference(saved, again)
        }
        Finished::Ran(_) => None,
    }
}

fn reproduce_sweep(
    sweep: &SweepFolder,
    registry: &Registry,
    jobs: usize,
    progress: &mut dyn FnMut(Progress),
) -> Result<Reproduction, Error> {
    let manifest = sweep.manifest();
    require_additions(manifest.cells.iter().map(|cell| &cell.scenario), registry)?;
    manifest.inputs().into_iter().try_for_each(|input| input.read(sweep.path()).map(drop))?;
    // The table is what gets published, and often all that is kept, so it is checked as well.
    let table = Table::read(&sweep.path().join(RUNS_FILE))?;
    let check = |index: usize| {
        let run = manifest.run(index);
        let (saved, row) = (sweep.load(run), table.rows.get(&run.id()));
        if saved.is_none() && row.is_none() {
            return Ok(None);
        }
        let again = attempt(&run.id(), &run.scenario(), &run.cell.inputs, sweep.path(), registry);
        let version = match &saved {
            Some(Finished::Ran(saved)) => &saved.version,
            _ => &manifest.version,
        };
        let in_result = match (&saved, &again) {
            (Some(Finished::Ran(saved)), _) => compare(saved, &again),
            (Some(_), Finished::Ran(_)) => Some("it had no result, and now has one".into()),
            _ => None,
        };
        let difference = in_result.or_else(|| table.compare(sweep, run, row?, &again, version));
        Ok(Some((run.id(), version.clone(), difference)))
    };
    let mut found =
        Reproduction { saved_version: manifest.version.clone(), ..Reproduction::default() };
    let mut state = Progress { total: manifest.run_count(), ..Progress::default() };
    let mut versions = BTreeSet::new();
    progress(state);
    in_parallel(manifest.run_count(), jobs, check, |checked| {
        // Single runs that were set side by side keep the versions that made them.
        versions.extend(checked.as_ref().map(|(_, version, difference)| {
            (difference.is_some(), version != crate::VERSION, version.clone())
        }));
        match checked {
            None => found.missing += 1,
            Some((_, _, None)) => found.same += 1,
            Some((run, _, Some(difference))) => found.different.push((run, difference)),
        }
        state.done += 1;
        progress(state);
    })?;
    // The version to name is that of a run which differs, and otherwise any but this one.
    if let Some((_, _, version)) = versions.pop_last() {
        found.saved_version = version;
    }
    found.different.sort();
    Ok(found)
}

/// A saved `runs.csv`, by run.
#[derive(Default)]
struct Table {
    header: csv::StringRecord,
    rows: BTreeMap<String, csv::StringRecord>,
}

impl Table {
    fn read(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::failed(format!(
                "cannot read {}: {cause}; `morpho report` writes it again",
                path.display()
            ))
        };
        let mut reader = csv::Reader::from_path(path).map_err(|error| damaged(&error))?;
        let header = reader.headers().map_err(|error| damaged(&error))?.clone();
        let column = header
            .iter()
            .position(|name| name == "run")
            .ok_or_else(|| damaged(&"it has no `run` column"))?;
        let rows = reader.into_records().map(|row| row.map(|row| (row[column].to_string(), row)));
        Ok(Self { header, rows: rows.collect::<Result<_, _>>().map_err(|error| damaged(&error))? })
    }

    fn compare(
        &self,
        sweep: &SweepFolder,
        run: Run<'_>,
        row: &csv::StringRecord,
        again: &Finished,
        saved_version: &str,
    ) -> Option<String> {
        let same_version = saved_version == crate::VERSION;
        run_record(sweep.manifest(), run, again).into_iter().find_map(|(name, now)| {
            let (_, was) = self.header.iter().zip(row).find(|(column, _)| *column == name)?;
            (was != now && (same_version || name == "digest"))
                .then(|| format!("in {RUNS_FILE}, {name} was `{was}` and is now `{now}`"))
        })
    }
}
