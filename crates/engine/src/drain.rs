//! How long copies keep coming after the last sink has decoded.
//!
//! A run then goes on, counting only what sinks receive. Floods and liars never stop, so it follows
//! only the data that honest nodes send to the sinks that it waited for.

use std::sync::Arc;

use morpho_node::{SimDuration, SimTime};
use morpho_topology::{Link, Network};

/// A node may owe a copy to each of a dozen peers, and each takes at most as long as the transfer.
const MOST_TRANSFER_TIMES: usize = 16;
/// A sender that waits for an ack, or repairs a loss, is silent for a round trip or two.
const QUIET_ROUND_TRIPS: usize = 2;

/// A node's part in the data that counts.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub(crate) is_honest: bool,
    pub(crate) is_awaited: bool,
}

/// One node's latest dealings with that data.
#[derive(Default)]
pub(crate) struct Activity {
    /// By node. Empty for a driver that does not drain.
    standings: Arc<[Standing]>,
    last: SimTime,
    longest_job: SimDuration,
}

impl Activity {
    pub(crate) fn new(standings: Arc<[Standing]>) -> Self {
        Self { standings, ..Self::default() }
    }

    /// Notes that data from one node to another is on its way, or is dealt with, at this time.
    #[inline]
    pub(crate) fn data(&mut self, from: usize, to: usize, at: SimTime) {
        if self.standings.get(from).is_some_and(|from| from.is_honest)
            && self.standings[to].is_awaited
        {
            self.last = self.last.max(at);
        }
    }

    pub(crate) fn job(&mut self, time: SimDuration) {
        self.longest_job = self.longest_job.max(time);
    }

    /// Until when more may follow: data is checked in one job, and sent on after another.
    pub(crate) fn until(&self) -> SimTime {
        self.last + self.longest_job * 2
    }
}

/// When to stop.
pub(crate) struct Drain {
    quiet: SimDuration,
    latest: SimTime,
}

impl Drain {
    /// For a run whose last block took from `began` to `ended`.
    pub(crate) fn new(network: &Network, began: SimTime, ended: SimTime) -> Self {
        let one_way = |link: &Link| {
            SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns))
                + SimDuration::on_wire(link.mtu, link.rate_bps)
        };
        // A link that is slower than the whole transfer has had no part in it.
        let longest = network.links().map(one_way).max().unwrap_or_default().min(ended - began);
        Self {
            quiet: longest * (2 * QUIET_ROUND_TRIPS),
            latest: ended + (ended - began) * MOST_TRANSFER_TIMES,
        }
    }

    /// The end, unless there is more activity than has been seen.
    pub(crate) fn end(&self, active_until: SimTime) -> SimTime {
        self.latest.min(active_until + self.quiet)
    }
}
