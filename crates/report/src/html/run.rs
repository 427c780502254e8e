//! The page of one run.

use std::{borrow::Cow, cmp::Reverse};

use maud::{Markup, html};
use morpho_experiment::{
    Outcome, RunResult,
    result::{AggregateResult, LinkResult, NodeResult, Resource, SinkResult},
};
use morpho_topology::Network;

use super::{
    network::{self, Map},
    parts::{self, Page, Tone, cells, notes, panels, section, sentence, shares, table, tiles},
    script::Script,
};
use crate::{
    aggregate, confirmation,
    figure::{self, arrivals, bound, costs},
    format::{bytes, counted, percent, rate, seconds},
    spread, words,
};

const LISTED: usize = 10;
const LISTED_OPERATIONS: usize = 7;

/// The verdict, the network's replay, and where the bytes and the CPU time went.
///
/// `network` is the one that the run used, and lends the page its labels and coordinates.
/// Without it, nodes are placed by their links alone.
pub fn run(result: &RunResult, network: Option<&Network>) -> String {
    let mut result = Cow::Borrowed(result);
    let has_labels = |network: &&Network| network.nodes.iter().any(|node| node.label.is_some());
    if let Some(network) = network.filter(has_labels).filter(|_| result.replay.is_none()) {
        result.to_mut().take_labels(network);
    }
    let result = &*result;
    let map = network::map(result, network);
    let (headline, setup, body) = match &result.aggregate {
        Some(found) => (
            aggregate::run::verdict(result, found),
            aggregate::run::setup(result, found),
            of_aggregate(result, found, &map),
        ),
        None => (words::verdict(result), words::setup(result), of_transfer(result, &map)),
    };
    let model = words::caveats(&result.scenario, None);
    let footer = html! {
        @for caveat in model { p { (parts::prose(&caveat)) } }
        p {
            "Morpho " (result.version) ". "
            @if result.digest.is_empty() {
                "Measured in wall-clock time over UDP. Every figure is in " code { "emulation.json" } "."
            } @else {
                "Every figure is in " code { (RunResult::FILE) } ", and " code { "morpho reproduce" }
                " checks it. Digest: " code { (result.digest) }
            }
        }
    };
    let tone = match result.outcome {
        Outcome::Complete if result.limit.resource != Resource::Protocol => Tone::Good,
        Outcome::Corrupt => Tone::Bad,
        _ => Tone::Doubtful,
    };
    let subtitles = [Some(&*setup), result.reason.as_deref(), words::shortfall(result)];
    let subtitles = subtitles.into_iter().flatten().map(sentence).collect();
    Page { kind: "run", tone, headline, subtitles, body, footer }
        .render_with(map.plays.then(Script::of_replay))
}

fn of_aggregate(result: &RunResult, found: &AggregateResult, map: &Map) -> Markup {
    let mut sinks = Vec::from_iter(result.counted_sinks());
    sinks.sort_by_key(|sink| sink.correct);
    let row = |sink: &&SinkResult| {
        let state = html! { span.trouble[!sink.correct] { (aggregate::run::sink_state(sink)) } };
        let figures = [sink.time_s.map(seconds), sink.received_bytes.map(bytes)];
        [
            vec![html! { (result.name_of(&sink.node)) }, state],
            cells(figures.map(|it| it.unwrap_or("-".into()))),
        ]
        .concat()
    };
    html! {
        (tiles(aggregate::run::figures(result, found)))
        @if let Some(lies) = aggregate::run::lies(result) { p { (sentence(&lies)) } }
        (notes(warnings(result)))
        div.columns {
            (map.markup)
            section {
                h2 { "Data on each link" }
                (panels(&figure::traffic::by_link(result)))
                p.faint { (sentence(&words::traffic(result))) }
                @if let Some(drops) = words::drops(result) { p.faint { "Dropped: " (drops) "." } }
            }
            (section(arrivals::of_run(result)))
            (section(costs::BYTES.of_run(result)))
            (cpu(result))
            section {
                h2 { "Sinks" }
                (table(&["Sink", "Value", ">Time", ">Received"], sinks.iter().take(LISTED).map(row)))
                (unlisted(sinks.len(), "are not listed"))
            }
            (nodes(result))
            @if !result.listed_links().is_empty() { (links(result)) }
        }
        (parts::scenario("The scenario, with its defaults filled in", &result.scenario))
    }
}

