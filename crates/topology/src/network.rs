//! A graph with every link's properties settled, and its sources and sinks chosen.

use crate::graph::find_node;
use crate::pairs::AllPairs;
use crate::text::excerpt;
use crate::{Error, Graph, LinkSpec, Node};

/// The properties of a link, the same in both directions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Bits per second, counting IP and UDP headers.
    pub rate_bps: u64,
    /// One-way delay.
    pub delay_ns: u64,
    /// The most that a packet's delay varies.
    pub jitter_ns: u64,
    /// The share of packets lost, from 0 to 1.
    pub loss: f64,
    /// The mean length of a loss burst in packets, or `None` for independent losses.
    pub loss_burst: Option<f64>,
    /// Packets that can wait.
    pub queue: usize,
    /// The largest IP packet, in bytes.
    pub mtu: usize,
}

impl Default for Link {
    /// 10 Mbit/s, 1 ms, no loss, a queue of 100 and an MTU of 1500.
    fn default() -> Self {
        Self {
            rate_bps: 10_000_000,
            delay_ns: 1_000_000,
            jitter_ns: 0,
            loss: 0.0,
            loss_burst: None,
            queue: 100,
            mtu: 1500,
        }
    }
}

impl LinkSpec {
    /// The link, with `defaults` wherever this says nothing.
    pub fn or(&self, defaults: &Link) -> Link {
        Link {
            rate_bps: self.rate_bps.unwrap_or(defaults.rate_bps),
            delay_ns: self.delay_ns.unwrap_or(defaults.delay_ns),
            jitter_ns: self.jitter_ns.unwrap_or(defaults.jitter_ns),
            loss: self.loss.unwrap_or(defaults.loss),
            loss_burst: self.loss_burst.or(defaults.loss_burst),
            queue: self.queue.unwrap_or(defaults.queue),
            mtu: self.mtu.unwrap_or(defaults.mtu),
        }
    }
}

/// An edge of a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// The index of its first node.
    pub from: usize,
    /// The index of its second node.
    pub to: usize,
    /// Whether data flows only from `from` to `to`. Feedback returns either way.
    pub directed: bool,
    /// Its properties.
    pub link: Link,
}

/// The edges that took a property from the defaults because the graph did not give it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fallbacks {
    /// Edges without a rate.
    pub rate: Vec<usize>,
    /// Edges without a delay.
    pub delay: Vec<usize>,
    /// Edges without a loss.
    pub loss: Vec<usize>,
}

/// The network that a transfer runs on.
///
/// Edge `e` has two *arcs*: `2 * e` runs from `from` to `to`, and `2 * e + 1` back. So `arc / 2` is
/// an arc's edge and `arc ^ 1` its reverse. A [complete](Self::is_complete) network stores no edges,
/// and [`arc_between`](Self::arc_between) gives the numbers of its arcs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Network {
    /// The nodes, in the graph's order.
    pub nodes: Vec<Node>,
    /// The edges, in the graph's order.
    pub edges: Vec<Edge>,
    /// The nodes that have the data.
    pub sources: Vec<usize>,
    /// The nodes that want it. Plans name a sink by its position here.
    pub sinks: Vec<usize>,
    /// Which edges fell back to the defaults. Self-loops are not listed.
    pub fallbacks: Fallbacks,
    pub(crate) all_pairs: Option<AllPairs<Link>>,
}

impl Network {
    /// Resolves a graph. `defaults` fill in what it does not say; with `override_links` they
    /// replace all that it says about rates, delays and loss, its nodes' uplinks included.
    ///
    /// Fails without a source or a sink, or if a node is listed twice.
    pub fn new(
        graph: &Graph,
        defaults: &Link,
        override_links: bool,
        sources: &[usize],
        sinks: &[usize],
    ) -> Result<Self, Error> {
        check_terminals(graph.nodes(), sources, sinks)?;
        let delayed = |&delay_ns: &u64| match override_links {
            true => *defaults,
            false => Link { delay_ns, ..*defaults },
        };
        let mut network = Self {
            nodes: graph.nodes().to_vec(),
            edges: Vec::with_capacity(graph.edges().len()),
            sources: sources.to_vec(),
            sinks: sinks.to_vec(),
            fallbacks: Fallbacks::default(),
            all_pairs: graph.all_pairs.as_ref().map(|delays| delays.map(delayed)),
        };
        for (index, edge) in graph.edges().iter().enumerate() {
            let mut link = *defaults;
            if !override_links {
                link = edge.link.or(defaults);
                let fallbacks = &mut network.fallbacks;
                for (missing, list) in [
                    (edge.link.rate_bps.is_none(), &mut fallbacks.rate),
                    (edge.link.delay_ns.is_none(), &mut fallbacks.delay),
                    (edge.link.loss.is_none(), &mut fallbacks.loss),
                ] {
                    if missing && edge.from != edge.to {
                        list.push(index);
                    }
                }
            }
            network.edges.push(Edge {
                from: edge.from,
                to: edge.to,
                directed: edge.directed,
                link,
            });
        }
        if override_links {
            for node in &mut network.nodes {
                (node.uplink_bps, node.downlink_bps) = (None, None);
            }
        }
        Ok(network)
    }

    /// Resolves a graph that names its own sources and sinks, as every generated one does.
    pub fn from_graph(graph: &Graph, defaults: &Link) -> Result<Self, Error> {
        Self::new(graph, defaults, false, &graph.sources, &graph.sinks)
    }

