//! Drawings of networks, as SVG. Every distinction is one of shape, width or dashes as well as of
//! colour, so a drawing survives printing in grey.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use morpho_topology::Network;

type Point = [f64; 2];

const INK: &str = "#1b1f24";
const LINK: &str = "#8a929b";
const BLUE: &str = "#0b5394";
const RED: &str = "#c0392b";
const FONT_SIZE: f64 = 12.0;
/// A generous mean width for a character.
const CHARACTER: f64 = 0.6 * FONT_SIZE;
const LONGEST_LABEL: usize = 24;
const MOST_LABELS: usize = 150;
const MARGIN: Point = [70.0, 40.0];

/// What a node does in a transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// It has the data.
    Source,
    /// It wants the data.
    Sink,
    /// It only passes data on.
    Relay,
}

/// One node of a [`Drawing`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnNode {
    /// Its place, each part from 0 to 1, with y growing downwards.
    pub position: [f64; 2],
    /// Its name.
    pub label: String,
    /// Its role.
    pub role: Role,
    /// Whether it attacks.
    pub attacker: bool,
    /// The polluted packets that it rejected.
    pub rejected: u64,
}

/// One edge of a [`Drawing`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawnEdge {
    /// The indices of its first and second node.
    pub ends: [usize; 2],
    /// Whether it gets an arrowhead.
    pub directed: bool,
    /// How busy it is, from 0 to 1, shown as its width.
    pub load: Option<f64>,
    /// Whether it is part of the min-cut.
    pub bottleneck: bool,
}

impl DrawnNode {
    /// An honest node.
    pub fn new(position: [f64; 2], label: impl Into<String>, role: Role) -> Self {
        Self { position, label: label.into(), role, attacker: false, rejected: 0 }
    }
}

impl DrawnEdge {
    /// An edge with no marks.
    pub fn new(from: usize, to: usize, directed: bool) -> Self {
        Self { ends: [from, to], directed, load: None, bottleneck: false }
    }
}

/// A network to be drawn. Set marks on its nodes and edges, then call [`svg`](Self::svg).
///
/// ```
/// use morpho_report::graph::Drawing;
/// use morpho_topology::{Link, Network, generate};
///
/// let network = Network::from_graph(&generate::butterfly(), &Link::default())?;
/// let mut drawing = Drawing::of(&network);
/// drawing.nodes[network.find("c")?].attacker = true;
/// assert!(drawing.svg("The butterfly").contains("attacker"));
/// # Ok::<(), morpho_topology::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// The nodes.
    pub nodes: Vec<DrawnNode>,
    /// The edges. Self-loops, which carry nothing, are not drawn.
    pub edges: Vec<DrawnEdge>,
}

impl Drawing {
    /// A network's nodes and edges, in its own order and placed by [`morpho_topology::layout`].
    pub fn of(network: &Network) -> Self {
        let placed = network.nodes.iter().zip(morpho_topology::layout(network));
        let mut nodes: Vec<_> = placed
            .map(|(node, at)| {
                DrawnNode::new(at, node.label.as_ref().unwrap_or(&node.id), Role::Relay)
            })
            .collect();
        network.sinks.iter().for_each(|&node| nodes[node].role = Role::Sink);
        network.sources.iter().for_each(|&node| nodes[node].role = Role::Source);
        let edges =
            network.edges.iter().map(|edge| DrawnEdge::new(edge.from, edge.to, edge.directed));
        Self { nodes, edges: edges.collect() }
    }

