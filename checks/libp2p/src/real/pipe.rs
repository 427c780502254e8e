//! One direction of a connection: a send buffer, and the bytes on their way.

use std::collections::VecDeque;
use std::io::Read;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::Instant;

/// Unsent bytes at which a writer must wait. What it has written cannot be taken back.
const SEND_BUFFER: usize = 64 * 1024;

/// One write. It is read when all of it has come, which costs nothing: yamux waits for whole frames.
struct Chunk {
    bytes: VecDeque<u8>,
    /// When it was written, and once it has left, when it arrives.
    at: Instant,
}

#[derive(Default)]
pub struct Pipe {
    delay: Duration,
    unsent: VecDeque<Chunk>,
    unsent_bytes: usize,
    /// How much of the first unsent chunk has left.
    begun: usize,
    sent: VecDeque<Chunk>,
    writer: Option<Waker>,
    reader: Option<Waker>,
}

impl Pipe {
    pub fn new(delay: Duration) -> Self {
        Self { delay, ..Self::default() }
    }

    pub fn poll_write(&mut self, context: &Context, bytes: &[u8]) -> Poll<usize> {
        if self.unsent_bytes >= SEND_BUFFER {
            self.writer = Some(context.waker().clone());
            return Poll::Pending;
        }
        let bytes = &bytes[..bytes.len().min(SEND_BUFFER)];
        if !bytes.is_empty() {
            self.unsent_bytes += bytes.len();
            self.unsent.push_back(Chunk { bytes: bytes.to_vec().into(), at: Instant::now() });
        }
        Poll::Ready(bytes.len())
    }

    /// Since when something has waited to leave, and how much does.
    pub fn waiting(&self) -> Option<(Instant, usize)> {
        self.unsent.front().map(|chunk| (chunk.at, self.unsent_bytes))
    }

    /// Notes that so many more bytes will have left at this time.
    pub fn send(&mut self, bytes: usize, left: Instant) {
        self.unsent_bytes -= bytes;
        self.begun += bytes;
        while let Some(chunk) = self.unsent.pop_front_if(|chunk| chunk.bytes.len() <= self.begun) {
            self.begun -= chunk.bytes.len();
            self.sent.push_back(Chunk { at: left.max(chunk.at) + self.delay, ..chunk });
            self.reader.take().into_iter().for_each(Waker::wake);
        }
        if self.unsent_bytes < SEND_BUFFER {
            self.writer.take().into_iter().for_each(Waker::wake);
        }
    }

    /// When the next bytes to read arrive.
    pub fn poll_arrival(&mut self, context: &Context) -> Poll<Instant> {
        let Some(chunk) = self.sent.front() else {
            self.reader = Some(context.waker().clone());
            return Poll::Pending;
        };
        Poll::Ready(chunk.at)
    }

    /// Reads from the bytes that `poll_arrival` spoke of.
    pub fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.sent.front_mut().map_or(Ok(0), |chunk| chunk.bytes.read(buffer));
        self.sent.pop_front_if(|chunk| chunk.bytes.is_empty());
        count
    }
}
