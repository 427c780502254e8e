//! All that a node keeps for one generation.

use std::sync::Arc;

use crate::buffer::Buffer;
use crate::policy::Policy;
use crate::slots::SlotSet;
use crate::wire::Entry;
use crate::{Header, Kind, Mark, Packet, SimTime};

/// A message that has arrived and not yet met the CPU.
#[derive(Clone)]
pub(crate) struct Arrival {
    pub(crate) port: usize,
    pub(crate) header: Header,
    pub(crate) message: Packet,
    pub(crate) mark: Mark,
    pub(crate) at: SimTime,
}

/// What to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pick {
    /// A fresh combination, or whatever best takes its place.
    Any,
    Slot(u16),
    /// The material of the source at this position.
    Material(u16),
}

impl Pick {
    /// What the message's header says of it.
    pub(crate) fn kind_and_slot(self) -> (Kind, u16) {
        match self {
            Self::Any => (Kind::Data, 0),
            Self::Slot(slot) => (Kind::Data, slot),
            Self::Material(position) => (Kind::Material, position),
        }
    }
}

/// A packet that has been decided on and not yet made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Order {
    pub(crate) port: usize,
    pub(crate) pick: Pick,
}

/// One generation on one port, in both directions.
#[derive(Default)]
pub(crate) struct Lane {
    pub(crate) input: Input,
    pub(crate) output: Output,
}

#[derive(Default)]
pub(crate) struct Input {
    /// Packets that arrived and have not been rejected.
    pub(crate) counted: u32,
    /// Those of them that are no longer waiting for the CPU.
    pub(crate) checked: u32,
    pub(crate) slots: SlotSet,
    /// Material that arrived and has not been rejected.
    pub(crate) material: SlotSet,
    /// The sequence number of the latest packet that was rejected or disowned.
    pub(crate) complaint: Option<u32>,
    /// Whether the neighbour sends this generation unless told otherwise.
    pub(crate) planned: bool,
    /// Whether more is awaited.
    pub(crate) wanted: bool,
    /// Sinks for which more than the plan is wanted, and how many packets in all.
    pub(crate) raised: Vec<(u32, u32)>,
}

impl Input {
    /// Takes back the count of a packet, so that the neighbour sends another.
    pub(crate) fn uncount(&mut self, header: &Header) {
        self.counted = self.counted.saturating_sub(1);
        self.slots.remove(header.slot);
    }
}

pub(crate) struct Output {
    /// What the neighbour last said.
    pub(crate) peer: Entry,
    /// Whether its last report needed nothing at all, not even material.
    pub(crate) peer_is_content: bool,
    /// Data packets ordered that no report has settled yet.
    pub(crate) outstanding: u32,
    /// Those of them that have not left the node.
    pub(crate) queued: u32,
    pub(crate) outstanding_slots: SlotSet,
    pub(crate) outstanding_material: SlotSet,
    /// Data packets ever ordered, and those that have left.
    pub(crate) ordered: u32,
    pub(crate) sent: u32,
    /// How many the neighbour wants counted, if the policy counts.
    pub(crate) quota: u32,
    /// How often each held packet had its turn here, when not all can be mixed.
    pub(crate) turns: Vec<u32>,
    /// Complaints up to this sequence number have been dealt with.
    pub(crate) answered: Option<u32>,
}

impl Default for Output {
    fn default() -> Self {
        Self {
            peer: Entry { wanted: true, ..Entry::default() },
            peer_is_content: false,
            outstanding: 0,
            queued: 0,
            outstanding_slots: SlotSet::default(),
            outstanding_material: SlotSet::default(),
            ordered: 0,
            sent: 0,
            quota: u32::MAX,
            turns: Vec::new(),
            answered: None,
        }
    }
}

impl Output {
    pub(crate) fn order(&mut self, port: usize, pick: Pick, orders: &mut Vec<Order>) {
        orders.push(Order { port, pick });
        match pick {
            Pick::Material(position) => return self.outstanding_material.insert(position),
            Pick::Slot(slot) => self.outstanding_slots.insert(slot),
            Pick::Any => {}
        }
        self.outstanding += 1;
        self.queued += 1;
        self.ordered = self.ordered.saturating_add(1);
    }

