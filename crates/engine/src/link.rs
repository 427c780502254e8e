//! One direction of a link: a queue, a transmitter, a delay and a loss model.

use std::collections::VecDeque;
use std::ops::Range;

use morpho_coding::Stream;
use morpho_node::{Kind, SimDuration, SimTime};
use morpho_topology::Link;

use crate::loss::{self, Loss};

/// Why a link did not deliver a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LinkDrop {
    /// Its loss model lost it.
    Loss,
    /// Its queue, or that of the receiver's shared downlink, was full.
    QueueFull,
    /// It, or a node at either end, was down while the packet was on it.
    Down,
}

impl LinkDrop {
    /// The reason's name in results and traces.
    pub fn name(self) -> &'static str {
        match self {
            Self::Loss => "loss",
            Self::QueueFull => "queue_full",
            Self::Down => "down",
        }
    }
}

/// A rate that several links of one node share.
pub(crate) struct Shared {
    pub(crate) rate_bps: u64,
    pub(crate) free_at: SimTime,
}

/// A packet's time on a transmitter, and what became of it.
pub(crate) struct Passage {
    pub(crate) start: SimTime,
    pub(crate) on_wire: SimDuration,
    pub(crate) arrival: Result<SimTime, LinkDrop>,
}

/// The draws that decide packets' losses and delays.
pub(crate) struct Chance {
    /// One each for data, material and the rest, so that a scheme's material does not shift the data's losses.
    losses: Vec<(Box<dyn Loss>, Stream)>,
    jitter: Option<Box<Stream>>,
}

impl Chance {
    pub(crate) fn new(link: &Link, seed: u64, index: usize) -> Self {
        let stream = |purpose: &str| Stream::new(seed, purpose, index as u64);
        let model = |purpose| Some((loss::model(link)?, stream(purpose)));
        Self {
            losses: ["data loss", "material loss", "feedback loss"]
                .into_iter()
                .filter_map(model)
                .collect(),
            jitter: (link.jitter_ns > 0).then(|| Box::new(stream("jitter"))),
        }
    }
}

/// What a transmitter sends into.
pub(crate) struct Medium<'a> {
    pub(crate) link: &'a Link,
    pub(crate) chance: &'a mut Chance,
    pub(crate) outages: &'a [Range<SimTime>],
}

/// A link's queue and the packets on it. Once all have arrived, it is as good as new.
#[derive(Default)]
pub(crate) struct Transmitter {
    /// When each packet in the queue starts to be sent.
    starts: VecDeque<SimTime>,
    free_at: SimTime,
    pub(crate) last_arrival: SimTime,
}

impl Transmitter {
    /// Sends an IP packet of `bytes` bytes, or fails if there is no room in the queue.
    #[inline(always)]
    pub(crate) fn send(
        &mut self,
        Medium { link, chance, outages }: Medium,
        now: SimTime,
        bytes: usize,
        kind: Kind,
        uplink: Option<&mut Shared>,
    ) -> Result<Passage, LinkDrop> {
        while self.starts.pop_front_if(|start| *start <= now).is_some() {}
        let start = now.max(self.free_at).max(uplink.as_ref().map_or(now, |uplink| uplink.free_at));
        if start > now {
            if self.starts.len() >= link.queue {
                return Err(LinkDrop::QueueFull);
            }
            self.starts.push_back(start);
        }
        let on_wire = SimDuration::on_wire(bytes, link.rate_bps);
        self.free_at = start + on_wire;
        if let Some(uplink) = uplink {
            let on_uplink = SimDuration::on_wire(bytes, uplink.rate_bps);
            uplink.free_at = now.max(uplink.free_at) + on_uplink;
            self.free_at = self.free_at.max(start + on_uplink);
        }
        let jitter = chance
            .jitter
            .as_mut()
            .map_or(0, |stream| stream.below(link.jitter_ns.saturating_add(1)));
        let delay = SimDuration::from_nanos(link.delay_ns.saturating_add(jitter));
        self.last_arrival = self.last_arrival.max(self.free_at + delay);

        let kind = if kind == Kind::Fetched { Kind::Data } else { kind };
        let lost = chance
            .losses
            .get_mut((kind as usize).min(Kind::Feedback as usize))
            .is_some_and(|(model, stream)| model.loses_next(stream));
        let is_down = outages.iter().any(|span| span.start < self.last_arrival && start < span.end);
        let arrival = match (is_down, lost) {
            (true, _) => Err(LinkDrop::Down),
            (_, true) => Err(LinkDrop::Loss),
            _ => Ok(self.last_arrival),
        };
        Ok(Passage { start, on_wire, arrival })
    }
}

