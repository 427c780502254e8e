//! One metric of a sweep, as curves or bars.

use std::collections::BTreeMap;

use morpho_experiment::{
    Error,
    sweep::{Cell, CellSummary, Details, Estimate, Metric, Summary, Unit},
};

use super::{
    arrangement::{Arrangement, Part},
    axes::Axes,
    note,
};
use crate::{
    aggregate,
    chart::{Axis, Bar, Bars, Curve, Curves, Figure, Fill, Guide, Label, Value},
    format::{Scale, counted, quantity},
};

const GOODPUT: &str = "goodput_bps";
/// Metrics that cannot pass 1.
const OF_A_WHOLE: [&str; 2] = ["correct_share", "on_time_share"];
const FORGEABLE: &str = "forgeable";
/// Panels whose greatest values are further apart than this factor do not share a scale.
const COMPARABLE: f64 = 3.0;
const UNSIGNED: &str = "unsigned";
pub(super) const FILLS: [(Fill, &str); 3] =
    [(Fill::Solid, "no known forgery"), (Fill::Hatched, FORGEABLE), (Fill::Hollow, UNSIGNED)];

/// The metric that `axes` asks for.
pub(crate) fn metric(summary: &Summary, axes: &Axes) -> Result<&'static Metric, Error> {
    let of_aggregates = aggregate::sweep::matters_in(&summary.manifest);
    let usual = if of_aggregates { aggregate::sweep::SINK_BYTES } else { GOODPUT };
    let metric = Metric::find(axes.y.as_deref().unwrap_or(usual))?;
    if axes.y.is_some() && summary.cells.iter().all(|cell| estimate(cell, metric.name).is_none()) {
        let cause = format!("no run has a value for `{}`; choose another --y", metric.name);
        return Err(Error::bad_input(cause));
    }
    Ok(metric)
}

/// What a metric is called in this sweep.
pub(crate) fn title(summary: &Summary, metric: &Metric) -> &'static str {
    match metric.name == aggregate::sweep::TIME && aggregate::sweep::matters_in(&summary.manifest) {
        true => "Time until every sink has the value",
        false => metric.label,
    }
}

/// The first `most_panels` panels.
pub(crate) fn figure(arrangement: &Arrangement, metric: &Metric, most_panels: usize) -> Figure {
    let summary = arrangement.summary;
    let values = &Vec::from_iter(summary.cells.iter().map(|cell| value(cell, metric.name)));
    let heights: Vec<f64> = values.iter().flatten().map(|value| value.highest()).collect();
    let guide = capacity(summary, metric, &heights);
    // A flat proof and a growing baseline cross where a linear axis shows neither.
    let spans_decades = arrangement.as_curves
        && aggregate::sweep::matters_in(&summary.manifest)
        && matches!(metric.unit, Unit::Bytes | Unit::Seconds)
        && heights.iter().all(|&height| height > 0.0);
    let whole = OF_A_WHOLE.contains(&metric.name).then_some(1.0);
    let reach = guide.map(|guide| guide.value).or(whole);
    let (scales, remark) =
        scales(arrangement, |cell| values[cell].map(Value::highest).into_iter().chain(reach));
    let title = title(summary, metric);
    // A series looks the same in every panel.
    let mut styles = BTreeMap::new();
    let panels = arrangement.panels.iter().take(most_panels).map(|part| {
        let make = if spans_decades { Axis::logarithmic } else { Axis::linear };
        let axis = &make(title, metric.unit, &scales[&part.heading]).named(metric.name);
        let Some((x, numbers)) = arrangement.across() else {
            let bars = &bars(arrangement, part, values);
            return Bars { axis, bars, key: &FILLS, guide }.draw().headed(&part.heading);
        };
        let curves = part.groups.iter().map(|(name, cells)| {
            let next = styles.len();
            let style = *styles.entry(name).or_insert(next);
            let mut label =
                if name.is_empty() { Label::default() } else { label(summary, name, cells) };
            if !name.is_empty() && cells.iter().all(|&cell| values[cell].is_none()) {
                label.name += &format!(": {}", absence(&summary.cells[cells[0]]));
            }
            Curve { label, style, stepped: false, points: points(cells, numbers, values) }
        });
        Curves { x: &x, y: axis, curves: &Vec::from_iter(curves), guide }
            .draw()
            .headed(&part.heading)
    });
    let against = if arrangement.as_curves { "against" } else { "by" };
    Figure {
        title: format!("{title} {against} {}", in_a_sentence(arrangement.x.name())),
        panels: panels.collect(),
        notes: [remarks(summary, metric.name), Vec::from_iter(remark), note::of_schemes(summary)]
            .concat(),
    }
}

