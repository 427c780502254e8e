//! How nodes that hear only their neighbours agree on when a transfer starts and ends.
//!
//! Each node repeats a [`Status`] to its neighbours. Its `radius` is one more than the least of
//! theirs, so it passes the distance of the farthest node once all are up. The first node then
//! names the start, as a time from now, so that no clocks need agree. From there on the status
//! spreads which sinks are still at work, and when any node last made progress.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use morpho_node::SimTime;

use super::clock;
use super::station::MOST_NODES;
use crate::Simulation;

/// No packet of the wire format begins with a zero. The last byte is this format's version.
const MAGIC: [u8; 8] = *b"\0morpho\x01";
const SET_BYTES: usize = MOST_NODES.div_ceil(8);
/// Time for the start to reach every node before it comes.
const NOTICE: Duration = Duration::from_millis(100);
const NOT_YET: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Status {
    pub(super) fingerprint: [u8; 8],
    /// All nodes within this many hops of the sender are up.
    radius: u8,
    /// Nanoseconds until the start, negative once it has passed.
    starts_in: i64,
    last_progress: SimTime,
    /// A bit for each node that is an awaited sink and has not decoded everything.
    unfinished: [u8; SET_BYTES],
}

impl Status {
    pub(super) fn encode(&self) -> Vec<u8> {
        let (start, progress) =
            (self.starts_in.to_le_bytes(), self.last_progress.as_nanos().to_le_bytes());
        [&MAGIC[..], &self.fingerprint, &start, &progress, &self.unfinished, &[self.radius]]
            .concat()
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (&fingerprint, rest) = bytes.strip_prefix(&MAGIC)?.split_first_chunk()?;
        let (&start, rest) = rest.split_first_chunk()?;
        let (&progress, rest) = rest.split_first_chunk()?;
        let (&unfinished, &[radius]) = rest.split_first_chunk()? else { return None };
        let last_progress = SimTime::from_nanos(u64::from_le_bytes(progress));
        let starts_in = i64::from_le_bytes(start);
        Some(Self { fingerprint, radius, starts_in, last_progress, unfinished })
    }
}

/// What one node knows of all those that it is connected to.
pub(super) struct Handshake {
    own: Status,
    start: Option<Instant>,
    /// Each neighbour's last status.
    heard: BTreeMap<usize, Option<Status>>,
    /// Hops to the farthest node.
    pub(super) reach: u8,
    names_the_start: bool,
    /// Whether neighbours should hear at once.
    pub(super) has_news: bool,
}

impl Handshake {
    pub(super) fn new(transfer: &Simulation, node: usize, fingerprint: [u8; 8]) -> Self {
        let protocol = &transfer.protocol;
        let neighbours =
            |node: usize| protocol.ports(node).iter().map(|&arc| protocol.network().head(arc));
        let (mut connected, mut ring, mut reach) = (BTreeSet::from([node]), vec![node], 0);
        loop {
            ring = ring.into_iter().flat_map(neighbours).filter(|&n| connected.insert(n)).collect();
            if ring.is_empty() {
                break;
            }
            reach += 1;
        }
        let mut unfinished = [0; SET_BYTES];
        for &other in &connected {
            if transfer.awaits(other) {
                unfinished[other / 8] |= 1 << (other % 8);
            }
        }
        let last_progress = SimTime::ZERO;
        let mut handshake = Self {
            own: Status { fingerprint, radius: 0, starts_in: NOT_YET, last_progress, unfinished },
            start: None,
            heard: neighbours(node).map(|peer| (peer, None)).collect(),
            reach,
            names_the_start: connected.first() == Some(&node),
            has_news: true,
        };
        handshake.widen(clock::now());
        handshake
    }

    pub(super) fn status(&self, now: Instant) -> Status {
        let signed = |from: Instant, to: Instant| {
            i64::try_from(clock::nanos(to.saturating_duration_since(from))).unwrap_or(i64::MAX)
        };
        let starts_in = self.start.map_or(NOT_YET, |start| signed(now, start) - signed(start, now));
        Status { starts_in, ..self.own }
    }

    pub(super) fn hear(&mut self, at: Instant, from: usize, status: Status) {
        let before = (self.own.radius, self.start, self.own.unfinished);
        self.heard.insert(from, Some(status));
        if self.start.is_none() && status.starts_in != NOT_YET {
            let span = Duration::from_nanos(status.starts_in.unsigned_abs());
            self.start = match status.starts_in {
                ..0 => at.checked_sub(span),
                _ => Some(at + span.min(NOTICE)),
            };
        }
        self.widen(at);
        self.own.unfinished.iter_mut().zip(status.unfinished).for_each(|(own, its)| *own &= its);
        self.progressed(status.last_progress);
        self.has_news |= before != (self.own.radius, self.start, self.own.unfinished);
    }

    fn widen(&mut self, now: Instant) {
        if self.start.is_some() {
            return;
        }
        let beyond = |heard: &Option<Status>| heard.map_or(0, |its| its.radius.saturating_add(1));
        self.own.radius = self.heard.values().map(beyond).min().unwrap_or(0);
        if self.names_the_start && self.own.radius >= self.reach {
            self.start = Some(now + NOTICE);
        }
    }

    pub(super) fn progressed(&mut self, at: SimTime) {
        self.own.last_progress = self.own.last_progress.max(at);
    }

    pub(super) fn finished(&mut self, sink: usize) {
        let (byte, bit) = (&mut self.own.unfinished[sink / 8], 1 << (sink % 8));
        self.has_news |= *byte & bit != 0;
        *byte &= !bit;
    }

    pub(super) fn start(&self) -> Option<Instant> {
        self.start
    }

    pub(super) fn last_progress(&self) -> SimTime {
        self.own.last_progress
    }

    pub(super) fn is_over(&self) -> bool {
        self.own.unfinished == [0; SET_BYTES]
    }

    pub(super) fn neighbours_know_it_is_over(&self) -> bool {
        let knows = |its: Status| its.starts_in != NOT_YET && its.unfinished == [0; SET_BYTES];
        self.heard.values().all(|heard| heard.is_some_and(knows))
    }

    pub(super) fn silent_neighbours(&self) -> impl Iterator<Item = usize> {
        self.heard.iter().filter(|(_, heard)| heard.is_none()).map(|(&peer, _)| peer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_has_fixed_bytes_and_nothing_else_passes_for_one() {
        let mut unfinished = [0; SET_BYTES];
        unfinished[0] = 0x60;
        let last_progress = SimTime::from_nanos(258);
        let status =
            Status { fingerprint: [9; 8], radius: 3, starts_in: -2, last_progress, unfinished };
        let bytes = status.encode();
        assert_eq!(bytes[..17], *b"\0morpho\x01\t\t\t\t\t\t\t\t\xfe");
        assert_eq!((&bytes[24..27], bytes[32], &bytes[64..]), (&[2, 1, 0][..], 0x60, &[3][..]));
        assert_eq!(Status::decode(&bytes), Some(status));
        assert!((0..bytes.len()).all(|length| Status::decode(&bytes[..length]).is_none()));
        assert_eq!(Status::decode(&[&bytes[..], &[0]].concat()), None);
        assert_eq!(morpho_node::Header::decode(&bytes), None);
    }
}
