//! One metric of a sweep, as curves or bars.

use std::collections::{BTreeMap, BTreeSet};

use morpho_experiment::{
    Error,
    sweep::{Cell, CellSummary, Metric, Summary, Unit},
};

use super::{
    arrangement::{Arrangement, Part},
    axes::Axes,
    note::forgery_note,
};
use crate::{
    aggregate,
    chart::{Axis, Bar, Bars, Curve, Curves, Figure, Fill, Guide, Label, Panel, Value},
    format::{Scale, counted, quantity},
};

const GOODPUT: &str = "goodput_bps";
const FORGEABLE: &str = "forgeable";
const UNSIGNED: &str = "unsigned";
const FILLS: [(Fill, &str); 3] =
    [(Fill::Solid, "no known forgery"), (Fill::Hatched, FORGEABLE), (Fill::Hollow, UNSIGNED)];

/// The metric that `axes` asks for.
pub(crate) fn metric(summary: &Summary, axes: &Axes) -> Result<&'static Metric, Error> {
    let of_aggregates = aggregate::sweep::matters_in(&summary.manifest);
    let usual = if of_aggregates { aggregate::sweep::SINK_BYTES } else { GOODPUT };
    let metric = Metric::find(axes.y.as_deref().unwrap_or(usual))?;
    if axes.y.is_some() && summary.cells.iter().all(|cell| cell.estimate(metric.name).is_none()) {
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

/// The first `most_panels` panels, on one scale.
pub(crate) fn figure(arrangement: &Arrangement, metric: &Metric, most_panels: usize) -> Figure {
    let summary = arrangement.summary;
    let values: Vec<Option<Value>> = summary.cells.iter().map(|cell| value(cell, metric)).collect();
    let mut heights: Vec<f64> = values.iter().flatten().map(|value| value.highest()).collect();
    let guide = capacity(summary, metric, &heights);
    heights.extend(guide.map(|guide| guide.value));
    // A flat proof and a growing baseline cross where a linear axis shows neither.
    let spans_decades = arrangement.as_curves
        && aggregate::sweep::matters_in(&summary.manifest)
        && matches!(metric.unit, Unit::Bytes | Unit::Seconds)
        && heights.iter().all(|&height| height > 0.0);
    let title = title(summary, metric);
    let axis =
        if spans_decades { Axis::logarithmic } else { Axis::linear }(title, metric.unit, &heights);
    let mut plot = Plot { arrangement, values, axis, guide, styles: BTreeMap::new() };
    let parts = arrangement.panels.iter().take(most_panels);
    let against = if arrangement.as_curves { "against" } else { "by" };
    Figure {
        title: format!("{title} {against} {}", arrangement.x.name()),
        panels: parts.map(|part| plot.panel(part).headed(&part.heading)).collect(),
        notes: notes(summary, metric),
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
            |&cell: &usize| Some((numbers[cell], value(&summary.cells[cell], metric)?.middle));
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

fn value(cell: &CellSummary, metric: &Metric) -> Option<Value> {
    cell.estimate(metric.name)
        .map(|estimate| Value { middle: estimate.mean, interval: estimate.ci95 })
}

/// The network's capacity, if all cells share it and it does not dwarf their goodput.
fn capacity(summary: &Summary, metric: &Metric, goodputs: &[f64]) -> Option<Guide> {
    let mut capacities = summary.cells.iter().filter_map(|cell| cell.estimate("capacity_bps"));
    let value = capacities.next()?.mean;
    let useful = metric.name == GOODPUT && goodputs.iter().any(|&goodput| 2.0 * goodput > value);
    (useful && capacities.all(|other| other.mean == value))
        .then_some(Guide { name: "capacity", value })
}

fn notes(summary: &Summary, metric: &Metric) -> Vec<String> {
    let total = |count: &dyn Fn(&CellSummary) -> u32| -> u64 {
        summary.cells.iter().map(|cell| u64::from(count(cell))).sum()
    };
    let mut notes = vec![match summary.manifest.seeds {
        1 => "One seed, so no intervals.".into(),
        seeds => format!("Means of {seeds} seeds, with 95% confidence intervals."),
    }];
    let valued =
        |cell: &CellSummary| cell.estimate(metric.name).map_or(0, |estimate| estimate.count);
    let at_zero = [GOODPUT, "capacity_share"].contains(&metric.name);
    let remarks = [
        (
            total(&|cell| if at_zero { cell.runs - cell.complete_runs } else { 0 }),
            "Ended without the right file, and counted as 0",
        ),
        (total(&|cell| cell.runs.saturating_sub(valued(cell))), "Had no such value, and left out"),
        (total(&|cell| cell.skipped_runs), "Skipped"),
        (total(&|cell| cell.missing_runs), "Missing"),
    ];
    let remarks = remarks.iter().filter(|(runs, _)| *runs > 0);
    notes.extend(remarks.map(|&(runs, remark)| format!("{remark}: {}.", counted(runs, "run"))));
    let forgeable = summary.manifest.cells.iter().filter(|cell| cell.known_forgery.is_some());
    notes.extend(forgery_note(forgeable.map(|cell| cell.scenario.security.scheme.as_str())));
    let caveats = summary.manifest.cells.iter().filter_map(|cell| {
        Some(format!("{}: {}.", cell.scenario.security.scheme, cell.scheme_caveat.as_ref()?))
    });
    notes.extend(BTreeSet::from_iter(caveats));
    notes
}

struct Plot<'a> {
    arrangement: &'a Arrangement<'a>,
    /// By cell.
    values: Vec<Option<Value>>,
    axis: Axis,
    guide: Option<Guide>,
    /// A series looks the same in every panel.
    styles: BTreeMap<String, usize>,
}

impl Plot<'_> {
    fn panel(&mut self, part: &Part) -> Panel {
        let x = &self.arrangement.x;
        let Some((numbers, unit)) = x.numbers.as_ref().filter(|_| self.arrangement.as_curves)
        else {
            let groups = part.groups.iter();
            let bars =
                groups.flat_map(|(group, cells)| cells.iter().map(|&cell| self.bar(group, cell)));
            let bars = &bars.collect::<Vec<_>>();
            return Bars { axis: &self.axis, bars, key: &FILLS, guide: self.guide }.draw();
        };
        let mut curves = Vec::new();
        for (name, cells) in &part.groups {
            let mut points: Vec<_> =
                cells.iter().map(|&cell| (numbers[cell], self.values[cell])).collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let next = self.styles.len();
            let style = *self.styles.entry(name.clone()).or_insert(next);
            let mut label = if name.is_empty() {
                Label::default()
            } else {
                label(self.arrangement.summary, name, cells)
            };
            if !name.is_empty() && cells.iter().all(|&cell| self.values[cell].is_none()) {
                label.name += &format!(": {}", self.absence(cells[0]));
            }
            curves.push(Curve { label, style, stepped: false, points });
        }
        let x = &Axis::of_setting(x.name(), *unit, numbers);
        Curves { x, y: &self.axis, curves: &curves, guide: self.guide }.draw()
    }

    /// Why a cell has no value.
    fn absence(&self, cell: usize) -> &'static str {
        match &self.arrangement.summary.cells[cell] {
            CellSummary { runs: 0, skipped_runs: 0, .. } => "missing",
            CellSummary { runs: 0, .. } => "skipped",
            cell if cell.failed_runs == cell.runs => "failed",
            _ => "no value",
        }
    }

    fn bar(&self, group: &str, cell: usize) -> Bar {
        Bar {
            group: (!group.is_empty()).then(|| group.into()),
            label: label(self.arrangement.summary, &self.arrangement.bar_name(cell), &[cell]),
            fill: match warning(&self.arrangement.summary.manifest.cells[cell]) {
                Some(UNSIGNED) => Fill::Hollow,
                Some(_) => Fill::Hatched,
                None => Fill::Solid,
            },
            value: self.values[cell].ok_or(self.absence(cell)),
        }
    }
}

/// What a reader must be told wherever this cell appears.
pub(crate) fn warning(cell: &Cell) -> Option<&'static str> {
    let unsigned = cell.scenario.security.scheme == "none";
    if unsigned { Some(UNSIGNED) } else { cell.known_forgery.as_ref().map(|_| FORGEABLE) }
}

fn label(summary: &Summary, name: &str, cells: &[usize]) -> Label {
    let warnings = || cells.iter().map(|&cell| warning(&summary.manifest.cells[cell]));
    let count = |kind| warnings().filter(|&warning| warning == Some(kind)).count();
    let warning = match (count(FORGEABLE), count(UNSIGNED)) {
        (0, unsigned) => (unsigned == cells.len() && !name.contains(UNSIGNED)).then_some(UNSIGNED),
        (forgeable, _) if forgeable == cells.len() => Some(FORGEABLE),
        _ => Some("partly forgeable"),
    };
    Label { name: name.into(), warning }
}
