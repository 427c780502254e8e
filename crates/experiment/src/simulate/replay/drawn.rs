//! The replay of a network that is drawn whole.

use morpho_node::SimTime;

use super::series::{Recording, share_so_far, so_far};
use crate::replay::{LinkReplay, NodeReplay};

pub(super) fn nodes(recording: &Recording) -> Vec<NodeReplay> {
    let Recording { protocol, run, timeline, result } = recording;
    let node = |node: usize| {
        let recorded = &timeline.nodes[node];
        let if_honest = |time: Option<SimTime>| {
            time.filter(|_| result.nodes[node].attacks.is_empty()).map(SimTime::as_secs_f64)
        };
        let cores = protocol.cpu(node).cores as f64;
        NodeReplay {
            rank: so_far(&recorded.rank, recording.full_rank()),
            cpu: recording.each(&recorded.cpu, cores * recording.frame_ns()),
            down: recording.each(&recorded.down, recording.frame_ns()),
            accepted_s: if_honest(recorded.polluted_at),
            rejected_s: if_honest(run.nodes[node].pollution.first_rejection),
        }
    };
    (0..timeline.nodes.len()).map(node).collect()
}

pub(super) fn links(recording: &Recording) -> Vec<LinkReplay> {
    let time = |nanos: &[u64]| recording.each(nanos, recording.frame_ns());
    let mut links = vec![LinkReplay::default(); recording.result.links.len()];
    for (node, recorded) in recording.timeline.nodes.iter().enumerate() {
        let arcs = recording.protocol.ports(node);
        for (&arc, sent) in arcs.iter().zip(&recorded.links) {
            let link = &mut links[arc];
            (link.load, link.down) = (time(&sent.load), time(&sent.down));
            link.polluted = share_so_far(&sent.polluted, &sent.data);
        }
        for (&port, (_, ignored)) in &recorded.quarantines {
            links[arcs[port] ^ 1].quarantined = time(ignored);
        }
    }
    links
}
