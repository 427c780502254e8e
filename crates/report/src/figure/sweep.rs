//! One metric of a sweep, as curves or bars.

use std::collections::BTreeMap;

use morpho_experiment::{
    Error,
    sweep::{Cell, CellSummary, Metric, Summary, Unit},
};

use super::{
    Axes,
    arrangement::{Arrangement, Part},
    forgery_note,
};
use crate::{
    chart::{Axis, Bar, Bars, Curve, Curves, Figure, Fill, Guide, Label, Panel, Value},
    format::{counted, quantity},
};

const GOODPUT: &str = "goodput_bps";
const FORGEABLE: &str = "forgeable";
const UNSIGNED: &str = "unsigned";
const FILLS: [(Fill, &str); 3] =
    [(Fill::Solid, "no known forgery"), (Fill::Hatched, FORGEABLE), (Fill::Hollow, UNSIGNED)];

/// The metric that `axes` asks for.
pub(crate) fn metric(summary: &Summary, axes: &Axes) -> Result<&'static Metric, Error> {
    let metric = Metric::find(axes.y.as_deref().unwrap_or(GOODPUT))?;
    if axes.y.is_some() && summary.cells.iter().all(|cell| cell.estimate(metric.name).is_none()) {
        let cause = format!("no run has a value for `{}`; choose another --y", metric.name);
        return Err(Error::bad_input(cause));
    }
    Ok(metric)
}

/// The first `most_panels` panels, on one scale.
pub(crate) fn figure(arrangement: &Arrangement, metric: &Metric, most_panels: usize) -> Figure {
    let summary = arrangement.summary;
    let values: Vec<Option<Value>> = summary.cells.iter().map(|cell| value(cell, metric)).collect();
    let mut heights: Vec<f64> = values.iter().flatten().map(|value| value.highest()).collect();
    let guide = capacity(summary, metric, &heights);
    heights.extend(guide.map(|guide| guide.value));
    let axis = Axis::linear(metric.label, metric.unit, &heights);
    let mut plot = Plot { arrangement, values, axis, guide, styles: BTreeMap::new() };
    let parts = arrangement.panels.iter().take(most_panels);
    let against = if arrangement.as_curves { "against" } else { "by" };
    Figure {
        title: format!("{} {against} {}", metric.label, arrangement.x.name()),
        panels: parts.map(|part| plot.panel(part).headed(&part.heading)).collect(),
        notes: notes(summary, metric),
    }
}

/// Where each curve starts and ends, in words, if there are few enough to say.
pub(crate) fn trend(arrangement: &Arrangement, metric: &Metric) -> Option<String> {
    const MOST_TOLD: usize = 4;
    let (numbers, unit) = arrangement.x.numbers.as_ref().filter(|_| arrangement.as_curves)?;
    let [Part { groups, .. }] = &arrangement.panels[..] else { return None };
    let ends =
        [f64::min, f64::max].map(|pick| numbers.iter().copied().reduce(pick).unwrap_or_default());
    let tell = |(name, cells): &(String, Vec<usize>)| {
        let [first, last] = ends.map(|end| {
            let &cell = cells.iter().find(|&&cell| numbers[cell] == end)?;
            Some(quantity(value(&arrangement.summary.cells[cell], metric)?.middle, metric.unit))
        });
        let name = label(arrangement.summary, if name.is_empty() { "it" } else { name }, cells);
        Some(format!("{name} goes from {} to {}", first?, last?))
    };
    let curves = groups
        .iter()
        .map(tell)
        .collect::<Option<Vec<_>>>()
        .filter(|told| told.len() <= MOST_TOLD)?;
    let [least, most] =
        ends.map(|end| if *unit == Unit::Count { end.to_string() } else { quantity(end, *unit) });
    Some(format!("{} from {least} to {most}: {}.", arrangement.x.name(), curves.join("; ")))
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
            "Counted as 0 for lack of the right file",
        ),
        (total(&|cell| cell.runs.saturating_sub(valued(cell))), "Left out for lack of a value"),
        (total(&|cell| cell.skipped_runs), "Skipped"),
        (total(&|cell| cell.missing_runs), "Missing"),
    ];
    let remarks = remarks.iter().filter(|(runs, _)| *runs > 0);
    notes.extend(remarks.map(|&(runs, remark)| format!("{remark}: {}.", counted(runs, "run"))));
    let forgeable = summary.manifest.cells.iter().filter(|cell| cell.known_forgery.is_some());
    notes.extend(forgery_note(forgeable.map(|cell| cell.scenario.security.scheme.as_str())));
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
            let label = if name.is_empty() {
                Label::default()
            } else {
                label(self.arrangement.summary, name, cells)
            };
            curves.push(Curve { label, style, stepped: false, points });
        }
        let x = &Axis::of_setting(x.name(), *unit, numbers);
        Curves { x, y: &self.axis, curves: &curves, guide: self.guide }.draw()
    }

    fn bar(&self, group: &str, cell: usize) -> Bar {
        let statistics = &self.arrangement.summary.cells[cell];
        let absence = match statistics {
            CellSummary { runs: 0, skipped_runs: 0, .. } => "missing",
            CellSummary { runs: 0, .. } => "skipped",
            _ if statistics.failed_runs == statistics.runs => "failed",
            _ => "no value",
        };
        Bar {
            group: (!group.is_empty()).then(|| group.into()),
            label: label(self.arrangement.summary, &self.arrangement.bar_name(cell), &[cell]),
            fill: match warning(&self.arrangement.summary.manifest.cells[cell]) {
                Some(UNSIGNED) => Fill::Hollow,
                Some(_) => Fill::Hatched,
                None => Fill::Solid,
            },
            value: self.values[cell].ok_or(absence),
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
