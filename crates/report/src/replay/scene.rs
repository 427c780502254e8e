//! The nodes and edges of a result that are drawn, and their places.

use std::collections::BTreeMap;

use morpho_experiment::{RunResult, replay::Replay, result::Role};
use morpho_topology::{Graph, Link, LinkSpec, Network};

use super::excerpt;
use crate::graph::{self, Drawing, DrawnEdge, DrawnNode};

/// How far a node's ring reaches, in radii.
pub(super) const REACH: f64 = 1.75;

pub(super) struct Scene {
    pub drawing: Drawing,
    /// The place of each of its nodes among the result's.
    pub nodes: Vec<usize>,
    /// For each of its edges, that of its first link. The next is the way back.
    pub links: Vec<usize>,
}

impl Scene {
    /// Nothing if the links are not stored, and an excerpt if they are too many to read.
    /// `network` lends its coordinates.
    pub(super) fn of(result: &RunResult, network: Option<&Network>) -> Option<Self> {
        if result.listed_links().len() < result.links.len() {
            return None;
        }
        let mut scene = Self::unplaced(result);
        let was_recorded = result.replay.as_ref().is_some_and(|replay| !replay.nodes.is_empty());
        let is_whole = Replay::is_drawable(scene.nodes.len(), scene.links.len(), was_recorded);
        if !is_whole {
            scene = scene.only(excerpt::choose(&scene.drawing, result));
        }
        let positions = match network.filter(|network| is_whole && result.ran_on(network)) {
            Some(network) => morpho_topology::layout(network),
            None => layout(&scene.drawing).unwrap_or_default(),
        };
        scene.drawing.nodes.iter_mut().zip(positions).for_each(|(node, at)| node.position = at);
        Some(scene)
    }

    fn unplaced(result: &RunResult) -> Self {
        let mut drawing = Drawing::default();
        for node in &result.nodes {
            let role = match node.role {
                Role::Source => graph::Role::Source,
                Role::Sink => graph::Role::Sink,
                _ => graph::Role::Relay,
            };
            drawing.nodes.push(DrawnNode {
                attacker: !node.attacks.is_empty(),
                rejected: node.pollution.rejected,
                ..DrawnNode::new([0.0; 2], node.name(), role)
            });
        }
        let indices: BTreeMap<&str, usize> =
            result.nodes.iter().map(|it| &*it.node).zip(0..).collect();
        let mut links = Vec::new();
        for (edge, [there, back]) in result.links.as_chunks().0.iter().enumerate() {
            let Some((&from, &to)) = indices.get(&*there.from).zip(indices.get(&*there.to)) else {
                continue;
            };
            let busy = [there, back].into_iter().filter(|link| link.data.packets > 0);
            let load = Some(busy.map(|link| link.utilisation).fold(0.0, f64::max));
            drawing.edges.push(DrawnEdge { load, ..DrawnEdge::new(from, to, back.feedback_only) });
            links.push(2 * edge);
        }
        Self { nodes: (0..drawing.nodes.len()).collect(), drawing, links }
    }

    /// These nodes, and these edges between them.
    fn only(&self, (nodes, edges): (Vec<usize>, Vec<usize>)) -> Self {
        let place: BTreeMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let renumbered = |&edge: &usize| {
            let edge: &DrawnEdge = &self.drawing.edges[edge];
            DrawnEdge { ends: edge.ends.map(|end| place[&end]), ..edge.clone() }
        };
        let drawing = Drawing {
            nodes: nodes.iter().map(|&node| self.drawing.nodes[node].clone()).collect(),
            edges: edges.iter().map(renumbered).collect(),
        };
        Self { drawing, nodes, links: edges.iter().map(|&edge| self.links[edge]).collect() }
    }
}

fn layout(drawing: &Drawing) -> Option<Vec<[f64; 2]>> {
    let mut graph = Graph::new();
    for node in 0..drawing.nodes.len() {
        graph.add_node(&node.to_string()).ok()?;
    }
    for edge in &drawing.edges {
        let [from, to] = edge.ends.map(|node| node.to_string());
        graph.add_edge(&from, &to, edge.directed, LinkSpec::default()).ok()?;
    }
    let having = |role| -> Vec<usize> {
        (0..drawing.nodes.len()).filter(|&node| drawing.nodes[node].role == role).collect()
    };
    (graph.sources, graph.sinks) = (having(graph::Role::Source), having(graph::Role::Sink));
    if graph.sinks.is_empty() {
        graph.sinks = having(graph::Role::Relay);
    }
    Network::from_graph(&graph, &Link::default()).ok().as_ref().map(morpho_topology::layout)
}
