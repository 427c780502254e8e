//! A run's network, marked with what happened in it. Of one too large to read, only the part that
//! tells the story is drawn.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, VecDeque},
};

use maud::{Markup, PreEscaped, html};
use morpho_experiment::{RunResult, result::Role};
use morpho_topology::{Graph, Link, LinkSpec, Network};

use crate::graph::{self, Drawing, DrawnEdge, DrawnNode};

/// Any graph with this many edges can be read, and a sparse one up to [`MOST_SPARSE_NODES`].
const MOST_EDGES: usize = 300;
const MOST_SPARSE_NODES: usize = 1000;
const EXCERPT_NODES: usize = 36;
/// Past this a drawing needs the page's whole width.
const NODES_IN_A_COLUMN: usize = 40;

pub(super) struct Map {
    pub markup: Markup,
    pub wide: bool,
    /// Whether every node is drawn.
    pub whole: bool,
}

pub(super) fn map(result: &RunResult, network: Option<&Network>) -> Map {
    if result.listed_links().len() < result.links.len() {
        let nodes = result.nodes.len();
        let markup = html! { p { "Each of the " (nodes) " nodes has a link to every other, so none is drawn." } };
        return Map { markup, wide: false, whole: false };
    }
    let same_nodes = |network: &&Network| {
        network.nodes.iter().map(|node| &node.id).eq(result.nodes.iter().map(|node| &node.node))
    };
    let network = network.filter(same_nodes);
    let mut drawing = unplaced(result, network);
    let (nodes, edges) = (drawing.nodes.len(), drawing.edges.len());
    let whole = nodes <= MOST_SPARSE_NODES && edges <= MOST_EDGES.max(nodes * 3 / 2);
    if !whole {
        drawing = excerpt(&drawing, result);
    }
    let positions = match network.filter(|_| whole) {
        Some(network) => morpho_topology::layout(network),
        None => layout(&drawing).unwrap_or_default(),
    };
    // Drawing the nodes closer keeps labels larger than shrinking the finished picture would.
    let wide = drawing.nodes.len() > NODES_IN_A_COLUMN;
    let closer = if wide { 0.8 } else { (3.0 / (drawing.nodes.len() as f64).sqrt()).min(1.0) };
    for (node, at) in drawing.nodes.iter_mut().zip(positions) {
        node.position = at.map(|part| part * closer);
    }
    let markup = html! {
        p.faint {
            @if !whole {
                "An excerpt: " (drawing.nodes.len()) " of " (nodes) " nodes, on the way from a source to "
                @if result.pollution.injected > 0 { "the most active attackers, the nodes that stopped them, " }
                "the slowest sink and the busiest links. "
            }
            "A link is as wide as it was busy."
        }
        figure.network { (PreEscaped(drawing.svg("The network, with the load on each link"))) }
    };
    Map { markup, wide, whole }
}

/// A result lists each edge as two links, the second being the way back.
fn unplaced(result: &RunResult, network: Option<&Network>) -> Drawing {
    let mut drawing = Drawing::default();
    for (index, node) in result.nodes.iter().enumerate() {
        let role = match node.role {
            Role::Source => graph::Role::Source,
            Role::Sink => graph::Role::Sink,
            _ => graph::Role::Relay,
        };
        let label = network.and_then(|network| network.nodes[index].label.as_ref());
        let label = match label.filter(|&label| *label != node.node) {
            // The rest of the page calls it by its id.
            Some(label) => format!("{label} ({})", node.node),
            None => node.node.clone(),
        };
        drawing.nodes.push(DrawnNode {
            attacker: !node.attacks.is_empty(),
            rejected: node.pollution.rejected,
            ..DrawnNode::new([0.0; 2], label, role)
        });
    }
    let indices = indices(result);
    let edges = result.links.as_chunks().0.iter().filter_map(|[there, back]| {
        let (from, to) = (*indices.get(&*there.from)?, *indices.get(&*there.to)?);
        let busy = [there, back].into_iter().filter(|link| link.data.packets > 0);
        let load = Some(busy.map(|link| link.utilisation).fold(0.0, f64::max));
        Some(DrawnEdge { load, ..DrawnEdge::new(from, to, back.feedback_only) })
    });
    drawing.edges = edges.collect();
    drawing
}

