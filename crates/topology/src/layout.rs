//! Places for nodes in a drawing.

use morpho_coding::Stream;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{Network, Position};

type Point = [f64; 2];

/// About how many pairs of nodes are kept at their distance.
const PAIRS: usize = 1_000_000;

/// Every node's `[x, y]`, with y growing downwards, scaled so that the longer side runs from 0 to 1.
///
/// The graph's own coordinates are used if at least half of its nodes have them. Otherwise a DAG is
/// set in layers from left to right, and any other graph so that distances follow hop counts.
///
/// ```
/// use morpho_topology::{Link, Network, generate, layout};
///
/// let network = Network::from_graph(&generate::line(2)?, &Link::default())?;
/// assert_eq!(layout(&network), [[0.0, 0.0], [0.5, 0.0], [1.0, 0.0]]);
/// # Ok::<(), morpho_topology::Error>(())
/// ```
pub fn layout(network: &Network) -> Vec<[f64; 2]> {
    let mut neighbours = vec![Vec::new(); network.nodes.len()];
    for edge in network.edges.iter().filter(|edge| edge.from != edge.to) {
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    for list in &mut neighbours {
        list.sort_unstable();
        list.dedup();
    }
    let mut points = from_coordinates(network, &neighbours)
        .or_else(|| in_layers(network, &neighbours))
        .unwrap_or_else(|| by_distance(&neighbours));
    normalise(&mut points);
    points
}

/// Moves the points to the origin, and returns their width and height.
fn to_origin(points: &mut [Point]) -> Point {
    [0, 1].map(|axis| {
        let least = points.iter().map(|point| point[axis]).fold(f64::INFINITY, f64::min);
        points.iter_mut().for_each(|point| point[axis] -= least);
        points.iter().map(|point| point[axis]).fold(0.0, f64::max)
    })
}

fn normalise(points: &mut [Point]) {
    let [width, height] = to_origin(points);
    let side = width.max(height).max(f64::MIN_POSITIVE);
    points.iter_mut().flatten().for_each(|value| *value /= side);
}

fn mean(points: impl Iterator<Item = Point>) -> Option<Point> {
    let (sum, count) =
        points.fold(([0.0; 2], 0.0), |(sum, n), p| ([sum[0] + p[0], sum[1] + p[1]], n + 1.0));
    (count > 0.0).then(|| sum.map(|sum| sum / count))
}

fn from_coordinates(network: &Network, neighbours: &[Vec<usize>]) -> Option<Vec<Point>> {
    let (mut known, mut points) = project(network);
    if 2 * known.len() < neighbours.len() || to_origin(&mut points) == [0.0; 2] {
        return None;
    }
    normalise(&mut points);
    let mut places = vec![None; neighbours.len()];
    known.iter().zip(&points).for_each(|(&node, &point)| places[node] = Some(point));
    // The rest settle among their neighbours, or else in rows underneath.
    let mut at = 0;
    while let Some(&node) = known.get(at) {
        for &next in &neighbours[node] {
            if places[next].is_none() {
                places[next] = mean(neighbours[next].iter().filter_map(|&other| places[other]));
                known.push(next);
            }
        }
        at += 1;
    }
    for &node in (0..20).flat_map(|_| &known[points.len()..]) {
        places[node] = mean(neighbours[node].iter().filter_map(|&other| places[other]));
    }
    let bottom = to_origin(&mut points)[1];
    let mut spare =
        (0..).map(|n: u32| [f64::from(n % 25) / 24.0, bottom + 0.04 * f64::from(2 + n / 25)]);
    let mut points: Vec<Point> =
        places.iter().filter_map(|place| place.or_else(|| spare.next())).collect();
    // Nodes in one city spiral out from it.
    let mut crowds = std::collections::BTreeMap::new();
    for point in &mut points {
        let earlier =
            crowds.entry(point.map(|value| libm::round(value * 500.0) as i64)).or_insert(0.0);
        let (radius, angle) = (0.014 * libm::sqrt(*earlier), 2.4 * *earlier);
        *point = [point[0] + radius * libm::cos(angle), point[1] + radius * libm::sin(angle)];
        *earlier += 1.0;
    }
    Some(points)
}

/// The nodes that have a position, and their points on an equirectangular map that is cut open at
/// the widest gap between their longitudes.
fn project(network: &Network) -> (Vec<usize>, Vec<Point>) {
    let (mut globe, mut plane) = (Vec::new(), Vec::new());
    for (index, node) in network.nodes.iter().enumerate() {
        match node.position {
            Some(Position::Geographic { latitude, longitude }) => {
                globe.push((index, [longitude.rem_euclid(360.0), -latitude]))
            }
            Some(Position::Plane { x, y }) => plane.push((index, [x, y])),
            None => {}
        }
    }
    if plane.len() >= globe.len() {
        return plane.into_iter().unzip();
    }
    let mut longitudes: Vec<f64> = globe.iter().map(|(_, point)| point[0]).collect();
    longitudes.sort_by(f64::total_cmp);
    longitudes.push(longitudes[0] + 360.0);
    let widest = longitudes.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
    let cut = widest.map_or(0.0, |gap| (gap[0] + gap[1]) / 2.0);
    let middle = mean(globe.iter().map(|(_, point)| *point)).unwrap_or_default();
    let squeeze = libm::cos(middle[1].to_radians()).max(0.1);
    globe
        .into_iter()
        .map(|(node, [x, y])| (node, [(x - cut).rem_euclid(360.0) * squeeze, y]))
        .unzip()
}

/// Each node goes one layer past its deepest input, and is sorted by its neighbours' mean height.
fn in_layers(network: &Network, neighbours: &[Vec<usize>]) -> Option<Vec<Point>> {
    let mut graph = DiGraph::<(), ()>::new();
    for _ in neighbours {
        graph.add_node(());
    }
    let ends = |arc| (NodeIndex::new(network.tail(arc)), NodeIndex::new(network.head(arc)));
    graph.extend_with_edges(network.data_arcs().map(ends));
    let mut depths = vec![0; neighbours.len()];
    for node in petgraph::algo::toposort(&graph, None).ok().filter(|_| graph.edge_count() > 0)? {
        for next in graph.neighbors(node) {
            depths[next.index()] = depths[next.index()].max(depths[node.index()] + 1);
        }
    }
    let mut layers = vec![Vec::new(); depths.iter().max()? + 1];
    depths.iter().enumerate().for_each(|(node, &depth)| layers[depth].push(node));
    let widest = layers.iter().map(Vec::len).max()? as f64;
    let height = (0.8 * widest).min(0.8 * layers.len() as f64);
    let mut points = vec![[0.0; 2]; neighbours.len()];
    for sweep in 0..4 {
        for (depth, layer) in layers.iter_mut().enumerate() {
            let pull = |node: usize| {
                let inputs =
                    neighbours[node].iter().filter(|&&other| sweep > 1 || depths[other] < depth);
                mean(inputs.map(|&other| points[other])).map_or(0, |mean| (mean[1] * 1e6) as i64)
            };
            layer.sort_by_cached_key(|&node| pull(node));
            for (place, &node) in layer.iter().enumerate() {
                let y = (place as f64 + 0.5) / layer.len() as f64 - 0.5;
                points[node] = [depth as f64, y * height * 1.5];
            }
        }
    }
    Some(points)
}

/// Lays out each connected part, and sets the parts on shelves, the largest first.
fn by_distance(neighbours: &[Vec<usize>]) -> Vec<Point> {
    let mut search = Search { neighbours, seen: vec![0; neighbours.len()], round: 0 };
    let mut points = vec![[0.0; 2]; neighbours.len()];
    let mut parts = Vec::new();
    for start in 0..neighbours.len() {
        if search.seen[start] == 0 {
            let nodes: Vec<usize> =
                search.nearest(start, usize::MAX).iter().map(|found| found.0).collect();
            relax(&mut search, &nodes, &mut points);
            let mut part: Vec<Point> = nodes.iter().map(|&node| points[node]).collect();
            lay_flat(&mut part);
            parts.push((to_origin(&mut part).map(|side| side + 1.5), nodes, part));
        }
    }
    parts.sort_by(|a, b| b.0[1].total_cmp(&a.0[1]));
    let area: f64 = parts.iter().map(|part| part.0[0] * part.0[1]).sum();
    let width = parts.iter().map(|part| part.0[0]).fold(libm::sqrt(1.5 * area), f64::max);
    let (mut left, mut top, mut bottom) = (0.0, 0.0, 0.0);
    for (size, nodes, part) in parts {
        if left + size[0] > width {
            (left, top) = (0.0, bottom);
        }
        nodes.iter().zip(part).for_each(|(&node, [x, y])| points[node] = [left + x, top + y]);
        (left, bottom) = (left + size[0], f64::max(bottom, top + size[1]));
    }
    points
}

/// Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman 2019): springs between
/// pairs of nodes. In a large graph a node feels only those near it and a few pivots.
fn relax(search: &mut Search, nodes: &[usize], points: &mut [Point]) {
    const STEPS: u32 = 30;
    let total = search.neighbours.len();
    let near = (PAIRS / total).max(4);
    let mut stream = Stream::new(0, "layout", nodes[0] as u64);
    let mut springs = Vec::new();
    for &node in nodes {
        points[node] = [stream.unit(), stream.unit()];
        let others = search.nearest(node, near).into_iter().skip(1);
        springs.extend(others.map(|(other, hops)| (node, other, hops, 1.0)));
    }
    if nodes.len() > near {
        let pivots = (near / 2).min(100);
        for _ in 0..pivots {
            let pivot = nodes[stream.below(nodes.len() as u64) as usize];
            let others = search.nearest(pivot, usize::MAX).into_iter().skip(near);
            springs.extend(
                others.map(|(node, hops)| (node, pivot, hops, (nodes.len() / pivots) as f64)),
            );
        }
    }
    for at in 1..springs.len() {
        springs.swap(at, stream.below(at as u64 + 1) as usize);
    }
    let longest = springs.iter().map(|spring| spring.2).fold(1.0, f64::max);
    for step in 0..STEPS {
        let cooled = f64::from(step) / f64::from(STEPS - 1);
        let pace = libm::pow(longest * longest, 1.0 - cooled) * libm::pow(0.03, cooled);
        for &(node, other, hops, weight) in &springs {
            let gap = [0, 1].map(|axis| points[other][axis] - points[node][axis]);
            let length = (gap[0] * gap[0] + gap[1] * gap[1]).sqrt().max(1e-9);
            let pull = (weight * pace / (hops * hops)).min(1.0) * (length - hops) / length;
            points[node] = [0, 1].map(|axis| points[node][axis] + pull * gap[axis]);
        }
    }
}

/// Turns the points so that their longest axis is level.
fn lay_flat(points: &mut [Point]) {
    let centre = mean(points.iter().copied()).unwrap_or_default();
    let moment = |a: usize, b: usize| -> f64 {
        points.iter().map(|p| (p[a] - centre[a]) * (p[b] - centre[b])).sum()
    };
    let (sin, cos) =
        libm::sincos(libm::atan2(2.0 * moment(0, 1), moment(0, 0) - moment(1, 1)) / 2.0);
    for point in points {
        *point = [point[0] * cos + point[1] * sin, point[1] * cos - point[0] * sin];
    }
}

struct Search<'a> {
    neighbours: &'a [Vec<usize>],
    /// Per node, the last round that found it.
    seen: Vec<usize>,
    round: usize,
}

impl Search<'_> {
    /// Up to `most` nodes with their hops from `start`, the nearest first.
    fn nearest(&mut self, start: usize, most: usize) -> Vec<(usize, f64)> {
        self.round += 1;
        self.seen[start] = self.round;
        let mut found = vec![(start, 0.0)];
        let mut at = 0;
        while let Some(&(node, hops)) = found.get(at) {
            for &next in &self.neighbours[node] {
                if found.len() == most {
                    return found;
                } else if std::mem::replace(&mut self.seen[next], self.round) != self.round {
                    found.push((next, hops + 1.0));
                }
            }
            at += 1;
        }
        found
    }
}
