//! A comparison of transfers on one screen: the verdict, and a line for each scheme.

use std::collections::BTreeMap;

use morpho_experiment::sweep::{Cell, CellSummary, Estimate, Summary, Unit};

use super::layout::{NOTE, blocks, labelled, table, wrapped};
use crate::{
    aggregate,
    format::{Scale, percent},
    spread, words,
};

/// What stands before a difference that chance could explain.
const TIE: &str = "~";

pub(super) fn brief(summary: &Summary) -> String {
    let mut verdict = words::winner(summary);
    verdict.extend(ties(summary));
    blocks([
        verdict.iter().map(|line| wrapped(line)).collect(),
        ranking(summary),
        labelled(notes(summary)),
    ])
}

/// A paired difference, with its sign, and marked if its interval holds 0.
pub(super) fn difference(difference: Estimate, scale: Scale, beside: f64) -> String {
    // As many decimals as the goodput that it is a difference of.
    let places = scale.number(beside / 10.0).split('.').nth(1).map_or(0, str::len);
    let mean = difference.mean / scale.worth;
    match difference.ci95 {
        Some((_, high)) => {
            let mark = if difference.excludes_zero() { "" } else { TIE };
            format!("{mark}{mean:+.places$} ± {:.places$}", high / scale.worth - mean)
        }
        None => format!("{mean:+.places$}"),
    }
}

/// Says which sound schemes the runs do not separate from the best.
pub(super) fn ties(summary: &Summary) -> Option<String> {
    let (best, leader) = summary.leader()?;
    if summary.manifest.seeds < 2 {
        return Some("With one seed, no two schemes can be told apart; give more --seeds.".into());
    }
    let is_tied = |(cell, found): &(&Cell, &CellSummary)| {
        let is_rival = cell.id != best.id && cell.known_forgery.is_none();
        is_rival && found.goodput_less(leader).is_some_and(|it| !it.excludes_zero())
    };
    let tied =
        Vec::from_iter(summary.ranking().into_iter().filter(is_tied).map(|(cell, _)| &*cell.case));
    let (tied, seeds) = (tied.join(", "), summary.manifest.seeds);
    (!tied.is_empty())
        .then(|| format!("{tied} cannot be told apart from {} on {seeds} seeds.", best.case))
}

fn ranking(summary: &Summary) -> String {
    let means =
        |metric| summary.cells.iter().filter_map(move |cell| Some(cell.estimate(metric)?.mean));
    let goodput = Scale::fitting(means("goodput_bps"), Unit::BitsPerSecond);
    let highest = means("goodput_bps").fold(0.0, f64::max);
    let time = Scale::fitting(means("decode_time_p50_s"), Unit::Seconds);
    let (leader, spreads) = (summary.leader(), spread::matters_in(&summary.manifest));
    let header = [
        "Scheme".into(),
        "Mode".into(),
        format!(">Goodput\n{}", goodput.symbol),
        ">Against\nthe best".into(),
        if spreads { format!(">p50\n{}", time.symbol) } else { ">Payload\nshare".into() },
        "Limit".into(),
    ];
    let row = |(cell, found): (&Cell, &CellSummary)| {
        let mean = |metric| found.estimate(metric).map(|estimate| estimate.mean);
        let against = leader.and_then(|(best, leader)| match best.id == cell.id {
            true => Some("best".into()),
            false => Some(difference(found.goodput_less(leader)?, goodput, highest)),
        });
        let figure = match spreads {
            true => mean("decode_time_p50_s").map(|it| time.number(it)),
            false => mean("payload_share").map(percent),
        };
        let star = if cell.scheme_note.is_some() { NOTE } else { "" };
        let figures =
            [found.estimate("goodput_bps").map(|it| goodput.estimate(it)), against, figure];
        let named = [words::cell_name(cell) + star, cell.scenario.coding.mode.to_string()];
        let figures = figures.map(|figure| figure.unwrap_or("-".into()));
        named.into_iter().chain(figures).chain([ending(found)]).collect()
    };
    table(&header, summary.ranking().into_iter().map(row))
}

/// What limited a cell whose runs all completed, and otherwise what most often went wrong.
fn ending(found: &CellSummary) -> String {
    let faults = [
        ("corrupt", found.corrupt_runs),
        ("unfinished", found.incomplete_runs),
        ("failed", found.failed_runs),
        ("skipped", found.skipped_runs),
        ("missing", found.missing_runs),
    ];
    match faults.into_iter().find(|(_, count)| *count > 0) {
        Some((fault, count)) => format!("{count} {fault}"),
        None => found.limit.map_or("-", words::resource).into(),
    }
}

/// The notes of the full text, less those on single schemes, which have their marks.
pub(super) fn notes(summary: &Summary) -> Vec<(&'static str, String)> {
    let marks = match aggregate::sweep::matters_in(&summary.manifest) {
        true => String::new(),
        false => format!(
            " Differences are taken seed by seed; {TIE} marks one that could be 0, and {NOTE} a note."
        ),
    };
    let key = format!(
        "{}. ± is a 95% confidence interval.{marks} `compare --full` gives all figures, notes, \
         forgeries and reasons.",
        words::sweep_size(&summary.manifest)
    );
    let mut notes = vec![("Key", key)];
    let general = words::sweep_notes(summary).into_iter().filter(|(label, _)| *label == "Note");
    notes.extend(general);
    let mut warnings = BTreeMap::<&String, usize>::new();
    for warning in summary.cells.iter().flat_map(|cell| &cell.warnings) {
        *warnings.entry(warning).or_default() += 1;
    }
    let ran = summary.cells.iter().filter(|cell| cell.runs > 0).count();
    let (common, rare): (Vec<_>, Vec<_>) =
        warnings.into_iter().partition(|(_, count)| *count == ran);
    notes.extend(common.into_iter().map(|(warning, _)| ("Warning", warning.clone())));
    if !rare.is_empty() {
        notes.push(("Warning", "some schemes have warnings of their own; see --full".into()));
    }
    notes
}
