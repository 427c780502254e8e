//! The settings among which advice chooses.

use morpho_mova::Strength;
use morpho_node::StrategyKind;
use morpho_schemes::{Family, Info, Registry};
use serde_json::{Value as Json, json};

use crate::{
    Error, Prepared, ScenarioFile,
    scenario::{CoefficientBits, Security, tree::Layer},
};

const SCHEME: &str = "security.scheme";
const MODE: &str = "coding.mode";
const STRATEGY: &str = "coding.strategy";
const SIZE: &str = "coding.generation_size";
/// What gossipsub has in place of a generation size.
const CHUNKS: &str = "gossipsub.chunks";
const BATCH: &str = "security.batch";
const BITS: &str = "coding.coefficient_bits";
const FIELD: &str = "coding.field";

pub(super) const RECODE: &str = "recode";
/// Routing is first because every scheme can run under it, which lets all be ranked alike.
const MODES: [&str; 4] = ["routing", RECODE, "source-only", "reed-solomon"];
const UNSIGNED: &str = "none";

/// Dotted keys and their values.
pub(super) type Settings = Vec<(&'static str, Json)>;

/// One way to run the scenario.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub scheme: &'static str,
    pub mode: &'static str,
    pub strategy: &'static str,
    pub size: u32,
    pub batch: u32,
    pub bits: u32,
    pub gf256: bool,
    /// Whether the scenario's attacks are left out, as they are for one baseline.
    pub calm: bool,
}

impl Candidate {
    /// Where the search starts in what no scenario has to say: the format's defaults.
    const USUAL: Self = Self {
        scheme: UNSIGNED,
        mode: MODES[0],
        strategy: "planned",
        size: 16,
        batch: 64,
        bits: 8,
        gf256: false,
        calm: false,
    };

    pub(super) fn recodes(self) -> bool {
        self.mode == RECODE
    }

    fn draws_coefficients(self) -> bool {
        matches!(self.mode, RECODE | "source-only")
    }

    pub(super) fn unsigned(self) -> Self {
        Self { scheme: UNSIGNED, ..self }
    }
}

/// What may be chosen for one scenario.
pub(super) struct Space {
    /// The safe schemes, in the registry's order.
    pub schemes: Vec<Info>,
    pub modes: Vec<&'static str>,
    /// The scenario's own comes first.
    pub strategies: Vec<&'static str>,
    /// The keys that are searched.
    pub keys: Vec<&'static str>,
    /// The scenario as it is written, if that is safe.
    pub own: Option<Candidate>,
    pub has_attacks: bool,
    has_accountability: bool,
}

/// Why a scheme is not safe, by its own account. A forgery counts whoever can make it: a key
/// holder or a co-source is a node, and any node may be the attacker.
fn flaw(info: &Info, security: &Security) -> Option<&'static str> {
    let usual = Strength::default();
    let is_weak = security.level.is_some_and(|level| level < usual.level())
        || security.modulus_bits.is_some_and(|bits| bits < usual.modulus_bits());
    if info.undeniable && is_weak {
        return Some("its level or its modulus is below the default");
    }
    let is_toy = |caveat: &&str| caveat.split(|c: char| !c.is_alphabetic()).any(|it| it == "toy");
    let unsigned = (info.family == Family::Unsigned).then_some("nothing is checked");
    info.known_forgery.or(info.caveat.filter(is_toy)).or(unsigned)
}

