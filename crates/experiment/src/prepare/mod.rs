//! A scenario resolved: its files read, its names found, and all of its input checked.

mod aggregate;
mod cpu;
mod extent;
mod faults;
mod inputs;
mod network;
mod registered;
mod shares;
mod sinks;
mod tags;

use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, OnceLock},
};

use morpho_curve::Profile;
use morpho_node::{AnyScheme, Protocol};
use morpho_schemes::{Registry, SchemeHandle};
use morpho_topology::{Graph, Network};

pub(crate) use aggregate::Resolved;
pub use faults::{Attacker, Change, Target};
pub(crate) use inputs::Inputs;
pub use registered::find_scheme;
pub(crate) use registered::{find_for_aggregate, missing_additions, signs_plain_bytes};

use crate::calibration::Measurement;
use crate::{
    error::{Error, ErrorKind},
    result::Input,
    scenario::{Checked, Crypto, Scenario, ScenarioFile},
};

/// A scenario that is ready to run.
#[derive(Clone)]
pub struct Prepared {
    pub(crate) scenario: Scenario,
    pub(crate) network: Network,
    /// What each source sends, in the order of `network.sources`. All are of one length.
    pub(crate) payloads: Vec<morpho_node::Payload>,
    /// What the sources have in place of payloads, if the scenario is an aggregate.
    pub(crate) aggregate: Option<Resolved>,
    pub(crate) cpus: Vec<morpho_node::Cpu>,
    /// The scheme that signs the sources' data.
    pub(crate) scheme: AnyScheme,
    /// The scheme over plain bytes with which each node also signs what it sends.
    pub(crate) accountability: Option<SchemeHandle>,
    pub(crate) strategy: morpho_node::Strategy,
    /// One for each `[[attack]]`.
    pub(crate) attack_kinds: Vec<morpho_node::AttackKind>,
    pub(crate) changes: Vec<Change>,
    pub(crate) attackers: Vec<Attacker>,
    pub(crate) warnings: Vec<String>,
    pub(crate) inputs: Inputs,
    /// The plan and the keys, made on first use, so that a check and the run after it share them.
    pub(crate) protocol: OnceLock<Result<Arc<Protocol>, Error>>,
    /// How `cpu.profile` was measured, if that has just been done on this machine.
    pub(crate) measurement: Option<Measurement>,
    checked: Checked,
}

impl ScenarioFile {
    /// Checks the scenario, reads the files that it names and builds its network.
    pub fn prepare(&self) -> Result<Prepared, Error> {
        self.prepare_with(&Registry::builtin())
    }

    /// The same, with schemes, strategies and attacks of your own.
    pub fn prepare_with(&self, registry: &Registry) -> Result<Prepared, Error> {
        Prepared::new(self.check(registry)?, registry, None)
    }

    /// The scenario's graph as stated, less what `override_links` replaces, and the network that it becomes.
    pub fn network(&self) -> Result<(Graph, Network), Error> {
        self.network_with(&Registry::builtin())
    }

    /// The same, for a scenario that may name strategies and attacks of your own.
    pub fn network_with(&self, registry: &Registry) -> Result<(Graph, Network), Error> {
        let checked = self.check(registry)?;
        let graph = network::graph(&checked, &mut Inputs::default())?;
        let network = network::network(&checked, &graph, &mut Vec::new())?;
        Ok((graph, network))
    }
}

impl Prepared {
    pub(crate) fn new(
        mut checked: Checked,
        registry: &Registry,
        profiles: Option<&cpu::Supplied>,
    ) -> Result<Self, Error> {
        let (scheme, accountability) = registered::schemes(&checked, registry)?;
        let strategy = registered::strategy(&checked, registry)?;
        let attack_kinds = registered::attacks(&checked, registry)?;
        let security = &mut checked.scenario.security;
        security.scheme = scheme.info().name.into();
        security.accountability = accountability.as_ref().map(|scheme| scheme.info().name.into());
        cpu::normalise_names(&mut checked.scenario);

        let mut inputs = Inputs::default();
        let mut warnings = checked.scenario.warnings();
        let section = checked.scenario.aggregate.as_ref();
        if let Some(section) = section {
            warnings.extend(aggregate::idle_keys(&checked.scenario, section, &scheme));
        } else if checked.scenario.security.group_size.is_some() && !scheme.info().has_group {
            warnings
                .push("security.group_size has no effect without a group or ring signature".into());
        }
        if section.is_none() {
            warnings.extend(tags::warnings(&checked, scheme.info())?);
        }
        let graph = network::graph(&checked, &mut inputs)?;
        let network = network::network(&checked, &graph, &mut warnings)?;
        sinks::check_blocks(&checked, network.sinks.len())?;
        let cpus = cpu::processors(&checked, &graph, &network, profiles, &mut inputs)?;
        let changes = faults::changes(&checked, &graph, &network)?;
        let attackers = faults::attackers(&checked, &graph, &network)?;
        warnings.extend(sinks::warnings(&checked.scenario, &network, &attackers));
        let resolve = |section| {
            aggregate::resolve(&checked, section, (&graph, &network), &mut inputs, &mut warnings)
        };
        let aggregate = section.map(resolve).transpose()?;
        let payloads = match aggregate {
            Some(_) => Vec::new(),
            None => inputs::payloads(&checked, network.sources.len(), &mut inputs)?,
        };
        let mut scenario = Scenario { sweep: None, ..checked.scenario.clone() };
        inputs.point_at_copies(&mut scenario);
        Ok(Self {
            scenario,
            network,
            payloads,
            aggregate,
            cpus,
            scheme,
            accountability,
            strategy,
            attack_kinds,
            changes,
            attackers,
            warnings,
            inputs,
            protocol: OnceLock::new(),
            measurement: None,
            checked,
        })
    }

