//! How much of its core a thread has at the moment.
//!
//! A core that shares its circuits with another program's, as in most virtual machines, takes up
//! to two thirds longer while that one works, and CPU clocks count the longer time. The core's
//! clock rate is left out: where AVX-512 lowers that, it is part of the work's price.

use std::hint::black_box;
use std::time::Duration;

use crate::clock::elapsed_time;

/// The time of some pairing arithmetic at a fixed clock rate, or zero if no clock can tell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pace(Duration);

/// Of three tries, one is neither cold nor interrupted.
fn least_time(mut work: impl FnMut()) -> Duration {
    let try_once = |_| {
        let start = elapsed_time();
        work();
        elapsed_time().saturating_sub(start)
    };
    (0..3).map(try_once).min().unwrap_or_default()
}

impl Pace {
    /// That of the calling thread's core, which takes about 20 µs to read.
    pub fn now() -> Self {
        let mut element = blst::blst_fp12::default();
        let products = least_time(|| (0..2).for_each(|_| element = black_box(element * element)));
        // Each step waits for the last, so this follows the clock rate and not the neighbour.
        let step = |word: u64, _| word.wrapping_mul(word).wrapping_add(1);
        let chain = least_time(|| _ = black_box((0..1500).fold(black_box(1), step)));
        Self::of(products, chain)
    }

    fn of(products: Duration, chain: Duration) -> Self {
        let nanos = (products.as_nanos() * 2000).checked_div(chain.as_nanos());
        Self(Duration::from_nanos(nanos.unwrap_or(0) as u64))
    }

    /// That of a core which has its circuits to itself: the first twentieth of many readings.
    pub fn undisturbed(readings: impl IntoIterator<Item = Self>) -> Self {
        let mut readings = Vec::from_iter(readings);
        readings.sort_unstable();
        readings.get(readings.len() / 20).copied().unwrap_or(Self(Duration::ZERO))
    }

    /// What to multiply a time by, to have it at this pace rather than at that of some `readings`
    /// spread over it.
    pub fn correction(self, readings: &[Self]) -> f64 {
        if readings.is_empty() || readings.iter().chain([&self]).any(|pace| pace.0.is_zero()) {
            return 1.0;
        }
        readings.iter().map(|pace| self.0.div_duration_f64(pace.0)).sum::<f64>()
            / readings.len() as f64
    }
}

impl From<Duration> for Pace {
    fn from(time: Duration) -> Self {
        Self(time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paces<const N: usize>(micros: [u64; N]) -> [Pace; N] {
        micros.map(|micros| Duration::from_micros(micros).into())
    }

    #[test]
    fn a_second_at_full_speed_and_one_at_half_do_the_work_of_one_and_a_half() {
        let [full, half, unknown] = paces([4, 8, 0]);
        assert_eq!(2.0 * full.correction(&[full, half]), 1.5);
        assert_eq!(half.correction(&[full]), 2.0);
        let blind = [full.correction(&[half, unknown]), unknown.correction(&[half])];
        assert_eq!((blind, full.correction(&[])), ([1.0; 2], 1.0));
    }

    #[test]
    fn a_lower_clock_rate_is_no_disturbance() {
        let pace =
            |products, chain| Pace::of(Duration::from_nanos(products), Duration::from_nanos(chain));
        assert_eq!(pace(4000, 2000).correction(&[pace(5000, 2500)]), 1.0);
        assert_eq!(pace(4000, 2000).correction(&[pace(10_000, 2500)]), 0.5);
        assert_eq!(pace(4000, 2000).correction(&[pace(4000, 0)]), 1.0);
    }

    #[test]
    fn the_undisturbed_pace_is_found_on_a_mostly_busy_core_and_is_no_freak() {
        let [freak, quiet, busy] = paces([1, 4, 7]);
        let readings = [&[busy; 90][..], &[freak], &[quiet; 9]].concat();
        assert_eq!(Pace::undisturbed(readings), quiet);
    }
}
