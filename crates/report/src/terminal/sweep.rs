//! The tables of a sweep and of a comparison.

use std::collections::BTreeSet;

use morpho_experiment::{
    scenario::{Crypto, Mode},
    sweep::{Cell, CellSummary, Manifest, Summary, Unit},
};

use super::{blocks, labelled, printable, table};
use crate::{
    format::{Scale, counted, percent},
    words,
};

const LISTED_CELLS: usize = 60;
const LISTED_NOTES: usize = 20;

/// The cells of a sweep that has not run, each with the reason why it will be skipped, if any.
pub fn plan(manifest: &Manifest, skipped: &[Option<String>]) -> String {
    let mut header = vec!["Case".to_string()];
    header.extend(manifest.keys.iter().cloned());
    header.push("Runs".into());
    let row = |(cell, skipped): (&Cell, &Option<String>)| {
        let runs = skipped
            .as_ref()
            .map_or_else(|| manifest.seeds.to_string(), |reason| format!("skipped: {reason}"));
        [vec![name(cell)], cell.values.clone(), vec![runs]].concat()
    };
    blocks([
        table(&header, manifest.cells.iter().zip(skipped).map(row)),
        format!("{}\n", size(manifest)),
    ])
}

/// A sweep's means with their intervals or, for a comparison, the schemes from best to worst.
pub fn sweep(summary: &Summary) -> String {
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
    header.extend([
        format!(">Goodput\n{}", goodput.symbol),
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
        let mut row = match manifest.comparison {
            true => vec![name(cell), cell.scenario.coding.mode.to_string()],
            false => [vec![name(cell)], cell.values.clone()].concat(),
        };
        row.extend([
            statistics
                .estimate("goodput_bps")
                .map_or("-".into(), |estimate| goodput.estimate(estimate)),
            mean("capacity_share", &percent),
            mean("payload_share", &percent),
            mean("decode_time_p100_s", &|time| latency.number(time)),
            mean("cpu_per_packet_s", &|time| cpu.number(time)),
            statistics.limit.map_or("-", words::resource).into(),
            outcomes(statistics),
        ]);
        row
    };
    let mut rows = table(&header, cells.iter().map(row));
    if hidden > 0 {
        rows += &format!("... and {hidden} more in summary.csv\n");
    }
    let answer = if manifest.comparison {
        printable(&words::winner(summary).join("\n")) + "\n"
    } else {
        String::new()
    };
    blocks([answer, rows, labelled(notes(summary)), missing(summary)])
}

/// A cell's case, with the warning that its scheme calls for.
fn name(cell: &Cell) -> String {
    match (cell.scenario.security.scheme.as_str(), &cell.known_forgery) {
        ("none", _) if cell.case == "unsigned" => cell.case.clone(),
        ("none", _) => format!("{} (unsigned)", cell.case),
        (_, Some(_)) => format!("{} (forgeable)", cell.case),
        (_, None) => cell.case.clone(),
    }
}

fn size(manifest: &Manifest) -> String {
    let (cells, seeds) =
        (counted(manifest.cells.len() as u64, "cell"), counted(manifest.seeds.into(), "seed"));
    format!("{}: {cells} x {seeds}", counted(manifest.run_count() as u64, "run"))
}

fn outcomes(cell: &CellSummary) -> String {
    let others = [
        ("corrupt", cell.corrupt_runs),
        ("failed", cell.failed_runs),
        ("skipped", cell.skipped_runs),
        ("missing", cell.missing_runs),
    ];
    let others = others
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{count} {name}"));
    let complete = (cell.runs > 0).then(|| format!("{} of {}", cell.complete_runs, cell.runs));
    complete.into_iter().chain(others).collect::<Vec<_>>().join(", ")
}

fn notes(summary: &Summary) -> Vec<(&'static str, String)> {
    let manifest = &summary.manifest;
    let interval = if manifest.seeds > 1 {
        "± is the 95% confidence interval of the mean"
    } else {
        "One seed gives no interval"
    };
    let mut notes = vec![(
        "Key",
        format!(
            "{}. {interval}. Goodput is the worst sink's, and 0 unless every sink is correct; latency is the time until all have decoded.",
            size(manifest)
        ),
    )];
    let scenarios = || manifest.cells.iter().map(|cell| &cell.scenario);
    if manifest.comparison && scenarios().any(|scenario| scenario.coding.mode != Mode::Routing) {
        notes.push(("Note", "Signatures over plain bytes do not survive recoding, so those schemes ran under routing.".into()));
    }
    if scenarios().any(|scenario| scenario.security.crypto == Crypto::Model) {
        notes.push(("Note", words::MODEL_LABEL.into()));
    }
    let signed = manifest.cells.iter().filter(|cell| cell.scenario.security.scheme != "none");
    let forgeries = signed.filter_map(|cell| {
        Some(format!("{}: {}", cell.scenario.security.scheme, cell.known_forgery.as_ref()?))
    });
    notes.extend(forgeries.collect::<BTreeSet<_>>().into_iter().map(|text| ("Forgeable", text)));

    let mut others = Vec::new();
    for (cell, statistics) in summary.iter() {
        let label = if statistics.runs == 0 { "Skipped" } else { "Unfinished" };
        others.extend(
            statistics
                .reason
                .iter()
                .map(|reason| (label, format!("{}: {reason}", manifest.describe(cell)))),
        );
    }
    let warnings: BTreeSet<&String> =
        summary.cells.iter().flat_map(|cell| &cell.warnings).collect();
    for warning in warnings {
        let mut warned =
            summary.iter().filter(|(_, statistics)| statistics.warnings.contains(warning));
        let scope = match (warned.next(), warned.count() + 1) {
            (_, count) if count == summary.cells.len() => String::new(),
            (Some((cell, _)), 1) => format!("{}: ", manifest.describe(cell)),
            (_, count) => format!("in {count} cells: "),
        };
        others.push(("Warning", format!("{scope}{warning}")));
        if others.len() > LISTED_NOTES {
            break;
        }
    }
    if others.len() > LISTED_NOTES {
        others.truncate(LISTED_NOTES);
        others.push(("", "... and more in runs.csv and each run's result.json".into()));
    }
    notes.extend(others);
    notes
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
