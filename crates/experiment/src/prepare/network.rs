//! Builds a scenario's network, and finds the nodes that its keys name.

use std::collections::BTreeSet;

use morpho_coding::Stream;
use morpho_topology::{
    Format, Graph, Link, LinkKey, LinkSpec, Network, Node, Regions, generate,
    limits::{MAX_FILE_BYTES, MAX_MATRIX_BYTES},
};
use wildmatch::WildMatch;

use super::{inputs::Inputs, shares};
use crate::{
    error::Error,
    scenario::{Checked, Edge, Links, Names, Peers, Topology, TopologyKind as Kind, WORLD},
};

/// The scenario's graph as its file or generator states it, less what `override_links` replaces.
pub(super) fn graph(checked: &Checked, inputs: &mut Inputs) -> Result<Graph, Error> {
    let topology = &checked.scenario.topology;
    let seed = topology.seed.unwrap_or(checked.scenario.seed);
    // Each kind's own keys have been filled in.
    let n = |key: Option<u32>| key.unwrap_or_default() as usize;
    let built = match topology.kind {
        Kind::Butterfly => Ok(generate::butterfly()),
        Kind::Layered => {
            generate::layered(n(topology.layers), n(topology.width), n(topology.sink_count))
        }
        Kind::Line => generate::line(n(topology.hops)),
        Kind::Grid => generate::grid(n(topology.rows), n(topology.columns)),
        Kind::Tree => generate::tree(n(topology.depth), n(topology.branching)),
        Kind::Combination => generate::combination(n(topology.relays), n(topology.choose)),
        Kind::RandomRegular => {
            generate::random_regular(n(topology.node_count), n(topology.degree), seed)
        }
        Kind::RandomGeometric => generate::random_geometric(
            n(topology.node_count),
            topology.radius.unwrap_or_default(),
            seed,
        ),
        Kind::Inline => inline(topology.edges.iter().flatten(), topology.directed == Some(true)),
        Kind::File => return from_file(checked, inputs),
        Kind::Overlay => {
            let peers = match topology.peers {
                Some(Peers::AtLeast(count)) => Some(count as usize),
                _ => None,
            };
            return generate::overlay(
                n(topology.node_count),
                peers,
                &regions(checked, inputs)?,
                seed,
            )
            .map_err(|error| checked.bad("topology.peers", error.cause, error.fix));
        }
    };
    built.map_err(|error| checked.bad("topology.kind", error.cause, error.fix))
}

fn from_file(checked: &Checked, inputs: &mut Inputs) -> Result<Graph, Error> {
    let (key, topology) = ("topology.path", &checked.scenario.topology);
    let format = topology.format.as_deref().map(Format::named).transpose();
    let format = format.map_err(|error| checked.bad("topology.format", error.cause, error.fix))?;
    let written = topology.path.as_deref().unwrap_or_default();
    let bytes = inputs.read(checked, "topology", key, written, MAX_FILE_BYTES)?;
    let path = checked.path(key, written);
    // The name hints at the format. The folder must not, as the saved copy is in another.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let graph = Graph::parse_as(&bytes, &name, format);
    let mut graph = graph.map_err(|error| bad_file(checked, key, written, error))?;
    LinkKey::ALL.iter().filter(|&&key| topology.overrides(key)).for_each(|&key| graph.forget(key));
    Ok(graph)
}

fn regions(checked: &Checked, inputs: &mut Inputs) -> Result<Regions, Error> {
    let key = "topology.regions";
    let written = checked.scenario.topology.regions.as_deref().unwrap_or(WORLD);
    if written == WORLD {
        return Ok(Regions::world());
    } else if !written.contains(['.', '/']) && !checked.path(key, written).exists() {
        let help = format!("it takes \"{WORLD}\", or the path of a CSV file of one-way delays");
        return Err(checked.bad(key, format!("there are no regions or file `{written}`"), help));
    }
    let bytes = inputs.read(checked, "topology", key, written, MAX_MATRIX_BYTES)?;
    Regions::parse(&bytes, written).map_err(|error| bad_file(checked, key, written, error))
}

/// A mistake in the file whose path is `written` at `key`.
fn bad_file(checked: &Checked, key: &str, written: &str, error: morpho_topology::Error) -> Error {
    let line = error.line.map(|line| format!(":{line}")).unwrap_or_default();
    let path = checked.path(key, written);
    checked.bad(key, format!("{}{line}: {}", path.display(), error.cause), error.fix)
}

