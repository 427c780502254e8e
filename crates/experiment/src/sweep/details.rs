//! What a cell's figures need beyond the metrics of its tables.

use std::collections::BTreeMap;

use super::{
    metrics::METRICS,
    statistics::{Estimate, Sample, StudentT},
};
use crate::{
    Outcome, RunResult,
    breakdown::{Breakdown, thinned},
};

const MOST_ARRIVALS: usize = 100;

/// What a cell's figures need beyond the metrics of its tables.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Details {
    /// Means over the runs that have a result, with their arrivals pooled.
    pub breakdown: Breakdown,
    /// Each metric of decoding time, over the runs that were not corrupt.
    pub times: BTreeMap<&'static str, Estimate>,
}

impl Details {
    /// Whether [`Self::times`] is the place to look for a metric.
    pub fn is_time(metric: &str) -> bool {
        metric.starts_with("decode_time")
    }
}

/// Sums over a cell's runs.
#[derive(Default)]
pub(super) struct Tally {
    runs: f64,
    /// An arrival here has its own share, and not that so far.
    sums: Breakdown,
    times: BTreeMap<&'static str, Sample>,
}

impl Tally {
    pub(super) fn add(&mut self, result: &RunResult) {
        let (run, sums) = (Breakdown::of(result), &mut self.sums);
        self.runs += 1.0;
        let mut before = 0.0;
        for (time, share) in run.arrivals {
            sums.arrivals.push((time, share - std::mem::replace(&mut before, share)));
        }
        for (sums, parts) in [(&mut sums.bytes, run.bytes), (&mut sums.cpu_s, run.cpu_s)] {
            parts.into_iter().for_each(|(name, part)| *sums.entry(name).or_default() += part);
        }
        sums.attacker_share += run.attacker_share;
        for metric in METRICS.iter().filter(|metric| Details::is_time(metric.name)) {
            if let Some(time) = metric.of(result).filter(|_| result.outcome != Outcome::Corrupt) {
                self.times.entry(metric.name).or_default().add(time);
            }
        }
    }

    pub(super) fn finish(self, student: &mut StudentT) -> Details {
        let (runs, mut means) = (self.runs.max(1.0), self.sums);
        means.arrivals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut so_far = 0.0;
        for (_, share) in &mut means.arrivals {
            so_far += *share;
            *share = (so_far / runs).min(1.0);
        }
        means.arrivals = thinned(means.arrivals, MOST_ARRIVALS);
        let sums = means.bytes.values_mut().chain(means.cpu_s.values_mut());
        sums.chain([&mut means.attacker_share]).for_each(|sum| *sum /= runs);
        let times =
            self.times.into_iter().filter_map(|(name, it)| Some((name, it.estimate(student)?)));
        Details { breakdown: means, times: times.collect() }
    }
}
