//! What a policy sees, and what it is.

use morpho_coding::Stream;

use super::peer::Peer;
use super::timers::Timers;
use crate::codec::Buffer;
use crate::links::Port;
use crate::pick::Order;
use crate::strategy::windowed::lane::Lane;
use crate::strategy::windowed::window::Window;
use crate::{Description, SimTime};

/// A generation as its policy sees it.
pub(crate) struct View<'a> {
    pub(crate) now: SimTime,
    pub(crate) description: &'a Description,
    pub(crate) timing: &'a Timers,
    pub(crate) node: usize,
    pub(crate) ports: &'a [Port],
    pub(crate) peers: &'a [Peer],
    pub(crate) window: &'a Window,
    pub(crate) generation: u32,
    pub(crate) buffer: &'a Buffer,
    /// Whether the node has rows of its own that it has yet to sign.
    pub(crate) unsigned: bool,
    pub(crate) last_arrival: SimTime,
    /// Whether the node's CPU, rather than a link, is what it waits for.
    pub(crate) cpu_is_behind: bool,
    pub(crate) lanes: &'a mut [Lane],
    pub(crate) orders: &'a mut Vec<Order>,
    pub(crate) stream: &'a mut Stream,
}

impl View<'_> {
    pub(super) fn size(&self) -> usize {
        self.description.generation_size()
    }

    pub(super) fn is_full(&self) -> bool {
        self.buffer.rank() == self.size()
    }

    /// Whether a node owns every row, and so wants nothing of this generation.
    pub(crate) fn is_sole_source(&self, node: usize) -> bool {
        self.description.own_rows(node, self.generation) == self.size()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Status {
    /// Whether the node could use its waiting packets now. If not, they wait for a larger batch.
    pub(crate) usable: bool,
    /// Whether to call again as time passes, even if nothing happens.
    pub(crate) timed: bool,
}

pub(crate) trait Policy: Send {
    /// Brings each lane's wishes up to date, and orders the packets that are due.
    fn refresh(&mut self, view: &mut View) -> Status;

    /// The buffer has gained a packet, from a port or from the node's own file.
    fn gained(&mut self, _from: Option<usize>, _slot: u16) {}
}

/// `packets` times `redundancy`, rounded up or down by turns so that the mean is exact.
pub(super) fn with_redundancy(packets: usize, redundancy: f64, turn: u64) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let offset = (turn.wrapping_mul(GOLDEN_RATIO) >> 44) as f64 / f64::from(1 << 20);
    (packets as f64 * redundancy + offset) as u32
}
