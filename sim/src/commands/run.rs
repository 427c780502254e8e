use std::path::PathBuf;

use morpho_experiment::{Error, Options, Registry, RunResult};

use super::report::FIGURES;
use crate::{
    arguments::{Overrides, all_cores, out_folder, thread_count},
    terminal::{self, Progress},
};

/// Simulate one transfer, or one aggregate
#[derive(clap::Args)]
pub(crate) struct Run {
    /// A scenario file [default: the built-in butterfly]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for the result [default: reports/SCENARIO]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON, in place of the summary
    #[arg(long)]
    json: bool,
    /// Threads to run on, which changes no result [default: all cores]
    #[arg(long, value_name = "N", value_parser = thread_count())]
    threads: Option<usize>,
    /// Write what each sink decoded into this folder
    #[arg(long, value_name = "DIR")]
    save_decoded: Option<PathBuf>,
    /// Write every event to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write packet captures into this folder
    #[arg(long, value_name = "DIR")]
    pcap: Option<PathBuf>,
}

impl Run {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        let file = self.overrides.load(self.scenario.as_deref())?;
        file.check_extent(registry)?;
        let prepared = file.prepare_with(registry)?;
        let mut bar = None;
        prepared.check_with(&mut |share| {
            let bar = bar.get_or_insert_with(|| Progress::of_task("making keys"));
            bar.show((share * 1000.0) as usize, 1000);
        })?;
        drop(bar);
        let out = out_folder(self.out.as_deref(), file.name());
        let mut options = Options::default();
        options.threads = self.threads.unwrap_or_else(all_cores);
        options.keep_decoded = self.save_decoded.is_some();
        (options.trace, options.pcap) = (self.trace, self.pcap);
        prepared.check_outputs(
            &out.join(RunResult::FILE),
            &options,
            self.save_decoded.as_deref(),
        )?;
        terminal::notes(&prepared.notes());
        prepared.save_inputs(&out)?;

        let bar = Progress::of_task("simulating");
        let simulated =
            prepared.run(&options, &mut |share| bar.show((share * 1000.0) as usize, 1000))?;
        drop(bar);

        let result = &simulated.result;
        result.save(&out)?;
        if let Some(folder) = &self.save_decoded {
            simulated.save_decoded(folder)?;
        }
        super::report::save_run_page(result, Some(prepared.network()), &out)?;
        if self.json {
            result
                .warnings
                .iter()
                .for_each(|warning| terminal::tell(&format!("warning: {warning}")));
            return terminal::answer(&result.to_json());
        }
        terminal::answer(&morpho_report::terminal::run(result))?;
        terminal::saved_report(
            &out,
            false,
            &[morpho_report::html::FILE, FIGURES],
            &[RunResult::FILE],
        )
    }
}
