//! What a result means, in sentences that the terminal and the web page share.

mod sweep;

use std::collections::{BTreeMap, BTreeSet};

use morpho_experiment::{
    Outcome, RunResult, Scenario,
    bench::Row,
    result::{CpuKind, CpuProfile, LinkResult, Resource, SinkResult, Traffic},
    scenario::{Crypto, Mode, Strategy, Verify},
};
use morpho_topology::text::excerpt;

pub(crate) use self::sweep::{cell_name, outcomes, sweep_notes, sweep_size, winner};
use crate::format::{bytes, counted, percent, rate, seconds};

pub(crate) const MODEL_LABEL: &str =
    "The curve was the `model` stand-in: the same results as the real one, and no security.";

/// The outcome, as the first thing that a reader sees.
pub(crate) fn verdict(result: &RunResult) -> String {
    let count =
        |test: fn(&SinkResult) -> bool| result.counted_sinks().filter(|sink| test(sink)).count();
    let (all, blocks) = (result.counted_sinks().count(), result.scenario.transfer.blocks);
    let file = match blocks {
        0 | 1 => bytes(result.file_bytes),
        _ => format!("{blocks} blocks of {}", bytes(result.file_bytes / u64::from(blocks))),
    };
    let sink = if all < result.sinks.len() { "honest sink" } else { "sink" };
    let sinks = counted(all as u64, sink);
    match result.outcome {
        Outcome::Complete => {
            let who = match all {
                1 => format!("the {sink}"),
                2 => format!("both {sink}s"),
                _ => format!("all {sinks}"),
            };
            let time = seconds(result.decode_time_s.p100.unwrap_or_default());
            match blocks {
                0 | 1 => format!("Complete: {who} decoded {file} correctly in {time}."),
                _ => format!("Complete: {who} decoded {file} correctly, each within {time}."),
            }
        }
        Outcome::Corrupt => {
            let wrong = count(|sink| sink.wrong_bytes > 0 || (sink.decoded && !sink.correct));
            format!("Corrupt: {wrong} of {sinks} decoded wrong bytes.")
        }
        _ => format!("Incomplete: {} of {sinks} decoded {file}.", count(|sink| sink.correct)),
    }
}

/// The network, the coding and the protection.
pub(crate) fn setup(RunResult { scenario, confirmation, .. }: &RunResult) -> String {
    let (coding, security) = (&scenario.coding, &scenario.security);
    let mode = match coding.mode {
        Mode::Recode => "relays recode",
        Mode::SourceOnly => "only sources code",
        Mode::ReedSolomon => "sources add Reed-Solomon parity",
        _ => "routing without coding",
    };
    let strategy = match coding.strategy {
        Strategy::Planned => String::new(),
        Strategy::Gossip => " and gossip".into(),
        _ => format!(", the strategy {}", coding.strategy_name()),
    };
    let signed = match security.verify {
        _ if security.scheme == "none" => "unsigned".into(),
        _ if confirmation.is_some() => format!("{} checked at sinks only", security.scheme),
        Verify::Sinks => format!("{} verified at sinks only", security.scheme),
        _ if security.verify_probability < 1.0 => {
            format!(
                "{} verified at sinks, and by relays with probability {}",
                security.scheme, security.verify_probability
            )
        }
        _ => format!("{} verified at every hop", security.scheme),
    };
    format!(
        "{} network, {mode}{strategy}, {signed}, seed {}",
        scenario.topology.kind, scenario.seed
    )
}

/// The goodput beside what the network could carry.
pub(crate) fn goodput(result: &RunResult) -> String {
    if result.capacity_bps == 0.0 {
        return "none: no sink has a path from every source".into();
    }
    let share = percent(result.goodput_bps / result.capacity_bps);
    let mut text = format!(
        "{} at the worst sink, {share} of the network's capacity of {}",
        rate(result.goodput_bps),
        rate(result.capacity_bps)
    );
    if let Some(honest) = result.capacity_without_attackers_bps {
        text += &format!(" ({} without the attackers)", rate(honest));
    }
    text
}

pub(crate) fn resource(resource: Resource) -> &'static str {
    match resource {
        Resource::SourceCpu => "source CPU",
        Resource::RelayCpu => "relay CPU",
        Resource::SinkCpu => "sink CPU",
        Resource::Latency => "latency",
        Resource::Protocol => "protocol",
        _ => "link",
    }
}