/// One direction of a stored link.
pub(crate) struct OneWay {
    link: Link,
    transmitter: Transmitter,
    chance: Chance,
    outages: Vec<Range<SimTime>>,
}

impl OneWay {
    pub(crate) fn new(link: Link, seed: u64, arc: usize, outages: Vec<Range<SimTime>>) -> Self {
        let chance = Chance::new(&link, seed, arc);
        Self { link, transmitter: Transmitter::default(), chance, outages }
    }

    pub(crate) fn send(
        &mut self,
        now: SimTime,
        bytes: usize,
        kind: Kind,
        uplink: Option<&mut Shared>,
    ) -> Result<Passage, LinkDrop> {
        let Self { link, transmitter, chance, outages } = self;
        transmitter.send(Medium { link, chance, outages }, now, bytes, kind, uplink)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link_with(change: fn(&mut Link)) -> OneWay {
        let mut link = Link::default();
        change(&mut link);
        OneWay::new(link, 1, 0, Vec::new())
    }

    fn arrival(link: &mut OneWay, now: u64, uplink: Option<&mut Shared>) -> Result<u64, LinkDrop> {
        let passage = link.send(SimTime::from_nanos(now), 1500, Kind::Data, uplink)?;
        passage.arrival.map(SimTime::as_nanos)
    }

    #[test]
    fn packets_queue_up_to_the_limit_and_arrive_to_the_nanosecond() {
        let mut link = link_with(|link| link.queue = 2);
        let burst: Vec<_> = (0..4).map(|_| arrival(&mut link, 0, None)).collect();
        assert_eq!(burst, [Ok(2_200_000), Ok(3_400_000), Ok(4_600_000), Err(LinkDrop::QueueFull)]);
        assert_eq!(arrival(&mut link, 1_200_000, None), Ok(5_800_000));
    }

    #[test]
    fn links_take_turns_on_a_shared_uplink() {
        let mut uplink = Shared { rate_bps: 5_000_000, free_at: SimTime::ZERO };
        let mut links = [0, 2].map(|arc| OneWay::new(Link::default(), 1, arc, Vec::new()));
        let arrivals = links.each_mut().map(|link| arrival(link, 0, Some(&mut uplink)));
        assert_eq!(arrivals, [Ok(3_400_000), Ok(5_800_000)]);
    }

    #[test]
    fn jitter_stays_in_its_bounds_and_keeps_the_order() {
        let mut link = link_with(|link| link.jitter_ns = 5_000_000);
        let sent = (0..500).map(|packet| packet * 1_200_000);
        let times: Vec<_> = sent.map(|now| (now, arrival(&mut link, now, None).unwrap())).collect();
        assert!(times.is_sorted_by_key(|&(_, arrival)| arrival));
        let delays = || times.iter().map(|(now, arrival)| arrival - now - 2_200_000);
        assert!(delays().max() <= Some(5_000_000) && delays().max() > Some(4_900_000));
    }

    #[test]
    fn a_failure_loses_what_is_on_the_link() {
        let outage = SimTime::from_nanos(3_000_000)..SimTime::from_nanos(9_000_000);
        let mut link = OneWay::new(Link::default(), 1, 0, vec![outage]);
        let fates = [0, 1_200_000, 5_000_000, 9_000_000].map(|now| arrival(&mut link, now, None));
        assert_eq!(
            fates,
            [Ok(2_200_000), Err(LinkDrop::Down), Err(LinkDrop::Down), Ok(11_200_000)]
        );
    }
}
