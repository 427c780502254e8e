//! Puts the time line, a line of status, the network and a legend together.

use maud::{Markup, html};
use morpho_experiment::{RunResult, replay::Replay, result::SinkResult};
use morpho_topology::Network;

use super::{
    groups,
    links::{self, Links},
    nodes::{self, Nodes},
    reel::Reel,
    scene::{REACH, Scene},
    timeline::Timeline,
};
use crate::{
    chart::{INK, text::FONT_FAMILY, translate},
    format::{counted, seconds},
    graph::{
        canvas::{Canvas, Point, extent},
        labels::{self, FONT_SIZE},
        legend,
    },
};

const WIDTH: f64 = 760.0;
const MARGIN: Point = [64.0, 42.0];
const SPAN: [f64; 2] = [110.0, WIDTH - 24.0];
const STATUS: f64 = 44.0;

/// What a picture is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    /// A page, which shows the end until its script moves on.
    Live,
    /// Paper, at this many seconds.
    At(f64),
}

pub(crate) struct Picture {
    pub svg: Markup,
    pub reel: Reel,
    /// Where the time line starts and ends, as shares of the width.
    pub span: [f64; 2],
    /// How many nodes it draws one by one.
    pub nodes: usize,
}

/// What lies between the status and the legend.
struct Body {
    markup: Markup,
    bottom: f64,
    legend: Vec<(&'static str, Markup)>,
    /// By position, the links that have carried pollution.
    polluted: Vec<usize>,
}

impl Picture {
    /// The whole network or its groups over time. Nothing if the result has no replay.
    pub(crate) fn of_replay(
        result: &RunResult,
        network: Option<&Network>,
        view: View,
    ) -> Option<Self> {
        let replay = result.replay.as_ref()?;
        let mut reel = Reel::new(result, Some(replay));
        match view {
            View::Live => reel.is_live = true,
            View::At(time_s) => reel.shown = reel.nearest(time_s),
        }
        let scene = if replay.groups.is_empty() { Some(Scene::of(result, network)?) } else { None };
        let timeline = Timeline::new(result, if scene.is_some() { SPAN } else { groups::SPAN });
        let (above, top) = timeline.draw(result, replay, &mut reel);
        let body = match &scene {
            Some(scene) => map(result, Some(replay), scene, &mut reel, top + STATUS),
            None => {
                let (markup, bottom) = groups::draw(replay, &timeline, &mut reel, top + STATUS);
                Body {
                    markup,
                    bottom: bottom + 8.0,
                    legend: groups::legend(),
                    polluted: Vec::new(),
                }
            }
        };
        let svg = frame(result, (above, top), body, &mut reel);
        let nodes = scene.map_or(0, |scene| scene.nodes.len());
        Some(Self { svg, reel, span: timeline.span.map(|x| x / WIDTH), nodes })
    }

    /// The network or an excerpt, from the run's totals. Nothing if its links are not stored.
    pub(crate) fn of_totals(result: &RunResult, network: Option<&Network>) -> Option<Self> {
        let (scene, mut reel) = (Scene::of(result, network)?, Reel::new(result, None));
        let mut body = map(result, None, &scene, &mut reel, STATUS);
        if scene.nodes.len() < result.nodes.len() {
            body.polluted.clear();
        }
        let svg = frame(result, (html! {}, 0.0), body, &mut reel);
        Some(Self { svg, reel, span: [0.0, 1.0], nodes: scene.nodes.len() })
    }
}

fn map(
    result: &RunResult,
    replay: Option<&Replay>,
    scene: &Scene,
    reel: &mut Reel,
    top: f64,
) -> Body {
    let canvas = &canvas(scene);
    let link_series = links::series(result, replay, scene, reel);
    let node_series = nodes::series(result, replay, scene, &link_series, reel);
    let (links, nodes) = (Links::new(reel, canvas.radius), Nodes::new(reel));
    let markup = html! {
        g transform=(translate(0.0, top)) {
            (links.draw(result, (scene, canvas), &link_series, reel))
            (nodes.draw((scene, canvas), &node_series, reel))
            (labels::draw(&scene.drawing, canvas, REACH + 0.3))
        }
    };
    let rank = match replay {
        _ if result.aggregate.is_some() => "has the value",
        Some(_) => "rank",
        None => "a sink's rank",
    };
    let polluted = |position: usize| {
        link_series.iter().flatten().filter(|link| link.polluted[position] > 0).count()
    };
    Body {
        markup,
        bottom: top + canvas.size[1] + 8.0,
        legend: [nodes::legend(scene, &node_series, rank), links.legend(&link_series)].concat(),
        polluted: (0..=reel.last).map(polluted).collect(),
    }
}

/// Keeps the layout's proportions, so that a map stays one.
fn canvas(scene: &Scene) -> Canvas {
    let root = (scene.nodes.len() as f64).sqrt();
    let room = [WIDTH - 2.0 * MARGIN[0], (95.0 * root).clamp(260.0, 640.0)];
    let reach = extent(&scene.drawing);
    let scale = (room[0] / reach[0].max(0.01)).min(room[1] / reach[1].max(0.01));
    let size = [WIDTH, scale * reach[1] + 2.0 * MARGIN[1]];
    let mut canvas = Canvas::new(&scene.drawing, [scale; 2], size, (48.0 / root).clamp(2.2, 10.0));
    canvas.uncover_links(&scene.drawing, REACH);
    canvas
}

fn frame(result: &RunResult, (above, top): (Markup, f64), body: Body, reel: &mut Reel) -> Markup {
    let when = |position: usize| match seconds(reel.time_s(position)) {
        time if position < reel.last => format!("At {time}"),
        time => format!("At the end, {time}, with mean loads"),
    };
    let status = |position: usize| status(result, reel, position, body.polluted.get(position));
    let [when, status] =
        [&when as &dyn Fn(usize) -> String, &status].map(|it| (0..=reel.last).map(it).collect());
    let (when, status) = (reel.by_position("text", when), reel.by_position("text", status));
    let (legend, height) = legend::flow(body.legend, WIDTH, body.bottom);
    let height = (body.bottom + height).ceil();
    html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The network, with its load and its pollution"
            width=(WIDTH) height=(height) viewBox={ "0 0 " (WIDTH) " " (height) }
            font-family=(FONT_FAMILY) font-size=(FONT_SIZE) fill=(INK) {
            rect width=(WIDTH) height=(height) fill="white" {}
            (above)
            text.status x="12" y=(top + 20.0) font-size="14" font-weight="bold" data-play=[when.play] { (when.value) }
            text.status x="12" y=(top + 38.0) data-play=[status.play] { (status.value) }
            (body.markup)
            (legend)
        }
    }
}

fn status(result: &RunResult, reel: &Reel, position: usize, polluted: Option<&usize>) -> String {
    let is_done = |sink: &&SinkResult| sink.time_s.is_some_and(|time| reel.after(time) <= position);
    let done = || result.counted_sinks().filter(is_done);
    let right = done().filter(|sink| sink.correct).count();
    let what = if result.aggregate.is_some() { "value" } else { "file" };
    let mut text =
        format!("Sinks with the right {what}: {right} of {}.", result.counted_sinks().count());
    if done().count() > right {
        text += &format!(" With a wrong one: {}.", done().count() - right);
    }
    if let Some(&links) = polluted.filter(|_| result.pollution.injected > 0) {
        text += &format!(" Pollution has crossed {}.", counted(links as u64, "link"));
    }
    text
}
