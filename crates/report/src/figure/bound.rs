//! Goodput beside the bound on it.

use morpho_experiment::{RunResult, sweep::Unit};

use super::{
    arrangement::{Arrangement, Part},
    note,
    sweep::{FILLS, bars, label, points, remarks, scales, value},
};
use crate::chart::{Axis, Bar, Bars, Curve, Curves, Figure, Fill, Label, Panel, Value};

const TITLE: &str = "Goodput and its bound";
const METRICS: [(&str, &str); 2] = [("goodput_bps", "goodput"), ("bound_bps", "bound")];
const MEANING: &str = "The bound is what links and CPUs allow without attackers and failed parts, so goodput can pass it while those still help.";

pub(crate) fn of_run(result: &RunResult) -> Option<Figure> {
    let rates = [
        ("goodput", Some(result.goodput_bps), Fill::Solid),
        ("steady goodput", result.steady_goodput_bps, Fill::Solid),
        ("bound", Some(result.bound_bps?), Fill::Hollow),
        ("min-cut, in wire bits", Some(result.capacity_bps), Fill::Hollow),
    ];
    let axis = &Axis::linear("Rate", Unit::BitsPerSecond, &rates.map(|it| it.1.unwrap_or(0.0)));
    let bars = &rates.map(|(name, rate, fill)| Bar {
        group: None,
        label: Label::plain(name),
        fill,
        value: rate.map(Value::exact).ok_or("no value"),
    });
    let panels = vec![Bars { axis, bars, key: &[], guide: None }.draw()];
    Some(Figure {
        title: TITLE.into(),
        panels,
        notes: [vec![MEANING.into()], note::of_run(result)].concat(),
    })
}

/// Bars inside their bounds or, against a number, a panel for each series with its two curves.
pub(crate) fn of_sweep(arrangement: &Arrangement, most_panels: usize) -> Option<Figure> {
    let summary = arrangement.summary;
    summary.cells.iter().find_map(|cell| cell.estimate(METRICS[1].0))?;
    let values = &METRICS
        .map(|(metric, _)| Vec::from_iter(summary.cells.iter().map(|it| value(it, metric))));
    let heights = |cell: usize| values.iter().filter_map(move |it| Some(it[cell]?.highest()));
    let (scales, remark) = scales(arrangement, heights);
    let axis =
        |part: &Part, label: &str| Axis::linear(label, Unit::BitsPerSecond, &scales[&part.heading]);

    let (mut panels, mut count) = (Vec::new(), 0);
    let mut add = |draw: &dyn Fn() -> Panel| {
        count += 1;
        panels.extend((count <= most_panels).then(draw));
    };
    for part in &arrangement.panels {
        let Some((x, numbers)) = arrangement.across() else {
            add(&|| {
                let cells = part.groups.iter().flat_map(|(_, cells)| cells);
                let bounds = Vec::from_iter(cells.map(|&cell| Some(values[1][cell]?.middle)));
                let (axis, bars) = (&axis(part, "Goodput"), &bars(arrangement, part, &values[0]));
                Bars { axis, bars, key: &FILLS, guide: None }
                    .draw_with_bounds(&bounds)
                    .headed(&part.heading)
            });
            continue;
        };
        for (name, cells) in &part.groups {
            add(&|| {
                let curves = &[0, 1].map(|style| Curve {
                    label: Label::plain(METRICS[style].1),
                    style,
                    stepped: false,
                    points: points(cells, numbers, &values[style]),
                });
                let series = if name.is_empty() {
                    String::new()
                } else {
                    label(summary, name, cells).to_string()
                };
                let heading = Vec::from_iter(
                    [&*series, &*part.heading].into_iter().filter(|it| !it.is_empty()),
                );
                Curves { x: &x, y: &axis(part, "Rate"), curves, guide: None }
                    .draw()
                    .headed(&heading.join(", "))
            });
        }
    }
    let mut notes = remarks(summary, METRICS[0].0);
    notes.extend(remark);
    notes.extend(note::of_sweep(summary, MEANING, count, most_panels));
    Some(Figure { title: TITLE.into(), panels, notes })
}
