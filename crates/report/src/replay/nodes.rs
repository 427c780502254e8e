//! Nodes: filled as far as their rank, inside a ring that shows their CPU's load.

use std::{collections::BTreeMap, f64::consts::TAU};

use maud::{Markup, html};
use morpho_experiment::{
    RunResult,
    replay::{NodeReplay, Replay},
    result::SinkResult,
};

use super::{
    links::{self, cross},
    reel::{ATTACKER, CPU, Gauge, POLLUTION, RANK, Reel, ever, percent},
    scene::Scene,
};
use crate::{
    chart::{GRID, INK, px, text::legal, translate},
    graph::{
        DrawnNode, Role,
        canvas::{Canvas, xy},
    },
};

// Shapes are drawn for a radius of 10.
const RING: f64 = 15.5;
const CIRCLE: f64 = 10.0;
const DIAMOND: f64 = 12.0;

/// One node, by position.
#[derive(Clone)]
pub(super) struct Series {
    rank: Vec<u8>,
    cpu: Vec<u8>,
    down: Vec<u8>,
    quarantined: Vec<u8>,
    accepted: Vec<u8>,
    rejected: Vec<u8>,
}

/// One for each of the scene's nodes.
pub(super) fn series(
    result: &RunResult,
    replay: Option<&Replay>,
    scene: &Scene,
    links: &[[links::Series; 2]],
    reel: &Reel,
) -> Vec<Series> {
    let sinks = BTreeMap::from_iter(result.sinks.iter().map(|sink| (&sink.node, sink)));
    let one = |&index: &usize| {
        let node = &result.nodes[index];
        let mut totals = NodeReplay::default();
        totals.rank.extend(sinks.get(&node.node).map(|sink| final_rank(sink)));
        totals.accepted_s = (node.pollution.accepted > 0).then_some(0.0);
        totals.rejected_s = (node.pollution.rejected > 0).then_some(0.0);
        let saved = replay.and_then(|replay| replay.nodes.get(index)).unwrap_or(&totals);
        Series {
            rank: reel.expand(&saved.rank),
            cpu: reel.with_mean(&saved.cpu, node.utilisation),
            down: reel.expand(&saved.down),
            quarantined: reel.expand(&[]),
            accepted: reel.since(saved.accepted_s),
            rejected: reel.since(saved.rejected_s),
        }
    };
    let mut nodes = Vec::from_iter(scene.nodes.iter().map(one));
    for (edge, ways) in scene.drawing.edges.iter().zip(links) {
        for (&sender, link) in edge.ends.iter().zip(ways) {
            let both = nodes[sender].quarantined.iter_mut().zip(&link.quarantined);
            both.for_each(|(node, &link)| *node = link.max(*node));
        }
    }
    nodes
}

fn final_rank(sink: &SinkResult) -> u8 {
    match sink.stalled {
        _ if sink.decoded => 100,
        Some(stall) => percent(sink.mean_rank / stall.needed as f64).min(99),
        None => 0,
    }
}

pub(super) struct Nodes {
    circle: Gauge,
    diamond: Gauge,
    ring: Gauge,
    colour: Gauge,
    switch: Gauge,
}

impl Nodes {
    pub(super) fn new(reel: &mut Reel) -> Self {
        Self {
            circle: reel.gauge("d", circle),
            diamond: reel.gauge("d", diamond),
            ring: reel.gauge("stroke-dasharray", arc),
            colour: reel.table("fill", vec![RANK.into(), POLLUTION.into()]),
            switch: reel.switch(),
        }
    }

    pub(super) fn draw(
        &self,
        (scene, canvas): (&Scene, &Canvas),
        series: &[Series],
        reel: &Reel,
    ) -> Markup {
        html! {
            @for index in scene.drawing.back_to_front() {
                @let (node, [x, y]) = (&scene.drawing.nodes[index], canvas.points[index]);
                g.node transform={ (translate(x, y)) (format!("scale({:.2})", canvas.radii[index] / 10.0)) } {
                    title { (legal(&node.label)) @if node.rejected > 0 { ": rejected " (node.rejected) } }
                    (self.node(node, &series[index], reel))
                }
            }
        }
    }

    fn node(&self, node: &DrawnNode, series: &Series, reel: &Reel) -> Markup {
        let load = reel.show(self.ring, &series.cpu);
        let (gauge, outline): (_, fn(f64) -> String) = match node.role {
            Role::Sink => (self.diamond, diamond),
            _ => (self.circle, circle),
        };
        html! {
            (ring(&load.value, load.play))
            @if node.attacker {
                (attacker())
            } @else if node.role == Role::Source {
                (source())
            } @else {
                @let (level, colour) = (reel.show(gauge, &series.rank), reel.show(self.colour, &series.accepted));
                g fill=(colour.value) data-play=[colour.play] { path.rank d=(level.value) data-play=[level.play] {} }
                path d=(outline(1.0)) fill="none" stroke=(INK) stroke-width="1.5" {}
            }
            (reel.when(self.switch, &series.quarantined, fence))
            (reel.when(self.switch, &series.rejected, || html! { g transform="translate(-13 -13)" { (rejected()) } }))
            (reel.when(self.switch, &series.accepted, || html! { g transform="translate(13 -13)" { (accepted()) } }))
            (reel.when(self.switch, &series.down, || cross([0.0; 2], 13.0)))
        }
    }
}