fn of_transfer(result: &RunResult, map: &Map) -> Markup {
    html! {
        (headline_figures(result))
        @if spread::matters(&result.scenario) && result.duplicates_per_node.is_some() {
            (tiles(spread::of_run(result)))
            p { "Decoded: " (spread::arrivals(result)) "." }
        }
        (notes(warnings(result)))
        div.columns {
            (map.markup)
            section {
                h2 { "Rank over time" }
                p.faint { "Rank counts the independent packets that a sink holds." }
                (panels(&figure::run::rank_over_time(result)))
            }
            (section(arrivals::of_run(result)))
            @if !map.whole {
                section { h2 { "Load across the network" } (panels(&figure::run::load(result))) }
            }
            (section(bound::of_run(result)))
            (section(costs::BYTES.of_run(result)))
            (pollution(result))
            (tags(result))
            (accountability(result))
            (packet(result))
            (cpu(result))
            (sinks(result))
            (nodes(result))
            @if !result.listed_links().is_empty() { (links(result)) }
        }
        (parts::scenario("The scenario, with its defaults filled in", &result.scenario))
    }
}

fn headline_figures(result: &RunResult) -> Markup {
    let (limit, packet, pollution) = (&result.limit, &result.packet, &result.pollution);
    let capacity = match result.capacity_bps {
        0.0 => "no sink has a path from the sources".into(),
        capacity => format!(
            "at the worst sink: {} of the network's {}",
            percent(result.goodput_bps / capacity),
            rate(capacity)
        ),
    };
    let only = if limit.utilisation < 0.5 { "only " } else { "" };
    let node = if limit.resource == Resource::Link { "" } else { "node " };
    let busiest = match words::busiest_place(result).as_str() {
        _ if words::shortfall(result).is_some() => (
            "Limit",
            words::resource(limit.resource).into(),
            format!("busiest: {}", words::busiest(result)),
        ),
        "" => ("Busiest", "nothing".into(), String::new()),
        at => (
            "Busiest",
            words::resource(limit.resource).into(),
            format!("{node}{at}, busy {only}{} of the time", percent(limit.utilisation)),
        ),
    };
    let steady = result.steady_goodput_bps.map_or("unknown".into(), rate);
    let steady = format!("what links and CPUs allow; steady goodput: {steady}");
    let payload = format!("{} of {} bytes are file", packet.payload_bytes, packet.ip_bytes);
    let attacked = result.nodes.iter().any(|node| !node.attacks.is_empty()).then(|| {
        let context = format!("{} injected, {} rejected", pollution.injected, pollution.rejected);
        ("Polluted packets", format!("{} accepted", pollution.accepted), context)
    });
    let always = [
        ("Goodput", rate(result.goodput_bps), capacity),
        ("Bound", result.bound_bps.map_or("unknown".into(), rate), steady),
        busiest,
        ("Payload share", percent(packet.payload_share), payload),
    ];
    tiles(always.into_iter().chain(attacked))
}

fn warnings(result: &RunResult) -> impl Iterator<Item = (&'static str, String)> {
    let forgery =
        result.known_forgery.as_ref().map(|how| match &*result.scenario.security.scheme {
            "none" => ("Unsigned", "Anyone on the way can alter packets.".into()),
            scheme => ("Forgeable", format!("{scheme}: {how}")),
        });
    let note = words::scheme_note(result).map(|note| ("Note", note));
    forgery
        .into_iter()
        .chain(note)
        .chain(result.warnings.iter().map(|text| ("Warning", text.clone())))
}

fn tags(result: &RunResult) -> Markup {
    let lines = confirmation::lines(result);
    html! {
        @if !lines.is_empty() {
            section { h2 { "Tags" } @for line in lines { p { (sentence(&line)) } } }
        }
    }
}

