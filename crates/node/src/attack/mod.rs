//! Dishonest nodes. An attacker runs the honest state machine with its node's own keys.

mod attacker;
mod cancel;
mod coefficients;
mod drop;
mod flood;
mod forge;
mod garbage;
mod kind;
mod lie;
mod meddling;
mod miscompute;
mod payload;
mod replay;
mod scene;
mod signature;
mod stale;
mod widen;
mod zero;

use morpho_schemes::Entry;

pub(crate) use self::attacker::Attacker;
pub use self::kind::{AttackKind, AttackSpec};
pub use self::scene::{Action, Attack, Scene};

/// Those on aggregates come last.
const KINDS: &[AttackKind] = &[
    AttackKind::of::<payload::Payload>("payload", "Replaces the payload."),
    AttackKind::of::<coefficients::Coefficients>("coefficients", "Alters a coefficient."),
    AttackKind::of::<signature::AlterSignature>("signature", "Alters the signature."),
    AttackKind::of::<garbage::Garbage>(
        "garbage",
        "Sends truncated packets, bad points and absurd headers.",
    ),
    AttackKind::of::<replay::Replay>("replay", "Passes off a packet from another generation."),
    AttackKind::of::<zero::Zero>("zero", "Sends the all-zero packet."),
    AttackKind::of::<stale::Stale>("stale", "Sends valid packets that add no rank."),
    AttackKind::of::<widen::Widen>(
        "widen",
        "Sends valid packets at the greatest coefficient width.",
    ),
    AttackKind::of::<cancel::Cancel>(
        "cancel",
        "Sends pairs whose errors cancel in an unweighted batch.",
    ),
    AttackKind::of::<flood::Flood>("flood", "Sends extra forgeries at line rate."),
    AttackKind::of::<drop::Withhold>("drop", "Withholds data."),
    AttackKind::of::<forge::Forge>("forge", "Uses the best known forgery that its keys allow."),
    AttackKind::of::<lie::Lie>("lie", "Sends false reports, requests and floors."),
    AttackKind::of::<miscompute::Miscompute>(
        "miscompute",
        "In an aggregate, sends a wrong value, omits or doubles a reading, or replays another dataset.",
    ),
];

impl AttackKind {
    /// Every built-in attack on a transfer.
    pub fn all() -> &'static [Self] {
        &KINDS[..KINDS.partition_point(|kind| !kind.is_on_aggregates())]
    }

    /// The built-in attack of this name.
    pub fn named(name: &str) -> Option<Self> {
        KINDS.iter().copied().find(|kind| kind.name() == name)
    }
}

impl Entry for AttackKind {
    const KIND: &'static str = "attack";

    fn name(&self) -> &'static str {
        Self::name(*self)
    }

    fn builtin() -> &'static [Self] {
        KINDS
    }
}
