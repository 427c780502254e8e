//! Times work on the calling thread, and sums samples up.

use std::hint::black_box;

use morpho_coding::Meter;
use morpho_curve::Clock;

/// Quick work is repeated for this many microseconds in each sample.
const SAMPLE_US: f64 = 5000.0;

/// The mean microseconds of `work`, its counts, and its last result.
pub(super) fn time<T>(mut work: impl FnMut(&mut Meter) -> T) -> (f64, Meter, T) {
    let (start, mut meter, mut calls) = (Clock::best().now(), Meter::new(), 0.0);
    loop {
        meter.clear();
        let result = black_box(work(&mut meter));
        calls += 1.0;
        let elapsed_us = Clock::best().since(start).as_secs_f64() * 1e6;
        if elapsed_us >= SAMPLE_US {
            return (elapsed_us / calls, meter, result);
        }
    }
}

/// The microseconds of work that can be done only once, and its result.
pub(super) fn time_once<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Clock::best().now();
    let result = black_box(work());
    (Clock::best().since(start).as_secs_f64() * 1e6, result)
}

pub(super) fn median(times: &[f64]) -> f64 {
    let mut times = times.to_vec();
    times.sort_by(f64::total_cmp);
    rounded((times[times.len() / 2] + times[(times.len() - 1) / 2]) / 2.0)
}

pub(super) fn rounded(us: f64) -> f64 {
    (us * 1000.0).round() / 1000.0
}