fn inline<'a>(
    edges: impl Iterator<Item = &'a Edge>,
    directed: bool,
) -> Result<Graph, morpho_topology::Error> {
    let mut graph = Graph::new();
    for edge in edges {
        let mut link = LinkSpec::default();
        link.rate_bps = edge.rate.map(|rate| rate.bps);
        link.delay_ns = edge.delay.map(|delay| delay.nanos);
        link.jitter_ns = edge.jitter.map(|jitter| jitter.nanos);
        link.loss = edge.loss;
        link.loss_burst = edge.loss_burst;
        link.queue = edge.queue.map(|queue| queue as usize);
        link.mtu = edge.mtu.map(|mtu| mtu as usize);
        graph.add_edge(edge.from.trim(), edge.to.trim(), directed, link)?;
    }
    Ok(graph)
}

fn link(links: &Links) -> Link {
    let mut link = Link::default();
    link.rate_bps = links.rate.bps;
    link.delay_ns = links.delay.nanos;
    link.jitter_ns = links.jitter.nanos;
    link.loss = links.loss;
    link.loss_burst = links.loss_burst;
    link.queue = links.queue as usize;
    link.mtu = links.mtu as usize;
    link
}

/// The graph with its links settled, its sources and sinks chosen and `[[node]]` rates applied.
pub(super) fn network(
    checked: &Checked,
    graph: &Graph,
    warnings: &mut Vec<String>,
) -> Result<Network, Error> {
    let scenario = &checked.scenario;
    let (sources, sinks) = terminals(checked, graph, warnings)?;
    let mut network = Network::new(graph, &link(&scenario.links), false, &sources, &sinks)
        .map_err(|error| {
            let key = if scenario.topology.sinks.is_some() {
                "topology.sinks"
            } else {
                "topology.sources"
            };
            checked.bad(key, error.cause, error.fix)
        })?;
    let members = members(checked, graph, &sources)?;
    for (index, (settings, nodes)) in scenario.node.iter().zip(members).enumerate() {
        if nodes.is_empty() && settings.share > Some(0.0) {
            warnings.push(format!("node.{index}.share has no effect, as it is less than one node"));
        }
        for node in nodes {
            let node = &mut network.nodes[node];
            node.uplink_bps = settings.uplink.map(|rate| rate.bps).or(node.uplink_bps);
            node.downlink_bps = settings.downlink.map(|rate| rate.bps).or(node.downlink_bps);
        }
    }
    check_bursts(checked, &network)?;
    warnings.extend(graph.notes.iter().cloned());
    if scenario.topology.kind == Kind::Overlay {
        network.limit_at_nodes(scenario.links.rate.bps);
    } else {
        account_for_defaults(&scenario.links, &scenario.topology, &mut network, warnings);
    }
    Ok(network)
}

/// The nodes of each `[[node]]`.
pub(super) fn members(
    checked: &Checked,
    graph: &Graph,
    sources: &[usize],
) -> Result<Vec<Vec<usize>>, Error> {
    let (entries, seed) = (&checked.scenario.node, checked.scenario.seed);
    let mut free =
        shares::candidates(graph.nodes().len(), sources, Stream::new(seed, "classes", 0));
    let counts = shares::counts(entries.iter().map(|entry| entry.share), free.len());
    let nodes = |(index, count): (usize, usize)| match entries[index].share {
        Some(_) => Ok(free.split_off(free.len() - count)),
        None => find_all(checked, graph, &format!("node.{index}.match"), &entries[index].nodes),
    };
    counts.into_iter().enumerate().map(nodes).collect()
}

/// Bursts of mean length b are at least a packet apart, so they lose at most b / (b + 1).
fn check_bursts(checked: &Checked, network: &Network) -> Result<(), Error> {
    let unstored = network.is_complete().then(|| network.link(0));
    for (index, link) in network.edges.iter().map(|edge| &edge.link).chain(unstored).enumerate() {
        let Link { loss, loss_burst: Some(burst), .. } = *link else { continue };
        if loss < 1.0 && loss > burst / (burst + 1.0) {
            let own = format!("topology.edges.{index}.loss_burst");
            let key = if checked.root.get(&own).is_some() { &own } else { "links.loss_burst" };
            let cause = format!("bursts of {burst} packets cannot lose {loss} of a link's packets");
            return Err(checked.bad(
                key,
                cause,
                format!("that loss takes a loss_burst of more than {:.2}", loss / (1.0 - loss)),
            ));
        }
    }
    Ok(())
}

