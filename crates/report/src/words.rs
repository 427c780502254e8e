//! What a result means, in sentences that the terminal and the web page share.

use std::collections::BTreeMap;

use morpho_experiment::{
    Outcome, RunResult, Scenario,
    result::{Resource, SinkResult},
    scenario::{Crypto, Mode, Strategy, Verify},
    sweep::{Cell, CellSummary, Summary},
};

use crate::format::{bytes, counted, percent, rate, seconds};

pub(crate) const MODEL_LABEL: &str =
    "The curve was the `model` stand-in: the same results as the real one, and no security.";

/// The outcome, as the first thing that a reader sees.
pub(crate) fn verdict(result: &RunResult) -> String {
    let count =
        |test: fn(&SinkResult) -> bool| result.sinks.iter().filter(|sink| test(sink)).count();
    let (all, file) = (result.sinks.len(), bytes(result.file_bytes));
    let sinks = counted(all as u64, "sink");
    match result.outcome {
        Outcome::Complete => {
            let who = match all {
                1 => "the sink".into(),
                2 => "both sinks".into(),
                _ => format!("all {sinks}"),
            };
            format!(
                "Complete: {who} decoded {file} correctly in {}.",
                seconds(result.decode_time_s.p100.unwrap_or_default())
            )
        }
        Outcome::Corrupt => {
            let wrong = count(|sink| sink.wrong_bytes > 0 || (sink.decoded && !sink.correct));
            format!("Corrupt: {wrong} of {sinks} decoded wrong bytes.")
        }
        _ => format!("Incomplete: {} of {sinks} decoded {file}.", count(|sink| sink.correct)),
    }
}

/// The network, the coding and the protection.
pub(crate) fn setup(scenario: &Scenario) -> String {
    let (coding, security) = (&scenario.coding, &scenario.security);
    let mode = match coding.mode {
        Mode::Recode => "relays recode",
        Mode::SourceOnly => "only sources code",
        _ => "routing without coding",
    };
    let gossip = if coding.strategy == Strategy::Gossip { " and gossip" } else { "" };
    let signed = match security.verify {
        _ if security.scheme == "none" => "unsigned".into(),
        Verify::Sinks => format!("{} verified at sinks only", security.scheme),
        _ if security.verify_probability < 1.0 => {
            format!(
                "{} verified at sinks, and by relays with probability {}",
                security.scheme, security.verify_probability
            )
        }
        _ => format!("{} verified at every hop", security.scheme),
    };
    format!("{} network, {mode}{gossip}, {signed}, seed {}", scenario.topology.kind, scenario.seed)
}

/// The goodput beside what the network could carry.
pub(crate) fn goodput(result: &RunResult) -> String {
    if result.capacity_bps == 0.0 {
        return "none: no sink has a path from the sources".into();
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
        _ => "link",
    }
}

/// The busiest link or CPU.
pub(crate) fn limit(result: &RunResult) -> String {
    let limit = &result.limit;
    if limit.at.is_empty() {
        return "nothing was busy".into();
    }
    let caveat = if limit.utilisation < 0.5 {
        "; most of the time went on waiting, not on work"
    } else {
        ""
    };
    format!(
        "{} {}, busy {} of the time{caveat}",
        resource(limit.resource),
        limit.at,
        percent(limit.utilisation)
    )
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
        format!("{} ({})", node.node, kinds.join(", "))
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
        lines.push(format!(
            "honest nodes rejected {} and accepted {}; they rejected {}",
            pollution.rejected,
            pollution.accepted,
            counted(pollution.honest_rejected, "clean packet")
        ));
        lines.push(format!(
            "it travelled at most {}, ruined {} of {}, and wasted {} of traffic and {} of CPU time",
            counted(pollution.max_hops, "hop"),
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
        lines.push(format!("proven polluters: {}", some_of(&pollution.proven_polluters)));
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

/// The answer that a comparison gives: a forgeable scheme never wins unlabelled.
pub(crate) fn winner(summary: &Summary) -> Vec<String> {
    let ranking = summary.ranking();
    let signed = |(cell, statistics): &&(&Cell, &CellSummary)| {
        cell.scenario.security.scheme != "none"
            && statistics.runs > 0
            && statistics.complete_runs == statistics.runs
    };
    let mean = |statistics: &CellSummary| {
        statistics.estimate("goodput_bps").map_or(0.0, |estimate| estimate.mean)
    };
    let name = |(cell, statistics): &(&Cell, &CellSummary)| {
        let routed = if cell.scenario.coding.mode == Mode::Routing { " under routing" } else { "" };
        format!("{}{routed}, at {}", cell.case, rate(mean(statistics)))
    };
    let mut lines = Vec::new();
    let sound = ranking.iter().filter(signed).find(|(cell, _)| cell.known_forgery.is_none());
    lines.push(
        sound.map_or("No scheme without a known forgery completed every run.".into(), |best| {
            format!("Best with no known forgery: {}.", name(best))
        }),
    );
    if let Some(best) = ranking
        .iter()
        .find(signed)
        .filter(|best| sound.is_none_or(|sound| mean(best.1) > mean(sound.1)))
    {
        lines.push(format!(
            "The highest goodput of a signed transfer is that of {}, but it can be forged.",
            name(best)
        ));
    }
    lines
}
