//! Min-cuts: the most that the sources together can send to a sink.

use petgraph::graph::DiGraph;

use crate::{Link, Network};

/// The sinks that build on one another's flow in the search for the weakest.
const SINKS_PER_FLOW: usize = 256;

/// What a cut adds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Capacity {
    /// One for every link, so a cut counts link-disjoint paths. Uplinks and downlinks are ignored.
    Unit,
    /// Wire bits per second, within the nodes' uplinks and downlinks.
    Rate,
    /// Like `Rate`, but only the bits that survive each link's loss.
    Delivered,
}

/// A smallest cut between the sources and one sink.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bottleneck {
    /// Its capacity; 0 if the sink cannot be reached.
    pub value: u64,
    /// The arcs that cross it.
    pub arcs: Vec<usize>,
    /// The nodes whose uplink is part of it.
    pub uplinks: Vec<usize>,
    /// The nodes whose downlink is part of it.
    pub downlinks: Vec<usize>,
}

/// Finds min-cuts in one network. Sinks are given as nodes.
///
/// In a complete network a node's links count as one, so that leaving out relays changes no cut.
///
/// ```
/// use morpho_topology::{Capacity, Cuts, Link, Network, generate};
///
/// let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
/// let (c, t1) = (network.find("c")?, network.find("t1")?);
/// assert_eq!(Cuts::new(&network, Capacity::Unit).min_cut(t1), 2);
/// assert_eq!(Cuts::new(&network, Capacity::Unit).without(&[c]).min_cut(t1), 1);
/// assert_eq!(Cuts::new(&network, Capacity::Rate).multicast(&network.sinks), 20_000_000);
/// # Ok::<(), morpho_topology::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cuts {
    /// Residual arcs in pairs, each forward one at an even index.
    pipes: Vec<Pipe>,
    parts: Vec<Part>,
    /// Per vertex, the residual arcs that end there. Nodes come first, then their uplinks and downlinks.
    entering: Vec<Vec<usize>>,
    is_source: Vec<bool>,
    /// Per vertex, the last search that reached it and the residual arc by which it leads on.
    seen: Vec<(u64, usize)>,
    search: u64,
    used: Vec<usize>,
    /// In a complete network, the most that each node can take in.
    intakes: Option<Vec<u64>>,
}

#[derive(Clone, Copy, Debug)]
struct Pipe {
    tail: usize,
    spare: u64,
}

#[derive(Clone, Copy, Debug)]
enum Part {
    Arc(usize),
    Uplink(usize),
    Downlink(usize),
    /// All the links that leave a node of a complete network, or all that enter it.
    Links,
}

impl Cuts {
    /// Prepares cuts from the network's sources.
    pub fn new(network: &Network, capacity: Capacity) -> Self {
        let count = network.nodes.len();
        let mut cuts = Self {
            pipes: Vec::new(),
            parts: Vec::new(),
            entering: vec![Vec::new(); count],
            is_source: Vec::new(),
            seen: Vec::new(),
            search: 0,
            used: Vec::new(),
            intakes: None,
        };
        let mut exit: Vec<usize> = (0..count).collect();
        let mut entry = exit.clone();
        for (index, node) in network.nodes.iter().enumerate() {
            if let Some(rate) = node.uplink_bps.filter(|_| capacity != Capacity::Unit) {
                exit[index] = cuts.add_vertex();
                cuts.add(index, exit[index], rate, Part::Uplink(index));
            }
            if let Some(rate) = node.downlink_bps.filter(|_| capacity != Capacity::Unit) {
                entry[index] = cuts.add_vertex();
                cuts.add(entry[index], index, rate, Part::Downlink(index));
            }
        }
        let value = |link: &Link| match capacity {
            Capacity::Unit => 1,
            Capacity::Rate => link.rate_bps,
            Capacity::Delivered => libm::round(link.rate_bps as f64 * (1.0 - link.loss)) as u64,
        };
        if network.is_complete() {
            // One vertex stands for all the links.
            let (hub, all) = (cuts.add_vertex(), value(network.link(0)));
            let all = all.saturating_mul(count as u64 - 1);
            for node in 0..count {
                cuts.add(exit[node], hub, all, Part::Links);
                cuts.add(hub, entry[node], all, Part::Links);
            }
            let downlinks = network.nodes.iter().map(|node| node.downlink_bps.unwrap_or(all));
            cuts.intakes = Some(downlinks.collect());
        }
        for arc in network.data_arcs() {
            let (tail, head) = (exit[network.tail(arc)], entry[network.head(arc)]);
            cuts.add(tail, head, value(network.link(arc)), Part::Arc(arc));
        }
        cuts.seen = vec![(0, 0); cuts.entering.len()];
        cuts.with_sources(&network.sources)
    }

