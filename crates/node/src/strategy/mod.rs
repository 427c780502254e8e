//! Whom to send what and when. A strategy is chosen once, and then only called.

mod broadcast;
mod context;
mod duties;
mod gathering;
mod gossip;
mod gossipsub;
mod interface;
mod kind;
mod message;
mod open_loop;
mod plan;
mod planned;
mod potuz;
mod pull;
mod redundancy;
mod refresh;
mod refusals;
mod signature;

use morpho_schemes::Entry;

pub use self::context::Context;
pub use self::gossipsub::{Flavour, Gossipsub};
pub use self::interface::{Forwarder, ForwarderFactory, Gain, Outline};
pub(crate) use self::interface::{LinkNews, Progress, Unread};
pub use self::kind::StrategyKind;
pub(crate) use self::refresh::{drop_data, enqueue, make, refresh_stale, update_runnable};

const PLANNED: StrategyKind = StrategyKind::new(
    "planned",
    "Follow the flows or trees that are predicted to finish first.",
    |outline| {
        outline.needs_stored_links("planned")?;
        Ok(if outline.feedback { planned::start() } else { open_loop::planned() })
    },
);
const GOSSIP: StrategyKind =
    StrategyKind::new("gossip", "Tell a few neighbours of each innovative packet.", |outline| {
        outline.needs_stored_links("gossip")?;
        Ok(if outline.feedback { gossip::start(outline) } else { open_loop::gossip(outline) })
    });
const KINDS: &[StrategyKind] =
    &[PLANNED, GOSSIP, gossipsub::KIND, broadcast::TURBINE, broadcast::ROTOR, potuz::KIND];

impl Entry for StrategyKind {
    const KIND: &'static str = "strategy";

    fn name(&self) -> &'static str {
        Self::name(*self)
    }

    fn builtin() -> &'static [Self] {
        KINDS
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
    #[doc(hidden)]
    pub fn is_planned(self) -> bool {
        self.choose().0 == PLANNED
    }

    /// Its kind, and the fanout if it gossips.
    pub(crate) fn choose(self) -> (StrategyKind, Option<usize>) {
        match self {
            Self::Planned => (PLANNED, None),
            Self::Gossip(fanout) => (GOSSIP, Some(fanout)),
            Self::Registered(kind) => (kind, None),
        }
    }
}
