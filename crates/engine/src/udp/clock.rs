//! The only place where the engine reads the wall clock.

use std::time::{Duration, Instant};

use morpho_node::SimTime;

#[expect(clippy::disallowed_methods, reason = "this driver runs in wall-clock time")]
pub(super) fn now() -> Instant {
    Instant::now()
}

pub(super) fn nanos(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// Converts between the machine's time and the transfer's.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub(super) start: Instant,
}

impl Clock {
    pub(super) fn now(self) -> SimTime {
        self.time_of(now())
    }

    /// Anything before the start is at zero.
    pub(super) fn time_of(self, instant: Instant) -> SimTime {
        SimTime::from_nanos(nanos(instant.saturating_duration_since(self.start)))
    }

    pub(super) fn instant_of(self, time: SimTime) -> Option<Instant> {
        self.start.checked_add(Duration::from_nanos(time.as_nanos()))
    }
}
