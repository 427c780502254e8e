//! A network at a glance: each sink's min-cut, the bottleneck, and what plans make of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::units::format_rate;
use crate::{
    Bottleneck, Capacity, Cuts, Error, FlowPlan, Graph, Multicast, Network, Session, TreePlan,
};

/// Sinks x (nodes + edges), past which only the weakest sink's min-cut is worked out.
const MOST_CUT_WORK: usize = 100_000_000;

/// What `morpho topology` reports of a network.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey<'a> {
    /// The network.
    pub network: &'a Network,
    /// Each sink's min-cut or, in a very large network, only the weakest sink's.
    pub cuts: Vec<SinkCut>,
    /// Of the sinks that every source reaches, the one with the least min-cut, and that cut.
    pub weakest: Option<(usize, Bottleneck)>,
    /// If several sinks are the weakest, the arcs that hold back every one of them.
    pub shared: Vec<usize>,
    /// After [`Self::plan`], the planned bits per second of coding and of routing.
    pub planned_bps: Option<(u64, u64)>,
    /// What the graph's reader had to guess, and what the survey leaves out.
    pub notes: Vec<String>,
    /// By node, whether every source has a path to it.
    reached: Vec<bool>,
}

/// The min-cut from the sources to one sink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SinkCut {
    /// The sink's node.
    pub sink: usize,
    /// In links, which is the number of link-disjoint paths.
    pub links: u64,
    /// In bits per second.
    pub rate_bps: u64,
}

impl<'a> Survey<'a> {
    /// Works out the cuts of `network`, which was made from `graph`.
    pub fn new(graph: &Graph, network: &'a Network) -> Self {
        let mut notes = graph.notes.clone();
        let (mut units, mut rates) =
            (Cuts::new(network, Capacity::Unit), Cuts::new(network, Capacity::Rate));
        let reached = network.reached_by_all_sources();
        let served = Vec::from_iter(network.sinks.iter().copied().filter(|&sink| reached[sink]));
        let weakest = rates.weakest(&served).map(|(sink, _)| (sink, rates.bottleneck(sink)));
        if network.sources.len() > 1 {
            let capacity = weakest.as_ref().map_or(0, |(_, cut)| cut.value);
            notes.extend(notes_on_sources(network, served, capacity));
        }
        let mut sinks = network.sinks.clone();
        if sinks.len() * (network.nodes.len() + network.edges.len()) > MOST_CUT_WORK {
            sinks = weakest.iter().map(|(sink, _)| *sink).collect();
            notes.push(
                "with so many sinks, only the weakest is listed; name others with --sink".into(),
            );
        }
        let cuts: Vec<_> = sinks
            .into_iter()
            .map(|sink| SinkCut { sink, links: units.min_cut(sink), rate_bps: rates.min_cut(sink) })
            .collect();
        let capacity = weakest.as_ref().map(|(_, cut)| cut.value);
        let is_tied = |cut: &&SinkCut| reached[cut.sink] && Some(cut.rate_bps) == capacity;
        let tied: Vec<_> = cuts.iter().filter(is_tied).collect();
        let mut shared =
            if tied.len() > 1 { rates.critical_arcs(tied[0].sink) } else { Vec::new() };
        for cut in tied.iter().skip(1) {
            if !shared.is_empty() {
                let critical = rates.critical_arcs(cut.sink);
                shared.retain(|arc| critical.binary_search(arc).is_ok());
            }
        }
        Self { network, cuts, weakest, shared, planned_bps: None, notes, reached }
    }

    /// Plans generations of `size` packets with coding and without, with a session for each source.
    pub fn plan(&mut self, size: usize) -> Result<(), Error> {
        let network = self.network;
        let sessions: Vec<Session> =
            network.sources.iter().map(|&source| vec![(source, size)]).collect();
        let coded = FlowPlan::new(network, size, &sessions)?.rate_bps();
        self.planned_bps = Some((coded, TreePlan::new(network, size, &sessions)?.rate_bps()));
        Ok(())
    }

