//! Puts nodes' reports together, beside the simulator's prediction.

use std::collections::BTreeSet;

use morpho_topology::Link;

use super::emulator::Emulator;
use super::report::{Emulated, Emulation, NodeReport};
use crate::result::Pollution;
use crate::simulate::measure;
use crate::{Error, Options, RunResult};

const WALL_CLOCK: &str = "measured in wall-clock time over UDP, so no two runs agree exactly; keys come from the seed, so the transfer was not secure";

impl Emulator<'_> {
    /// Takes one entry per node.
    pub(super) fn merge(&self, reports: &[Option<NodeReport>]) -> Result<Emulated, Error> {
        let (prepared, protocol) = (self.prepared, &self.transfer.protocol);
        let mut result = RunResult::begin(prepared);
        result.generations = protocol.generations().into();
        result.packet = measure::budget(protocol.layout());
        result.warnings.insert(0, WALL_CLOCK.into());
        result.warnings.extend(measure::warnings(prepared, protocol, &result.nodes));
        let mut missing_nodes = Vec::new();
        for (node, report) in reports.iter().enumerate() {
            match report {
                Some(report) => self.add(&mut result, node, report),
                None => missing_nodes.push(self.id(node).to_owned()),
            }
        }
        let reports: Vec<&NodeReport> = reports.iter().flatten().collect();
        result.pollution = pollution(&reports);
        let stopped_because = match reports.iter().any(|report| report.out_of_time) {
            true => "the time limit passed",
            false => "no node made any more progress",
        };
        result.conclude(prepared, stopped_because);
        let not_measured = note_unmeasured(&mut result);
        if !missing_nodes.is_empty() {
            let names =
                Vec::from_iter(missing_nodes.iter().map(|id| result.name_of(id))).join(", ");
            result.warnings.push(format!(
                "no report came from {names}: the counts leave it out, and the prediction assumes that it ran"
            ));
        }
        result.warnings.extend(self.overload(&result, &reports));
        if reports.iter().any(|report| report.fidelity.coarse_cpu_clock) {
            let limit = "the system's CPU clock is too coarse for a job, so jobs were timed by the wall clock, and other programs may have lengthened them";
            result.warnings.push(limit.into());
        }
        if prepared.cpus.iter().any(|cpu| cpu.cores > 1 || cpu.slowdown < 1.0) {
            let limit = "a node really computes on one core of its machine, whatever `cores` or a `slowdown` below 1 say";
            result.warnings.push(limit.into());
        }

        let predicted = prepared.under_model().run(&Options::default(), &mut |_| ())?.result;
        let emulation = Emulation {
            simulated_outcome: predicted.outcome,
            simulated_goodput_bps: predicted.goodput_bps,
            goodput_ratio: Some(result.goodput_bps / predicted.goodput_bps)
                .filter(|ratio| ratio.is_finite()),
            trial_factor: prepared.measurement.and_then(|it| it.trial_factor),
            not_measured,
            missing_nodes,
            nodes: reports.iter().map(|report| report.fidelity.clone()).collect(),
        };
        Ok(Emulated { result, emulation })
    }

    /// Packets that are later than a link's round trip are taken for lost, and sent again.
    fn overload(&self, result: &RunResult, reports: &[&NodeReport]) -> Option<String> {
        let round_trip_s = |link: &Link| {
            2e-9 * link.delay_ns as f64 + 3.0 * 8.0 * link.mtu as f64 / link.rate_bps as f64
        };
        let edges = self.prepared.network.edges.iter();
        let bearable_s = edges.map(|edge| round_trip_s(&edge.link)).reduce(f64::min)?;
        let nodes = reports.iter().map(|report| &report.fidelity);
        let worst = nodes.max_by(|a, b| a.mean_lateness_s.total_cmp(&b.mean_lateness_s))?;
        (worst.mean_lateness_s > bearable_s).then(|| {
            format!(
                "the machine did not keep up: {} sent {:.1} ms late on average, so the figures say little about the scenario; lower `links.rate`, or use more cores",
                result.name_of(&worst.node),
                1e3 * worst.mean_lateness_s
            )
        })
    }

    fn add(&self, result: &mut RunResult, node: usize, report: &NodeReport) {
        result.duration_s = result.duration_s.max(report.duration_s);
        result.packet.largest_bytes = result.packet.largest_bytes.max(report.largest_bytes);
        result.nodes[node] = report.node.clone();
        let position = self.transfer.protocol.sink_position(node);
        if let Some((position, sink)) = position.zip(report.sink.as_ref()) {
            result.sinks[position] = sink.clone();
        }
        for (arc, counted) in &report.links {
            let Some(link) = result.links.get_mut(*arc) else { continue };
            // Both ends count drops; the sender counts all else.
            let mut drops = std::mem::take(&mut link.drops);
            for (reason, count) in &counted.drops {
                let total = drops.entry(reason.clone()).or_default();
                *total = total.saturating_add(*count);
            }
            if self.prepared.network.tail(*arc) == node {
                *link = counted.clone();
                result.packet_hops = result.packet_hops.saturating_add(counted.data.packets);
            }
            link.drops = drops;
        }
    }
}

/// All but the four counts, which are sums over nodes.
fn pollution(reports: &[&NodeReport]) -> Pollution {
    let parts = || reports.iter().map(|report| &report.pollution);
    let first = |time: fn(&NodeReport) -> Option<f64>| {
        reports.iter().filter_map(|report| time(report)).reduce(f64::min)
    };
    let (injected, rejected) =
        (first(|report| report.first_injection_s), first(|report| report.first_rejection_s));
    let counted =
        reports.iter().filter(|node| node.sink.as_ref().is_some_and(|sink| !sink.ignored));
    let ruined: BTreeSet<_> = counted.flat_map(|node| &node.ruined_generations).collect();
    let proven: BTreeSet<_> = parts().flat_map(|part| part.proven_polluters.clone()).collect();
    let max_hops = parts().map(|part| part.max_hops).max().unwrap_or(0);
    Pollution {
        max_hops,
        mean_hops: max_hops as f64,
        generations_ruined: ruined.len() as u64,
        wasted_bytes: parts().map(|part| part.wasted_bytes).fold(0, u64::saturating_add),
        wasted_cpu_s: parts().map(|part| part.wasted_cpu_s).sum(),
        detection_time_s: rejected.zip(injected).map(|(at, since)| (at - since).max(0.0)),
        proven_polluters: proven.into_iter().collect(),
        ..Pollution::default()
    }
}

/// Names what an observer at each receiver, which sees only the bytes, could not tell.
fn note_unmeasured(result: &mut RunResult) -> Vec<String> {
    let mut fields = vec!["digest"];
    let pollution = &mut result.pollution;
    // A hop count of 1 is exact, as nobody passed anything on.
    if pollution.max_hops > 1 {
        (pollution.max_hops, pollution.mean_hops) = (0, 0.0);
        fields.extend(["pollution.max_hops", "pollution.mean_hops"]);
        let gap = "pollution was passed on; over how many hops is not measured on real sockets";
        result.warnings.push(gap.into());
    }
    if pollution.injected > 0 && pollution.honest_rejected > 0 {
        fields.push("pollution.honest_rejected");
        result.warnings.push(format!(
            "{} rejected packets agree with the file and count as clean; on real sockets that includes those whose only fault is a damaged signature",
            pollution.honest_rejected
        ));
    }
    fields.into_iter().map(String::from).collect()
}
