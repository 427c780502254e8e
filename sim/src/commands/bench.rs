use std::path::PathBuf;

use morpho_experiment::{
    Error, Registry, ScenarioFile,
    bench::{BenchResult, Plan},
    files,
    prepare::find_scheme,
};

use super::report::{report_bench, save_bench};
use crate::terminal::{self, Progress};

/// Time signing, verifying and combining on this machine
///
/// With none of --symbols, --generation-size, --signers, --batches and --invalid, every workload but
/// the last runs. Otherwise those that they name do, beside the default packet.
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// The schemes to measure [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    schemes: Vec<String>,
    /// Packet lengths of the grid, in symbols [default: 1,2,8,32,128]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    symbols: Vec<usize>,
    /// Generation sizes of the grid [default: 1,2,8,32,128]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    generation_size: Vec<usize>,
    /// Numbers of sources mixed in a generation [default: 1,2,4,8,16]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    signers: Vec<usize>,
    /// Batch sizes for the default packet [default: 64,256]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    batches: Vec<usize>,
    /// Percentages of invalid signatures among 1024, verified singly and as a batch
    #[arg(long, value_name = "PERCENT,...", value_delimiter = ',')]
    invalid: Vec<usize>,
    /// Samples of each figure [default: 3]
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    /// The CPU profile whose prices are saved beside the measured times
    #[arg(long, value_name = "FILE", default_value = "reference")]
    profile: String,
    /// The folder for the results
    #[arg(long, value_name = "DIR", default_value = "reports/bench")]
    out: PathBuf,
    /// Print the result as JSON, in place of the tables
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        let named = self.schemes.iter().map(|name| Ok(find_scheme(registry, name)?.info().name));
        let named: Vec<&str> = named.collect::<Result<_, Error>>()?;
        let schemes: Vec<_> = registry
            .iter()
            .filter(|scheme| named.is_empty() || named.contains(&scheme.info().name))
            .cloned()
            .collect();
        let plan = self.plan()?;
        files::ensure_writable_file(&self.out.join(BenchResult::FILE))?;

        let bar = Progress::of_task("measuring");
        let result =
            BenchResult::measure(&schemes, &plan, move |step| bar.show(step.done, step.total))?;
        if self.json {
            save_bench(&result, &self.out)?;
            terminal::warn_if_unoptimised();
            return terminal::answer(&result.to_json());
        }
        report_bench(&result, &self.out)
    }

    fn plan(&self) -> Result<Plan, Error> {
        let mut plan = Plan::default();
        let grid = !self.symbols.is_empty() || !self.generation_size.is_empty();
        if grid
            || [&self.signers, &self.batches, &self.invalid].iter().any(|given| !given.is_empty())
        {
            plan.aranha_pagnin = false;
            plan.signers.clear();
            if !grid {
                plan.symbols.clear();
            }
        }
        for (axis, given) in [
            (&mut plan.symbols, &self.symbols),
            (&mut plan.generation_sizes, &self.generation_size),
            (&mut plan.signers, &self.signers),
            (&mut plan.batches, &self.batches),
            (&mut plan.invalid_percents, &self.invalid),
        ] {
            if !given.is_empty() {
                axis.clone_from(given);
                axis.sort_unstable();
                axis.dedup();
            }
        }
        plan.rounds = self.rounds.unwrap_or(plan.rounds);
        plan.check().map_err(Error::bad_input)?;

        let mut scenario = ScenarioFile::default().scenario()?;
        scenario.cpu.profile.clone_from(&self.profile);
        plan.profile =
            (*ScenarioFile::from_scenario(&scenario, "").prepare()?.cpus()[0].profile).clone();
        Ok(plan)
    }
}
