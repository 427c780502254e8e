//! Packets on their way to a node, in order of arrival.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use morpho_node::{Mark, Packet, SimTime};

/// Room for so many packets is kept, and for more only while it is used.
const KEPT: usize = 32;

/// A packet on its way to a node.
pub(crate) struct Delivery {
    pub(crate) at: SimTime,
    /// The sending node, and how many packets it had sent before, modulo 2^32.
    pub(crate) origin: (u32, u32),
    pub(crate) to: u32,
    pub(crate) port: u32,
    pub(crate) packet: Packet,
    pub(crate) mark: Mark,
}

impl Delivery {
    /// The `number`th packet that a real socket brought.
    pub(crate) fn real(at: SimTime, number: u64, to: usize, port: usize, bytes: Vec<u8>) -> Self {
        let (origin, to, port) = (((number >> 32) as u32, number as u32), to as u32, port as u32);
        Self { at, origin, to, port, packet: bytes.into(), mark: Mark::CLEAN }
    }

    fn key(&self) -> (SimTime, (u32, u32)) {
        (self.at, self.origin)
    }
}

impl PartialEq for Delivery {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Delivery {}

impl PartialOrd for Delivery {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Delivery {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.key().cmp(&other.key())
    }
}

/// Most packets come after all the others, and need no sorting.
#[derive(Default)]
pub(crate) struct Inbox {
    in_order: VecDeque<Delivery>,
    /// Each came before the last of the others, so these are empty if those are.
    overtaking: BinaryHeap<Reverse<Delivery>>,
}

impl Inbox {
    /// Takes all of `mail`, which may be in any order.
    pub(crate) fn receive(&mut self, mail: &mut Vec<Delivery>) {
        mail.sort();
        if self.in_order.is_empty() && mail.len() > self.in_order.capacity() {
            self.in_order = std::mem::take(mail).into();
        }
        if self.in_order.back().is_none_or(|last| Some(last) < mail.first()) {
            self.in_order.extend(mail.drain(..));
        }
        mail.drain(..).for_each(|packet| self.push(packet));
        if mail.capacity() > KEPT {
            *mail = Vec::new();
        }
    }

    /// Frees the room that a burst has left.
    pub(crate) fn tidy(&mut self) {
        if self.in_order.capacity() > KEPT.max(4 * self.in_order.len()) {
            self.in_order.shrink_to_fit();
            self.overtaking.shrink_to_fit();
        }
    }

    fn push(&mut self, packet: Delivery) {
        if self.in_order.back().is_none_or(|last| *last < packet) {
            self.in_order.push_back(packet);
        } else {
            self.overtaking.push(Reverse(packet));
        }
    }

    #[inline]
    pub(crate) fn next_arrival(&self) -> SimTime {
        let Some(first) = self.in_order.front() else { return SimTime::NEVER };
        self.overtaking.peek().map_or(first.at, |other| first.at.min(other.0.at))
    }

    /// The first packet, if it has arrived by `now`.
    #[inline(always)]
    pub(crate) fn pop(&mut self, now: SimTime) -> Option<Delivery> {
        let first = self.in_order.front()?;
        match self.overtaking.peek().filter(|other| other.0 < *first) {
            Some(other) if other.0.at > now => None,
            Some(_) => self.overtaking.pop().map(|other| other.0),
            None => self.in_order.pop_front_if(|first| first.at <= now),
        }
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;

    #[test]
    fn packets_leave_in_order_of_time_and_then_of_origin() {
        let (mut stream, mut inbox) = (Stream::new(1, "test", 0), Inbox::default());
        let mut expected = std::collections::BTreeSet::new();
        for now in 0..500 {
            for turn in 0..stream.below(3) {
                let (at, number) =
                    (now + stream.below(20), stream.below(9) << 32 | now << 2 | turn);
                let packet = Delivery::real(SimTime::from_nanos(at), number, 0, 0, Vec::new());
                expected.insert(packet.key());
                inbox.push(packet);
            }
            let now = SimTime::from_nanos(now);
            while let Some(packet) = inbox.pop(now) {
                assert_eq!(Some(packet.key()), expected.pop_first().filter(|key| key.0 <= now));
            }
            assert_eq!(inbox.next_arrival(), expected.first().map_or(SimTime::NEVER, |key| key.0));
            assert!(inbox.next_arrival() > now);
        }
    }
}
