//! Links and nodes that fail and return.

use std::ops::Range;

use morpho_node::SimTime;
use morpho_topology::Network;

/// A failure or a return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// When it happens.
    pub at: SimTime,
    /// What it happens to.
    pub target: Target,
    /// Whether the target works afterwards.
    pub up: bool,
}

/// What can fail, by its index in the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Target {
    /// Both directions of an edge.
    Edge(usize),
    /// All of a node's edges. The node keeps its memory.
    Node(usize),
}

/// When each edge and node is down.
pub(crate) struct Outages(std::collections::BTreeMap<Target, Vec<Range<SimTime>>>);

impl Outages {
    /// Changes at the same time apply in the order given.
    pub(crate) fn new(changes: &[Change]) -> Self {
        let mut changes = changes.to_vec();
        changes.sort_by_key(|change| change.at);
        let mut outages = Self(std::collections::BTreeMap::new());
        for Change { at, target, up } in changes {
            let spans = outages.0.entry(target).or_default();
            match spans.last_mut().filter(|span| span.end == SimTime::NEVER) {
                Some(open) if up => open.end = at,
                None if !up => spans.push(at..SimTime::NEVER),
                _ => {}
            }
        }
        outages
    }

    /// The times at which one edge or node has itself failed.
    pub(crate) fn spans(&self, target: Target) -> &[Range<SimTime>] {
        self.0.get(&target).map_or(&[], Vec::as_slice)
    }

    /// The times at which an arc does not work, whichever of its parts has failed.
    pub(crate) fn of(&self, network: &Network, arc: usize) -> Vec<Range<SimTime>> {
        let parts = [
            Target::Edge(arc / 2),
            Target::Node(network.tail(arc)),
            Target::Node(network.head(arc)),
        ];
        let spans = parts.into_iter().flat_map(|part| self.spans(part));
        spans.filter(|span| !span.is_empty()).cloned().collect()
    }
}
