//! Searches, confirms the finalists on fresh seeds, and saves the answer.

use std::{collections::BTreeSet, path::Path};

use morpho_schemes::Registry;
use serde_json::json;

use super::{
    answer::{Advice, Choice, FORMAT},
    best,
    folder::AdviceFolder,
    search::{self, Finalists, Search},
    space::{Candidate, Space, apply},
    trials::{Runner, Trials},
};
use crate::{
    Error, ErrorKind, ScenarioFile, files,
    sweep::{Plan, Progress, Shard, Summary, SweepFolder},
};

/// The finalists' seeds where the search found that seeds matter little, and where they matter.
const STEADY_SEEDS: u32 = 3;
const NOISY_SEEDS: u32 = 6;

/// How to look for advice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Adviser {
    /// Runs to make at a time, which changes no result.
    pub jobs: usize,
    /// The finalists' fresh seeds. By default 3, or 6 if the search finds that seeds matter.
    pub seeds: Option<u32>,
    /// Whether to make saved runs again, and to replace other advice or a sweep in the folder.
    pub force: bool,
}

/// Where the work stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// What is being done, such as `trying every scheme`.
    pub task: &'static str,
    /// The runs of its present step. Its `kept` are of all stages so far, once the search is over.
    pub progress: Progress,
}

impl Adviser {
    /// Finds the best safe settings for a scenario, among those that it does not override.
    ///
    /// Every run is saved in `folder` as it ends, and not made again by a later call. The folder
    /// also gets `advice.json`, `best.toml`, and the finalists' sweep, which is returned too.
    pub fn advise(
        &self,
        file: &ScenarioFile,
        registry: &Registry,
        folder: &Path,
        report: &mut dyn FnMut(Stage),
    ) -> Result<(Advice, SweepFolder), Error> {
        let prepared = file.prepare_with(registry)?;
        let space = &Space::new(file, &prepared, registry)?;
        let claimed = AdviceFolder::claim(folder, &prepared, space, self.force)?;
        let (first_seed, jobs) = (prepared.scenario().seed, self.jobs);
        let mut trials =
            Trials::new(Runner { file, registry, space, folder: &claimed, first_seed, jobs });
        let mut report = |task, progress| report(Stage { task, progress });
        let finalists = Search::run(space, &mut trials, &mut report)?;
        let Finalists { safe, unsigned, is_noisy } = &finalists;
        let Some(&first_tried) = trials.order.first() else {
            let cause = trials.first_refusal.as_ref().map_or("there is none", Error::cause);
            let cause = format!("no safe scheme can run this scenario: {cause}");
            claimed.withdraw()?;
            return Err(Error::new(ErrorKind::Unsupported, cause));
        };

        // Even if every scheme has failed, one runs, so that the folder shows how.
        let safe = if safe.is_empty() { &[first_tried][..] } else { safe };
        let candidates = [safe, unsigned].concat();
        let seeds = self.seeds.unwrap_or(if *is_noisy { NOISY_SEEDS } else { STEADY_SEEDS });
        let fresh_seed = first_seed.wrapping_add(search::SEEDS as u64);
        let fresh = vec![("seed", json!(fresh_seed)), ("security.crypto", json!("model"))];
        let cases = candidates.iter().map(|&it| (space.name(it), space.settings(it)));
        let plan = Plan::of_cases(&apply(file, &fresh)?, registry, cases, seeds)?;
        let sweep = plan.start(folder, false)?;
        let made = sweep.run(registry, Shard::WHOLE, jobs, &mut |mut state| {
            state.kept += trials.kept;
            report("confirming on fresh seeds", state);
        })?;

        let summary = sweep.write_tables()?;
        let mut advice = Advice {
            format: FORMAT,
            version: crate::VERSION.into(),
            is_aggregate: prepared.scenario().aggregate.is_some(),
            searched: space.keys.iter().map(|&key| key.into()).collect(),
            runs: trials.count() + summary.manifest.run_count(),
            first_seed: fresh_seed,
            seeds,
            ..Advice::default()
        };
        let verdict = Verdict { space, candidates: &candidates, sweep: &sweep, summary: &summary };
        let winner = verdict.fill(&mut advice, trials.broken_schemes());
        if trials.failed + made.failed > 0 {
            let first = trials.first_failure.map(|why| format!(" ({why})")).unwrap_or_default();
            let count = trials.failed + made.failed;
            advice.warnings.push(format!("Morpho could not make {count} of the runs{first}"));
        }

        let best = folder.join(Advice::BEST);
        match winner {
            Some(winner) => {
                let winner = apply(file, &space.settings(winner))?.prepare_with(registry)?;
                best::save(&best, winner.scenario())?;
            }
            None => best::ensure_unedited(&best).and_then(|()| files::delete(&best))?,
        }
        files::write_json(&folder.join(Advice::FILE), &advice)?;
        Ok((advice, sweep))
    }
}

