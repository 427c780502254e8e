//! Links: as wide as they are busy, with dashes as long as their polluted share.

use maud::{Markup, html};
use morpho_experiment::{
    RunResult,
    replay::{LinkReplay, Replay},
    result::LinkResult,
};

use super::{
    reel::{Gauge, LOAD, POLLUTION, Reel, ever, percent},
    scene::{REACH, Scene},
};
use crate::{
    chart::{INK, px, text::legal},
    graph::canvas::{Canvas, Point, across, arrowhead, distance, step, towards, xy},
};

const IDLE: &str = "#9aa2ab";

/// One direction of a link, by position.
pub(super) struct Series {
    load: Vec<u8>,
    pub polluted: Vec<u8>,
    pub quarantined: Vec<u8>,
    down: Vec<u8>,
}

/// One for each of the result's links that is in the scene: each edge there, and then back.
pub(super) fn series(
    result: &RunResult,
    replay: Option<&Replay>,
    scene: &Scene,
    reel: &Reel,
) -> Vec<[Series; 2]> {
    let one = |index: usize| {
        let link = &result.links[index];
        let mut totals = LinkReplay::default();
        totals.polluted = vec![percent(link.polluted as f64 / link.data.packets.max(1) as f64)];
        let saved = replay.and_then(|replay| replay.links.get(index)).unwrap_or(&totals);
        Series {
            load: reel.with_mean(&saved.load, if is_used(link) { link.utilisation } else { 0.0 }),
            polluted: reel.expand(&saved.polluted),
            quarantined: reel.expand(&saved.quarantined),
            down: reel.expand(&saved.down),
        }
    };
    scene.links.iter().map(|&first| [first, first + 1].map(one)).collect()
}

fn is_used(link: &LinkResult) -> bool {
    link.data.packets > 0 || link.material.packets > 0 || link.polluted > 0
}

pub(super) struct Links {
    /// Of a link that is fully busy.
    widest: f64,
    width: Gauge,
    dashes: Gauge,
    switch: Gauge,
}

/// A curve from one node to just short of another.
struct Lane {
    path: String,
    tip: Point,
    heading: Point,
}

impl Links {
    pub(super) fn new(reel: &mut Reel, radius: f64) -> Self {
        let widest = (0.8 * radius).max(2.4);
        Self {
            widest,
            width: reel.gauge("stroke-width", |load| px(width(widest, load))),
            dashes: reel.gauge("stroke-dasharray", |share| dashes(widest, share)),
            switch: reel.switch(),
        }
    }

    pub(super) fn draw(
        &self,
        result: &RunResult,
        (scene, canvas): (&Scene, &Canvas),
        series: &[[Series; 2]],
        reel: &Reel,
    ) -> Markup {
        let (mut loads, mut marks) = (Vec::new(), Vec::new());
        for (index, control) in canvas.curves(&scene.drawing) {
            let (edge, first) = (&scene.drawing.edges[index], scene.links[index]);
            let used = [first, first + 1].map(|link| is_used(&result.links[link]));
            let ways = (0..2).filter(|&way| used[way] || (way == 0 && !used[1]));
            for way in ways {
                let (link, series) = (&result.links[first + way], &series[index][way]);
                let ends = [edge.ends[way], edge.ends[1 - way]];
                let has_arrow = used[way] || edge.directed;
                let lane = self.lane(canvas, ends, control, used == [true; 2], has_arrow);
                let [from, to] = ends.map(|node| legal(&scene.drawing.nodes[node].label));
                let title = html! {
                    title { (from) " → " (to) ": " (link.data.packets) " data packets, " (link.polluted) " polluted" }
                };
                let width = reel.show(self.width, &series.load);
                loads.push(html! {
                    g {
                        (title)
                        path d=(lane.path) stroke=(IDLE) stroke-width=(px(self.widest / 8.0)) {}
                        @if used[way] {
                            path d=(lane.path) stroke=(LOAD) stroke-width=(width.value) data-play=[width.play] {}
                        }
                        @if has_arrow { path d=(arrowhead(lane.tip, lane.heading, self.arrow())) fill="#5d6f82" {} }
                    }
                });
                marks.push(reel.when(self.switch, &series.polluted, || {
                    let dashes = reel.show(self.dashes, &series.polluted);
                    html! {
                        path.polluted data-link=(first + way) d=(lane.path) stroke=(POLLUTION) stroke-width=(px(0.65 * self.widest))
                            stroke-dasharray=(dashes.value) data-play=[dashes.play] { (title) }
                        path d=(arrowhead(lane.tip, lane.heading, self.arrow())) fill=(POLLUTION) {}
                    }
                }));
                marks.push(reel.when(self.switch, &series.quarantined, || {
                    self.barrier(step(lane.tip, lane.heading, -self.arrow() - 3.0), lane.heading)
                }));
            }
            let [a, b] = edge.ends.map(|node| canvas.points[node]);
            let middle = [0, 1].map(|axis| (a[axis] + b[axis] + 2.0 * control[axis]) / 4.0);
            marks.push(
                reel.when(self.switch, &series[index][0].down, || cross(middle, self.widest)),
            );
        }
        html! { g fill="none" { @for part in loads.iter().chain(&marks) { (part) } } }
    }

