//! Generated graphs. Each names its default sources and sinks, and leaves its links to the defaults.

use std::collections::BTreeSet;

use morpho_coding::Stream;
use petgraph::unionfind::UnionFind;

use crate::limits::check_size;
use crate::pairs::AllPairs;
use crate::{Error, Graph, LinkSpec, Position, Regions};

/// Up to this many nodes, all pairs are stored as edges, so that plans can be made over them.
const MOST_NODES_WITH_STORED_PAIRS: usize = 64;

/// The directed butterfly: `s`, `a`, `b`, `c`, `d`, `t1`, `t2`, with `c -> d` as its bottleneck.
pub fn butterfly() -> Graph {
    let build = || {
        let mut graph = Graph::new();
        let ids = ["s", "a", "b", "c", "d", "t1", "t2"];
        add_nodes(&mut graph, ids.map(String::from))?;
        let (from, to) = ([0, 0, 1, 2, 1, 2, 3, 4, 4], [1, 2, 3, 3, 5, 6, 4, 5, 6]);
        finish(graph, from.into_iter().zip(to), true, vec![5, 6])
    };
    build().expect("seven nodes are within the limits")
}

/// Directed layers, each fully joined to the next: `s`, `l1n1` to `l3n4`, `t1`, `t2`.
pub fn layered(layers: usize, width: usize, sink_count: usize) -> Result<Graph, Error> {
    at_least(1, [("layers", layers), ("width", width)])?;
    at_least(1, [("sink_count", sink_count)])?;
    let relays = layers.saturating_mul(width);
    check_size(relays.saturating_add(sink_count), 0)?;
    check_size(0, width * (1 + (layers - 1) * width + sink_count))?;
    let mut graph = Graph::new();
    let mut tiers = vec![vec![graph.add_node("s")?]];
    for layer in 1..=layers {
        tiers.push(numbered(&mut graph, &format!("l{layer}n"), 1..=width)?);
    }
    let sinks = numbered(&mut graph, "t", 1..=sink_count)?;
    tiers.push(sinks.clone());
    let mut pairs = Vec::new();
    for pair in tiers.windows(2) {
        for &from in &pair[0] {
            pairs.extend(pair[1].iter().map(|&to| (from, to)));
        }
    }
    finish(graph, pairs, true, sinks)
}

/// A directed line of `hops` links: `s`, `r1`, `r2` and so on, `t1`.
pub fn line(hops: usize) -> Result<Graph, Error> {
    at_least(1, [("hops", hops)])?;
    check_size(hops, hops)?;
    let mut graph = Graph::new();
    graph.add_node("s")?;
    numbered(&mut graph, "r", 1..hops)?;
    graph.add_node("t1")?;
    finish(graph, (0..hops).zip(1..), true, vec![hops])
}

/// An undirected grid, `r1c1` to `r4c5`. The source is `r1c1` and the other corners are sinks.
pub fn grid(rows: usize, columns: usize) -> Result<Graph, Error> {
    at_least(1, [("rows", rows), ("columns", columns)])?;
    let count = rows.saturating_mul(columns);
    at_least(2, [("rows x columns", count)])?;
    check_size(count, 0)?;
    let mut graph = Graph::new();
    let mut pairs = Vec::new();
    for node in 0..count {
        let (row, column) = (node / columns, node % columns);
        graph.add_node(&format!("r{}c{}", row + 1, column + 1))?;
        let (x, y) = (column as f64, row as f64);
        graph.nodes[node].position = Some(Position::Plane { x, y });
        pairs.extend((column + 1 < columns).then_some((node, node + 1)));
        pairs.extend((row + 1 < rows).then_some((node, node + columns)));
    }
    let mut corners = BTreeSet::from([columns - 1, count - columns, count - 1]);
    corners.remove(&0);
    finish(graph, pairs, false, corners.into_iter().collect())
}

/// A directed tree, `depth` links deep: the root `s`, relays from `r1` and leaves from `t1`.
pub fn tree(depth: usize, branching: usize) -> Result<Graph, Error> {
    at_least(1, [("depth", depth), ("branching", branching)])?;
    let (mut inner, mut leaves) = (0usize, 1usize);
    for _ in 0..depth {
        inner += leaves;
        leaves = leaves.saturating_mul(branching);
        check_size(inner.saturating_add(leaves), 0)?;
    }
    let mut graph = Graph::new();
    graph.add_node("s")?;
    numbered(&mut graph, "r", 1..inner)?;
    let sinks = numbered(&mut graph, "t", 1..=leaves)?;
    let pairs = (1..inner + leaves).map(|child| ((child - 1) / branching, child));
    finish(graph, pairs, true, sinks)
}

