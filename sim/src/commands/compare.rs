use std::path::PathBuf;

use morpho_experiment::{Error, Registry, sweep::Plan};

use super::sweep::Execution;
use crate::arguments::{Overrides, out_folder};

/// Rank the signature schemes on a scenario, beside unsigned, routed and Merkle-signed baselines
#[derive(clap::Args)]
pub(crate) struct Compare {
    /// A scenario file [default: the built-in butterfly]
    scenario: Option<PathBuf>,
    /// The schemes to compare [default: all]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    schemes: Vec<String>,
    /// Runs per scheme [default: the scenario's sweep.seeds, or 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    seeds: Option<u32>,
    #[command(flatten)]
    overrides: Overrides,
    /// The folder for the results [default: reports/SCENARIO-compare]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also print every figure, forgery, note and reason
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    execution: Execution,
}

impl Compare {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        let mut file = self.overrides.load(self.scenario.as_deref())?;
        if let Some(seeds) = self.seeds {
            file.set(&format!("sweep.seeds={seeds}"))?;
        }
        let plan = Plan::comparison(&file, registry, &self.schemes)?;
        let out = out_folder(self.out.as_deref(), &format!("{}-compare", file.name()));
        self.execution.start(plan, registry, &out, self.full)
    }
}