    /// Cuts from these nodes in place of the network's sources.
    #[must_use]
    pub fn with_sources(mut self, sources: &[usize]) -> Self {
        self.is_source = vec![false; self.entering.len()];
        for &source in sources {
            self.is_source[source] = true;
        }
        self
    }

    /// Cuts in the network in which these nodes send nothing.
    #[must_use]
    pub fn without(mut self, nodes: &[usize]) -> Self {
        for &node in nodes {
            for &pipe in &self.entering[node] {
                self.pipes[pipe ^ 1].spare = 0;
            }
        }
        self
    }

    /// The min-cut to a sink; 0 if no source reaches it or it is a source itself.
    pub fn min_cut(&mut self, sink: usize) -> u64 {
        let value = self.fill(sink, u64::MAX);
        self.drain();
        value
    }

    /// The min-cut to a sink, and what it consists of: of several, the one nearest the sink.
    pub fn bottleneck(&mut self, sink: usize) -> Bottleneck {
        let mut cut = Bottleneck { value: self.fill(sink, u64::MAX), ..Bottleneck::default() };
        // The search that failed has marked the sink's side.
        let inside = |pipe: usize| self.seen[self.pipes[pipe].tail].0 == self.search;
        for (pair, &part) in self.parts.iter().enumerate() {
            if !inside(2 * pair) && inside(2 * pair + 1) && self.pipes[2 * pair + 1].spare > 0 {
                match part {
                    Part::Arc(arc) => cut.arcs.push(arc),
                    Part::Uplink(node) => cut.uplinks.push(node),
                    Part::Downlink(node) => cut.downlinks.push(node),
                    Part::Links => {}
                }
            }
        }
        self.drain();
        cut
    }

    /// The arcs that lie on any of a sink's min-cuts, in order: thinning one would lower it.
    pub fn critical_arcs(&mut self, sink: usize) -> Vec<usize> {
        self.fill(sink, u64::MAX);
        // A full arc is on a min-cut unless flow could get round it (Picard and Queyranne 1980).
        let first_source = self.is_source.iter().position(|&source| source).unwrap_or(0);
        let merged = |vertex: usize| if self.is_source[vertex] { first_source } else { vertex };
        let tail = |pipe: usize| merged(self.pipes[pipe].tail);
        let open = (0..self.pipes.len()).filter(|&pipe| self.pipes[pipe].spare > 0);
        let residual = DiGraph::<(), ()>::from_edges(
            open.map(|pipe| (tail(pipe) as u32, tail(pipe ^ 1) as u32)),
        );
        let mut components = vec![0; self.entering.len()];
        for (number, component) in petgraph::algo::kosaraju_scc(&residual).iter().enumerate() {
            component.iter().for_each(|vertex| components[vertex.index()] = number);
        }
        let critical = |(pair, part): (usize, &Part)| {
            let full = self.pipes[2 * pair].spare == 0 && self.pipes[2 * pair + 1].spare > 0;
            let parted = components[tail(2 * pair)] != components[tail(2 * pair + 1)];
            match *part {
                Part::Arc(arc) if full && parted => Some(arc),
                _ => None,
            }
        };
        let arcs = self.parts.iter().enumerate().filter_map(critical).collect();
        self.drain();
        arcs
    }

    /// The multicast capacity: the least min-cut to a reachable sink, or 0 if there is none.
    /// With many sinks this is far quicker than asking for each.
    pub fn multicast(&mut self, sinks: &[usize]) -> u64 {
        self.weakest(sinks).map_or(0, |(_, value)| value)
    }