    /// A network of equal links from pairs of ids.
    ///
    /// ```
    /// use morpho_topology::{Link, Network};
    ///
    /// let pairs = [("s", "r"), ("r", "t")];
    /// let line = Network::from_pairs(&pairs, true, &Link::default(), &["s"], &["t"])?;
    /// assert_eq!(line.head(2), line.find("t")?);
    /// # Ok::<(), morpho_topology::Error>(())
    /// ```
    pub fn from_pairs(
        pairs: &[(&str, &str)],
        directed: bool,
        link: &Link,
        sources: &[&str],
        sinks: &[&str],
    ) -> Result<Self, Error> {
        let mut graph = Graph::new();
        for (from, to) in pairs {
            graph.add_edge(from, to, directed, LinkSpec::default())?;
        }
        let find = |ids: &[&str]| -> Result<Vec<usize>, Error> {
            ids.iter().map(|id| graph.find(id)).collect()
        };
        Self::new(&graph, link, false, &find(sources)?, &find(sinks)?)
    }

    /// Finds a node as [`Graph::find`] does.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        find_node(&self.nodes, name)
    }

    /// Leaves the nodes' uplinks and downlinks as the only limits, as in an overlay. A node that
    /// lacks either gets `usual_bps`, and every link becomes as fast as its faster end, or in a
    /// complete network as the fastest node.
    pub fn limit_at_nodes(&mut self, usual_bps: u64) {
        let fastest = |node: &mut Node| {
            *node
                .uplink_bps
                .get_or_insert(usual_bps)
                .max(node.downlink_bps.get_or_insert(usual_bps))
        };
        let rates: Vec<u64> = self.nodes.iter_mut().map(fastest).collect();
        for edge in &mut self.edges {
            edge.link.rate_bps = rates[edge.from].max(rates[edge.to]);
        }
        if let Some((links, rate_bps)) = self.all_pairs.as_mut().zip(rates.into_iter().max()) {
            *links = links.map(|link| Link { rate_bps, ..*link });
        }
        self.fallbacks.rate.clear();
    }

    /// Whether all pairs of nodes are joined by links that are not stored. Then `edges` is empty,
    /// there are no arcs to count or list, and links differ only in their delays.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.all_pairs.is_some()
    }

    /// The arc from one node to another: by arithmetic in a complete network, and otherwise that of
    /// the first edge between them, which takes a search of all edges.
    ///
    /// # Panics
    /// If no edge joins them.
    #[inline]
    pub fn arc_between(&self, from: usize, to: usize) -> usize {
        if self.is_complete() {
            return 2 * (from.min(to) * self.nodes.len() + from.max(to)) + usize::from(from > to);
        }
        let joins = |&arc: &usize| self.tail(arc) == from && self.head(arc) == to;
        (0..self.arc_count()).find(joins).expect("an edge joins the two nodes")
    }

    /// The links that join different nodes: each edge's or, in a complete network, each of those
    /// between two regions.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        let stored = self.edges.iter().filter(|edge| edge.from != edge.to).map(|edge| &edge.link);
        stored.chain(self.all_pairs.iter().flat_map(AllPairs::in_use))
    }

    /// The first and second node of an arc's edge.
    #[inline]
    fn ends(&self, arc: usize) -> [usize; 2] {
        match self.all_pairs {
            Some(_) => [arc / 2 / self.nodes.len(), arc / 2 % self.nodes.len()],
            None => [self.edges[arc / 2].from, self.edges[arc / 2].to],
        }
    }

    /// The number of stored arcs: twice that of edges.
    pub fn arc_count(&self) -> usize {
        2 * self.edges.len()
    }

    /// The node that sends on an arc.
    #[inline]
    pub fn tail(&self, arc: usize) -> usize {
        self.ends(arc)[arc % 2]
    }

    /// The node that receives from an arc.
    #[inline]
    pub fn head(&self, arc: usize) -> usize {
        self.tail(arc ^ 1)
    }

    /// An arc's link.
    #[inline]
    pub fn link(&self, arc: usize) -> &Link {
        match &self.all_pairs {
            Some(links) => links.between(self.tail(arc), self.head(arc)),
            None => &self.edges[arc / 2].link,
        }
    }

    /// Whether data may cross an arc: not on a self-loop, nor against a directed edge.
    #[inline]
    pub fn carries_data(&self, arc: usize) -> bool {
        let [from, to] = self.ends(arc);
        from != to && (arc.is_multiple_of(2) || self.is_complete() || !self.edges[arc / 2].directed)
    }

    /// The stored arcs that carry data, in order.
    pub fn data_arcs(&self) -> impl Iterator<Item = usize> {
        (0..self.arc_count()).filter(|&arc| self.carries_data(arc))
    }
}

fn check_terminals(nodes: &[Node], sources: &[usize], sinks: &[usize]) -> Result<(), Error> {
    let mut roles = vec![None; nodes.len()];
    for (role, list) in [("source", sources), ("sink", sinks)] {
        if list.is_empty() {
            return Err(Error::new(
                format!("the topology has no {role}"),
                format!("name at least one in `{role}s`"),
            ));
        }
        for &node in list {
            let Some(slot) = roles.get_mut(node) else {
                let cause = format!("{role} number {node} is not in the graph");
                return Err(Error::new(cause, "use an index from `Graph::find`"));
            };
            if let Some(earlier) = slot.replace(role) {
                let id = excerpt(&nodes[node].id);
                let cause = if earlier == role {
                    format!("node `{id}` is listed twice as a {role}")
                } else {
                    format!("node `{id}` is both a source and a sink")
                };
                return Err(Error::new(cause, "list it once"));
            }
        }
    }
    Ok(())
}
