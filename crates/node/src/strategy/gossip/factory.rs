//! Works out gossip's windows and how long a sink waits.

use std::sync::Arc;

use super::forwarder::Gossip;
use super::mesh::{MOST_PACKETS, Mesh};
use crate::strategy::interface::{Forwarder, ForwarderFactory, Outline, unprepared};
use crate::strategy::plan::{LinkPrices, Prices, longest_silence};
use crate::{Description, Refusal, SimDuration};

struct Factory {
    fanout: usize,
    depth: usize,
    mesh: Option<Arc<Mesh>>,
    stall_time: SimDuration,
}

pub(in crate::strategy) fn start(outline: &Outline) -> Box<dyn ForwarderFactory> {
    Box::new(Factory {
        fanout: outline.gossip_fanout(),
        depth: 1,
        mesh: None,
        stall_time: SimDuration::ZERO,
    })
}

impl ForwarderFactory for Factory {
    fn build(&self, _node: usize) -> Box<dyn Forwarder> {
        self.mesh.clone().map_or_else(unprepared, |mesh| Box::new(Gossip::new(mesh)))
    }

    fn prepare(&mut self, description: &Description) -> Result<(), Refusal> {
        let (network, size) = (&description.network, description.generation_size());
        let prices = Prices::new(description);
        let link = |arc: usize| LinkPrices::new(description, arc, network.link(arc).rate_bps);
        // One hop, if the node beyond it has to ask and its neighbour is busy.
        let hop = |arc: usize| {
            let (link, packets) = (link(arc), size as f64);
            let [tail, head] =
                [network.tail(arc), network.head(arc)].map(|node| &prices.cpus[node]);
            let sending =
                link.busy[0].max(link.busy[2]).max((link.busy[1] + tail.mix) * self.fanout as f64);
            let signing =
                if network.sources.contains(&network.tail(arc)) { tail.sign } else { 0.0 };
            4.0 * link.crossing
                + link.worst_repair(packets)
                + signing
                + packets * sending
                + head.taking(packets, 1)
        };
        // Enough generations to keep a node's best link busy for several times as long as a hop.
        let gathered = prices.gathered();
        let window = |node: usize| {
            let inputs = description
                .ports(node)
                .iter()
                .map(|arc| arc ^ 1)
                .filter(|&arc| description.delivers(arc));
            let fill = |arc| {
                link(arc).crossing / (link(arc).busy.into_iter().fold(0.0, f64::max) * size as f64)
            };
            let window = (16.0 * inputs.map(fill).fold(0.0, f64::max)) as usize;
            window.saturating_add(8 + 2 * gathered / size).min((MOST_PACKETS / size).max(4)) as u32
        };
        let reached = |&source: &usize| {
            description.ways_from(source, |_| Some(0.0)).iter().map(Option::is_some).collect()
        };
        let patience = SimDuration::from_secs(2.0 * description.farthest(hop));
        (self.depth, self.stall_time) =
            (description.depth(), patience * 8 + longest_silence(description, &prices));
        self.mesh = Some(Arc::new(Mesh {
            fanout: self.fanout,
            windows: (0..network.nodes.len()).map(window).collect(),
            reached: network.sources.iter().map(reached).collect(),
            patience: patience.max(SimDuration::from_nanos(1000)),
            rescue_window: network.sinks.iter().map(|&sink| window(sink)).max().unwrap_or(1),
            prices,
        }));
        Ok(())
    }

    fn slots(&self, outline: &Outline) -> usize {
        outline.generation_size.saturating_mul(self.fanout)
    }

    fn most_hops(&self, _: &Outline) -> usize {
        // Gossip strays from the shortest paths.
        2 * self.depth + 2
    }

    fn stall_time(&self, _: &Description) -> SimDuration {
        self.stall_time
    }
}
