//! What an aggregate's sinks accepted, in a result.

use morpho_engine::{Run, Stop};
use morpho_node::{AggregateFacts, Protocol};
use morpho_schemes::Family;
use num_traits::ToPrimitive;

use crate::aggregate::exactly;
use crate::result::{AggregateResult, SinkResult};
use crate::{Prepared, RunResult};

/// Completes a result that has been measured as a transfer's. It leaves a real transfer's alone.
pub(super) fn fill(result: &mut RunResult, prepared: &Prepared, protocol: &Protocol, run: &Run) {
    let (Some(job), Some(facts)) = (&prepared.aggregate, protocol.aggregate_facts()) else {
        return;
    };
    let network = &prepared.network;
    let mut values = Vec::new();
    for (sink, &node) in result.sinks.iter_mut().zip(&network.sinks) {
        let receipt = run.nodes[node].receipt.as_ref().filter(|_| sink.decoded);
        let file = receipt.map(|receipt| receipt.files(protocol).concat());
        let value = file.map(|file| job.query.answer(&AggregateFacts::outputs(&file)));
        sink.value = value.as_ref().map(exactly);
        // These describe a file's rows.
        (sink.sha256, sink.stalled, sink.steady_goodput_bps) = (None, None, None);
        values.extend(value.filter(|_| !sink.ignored).map(|value| (sink.correct, value)));
    }
    // A wrong value must not hide behind a right one.
    let value =
        values.into_iter().min_by_key(|(is_correct, _)| *is_correct).map(|(_, value)| value);
    let info = prepared.scheme.info();
    result.aggregate = Some(AggregateResult {
        verified: value.is_some() && info.family != Family::Unsigned,
        exact: value.as_ref().map(exactly),
        value: value.and_then(|value| value.to_f64()),
        proof_bytes: facts.proof_bytes as u64,
        readings: job.readings.len() as u64,
        at: facts.evaluator.map(|node| network.nodes[node].id.clone()),
        caveat: info.caveat.map(String::from),
    });
    result.reason = reason(result, prepared, run);
}

/// Each sink's id, and the value that it accepted as a line of text.
pub(super) fn as_files(result: &RunResult) -> Vec<(String, Vec<Vec<u8>>)> {
    let line = |value: &String| format!("{value}\n").into_bytes();
    let file = |sink: &SinkResult| (sink.node.clone(), sink.value.iter().map(line).collect());
    result.sinks.iter().map(file).collect()
}

fn reason(result: &RunResult, prepared: &Prepared, run: &Run) -> Option<String> {
    const NAMED: usize = 4;
    let describe = |(sink, &node): (&SinkResult, &usize)| {
        let tally = &run.nodes[node].pollution;
        let what = match tally.rejected + tally.honest_rejected {
            _ if !sink.reachable => "is unreachable from the sources".into(),
            0 if run.stop == Stop::TimeLimit => "had no value when the time limit passed".into(),
            0 if !prepared.scenario.coding.feedback => {
                "lacks what was lost, as without feedback nothing is sent again".into()
            }
            0 => "got nothing to check".into(),
            1 => "rejected a message, and no good one took its place".into(),
            count => format!("rejected {count} messages, and no good one took their place"),
        };
        format!("sink {} {what}", result.nodes[node].name())
    };
    let sinks = result.sinks.iter().zip(&prepared.network.sinks);
    let mut waiting = sinks.filter(|(sink, _)| !sink.ignored && !sink.decoded);
    let mut parts = Vec::from_iter(waiting.by_ref().take(NAMED).map(describe));
    let more = waiting.count();
    parts.extend((more > 0).then(|| format!("{more} more have no value")));
    (!parts.is_empty()).then(|| parts.join("; "))
}
