//! The route that travels behind an aggregate signature, and what each node on it signs.
//!
//! An aggregate does not prove the order of its signers. So each signs a hash chain over the
//! packet and every link so far, the one that it sends on included.

use std::collections::BTreeSet;

use morpho_coding::Meter;
use morpho_curve::Label;

use super::statement::{Digest, Part, Statement};
use crate::{Malformed, Transfer};

/// The routes that a transfer allows. A route lists the nodes that have sent the packet.
pub(super) struct Routes {
    nodes: usize,
    max_hops: usize,
    sinks: BTreeSet<usize>,
}

impl Routes {
    pub(super) fn new(transfer: &Transfer) -> Self {
        let nodes = transfer.node_ids.len();
        // A longer route would visit a node twice.
        let max_hops = transfer.max_hops.min(nodes.saturating_sub(1));
        Self { nodes, max_hops, sinks: transfer.sinks.iter().copied().collect() }
    }

    /// The fewest bytes that number every node.
    fn node_bytes(&self) -> usize {
        self.nodes.saturating_sub(1).max(1).ilog2() as usize / 8 + 1
    }

    pub(super) fn most_bytes(&self) -> usize {
        self.max_hops * self.node_bytes()
    }

    pub(super) fn encode(&self, route: &[usize], out: &mut Vec<u8>) {
        for node in route {
            out.extend_from_slice(&node.to_le_bytes()[..self.node_bytes()]);
        }
    }

    pub(super) fn decode(&self, bytes: &[u8]) -> Result<Vec<usize>, Malformed> {
        if !(1..=self.most_bytes()).contains(&bytes.len()) {
            return Err(Malformed);
        }
        let node = |bytes: &[u8]| {
            let node = bytes.iter().rfold(0, |node, &byte| node << 8 | usize::from(byte));
            (bytes.len() == self.node_bytes() && node < self.nodes).then_some(node)
        };
        bytes.chunks(self.node_bytes()).map(node).collect::<Option<_>>().ok_or(Malformed)
    }

    /// Whether a packet may take this route and then reach `to`: it is short enough, and no loop.
    pub(super) fn allows(&self, route: &[usize], to: usize) -> bool {
        let mut seen = BTreeSet::new();
        route.len() <= self.max_hops
            && route.iter().chain([&to]).all(|&node| node < self.nodes && seen.insert(node))
    }

    /// What the nodes of a route say of a packet that they pass to `to`. `None` for no route.
    pub(super) fn statement(
        &self,
        scheme: &'static str,
        packet: Digest,
        route: &[usize],
        to: usize,
        meter: &mut Meter,
    ) -> Option<Statement> {
        let mut digest = packet;
        let receivers = route.iter().skip(1).chain([&to]);
        let part = |(&signer, next): (&usize, &usize)| {
            let link = Label::new(scheme, "hop").bytes(&digest);
            digest = link.number(signer as u64).number(*next as u64).digest(meter);
            Part { signer, digest, delivers: self.sinks.contains(next) }
        };
        let mut earlier: Vec<Part> = route.iter().zip(receivers).map(part).collect();
        let last = earlier.pop()?;
        Some(Statement { earlier, last, period: packet })
    }
}