    /// The same under `model`, which refuses and measures alike, and takes no time to deal keys.
    pub(crate) fn under_model(&self) -> Self {
        let mut model = Self { protocol: OnceLock::new(), ..self.clone() };
        model.scenario.security.crypto = Crypto::Model;
        model
    }

    /// Whether `cpu.profile` was written, rather than left at its default.
    pub(crate) fn names_profile(&self) -> bool {
        self.checked.root.get("cpu.profile").is_some()
    }

    /// The same with a `profile` of this machine as its `cpu.profile`.
    pub(crate) fn with_profile(
        self,
        profile: &Profile,
        measurement: Measurement,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let prepared = Self::new(self.checked, registry, Some(&cpu::Supplied::measured(profile)))?;
        Ok(Self { measurement: Some(measurement), ..prepared })
    }

    /// The scenario with its defaults filled in, and its paths leading into `inputs/`.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The network, with `[[node]]` rates applied.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// A copy of what the source at this position among the network's sources sends.
    pub fn payload(&self, source: usize) -> Option<Vec<u8>> {
        self.payloads.get(source).map(morpho_node::Payload::to_vec)
    }

    /// Each node's processor.
    pub fn cpus(&self) -> &[morpho_node::Cpu] {
        &self.cpus
    }

    /// Failures and returns, in order of time.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Attacks, in the order of the scenario's entries.
    pub fn attackers(&self) -> &[Attacker] {
        &self.attackers
    }

    /// The sinks that the headline figures leave out, and for which a run does not wait.
    pub(crate) fn ignored_sinks(&self) -> BTreeSet<usize> {
        sinks::ignored(&self.network, &self.attackers)
    }

    /// What a reader of the result should know.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Prepares a saved scenario from the copies of its `inputs` in `folder`.
    pub fn from_saved(
        scenario: &Scenario,
        inputs: &[Input],
        folder: &Path,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let checked = ScenarioFile::from_scenario(scenario, folder).check(registry)?;
        Self::new(checked, registry, Some(&cpu::Supplied::saved(inputs, folder)?))
    }

    /// Refuses a scenario whose scheme or packet shape cannot do what it asks, pointing at the line
    /// of `key`, such as `security.scheme`. A sweep skips the run, with `cause` as the reason.
    pub fn refuse(&self, key: &str, cause: impl Into<String>, help: impl AsRef<str>) -> Error {
        self.checked.error(ErrorKind::Unsupported, key, cause.into(), help.as_ref())
    }

    /// What to tell whoever asked for this run: keys that an override left without a meaning, a
    /// `[sweep]` that one run does not use, or a scenario file with nothing in it.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> =
            self.checked.unused.iter().map(|unused| unused.cause.clone()).collect();
        if self.checked.scenario.sweep.is_some() {
            notes.push("this is one run; `morpho sweep` makes those under [sweep]".into());
        }
        let file = &self.checked.root.place.source;
        if !file.name.is_empty() && file.text.trim().is_empty() {
            notes.push(format!("{} is empty, so the defaults apply", file.name));
        }
        notes
    }

    /// The scenario's own file, and those that it names.
    pub(crate) fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.inputs.paths().chain([Path::new(&self.checked.root.place.source.name)])
    }

    /// Copies the files that the scenario names into `inputs/` in `folder`.
    pub fn save_inputs(&self, folder: &Path) -> Result<(), Error> {
        self.inputs.save(folder)
    }
}
