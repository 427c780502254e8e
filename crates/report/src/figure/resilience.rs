//! The share of honest sinks that got the right bytes, against the attackers' share.

use morpho_experiment::sweep::{Metric, Summary};

use super::{
    arrangement::{Arrangement, CASE},
    axes::Axes,
    note,
    sweep::figure,
};
use crate::chart::Figure;

/// Nothing, unless the sweep varies how many nodes attack, or how many of their packets.
pub(crate) fn of_sweep(summary: &Summary, most_panels: usize) -> Option<Figure> {
    let varied = |field: &str| {
        let is_it = |key: &&String| key.starts_with("attack.") && key.ends_with(field);
        summary.manifest.keys.iter().find(is_it).map(String::as_str)
    };
    let along = |key: &str| {
        Arrangement::new(summary, &Axes { x: Some(key.into()), ..Axes::default() }).ok()
    };
    let stated = |field: &str| along(varied(field)?).filter(|it| it.across().is_some());
    let counted = |key: &str| along(key)?.by_attacker_share();
    let arrangement = stated(".share")
        .or_else(|| counted(varied(".random_relays")?))
        .or_else(|| counted(varied(".node")?))
        .or_else(|| counted(CASE))
        .or_else(|| stated(".probability"))?;
    let metric = Metric::find("correct_share").ok()?;
    summary.cells.iter().find_map(|cell| cell.estimate(metric.name))?;
    let mut figure = figure(&arrangement, metric, most_panels);
    figure.notes.extend(note::left_out(arrangement.panel_count(), most_panels));
    Some(figure)
}
