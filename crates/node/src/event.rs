//! What passes between a node and its driver.

use crate::wire::{fragment, later_fragment, whole};
use crate::{HEADER_BYTES, Header, Kind, Mark, Packet, SimDuration, SimTime, Work};

/// A whole message that has come over a link.
#[derive(Clone)]
pub(crate) struct Arrival {
    pub(crate) port: usize,
    pub(crate) header: Header,
    pub(crate) message: Packet,
    pub(crate) mark: Mark,
    pub(crate) at: SimTime,
}

impl Arrival {
    pub(crate) fn dropped(&self, reason: DropReason) -> Event {
        let message = Some((self.header.generation, self.header.sequence));
        Event::Dropped { port: self.port, message, reason, mark: self.mark }
    }
}

/// A packet to put on a link now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transmit {
    /// The port that it leaves by.
    pub port: usize,
    /// The UDP payload.
    pub packet: Packet,
    /// What the sender means it to be, whatever an attack did to its header.
    pub kind: Kind,
    /// The observer's verdict on the message, to be delivered with the bytes.
    pub mark: Mark,
    /// Whether this is a message's last fragment, or its only one.
    pub ends_message: bool,
    /// How many leading bytes hold no curve point, and so are equal on both backends.
    pub plain_bytes: usize,
    /// Of the whole message's body: its length, how much holds no point, and which fragment this is.
    pub(crate) message_bytes: u32,
    pub(crate) message_plain: u32,
    pub(crate) fragment: u16,
}

impl Transmit {
    /// A message's first packet, with at most `room` bytes of its body.
    #[inline(always)]
    pub(crate) fn first(
        port: usize,
        kind: Kind,
        (mut packet, mark): (Packet, Mark),
        plain_body: usize,
        room: usize,
    ) -> Self {
        let bytes = packet.body_len();
        if bytes > room {
            packet = fragment(&packet, 0, room);
        }
        let plain_bytes = (HEADER_BYTES + plain_body).min(packet.len());
        Self {
            port,
            packet,
            kind,
            mark,
            ends_message: bytes <= room,
            plain_bytes,
            message_bytes: bytes as u32,
            message_plain: plain_body.min(bytes) as u32,
            fragment: 0,
        }
    }

    /// The fragment that comes so many after this one, which must be there.
    #[inline]
    pub(crate) fn later(&self, steps: u16) -> Self {
        let (room, fragment) = (self.packet.body_len(), self.fragment + steps);
        let start = usize::from(fragment) * room;
        let left = self.message_bytes as usize - start;
        let packet = later_fragment(&self.packet, steps, left);
        let plain_body = (self.message_plain as usize).saturating_sub(start);
        let plain_bytes = (HEADER_BYTES + plain_body).min(packet.len());
        Self { packet, ends_message: left <= room, plain_bytes, fragment, ..*self }
    }

    /// The message that this is a fragment of, if it is one.
    pub(crate) fn whole(&self, room: usize) -> Option<Packet> {
        let bytes = self.message_bytes as usize;
        (bytes > self.packet.body_len()).then(|| whole(&self.packet, self.fragment, room, bytes))
    }
}

/// Names a job until it is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(pub(crate) u64);

/// Work that occupies one core. Its results stay hidden until the driver says that it is done.
#[derive(Debug)]
#[non_exhaustive]
pub struct Job<'a> {
    /// What to pass to [`Node::handle_job_done`](crate::Node::handle_job_done).
    pub id: JobId,
    /// The operations that it takes.
    pub work: &'a Work,
    /// The share of its packets that the observer marks as polluted.
    pub polluted_share: f64,
}

/// Why a node did not keep or send a packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum DropReason {
    /// It cannot be parsed, or does not belong on its link.
    Malformed,
    /// Its signature is wrong.
    Invalid,
    /// It adds no rank.
    Redundant,
    /// Its generation is finished, or too far ahead.
    OutsideWindow,
    /// Too many packets from its link were waiting for the CPU.
    CpuQueueFull,
    /// Its link is in quarantine, or comes from a proven polluter.
    Quarantined,
    /// It was not verified, and a neighbour found pollution in what was made from it.
    Disowned,
    /// An attack withheld it.
    Withheld,
    /// The scheme cannot send it on, as when a signed route is at its greatest length.
    Unsendable,
}

