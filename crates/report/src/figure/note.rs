//! Small print that several figures share.

use std::collections::BTreeSet;

use morpho_experiment::{RunResult, sweep::Summary};

/// What must be said of a run's scheme, so that the warning travels with the figure.
pub(super) fn of_run(result: &RunResult) -> Vec<String> {
    let scheme = result.scenario.security.scheme.as_str();
    let caveat = result.aggregate.as_ref().and_then(|it| it.caveat.as_ref());
    let forgery = forgeable(result.known_forgery.as_ref().map(|_| scheme));
    forgery.into_iter().chain(caveat.map(|caveat| format!("{scheme}: {caveat}."))).collect()
}

/// The same for a sweep's schemes.
pub(super) fn of_schemes(summary: &Summary) -> Vec<String> {
    let cells = &summary.manifest.cells;
    let forged = cells.iter().filter(|cell| cell.known_forgery.is_some());
    let caveats = cells.iter().filter_map(|cell| {
        Some(format!("{}: {}.", cell.scenario.security.scheme, cell.scheme_caveat.as_ref()?))
    });
    let forgery = forgeable(forged.map(|cell| cell.scenario.security.scheme.as_str()));
    forgery.into_iter().chain(BTreeSet::from_iter(caveats)).collect()
}

/// That, after the method and what had no room.
pub(super) fn of_sweep(summary: &Summary, method: &str, panels: usize, most: usize) -> Vec<String> {
    [method.into()].into_iter().chain(left_out(panels, most)).chain(of_schemes(summary)).collect()
}

pub(super) fn left_out(panels: usize, most: usize) -> Option<String> {
    (panels > most).then(|| format!("The first {most} of {panels} panels."))
}

fn forgeable<'a>(schemes: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let schemes: BTreeSet<&str> = schemes.into_iter().filter(|name| *name != "none").collect();
    (!schemes.is_empty()).then(|| format!("Forgeable: {}.", Vec::from_iter(schemes).join(", ")))
}
