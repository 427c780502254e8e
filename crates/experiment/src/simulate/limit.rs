//! Names what held a run back.

use morpho_topology::Network;

use super::bound::Bound;
use crate::prepare::Prepared;
use crate::result::{Limit, NodeResult, Outcome, Resource, Role, RunResult};

/// A rate below this share of the bound is not explained by the links and CPUs.
const EXPECTED_SHARE: f64 = 0.7;
/// A link this busy is full, whatever the CPUs do.
const FULL: f64 = 0.9;

pub(super) fn find(result: &RunResult, prepared: &Prepared, bound: Option<&Bound>) -> Limit {
    let link = busiest_link(result, prepared);
    let (mut load, links_are_full) = (link.utilisation, link.utilisation >= FULL);
    let mut limit = link;
    let packets = packets_checked(result, &prepared.network);
    for (at, node) in result.nodes.iter().enumerate().filter(|(_, node)| node.attacks.is_empty()) {
        // Larger batches would not spare a node the search for bad packets.
        let can_batch = links_are_full || node.pollution.rejected == 0;
        let needed = match bound.filter(|_| can_batch) {
            Some(bound) => {
                needed_share(node, packets[at] * bound.receive_s[at] / result.duration_s)
            }
            None => node.utilisation,
        };
        if needed > load {
            let resource = match node.role {
                Role::Source => Resource::SourceCpu,
                Role::Relay => Resource::RelayCpu,
                Role::Sink => Resource::SinkCpu,
            };
            (load, limit) =
                (needed, Limit { resource, at: node.node.clone(), utilisation: node.utilisation });
        }
    }
    let is_low = |rate: f64| result.bound_bps.is_some_and(|bound| rate < EXPECTED_SHARE * bound);
    // No protocol delivers blocks faster than they come.
    let transfer = &prepared.scenario.transfer;
    let all_intervals_s = transfer.start_ns(transfer.blocks) as f64 / 1e9;
    let keeps_up = |rate: f64| {
        transfer.blocks > 1
            && rate * all_intervals_s >= EXPECTED_SHARE * 8.0 * result.file_bytes as f64
    };
    // The bound knows nothing of confirming tags, nor of fetching what they show to be bad.
    let is_explained =
        result.confirmation.as_ref().is_some_and(|it| it.fetched > 0 || load >= EXPECTED_SHARE);
    let is_slow = result.steady_goodput_bps.is_some_and(|rate| is_low(rate) && !keeps_up(rate));
    if is_slow && !is_explained {
        limit.resource = Resource::Protocol;
    } else if result.outcome == Outcome::Complete
        && is_low(result.goodput_bps)
        && load < EXPECTED_SHARE
    {
        limit.resource = Resource::Latency;
    }
    limit
}

/// How busy a CPU would be with full batches, in which taking packets in needs `intake` of its time.
/// One that keeps up verifies packets as they come, which fills its time and holds nothing back.
fn needed_share(node: &NodeResult, intake: f64) -> f64 {
    let verifying = node.cpu_s_by_task.get("verify").map_or(0.0, |time| time / node.cpu_s);
    node.utilisation * (1.0 - verifying) + intake.min(node.utilisation * verifying)
}

/// By node, about how many data packets it had to check.
fn packets_checked(result: &RunResult, network: &Network) -> Vec<f64> {
    let mut packets = vec![0.0; result.nodes.len()];
    if network.is_complete() {
        let received =
            |node: &NodeResult| node.received.bytes as f64 / result.packet.ip_bytes.max(1) as f64;
        packets = result.nodes.iter().map(received).collect();
    }
    for (arc, link) in result.listed_links().iter().enumerate() {
        let sent = link.data.bytes as f64 / result.packet.ip_bytes.max(1) as f64;
        packets[network.head(arc)] += sent * (1.0 - network.link(arc).loss);
    }
    for (packets, node) in packets.iter_mut().zip(&result.nodes) {
        let dropped: f64 = node.drops.values().map(|&count| count as f64).sum();
        *packets = (*packets - dropped + node.pollution.rejected as f64).max(0.0);
    }
    packets
}

/// The busiest link but for those to ignored sinks, or uplink or downlink of an honest node.
fn busiest_link(result: &RunResult, prepared: &Prepared) -> Limit {
    let (network, ignored) = (&prepared.network, prepared.ignored_sinks());
    let mut limit = Limit::default();
    let mut consider = |utilisation: f64, at: &dyn Fn() -> String| {
        if utilisation > limit.utilisation {
            limit = Limit { resource: Resource::Link, at: at(), utilisation };
        }
    };
    for (_, link) in
        result.listed_links().iter().enumerate().filter(|it| !ignored.contains(&network.head(it.0)))
    {
        consider(link.utilisation, &|| format!("{} -> {}", link.from, link.to));
    }
    let nodes = result.nodes.iter().zip(&network.nodes);
    for (node, shared) in nodes.filter(|(node, _)| node.attacks.is_empty()) {
        for (name, rate, traffic) in [
            ("uplink", shared.uplink_bps, node.sent),
            ("downlink", shared.downlink_bps, node.received),
        ] {
            if let Some(rate) = rate.filter(|_| result.duration_s > 0.0) {
                let busy = 8.0 * traffic.bytes as f64 / rate as f64 / result.duration_s;
                consider(busy.min(1.0), &|| format!("{}'s {name}", node.node));
            }
        }
    }
    limit
}
