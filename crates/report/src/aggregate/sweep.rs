//! A sweep or a comparison of aggregates.

use morpho_experiment::sweep::{Cell, CellSummary, Manifest, Summary, Unit};

use crate::{
    format::{Scale, bytes, quantity, seconds},
    words,
};

pub(crate) const SINK_BYTES: &str = "sink_bytes";
pub(crate) const TIME: &str = "decode_time_p100_s";
/// The figures by which aggregates are judged, each with its column's heading.
pub(crate) const FIGURES: [(&str, &str, Unit); 4] = [
    (SINK_BYTES, "At a sink", Unit::Bytes),
    (TIME, "Time", Unit::Seconds),
    ("wire_bytes", "All links", Unit::Bytes),
    ("cpu_s", "CPU", Unit::Seconds),
];

pub(crate) fn matters_in(manifest: &Manifest) -> bool {
    manifest.cells.iter().all(|cell| cell.scenario.aggregate.is_some())
}

/// What a cell's sinks get.
pub(crate) fn method(cell: &Cell) -> &'static str {
    if cell.proves { "a proof" } else { "every reading" }
}

/// The header and the rows of a table. Its columns span decades, so each figure has its own unit.
pub(crate) fn table(
    manifest: &Manifest,
    cells: &[(&Cell, &CellSummary)],
) -> (Vec<String>, Vec<Vec<String>>) {
    let mut header = match manifest.comparison {
        true => vec!["Scheme".into(), "Sinks get".into()],
        false => [vec!["Case".into()], manifest.keys.clone()].concat(),
    };
    header.extend(FIGURES.map(|(_, heading, _)| format!(">{heading}")));
    header.push("Complete runs".into());
    let row = |&(cell, found): &(&Cell, &CellSummary)| {
        let mut row = vec![words::cell_name(cell)];
        match manifest.comparison {
            true => row.push(method(cell).into()),
            false => row.extend(cell.values.clone()),
        }
        row.extend(FIGURES.map(|(metric, _, unit)| match found.estimate(metric) {
            Some(it) if it.ci95.is_some_and(|(low, high)| low < high) => {
                let scale = Scale::of(it.mean, unit);
                format!("{} {}", scale.estimate(it), scale.symbol)
            }
            Some(it) => quantity(it.mean, unit),
            None => "-".into(),
        }));
        row.push(words::outcomes(found));
        row
    };
    (header, cells.iter().map(row).collect())
}

/// The answer that a comparison gives. A scheme that can be forged wins nothing.
pub(crate) fn winner(summary: &Summary) -> Vec<String> {
    let best = |metric: &str| {
        let sound = summary.iter().filter(|(cell, found)| {
            cell.known_forgery.is_none() && found.runs > 0 && found.complete_runs == found.runs
        });
        let means = sound.filter_map(|(cell, found)| Some((cell, found.estimate(metric)?.mean)));
        means.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, mean)| (words::cell_name(cell), mean))
    };
    match best(TIME).zip(best(SINK_BYTES)) {
        Some(((fastest, time), (smallest, size))) => vec![
            format!("Fastest with no known forgery: {fastest}, in {}.", seconds(time)),
            format!("Fewest bytes at a sink: {smallest}, with {}.", bytes(size.round() as u64)),
        ],
        None => vec!["No scheme without a known forgery completed every run.".into()],
    }
}
