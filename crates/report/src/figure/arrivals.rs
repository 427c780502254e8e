//! The distribution of arrival times.

use std::collections::BTreeMap;

use morpho_experiment::{
    RunResult, Scenario, breakdown::arrivals, result::SinkResult, sweep::Unit,
};

use super::{arrangement::Arrangement, note, run::clock, sweep::label};
use crate::chart::{Axis, Curve, Curves, Figure, Label, MOST_CURVES, Value};

const TITLE: &str = "Arrival times";
const MOST_REGIONS: usize = 8;

/// Over all honest sinks, and over those of each region if there are few.
pub(crate) fn of_run(result: &RunResult) -> Option<Figure> {
    let regions = result.nodes.iter().filter_map(|node| Some((&node.node, node.region.as_ref()?)));
    let regions = BTreeMap::from_iter(regions);
    let mut by_region = BTreeMap::<&String, Vec<&SinkResult>>::new();
    for sink in result.counted_sinks() {
        if let Some(region) = regions.get(&sink.node) {
            by_region.entry(region).or_default().push(sink);
        }
    }
    if !(2..=MOST_REGIONS).contains(&by_region.len()) {
        by_region.clear();
    }
    let all = if by_region.is_empty() { Label::default() } else { Label::plain("all sinks") };
    let mut series = vec![(all, arrivals(result, result.counted_sinks()))];
    if series[0].1.is_empty() {
        return None;
    }
    series.extend(by_region.into_iter().map(|(region, sinks)| {
        (Label::plain(format!("{region} ({})", sinks.len())), arrivals(result, sinks.into_iter()))
    }));
    let end = series[0].1.last().map_or(0.0, |last| last.0);
    let curves = series
        .into_iter()
        .enumerate()
        .map(|(style, (label, points))| curve(label, style, &points, end));
    let (x, y) = &axes(&result.scenario, clock(result), end);
    let panel = Curves { x, y, curves: &Vec::from_iter(curves), guide: None }.draw();
    Some(Figure { title: TITLE.into(), panels: vec![panel], notes: note::of_run(result) })
}

/// A curve for each cell, pooled over its seeds.
pub(crate) fn of_sweep(arrangement: &Arrangement, most_panels: usize) -> Option<Figure> {
    let summary = arrangement.summary;
    let points = |cell: usize| &summary.cells[cell].details.breakdown.arrivals;
    (0..summary.cells.len()).find(|&cell| !points(cell).is_empty())?;
    let groups = arrangement.side_by_side();
    let parts = groups
        .iter()
        .flat_map(|(heading, cells)| cells.chunks(MOST_CURVES).map(move |it| (heading, it, cells)));
    let parts = Vec::from_iter(parts);
    let mut styles = BTreeMap::new();
    let panels = parts.iter().take(most_panels).map(|&(heading, cells, all)| {
        let end = all
            .iter()
            .filter_map(|&(_, cell)| points(cell).last())
            .fold(0.0, |end, last| last.0.max(end));
        let curves = cells.iter().map(|(name, cell)| {
            let next = styles.len();
            let style = *styles.entry(name).or_insert(next);
            curve(label(summary, name, &[*cell]), style, points(*cell), end)
        });
        let (x, y) = &axes(&summary.manifest.cells[cells[0].1].scenario, "Simulated time", end);
        Curves { x, y, curves: &Vec::from_iter(curves), guide: None }.draw().headed(heading)
    });
    let panels = panels.collect();
    let method = "Pooled over a cell's seeds. Wrong bytes never count as arrived.";
    Some(Figure {
        title: TITLE.into(),
        panels,
        notes: note::of_sweep(summary, method, parts.len(), most_panels),
    })
}

fn axes(scenario: &Scenario, clock: &str, end: f64) -> (Axis, Axis) {
    let (time, share) = match scenario.transfer.blocks {
        _ if scenario.aggregate.is_some() => (clock, "Sinks with the right value"),
        0 | 1 => (clock, "Sinks with the right file"),
        _ => ("Time from a block's start", "Blocks arrived"),
    };
    let x = Axis::linear(time, Unit::Seconds, &[end]).named("time_s");
    (x, Axis::linear(share, Unit::Share, &[1.0]).named("arrived_share"))
}

fn curve(label: Label, style: usize, arrivals: &[(f64, f64)], end: f64) -> Curve {
    let (last, reached) = arrivals.last().copied().unwrap_or_default();
    let tail = (last < end).then_some((end, reached));
    let points = [(0.0, 0.0)].into_iter().chain(arrivals.iter().copied()).chain(tail);
    let points = points.map(|(time, share)| (time, Some(Value::exact(share))));
    Curve { label, style, stepped: true, points: points.collect() }
}
