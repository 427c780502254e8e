//! A drawing as one still picture.

use maud::{Markup, html};

use super::{
    canvas::{Canvas, Point, arrowhead, extent, step, towards, xy},
    drawing::{Drawing, DrawnEdge, DrawnNode, Role},
    labels::{self, FONT_SIZE},
    legend,
};
use crate::chart::{
    INK,
    text::{FONT_FAMILY, legal},
};

const LINK: &str = "#8a929b";
const BLUE: &str = "#0b5394";
const RED: &str = "#c0392b";
const MARGIN: Point = [70.0, 40.0];

impl Drawing {
    /// An `<svg>` element that can stand alone or inside HTML, with `title` as its accessible name.
    /// Labels that would overlap are left to the nodes' tooltips.
    pub fn svg(&self, title: &str) -> String {
        let canvas = self.canvas();
        let (legend, legend_height) = self.legend(canvas.size);
        let [width, height] = [canvas.size[0], canvas.size[1] + legend_height].map(f64::ceil);
        let markup = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(legal(title))
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                font-family=(FONT_FAMILY) font-size=(FONT_SIZE) {
                title { (legal(title)) }
                rect width=(width) height=(height) fill="white" {}
                g fill="none" { (self.links(&canvas)) }
                @for index in self.back_to_front() {
                    @let node = &self.nodes[index];
                    g {
                        title {
                            (legal(&node.label))
                            @if node.rejected > 0 { ": rejected " (node.rejected) }
                        }
                        (symbol(node, canvas.points[index], canvas.radii[index]))
                    }
                }
                (labels::draw(self, &canvas, 1.4))
                (legend)
            }
        };
        markup.into_string()
    }

    fn canvas(&self) -> Canvas {
        let count = self.nodes.len();
        let side = (170.0 * (count as f64).sqrt()).clamp(460.0, 1100.0);
        let [width, height] = extent(self).map(|reach| reach * side);
        let size = [width.max(460.0) + 2.0 * MARGIN[0], height + 2.0 * MARGIN[1]];
        Canvas::new(self, [side; 2], size, node_radius(count))
    }

    fn links(&self, canvas: &Canvas) -> Markup {
        let curves = canvas.curves(self).into_iter();
        let mut curves = Vec::from_iter(curves.map(|(edge, control)| (&self.edges[edge], control)));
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
                    path d=(arrowhead(tip, heading, arrow)) fill=(colour) {}
                }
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
        legend::flow(nodes.chain(edges), width, top)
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

fn tenths(value: f64) -> String {
    format!("{value:.1}")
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
