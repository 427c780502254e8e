//! The charts of one run.

use morpho_experiment::{RunResult, sweep::Unit};

use super::note;
use crate::chart::{Axis, Curve, Curves, Figure, Guide, Label, Value};

const MOST_SINKS: usize = 6;
/// Points enough for a smooth curve.
const MOST_POINTS: usize = 120;

/// Each sink's rank, summed over generations.
pub(crate) fn rank_over_time(result: &RunResult) -> Figure {
    let mut sinks: Vec<_> = result
        .counted_sinks()
        .filter(|sink| !sink.rank_over_time.is_empty() || sink.mean_rank == 0.0)
        .collect();
    if sinks.len() > MOST_SINKS {
        sinks.sort_by(|a, b| a.goodput_bps.total_cmp(&b.goodput_bps));
        sinks = spread(&sinks, MOST_SINKS).map(|(_, sink)| sink).collect();
    }
    let curves = sinks.iter().enumerate().map(|(style, sink)| {
        let mut ranks = [&[(0.0, 0)], &sink.rank_over_time[..]].concat();
        if !sink.decoded {
            ranks.push((result.duration_s, ranks[ranks.len() - 1].1));
        }
        let warning = (sink.wrong_bytes > 0).then_some("wrong bytes");
        let points = spread(&ranks, MOST_POINTS).map(|(_, (time, rank))| (time, rank as f64));
        curve(
            Label { name: format!("sink {}", result.name_of(&sink.node)), warning },
            style,
            points,
        )
    });
    let mut figure = figure(
        result,
        "Rank over time",
        [(clock(result), Unit::Seconds), ("Rank, summed over generations", Unit::Count)],
        &curves.collect::<Vec<_>>(),
        full_rank(result).map(|value| Guide { name: "whole file", value }),
    );
    if sinks.len() < result.sinks.len() {
        let note = format!("{} of {} sinks are shown.", sinks.len(), result.sinks.len());
        figure.notes.insert(0, note);
    }
    figure
}

/// Generations can be rounded to suit the sources, so this goes by what the sinks saw.
fn full_rank(result: &RunResult) -> Option<f64> {
    result.sinks.iter().find_map(|sink| {
        let size = sink.stalled.map(|stall| stall.needed as f64);
        Some(size.or(sink.decoded.then_some(sink.mean_rank))? * result.generations as f64)
    })
}

/// How busy the links and the CPUs were, from the busiest down.
pub(crate) fn load(result: &RunResult) -> Figure {
    let links = result.listed_links().iter().filter(|link| !link.feedback_only);
    let kinds = [
        ("links", links.map(|link| link.utilisation).collect::<Vec<_>>()),
        ("CPUs", result.nodes.iter().map(|node| node.utilisation).collect()),
    ];
    let kinds = kinds.into_iter().enumerate().filter(|(_, (_, loads))| !loads.is_empty());
    let curves = kinds.map(|(style, (name, mut loads))| {
        loads.sort_by(|a, b| b.total_cmp(a));
        let last = loads.len().saturating_sub(1).max(1) as f64;
        let points = spread(&loads, MOST_POINTS).map(|(index, load)| (index as f64 / last, load));
        curve(Label::plain(name), style, points)
    });
    figure(
        result,
        "Load across the network",
        [("Links or CPUs, from the busiest down", Unit::Share), ("Time busy", Unit::Share)],
        &curves.collect::<Vec<_>>(),
        None,
    )
}

/// Only a simulation has a digest: a run over real sockets has none.
pub(super) fn clock(result: &RunResult) -> &'static str {
    if result.digest.is_empty() { "Time" } else { "Simulated time" }
}

/// At most `most` evenly spaced items with their indices, the first and last among them.
fn spread<T: Copy>(items: &[T], most: usize) -> impl Iterator<Item = (usize, T)> {
    let kept = items.len().min(most);
    let indices = (0..kept).map(move |at| at * (items.len() - 1) / (kept - 1).max(1));
    indices.map(|index| (index, items[index]))
}

fn curve(label: Label, style: usize, points: impl IntoIterator<Item = (f64, f64)>) -> Curve {
    let points = points.into_iter().map(|(x, y)| (x, Some(Value::exact(y))));
    Curve { label, style, stepped: true, points: points.collect() }
}

fn figure(
    result: &RunResult,
    title: &str,
    [x, y]: [(&str, Unit); 2],
    curves: &[Curve],
    guide: Option<Guide>,
) -> Figure {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let xs: Vec<f64> = points().map(|&(x, _)| x).collect();
    let ys = points().filter_map(|(_, value)| Some(value.as_ref()?.middle));
    let ys: Vec<f64> = ys.chain(guide.map(|guide| guide.value)).collect();
    let (x, y) = (&Axis::linear(x.0, x.1, &xs), &Axis::linear(y.0, y.1, &ys));
    Figure {
        title: title.into(),
        panels: vec![Curves { x, y, curves, guide }.draw()],
        notes: note::of_run(result),
    }
}
