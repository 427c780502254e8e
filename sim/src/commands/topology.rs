use std::path::{Path, PathBuf};

use morpho_experiment::{Error, ScenarioFile, files};
use morpho_report::graph::Drawing;
use morpho_report::terminal::{labelled, table};
use morpho_topology::units::{format_duration, format_rate};
use morpho_topology::{
    Bottleneck, Capacity, Cuts, FlowPlan, Graph, Link, Network, Session, TreePlan,
};
use serde_json::{Map, Value, json};

use crate::terminal;

/// Sinks x (nodes + edges), past which only the weakest sink's min-cut is worked out.
const MOST_CUT_WORK: usize = 100_000_000;
/// The most sinks or links that a list shows without `--all`.
const LISTED: usize = 12;
/// The generation size for `--plan` on a graph file, as in the default scenario.
const GENERATION_SIZE: usize = 16;

/// Show a network's size, min-cuts and bottleneck, or draw it
#[derive(clap::Args)]
pub(crate) struct Topology {
    /// A GraphML, GML, DOT, node-link JSON, edge list or CSV file, or a .toml scenario
    file: PathBuf,
    /// A source, by id or label [default: as `morpho run` would choose]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    source: Vec<String>,
    /// A sink, by id or label, or `all` [default: as `morpho run` would choose]
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    sink: Vec<String>,
    /// Also plan the transfer, to compare the rates of coding and routing
    #[arg(long)]
    plan: bool,
    /// List every sink and every link
    #[arg(long)]
    all: bool,
    /// Draw the network into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Print JSON, in place of the summary
    #[arg(long)]
    json: bool,
}

impl Topology {
    pub(super) fn execute(self) -> Result<(), Error> {
        let (graph, network, generation_size) = self.load()?;
        self.svg.iter().try_for_each(|svg| self.check_output(svg))?;
        let mut survey = Survey::new(&graph, &network);
        if self.plan {
            survey.plans = Some(plan(&network, generation_size).map_err(Error::bad_input)?);
        }
        if let Some(svg) = &self.svg {
            let mut drawing = Drawing::of(&network);
            for arc in survey.weakest.iter().flat_map(|(_, cut)| &cut.arcs) {
                drawing.edges[arc / 2].bottleneck = true;
            }
            let title = self.file.file_name().unwrap_or_default().to_string_lossy();
            files::write(svg, (drawing.svg(&title) + "\n").as_bytes())?;
        }
        if self.json {
            survey.notes.iter().for_each(|note| terminal::tell(&format!("note: {note}")));
            return terminal::answer_json(&survey.json());
        }
        terminal::answer(&survey.text(if self.all { usize::MAX } else { LISTED }))?;
        self.svg
            .iter()
            .try_for_each(|svg| terminal::answer(&format!("\nDrawn in {}\n", svg.display())))
    }

    fn check_output(&self, svg: &Path) -> Result<(), Error> {
        if svg
            .canonicalize()
            .is_ok_and(|svg| self.file.canonicalize().is_ok_and(|file| file == svg))
        {
            return Err(Error::bad_input("--svg names the input file; choose another name"));
        }
        files::ensure_writable_file(svg)
    }