    /// The order has left the node, or never will.
    pub(crate) fn dequeue(&mut self, pick: Pick, sent: bool) {
        if !matches!(pick, Pick::Material(_)) {
            self.queued = self.queued.saturating_sub(1);
            self.sent = self.sent.saturating_add(sent.into());
        }
    }

    /// The neighbour's reports now account for the order, whether it arrived or not.
    pub(crate) fn settle(&mut self, pick: Pick) {
        match pick {
            Pick::Material(position) => return self.outstanding_material.remove(position),
            Pick::Slot(slot) => self.outstanding_slots.remove(slot),
            Pick::Any => {}
        }
        self.outstanding = self.outstanding.saturating_sub(1);
    }

    pub(crate) fn cancel(&mut self, pick: Pick) {
        self.dequeue(pick, false);
        self.settle(pick);
    }

    /// Those of `slots` that the neighbour lacks and that are not on their way.
    pub(crate) fn missing(&self, slots: &SlotSet) -> SlotSet {
        slots.minus(&self.peer.slots).minus(&self.outstanding_slots)
    }

    /// How many packets that have not left yet are no longer wanted.
    pub(crate) fn surplus(&self) -> u32 {
        match self.peer {
            Entry { urgent_rank: Some(_), .. } => 0,
            Entry { wanted: false, .. } => self.queued,
            Entry { counted, .. } => {
                counted.saturating_add(self.outstanding).saturating_sub(self.quota).min(self.queued)
            }
        }
    }
}

/// How far along a job is that a generation needs once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Due,
    Running,
    Done,
}

pub(crate) struct Generation {
    /// Tells this state from one that the node had for the same generation and forgot.
    pub(crate) epoch: u64,
    pub(crate) buffer: Buffer,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) policy: Box<dyn Policy>,
    pub(crate) orders: Vec<Order>,
    pub(crate) signing: Stage,
    pub(crate) decoding: Stage,
    /// Own rows that have been sent as they are.
    pub(crate) rows_sent: usize,

    /// Data waiting for the CPU, oldest first.
    pub(crate) waiting: Vec<Arrival>,
    /// Data that cannot be checked until more material comes.
    pub(crate) parked: Vec<Arrival>,
    pub(crate) being_checked: usize,
    /// Whether waiting data should be checked now rather than held for a larger batch.
    pub(crate) released: bool,
    /// Whether a job is filling the verifier's caches, which another core must not use yet.
    pub(crate) warming: bool,
    pub(crate) warm: bool,
    /// Whether every packet is verified, as pollution has slipped through once.
    pub(crate) wary: bool,
    /// How often unverified packets have been taken out of the buffer.
    pub(crate) purges: u32,

    /// Each source's material, by its position in the session.
    pub(crate) material: Vec<Option<Arc<[u8]>>>,
    pub(crate) waiting_material: Vec<Arrival>,

    /// Whether this node itself has given up on the plan for this generation.
    pub(crate) gave_up: bool,
    /// Whether it asks all its neighbours, for itself or for another.
    pub(crate) urgent: bool,
    /// When data last came over a link that is not distrusted.
    pub(crate) last_arrival: SimTime,
    pub(crate) last_gain: SimTime,
}

impl Generation {
    pub(crate) fn held_material(&self) -> SlotSet {
        (0..).zip(&self.material).filter(|(_, bytes)| bytes.is_some()).map(|(at, _)| at).collect()
    }

    /// Whether a job could start, other than one that signs.
    pub(crate) fn has_work(&self, size: usize) -> bool {
        self.released
            || !self.orders.is_empty()
            || !self.waiting_material.is_empty()
            || self.decoding == Stage::Due && self.buffer.rank() == size
    }

    /// Whether a sender that assumes an untouched plan would be wrong about this generation.
    pub(crate) fn departs_from_plan(&self, port: usize) -> bool {
        let input = &self.lanes[port].input;
        self.urgent
            || input.counted > 0
            || input.complaint.is_some()
            || !input.raised.is_empty()
            || input.planned != input.wanted
    }

    pub(crate) fn lacks_material(&self) -> bool {
        self.material.iter().any(Option::is_none)
    }
}
