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
const FREE: &str = "free";
/// The name of the built-in profile's copy, which keeps old results repeatable after it changes.
const REFERENCE_COPY: &str = "built-in-reference";

/// The built-in profile as it was when these inputs were saved in `folder`, if they include it.
pub(super) fn saved_reference(inputs: &[Input], folder: &Path) -> Result<Option<Vec<u8>>, Error> {
    let prefix = format!("inputs/{REFERENCE_COPY}-");
    let copy =
        inputs.iter().find(|input| input.role == "profile" && input.path.starts_with(&prefix));
    copy.map(|input| input.read(folder)).transpose()
}

/// Spells the built-in profiles' names as the format does.
pub(super) fn normalise_names(scenario: &mut Scenario) {
    let of_nodes = scenario.node.iter_mut().filter_map(|node| node.cpu.profile.as_mut());
    for name in of_nodes.chain([&mut scenario.cpu.profile]) {
        if let Some(built_in) =
            [REFERENCE, FREE].iter().find(|known| name.trim().eq_ignore_ascii_case(known))
        {
            *name = built_in.to_string();
        }
    }
}

/// Every node's processor. `saved_reference` stands in for the built-in profile.
pub(super) fn processors(
    checked: &Checked,
    graph: &Graph,
    network: &Network,
    saved_reference: Option<&[u8]>,
    inputs: &mut Inputs,
) -> Result<Vec<Cpu>, Error> {
    let reference = |inputs: &mut Inputs| {
        let bytes: Arc<[u8]> = saved_reference
            .map_or_else(|| Profile::reference().to_text().into_bytes().into(), Arc::from);
        let name = Path::new(REFERENCE_COPY).with_extension("toml");
        inputs.keep("profile", &name, Arc::clone(&bytes));
        bytes
    };
    let mut parsed = BTreeMap::<Arc<[u8]>, Arc<Profile>>::new();
    let mut profile = |key: &str, name: &str| -> Result<Arc<Profile>, Error> {
        let bytes = match name {
            FREE => Profile::free().to_text().into_bytes().into(),
            REFERENCE => reference(inputs),
            _ => match nearest(name, [REFERENCE, FREE])
                .filter(|_| !name.contains(['.', '/']) && !checked.path(key, name).exists())
            {
                Some(meant) => {
                    let help = format!(
                        "did you mean `{meant}`? A profile is {REFERENCE}, {FREE} or a file from `morpho calibrate`"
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
        if name != REFERENCE && !profile.estimated().is_empty() {
            // The estimates depend on the reference, so it is an input too.
            profile.estimate_from(&parse(REFERENCE, &reference(inputs))?);
        }
        let profile = Arc::new(profile);
        parsed.insert(bytes, Arc::clone(&profile));
        Ok(profile)
    };

    let cpu = &checked.scenario.cpu;
    let mut usual = Cpu::new(profile("cpu.profile", &cpu.profile)?);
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
