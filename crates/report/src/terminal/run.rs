//! The summary of one run.

use morpho_experiment::{
    RunResult,
    result::{AggregateResult, SinkResult},
};

use super::layout::{blocks, labelled, printable, table};
use crate::{
    aggregate, confirmation,
    format::{bytes, percent, rate, seconds},
    spread, words,
};

const LISTED_SINKS: usize = 8;

/// Who decoded, how fast, where the bytes and CPU time went, and what became of any pollution.
pub fn run(result: &RunResult) -> String {
    if let Some(aggregate) = &result.aggregate {
        return of_aggregate(result, aggregate);
    }
    let mut facts = vec![("Scenario", words::setup(result))];
    facts.extend(result.reason.iter().map(|reason| ("Stopped", reason.clone())));
    facts.push(("Goodput", words::goodput(result)));
    facts.push(("Bound", words::bound(result)));
    facts.extend(words::shortfall(result).map(|why| ("Limit", why.into())));
    facts.push(("Busiest", words::busiest(result)));
    // A result of 0.1.0 has none of these figures.
    if spread::matters(&result.scenario) && result.duplicates_per_node.is_some() {
        facts.push(("Decoded", spread::arrivals(result)));
        let figures = spread::of_run(result).into_iter();
        facts.extend(figures.map(|(name, value, of)| (name, format!("{value} {of}"))));
    } else if result.counted_sinks().count() > 2 {
        let times = result.decode_time_s;
        let [half, most, all] = [times.p50, times.p95, times.p100]
            .map(|time| time.map_or("never".into(), |time| format!("by {}", seconds(time))));
        facts.push(("Decoded", format!("half the sinks {half}, 95% {most}, all {all}")));
    }
    facts.extend([
        ("Packet", packet(result)),
        ("Traffic", words::traffic(result)),
        ("CPU", cpu(result)),
    ]);
    facts.extend(words::profiles(result).map(|profiles| ("Profile", profiles)));
    facts.extend(words::drops(result).map(|drops| ("Dropped", drops)));
    let tags = confirmation::lines(result);
    facts.extend((!tags.is_empty()).then(|| ("Tags", tags.join("\n"))));
    let pollution = words::pollution(result);
    if !pollution.is_empty() {
        facts.push(("Pollution", pollution.join("\n")));
    }
    blocks([
        printable(&words::verdict(result)) + "\n",
        sinks(result),
        labelled(facts),
        notes(result),
    ])
}

fn of_aggregate(result: &RunResult, found: &AggregateResult) -> String {
    let mut facts = vec![("Scenario", aggregate::run::setup(result, found))];
    facts.extend(result.reason.iter().map(|reason| ("Stopped", reason.clone())));
    let figures = aggregate::run::figures(result, found).into_iter();
    facts.extend(figures.map(|(name, value, of)| (name, format!("{value} {of}"))));
    facts.extend([
        ("Busiest", words::busiest(result)),
        ("Traffic", words::traffic(result)),
        ("CPU", cpu(result)),
    ]);
    facts.extend(words::profiles(result).map(|profiles| ("Profile", profiles)));
    facts.extend(words::drops(result).map(|drops| ("Dropped", drops)));
    facts.extend(aggregate::run::lies(result).map(|lies| ("Attack", lies)));

    let mut sinks = Vec::from_iter(result.counted_sinks());
    sinks.sort_by_key(|sink| sink.correct);
    let row = |sink: &&SinkResult| {
        let (time, received) = (sink.time_s.map(seconds), sink.received_bytes.map(bytes));
        let figures = [time, received].map(|figure| figure.unwrap_or("-".into()));
        [[result.name_of(&sink.node).into(), aggregate::run::sink_state(sink)], figures].concat()
    };
    let mut listed =
        table(&["Sink", "Value", ">Time", ">Received"], sinks.iter().take(LISTED_SINKS).map(row));
    if sinks.len() > LISTED_SINKS {
        listed += &format!("... and {} more\n", sinks.len() - LISTED_SINKS);
    }
    blocks([
        printable(&aggregate::run::verdict(result, found)) + "\n",
        listed,
        labelled(facts),
        notes(result),
    ])
}

fn notes(result: &RunResult) -> String {
    let caveats = words::caveats(&result.scenario, result.known_forgery.as_deref());
    let notes = caveats.into_iter().chain(words::scheme_note(result)).map(|text| ("Note", text));
    labelled(notes.chain(result.warnings.iter().map(|text| ("Warning", text.clone()))))
}

fn sinks(result: &RunResult) -> String {
    let mut sinks: Vec<&SinkResult> = result.counted_sinks().collect();
    let hidden = sinks.len().saturating_sub(LISTED_SINKS);
    if hidden > 0 {
        sinks.sort_by(|a, b| a.goodput_bps.total_cmp(&b.goodput_bps));
    }
    let row = |sink: &&SinkResult| {
        let state = words::sink_state(sink);
        let generations = format!("{} of {}", sink.generations_decoded, result.generations);
        vec![
            result.name_of(&sink.node).into(),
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
        busiest.name(),
        percent(busiest.utilisation)
    )
}
