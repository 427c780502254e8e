//! Of a network too large to read, the part that tells the story.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, VecDeque},
};

use morpho_experiment::RunResult;

use crate::graph::{self, Drawing, DrawnEdge};

const EXCERPT_NODES: usize = 36;
const MOST_NODES: usize = 40;
const MOST_EDGES: usize = 150;

/// The nodes worth a look, joined to a source while there is room, and the edges between them.
pub(super) fn choose(whole: &Drawing, result: &RunResult) -> (Vec<usize>, Vec<usize>) {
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
        } else if kept.len() < MOST_NODES && kept.len() + 10 < path.len() {
            // So far from any source that only its own surroundings can be shown.
            kept.extend(path.into_iter().take(2));
        }
    }

    let is_kept = |&edge: &usize| whole.edges[edge].ends.iter().all(|end| kept.contains(end));
    let mut edges = Vec::from_iter((0..whole.edges.len()).filter(is_kept));
    let on_a_path =
        |&[from, to]: &[usize; 2]| parents[to] == Some(from) || parents[from] == Some(to);
    edges.sort_by(|&a, &b| {
        let (a, b) = (&whole.edges[a], &whole.edges[b]);
        let load = |edge: &DrawnEdge| edge.load.unwrap_or_default();
        on_a_path(&b.ends).cmp(&on_a_path(&a.ends)).then(load(b).total_cmp(&load(a)))
    });
    edges.truncate(MOST_EDGES);
    (kept.into_iter().collect(), edges)
}

/// At most a few dozen nodes, the most telling first.
fn excerpt_nodes(whole: &Drawing, result: &RunResult, neighbours: &[Vec<usize>]) -> Vec<usize> {
    let mut attackers: Vec<usize> =
        (0..whole.nodes.len()).filter(|&node| whole.nodes[node].attacker).collect();
    attackers.sort_by_key(|&node| Reverse(result.nodes[node].pollution.injected));
    let slowest = result.counted_sinks().min_by(|a, b| a.goodput_bps.total_cmp(&b.goodput_bps));
    let mut chosen = Vec::from_iter(
        slowest.and_then(|sink| result.nodes.iter().position(|it| it.node == sink.node)),
    );
    let mut edges = Vec::from_iter(whole.edges.iter().map(|it| (it.load.unwrap_or(0.0), it.ends)));
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut busiest = edges.iter().take(EXCERPT_NODES).flat_map(|edge| edge.1);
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
    let mut seen = vec![false; neighbours.len()];
    sources.iter().for_each(|&source| seen[source] = true);
    let mut queue: VecDeque<usize> = sources.iter().copied().collect();
    while let Some(node) = queue.pop_front() {
        for &next in
            neighbours[node].iter().filter(|&&next| !std::mem::replace(&mut seen[next], true))
        {
            parents[next] = Some(node);
            queue.push_back(next);
        }
    }
    parents
}
