//! The figures that a sweep keeps of each run. A new one is one entry in [`METRICS`].

use crate::{Error, RunResult, suggest};

/// What a figure counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// Bits per second.
    BitsPerSecond,
    /// Seconds.
    Seconds,
    /// Bytes.
    Bytes,
    /// A share from 0 to 1.
    Share,
    /// A plain number.
    Count,
}

/// One column of `runs.csv`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Metric {
    /// The column's name.
    pub name: &'static str,
    /// What it is, for an axis.
    pub label: &'static str,
    /// What it counts.
    pub unit: Unit,
    read: fn(&RunResult) -> Option<f64>,
}

impl Metric {
    /// The metric with this name.
    pub fn find(name: &str) -> Result<&'static Self, Error> {
        let unknown = || {
            let help = suggest(name, METRICS.iter().map(|metric| metric.name));
            Error::bad_input(format!("there is no metric `{name}`; {help}"))
        };
        METRICS.iter().find(|metric| metric.name == name).ok_or_else(unknown)
    }

    /// Its value in one run, if it has one there.
    pub fn of(&self, result: &RunResult) -> Option<f64> {
        (self.read)(result)
    }

    /// Its value in a run that Morpho could not make: failures count, at zero goodput.
    pub(super) fn of_failure(&self) -> Option<f64> {
        ["goodput_bps", "capacity_share", "correct_share"].contains(&self.name).then_some(0.0)
    }
}

const fn metric(
    name: &'static str,
    label: &'static str,
    unit: Unit,
    read: fn(&RunResult) -> Option<f64>,
) -> Metric {
    Metric { name, label, unit, read }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

fn honest_cpu(result: &RunResult) -> f64 {
    let honest = result.nodes.iter().filter(|node| node.attacks.is_empty());
    honest.fold(0.0, |sum, node| sum + node.cpu_s)
}

fn wire_bytes(result: &RunResult) -> f64 {
    let traffic = result.links.iter().flat_map(|link| [link.data, link.material, link.feedback]);
    traffic.fold(0.0, |sum, traffic| sum + traffic.bytes as f64)
}

pub(super) const GOODPUT: &Metric = &METRICS[0];

/// Every metric, in the order of the columns.
#[rustfmt::skip]
pub const METRICS: &[Metric] = &[
    metric("goodput_bps", "Goodput", Unit::BitsPerSecond, |r| Some(r.goodput_bps)),
    metric("capacity_bps", "Capacity", Unit::BitsPerSecond, |r| Some(r.capacity_bps)),
    metric("capacity_without_attackers_bps", "Capacity without the attackers", Unit::BitsPerSecond, |r| r.capacity_without_attackers_bps),
    metric("capacity_share", "Goodput as a share of capacity", Unit::Share, |r| ratio(r.goodput_bps, r.capacity_bps)),
    metric("payload_share", "Payload share", Unit::Share, |r| Some(r.packet.payload_share)),
    metric("decode_time_p50_s", "Time until half the sinks decode", Unit::Seconds, |r| r.decode_time_s.p50),
    metric("decode_time_p95_s", "Time until 95% of sinks decode", Unit::Seconds, |r| r.decode_time_s.p95),
    metric("decode_time_p100_s", "Time until every sink decodes", Unit::Seconds, |r| r.decode_time_s.p100),
    metric("mean_rank", "Mean rank per generation", Unit::Count, |r| ratio(r.counted_sinks().map(|sink| sink.mean_rank).sum(), r.counted_sinks().count() as f64)),
    metric("packet_hops", "Data packets put on links", Unit::Count, |r| Some(r.packet_hops as f64)),
    metric("wire_bytes", "Bytes put on links", Unit::Bytes, |r| Some(wire_bytes(r))),
    metric("cpu_s", "CPU time of honest nodes", Unit::Seconds, |r| Some(honest_cpu(r))),
    metric("cpu_per_packet_s", "CPU time per packet-hop", Unit::Seconds, |r| ratio(honest_cpu(r), r.packet_hops as f64)),
    metric("pollution_injected", "Polluted packets injected", Unit::Count, |r| Some(r.pollution.injected as f64)),
    metric("pollution_accepted", "Polluted packets accepted", Unit::Count, |r| Some(r.pollution.accepted as f64)),
    metric("pollution_rejected", "Polluted packets rejected", Unit::Count, |r| Some(r.pollution.rejected as f64)),
    metric("honest_rejected", "Honest packets rejected", Unit::Count, |r| Some(r.pollution.honest_rejected as f64)),
    metric("pollution_max_hops", "Most hops that pollution travelled", Unit::Count, |r| Some(r.pollution.max_hops as f64)),
    metric("generations_ruined", "Generations ruined", Unit::Count, |r| Some(r.pollution.generations_ruined as f64)),
    metric("wasted_bytes", "Bytes wasted on pollution", Unit::Bytes, |r| Some(r.pollution.wasted_bytes as f64)),
    metric("wasted_cpu_s", "CPU time wasted on pollution", Unit::Seconds, |r| Some(r.pollution.wasted_cpu_s)),
    metric("detection_time_s", "Time to detect pollution", Unit::Seconds, |r| r.pollution.detection_time_s),
    metric("steady_goodput_bps", "Steady goodput", Unit::BitsPerSecond, |r| r.steady_goodput_bps),
    metric("bound_bps", "Bound on goodput", Unit::BitsPerSecond, |r| r.bound_bps),
    metric("correct_share", "Sinks with the right file", Unit::Share, |r| r.correct_share),
    metric("decode_time_p90_s", "Time until 90% of sinks decode", Unit::Seconds, |r| r.decode_time_s.p90),
    metric("decode_time_p99_s", "Time until 99% of sinks decode", Unit::Seconds, |r| r.decode_time_s.p99),
    metric("on_time_share", "Blocks within the deadline", Unit::Share, |r| r.on_time_share),
    metric("duplicates_per_node", "Duplicates per sink and block", Unit::Count, |r| r.duplicates_per_node),
    metric("received_per_file_byte", "Bytes received per file byte", Unit::Count, |r| r.received_per_file_byte),
    metric("sink_bytes", "Bytes received by a sink", Unit::Bytes, |r| r.received_per_file_byte.map(|ratio| (ratio * r.file_bytes as f64).round())),
    metric("aggregate_value", "Value accepted", Unit::Count, |r| r.aggregate.as_ref()?.value),
    metric("aggregate_verified", "Runs with a verified value", Unit::Share, |r| Some(u8::from(r.aggregate.as_ref()?.verified).into())),
    metric("aggregate_proof_bytes", "Proof, or signed readings", Unit::Bytes, |r| Some(r.aggregate.as_ref()?.proof_bytes as f64)),
    metric("confirm_time_s", "Time to confirm a generation", Unit::Seconds, |r| r.confirmation.as_ref()?.mean_time_s),
    metric("confirm_bytes", "Bytes exchanged with sources", Unit::Bytes, |r| Some(r.confirmation.as_ref()?.exchange_bytes as f64)),
    metric("confirm_denials", "Generations denied", Unit::Count, |r| Some(r.confirmation.as_ref()?.denials as f64)),
    metric("confirm_source_load", "Source's time spent confirming", Unit::Share, |r| Some(r.confirmation.as_ref()?.source_load)),
];
