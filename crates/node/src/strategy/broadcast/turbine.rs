//! Solana's Turbine, as Agave lays its trees out.

use super::factory::start;
use super::tree::Tree;
use crate::strategy::kind::StrategyKind;

const USUAL_FANOUT: usize = 200;

pub(in crate::strategy) const KIND: StrategyKind = StrategyKind::new(
    "turbine",
    "Send each shard down a freshly shuffled tree of all nodes, as Solana does.",
    |outline| start(outline, "turbine", Turbine(outline.fanout.unwrap_or(USUAL_FANOUT).max(1))),
)
.with_defaults(&[
    ("coding.mode", "reed-solomon"),
    ("coding.generation_size", "32"),
    ("coding.chunk_size", "963"),
    ("security.scheme", "merkle"),
]);

/// Holds the fanout. Each node of a group of that many sends to one node in each of as many groups.
struct Turbine(usize);

impl Tree for Turbine {
    fn children(&self, position: usize, end: usize) -> Vec<usize> {
        let (fanout, offset) = (self.0, position.saturating_sub(1) % self.0);
        let step = if position == 0 { 1 } else { fanout };
        let first = (position - offset).saturating_mul(fanout).saturating_add(offset + 1);
        (first..end).step_by(step).take(fanout).collect()
    }

    fn parent(&self, position: usize) -> usize {
        let (group, offset) = ((position - 1) / self.0, (position - 1) % self.0);
        group.checked_sub(1).map_or(0, |group| group / self.0 * self.0 + 1 + offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_position_is_the_child_of_its_parent_alone() {
        for (fanout, end) in [(1, 9), (2, 40), (3, 100), (200, 1000)] {
            let tree = Turbine(fanout);
            let edges =
                |parent| tree.children(parent, end).into_iter().map(move |child| (child, parent));
            let mut edges: Vec<_> = (0..end).flat_map(edges).collect();
            edges.sort_unstable();
            assert_eq!(
                edges,
                (1..end).map(|child| (child, tree.parent(child))).collect::<Vec<_>>()
            );
        }
        assert_eq!(Turbine(3).children(2, 100), [5, 8, 11]);
    }
}
