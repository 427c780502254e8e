//! Makes one sweep out of shards, or out of single runs.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    claim::difference,
    folder::{Finished, SweepFolder},
    manifest::{Cell, FORMAT, Manifest},
};
use crate::{Error, RunResult, files, result::Input};

impl SweepFolder {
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
        let elsewhere: Vec<&Self> = parts
            .iter()
            .filter(|part| fs::canonicalize(&part.path).ok() != fs::canonicalize(into).ok())
            .collect();
        let merged = Self::claim(into, first.manifest.clone(), false, || {
            let folders = || parts.iter().map(|part| part.path.as_path());
            let mut inputs = first.manifest.inputs().into_iter().filter(|_| !elsewhere.is_empty());
            inputs.try_for_each(|input| copy_input(input, folders(), into))
        })?;
        if elsewhere.is_empty() {
            return Ok(merged);
        }
        let _held = merged.hold()?;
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
        let sweep = Self::claim(into, manifest, false, || {
            runs.iter().try_for_each(|(_, folder, result)| {
                result.inputs.iter().try_for_each(|it| copy_input(it, [folder.as_path()], into))
            })
        })?;
        for (index, (_, _, result)) in runs.into_iter().enumerate() {
            sweep.save(sweep.manifest.run(index), &Finished::Ran(result.into()))?;
        }
        Ok(sweep)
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
    bytes.map_or(Ok(()), |bytes| files::replace(&into.join(&input.path), &bytes))
}
