//! Chooses between a replay of each node and link, and one of groups.

use morpho_engine::{Detail, Run};
use morpho_node::Protocol;
use morpho_topology::Network;

use super::series::Recording;
use super::{drawn, groups, marks};
use crate::replay::Replay;
use crate::{Prepared, RunResult};

pub(crate) fn detail(network: &Network) -> Detail {
    let nodes = network.nodes.len();
    let placed = network.nodes.iter().filter(|node| node.position.is_some()).count();
    let is_drawn = Replay::is_drawable(nodes, network.edges.len(), 2 * placed >= nodes);
    if is_drawn && !network.is_complete() { Detail::Links } else { Detail::Nodes }
}

pub(crate) fn condense(
    prepared: &Prepared,
    protocol: &Protocol,
    run: &Run,
    result: &RunResult,
) -> Option<Replay> {
    let timeline = run.timeline.as_ref()?;
    let recording = Recording { protocol, run, timeline, result };
    let mut replay = Replay {
        frame_s: timeline.frame.as_secs_f64(),
        frames: timeline.frames,
        marks: marks::all(prepared, &recording),
        ..Replay::default()
    };
    match detail(&prepared.network) {
        Detail::Links => {
            (replay.nodes, replay.links) = (drawn::nodes(&recording), drawn::links(&recording));
        }
        _ => replay.groups = groups::all(&recording),
    }
    Some(replay)
}
