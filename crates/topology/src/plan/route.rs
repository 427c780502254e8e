//! One flow per session and sink, all at the highest rate at which no arc ends up waiting for itself.
//!
//! Sinks are routed one after another by min-cost flow. Coding lets a sink ride for free on what an
//! arc already carries for the same session; anything more comes out of the spare capacity.

use std::cmp::Reverse;

use super::feeding::Feeding;
use super::mincost::{DUST, MinCost};
use super::problem::Problem;
use crate::Error;

/// The cost of an arc of mean length.
const HOP: f64 = 64.0;
/// What riding on an arc already in use costs, beside a new one. Cheap rides save traffic and
/// dear ones keep paths short, so each is tried.
const RIDES: [f64; 3] = [0.25, 0.75, 1.0];
/// What each hop costs by which an arc in use lags behind the shortest way to it, beside a ride.
const LATENESS: f64 = 0.5;
/// The generations in the transfer for which rate is weighed against filling the pipeline.
const TYPICAL_GENERATIONS: f64 = 250.0;
/// The share of the rate that may be given up to be rid of thin links.
const THIN_LOSS: f64 = 0.02;
/// Solver work after which no optional attempt is started: about a second's worth.
const EFFORT: usize = 60_000_000;

/// One sink's flow in one session.
pub(super) struct Flow {
    pub(super) session: usize,
    pub(super) sink: usize,
    /// Its arcs in order, each with the share of a generation that crosses it.
    pub(super) arcs: Vec<(usize, f64)>,
}

pub(super) struct Routing {
    /// Sorted by session, then sink.
    pub(super) flows: Vec<Flow>,
    /// Bits per second to each sink, over all sessions.
    pub(super) rate: f64,
    /// Per arc, the longest chain of feeding arcs that ends with it; 0 if it is unused.
    pub(super) depths: Vec<usize>,
}

impl Routing {
    fn score(&self) -> f64 {
        let depth = self.depths.iter().max().map_or(0.0, |&depth| depth as f64);
        self.rate / (TYPICAL_GENERATIONS + depth)
    }
}

pub(super) fn route(problem: &Problem) -> Result<Routing, Error> {
    if problem.sinks.is_empty() {
        return Ok(Routing {
            flows: Vec::new(),
            rate: 0.0,
            depths: vec![0; problem.capacity.len()],
        });
    }
    let mut router = Router::new(problem);
    let bound = router.leave_out_thin_links();
    router.lengths = problem.lengths(bound);
    let mut best = router.best_at(bound, 24);
    if best.is_none() {
        // So slow a rate fills no link: every flow takes a shortest path. With one source to a
        // session, those cannot form a cycle.
        let sessions = 0..problem.sessions.len();
        let arcs = sessions.flat_map(|_| problem.leaving.iter().flatten().map(|&arc| (arc, 2.0)));
        let crawl = problem.rate_of(arcs);
        router.thinnest = 0.0;
        best = router.attempt(crawl, 1.0, &mut vec![0; problem.resource_count()]);
        let (mut low, mut high) = (best.as_ref().map_or(0.0, |routing| routing.rate), bound);
        for step in 0..9 {
            if high - low < 0.003 * high || (step >= 3 && router.solver.work > 3 * EFFORT) {
                break;
            }
            let middle = (low + high) / 2.0;
            match router.best_at(middle, 6) {
                Some(found) => {
                    low = found.rate.max(middle);
                    best = better(best, found);
                }
                None => high = middle,
            }
        }
    }
    best.ok_or_else(|| {
        Error::new(
            "the sources' paths to the sinks wait on one another in a cycle",
            "give each source its own generations with a single-key scheme, \
             or set coding.strategy = \"gossip\"",
        )
    })
}

fn better(best: Option<Routing>, found: Routing) -> Option<Routing> {
    Some(best.filter(|best| best.score() >= found.score() * (1.0 - DUST)).unwrap_or(found))
}

/// The solver's vertices and pipes for one node.
struct SplitNode {
    inlet: usize,
    outlet: usize,
    first_path: usize,
    more_paths: usize,
    /// Resource and pipe of the uplink and the downlink, with the arcs that share it.
    shared: Vec<(usize, usize, Vec<usize>)>,
}

/// The solver's pipes for one arc.
struct SplitArc {
    arc: usize,
    ride: usize,
    fresh: usize,
}