    /// An `<svg>` element that can stand alone or inside HTML, with `title` as its accessible name.
    /// Labels that would overlap are left to the nodes' tooltips.
    pub fn svg(&self, title: &str) -> String {
        let canvas = Canvas::new(self);
        let (legend, legend_height) = self.legend(canvas.size);
        let [width, height] = [canvas.size[0], canvas.size[1] + legend_height].map(f64::ceil);
        // What matters most is drawn last, and so on top.
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&node| std::cmp::Reverse(self.importance(node)));
        let markup = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(legal(title))
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                font-family="Helvetica, Arial, 'DejaVu Sans', sans-serif" font-size=(FONT_SIZE) {
                title { (legal(title)) }
                rect width=(width) height=(height) fill="white" {}
                g fill="none" { (self.links(&canvas)) }
                @for index in order {
                    @let node = &self.nodes[index];
                    g {
                        title {
                            (legal(&node.label))
                            @if node.rejected > 0 { ": rejected " (node.rejected) }
                        }
                        (symbol(node, canvas.points[index], canvas.radii[index]))
                    }
                }
                g fill=(INK) stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke" {
                    (self.labels(&canvas))
                }
                (legend)
            }
        };
        markup.into_string()
    }

    /// Smaller is more important.
    fn importance(&self, node: usize) -> (bool, bool, Role) {
        let node = &self.nodes[node];
        (!node.attacker && node.role != Role::Source, node.rejected == 0, node.role)
    }

    fn drawn_edges(&self) -> impl Iterator<Item = &DrawnEdge> {
        let drawable = |[from, to]: [usize; 2]| from != to && from.max(to) < self.nodes.len();
        self.edges.iter().filter(move |edge| drawable(edge.ends))
    }

    /// Parallel edges fan out as curves.
    fn links(&self, canvas: &Canvas) -> Markup {
        let mut bundles = BTreeMap::<[usize; 2], Vec<&DrawnEdge>>::new();
        for edge in self.drawn_edges() {
            let [from, to] = edge.ends;
            bundles.entry([from.min(to), from.max(to)]).or_default().push(edge);
        }
        let mut curves = Vec::new();
        for (ends, bundle) in &bundles {
            let [a, b] = ends.map(|node| canvas.points[node]);
            let along = towards(a, b);
            let gap = (distance(a, b) * 0.4 / bundle.len() as f64).min(2.0 * canvas.radius);
            for (at, &edge) in bundle.iter().enumerate() {
                let bend = gap * (at as f64 - (bundle.len() - 1) as f64 / 2.0);
                let middle = [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
                curves.push((edge, step(middle, [-along[1], along[0]], bend)));
            }
        }
        curves.sort_by_key(|(edge, _)| (edge.bottleneck, edge.load.is_some_and(|load| load > 0.0)));
        let thin = (30.0 / (curves.len() as f64).sqrt()).clamp(0.3, 1.3);
        html! {
            @for (edge, control) in curves {
                @let [from, to] = edge.ends.map(|node| canvas.points[node]);
                @let (colour, width, dashes) = stroke(edge, thin, canvas.radius);
                @let heading = towards(control, to);
                @let tip = step(to, heading, -canvas.radii[edge.ends[1]] - 1.0);
                @let arrow = if edge.directed { 0.7 * canvas.radius + 1.5 * width } else { 0.0 };
                @let base = step(tip, heading, -arrow);
                path d={ "M" (xy(from)) "Q" (xy(control)) " " (xy(if edge.directed { base } else { to })) }
                    stroke=(colour) stroke-width=(tenths(width)) stroke-dasharray=[dashes] {}
                @if edge.directed {
                    @let wing = |side: f64| xy(step(base, [-heading[1], heading[0]], side * arrow));
                    path d={ "M" (xy(tip)) "L" (wing(0.45)) "L" (wing(-0.45)) "Z" } fill=(colour) {}
                }
            }
        }
    }

    /// Tries each label on the side with the fewest links first, and drops it if no side is free.
    fn labels(&self, canvas: &Canvas) -> Markup {
        let mut headings = vec![Vec::new(); self.nodes.len()];
        for &DrawnEdge { ends: [from, to], .. } in self.drawn_edges() {
            headings[from].push(towards(canvas.points[from], canvas.points[to]));
            headings[to].push(towards(canvas.points[to], canvas.points[from]));
        }
        let mut order: Vec<usize> = (0..self.nodes.len()).collect();
        order.sort_by_key(|&node| (self.importance(node), std::cmp::Reverse(headings[node].len())));
        let occupied: BTreeSet<_> =
            canvas.points.iter().flat_map(|&at| cells(at, [canvas.radius * 0.7; 2])).collect();
        let mut written = BTreeSet::new();
        let mut labels = Vec::new();
        let most = if self.nodes.len() > 2 * MOST_LABELS { MOST_LABELS / 5 } else { MOST_LABELS };
        for (rank, node) in order.into_iter().take(most).enumerate() {
            let text = shorten(&self.nodes[node].label);
            let half = [text_width(&text) / 2.0, FONT_SIZE * 0.45];
            let mut sides = [[0.0, -1.0], [0.0, 1.0], [1.0, 0.0], [-1.0, 0.0]];
            let crowding = |side: &Point| {
                let across = |to: &&Point| to[0] * side[0] + to[1] * side[1] > 0.5;
                headings[node].iter().filter(across).count()
            };
            sides.sort_by_cached_key(crowding);
            let clear = canvas.radii[node] * 1.4 + 4.0;
            let centres = sides.map(|side| {
                [0, 1].map(|axis| canvas.points[node][axis] + side[axis] * (clear + half[axis]))
            });
            let free = |centre: &&Point, avoid_nodes: bool| {
                (half[0]..canvas.size[0] - half[0]).contains(&centre[0])
                    && !cells(**centre, half).any(|cell| {
                        written.contains(&cell) || (avoid_nodes && occupied.contains(&cell))
                    })
            };
            // The first few sources, sinks and attackers are named even if that covers a relay.
            let insist = rank < 12 && self.importance(node) != (true, true, Role::Relay);
            let place = centres.iter().find(|centre| free(centre, true));
            if let Some(&centre) =
                place.or_else(|| centres.iter().find(|centre| insist && free(centre, false)))
            {
                written.extend(cells(centre, half));
                labels.push((centre, text));
            }
        }
        html! {
            @for ([x, y], text) in labels {
                text x=(tenths(x)) y=(tenths(y + FONT_SIZE * 0.35)) text-anchor="middle" { (text) }
            }
        }
    }

    /// A key to the marks in use, below the graph, and its height.
    fn legend(&self, [width, top]: Point) -> (Markup, f64) {
        let plain = |role| DrawnNode::new([0.0; 2], "", role);
        let has = |test: &dyn Fn(&DrawnNode) -> bool| self.nodes.iter().any(test);
        let relay = plain(Role::Relay);
        let nodes = [
            ("source", plain(Role::Source), has(&|node| node.role == Role::Source)),
            ("sink", plain(Role::Sink), has(&|node| node.role == Role::Sink)),
            ("relay", relay.clone(), has(&|node| node.role == Role::Relay)),
            ("attacker", DrawnNode { attacker: true, ..relay.clone() }, has(&|node| node.attacker)),
            (
                "rejected pollution",
                DrawnNode { rejected: 1, ..relay },
                has(&|node| node.rejected > 0),
            ),
        ];
        let link = DrawnEdge::new(0, 0, false);
        let loaded = self.edges.iter().any(|edge| edge.load.is_some());
        let edges = [
            (
                "min-cut",
                DrawnEdge { bottleneck: true, ..link },
                self.edges.iter().any(|edge| edge.bottleneck),
            ),
            ("idle", DrawnEdge { load: Some(0.0), ..link }, loaded),
            ("half busy", DrawnEdge { load: Some(0.5), ..link }, loaded),
            ("fully busy", DrawnEdge { load: Some(1.0), ..link }, loaded),
        ];
        let nodes = nodes
            .iter()
            .filter(|entry| entry.2)
            .map(|(name, node, _)| (*name, symbol(node, [18.0, 0.0], 6.0)));
        let radius = node_radius(self.nodes.len());
        let edges = edges.iter().filter(|entry| entry.2).map(|(name, edge, _)| {
            let (colour, width, dashes) = stroke(edge, 1.3, radius);
            (*name, html! { path d="M0 0H27" stroke=(colour) stroke-width=(tenths(width)) stroke-dasharray=[dashes] {} })
        });
        let (mut x, mut y) = (12.0, top + 8.0);
        let mut entries = Vec::new();
        for (name, mark) in nodes.chain(edges) {
            let length = 44.0 + text_width(name);
            if x + length > width {
                (x, y) = (12.0, y + 26.0);
            }
            entries.push(html! {
                g transform={ "translate(" (xy([x, y])) ")" } { (mark) text x="33" y="4" fill=(INK) { (name) } }
            });
            x += length;
        }
        (html! { @for entry in entries { (entry) } }, y + 20.0 - top)
    }
}

