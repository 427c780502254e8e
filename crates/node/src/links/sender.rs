//! The sending half of a reliable link: what is in flight, what was lost, and when to probe.
//!
//! A link keeps the order of its packets, so one is lost as soon as a later one is acknowledged.
//! A tail is settled by small probes rather than by a timeout, and nothing is sent again on a guess.
//! What was lost goes again in several copies if one would probably be lost too and the link has
//! time to spare. The round trip is smoothed as in RFC 9002.

use std::collections::{BTreeMap, VecDeque};

use morpho_topology::Link;

use super::congestion::Congestion;
use super::flights::{Flight, Flights, Repair};
use super::queued::Queued;
use super::receiver::ack_copies;
use crate::wire::Ack;
use crate::{SimDuration, SimTime, Transmit};

/// A link that loses less than this is probed only when it has long been idle.
const CLEAN: f64 = 1e-4;
/// Packets over which the loss is averaged.
const LOSS_MEMORY: f64 = 128.0;
/// The wait for a probe's answer grows to this share of the time without any.
const BACKOFF: f64 = 0.125;
/// The chance of losing every copy, beyond which no more are sent.
const ALL_LOST: f64 = 0.05;
const MOST_IN_FLIGHT: usize = 1 << 16;

/// A packet that has been lost.
#[derive(Default)]
struct Retry {
    rounds: u32,
    in_flight: u32,
}

pub(crate) struct Sender {
    /// By number, the packets that have been lost and not acknowledged since.
    retries: BTreeMap<u32, Retry>,
    /// Their further copies: number, packet and how many.
    spares: VecDeque<(u32, Transmit, u32)>,
    /// The copies of a first retry, and the most of any.
    copies: (u32, u32),
    flights: Flights,
    sent: u32,
    /// The last packet that an ack has named as the latest.
    latest: Option<u32>,
    round_trip: SimDuration,
    packet_time: SimDuration,
    loss: f64,
    known_loss: f64,
    /// The chance that a probe is answered, by what is known of the link beforehand.
    answered: f64,
    window: usize,
    congestion: Option<Box<Congestion>>,
    most_unacked: u32,
    /// The longest round trip that the window follows. Into a shared downlink, a longer one is
    /// only a queue, which a larger window would feed.
    longest: SimDuration,
    /// When it last sent or probed, and whether that was a probe that is still unanswered.
    last_sent: (SimTime, bool),
    unanswered_since: Option<SimTime>,
}

impl Sender {
    pub(crate) fn new(
        link: &Link,
        packet_time: SimDuration,
        most_unacked: u32,
        shares_downlink: bool,
        slow_start: bool,
    ) -> Self {
        let delay = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
        let burst = if link.loss > 0.0 { link.loss_burst.unwrap_or(1.0).max(1.0) } else { 1.0 };
        let again = link.loss.max(1.0 - 1.0 / burst).clamp(1e-9, 0.999);
        let copies = (1.0 / (1.0 - again), libm::log(ALL_LOST) / libm::log(again));
        let acked = 1.0 - libm::pow(link.loss, ack_copies(link).into());
        let mut sender = Self {
            retries: BTreeMap::new(),
            spares: VecDeque::new(),
            copies: (copies.0 as u32, (copies.1.ceil() as u32).max(1)),
            flights: Flights::default(),
            sent: 0,
            latest: None,
            round_trip: (delay + packet_time) * 2,
            packet_time,
            loss: link.loss,
            known_loss: link.loss,
            answered: ((1.0 - link.loss) * acked / burst).max(1e-5),
            window: 0,
            congestion: slow_start.then(|| Box::new(Congestion::new())),
            most_unacked,
            longest: (delay + packet_time) * if shares_downlink { 2 } else { usize::MAX },
            last_sent: (SimTime::ZERO, false),
            unanswered_since: None,
        };
        sender.size_window();
        sender
    }

    /// Twice what fills the link, and what goes out while acks are awaited or lost.
    fn size_window(&mut self) {
        let fill =
            self.round_trip.min(self.longest).as_nanos() / self.packet_time.as_nanos().max(1);
        let waits =
            2.0 * f64::from(self.most_unacked) + 4.0 * (1.0 / self.answered.max(0.01) - 1.0);
        let most =
            self.congestion.as_ref().map_or(MOST_IN_FLIGHT, |it| it.window().min(MOST_IN_FLIGHT));
        self.window = ((2.0 * fill as f64 + waits) as usize).min(most);
    }

    pub(crate) fn round_trip(&self) -> SimDuration {
        self.round_trip
    }

