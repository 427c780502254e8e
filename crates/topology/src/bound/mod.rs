//! Upper bounds on a multicast's rate, from links, uplinks, downlinks and CPUs.
//!
//! Each of three arguments gives a true bound, and the least is kept: the min-cuts, the sum of all
//! uplinks, and prices on the resources.

mod ascent;
mod complete;
mod cuts;
mod prices;
mod resources;
mod steiner;

use self::resources::Resources;
pub use self::resources::{CpuCost, Multicast};

impl Multicast<'_> {
    /// A rate in wire bits per second that the sources together cannot pass, if each must get an
    /// equal share to every sink. It is 0 if one of them has no path to a sink.
    ///
    /// ```
    /// use morpho_topology::{Link, Multicast, Network, generate};
    ///
    /// let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
    /// let mut multicast = Multicast::new(&network);
    /// assert_eq!(multicast.bound(), 20e6);
    /// multicast.codes = false;
    /// assert!((15e6..15.1e6).contains(&multicast.bound()));
    /// # Ok::<(), morpho_topology::Error>(())
    /// ```
    ///
    /// # Panics
    /// If a list has been given another length, or a sink is not a node.
    pub fn bound(&self) -> f64 {
        if self.network.is_complete() && !self.sinks.is_empty() {
            return complete::bound(self);
        }
        let resources = Resources::new(self);
        if self.sinks.is_empty()
            || !self.network.sources.iter().all(|&s| resources.reaches_sinks(s))
        {
            return 0.0;
        }
        let all_out: f64 = (0..self.network.nodes.len()).map(|node| resources.most_out(node)).sum();
        let bound = cuts::bound(&resources).min(all_out / self.sinks.len() as f64);
        // Coding reaches the min-cut unless arcs compete for something.
        let needs_trees = !self.codes && self.sinks.len() > 1;
        if bound > 0.0 && (needs_trees || resources.are_shared(bound)) {
            return prices::tighten(&resources, bound);
        }
        bound
    }

    /// The bound from min-cuts alone, in a network whose every source reaches every sink.
    pub(crate) fn cut_bound(&self) -> f64 {
        cuts::bound(&Resources::new(self))
    }
}
