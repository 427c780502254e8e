//! A strategy by name.

use std::fmt;

use super::interface::{ForwarderFactory, Outline};
use crate::{Refusal, Tuning};

type Start = fn(&Outline) -> Result<Box<dyn ForwarderFactory>, Refusal>;
type Chunks = fn(&Tuning, usize) -> usize;

/// A strategy by name, as a [`Registry`](morpho_schemes::Registry) holds it.
#[derive(Clone, Copy)]
pub struct StrategyKind {
    name: &'static str,
    summary: &'static str,
    pub(crate) start: Start,
    pub(crate) chunks: Option<(&'static str, Chunks)>,
    defaults: &'static [(&'static str, &'static str)],
}

impl StrategyKind {
    /// A strategy that `start` sets up for a transfer, or refuses to.
    pub const fn new(name: &'static str, summary: &'static str, start: Start) -> Self {
        Self { name, summary, start, chunks: None, defaults: &[] }
    }

    /// Makes each block one generation, of as many chunks as `chunks` says for the strategy's
    /// settings and the generation size. A user sets that number with `key`.
    pub const fn with_chunks(self, key: &'static str, chunks: Chunks) -> Self {
        Self { chunks: Some((key, chunks)), ..self }
    }

    /// Gives it values of its own for keys that a scenario leaves out, such as
    /// `("coding.mode", "routing")`.
    pub const fn with_defaults(self, defaults: &'static [(&'static str, &'static str)]) -> Self {
        Self { defaults, ..self }
    }

    /// Its own values for keys that a scenario leaves out.
    pub fn defaults(self) -> &'static [(&'static str, &'static str)] {
        self.defaults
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

impl PartialEq for StrategyKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for StrategyKind {}

impl fmt::Debug for StrategyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
