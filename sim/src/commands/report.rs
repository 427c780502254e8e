use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use morpho_experiment::{
    Error, RunResult, Saved, ScenarioFile,
    bench::BenchResult,
    files,
    sweep::{Summary, SweepFolder},
};
use morpho_report::{
    figure::{self, Axes, Export, Standard},
    html,
};
use morpho_topology::{Network, units};

use crate::terminal;

const RUNS_TABLE: &str = "runs.csv";
/// The folder of the standard figures.
pub(super) const FIGURES: &str = "figures/";

/// Report on saved results: draw a figure, merge the shards of a sweep, or set runs side by side
#[derive(clap::Args)]
pub(crate) struct Report {
    /// Output folders: one of any kind, the shards of one sweep, or several runs
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the report and the merged runs [default: the first DIR]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    plot: Plot,
}

#[derive(clap::Args, Default)]
struct Plot {
    /// What to plot against: a scenario's key or `case`; for a benchmark, symbols,
    /// generation_size or signers [default: the key with the most values]
    #[arg(long, value_name = "KEY")]
    x: Option<String>,
    /// What to plot: a metric of runs.csv, or a benchmark's operation [default: goodput_bps, or
    /// verify-batch]
    #[arg(long, value_name = "METRIC")]
    y: Option<String>,
    /// The key whose values each get a curve; any other varied key gets panels
    #[arg(long, value_name = "KEY")]
    series: Option<String>,
    /// Also write the figure to this file, fit for a paper
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Also write the numbers that the figure plots to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Make the figure a still of a run's replay at this time, such as 40ms, or at its `end`
    #[arg(long, value_name = "TIME", requires = "svg", conflicts_with = "csv", value_parser = seconds)]
    at: Option<f64>,
}

fn seconds(text: &str) -> Result<f64, String> {
    match units::parse_duration(text) {
        Ok(nanos) => Ok(nanos as f64 / 1e9),
        Err(_) if text == "end" => Ok(f64::INFINITY),
        Err(error) => Err(format!("{}; {}", error.cause, error.fix)),
    }
}

impl Report {
    pub(super) fn execute(self) -> Result<(), Error> {
        let plot = &self.plot;
        plot.svg.iter().chain(&plot.csv).try_for_each(|file| files::ensure_writable_file(file))?;
        let (mut runs, mut sweeps) = (Vec::new(), Vec::new());
        for path in &self.folders {
            let saved = Saved::open(path)?;
            if plot.at.is_some() && (self.folders.len() > 1 || !matches!(saved, Saved::Run { .. }))
            {
                return Err(Error::bad_input(
                    "--at is for one run; a sweep keeps its runs in runs/",
                ));
            }
            match saved {
                Saved::Run { result, folder, input_folder } => {
                    runs.push((folder, input_folder, *result))
                }
                Saved::Sweep(sweep) => sweeps.push(sweep),
                Saved::Bench { result, folder } if self.folders.len() == 1 => {
                    return plot.bench(&result, self.out.as_deref().unwrap_or(&folder));
                }
                _ => {
                    return Err(Error::bad_input(
                        "only a sweep's folders can be merged; report on a benchmark by itself",
                    ));
                }
            }
        }
        match (&mut runs[..], &sweeps[..]) {
            ([], [first, ..]) => {
                let sweep =
                    SweepFolder::merge(&sweeps, self.out.as_deref().unwrap_or(first.path()))?;
                refuse_if_only_tables_remain(&sweep)?;
                plot.sweep(&sweep)
            }
            ([(folder, inputs, result)], []) => {
                plot.run(result, inputs, self.out.as_deref().unwrap_or(folder))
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
                plot.sweep(&SweepFolder::from_runs(cases.collect(), &out)?)
            }
            _ => Err(Error::bad_input(
                "these folders hold different kinds of result; report on each kind by itself",
            )),
        }
    }
}

impl Plot {
    fn axes(&self) -> Axes {
        let mut axes = Axes::default();
        (axes.x, axes.y, axes.series) = (self.x.clone(), self.y.clone(), self.series.clone());
        axes
    }

    fn run(&self, result: &mut RunResult, inputs: &Path, out: &Path) -> Result<(), Error> {
        if self.axes() != Axes::default() {
            return Err(Error::bad_input(
                "one run has nothing to plot against; for --x, --y and --series, give a sweep or several runs",
            ));
        }
        files::ensure_writable(out)?;
        // The page can do without the graph's file, which only lends it labels and coordinates.
        // The strategy and the attacks, which this program may lack, have no part in the network.
        let mut scenario = result.scenario.clone();
        (scenario.coding, scenario.gossipsub, scenario.attack) = Default::default();
        let rebuilt = ScenarioFile::from_scenario(&scenario, inputs).network().ok();
        let network = rebuilt.as_ref().map(|(_, network)| network);
        network.iter().for_each(|network| result.take_labels(network));
        save_run_page(result, network, out)?;
        match self.at.zip(self.svg.as_ref()) {
            Some((at, file)) => files::write(file, figure::still(result, network, at)?.as_bytes())?,
            None => self.save_figure(|| Ok(Export::of_run(result)))?,
        }
        terminal::answer(&morpho_report::terminal::run(result))?;
        self.saved(&files::report_folder(out, false), &[html::FILE, FIGURES])
    }