/// Sizes and places in pixels.
struct Canvas {
    size: Point,
    points: Vec<Point>,
    /// That of an ordinary node.
    radius: f64,
    radii: Vec<f64>,
}

impl Canvas {
    fn new(drawing: &Drawing) -> Self {
        let count = drawing.nodes.len();
        let side = (170.0 * (count as f64).sqrt()).clamp(460.0, 1100.0);
        let unit = |value: f64| if value.is_finite() { value.clamp(0.0, 1.0) } else { 0.0 };
        let scaled = drawing.nodes.iter().map(|node| node.position.map(|value| unit(value) * side));
        let extent = [0, 1].map(|axis| scaled.clone().map(|at| at[axis]).fold(0.0, f64::max));
        let size = [extent[0].max(460.0) + 2.0 * MARGIN[0], extent[1] + 2.0 * MARGIN[1]];
        let points =
            scaled.map(|at| [0, 1].map(|axis| at[axis] + (size[axis] - extent[axis]) / 2.0));
        let radius = node_radius(count);
        let few_sinks = drawing.nodes.iter().filter(|node| node.role == Role::Sink).count() <= 30;
        let stands_out = |node: &DrawnNode| {
            node.attacker || node.role == Role::Source || (few_sinks && node.role == Role::Sink)
        };
        let radii = drawing
            .nodes
            .iter()
            .map(|node| if stands_out(node) { radius.max(6.5) } else { radius });
        Self { size, points: points.collect(), radius, radii: radii.collect() }
    }
}