impl DropReason {
    /// The reason's name in results and traces.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::Invalid => "invalid",
            Self::Redundant => "redundant",
            Self::OutsideWindow => "outside_window",
            Self::CpuQueueFull => "cpu_queue_full",
            Self::Quarantined => "quarantined",
            Self::Disowned => "disowned",
            Self::Withheld => "withheld",
            Self::Unsendable => "unsendable",
        }
    }

    /// Whether the node found the packet to be bad, rather than merely of no use.
    pub fn is_rejection(self) -> bool {
        matches!(self, Self::Malformed | Self::Invalid)
    }
}

/// Something that happened in a node.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A packet entered a generation's buffer.
    #[non_exhaustive]
    Accepted {
        /// Where it came from.
        port: usize,
        /// Its generation.
        generation: u32,
        /// Its number on its link.
        sequence: u32,
        /// The generation's rank now.
        rank: usize,
        /// Whether it raised the rank. If not, it is kept only to be passed on.
        is_innovative: bool,
        /// Whether the node has had to disown packets of this generation before.
        retry: bool,
        /// The observer's verdict.
        mark: Mark,
    },
    /// A packet was dropped.
    #[non_exhaustive]
    Dropped {
        /// Where it came from or was to go.
        port: usize,
        /// Its generation and its number on its link, if they could be read.
        message: Option<(u32, u32)>,
        /// Why.
        reason: DropReason,
        /// The observer's verdict.
        mark: Mark,
    },
    /// A sink solved a generation, and found its tag true if it has one. This happens once for each.
    #[non_exhaustive]
    Decoded {
        /// Which one.
        generation: u32,
        /// Every row's bytes in order, padding included.
        bytes: Vec<u8>,
    },
    /// The node stopped relying on a port, or began to again.
    #[non_exhaustive]
    Suspicion {
        /// Which one.
        port: usize,
        /// Whether it is suspect now.
        suspect: bool,
    },
    /// The node ignores what comes in by a port, or does so for longer than it had meant to.
    #[non_exhaustive]
    Quarantined {
        /// Which one.
        port: usize,
        /// Until when; [`SimTime::NEVER`] for good.
        until: SimTime,
    },
    /// The node holds proof that another signed a polluted packet, and has cut it off.
    #[non_exhaustive]
    Convicted {
        /// That other node.
        polluter: usize,
    },
    /// The node follows a new plan.
    #[non_exhaustive]
    Replanned {
        /// How many plans came before it.
        epoch: u32,
        /// The first generation that it is for.
        first: u32,
    },
    /// The node gave up on the plan for a generation and asked all its neighbours.
    #[non_exhaustive]
    Urgent {
        /// Which one.
        generation: u32,
    },
    /// A sink came a step further with the tags of generations.
    Confirmation(Confirmation),
}

/// What a sink has found, or waits for, under a scheme that tags generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confirmation {
    /// A generation's tag is true. [`Event::Decoded`] follows.
    #[non_exhaustive]
    Confirmed {
        /// Which one.
        generation: u32,
        /// How long the sink had held these bytes.
        after: SimDuration,
    },
    /// A generation's bytes or its tag are wrong, so the sink sets them aside.
    #[non_exhaustive]
    Denied {
        /// Which one.
        generation: u32,
    },
    /// A generation's rows have come along a path.
    #[non_exhaustive]
    Fetched {
        /// Which one.
        generation: u32,
    },
    /// The sink gave up on a path to a source.
    PathFailed,
    /// The sink has hope of an answer, so the run has not stalled.
    #[non_exhaustive]
    Awaited {
        /// When that hope ends.
        until: SimTime,
    },
}
