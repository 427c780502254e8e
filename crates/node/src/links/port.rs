//! A node's end of one link.

use std::collections::VecDeque;

use crate::codec::Piece;
use crate::pick::Pick;
use crate::wire::Reassembly;
use crate::{Description, Mark, Packet, SimDuration, SimTime, Transmit};

/// A message that is ready and waits for the link.
pub(crate) struct Queued {
    pub(crate) generation: u32,
    /// Its place among all the messages that the node has made.
    pub(crate) number: u64,
    pub(crate) pick: Pick,
    /// Empty if the scheme refused to send it.
    pub(crate) message: Packet,
    pub(crate) mark: Mark,
    /// What a data message was made from, if the encoder was asked to keep that.
    pub(crate) piece: Option<Box<Piece>>,
}

/// A message that has left and that no report has settled.
pub(crate) struct Flight {
    pub(crate) sequence: u32,
    pub(crate) generation: u32,
    pub(crate) pick: Pick,
    /// When a report that does not mention it proves it lost.
    pub(crate) overdue_at: SimTime,
}

pub(crate) struct Port {
    /// The arc that this node sends on. It receives on `arc ^ 1`.
    pub(crate) arc: usize,
    pub(crate) peer: usize,
    pub(crate) parallel: u8,
    pub(crate) sends_data: bool,
    pub(crate) receives_data: bool,
    /// The link's rate, or less if the node's uplink or the peer's downlink demands it.
    pub(crate) rate_bps: u64,
    /// How long a message takes to be reported; `None` if none ever is.
    pub(crate) round_trip: Option<SimDuration>,

    /// Oldest generation first, and material before data.
    pub(crate) outbox: VecDeque<Queued>,
    /// The rest of the message being sent, and where it stood in line.
    pub(super) fragments: VecDeque<Transmit>,
    pub(super) sending: (u32, u64),
    pub(crate) flights: VecDeque<Flight>,
    pub(crate) last_sent: u32,
    pub(super) controls_sent: u32,
    pub(super) free_at: SimTime,
    pub(crate) paused_until: SimTime,

    pub(crate) last_received: u32,
    pub(crate) heard_at: Option<SimTime>,
    pub(crate) messages: Reassembly,
    pub(crate) controls: Reassembly,
}

impl Port {
    pub(super) fn all(description: &Description, node: usize) -> Vec<Self> {
        let network = &description.network;
        let mut parallels = std::collections::BTreeMap::new();
        let port = |&arc: &usize| {
            let (link, peer) = (network.link(arc), network.head(arc));
            let parallel = parallels.entry(peer).and_modify(|count| *count += 1).or_insert(0usize);
            Self {
                arc,
                peer,
                parallel: *parallel as u8,
                sends_data: network.carries_data(arc),
                receives_data: network.carries_data(arc ^ 1),
                rate_bps: link.rate_bps.min(network.nodes[node].uplink_bps.unwrap_or(u64::MAX)),
                round_trip: None,
                outbox: VecDeque::new(),
                fragments: VecDeque::new(),
                sending: (0, 0),
                flights: VecDeque::new(),
                last_sent: 0,
                controls_sent: 0,
                free_at: SimTime::ZERO,
                paused_until: SimTime::ZERO,
                last_received: 0,
                heard_at: None,
                messages: Reassembly::default(),
                controls: Reassembly::default(),
            }
        };
        description.ports(node).iter().map(port).collect()
    }

    pub(crate) fn enqueue(&mut self, queued: Queued) {
        let place =
            |queued: &Queued| (queued.generation, !matches!(queued.pick, Pick::Material(_)));
        if self.outbox.back().is_none_or(|last| place(last) <= place(&queued)) {
            return self.outbox.push_back(queued);
        }
        let at = self.outbox.partition_point(|other| place(other) <= place(&queued));
        self.outbox.insert(at, queued);
    }

    /// Takes a generation's last data message out of the outbox.
    pub(crate) fn withdraw(&mut self, generation: u32) -> Option<Pick> {
        let end = self.outbox.partition_point(|queued| queued.generation <= generation);
        let last = self.outbox.get(end.checked_sub(1)?)?;
        if last.generation != generation || matches!(last.pick, Pick::Material(_)) {
            return None;
        }
        self.outbox.remove(end - 1).map(|queued| queued.pick)
    }

    pub(super) fn forget(&mut self, generation: u32) {
        let start = self.outbox.partition_point(|queued| queued.generation < generation);
        let end = self.outbox.partition_point(|queued| queued.generation <= generation);
        self.outbox.drain(start..end);
        if self.flights.iter().any(|flight| flight.generation == generation) {
            self.flights.retain(|flight| flight.generation != generation);
        }
    }

    /// When it can next send. From `extra_from`, there is something to send whenever it is free.
    #[inline]
    pub(super) fn ready_at(&self, extra_from: SimTime) -> SimTime {
        if !self.fragments.is_empty() {
            return self.free_at;
        }
        let ready = if self.outbox.is_empty() { SimTime::NEVER } else { self.paused_until };
        (if self.sends_data { ready.min(extra_from) } else { ready }).max(self.free_at)
    }
}
