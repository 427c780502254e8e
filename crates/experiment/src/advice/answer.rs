//! What advice says: the types of `advice.json`.

use serde::Serialize;
use serde_json::{Map, Value as Json};

use crate::{
    result::{Limit, Resource},
    scenario::{CoefficientBits, Field, Mode},
    sweep::{CellSummary, Estimate, Summary, SweepFolder},
};

/// The version of the format of `advice.json` and `search.json`.
pub const FORMAT: u32 = 1;

/// The best safe ways to run a scenario, measured on seeds that did not choose them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Advice {
    /// The version of this format.
    pub format: u32,
    /// The version of Morpho that gave it.
    pub version: String,
    /// The safe finalists that finished, best first.
    pub choices: Vec<Choice>,
    /// Why there are no choices, if there are none.
    pub reason: Option<String>,
    /// The share of goodput that the first choice gives up: against `unsigned` if that completed
    /// every run, or else against `unsigned_without_attackers`.
    pub price_of_safety: Option<f64>,
    /// The best that was found without signatures. It is a yardstick, and no advice.
    pub unsigned: Option<Choice>,
    /// The same with the scenario's attacks left out, if it has any.
    pub unsigned_without_attackers: Option<Choice>,
    /// Whether the scenario is an aggregate, whose goodput only stands for its time.
    pub is_aggregate: bool,
    /// The keys that were searched.
    pub searched: Vec<String>,
    /// The runs that it rests on, the finalists' included.
    pub runs: usize,
    /// The first of the finalists' seeds.
    pub first_seed: u64,
    /// How many seeds each finalist ran on.
    pub seeds: u32,
    /// What a reader should know before following it.
    pub warnings: Vec<String>,
}

impl Advice {
    /// The name of its file in its folder.
    pub const FILE: &str = "advice.json";
    /// The name of the winning scenario's file.
    pub const BEST: &str = "best.toml";

    /// The text of `advice.json`.
    pub fn to_json(&self) -> String {
        crate::json::to_text(self)
    }

    /// What the price of safety is measured against.
    pub fn yardstick(&self) -> Option<&Choice> {
        let mut both = self.unsigned.iter().chain(&self.unsigned_without_attackers);
        both.find(|it| it.runs > 0 && it.complete_runs == it.runs)
    }
}

/// One way to run the scenario, and how it did on the finalists' seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Choice {
    /// The overrides that make it, beside those that were given.
    pub set: Map<String, Json>,
    /// Its mean goodput, in which a run that did not complete counts as 0.
    pub goodput_bps: f64,
    /// The 95% confidence interval of that mean.
    pub goodput_ci95_bps: Option<(f64, f64)>,
    /// Its goodput less the first choice's, seed by seed; `None` for that one.
    pub difference_bps: Option<Estimate>,
    /// The mean time until every sink had decoded, over the runs in which all did.
    pub time_s: Option<f64>,
    /// The mean of what links and CPUs allow it.
    pub bound_bps: Option<f64>,
    /// What most often held it back, as the first such run saw it.
    pub limit: Option<Limit>,
    /// Its runs.
    pub runs: u32,
    /// Those in which every honest sink decoded the right bytes.
    pub complete_runs: u32,
    /// Those in which one decoded wrong bytes.
    pub corrupt_runs: u32,
    /// Those in which the protocol was the limit, and which so are no verdict on its scheme.
    pub protocol_runs: u32,
    /// Its case in the finalists' sweep.
    pub case: String,
    /// Its scheme, whether searched or given. So too the next six.
    pub scheme: String,
    /// Its mode.
    pub mode: Mode,
    /// Its strategy.
    pub strategy: String,
    /// Its generation size or, under gossipsub, its chunks.
    pub generation_size: u32,
    /// Its largest batch.
    pub batch: u32,
    /// Its coefficients' width.
    pub coefficient_bits: CoefficientBits,
    /// Its field.
    pub field: Field,
    /// A few words that must stand beside its scheme's name.
    pub caveat: Option<String>,
    /// Anything else to know about its scheme.
    pub note: Option<String>,
}

impl Choice {
    /// The cell at `index` of the finalists' sweep, beside the cell that won.
    pub(super) fn new(
        (sweep, summary): (&SweepFolder, &Summary),
        index: usize,
        set: Map<String, Json>,
        winner: Option<&CellSummary>,
    ) -> Self {
        let (cell, found) = (&summary.manifest.cells[index], &summary.cells[index]);
        let (scenario, seeds) = (&cell.scenario, summary.manifest.seeds as usize);
        let mean = |metric| found.estimate(metric).map(|estimate| estimate.mean);
        let runs = (index * seeds..).take(seeds).map(|run| summary.manifest.run(run));
        let mut limits = runs.filter_map(|run| Some(sweep.result(run)?.limit));
        // One run that the protocol held back is enough to withhold a verdict.
        let resource = if found.protocol_runs > 0 { Some(Resource::Protocol) } else { found.limit };
        Self {
            set,
            goodput_bps: mean("goodput_bps").unwrap_or_default(),
            goodput_ci95_bps: found.estimate("goodput_bps").and_then(|estimate| estimate.ci95),
            difference_bps: winner.and_then(|winner| found.goodput_less(winner)),
            time_s: mean("decode_time_p100_s"),
            bound_bps: mean("bound_bps"),
            limit: limits.find(|limit| Some(limit.resource) == resource),
            runs: found.runs,
            complete_runs: found.complete_runs,
            corrupt_runs: found.corrupt_runs,
            protocol_runs: found.protocol_runs,
            case: cell.case.clone(),
            scheme: scenario.security.scheme.clone(),
            mode: scenario.coding.mode,
            strategy: scenario.coding.strategy_name(),
            generation_size: (scenario.gossipsub.as_ref())
                .map_or(scenario.coding.generation_size, |gossipsub| gossipsub.chunks),
            batch: scenario.security.batch,
            coefficient_bits: scenario.coding.coefficient_bits,
            field: scenario.coding.field,
            caveat: cell.scheme_caveat.clone(),
            note: cell.scheme_note.clone(),
        }
    }
}
