//! Fills a result with what a run counted.

use std::collections::{BTreeMap, BTreeSet};

use morpho_engine::{Block, LinkDrop, NodeTally, Receipt, Run, Stop};
use morpho_node::{HEADER_BYTES, IP_UDP_BYTES, Layout, Payload, Protocol, SimTime};
use sha2::{Digest, Sha256};

use super::setup;
use crate::result::{
    NodePollution, NodeResult, PacketBudget, Pollution, SinkResult, Stall, Traffic,
};
use crate::scenario::{TopologyKind, Transfer};
use crate::{Prepared, RunResult};

/// Sinks whose rank over time is saved, so that a large mesh gives a small file.
const SINKS_WITH_CURVES: usize = 12;
const PICOS_PER_SECOND: f64 = 1e12;

pub(crate) fn budget(layout: &Layout) -> PacketBudget {
    PacketBudget {
        ip_udp_bytes: (layout.fragments() * IP_UDP_BYTES) as u64,
        header_bytes: (layout.fragments() * HEADER_BYTES) as u64,
        coefficient_bytes: layout.coefficient_bytes() as u64,
        signature_bytes: layout.signature_bytes as u64,
        accountability_bytes: layout.accountability_bytes as u64,
        padding_bytes: layout.padding_bytes() as u64,
        payload_bytes: layout.payload_bytes as u64,
        ip_bytes: layout.ip_bytes() as u64,
        payload_share: layout.payload_bytes as f64 / layout.ip_bytes() as f64,
        largest_bytes: 0,
    }
}

/// All but the bound, the steady goodput and the limit, which need every node's counts.
pub(crate) fn result(prepared: &Prepared, protocol: &Protocol, run: &Run) -> RunResult {
    let mut result = RunResult::begin(prepared);
    result.digest = hex(&run.digest);
    result.duration_s = run.ended_at.as_secs_f64();
    if let Some(facts) = protocol.aggregate_facts() {
        result.file_bytes = facts.reading_bytes as u64;
    }
    result.generations = protocol.generations().into();
    result.packet = budget(protocol.layout());
    result.packet.largest_bytes =
        run.nodes.iter().map(|node| node.largest_bytes as u64).max().unwrap_or(0);
    result.warnings.extend(warnings(prepared, protocol, &result.nodes));

    let duration_s = result.duration_s;
    let share_of_run =
        |seconds: f64| if seconds > 0.0 { (seconds / duration_s).min(1.0) } else { 0.0 };
    for (node, tally) in run.nodes.iter().enumerate() {
        let entry = &mut result.nodes[node];
        fill_node(entry, tally);
        entry.utilisation = share_of_run(entry.cpu_s / protocol.cpu(node).cores as f64);
        for (port, sent) in tally.links.iter().enumerate() {
            // A complete network has one entry for all its links.
            let arcs = protocol.ports(node).get(port).filter(|_| !prepared.network.is_complete());
            let (arc, back) = arcs.map_or((0, 0), |&arc| (arc, arc ^ 1));
            let link = &mut result.links[arc];
            add(&mut link.data, sent.data);
            add(&mut link.material, sent.material);
            add(&mut link.feedback, sent.feedback);
            link.polluted += sent.polluted.packets;
            link.utilisation = arcs.map_or(0.0, |_| share_of_run(sent.busy.as_secs_f64()));
            result.packet_hops += sent.data.packets;
            let outgoing = sent.drops.iter().map(|(&reason, &count)| (arc, reason, count));
            let incoming = (sent.downlink_drops > 0).then_some((
                back,
                LinkDrop::QueueFull,
                sent.downlink_drops,
            ));
            for (arc, reason, count) in outgoing.chain(incoming) {
                *result.links[arc].drops.entry(reason.name().into()).or_default() += count;
            }
        }
    }

    result.warnings.extend(overflow(&result));

    let sha256_of_sent = hex(&Payload::sha256(protocol.files()));
    let tallies = prepared.network.sinks.iter().map(|&sink| &run.nodes[sink]);
    let mut curves = 0;
    for (at, (sink, tally)) in result.sinks.iter_mut().zip(tallies).enumerate() {
        let Some(receipt) = &tally.receipt else { continue };
        fill_sink(sink, receipt, protocol, &sha256_of_sent);
        fill_blocks(sink, receipt, &prepared.scenario.transfer);
        sink.duplicates = Some(tally.duplicates);
        sink.received_bytes = Some(tally.received_in_all.bytes);
        sink.reachable = protocol.is_reachable(at);
        let (share, time) = receipt.steady_span(run.ended_at);
        let rate = share * 8.0 * result.file_bytes as f64 / time.as_secs_f64();
        sink.steady_goodput_bps =
            Some(rate).filter(|rate| rate.is_finite() && sink.wrong_bytes == 0);
        curves += usize::from(!sink.ignored);
        if sink.ignored || curves > SINKS_WITH_CURVES {
            sink.rank_over_time.clear();
        }
    }
    result.pollution = pollution(&result.nodes, run, &prepared.ignored_sinks());
    let stopped_because = match run.stop {
        Stop::TimeLimit => "the time limit passed",
        _ if protocol.settings().feedback => "no node made any more progress",
        _ => "without feedback, what was lost is not sent again",
    };
    result.sum_up(prepared, stopped_because);
    result
}

