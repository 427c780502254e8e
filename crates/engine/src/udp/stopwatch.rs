//! Times a node's jobs, and says when each ends on the CPU that the scenario gives it.

use std::io;
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use morpho_curve::{Clock, Pace};
use morpho_node::{SimDuration, SimTime};

use super::clock::nanos;

/// How far a job's end may lie behind the wall clock. It covers the wait for a turn on a shared
/// core, and keeps a machine that cannot do the work from reporting that it did.
const MOST_LAG: Duration = Duration::from_millis(20);
/// A reading of the pace takes longer than some jobs, and a core's speed holds for longer than this.
const READING_LASTS: Duration = Duration::from_millis(1);

pub(super) struct Stopwatch {
    clock: Clock,
    slowdown: f64,
    /// What all jobs really took.
    pub(super) total: Duration,
    pub(super) governor: Option<Governor>,
}

/// Keeps a slowed CPU at one speed on a machine whose own speed changes.
pub(super) struct Governor {
    pace: Pace,
    /// The last two readings, and the node's time at the later one.
    readings: [Pace; 2],
    read_at: SimTime,
    /// What all jobs would have taken at `pace`.
    pub(super) total: Duration,
}

impl Governor {
    fn new(pace: Pace, reading: Pace) -> Self {
        Self { pace, readings: [reading; 2], read_at: SimTime::ZERO, total: Duration::ZERO }
    }

    /// What a job that has just ended would have taken at the governor's pace.
    fn steadied(&mut self, took: Duration, now: SimTime, read: impl FnOnce() -> Pace) -> Duration {
        if now >= self.read_at + SimDuration::from_nanos(nanos(READING_LASTS)) {
            (self.readings, self.read_at) = ([self.readings[1], read()], now);
        }
        let steadied = took.mul_f64(self.pace.correction(&self.readings));
        self.total += steadied;
        steadied
    }
}

/// A job that is being timed.
pub(super) struct Lap {
    began: Duration,
    _core: Option<Core>,
}

impl Stopwatch {
    pub(super) fn new(slowdown: f64, pace: Option<Pace>) -> io::Result<Self> {
        let clock = Clock::best();
        if !clock.is_fine() {
            let cause = "no clock of this system is fine enough to time a job; use `morpho run`";
            return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
        }
        // A CPU that is not slowed is the machine's own, with its changes.
        let governor = pace.filter(|_| slowdown > 1.0).map(|pace| Governor::new(pace, Pace::now()));
        Ok(Self { clock, slowdown: slowdown.max(1.0), total: Duration::ZERO, governor })
    }

    pub(super) fn start(&self) -> Lap {
        // Or another node's job could fall into this one's time, and be multiplied with it.
        let core = (self.clock.counts_waiting() && self.slowdown > 1.0).then(Core::take);
        Lap { began: self.clock.now(), _core: core }
    }

    /// When a job ends that was `due` to start, given the time on the `wall` clock.
    pub(super) fn stop(&mut self, lap: Lap, due: SimTime, wall: SimTime) -> SimTime {
        let took = self.clock.since(lap.began);
        self.total += took;
        let took = self.governor.as_mut().map_or(took, |it| it.steadied(took, wall, Pace::now));
        end_of(due, took, self.slowdown, wall)
    }
}

/// A node has a core of its own, so the time for which its thread waited for one does not count.
fn end_of(due: SimTime, took: Duration, slowdown: f64, wall: SimTime) -> SimTime {
    let stretched = SimDuration::from_nanos((nanos(took) as f64 * slowdown) as u64);
    (due + stretched).max(SimTime::from_nanos(wall.as_nanos().saturating_sub(nanos(MOST_LAG))))
}

/// One of this machine's cores, less one that is left to the sockets' threads.
struct Core;

static FREE_CORES: LazyLock<Mutex<usize>> = LazyLock::new(|| {
    Mutex::new(std::thread::available_parallelism().map_or(1, |all| (all.get() - 1).max(1)))
});
static FREED: Condvar = Condvar::new();

impl Core {
    fn take() -> Self {
        let free = FREE_CORES.lock().unwrap_or_else(PoisonError::into_inner);
        *FREED.wait_while(free, |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Self
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        *FREE_CORES.lock().unwrap_or_else(PoisonError::into_inner) += 1;
        FREED.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_lasts_its_stretched_time_unless_the_machine_is_far_behind() {
        let at = |millis: u64| SimTime::from_nanos(millis * 1_000_000);
        let end = |slowdown, wall| end_of(at(100), Duration::from_millis(2), slowdown, at(wall));
        assert_eq!([end(10.0, 102), end(10.0, 109), end(1.0, 109)], [at(120), at(120), at(102)]);
        assert_eq!([end(10.0, 500), end(1.0, 500)], [at(480), at(480)]);
        assert!(end(f64::MAX, 102) > at(1 << 40));
    }

    #[test]
    fn a_governed_job_lasts_as_long_after_the_machine_halves_its_speed() {
        let [full, half] = [4, 8].map(|micros| Pace::from(Duration::from_micros(micros)));
        let mut governor = Governor::new(full, full);
        let mut job = |micros: u64, at_micros: u64, pace| {
            let at = SimTime::from_nanos(at_micros * 1000);
            governor.steadied(Duration::from_micros(micros), at, || pace).as_micros()
        };
        assert_eq!(job(300, 1000, full), 300);
        assert_eq!([job(400, 2000, half), job(600, 3000, half)], [300, 300]);
        assert_eq!(job(600, 3700, full), 300, "the last reading is still fresh");
        assert_eq!(governor.total, Duration::from_micros(1200));
    }
}
