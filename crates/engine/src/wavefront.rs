//! An order of turns for one thread in a long network, in which hosts stay in the CPU's cache.
//!
//! Links join only nodes whose distances from the source, their *levels*, differ by at most one.
//! A host's turn in window w thus waits only for window w - 1 on the levels beside its own. Going
//! by level + w, a band of hosts has many turns before the next band has any.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use morpho_node::{SimDuration, SimTime};

/// The windows of one sweep through the levels, and so the levels of a band.
const WINDOWS: usize = 32;

pub(crate) struct Wavefront {
    levels: Vec<u32>,
    window: SimDuration,
    /// The present sweep.
    start: SimTime,
    end: SimTime,
    /// Its events as (level + window, window, node, time), and times that no longer are events.
    due: BinaryHeap<Reverse<(u32, u32, u32, SimTime)>>,
}

impl Wavefront {
    /// `None` if the network has too few levels to gain. No link is quicker than `window`.
    pub(crate) fn new(levels: &[u32], window: SimDuration) -> Option<Self> {
        let (start, end, due) = Default::default();
        let is_long = levels.iter().any(|&level| level as usize > WINDOWS);
        is_long.then(|| Self { levels: levels.to_vec(), window, start, end, due })
    }

    /// Begins a sweep, which ends by `latest`.
    pub(crate) fn begin(&mut self, start: SimTime, latest: SimTime) {
        (self.start, self.end) = (start, latest.min(start + self.window * WINDOWS));
    }

    /// Takes a host's next event, if that falls in the sweep.
    pub(crate) fn take(&mut self, node: usize, at: SimTime) -> bool {
        if at < self.end {
            let window = ((at - self.start).as_nanos() / self.window.as_nanos()) as u32;
            self.due.push(Reverse((self.levels[node] + window, window, node as u32, at)));
        }
        at < self.end
    }

    /// The sweep's next host among those whose event still `holds`, and a time before which its
    /// neighbours send nothing more.
    pub(crate) fn next(
        &mut self,
        holds: impl Fn(usize, SimTime) -> bool,
    ) -> Option<(usize, SimTime)> {
        loop {
            let Reverse((_, window, node, at)) = self.due.pop()?;
            if holds(node as usize, at) {
                return Some((node as usize, self.start + self.window * window as usize));
            }
        }
    }
}
