//! Places a scenario's failures and attackers in its network.

use std::collections::BTreeSet;

use morpho_coding::Stream;
use morpho_topology::{Graph, Network};

use super::{
    network::{find, find_all},
    shares,
};
use crate::{
    error::Error,
    scenario::{AttackKind, Checked},
};

/// One edge or node failing or returning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The index of the `[[event]]` that asks for it.
    pub entry: usize,
    /// When it happens.
    pub at_ns: u64,
    /// What it happens to.
    pub target: Target,
    /// Whether the target works afterwards.
    pub up: bool,
}

/// What an event changes, by its index in the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Both directions of an edge.
    Edge(usize),
    /// A node.
    Node(usize),
}

/// One attack by one node. A node may run several.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attacker {
    /// The index of the `[[attack]]` that asks for it.
    pub entry: usize,
    /// The node's index in the network.
    pub node: usize,
    /// What it does.
    pub kind: AttackKind,
    /// The chance that it replaces a packet that it sends.
    pub probability: f64,
    /// The most packets that it tampers with.
    pub max_packets: Option<u64>,
    /// When it begins.
    pub start_ns: u64,
}

/// The scenario's events in order of time, and as written where times are equal.
pub(super) fn changes(
    checked: &Checked,
    graph: &Graph,
    network: &Network,
) -> Result<Vec<Change>, Error> {
    let mut changes = Vec::new();
    for (entry, event) in checked.scenario.event.iter().enumerate() {
        let mut targets = Vec::new();
        if let Some(names) = &event.node {
            targets.extend(
                find_all(checked, graph, &format!("event.{entry}.node"), names)?
                    .into_iter()
                    .map(Target::Node),
            );
        }
        if let Some([from, to]) = event.link.as_ref().map(|ends| &ends.0[..]) {
            let key = format!("event.{entry}.link");
            let ends = (
                find(checked, graph, &format!("{key}.0"), from)?,
                find(checked, graph, &format!("{key}.1"), to)?,
            );
            let edges = match network.is_complete() {
                true if ends.0 == ends.1 => {
                    let cause = format!("there is no link from `{from}` to itself");
                    return Err(checked.bad(&key, cause, "name two different nodes"));
                }
                true => vec![network.arc_between(ends.0, ends.1) / 2],
                false => edges_between(graph, ends),
            };
            if edges.is_empty() {
                return Err(checked.bad(
                    &key,
                    format!("there is no link between `{from}` and `{to}`"),
                    neighbours(graph, ends.0),
                ));
            }
            targets.extend(edges.into_iter().map(Target::Edge));
        }
        changes.extend(targets.into_iter().map(|target| Change {
            entry,
            at_ns: event.at.nanos,
            target,
            up: event.up,
        }));
    }
    changes.sort_by_key(|change| change.at_ns);
    Ok(changes)
}

/// The edges that carry data from one end to the other, or else those that run the other way.
fn edges_between(graph: &Graph, (from, to): (usize, usize)) -> Vec<usize> {
    let carrying = |ends: (usize, usize)| -> Vec<usize> {
        let edges = graph.edges().iter().enumerate();
        let fitting = edges.filter(|(_, edge)| {
            (edge.from, edge.to) == ends || (!edge.directed && (edge.to, edge.from) == ends)
        });
        fitting.map(|(index, _)| index).collect()
    };
    let forward = carrying((from, to));
    if forward.is_empty() { carrying((to, from)) } else { forward }
}

fn neighbours(graph: &Graph, node: usize) -> String {
    let touching = graph.edges().iter().filter(|edge| edge.from == node || edge.to == node);
    let others: BTreeSet<usize> = touching.map(|edge| edge.from + edge.to - node).collect();
    let name = |node: usize| graph.nodes()[node].label.as_ref().unwrap_or(&graph.nodes()[node].id);
    let names: Vec<&str> = others.iter().take(20).map(|&other| name(other).as_str()).collect();
    match names[..] {
        [] => format!("`{}` has no links", name(node)),
        _ => format!("`{}` is linked to {}", name(node), names.join(", ")),
    }
}

/// The scenario's attackers in the order of its entries. Those picked at random are new to it.
pub(super) fn attackers(
    checked: &Checked,
    graph: &Graph,
    network: &Network,
) -> Result<Vec<Attacker>, Error> {
    let attacks = &checked.scenario.attack;
    let mut places = vec![Vec::new(); attacks.len()];
    for (entry, attack) in attacks.iter().enumerate() {
        if let Some(names) = &attack.node {
            places[entry] = find_all(checked, graph, &format!("attack.{entry}.node"), names)?;
        }
    }
    let named: BTreeSet<usize> = places.iter().flatten().copied().collect();
    let mut free = relays(network);
    free.retain(|node| !named.contains(node));
    // One order for all counts, so that a sweep over the count only ever adds attackers.
    Stream::new(checked.scenario.seed, "attackers", 0).shuffle(&mut free);
    for (entry, attack) in attacks.iter().enumerate() {
        let Some(count) = attack.random_relays else { continue };
        let Some(kept) = free.len().checked_sub(count as usize) else {
            let cause = format!(
                "there are only {} honest relays to pick {count} attackers from",
                free.len()
            );
            return Err(checked.bad(&format!("attack.{entry}.random_relays"), cause, ""));
        };
        places[entry] = free.split_off(kept);
        places[entry].sort_unstable();
    }
    place_shares(checked, network, &mut places)?;
    let mut attackers = Vec::new();
    for (entry, (attack, nodes)) in attacks.iter().zip(places).enumerate() {
        attackers.extend(nodes.into_iter().map(|node| Attacker {
            entry,
            node,
            kind: attack.kind,
            probability: attack.probability,
            max_packets: attack.max_packets,
            start_ns: attack.start.nanos,
        }));
    }
    Ok(attackers)
}

/// Gives each entry with a share its nodes, from those that no other entry has.
fn place_shares(
    checked: &Checked,
    network: &Network,
    places: &mut [Vec<usize>],
) -> Result<(), Error> {
    // One order for all shares, so that a sweep over the share only ever adds attackers.
    let stream = Stream::new(checked.scenario.seed, "attackers", 1);
    let mut free = shares::candidates(network.nodes.len(), &network.sources, stream);
    let counts = shares::counts(checked.scenario.attack.iter().map(|it| it.share), free.len());
    let taken: BTreeSet<usize> = places.iter().flatten().copied().collect();
    free.retain(|node| !taken.contains(node));
    for (entry, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        let Some(kept) = free.len().checked_sub(count) else {
            let cause = format!("this share is {count} nodes, and only {} are honest", free.len());
            let help = "lower it, or name fewer attackers in the other entries";
            return Err(checked.bad(&format!("attack.{entry}.share"), cause, help));
        };
        places[entry] = free.split_off(kept);
        places[entry].sort_unstable();
    }
    Ok(())
}

/// The nodes that only forward or, where every node is a source or a sink, the sinks that forward.
fn relays(network: &Network) -> Vec<usize> {
    let mut senders: BTreeSet<usize> = network.data_arcs().map(|arc| network.tail(arc)).collect();
    if network.is_complete() {
        senders.extend(0..network.nodes.len());
    }
    for source in &network.sources {
        senders.remove(source);
    }
    let sinks = network.sinks.iter().copied().collect();
    let relays: Vec<usize> = senders.difference(&sinks).copied().collect();
    if relays.is_empty() { senders.into_iter().collect() } else { relays }
}