impl Space {
    pub(super) fn new(
        file: &ScenarioFile,
        prepared: &Prepared,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let scenario = prepared.scenario();
        let (coding, own_scheme) = (&scenario.coding, prepared.scheme.info());
        let flaw = |info: &Info| flaw(info, &scenario.security);
        let fixed = |key: &str| file.root.get(key).filter(|item| item.layer == Layer::CommandLine);
        if let Some((item, flaw)) = fixed(SCHEME).zip(flaw(own_scheme)) {
            let cause =
                format!("`{}` is not safe, so it is never advised: {flaw}", own_scheme.name);
            let help = "leave the scheme to the search, or measure this one with `morpho sweep`";
            return Err(item.place.bad(cause, help));
        }
        let mut keys = match scenario.aggregate {
            Some(_) => vec![SCHEME, BATCH],
            None => vec![SCHEME, MODE, STRATEGY, SIZE, BATCH, BITS, FIELD],
        };
        keys.retain(|key| fixed(key).is_none() && (*key != SIZE || fixed(CHUNKS).is_none()));

        // A name in both lists means, in an aggregate, the scheme for functions.
        let for_functions = registry.function_schemes().map(|scheme| scheme.info());
        let mut schemes = Vec::from_iter(for_functions.filter(|_| scenario.aggregate.is_some()));
        for info in registry.iter().map(|scheme| scheme.info()) {
            if schemes.iter().all(|known| known.name != info.name) {
                schemes.push(info);
            }
        }
        schemes.retain(|it| flaw(it).is_none());
        schemes.retain(|it| keys.contains(&SCHEME) || it.name == own_scheme.name);

        let (own_mode, own_strategy) = (coding.mode.to_string(), coding.strategy_name());
        let mut modes = MODES.to_vec();
        modes.retain(|mode| keys.contains(&MODE) || *mode == own_mode);
        let mut strategies = Vec::from_iter(registry.entries().map(|it: &StrategyKind| it.name()));
        strategies.retain(|strategy| keys.contains(&STRATEGY) || *strategy == own_strategy);
        strategies.sort_by_key(|strategy| *strategy != own_strategy);

        let own_mode = modes.iter().find(|mode| **mode == own_mode);
        let own = own_mode.zip(strategies.first()).map(|(mode, strategy)| Candidate {
            scheme: own_scheme.name,
            mode,
            strategy,
            size: scenario.gossipsub.as_ref().map_or(coding.generation_size, |it| it.chunks),
            batch: scenario.security.batch,
            bits: match coding.coefficient_bits {
                CoefficientBits::Narrow(bits) => bits.into(),
                CoefficientBits::Full => Candidate::USUAL.bits,
            },
            gf256: coding.field == crate::scenario::Field::Gf256,
            calm: false,
        });
        Ok(Self {
            schemes: schemes.into_iter().cloned().collect(),
            modes,
            strategies,
            keys,
            own: own.filter(|_| flaw(own_scheme).is_none()),
            has_attacks: !prepared.attackers().is_empty(),
            has_accountability: scenario.security.accountability.is_some(),
        })
    }

    /// A scheme's family, and whether it mixes sources. Within a kind, schemes differ only in cost.
    pub(super) fn kind(&self, scheme: &str) -> Option<(Family, bool)> {
        let info = self.schemes.iter().find(|info| info.name == scheme)?;
        Some((info.family, info.multi_source))
    }

    /// The ways to run a scheme under a mode and a strategy, from the likeliest to be good to the
    /// likeliest to be accepted.
    pub(super) fn starts(
        &self,
        scheme: &'static str,
        mode: &'static str,
        strategy: &'static str,
    ) -> Vec<Candidate> {
        let usual = Candidate { mode, strategy, ..Candidate::USUAL };
        // Few coefficients fit a small MTU.
        [usual, Candidate { size: 4, ..usual }].map(|it| self.under(it, scheme)).concat()
    }

    /// A candidate under another scheme: over bytes, which waste least, unless that is refused.
    pub(super) fn under(&self, candidate: Candidate, scheme: &'static str) -> Vec<Candidate> {
        [true, false].map(|gf256| self.normal(Candidate { scheme, gf256, ..candidate })).to_vec()
    }