/// The bound, and how near the steady goodput came to it. A result of 0.1.0 has neither.
pub(crate) fn bound(result: &RunResult) -> String {
    let Some(bound) = result.bound_bps else {
        return "unknown: the result was saved without one".into();
    };
    if bound == 0.0 {
        return "none: a sink has no path from a source that avoids attackers and failed parts"
            .into();
    }
    let steady = match result.steady_goodput_bps {
        Some(steady) => {
            format!("steady goodput was {}, {} of that", rate(steady), percent(steady / bound))
        }
        None if result.outcome == Outcome::Corrupt => "wrong bytes have no steady goodput".into(),
        None => "the run is too short to have a steady goodput".into(),
    };
    format!("links and CPUs allow at most {}; {steady}", rate(bound))
}

/// Why the goodput is far below the bound, if it is.
pub(crate) fn shortfall(result: &RunResult) -> Option<&'static str> {
    match result.limit.resource {
        Resource::Protocol => Some(
            "the protocol is the limit, so this run is no verdict on the scheme or the network",
        ),
        Resource::Latency => {
            Some("latency is the limit: the transfer is too short to fill the paths")
        }
        _ => None,
    }
}

/// The kinds of CPU that a run's times stand for, unless no work has a price.
pub(crate) fn profiles(result: &RunResult) -> Option<String> {
    const LISTED: usize = 3;
    let all = &result.cpu_profiles;
    let describe = |profile: &CpuProfile| {
        let cpu = match profile.kind {
            CpuKind::Avx512 => "a CPU with AVX-512".into(),
            CpuKind::Portable => "a CPU without AVX-512".into(),
            CpuKind::Free => "a CPU that takes no time".into(),
            _ => format!("a CPU described as \"{}\"", excerpt(&profile.hardware)),
        };
        if all.len() > 1 { format!("{cpu} at {}", counted(profile.nodes, "node")) } else { cpu }
    };
    let listed = Vec::from_iter(all.iter().take(LISTED).map(describe)).join("; ");
    let more = if all.len() > LISTED { "; and others" } else { "" };
    all.iter().any(|profile| profile.kind != CpuKind::Free).then(|| listed + more)
}

/// The busiest link or CPU.
pub(crate) fn busiest(result: &RunResult) -> String {
    let limit = &result.limit;
    if limit.at.is_empty() {
        return "nothing was busy".into();
    }
    if shortfall(result).is_some() {
        return format!(
            "{}, busy {} of the time",
            busiest_place(result),
            percent(limit.utilisation)
        );
    }
    let caveat = if limit.utilisation < 0.5 {
        "; most of the time went on waiting, not on work"
    } else {
        ""
    };
    format!(
        "{} {}, busy {} of the time{caveat}",
        resource(limit.resource),
        busiest_place(result),
        percent(limit.utilisation)
    )
}

/// `limit.at`, with names in place of its ids.
pub(crate) fn busiest_place(result: &RunResult) -> String {
    let at = result.limit.at.as_str();
    let joins = |link: &&LinkResult| {
        at.strip_prefix(&link.from).and_then(|rest| rest.strip_prefix(" -> ")) == Some(&link.to)
    };
    if let Some(link) = result.links.iter().find(joins) {
        return format!("{} -> {}", result.name_of(&link.from), result.name_of(&link.to));
    }
    let id = ["'s uplink", "'s downlink"].iter().find_map(|end| at.strip_suffix(end)).unwrap_or(at);
    format!("{}{}", result.name_of(id), &at[id.len()..])
}

pub(crate) fn link(result: &RunResult, link: &LinkResult) -> String {
    format!("{} → {}", result.name_of(&link.from), result.name_of(&link.to))
}

/// The names of the proven polluters.
pub(crate) fn proven(result: &RunResult) -> Vec<String> {
    let proven = BTreeSet::from_iter(&result.pollution.proven_polluters);
    let nodes = result.nodes.iter().filter(|node| proven.contains(&node.node));
    nodes.map(|node| node.name().into()).collect()
}

/// The parts of a data packet, with their bytes.
pub(crate) fn packet_parts(result: &RunResult) -> Vec<(&'static str, u64)> {
    let packet = &result.packet;
    let parts = [
        ("file", packet.payload_bytes),
        ("coefficients", packet.coefficient_bytes),
        ("signature", packet.signature_bytes),
        ("sender's signature", packet.accountability_bytes),
        ("symbol padding", packet.padding_bytes),
        ("header", packet.header_bytes),
        ("IP and UDP", packet.ip_udp_bytes),
    ];
    parts.into_iter().filter(|(_, bytes)| *bytes > 0).collect()
}

