use std::path::PathBuf;

use morpho_experiment::{
    Error, Registry, ScenarioFile,
    bench::{BenchResult, Curve, Plan, Workload},
    files,
};
use morpho_schemes::Family;

use super::named::Named;
use super::report::{report_bench, save_bench};
use crate::terminal::{self, Progress};

/// Time signing, verifying, combining and evaluating on this machine
///
/// With none of --symbols, --generation-size, --signers, --batches, --readings and --invalid, every
/// workload but the last runs. Otherwise those that they name do, beside the default packet. With
/// --curves, no workload runs but that and those that are named.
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
    /// Numbers of readings for the weighted sum and the variance [default: 20]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    readings: Vec<usize>,
    /// Percentages of invalid signatures among 1024, verified singly and as a batch
    #[arg(long, value_name = "PERCENT,...", value_delimiter = ',')]
    invalid: Vec<usize>,
    /// Run Aranha and Pagnin's two schemes with arkworks on these curves: bls12-381, bn-382
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = curve)]
    curves: Vec<Curve>,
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

fn curve(name: &str) -> Result<Curve, String> {
    let names = Vec::from_iter(Curve::ALL.iter().map(|curve| curve.name()));
    Curve::named(name).ok_or_else(|| format!("the curves are {}", names.join(" and ")))
}

impl Bench {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        crate::pages::keep_small();
        let named = self.schemes.iter().map(|name| Named::find(registry, name));
        let named: Vec<Named> = named.collect::<Result<_, Error>>()?;
        let is_chosen = |name| named.is_empty() || named.iter().any(|n| n.info().name == name);
        let schemes = Vec::from_iter(registry.iter().filter(|s| is_chosen(s.info().name)).cloned());
        let mut plan = self.plan(named.iter().any(|scheme| scheme.for_transfers().is_none()))?;
        let functions = registry.function_schemes().filter(|s| is_chosen(s.info().name));
        plan.function_schemes = functions.cloned().collect();
        plan.undeniable |= named.iter().any(|scheme| scheme.info().family == Family::Generation);
        if !self.curves.is_empty() && !["ara19", "sch18"].into_iter().any(is_chosen) {
            return Err(Error::bad_input(
                "--curves measures `ara19` and `sch18` alone; name one of them, or leave --schemes out",
            ));
        }
        if !self.readings.is_empty() {
            let refusals = plan.refusals().into_iter();
            let note =
                |(workload, why): (Workload, _)| format!("skipping {}: {why}", workload.name());
            terminal::notes(&Vec::from_iter(refusals.map(note)));
        }
        for (name, kind) in [
            (BenchResult::FILE, files::Kind::Record),
            (BenchResult::TABLE, files::Kind::Table),
            (morpho_report::html::FILE, files::Kind::Page),
        ] {
            files::ensure_writable_file(&self.out.join(name))?;
            files::ensure_replaceable(&self.out.join(name), kind)?;
        }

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

    /// A scheme that serves functions alone is measured whenever it is named.
    fn plan(&self, names_function_scheme: bool) -> Result<Plan, Error> {
        let mut plan = Plan::default();
        let grid = !self.symbols.is_empty() || !self.generation_size.is_empty();
        if !self.curves.is_empty() {
            plan.batches.clear();
            plan.curves =
                Curve::ALL.iter().copied().filter(|it| self.curves.contains(it)).collect();
        }
        if grid
            || !self.curves.is_empty()
            || [&self.signers, &self.batches, &self.readings, &self.invalid]
                .iter()
                .any(|given| !given.is_empty())
        {
            (plan.aranha_pagnin, plan.undeniable) = (false, false);
            plan.signers.clear();
            if !names_function_scheme {
                plan.readings.clear();
            }
            if !grid {
                plan.symbols.clear();
            }
        }
        for (axis, given) in [
            (&mut plan.symbols, &self.symbols),
            (&mut plan.generation_sizes, &self.generation_size),
            (&mut plan.signers, &self.signers),
            (&mut plan.batches, &self.batches),
            (&mut plan.readings, &self.readings),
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
