//! Opens whatever a folder holds.

use std::path::{Path, PathBuf};

use crate::{
    Error, RunResult,
    bench::BenchResult,
    sweep::{Manifest, SweepFolder},
};

/// The output of one command, read back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Saved {
    /// One run.
    Run {
        /// Its result.
        result: Box<RunResult>,
        /// The folder that holds `result.json`.
        folder: PathBuf,
        /// The folder that holds its `inputs/`: its own, or its sweep's.
        input_folder: PathBuf,
    },
    /// A sweep or a comparison.
    Sweep(SweepFolder),
    /// A benchmark of schemes.
    Bench {
        /// Its figures.
        result: BenchResult,
        /// The folder that holds `bench.json`.
        folder: PathBuf,
    },
}

impl Saved {
    /// Opens an output folder, or one of the JSON files in it.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = match [Manifest::FILE, RunResult::FILE, BenchResult::FILE]
            .iter()
            .map(|name| path.join(name))
            .find(|file| file.exists())
        {
            Some(file) => file,
            None if path.is_dir() => {
                let cause = format!(
                    "{} holds no saved results; give the --out folder of a run, a sweep or a benchmark",
                    path.display()
                );
                return Err(Error::bad_input(cause));
            }
            None => path.into(),
        };
        let folder = crate::files::folder_of(&file).to_path_buf();
        if file.ends_with(Manifest::FILE) {
            return SweepFolder::open(&folder).map(Self::Sweep);
        }
        if file.ends_with(BenchResult::FILE) {
            return Ok(Self::Bench { result: BenchResult::load(&file)?, folder });
        }
        let result = RunResult::load(&file)?.into();
        let sweep = folder.join("../..");
        let in_sweep = !folder.join("inputs").exists() && sweep.join(Manifest::FILE).exists();
        Ok(Self::Run {
            result,
            input_folder: if in_sweep { sweep } else { folder.clone() },
            folder,
        })
    }
}
