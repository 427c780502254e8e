//! The clock with which work is timed, for profiles, benchmarks and real sockets.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// The longest step of a clock that can time one job.
const FINE: Duration = Duration::from_micros(5);
/// Enough for a fine clock to step several times, however quickly it is read.
const READINGS: usize = 4096;
/// A mean on a coarse clock covers this many calls or steps, so that it is off by under 4%.
const PARTS: u32 = 25;

/// The calling thread's CPU time or, where that moves in coarse steps, the time that passes.
///
/// Windows adds to a thread's CPU time only every 15.6 ms, and some sandboxes every 10 ms.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    read: fn() -> Duration,
    is_fine: bool,
    counts_waiting: bool,
}

impl Clock {
    /// The best that this system has.
    pub fn best() -> Self {
        static BEST: LazyLock<Clock> = LazyLock::new(|| Clock::choose(thread_time, elapsed_time));
        *BEST
    }

    fn choose(cpu: fn() -> Duration, elapsed: fn() -> Duration) -> Self {
        match is_fine(cpu) {
            true => Self { read: cpu, is_fine: true, counts_waiting: false },
            false => Self { read: elapsed, is_fine: is_fine(elapsed), counts_waiting: true },
        }
    }

    /// Whether it can time work that is done only once.
    pub fn is_fine(self) -> bool {
        self.is_fine
    }

    /// Whether it also runs while the thread waits for a core.
    pub fn counts_waiting(self) -> bool {
        self.counts_waiting
    }

    /// A reading, to be given to [`since`](Self::since) on the same thread.
    pub fn now(self) -> Duration {
        (self.read)()
    }

    /// The time since a reading.
    pub fn since(self, reading: Duration) -> Duration {
        self.now().saturating_sub(reading)
    }

    /// Repeats `work` for at least `least`, and gives the picoseconds of one call.
    ///
    /// `burst` is the number of calls between two readings, which can be system calls. It grows
    /// until they do not count, and is worth keeping for the same work.
    pub fn mean(self, least: Duration, burst: &mut u32, mut work: impl FnMut()) -> u64 {
        let per_call = |time: Duration, calls: u32| {
            (time.as_nanos() * 1000 / u128::from(calls)).try_into().unwrap_or(u64::MAX)
        };
        if !self.is_fine {
            let (time, calls) = self.between_steps(least, work);
            return per_call(time, calls);
        }
        loop {
            let start = self.now();
            (0..*burst).for_each(|_| work());
            let time = self.since(start);
            match burst.checked_mul(2) {
                Some(longer) if time < least => *burst = longer,
                _ => return per_call(time, *burst),
            }
        }
    }

    /// A coarse clock is right at the moment when it steps, so this counts calls from one such
    /// moment to another.
    fn between_steps(self, least: Duration, mut work: impl FnMut()) -> (Duration, u32) {
        let before = self.now();
        let start = loop {
            match self.now() {
                now if now != before => break now,
                _ => {}
            }
        };
        let (step, mut last, mut calls) = (start.saturating_sub(before), start, 0);
        loop {
            work();
            calls += 1;
            let now = self.now();
            let time = now.saturating_sub(start);
            if now != last && time >= least && (calls >= PARTS || time >= step * PARTS) {
                return (time, calls);
            }
            last = now;
        }
    }
}

/// A clock that never reads the same twice is as fine as it can be read.
fn is_fine(read: fn() -> Duration) -> bool {
    let readings = Vec::from_iter((0..READINGS).map(|_| read()));
    let steps = || readings.windows(2).map(|pair| pair[1].saturating_sub(pair[0]));
    steps().all(|step| !step.is_zero()) || steps().any(|step| !step.is_zero() && step <= FINE)
}

/// It stands still where the system has none.
fn thread_time() -> Duration {
    ThreadTime::try_now().map_or(Duration::ZERO, |time| time.as_duration())
}

#[expect(clippy::disallowed_methods, reason = "this measures the machine, and simulates nothing")]
pub(crate) fn elapsed_time() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    const WINDOWS: u64 = 15_625_000;
    const READING: u64 = 30;

    thread_local!(static NANOS: Cell<u64> = const { Cell::new(0) });

    fn spend(nanos: u64) {
        NANOS.set(NANOS.get() + nanos);
    }

    /// A clock of a simulated machine, on which only `spend` makes time pass.
    fn stepping<const STEP: u64>() -> Duration {
        spend(READING);
        Duration::from_nanos(NANOS.get() / STEP * STEP)
    }

    #[test]
    fn cpu_time_gives_way_to_elapsed_time_only_if_it_is_coarse() {
        let chosen = |cpu, elapsed| {
            let clock = Clock::choose(cpu, elapsed);
            (clock.counts_waiting(), clock.is_fine())
        };
        let slow_to_read = || {
            spend(20_000);
            stepping::<1>()
        };
        assert_eq!(chosen(stepping::<1>, stepping::<100>), (false, true));
        assert_eq!(chosen(stepping::<1000>, stepping::<100>), (false, true));
        assert_eq!(chosen(slow_to_read, stepping::<100>), (false, true));
        assert_eq!(chosen(|| Duration::ZERO, stepping::<100>), (true, true));
        assert_eq!(chosen(stepping::<WINDOWS>, stepping::<WINDOWS>), (true, false));
        // Also when it steps while it is looked at.
        NANOS.set(7 * WINDOWS - 1000);
        assert_eq!(chosen(stepping::<WINDOWS>, stepping::<100>), (true, true));
    }

    #[test]
    fn work_of_any_length_is_timed_rightly_on_any_clock() {
        let clocks = [
            Clock::choose(stepping::<1>, stepping::<1>),
            Clock::choose(stepping::<WINDOWS>, stepping::<100>),
            Clock::choose(stepping::<WINDOWS>, stepping::<WINDOWS>),
        ];
        for clock in clocks {
            for nanos in [1_000, 45_000, 700_000, 11_000_000, 40_000_000] {
                let mut burst = 1;
                // Each round starts at another place between two steps.
                for _ in 0..3 {
                    spend(4_321_987);
                    let mean = clock.mean(Duration::from_micros(600), &mut burst, || spend(nanos));
                    let ratio = mean as f64 / 1000.0 / nanos as f64;
                    assert!((ratio - 1.0).abs() < 0.04, "{clock:?}, {nanos} ns: {ratio}");
                }
            }
        }
    }
}
