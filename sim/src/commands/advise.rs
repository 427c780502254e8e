use std::path::PathBuf;

use morpho_experiment::{
    Error, Registry,
    advice::{Advice, Adviser},
    files,
};
use morpho_report::{html, terminal::printable};

use super::report::{FIGURES, save_sweep_page};
use crate::{
    arguments::{Overrides, all_cores, out_folder, program, thread_count},
    terminal::{self, Progress},
};

/// Find the best safe settings for a scenario, and save them as best.toml
///
/// Searches the scheme, mode, strategy, generation size, batch and coefficients, and confirms the
/// finalists on fresh seeds. A key given with --set is not searched. After a kill, the same command
/// goes on where it stopped.
#[derive(clap::Args)]
pub(crate) struct Advise {
    /// A scenario file [default: the built-in butterfly]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for the advice and its runs [default: reports/SCENARIO-advice]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Runs to make at a time, which changes no result [default: all cores]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    jobs: Option<usize>,
    /// Print the advice as JSON, in place of the summary
    #[arg(long)]
    json: bool,
    /// Fresh seeds for each finalist [default: 3, or 6 if the search finds that seeds matter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=10_000))]
    seeds: Option<u32>,
    /// Make saved runs again, and replace other advice or a sweep in --out
    #[arg(long)]
    force: bool,
}

impl Advise {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        let file = self.overrides.load(self.scenario.as_deref())?;
        let out = out_folder(self.out.as_deref(), &format!("{}-advice", file.name()));
        let mut adviser = Adviser::default();
        adviser.jobs = self.jobs.unwrap_or_else(all_cores);
        (adviser.seeds, adviser.force) = (self.seeds, self.force);

        let bar = Progress::counting("runs in this step");
        let (mut task, mut kept) = ("", 0);
        let (advice, sweep) = adviser.advise(&file, registry, &out, &mut |stage| {
            if std::mem::replace(&mut task, stage.task) != task {
                bar.tell(&format!("{task} ..."));
            }
            kept = stage.progress.kept;
            bar.show(stage.progress.done, stage.progress.total);
        })?;
        drop(bar);
        if kept > 0 {
            let folder = out.display();
            terminal::notes(&[format!(
                "kept {kept} finished runs from {folder}; --force makes them again"
            )]);
        }
        save_sweep_page(&sweep)?;

        if self.json {
            return terminal::answer(&advice.to_json());
        }
        terminal::answer(&morpho_report::terminal::advice(&advice))?;
        let data = [Advice::BEST, Advice::FILE, "summary.csv", "runs.csv"];
        terminal::saved_report(
            &out,
            true,
            &[html::FILE, FIGURES],
            &data[usize::from(advice.choices.is_empty())..],
        )?;
        let best = files::shell_word(&out.join(Advice::BEST));
        let next = advice.choices.first().map(|_| format!("Next: {} run {best}\n", program()));
        terminal::answer(&printable(&next.unwrap_or_default()))
    }
}
