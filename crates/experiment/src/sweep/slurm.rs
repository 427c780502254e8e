//! A Slurm job array that runs a sweep's shards.

use std::path::{self, Path, PathBuf};

use super::SweepFolder;
use crate::{Error, files};

impl SweepFolder {
    /// Writes `sweep.sbatch`, an array of at most `shards` tasks that each run `program` on `jobs`
    /// cores, and returns its path. The script holds two paths and no text from the scenario.
    pub fn write_sbatch(
        &self,
        program: &Path,
        shards: usize,
        jobs: usize,
    ) -> Result<PathBuf, Error> {
        let shards = shards.clamp(1, self.manifest().run_count());
        let (program, folder) = (shell_word(program)?, shell_word(self.path())?);
        let last = shards - 1;
        let script = format!(
            r#"#!/bin/sh
#SBATCH --job-name=morpho
#SBATCH --array=0-{last}
#SBATCH --cpus-per-task={jobs}

# Give sbatch your cluster's own options, such as --partition and --time. Every node must see both
# paths below. Submitting again makes only the runs that are missing.
morpho={program}
sweep={folder}
exec "$morpho" sweep "$sweep" --shard "$SLURM_ARRAY_TASK_ID/{shards}" --jobs "${{SLURM_CPUS_PER_TASK:-{jobs}}}"
"#
        );
        let path = self.path().join("sweep.sbatch");
        files::write(&path, script.as_bytes()).map(|()| path)
    }
}

/// An absolute path as one word that a shell takes literally.
fn shell_word(path: &Path) -> Result<String, Error> {
    let absolute =
        path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok());
    let text = absolute.filter(|text| !text.contains(char::is_control));
    let text = text.ok_or_else(|| {
        Error::bad_input(format!("a script cannot hold the path {path:?}; use a plainer one"))
    })?;
    Ok(format!("'{}'", text.replace('\'', r"'\''")))
}
