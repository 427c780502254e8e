//! The paths that a sink tries in turn, until one is honest.
//!
//! It takes the shortest path that avoids a set, at first the empty one. If that path fails, one of
//! its relays is to blame, so the set with each of them added is tried later. Some set thus comes to
//! hold only attackers, and any honest path is enough. As the sets multiply with the attackers, every
//! other path is soon drawn at random instead, away from the parts that have had the most blame.
//! A link can fail too, and loss can fail a good path: when the sets run out, a new *round* begins,
//! with sets of links and of relays by turns.

use std::collections::{BTreeSet, VecDeque};
use std::mem::take;
use std::sync::{Arc, OnceLock};

use morpho_coding::Stream;

use super::blame::Blame;
use crate::wire::Route;
use crate::{Description, SimDuration};

/// The paths of a round before any is drawn.
const FIRST_PATHS: usize = 8;
/// A round of relays, or of links, ends early after so many paths.
const MOST_PATHS: [usize; 2] = [1024, 64];
/// Or when its searches have looked at so many arcs.
const MOST_ARCS: usize = 1 << 22;
const LEAST_SEARCHES: usize = 64;
/// Past so many sets, paths are only drawn.
const MOST_SETS: usize = 1 << 14;
/// Draws in a row that find no new path, after which none is taken to be left.
const MOST_DRAWS: usize = 16;

/// By node, the time from a source and the arc by which that way ends.
type Ways = Vec<Option<(f64, usize)>>;

/// By session, the shortest ways from its source. Every sink would work out the same.
pub(crate) struct FirstWays(Vec<OnceLock<Ways>>);

impl FirstWays {
    pub(crate) fn new(description: &Description) -> Self {
        Self(description.sessions.iter().map(|_| OnceLock::new()).collect())
    }
}

pub(super) struct Paths {
    first: Arc<FirstWays>,
    session: usize,
    sink: usize,
    round: usize,
    /// The sets to avoid, each in order. The first is that of the path on trial.
    queue: VecDeque<Vec<usize>>,
    queued: BTreeSet<Vec<usize>>,
    /// The relays or links of each path that has failed in this round.
    failed: Vec<Vec<usize>>,
    searches: usize,
    blame: Blame,
}

impl Paths {
    pub(super) fn new(first: Arc<FirstWays>, session: usize, sink: usize) -> Self {
        let (queue, queued, failed) = ([Vec::new()].into(), BTreeSet::new(), Vec::new());
        let blame = Blame::default();
        Self { first, session, sink, round: 0, queue, queued, failed, searches: 0, blame }
    }

    pub(super) fn begin_round(&mut self) {
        let fresh = Self::new(self.first.clone(), self.session, self.sink);
        *self = Self { round: self.round + 1, blame: take(&mut self.blame), ..fresh };
    }

    /// Whether any path has been tried in this round.
    pub(super) fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    /// The path to try now; `None` if the round is over.
    pub(super) fn next(&mut self, description: &Description) -> Option<Route> {
        let most = (MOST_ARCS / description.network.arc_count().max(1)).max(LEAST_SEARCHES);
        let tried = self.failed.len();
        if tried >= MOST_PATHS[self.round % 2] || self.searches >= most {
            return None;
        }
        let is_drawn = tried >= FIRST_PATHS && tried.is_multiple_of(2);
        let drawn = if is_drawn { self.draw(description) } else { None };
        drawn.or_else(|| self.around_a_set(description, most)).or_else(|| {
            // Had all sets been made, no path would be left.
            (!is_drawn && self.queued.len() >= MOST_SETS).then(|| self.draw(description))?
        })
    }

    fn around_a_set(&mut self, description: &Description, most: usize) -> Option<Route> {
        loop {
            let avoided = self.queue.front().filter(|_| self.searches < most)?.clone();
            let is_allowed = |part: &usize| avoided.binary_search(part).is_err();
            if let Some(tried) = self.failed.iter().find(|path| path.iter().all(is_allowed)) {
                for &part in tried.iter().take(MOST_SETS.saturating_sub(self.queued.len())) {
                    let mut larger = avoided.clone();
                    larger.insert(larger.partition_point(|&other| other < part), part);
                    self.queue.extend(self.queued.insert(larger.clone()).then_some(larger));
                }
            } else if let Some(route) = self.search(description, &avoided) {
                return Some(route);
            }
            self.queue.pop_front();
        }
    }

    pub(super) fn fail(&mut self, description: &Description, route: &Route) {
        self.blame.share_out(&description.network, route);
        self.failed.push(self.parts(description, route));
    }

    /// What sets name to keep paths off a route.
    fn parts(&self, description: &Description, route: &Route) -> Vec<usize> {
        let parts = route.iter().map(|&arc| self.part(description, arc as usize));
        parts.skip(usize::from(self.round.is_multiple_of(2))).collect()
    }

    fn part(&self, description: &Description, arc: usize) -> usize {
        if self.round.is_multiple_of(2) { description.network.tail(arc) } else { arc }
    }

    fn search(&mut self, description: &Description, avoided: &[usize]) -> Option<Route> {
        self.searches += 1;
        let source = description.sessions[self.session][0].0;
        let time = |arc: usize| {
            let is_avoided = avoided.binary_search(&self.part(description, arc)).is_ok();
            (!is_avoided).then(|| crossing(description, arc))
        };
        let ways = || description.ways_from(source, time);
        match avoided {
            [] => self.route(description, self.first.0[self.session].get_or_init(ways)),
            _ => self.route(description, &ways()),
        }
    }

    /// A path that has not failed in this round. Each further draw strays further.
    fn draw(&mut self, description: &Description) -> Option<Route> {
        let (network, source) = (&description.network, description.sessions[self.session][0].0);
        (0..MOST_DRAWS).find_map(|draw| {
            self.searches += 1;
            let index = (self.round as u64) << 32 | self.searches as u64;
            let mut stream = Stream::new(description.seed ^ self.sink as u64, "paths", index);
            let stretch = |_| libm::exp2(stream.unit() * (1.0 + draw as f64 / 2.0));
            let stretches: Vec<f64> = (0..network.arc_count()).map(stretch).collect();
            let cost = |arc: usize| {
                Some(crossing(description, arc) * self.blame.of(network, arc) * stretches[arc])
            };
            let route = self.route(description, &description.ways_from(source, cost))?;
            (!self.failed.contains(&self.parts(description, &route))).then_some(route)
        })
    }

    fn route(&self, description: &Description, ways: &Ways) -> Option<Route> {
        let (mut route, mut node) = (Route::new(), self.sink);
        while node != description.sessions[self.session][0].0 {
            let arc = ways[node]?.1;
            route.push(arc as u32);
            node = description.network.tail(arc);
        }
        route.reverse();
        Some(route)
    }
}

/// The seconds in which a generation gets across an arc.
fn crossing(description: &Description, arc: usize) -> f64 {
    let link = description.network.link(arc);
    let bytes = description.layout.ip_bytes() * description.generation_size();
    let once = SimDuration::on_wire(bytes, description.rate_bps(arc))
        + SimDuration::from_nanos(link.delay_ns);
    once.as_secs_f64() / (1.0 - link.loss)
}
