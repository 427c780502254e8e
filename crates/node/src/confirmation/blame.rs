//! How much a sink suspects each relay and link, from the paths that have failed.

use std::collections::BTreeMap;

use morpho_topology::Network;

use crate::wire::Route;

/// What a relay and a link start with.
const RELAY: f64 = 1.0;
const LINK: f64 = 0.1;

#[derive(Default)]
pub(super) struct Blame {
    relays: BTreeMap<usize, f64>,
    links: BTreeMap<usize, f64>,
}

impl Blame {
    /// That of an arc and the node which sends on it.
    pub(super) fn of(&self, network: &Network, arc: usize) -> f64 {
        self.relays.get(&network.tail(arc)).unwrap_or(&RELAY)
            + self.links.get(&arc).unwrap_or(&LINK)
    }

    /// Adds one for each hop of a failed path, shared in proportion to what each part has already.
    /// A part that is in many failures thus takes the blame off those that were merely beside it.
    pub(super) fn share_out(&mut self, network: &Network, route: &Route) {
        let arcs = || route.iter().map(|&arc| arc as usize);
        let growth =
            1.0 + route.len() as f64 / arcs().map(|arc| self.of(network, arc)).sum::<f64>();
        for (hop, arc) in arcs().enumerate() {
            *self.links.entry(arc).or_insert(LINK) *= growth;
            if hop > 0 {
                *self.relays.entry(network.tail(arc)).or_insert(RELAY) *= growth;
            }
        }
    }
}
