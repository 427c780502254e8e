//! Successive halving: each round tunes fewer designs more finely, and the last adds seeds.
//!
//! A design is a mode with a strategy. Its candidate is the best that it has had so far.

use std::{cmp::Ordering, collections::BTreeSet};

use super::{
    space::{Candidate, RECODE, Space},
    trials::{Trial, Trials},
};
use crate::{Error, sweep::Progress};

/// The seeds that a search may use, counting up from the scenario's.
pub(super) const SEEDS: usize = 6;
/// How many candidates run on how many seeds, as the field narrows.
const RACE: [(usize, usize); 3] = [(12, 2), (8, 3), (5, SEEDS)];
/// Scores that a second seed moves by less than this share need no third.
const NOISE: f64 = 0.01;

const SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];
const LARGEST_SIZE: u32 = 1024;
const BATCHES: [u32; 5] = [2, 8, 16, 64, 256];
const LARGEST_BATCH: u32 = 4096;
const BITS: [u32; 4] = [2, 4, 8, 16];
/// The most times that all settings of a design are stepped from where they stand.
const PASSES: usize = 3;

/// What a search found.
pub(super) struct Finalists {
    pub safe: Vec<Candidate>,
    /// The best without signatures and, if the scenario has attackers, the same without those.
    pub unsigned: Vec<Candidate>,
    /// Whether the seed changes how the best compare.
    pub is_noisy: bool,
}

