//! The names that a registry adds to the scenario format.

use morpho_node::{AttackKind, StrategyKind};
use morpho_schemes::Registry;
use serde_json::{Value as Json, json};

/// The `oneOf` of `coding.strategy`.
pub(super) fn strategies(registry: &Registry) -> Json {
    let described = |kind: &StrategyKind| {
        let mut choice = choice(kind.name(), kind.summary());
        for &(key, value) in kind.defaults() {
            choice["defaults"][key] = value.into();
        }
        choice
    };
    registry.entries::<StrategyKind>().map(described).collect()
}

fn strategies_in(schema: &Json) -> impl Iterator<Item = &Json> {
    let choices = &schema["properties"]["coding"]["properties"]["strategy"]["oneOf"];
    choices.as_array().into_iter().flatten()
}

/// The names of the strategies that a schema allows.
pub(super) fn strategy_names(schema: &Json) -> impl Iterator<Item = &str> {
    strategies_in(schema).filter_map(|choice| choice["const"].as_str())
}

/// The keys to which a strategy gives values of its own, with those values.
pub(super) fn defaults_of<'a>(
    schema: &'a Json,
    strategy: &Json,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let choice = strategies_in(schema).find(|choice| choice["const"] == *strategy);
    let defaults = choice.and_then(|choice| choice["defaults"].as_object()).into_iter().flatten();
    defaults.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
}

/// The `oneOf` of `attack.N.kind`.
pub(super) fn attacks(registry: &Registry) -> Json {
    registry.entries::<AttackKind>().map(|kind| choice(kind.name(), kind.summary())).collect()
}

pub(super) fn choice(name: &str, summary: &str) -> Json {
    json!({ "type": "string", "const": name, "description": summary })
}

/// The choice that a user means by `text`, whatever its letter case, spaces and hyphens. Two
/// choices may differ only in those, so one that is spelt just so wins.
pub(crate) fn meant<'a>(text: &str, choices: &[&'a str]) -> Option<&'a str> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
    let exact = choices.iter().find(|&&choice| choice == text);
    exact.or_else(|| choices.iter().find(|choice| plain(choice) == plain(text))).copied()
}