    fn sweep(&self, sweep: &SweepFolder) -> Result<(), Error> {
        let summary = sweep.write_tables()?;
        self.save_sweep(&summary, sweep.path())?;
        terminal::answer(&morpho_report::terminal::sweep(&summary))?;
        terminal::saved_report(
            sweep.path(),
            true,
            &[html::FILE, FIGURES],
            &["summary.csv", RUNS_TABLE, "runs/"],
        )?;
        self.saved_figure()
    }

    fn save_sweep(&self, summary: &Summary, folder: &Path) -> Result<(), Error> {
        let page = html::sweep(summary, &self.axes())?;
        let out = &files::report_folder(folder, true);
        save_standard(Export::standard_of_sweep(summary, &self.axes())?, out)?;
        self.save_figure(|| Export::of_sweep(summary, &self.axes()))?;
        save_page(&page, out)
    }

    fn bench(&self, result: &BenchResult, out: &Path) -> Result<(), Error> {
        self.save_bench(result, out)?;
        terminal::answer(&morpho_report::terminal::bench(result))?;
        self.saved(out, &[html::FILE, BenchResult::TABLE, BenchResult::FILE])
    }

    fn save_bench(&self, result: &BenchResult, out: &Path) -> Result<(), Error> {
        files::ensure_writable(out)?;
        result.save(out)?;
        let page = html::bench(result, &self.axes())?;
        self.save_figure(|| Export::of_bench(result, &self.axes()))?;
        save_page(&page, out)
    }

    fn save_figure(&self, draw: impl FnOnce() -> Result<Export, Error>) -> Result<(), Error> {
        if self.svg.is_none() && self.csv.is_none() {
            return Ok(());
        }
        let Export { svg, csv, .. } = draw()?;
        self.svg.iter().try_for_each(|file| files::write(file, svg.as_bytes()))?;
        self.csv.iter().try_for_each(|file| files::write(file, csv.as_bytes()))
    }

    fn saved(&self, folder: &Path, names: &[&str]) -> Result<(), Error> {
        terminal::saved(folder, names)?;
        self.saved_figure()
    }

    fn saved_figure(&self) -> Result<(), Error> {
        for (what, file) in [("the figure", &self.svg), ("the figure's data", &self.csv)] {
            let Some(file) = file else { continue };
            let line = format!("Saved {what} as {}\n", file.display());
            terminal::answer(&morpho_report::terminal::printable(&line))?;
        }
        Ok(())
    }
}

/// A published sweep often comes without `runs/`, and writing its tables again would empty them.
fn refuse_if_only_tables_remain(sweep: &SweepFolder) -> Result<(), Error> {
    let table = File::open(sweep.path().join(RUNS_TABLE));
    let has_rows = table.is_ok_and(|table| BufReader::new(table).lines().nth(1).is_some());
    if has_rows && sweep.unmade_runs() == sweep.manifest().run_count() {
        let folder = files::shell_word(sweep.path());
        return Err(Error::bad_input(format!(
            "{folder} has its tables, but none of the runs that a report is made from; `morpho sweep {folder}` makes them again"
        )));
    }
    Ok(())
}

fn save_page(page: &str, folder: &Path) -> Result<(), Error> {
    files::write(&folder.join(html::FILE), page.as_bytes())
}

/// A figure that does not apply must not be left over from an earlier result.
fn save_standard(figures: Standard, folder: &Path) -> Result<(), Error> {
    for (name, export) in figures {
        let [svg, csv] =
            ["svg", "csv"].map(|end| folder.join(FIGURES).join(name).with_extension(end));
        match export {
            Some(export) => files::write(&svg, export.svg.as_bytes())
                .and(files::write(&csv, export.csv.as_bytes()))?,
            None => files::remove(&svg).and(files::remove(&csv))?,
        }
    }
    Ok(())
}

/// Writes a run's page and figures into `out`.
pub(super) fn save_run_page(
    result: &RunResult,
    network: Option<&Network>,
    out: &Path,
) -> Result<(), Error> {
    let out = &files::report_folder(out, false);
    save_page(&html::run(result, network), out)?;
    save_standard(Export::standard_of_run(result), out)
}

/// Writes a sweep's page and figures into its folder.
pub(super) fn save_sweep_page(sweep: &SweepFolder) -> Result<(), Error> {
    Plot::default().save_sweep(&sweep.summary(), sweep.path())
}

/// Writes a sweep's tables and page into its folder, and prints the tables.
pub(super) fn report_sweep(sweep: &SweepFolder) -> Result<(), Error> {
    Plot::default().sweep(sweep)
}

/// Writes a benchmark's files and page into `out`.
pub(super) fn save_bench(result: &BenchResult, out: &Path) -> Result<(), Error> {
    Plot::default().save_bench(result, out)
}

/// The same, and prints its tables.
pub(super) fn report_bench(result: &BenchResult, out: &Path) -> Result<(), Error> {
    Plot::default().bench(result, out)
}
