//! What a run says of the tags on its generations, in words.

use morpho_experiment::RunResult;

use crate::format::{bytes, percent, seconds};

/// No lines unless its scheme tags generations.
pub(crate) fn lines(result: &RunResult) -> Vec<String> {
    let Some(found) = &result.confirmation else { return Vec::new() };
    let mut first = format!("{} on each generation", bytes(found.tag_bytes));
    if let Some((mean, most)) = found.mean_time_s.zip(found.max_time_s) {
        first += &format!(
            ", found true after {} on average and {} at most",
            seconds(mean),
            seconds(most)
        );
    }
    let mut lines = vec![first];
    if found.exchange_bytes > 0 {
        lines.push(format!(
            "{} exchanged over all links; answering took {} of the source's time",
            bytes(found.exchange_bytes),
            percent(found.source_load)
        ));
    }
    if found.denials + found.fetched + found.failed_paths > 0 {
        lines.push(format!(
            "generations denied: {}, fetched: {} ({} over all links); paths given up: {}",
            found.denials,
            found.fetched,
            bytes(found.fetched_bytes),
            found.failed_paths
        ));
    }
    lines
}
