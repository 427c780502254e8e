//! The sending half of a reliable link: what is in flight, what was lost, and when to probe.
//!
//! A link keeps the order of its packets, so one is lost as soon as a later one is acknowledged.
//! A tail is settled by small probes rather than by a timeout, and nothing is sent again on a guess.
//! The round trip is smoothed as in RFC 9002.

use std::collections::VecDeque;

use morpho_topology::Link;

use super::queued::Queued;
use crate::wire::Ack;
use crate::{SimDuration, SimTime, Transmit};

/// A link that loses less than this is probed only when it has long been idle.
const CLEAN: f64 = 1e-4;
/// Packets over which the loss is averaged.
const LOSS_MEMORY: f64 = 256.0;
/// The wait for a probe's answer grows to this share of the time without any.
const BACKOFF: f64 = 0.125;
const MOST_IN_FLIGHT: usize = 1 << 16;

/// What to do if a packet is lost.
pub(crate) enum Repair {
    /// Send it again under its number.
    Resend(Transmit),
    /// An attack kept this message back, so it returns to the queue.
    Requeue(Box<Queued>),
}

struct Flight {
    sequence: u32,
    /// Its place among all that was sent.
    order: u32,
    /// When it left, unless an ack could be for an earlier copy.
    sent_at: Option<SimTime>,
    repair: Repair,
}

pub(crate) struct Sender {
    flights: VecDeque<Flight>,
    sent: u32,
    /// The last packet that an ack has named as the latest.
    latest: Option<u32>,
    round_trip: SimDuration,
    packet_time: SimDuration,
    loss: f64,
    /// The chance that a probe is answered, by what is known of the link beforehand.
    answered: f64,
    window: usize,
    /// When it last sent or probed, and whether that was a probe that is still unanswered.
    last_sent: (SimTime, bool),
    unanswered_since: Option<SimTime>,
}

impl Sender {
    pub(crate) fn new(link: &Link, packet_time: SimDuration) -> Self {
        let delay = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
        let burst = if link.loss > 0.0 { link.loss_burst.unwrap_or(1.0).max(1.0) } else { 1.0 };
        let mut sender = Self {
            flights: VecDeque::new(),
            sent: 0,
            latest: None,
            round_trip: (delay + packet_time) * 2,
            packet_time,
            loss: link.loss,
            answered: ((1.0 - link.loss) * (1.0 - link.loss) / burst).max(1e-5),
            window: 0,
            last_sent: (SimTime::ZERO, false),
            unanswered_since: None,
        };
        sender.size_window();
        sender
    }

    /// Twice what fills the link, and what goes out while acks are awaited or lost.
    fn size_window(&mut self) {
        let fill = self.round_trip.as_nanos() / self.packet_time.as_nanos().max(1);
        let waits = 2.0 * f64::from(super::receiver::MOST_UNACKED) + 4.0 / self.answered.max(0.01);
        self.window = ((2.0 * fill as f64 + waits) as usize).min(MOST_IN_FLIGHT);
    }

    pub(crate) fn round_trip(&self) -> SimDuration {
        self.round_trip
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.flights.len() < self.window
    }

    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.flights.is_empty()
    }

    #[inline]
    pub(crate) fn sent(&mut self, at: SimTime, sequence: u32, is_first: bool, repair: Repair) {
        self.sent = self.sent.wrapping_add(1);
        let (order, sent_at) = (self.sent, is_first.then_some(at));
        self.flights.push_back(Flight { sequence, order, sent_at, repair });
        self.last_sent = (at, false);
    }

    /// When to ask for an ack, if nothing else is sent until then.
    #[inline]
    pub(crate) fn probe_at(&self) -> SimTime {
        let (at, was_probe) = self.last_sent;
        let silence = self.unanswered_since.map_or(SimDuration::ZERO, |since| at - since);
        at + if was_probe {
            let usual = (self.round_trip + self.round_trip / 4).max(silence.scaled(BACKOFF));
            usual.scaled(self.answered).max(self.packet_time / 4)
        } else if self.loss > CLEAN {
            (self.round_trip / 8).max(self.packet_time)
        } else {
            (self.round_trip * 2).max(self.packet_time * 16)
        }
    }

    /// Notes a probe, and gives its number.
    pub(crate) fn probe(&mut self, now: SimTime) -> u32 {
        self.last_sent = (now, true);
        self.unanswered_since.get_or_insert(now);
        self.sent.wrapping_add(1).max(1)
    }

    /// The link is moving again, so probes need no longer be rare.
    pub(crate) fn reset_backoff(&mut self) {
        self.unanswered_since = None;
    }

    /// Settles all that was sent before the latest packet or probe that an ack names.
    pub(crate) fn acked(&mut self, now: SimTime, ack: &Ack, mut lost: impl FnMut(u32, Repair)) {
        let is_probed = |flight: &Flight| (flight.order.wrapping_sub(ack.echo) as i32) < 0;
        let mut settled = self.flights.partition_point(|flight| ack.echo != 0 && is_probed(flight));
        if let Some(latest) = ack.latest().filter(|&latest| self.latest != Some(latest))
            && let Some(at) = self.flights.iter().position(|flight| flight.sequence == latest)
        {
            if let Some(sent_at) = self.flights[at].sent_at.filter(|_| ack.is_prompt) {
                self.round_trip = (self.round_trip * 7 + (now - sent_at)) / 8;
                self.size_window();
            }
            (self.latest, settled) = (Some(latest), settled.max(at + 1));
        }
        if settled > 0 {
            self.reset_backoff();
        }
        for Flight { sequence, repair, .. } in self.flights.drain(..settled) {
            let is_lost = !ack.lists(sequence);
            self.loss += (f64::from(u8::from(is_lost)) - self.loss) / LOSS_MEMORY;
            if is_lost {
                lost(sequence, repair);
            }
        }
    }
}
