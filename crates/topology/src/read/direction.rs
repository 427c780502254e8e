//! Whether edges are directed, in the formats that have no word for it.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::lines;
use super::repeats::Repeats;

/// What a comment says, such as SNAP's `# Directed graph` or KONECT's `% sym`.
pub(super) fn declared(text: &str) -> Option<bool> {
    let words = |comment: &str| {
        let words = comment.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words.take(30).map(str::to_lowercase))
    };
    let comments = Vec::from_iter(lines::comments(text).map(words));
    let opening = |words: &Vec<String>| match (words.first()?.as_str(), words.get(1)) {
        ("directed", Some(no)) if ["false", "no", "0"].contains(&no.as_str()) => Some(false),
        ("undirected" | "sym", _) => Some(false),
        ("directed" | "asym", _) => Some(true),
        _ => None,
    };
    let within = |words: &Vec<String>| {
        let denied = words.iter().any(|word| word == "not" || word == "non");
        words.windows(2).find_map(|pair| match (pair[0].as_str(), pair[1].as_str()) {
            ("directed", "graph" | "network") if !denied => Some(true),
            ("undirected", "graph" | "network") if !denied => Some(false),
            _ => None,
        })
    };
    comments.iter().find_map(opening).or_else(|| comments.iter().find_map(within))
}

/// These edges are undirected, unless at least nine in ten are also listed the other way round.
pub(super) fn settle(draft: &mut Draft, edges: impl IntoIterator<Item = usize> + Clone) {
    let ends = edges.clone().into_iter().map(|at| &draft.graph.edges[at]);
    let pairs = BTreeSet::from_iter(ends.map(|edge| (edge.from, edge.to)).filter(|(a, b)| a != b));
    let mirrored = pairs.iter().filter(|&&(from, to)| pairs.contains(&(to, from))).count();
    if mirrored > 0 && 10 * mirrored >= 9 * pairs.len() {
        edges.into_iter().for_each(|at| draft.graph.edges[at].directed = true);
        draft.note("the links are listed both ways, so each line was read as one direction");
    } else if mirrored > 0 && !matches!(draft.repeats, Repeats::Measurements { .. }) {
        draft.note(format!(
            "edges were read as undirected, so those listed both ways ({}) count twice; \
             if they are directed, start the file with `# directed`",
            mirrored / 2
        ));
    }
}

/// Directs all edges as a comment says, or else as they are listed.
pub(super) fn settle_all(draft: &mut Draft, text: &str) {
    match declared(text) {
        Some(true) => draft.graph.edges.iter_mut().for_each(|edge| edge.directed = true),
        Some(false) => draft.repeats = Repeats::Mirrors,
        None => settle(draft, 0..draft.graph.edges.len()),
    }
}
