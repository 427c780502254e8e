//! The time line: an axis, a lane for each kind of event, and a cursor.

use maud::{Markup, html};
use morpho_experiment::{
    RunResult,
    replay::{Mark, MarkKind, Replay},
    sweep::Unit,
};

use super::{
    links::cross,
    nodes::attacker,
    reel::{CPU, RANK, Reel},
};
use crate::{
    chart::{Axis, FAINT_INK, GRID, INK, px, text, translate, xy},
    format::seconds,
    graph::labels::FONT_SIZE,
};

const LANE: f64 = 17.0;
const AXIS: f64 = 24.0;
const LANES: [(MarkKind, &str); 5] = [
    (MarkKind::Attack, "attack starts"),
    (MarkKind::Failure, "failure"),
    (MarkKind::Return, "return"),
    (MarkKind::Quarantine, "quarantine"),
    (MarkKind::Plan, "new plan"),
];

/// The run from left to right.
pub(super) struct Timeline {
    pub span: [f64; 2],
    duration_s: f64,
}

impl Timeline {
    pub(super) fn new(result: &RunResult, span: [f64; 2]) -> Self {
        Self { span, duration_s: result.duration_s }
    }

    pub(super) fn x(&self, time_s: f64) -> f64 {
        let share = Some(time_s / self.duration_s).filter(|share| share.is_finite());
        self.span[0] + share.unwrap_or(0.0).clamp(0.0, 1.0) * (self.span[1] - self.span[0])
    }

    /// From the top of the picture; and its height.
    pub(super) fn draw(
        &self,
        result: &RunResult,
        replay: &Replay,
        reel: &mut Reel,
    ) -> (Markup, f64) {
        let [left, right] = self.span;
        let of_kind =
            |kind| replay.marks.iter().filter(move |it| it.kind == kind).take(Replay::MOST_FRAMES);
        let lanes = Vec::from_iter(LANES.iter().filter(|lane| of_kind(lane.0).next().is_some()));
        let bottom = AXIS + LANE * lanes.len() as f64 + 4.0;
        let axis = Axis::linear("Time", Unit::Seconds, &[self.duration_s]);
        let end = axis.place(self.duration_s);
        let ticks = axis.ticks().filter(|(place, _)| *place <= end);
        let cursor = (0..=reel.last).map(|position| translate(self.x(reel.time_s(position)), 0.0));
        let cursor = reel.by_position("transform", cursor.collect());
        let markup = html! {
            text x=(left - 14.0) y="16" text-anchor="end" { (axis.title) }
            @for (place, tick) in ticks {
                @let x = self.x(self.duration_s * place / end);
                text x=(px(x)) y="16" text-anchor="middle" { (tick) }
                path d={ "M" (xy(x, AXIS)) "v-4" } stroke=(INK) {}
            }
            path d={ "M" (xy(left, AXIS)) "H" (right) } stroke=(INK) {}
            @for (lane, &&(kind, name)) in lanes.iter().enumerate() {
                @let y = AXIS + LANE * (lane as f64 + 0.7);
                text x=(left - 14.0) y=(px(y + 0.35 * FONT_SIZE)) text-anchor="end" fill=(FAINT_INK) { (name) }
                path d={ "M" (xy(left, y)) "H" (right) } stroke=(GRID) {}
                @for mark in of_kind(kind) {
                    g.mark transform=(translate(self.x(mark.time_s), y)) {
                        title { (seconds(mark.time_s)) ": " (text::legal(&describe(result, mark))) }
                        (symbol(kind))
                    }
                }
            }
            path.cursor d={ "M0 " (AXIS) "l-4-6h8zV" (bottom) } fill=(INK) stroke=(INK) stroke-width="1.4"
                transform=(cursor.value) data-play=[cursor.play] {}
        };
        (markup, bottom)
    }
}

fn symbol(kind: MarkKind) -> Markup {
    html! {
        @match kind {
            MarkKind::Attack => g transform="translate(0 1.5)scale(0.5)" { (attacker()) },
            MarkKind::Failure => (cross([0.0; 2], 4.5)),
            MarkKind::Return => path d="M-5 0h10M0-5v10" stroke=(CPU) stroke-width="2.4" {},
            MarkKind::Quarantine => path d="M-4.5-4.5h9v9h-9z" fill="white" stroke=(INK) stroke-width="1.4" {},
            _ => path d="M0 6V-6l8 3.5l-8 3.5" fill=(RANK) stroke=(RANK) stroke-width="1.4" {},
        }
    }
}

/// What happened, in words.
pub(crate) fn describe(result: &RunResult, mark: &Mark) -> String {
    let (node, peer) =
        (result.name_of(&mark.node), mark.peer.as_deref().map(|id| result.name_of(id)));
    let part = peer.map_or(node.into(), |peer| format!("the link {node} – {peer}"));
    let first = match mark.kind {
        MarkKind::Attack => format!("{node} attacks"),
        MarkKind::Failure => format!("{part} fails"),
        MarkKind::Return => format!("{part} returns"),
        MarkKind::Quarantine => format!("{} ignores {node}", peer.unwrap_or("a neighbour")),
        _ => format!("{node} makes a new plan"),
    };
    match mark.count {
        0 | 1 => first,
        count => format!("{first}, and {} more", count - 1),
    }
}
