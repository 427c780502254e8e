//! The same for a sweep or a comparison.

use std::collections::{BTreeMap, BTreeSet};

use morpho_experiment::{
    scenario::{Crypto, Mode},
    sweep::{Cell, CellSummary, Manifest, Summary},
};

use super::{MODEL_LABEL, some_of};
use crate::format::{counted, rate};

const LISTED_NOTES: usize = 20;

/// The answer that a comparison gives: a forgeable scheme never wins unlabelled, and a run that the
/// protocol held back decides nothing.
pub(crate) fn winner(summary: &Summary) -> Vec<String> {
    let ranking = summary.ranking();
    let signed = |(cell, statistics): &&(&Cell, &CellSummary)| {
        cell.scenario.security.scheme != "none"
            && statistics.runs > 0
            && statistics.complete_runs == statistics.runs
    };
    let mean = |statistics: &CellSummary| {
        statistics.estimate("goodput_bps").map_or(0.0, |estimate| estimate.mean)
    };
    let name = |(cell, statistics): &(&Cell, &CellSummary)| {
        let routed = if cell.scenario.coding.mode == Mode::Routing { " under routing" } else { "" };
        format!("{}{routed}, at {}", cell.case, rate(mean(statistics)))
    };
    let mut lines = Vec::new();
    let sound = ranking.iter().filter(signed).find(|(cell, _)| cell.known_forgery.is_none());
    lines.push(sound.map_or(
        "No scheme without a known forgery completed every run.".into(),
        |best| match best.1.protocol_runs {
            0 => format!("Best with no known forgery: {}.", name(best)),
            _ => "No verdict: the protocol is the limit, and not the scheme.".into(),
        },
    ));
    if let Some(best) = ranking
        .iter()
        .find(signed)
        .filter(|best| best.1.protocol_runs == 0)
        .filter(|best| sound.is_none_or(|sound| mean(best.1) > mean(sound.1)))
    {
        lines.push(format!("Faster, but forgeable: {}.", name(best)));
    }
    let held_back = ranking.iter().filter(|(_, statistics)| statistics.protocol_runs > 0);
    let held_back = Vec::from_iter(held_back.map(|(cell, _)| cell.case.clone()));
    if !held_back.is_empty() {
        lines.push(format!(
            "The protocol is the limit for {}, which the ranking may therefore place too low.",
            some_of(&held_back)
        ));
    }
    lines
}

/// What a reader of a sweep must know, each with a short label.
pub(crate) fn sweep_notes(summary: &Summary) -> Vec<(&'static str, String)> {
    let manifest = &summary.manifest;
    let interval = if manifest.seeds > 1 {
        "± is the 95% confidence interval of the mean"
    } else {
        "One seed gives no interval"
    };
    let are_transfers = manifest.cells.iter().any(|cell| cell.scenario.aggregate.is_none());
    let columns = match are_transfers {
        true => {
            "Goodput is the worst honest sink's, and 0 unless all are correct; latency is the time until all have decoded."
        }
        false => {
            "Bytes count headers and acks; time runs until every sink has the value; CPU time is over all honest nodes."
        }
    };
    let mut notes = vec![("Key", format!("{}. {interval}. {columns}", sweep_size(manifest)))];
    let held_back: u32 = summary.cells.iter().map(|cell| cell.protocol_runs).sum();
    if held_back > 0 {
        notes.push(("Warning", format!(
            "The protocol is the limit in {}: steady goodput is under 0.7 of the bound, so those figures are no verdict on a scheme.",
            counted(held_back.into(), "run")
        )));
    }
    let scenarios = || manifest.cells.iter().map(|cell| &cell.scenario);
    if manifest.comparison
        && are_transfers
        && scenarios()
            .any(|scenario| matches!(scenario.coding.mode, Mode::Recode | Mode::SourceOnly))
    {
        notes.push(("Note", "Signatures over plain bytes do not survive recoding, so those schemes ran under routing.".into()));
    }
    if scenarios().any(|scenario| scenario.security.crypto == Crypto::Model) {
        notes.push(("Note", MODEL_LABEL.into()));
    }
    for (name, has) in [("reference", "with"), ("portable", "without")] {
        if scenarios().any(|scenario| scenario.cpu.profile == name) {
            notes.push(("Profile", format!("`{name}` stands for a CPU {has} AVX-512.")));
        }
    }
    notes.extend(by_scheme(manifest, |cell| &cell.known_forgery).map(|text| ("Forgeable", text)));
    notes.extend(by_scheme(manifest, |cell| &cell.scheme_note).map(|text| ("Scheme", text)));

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

/// A cell's case, with the warning that its scheme calls for.
pub(crate) fn cell_name(cell: &Cell) -> String {
    if let Some(caveat) = &cell.scheme_caveat {
        return format!("{} ({caveat})", cell.case);
    }
    match (cell.scenario.security.scheme.as_str(), &cell.known_forgery) {
        ("none", _) if cell.case == "unsigned" => cell.case.clone(),
        ("none", _) => format!("{} (unsigned)", cell.case),
        (_, Some(_)) => format!("{} (forgeable)", cell.case),
        (_, None) => cell.case.clone(),
    }
}

/// Such as `20 runs: 4 cells x 5 seeds`.
pub(crate) fn sweep_size(manifest: &Manifest) -> String {
    let (cells, seeds) =
        (counted(manifest.cells.len() as u64, "cell"), counted(manifest.seeds.into(), "seed"));
    format!("{}: {cells} x {seeds}", counted(manifest.run_count() as u64, "run"))
}

/// How a cell's runs ended, such as `3 of 5, 2 corrupt`.
pub(crate) fn outcomes(cell: &CellSummary) -> String {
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

/// Each remark that applies to a signed cell, after the schemes that it concerns.
fn by_scheme(
    manifest: &Manifest,
    remark: fn(&Cell) -> &Option<String>,
) -> impl Iterator<Item = String> {
    let mut schemes = BTreeMap::<&str, BTreeSet<&str>>::new();
    for cell in manifest.cells.iter().filter(|cell| cell.scenario.security.scheme != "none") {
        if let Some(remark) = remark(cell) {
            schemes.entry(remark).or_default().insert(&cell.scenario.security.scheme);
        }
    }
    let lines = schemes
        .into_iter()
        .map(|(remark, schemes)| format!("{}: {remark}", Vec::from_iter(schemes).join(", ")));
    lines.collect::<BTreeSet<_>>().into_iter()
}
