//! A network's size, min-cuts and bottleneck.

use morpho_topology::{
    Link, Network, SinkCut, Survey,
    units::{format_duration, format_rate},
};

use super::layout::{labelled, table};

/// The most sinks or links that a list shows unless all are asked for.
const LISTED: usize = 12;

/// A summary and a table of sinks. With `all`, no list is cut short and every link is listed.
pub fn survey(survey: &Survey, all: bool) -> String {
    let most = if all { usize::MAX } else { LISTED };
    let network = survey.network;
    let names =
        |nodes: &[usize]| list(nodes.iter().map(|&node| name(network, node)).collect(), most);
    let kind = match survey.directed_edges() {
        0 if network.is_complete() => "undirected, one between every two nodes".to_owned(),
        0 => "undirected".to_owned(),
        every if every == network.edges.len() => "directed".to_owned(),
        some => format!("{some} of them directed"),
    };
    let loops = if survey.self_loops() > 0 {
        format!("; self-loops: {}", survey.self_loops())
    } else {
        String::new()
    };
    let mut lines = vec![
        ("Nodes", network.nodes.len().to_string()),
        ("Edges", format!("{}, {kind}{loops}", survey.edge_count())),
        ("Sources", names(&network.sources)),
    ];
    let regions = survey.regions().into_iter().map(|(name, nodes)| format!("{name} {nodes}"));
    if regions.len() > 0 {
        lines.push(("Regions", list(regions.collect(), most)));
    }
    if let Some((sink, cut)) = &survey.weakest {
        let links = cut.arcs.iter().map(|&arc| link_name(network, arc));
        let uplinks =
            cut.uplinks.iter().map(|&node| format!("the uplink of {}", name(network, node)));
        let downlinks =
            cut.downlinks.iter().map(|&node| format!("the downlink of {}", name(network, node)));
        lines.push((
            "Capacity",
            format!("{}, the min-cut to {}", format_rate(cut.value), name(network, *sink)),
        ));
        lines.push(("Bottleneck", list(links.chain(uplinks).chain(downlinks).collect(), most)));
    }
    if !survey.shared.is_empty() {
        let links = list(survey.shared.iter().map(|&arc| link_name(network, arc)).collect(), most);
        lines.push(("Shared", format!("on a min-cut of every weakest sink: {links}")));
    }
    if let Some((coded, routed)) = survey.planned_bps.filter(|&(_, routed)| routed > 0) {
        let gain = coded as f64 / routed as f64;
        let (coded, routed) = (format_rate(coded), format_rate(routed));
        lines.push(("Planned", format!("{coded} with coding, {gain:.2} times routing's {routed}")));
    }
    if !survey.unreachable().is_empty() {
        lines.push(("Unreachable", names(&survey.unreachable())));
    }
    for (key, edges) in survey.fallbacks() {
        let Some(&first) = edges.first() else { continue };
        let link = &network.edges[first].link;
        let value = match key {
            "rate" => format_rate(link.rate_bps),
            "delay" => format_duration(link.delay_ns),
            _ => link.loss.to_string(),
        };
        let links = if edges.len() + survey.self_loops() == network.edges.len() {
            "every link".to_owned()
        } else {
            let links = edges.iter().map(|&edge| link_name(network, 2 * edge));
            format!("{} of the links: {}", edges.len(), list(links.collect(), most / 2))
        };
        lines.push(("Default", format!("{key} = {value} on {links}")));
    }
    lines.extend(survey.notes.iter().map(|note| ("Note", note.clone())));
    let mut text = labelled(lines) + "\n" + &sink_table(survey, most);
    if all && !network.is_complete() {
        text = text + "\n" + &link_table(network);
    }
    text
}

fn name(network: &Network, node: usize) -> String {
    let node = &network.nodes[node];
    let label = node.label.as_ref().filter(|label| **label != node.id);
    label.map_or_else(|| node.id.clone(), |label| format!("{} ({label})", node.id))
}

fn link_name(network: &Network, arc: usize) -> String {
    let arrow = if network.edges[arc / 2].directed { "->" } else { "--" };
    format!("{} {arrow} {}", name(network, network.tail(arc)), name(network, network.head(arc)))
}

/// The reachable sinks with the least min-cut come first.
fn sink_table(survey: &Survey, most: usize) -> String {
    let mut cuts = survey.cuts.clone();
    cuts.sort_by_key(|cut| (cut.rate_bps == 0, cut.rate_bps));
    let row = |cut: &SinkCut| {
        vec![name(survey.network, cut.sink), cut.links.to_string(), format_rate(cut.rate_bps)]
    };
    let table = table(&["Sink", ">Disjoint paths", ">Min-cut"], cuts.iter().take(most).map(row));
    match cuts.len().saturating_sub(most) {
        0 => table,
        more => format!("{table}and {more} more; --all lists them\n"),
    }
}

fn link_table(network: &Network) -> String {
    let rows = network.edges.iter().enumerate().map(|(index, edge)| {
        let Link { rate_bps, delay_ns, loss, .. } = edge.link;
        vec![
            link_name(network, 2 * index),
            format_rate(rate_bps),
            format_duration(delay_ns),
            loss.to_string(),
        ]
    });
    table(&["Link", ">Rate", ">Delay", ">Loss"], rows)
}

fn list(mut items: Vec<String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    items.truncate(most);
    items.extend((more > 0).then(|| format!("and {more} more (--all lists them)")));
    items.join(", ")
}
