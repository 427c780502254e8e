//! The replay of a large network: its nodes by region, by class, or by their hops from a source.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use morpho_node::Protocol;

use super::series::{Recording, share_so_far, so_far};
use crate::replay::{GroupReplay, Replay};
use crate::result::Role;
use crate::scenario::Rate;

/// Each group's name and nodes.
type Groups = Vec<(String, Vec<usize>)>;

pub(super) fn all(recording: &Recording) -> Vec<GroupReplay> {
    let protocol = recording.protocol;
    let regions = largest_first(protocol.network().nodes.iter().map(|node| node.region.clone()));
    let hops = if regions.len() > 1 { Vec::new() } else { by_hops(protocol) };
    let mut kinds = vec![("region", regions), ("hops", hops), ("class", by_class(protocol))];
    kinds.retain(|(_, groups)| groups.len() > 1);

    let ignored = quarantined(recording);
    let groups =
        kinds.into_iter().flat_map(|(by, groups)| groups.into_iter().map(move |it| (by, it)));
    let summed = groups.map(|(by, (name, nodes))| GroupReplay {
        by: by.into(),
        name,
        ..sum(recording, &nodes, &ignored)
    });
    summed.collect()
}

/// The smallest groups become one, if there are too many.
fn largest_first(names: impl Iterator<Item = Option<String>>) -> Groups {
    let mut by_name = BTreeMap::<String, Vec<usize>>::new();
    for (node, name) in names.enumerate() {
        by_name.entry(name.unwrap_or_default()).or_default().push(node);
    }
    let mut groups = Vec::from_iter(by_name);
    groups.sort_by_key(|(_, nodes)| Reverse(nodes.len()));
    if groups.len() > Replay::MOST_GROUPS {
        let rest = groups.split_off(Replay::MOST_GROUPS - 1);
        let name = format!("{} others", rest.len());
        groups.push((name, rest.into_iter().flat_map(|(_, nodes)| nodes).collect()));
    }
    groups
}

/// A class is named by the rates and processors in which nodes differ.
fn by_class(protocol: &Protocol) -> Groups {
    let nodes = &protocol.network().nodes;
    let traits = |node: usize| {
        let (rates, cpu) = ((nodes[node].uplink_bps, nodes[node].downlink_bps), protocol.cpu(node));
        (rates, cpu.cores, cpu.slowdown)
    };
    let others = || (1..nodes.len()).map(traits);
    let (rates, cores, slowdown) = traits(0);
    let differs = [
        others().any(|other| other.0 != rates),
        others().any(|other| other.1 != cores),
        others().any(|other| other.2 != slowdown),
    ];
    if differs == [false; 3] {
        return Vec::new();
    }
    let rate = |bps: Option<u64>| bps.map_or("unlimited".into(), |bps| Rate { bps }.to_string());
    largest_first((0..nodes.len()).map(traits).map(|((up, down), cores, slowdown)| {
        let rates = match up == down {
            true => rate(up),
            false => format!("{} up, {} down", rate(up), rate(down)),
        };
        let parts = [rates, format!("{cores}-core"), format!("slowdown {slowdown}")];
        let shown =
            parts.into_iter().zip(differs).filter_map(|(part, shown)| shown.then_some(part));
        Some(Vec::from_iter(shown).join(", "))
    }))
}

/// The sources, bands of hops from them, and the nodes that they cannot reach.
fn by_hops(protocol: &Protocol) -> Groups {
    let network = protocol.network();
    let mut hops = vec![network.is_complete().then_some(1_usize); network.nodes.len()];
    network.sources.iter().for_each(|&source| hops[source] = Some(0));
    let mut open = VecDeque::from_iter(network.sources.iter().map(|&source| (source, 1)));
    while let Some((node, next)) = open.pop_front().filter(|_| !network.is_complete()) {
        for &arc in protocol.ports(node).iter().filter(|&&arc| network.carries_data(arc)) {
            let head = network.head(arc);
            if hops[head].is_none() {
                hops[head] = Some(next);
                open.push_back((head, next + 1));
            }
        }
    }
    let most = hops.iter().flatten().copied().max().unwrap_or(0);
    let width = most.div_ceil(Replay::MOST_GROUPS - 2).max(1);
    let mut bands = BTreeMap::<usize, Vec<usize>>::new();
    for (node, hops) in hops.into_iter().enumerate() {
        bands.entry(hops.map_or(usize::MAX, |hops| hops.div_ceil(width))).or_default().push(node);
    }
    let name = |band: usize| match band {
        0 => "sources".into(),
        usize::MAX => "unreachable".into(),
        _ => match ((band - 1) * width + 1, most.min(band * width)) {
            (1, 1) => "1 hop".into(),
            (from, to) if from == to => format!("{to} hops"),
            (from, to) => format!("{from} to {to} hops"),
        },
    };
    bands.into_iter().map(|(band, nodes)| (name(band), nodes)).collect()
}

