//! A node's end of one link.

use std::collections::VecDeque;
use std::ops::Range;

use crate::buffer::Piece;
use crate::generation::Pick;
use crate::health::Health;
use crate::protocol::Plan;
use crate::wire::Reassembly;
use crate::{Mark, Packet, Protocol, SimDuration, SimTime, Transmit};

/// A message that is ready and waits for the link.
pub(crate) struct Queued {
    pub(crate) generation: u32,
    /// Its place among all the messages that the node has made.
    pub(crate) number: u64,
    pub(crate) pick: Pick,
    /// Empty if the scheme refused to send it.
    pub(crate) message: Packet,
    pub(crate) mark: Mark,
    /// What a data message was made from, if the node is an attacker.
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
    pub(crate) round_trip: SimDuration,

    /// Oldest generation first, and material before data.
    pub(crate) outbox: VecDeque<Queued>,
    /// The rest of the message being sent, and where it stood in line.
    pub(crate) fragments: VecDeque<Transmit>,
    pub(crate) sending: (u32, u64),
    pub(crate) flights: VecDeque<Flight>,
    pub(crate) last_sent: u32,
    pub(crate) free_at: SimTime,
    pub(crate) paused_until: SimTime,
    /// The neighbour is content with every generation below these, and has said nothing of those
    /// above. A report that agrees need not visit either kind.
    pub(crate) discussed: Range<u32>,

    pub(crate) health: Health,
    pub(crate) last_received: u32,
    pub(crate) messages: Reassembly,
    pub(crate) reports: Reassembly,
    /// Its packets that wait for the CPU, and those that wait for material.
    pub(crate) waiting: usize,
    pub(crate) parked: usize,
    pub(crate) heard_at: Option<SimTime>,
    pub(crate) reported_at: Option<SimTime>,
    pub(crate) reports_sent: u32,
    /// The consumer whose floor the next report starts with, when not all fit.
    pub(crate) next_floor: usize,
    /// No generation from here up has departed from the plan, so reports need not visit them.
    pub(crate) planned_from: u32,
}

impl Port {
    pub(crate) fn all(protocol: &Protocol, node: usize) -> Vec<Self> {
        let (network, timing) = (&protocol.network, &protocol.timing);
        let mut parallels = std::collections::BTreeMap::new();
        let port = |&arc: &usize| {
            let (link, peer) = (network.link(arc), network.head(arc));
            let parallel = parallels.entry(peer).and_modify(|count| *count += 1).or_insert(0usize);
            let (downlink_bps, backlog) =
                downlink_share(protocol, arc).unwrap_or((u64::MAX, SimDuration::ZERO));
            let rate_bps = link
                .rate_bps
                .min(network.nodes[node].uplink_bps.unwrap_or(u64::MAX))
                .min(downlink_bps);
            let delay = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
            let round_trip = delay * 2 + SimDuration::on_wire(protocol.layout.mtu, rate_bps) * 3;
            let patience = timing.round_trip(protocol.plan.arc_depth(arc ^ 1)) + round_trip;
            Self {
                arc,
                peer,
                parallel: *parallel as u8,
                sends_data: network.carries_data(arc),
                receives_data: network.carries_data(arc ^ 1),
                rate_bps,
                round_trip: round_trip + backlog + timing.tick / 2,
                outbox: VecDeque::new(),
                fragments: VecDeque::new(),
                sending: (0, 0),
                flights: VecDeque::new(),
                last_sent: 0,
                free_at: SimTime::ZERO,
                paused_until: SimTime::ZERO,
                discussed: 0..0,
                health: Health::new(
                    patience,
                    protocol.settings.batch,
                    protocol.layout.delivered(link.loss),
                    link.loss_burst.unwrap_or(1.0),
                ),
                last_received: 0,
                messages: Reassembly::default(),
                reports: Reassembly::default(),
                waiting: 0,
                parked: 0,
                heard_at: None,
                reported_at: None,
                reports_sent: 0,
                next_floor: 0,
                planned_from: 0,
            }
        };
        protocol.ports(node).iter().map(port).collect()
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

    pub(crate) fn forget(&mut self, generation: u32) {
        let start = self.outbox.partition_point(|queued| queued.generation < generation);
        let end = self.outbox.partition_point(|queued| queued.generation <= generation);
        self.outbox.drain(start..end);
        if self.flights.iter().any(|flight| flight.generation == generation) {
            self.flights.retain(|flight| flight.generation != generation);
        }
    }
}

/// How fast an arc may send into a downlink that its links together could overrun, and the most
/// that a packet can then wait there. Under a plan each link keeps to its share of the load.
fn downlink_share(protocol: &Protocol, arc: usize) -> Option<(u64, SimDuration)> {
    let (network, plan) = (&protocol.network, &protocol.plan);
    let head = network.head(arc);
    let downlink_bps = network.nodes[head].downlink_bps.filter(|_| network.carries_data(arc))?;
    let inputs =
        || protocol.ports(head).iter().map(|arc| arc ^ 1).filter(|&arc| network.carries_data(arc));
    if inputs().map(|arc| network.link(arc).rate_bps).fold(0, u64::saturating_add) <= downlink_bps {
        return None;
    }
    let load: f64 = inputs().map(|arc| plan.load(arc)).sum();
    let share = match plan {
        Plan::Flow(_) | Plan::Tree(_) if plan.load(arc) > 0.0 => plan.load(arc) / load,
        _ => 1.0,
    };
    let queued = inputs().map(|arc| network.link(arc).queue + 1).sum();
    let backlog = SimDuration::on_wire(protocol.layout.mtu, downlink_bps) * queued;
    Some(((downlink_bps as f64 * share).ceil() as u64, backlog))
}
