//! The schemes that a comparison sets side by side.

use morpho_schemes::{Family, Registry};

use crate::{
    Error,
    prepare::{find_for_aggregate, find_scheme, signs_plain_bytes},
    scenario::Mode,
};

/// The schemes that every comparison has, as what is done without homomorphic signatures.
const SIGNED_BASELINES: [&str; 3] = ["bls", "ed25519", "merkle"];
/// What is done without a proof: forwarding the readings, bare or signed.
const FORWARDED: [&str; 3] = ["none", "ed25519", "bls"];

/// Each case's name, scheme and mode.
type Cases = Vec<(String, String, Mode)>;

pub(super) fn for_transfer(
    registry: &Registry,
    schemes: &[String],
    mode: Mode,
) -> Result<Cases, Error> {
    let mut chosen = vec![("none".to_string(), "none".to_string(), mode)];
    if mode != Mode::Routing {
        chosen.push(("routing".into(), "none".into(), Mode::Routing));
    }
    let all: Vec<String> = registry.iter().map(|scheme| scheme.info().name.to_string()).collect();
    let asked = if schemes.is_empty() { &all } else { schemes };
    for name in asked.iter().map(String::as_str).chain(SIGNED_BASELINES) {
        let scheme = find_scheme(registry, name)?;
        let name = scheme.info().name.to_string();
        let mode = match mode {
            Mode::ReedSolomon if scheme.info().family == Family::Homomorphic => Mode::Recode,
            Mode::Recode | Mode::SourceOnly if signs_plain_bytes(&scheme) => Mode::Routing,
            mode => mode,
        };
        if chosen.iter().all(|(case, ..)| *case != name) {
            chosen.push((name.clone(), name, mode));
        }
    }
    Ok(chosen)
}

pub(super) fn for_aggregate(
    registry: &Registry,
    schemes: &[String],
    mode: Mode,
) -> Result<Cases, Error> {
    let all = registry.function_schemes().filter(|_| schemes.is_empty()).map(|it| it.info().name);
    let mut chosen = Cases::new();
    for name in FORWARDED.into_iter().chain(all).chain(schemes.iter().map(String::as_str)) {
        let name = find_for_aggregate(registry, name)?.info().name;
        if chosen.iter().all(|(case, ..)| case != name) {
            chosen.push((name.into(), name.into(), mode));
        }
    }
    Ok(chosen)
}
