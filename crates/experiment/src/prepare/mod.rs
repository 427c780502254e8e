//! A scenario resolved: its files read, its names found, and all of its input checked.

mod faults;
mod inputs;
mod network;

use std::{path::Path, sync::Arc};

use morpho_topology::{Graph, Network};

pub use faults::{Attacker, Change, Target};
use inputs::Inputs;

use crate::{
    error::{Error, ErrorKind},
    scenario::{Checked, Scenario, ScenarioFile},
};

/// A scenario that is ready to run.
#[derive(Clone)]
#[non_exhaustive]
pub struct Prepared {
    /// The scenario with its defaults filled in, and its paths leading into `inputs/`.
    pub scenario: Scenario,
    /// The network, with `[[node]]` rates applied.
    pub network: Network,
    /// What each source sends, in the order of `network.sources`. All are of one length.
    pub payloads: Vec<Arc<[u8]>>,
    /// Failures and returns, in order of time.
    pub changes: Vec<Change>,
    /// Attacks, in the order of the scenario's entries.
    pub attackers: Vec<Attacker>,
    /// What a reader of the result should know.
    pub warnings: Vec<String>,
    pub(crate) inputs: Inputs,
    checked: Checked,
}

impl ScenarioFile {
    /// Checks the scenario, reads the files that it names and builds its network.
    pub fn prepare(&self) -> Result<Prepared, Error> {
        Prepared::new(self.check()?)
    }

    /// The scenario's graph as stated, and the network that it becomes.
    pub fn network(&self) -> Result<(Graph, Network), Error> {
        let checked = self.check()?;
        let graph = network::graph(&checked, &mut Inputs::default())?;
        let network = network::network(&checked, &graph, &mut Vec::new())?;
        Ok((graph, network))
    }
}

impl Prepared {
    pub(crate) fn new(checked: Checked) -> Result<Self, Error> {
        let mut inputs = Inputs::default();
        let mut warnings = checked.scenario.warnings();
        let graph = network::graph(&checked, &mut inputs)?;
        let network = network::network(&checked, &graph, &mut warnings)?;
        let changes = faults::changes(&checked, &graph)?;
        let attackers = faults::attackers(&checked, &graph, &network)?;
        let payloads = inputs::payloads(&checked, network.sources.len(), &mut inputs)?;
        let mut scenario = Scenario { sweep: None, ..checked.scenario.clone() };
        inputs.point_at_copies(&mut scenario);
        Ok(Self { scenario, network, payloads, changes, attackers, warnings, inputs, checked })
    }

    /// Refuses a scenario whose scheme or packet shape cannot do what it asks, pointing at the line
    /// of `key`, such as `security.scheme`. A sweep skips the run, with `cause` as the reason.
    pub fn refuse(&self, key: &str, cause: impl Into<String>, help: impl AsRef<str>) -> Error {
        self.checked.error(ErrorKind::Unsupported, key, cause.into(), help.as_ref())
    }

    /// The keys that an override left without a meaning, and a `[sweep]` that one run does not use.
    pub fn notes(&self) -> Vec<String> {
        let sweep = self
            .checked
            .scenario
            .sweep
            .iter()
            .map(|_| "this is one run; `morpho sweep` makes those under [sweep]".into());
        self.checked.unused.iter().map(|unused| unused.cause.clone()).chain(sweep).collect()
    }

    /// Copies the files that the scenario names into `inputs/` in `folder`.
    pub fn save_inputs(&self, folder: &Path) -> Result<(), Error> {
        self.inputs.save(folder)
    }
}