fn node_radius(count: usize) -> f64 {
    (48.0 / (count as f64).sqrt()).clamp(1.8, 9.0)
}

fn symbol(node: &DrawnNode, at: Point, radius: f64) -> Markup {
    let polygon = |corners: &[Point]| {
        let corners = corners.iter().map(|&corner| xy(step(at, corner, radius)));
        corners.collect::<Vec<_>>().join(" ")
    };
    let (x, y, outline) = (tenths(at[0]), tenths(at[1]), tenths((radius / 5.0).max(0.7)));
    html! {
        @if node.rejected > 0 {
            circle cx=(x) cy=(y) r=(tenths(radius * 1.4 + 2.0)) fill="none" stroke=(RED) stroke-width=(outline) {}
        }
        @if node.attacker {
            polygon points=(polygon(&[[0.0, -1.5], [1.4, 1.0], [-1.4, 1.0]])) fill=(RED) stroke=(INK) stroke-width=(outline) {}
        } @else if node.role == Role::Source {
            polygon points=(polygon(&[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]])) fill=(INK) stroke="white" stroke-width=(outline) {}
        } @else if node.role == Role::Sink {
            polygon points=(polygon(&[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]])) fill="#5b9bd5" stroke=(INK) stroke-width=(outline) {}
        } @else {
            circle cx=(x) cy=(y) r=(tenths(radius)) fill="white" stroke=(INK) stroke-width=(outline) {}
        }
    }
}

/// An edge's colour, width and dashes.
fn stroke(edge: &DrawnEdge, thin: f64, radius: f64) -> (&'static str, f64, Option<&'static str>) {
    let busy = edge.load.filter(|&load| load > 0.0).map(|load| 1.0 + load.min(1.0) * radius * 0.45);
    match (edge.bottleneck, busy, edge.load) {
        (true, ..) => (RED, busy.unwrap_or(2.6), Some("7 3")),
        (false, Some(width), _) => (BLUE, width, None),
        (false, None, Some(_)) => (LINK, thin, Some("2 3")),
        (false, None, None) => (LINK, thin, None),
    }
}

/// The cells of a coarse grid that a box touches, given its centre and half its size.
fn cells(centre: Point, half: Point) -> impl Iterator<Item = [i32; 2]> {
    let span = move |axis: usize| {
        ((centre[axis] - half[axis]) / 3.0) as i32..=((centre[axis] + half[axis]) / 3.0) as i32
    };
    span(0).flat_map(move |x| span(1).map(move |y| [x, y]))
}

fn distance(a: Point, b: Point) -> f64 {
    ((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1])).sqrt()
}

fn towards(from: Point, to: Point) -> Point {
    [0, 1].map(|axis| (to[axis] - from[axis]) / distance(from, to).max(1e-9))
}

fn step(from: Point, heading: Point, length: f64) -> Point {
    [0, 1].map(|axis| from[axis] + heading[axis] * length)
}

fn tenths(value: f64) -> String {
    format!("{value:.1}")
}

fn xy([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}

/// East Asian characters are about twice as wide as others.
fn text_width(text: &str) -> f64 {
    text.chars().map(|c| if c >= '\u{2e80}' { 2.0 * CHARACTER } else { CHARACTER }).sum()
}

/// Text without the characters that XML forbids even when escaped.
fn legal(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c == '\u{fffe}' || c == '\u{ffff}', "\u{fffd}")
}

/// Cuts out the middle, as long names tend to differ at the end.
fn shorten(label: &str) -> String {
    let chars: Vec<char> = legal(label).chars().collect();
    if chars.len() <= LONGEST_LABEL {
        return String::from_iter(chars);
    }
    let (head, tail) = (&chars[..LONGEST_LABEL - 9], &chars[chars.len() - 8..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_bad_numbers_stay_out() {
        let mut drawing = Drawing::default();
        drawing.nodes.push(DrawnNode::new([f64::NAN, 0.0], "<script>\u{1}&", Role::Source));
        drawing.nodes.push(DrawnNode::new([0.0, 0.0], "\"><b>", Role::Sink));
        drawing
            .edges
            .extend([[0, 1], [1, 1], [0, 9]].map(|[from, to]| DrawnEdge::new(from, to, true)));
        drawing.edges[0].load = Some(f64::NAN);
        let svg = drawing.svg("\"<i>");
        assert!(svg.contains("&lt;script&gt;\u{fffd}&amp;"));
        for unwanted in ["<script", "<b>", "<i>", "NaN", "inf"] {
            assert!(!svg.contains(unwanted), "{unwanted}");
        }
    }
}
