//! What yEd's drawings say, in GraphML and in GML, beyond their nodes and edges.

use super::draft::Draft;
use crate::text::excerpt;

/// Whether a line has an arrowhead at its source and at its target; `None` if it is not drawn.
pub(super) type Arrowheads = Option<[bool; 2]>;

pub(super) fn is_arrowhead(style: &str) -> bool {
    !style.trim().eq_ignore_ascii_case("none")
}

/// yEd declares every graph directed, so only the arrowheads tell what was meant.
///
/// Beside one-way arrows, a plain line keeps the declared direction, as it does in other readers.
pub(super) fn follow_arrowheads(draft: &mut Draft, drawn: &[Arrowheads]) {
    let has_arrows = drawn.iter().flatten().any(|[source, target]| source != target);
    let mut plain = 0;
    for (edge, heads) in draft.graph.edges.iter_mut().zip(drawn).filter(|(edge, _)| edge.directed) {
        match heads {
            Some([true, true]) => edge.directed = false,
            Some([true, false]) => (edge.from, edge.to) = (edge.to, edge.from),
            Some([false, false]) => (edge.directed, plain) = (has_arrows, plain + 1),
            Some([false, true]) | None => {}
        }
    }
    match (plain, has_arrows) {
        (0, _) => {}
        (_, false) => draft.note(format!("lines without arrowheads ({plain}) were read as two-way")),
        (_, true) => draft.note(format!(
            "the drawing has arrows, so lines without arrowheads ({plain}) were read as one-way too, \
             from where they were begun; to make one two-way, give it an arrowhead at both ends"
        )),
    }
}

/// Removes those of the `groups` that have no edge of their own, and only frame other nodes.
pub(super) fn drop_frames(draft: &mut Draft, groups: &[usize]) {
    let graph = &mut draft.graph;
    let mut kept = vec![true; graph.nodes.len()];
    groups.iter().for_each(|&group| kept[group] = false);
    graph.edges.iter().for_each(|edge| (kept[edge.from], kept[edge.to]) = (true, true));
    let (linked, frames): (Vec<usize>, Vec<usize>) = groups.iter().partition(|&&group| kept[group]);
    for (nodes, fate) in [
        (&linked, "have edges of their own, and were read as nodes apart from their members"),
        (&frames, "have no edges of their own, and were left out as mere frames"),
    ] {
        if let Some(&first) = nodes.first() {
            let (count, id) = (nodes.len(), excerpt(&graph.nodes[first].id));
            graph.notes.push(format!("groups such as `{id}` ({count}) {fate}"));
        }
    }
    if frames.is_empty() {
        return;
    }
    let moved = |node: usize| node - frames.partition_point(|&frame| frame < node);
    graph
        .edges
        .iter_mut()
        .for_each(|edge| (edge.from, edge.to) = (moved(edge.from), moved(edge.to)));
    graph.by_id.retain(|_, node| kept[*node]);
    graph.by_id.values_mut().for_each(|node| *node = moved(*node));
    let nodes = graph.nodes.drain(..).zip(draft.node_attributes.drain(..));
    let remaining = nodes.zip(kept).filter_map(|(node, kept)| kept.then_some(node)).unzip();
    (graph.nodes, draft.node_attributes) = remaining;
}
