//! What a sink can expect of one path, by the description of its links.

use super::inquiry::{LAYER_BYTES, MOST_QUESTION_BYTES};
use crate::wire::Route;
use crate::{Description, SimDuration};

/// What an inquiry allows any link for its queue.
const LEAST_HOP_TIME: SimDuration = SimDuration::from_nanos(5_000_000);

pub(super) struct Path {
    pub(super) route: Route,
    /// With the repairs that its losses take.
    pub(super) round_trip: SimDuration,
    pub(super) rate_bps: u64,
    /// Ample for an inquiry to cross any of its links, and for the report to come back.
    pub(super) hop_time: SimDuration,
}

impl Path {
    pub(super) fn new(description: &Description, route: Route) -> Self {
        let (mut round_trip, mut longest) = (SimDuration::ZERO, SimDuration::ZERO);
        let mut rate_bps = u64::MAX;
        for arc in route.iter().map(|&arc| arc as usize) {
            let (link, rate) = (description.network.link(arc), description.rate_bps(arc));
            let delay = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
            let kept = 1.0 - link.loss;
            let repairs = 2.0 * link.loss * link.loss_burst.unwrap_or(1.0) / (kept * kept);
            let once = (delay + SimDuration::on_wire(description.layout.mtu, rate)) * 2;
            round_trip += once.scaled(1.0 + repairs);
            longest = longest.max(once.scaled(1.0 + repairs));
            rate_bps = rate_bps.min((rate as f64 * kept) as u64);
        }
        let bytes = MOST_QUESTION_BYTES + LAYER_BYTES * route.len();
        let hop_time = LEAST_HOP_TIME + longest * 2 + SimDuration::on_wire(bytes, rate_bps);
        Self { route, round_trip, rate_bps, hop_time }
    }
}
