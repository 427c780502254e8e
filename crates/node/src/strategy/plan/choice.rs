//! Makes a few plans, and keeps the one that is predicted to finish first.
//!
//! The first use every arc. Each next leaves out the slowest arcs that remain, as a path can finish
//! later than the others would without it. Flows and trees are both tried, as either serves coding.

use std::sync::Arc;

use morpho_coding::{Factors, Stream};
use morpho_topology::TreePlan;
use tracing::debug;

use super::forecast::{Forecast, Forecaster};
use super::merging::Sketch;
use super::phase::Phase;
use super::prices::{LinkPrices, Prices};
use super::view::{View, planned_parity};
use crate::Description;

/// The most hops that a plan's phases hold together.
const MOST_HOPS: usize = 2_000_000;
/// The most rows in a cycle of phases: larger generations need less rounding.
const MOST_ROWS: usize = 4096;
/// Sinks x (nodes + arcs), over all the networks that are tried.
const EFFORT: usize = 200_000;
const MOST_NETWORKS: usize = 7;
/// Each next network keeps the arcs that take less than this share of the slowest.
const PRUNING: f64 = 0.7;
/// Latency below this share of the finish is not worth another plan.
const NEGLIGIBLE: f64 = 0.004;

/// What a plan has to work with.
#[derive(Clone)]
pub(crate) struct Task<'a> {
    pub(crate) description: &'a Description,
    pub(crate) prices: &'a Prices,
    /// By arc, the rate that can be relied on; 0 for an arc that is not to be used.
    pub(crate) rates: Vec<u64>,
    /// The generations that are still to send.
    pub(crate) generations: u32,
    /// Whether packets have their size, so that coefficients must fit.
    pub(crate) is_sized: bool,
    pub(crate) only_trees: bool,
}

/// Trees through one view of the network.
struct Trees {
    view: Arc<View>,
    plan: TreePlan,
    forecast: Forecast,
}

/// Where every packet goes.
pub(crate) struct Plan {
    /// They take turns.
    phases: Vec<Phase>,
    /// For the last generation of each session, if that is short.
    last: Vec<Phase>,
    pub(crate) view: Arc<View>,
    /// The ways for rows that are asked for one by one.
    trees: Arc<Trees>,
    pub(crate) forecast: Forecast,
    pub(crate) coefficient_bits: u32,
    /// By node, whether it has any part.
    pub(crate) involved: Vec<bool>,
}

struct Candidate {
    phases: Vec<Phase>,
    forecast: Forecast,
    bits: u32,
    finish: f64,
}

impl Plan {
    pub(crate) fn new(task: &Task) -> Result<Self, morpho_topology::Error> {
        let Task { description, prices, .. } = *task;
        let network = &description.network;
        let link = |(arc, &rate): (usize, &u64)| {
            LinkPrices::new(
                description,
                arc,
                if rate > 0 { rate } else { network.link(arc).rate_bps },
            )
        };
        let links: Vec<_> = task.rates.iter().enumerate().map(link).collect();
        let forecaster = Forecaster { description, prices, links: &links };
        let slowness = |arc: usize| {
            let cpu = &prices.cpus[network.head(arc)];
            links[arc].crossing + links[arc].repair(1.0) + cpu.generation + cpu.batch + cpu.packet
        };
        let needed = description.quickest_arcs(|arc| (task.rates[arc] > 0).then(|| slowness(arc)));

        let work = network.sinks.len()
            * description.sessions.len()
            * (network.nodes.len() + network.arc_count());
        let networks = (EFFORT / work).clamp(2, MOST_NETWORKS);
        let mut rates = task.rates.clone();
        let (mut best, mut earliest) = task.plan_on(&forecaster, &rates, &needed)?;
        let mut trees = vec![best.trees.clone()];
        let quickest = network.data_arcs().map(slowness).fold(f64::INFINITY, f64::min);
        let (mut latency, mut finish) = (best.forecast.latency, earliest);
        for left in (1..networks).rev() {
            let spare = |&arc: &usize| rates[arc] > 0 && !needed[arc];
            let mut times: Vec<f64> = (0..rates.len()).filter(spare).map(slowness).collect();
            times.sort_by(f64::total_cmp);
            let Some(&slowest) = times.last() else { break };
            // An odd arc can mislead the planners even if it ends up unused.
            let is_odd =
                left + 1 == networks && slowest > 4.0 * quickest.max(times[times.len() / 2]);
            if !is_odd && (latency < NEGLIGIBLE * finish || finish - latency > 1.05 * earliest) {
                break;
            }
            // The last try at a short file is the quickest ways alone.
            let kept = if left == 1 && 2.0 * latency > finish { 0.0 } else { PRUNING * slowest };
            let kept = kept.min(times[times.len() * left / (left + 1)].max(slowest / 2.0));
            let is_pruned = |arc: usize| !needed[arc] && slowness(arc) >= kept;
            rates =
                (0..rates.len()).map(|arc| if is_pruned(arc) { 0 } else { rates[arc] }).collect();
            let plan;
            (plan, finish) = task.plan_on(&forecaster, &rates, &needed)?;
            latency = plan.forecast.latency;
            trees.push(plan.trees.clone());
            if finish < earliest * (1.0 - 1e-4) {
                (best, earliest) = (plan, finish);
            }
        }
        best.finish(&forecaster, &trees, task.generations);
        Ok(best)
    }