/// Without its capital, unless it starts with an acronym.
fn in_a_sentence(name: &str) -> String {
    let is_acronym = name.chars().nth(1).is_some_and(char::is_uppercase);
    if is_acronym { name.into() } else { name.to_lowercase() }
}

/// By heading, the least and the greatest height that a panel's axis must hold, and a remark if they
/// differ. One scale for all would flatten the times of a small file beside those of a large one.
pub(super) fn scales<'a, I: Iterator<Item = f64>>(
    arrangement: &'a Arrangement,
    heights: impl Fn(usize) -> I,
) -> (BTreeMap<&'a String, Vec<f64>>, Option<String>) {
    let ends = |heights: Vec<f64>| {
        let ends = [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick));
        Vec::from_iter(ends.into_iter().flatten())
    };
    let mut scales = BTreeMap::<&String, Vec<f64>>::new();
    for Part { heading, groups } in &arrangement.panels {
        let cells = groups.iter().flat_map(|(_, cells)| cells);
        let scale = scales.entry(heading).or_default();
        *scale = ends(scale.iter().copied().chain(cells.flat_map(|&cell| heights(cell))).collect());
    }
    let tops = ends(
        scales.values().filter_map(|it| it.last().copied().filter(|&top| top > 0.0)).collect(),
    );
    if matches!(tops[..], [least, most] if most > COMPARABLE * least) {
        return (scales, Some("Each panel has a scale of its own.".into()));
    }
    let shared = ends(scales.values().flatten().copied().collect());
    scales.values_mut().for_each(|scale| scale.clone_from(&shared));
    (scales, None)
}

/// From left to right.
pub(super) fn points(
    cells: &[usize],
    numbers: &[f64],
    values: &[Option<Value>],
) -> Vec<(f64, Option<Value>)> {
    let mut points = Vec::from_iter(cells.iter().map(|&cell| (numbers[cell], values[cell])));
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points
}

pub(super) fn bars(arrangement: &Arrangement, part: &Part, values: &[Option<Value>]) -> Vec<Bar> {
    let summary = arrangement.summary;
    let bar = |group: &String, cell: usize| Bar {
        group: (!group.is_empty()).then(|| group.clone()),
        label: label(summary, &arrangement.bar_name(cell), &[cell]),
        fill: match warning(&summary.manifest.cells[cell]) {
            Some(UNSIGNED) => Fill::Hollow,
            Some(_) => Fill::Hatched,
            None => Fill::Solid,
        },
        value: values[cell].ok_or(absence(&summary.cells[cell])),
    };
    part.groups
        .iter()
        .flat_map(|(group, cells)| cells.iter().map(move |&cell| bar(group, cell)))
        .collect()
}

/// Why a cell has no value.
fn absence(cell: &CellSummary) -> &'static str {
    match cell {
        CellSummary { runs: 0, skipped_runs: 0, .. } => "missing",
        CellSummary { runs: 0, .. } => "skipped",
        _ if cell.failed_runs == cell.runs => "failed",
        _ if cell.corrupt_runs == cell.runs => "corrupt",
        _ => "no value",
    }
}

/// Where a curve starts and ends.
pub(crate) struct Trend {
    pub name: String,
    /// Such as `31.0 → 23.6 Mbit/s`.
    pub change: String,
    /// Such as `Link loss: 0% → 10.0%`.
    pub cause: String,
}

/// The trend of each curve, if there are few enough to tell.
pub(crate) fn trends(arrangement: &Arrangement, metric: &Metric) -> Vec<Trend> {
    const MOST_TOLD: usize = 6;
    let (summary, x) = (arrangement.summary, &arrangement.x);
    let ([Part { groups, .. }], Some((numbers, unit))) = (&arrangement.panels[..], &x.numbers)
    else {
        return Vec::new();
    };
    let trend = |(name, cells): &(String, Vec<usize>)| {
        let point =
            |&cell: &usize| Some((numbers[cell], value(&summary.cells[cell], metric.name)?.middle));
        let mut points: Vec<(f64, f64)> = cells.iter().filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &[first, .., last] = &points[..] else { return None };
        let scale = Scale::fitting([first.1, last.1], metric.unit);
        let setting =
            |at: f64| if *unit == Unit::Count { at.to_string() } else { quantity(at, *unit) };
        Some(Trend {
            name: label(summary, if name.is_empty() { metric.label } else { name }, cells)
                .to_string(),
            change: format!(
                "{} → {} {}",
                scale.number(first.1),
                scale.number(last.1),
                scale.symbol
            ),
            cause: format!("{}: {} → {}", x.name(), setting(first.0), setting(last.0)),
        })
    };
    let told = arrangement.as_curves && groups.len() <= MOST_TOLD;
    groups.iter().filter(|_| told).filter_map(trend).collect()
}