    /// How many edges there are, stored or not.
    pub fn edge_count(&self) -> usize {
        let nodes = self.network.nodes.len();
        if self.network.is_complete() { nodes * (nodes - 1) / 2 } else { self.network.edges.len() }
    }

    /// The regions of an overlay with their numbers of nodes, the largest first.
    pub fn regions(&self) -> Vec<(&'a str, usize)> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for region in self.network.nodes.iter().filter_map(|node| node.region.as_deref()) {
            *counts.entry(region).or_default() += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts
    }

    /// How many edges end where they start.
    pub fn self_loops(&self) -> usize {
        self.network.edges.iter().filter(|edge| edge.from == edge.to).count()
    }

    /// How many edges carry data one way only.
    pub fn directed_edges(&self) -> usize {
        self.network.edges.iter().filter(|edge| edge.directed).count()
    }

    /// The listed sinks to which some source has no path.
    pub fn unreachable(&self) -> Vec<usize> {
        self.cuts.iter().map(|cut| cut.sink).filter(|&sink| !self.reached[sink]).collect()
    }

    /// For `rate`, `delay` and `loss`, the edges that take the default.
    pub fn fallbacks(&self) -> [(&'static str, &'a [usize]); 3] {
        let fallbacks = &self.network.fallbacks;
        [("rate", &fallbacks.rate), ("delay", &fallbacks.delay), ("loss", &fallbacks.loss)]
    }

    /// What `morpho topology --json` prints.
    pub fn to_json(&self) -> Value {
        let network = self.network;
        let id = |node: usize| &network.nodes[node].id;
        let ids = |nodes: &[usize]| json!(nodes.iter().map(|&node| id(node)).collect::<Vec<_>>());
        let by_sink = |value: fn(&SinkCut) -> u64| -> Map<_, _> {
            self.cuts.iter().map(|cut| (id(cut.sink).clone(), value(cut).into())).collect()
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
        let regions = network
            .nodes
            .iter()
            .filter_map(|node| Some((node.id.clone(), node.region.clone()?.into())));
        json!({
            "format": 1,
            "nodes": network.nodes.len(),
            "edges": self.edge_count(),
            "complete": network.is_complete(),
            "regions": Map::from_iter(regions),
            "self_loops": self.self_loops(),
            "directed": self.directed_edges() > 0,
            "sources": ids(&network.sources),
            "sinks": ids(&network.sinks),
            "unit_min_cut": by_sink(|cut| cut.links),
            "min_cut_bps": by_sink(|cut| cut.rate_bps),
            "unreachable": ids(&self.unreachable()),
            "capacity_bps": self.weakest.as_ref().map_or(0, |(_, cut)| cut.value),
            "bottleneck": bottleneck,
            "planned_bps": self.planned_bps.map(|(coded, routed)| json!({ "recode": coded, "routing": routed })),
            "links": links.collect::<Vec<_>>(),
        })
    }
}

/// What the min-cuts, which take the sources as one, do not show of a transfer from several.
fn notes_on_sources(network: &Network, served: Vec<usize>, capacity_bps: u64) -> Vec<String> {
    let mut notes = Vec::new();
    if served.len() < network.sinks.len() {
        notes.push(format!(
            "a sink needs every source's file, so the {} that some source cannot reach count as \
             unreachable, as in a run; to choose the sources, give --source",
            network.sinks.len() - served.len()
        ));
    }
    let work = network.sources.len() * (network.nodes.len() + network.edges.len());
    if !served.is_empty() && !network.is_complete() && work <= MOST_CUT_WORK {
        let mut multicast = Multicast::new(network);
        multicast.sinks = served;
        multicast.delivered.fill(1.0);
        let bound = libm::round(multicast.cut_bound()) as u64;
        if bound < capacity_bps {
            notes.push(format!(
                "the sources send files of equal length, so the worst placed hold a run to {}",
                format_rate(bound)
            ));
        }
    }
    notes
}
