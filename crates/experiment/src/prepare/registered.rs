//! Finds the schemes, the strategy and the attacks that a scenario names in a registry.

use morpho_node::{AnyScheme, AttackKind, StrategyKind};
use morpho_schemes::{Entry, Family, Registry, SchemeHandle};

use crate::{
    error::{Error, suggest},
    scenario::{Checked, Scenario, Strategy, choices},
};

/// The scheme that a user means by `name`, whatever its letter case, spaces and hyphens.
pub fn find_scheme(registry: &Registry, name: &str) -> Result<SchemeHandle, Error> {
    lookup(registry, name).map_err(|(cause, help)| Error::bad_input(format!("{cause}; {help}")))
}

fn lookup(registry: &Registry, name: &str) -> Result<SchemeHandle, (String, String)> {
    let name = spelling(registry, name)?;
    registry.get(name).ok_or_else(|| {
        registry.not_for_transfers(name).map(|why| (why.reason, why.remedy)).unwrap_or_default()
    })
}

/// A scheme's name as either of the registry's lists spells it.
fn spelling(registry: &Registry, name: &str) -> Result<&'static str, (String, String)> {
    let mut names: Vec<&str> = registry.iter().map(|scheme| scheme.info().name).collect();
    let for_functions = registry.function_schemes().map(|scheme| scheme.info().name);
    names.extend(for_functions.filter(|name| registry.get(name).is_none()));
    let found = choices::meant(name, &names);
    found.ok_or_else(|| (format!("there is no scheme `{name}`"), suggest(name, names)))
}

/// A name in both lists means, in an aggregate, the scheme for functions.
fn lookup_for_aggregate(registry: &Registry, name: &str) -> Result<AnyScheme, (String, String)> {
    match registry.function_scheme(spelling(registry, name)?) {
        Some(scheme) => Ok(AnyScheme::Function(scheme)),
        None => lookup(registry, name).map(AnyScheme::Packets),
    }
}

pub(crate) fn find_for_aggregate(registry: &Registry, name: &str) -> Result<AnyScheme, Error> {
    let found = lookup_for_aggregate(registry, name);
    found.map_err(|(cause, help)| Error::bad_input(format!("{cause}; {help}")))
}

/// Whether a scheme signs a packet's very bytes, so that it cannot survive recoding.
pub(crate) fn signs_plain_bytes(scheme: &SchemeHandle) -> bool {
    matches!(scheme.info().family, Family::PlainBytes | Family::Path)
}

pub(super) fn schemes(
    checked: &Checked,
    registry: &Registry,
) -> Result<(AnyScheme, Option<SchemeHandle>), Error> {
    let security = &checked.scenario.security;
    let find = |key: &str, name: &str| {
        lookup(registry, name).map_err(|(cause, help)| checked.bad(key, cause, help))
    };
    let key = "security.scheme";
    // A transfer that names a scheme for functions is refused later, so that a sweep can skip it.
    let scheme = lookup_for_aggregate(registry, &security.scheme);
    let scheme = scheme.map_err(|(cause, help)| checked.bad(key, cause, help))?;
    let for_packets =
        registry.get(scheme.info().name).filter(|_| checked.scenario.aggregate.is_none());
    let scheme = for_packets.map_or(scheme, AnyScheme::Packets);
    let key = "security.accountability";
    // `none` lets a sweep turn accountability off.
    let second = security.accountability.as_ref().map(|name| find(key, name)).transpose()?;
    let second = second.filter(|scheme| scheme.info().family != Family::Unsigned);
    if let Some(wrong) = second.as_ref().filter(|scheme| !signs_plain_bytes(scheme)) {
        let names: Vec<&str> = registry
            .iter()
            .filter(|scheme| signs_plain_bytes(scheme))
            .map(|scheme| scheme.info().name)
            .collect();
        let cause = format!(
            "accountability takes a scheme over plain bytes, and `{}` is not one",
            wrong.info().name
        );
        return Err(checked.bad(key, cause, format!("those are {}", names.join(", "))));
    }
    Ok((scheme, second))
}

pub(super) fn strategy(
    checked: &Checked,
    registry: &Registry,
) -> Result<morpho_node::Strategy, Error> {
    let coding = &checked.scenario.coding;
    Ok(match (coding.strategy, coding.fanout) {
        (Strategy::Planned, _) => morpho_node::Strategy::Planned,
        (Strategy::Gossip, Some(fanout)) => morpho_node::Strategy::Gossip(fanout as usize),
        _ => morpho_node::Strategy::Registered(
            entry(registry, &coding.strategy_name()).map_err(Error::bad_input)?,
        ),
    })
}

/// The attack of each `[[attack]]`.
pub(super) fn attacks(checked: &Checked, registry: &Registry) -> Result<Vec<AttackKind>, Error> {
    let attacks = checked.scenario.attack.iter();
    attacks.map(|attack| entry(registry, attack.kind.name()).map_err(Error::bad_input)).collect()
}

fn entry<E: Entry>(registry: &Registry, name: &str) -> Result<E, String> {
    let found = registry.entries::<E>().find(|entry| entry.name() == name);
    found.cloned().ok_or_else(|| format!("there is no {} `{name}`", E::KIND))
}

/// What a saved scenario names that `registry` lacks, each in words such as ``the attack `lie` ``.
pub(crate) fn missing_additions(scenario: &Scenario, registry: &Registry) -> Vec<String> {
    fn lacking<E: Entry>(registry: &Registry, name: &str) -> Option<String> {
        entry::<E>(registry, name).is_err().then(|| format!("the {} `{name}`", E::KIND))
    }
    let security = &scenario.security;
    let schemes = std::iter::once(&security.scheme).chain(&security.accountability);
    let schemes = schemes.filter(|name| spelling(registry, name).is_err());
    let attacks = scenario.attack.iter().map(|attack| attack.kind.name());
    (schemes.map(|name| format!("the scheme `{name}`")))
        .chain(lacking::<StrategyKind>(registry, &scenario.coding.strategy_name()))
        .chain(attacks.filter_map(|name| lacking::<AttackKind>(registry, name)))
        .collect()
}
