//! Small print that several figures share.

use std::collections::BTreeSet;

/// Names the forgeable schemes behind a figure, so that the warning travels with it.
pub(super) fn forgery_note<'a>(schemes: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let schemes: BTreeSet<&str> = schemes.into_iter().filter(|name| *name != "none").collect();
    (!schemes.is_empty()).then(|| format!("Forgeable: {}.", Vec::from_iter(schemes).join(", ")))
}
