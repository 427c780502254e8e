//! The paths that a sink tries in turn, until one is honest.
//!
//! It takes the shortest path that avoids a set, at first the empty one. If that path fails, one of
//! its relays is to blame, so the set with each of them added is tried later. Some set thus comes to
//! hold only attackers, and any honest path is enough. A link can fail too, and loss can fail a good
//! path: when the sets run out, a new *round* begins, with sets of links and of relays by turns.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, OnceLock};

use morpho_coding::Stream;

use crate::wire::Route;
use crate::{Description, SimDuration};

/// A round ends early after so many sets, or when its searches have looked at so many arcs.
const MOST_SETS: usize = 1 << 14;
const MOST_ARCS: usize = 1 << 22;
const LEAST_SEARCHES: usize = 64;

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
}

impl Paths {
    pub(super) fn new(first: Arc<FirstWays>, session: usize, sink: usize) -> Self {
        let (queue, queued, failed) = ([Vec::new()].into(), BTreeSet::new(), Vec::new());
        Self { first, session, sink, round: 0, queue, queued, failed, searches: 0 }
    }

    pub(super) fn begin_round(&mut self) {
        let fresh = Self::new(self.first.clone(), self.session, self.sink);
        *self = Self { round: self.round + 1, ..fresh };
    }

    /// Whether any path has been tried in this round.
    pub(super) fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    /// The path to try now; `None` if the round is over.
    pub(super) fn next(&mut self, description: &Description) -> Option<Route> {
        let most = (MOST_ARCS / description.network.arc_count().max(1)).max(LEAST_SEARCHES);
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
        let parts = route.iter().map(|&arc| self.part(description, arc as usize));
        let parts = parts.skip(usize::from(self.round.is_multiple_of(2))).collect();
        self.failed.push(parts);
    }

    /// What a set names to keep paths off an arc.
    fn part(&self, description: &Description, arc: usize) -> usize {
        if self.round.is_multiple_of(2) { description.network.tail(arc) } else { arc }
    }

    fn search(&mut self, description: &Description, avoided: &[usize]) -> Option<Route> {
        self.searches += 1;
        let source = description.sessions[self.session][0].0;
        let time = |arc: usize| {
            let is_avoided = avoided.binary_search(&self.part(description, arc)).is_ok();
            (!is_avoided).then(|| crossing(description, arc) * self.stretch(description, arc))
        };
        let own;
        let ways = if avoided.is_empty() && self.round < 2 {
            self.first.0[self.session].get_or_init(|| description.ways_from(source, time))
        } else {
            own = description.ways_from(source, time);
            &own
        };
        let (mut route, mut node) = (Route::new(), self.sink);
        while node != source {
            let arc = ways[node]?.1;
            route.push(arc as u32);
            node = description.network.tail(arc);
        }
        route.reverse();
        Some(route)
    }

    /// Later rounds stretch links at random, so that one cut short does not repeat the last.
    fn stretch(&self, description: &Description, arc: usize) -> f64 {
        if self.round < 2 {
            return 1.0;
        }
        let index = (self.round as u64) << 32 | arc as u64;
        let draw = Stream::new(description.seed ^ self.sink as u64, "paths", index).below(1 << 10);
        libm::exp2(draw as f64 / 256.0)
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
