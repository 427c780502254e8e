//! Checks that all nodes can reach each other, and sets the time after which they ask for repairs.

use std::collections::BTreeSet;
use std::sync::Arc;

use morpho_coding::Stream;

use super::forwarder::{Broadcast, Shared};
use super::repair::Patience;
use super::tree::Tree;
use crate::strategy::interface::{Forwarder, ForwarderFactory, Outline, unprepared};
use crate::strategy::plan::{Prices, longest_silence};
use crate::{Description, Refusal, SimDuration, Transport};

struct Factory {
    tree: Arc<dyn Tree>,
    shared: Option<Arc<Shared>>,
}

pub(super) fn start(
    outline: &Outline,
    name: &str,
    tree: impl Tree + 'static,
) -> Result<Box<dyn ForwarderFactory>, Refusal> {
    let (network, nodes) = (outline.network, outline.network.nodes.len());
    outline.needs_checked_slots(name, "reed-solomon")?;
    let is_joined = || {
        let arcs = network.data_arcs().map(|arc| (network.tail(arc), network.head(arc)));
        // Nothing is sent to a source that is the only one.
        let needed = arcs.filter(|&(_, head)| network.sources != [head]);
        needed.collect::<BTreeSet<_>>().len()
            == (nodes - 1) * (nodes - usize::from(network.sources.len() == 1))
    };
    outline.require(
        network.is_complete() || is_joined(),
        || format!("`{name}` needs a link between every two nodes"),
        "use the topology `overlay` with peers = \"all\", or the strategy `gossip` on this graph",
    )?;
    Ok(Box::new(Factory { tree: Arc::new(tree), shared: None }))
}

impl ForwarderFactory for Factory {
    fn build(&self, _: usize) -> Box<dyn Forwarder> {
        self.shared.clone().map_or_else(unprepared, |shared| Box::new(Broadcast::new(shared)))
    }

    fn prepare(&mut self, description: &Description) -> Result<(), Refusal> {
        self.shared = Some(Arc::new(Shared {
            tree: self.tree.clone(),
            key: Stream::new(description.seed, "trees", 0).word(),
            patience: Patience::new(description),
        }));
        Ok(())
    }

    fn transport(&self) -> Option<Transport> {
        Some(Transport::Datagram)
    }

    fn slots(&self, outline: &Outline) -> usize {
        outline.with_parity()
    }

    fn stall_time(&self, description: &Description) -> SimDuration {
        description.longest_stall()
            + longest_silence(description, &Prices::new(description))
            + Patience::new(description).longest() * 8
    }
}
