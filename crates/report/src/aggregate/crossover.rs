//! From how many readings a proof beats forwarding them.

use std::collections::BTreeMap;

use morpho_experiment::sweep::{Cell, CellSummary, Summary};

use super::sweep::FIGURES;
use crate::words;

pub(crate) const CROSSOVER_KEY: &str = "The fewest of the readings tried from which a proof stays ahead of forwarding signed readings, by the means.";
const READINGS: &str = "aggregate.readings";
/// The keys in which a proof and its baseline may differ.
const OF_THE_METHOD: [&str; 3] = ["security.scheme", "security.batch", "aggregate.per_signature"];
const MOST_CURVES: usize = 200;
const MOST_ROWS: usize = 24;

/// Cells that differ only in their readings.
struct Curve<'a> {
    first: &'a Cell,
    /// Those in which every run was complete.
    by_readings: BTreeMap<u32, &'a CellSummary>,
}

/// The header and the rows of a table, if the sweep has both methods at several numbers of readings.
pub(crate) fn crossovers(summary: &Summary) -> Option<(Vec<String>, Vec<Vec<String>>)> {
    let keys = &summary.manifest.keys;
    keys.iter().find(|key| *key == READINGS)?;
    let values = |cell: &Cell, but: &[&str]| -> Vec<String> {
        let kept = keys.iter().zip(&cell.values);
        let kept = kept.filter(|(key, _)| *key != READINGS && !but.contains(&key.as_str()));
        kept.map(|(key, value)| format!("{key} = {value}")).collect()
    };
    let mut curves: Vec<Curve> = Vec::new();
    let mut places = BTreeMap::new();
    for (cell, found) in summary.iter() {
        let place = *places.entry((&cell.case, values(cell, &[]))).or_insert_with(|| {
            curves.push(Curve { first: cell, by_readings: BTreeMap::new() });
            curves.len() - 1
        });
        let readings = cell.scenario.aggregate.as_ref()?.readings?;
        if found.runs > 0 && found.complete_runs == found.runs {
            curves[place].by_readings.insert(readings, found);
        }
    }
    curves.truncate(MOST_CURVES);

    let name = |cell| [vec![words::cell_name(cell)], values(cell, &[])].concat().join(", ");
    let is_baseline = |cell: &Cell| !cell.proves && cell.scenario.security.scheme != "none";
    let mut rows = Vec::new();
    for proof in curves.iter().filter(|curve| curve.first.proves) {
        let setting = values(proof.first, &OF_THE_METHOD);
        let baselines = curves.iter().filter(|curve| is_baseline(curve.first));
        for baseline in baselines.filter(|it| values(it.first, &OF_THE_METHOD) == setting) {
            let figures = FIGURES.map(|(metric, ..)| wins_from(proof, baseline, metric));
            rows.push([&[name(proof.first), name(baseline.first)][..], &figures].concat());
        }
    }
    rows.truncate(MOST_ROWS);
    let header = ["Proof".into(), "Against".into()].into_iter();
    let header = header.chain(FIGURES.map(|(_, heading, _)| format!(">{heading}")));
    (!rows.is_empty()).then(|| (header.collect(), rows))
}

fn wins_from(proof: &Curve, baseline: &Curve, metric: &str) -> String {
    let contest = |(readings, ours): (&u32, &&CellSummary)| {
        let theirs = baseline.by_readings.get(readings)?.estimate(metric)?;
        Some((*readings, ours.estimate(metric)?.mean < theirs.mean))
    };
    let contests = Vec::from_iter(proof.by_readings.iter().rev().filter_map(contest));
    match (contests.iter().take_while(|(_, wins)| *wins).last(), contests.first()) {
        (Some((readings, _)), _) => format!("from {readings}"),
        (None, Some((most, _))) => format!("not at {most}"),
        (None, None) => "-".into(),
    }
}
