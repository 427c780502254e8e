use std::path::{Path, PathBuf};

use morpho_experiment::{Error, Registry, ScenarioFile, files};
use morpho_report::graph::Drawing;
use morpho_topology::{Format, Graph, Link, Network, Survey};

use crate::terminal;

/// The generation size for `--plan` on a graph file, as in the default scenario.
const GENERATION_SIZE: usize = 16;

/// Show a network's size, min-cuts and bottleneck, or draw it
#[derive(clap::Args)]
pub(crate) struct Topology {
    /// A GraphML, GML, DOT, node-link JSON, edge list, CSV or other graph file, or a .toml scenario
    file: PathBuf,
    #[arg(long, value_name = "NAME", value_parser = Format::named, help = format_help())]
    format: Option<Format>,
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

fn format_help() -> String {
    let names = Vec::from_iter(Format::all().iter().map(|format| format.name()));
    format!("The graph's format, where its content leaves a doubt: {}", names.join(", "))
}

impl Topology {
    pub(super) fn execute(self, registry: &Registry) -> Result<(), Error> {
        let (graph, network, generation_size) = self.load(registry)?;
        self.svg.iter().try_for_each(|svg| self.check_output(svg))?;
        if network.is_complete() && self.svg.is_some() {
            return Err(Error::bad_input(
                "a drawing would show nothing, as all pairs of nodes are joined; leave out --svg, or give `peers` a number",
            ));
        }
        let mut survey = Survey::new(&graph, &network);
        if self.plan {
            survey.plan(generation_size).map_err(Error::bad_input)?;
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
            terminal::notes(&survey.notes);
            return terminal::answer_json(&survey.to_json());
        }
        terminal::answer(&morpho_report::terminal::survey(&survey, self.all))?;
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

    fn load(&self, registry: &Registry) -> Result<(Graph, Network, usize), Error> {
        if !self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            let graph = Graph::read_as(&self.file, self.format).map_err(Error::bad_input)?;
            let network = self.resolve(&graph, graph.default_sources(), None)?;
            return Ok((graph, network, GENERATION_SIZE));
        }
        let mut file = ScenarioFile::load(&self.file)?;
        if let Some(format) = self.format {
            file.set(&format!("topology.format={}", format.name()))?;
        }
        let (graph, mut network) = file.network_with(registry)?;
        let chosen = self.resolve(&graph, network.sources, Some(network.sinks))?;
        (network.sources, network.sinks) = (chosen.sources, chosen.sinks);
        Ok((graph, network, file.scenario_with(registry)?.coding.generation_size as usize))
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
