//! The packets that await their acks, oldest first. A large network has millions, so the
//! fragments of a message share one record of what to do if they are lost.

use std::collections::VecDeque;
use std::hint::cold_path;
use std::ops::Deref;

use super::queued::Queued;
use crate::{SimTime, Transmit};

/// What to do if a packet is lost.
pub(super) enum Repair {
    /// Send it again under its number.
    Resend(Transmit),
    /// An attack kept this message back, so it returns to the queue.
    Requeue(Box<Queued>),
    /// Nobody needs it any more.
    Forget,
}

#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub(super) sequence: u32,
    /// How many fragments before it is the one whose repair it shares.
    step: u16,
    /// When it left; never, if an ack could be for an earlier copy.
    pub(super) sent_at: SimTime,
}

#[derive(Default)]
pub(super) struct Flights {
    flights: VecDeque<Flight>,
    repairs: VecDeque<Repair>,
}

/// Doubling would leave a third unused, at each link.
#[inline(always)]
fn push<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == queue.capacity() {
        cold_path();
        queue.reserve_exact((queue.len() / 4).max(128 / size_of::<T>()));
    }
    queue.push_back(item);
}

impl Flights {
    #[inline(always)]
    pub(super) fn push(&mut self, sequence: u32, sent_at: SimTime, transmit: &Transmit) {
        let is_before = |last: &&Flight| {
            last.sequence.wrapping_add(1) == sequence && last.sent_at.max(sent_at) < SimTime::NEVER
        };
        match self.flights.back().filter(|_| transmit.fragment > 0).filter(is_before) {
            Some(&Flight { step, .. }) => {
                push(&mut self.flights, Flight { sequence, step: step + 1, sent_at })
            }
            None => self.push_alone(sequence, sent_at, Repair::Resend(transmit.clone())),
        }
    }

    #[inline(always)]
    pub(super) fn push_alone(&mut self, sequence: u32, sent_at: SimTime, repair: Repair) {
        push(&mut self.flights, Flight { sequence, step: 0, sent_at });
        push(&mut self.repairs, repair);
    }

    /// Takes off the oldest, and gives its repair if that is wanted.
    #[inline(always)]
    pub(super) fn pop(&mut self, wants_repair: bool) -> Option<Repair> {
        let Flight { step, .. } = self.flights.pop_front()?;
        let is_last = self.flights.front().is_none_or(|next| next.step == 0);
        if wants_repair && is_last && step == 0 {
            return self.repairs.pop_front();
        }
        let repair = wants_repair.then(|| match self.repairs.front() {
            Some(Repair::Resend(first)) => Repair::Resend(first.later(step)),
            _ => Repair::Forget,
        });
        if is_last {
            self.repairs.pop_front();
        }
        repair
    }

    /// Forgets the repairs that are stale, and shows `forgotten` the number of each of their first packets.
    pub(super) fn forget(
        &mut self,
        is_stale: impl Fn(&Repair) -> bool,
        mut forgotten: impl FnMut(u32),
    ) {
        let firsts = self.flights.iter().enumerate().filter(|(at, it)| *at == 0 || it.step == 0);
        for ((_, first), repair) in firsts.zip(&mut self.repairs) {
            if is_stale(repair) {
                *repair = Repair::Forget;
                forgotten(first.sequence);
            }
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.flights.shrink_to_fit();
        self.repairs.shrink_to_fit();
    }
}

impl Deref for Flights {
    type Target = VecDeque<Flight>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.flights
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;

    use super::*;
    use crate::wire::fragment;
    use crate::{Header, Kind, Mark, Packet};

    #[test]
    fn a_lost_fragment_comes_back_as_it_was_sent() {
        const ROOM: usize = 10;
        let (mut stream, mut flights) = (Stream::new(1, "test", 0), Flights::default());
        let (mut sequence, mut expected) = (u32::MAX - 100, VecDeque::new());
        for _ in 0..500 {
            let mut body = vec![0; 1 + stream.below(55) as usize];
            stream.fill(&mut body);
            let header = Header { sequence, ..Header::new(Kind::Data, 3, 0) };
            let (length, message) = (body.len(), Packet::new(header, body.into()));
            let first = Transmit::first(0, Kind::Data, (message.clone(), Mark::CLEAN), 25, ROOM);
            for at in 0..length.div_ceil(ROOM) as u16 {
                flights.push(sequence, SimTime::ZERO, &first.later(at));
                expected.push_back((sequence, fragment(&message, at, ROOM)));
                sequence = sequence.wrapping_add(1);
                while stream.chance(0.45)
                    && let Some((sequence, packet)) = expected.pop_front()
                {
                    assert_eq!(flights[0].sequence, sequence);
                    let is_lost = stream.chance(0.5);
                    let Some(Repair::Resend(again)) = flights.pop(is_lost) else {
                        assert!(!is_lost);
                        continue;
                    };
                    assert_eq!(again.packet, packet);
                    flights.push(sequence, SimTime::NEVER, &again);
                    expected.push_back((sequence, packet));
                }
            }
        }
        assert!(flights.repairs.len() < flights.len());
    }
}
