//! A graph as a file, a generator or an inline list states it, before any default is applied.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use crate::pairs::AllPairs;
use crate::text::{excerpt, fold, nearest};
use crate::{Error, limits};

/// Where a node is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    /// On the Earth.
    Geographic {
        /// Degrees north.
        latitude: f64,
        /// Degrees east.
        longitude: f64,
    },
    /// In a drawing, in any unit.
    Plane {
        /// Grows rightwards.
        x: f64,
        /// Grows downwards.
        y: f64,
    },
}

/// A node.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Its name, unique in the graph.
    pub id: String,
    /// A second name, which other nodes may share.
    pub label: Option<String>,
    /// Where it is.
    pub position: Option<Position>,
    /// The rate that all its outgoing arcs share.
    pub uplink_bps: Option<u64>,
    /// The rate that all its incoming arcs share.
    pub downlink_bps: Option<u64>,
    /// The name of its region, in an overlay.
    pub region: Option<String>,
}

/// What a graph says about one link. The fields are those of [`Link`](crate::Link).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkSpec {
    /// Bits per second.
    pub rate_bps: Option<u64>,
    /// One-way delay.
    pub delay_ns: Option<u64>,
    /// The most that a packet's delay varies.
    pub jitter_ns: Option<u64>,
    /// The share of packets lost.
    pub loss: Option<f64>,
    /// The mean length of a loss burst, in packets.
    pub loss_burst: Option<f64>,
    /// Packets that can wait.
    pub queue: Option<usize>,
    /// The largest IP packet, in bytes.
    pub mtu: Option<usize>,
}

/// One of the properties in a [`LinkSpec`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LinkKey {
    /// Its rate and, with that, the uplinks and downlinks of nodes.
    Rate,
    /// Its delay.
    Delay,
    /// Its jitter.
    Jitter,
    /// Its loss.
    Loss,
    /// The length of its bursts of loss.
    LossBurst,
    /// Its queue.
    Queue,
    /// Its MTU.
    Mtu,
}

impl LinkKey {
    /// Every key.
    pub const ALL: &'static [Self] = &[
        Self::Rate,
        Self::Delay,
        Self::Jitter,
        Self::Loss,
        Self::LossBurst,
        Self::Queue,
        Self::Mtu,
    ];

    /// Its name in a scenario's `[links]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rate => "rate",
            Self::Delay => "delay",
            Self::Jitter => "jitter",
            Self::Loss => "loss",
            Self::LossBurst => "loss_burst",
            Self::Queue => "queue",
            Self::Mtu => "mtu",
        }
    }
}

/// An edge of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EdgeSpec {
    /// The index of its first node.
    pub from: usize,
    /// The index of its second node.
    pub to: usize,
    /// Whether data flows only from `from` to `to`.
    pub directed: bool,
    /// What is known about the link.
    pub link: LinkSpec,
}

/// Nodes and edges in the order given. Parallel edges, self-loops and disconnected parts are ordinary.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<EdgeSpec>,
    /// In place of edges, the delays of a graph in which all pairs are joined.
    pub(crate) all_pairs: Option<AllPairs<u64>>,
    pub(crate) by_id: BTreeMap<String, usize>,
    /// The sources to use when a scenario names none. Empty if the graph does not say.
    pub sources: Vec<usize>,
    /// The sinks to use when a scenario names none. Empty if the graph does not say.
    pub sinks: Vec<usize>,
    /// What the reader assumed or left unused, as sentences for the user.
    pub notes: Vec<String>,
    /// Those of the notes that are about one property of links.
    pub(crate) link_notes: Vec<(LinkKey, String)>,
}

impl Graph {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// The nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The edges.
    pub fn edges(&self) -> &[EdgeSpec] {
        &self.edges
    }

    /// How many edges join a node to itself.
    pub fn self_loops(&self) -> usize {
        self.edges.iter().filter(|e| e.from == e.to).count()
    }

    /// The index of the node with exactly this id, which is added if it is new.
    pub fn add_node(&mut self, id: &str) -> Result<usize, Error> {
        if let Some(&index) = self.by_id.get(id) {
            return Ok(index);
        }
        limits::check_size(self.nodes.len() + 1, 0)?;
        self.by_id.insert(id.to_owned(), self.nodes.len());
        self.nodes.push(Node { id: id.to_owned(), ..Node::default() });
        Ok(self.nodes.len() - 1)
    }

    /// Adds an edge between two ids, and the nodes too if they are new. Returns the edge's index.
    pub fn add_edge(
        &mut self,
        from: &str,
        to: &str,
        directed: bool,
        link: LinkSpec,
    ) -> Result<usize, Error> {
        let (from, to) = (self.add_node(from)?, self.add_node(to)?);
        self.join(from, to, directed, link)
    }

    pub(crate) fn join(
        &mut self,
        from: usize,
        to: usize,
        directed: bool,
        link: LinkSpec,
    ) -> Result<usize, Error> {
        limits::check_size(0, self.edges.len() + 1)?;
        self.edges.push(EdgeSpec { from, to, directed, link });
        Ok(self.edges.len() - 1)
    }

