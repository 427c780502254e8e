//! The search's runs: each is made once, saved, and kept as a score.

use std::collections::{BTreeMap, BTreeSet};

use morpho_schemes::Registry;
use serde_json::json;

use super::{
    folder::AdviceFolder,
    space::{Candidate, Space, apply},
};
use crate::{
    Error, Options, Outcome, RunResult, ScenarioFile,
    result::SinkResult,
    simulate,
    sweep::{Finished, Progress, finish, in_parallel},
};

/// What the search keeps of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Trial {
    /// The goodput if it completed. Otherwise from -1 to 0, by how far it came, so that the
    /// search has a direction while nothing finishes.
    pub score: f64,
    pub bound_bps: f64,
    pub cpu_s: f64,
    pub is_corrupt: bool,
}

impl Trial {
    const FAILED: Self = Self { score: -1.0, bound_bps: 0.0, cpu_s: 0.0, is_corrupt: false };

    fn of(result: &RunResult) -> Self {
        let reached = |sink: &SinkResult| {
            let rank = sink.stalled.map_or(1.0, |it| sink.mean_rank / it.needed.max(1) as f64);
            let decoded = sink.generations_decoded as f64 / result.generations.max(1) as f64;
            (rank.min(1.0) + decoded) / 2.0
        };
        let sinks = result.counted_sinks().count().max(1) as f64;
        Self {
            score: match result.outcome {
                Outcome::Complete => result.goodput_bps,
                _ => result.counted_sinks().map(reached).sum::<f64>() / sinks - 1.0,
            },
            bound_bps: result.bound_bps.unwrap_or_default(),
            cpu_s: result.nodes.iter().map(|node| node.cpu_s).sum(),
            is_corrupt: result.outcome == Outcome::Corrupt,
        }
    }
}

/// How one attempt ended.
enum Attempt {
    Made(Trial),
    Kept(Trial),
    Refused(Error),
    Failed(String),
}

/// What every run needs, and threads share.
#[derive(Clone, Copy)]
pub(super) struct Runner<'a> {
    pub file: &'a ScenarioFile,
    pub registry: &'a Registry,
    pub space: &'a Space,
    pub folder: &'a AdviceFolder,
    pub first_seed: u64,
    pub jobs: usize,
}

impl Runner<'_> {
    fn attempt(&self, candidate: Candidate, seed: usize) -> Result<Attempt, Error> {
        let mut settings = self.space.settings(candidate);
        settings.push(("seed", json!(self.first_seed.wrapping_add(seed as u64))));
        settings.push(("security.crypto", json!("model")));
        // The scenario itself is sound, so a mistake now is one that these settings bring.
        let prepared = match apply(self.file, &settings)?.prepare_with(self.registry) {
            Ok(prepared) => prepared,
            Err(refusal) => return Ok(Attempt::Refused(refusal)),
        };
        let id = AdviceFolder::run_id(&prepared);
        if let Some(result) = self.folder.load(&id, &prepared) {
            return Ok(Attempt::Kept(Trial::of(&result)));
        }
        Ok(match finish(&id, || simulate::simulate(&prepared, &Options::default(), &mut |_| ())) {
            Finished::Ran(result) => {
                self.folder.save(&id, &result)?;
                Attempt::Made(Trial::of(&result))
            }
            Finished::Skipped(reason) => Attempt::Refused(Error::bad_input(reason)),
            Finished::Failed(reason) => Attempt::Failed(reason),
        })
    }
}

/// All runs so far. Nothing here depends on the order in which they end.
pub(super) struct Trials<'a> {
    runner: Runner<'a>,
    /// By candidate, and then by seed.
    made: BTreeMap<Candidate, Vec<Trial>>,
    refused: BTreeSet<Candidate>,
    /// The candidates that ran, in the order in which they were first asked for.
    pub order: Vec<Candidate>,
    pub first_refusal: Option<Error>,
    pub first_failure: Option<String>,
    /// Runs that were saved already, and runs that Morpho could not make.
    pub kept: usize,
    pub failed: usize,
}

impl<'a> Trials<'a> {
    pub(super) fn new(runner: Runner<'a>) -> Self {
        Self {
            runner,
            made: BTreeMap::new(),
            refused: BTreeSet::new(),
            order: Vec::new(),
            first_refusal: None,
            first_failure: None,
            kept: 0,
            failed: 0,
        }
    }

    /// A candidate's runs, from the first seed on.
    pub(super) fn of(&self, candidate: Candidate) -> &[Trial] {
        self.made.get(&candidate).map_or(&[], Vec::as_slice)
    }

    pub(super) fn count(&self) -> usize {
        self.made.values().map(Vec::len).sum()
    }

    /// The schemes under which a sink has decoded wrong bytes, whatever they declare.
    pub(super) fn broken_schemes(&self) -> BTreeSet<&'static str> {
        let corrupt = self.made.iter().filter(|(_, runs)| runs.iter().any(|run| run.is_corrupt));
        corrupt.map(|(candidate, _)| candidate.scheme).collect()
    }

    /// Of each list, runs the first candidate that is not refused, on the first seed.
    pub(super) fn first_accepted(
        &mut self,
        lists: &[Vec<Candidate>],
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Vec<Candidate>, Error> {
        loop {
            let first = |list: &Vec<_>| list.iter().copied().find(|it| !self.refused.contains(it));
            let mut seen = BTreeSet::new();
            let heads = lists.iter().filter_map(first).filter(|head| seen.insert(*head));
            let heads = Vec::from_iter(heads);
            if heads.iter().all(|head| self.made.contains_key(head)) {
                return Ok(heads);
            }
            self.run(&heads, 1, progress)?;
        }
    }

    /// Makes the runs that these distinct candidates lack of the first so many `seeds`.
    pub(super) fn run(
        &mut self,
        candidates: &[Candidate],
        seeds: usize,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<(), Error> {
        let lacking = |&it: &Candidate| (self.of(it).len()..seeds).map(move |seed| (it, seed));
        let open = Vec::from_iter(candidates.iter().flat_map(lacking));
        let mut state = Progress { total: open.len(), ..Progress::default() };
        progress(state);
        let (runner, mut ended) = (self.runner, BTreeMap::new());
        let work = |job: usize| Ok((job, runner.attempt(open[job].0, open[job].1)?));
        in_parallel(open.len(), runner.jobs, work, |(job, attempt)| {
            ended.insert(job, attempt);
            state.done += 1;
            progress(state);
        })?;
        for ((candidate, seed), attempt) in open.into_iter().zip(ended.into_values()) {
            self.record(candidate, seed, attempt);
        }
        Ok(())
    }

    fn record(&mut self, candidate: Candidate, seed: usize, attempt: Attempt) {
        let trial = match attempt {
            Attempt::Made(trial) => trial,
            Attempt::Kept(trial) => {
                self.kept += 1;
                trial
            }
            Attempt::Refused(refusal) if seed == 0 => {
                self.first_refusal.get_or_insert(refusal);
                self.refused.insert(candidate);
                return;
            }
            // Another seed can draw another graph, which these settings do not fit.
            Attempt::Refused(_) => Trial::FAILED,
            Attempt::Failed(reason) => {
                self.failed += 1;
                self.first_failure.get_or_insert(reason);
                Trial::FAILED
            }
        };
        if seed == 0 {
            self.order.push(candidate);
        }
        self.made.entry(candidate).or_default().push(trial);
    }
}
