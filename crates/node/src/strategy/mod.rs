//! Whom to send what and when. A strategy is chosen once, and then only called.

mod context;
mod duties;
mod gathering;
mod gossip;
mod gossipsub;
mod interface;
mod message;
mod open_loop;
mod plan;
mod planned;
mod pull;
mod redundancy;
mod refresh;
mod refusals;
mod signature;

use std::fmt;

use morpho_schemes::Entry;

pub use self::context::Context;
pub use self::gossipsub::{Flavour, Gossipsub};
pub use self::interface::{Forwarder, ForwarderFactory, Gain, Outline};
pub(crate) use self::interface::{LinkNews, Progress};
pub(crate) use self::refresh::{drop_data, enqueue, make, refresh_stale, update_runnable};
use crate::Refusal;

const PLANNED: StrategyKind = StrategyKind::new(
    "planned",
    "Follow the flows or trees that are predicted to finish first.",
    |outline| Ok(if outline.feedback { planned::start() } else { open_loop::planned() }),
);
const GOSSIP: StrategyKind =
    StrategyKind::new("gossip", "Tell a few neighbours of each innovative packet.", |outline| {
        Ok(if outline.feedback { gossip::start(outline) } else { open_loop::gossip(outline) })
    });
const KINDS: &[StrategyKind] = &[PLANNED, GOSSIP];

/// The fanout of gossip that is chosen by name alone.
const USUAL_FANOUT: usize = 4;

type Start = fn(&Outline) -> Result<Box<dyn ForwarderFactory>, Refusal>;

/// A strategy by name, as a [`Registry`](morpho_schemes::Registry) holds it.
#[derive(Clone, Copy)]
pub struct StrategyKind {
    name: &'static str,
    summary: &'static str,
    pub(crate) start: Start,
    defaults: &'static [(&'static str, &'static str)],
}

impl StrategyKind {
    /// A strategy that `start` sets up for a transfer, or refuses to.
    pub const fn new(name: &'static str, summary: &'static str, start: Start) -> Self {
        Self { name, summary, start, defaults: &[] }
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

impl Entry for StrategyKind {
    const KIND: &'static str = "strategy";

    fn name(&self) -> &'static str {
        self.name
    }

    fn builtin() -> &'static [Self] {
        KINDS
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

/// How nodes decide what to send where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Follow the flows or trees that are predicted to finish first.
    Planned,
    /// Answer each innovative packet by sending to this many random neighbours.
    Gossip(usize),
    /// Any strategy of a registry.
    Registered(StrategyKind),
}

impl Strategy {
    /// Its kind, and the fanout if it gossips.
    pub(crate) fn choose(self) -> (StrategyKind, usize) {
        match self {
            Self::Planned => (PLANNED, USUAL_FANOUT),
            Self::Gossip(fanout) => (GOSSIP, fanout),
            Self::Registered(kind) => (kind, USUAL_FANOUT),
        }
    }
}