/// By node, 1 for each frame in which some neighbour ignored it.
fn quarantined(recording: &Recording) -> Vec<Vec<u64>> {
    let mut ignored = vec![Vec::new(); recording.timeline.nodes.len()];
    for (node, recorded) in recording.timeline.nodes.iter().enumerate() {
        for (&port, (_, nanos)) in &recorded.quarantines {
            add(&mut ignored[recording.peer(node, port)], nanos);
        }
    }
    ignored.iter_mut().flatten().for_each(|nanos| *nanos = u64::from(*nanos > 0));
    ignored
}

fn sum(recording: &Recording, nodes: &[usize], ignored: &[Vec<u64>]) -> GroupReplay {
    let Recording { protocol, run, timeline, result } = recording;
    let mut group = GroupReplay { members: nodes.len() as u64, ..GroupReplay::default() };
    let [mut rank, mut cpu, mut bytes, mut data, mut polluted, mut quarantined]: [Vec<u64>; 6] =
        Default::default();
    let mut arrived = vec![0; timeline.frames];
    let (mut receivers, mut cores, mut rate_bps, mut blocks) = (0.0, 0.0, 0.0, 0.0);
    for &node in nodes {
        let recorded = &timeline.nodes[node];
        group.attackers += u64::from(!result.nodes[node].attacks.is_empty());
        if result.nodes[node].role != Role::Source {
            add(&mut rank, &recorded.rank);
            receivers += 1.0;
        }
        add(&mut cpu, &recorded.cpu);
        add(&mut quarantined, &ignored[node]);
        cores += protocol.cpu(node).cores as f64;
        rate_bps += sending_rate(protocol, node);
        for sent in &recorded.links {
            add(&mut bytes, &sent.load);
            add(&mut data, &sent.data);
            add(&mut polluted, &sent.polluted);
        }
        let counts = protocol.sink_position(node).is_some_and(|at| !result.sinks[at].ignored);
        let Some(receipt) = run.nodes[node].receipt.as_ref().filter(|_| counts) else { continue };
        group.sinks += 1;
        blocks += receipt.blocks.len() as f64;
        let right = receipt.blocks.iter().filter(|block| !block.is_ruined);
        for at in right.filter_map(|block| block.decoded_at) {
            arrived[(at.as_nanos() / timeline.frame.as_nanos()) as usize] += 1;
        }
    }
    GroupReplay {
        arrived: so_far(&arrived, blocks),
        rank: so_far(&rank, receivers * recording.full_rank()),
        load: recording.each(&bytes, rate_bps / 8.0 * timeline.frame.as_secs_f64()),
        cpu: recording.each(&cpu, cores * recording.frame_ns()),
        polluted: share_so_far(&polluted, &data),
        quarantined: recording.each(&quarantined, nodes.len() as f64),
        ..group
    }
}

/// What its uplink or its links together can send, whichever is less.
fn sending_rate(protocol: &Protocol, node: usize) -> f64 {
    let network = protocol.network();
    let uplink = network.nodes[node].uplink_bps.map_or(f64::INFINITY, |bps| bps as f64);
    if network.is_complete() {
        return uplink;
    }
    let arcs = protocol.ports(node).iter().filter(|&&arc| network.carries_data(arc));
    uplink.min(arcs.map(|&arc| network.link(arc).rate_bps as f64).sum())
}

fn add(sums: &mut Vec<u64>, amounts: &[u64]) {
    sums.resize(sums.len().max(amounts.len()), 0);
    for (sum, &amount) in sums.iter_mut().zip(amounts) {
        *sum = sum.saturating_add(amount);
    }
}
