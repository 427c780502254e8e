//! A sweep on disk: `sweep.json`, `inputs/`, and a folder in `runs/` for each run that has ended.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::manifest::{Cell, FORMAT, MAX_CELLS, MAX_RUNS, Manifest, Run};
use crate::{Error, RunResult, files, json};

pub(crate) const RUNS_FILE: &str = "runs.csv";
pub(super) const SUMMARY_FILE: &str = "summary.csv";
const ERROR_FILE: &str = "error.json";

/// A folder that holds a sweep, finished or not.
#[derive(Clone, Debug)]
pub struct SweepFolder {
    pub(super) path: PathBuf,
    pub(super) manifest: Manifest,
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
                files::replace(&folder.join(RunResult::FILE), result.to_json().as_bytes())?;
                files::delete(&folder.join(ERROR_FILE))
            }
            Finished::Skipped(reason) | Finished::Failed(reason) => {
                let skipped = matches!(finished, Finished::Skipped(_));
                let record = NoResult { format: FORMAT, skipped, reason: reason.clone() };
                files::replace(&folder.join(ERROR_FILE), json::to_text(&record).as_bytes())
            }
        }
    }

    pub(super) fn forget(&self, run: Run<'_>) -> Result<(), Error> {
        files::remove_with_folder(&self.run_folder(run), &[RunResult::FILE, ERROR_FILE])
    }
}