    fn load(&self) -> Result<(Graph, Network, usize), Error> {
        if !self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let graph = Graph::read(&self.file).map_err(Error::bad_input)?;
            let network = self.resolve(&graph, graph.default_sources(), None)?;
            return Ok((graph, network, GENERATION_SIZE));
        }
        let file = ScenarioFile::load(&self.file)?;
        let (graph, mut network) = file.network()?;
        let chosen = self.resolve(&graph, network.sources, Some(network.sinks))?;
        (network.sources, network.sinks) = (chosen.sources, chosen.sinks);
        Ok((graph, network, file.scenario()?.coding.generation_size as usize))
    }

    /// The graph with default links, and with the options' sources and sinks in place of the given ones.
    fn resolve(
        &self,
        graph: &Graph,
        mut sources: Vec<usize>,
        sinks: Option<Vec<usize>>,
    ) -> Result<Network, Error> {
        let find = |option: &str, names: &[String]| -> Result<Vec<usize>, Error> {
            let unknown = |error| Error::bad_input(format!("{option}: {error}"));
            names.iter().map(|name| graph.find(name).map_err(unknown)).collect()
        };
        let everyone = matches!(&self.sink[..], [name] if name.eq_ignore_ascii_case("all") && graph.find(name).is_err());
        let named = if everyone { Vec::new() } else { find("--sink", &self.sink)? };
        if self.source.is_empty() {
            sources.retain(|source| !named.contains(source));
        } else {
            sources = find("--source", &self.source)?;
        }
        let sinks = match sinks {
            _ if everyone => graph.all_except(&sources),
            _ if !named.is_empty() => named,
            Some(sinks) => sinks.into_iter().filter(|sink| !sources.contains(sink)).collect(),
            None => graph.default_sinks(&sources),
        };
        if sources.is_empty() || sinks.is_empty() {
            let cause =
                format!("{} is left without a source or without a sink", self.file.display());
            return Err(Error::bad_input(format!("{cause}; name them with --source and --sink")));
        }
        Network::new(graph, &Link::default(), false, &sources, &sinks).map_err(Error::bad_input)
    }
}

/// The planned rates of coding and of routing, with a session for each source.
fn plan(network: &Network, size: usize) -> Result<[u64; 2], morpho_topology::Error> {
    let sessions: Vec<Session> =
        network.sources.iter().map(|&source| vec![(source, size)]).collect();
    let coded = FlowPlan::new(network, size, &sessions)?.rate_bps();
    Ok([coded, TreePlan::new(network, size, &sessions)?.rate_bps()])
}

/// All that the command reports.
struct Survey<'a> {
    network: &'a Network,
    /// Per sink: its node, and its min-cut in links and in bit/s.
    cuts: Vec<(usize, u64, u64)>,
    weakest: Option<(usize, Bottleneck)>,
    /// If several sinks are the weakest, the arcs that hold back every one of them.
    shared: Vec<usize>,
    plans: Option<[u64; 2]>,
    notes: Vec<String>,
}

impl<'a> Survey<'a> {
    fn new(graph: &Graph, network: &'a Network) -> Self {
        let mut notes = graph.notes.clone();
        let (mut units, mut rates) =
            (Cuts::new(network, Capacity::Unit), Cuts::new(network, Capacity::Rate));
        let weakest = rates.weakest(&network.sinks).map(|(sink, _)| (sink, rates.bottleneck(sink)));
        let mut sinks = network.sinks.clone();
        if sinks.len() * (network.nodes.len() + network.edges.len()) > MOST_CUT_WORK {
            sinks = weakest.iter().map(|(sink, _)| *sink).collect();
            notes.push(
                "with so many sinks, only the weakest is listed; name others with --sink".into(),
            );
        }
        let cuts: Vec<_> = sinks
            .into_iter()
            .map(|sink| (sink, units.min_cut(sink), rates.min_cut(sink)))
            .collect();
        let capacity = weakest.as_ref().map(|(_, cut)| cut.value);
        let tied: Vec<_> = cuts.iter().filter(|cut| Some(cut.2) == capacity).collect();
        let mut shared = if tied.len() > 1 { rates.critical_arcs(tied[0].0) } else { Vec::new() };
        for cut in tied.iter().skip(1) {
            if !shared.is_empty() {
                let critical = rates.critical_arcs(cut.0);
                shared.retain(|arc| critical.binary_search(arc).is_ok());
            }
        }
        Self { network, cuts, weakest, shared, plans: None, notes }
    }

    fn self_loops(&self) -> usize {
        self.network.edges.iter().filter(|edge| edge.from == edge.to).count()
    }

    fn directed_edges(&self) -> usize {
        self.network.edges.iter().filter(|edge| edge.directed).count()
    }

    fn unreachable(&self) -> Vec<usize> {
        self.cuts.iter().filter(|cut| cut.2 == 0).map(|cut| cut.0).collect()
    }

    fn fallbacks(&self) -> [(&'static str, &'a [usize]); 3] {
        let fallbacks = &self.network.fallbacks;
        [("rate", &fallbacks.rate), ("delay", &fallbacks.delay), ("loss", &fallbacks.loss)]
    }

