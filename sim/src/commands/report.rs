use std::path::{Path, PathBuf};

use morpho_experiment::{Error, Saved, bench::BenchResult, files, sweep::SweepFolder};

use crate::terminal;

/// Report on saved results: merge the shards of a sweep, or set runs side by side
#[derive(clap::Args)]
pub(crate) struct Report {
    /// Output folders: one of any kind, the shards of one sweep, or several runs
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the report and the merged runs [default: the first DIR]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Report {
    pub(super) fn execute(self) -> Result<(), Error> {
        let (mut runs, mut sweeps) = (Vec::new(), Vec::new());
        for path in &self.folders {
            match Saved::open(path)? {
                Saved::Run { result, folder, input_folder } => {
                    runs.push((folder, input_folder, *result))
                }
                Saved::Sweep(sweep) => sweeps.push(sweep),
                Saved::Bench { result, folder } if self.folders.len() == 1 => {
                    return report_bench(&result, self.out.as_deref().unwrap_or(&folder));
                }
                Saved::Bench { .. } => {
                    return Err(Error::bad_input(
                        "a benchmark cannot be merged; report on it by itself",
                    ));
                }
            }
        }
        match (&runs[..], &sweeps[..]) {
            ([], [first, ..]) => report_sweep(&SweepFolder::merge(
                &sweeps,
                self.out.as_deref().unwrap_or(first.path()),
            )?),
            ([(folder, _, result)], []) => {
                let out: &Path = self.out.as_deref().unwrap_or(folder);
                files::ensure_writable(out)?;
                terminal::answer(&morpho_report::terminal::run(result))
            }
            (_, []) => {
                let out = self.out.ok_or_else(|| {
                    Error::bad_input(
                        "a report on several runs needs a folder of its own; give --out",
                    )
                })?;
                let name = |folder: &Path| {
                    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().into_owned()
                };
                let cases = runs
                    .into_iter()
                    .map(|(folder, inputs, result)| (name(&folder), inputs, result));
                report_sweep(&SweepFolder::from_runs(cases.collect(), &out)?)
            }
            _ => Err(Error::bad_input(
                "these folders hold different kinds of result; report on each kind by itself",
            )),
        }
    }
}

/// Writes a sweep's tables into its folder, and prints them.
pub(super) fn report_sweep(sweep: &SweepFolder) -> Result<(), Error> {
    let summary = sweep.write_tables()?;
    terminal::answer(&morpho_report::terminal::sweep(&summary))?;
    terminal::saved(sweep.path(), &["summary.csv", "runs.csv", "runs/"])
}

/// Writes a benchmark's files into `out`, and prints its tables.
pub(super) fn report_bench(result: &BenchResult, out: &Path) -> Result<(), Error> {
    files::ensure_writable(out)?;
    result.save(out)?;
    terminal::answer(&morpho_report::terminal::bench(result))?;
    terminal::saved(out, &[BenchResult::TABLE, BenchResult::FILE])
}
