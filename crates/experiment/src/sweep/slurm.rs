//! A Slurm job array that runs a sweep's shards.

use std::path::{self, Path, PathBuf};

use super::folder::SweepFolder;
use crate::{Error, files};

impl SweepFolder {
    /// The most tasks in a job array under Slurm's default `MaxArraySize`.
    pub const LARGEST_ARRAY: usize = 1001;

    /// Writes `sweep.sbatch`, an array for at most `shards` shards that each run `program` on `jobs`
    /// cores, and returns its path. The script holds two paths and no text from the scenario.
    ///
    /// Past [`Self::LARGEST_ARRAY`] shards, a task runs several, one after another.
    pub fn write_sbatch(
        &self,
        program: &Path,
        shards: usize,
        jobs: usize,
    ) -> Result<PathBuf, Error> {
        let shards = shards.clamp(1, self.manifest().run_count());
        let (program, folder) = (absolute_word(program)?, absolute_word(self.path())?);
        let tasks = shards.min(Self::LARGEST_ARRAY);
        let (last, all) = (tasks - 1, shards - 1);
        let run = |shard: &str| {
            format!(
                r#""$morpho" sweep "$sweep" --shard "${shard}/{shards}" --jobs "${{SLURM_CPUS_PER_TASK:-{jobs}}}""#
            )
        };
        let work = match tasks == shards {
            true => format!("exec {}", run("SLURM_ARRAY_TASK_ID")),
            false => format!(
                r#"
# Slurm's default MaxArraySize allows {tasks} tasks, so each takes its turn at the {shards} shards.
# Where it is larger, `sbatch --array=0-{all}` gives every shard a task of its own.
step=$((${{SLURM_ARRAY_TASK_COUNT:-0}} > {tasks} ? SLURM_ARRAY_TASK_COUNT : {tasks}))
status=0
shard=$SLURM_ARRAY_TASK_ID
while [ "$shard" -lt {shards} ]; do
    {} || status=$?
    shard=$((shard + step))
done
exit "$status""#,
                run("shard")
            ),
        };
        let script = format!(
            r#"#!/bin/sh
#SBATCH --job-name=morpho
#SBATCH --array=0-{last}
#SBATCH --cpus-per-task={jobs}

# Give sbatch your cluster's own options, such as --partition and --time. Every node must see both
# paths below. Submitting again makes only the runs that are missing.
morpho={program}
sweep={folder}
{work}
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