fn pollution(result: &RunResult) -> Markup {
    let Some(attack) = words::pollution(result).into_iter().next() else { return html! {} };
    let pollution = &result.pollution;
    let wire = result.links.iter().flat_map(|link| [link.data, link.material, link.feedback]);
    let wire: f64 = wire.map(|traffic| traffic.bytes as f64).sum();
    let (traffic, time) = (pollution.wasted_bytes, pollution.wasted_cpu_s);
    let costs = [
        (
            "Generations ruined",
            pollution.generations_ruined.to_string(),
            format!("of {}", result.generations),
        ),
        ("Traffic wasted", bytes(traffic), share_of(traffic as f64, wire, "all traffic")),
        ("CPU time wasted", seconds(time), share_of(time, honest_cpu(result), "the total")),
    ];
    html! {
        section {
            h2 { "What pollution cost" }
            (tiles(costs))
            p {
                (attack) ". "
                @if pollution.injected > 0 {
                    "Pollution travelled at most " (counted(pollution.max_hops, "hop")) ", and "
                    @match pollution.detection_time_s {
                        Some(time) => { "was first noticed after " (seconds(time)) ". " }
                        None => "nobody noticed it. ",
                    }
                }
                @if pollution.accepted == 0 && pollution.rejected < pollution.injected {
                    "What was not rejected was dropped unchecked, lost, or still on its way. "
                }
                @if let Some(capacity) = result.capacity_without_attackers_bps {
                    "Without the attackers, the network's capacity is " (rate(capacity)) "."
                }
            }
        }
        (polluted_nodes(result))
    }
}

fn polluted_nodes(result: &RunResult) -> Markup {
    let met = |node: &NodeResult| {
        let counts = node.pollution;
        [counts.injected, counts.rejected, counts.accepted, counts.honest_rejected]
    };
    let mut nodes: Vec<&NodeResult> = result
        .nodes
        .iter()
        .filter(|node| !node.attacks.is_empty() || met(node) != [0; 4])
        .collect();
    nodes.sort_by_key(|node| Reverse(met(node).into_iter().max()));
    let (victims, attackers): (Vec<&NodeResult>, Vec<_>) =
        nodes.iter().partition(|node| node.attacks.is_empty());
    let room = LISTED - victims.len().min(LISTED / 2);
    let row = |node: &&NodeResult| {
        [vec![node_name(node)], cells(met(node).map(|count| count.to_string()))].concat()
    };
    let rows = attackers.iter().take(room).chain(&victims).take(LISTED).map(row);
    html! {
        section {
            h2 { "Where pollution went" }
            (table(&["Node", ">Injected", ">Rejected", ">Accepted", ">Clean but rejected"], rows))
            (unlisted(nodes.len(), "made or met some"))
        }
    }
}

fn accountability(result: &RunResult) -> Markup {
    let Some(scheme) = &result.scenario.security.accountability else { return html! {} };
    let (packet, proven) = (&result.packet, words::proven(result));
    let times = honest(result).filter_map(|node| node.cpu_s_by_task.get("accountability"));
    let time = times.fold(0.0, |sum, time| sum + time);
    let size = packet.accountability_bytes;
    let polluters = result.nodes.iter().filter(|node| node.pollution.injected > 0).count();
    html! {
        section {
            h2 { "Accountability" }
            p.faint { "Each node also signs what it sends, with " (scheme) ", so that a bad packet proves who sent it." }
            (tiles([
                ("Bytes per packet", bytes(size), share_of(size as f64, packet.ip_bytes as f64, "the packet")),
                ("CPU time", seconds(time), share_of(time, honest_cpu(result), "the total")),
                ("Proven polluters", proven.len().to_string(), format!("{} polluted", counted(polluters as u64, "attacker"))),
            ]))
            @if !proven.is_empty() {
                p { "Proven: " (proven[..proven.len().min(LISTED)].join(", ")) }
                (unlisted(proven.len(), "were proven too"))
            }
        }
    }
}

fn packet(result: &RunResult) -> Markup {
    let parts: Vec<_> =
        words::packet_parts(result).into_iter().map(|(name, size)| (name, size as f64)).collect();
    html! {
        section {
            h2 { "A packet's " (result.packet.ip_bytes) " bytes" }
            (shares(&parts, |size| format!("{size} B")))
            p.faint { (sentence(&words::traffic(result))) }
            @if let Some(drops) = words::drops(result) { p.faint { "Dropped: " (drops) "." } }
        }
    }
}

