//! The paths that a sink tries in turn, until one is honest.
//!
//! It takes the shortest path over the links that no inquiry has named. Each failure bars a link
//! that ends at an attacker, so an honest path is found within as many tries as attackers have
//! links. An outage or bad luck can bar an honest link too: when no path is left, a new *round*
//! begins with all of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use crate::wire::Route;
use crate::{Description, SimDuration};

/// By how many times its length a way through a relay counts as longer: for each end of a barred
/// link, and for each relay of a path whose fault was not found.
const NAMED: f64 = 8.0;
const UNEXPLAINED: f64 = 1.0;
/// A round ends after so many failures of that second kind.
const MOST_UNEXPLAINED: usize = 16;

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
    /// Links, each of which has two arcs.
    barred: BTreeSet<usize>,
    unexplained: usize,
    /// By node. It outlasts a round.
    suspicion: BTreeMap<usize, f64>,
}

impl Paths {
    pub(super) fn new(first: Arc<FirstWays>, session: usize, sink: usize) -> Self {
        let (barred, suspicion) = Default::default();
        Self { first, session, sink, barred, unexplained: 0, suspicion }
    }

    pub(super) fn begin_round(&mut self) {
        (self.barred, self.unexplained) = (BTreeSet::new(), 0);
    }

    /// Whether any path has been tried in this round.
    pub(super) fn has_failures(&self) -> bool {
        self.barred.len() + self.unexplained > 0
    }

    /// Notes that a path has failed, and at which arc if that is known.
    pub(super) fn fail(&mut self, description: &Description, route: &Route, at: Option<usize>) {
        let mut suspect = |arc: usize, weight: f64| {
            *self.suspicion.entry(description.network.tail(arc)).or_default() += weight;
        };
        if let Some(arc) = at {
            [arc, arc ^ 1].into_iter().for_each(|arc| suspect(arc, NAMED));
            self.barred.insert(arc / 2);
        } else {
            route.iter().for_each(|&arc| suspect(arc as usize, UNEXPLAINED));
            self.unexplained += 1;
        }
    }

    /// The path to try now; `None` if the round is over.
    pub(super) fn next(&self, description: &Description) -> Option<Route> {
        let (network, source) = (&description.network, description.sessions[self.session][0].0);
        let time = |arc: usize| {
            let relay = Some(network.tail(arc)).filter(|&node| node != source);
            let suspicion = relay.and_then(|relay| self.suspicion.get(&relay)).unwrap_or(&0.0);
            let is_open = !self.barred.contains(&(arc / 2));
            is_open.then(|| crossing(description, arc) * (1.0 + suspicion))
        };
        let search = || description.ways_from(source, time);
        let ways = match self.unexplained {
            MOST_UNEXPLAINED.. => return None,
            _ if self.suspicion.is_empty() => self.first.0[self.session].get_or_init(search),
            _ => &search(),
        };
        let (mut route, mut node) = (Route::new(), self.sink);
        while node != source {
            let arc = ways[node]?.1;
            route.push(arc as u32);
            node = network.tail(arc);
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
