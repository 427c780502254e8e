//! A network's nodes and edges, with their places and marks.

use morpho_topology::Network;

/// What a node does in a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// It has the data.
    Source,
    /// It wants the data.
    Sink,
    /// It only passes data on.
    Relay,
}

/// One node of a [`Drawing`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnNode {
    /// Its place, each part from 0 to 1, with y growing downwards.
    pub position: [f64; 2],
    /// Its name.
    pub label: String,
    /// Its role.
    pub role: Role,
    /// Whether it attacks.
    pub attacker: bool,
    /// The polluted packets that it rejected.
    pub rejected: u64,
}

/// One edge of a [`Drawing`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnEdge {
    /// The indices of its first and second node.
    pub ends: [usize; 2],
    /// Whether it gets an arrowhead.
    pub directed: bool,
    /// How busy it is, from 0 to 1, shown as its width.
    pub load: Option<f64>,
    /// Whether it is part of the min-cut.
    pub bottleneck: bool,
}

impl DrawnNode {
    /// An honest node.
    pub fn new(position: [f64; 2], label: impl Into<String>, role: Role) -> Self {
        Self { position, label: label.into(), role, attacker: false, rejected: 0 }
    }
}

impl DrawnEdge {
    /// An edge with no marks.
    pub fn new(from: usize, to: usize, directed: bool) -> Self {
        Self { ends: [from, to], directed, load: None, bottleneck: false }
    }
}

/// A network to be drawn. Set marks on its nodes and edges, then call [`svg`](Self::svg).
///
/// ```
/// use morpho_report::graph::Drawing;
/// use morpho_topology::{Link, Network, generate};
///
/// let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
/// let mut drawing = Drawing::of(&network);
/// drawing.nodes[network.find("c")?].attacker = true;
/// assert!(drawing.svg("The butterfly").contains("attacker"));
/// # Ok::<(), morpho_topology::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// The nodes.
    pub nodes: Vec<DrawnNode>,
    /// The edges. Self-loops, which carry nothing, are not drawn.
    pub edges: Vec<DrawnEdge>,
}

impl Drawing {
    /// A network's nodes and edges, in its own order and placed by [`morpho_topology::layout`].
    pub fn of(network: &Network) -> Self {
        let placed = network.nodes.iter().zip(morpho_topology::layout(network));
        let mut nodes: Vec<_> = placed
            .map(|(node, at)| {
                DrawnNode::new(at, node.label.as_ref().unwrap_or(&node.id), Role::Relay)
            })
            .collect();
        network.sinks.iter().for_each(|&node| nodes[node].role = Role::Sink);
        network.sources.iter().for_each(|&node| nodes[node].role = Role::Source);
        let edges =
            network.edges.iter().map(|edge| DrawnEdge::new(edge.from, edge.to, edge.directed));
        Self { nodes, edges: edges.collect() }
    }

    /// Smaller is more important.
    pub(crate) fn importance(&self, node: usize) -> (bool, bool, Role) {
        let node = &self.nodes[node];
        (!node.attacker && node.role != Role::Source, node.rejected == 0, node.role)
    }

    /// The nodes in the order of drawing, so that what matters most is on top.
    pub(crate) fn back_to_front(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&node| std::cmp::Reverse(self.importance(node)));
        order
    }

    /// Each with its index.
    pub(super) fn drawn_edges(&self) -> impl Iterator<Item = (usize, &DrawnEdge)> {
        let drawable = |[from, to]: [usize; 2]| from != to && from.max(to) < self.nodes.len();
        self.edges.iter().enumerate().filter(move |(_, edge)| drawable(edge.ends))
    }
}
