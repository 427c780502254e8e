//! A node's uplink, which its connections share segment by segment, as TCP flows roughly do.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::lock;
use super::pipe::Pipe;

/// What a packet of 1500 bytes holds, and its IPv4 and TCP headers with timestamps.
const SEGMENT: usize = 1448;
const HEADERS: usize = 52;

#[derive(Default)]
pub struct Uplink {
    pipes: Mutex<Vec<Arc<Mutex<Pipe>>>>,
    pub written: Notify,
}

impl Uplink {
    /// Starts one that sends so many bits a second, for as long as the runtime lasts.
    pub fn start(rate: u64) -> Arc<Self> {
        let uplink = Arc::new(Self::default());
        tokio::spawn(uplink.clone().serve(rate));
        uplink
    }

    pub fn add_pipe(&self, delay: Duration) -> Arc<Mutex<Pipe>> {
        let pipe = Arc::new(Mutex::new(Pipe::new(delay)));
        lock(&self.pipes).push(pipe.clone());
        pipe
    }

    async fn serve(self: Arc<Self>, rate: u64) {
        // Timers round up to a millisecond, so the link keeps its own time and loses none to them.
        let (mut free_at, mut turn) = (Instant::now(), 0);
        loop {
            match self.send_segment(rate, free_at, &mut turn) {
                Some(left) => free_at = left,
                None => self.written.notified().await,
            }
            if free_at > Instant::now() {
                sleep_until(free_at).await;
            }
        }
    }

    /// Sends for the next connection that has bytes waiting, and gives when they have left.
    fn send_segment(&self, rate: u64, free_at: Instant, turn: &mut usize) -> Option<Instant> {
        let pipes = lock(&self.pipes);
        (0..pipes.len()).find_map(|_| {
            *turn = (*turn + 1) % pipes.len();
            let mut pipe = lock(&pipes[*turn]);
            let (since, waiting) = pipe.waiting()?;
            let bytes = waiting.min(SEGMENT);
            let time = Duration::from_secs_f64((8 * (bytes + HEADERS)) as f64 / rate as f64);
            let left = free_at.max(since) + time;
            pipe.send(bytes, left);
            Some(left)
        })
    }
}
