//! The part of futures-timer's interface that libp2p uses, on tokio's clock.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

/// A future that is ready once a time has passed.
#[derive(Debug)]
pub struct Delay(Pin<Box<tokio::time::Sleep>>);

impl Delay {
    /// One that is ready this long from now.
    pub fn new(wait: Duration) -> Self {
        Self(Box::pin(tokio::time::sleep(wait)))
    }

    /// Starts again, and still wakes the task that last polled it.
    pub fn reset(&mut self, wait: Duration) {
        self.0.as_mut().reset(tokio::time::Instant::now() + wait);
    }
}

impl Future for Delay {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }
}