/// What one session's sinks have taken so far.
struct Allocation {
    shares: Vec<f64>,
    feeding: Feeding,
}

struct Router<'a> {
    problem: &'a Problem<'a>,
    solver: MinCost,
    origin: usize,
    /// Each source node with the pipe that supplies it.
    supplies: Vec<(usize, usize)>,
    split_nodes: Vec<SplitNode>,
    split_arcs: Vec<SplitArc>,
    lengths: Vec<f64>,
    hops: Vec<Vec<usize>>,
    /// Arcs with less capacity are left out.
    thinnest: f64,
    /// Sessions and sinks in the order of routing. Those that have failed come first.
    queue: Vec<(usize, usize)>,
}

impl<'a> Router<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let network = problem.network;
        let mut solver = MinCost::default();
        let origin = solver.add_vertex();
        let (mut split_nodes, mut exits, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for (index, node) in network.nodes.iter().enumerate() {
            let (inlet, outlet) = (solver.add_vertex(), solver.add_vertex());
            let (mut entry, mut exit, mut shared) = (inlet, outlet, Vec::new());
            if node.uplink_bps.is_some() {
                exit = solver.add_vertex();
                let arcs = problem.leaving[index].clone();
                shared.push((problem.uplink(index), solver.add(outlet, exit), arcs));
            }
            if node.downlink_bps.is_some() {
                entry = solver.add_vertex();
                let arcs = problem.entering[index].clone();
                shared.push((problem.downlink(index), solver.add(entry, inlet), arcs));
            }
            let (first_path, more_paths) = (solver.add(inlet, outlet), solver.add(inlet, outlet));
            split_nodes.push(SplitNode { inlet, outlet, first_path, more_paths, shared });
            exits.push(exit);
            entries.push(entry);
        }
        let mut split_arcs = Vec::new();
        for arc in (0..network.arc_count()).filter(|&arc| problem.capacity[arc] > 0.0) {
            let (tail, head) = (network.tail(arc), network.head(arc));
            let ride = solver.add(split_nodes[tail].outlet, split_nodes[head].inlet);
            split_arcs.push(SplitArc { arc, ride, fresh: solver.add(exits[tail], entries[head]) });
        }
        let mut sources: Vec<usize> = problem.sessions.iter().flatten().map(|s| s.0).collect();
        sources.sort_unstable();
        sources.dedup();
        let supply = |&node: &usize| (node, solver.add(origin, split_nodes[node].outlet));
        let supplies = sources.iter().map(supply).collect();
        let sessions = 0..problem.sessions.len();
        let hops: Vec<_> = sessions.clone().map(|session| problem.hops_from(session)).collect();
        let mut queue: Vec<_> =
            sessions.flat_map(|session| problem.sinks.iter().map(move |&s| (session, s))).collect();
        // The farthest sinks set the depth, so they choose first.
        queue.sort_by_key(|&(session, sink)| Reverse(hops[session][network.sinks[sink]]));
        let lengths = vec![1.0; network.arc_count()];
        Self {
            problem,
            solver,
            origin,
            supplies,
            split_nodes,
            split_arcs,
            lengths,
            hops,
            thinnest: 0.0,
            queue,
        }
    }

    /// Drops links too thin for one packet per generation, unless they matter. Returns the bound left.
    fn leave_out_thin_links(&mut self) -> f64 {
        let bound = self.bound();
        for packets in [1.0, 0.25, 0.05] {
            self.thinnest = (packets - DUST) * bound / self.problem.generation_size as f64;
            if self
                .split_arcs
                .iter()
                .all(|split_arc| self.problem.capacity[split_arc.arc] >= self.thinnest)
            {
                break;
            }
            let reduced = self.bound();
            if reduced >= (1.0 - THIN_LOSS) * bound {
                return reduced;
            }
        }
        self.thinnest = 0.0;
        bound
    }

    /// The highest rate at which each sink, were it alone, could receive every source's share.
    fn bound(&mut self) -> f64 {
        let problem = self.problem;
        let sources: Vec<_> = problem.sessions.iter().flatten().copied().collect();
        let rows = (problem.generation_size * problem.sessions.len()) as f64;
        let idle = vec![0.0; problem.resource_count()];
        let inputs = |sink: usize| problem.entering[problem.network.sinks[sink]].iter();
        let inflow = |&sink: &usize| inputs(sink).map(|&arc| problem.capacity[arc]).sum();
        let mut rate = problem.sinks.iter().map(inflow).fold(f64::INFINITY, f64::min);
        for &sink in &problem.sinks {
            loop {
                self.set_capacities(rate, &idle, &idle, |_| (1, 1));
                if self.send(&sources, sink) {
                    break;
                }
                // The sources behind the cut must make do with what crosses it.
                let cut_off = |node: usize| self.solver.before_cut(self.split_nodes[node].outlet);
                let asked: usize = sources.iter().filter(|s| cut_off(s.0)).map(|s| s.1).sum();
                let supplies = self.supplies.iter().filter(|supply| cut_off(supply.0));
                let sent: f64 = supplies.map(|supply| self.solver.flow(supply.1)).sum();
                if sent == 0.0 && self.thinnest > 0.0 {
                    return 0.0;
                }
                rate *= (sent * rows / asked.max(1) as f64).clamp(1e-6, 1.0 - DUST);
            }
        }
        rate
    }

    /// The best routing at `rate` that a few attempts find, each learning from the last failure.
    fn best_at(&mut self, rate: f64, attempts: usize) -> Option<Routing> {
        let mut tolls = vec![0; self.problem.resource_count()];
        let mut best = None;
        for (attempt, &ride) in RIDES.iter().cycle().take(attempts).enumerate() {
            let enough = best.is_some() && (attempt >= RIDES.len() || self.queue.len() == 1);
            if enough || (attempt > 0 && self.solver.work > EFFORT) {
                break;
            }
            if let Some(found) = self.attempt(rate, ride, &mut tolls) {
                best = better(best, found);
            }
        }
        best
    }

    /// Routes every flow in turn. If one finds no room, the resources in its way get a toll.
    fn attempt(&mut self, rate: f64, ride: f64, tolls: &mut [i64]) -> Option<Routing> {
        let problem = self.problem;
        let arc_count = problem.capacity.len();
        let sessions = problem.sessions.len() as f64;
        let untouched =
            |_| Allocation { shares: vec![0.0; arc_count], feeding: Feeding::new(arc_count) };
        let mut taken: Vec<Allocation> = problem.sessions.iter().map(untouched).collect();
        let mut busy = vec![0.0; problem.resource_count()];
        let mut flows = Vec::new();
        for turn in 0..self.queue.len() {
            let (session, sink) = self.queue[turn];
            let taken = &mut taken[session];
            let Some(arcs) =
                self.route_one((session, sink), rate / sessions, ride, taken, &busy, tolls)
            else {
                self.queue[..=turn].rotate_right(1);
                return None;
            };
            for &(arc, share) in &arcs {
                let added = (share - taken.shares[arc]).max(0.0);
                taken.shares[arc] += added;
                for (resource, seconds) in problem.draws(arc) {
                    busy[resource] += added * rate / sessions * seconds;
                }
            }
            flows.push(Flow { session, sink, arcs });
        }
        flows.sort_by_key(|flow| (flow.session, flow.sink));
        let deepest = |arc: usize| taken.iter().map(|taken| taken.feeding.depths[arc]).max();
        let depths = (0..arc_count).map(|arc| deepest(arc).unwrap_or(0)).collect();
        Some(Routing { flows, rate: rate / busy.into_iter().fold(0.0, f64::max), depths })
    }

    /// Routes one flow, steering it off each cycle of feeding arcs that it would close.
    fn route_one(
        &mut self,
        (session, sink): (usize, usize),
        rate: f64,
        ride: f64,
        taken: &mut Allocation,
        busy: &[f64],
        tolls: &mut [i64],
    ) -> Option<Vec<(usize, f64)>> {
        const DETOURS: i64 = 24;
        let problem = self.problem;
        let mut penalties = vec![0; problem.capacity.len()];
        for detour in 1..=DETOURS {
            let costs = |router: &Self, arc: usize| {
                let length = HOP * router.lengths[arc];
                let toll: i64 = problem.draws(arc).map(|(resource, _)| tolls[resource]).sum();
                // An arc that others reach by a long way round would hold this flow up as well.
                let direct = router.hops[session][problem.network.tail(arc)].saturating_add(1);
                let late = taken.feeding.depths[arc].saturating_sub(direct) as f64;
                let base = 1 + penalties[arc] + (late * HOP * ride * LATENESS) as i64;
                (base + (length * ride) as i64, base + 1 + length as i64 + toll)
            };
            let costs: Vec<_> = (0..penalties.len()).map(|arc| costs(self, arc)).collect();
            self.set_capacities(rate, &taken.shares, busy, |arc| costs[arc]);
            if !self.send(&problem.sessions[session], sink) {
                self.raise_tolls(busy, tolls);
                return None;
            }
            let carried = |split_arc: &SplitArc| {
                self.solver.flow(split_arc.ride) + self.solver.flow(split_arc.fresh)
            };
            let shares =
                self.split_arcs.iter().map(|split_arc| (split_arc.arc, carried(split_arc)));
            let shares: Vec<_> = shares.filter(|&(_, share)| share > DUST).collect();
            let arcs: Vec<usize> = shares.iter().map(|&(arc, _)| arc).collect();
            let Err(cycle) = taken.feeding.add(problem.network, &arcs) else {
                return Some(shares);
            };
            for arc in cycle.into_iter().filter(|arc| arcs.binary_search(arc).is_ok()) {
                penalties[arc] += detour * HOP as i64 / 2;
            }
        }
        None
    }

    /// Empties the solver, and offers it what is left, in shares of `rate`.
    fn set_capacities(
        &mut self,
        rate: f64,
        shares: &[f64],
        busy: &[f64],
        costs: impl Fn(usize) -> (i64, i64),
    ) {
        let problem = self.problem;
        let spare =
            |resource: usize, seconds: f64| (1.0 - busy[resource]).max(0.0) / (seconds * rate);
        for split_arc in &self.split_arcs {
            let capacity = problem.capacity[split_arc.arc];
            let fresh =
                if capacity < self.thinnest { 0.0 } else { spare(split_arc.arc, 1.0 / capacity) };
            let (ride_cost, fresh_cost) = costs(split_arc.arc);
            self.solver.set(split_arc.ride, shares[split_arc.arc], ride_cost);
            self.solver.set(split_arc.fresh, fresh, fresh_cost);
        }
        for (split_node, inputs) in self.split_nodes.iter().zip(&problem.entering) {
            // Paths that meet at a node wait for each other there, and fail together.
            let widest = inputs.iter().map(|&arc| problem.capacity[arc]).fold(0.0, f64::max);
            self.solver.set(split_node.first_path, widest / rate, 0);
            self.solver.set(split_node.more_paths, 1.0, HOP as i64);
            for (resource, pipe, arcs) in &split_node.shared {
                let draws = arcs.iter().flat_map(|&arc| problem.draws(arc));
                let lossiest = draws.filter(|d| d.0 == *resource).map(|d| d.1).reduce(f64::max);
                self.solver.set(
                    *pipe,
                    lossiest.map_or(0.0, |seconds| spare(*resource, seconds)),
                    0,
                );
            }
        }
    }

    /// Sends one unit to a sink, from each source in proportion to its rows.
    fn send(&mut self, sources: &[(usize, usize)], sink: usize) -> bool {
        let rows = |only: Option<usize>| {
            let sources = sources.iter().filter(|s| only.is_none_or(|node| s.0 == node));
            sources.map(|s| s.1).sum::<usize>() as f64
        };
        let total = rows(None);
        for &(node, pipe) in &self.supplies {
            self.solver.set(pipe, rows(Some(node)) / total, 0);
        }
        let target = self.split_nodes[self.problem.network.sinks[sink]].inlet;
        self.solver.send(self.origin, target, 1.0)
    }

    /// Makes the full resources on the cut that stopped a flow dearer for all.
    fn raise_tolls(&self, busy: &[f64], tolls: &mut [i64]) {
        let network = self.problem.network;
        for split_arc in &self.split_arcs {
            let tail = self.split_nodes[network.tail(split_arc.arc)].outlet;
            let head = self.split_nodes[network.head(split_arc.arc)].inlet;
            if self.solver.before_cut(tail) && !self.solver.before_cut(head) {
                for (resource, _) in self.problem.draws(split_arc.arc) {
                    tolls[resource] += (HOP * busy[resource]) as i64;
                }
            }
        }
    }
}
