//! Two threads around a socket, so that packets come and go on time while the node computes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use socket2::SockRef;

use super::clock;

/// How closely the machine kept to the scenario.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Fidelity {
    /// CPU time that the node's jobs really took.
    pub job_time: Duration,
    /// The same on an undisturbed core, if that is what the node's `slowdown` multiplied.
    pub steady_job_time: Option<Duration>,
    /// Whether they were timed by the time that passed, as the CPU clock is too coarse for a job.
    pub job_time_has_waits: bool,
    /// How long after their links would have delivered them packets left, on average.
    pub mean_lateness: Duration,
    /// The same for the latest.
    pub most_lateness: Duration,
    /// Packets that the socket would not take, or that came while the node was too far behind.
    pub overflows: u64,
    /// Datagrams from addresses that are no neighbour's.
    pub strangers: u64,
}

/// Datagrams that can wait for a node that is behind.
const BACKLOG: usize = 8192;
/// What is asked for each way; the system may grant less.
const BUFFER_BYTES: usize = 4 << 20;
/// How often the listener looks whether it is still needed.
const POLL: Duration = Duration::from_millis(50);
/// Packets for a vanished neighbour can fill the send buffer, which must not hold up the rest.
const SEND_TIMEOUT: Duration = Duration::from_millis(2);

pub(super) struct Datagram {
    pub(super) at: Instant,
    pub(super) from: usize,
    pub(super) bytes: Vec<u8>,
}

type Departure = (Instant, SocketAddr, Vec<u8>);

/// The node's side of the two threads, which end when it is dropped.
pub(super) struct Wire<'a> {
    socket: &'a UdpSocket,
    arrivals: Receiver<Datagram>,
    departures: Sender<Departure>,
    closed: &'a AtomicBool,
}

impl Wire<'_> {
    /// The next datagram, if one is there or comes by `deadline`.
    pub(super) fn receive(&self, deadline: Instant) -> io::Result<Option<Datagram>> {
        match self.arrivals.recv_timeout(deadline.saturating_duration_since(clock::now())) {
            Ok(datagram) => Ok(Some(datagram)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("the listener ended")),
        }
    }

    pub(super) fn send_at(&self, due: Instant, to: SocketAddr, bytes: Vec<u8>) {
        self.departures.send((due, to, bytes)).ok();
    }

    /// Sends something that is repeated anyway, so that a failure does not matter.
    pub(super) fn send_now(&self, to: SocketAddr, bytes: &[u8]) {
        self.socket.send_to(bytes, to).ok();
    }
}

impl Drop for Wire<'_> {
    fn drop(&mut self) {
        self.closed.store(true, Ordering::Relaxed);
    }
}

pub(super) fn serve<T>(
    socket: &UdpSocket,
    neighbours: &BTreeMap<SocketAddr, usize>,
    node: impl FnOnce(Wire) -> io::Result<T>,
) -> io::Result<(T, Fidelity)> {
    socket.set_nonblocking(false)?;
    socket.set_read_timeout(Some(POLL))?;
    socket.set_write_timeout(Some(SEND_TIMEOUT))?;
    SockRef::from(socket).set_recv_buffer_size(BUFFER_BYTES).ok();
    SockRef::from(socket).set_send_buffer_size(BUFFER_BYTES).ok();
    let closed = &AtomicBool::new(false);
    thread::scope(|scope| {
        let (heard, arrivals) = mpsc::sync_channel(BACKLOG);
        let (departures, held) = mpsc::channel();
        let wire = Wire { socket, arrivals, departures, closed };
        let listener = thread::Builder::new()
            .spawn_scoped(scope, move || listen(socket, neighbours, &heard, closed))?;
        let pacer = thread::Builder::new().spawn_scoped(scope, move || pace(socket, &held))?;
        let outcome = node(wire);
        let panicked = |_| io::Error::other("a socket's thread panicked");
        let (heard, mut sent) =
            (listener.join().map_err(panicked)??, pacer.join().map_err(panicked)?);
        sent.overflows += heard.overflows;
        Ok((outcome?, Fidelity { strangers: heard.strangers, ..sent }))
    })
}

fn listen(
    socket: &UdpSocket,
    neighbours: &BTreeMap<SocketAddr, usize>,
    heard: &SyncSender<Datagram>,
    closed: &AtomicBool,
) -> io::Result<Fidelity> {
    let (mut counts, mut buffer) = (Fidelity::default(), vec![0; 1 << 16]);
    while !closed.load(Ordering::Relaxed) {
        let (length, sender) = match socket.recv_from(&mut buffer) {
            Ok(received) => received,
            Err(error) => match error.kind() {
                ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted => continue,
                // Some systems report here that an earlier packet found nobody listening.
                ErrorKind::ConnectionReset | ErrorKind::ConnectionRefused => continue,
                _ => return Err(error),
            },
        };
        let Some(&from) = neighbours.get(&sender) else {
            counts.strangers += 1;
            continue;
        };
        let datagram = Datagram { at: clock::now(), from, bytes: buffer[..length].to_vec() };
        counts.overflows +=
            u64::from(matches!(heard.try_send(datagram), Err(TrySendError::Full(_))));
    }
    Ok(counts)
}

/// Sends each packet when it is due. Those still held at the end are lost, as on a link.
fn pace(socket: &UdpSocket, departures: &Receiver<Departure>) -> Fidelity {
    let mut held = BinaryHeap::new();
    let (mut counts, mut lateness) = (Fidelity::default(), Duration::ZERO);
    let (mut taken, mut sent) = (0u64, 0u64);
    loop {
        let due = held.peek().map(|Reverse((due, ..)): &Reverse<(Instant, _, _, _)>| *due);
        let wait = due.map_or(POLL, |due| due.saturating_duration_since(clock::now()));
        match departures.recv_timeout(wait) {
            Ok((due, to, bytes)) => {
                held.push(Reverse((due, taken, to, bytes)));
                taken += 1;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        while held.peek().is_some_and(|next| next.0.0 <= clock::now()) {
            let Some(Reverse((due, _, to, bytes))) = held.pop() else { break };
            let late = clock::now().saturating_duration_since(due);
            counts.overflows += u64::from(socket.send_to(&bytes, to).is_err());
            counts.most_lateness = counts.most_lateness.max(late);
            lateness += late;
            sent += 1;
        }
    }
    Fidelity { mean_lateness: lateness.div_f64(sent.max(1) as f64), ..counts }
}
