//! The events on a replay's time line.

use std::collections::BTreeMap;

use super::series::Recording;
use crate::Prepared;
use crate::prepare::Target;
use crate::replay::{Mark, MarkKind};

/// Nanoseconds, the kind, the node and its peer.
type Event = (u64, MarkKind, usize, Option<usize>);

/// One mark for each kind and frame, so that their number has a limit.
pub(super) fn all(prepared: &Prepared, recording: &Recording) -> Vec<Mark> {
    let mut events = Vec::from_iter(of_scenario(prepared).chain(of_nodes(recording)));
    events.retain(|event| event.0 < recording.run.ended_at.as_nanos());
    events.sort_unstable();
    let id = |node: usize| prepared.network.nodes[node].id.clone();
    let (mut marks, mut places) = (Vec::new(), BTreeMap::new());
    for (nanos, kind, node, peer) in events {
        let frame = nanos / recording.timeline.frame.as_nanos();
        let place = *places.entry((kind, frame)).or_insert_with(|| {
            let time_s = nanos as f64 / 1e9;
            marks.push(Mark { time_s, kind, node: id(node), peer: peer.map(id), count: 0 });
            marks.len() - 1
        });
        marks[place].count += 1;
    }
    marks
}

fn of_scenario(prepared: &Prepared) -> impl Iterator<Item = Event> {
    let network = &prepared.network;
    let attackers = prepared.attackers.iter().filter(|attacker| attacker.probability > 0.0);
    let attacks = attackers.map(|it| (it.start_ns, MarkKind::Attack, it.node, None));
    attacks.chain(prepared.changes.iter().map(|change| {
        let kind = if change.up { MarkKind::Return } else { MarkKind::Failure };
        let (node, peer) = match change.target {
            Target::Node(node) => (node, None),
            Target::Edge(edge) => (network.tail(2 * edge), Some(network.head(2 * edge))),
        };
        (change.at_ns, kind, node, peer)
    }))
}

fn of_nodes(recording: &Recording) -> Vec<Event> {
    let (mut events, mut plans) = (Vec::new(), BTreeMap::<u32, Event>::new());
    for (node, recorded) in recording.timeline.nodes.iter().enumerate() {
        for (&port, (first, _)) in &recorded.quarantines {
            let ignored = recording.peer(node, port);
            events.push((first.as_nanos(), MarkKind::Quarantine, ignored, Some(node)));
        }
        // The first to follow a plan is the one that made it.
        for (&epoch, at) in &recorded.plans {
            let event = (at.as_nanos(), MarkKind::Plan, node, None);
            plans.entry(epoch).and_modify(|first| *first = event.min(*first)).or_insert(event);
        }
    }
    events.extend(plans.into_values());
    events
}