/// The directed combination network: `s` feeds `relays` nodes from `r1`, and every set of `choose`
/// of them feeds its own sink, from `t1`. Coding carries `choose` links' worth to all the sinks.
pub fn combination(relays: usize, choose: usize) -> Result<Graph, Error> {
    at_least(1, [("choose", choose)])?;
    at_least(choose, [("relays", relays)])?;
    check_size(relays, 0)?;
    let mut sink_count = 1;
    for step in 0..choose.min(relays - choose) {
        sink_count = sink_count * (relays - step) / (step + 1);
        check_size(sink_count, 0)?;
    }
    check_size(0, relays + sink_count * choose)?;
    let mut graph = Graph::new();
    graph.add_node("s")?;
    numbered(&mut graph, "r", 1..=relays)?;
    let sinks = numbered(&mut graph, "t", 1..=sink_count)?;
    let mut pairs: Vec<_> = (1..=relays).map(|relay| (0, relay)).collect();
    let mut set: Vec<usize> = (1..=choose).collect();
    for &sink in &sinks {
        pairs.extend(set.iter().map(|&relay| (relay, sink)));
        if let Some(at) = (0..choose).rfind(|&at| set[at] + choose - at <= relays) {
            let first = set[at] + 1;
            for (relay, next) in set[at..].iter_mut().zip(first..) {
                *relay = next;
            }
        }
    }
    finish(graph, pairs, true, sinks)
}

/// A connected random undirected graph in which every node has `degree` different neighbours.
/// The source is `n0` and the rest are sinks.
pub fn random_regular(node_count: usize, degree: usize, seed: u64) -> Result<Graph, Error> {
    at_least(2, [("node_count", node_count)])?;
    at_least(node_count.min(3) - 1, [("degree", degree)])?;
    check_size(node_count, node_count.saturating_mul(degree) / 2)?;
    if degree >= node_count || node_count * degree % 2 == 1 {
        return Err(Error::new(
            format!("no graph has {node_count} nodes with {degree} neighbours each"),
            "make `degree` less than `node_count`, and at least one of them even",
        ));
    }
    // Start from a ring lattice and swap ends of edges. Unlike pairing stubs at random, this
    // cannot get stuck, however dense the graph.
    let ordered = |a: usize, b: usize| (a.min(b), a.max(b));
    let opposite = (degree % 2 == 1).then_some(node_count / 2);
    let steps = (1..=degree / 2).chain(opposite);
    let ring = |step| (0..node_count).map(move |node| ordered(node, (node + step) % node_count));
    let mut pairs: Vec<_> = steps.flat_map(ring).collect();
    pairs.sort_unstable();
    pairs.dedup();
    // Each node's neighbours lie side by side.
    let of = |node: usize| node * degree..(node + 1) * degree;
    let (mut neighbours, mut filled) = (vec![0; node_count * degree], vec![0; node_count]);
    for (node, other) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        neighbours[of(node)][filled[node]] = other as u32;
        filled[node] += 1;
    }
    let mut stream = Stream::new(seed, "random-regular", 0);
    // The only connected graph of degree 2 is the ring.
    let mut mixed = degree <= 2;
    while !mixed {
        for first in (0..4).flat_map(|_| 0..node_count * degree / 2) {
            let second = stream.below(pairs.len() as u64) as usize;
            let ((a, b), (c, d)) = (pairs[first], pairs[second]);
            let (c, d) = if stream.chance(0.5) { (c, d) } else { (d, c) };
            let is_joined = |a: usize, b: usize| neighbours[of(a)].contains(&(b as u32));
            if a != c && b != d && first != second && !is_joined(a, c) && !is_joined(b, d) {
                for (node, old, new) in [(a, b, c), (b, a, d), (c, d, a), (d, c, b)] {
                    let swap =
                        |it: &mut u32| *it = if *it == old as u32 { new as u32 } else { *it };
                    neighbours[of(node)].iter_mut().for_each(swap);
                }
                [pairs[first], pairs[second]] = [ordered(a, c), ordered(b, d)];
            }
        }
        let mut parts = UnionFind::new(node_count);
        mixed = pairs.iter().filter(|&&(a, b)| parts.union(a, b)).count() == node_count - 1;
    }
    let mut graph = Graph::new();
    numbered(&mut graph, "n", 0..node_count)?;
    pairs.sort_unstable();
    finish(graph, pairs, false, (1..node_count).collect())
}