    fn json(&self) -> Value {
        let network = self.network;
        let id = |node: usize| &network.nodes[node].id;
        let ids = |nodes: &[usize]| json!(nodes.iter().map(|&node| id(node)).collect::<Vec<_>>());
        let by_sink = |value: fn(&(usize, u64, u64)) -> u64| -> Map<_, _> {
            self.cuts.iter().map(|cut| (id(cut.0).clone(), value(cut).into())).collect()
        };
        let links = network.edges.iter().enumerate().map(|(index, edge)| {
            let fallbacks = self.fallbacks().into_iter().filter(|(_, edges)| edges.binary_search(&index).is_ok());
            json!({
                "from": id(edge.from), "to": id(edge.to), "directed": edge.directed,
                "rate_bps": edge.link.rate_bps, "delay_ns": edge.link.delay_ns, "loss": edge.link.loss,
                "defaults": fallbacks.map(|(name, _)| name).collect::<Vec<_>>(),
            })
        });
        let ends = |arcs: &[usize]| -> Vec<_> {
            arcs.iter().map(|&arc| ids(&[network.tail(arc), network.head(arc)])).collect()
        };
        let bottleneck = self.weakest.as_ref().map(|(sink, cut)| {
            json!({
                "sink": id(*sink), "links": ends(&cut.arcs), "shared_links": ends(&self.shared),
                "uplinks": ids(&cut.uplinks), "downlinks": ids(&cut.downlinks),
            })
        });
        json!({
            "format": 1,
            "nodes": network.nodes.len(),
            "edges": network.edges.len(),
            "self_loops": self.self_loops(),
            "directed": self.directed_edges() > 0,
            "sources": ids(&network.sources),
            "sinks": ids(&network.sinks),
            "unit_min_cut": by_sink(|cut| cut.1),
            "min_cut_bps": by_sink(|cut| cut.2),
            "unreachable": ids(&self.unreachable()),
            "capacity_bps": self.weakest.as_ref().map_or(0, |(_, cut)| cut.value),
            "bottleneck": bottleneck,
            "planned_bps": self.plans.map(|[coded, routed]| json!({ "recode": coded, "routing": routed })),
            "links": links.collect::<Vec<_>>(),
        })
    }

    fn name(&self, node: usize) -> String {
        let node = &self.network.nodes[node];
        let label = node.label.as_ref().filter(|label| **label != node.id);
        label.map_or_else(|| node.id.clone(), |label| format!("{} ({label})", node.id))
    }

    fn link_name(&self, arc: usize) -> String {
        let network = self.network;
        let arrow = if network.edges[arc / 2].directed { "->" } else { "--" };
        format!("{} {arrow} {}", self.name(network.tail(arc)), self.name(network.head(arc)))
    }

