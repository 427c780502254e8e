//! The stream of events behind traces and packet captures.

use std::io;

use morpho_node::{Event, Protocol, SimTime, Transmit};

use crate::{LinkDrop, port};

/// One thing that happened at one node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Record {
    /// When.
    pub at: SimTime,
    /// Where.
    pub node: usize,
    /// What.
    pub what: Happening,
}

impl Record {
    /// The node at the other end of one of this node's ports.
    pub fn peer(&self, protocol: &Protocol, port: usize) -> usize {
        port::peer(protocol, self.node, port)
    }
}

/// What a [`Record`] says. Ports are the node's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Happening {
    /// The node handed a packet to a link.
    Sent {
        /// The packet.
        transmit: Transmit,
        /// When it reaches the other end, or why it never does.
        arrival: Result<SimTime, LinkDrop>,
    },
    /// A packet found the queue of the node's shared downlink full.
    DownlinkFull {
        /// Where it came from.
        port: usize,
    },
    /// The node said so.
    Event(Event),
}

/// Watches a run without affecting it. `()` watches nothing.
pub trait Monitor {
    /// Whether [`record`](Self::record) is to be called, which costs time.
    fn wants_records(&self) -> bool {
        false
    }

    /// Takes each record, in order of time and then of node. An error ends the run.
    fn record(&mut self, _record: &Record) -> io::Result<()> {
        Ok(())
    }

    /// Takes the share of their rank that the sinks have reached, whenever it has grown.
    fn progress(&mut self, _share: f64) {}
}

impl Monitor for () {}
