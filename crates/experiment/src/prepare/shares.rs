//! Picks shares of the nodes that are not sources, by the seed.

use std::collections::BTreeSet;

use morpho_coding::Stream;

/// The nodes that are not sources, in the order in which shares take them.
pub(super) fn candidates(node_count: usize, sources: &[usize], mut stream: Stream) -> Vec<usize> {
    let sources = BTreeSet::from_iter(sources);
    let mut nodes = Vec::from_iter((0..node_count).filter(|node| !sources.contains(node)));
    stream.shuffle(&mut nodes);
    nodes
}

/// How many of `total` nodes each share is. Their running sum is what gets rounded, so that shares
/// which add up to 1 leave no node out.
pub(super) fn counts(shares: impl Iterator<Item = Option<f64>>, total: usize) -> Vec<usize> {
    let (mut sum, mut taken) = (0.0, 0);
    let count = |share: Option<f64>| {
        sum += share.unwrap_or_default();
        let end = (libm::round(sum * total as f64) as usize).min(total);
        end - std::mem::replace(&mut taken, end)
    };
    shares.map(count).collect()
}
