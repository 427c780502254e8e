//! Records one node as it runs.

use std::collections::BTreeMap;

use morpho_node::{Event, IP_UDP_BYTES, Kind, Protocol, SimDuration, SimTime, Transmit};

use super::frames::{Detail, LinkTimeline, NodeTimeline};
use super::track::Track;
use crate::link::Passage;
use crate::outage::{Outages, Target};

#[derive(Default)]
pub(crate) struct Recorder {
    is_by_link: bool,
    generation_size: u32,
    /// By generation, the highest rank so far.
    ranks: Vec<u32>,
    rank: Track,
    cpu: Track,
    links: Vec<Link>,
    quarantines: BTreeMap<usize, Quarantine>,
    plans: BTreeMap<u32, SimTime>,
    polluted_at: Option<SimTime>,
}

#[derive(Default)]
struct Link {
    load: Track,
    data: Track,
    polluted: Track,
}

struct Quarantine {
    first: SimTime,
    until: SimTime,
    track: Track,
}

impl Recorder {
    pub(crate) fn new(protocol: &Protocol, node: usize, detail: Detail) -> Self {
        let is_by_link = detail == Detail::Links && !protocol.network().is_complete();
        let links = if is_by_link { protocol.ports(node).len() } else { 1 };
        Self {
            is_by_link,
            generation_size: protocol.settings().generation_size as u32,
            links: (0..links).map(|_| Link::default()).collect(),
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn job(&mut self, now: SimTime, time: SimDuration) {
        self.cpu.cover(now, now..now + time);
    }

    #[inline]
    pub(crate) fn sent(&mut self, now: SimTime, sent: &Transmit, passage: &Passage) {
        let link = &mut self.links[if self.is_by_link { sent.port } else { 0 }];
        if sent.mark.is_polluted() {
            link.polluted.add(now, 1);
        }
        match sent.kind {
            Kind::Data | Kind::Fetched => link.data.add(now, 1),
            Kind::Material => {}
            _ => return,
        }
        if self.is_by_link {
            link.load.cover(now, passage.start..passage.start + passage.on_wire);
        } else {
            link.load.add(now, (IP_UDP_BYTES + sent.packet.len()) as u64);
        }
    }

    #[inline]
    pub(crate) fn event(&mut self, now: SimTime, event: &Event) {
        match *event {
            Event::Accepted { generation, rank, mark, .. } => {
                self.reached(now, generation, rank as u32);
                if mark.is_polluted() {
                    self.polluted_at.get_or_insert(now);
                }
            }
            Event::Decoded { generation, .. } => {
                self.reached(now, generation, self.generation_size)
            }
            Event::Quarantined { port, until, .. } => self.ignores(now, port, until),
            Event::Replanned { epoch, .. } => {
                self.plans.entry(epoch).or_insert(now);
            }
            _ => {}
        }
    }

    #[inline]
    fn reached(&mut self, now: SimTime, generation: u32, rank: u32) {
        let generation = generation as usize;
        if generation >= self.ranks.len() {
            self.ranks.resize(generation + 1, 0);
        }
        let best = &mut self.ranks[generation];
        if rank > *best {
            self.rank.add(now, u64::from(rank - std::mem::replace(best, rank)));
        }
    }

    fn ignores(&mut self, now: SimTime, port: usize, until: SimTime) {
        let new = || Quarantine { first: now, until: now, track: Track::default() };
        let quarantine = self.quarantines.entry(port).or_insert_with(new);
        quarantine.track.cover(now, quarantine.until.max(now)..until);
        quarantine.until = quarantine.until.max(until);
    }

    pub(crate) fn finish(
        self,
        protocol: &Protocol,
        node: usize,
        outages: &Outages,
        ended_at: SimTime,
    ) -> NodeTimeline {
        let down = |target: Target| {
            let mut track = Track::default();
            for span in outages.spans(target) {
                track.cover(SimTime::ZERO, span.start..span.end.min(ended_at));
            }
            track.finish(ended_at)
        };
        let link = |(port, link): (usize, Link)| LinkTimeline {
            load: link.load.finish(ended_at),
            data: link.data.finish(ended_at),
            polluted: link.polluted.finish(ended_at),
            down: match self.is_by_link {
                true => down(Target::Edge(protocol.ports(node)[port] / 2)),
                false => Vec::new(),
            },
        };
        let quarantine =
            |(port, it): (usize, Quarantine)| (port, (it.first, it.track.finish(ended_at)));
        NodeTimeline {
            rank: self.rank.finish(ended_at),
            cpu: self.cpu.finish(ended_at),
            down: down(Target::Node(node)),
            links: self.links.into_iter().enumerate().map(link).collect(),
            quarantines: self.quarantines.into_iter().map(quarantine).collect(),
            plans: self.plans,
            polluted_at: self.polluted_at,
        }
    }
}