    /// Drops what the graph says of one property, and its notes on that, so that defaults apply.
    pub fn forget(&mut self, key: LinkKey) {
        for EdgeSpec { link, .. } in &mut self.edges {
            match key {
                LinkKey::Rate => link.rate_bps = None,
                LinkKey::Delay => link.delay_ns = None,
                LinkKey::Jitter => link.jitter_ns = None,
                LinkKey::Loss => link.loss = None,
                LinkKey::LossBurst => link.loss_burst = None,
                LinkKey::Queue => link.queue = None,
                LinkKey::Mtu => link.mtu = None,
            }
        }
        for node in self.nodes.iter_mut().filter(|_| key == LinkKey::Rate) {
            (node.uplink_bps, node.downlink_bps) = (None, None);
        }
        let is_on_key =
            |note: &String| self.link_notes.iter().any(|it| it.0 == key && it.1 == *note);
        self.notes.retain(|note| !is_on_key(note));
    }

    /// Adds a note that holds only while the graph's values of `key` are in use.
    pub(crate) fn note_on(&mut self, key: Option<LinkKey>, note: String) {
        self.link_notes.extend(key.map(|key| (key, note.clone())));
        self.notes.push(note);
    }

    /// Finds a node by id, then by label, then by either with case and spacing ignored.
    /// A name that fits several nodes is an error, as is one that fits none.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        match self.by_id.get(name) {
            Some(&index) => Ok(index),
            None => find_node(&self.nodes, name),
        }
    }

    /// The sources that the graph names; else the nodes that only send; else the first that can.
    pub fn default_sources(&self) -> Vec<usize> {
        let (sends, receives) = self.senders_and_receivers();
        let senders = || (0..self.nodes.len()).filter(|&node| sends[node]);
        let roots = senders().filter(|&node| !receives[node]).collect();
        let choices = [self.sources.clone(), roots, senders().take(1).collect()];
        choices.into_iter().find(|nodes| !nodes.is_empty()).unwrap_or_default()
    }

    /// The sinks that the graph names; else the nodes that only receive; else all. Never a source.
    pub fn default_sinks(&self, sources: &[usize]) -> Vec<usize> {
        let (sends, receives) = self.senders_and_receivers();
        let others = self.all_except(sources);
        let named = self.sinks.iter().copied().filter(|node| others.binary_search(node).is_ok());
        let leaves = others.iter().copied().filter(|&node| receives[node] && !sends[node]);
        let choices: [Vec<usize>; 2] = [named.collect(), leaves.collect()];
        choices.into_iter().find(|nodes| !nodes.is_empty()).unwrap_or(others)
    }

    fn senders_and_receivers(&self) -> (Vec<bool>, Vec<bool>) {
        let mut sends = vec![false; self.nodes.len()];
        let mut receives = sends.clone();
        for edge in self.edges.iter().filter(|edge| edge.from != edge.to) {
            (sends[edge.from], receives[edge.to]) = (true, true);
            sends[edge.to] |= !edge.directed;
            receives[edge.from] |= !edge.directed;
        }
        (sends, receives)
    }

    /// Every node but the given ones: the meaning of `sinks = "all"`.
    pub fn all_except(&self, nodes: &[usize]) -> Vec<usize> {
        let left_out = BTreeSet::from_iter(nodes);
        (0..self.nodes.len()).filter(|node| !left_out.contains(node)).collect()
    }
}

impl Node {
    fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.id.as_str()).chain(self.label.as_deref())
    }
}

/// Folds case, spacing and Unicode forms but keeps punctuation, as `10.0.0.11` is not `10.0.1.1`.
pub(crate) fn loose(name: &str) -> String {
    let spacing = |c: char| c.is_whitespace() || c == '_';
    name.nfkc().filter(|&c| !spacing(c)).flat_map(char::to_lowercase).collect()
}

pub(crate) fn find_node(nodes: &[Node], name: &str) -> Result<usize, Error> {
    let (wanted, shown) = (loose(name), excerpt(name));
    let tests: [&dyn Fn(&Node) -> bool; 3] =
        [&|node| node.id == name, &|node| node.label.as_deref() == Some(name), &|node| {
            node.names().any(|known| loose(known) == wanted)
        }];
    for test in tests {
        let found: Vec<usize> = (0..nodes.len()).filter(|&i| test(&nodes[i])).collect();
        match found[..] {
            [] => {}
            [index] => return Ok(index),
            _ => {
                return Err(Error::new(
                    format!("`{shown}` names {} nodes", found.len()),
                    format!("use an id: {}", list_ids(found.iter().map(|&i| &nodes[i]))),
                ));
            }
        }
    }
    let names = || nodes.iter().flat_map(Node::names);
    let folded = fold(name);
    let guess = names().find(|known| fold(known) == folded);
    let fix = match guess.or_else(|| nearest(name, names())) {
        Some(guess) if nodes.len() > LISTED => format!("did you mean `{}`?", excerpt(guess)),
        Some(guess) => {
            format!("did you mean `{}`? The nodes are {}", excerpt(guess), list_ids(nodes.iter()))
        }
        None => format!("the nodes are {}", list_ids(nodes.iter())),
    };
    Err(Error::new(format!("there is no node `{shown}`"), fix))
}

const LISTED: usize = 12;

fn list_ids<'a>(nodes: impl ExactSizeIterator<Item = &'a Node>) -> String {
    let more = nodes.len().saturating_sub(LISTED);
    let ids: Vec<String> = nodes.take(LISTED).map(|node| excerpt(&node.id)).collect();
    match more {
        0 => ids.join(", "),
        _ => format!("{} and {more} more", ids.join(", ")),
    }
}
