//! The summary of one run.

use morpho_experiment::{
    RunResult,
    result::{LinkResult, SinkResult, Traffic},
};

use super::{blocks, labelled, printable, table};
use crate::{
    format::{bytes, counted, percent, rate, seconds},
    words,
};

const LISTED_SINKS: usize = 8;

/// Who decoded, how fast, where the bytes and CPU time went, and what became of any pollution.
pub fn run(result: &RunResult) -> String {
    let mut facts = vec![("Scenario", words::setup(&result.scenario))];
    facts.extend(result.reason.iter().map(|reason| ("Stopped", reason.clone())));
    facts.push(("Goodput", words::goodput(result)));
    facts.push(("Busiest", words::limit(result)));
    if result.sinks.len() > 2 {
        let times = result.decode_time_s;
        let [half, most, all] = [times.p50, times.p95, times.p100]
            .map(|time| time.map_or("never".into(), |time| format!("by {}", seconds(time))));
        facts.push(("Decoded", format!("half the sinks {half}, 95% {most}, all {all}")));
    }
    facts.extend([("Packet", packet(result)), ("Traffic", traffic(result)), ("CPU", cpu(result))]);
    facts.extend(drops(result).map(|drops| ("Dropped", drops)));
    let pollution = words::pollution(result);
    if !pollution.is_empty() {
        facts.push(("Pollution", pollution.join("\n")));
    }
    let caveats = words::caveats(&result.scenario, result.known_forgery.as_deref());
    let notes = caveats
        .into_iter()
        .map(|text| ("Note", text))
        .chain(result.warnings.iter().map(|text| ("Warning", text.clone())));
    blocks([
        printable(&words::verdict(result)) + "\n",
        sinks(result),
        labelled(facts),
        labelled(notes),
    ])
}

fn sinks(result: &RunResult) -> String {
    let mut sinks: Vec<&SinkResult> = result.sinks.iter().collect();
    let hidden = sinks.len().saturating_sub(LISTED_SINKS);
    if hidden > 0 {
        sinks.sort_by(|a, b| a.goodput_bps.total_cmp(&b.goodput_bps));
    }
    let row = |sink: &&SinkResult| {
        let state = match sink.stalled {
            _ if sink.correct => "correct".into(),
            _ if sink.wrong_bytes > 0 || sink.decoded => format!(
                "{} in {}",
                counted(sink.wrong_bytes, "wrong byte"),
                counted(sink.generations_ruined, "generation")
            ),
            _ if !sink.reachable => "unreachable".into(),
            Some(stall) => format!(
                "stalled at rank {} of {} in generation {}",
                stall.rank, stall.needed, stall.generation
            ),
            None => "unfinished".into(),
        };
        let generations = format!("{} of {}", sink.generations_decoded, result.generations);
        vec![
            sink.node.clone(),
            state,
            generations,
            sink.time_s.map_or("-".into(), seconds),
            rate(sink.goodput_bps),
        ]
    };
    let mut text = table(
        &["Sink", "File", ">Generations", ">Time", ">Goodput"],
        sinks.iter().take(LISTED_SINKS).map(row),
    );
    if hidden > 0 {
        text += &format!("... and {hidden} more that did no worse\n");
    }
    text
}

fn packet(result: &RunResult) -> String {
    let parts: Vec<String> =
        words::packet_parts(result).iter().map(|(name, bytes)| format!("{name} {bytes}")).collect();
    format!(
        "{} bytes, {} of them file: {}",
        result.packet.ip_bytes,
        percent(result.packet.payload_share),
        parts.join(", ")
    )
}

fn traffic(result: &RunResult) -> String {
    let sum = |kind: fn(&LinkResult) -> Traffic| {
        result.links.iter().map(|link| kind(link).bytes).fold(0, u64::saturating_add)
    };
    let mut text = format!(
        "{} in {} over all links",
        bytes(sum(|link| link.data)),
        counted(result.packet_hops, "data packet")
    );
    for (name, total) in [
        ("signed per-generation material", sum(|link| link.material)),
        ("feedback", sum(|link| link.feedback)),
    ] {
        if total > 0 {
            text += &format!(", {} of {name}", bytes(total));
        }
    }
    text
}

fn cpu(result: &RunResult) -> String {
    let honest = || result.nodes.iter().filter(|node| node.attacks.is_empty());
    let tasks = words::totals(
        honest().flat_map(|node| &node.cpu_s_by_task).map(|(task, &time)| (task, time)),
    );
    let total: f64 = tasks.iter().map(|(_, time)| time).sum();
    let Some(busiest) =
        honest().max_by(|a, b| a.utilisation.total_cmp(&b.utilisation)).filter(|_| total > 0.0)
    else {
        return "no time was charged".into();
    };
    let shares: Vec<String> =
        tasks.iter().map(|(task, time)| format!("{task} {}", percent(time / total))).collect();
    format!(
        "{} over all honest nodes: {}\nthe busiest, {}, worked {} of the time",
        seconds(total),
        shares.join(", "),
        busiest.node,
        percent(busiest.utilisation)
    )
}

fn drops(result: &RunResult) -> Option<String> {
    let all = result
        .nodes
        .iter()
        .flat_map(|node| &node.drops)
        .chain(result.links.iter().flat_map(|link| &link.drops));
    let reasons = words::totals(all.map(|(reason, &count)| (reason, count as f64)));
    let parts: Vec<String> = reasons
        .iter()
        .map(|(reason, count)| format!("{} {count}", reason.replace(['-', '_'], " ")))
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
