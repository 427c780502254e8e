//! The tables of a sweep and of a comparison.

use morpho_experiment::sweep::{Cell, CellSummary, Manifest, Summary, Unit};

use super::{
    comparison,
    layout::{blocks, labelled, printable, table, wrapped},
};
use crate::{
    aggregate,
    format::{Scale, percent},
    spread, words,
};

const LISTED_CELLS: usize = 60;

/// The cells of a sweep that has not run, each with the reason why it will be skipped, if any.
pub fn plan(manifest: &Manifest, skipped: &[Option<String>]) -> String {
    let mut header = vec!["Case".to_string()];
    header.extend(manifest.keys.iter().cloned());
    header.push("Runs".into());
    let row = |(cell, skipped): (&Cell, &Option<String>)| {
        let runs = skipped
            .as_ref()
            .map_or_else(|| manifest.seeds.to_string(), |reason| format!("skipped: {reason}"));
        [vec![words::cell_name(cell)], cell.values.clone(), vec![runs]].concat()
    };
    blocks([
        table(&header, manifest.cells.iter().zip(skipped).map(row)),
        format!("{}\n", words::sweep_size(manifest)),
    ])
}

/// A sweep's means with their intervals or, for a comparison, the schemes from best to worst.
pub fn sweep(summary: &Summary) -> String {
    let manifest = &summary.manifest;
    let text = match (manifest.comparison, aggregate::sweep::matters_in(manifest)) {
        (true, false) => comparison::brief(summary),
        (true, true) => {
            let answer = printable(&aggregate::sweep::winner(summary).join("\n")) + "\n";
            let answer =
                answer + &comparison::ties(summary).map(|it| wrapped(&it)).unwrap_or_default();
            blocks([answer, tables(summary), labelled(comparison::notes(summary))])
        }
        (false, _) => blocks([tables(summary), labelled(words::sweep_notes(summary))]),
    };
    blocks([text, missing(summary)])
}

/// What [`sweep`] leaves out of a comparison: every figure, forgery, note and reason.
pub fn full_comparison(summary: &Summary) -> String {
    let has_more_figures = !aggregate::sweep::matters_in(&summary.manifest);
    let figures = if has_more_figures { tables(summary) } else { String::new() };
    blocks([labelled(words::sweep_notes(summary)), figures])
}

fn tables(summary: &Summary) -> String {
    let manifest = &summary.manifest;
    let mut cells = if manifest.comparison { summary.ranking() } else { summary.iter().collect() };
    let hidden = cells.len().saturating_sub(LISTED_CELLS);
    cells.truncate(LISTED_CELLS);
    let scale = |metric: &str, unit| {
        Scale::fitting(cells.iter().filter_map(|(_, cell)| Some(cell.estimate(metric)?.mean)), unit)
    };
    let goodput = scale("goodput_bps", Unit::BitsPerSecond);
    let latency = scale("decode_time_p100_s", Unit::Seconds);
    let cpu = scale("cpu_per_packet_s", Unit::Seconds);

    let mut header: Vec<String> = match manifest.comparison {
        true => vec!["Scheme".into(), "Mode".into()],
        false => [vec!["Case".into()], manifest.keys.clone()].concat(),
    };
    let name = |cell: &Cell| match manifest.comparison {
        true => vec![words::cell_name(cell), cell.scenario.coding.mode.to_string()],
        false => [vec![words::cell_name(cell)], cell.values.clone()].concat(),
    };
    let arrivals = spread::matters_in(manifest).then(|| {
        let columns = spread::Columns::new(summary);
        let rows = cells.iter().map(|&(cell, found)| [name(cell), columns.row(found)].concat());
        table(&[header.clone(), columns.header("\n")].concat(), rows)
    });
    header.extend([
        format!(">Goodput\n{}", goodput.symbol),
        format!(">Bound\n{}", goodput.symbol),
        ">Share of\ncapacity".into(),
        ">Payload\nshare".into(),
        format!(">Latency\n{}", latency.symbol),
        format!(">CPU/packet\n{}", cpu.symbol),
        "Limit".into(),
        "Complete\nruns".into(),
    ]);
    let row = |&(cell, statistics): &(&Cell, &CellSummary)| {
        let mean = |metric: &str, show: &dyn Fn(f64) -> String| {
            statistics.estimate(metric).map_or("-".into(), |estimate| show(estimate.mean))
        };
        let mut row = name(cell);
        row.extend([
            statistics
                .estimate("goodput_bps")
                .map_or("-".into(), |estimate| goodput.estimate(estimate)),
            mean("bound_bps", &|rate| goodput.number(rate)),
            mean("capacity_share", &percent),
            mean("payload_share", &percent),
            mean("decode_time_p100_s", &|time| latency.number(time)),
            mean("cpu_per_packet_s", &|time| cpu.number(time)),
            statistics.limit.map_or("-", words::resource).into(),
            words::outcomes(statistics),
        ]);
        row
    };
    let (header, rows) = match aggregate::sweep::matters_in(manifest) {
        true => aggregate::sweep::table(manifest, &cells),
        false => (header, cells.iter().map(row).collect()),
    };
    let mut rows = table(&header, rows);
    if hidden > 0 {
        rows += &format!("... and {hidden} more in summary.csv\n");
    }
    let crossovers = aggregate::crossovers(summary).map(|(header, rows)| {
        labelled([("Proofs", aggregate::CROSSOVER_KEY.into())]) + &table(&header, rows)
    });
    blocks([rows, arrivals.unwrap_or_default(), crossovers.unwrap_or_default()])
}

fn missing(summary: &Summary) -> String {
    let manifest = &summary.manifest;
    if summary.missing.is_empty() {
        return String::new();
    }
    let row = |&index: &usize| {
        let run = manifest.run(index);
        vec![index.to_string(), run.id(), manifest.describe(run.cell), run.seed.to_string()]
    };
    let mut text = format!(
        "{} of {} runs are missing. Of N shards, number I makes the runs whose index is I modulo N.\n",
        summary.missing.len(),
        manifest.run_count()
    );
    text += &table(
        &[">Index", "Missing run", "Cell", ">Seed"],
        summary.missing.iter().take(LISTED_CELLS).map(row),
    );
    if summary.missing.len() > LISTED_CELLS {
        text += &format!(
            "... and {} more; summary.csv counts them by cell\n",
            summary.missing.len() - LISTED_CELLS
        );
    }
    text
}
