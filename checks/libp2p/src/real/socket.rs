//! A node's end of a connection, as a stream of bytes.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, Sleep, sleep};

use super::lock;
use super::pipe::Pipe;
use super::uplink::Uplink;

pub struct Socket {
    uplink: Arc<Uplink>,
    outgoing: Arc<Mutex<Pipe>>,
    incoming: Arc<Mutex<Pipe>>,
    timer: Pin<Box<Sleep>>,
}

impl Socket {
    /// The ends of a connection between the nodes with these uplinks.
    pub fn pair(uplinks: [&Arc<Uplink>; 2], delay: Duration) -> [Self; 2] {
        let pipes = uplinks.map(|uplink| uplink.add_pipe(delay));
        [0, 1].map(|end| Self {
            uplink: uplinks[end].clone(),
            outgoing: pipes[end].clone(),
            incoming: pipes[1 - end].clone(),
            timer: Box::pin(sleep(Duration::ZERO)),
        })
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        let arrival = ready!(lock(&self.incoming).poll_arrival(context));
        if arrival > Instant::now() {
            self.timer.as_mut().reset(arrival);
            ready!(self.timer.as_mut().poll(context));
        }
        Poll::Ready(lock(&self.incoming).read(buffer))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let count = ready!(lock(&self.outgoing).poll_write(context, bytes));
        self.uplink.written.notify_one();
        Poll::Ready(Ok(count))
    }

    /// Like TCP's, it does not wait for the bytes to leave.
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_close(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    use futures::future::{join, join_all};
    use futures::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    /// A thousand packets a second.
    const RATE: u64 = 12_000_000;

    /// Sends so many full segments, and gives the milliseconds until they are written and read.
    async fn transfer(uplink: &Arc<Uplink>, segments: usize, delay_ms: u64) -> (u128, u128) {
        let delay = Duration::from_millis(delay_ms);
        let [mut near, mut far] = Socket::pair([uplink, &Uplink::start(RATE)], delay);
        let bytes: Vec<u8> = (0..segments * 1448).map(|nth| (nth % 251) as u8).collect();
        let (mut read, start) = (vec![0; bytes.len()], Instant::now());
        let writing = async {
            near.write_all(&bytes).await.unwrap();
            start.elapsed().as_millis()
        };
        let (written, outcome) = join(writing, far.read_exact(&mut read)).await;
        outcome.unwrap();
        assert!(read == bytes);
        (written, start.elapsed().as_millis())
    }

    #[tokio::test(start_paused = true)]
    async fn bytes_take_their_time_on_the_uplink_and_then_the_delay() {
        let (_, read) = transfer(&Uplink::start(RATE), 500, 30).await;
        assert!(read.abs_diff(530) <= 1, "{read}");
    }

    #[tokio::test(start_paused = true)]
    async fn connections_share_the_uplink_until_one_is_done() {
        let uplink = Uplink::start(RATE);
        let times = join_all([100, 300].map(|segments| transfer(&uplink, segments, 10))).await;
        assert!(times[0].1.abs_diff(210) <= 2 && times[1].1.abs_diff(410) <= 2, "{times:?}");
    }

    #[tokio::test(start_paused = true)]
    async fn a_writer_waits_only_for_room_in_the_buffer() {
        assert_eq!(transfer(&Uplink::start(RATE), 40, 30).await.0, 0);
        assert!((400..500).contains(&transfer(&Uplink::start(RATE), 500, 30).await.0));
    }
}
