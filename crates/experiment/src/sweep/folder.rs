//! A sweep on disk: `sweep.json`, `inputs/`, and a folder in `runs/` for each run that has ended.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    manifest::{Cell, FORMAT, MAX_CELLS, MAX_RUNS, Manifest, Run},
    plan::Plan,
};
use crate::{Error, RunResult, files, result::Input};

pub(crate) const RUNS_FILE: &str = "runs.csv";
pub(super) const SUMMARY_FILE: &str = "summary.csv";
const ERROR_FILE: &str = "error.json";

/// A folder that holds a sweep, finished or not.
#[derive(Clone, Debug)]
pub struct SweepFolder {
    path: PathBuf,
    manifest: Manifest,
}

/// How a run of a sweep ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Finished {
    Ran(Box<RunResult>),
    /// Its scheme or shape cannot do what the cell asks.
    Skipped(String),
    /// Morpho could not run it. Resuming tries again.
    Failed(String),
}

/// The contents of `error.json`, which stands in for the result of a run that has none.
#[derive(Serialize, Deserialize)]
struct NoResult {
    format: u32,
    skipped: bool,
    reason: String,
}

impl Plan {
    /// Saves the plan and its inputs in `folder`, or finds that the same sweep is there already.
    ///
    /// A different sweep there is refused, unless `replace` lets its runs be deleted.
    pub fn start(self, folder: &Path, replace: bool) -> Result<SweepFolder, Error> {
        let sweep = SweepFolder::claim(folder, self.manifest, replace)?;
        self.inputs.save(folder)?;
        sweep.save_manifest()?;
        Ok(sweep)
    }
}

