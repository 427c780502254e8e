use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use morpho_experiment::{
    Error, Registry, files,
    sweep::{Manifest, Plan, Shard, SweepFolder},
};

use super::report;
use crate::{
    arguments::{Overrides, all_cores, out_folder, program, thread_count},
    terminal::{self, Progress},
};

/// Run a scenario's [sweep]: its cases, crossed with its varied keys and its seeds
#[derive(clap::Args)]
pub(crate) struct Sweep {
    /// A scenario file, or the folder of a sweep to go on with
    scenario: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for the results [default: reports/SCENARIO]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    execution: Execution,
}

/// How a sweep or a comparison is carried out. None of this changes its results.
#[derive(clap::Args)]
pub(super) struct Execution {
    /// Runs to make at a time [default: all cores]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    jobs: Option<usize>,
    /// Make only every Nth run, starting at run I (from 0); shards may share --out
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Check and list the cells, without running or writing anything
    #[arg(long)]
    dry_run: bool,
    /// Make saved runs again, and replace a different sweep in --out
    #[arg(long)]
    force: bool,
    /// Run nothing, but write a Slurm job array of N shards as sweep.sbatch in --out
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "dry_run"])]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=100_000))]
    sbatch: Option<usize>,
}

impl Sweep {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        if self.scenario.join(Manifest::FILE).is_file() {
            if self.out.is_some() || !self.overrides.set.is_empty() || self.execution.dry_run {
                let cause = "a saved sweep goes on as it was planned; for --set, --out or --dry-run, give its scenario file";
                return Err(Error::bad_input(cause));
            }
            let sweep = SweepFolder::open(&self.scenario)?;
            SweepFolder::ensure_room(sweep.path())?;
            return self.execution.resume(&sweep, registry, false);
        }
        let file = self.overrides.load(Some(&self.scenario))?;
        let plan = Plan::sweep(&file, registry)?;
        self.execution.start(plan, registry, &out_folder(self.out.as_deref(), file.name()), false)
    }
}

impl Execution {
    /// `full` asks for all that there is to say of a comparison.
    pub(super) fn start(
        &self,
        plan: Plan,
        registry: &Registry,
        out: &Path,
        full: bool,
    ) -> Result<(), Error> {
        terminal::notes(&plan.notes);
        if self.dry_run {
            let reason =
                |refusal: &Option<Error>| refusal.as_ref().map(|error| error.cause().to_string());
            let skipped: Vec<_> = plan.refusals.iter().map(reason).collect();
            return terminal::answer(&morpho_report::terminal::plan(&plan.manifest, &skipped));
        }
        self.resume(&plan.start(out, self.force)?, registry, full)
    }

    fn resume(&self, sweep: &SweepFolder, registry: &Registry, full: bool) -> Result<(), Error> {
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let folder = sweep.path().display();
        if self.force {
            sweep.discard(shard)?;
        }
        if let Some(shards) = self.sbatch {
            let binary = std::env::current_exe().map_err(|error| {
                Error::failed(format!("cannot find this program's path: {error}"))
            })?;
            let script = sweep.write_sbatch(&binary, shards, self.jobs.unwrap_or(1))?;
            let (shards, tasks) =
                (shards.min(sweep.manifest().run_count()), SweepFolder::LARGEST_ARRAY);
            if shards > tasks {
                terminal::notes(&[format!(
                    "Slurm's default MaxArraySize is {tasks}, so {tasks} tasks share the {shards} shards; if your cluster allows more, give sbatch --array=0-{}",
                    shards - 1
                )]);
            }
            let [script, folder] = [&script, sweep.path()].map(files::shell_word);
            return terminal::answer(&format!(
                "Next: sbatch {script}\nThen: {} report {folder}\n",
                program()
            ));
        }

        let bar = Progress::counting("runs");
        let jobs = self.jobs.unwrap_or_else(all_cores);
        let made =
            sweep.run(registry, shard, jobs, &mut |state| bar.show(state.done, state.total))?;
        drop(bar);
        if made.kept > 0 {
            terminal::notes(&[format!(
                "kept {} finished runs from {folder}; --force makes them again",
                made.kept
            )]);
        }
        // Whichever shard ends last writes the tables, so that they are never left half full.
        match sweep.unmade_runs() {
            0 => {
                if full {
                    let text = morpho_report::terminal::full_comparison(&sweep.summary());
                    terminal::answer(&format!("{text}\n"))?;
                }
                report::report_sweep(sweep)?
            }
            left => terminal::answer(&format!(
                "Shard {shard} is done. {left} runs of other shards are not in {folder}; `morpho report` merges folders and lists what is missing.\n"
            ))?,
        }
        match made.failed {
            0 => Ok(()),
            failed => Err(Error::failed(format!(
                "{failed} of this sweep's runs failed, at zero goodput; the same command tries again"
            ))),
        }
    }
}
