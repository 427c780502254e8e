//! Sets nodes' names beside them, where they cover nothing.

use std::{cmp::Reverse, collections::BTreeSet};

use maud::{Markup, html};

use super::{
    canvas::{Canvas, Point, towards},
    drawing::{Drawing, DrawnEdge, Role},
};
use crate::chart::{INK, px, text};

pub(crate) const FONT_SIZE: f64 = 12.0;
const LINE_HEIGHT: f64 = 13.0;
const WIDEST: f64 = 130.0;
/// About four lines. The node's tooltip has the rest.
const LONGEST: usize = 72;
const MOST_LABELS: usize = 150;
const SIDES: [Point; 8] = [
    [0.0, -1.0],
    [0.0, 1.0],
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.7, -0.7],
    [-0.7, -0.7],
    [0.7, 0.7],
    [-0.7, 0.7],
];

/// Tries each label on the side with the fewest links first, and drops it if no side is free.
/// A node's marks reach `reach` times its radius.
pub(crate) fn draw(drawing: &Drawing, canvas: &Canvas, reach: f64) -> Markup {
    let mut headings = vec![Vec::new(); drawing.nodes.len()];
    for (_, &DrawnEdge { ends: [from, to], .. }) in drawing.drawn_edges() {
        headings[from].push(towards(canvas.points[from], canvas.points[to]));
        headings[to].push(towards(canvas.points[to], canvas.points[from]));
    }
    let mut order: Vec<usize> = (0..drawing.nodes.len()).collect();
    order.sort_by_key(|&node| (drawing.importance(node), Reverse(headings[node].len())));
    let nodes = canvas.points.iter().zip(&canvas.radii);
    let occupied: BTreeSet<_> =
        nodes.flat_map(|(&at, radius)| cells(at, [radius * reach * 0.6; 2])).collect();
    let (mut written, mut labels) = (BTreeSet::new(), Vec::new());
    let most = if drawing.nodes.len() > 2 * MOST_LABELS { MOST_LABELS / 5 } else { MOST_LABELS };
    for (rank, node) in order.into_iter().take(most).enumerate() {
        let name = text::shorten(&drawing.nodes[node].label, LONGEST);
        let lines = text::wrap(&name, FONT_SIZE, WIDEST);
        let half = [text::widest(&lines, FONT_SIZE) / 2.0, LINE_HEIGHT * lines.len() as f64 / 2.0];
        let mut sides = SIDES;
        sides.sort_by_cached_key(|side| {
            let crosses = |to: &&Point| to[0] * side[0] + to[1] * side[1] > 0.6;
            headings[node].iter().filter(crosses).count()
        });
        let clear = canvas.radii[node] * reach + 3.0;
        let centres = sides.map(|side| {
            let shift = |axis: usize| side[axis] * clear + side[axis].round() * half[axis];
            [0, 1].map(|axis| canvas.points[node][axis] + shift(axis))
        });
        let free = |centre: &&Point, avoid_nodes: bool| {
            (0..2).all(|axis| (half[axis]..canvas.size[axis] - half[axis]).contains(&centre[axis]))
                && !cells(**centre, half).any(|cell| {
                    written.contains(&cell) || (avoid_nodes && occupied.contains(&cell))
                })
        };
        // The first few sources, sinks and attackers are named even if that covers a relay.
        let insist = rank < 12 && drawing.importance(node) != (true, true, Role::Relay);
        let place = centres.iter().find(|centre| free(centre, true));
        if let Some(&[x, y]) =
            place.or_else(|| centres.iter().find(|centre| insist && free(centre, false)))
        {
            written.extend(cells([x, y], half));
            let baselines = (0..).map(|line| y - half[1] + LINE_HEIGHT * (f64::from(line) + 0.8));
            labels.extend(baselines.zip(lines).map(|(y, line)| (x, y, line)));
        }
    }
    html! {
        g fill=(INK) stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke" text-anchor="middle" {
            @for (x, y, line) in labels { text x=(px(x)) y=(px(y)) { (line) } }
        }
    }
}

/// The cells of a coarse grid that a box touches, given its centre and half its size.
fn cells(centre: Point, half: Point) -> impl Iterator<Item = [i32; 2]> {
    let span = move |axis: usize| {
        ((centre[axis] - half[axis]) / 4.0) as i32..=((centre[axis] + half[axis]) / 4.0) as i32
    };
    span(0).flat_map(move |x| span(1).map(move |y| [x, y]))
}
