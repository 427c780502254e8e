//! The meshes that form before the transfer, in no simulated time.
//!
//! Nodes subscribe first and then connect, each to about D peers in a heartbeat. Were all peers
//! there at once, nodes would graft past each other and leave larger meshes than libp2p's.

use std::collections::BTreeSet;

use morpho_coding::Stream;

use super::mesh::{accepts_graft, has_dialled};
use super::settings::{Flavour, Gossipsub};
use crate::Description;

/// Heartbeats after the last connection.
const SETTLING: usize = 8;

struct Forming<'a> {
    description: &'a Description,
    settings: &'a Gossipsub,
    stream: Stream,
    /// By node, its arcs to its mesh.
    meshes: Vec<BTreeSet<usize>>,
    /// By node, its arcs to the peers that it may graft: connected, and not backed off.
    free: Vec<BTreeSet<usize>>,
}

impl Forming<'_> {
    /// An arc and its reverse, each with the node that it leaves.
    fn ends(&self, arc: usize) -> [(usize, usize); 2] {
        [arc, arc ^ 1].map(|arc| (self.description.network.tail(arc), arc))
    }

    fn connect(&mut self, arc: usize) {
        let ends = self.ends(arc);
        ends.into_iter().for_each(|(node, arc)| _ = self.free[node].insert(arc));
        // Rust does not wait for the heartbeat.
        let is_short = |end: &(usize, usize)| self.meshes[end.0].len() < self.settings.mesh_low;
        if self.settings.flavour == Flavour::Rust
            && let Some((_, arc)) = ends.into_iter().find(is_short)
        {
            self.graft(arc);
        }
    }

    fn graft(&mut self, arc: usize) {
        let ends @ [_, (peer, back)] = self.ends(arc);
        let is_accepted = accepts_graft(self.settings, self.meshes[peer].len(), has_dialled(back));
        for (node, arc) in ends {
            self.free[node].remove(&arc);
            self.meshes[node].extend(is_accepted.then_some(arc));
        }
    }

    fn beat(&mut self, node: usize) {
        let (size, settings) = (self.meshes[node].len(), self.settings);
        if size < settings.mesh_low {
            let mut arcs = Vec::from_iter(self.free[node].iter().copied());
            self.stream.shuffle(&mut arcs);
            arcs.into_iter().take(settings.mesh - size).for_each(|arc| self.graft(arc));
        } else if size > settings.mesh_high {
            let mut arcs = Vec::from_iter(self.meshes[node].iter().copied());
            self.stream.shuffle(&mut arcs);
            for arc in arcs.split_off(settings.mesh) {
                self.ends(arc)
                    .into_iter()
                    .for_each(|(node, arc)| _ = self.meshes[node].remove(&arc));
            }
        }
    }
}

/// By node, the ports of its mesh.
pub(super) fn meshes(description: &Description, settings: &Gossipsub) -> Vec<Vec<usize>> {
    let (nodes, mut stream) =
        (description.network.nodes.len(), Stream::new(description.seed, "mesh", 0));
    let arcs =
        |node| (0..description.port_count(node)).filter_map(move |it| description.arc(node, it));
    let mut dials: Vec<usize> = (0..nodes).flat_map(arcs).filter(|&arc| has_dialled(arc)).collect();
    let mut order: Vec<usize> = (0..nodes).collect();
    stream.shuffle(&mut dials);
    stream.shuffle(&mut order);

    let none = vec![BTreeSet::new(); nodes];
    let mut forming = Forming { description, settings, stream, meshes: none.clone(), free: none };
    let per_heartbeat = nodes.saturating_mul(settings.mesh.max(1)).div_ceil(2);
    for dials in dials.chunks(per_heartbeat).chain([&[][..]; SETTLING]) {
        dials.iter().for_each(|&arc| forming.connect(arc));
        order.iter().for_each(|&node| forming.beat(node));
    }
    let ports = |(node, arcs): (usize, BTreeSet<usize>)| {
        arcs.into_iter().filter_map(|arc| description.port(node, arc)).collect()
    };
    forming.meshes.into_iter().enumerate().map(ports).collect()
}