    /// Adds what only the chosen plan needs.
    fn finish(&mut self, forecaster: &Forecaster, trees: &[Arc<Trees>], generations: u32) {
        let description = forecaster.description;
        let best_for = |generations| {
            let finish = |trees: &Trees| trees.forecast.finish(generations);
            trees.iter().min_by(|a, b| finish(a).total_cmp(&finish(b))).unwrap_or(&trees[0])
        };
        // What is pulled is a small part of the file.
        self.trees = best_for(generations.div_ceil(8)).clone();
        let quickest = best_for(1);
        let first = description.generations - description.sessions.len() as u32;
        if description.live(first) < description.live(0) {
            let phase =
                |generation| quickest.view.tree_phase(description, &quickest.plan, generation);
            self.last = (first..description.generations).map(phase).collect();
            forecaster.time(&mut self.last, first, &mut self.forecast);
        }
        self.involved = vec![false; description.network.nodes.len()];
        for hop in self.phases.iter().chain(&self.last).flat_map(|phase| &phase.hops) {
            self.involved[description.network.tail(hop.arc)] = true;
            self.involved[description.network.head(hop.arc)] = true;
        }
    }

    pub(crate) fn phase(&self, description: &Description, generation: u32) -> &Phase {
        let blocks = &description.blocks;
        let from_end = (blocks.generations - blocks.locate(generation).1) as usize;
        match self.last.len().checked_sub(from_end) {
            Some(at) => &self.last[at],
            None => &self.phases[generation as usize % self.phases.len()],
        }
    }

    /// Whether any generation crosses an arc.
    pub(crate) fn uses(&self, arc: usize) -> bool {
        self.forecast.loads[arc] > 0.0 || self.last.iter().any(|phase| phase.on(arc).count() > 0)
    }

    /// How fast an arc may send into a downlink that all its links together could overrun.
    pub(crate) fn pace_bps(&self, description: &Description, arc: usize) -> Option<u64> {
        let (network, loads) = (&description.network, &self.forecast.loads);
        let (head, sent) =
            (network.head(arc), |arc: usize| loads[arc] / (1.0 - network.link(arc).loss));
        let downlink_bps = network.nodes[head].downlink_bps?;
        let inputs =
            description.ports(head).iter().map(|arc| arc ^ 1).filter(|&arc| loads[arc] > 0.0);
        let offered =
            inputs.clone().map(|arc| network.link(arc).rate_bps).fold(0, u64::saturating_add);
        let is_shared = loads[arc] > 0.0 && offered > downlink_bps;
        let share = if is_shared { sent(arc) / inputs.map(sent).sum::<f64>() } else { 1.0 };
        Some((downlink_bps as f64 * share).ceil() as u64)
            .filter(|&pace| pace < network.link(arc).rate_bps)
    }

    /// Whether the sink at this position gets the whole file.
    pub(crate) fn serves(&self, sink: usize) -> bool {
        !self.trees.plan.unreachable().contains(&sink)
    }

    /// The longest that a row may take on its tree, and the time for a generation of them.
    pub(crate) fn tree_times(&self) -> (f64, f64) {
        (self.trees.forecast.due, self.trees.forecast.generation_time())
    }

    /// The arc on which a node should ask for a row.
    pub(crate) fn parent(
        &self,
        description: &Description,
        node: usize,
        generation: u32,
        row: u16,
    ) -> Option<usize> {
        let mut tree = self.trees.view.tree(description, &self.trees.plan, generation, row.into());
        tree.find(|&arc| description.network.head(arc) == node)
    }
}