pub(crate) fn warnings(
    prepared: &Prepared,
    protocol: &Protocol,
    nodes: &[NodeResult],
) -> BTreeSet<String> {
    let mut warnings = BTreeSet::new();
    for attacker in &prepared.attackers {
        let spec = setup::attack(prepared, attacker);
        if let Some(caveat) = spec.caveat(protocol) {
            let node = nodes[spec.node].name();
            warnings.insert(format!("the `{}` attack by {node} {caveat}", spec.kind.name()));
        }
    }
    let size = protocol.settings().generation_size;
    let are_shared = protocol.parts(0).count() > 1;
    if are_shared && size != prepared.scenario.coding.generation_size as usize {
        warnings.insert(format!(
            "generations have {size} packets, so that the sources have equal shares of each"
        ));
    }
    warnings
}

/// Many peers send into one downlink of an overlay, so its queues can lose more than its links do.
fn overflow(result: &RunResult) -> Option<String> {
    const NOTABLE_SHARE: f64 = 0.01;
    let drops = result.links.iter().filter_map(|link| link.drops.get(LinkDrop::QueueFull.name()));
    let (lost, queue) = (drops.sum::<u64>(), result.scenario.links.queue);
    let is_overlay = result.scenario.topology.kind == TopologyKind::Overlay;
    (is_overlay && lost as f64 > NOTABLE_SHARE * result.packet_hops as f64).then(|| {
        format!("{lost} packets found a queue of {queue} full; a larger links.queue makes them wait instead")
    })
}

fn fill_node(node: &mut NodeResult, tally: &NodeTally) {
    (node.sent, node.received) = (traffic(tally.sent), traffic(tally.received));
    node.drops = tally.drops.iter().map(|(reason, &count)| (reason.name().into(), count)).collect();
    let seconds_by = |name: &dyn Fn(&(_, _)) -> &'static str| {
        let mut picos: BTreeMap<&str, u128> = BTreeMap::new();
        tally.cpu_picos.iter().for_each(|(key, time)| *picos.entry(name(key)).or_default() += time);
        picos
            .into_iter()
            .map(|(name, time)| (name.into(), time as f64 / PICOS_PER_SECOND))
            .collect()
    };
    node.cpu_s_by_task = seconds_by(&|&(task, _)| morpho_node::Task::name(task));
    node.cpu_s_by_operation = seconds_by(&|&(_, operation)| morpho_coding::Op::name(operation));
    node.cpu_s = tally.cpu_picos.values().sum::<u128>() as f64 / PICOS_PER_SECOND;
    node.confirmation = tally.confirmation.as_deref().map(super::confirmation::of_node);
    let counts = &tally.pollution;
    node.pollution = NodePollution { injected: counts.injected, ..NodePollution::default() };
    // What an attacker makes of another's pollution says nothing about the defence.
    if node.attacks.is_empty() {
        node.pollution.accepted = counts.accepted;
        node.pollution.rejected = counts.rejected;
        node.pollution.honest_rejected = counts.honest_rejected;
    }
}

