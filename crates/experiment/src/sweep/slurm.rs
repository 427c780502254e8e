//! A Slurm job array that runs a sweep's shards.

use std::path::{self, Path, PathBuf};

use super::folder::SweepFolder;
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
        let (program, folder) = (absolute_word(program)?, absolute_word(self.path())?);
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

fn absolute_word(path: &Path) -> Result<String, Error> {
    let plain = |path: &PathBuf| path.to_str().is_some_and(|text| !text.contains(char::is_control));
    let absolute = path::absolute(path).ok().filter(plain);
    let refusal =
        || Error::bad_input(format!("a script cannot hold the path {path:?}; use a plainer one"));
    absolute.map(|path| files::shell_word(&path)).ok_or_else(refusal)
}