/// Nodes scattered over the unit square, with an undirected edge between any two within `radius`.
/// The source is `n0` and the rest are sinks. A small radius leaves some out of reach.
pub fn random_geometric(node_count: usize, radius: f64, seed: u64) -> Result<Graph, Error> {
    at_least(2, [("node_count", node_count)])?;
    check_size(node_count, 0)?;
    if !(radius.is_finite() && radius > 0.0) {
        let fix = "give a positive share of the square's side, such as 0.3";
        return Err(Error::new(format!("`radius` is {radius}"), fix));
    }
    let mut stream = Stream::new(seed, "random-geometric", 0);
    let mut graph = Graph::new();
    let mut points = Vec::new();
    for node in numbered(&mut graph, "n", 0..node_count)? {
        let (x, y) = (stream.unit(), stream.unit());
        graph.nodes[node].position = Some(Position::Plane { x, y });
        points.push((x, y, node));
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs = Vec::new();
    for (at, &(x, y, node)) in points.iter().enumerate() {
        for &(x2, y2, other) in points[at + 1..].iter().take_while(|p| p.0 - x <= radius) {
            if (x2 - x) * (x2 - x) + (y2 - y) * (y2 - y) <= radius * radius {
                pairs.push((node.min(other), node.max(other)));
            }
        }
        check_size(0, pairs.len())?;
    }
    pairs.sort_unstable();
    finish(graph, pairs, false, (1..node_count).collect())
}

/// A connected overlay whose nodes lie in regions, which give its links their delays. The source is
/// `n0` and the rest are sinks.
///
/// Each node in turn dials random others until it has `peers` neighbours, so some end up with more.
/// An edge is undirected, and runs from the node that dialled. Without `peers` all pairs are joined,
/// and past 64 nodes the network is then [complete](crate::Network::is_complete).
pub fn overlay(
    node_count: usize,
    peers: Option<usize>,
    regions: &Regions,
    seed: u64,
) -> Result<Graph, Error> {
    at_least(2, [("node_count", node_count)])?;
    check_size(node_count, 0)?;
    let mut graph = Graph::new();
    numbered(&mut graph, "n", 0..node_count)?;
    (graph.sources, graph.sinks) = (vec![0], (1..node_count).collect());
    graph.notes.clone_from(&regions.notes);
    let mut stream = Stream::new(seed, "regions", 0);
    let region_of: Vec<usize> = (0..node_count).map(|_| regions.draw(&mut stream)).collect();
    for (node, &region) in graph.nodes.iter_mut().zip(&region_of) {
        node.region = Some(regions.names[region].clone());
    }
    let delays = AllPairs::new(region_of, regions.names.len(), |a, b| regions.delay_ns(a, b));
    if peers.is_none() && node_count > MOST_NODES_WITH_STORED_PAIRS {
        graph.all_pairs = Some(delays);
        return Ok(graph);
    }
    for (from, to) in dial(node_count, peers.unwrap_or(node_count - 1), seed)? {
        let link = LinkSpec { delay_ns: Some(*delays.between(from, to)), ..LinkSpec::default() };
        graph.join(from, to, false, link)?;
    }
    Ok(graph)
}

/// Who dials whom.
fn dial(node_count: usize, peers: usize, seed: u64) -> Result<Vec<(usize, usize)>, Error> {
    at_least(1, [("peers", peers)])?;
    if peers >= node_count {
        return Err(Error::new(
            format!("none of {node_count} nodes can have {peers} peers"),
            "make `peers` less than `node_count`, or \"all\"",
        ));
    }
    let check = |edges: usize| {
        let fix = "use fewer nodes or peers, or `peers = \"all\"`, which stores no edges";
        check_size(0, edges).map_err(|error| Error::new(error.cause, fix))
    };
    check(node_count * peers / 2)?;
    let mut stream = Stream::new(seed, "overlay", 0);
    let (mut neighbours, mut pairs) = (vec![BTreeSet::new(); node_count], Vec::new());
    let mut parts = UnionFind::new(node_count);
    for node in 0..node_count {
        while neighbours[node].len() < peers {
            let other = stream.below(node_count as u64) as usize;
            if other != node && neighbours[node].insert(other) {
                neighbours[other].insert(node);
                parts.union(node, other);
                pairs.push((node, other));
            }
        }
        check(pairs.len())?;
    }
    // With very few peers there may be islands. The first node of each dials one before it.
    for node in 1..node_count {
        if parts.union(0, node) {
            pairs.push((node, stream.below(node as u64) as usize));
        }
    }
    Ok(pairs)
}

fn at_least<const N: usize>(least: usize, values: [(&str, usize); N]) -> Result<(), Error> {
    match values.iter().find(|(_, value)| *value < least) {
        Some((name, value)) => {
            Err(Error::new(format!("`{name}` is {value}"), format!("make it at least {least}")))
        }
        None => Ok(()),
    }
}

fn add_nodes(
    graph: &mut Graph,
    ids: impl IntoIterator<Item = String>,
) -> Result<Vec<usize>, Error> {
    ids.into_iter().map(|id| graph.add_node(&id)).collect()
}

fn numbered(
    graph: &mut Graph,
    prefix: &str,
    numbers: impl Iterator<Item = usize>,
) -> Result<Vec<usize>, Error> {
    add_nodes(graph, numbers.map(|number| format!("{prefix}{number}")))
}

/// Adds the edges, and makes the first node the source.
fn finish(
    mut graph: Graph,
    pairs: impl IntoIterator<Item = (usize, usize)>,
    directed: bool,
    sinks: Vec<usize>,
) -> Result<Graph, Error> {
    for (from, to) in pairs {
        graph.join(from, to, directed, LinkSpec::default())?;
    }
    (graph.sources, graph.sinks) = (vec![0], sinks);
    Ok(graph)
}
