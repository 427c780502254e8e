//! Runs saved experiments again, from their saved inputs alone, and compares.

use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
};

use morpho_schemes::Registry;
use tempfile::TempDir;

use crate::{
    Error, RunResult, Saved, Scenario, files,
    prepare::missing_additions,
    result::Input,
    scenario::LARGEST_TRANSFER,
    sweep::{
        Finished, Progress, Quantities, RUNS_FILE, SweepFolder, Table, attempt, in_parallel,
        run_record,
    },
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
    /// The first figure of a sweep's `summary.csv` that does not follow from its runs, if all of
    /// those are the same.
    pub summary_difference: Option<String>,
}

impl Saved {
    /// Runs this again, `jobs` runs at a time, without writing into its folder.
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
                let inputs = Intact::new(&Vec::from_iter(&result.inputs), input_folder)?;
                let id = folder.display().to_string();
                let again =
                    attempt(&id, &result.scenario, &result.inputs, &inputs.folder, registry);
                let different =
                    Vec::from_iter(compare(result, &again).map(|difference| (id, difference)));
                Ok(Reproduction {
                    saved_version: result.version.clone(),
                    same: 1 - different.len(),
                    different,
                    ..Reproduction::default()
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
            // What was saved before there were replays and labels has neither.
            let mut again = again.clone();
            if saved.replay.is_none() {
                again.replay = None;
                again.nodes.iter_mut().for_each(|node| node.label = None);
            }
            if saved.cpu_profiles.is_empty() {
                again.cpu_profiles.clear();
            }
            files::first_difference(saved, &again)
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
    let inputs = Intact::new(&Vec::from_iter(manifest.inputs()), sweep.path())?;
    // The table is what gets published, and often all that is kept, so it is checked as well.
    let table = Table::read(&sweep.path().join(RUNS_FILE))?;
    let (rows, quantities) = (table.rows_by_run()?, Quantities::of(manifest));
    let check = |index: usize| {
        let run = manifest.run(index);
        let (saved, row) = (sweep.load(run), rows.get(run.id().as_str()));
        if saved.is_none() && row.is_none() {
            return Ok(None);
        }
        let again = attempt(&run.id(), &run.scenario(), &run.cell.inputs, &inputs.folder, registry);
        let version = match &saved {
            Some(Finished::Ran(saved)) => &saved.version,
            _ => &manifest.version,
        };
        let in_result = match (&saved, &again) {
            (Some(Finished::Ran(saved)), _) => compare(saved, &again),
            (Some(_), Finished::Ran(_)) => Some("it had no result, and now has one".into()),
            _ => None,
        };
        let difference = in_result.or_else(|| {
            compare_row(&table, *row?, run_record(manifest, &quantities, run, &again), version)
        });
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
    if found.different.is_empty() && found.same > 0 {
        found.summary_difference = sweep.check_summary(&table)?;
    }
    Ok(found)
}

/// The folder from which to read saved inputs, once all are found to be what was recorded.
struct Intact {
    folder: PathBuf,
    _copies: Option<TempDir>,
}

impl Intact {
    /// Inputs whose line ends Git has converted are restored, in a temporary folder.
    fn new(inputs: &[&Input], folder: &Path) -> Result<Self, Error> {
        if inputs.iter().all(|input| input.read(folder).is_ok()) {
            return Ok(Self { folder: folder.into(), _copies: None });
        }
        let copies =
            tempfile::tempdir().map_err(|error| Error::writing(&env::temp_dir(), &error))?;
        for input in inputs {
            let bytes = input.read(folder).or_else(|changed| {
                let bytes = files::read(&folder.join(&input.path), LARGEST_TRANSFER).ok();
                bytes
                    .and_then(|it| files::with_line_ends_restored(&it, &input.sha256))
                    .ok_or(changed)
            })?;
            files::replace(&copies.path().join(&input.path), &bytes)?;
        }
        Ok(Self { folder: copies.path().into(), _copies: Some(copies) })
    }
}

/// The first column in which a run's row of `runs.csv` is not what it would be now.
fn compare_row(
    table: &Table,
    row: usize,
    now: Vec<(String, String)>,
    version: &str,
) -> Option<String> {
    let mut compared =
        now.into_iter().filter(|(name, _)| version == crate::VERSION || name == "digest");
    compared.find_map(|(name, now)| {
        Some(format!("in {RUNS_FILE}, {}", table.differs(row, &name, &now)?))
    })
}