fn indices(result: &RunResult) -> BTreeMap<&str, usize> {
    result.nodes.iter().enumerate().map(|(index, node)| (node.node.as_str(), index)).collect()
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

/// The nodes worth a look, joined to a source while there is room.
fn excerpt(whole: &Drawing, result: &RunResult) -> Drawing {
    let mut neighbours = vec![Vec::new(); whole.nodes.len()];
    for &DrawnEdge { ends: [from, to], directed, .. } in &whole.edges {
        neighbours[from].push(to);
        if !directed {
            neighbours[to].push(from);
        }
    }
    let is_source = |&node: &usize| whole.nodes[node].role == graph::Role::Source;
    let sources: Vec<usize> = (0..whole.nodes.len()).filter(is_source).collect();
    let parents = shortest_paths(&neighbours, &sources);

    let mut kept: BTreeSet<usize> = sources.first().copied().into_iter().collect();
    for node in excerpt_nodes(whole, result, &neighbours) {
        let path = std::iter::successors(Some(node), |&node| parents[node]);
        let path: Vec<usize> = path.take_while(|node| !kept.contains(node)).collect();
        if kept.len() + path.len() <= EXCERPT_NODES {
            kept.extend(path);
        } else if kept.len() < NODES_IN_A_COLUMN && kept.len() + 10 < path.len() {
            // So far from any source that only its own surroundings can be shown.
            kept.extend(path.into_iter().take(2));
        }
    }

    let place: BTreeMap<usize, usize> = kept.iter().copied().zip(0..).collect();
    let mut edges: Vec<&DrawnEdge> =
        whole.edges.iter().filter(|edge| edge.ends.iter().all(|end| kept.contains(end))).collect();
    let on_a_path =
        |&[from, to]: &[usize; 2]| parents[to] == Some(from) || parents[from] == Some(to);
    edges.sort_by(|a, b| {
        let load = |edge: &DrawnEdge| edge.load.unwrap_or_default();
        on_a_path(&b.ends).cmp(&on_a_path(&a.ends)).then(load(b).total_cmp(&load(a)))
    });
    edges.truncate(MOST_EDGES / 2);
    let renumbered =
        |edge: &DrawnEdge| DrawnEdge { ends: edge.ends.map(|end| place[&end]), ..edge.clone() };
    Drawing {
        nodes: kept.iter().map(|&node| whole.nodes[node].clone()).collect(),
        edges: edges.into_iter().map(renumbered).collect(),
    }
}

/// At most a few dozen nodes, the most telling first.
fn excerpt_nodes(whole: &Drawing, result: &RunResult, neighbours: &[Vec<usize>]) -> Vec<usize> {
    let mut attackers: Vec<usize> =
        (0..whole.nodes.len()).filter(|&node| whole.nodes[node].attacker).collect();
    attackers.sort_by_key(|&node| Reverse(result.nodes[node].pollution.injected));
    let slowest = result.counted_sinks().min_by(|a, b| a.goodput_bps.total_cmp(&b.goodput_bps));
    let mut chosen =
        Vec::from_iter(slowest.and_then(|sink| indices(result).get(&*sink.node).copied()));
    let mut edges: Vec<&DrawnEdge> = whole.edges.iter().collect();
    edges.sort_by(|a, b| b.load.unwrap_or_default().total_cmp(&a.load.unwrap_or_default()));
    let mut busiest = edges.iter().take(EXCERPT_NODES).flat_map(|edge| edge.ends);
    chosen.extend(busiest.by_ref().take(2));
    for &attacker in attackers.iter().take(3) {
        let mut guards = neighbours[attacker].clone();
        guards.retain(|&node| whole.nodes[node].rejected > 0);
        guards.sort_by_key(|&node| Reverse(whole.nodes[node].rejected));
        chosen.extend(std::iter::once(attacker).chain(guards.into_iter().take(3)));
    }
    chosen.extend(busiest);
    chosen
}

/// Each node's predecessor on a path of fewest hops from a source.
fn shortest_paths(neighbours: &[Vec<usize>], sources: &[usize]) -> Vec<Option<usize>> {
    let mut parents = vec![None; neighbours.len()];
    let mut seen: BTreeSet<usize> = sources.iter().copied().collect();
    let mut queue: VecDeque<usize> = sources.iter().copied().collect();
    while let Some(node) = queue.pop_front() {
        for &next in neighbours[node].iter().filter(|&&next| seen.insert(next)) {
            parents[next] = Some(node);
            queue.push_back(next);
        }
    }
    parents
}
