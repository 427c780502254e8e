//! What is known of one generation on one link.

use super::report::Entry;
use crate::Header;
use crate::pick::{Order, Pick};
use crate::slots::SlotSet;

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