fn cpu(result: &RunResult) -> Markup {
    let times = honest(result).flat_map(|node| &node.cpu_s_by_operation);
    let mut operations = words::totals(times.map(|(name, &time)| (name, time)));
    if operations.len() > LISTED_OPERATIONS {
        let rest = operations.drain(LISTED_OPERATIONS - 1..).map(|(_, time)| time).sum();
        operations.push(("all others", rest));
    }
    html! {
        @match costs::CPU.of_run(result) {
            None => section { h2 { "CPU time by task" } p { "No CPU time was charged." } },
            figure => (section(figure)),
        }
        @if !operations.is_empty() {
            section {
                h2 { "CPU time by operation" }
                p.faint { (seconds(honest_cpu(result))) " over all honest nodes, as the CPU profile prices it." }
                @if let Some(profiles) = words::profiles(result) {
                    p.faint { "The times are those of " (profiles) "." }
                }
                (shares(&operations, seconds))
            }
        }
    }
}

fn sinks(result: &RunResult) -> Markup {
    let mut sinks: Vec<&SinkResult> = result.counted_sinks().collect();
    if sinks.len() > LISTED {
        sinks.sort_by(|a, b| a.goodput_bps.total_cmp(&b.goodput_bps));
    }
    let row = |sink: &&SinkResult| {
        let state = html! { span.trouble[!sink.correct] { (words::sink_state(sink)) } };
        let figures = cells([sink.time_s.map_or("-".into(), seconds), rate(sink.goodput_bps)]);
        [vec![html! { (result.name_of(&sink.node)) }, state], figures].concat()
    };
    html! {
        section {
            h2 { "Sinks" }
            (table(&["Sink", "File", ">Time", ">Goodput"], sinks.iter().take(LISTED).map(row)))
            (unlisted(sinks.len(), "did no worse"))
        }
    }
}

fn nodes(result: &RunResult) -> Markup {
    let mut nodes: Vec<&NodeResult> = result.nodes.iter().collect();
    nodes.sort_by(|a, b| b.utilisation.total_cmp(&a.utilisation));
    let row = |node: &&NodeResult| {
        let (busy, sent) = (percent(node.utilisation), bytes(node.sent.bytes));
        [vec![node_name(node)], cells([node.role.to_string(), busy, seconds(node.cpu_s), sent])]
            .concat()
    };
    html! {
        section {
            h2 { "The busiest CPUs" }
            (table(&["Node", "Role", ">Busy", ">CPU time", ">Sent"], nodes.iter().take(LISTED).map(row)))
            (unlisted(nodes.len(), "were no busier"))
        }
    }
}

fn links(result: &RunResult) -> Markup {
    let carriers = result.links.iter().filter(|link| !link.feedback_only);
    let mut links = Vec::from_iter(carriers.map(|link| (link.utilisation, link)));
    links.sort_by(|a, b| b.0.total_cmp(&a.0));
    let row = |(_, link): &(f64, &LinkResult)| {
        cells([
            words::link(result, link),
            percent(link.utilisation),
            rate(link.rate_bps),
            link.data.packets.to_string(),
            link.drops.values().copied().fold(0, u64::saturating_add).to_string(),
        ])
    };
    html! {
        section {
            h2 { "The busiest links" }
            (table(&["Link", ">Busy", ">Rate", ">Data packets", ">Lost"], links.iter().take(LISTED).map(row)))
            (unlisted(links.len(), "were no busier"))
        }
    }
}

fn honest(result: &RunResult) -> impl Iterator<Item = &NodeResult> {
    result.nodes.iter().filter(|node| node.attacks.is_empty())
}

fn honest_cpu(result: &RunResult) -> f64 {
    honest(result).map(|node| node.cpu_s).sum()
}

fn node_name(node: &NodeResult) -> Markup {
    html! { (node.name()) @if !node.attacks.is_empty() { " " mark { "attacker" } } }
}

fn share_of(part: f64, whole: f64, name: &str) -> String {
    format!("{} of {name}", percent(if whole > 0.0 { part / whole } else { 0.0 }))
}

fn unlisted(count: usize, remark: &str) -> Markup {
    html! { @if count > LISTED { p.faint { (count - LISTED) " more " (remark) "." } } }
}
