//! The meshes that some heartbeats before the transfer leave. They take no simulated time.

use std::collections::BTreeSet;

use morpho_coding::Stream;

use super::mesh::{accepts_graft, has_dialled};
use super::settings::Gossipsub;
use crate::Description;

const HEARTBEATS: usize = 8;

/// By node, the ports of its mesh.
pub(super) fn meshes(description: &Description, settings: &Gossipsub) -> Vec<Vec<usize>> {
    let (network, mut stream) = (&description.network, Stream::new(description.seed, "mesh", 0));
    // By node, its arcs to its mesh.
    let mut meshes = vec![BTreeSet::new(); network.nodes.len()];
    // The edges on which a graft was refused or a peer pruned.
    let mut backed_off = BTreeSet::new();
    let mut order: Vec<usize> = (0..meshes.len()).collect();
    stream.shuffle(&mut order);
    for &node in order.iter().cycle().take(HEARTBEATS * order.len()) {
        let size = meshes[node].len();
        if size < settings.mesh_low {
            let arcs =
                (0..description.port_count(node)).filter_map(|port| description.arc(node, port));
            let is_free =
                |arc: &usize| !meshes[node].contains(arc) && !backed_off.contains(&(arc / 2));
            let mut arcs: Vec<usize> = arcs.filter(is_free).collect();
            stream.shuffle(&mut arcs);
            for arc in arcs.into_iter().take(settings.mesh - size) {
                let peer = network.head(arc);
                if accepts_graft(settings, meshes[peer].len(), has_dialled(arc ^ 1)) {
                    meshes[node].insert(arc);
                    meshes[peer].insert(arc ^ 1);
                } else {
                    backed_off.insert(arc / 2);
                }
            }
        } else if size > settings.mesh_high {
            let mut arcs: Vec<usize> = meshes[node].iter().copied().collect();
            stream.shuffle(&mut arcs);
            for arc in arcs.split_off(settings.mesh) {
                meshes[node].remove(&arc);
                meshes[network.head(arc)].remove(&(arc ^ 1));
                backed_off.insert(arc / 2);
            }
        }
    }
    let ports = |(node, arcs): (usize, BTreeSet<usize>)| {
        arcs.into_iter().filter_map(|arc| description.port(node, arc)).collect()
    };
    meshes.into_iter().enumerate().map(ports).collect()
}