    /// A reachable sink with the least min-cut, and that min-cut.
    pub fn weakest(&mut self, sinks: &[usize]) -> Option<(usize, u64)> {
        if let Some(intakes) = &self.intakes {
            let sinks = sinks.iter().copied().filter(|&sink| !self.is_source[sink]);
            let sink = sinks.min_by_key(|&sink| intakes[sink])?;
            return Some((sink, self.min_cut(sink))).filter(|&(_, value)| value > 0);
        }
        // The smallest cut has a first sink on its far side, and all earlier ones on the near side.
        // So each sink can join the sources once done and its flow can stay, which keeps later
        // searches short (Hao and Orlin 1994).
        let reached = self.reached();
        let sources = self.is_source.clone();
        let mut least: Option<(usize, u64)> = None;
        for (done, &sink) in sinks.iter().enumerate() {
            // Old flow also fills the uplinks that later sinks need, so it is cleared now and then.
            if done % SINKS_PER_FLOW == 0 {
                self.drain();
            }
            if reached[sink] && !self.is_source[sink] {
                let value = self.fill(sink, least.map_or(u64::MAX, |(_, value)| value));
                if least.is_none_or(|(_, least)| value < least) {
                    least = Some((sink, value));
                }
                self.is_source[sink] = true;
            }
        }
        self.drain();
        self.is_source = sources;
        least
    }

    /// The arcs that one largest flow to the sink may use: those of its augmenting paths.
    pub(crate) fn flow_arcs(&mut self, sink: usize) -> Vec<usize> {
        self.fill(sink, u64::MAX);
        let arc = |pipe: &usize| match self.parts[pipe / 2] {
            Part::Arc(arc) => Some(arc),
            _ => None,
        };
        let arcs = self.used.iter().filter_map(arc).collect();
        self.drain();
        arcs
    }

    fn add_vertex(&mut self) -> usize {
        self.entering.push(Vec::new());
        self.entering.len() - 1
    }

    fn add(&mut self, tail: usize, head: usize, capacity: u64, part: Part) {
        for (tail, head, spare) in [(tail, head, capacity), (head, tail, 0)] {
            self.entering[head].push(self.pipes.len());
            self.pipes.push(Pipe { tail, spare });
        }
        self.parts.push(part);
    }

    fn reached(&self) -> Vec<bool> {
        let mut reached = self.is_source.clone();
        let mut stack: Vec<usize> = (0..reached.len()).filter(|&v| reached[v]).collect();
        while let Some(vertex) = stack.pop() {
            for &pipe in &self.entering[vertex] {
                let next = self.pipes[pipe].tail;
                if self.pipes[pipe ^ 1].spare > 0 && !reached[next] {
                    reached[next] = true;
                    stack.push(next);
                }
            }
        }
        reached
    }

    /// Sends flow to the sink along shortest paths until no more fits or there is `enough`.
    fn fill(&mut self, sink: usize, enough: u64) -> u64 {
        let mut total = 0u64;
        while total < enough
            && let Some(mut vertex) = self.nearest_source(sink)
        {
            let start = self.used.len();
            while vertex != sink {
                let pipe = self.seen[vertex].1;
                self.used.push(pipe);
                vertex = self.pipes[pipe ^ 1].tail;
            }
            let path = &self.used[start..];
            let amount = path.iter().map(|&pipe| self.pipes[pipe].spare).min();
            let amount = amount.unwrap_or(0);
            for &pipe in path {
                self.pipes[pipe].spare -= amount;
                self.pipes[pipe ^ 1].spare += amount;
            }
            total = total.saturating_add(amount);
        }
        total
    }

    fn nearest_source(&mut self, sink: usize) -> Option<usize> {
        self.search += 1;
        self.seen[sink].0 = self.search;
        if self.is_source[sink] {
            return None;
        }
        let mut queue = std::collections::VecDeque::from([sink]);
        while let Some(vertex) = queue.pop_front() {
            for &pipe in &self.entering[vertex] {
                let Pipe { tail, spare } = self.pipes[pipe];
                if spare > 0 && self.seen[tail].0 != self.search {
                    self.seen[tail] = (self.search, pipe);
                    if self.is_source[tail] {
                        return Some(tail);
                    }
                    queue.push_back(tail);
                }
            }
        }
        None
    }

    /// Takes all flow out again.
    fn drain(&mut self) {
        for pipe in self.used.drain(..) {
            self.pipes[pipe & !1].spare += std::mem::take(&mut self.pipes[pipe | 1].spare);
        }
    }
}