/// The time in which wrong bytes were decoded is no time at all.
pub(crate) fn estimate(cell: &CellSummary, metric: &str) -> Option<Estimate> {
    match Details::is_time(metric) {
        true => cell.details.times.get(metric).copied(),
        false => cell.estimate(metric),
    }
}

pub(super) fn value(cell: &CellSummary, metric: &str) -> Option<Value> {
    let Estimate { mean, ci95, .. } = estimate(cell, metric)?;
    let most = if OF_A_WHOLE.contains(&metric) { 1.0 } else { f64::INFINITY };
    Some(Value { middle: mean, interval: ci95.map(|(low, high)| (low.max(0.0), high.min(most))) })
}

/// The network's capacity, if all cells share it and it does not dwarf their goodput.
fn capacity(summary: &Summary, metric: &Metric, goodputs: &[f64]) -> Option<Guide> {
    let mut capacities = summary.cells.iter().filter_map(|cell| cell.estimate("capacity_bps"));
    let value = capacities.next()?.mean;
    let useful = metric.name == GOODPUT && goodputs.iter().any(|&goodput| 2.0 * goodput > value);
    (useful && capacities.all(|other| other.mean == value))
        .then_some(Guide { name: "capacity", value })
}

/// How the means were made, and of which runs.
pub(super) fn remarks(summary: &Summary, metric: &str) -> Vec<String> {
    let total = |count: &dyn Fn(&CellSummary) -> u32| -> u64 {
        summary.cells.iter().map(|cell| u64::from(count(cell))).sum()
    };
    let mut notes = vec![match summary.manifest.seeds {
        1 => "One seed, so no intervals.".into(),
        seeds => format!("Means of {seeds} seeds, with 95% confidence intervals."),
    }];
    let valued = |cell: &CellSummary| estimate(cell, metric).map_or(0, |estimate| estimate.count);
    let corrupt = |cell: &CellSummary| if Details::is_time(metric) { cell.corrupt_runs } else { 0 };
    let at_zero = [GOODPUT, "capacity_share"].contains(&metric);
    let remarks = [
        (
            total(&|cell| if at_zero { cell.runs - cell.complete_runs } else { 0 }),
            "Ended without the right file, and counted as 0",
        ),
        (total(&corrupt), "Corrupt, and left out"),
        (
            total(&|cell| cell.runs.saturating_sub(valued(cell) + corrupt(cell))),
            "Had no such value, and left out",
        ),
        (total(&|cell| cell.skipped_runs), "Skipped"),
        (total(&|cell| cell.missing_runs), "Missing"),
    ];
    let remarks = remarks.iter().filter(|(runs, _)| *runs > 0);
    notes.extend(remarks.map(|&(runs, remark)| format!("{remark}: {}.", counted(runs, "run"))));
    notes
}

/// What a reader must be told wherever this cell appears.
pub(crate) fn warning(cell: &Cell) -> Option<&'static str> {
    let unsigned = cell.scenario.security.scheme == "none";
    if unsigned { Some(UNSIGNED) } else { cell.known_forgery.as_ref().map(|_| FORGEABLE) }
}

pub(super) fn label(summary: &Summary, name: &str, cells: &[usize]) -> Label {
    let warnings = || cells.iter().map(|&cell| warning(&summary.manifest.cells[cell]));
    let count = |kind| warnings().filter(|&warning| warning == Some(kind)).count();
    let warning = match (count(FORGEABLE), count(UNSIGNED)) {
        (0, unsigned) => (unsigned == cells.len() && !name.contains(UNSIGNED)).then_some(UNSIGNED),
        (forgeable, _) if forgeable == cells.len() => Some(FORGEABLE),
        _ => Some("partly forgeable"),
    };
    Label { name: name.into(), warning }
}