fn fill_sink(sink: &mut SinkResult, receipt: &Receipt, protocol: &Protocol, sha256_of_sent: &str) {
    sink.decoded = receipt.finished_at.is_some();
    sink.correct = receipt.is_correct();
    // A correct sink's bytes have been compared with the files, so they need no hash of their own.
    sink.sha256 = match (sink.correct, sink.decoded) {
        (true, _) => Some(sha256_of_sent.to_owned()),
        (_, true) => Some(sha256(&receipt.files(protocol))),
        _ => None,
    };
    sink.wrong_bytes = receipt.wrong_bytes;
    sink.time_s = receipt.finished_at.map(|at| at.as_secs_f64());
    sink.mean_rank = receipt.rank as f64 / f64::from(protocol.generations());
    sink.generations_decoded = receipt.generations_decoded.into();
    sink.generations_ruined = receipt.ruined.len() as u64;
    sink.stalled = receipt.stalled_at().map(|(generation, rank)| Stall {
        generation: generation.into(),
        rank: rank as u64,
        needed: protocol.settings().generation_size as u64,
    });
    sink.rank_over_time =
        receipt.rank_over_time.iter().map(|&(at, rank)| (at.as_secs_f64(), rank)).collect();
}

fn fill_blocks(sink: &mut SinkResult, receipt: &Receipt, transfer: &Transfer) {
    let time = |(block, number): (&Block, u32)| {
        Some(block.decoded_at? - SimTime::from_nanos(transfer.start_ns(number)))
    };
    let blocks = || receipt.blocks.iter().zip(0..);
    if transfer.blocks > 1 {
        sink.block_times_s = blocks().map(|block| Some(time(block)?.as_secs_f64())).collect();
    }
    sink.blocks_on_time = transfer.deadline.map(|deadline| {
        let right = blocks().filter(|(block, _)| !block.is_ruined).filter_map(time);
        right.filter(|time| time.as_nanos() <= deadline.nanos).count() as u64
    });
}

/// All but the four counts, which are sums over nodes.
fn pollution(nodes: &[NodeResult], run: &Run, ignored_sinks: &BTreeSet<usize>) -> Pollution {
    let everyone = || run.nodes.iter().map(|node| &node.pollution);
    let honest = || {
        everyone().zip(nodes).filter(|(_, node)| node.attacks.is_empty()).map(|(tally, _)| tally)
    };
    let (sent, hops) =
        everyone().fold((0, 0), |(sent, hops), node| (sent + node.sent, hops + node.total_hops));
    let counted = run.nodes.iter().enumerate().filter(|(node, _)| !ignored_sinks.contains(node));
    let ruined: BTreeSet<&u32> =
        counted.flat_map(|(_, node)| &node.receipt).flat_map(|sink| &sink.ruined).collect();
    let convicted: BTreeSet<&usize> = honest().flat_map(|node| &node.convicted).collect();
    let injected_at = everyone().filter_map(|node| node.first_injection).min();
    let rejected_at = honest().filter_map(|node| node.first_rejection).min();
    Pollution {
        max_hops: everyone().map(|node| node.most_hops).max().unwrap_or(0).into(),
        mean_hops: hops as f64 / sent.max(1) as f64,
        generations_ruined: ruined.len() as u64,
        wasted_bytes: run
            .nodes
            .iter()
            .flat_map(|node| &node.links)
            .map(|link| link.polluted.bytes)
            .sum(),
        wasted_cpu_s: honest().map(|node| node.wasted_picos).sum::<u128>() as f64
            / PICOS_PER_SECOND,
        detection_time_s: rejected_at
            .zip(injected_at)
            .map(|(rejected, injected)| (rejected - injected).as_secs_f64()),
        proven_polluters: convicted.into_iter().map(|&node| nodes[node].node.clone()).collect(),
        ..Pollution::default()
    }
}

fn traffic(traffic: morpho_engine::Traffic) -> Traffic {
    Traffic { packets: traffic.packets, bytes: traffic.bytes }
}

fn add(sum: &mut Traffic, more: morpho_engine::Traffic) {
    sum.packets += more.packets;
    sum.bytes += more.bytes;
}

fn sha256(files: &[impl AsRef<[u8]>]) -> String {
    hex(&files.iter().fold(Sha256::new(), Sha256::chain_update).finalize())
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
