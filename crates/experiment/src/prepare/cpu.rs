//! Gives each node its processor.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use morpho_curve::Profile;
use morpho_node::Cpu;
use morpho_topology::{Graph, Network, text};

use super::{inputs::Inputs, network::members};
use crate::{
    Error,
    error::nearest,
    result::Input,
    scenario::{Checked, Scenario},
};

const LARGEST_PROFILE: u64 = 1_000_000;
const REFERENCE: &str = "reference";
const PORTABLE: &str = "portable";
const FREE: &str = "free";
const BUILT_IN: [&str; 3] = [REFERENCE, PORTABLE, FREE];
const KEY: &str = "cpu.profile";

/// The name of a built-in profile's copy, which keeps old results repeatable after it changes.
fn copy_of(name: &str) -> String {
    format!("built-in-{name}")
}

/// Profiles that take the place of those that a scenario would get.
#[derive(Default)]
pub(crate) struct Supplied {
    built_in: BTreeMap<&'static str, Arc<[u8]>>,
    /// For `cpu.profile`, whatever that says.
    measured: Option<Arc<[u8]>>,
}

impl Supplied {
    /// The built-in profiles as they were when these inputs were saved in `folder`.
    pub(super) fn saved(inputs: &[Input], folder: &Path) -> Result<Self, Error> {
        let mut supplied = Self::default();
        for name in [REFERENCE, PORTABLE] {
            let prefix = format!("inputs/{}-", copy_of(name));
            let is_copy = |it: &&Input| it.role == "profile" && it.path.starts_with(&prefix);
            if let Some(copy) = inputs.iter().find(is_copy) {
                supplied.built_in.insert(name, copy.read(folder)?.into());
            }
        }
        Ok(supplied)
    }

    pub(super) fn measured(profile: &Profile) -> Self {
        Self { measured: Some(text_of(profile)), ..Self::default() }
    }
}

fn text_of(profile: &Profile) -> Arc<[u8]> {
    profile.to_text().into_bytes().into()
}

/// Spells the built-in profiles' names as the format does.
pub(super) fn normalise_names(scenario: &mut Scenario) {
    let of_nodes = scenario.node.iter_mut().filter_map(|node| node.cpu.profile.as_mut());
    for name in of_nodes.chain([&mut scenario.cpu.profile]) {
        if let Some(built_in) =
            BUILT_IN.iter().find(|known| name.trim().eq_ignore_ascii_case(known))
        {
            *name = built_in.to_string();
        }
    }
}

/// Every node's processor.
pub(super) fn processors(
    checked: &Checked,
    graph: &Graph,
    network: &Network,
    supplied: Option<&Supplied>,
    inputs: &mut Inputs,
) -> Result<Vec<Cpu>, Error> {
    let built_in = |name: &str, today: fn() -> Profile, inputs: &mut Inputs| {
        let saved = supplied.and_then(|supplied| supplied.built_in.get(name).cloned());
        let bytes = saved.unwrap_or_else(|| text_of(&today()));
        let name = Path::new(&copy_of(name)).with_extension("toml");
        inputs.keep("profile", &name, Arc::clone(&bytes));
        bytes
    };
    let reference = |inputs: &mut Inputs| built_in(REFERENCE, Profile::reference, inputs);
    let mut parsed = BTreeMap::<Arc<[u8]>, Arc<Profile>>::new();
    let mut profile = |key: &str, name: &str| -> Result<Arc<Profile>, Error> {
        let measured = supplied.and_then(|it| it.measured.as_ref()).filter(|_| key == KEY);
        let bytes = match (name, measured) {
            (_, Some(bytes)) => {
                inputs.supply("profile", key, Path::new("this-machine.toml"), Arc::clone(bytes));
                Arc::clone(bytes)
            }
            (FREE, _) => text_of(&Profile::free()),
            (REFERENCE, _) => reference(inputs),
            (PORTABLE, _) => built_in(PORTABLE, Profile::portable, inputs),
            _ => match nearest(name, BUILT_IN)
                .filter(|_| !name.contains(['.', '/']) && !checked.path(key, name).exists())
            {
                Some(meant) => {
                    let help = format!(
                        "did you mean `{meant}`? A profile is {REFERENCE}, {PORTABLE}, {FREE} or a file from `morpho calibrate`"
                    );
                    return Err(checked.bad(
                        key,
                        format!("there is no profile or file `{name}`"),
                        help,
                    ));
                }
                None => inputs.read(checked, "profile", key, name, LARGEST_PROFILE)?,
            },
        };
        if let Some(profile) = parsed.get(&bytes) {
            return Ok(Arc::clone(profile));
        }
        let parse = |name: &str, bytes: &[u8]| {
            let bad = |cause: &dyn std::fmt::Display| {
                checked.bad(key, format!("{name} is not a CPU profile: {cause}"), "")
            };
            let text = text::decode(bytes).map_err(|error| bad(&error))?;
            Profile::parse(&text).map_err(|error| bad(&error))
        };
        let mut profile = parse(name, &bytes)?;
        if (name != REFERENCE || measured.is_some()) && !profile.estimated().is_empty() {
            // The estimates depend on the reference, so it is an input too.
            profile.estimate_from(&parse(REFERENCE, &reference(inputs))?);
        }
        let profile = Arc::new(profile);
        parsed.insert(bytes, Arc::clone(&profile));
        Ok(profile)
    };

    let cpu = &checked.scenario.cpu;
    let mut usual = Cpu::new(profile(KEY, &cpu.profile)?);
    (usual.cores, usual.slowdown, usual.queue) =
        (cpu.cores as usize, cpu.slowdown, cpu.queue as usize);
    let mut processors = vec![usual; graph.nodes().len()];
    let members = members(checked, graph, &network.sources)?;
    for (index, (settings, nodes)) in checked.scenario.node.iter().zip(members).enumerate() {
        let cpu = &settings.cpu;
        let own = cpu
            .profile
            .as_ref()
            .map(|name| profile(&format!("node.{index}.cpu.profile"), name))
            .transpose()?;
        for node in nodes {
            let processor = &mut processors[node];
            processor.profile = Arc::clone(own.as_ref().unwrap_or(&processor.profile));
            processor.cores = cpu.cores.map_or(processor.cores, |cores| cores as usize);
            processor.slowdown = cpu.slowdown.unwrap_or(processor.slowdown);
            processor.queue = cpu.queue.map_or(processor.queue, |queue| queue as usize);
        }
    }
    Ok(processors)
}
