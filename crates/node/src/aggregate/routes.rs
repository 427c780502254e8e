//! The way that each message takes: a tree of quickest paths, which never changes.

use std::collections::{BTreeMap, BTreeSet};

use super::setup::{Aggregation, AnyScheme};
use crate::{Description, Refusal, SimDuration, Subject};

/// By node, the ports on which it passes on what comes from a gateway or, under `None`, results.
type Ports = Vec<BTreeMap<Option<usize>, Vec<usize>>>;

pub(crate) struct Routes {
    /// `None` if the readings go to the sinks.
    pub(super) evaluator: Option<usize>,
    ports: Ports,
    /// By position, whether a sink can get all that it needs.
    pub(crate) reachable: Vec<bool>,
}

/// The quickest ways from one node.
struct Tree<'a> {
    description: &'a Description,
    root: usize,
    /// By node, the arc by which its way ends. A complete network has none: its ways are direct.
    arcs: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    /// Quickest for a message of so many bytes, with its repairs.
    fn new(description: &'a Description, root: usize, bytes: usize) -> Self {
        let time = |arc| {
            let link = description.network.link(arc);
            let once = SimDuration::on_wire(bytes, description.rate_bps(arc))
                + SimDuration::from_nanos(link.delay_ns);
            Some(once.as_secs_f64() / (1.0 - link.loss))
        };
        let arcs = match description.network.is_complete() {
            true => Vec::new(),
            false => description.ways_from(root, time).iter().map(|way| Some((*way)?.1)).collect(),
        };
        Self { description, root, arcs }
    }

    fn reaches(&self, node: usize) -> bool {
        self.arcs.get(node).is_none_or(Option::is_some)
    }

    /// The arcs of the way to a node, from the last to the first.
    fn way_to(&self, mut node: usize) -> impl Iterator<Item = usize> {
        let network = &self.description.network;
        std::iter::from_fn(move || {
            let direct = || Some(network.arc_between(self.root, node));
            let arc = (node != self.root)
                .then(|| self.arcs.get(node).map_or_else(direct, |&arc| arc))??;
            node = network.tail(arc);
            Some(arc)
        })
    }

    fn add_to(&self, ports: &mut Ports, from: Option<usize>, ends: &[usize]) {
        let mut taken = BTreeSet::new();
        for &end in ends {
            for arc in self.way_to(end).take_while(|&arc| taken.insert(arc)) {
                let node = self.description.network.tail(arc);
                ports[node].entry(from).or_default().extend(self.description.port(node, arc));
            }
        }
    }
}

impl Routes {
    pub(crate) fn new(setup: &Aggregation, description: &Description) -> Result<Self, Refusal> {
        let (network, layout) = (&description.network, &description.layout);
        let gateways =
            || network.sources.iter().map(|&node| Tree::new(description, node, layout.ip_bytes()));
        let evaluator = match setup.scheme {
            AnyScheme::Packets(_) => None,
            _ => Some(setup.at.unwrap_or_else(|| usual_evaluator(description, gateways()))),
        };
        let refuse = |from: usize, to: &str| {
            let cause = format!("there is no path from `{}` to {to}", network.nodes[from].id);
            let fix = "evaluate at a node that every source reaches, and that reaches the sinks";
            Err(Refusal::new(Subject::Evaluator, cause, fix))
        };

        let mut ports = vec![BTreeMap::new(); network.nodes.len()];
        let mut reachable = vec![true; network.sinks.len()];
        let mut to_sinks = |tree: &Tree, ports: &mut Ports, from| {
            tree.add_to(ports, from, &network.sinks);
            reachable
                .iter_mut()
                .zip(&network.sinks)
                .for_each(|(all, &sink)| *all &= tree.reaches(sink));
        };
        for (gateway, tree) in gateways().enumerate() {
            match evaluator {
                None => to_sinks(&tree, &mut ports, Some(gateway)),
                Some(at) if tree.reaches(at) => tree.add_to(&mut ports, Some(gateway), &[at]),
                Some(at) => return refuse(tree.root, &format!("`{}`", network.nodes[at].id)),
            }
        }
        if let Some(at) = evaluator {
            to_sinks(&Tree::new(description, at, layout.mtu), &mut ports, None);
            if !reachable.contains(&true) {
                return refuse(at, "any sink");
            }
        }
        Ok(Self { evaluator, ports, reachable })
    }

    pub(super) fn ports(&self, node: usize, gateway: Option<usize>) -> &[usize] {
        self.ports[node].get(&gateway).map_or(&[], Vec::as_slice)
    }

    pub(super) fn sends(&self, node: usize) -> bool {
        !self.ports[node].is_empty()
    }
}

/// The first node after the first gateway, on its way to a sink, that all gateways reach. That
/// gateway evaluates for itself if there is none, or if some sink would be cut off.
fn usual_evaluator<'a>(
    description: &'a Description,
    mut gateways: impl Iterator<Item = Tree<'a>>,
) -> usize {
    let network = &description.network;
    let Some(first) = gateways.next() else { return network.sources[0] };
    let sinks = || network.sinks.iter().copied().filter(|&sink| first.reaches(sink));
    let way = sinks().take(1).flat_map(|sink| first.way_to(sink));
    let mut nodes = Vec::from_iter(way.map(|arc| network.head(arc)));
    gateways.for_each(|tree| nodes.retain(|&node| tree.reaches(node)));
    let serves_all = |&node: &usize| {
        let tree = Tree::new(description, node, 0);
        sinks().all(|sink| tree.reaches(sink))
    };
    nodes.pop().filter(serves_all).unwrap_or(first.root)
}
