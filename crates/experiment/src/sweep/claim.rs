//! Which sweep a folder belongs to.
//!
//! Whoever decides that holds the folder's lock. Whoever adds runs or tables shares the lock of
//! `sweep.json`, which is replaced only while nobody does.

use std::{collections::BTreeSet, path::Path};

use super::{
    folder::{RUNS_FILE, SUMMARY_FILE, SweepFolder},
    manifest::{Cell, Manifest},
    plan::Plan,
};
use crate::{
    Error, RunResult,
    files::{self, Kind, Lock},
    json,
};

impl Plan {
    /// Saves the plan and its inputs in `folder`, or finds that the same sweep is there already,
    /// perhaps with fewer seeds. Its runs are then kept.
    ///
    /// A different sweep there is refused, unless `replace` lets its runs be deleted and it is not
    /// running.
    pub fn start(self, folder: &Path, replace: bool) -> Result<SweepFolder, Error> {
        SweepFolder::claim(folder, self.manifest, replace, || self.inputs.save(folder))
    }
}

impl SweepFolder {
    /// Refuses a folder that takes no files, or in which a sweep's would replace somebody else's.
    pub fn ensure_room(folder: &Path) -> Result<(), Error> {
        let outputs = [
            (folder.join(RUNS_FILE), Kind::Table),
            (folder.join(SUMMARY_FILE), Kind::Table),
            (files::report_folder(folder, true).join(files::PAGE), Kind::Page),
            (folder.join(Manifest::FILE), Kind::Record),
        ];
        // A plan that opens is Morpho's, however it has been laid out since.
        let count = outputs.len() - usize::from(Self::open(folder).is_ok());
        outputs[..count]
            .iter()
            .try_for_each(|(path, kind)| files::ensure_replaceable(path, *kind))?;
        files::ensure_writable(folder)
    }

    /// Takes `folder` for this sweep. Its plan appears there only after its inputs.
    pub(super) fn claim(
        folder: &Path,
        manifest: Manifest,
        replace: bool,
        save_inputs: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Self, Error> {
        Self::ensure_room(folder)?;
        let _deciding = Lock::exclusive(folder);
        let (file, sweep) = (folder.join(Manifest::FILE), Self { path: folder.into(), manifest });
        if !file.exists() {
            save_inputs()?;
            // On a cluster the folder's lock may not reach other machines, but this step does.
            if files::create(&file, json::to_text(&sweep.manifest).as_bytes())? {
                return Ok(sweep);
            }
            return sweep.hold().map(|_| sweep);
        }
        let old = Self::open(folder);
        let cause = match &old {
            Ok(old) if old.manifest == sweep.manifest => return save_inputs().map(|()| sweep),
            Ok(old) if sweep.manifest.extends(&old.manifest) => None,
            Ok(old) => Some(difference(&old.manifest, &sweep.manifest)),
            Err(error) => Some(error.cause().into()),
        };
        if let Some(cause) = cause.as_ref().filter(|_| !replace) {
            return Err(taken(folder, cause));
        }
        let _idle = Lock::try_exclusive(&file).ok_or_else(|| Lock::in_use(folder))?;
        if let (Ok(old), Some(_)) = (old, cause) {
            old.clear(Some(&sweep.manifest))?;
        }
        save_inputs()?;
        files::replace(&file, json::to_text(&sweep.manifest).as_bytes()).map(|()| sweep)
    }

    /// Keeps other sweeps out of the folder for as long as the lock lives.
    pub(super) fn hold(&self) -> Result<Lock, Error> {
        let lock = Lock::shared(&self.path.join(Manifest::FILE));
        match Self::open(&self.path) {
            Ok(now) if now.manifest != self.manifest => {
                Err(taken(&self.path, &difference(&now.manifest, &self.manifest)))
            }
            _ => Ok(lock),
        }
    }

    /// Deletes the sweep in `folder`, if there is one and it is not running.
    pub(crate) fn delete(folder: &Path) -> Result<(), Error> {
        let (_deciding, file) = (Lock::exclusive(folder), folder.join(Manifest::FILE));
        let _idle = Lock::try_exclusive(&file).ok_or_else(|| Lock::in_use(folder))?;
        Self::open(folder).map_or(Ok(()), |old| old.clear(None))?;
        files::delete(&file)
    }

    /// Deletes this sweep's files, but for those that `next` or a single run here has too.
    fn clear(&self, next: Option<&Manifest>) -> Result<(), Error> {
        let runs =
            |sweep: &Manifest| Vec::from_iter((0..sweep.run_count()).map(|at| sweep.run(at).id()));
        let kept = BTreeSet::from_iter(next.into_iter().flat_map(runs));
        let runs = (0..self.manifest.run_count()).map(|index| self.manifest.run(index));
        runs.filter(|run| !kept.contains(&run.id())).try_for_each(|run| self.forget(run))?;

        let page = files::report_folder(&self.path, true).join(files::PAGE);
        let mut stale = vec![self.path.join(RUNS_FILE), self.path.join(SUMMARY_FILE), page];
        // With no next sweep to ask, the inputs stay: the scenario at hand may be reading them.
        if let Some(next) = next {
            let run = RunResult::load(&self.path.join(RunResult::FILE)).unwrap_or_default();
            let kept = BTreeSet::from_iter(
                next.inputs().into_iter().chain(&run.inputs).map(|it| &it.path),
            );
            let inputs = self.manifest.inputs().into_iter().filter(|it| !kept.contains(&it.path));
            stale.extend(inputs.map(|input| self.path.join(&input.path)));
        }
        stale.iter().try_for_each(|file| files::delete(file))
    }
}

impl Manifest {
    /// Whether this is `other` with more seeds.
    fn extends(&self, other: &Self) -> bool {
        self.seeds > other.seeds && *self == Self { seeds: self.seeds, ..other.clone() }
    }
}

fn taken(folder: &Path, cause: &str) -> Error {
    Error::bad_input(format!(
        "{} holds a different sweep: {cause}\nChoose another --out, or give `morpho sweep`, `compare` or `advise` --force to replace it.",
        folder.display()
    ))
}

/// The first way in which two sweeps differ, in words.
pub(super) fn difference(old: &Manifest, new: &Manifest) -> String {
    let outline = |sweep: &Manifest| {
        serde_json::json!({
            "Morpho's version": sweep.version,
            "the number of cells": sweep.cells.len(),
            "the list of varied keys": sweep.keys.join(", "),
        })
    };
    let in_cells = |(old, new): (&Cell, &Cell)| {
        files::first_difference(&old.scenario, &new.scenario)
            .or_else(|| files::first_difference(old, new))
    };
    let found = files::first_difference(&outline(old), &outline(new))
        .or_else(|| old.cells.iter().zip(&new.cells).find_map(in_cells));
    found.unwrap_or_else(|| match old.seeds == new.seeds {
        true => "only one is a comparison".into(),
        false => format!("the number of seeds was {} and is now {}", old.seeds, new.seeds),
    })
}
