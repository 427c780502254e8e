//! A node's outgoing links: one for each port or, in a complete network, those in use.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_node::{Kind, Protocol, SimTime};
use morpho_topology::Network;

use crate::link::{Chance, LinkDrop, Medium, OneWay, Passage, Shared, Transmitter};
use crate::outage::Outages;

/// Fewer links than this are not searched for idle ones.
const FEWEST_SWEPT: usize = 16;

pub(crate) struct Outgoing {
    links: Links,
    uplink: Option<Shared>,
}

enum Links {
    Stored(Vec<Port>),
    OnDemand(Box<OnDemand>),
}

struct Port {
    link: OneWay,
    to: usize,
    /// The port by which its packets enter that node.
    their_port: usize,
}

/// Links that exist only while packets are on them. They draw from the node's own streams, so a
/// burst of losses runs over its packets to all peers, as on a bad access link.
struct OnDemand {
    node: usize,
    chance: Chance,
    outages: Arc<Outages>,
    by_peer: BTreeMap<usize, Transmitter>,
    /// When all are idle.
    last_arrival: SimTime,
    /// The number of links at which the idle ones are next dropped.
    sweep_at: usize,
}

impl Outgoing {
    pub(crate) fn new(protocol: &Protocol, node: usize, outages: &Arc<Outages>) -> Self {
        let (network, seed) = (protocol.network(), protocol.settings().seed);
        let port = |&arc: &usize| Port {
            link: OneWay::new(*network.link(arc), seed, arc, outages.of(network, arc)),
            to: network.head(arc),
            their_port: protocol
                .ports(network.head(arc))
                .partition_point(|&theirs| theirs < arc ^ 1),
        };
        let links = match network.is_complete() {
            true => Links::OnDemand(Box::new(OnDemand::new(network, node, seed, outages.clone()))),
            false => Links::Stored(protocol.ports(node).iter().map(port).collect()),
        };
        let shared = |rate_bps| Shared { rate_bps, free_at: SimTime::ZERO };
        Self { links, uplink: network.nodes[node].uplink_bps.map(shared) }
    }

    /// The node that a port leads to, and the port by which packets enter it.
    #[inline]
    pub(crate) fn far_end(&self, port: usize) -> (usize, usize) {
        match &self.links {
            Links::Stored(ports) => (ports[port].to, ports[port].their_port),
            Links::OnDemand(links) => (port, links.node),
        }
    }

    /// Sends an IP packet of `bytes` bytes, or fails if there is no room in its link's queue.
    #[inline]
    pub(crate) fn send(
        &mut self,
        network: &Network,
        now: SimTime,
        port: usize,
        bytes: usize,
        kind: Kind,
    ) -> Result<Passage, LinkDrop> {
        let uplink = self.uplink.as_mut();
        match &mut self.links {
            Links::Stored(ports) => ports[port].link.send(now, bytes, kind, uplink),
            Links::OnDemand(links) => {
                let arc = network.arc_between(links.node, port);
                let (link, outages) = (network.link(arc), &links.outages.of(network, arc));
                let medium = Medium { link, chance: &mut links.chance, outages };
                let transmitter = links.by_peer.entry(port).or_default();
                let passage = transmitter.send(medium, now, bytes, kind, uplink);
                links.last_arrival = links.last_arrival.max(transmitter.last_arrival);
                passage
            }
        }
    }

    /// Frees links on which nothing is left. That changes nothing that happens later.
    pub(crate) fn drop_idle(&mut self, now: SimTime) {
        if let Links::OnDemand(links) = &mut self.links
            && (links.last_arrival <= now || links.by_peer.len() >= links.sweep_at)
        {
            links.by_peer.retain(|_, link| link.last_arrival > now);
            links.sweep_at = FEWEST_SWEPT.max(2 * links.by_peer.len());
        }
    }
}

impl OnDemand {
    fn new(network: &Network, node: usize, seed: u64, outages: Arc<Outages>) -> Self {
        Self {
            node,
            chance: Chance::new(network.link(0), seed, node),
            outages,
            by_peer: BTreeMap::new(),
            last_arrival: SimTime::ZERO,
            sweep_at: FEWEST_SWEPT,
        }
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Stream;
    use morpho_topology::{Link, Regions, generate};

    use super::*;

    const NODES: usize = 3000;

    fn complete(change: fn(&mut Link)) -> (Network, Outgoing) {
        let mut link = Link::default();
        change(&mut link);
        let graph = generate::overlay(NODES, None, &Regions::world(), 1).unwrap();
        let network = Network::from_graph(&graph, &link).unwrap();
        let links = OnDemand::new(&network, 0, 1, Arc::new(Outages::new(&[])));
        (network, Outgoing { links: Links::OnDemand(Box::new(links)), uplink: None })
    }

    fn held(outgoing: &Outgoing) -> usize {
        match &outgoing.links {
            Links::OnDemand(links) => links.by_peer.len(),
            Links::Stored(ports) => ports.len(),
        }
    }

    #[test]
    fn links_that_are_dropped_when_idle_act_like_links_that_are_kept() {
        let jittery =
            |link: &mut Link| (link.jitter_ns, link.loss, link.queue) = (9_000_000, 0.1, 2);
        let ((network, mut dropping), (_, mut keeping)) = (complete(jittery), complete(jittery));
        let (mut stream, mut now) = (Stream::new(1, "test", 0), 0);
        for _ in 0..5000 {
            now += stream.below(8_000_000);
            let (now, peer) = (SimTime::from_nanos(now), 1 + stream.below(400) as usize);
            dropping.drop_idle(now);
            for _ in 0..=stream.below(4) {
                let [one, other] = [&mut dropping, &mut keeping].map(|links| {
                    links.send(&network, now, peer, 1500, Kind::Data).and_then(|sent| sent.arrival)
                });
                assert_eq!(one, other);
            }
        }
        assert!(held(&dropping) < 100 && held(&keeping) == 400);
    }

    #[test]
    fn first_packets_on_new_links_are_lost_independently() {
        let (network, mut outgoing) = complete(|link| link.loss = 0.3);
        let mut round = |second: u64| {
            let now = SimTime::from_nanos(second * 1_000_000_000);
            outgoing.drop_idle(now);
            assert_eq!(held(&outgoing), 0);
            let mut send = |peer| outgoing.send(&network, now, peer, 1500, Kind::Data).unwrap();
            Vec::from_iter((1..NODES).map(|peer| send(peer).arrival.is_err()))
        };
        let (first, second) = (round(0), round(1));
        let share = |count: usize| count as f64 / first.len() as f64;
        let once = share(first.iter().filter(|&&lost| lost).count());
        let twice = share(first.iter().zip(&second).filter(|(a, b)| **a && **b).count());
        assert!((once - 0.3).abs() < 0.03 && (twice - 0.09).abs() < 0.02, "{once} {twice}");
    }
}