    fn text(&self, most: usize) -> String {
        let network = self.network;
        let names =
            |nodes: &[usize]| list(nodes.iter().map(|&node| self.name(node)).collect(), most);
        let kind = match self.directed_edges() {
            0 => "undirected".to_owned(),
            all if all == network.edges.len() => "directed".to_owned(),
            some => format!("{some} of them directed"),
        };
        let loops = if self.self_loops() > 0 {
            format!("; self-loops: {}", self.self_loops())
        } else {
            String::new()
        };
        let mut lines = vec![
            ("Nodes", network.nodes.len().to_string()),
            ("Edges", format!("{}, {kind}{loops}", network.edges.len())),
            ("Sources", names(&network.sources)),
        ];
        if let Some((sink, cut)) = &self.weakest {
            let links = cut.arcs.iter().map(|&arc| self.link_name(arc));
            let uplinks =
                cut.uplinks.iter().map(|&node| format!("the uplink of {}", self.name(node)));
            let downlinks =
                cut.downlinks.iter().map(|&node| format!("the downlink of {}", self.name(node)));
            lines.push((
                "Capacity",
                format!("{}, the min-cut to {}", format_rate(cut.value), self.name(*sink)),
            ));
            lines.push(("Bottleneck", list(links.chain(uplinks).chain(downlinks).collect(), most)));
        }
        if !self.shared.is_empty() {
            let links = list(self.shared.iter().map(|&arc| self.link_name(arc)).collect(), most);
            lines.push(("Shared", format!("on a min-cut of every weakest sink: {links}")));
        }
        if let Some([coded, routed]) = self.plans.filter(|plans| plans[1] > 0) {
            let gain = coded as f64 / routed as f64;
            let (coded, routed) = (format_rate(coded), format_rate(routed));
            lines.push((
                "Planned",
                format!("{coded} with coding, {gain:.2} times routing's {routed}"),
            ));
        }
        if !self.unreachable().is_empty() {
            lines.push(("Unreachable", names(&self.unreachable())));
        }
        for (name, edges) in self.fallbacks() {
            let Some(&first) = edges.first() else { continue };
            let link = &network.edges[first].link;
            let value = match name {
                "rate" => format_rate(link.rate_bps),
                "delay" => format_duration(link.delay_ns),
                _ => link.loss.to_string(),
            };
            let links = if edges.len() + self.self_loops() == network.edges.len() {
                "every link".to_owned()
            } else {
                let links = edges.iter().map(|&edge| self.link_name(2 * edge));
                format!("{} of the links: {}", edges.len(), list(links.collect(), most / 2))
            };
            lines.push(("Default", format!("{name} = {value} on {links}")));
        }
        lines.extend(self.notes.iter().map(|note| ("Note", note.clone())));
        let mut text = labelled(lines) + "\n" + &self.sink_table(most);
        if most == usize::MAX {
            text = text + "\n" + &self.link_table();
        }
        text
    }

    /// The reachable sinks with the least min-cut come first.
    fn sink_table(&self, most: usize) -> String {
        let mut cuts = self.cuts.clone();
        cuts.sort_by_key(|cut| (cut.2 == 0, cut.2));
        let row = |&(sink, links, rate): &(usize, u64, u64)| {
            vec![self.name(sink), links.to_string(), format_rate(rate)]
        };
        let table =
            table(&["Sink", ">Disjoint paths", ">Min-cut"], cuts.iter().take(most).map(row));
        match cuts.len().saturating_sub(most) {
            0 => table,
            more => format!("{table}and {more} more; --all lists them\n"),
        }
    }

    fn link_table(&self) -> String {
        let rows = self.network.edges.iter().enumerate().map(|(index, edge)| {
            let Link { rate_bps, delay_ns, loss, .. } = edge.link;
            vec![
                self.link_name(2 * index),
                format_rate(rate_bps),
                format_duration(delay_ns),
                loss.to_string(),
            ]
        });
        table(&["Link", ">Rate", ">Delay", ">Loss"], rows)
    }
}

fn list(mut items: Vec<String>, most: usize) -> String {
    let more = items.len().saturating_sub(most);
    items.truncate(most);
    items.extend((more > 0).then(|| format!("and {more} more (--all lists them)")));
    items.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_survey_counts_as_the_file_does_and_names_what_is_cut_off() {
        let text =
            "digraph { s -> {a b} -> c -> d -> {t1 t2}; a -> t1; b -> t2; d -> d; lost -> s }";
        let graph = Graph::parse(text.as_bytes(), "butterfly.dot").unwrap();
        let [s, t1, t2, lost] = ["s", "t1", "t2", "lost"].map(|id| graph.find(id).unwrap());
        let network = Network::new(&graph, &Link::default(), false, &[s], &[t1, t2, lost]).unwrap();
        let survey = Survey::new(&graph, &network);
        let json = survey.json();
        assert_eq!([&json["nodes"], &json["edges"], &json["self_loops"]], [8, 11, 1]);
        assert_eq!(json["unit_min_cut"], json!({ "t1": 2, "t2": 2, "lost": 0 }));
        assert_eq!(json["capacity_bps"], 20_000_000);
        assert_eq!(json["bottleneck"]["shared_links"], json!([["s", "a"], ["s", "b"], ["c", "d"]]));
        assert!(survey.text(LISTED).contains("Unreachable  lost"));
        assert_eq!(plan(&network, 16), Ok([20_000_000, 15_000_000]));
    }
}
