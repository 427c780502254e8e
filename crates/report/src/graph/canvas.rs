//! Where a drawing's nodes and edges lie, in pixels.

use std::collections::BTreeMap;

use super::drawing::{Drawing, DrawnNode, Role};

pub(crate) type Point = [f64; 2];

pub(crate) struct Canvas {
    pub size: Point,
    pub points: Vec<Point>,
    /// That of an ordinary node.
    pub radius: f64,
    pub radii: Vec<f64>,
}

impl Canvas {
    /// Stretches the positions by `scale`, and centres them in `size`.
    pub(crate) fn new(drawing: &Drawing, scale: Point, size: Point, radius: f64) -> Self {
        let extent = extent(drawing);
        let place = |node: &DrawnNode| {
            let centred = |axis: usize| unit(node.position[axis]) - extent[axis] / 2.0;
            [0, 1].map(|axis| centred(axis) * scale[axis] + size[axis] / 2.0)
        };
        let few_sinks = drawing.nodes.iter().filter(|node| node.role == Role::Sink).count() <= 30;
        let stands_out = |node: &DrawnNode| {
            node.attacker || node.role == Role::Source || (few_sinks && node.role == Role::Sink)
        };
        let radii = drawing
            .nodes
            .iter()
            .map(|node| if stands_out(node) { radius.max(6.5) } else { radius });
        let points = drawing.nodes.iter().map(place).collect();
        Self { size, points, radius, radii: radii.collect() }
    }

    /// Moves nodes apart where they would hide the link between them, but none by more than its
    /// diameter. A node's marks reach `reach` times its radius.
    pub(crate) fn uncover_links(&mut self, drawing: &Drawing, reach: f64) {
        const ROUNDS: usize = 8;
        let pace = 2.0 * self.radius / ROUNDS as f64;
        for _ in 0..ROUNDS {
            let mut pushed = self.points.clone();
            for (_, edge) in drawing.drawn_edges() {
                let [a, b] = edge.ends;
                let wanted = reach * (self.radii[a] + self.radii[b]) + 3.0 * self.radius;
                let lacking = (wanted - distance(self.points[a], self.points[b])).max(0.0);
                let heading = towards(self.points[a], self.points[b]);
                pushed[a] = step(pushed[a], heading, -lacking / 4.0);
                pushed[b] = step(pushed[b], heading, lacking / 4.0);
            }
            for (point, to) in self.points.iter_mut().zip(pushed) {
                *point = step(*point, towards(*point, to), distance(*point, to).min(pace));
            }
        }
    }

    /// Each edge's index and the control point of its curve, by which parallel edges fan out.
    pub(crate) fn curves(&self, drawing: &Drawing) -> Vec<(usize, Point)> {
        let mut bundles = BTreeMap::<[usize; 2], Vec<usize>>::new();
        for (index, edge) in drawing.drawn_edges() {
            let [from, to] = edge.ends;
            bundles.entry([from.min(to), from.max(to)]).or_default().push(index);
        }
        let mut curves = Vec::new();
        for (ends, bundle) in &bundles {
            let [a, b] = ends.map(|node| self.points[node]);
            let gap = (distance(a, b) * 0.4 / bundle.len() as f64).min(2.0 * self.radius);
            for (at, &edge) in bundle.iter().enumerate() {
                let bend = gap * (at as f64 - (bundle.len() - 1) as f64 / 2.0);
                let middle = [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0];
                curves.push((edge, step(middle, across(towards(a, b)), bend)));
            }
        }
        curves
    }
}

/// How far the positions reach along each axis.
pub(crate) fn extent(drawing: &Drawing) -> Point {
    [0, 1]
        .map(|axis| drawing.nodes.iter().map(|node| unit(node.position[axis])).fold(0.0, f64::max))
}

fn unit(value: f64) -> f64 {
    if value.is_finite() { value.clamp(0.0, 1.0) } else { 0.0 }
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    ((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1])).sqrt()
}

pub(crate) fn towards(from: Point, to: Point) -> Point {
    [0, 1].map(|axis| (to[axis] - from[axis]) / distance(from, to).max(1e-9))
}

pub(crate) fn step(from: Point, heading: Point, length: f64) -> Point {
    [0, 1].map(|axis| from[axis] + heading[axis] * length)
}

/// A quarter turn to the right of a heading.
pub(crate) fn across([x, y]: Point) -> Point {
    [-y, x]
}

pub(crate) fn xy([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}

/// The outline of an arrowhead.
pub(crate) fn arrowhead(tip: Point, heading: Point, length: f64) -> String {
    let wing = |side: f64| xy(step(step(tip, heading, -length), across(heading), side * length));
    format!("M{}L{}L{}Z", xy(tip), wing(0.45), wing(-0.45))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::drawing::DrawnEdge;

    #[test]
    fn only_the_ends_of_a_hidden_link_move_and_not_far() {
        let node = |x| DrawnNode::new([x, 0.0], "", Role::Relay);
        let drawing = Drawing {
            nodes: [0.0, 0.5, 0.53, 1.0].map(node).into(),
            edges: (0..3).map(|from| DrawnEdge::new(from, from + 1, false)).collect(),
        };
        let mut canvas = Canvas::new(&drawing, [1000.0; 2], [1000.0, 0.0], 10.0);
        canvas.uncover_links(&drawing, 2.0);
        let xs = Vec::from_iter(canvas.points.iter().map(|point| point[0]));
        assert_eq!([xs[0], xs[3]], [0.0, 1000.0]);
        assert!(xs[1] >= 480.0 && xs[2] <= 550.0 && xs[2] - xs[1] > 60.0, "{xs:?}");
    }
}
