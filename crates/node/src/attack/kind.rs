//! Attacks by name, and who runs them.

use std::fmt;

use super::scene::Attack;
use crate::SimTime;

/// An attack by name, as a [`Registry`](morpho_schemes::Registry) holds it.
#[derive(Clone, Copy)]
pub struct AttackKind {
    name: &'static str,
    summary: &'static str,
    build: fn() -> Box<dyn Attack>,
}

impl AttackKind {
    /// An attack whose state starts as its default, afresh for each attacker.
    pub const fn of<A: Attack + Default + 'static>(
        name: &'static str,
        summary: &'static str,
    ) -> Self {
        Self { name, summary, build: || Box::new(A::default()) }
    }

    pub(crate) fn build(self) -> Box<dyn Attack> {
        (self.build)()
    }

    pub(crate) fn is_on_aggregates(self) -> bool {
        self.build().is_on_aggregates()
    }

    /// Its name in scenarios and results.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it does, in a sentence.
    pub fn summary(self) -> &'static str {
        self.summary
    }
}

impl PartialEq for AttackKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for AttackKind {}

impl fmt::Debug for AttackKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// An attack by one node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttackSpec {
    /// Who attacks.
    pub node: usize,
    /// How.
    pub kind: AttackKind,
    /// The chance that it takes each opportunity.
    pub probability: f64,
    /// When it begins.
    pub start: SimTime,
    /// The most packets that it replaces, adds or withholds.
    pub max_packets: u64,
}

impl AttackSpec {
    /// An attack on every packet, from the start.
    pub fn new(node: usize, kind: AttackKind) -> Self {
        Self { node, kind, probability: 1.0, start: SimTime::ZERO, max_packets: u64::MAX }
    }
}
