//! A large network as a table of its regions, classes or hops, each with its arrivals over time.

use maud::{Markup, html};
use morpho_experiment::replay::{GroupReplay, Replay};

use super::{
    reel::{CPU, Gauge, LOAD, POLLUTION, RANK, Reel, ever},
    timeline::Timeline,
};
use crate::{
    chart::{FAINT_INK, GRID, INK, px, text, translate, xy},
    format::counted,
    graph::labels::FONT_SIZE,
};

/// Where the time line lies, with names before it and columns after it.
pub(super) const SPAN: [f64; 2] = [170.0, 440.0];
const CHART: f64 = 26.0;
const LINE: f64 = 14.0;
const SMALL_FONT: f64 = 10.5;
const RANK_AREA: &str = "#d3e3f3";
const BAR: f64 = 44.0;

/// A figure that each group has at each position.
struct Column {
    heading: &'static str,
    colour: &'static str,
    of: fn(&GroupReplay) -> &[u8],
    /// Whether the last position shows its mean.
    is_load: bool,
}

const COLUMNS: [Column; 5] = [
    Column { heading: "Arrived", colour: RANK, of: |it| &it.arrived, is_load: false },
    Column { heading: "Sending", colour: LOAD, of: |it| &it.load, is_load: true },
    Column { heading: "CPU", colour: CPU, of: |it| &it.cpu, is_load: true },
    Column { heading: "Polluted", colour: POLLUTION, of: |it| &it.polluted, is_load: false },
    Column { heading: "Ignored", colour: INK, of: |it| &it.quarantined, is_load: false },
];

struct Table<'a> {
    timeline: &'a Timeline,
    /// Each with its left edge.
    columns: Vec<(f64, &'static Column)>,
    number: Gauge,
    bar: Gauge,
}

/// The rows from `top`, and where they end.
pub(super) fn draw(
    replay: &Replay,
    timeline: &Timeline,
    reel: &mut Reel,
    top: f64,
) -> (Markup, f64) {
    let groups = &replay.groups[..replay.groups.len().min(2 * Replay::MOST_GROUPS)];
    let is_used = |(index, column): &(usize, &Column)| {
        *index < 3 || groups.iter().any(|group| ever((column.of)(group)))
    };
    let used = COLUMNS.iter().enumerate().filter(is_used).map(|(_, column)| column);
    let table = Table {
        timeline,
        columns: (0..).map(|column| SPAN[1] + 16.0 + 59.0 * f64::from(column)).zip(used).collect(),
        number: reel.gauge("text", |share| format!("{:.0}%", 100.0 * share)),
        bar: reel.gauge("width", |share| px(BAR * share)),
    };
    let (mut rows, mut y) = (Vec::new(), top);
    for kind in groups.chunk_by(|a, b| a.by == b.by) {
        rows.push(table.heading(&kind[0].by, y + 20.0));
        y += 28.0;
        for group in kind {
            let (row, height) = table.row(group, reel);
            rows.push(html! { g transform=(translate(0.0, y)) { (row) } });
            y += height;
        }
    }
    // What is still to come is too faint to be taken for rank.
    let veils = (0..=reel.last).map(|position| {
        let x = timeline.x(reel.time_s(position));
        format!("M{}H{}V{}H{}z", xy(x, top + 26.0), SPAN[1], px(y), px(x))
    });
    let veil = reel.by_position("d", veils.collect());
    let markup = html! {
        @for row in rows { (row) }
        path d=(veil.value) data-play=[veil.play] fill="white" fill-opacity="0.95" {}
    };
    (markup, y)
}

impl Table<'_> {
    fn heading(&self, by: &str, y: f64) -> Markup {
        let name = match by {
            "region" => "By region",
            "class" => "By class",
            _ => "By hops from a source",
        };
        html! {
            text x="12" y=(px(y)) font-weight="bold" { (name) }
            @for (x, column) in &self.columns {
                text x=(px(x + BAR)) y=(px(y)) text-anchor="end" fill=(FAINT_INK) { (column.heading) }
            }
        }
    }

    /// And its height.
    fn row(&self, group: &GroupReplay, reel: &Reel) -> (Markup, f64) {
        let room = SPAN[0] - 20.0;
        let name = text::wrap_name(&group.name, FONT_SIZE, room);
        let attackers = Some(group.attackers).filter(|&count| count > 0);
        let attackers = attackers.map(|count| format!(", {}", counted(count, "attacker")));
        let size = counted(group.members, "node") + &attackers.unwrap_or_default();
        let size = text::wrap(&size, SMALL_FONT, room);
        let height = (LINE * (name.len() + size.len()) as f64).max(CHART) + 6.0;
        let columns =
            self.columns.iter().enumerate().filter(|(index, _)| *index > 0 || group.sinks > 0);
        let markup = html! {
            @for (index, line) in name.iter().chain(&size).enumerate() {
                @let is_faint = index >= name.len();
                text x="12" y=(px(11.0 + LINE * index as f64)) font-size=[is_faint.then_some(SMALL_FONT)]
                    fill=[is_faint.then_some(FAINT_INK)] { (line) }
            }
            rect x=(SPAN[0]) width=(SPAN[1] - SPAN[0]) height=(CHART) fill="none" stroke=(GRID) {}
            path d=(self.area(&group.rank, reel)) fill=(RANK_AREA) stroke=(LOAD) stroke-width="0.8" {}
            path d=(self.area(&group.arrived, reel)) fill=(RANK) {}
            @for (_, (x, column)) in columns {
                @let series = series(group, column, reel);
                @let (number, bar) = (reel.show(self.number, &series), reel.show(self.bar, &series));
                text x=(px(x + BAR)) y="14" text-anchor="end" data-play=[number.play] { (number.value) }
                rect x=(px(*x)) y="19" width=(BAR) height="6" fill=(GRID) {}
                rect x=(px(*x)) y="19" width=(bar.value) height="6" fill=(column.colour) data-play=[bar.play] {}
            }
        };
        (markup, height)
    }

    fn area(&self, series: &[u8], reel: &Reel) -> String {
        let values = reel.expand(series);
        let is_corner = |&at: &usize| at == reel.last || values[at - 1..=at + 1] != [values[at]; 3];
        let points = (1..=reel.last).filter(is_corner).map(|position| {
            let x = self.timeline.x(reel.time_s(position));
            format!("L{}", xy(x, CHART * (1.0 - f64::from(values[position]) / 100.0)))
        });
        format!("M{}{}V{CHART}z", xy(SPAN[0], CHART), String::from_iter(points))
    }
}

fn series(group: &GroupReplay, column: &Column, reel: &Reel) -> Vec<u8> {
    let saved = (column.of)(group);
    let values = reel.expand(saved);
    let sum: f64 = values.iter().map(|&percent| f64::from(percent) / 100.0).sum();
    if column.is_load { reel.with_mean(saved, sum / reel.last as f64) } else { values }
}

pub(super) fn legend() -> Vec<(&'static str, Markup)> {
    let area = |fill, edge| html! { path d="M4 6L28-6V6z" fill=(fill) stroke=(edge) stroke-width="0.8" {} };
    vec![
        ("arrived at honest sinks, 0 to 100%", area(RANK, RANK)),
        ("mean rank", area(RANK_AREA, LOAD)),
    ]
}