    /// Whether it is answered, and loses little more than it was known to.
    pub(crate) fn is_sound(&self, now: SimTime) -> bool {
        let patience = self.round_trip.scaled(4.0 / self.answered);
        self.loss < self.known_loss + (1.0 - self.known_loss) / 8.0
            && self.unanswered_since.is_none_or(|since| self.is_idle() || now - since < patience)
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.flights.len() < self.window
    }

    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        self.flights.is_empty()
    }

    #[inline(always)]
    pub(crate) fn sent(&mut self, at: SimTime, sequence: u32, is_first: bool, transmit: &Transmit) {
        self.flights.push(sequence, if is_first { at } else { SimTime::NEVER }, transmit);
        self.count(at, sequence, is_first);
    }

    /// Treats a message as sent although it will not arrive.
    pub(crate) fn kept_back(&mut self, at: SimTime, queued: Queued) {
        let sequence = queued.header.sequence;
        self.flights.push_alone(sequence, SimTime::NEVER, Repair::Requeue(Box::new(queued)));
        self.count(at, sequence, false);
    }

    #[inline(always)]
    fn count(&mut self, at: SimTime, sequence: u32, is_first: bool) {
        (self.sent, self.last_sent) = (self.sent.wrapping_add(1), (at, false));
        if !is_first && let Some(retry) = self.retries.get_mut(&sequence) {
            retry.in_flight += 1;
        }
    }

    #[inline]
    pub(crate) fn has_spares(&self) -> bool {
        !self.spares.is_empty() && self.is_open()
    }

    /// A further copy of a lost packet, with its number.
    pub(crate) fn spare(&mut self) -> Option<(u32, Transmit)> {
        let (sequence, transmit, left) = self.spares.pop_front()?;
        self.spares.extend((left > 1).then(|| (sequence, transmit.clone(), left - 1)));
        Some((sequence, transmit))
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

    /// Gives up the packets in flight for which `is_stale` holds.
    pub(crate) fn abandon(&mut self, is_stale: impl Fn(&Transmit) -> bool) {
        let abandons = |repair: &Repair| match repair {
            Repair::Resend(transmit) => is_stale(transmit),
            Repair::Requeue(queued) => !queued.order.is_pulled(),
            Repair::Forget => false,
        };
        self.flights.forget(abandons, |sequence| _ = self.retries.remove(&sequence));
        self.spares.retain(|spare| !is_stale(&spare.1));
    }

    /// Frees the room that a burst has left.
    pub(crate) fn tidy(&mut self) {
        self.flights.shrink_to_fit();
    }

    /// The link is moving again, so probes need no longer be rare.
    pub(crate) fn reset_backoff(&mut self) {
        self.unanswered_since = None;
    }

    /// Settles all that was sent before the latest packet or probe that an ack names.
    pub(super) fn acked(&mut self, now: SimTime, ack: &Ack, mut lost: impl FnMut(u32, Repair)) {
        // The oldest flight's place among all that was sent.
        let oldest = self.sent.wrapping_sub(self.flights.len() as u32).wrapping_add(1);
        let probed = if ack.echo == 0 { 0 } else { ack.echo.wrapping_sub(oldest) as i32 };
        let mut settled = (probed.max(0) as usize).min(self.flights.len());
        if let Some(latest) = ack.latest().filter(|&latest| self.latest != Some(latest))
            && let Some(at) = self.flights.iter().position(|flight| flight.sequence == latest)
        {
            let sent_at = self.flights[at].sent_at;
            if ack.is_prompt && sent_at < SimTime::NEVER {
                self.round_trip = (self.round_trip * 7 + (now - sent_at)) / 8;
                self.size_window();
            }
            (self.latest, settled) = (Some(latest), settled.max(at + 1));
        }
        if settled > 0 {
            self.reset_backoff();
        }
        if let Some(congestion) = &mut self.congestion {
            for (at, flight) in (0..).zip(self.flights.range(..settled)) {
                match ack.lists(flight.sequence) {
                    true => congestion.acked(self.flights.len()),
                    false => congestion.lost(oldest.wrapping_add(at), self.sent),
                }
            }
            self.size_window();
        }
        for _ in 0..settled {
            let Flight { sequence, sent_at, .. } = self.flights[0];
            let (is_lost, is_retry) = (!ack.lists(sequence), sent_at == SimTime::NEVER);
            self.loss += (f64::from(u8::from(is_lost)) - self.loss) / LOSS_MEMORY;
            let Some(mut repair) = self.flights.pop(is_lost || is_retry) else { continue };
            if let Repair::Resend(transmit) = &mut repair {
                let mut rounds = 0;
                if is_retry {
                    let Some(retry) = self.retries.get_mut(&sequence) else { continue };
                    retry.in_flight = retry.in_flight.saturating_sub(1);
                    if is_lost && retry.in_flight > 0 {
                        continue;
                    }
                    rounds = retry.rounds + 1;
                    self.retries.remove(&sequence);
                    self.spares.retain(|spare| spare.0 != sequence);
                }
                if is_lost {
                    // The message has been counted once.
                    transmit.ends_message = false;
                    self.retries.insert(sequence, Retry { rounds, in_flight: 0 });
                    let copies = (self.copies.0 << rounds.min(16)).min(self.copies.1);
                    self.spares
                        .extend((copies > 1).then(|| (sequence, transmit.clone(), copies - 1)));
                }
            }
            if is_lost {
                lost(sequence, repair);
            }
        }
    }
}
