//! The plan for recoding relays.

use super::order::{self, UNPLACED};
use super::problem::{Problem, Reach, Session};
use super::quotas::{self, ArcWants};
use super::route;
use crate::{Error, Network};

/// How many packets of each generation every sink wants over every arc, when relays recode.
///
/// Each sink has a flow of its own, at the same rate, and coding lets one packet serve all the
/// sinks that share an arc. So an arc's *quota* is the largest of its wants, not their sum. A sink's
/// flow visits no node twice, and no chain of arcs that feed one another closes on itself.
/// Sinks are named by their position in [`Network::sinks`].
///
/// ```
/// use morpho_topology::{FlowPlan, Link, Network, generate};
///
/// let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
/// let plan = FlowPlan::new(&network, 16, &[vec![(network.sources[0], 16)]])?;
/// let c = network.find("c")?;
/// let bottleneck = network.data_arcs().find(|&arc| network.tail(arc) == c).unwrap();
/// assert!(plan.wants(bottleneck, 0).eq([(0, 8), (1, 8)]));
/// assert_eq!(plan.rate_bps(), 20_000_000);
/// # Ok::<(), morpho_topology::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct FlowPlan {
    period: usize,
    wants: Vec<ArcWants>,
    loads: Vec<f64>,
    rate_bps: u64,
    depth: usize,
    arc_depths: Vec<usize>,
    /// Per arc that can carry data, its tail and head.
    ends: Vec<Option<(usize, usize)>>,
    /// By session, sink and node, the node's place in the sink's order.
    places: Vec<Vec<Vec<u32>>>,
    reach: Reach,
}

impl FlowPlan {
    /// Plans on the links' rates less their losses, within the nodes' uplinks and downlinks.
    ///
    /// Fails past the size [`limits`](crate::limits), if the sessions' rows do not add up to
    /// `generation_size`, or if sources that share a session cannot avoid waiting on one another.
    pub fn new(
        network: &Network,
        generation_size: usize,
        sessions: &[Session],
    ) -> Result<Self, Error> {
        let problem = Problem::new(network, generation_size, sessions)?;
        let routing = route::route(&problem)?;
        let (period, wants) = quotas::schedule(&problem, &routing);
        let sent = |wants: &ArcWants| (0..period).map(|at| f64::from(wants.quota(at))).sum::<f64>();
        let loads: Vec<f64> = wants.iter().map(|wants| sent(wants) / period as f64).collect();
        let shares = loads.iter().map(|load| load / generation_size as f64);
        let components = order::components(&problem);
        let mut places = vec![vec![Vec::new(); network.sinks.len()]; sessions.len()];
        for flow in &routing.flows {
            places[flow.session][flow.sink] = order::order(&problem, &components, flow);
        }
        let mut arc_depths = routing.depths;
        let depth = arc_depths.iter().copied().max().unwrap_or(0);
        problem.fill_depths(&mut arc_depths);
        let ends =
            |arc| (problem.capacity[arc] > 0.0).then(|| (network.tail(arc), network.head(arc)));
        Ok(Self {
            period,
            wants,
            rate_bps: libm::round(problem.rate_of(shares.enumerate())) as u64,
            loads,
            depth,
            arc_depths,
            ends: (0..network.arc_count()).map(ends).collect(),
            places,
            reach: problem.reach,
        })
    }

    /// The sinks that want packets of a generation over an arc, in order, with how many (never 0).
    ///
    /// For every sink, what enters a node leaves it, each source adds its rows, and the whole
    /// generation arrives. The wants repeat every [`period`](Self::period) generations.
    pub fn wants(
        &self,
        arc: usize,
        generation: u32,
    ) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        let wants = self.wants[arc].get(generation as usize % self.period);
        wants.iter().map(|&(sink, packets)| (sink as usize, packets as usize))
    }

    /// The number of generations after which the wants repeat.
    pub fn period(&self) -> usize {
        self.period
    }

    /// An arc's mean quota, in delivered packets per generation.
    pub fn load(&self, arc: usize) -> f64 {
        self.loads[arc]
    }

    /// The wire bits per second that reach each sink when the busiest link is full; 0 with no sink.
    pub fn rate_bps(&self) -> u64 {
        self.rate_bps
    }

    /// The longest chain of arcs that feed one another.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The longest chain that ends with an arc: 1 if only a source feeds it. An arc outside the
    /// plan counts as following its tail's deepest input, so it can exceed [`depth`](Self::depth).
    pub fn arc_depth(&self, arc: usize) -> usize {
        self.arc_depths[arc]
    }

    /// Whether an arc's head may ask its tail for more of a generation on a sink's behalf.
    ///
    /// The arcs allowed for one sink and generation include its planned ones, form no cycle, do not
    /// leave the sink, and lead back to a source from every node that they touch.
    pub fn may_ask(&self, generation: u32, sink: usize, arc: usize) -> bool {
        let places = self.places[generation as usize % self.places.len()].get(sink);
        let place = |node: usize| places?.get(node).filter(|&&place| place != UNPLACED);
        let forward = |(tail, head)| Some(place(tail)? < place(head)?);
        self.ends[arc].and_then(forward) == Some(true)
    }

    /// Whether the plan serves a sink and data can flow to it from a node, over any arcs.
    pub fn reaches(&self, node: usize, sink: usize) -> bool {
        self.reach.reaches(node, sink)
    }

    /// The sinks left out because some source has no path to them.
    pub fn unreachable(&self) -> &[usize] {
        &self.reach.unreachable
    }
}