impl SweepFolder {
    /// Opens a saved sweep.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let file = folder.join(Manifest::FILE);
        let manifest: Manifest = files::read_json(&file, FORMAT)?;
        let sound = |cell: &Cell| {
            cell.id == files::safe_name(&cell.id) && cell.values.len() == manifest.keys.len()
        };
        if manifest.cells.len() > MAX_CELLS
            || !(1..=MAX_RUNS).contains(&manifest.run_count())
            || !manifest.cells.iter().all(sound)
        {
            return Err(Error::bad_input(format!("cannot read {}: it is damaged", file.display())));
        }
        manifest.inputs().into_iter().try_for_each(|input| input.check_path(&file))?;
        Ok(Self { path: folder.into(), manifest })
    }

    /// Gathers the runs of `parts`, which are shards of one sweep, in the folder `into`.
    pub fn merge(parts: &[Self], into: &Path) -> Result<Self, Error> {
        let first = parts.first().ok_or_else(|| Error::bad_input("there is no sweep to merge"))?;
        if let Some(other) = parts.iter().find(|part| part.manifest != first.manifest) {
            let difference = difference(&first.manifest, &other.manifest);
            return Err(Error::bad_input(format!(
                "{} and {} hold different sweeps: {difference}",
                first.path.display(),
                other.path.display()
            )));
        }
        let merged = Self::claim(into, first.manifest.clone(), false)?;
        let elsewhere: Vec<&Self> = parts
            .iter()
            .filter(|part| fs::canonicalize(&part.path).ok() != fs::canonicalize(into).ok())
            .collect();
        if elsewhere.is_empty() {
            return Ok(merged);
        }
        for input in merged.manifest.inputs() {
            copy_input(input, parts.iter().map(|part| part.path.as_path()), into)?;
        }
        merged.save_manifest()?;
        for run in (0..merged.manifest.run_count()).map(|index| merged.manifest.run(index)) {
            let mut kept = merged.load(run);
            for (part, found) in elsewhere.iter().filter_map(|part| Some((part, part.load(run)?))) {
                match (&kept, &found) {
                    (Some(Finished::Ran(kept)), Finished::Ran(found)) if kept != found => {
                        return Err(Error::failed(format!(
                            "run {} in {} differs from another copy of it; `morpho reproduce` tells which is right",
                            run.id(),
                            part.path.display()
                        )));
                    }
                    (None | Some(Finished::Failed(_)), _) => {
                        merged.save(run, &found)?;
                        kept = Some(found);
                    }
                    _ => {}
                }
            }
        }
        Ok(merged)
    }

    /// Makes a sweep in `into` out of single runs: each is a case, given by its name, the folder
    /// that holds its `inputs/`, and its result.
    pub fn from_runs(runs: Vec<(String, PathBuf, RunResult)>, into: &Path) -> Result<Self, Error> {
        let cell = |(index, (name, _, result)): (usize, &(String, PathBuf, RunResult))| Cell {
            known_forgery: result.known_forgery.clone(),
            scheme_note: result.scheme_note.clone(),
            scheme_caveat: result.aggregate.as_ref().and_then(|it| it.caveat.clone()),
            proves: result.aggregate.as_ref().is_some_and(|it| it.at.is_some()),
            ..Cell::new(index, name.clone(), result.scenario.clone(), result.inputs.clone())
        };
        let cells = runs.iter().enumerate().map(cell).collect();
        let manifest = Manifest {
            format: FORMAT,
            version: crate::VERSION.into(),
            comparison: false,
            seeds: 1,
            keys: Vec::new(),
            cells,
        };
        let sweep = Self::claim(into, manifest, false)?;
        for (index, (_, folder, result)) in runs.into_iter().enumerate() {
            result
                .inputs
                .iter()
                .try_for_each(|input| copy_input(input, [folder.as_path()], into))?;
            sweep.save(sweep.manifest.run(index), &Finished::Ran(result.into()))?;
        }
        sweep.save_manifest()?;
        Ok(sweep)
    }

    /// Takes `folder` for this sweep.
    fn claim(folder: &Path, manifest: Manifest, replace: bool) -> Result<Self, Error> {
        files::ensure_writable(folder)?;
        let sweep = Self { path: folder.into(), manifest };
        if !folder.join(Manifest::FILE).exists() {
            return Ok(sweep);
        }
        let cause = match Self::open(folder) {
            Ok(old) if old.manifest == sweep.manifest => return Ok(sweep),
            Ok(old) if replace => return old.clear(&sweep.manifest).map(|()| sweep),
            Err(_) if replace => return Ok(sweep),
            Ok(old) => difference(&old.manifest, &sweep.manifest),
            Err(error) => error.cause().into(),
        };
        Err(Error::bad_input(format!(
            "{} holds a different sweep: {cause}\nChoose another --out, or give `morpho sweep` or `morpho compare` --force to replace it.",
            folder.display()
        )))
    }

    /// Deletes this sweep's files, but for those that `next` has too: its shards may be running.
    fn clear(&self, next: &Manifest) -> Result<(), Error> {
        let kept: BTreeSet<&str> = next.cells.iter().map(|cell| cell.id.as_str()).collect();
        for index in 0..self.manifest.run_count() {
            let run = self.manifest.run(index);
            if !kept.contains(run.cell.id.as_str())
                || index % self.manifest.seeds as usize >= next.seeds as usize
            {
                self.forget(run)?;
            }
        }
        let (inputs, kept_inputs) = (self.manifest.inputs(), next.inputs());
        let stale_inputs =
            inputs.iter().filter(|input| kept_inputs.iter().all(|kept| kept.path != input.path));
        let reports = [RUNS_FILE, SUMMARY_FILE, "report.html"];
        stale_inputs
            .map(|input| input.path.as_str())
            .chain(reports)
            .try_for_each(|name| files::remove(&self.path.join(name)))
    }

    fn save_manifest(&self) -> Result<(), Error> {
        files::write_json(&self.path.join(Manifest::FILE), &self.manifest)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it consists of.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// A run's result, if it has one.
    pub fn result(&self, run: Run<'_>) -> Option<RunResult> {
        let result = RunResult::load(&self.run_folder(run).join(RunResult::FILE)).ok()?;
        (result.scenario == run.scenario() && result.inputs == run.cell.inputs).then_some(result)
    }

    /// How many runs have left no file yet.
    pub fn unmade_runs(&self) -> usize {
        let folders =
            (0..self.manifest.run_count()).map(|index| self.run_folder(self.manifest.run(index)));
        folders
            .filter(|folder| {
                !folder.join(RunResult::FILE).exists() && !folder.join(ERROR_FILE).exists()
            })
            .count()
    }

    fn run_folder(&self, run: Run<'_>) -> PathBuf {
        self.path.join("runs").join(run.id())
    }

    /// How a run ended. A damaged file counts as none.
    pub(crate) fn load(&self, run: Run<'_>) -> Option<Finished> {
        if let Some(result) = self.result(run) {
            return Some(Finished::Ran(result.into()));
        }
        let NoResult { skipped, reason, .. } =
            files::read_json(&self.run_folder(run).join(ERROR_FILE), FORMAT).ok()?;
        Some(if skipped { Finished::Skipped(reason) } else { Finished::Failed(reason) })
    }

    pub(super) fn save(&self, run: Run<'_>, finished: &Finished) -> Result<(), Error> {
        let folder = self.run_folder(run);
        match finished {
            Finished::Ran(result) => {
                result.save(&folder).and_then(|()| files::remove(&folder.join(ERROR_FILE)))
            }
            Finished::Skipped(reason) | Finished::Failed(reason) => {
                let skipped = matches!(finished, Finished::Skipped(_));
                files::write_json(
                    &folder.join(ERROR_FILE),
                    &NoResult { format: FORMAT, skipped, reason: reason.clone() },
                )
            }
        }
    }

    pub(super) fn forget(&self, run: Run<'_>) -> Result<(), Error> {
        let folder = self.run_folder(run);
        [RunResult::FILE, ERROR_FILE]
            .iter()
            .try_for_each(|name| files::remove(&folder.join(name)))?;
        // This fails, rightly, if the user has put files of their own there.
        fs::remove_dir(folder).ok();
        Ok(())
    }
}

/// Copies an input from the first folder that has it intact. Tables need no inputs, so if none
/// has, that is left for `reproduce` to report.
fn copy_input<'a>(
    input: &Input,
    from: impl IntoIterator<Item = &'a Path>,
    into: &Path,
) -> Result<(), Error> {
    let bytes = from.into_iter().find_map(|folder| input.read(folder).ok());
    bytes.map_or(Ok(()), |bytes| files::write(&into.join(&input.path), &bytes))
}

/// The first way in which two sweeps differ, in words.
fn difference(old: &Manifest, new: &Manifest) -> String {
    let outline = |sweep: &Manifest| {
        serde_json::json!({
            "Morpho's version": sweep.version,
            "the number of cells": sweep.cells.len(),
            "the number of seeds": sweep.seeds,
            "the list of varied keys": sweep.keys.join(", "),
        })
    };
    let in_cells = |(old, new): (&Cell, &Cell)| {
        files::first_difference(&old.scenario, &new.scenario)
            .or_else(|| files::first_difference(old, new))
    };
    let found = files::first_difference(&outline(old), &outline(new))
        .or_else(|| old.cells.iter().zip(&new.cells).find_map(in_cells));
    found.unwrap_or_else(|| "only one is a comparison".into())
}
