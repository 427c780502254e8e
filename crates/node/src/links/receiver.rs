//! The receiving half of a reliable link: which packets are new, and when to acknowledge them.

use std::collections::VecDeque;

use morpho_topology::Link;

use crate::Description;
use crate::wire::Ack;

/// The chance that every ack which lists a packet is lost, so that it is sent again for nothing.
const UNLISTED: f64 = 1e-4;
const MOST_GAPS: usize = 4096;

/// Packets over an arc after which an ack is due without a gap. One that was sent again and lost
/// leaves none, senders that share a downlink keep few in flight, and acks drive a slow start.
pub(crate) fn most_unacked(description: &Description, arc: usize) -> u32 {
    let most = if description.service.has_slow_start() {
        2.0
    } else if description.shares_downlink(arc) {
        4.0
    } else {
        16.0
    };
    (1.5 / libm::sqrt(description.network.link(arc).loss.max(1e-9))).clamp(1.0, most) as u32
}

pub(crate) fn ack_copies(link: &Link) -> u32 {
    (1.0 / (1.0 - link.loss)).clamp(1.0, 32.0) as u32
}

pub(crate) struct Receiver {
    /// Every number that has come, as ordered (first, last).
    seen: Vec<(u32, u32)>,
    /// Runs in their order of arrival, as in an ack, each with how many acks have listed it.
    recent: VecDeque<((u32, u32), u32)>,
    repeats: u32,
    most_runs: usize,
    unacked: u32,
    most_unacked: u32,
    echo: u32,
    /// How many acks are due, and how many answer an arrival so that about one gets through.
    acks_due: u32,
    copies: u32,
}

impl Receiver {
    /// `room` is the most bytes that an ack can have.
    pub(crate) fn new(link: &Link, most_unacked: u32, room: usize) -> Self {
        let again = link.loss.max(1.0 - 1.0 / link.loss_burst.unwrap_or(1.0)).clamp(1e-9, 0.999);
        Self {
            seen: Vec::new(),
            recent: VecDeque::new(),
            repeats: (libm::log(UNLISTED) / libm::log(again)).ceil().clamp(2.0, 256.0) as u32,
            most_runs: (room.saturating_sub(20) / 10).clamp(1, 128),
            unacked: 0,
            most_unacked,
            echo: 0,
            acks_due: 0,
            copies: ack_copies(link),
        }
    }

    /// Notes a packet, and says whether it is new.
    #[inline(always)]
    pub(crate) fn arrived(&mut self, sequence: u32, is_urgent: bool) -> bool {
        let highest = self.seen.last().map_or(0, |&(_, last)| last);
        let follows = |&&mut ((first, more), _): &&mut ((u32, u32), u32)| {
            first.checked_add(more).and_then(|last| last.checked_add(1)) == Some(sequence)
        };
        match self.recent.back_mut().filter(follows) {
            Some(((_, more), listed)) => (*more, *listed) = (*more + 1, 0),
            None => {
                if self.recent.len() == self.most_runs {
                    self.recent.pop_front();
                }
                self.recent.push_back(((sequence, 0), 0));
            }
        }
        self.unacked += 1;
        if is_urgent || self.unacked >= self.most_unacked || sequence.saturating_sub(highest) > 1 {
            self.acks_due = self.copies;
        }
        self.note(sequence)
    }

    #[inline(always)]
    fn note(&mut self, sequence: u32) -> bool {
        if let Some((_, last)) =
            self.seen.last_mut().filter(|run| run.1.checked_add(1) == Some(sequence))
        {
            *last = sequence;
            return true;
        }
        self.note_apart(sequence)
    }

    fn note_apart(&mut self, sequence: u32) -> bool {
        let at = self.seen.partition_point(|&(_, last)| last < sequence);
        if self.seen.get(at).is_some_and(|&(first, _)| first <= sequence) {
            return false;
        }
        let extends = at > 0 && self.seen[at - 1].1 + 1 == sequence;
        let precedes = self.seen.get(at).is_some_and(|&(first, _)| first - 1 == sequence);
        match (extends, precedes) {
            (true, true) => self.seen[at - 1].1 = self.seen.remove(at).1,
            (true, false) => self.seen[at - 1].1 = sequence,
            (false, true) => self.seen[at].0 = sequence,
            (false, false) => self.seen.insert(at, (sequence, sequence)),
        }
        if self.seen.len() > MOST_GAPS {
            self.seen.drain(..MOST_GAPS / 2);
        }
        true
    }

    pub(crate) fn probed(&mut self, probe: u32) {
        (self.echo, self.acks_due) = (probe, self.copies);
    }

    pub(crate) fn ack_soon(&mut self) {
        self.acks_due = self.acks_due.max(1);
    }

    #[inline]
    pub(crate) fn is_ack_due(&self) -> bool {
        self.acks_due > 0
    }

    /// The receiver's part of an ack that leaves now.
    pub(crate) fn ack(&mut self) -> Ack {
        let runs = self.recent.iter().map(|&(run, _)| run).collect();
        self.recent.iter_mut().for_each(|(_, listed)| *listed = listed.saturating_add(1));
        while self.recent.len() > 1 && self.recent[0].1 >= self.repeats {
            self.recent.pop_front();
        }
        (self.unacked, self.acks_due) = (0, self.acks_due.saturating_sub(1));
        Ack { echo: self.echo, runs, ..Ack::default() }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use morpho_coding::Stream;

    use super::*;

    #[test]
    fn a_number_is_new_exactly_once_and_the_next_ack_lists_it() {
        let mut stream = Stream::new(1, "test", 0);
        let (mut receiver, mut seen) = (Receiver::new(&Link::default(), 16, 1400), BTreeSet::new());
        for _ in 0..5000 {
            let sequence = (stream.below(600) as u32).wrapping_sub(300);
            assert_eq!(receiver.arrived(sequence, false), seen.insert(sequence));
            let ack = receiver.ack();
            assert_eq!(ack.latest(), Some(sequence));
            assert!(ack.runs.iter().all(|&(first, more)| {
                (first..=first + more).all(|listed| seen.contains(&listed))
            }));
        }
    }
}
