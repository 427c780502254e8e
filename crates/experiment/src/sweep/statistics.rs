//! Means with Student-t confidence intervals, to the same bits on every machine.

use std::{collections::BTreeMap, f64::consts::FRAC_PI_2};

/// A mean over runs.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The runs that had a value.
    pub count: u32,
    /// Their mean.
    pub mean: f64,
    /// The low and high end of the mean's 95% confidence interval, which takes two runs.
    pub ci95: Option<(f64, f64)>,
}

impl Estimate {
    /// Whether its interval lies to one side of 0. Of a difference, this says that it is one.
    pub fn excludes_zero(&self) -> bool {
        self.ci95.is_some_and(|(low, high)| low > 0.0 || high < 0.0)
    }

    /// The mean of `values`, if there are any.
    pub(super) fn of(values: impl IntoIterator<Item = f64>, table: &mut StudentT) -> Option<Self> {
        let mut sample = Sample::default();
        values.into_iter().for_each(|value| sample.add(value));
        sample.estimate(table)
    }
}

/// Welford's running mean and sum of squared deviations.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    count: u32,
    mean: f64,
    squares: f64,
}

/// Critical values by degrees of freedom, each worked out once.
#[derive(Debug, Default)]
pub(super) struct StudentT(BTreeMap<u32, f64>);

impl Sample {
    pub(super) fn add(&mut self, value: f64) {
        self.count += 1;
        let deviation = value - self.mean;
        self.mean += deviation / f64::from(self.count);
        self.squares += deviation * (value - self.mean);
    }

    pub(super) fn estimate(&self, table: &mut StudentT) -> Option<Estimate> {
        let freedom = self.count.checked_sub(1)?;
        let ci95 = (freedom > 0).then(|| {
            let t = *table.0.entry(freedom).or_insert_with(|| critical_value(freedom));
            let margin = t * libm::sqrt(self.squares / f64::from(freedom) / f64::from(self.count));
            (self.mean - margin, self.mean + margin)
        });
        Some(Estimate { count: self.count, mean: self.mean, ci95 })
    }
}

/// The t for which P(|T| < t) = 0.95, by bisection on the angle atan(t / sqrt(freedom)).
fn critical_value(freedom: u32) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..64 {
        let middle = (low + high) / 2.0;
        if central_probability(middle, freedom) < 0.95 { low = middle } else { high = middle }
    }
    libm::sqrt(f64::from(freedom)) * libm::tan(high)
}

/// P(|T| < t) at that angle. For whole degrees of freedom it is a finite series in the cosine.
fn central_probability(angle: f64, freedom: u32) -> f64 {
    let (sin, cos) = libm::sincos(angle);
    let odd = freedom % 2 == 1;
    let (mut term, mut sum) = (if odd { cos } else { 1.0 }, 0.0);
    for k in (2 + freedom % 2..=freedom).step_by(2) {
        sum += term;
        term *= cos * cos * f64::from(k - 1) / f64::from(k);
    }
    if odd { (angle + sin * sum) / FRAC_PI_2 } else { sin * sum }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_match_the_published_table() {
        let table = [
            (1, 12.706205),
            (2, 4.302653),
            (3, 3.182446),
            (4, 2.776445),
            (9, 2.262157),
            (30, 2.042272),
            (999, 1.962341),
            (100_000, 1.959988),
        ];
        for (freedom, t) in table {
            assert!((critical_value(freedom) - t).abs() < 1e-6, "{freedom} degrees of freedom");
        }
    }

    #[test]
    fn one_run_has_no_interval_and_equal_runs_an_empty_one() {
        let (mut sample, mut table) = (Sample::default(), StudentT::default());
        assert_eq!(sample.estimate(&mut table), None);
        sample.add(0.1);
        assert_eq!(sample.estimate(&mut table).unwrap().ci95, None);
        sample.add(0.1);
        sample.add(0.1);
        assert_eq!(sample.estimate(&mut table).unwrap().ci95, Some((0.1, 0.1)));
    }
}