    /// The same with the usual value for all that is not searched or has no effect, so that equal
    /// settings are one candidate.
    pub(super) fn normal(&self, mut candidate: Candidate) -> Candidate {
        let (usual, searches) = (Candidate::USUAL, |key| self.keys.contains(&key));
        candidate.gf256 &= searches(FIELD) && candidate.draws_coefficients();
        if !searches(BITS) || !candidate.draws_coefficients() || candidate.gf256 {
            candidate.bits = usual.bits;
        }
        if !searches(SIZE) {
            candidate.size = usual.size;
        }
        if !searches(BATCH) || candidate.scheme == UNSIGNED {
            candidate.batch = usual.batch;
        }
        candidate
    }

    /// The overrides that turn the scenario into this candidate.
    pub(super) fn settings(&self, candidate: Candidate) -> Settings {
        let Candidate { scheme, mode, strategy, size, batch, bits, gf256, calm } = candidate;
        let (is_unsigned, draws) = (scheme == UNSIGNED, candidate.draws_coefficients());
        let searches = |key| self.keys.contains(&key);
        let size_key = if strategy == "gossipsub" { CHUNKS } else { SIZE };
        let all = [
            (SCHEME, json!(scheme), searches(SCHEME) || is_unsigned),
            (MODE, json!(mode), searches(MODE)),
            (STRATEGY, json!(strategy), searches(STRATEGY)),
            (size_key, json!(size), searches(SIZE)),
            (BATCH, json!(batch), searches(BATCH) && !is_unsigned),
            (BITS, json!(bits), searches(BITS) && draws && !gf256),
            (FIELD, json!(if gf256 { "gf256" } else { "scalar" }), searches(FIELD) && draws),
            ("security.accountability", json!(UNSIGNED), is_unsigned && self.has_accountability),
            ("attack", json!([]), calm),
        ];
        all.into_iter().filter(|(.., applies)| *applies).map(|(key, it, _)| (key, it)).collect()
    }

    /// A name that tells a candidate from all others, for tables and figures.
    pub(super) fn name(&self, candidate: Candidate) -> String {
        let Candidate { scheme, mode, strategy, size, batch, bits, gf256, calm } = candidate;
        let (usual, searches) = (Candidate::USUAL, |key| self.keys.contains(&key));
        let parts = [
            Some(scheme.into()),
            searches(MODE).then(|| mode.into()),
            (searches(STRATEGY) && strategy != usual.strategy).then(|| strategy.into()),
            searches(SIZE).then(|| format!("generation {size}")),
            (batch != usual.batch).then(|| format!("batch {batch}")),
            (bits != usual.bits).then(|| format!("{bits}-bit")),
            gf256.then(|| "gf256".into()),
            calm.then(|| "no attackers".into()),
        ];
        Vec::<String>::from_iter(parts.into_iter().flatten()).join(", ")
    }
}

/// The scenario with these overrides, just as `--set` would make it.
pub(super) fn apply(file: &ScenarioFile, settings: &Settings) -> Result<ScenarioFile, Error> {
    let mut file = file.clone();
    settings.iter().try_for_each(|(key, value)| file.set(&format!("{key}={value}")).map(drop))?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scheme_is_judged_by_what_it_declares() {
        let mut security = Security::default();
        let mut tags = Info::new("tags", Family::Generation);
        tags.undeniable = true;
        assert_eq!(flaw(&tags, &security), None);
        security.modulus_bits = Some(1024);
        assert!(flaw(&tags, &security).is_some());

        let flaw = |info: &Info| flaw(info, &security);
        let mut info = Info::new("mine", Family::PlainBytes);
        info.caveat = Some("reconstruction, by Toyama's rule");
        assert_eq!(flaw(&info), None);
        info.caveat = Some("reconstruction; toy parameters");
        assert!(flaw(&info).is_some());
        (info.caveat, info.known_forgery) = (None, Some("any verifier can"));
        assert!(flaw(&info).is_some());
        assert!(flaw(&Info::new("bare", Family::Unsigned)).is_some());
    }
}
