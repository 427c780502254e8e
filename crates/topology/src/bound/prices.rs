//! The bound from prices.
//!
//! Let a second of each resource have a price. If no bit can reach all sinks for less than `c`, the
//! rate is at most the sum of the prices over `c`. That holds for any prices, so the search for good
//! ones (Garg and Könemann 2007) can stop whenever its effort is spent.

use super::resources::{Cheapest, Resources};
use super::{ascent, steiner};

/// Arcs and nodes visited, after which the best bound so far is kept.
const EFFORT: usize = 20_000_000;
/// With fewer rounds than this, prices say no more than the min-cuts.
const FEWEST_ROUNDS: usize = 32;
/// The rounds that exact trees must leave effort for.
const EXACT_ROUNDS: usize = 250;
/// Each stage has twice the rounds of the last, and moves prices in finer steps.
const STAGES: u32 = 8;
const FIRST_STEP: f64 = 1.0;
const FINER: f64 = 0.6;
/// The search ends when its own trees carry this share of the bound.
const CLOSE: f64 = 0.997;
/// Keeps a resource that has long been idle able to become dear again.
const LEAST_PRICE: f64 = 1e-9;

/// Lowers a true bound as far as prices can.
pub(super) fn tighten(resources: &Resources, mut bound: f64) -> f64 {
    let mut search = Search::new(resources);
    if search.size * resources.network.sources.len() > EFFORT / FEWEST_ROUNDS {
        return bound;
    }
    let mut prices = vec![0.0; resources.count()];
    let draws = resources.arcs().flat_map(|arc| resources.draws(arc));
    draws.filter(|draw| draw.1 > 0.0).for_each(|(resource, _)| prices[resource] = 1.0);
    resources.network.sources.iter().for_each(|&source| prices[resources.cpu(source)] = 1.0);

    let mut step = FIRST_STEP;
    for stage in 0..STAGES {
        let (mut mean, mut loads) = (vec![0.0; prices.len()], vec![0.0; prices.len()]);
        let mut carried = 0.0;
        for _ in 0..FEWEST_ROUNDS << stage {
            let Some(round) = search.round(&prices).filter(|_| search.spent < EFFORT) else {
                break;
            };
            bound = bound.min(round.bound);
            // As much as fills the busiest resource for a second, so that thin links do no harm.
            let amount = 1.0 / largest(&round.seconds);
            let dearest = largest(&prices);
            carried += amount;
            for (at, price) in prices.iter_mut().enumerate().filter(|(_, price)| **price > 0.0) {
                *price = (*price / dearest).max(LEAST_PRICE);
                mean[at] += amount * *price;
                loads[at] += amount * round.seconds[at];
                *price *= 1.0 + step * amount * round.seconds[at];
            }
        }
        if carried == 0.0 {
            break;
        }
        // Prices swing round the best ones, so their mean does better than any of them.
        bound = search.round(&mean).map_or(bound, |round| bound.min(round.bound));
        // A bottleneck that no tree can avoid is found sooner by pricing it alone.
        let largest_load = largest(&loads);
        let busiest = loads.iter().position(|&load| load == largest_load);
        let alone = Vec::from_iter((0..loads.len()).map(|at| f64::from(Some(at) == busiest)));
        bound = search.round(&alone).map_or(bound, |round| bound.min(round.bound));
        if search.spent >= EFFORT || carried >= CLOSE * bound * largest_load {
            break;
        }
        step *= FINER;
    }
    bound
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

struct Search<'a> {
    resources: &'a Resources<'a>,
    size: usize,
    /// Whether trees are the cheapest that exist. Coding can cost less than those.
    exact: bool,
    spent: usize,
}

/// What one set of prices gives.
struct Round {
    bound: f64,
    /// By resource, what one bit takes if each source sends its share along its tree.
    seconds: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(resources: &'a Resources<'a>) -> Self {
        let (multicast, size) = (resources.multicast, resources.count());
        let steps = steiner::steps(resources).saturating_mul(resources.network.sources.len());
        let follows_trees = !multicast.codes || multicast.sinks.len() == 1;
        Self { resources, size, exact: follows_trees && steps <= EFFORT / EXACT_ROUNDS, spent: 0 }
    }

    /// `None` if the trees would take too long to find.
    fn round(&mut self, prices: &[f64]) -> Option<Round> {
        let resources = self.resources;
        let sources = &resources.network.sources;
        let mut costs = vec![f64::INFINITY; resources.network.arc_count()];
        for arc in resources.arcs() {
            costs[arc] = resources.draws(arc).iter().map(|&(at, time)| prices[at] * time).sum();
        }
        self.spent += 2 * self.size;
        let (share, mut cost) = (1.0 / sources.len() as f64, 0.0);
        let mut seconds = vec![0.0; prices.len()];
        for &source in sources {
            let Cheapest { arcs, least_cost } = if self.exact {
                self.spent += steiner::steps(resources);
                steiner::cheapest(resources, source, &costs)
            } else {
                let limit = self.spent + EFFORT / (FEWEST_ROUNDS * sources.len());
                ascent::cheapest(resources, source, &costs, &mut self.spent, limit)?
            };
            let own = (resources.cpu(source), resources.multicast.cpus[source].originate);
            cost += share * (least_cost + prices[own.0] * own.1);
            for (at, time) in arcs.iter().flat_map(|&arc| resources.draws(arc)).chain([own]) {
                seconds[at] += share * time;
            }
        }
        (cost > 0.0).then(|| Round { bound: prices.iter().sum::<f64>() / cost, seconds })
    }
}
