//! A rate that a node's incoming links share, with a queue for each of them.

use std::collections::{BTreeMap, VecDeque};

use morpho_node::{IP_UDP_BYTES, SimDuration, SimTime};
use morpho_topology::Link;

use crate::inbox::Delivery;

pub(crate) struct Downlink {
    rate_bps: u64,
    free_at: SimTime,
    /// Packets that have crossed their link, each with the time at which it is through.
    waiting: VecDeque<Delivery>,
    /// How many of them came by each port that has any.
    by_port: BTreeMap<u32, usize>,
}

impl Downlink {
    pub(crate) fn new(rate_bps: u64) -> Self {
        Self {
            rate_bps,
            free_at: SimTime::ZERO,
            waiting: VecDeque::new(),
            by_port: BTreeMap::new(),
        }
    }

    /// Takes a packet from `link` and says when it will be through, unless that link's queue is full.
    ///
    /// A downlink that keeps up adds no delay: it takes a packet in while the link brings it.
    pub(crate) fn push(
        &mut self,
        now: SimTime,
        link: &Link,
        mut packet: Delivery,
    ) -> Option<SimTime> {
        let count = self.by_port.entry(packet.port).or_default();
        let through = self.waiting.iter().take_while(|other| other.at <= now);
        if *count - through.filter(|other| other.port == packet.port).count() > link.queue {
            return None;
        }
        *count += 1;
        let time_at = |rate| SimDuration::on_wire(IP_UDP_BYTES + packet.packet.len(), rate);
        let alone = now + (time_at(self.rate_bps) - time_at(link.rate_bps));
        self.free_at = alone.max(self.free_at + time_at(self.rate_bps));
        packet.at = self.free_at;
        self.waiting.push_back(packet);
        Some(self.free_at)
    }

    pub(crate) fn next_arrival(&self) -> SimTime {
        self.waiting.front().map_or(SimTime::NEVER, |packet| packet.at)
    }

    /// The first packet, if it is through by `now`.
    pub(crate) fn pop(&mut self, now: SimTime) -> Option<Delivery> {
        let packet = self.waiting.pop_front_if(|packet| packet.at <= now)?;
        match self.by_port.get_mut(&packet.port) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(self.by_port.remove(&packet.port)),
        }
        Some(packet)
    }
}
