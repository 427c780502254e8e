//! A stream's congestion window: slow start as in RFC 6928, and Reno's growth with CUBIC's cut.
//!
//! It counts packets rather than bytes, and does not shrink while the stream is idle.

const INITIAL_PACKETS: f64 = 10.0;
const LEAST_PACKETS: f64 = 2.0;
/// What a loss leaves of the window (RFC 9438).
const BETA: f64 = 0.7;

pub(super) struct Congestion {
    window: f64,
    threshold: f64,
    /// The last packet sent before the latest cut. Losses up to it have had their answer.
    recovery: u32,
}

impl Congestion {
    pub(super) fn new() -> Self {
        Self { window: INITIAL_PACKETS, threshold: f64::INFINITY, recovery: 0 }
    }

    pub(super) fn window(&self) -> usize {
        self.window as usize
    }

    /// A window that is not in use does not grow, as nothing shows that the path would bear it.
    pub(super) fn acked(&mut self, in_flight: usize) {
        if 2 * in_flight >= self.window() {
            self.window += if self.window < self.threshold { 1.0 } else { 1.0 / self.window };
        }
    }

    /// The packet at this place in the order of sending is lost, and `sent` have been sent.
    pub(super) fn lost(&mut self, order: u32, sent: u32) {
        if order.wrapping_sub(self.recovery) as i32 > 0 {
            self.threshold = (self.window * BETA).max(LEAST_PACKETS);
            (self.window, self.recovery) = (self.threshold, sent);
        }
    }
}
