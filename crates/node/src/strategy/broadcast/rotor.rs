//! Alpenglow's Rotor: one drawn relay for each shard, which sends it to all.

use super::factory::start;
use super::tree::Tree;
use crate::strategy::kind::StrategyKind;

pub(in crate::strategy) const KIND: StrategyKind = StrategyKind::new(
    "rotor",
    "Send each shard to one drawn relay, which sends it to all, as Alpenglow does.",
    |outline| start(outline, "rotor", Rotor),
)
.with_defaults(&[
    ("coding.mode", "reed-solomon"),
    ("coding.generation_size", "32"),
    ("coding.chunk_size", "1024"),
    ("security.scheme", "merkle"),
]);

struct Rotor;

impl Tree for Rotor {
    fn children(&self, position: usize, end: usize) -> Vec<usize> {
        (1..if position == 0 { end } else { 0 }).collect()
    }

    fn parent(&self, _: usize) -> usize {
        0
    }
}
