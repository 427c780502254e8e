//! One aggregate, in sentences.

use morpho_experiment::{
    Outcome, RunResult,
    result::{AggregateResult, SinkResult},
};
use morpho_topology::text::excerpt;

use crate::format::{bytes, counted, seconds};

/// The outcome, as the first thing that a reader sees.
pub(crate) fn verdict(result: &RunResult, aggregate: &AggregateResult) -> String {
    let count =
        |test: fn(&SinkResult) -> bool| result.counted_sinks().filter(|it| test(it)).count();
    let sinks = counted(count(|_| true) as u64, "sink");
    let what = question(result, aggregate);
    match result.outcome {
        Outcome::Complete => format!(
            "Complete: {what} is {}, {} {sinks} in {}.",
            value(aggregate),
            if aggregate.verified { "verified by" } else { "unverified, at" },
            seconds(result.decode_time_s.p100.unwrap_or_default())
        ),
        Outcome::Corrupt => format!(
            "Corrupt: {} of {sinks} took a wrong value for {what}.",
            count(|sink| sink.decoded && !sink.correct)
        ),
        _ => format!("Incomplete: {} of {sinks} accepted {what}.", count(|sink| sink.correct)),
    }
}

fn question(result: &RunResult, aggregate: &AggregateResult) -> String {
    let function = result.scenario.aggregate.as_ref().map_or("", |section| &section.function);
    let readings = counted(aggregate.readings, "reading");
    match function.contains(|c: char| c.is_ascii_digit()) {
        true => format!("{} over {readings}", excerpt(function)),
        false => format!("the {} of {readings}", excerpt(&function.replace('-', " "))),
    }
}

/// The exact decimal or, for a fraction, the nearest float.
pub(crate) fn value(aggregate: &AggregateResult) -> String {
    match (&aggregate.exact, aggregate.value) {
        (Some(exact), Some(value)) if exact.contains('/') => value.to_string(),
        (Some(exact), _) => excerpt(exact),
        _ => "none".into(),
    }
}

/// The network, the scheme and who computes.
pub(crate) fn setup(result: &RunResult, aggregate: &AggregateResult) -> String {
    let scenario = &result.scenario;
    let caveat = aggregate.caveat.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    let scheme = format!("{}{caveat}", scenario.security.scheme);
    let how = match &aggregate.at {
        Some(at) => format!("{} proves the value under {scheme}", result.name_of(at)),
        None if scheme == "none" => "sinks compute from unsigned readings".into(),
        None => format!("sinks compute from readings signed with {scheme}"),
    };
    format!("{} network, {how}, seed {}", scenario.topology.kind, scenario.seed)
}

/// The headline figures, each as a name, a value and what the value is of.
pub(crate) fn figures(
    result: &RunResult,
    aggregate: &AggregateResult,
) -> Vec<(&'static str, String, String)> {
    let exactly = match &aggregate.exact {
        Some(exact) if exact.contains('/') => format!("or exactly {}", excerpt(exact)),
        Some(_) => "exactly, in the readings' units".into(),
        None => "was accepted".into(),
    };
    let readings = counted(aggregate.readings, "reading");
    let (name, of) = match aggregate.at {
        Some(_) => ("Proof", format!("in place of {readings} and their signatures")),
        None => ("Forwarded", format!("for {readings}, with any signatures")),
    };
    let received = result.received_per_file_byte.map(|ratio| {
        let received = bytes((ratio * result.file_bytes as f64).round() as u64);
        ("Received", received, "by a sink, with headers and acks".into())
    });
    let always = [("Value", value(aggregate), exactly), (name, bytes(aggregate.proof_bytes), of)];
    always.into_iter().chain(received).collect()
}

/// What became of the attackers' lies, if there are attackers.
pub(crate) fn lies(result: &RunResult) -> Option<String> {
    let attackers = result.nodes.iter().filter(|node| !node.attacks.is_empty()).count();
    let wrong = result.counted_sinks().filter(|sink| sink.decoded && !sink.correct).count();
    (attackers > 0).then(|| {
        format!(
            "{} sent {}; sinks rejected {}, and {wrong} took a wrong value",
            counted(attackers as u64, "attacker"),
            counted(result.pollution.injected, "false message"),
            result.pollution.rejected
        )
    })
}

/// What a sink accepted.
pub(crate) fn sink_state(sink: &SinkResult) -> String {
    match &sink.value {
        Some(value) if sink.correct => excerpt(value),
        Some(value) => format!("{}, which is wrong", excerpt(value)),
        None if sink.reachable => "none".into(),
        None => "unreachable".into(),
    }
}
