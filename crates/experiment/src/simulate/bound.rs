//! What the network and the CPUs allow, once attackers and failed parts are taken out.

use std::collections::BTreeSet;

use super::setup;
use crate::prepare::{Attacker, Prepared, Target};
use crate::result::RunResult;

pub(super) struct Bound {
    /// File bits per second, from all sources together.
    pub(super) goodput_bps: f64,
    /// By node, the least share of a second of its CPU that taking in a packet needs.
    pub(super) receive_s: Vec<f64>,
}

impl Bound {
    /// `None` for a scenario that cannot run.
    pub(super) fn of(prepared: &Prepared, result: &RunResult) -> Option<Self> {
        let protocol = setup::simulation(prepared).ok()?.protocol;
        let (network, (mut multicast, packet_bytes)) = (protocol.network(), protocol.multicast());

        let acts = |it: &&Attacker| {
            it.probability > 0.0
                && it.max_packets != Some(0)
                && it.start_ns as f64 / 1e9 <= result.duration_s
        };
        let mut silent =
            BTreeSet::from_iter(prepared.attackers.iter().filter(acts).map(|it| it.node));
        let (mut dead_nodes, mut dead_edges) = (BTreeSet::new(), BTreeSet::new());
        let fired = prepared.changes.iter().filter(|it| it.at_ns as f64 / 1e9 <= result.duration_s);
        for failure in fired.filter(|change| !change.up) {
            match failure.target {
                Target::Edge(edge) => dead_edges.insert(edge),
                Target::Node(node) => dead_nodes.insert(node),
            };
        }
        silent.extend(&dead_nodes);
        let is_out = |at: usize| match network.is_complete() {
            // There, the entries are by node, and a few dead links among all pairs take nothing away.
            true => silent.contains(&at),
            false => {
                silent.contains(&network.tail(at))
                    || dead_nodes.contains(&network.head(at))
                    || dead_edges.contains(&(at / 2))
            }
        };
        for (_, delivered) in multicast.delivered.iter_mut().enumerate().filter(|it| is_out(it.0)) {
            *delivered = 0.0;
        }
        let ignored = prepared.ignored_sinks();
        multicast.sinks.retain(|sink| !ignored.contains(sink));
        let is_cut_off = multicast.sinks.iter().any(|sink| dead_nodes.contains(sink));

        let payload_share = protocol.layout().payload_bytes as f64 / packet_bytes as f64;
        let per_packet = multicast.cpus.iter().map(|cpu| cpu.receive * 8.0 * packet_bytes as f64);
        Some(Self {
            goodput_bps: if is_cut_off { 0.0 } else { multicast.bound() * payload_share },
            receive_s: per_packet.collect(),
        })
    }
}