impl Task<'_> {
    /// Gives the seconds that a generation would take to a sink, were that the only one.
    pub(crate) fn time_alone(&self) -> impl FnMut(usize) -> f64 + use<> {
        let view = View::new(self.description, self.prices, &self.rates);
        let (mut cuts, bits) = (view.cuts(), 8 * self.description.layout.ip_bytes() * view.size());
        move |sink| bits as f64 / cuts.min_cut(sink) as f64
    }

    fn plan_on(
        &self,
        forecaster: &Forecaster,
        rates: &[u64],
        needed: &[bool],
    ) -> Result<(Plan, f64), morpho_topology::Error> {
        let description = self.description;
        let view = Arc::new(View::new(description, self.prices, rates).narrowed(needed));
        let trees = view.trees()?;
        let phase = |generation| Some(view.tree_phase(description, &trees, generation));
        let phases = self.cycle(trees.period(), phase, |phase| phase.hops.len());
        let routed = self.candidate(forecaster, phases.unwrap_or_default(), 1);
        let trees =
            Arc::new(Trees { view: view.clone(), plan: trees, forecast: routed.forecast.clone() });
        let flowing = self.flowing(forecaster, &view, routed.finish);
        let Candidate { phases, forecast, bits, finish } =
            flowing.filter(|flowing| flowing.finish < routed.finish).unwrap_or(routed);
        let (last, involved) = Default::default();
        let plan = Plan { phases, last, view, trees, forecast, coefficient_bits: bits, involved };
        Ok((plan, finish))
    }

    /// The first whole generations of a period, as many as are needed and affordable.
    fn cycle<T>(
        &self,
        period: usize,
        make: impl Fn(u32) -> Option<T>,
        hops: impl Fn(&T) -> usize,
    ) -> Option<Vec<T>> {
        let description = self.description;
        let sessions = description.sessions.len();
        let is_whole = |&generation: &u32| description.live(generation) == description.live(0);
        let most = period.min(sessions * MOST_ROWS.div_ceil(description.generation_size()));
        let (mut made, mut total) = (Vec::new(), 0);
        for generation in (0..description.generations).take(most).take_while(is_whole) {
            if total > MOST_HOPS && made.len().is_multiple_of(sessions) {
                break;
            }
            made.push(make(generation)?);
            total += made.last().map_or(0, &hops);
        }
        Some(made)
    }

    fn candidate(&self, forecaster: &Forecaster, mut phases: Vec<Phase>, bits: u32) -> Candidate {
        let layout = &self.description.layout;
        let forecast = forecaster.run(&mut phases, self.generations);
        let wider = (bits.div_ceil(8) as usize).saturating_sub(layout.coefficient_width.max(1));
        let taken = (wider * layout.shape.generation_size) as f64 / layout.payload_bytes as f64;
        let finish = forecast.finish(self.generations) / (1.0 - taken).max(0.0);
        let Forecast { link_time, cpu_time, latency, due, depth, .. } = forecast;
        debug!(finish, link_time, cpu_time, latency, due, depth, bits, "weighs a plan");
        Candidate { phases, forecast, bits, finish }
    }

    /// The plan along flows, if the mode allows its merges and they can be made to fit.
    fn flowing(&self, forecaster: &Forecaster, view: &View, rival: f64) -> Option<Candidate> {
        let description = self.description;
        let (layout, codec) = (&description.layout, &description.codec);
        let may_merge = codec.slots().is_none();
        if self.only_trees
            || view.is_tree()
            || !may_merge
                && (description.network.sinks.len() > 1 || planned_parity(description, 1) > 0)
        {
            return None;
        }
        let flows = view.flows().ok()?;
        let bits = 8.0 * (layout.ip_bytes() * view.size()) as f64 * f64::from(self.generations);
        if bits > 1.05 * rival * flows.rate_bps() as f64 {
            return None;
        }
        let sketch = |generation| Sketch::new(description, view, &flows, generation);
        let sketches = self.cycle(flows.period(), sketch, Sketch::hop_count)?;
        if !may_merge && sketches.iter().any(Sketch::merges) {
            return None;
        }
        let draw = |factors: Factors| {
            let (mut stream, mut widest) = (Stream::new(description.seed, "merges", 0), 1);
            let mut draw = |sketch: &Sketch| {
                let (phase, bits) =
                    sketch.draw(layout.shape.generation_size, factors, &mut stream)?;
                widest = widest.max(bits);
                Some(phase)
            };
            Some((sketches.iter().map(&mut draw).collect::<Option<Vec<_>>>()?, widest))
        };
        // The factors that were asked for, unless narrower ones do as well in fewer bytes.
        let fits = |drawn: &(Vec<Phase>, u32)| drawn.1 <= layout.coefficient_bits().max(1);
        let mut drawn = draw(description.factors)?;
        if let Factors::Narrow(most) = description.factors
            && !fits(&drawn)
        {
            let mut narrower = [2, 3, 4, 6, 8, 16].into_iter().filter(|&bits| bits < most);
            drawn = narrower.find_map(|bits| draw(Factors::Narrow(bits))).unwrap_or(drawn);
        }
        (fits(&drawn) || !self.is_sized).then(|| self.candidate(forecaster, drawn.0, drawn.1))
    }
}