pub(super) struct Search<'a, 'b> {
    space: &'a Space,
    trials: &'b mut Trials<'a>,
    report: &'b mut dyn FnMut(&'static str, Progress),
    round: &'static str,
    /// The schemes that run at all, from the most promising down.
    schemes: Vec<&'static str>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub(super) fn run(
        space: &'a Space,
        trials: &'b mut Trials<'a>,
        report: &'b mut dyn FnMut(&'static str, Progress),
    ) -> Result<Finalists, Error> {
        let mut search = Self { space, trials, report, round: "", schemes: Vec::new() };
        search.round = "trying every scheme";
        let orders = search.rank_schemes()?;

        search.round = "trying every mode and strategy";
        let designs = search.designs(&orders)?;

        search.round = "tuning the better half";
        let designs = search.keep(designs.len().div_ceil(2).max(4), 0.4, designs);
        let designs =
            search.improve(designs, |search, it| search.sizes(it, [it.size / 4, it.size * 4]))?;

        search.round = "tuning the best four";
        let designs = search.keep(4, 0.7, designs);
        let designs = search.improve(designs, |search, it| search.sizes(it, steps(it.size)))?;
        let designs = search.improve(designs, |search, it| search.rivals(it, true))?;

        search.round = "tuning the best two";
        let designs = search.keep(2, 0.8, designs);
        search.polish(designs)?;

        search.round = "racing on more seeds";
        let (safe, is_noisy) = search.race()?;

        search.round = "tuning without signatures";
        let unsigned = search.unsigned(&safe)?;
        Ok(Finalists { safe, unsigned, is_noisy })
    }

    fn first_accepted(&mut self, lists: &[Vec<Candidate>]) -> Result<Vec<Candidate>, Error> {
        self.trials.first_accepted(lists, &mut |state| (self.report)(self.round, state))
    }

    /// The mean of a figure over a candidate's first so many runs.
    fn mean(&self, candidate: Candidate, seeds: usize, figure: fn(&Trial) -> f64) -> f64 {
        self.trials.of(candidate).iter().take(seeds).map(figure).sum::<f64>() / seeds as f64
    }

    fn score(&self, candidate: Candidate) -> f64 {
        self.mean(candidate, 1, |trial| trial.score)
    }

    /// What two candidates share if the settings in which they differ changed nothing.
    fn outcome(&self, candidate: Candidate) -> (&'static str, &'static str, u64) {
        (candidate.scheme, candidate.strategy, self.score(candidate).to_bits())
    }

    /// The higher score first, and of equal ones that with less CPU time.
    fn compare(&self, one: Candidate, other: Candidate, seeds: usize) -> Ordering {
        let [scores, times] = [|it: &Trial| it.score, |it: &Trial| it.cpu_s]
            .map(|figure| [one, other].map(|candidate| self.mean(candidate, seeds, figure)));
        scores[1].total_cmp(&scores[0]).then(times[0].total_cmp(&times[1]))
    }

    /// From the best down, without those under a scheme that has let wrong bytes through.
    fn ranked(&self, mut candidates: Vec<Candidate>, seeds: usize) -> Vec<Candidate> {
        let broken = self.trials.broken_schemes();
        candidates.retain(|it| !broken.contains(it.scheme) || *it == it.unsigned());
        candidates.sort_by(|&one, &other| self.compare(one, other, seeds));
        candidates
    }

    /// The best so many, less those that finish below this share of the best one's goodput.
    fn keep(&self, count: usize, share: f64, candidates: Vec<Candidate>) -> Vec<Candidate> {
        let mut kept = self.ranked(candidates, 1);
        // Modes often come to the same, and would fill every place.
        let mut seen = BTreeSet::new();
        kept.retain(|&it| self.score(it) <= 0.0 || seen.insert(self.outcome(it)));
        kept.truncate(count);
        let least = kept.first().map_or(0.0, |&best| share * self.score(best));
        // One that did not finish may only have been unlucky.
        kept.retain(|&it| self.score(it) <= 0.0 || self.score(it) >= least);
        kept
    }

    /// Runs each scheme once, under the first design that takes it. Gives the orders in which
    /// the other designs should try them.
    fn rank_schemes(&mut self) -> Result<Vec<Vec<&'static str>>, Error> {
        let space = self.space;
        let starts = |scheme| {
            let of = |strategy| space.modes.iter().map(move |mode| (*mode, strategy));
            let designs = space.strategies.iter().copied().flat_map(of);
            designs.flat_map(|(mode, strategy)| space.starts(scheme, mode, strategy)).collect()
        };
        let lists = Vec::from_iter(space.schemes.iter().map(|info| starts(info.name)));
        let accepted = self.first_accepted(&lists)?;
        let by_score = self.ranked(accepted, 1);
        // The bound knows nothing of latency, but nothing of luck either.
        let mut by_bound = by_score.clone();
        let bound = |it: &Candidate| self.mean(*it, 1, |trial| trial.bound_bps);
        by_bound.sort_by(|one, other| bound(other).total_cmp(&bound(one)));
        let finished = by_score.iter().filter(|&&it| self.score(it) > 0.0).count();
        let is_telling = 2 * finished > by_score.len();
        let [by_score, by_bound] =
            [by_score, by_bound].map(|order| Vec::from_iter(order.iter().map(|it| it.scheme)));
        let [first, second] = if is_telling { [by_score, by_bound] } else { [by_bound, by_score] };
        let alternating = first.iter().zip(&second).flat_map(|(one, other)| [*one, *other]);
        let mut seen = BTreeSet::new();
        self.schemes = alternating.filter(|it| seen.insert(*it)).collect();
        // The bound knows nothing of attackers either, so it never picks a design's only scheme.
        Ok(if is_telling { vec![first] } else { vec![first, second] })
    }

    /// Runs each design under the first scheme of each order that it takes, and the scenario as written.
    fn designs(&mut self, orders: &[Vec<&'static str>]) -> Result<Vec<Candidate>, Error> {
        let space = self.space;
        // Routing does not show what a scheme lets relays mix, so recoding tries each kind.
        let mut kinds = Vec::<Vec<&'static str>>::new();
        for &scheme in &orders[0] {
            match kinds.iter_mut().find(|known| space.kind(known[0]) == space.kind(scheme)) {
                Some(known) => known.push(scheme),
                None => kinds.push(vec![scheme]),
            }
        }
        let mut lists = Vec::new();
        for strategy in &space.strategies {
            for mode in &space.modes {
                let orders = orders.iter().chain(kinds.iter().filter(|_| *mode == RECODE));
                let starts = |scheme: &&'static str| space.starts(scheme, mode, strategy);
                lists.extend(orders.map(|order| order.iter().flat_map(starts).collect()));
            }
        }
        lists.extend(space.own.map(|own| vec![space.normal(own)]));
        self.first_accepted(&lists)?;
        let mut designs = self.ranked(self.trials.order.clone(), 1);
        let mut seen = BTreeSet::new();
        designs.retain(|it| seen.insert((it.mode, it.strategy)));
        Ok(designs)
    }

    /// Replaces each design's candidate by the best of it and its variants. Each variant is a
    /// list, of which the first that is accepted counts.
    fn improve(
        &mut self,
        designs: Vec<Candidate>,
        variants: impl Fn(&Self, Candidate) -> Vec<Vec<Candidate>>,
    ) -> Result<Vec<Candidate>, Error> {
        let lists = Vec::from_iter(designs.iter().flat_map(|&design| variants(self, design)));
        let accepted = self.first_accepted(&lists)?;
        let best = |design: Candidate| {
            let is_its = |it: &Candidate| (it.mode, it.strategy) == (design.mode, design.strategy);
            let field = [design].into_iter().chain(accepted.iter().copied().filter(is_its));
            self.ranked(field.collect(), 1).first().copied()
        };
        Ok(designs.into_iter().filter_map(best).collect())
    }

    fn vary(&self, variants: impl Iterator<Item = Candidate>) -> Vec<Vec<Candidate>> {
        variants.map(|it| vec![self.space.normal(it)]).collect()
    }

    fn sizes(&self, it: Candidate, sizes: impl IntoIterator<Item = u32>) -> Vec<Vec<Candidate>> {
        let sizes = sizes.into_iter().filter(|size| (1..=LARGEST_SIZE).contains(size));
        self.vary(sizes.map(|size| Candidate { size, ..it }))
    }

    fn batches(&self, it: Candidate, sizes: impl IntoIterator<Item = u32>) -> Vec<Vec<Candidate>> {
        let sizes = sizes.into_iter().filter(|size| (1..=LARGEST_BATCH).contains(size));
        self.vary(sizes.map(|batch| Candidate { batch, ..it }))
    }

    fn coefficients(&self, it: Candidate) -> Vec<Vec<Candidate>> {
        let widths = BITS.into_iter().chain([1].into_iter().filter(|_| it.bits == 2));
        let other_field = Candidate { gf256: !it.gf256, ..it };
        self.vary(widths.map(|bits| Candidate { bits, ..it }).chain([other_field]))
    }

    /// A candidate under the three most promising schemes of its own scheme's family. Those of
    /// another family, or that mix sources, gain from other settings, so `all_kinds` adds the best
    /// of each.
    fn rivals(&self, it: Candidate, all_kinds: bool) -> Vec<Vec<Candidate>> {
        let (space, ranked) = (self.space, || self.schemes.iter().copied());
        let family = |scheme| space.kind(scheme).map(|(family, _)| family);
        let mut rivals =
            Vec::from_iter(ranked().filter(|&other| family(other) == family(it.scheme)).take(3));
        for other in ranked().filter(|_| all_kinds) {
            if rivals.iter().all(|rival| space.kind(rival) != space.kind(other)) {
                rivals.push(other);
            }
        }
        rivals.into_iter().map(|rival| space.under(it, rival)).collect()
    }

    /// Tries each setting over its whole range, as goodput is not smooth in any, and then steps
    /// from the best until nothing gains.
    fn polish(&mut self, mut designs: Vec<Candidate>) -> Result<(), Error> {
        designs = self.improve(designs, |search, it| search.sizes(it, SIZES))?;
        designs = self.improve(designs, |search, it| search.rivals(it, true))?;
        designs = self.improve(designs, |search, it| search.batches(it, BATCHES))?;
        designs = self.improve(designs, Self::coefficients)?;
        for _ in 0..PASSES {
            let before = self.keep(2, 0.95, designs);
            designs =
                self.improve(before.clone(), |search, it| search.sizes(it, steps(it.size)))?;
            designs = self.improve(designs, |search, it| search.batches(it, steps(it.batch)))?;
            designs = self.improve(designs, |search, it| search.rivals(it, false))?;
            if designs == before {
                break;
            }
        }
        Ok(())
    }

    /// The finalists, and whether seeds matter to their order.
    fn race(&mut self) -> Result<(Vec<Candidate>, bool), Error> {
        let mut all = self.ranked(self.trials.order.clone(), 1);
        let mut seen = BTreeSet::new();
        all.retain(|&it| seen.insert(self.outcome(it)));

        let mut field = all.clone();
        let is_noisy = self.is_noisy(&all[..all.len().min(3)])?;
        for (count, seeds) in RACE.into_iter().filter(|_| is_noisy) {
            field.truncate(count);
            self.trials.run(&field, seeds, &mut |state| (self.report)(self.round, state))?;
            field = self.ranked(field, seeds);
        }
        if !is_noisy {
            // Their order is settled, so the best's near twins would add nothing.
            let mut seen = BTreeSet::new();
            field.retain(|it| seen.insert((it.scheme, it.mode, it.strategy, it.size)));
        }
        let mut finalists =
            Vec::from_iter(field.iter().copied().take(if is_noisy { 3 } else { 2 }));
        // Runners-up that differ only in a number tell a reader little.
        let aspects: [fn(Candidate) -> _; 2] =
            [|it| (it.strategy, it.recodes()), |it| (it.scheme, true)];
        field.extend(self.ranked(all, 1));
        for aspect in aspects {
            let is_new =
                |it: &Candidate| finalists.iter().all(|known| aspect(*known) != aspect(*it));
            finalists.extend(field.iter().copied().filter(|&it| self.score(it) > 0.0).find(is_new));
        }
        Ok((finalists, is_noisy))
    }

    /// Whether a second seed moves any of these candidates.
    fn is_noisy(&mut self, best: &[Candidate]) -> Result<bool, Error> {
        self.trials.run(best, 2, &mut |state| (self.report)(self.round, state))?;
        let moves = |&it: &Candidate| {
            let (first, both) = (self.score(it), self.mean(it, 2, |trial| trial.score));
            first <= 0.0 || 2.0 * (both - first).abs() > NOISE * first
        };
        Ok(best.iter().any(moves))
    }

    /// Tunes the finalists' designs without signatures, so that the price of safety is not
    /// understated by settings that suit a scheme.
    fn unsigned(&mut self, safe: &[Candidate]) -> Result<Vec<Candidate>, Error> {
        let space = self.space;
        let lists = |calm: bool| {
            let bare = safe.iter().map(|it| Candidate { calm, ..it.unsigned() });
            Vec::from_iter(bare.map(|it| space.under(it, it.scheme)))
        };
        let mut field = self.first_accepted(&lists(false))?;
        if space.has_attacks && field.iter().all(|&it| self.score(it) <= 0.0) {
            field = self.first_accepted(&lists(true))?;
        }
        let mut best = self.keep(1, 0.0, field);
        best = self.improve(best, |search, it| search.sizes(it, steps(it.size)))?;
        let calms = if space.has_attacks { &[false, true][..] } else { &[false] };
        Ok(best.iter().flat_map(|it| calms.iter().map(|&calm| Candidate { calm, ..*it })).collect())
    }
}

fn steps(value: u32) -> [u32; 2] {
    [value / 2, value * 2]
}