/// Warns where `[links]` does nothing, or fills a file's gaps. What it overrides is no gap.
fn account_for_defaults(
    links: &Links,
    topology: &Topology,
    network: &mut Network,
    warnings: &mut Vec<String>,
) {
    let (usual, is_file) = (Links::default(), topology.kind == Kind::File);
    let total = network.edges.iter().filter(|edge| edge.from != edge.to).count();
    let gaps = &mut network.fallbacks;
    for (key, value, changed, gaps) in [
        (LinkKey::Rate, links.rate.to_string(), links.rate != usual.rate, &mut gaps.rate),
        (LinkKey::Delay, links.delay.to_string(), links.delay != usual.delay, &mut gaps.delay),
        (LinkKey::Loss, links.loss.to_string(), links.loss != usual.loss, &mut gaps.loss),
    ] {
        let (name, fell_back) = (key.name(), gaps.len());
        if topology.overrides(key) {
            gaps.clear();
        } else if changed && fell_back == 0 {
            let fix = format!("; topology.override_links = [\"{name}\"] makes it win");
            warnings.push(format!(
                "links.{name} has no effect, as every link has a {name} of its own{}",
                if is_file { &fix } else { "" }
            ));
        } else if is_file && fell_back > 0 && (key != LinkKey::Loss || fell_back < total) {
            warnings.push(format!("{fell_back} of the file's {total} links give no {name} and take links.{name} = {value}; `morpho topology` lists them"));
        }
    }
}

/// The scenario's sources and sinks, or else the graph's, or else its ends.
fn terminals(
    checked: &Checked,
    graph: &Graph,
    warnings: &mut Vec<String>,
) -> Result<(Vec<usize>, Vec<usize>), Error> {
    let topology = &checked.scenario.topology;
    let named =
        |key: &str, names: &Names| find_all(checked, graph, &format!("topology.{key}"), names);
    let sources = topology
        .sources
        .as_ref()
        .map_or_else(|| Ok(graph.default_sources()), |names| named("sources", names))?;
    let is_all = |name: &str| {
        name.trim().eq_ignore_ascii_case("all") && graph.nodes().iter().all(|node| node.id != name)
    };
    let sinks = match &topology.sinks {
        Some(Names(names)) if matches!(&names[..], [name] if is_all(name)) => {
            graph.all_except(&sources)
        }
        Some(names) if names.0.iter().any(|name| is_glob(name)) => {
            let sources = BTreeSet::from_iter(&sources);
            named("sinks", names)?.into_iter().filter(|node| !sources.contains(node)).collect()
        }
        Some(names) => named("sinks", names)?,
        None => graph.default_sinks(&sources),
    };
    for (key, unnamed, nodes) in [
        ("sources", topology.sources.is_none() && graph.sources.is_empty(), &sources),
        ("sinks", topology.sinks.is_none() && graph.sinks.is_empty(), &sinks),
    ] {
        // The ends of a directed graph written in the scenario are no guess.
        if unnamed && topology.directed != Some(true) {
            let taken = match nodes[..] {
                [node] => {
                    let Node { id, label, .. } = &graph.nodes()[node];
                    format!("`{}`", label.as_ref().unwrap_or(id))
                }
                _ => format!("{} nodes", nodes.len()),
            };
            warnings.push(format!("topology.{key} is not given, so Morpho took {taken}"));
        }
    }
    Ok((sources, sinks))
}

/// The node with this id or label, for the value at `key`.
pub(super) fn find(
    checked: &Checked,
    graph: &Graph,
    key: &str,
    name: &str,
) -> Result<usize, Error> {
    graph.find(name).map_err(|error| checked.bad(key, error.cause, error.fix))
}

/// The nodes that the ids, labels and globs at `key` name, each once and in that order.
pub(super) fn find_all(
    checked: &Checked,
    graph: &Graph,
    key: &str,
    names: &Names,
) -> Result<Vec<usize>, Error> {
    let mut found = Vec::new();
    for (index, name) in names.0.iter().enumerate() {
        let key = format!("{key}.{index}");
        if !is_glob(name) || graph.nodes().iter().any(|node| node.id == *name) {
            found.push(find(checked, graph, &key, name)?);
            continue;
        }
        // Only `*` and `?` are special, as ids may hold brackets, braces and slashes.
        let glob = WildMatch::new(&name.trim().to_lowercase());
        let fits = |node: &Node| {
            std::iter::once(&node.id)
                .chain(&node.label)
                .any(|known| glob.matches(&known.to_lowercase()))
        };
        let before = found.len();
        found.extend((0..graph.nodes().len()).filter(|&node| fits(&graph.nodes()[node])));
        if found.len() == before {
            let help = graph.find(name).err().map(|error| error.fix).unwrap_or_default();
            return Err(checked.bad(&key, format!("`{name}` matches no node"), help));
        }
    }
    let mut seen = BTreeSet::new();
    found.retain(|&node| seen.insert(node));
    Ok(found)
}

fn is_glob(name: &str) -> bool {
    name.contains(['*', '?'])
}