    fn arrow(&self) -> f64 {
        1.3 * self.widest
    }

    /// Where data flows both ways, each keeps to its right.
    fn lane(
        &self,
        canvas: &Canvas,
        ends: [usize; 2],
        control: Point,
        is_shared: bool,
        has_arrow: bool,
    ) -> Lane {
        let [from, to] = ends.map(|node| canvas.points[node]);
        let aside = if is_shared { 0.55 * self.widest } else { 0.0 };
        let [from, control, to] =
            [from, control, to].map(|point| step(point, across(towards(from, to)), aside));
        let (heading, room) = (towards(control, to), distance(control, to));
        let tip = step(to, heading, -(REACH * canvas.radii[ends[1]]).min(room));
        let end = step(tip, heading, if has_arrow { -0.9 * self.arrow() } else { 0.0 });
        // On a short link the control point must not lie past the end.
        let control = if distance(end, to) > room { end } else { control };
        Lane { path: format!("M{}Q{} {}", xy(from), xy(control), xy(end)), tip, heading }
    }

    fn barrier(&self, at: Point, heading: Point) -> Markup {
        let [left, right] =
            [-1.0, 1.0].map(|side| xy(step(at, across(heading), side * self.widest)));
        html! { path.quarantined d={ "M" (left) "L" (right) } stroke=(INK) stroke-width=(px(0.4 * self.widest)) {} }
    }

    pub(super) fn legend(&self, series: &[[Series; 2]]) -> Vec<(&'static str, Markup)> {
        let line = |load: f64| {
            html! {
                path d="M0 0H28" stroke=(IDLE) stroke-width=(px(self.widest / 8.0)) {}
                path d="M0 0H28" stroke=(LOAD) stroke-width=(px(width(self.widest, load))) {}
            }
        };
        let polluted = |share: f64| {
            html! {
                (line(1.0))
                path d="M0 0H28" stroke=(POLLUTION) stroke-width=(px(0.65 * self.widest)) stroke-dasharray=(dashes(self.widest, share)) {}
            }
        };
        let any = |of: fn(&Series) -> &[u8]| series.iter().flatten().any(|link| ever(of(link)));
        let mut entries =
            vec![("idle", line(0.0)), ("half busy", line(0.5)), ("fully busy", line(1.0))];
        if any(|link| &link.polluted) {
            entries
                .extend([("10% polluted so far", polluted(0.1)), ("all polluted", polluted(1.0))]);
        }
        if any(|link| &link.quarantined) {
            entries.push((
                "link ignored",
                html! { (line(0.0)) (self.barrier([20.0, 0.0], [1.0, 0.0])) },
            ));
        }
        if any(|link| &link.down) {
            entries.push(("link down", html! { (line(0.0)) (cross([14.0, 0.0], 6.0)) }));
        }
        entries
    }
}

fn width(widest: f64, load: f64) -> f64 {
    if load > 0.0 { widest * (0.2 + 0.8 * load) } else { 0.0 }
}

/// There is always a gap, so that pollution shows in grey too.
fn dashes(widest: f64, share: f64) -> String {
    let (period, dash) = (1.5 * widest, 1.5 * widest * (0.12 + 0.72 * share));
    format!("{dash:.2} {:.2}", period - dash)
}

/// The mark of a failure.
pub(super) fn cross([x, y]: Point, half: f64) -> Markup {
    let corner = |right: f64, down: f64| xy([x + right * half, y + down * half]);
    let path = format!(
        "M{}L{}M{}L{}",
        corner(-1.0, -1.0),
        corner(1.0, 1.0),
        corner(-1.0, 1.0),
        corner(1.0, -1.0)
    );
    html! {
        path d=(path) stroke="white" stroke-width=(px(0.8 * half)) stroke-linecap="round" {}
        path.down d=(path) stroke=(INK) stroke-width=(px(0.35 * half)) stroke-linecap="round" {}
    }
}