/// The finalists, in the order of their sweep's cells.
struct Verdict<'a> {
    space: &'a Space,
    candidates: &'a [Candidate],
    sweep: &'a SweepFolder,
    summary: &'a Summary,
}

impl Verdict<'_> {
    /// Says what the fresh seeds showed, and gives the winner.
    fn fill(&self, advice: &mut Advice, mut broken: BTreeSet<&'static str>) -> Option<Candidate> {
        let (candidates, cells) = (self.candidates, &self.summary.cells);
        let is_unsigned = |&index: &usize| candidates[index] == candidates[index].unsigned();
        let (unsigned, mut safe): (Vec<_>, Vec<_>) = (0..candidates.len()).partition(is_unsigned);
        let corrupt = safe.iter().filter(|&&index| cells[index].corrupt_runs > 0);
        broken.extend(corrupt.map(|&index| candidates[index].scheme));
        broken.retain(|scheme| self.space.schemes.iter().any(|info| info.name == *scheme));

        safe.retain(|&index| !broken.contains(candidates[index].scheme));
        let stall = safe.iter().find_map(|&index| {
            let case = &self.summary.manifest.cells[index].case;
            Some(format!("under the closest ({case}), {}", cells[index].reason.as_ref()?))
        });
        safe.retain(|&index| cells[index].complete_runs > 0);
        let goodput = |index: usize| cells[index].estimate("goodput_bps").map_or(0.0, |it| it.mean);
        safe.sort_by(|&one, &other| goodput(other).total_cmp(&goodput(one)));

        let winner = safe.first().copied();
        let choice = |index: usize| {
            let set = self.space.settings(candidates[index]).into_iter();
            let set = set.map(|(key, value)| (key.into(), value)).collect();
            let winner = winner.filter(|&winner| winner != index).map(|winner| &cells[winner]);
            Choice::new((self.sweep, self.summary), index, set, winner)
        };
        advice.choices = safe.into_iter().map(choice).collect();
        let baseline = |calm| unsigned.iter().copied().find(|&it| candidates[it].calm == calm);
        advice.unsigned = baseline(false).map(choice);
        advice.unsigned_without_attackers = baseline(true).map(choice);
        let both = advice.choices.first().zip(advice.yardstick());
        let both = both.filter(|(_, bare)| bare.goodput_bps > 0.0);
        advice.price_of_safety = both.map(|(best, bare)| 1.0 - best.goodput_bps / bare.goodput_bps);

        advice.warnings.extend(
            broken.iter().map(|scheme| {
                format!("{scheme} is left out, as a sink decoded wrong bytes under it")
            }),
        );
        match winner {
            Some(winner) => advice.warnings.extend(cells[winner].warnings.iter().cloned()),
            None => advice.reason = stall.or(Some("every scheme let wrong bytes through".into())),
        }
        winner.map(|winner| candidates[winner])
    }
}