/// `rank` says what a node's level stands for.
pub(super) fn legend(
    scene: &Scene,
    series: &[Series],
    rank: &'static str,
) -> Vec<(&'static str, Markup)> {
    let nodes = &scene.drawing.nodes;
    let has = |role: Role| nodes.iter().any(|node| node.role == role && !node.attacker);
    let any = |of: fn(&Series) -> &[u8]| series.iter().any(|node| ever(of(node)));
    let outline =
        |path: String| html! { path d=(path) fill="none" stroke=(INK) stroke-width="1.5" {} };
    let entries = [
        ("source", has(Role::Source), 0.7, source()),
        ("relay", has(Role::Relay), 0.7, outline(circle(1.0))),
        ("sink", has(Role::Sink), 0.7, outline(diamond(1.0))),
        ("attacker", nodes.iter().any(|node| node.attacker), 0.7, attacker()),
        (rank, true, 0.7, html! { path d=(diamond(0.5)) fill=(RANK) {} (outline(diamond(1.0))) }),
        ("CPU load", true, 0.55, ring(&arc(0.35), None)),
        ("took in pollution", any(|node| &node.accepted), 1.0, accepted()),
        ("rejected pollution", any(|node| &node.rejected), 1.0, rejected()),
        ("in quarantine", any(|node| &node.quarantined), 0.5, fence()),
        (
            "node down",
            any(|node| &node.down),
            0.7,
            html! { (outline(circle(1.0))) (cross([0.0; 2], 11.0)) },
        ),
    ];
    let used = entries.into_iter().filter(|entry| entry.1);
    used.map(|(name, _, scale, mark)| {
        (name, html! { g transform={ "translate(18)scale(" (scale) ")" } { (mark) } })
    })
    .collect()
}

/// The part of a relay's circle below a level.
fn circle(level: f64) -> String {
    let y = CIRCLE * (1.0 - 2.0 * level);
    // An arc needs two ends.
    let x = (CIRCLE * CIRCLE - y * y).sqrt().max(0.1);
    format!("M{}A{CIRCLE} {CIRCLE} 0 {} 0 {}z", xy([-x, y]), u8::from(level > 0.5), xy([x, y]))
}

/// The part of a sink's diamond below a level.
fn diamond(level: f64) -> String {
    let y = DIAMOND * (1.0 - 2.0 * level);
    let x = DIAMOND - y.abs();
    match level > 0.5 {
        true => format!("M{}L-{DIAMOND} 0 0 {DIAMOND} {DIAMOND} 0 {}z", xy([-x, y]), xy([x, y])),
        false => format!("M{}L0 {DIAMOND} {}z", xy([-x, y]), xy([x, y])),
    }
}

fn arc(load: f64) -> String {
    format!("{} 99", px(TAU * RING * load))
}

fn ring(dashes: &str, play: Option<String>) -> Markup {
    html! {
        circle r=(RING) fill="white" stroke=(GRID) stroke-width="3" {}
        circle.cpu r=(RING) fill="none" stroke=(CPU) stroke-width="3.6" transform="rotate(-90)" stroke-dasharray=(dashes) data-play=[play] {}
    }
}

fn source() -> Markup {
    html! { path d="M-8.5-8.5h17v17h-17z" fill=(INK) {} }
}

pub(super) fn attacker() -> Markup {
    html! { path d="M0-13L11.3 6.5H-11.3z" fill=(ATTACKER) stroke=(INK) stroke-width="1.2" {} }
}

fn fence() -> Markup {
    html! { path d="M-20-20h40v40h-40z" fill="none" stroke=(INK) stroke-width="2" stroke-dasharray="6 4" stroke-dashoffset="3" {} }
}

fn accepted() -> Markup {
    html! {
        circle r="7" fill=(POLLUTION) stroke="white" {}
        path d="M0-4.4v5.4m0 1.4v2.2" stroke="white" stroke-width="2.2" {}
    }
}

fn rejected() -> Markup {
    html! {
        circle r="6.5" fill="white" stroke=(INK) {}
        path d="M-3.4 0l2.4 2.8l4.4-5.4" fill="none" stroke=(INK) stroke-width="1.8" {}
    }
}
