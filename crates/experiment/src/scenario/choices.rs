//! The names that a registry adds to the scenario format.

use morpho_node::{AttackKind, StrategyKind};
use morpho_schemes::Registry;
use serde_json::{Value as Json, json};

/// The `oneOf` of `coding.strategy`.
pub(super) fn strategies(registry: &Registry) -> Json {
    registry.entries::<StrategyKind>().map(|kind| choice(kind.name(), kind.summary())).collect()
}

/// The `oneOf` of `attack.N.kind`.
pub(super) fn attacks(registry: &Registry) -> Json {
    registry.entries::<AttackKind>().map(|kind| choice(kind.name(), kind.summary())).collect()
}

fn choice(name: &str, summary: &str) -> Json {
    json!({ "type": "string", "const": name, "description": summary })
}

/// The choice that a user means by `text`, whatever its letter case, spaces and hyphens. Two
/// choices may differ only in those, so one that is spelt just so wins.
pub(crate) fn meant<'a>(text: &str, choices: &[&'a str]) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let exact = choices.iter().find(|&&choice| choice == text);
    exact.or_else(|| choices.iter().find(|choice| plain(choice) == plain(text))).copied()
}
