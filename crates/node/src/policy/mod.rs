//! What to ask for and what to send: one small state machine per generation.

mod flow;
mod gossip;
mod open_loop;
pub(crate) mod rescue;
mod tree;

use morpho_coding::Stream;

use crate::buffer::Buffer;
use crate::generation::{Lane, Order};
use crate::port::Port;
use crate::protocol::Plan;
use crate::window::Window;
use crate::{Protocol, SimTime};

/// A generation as its policy sees it.
pub(crate) struct View<'a> {
    pub(crate) now: SimTime,
    pub(crate) protocol: &'a Protocol,
    pub(crate) node: usize,
    pub(crate) ports: &'a [Port],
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
    fn size(&self) -> usize {
        self.protocol.settings.generation_size
    }

    fn is_full(&self) -> bool {
        self.buffer.rank() == self.size()
    }

    /// Whether a node owns every row, and so wants nothing of this generation.
    pub(crate) fn is_sole_source(&self, node: usize) -> bool {
        self.protocol.own_rows(node, self.generation) == self.size()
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

pub(crate) fn new(protocol: &Protocol, ports: &[Port], generation: u32) -> Box<dyn Policy> {
    match &protocol.plan {
        Plan::Flow(plan) if protocol.settings.feedback => {
            Box::new(flow::Flow::new(plan, ports, generation))
        }
        Plan::Flow(plan) => Box::new(open_loop::OpenLoop::new(protocol, plan, ports, generation)),
        Plan::Tree(plan) => Box::new(tree::Tree::new(plan, protocol.slots, ports, generation)),
        Plan::Gossip(mesh) => Box::new(gossip::Gossip::new(mesh.fanout)),
    }
}

/// `packets` times `redundancy`, rounded up or down by turns so that the mean is exact.
fn with_redundancy(packets: usize, redundancy: f64, turn: u64) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let offset = (turn.wrapping_mul(GOLDEN_RATIO) >> 44) as f64 / f64::from(1 << 20);
    (packets as f64 * redundancy + offset) as u32
}