/// Sums named amounts, and puts the largest first.
pub(crate) fn totals<'a>(
    amounts: impl IntoIterator<Item = (&'a String, f64)>,
) -> Vec<(&'a str, f64)> {
    let mut sums = BTreeMap::<&str, f64>::new();
    for (name, amount) in amounts {
        *sums.entry(name).or_default() += amount;
    }
    let mut sums: Vec<_> = sums.into_iter().filter(|(_, sum)| *sum > 0.0).collect();
    sums.sort_by(|a, b| b.1.total_cmp(&a.1));
    sums
}

/// Who attacked and what came of it; nothing if nobody did.
pub(crate) fn pollution(result: &RunResult) -> Vec<String> {
    let describe = |node: &morpho_experiment::result::NodeResult| {
        let kinds: Vec<String> = node.attacks.iter().map(ToString::to_string).collect();
        format!("{} ({})", node.name(), kinds.join(", "))
    };
    let attackers: Vec<String> =
        result.nodes.iter().filter(|node| !node.attacks.is_empty()).map(describe).collect();
    if attackers.is_empty() {
        return Vec::new();
    }
    let pollution = &result.pollution;
    let mut lines = vec![format!(
        "{} injected {}",
        some_of(&attackers),
        counted(pollution.injected, "polluted packet")
    )];
    if pollution.injected + pollution.honest_rejected > 0 {
        let travelled = match pollution.max_hops {
            0 => String::new(),
            hops => format!("travelled at most {}, ", counted(hops, "hop")),
        };
        lines.push(format!(
            "honest nodes rejected {} and accepted {}; they rejected {}",
            pollution.rejected,
            pollution.accepted,
            counted(pollution.honest_rejected, "clean packet")
        ));
        lines.push(format!(
            "it {travelled}ruined {} of {} and wasted {} of traffic and {} of CPU time",
            pollution.generations_ruined,
            counted(result.generations, "generation"),
            bytes(pollution.wasted_bytes),
            seconds(pollution.wasted_cpu_s)
        ));
        lines.push(pollution.detection_time_s.map_or("nobody noticed".into(), |time| {
            format!("first noticed {} after it began", seconds(time))
        }));
    }
    if !pollution.proven_polluters.is_empty() {
        lines.push(format!("proven polluters: {}", some_of(&proven(result))));
    }
    lines
}

fn some_of(names: &[String]) -> String {
    const NAMED: usize = 6;
    match names.split_at_checked(NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

/// The labels that go with every figure from this scenario.
pub(crate) fn caveats(scenario: &Scenario, known_forgery: Option<&str>) -> Vec<String> {
    let forgery = known_forgery.map(|how| match scenario.security.scheme.as_str() {
        "none" => "Packets are unsigned, so anyone on the way can alter them.".into(),
        scheme => format!("{scheme} can be forged: {how}"),
    });
    let model = (scenario.security.crypto == Crypto::Model).then(|| MODEL_LABEL.to_string());
    forgery.into_iter().chain(model).collect()
}

/// The bytes that crossed links, by kind.
pub(crate) fn traffic(result: &RunResult) -> String {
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

/// Dropped packets by reason, if there were any.
pub(crate) fn drops(result: &RunResult) -> Option<String> {
    let all = result
        .nodes
        .iter()
        .flat_map(|node| &node.drops)
        .chain(result.links.iter().flat_map(|link| &link.drops));
    let reasons = totals(all.map(|(reason, &count)| (reason, count as f64)));
    let parts: Vec<String> = reasons
        .iter()
        .map(|(reason, count)| format!("{} {count}", reason.replace(['-', '_'], " ")))
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// How a sink's file turned out.
pub(crate) fn sink_state(sink: &SinkResult) -> String {
    match sink.stalled {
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
    }
}

/// A benchmarked scheme's name, with its warning.
pub(crate) fn bench_name(row: &Row) -> String {
    if row.known_forgery.is_some() {
        format!("{} (forgeable)", row.scheme)
    } else {
        row.scheme.clone()
    }
}

/// What else to know about a run's scheme.
pub(crate) fn scheme_note(result: &RunResult) -> Option<String> {
    Some(format!("{}: {}", result.scenario.security.scheme, result.scheme_note.as_ref()?))
}
