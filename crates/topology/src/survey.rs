//! A network at a glance: each sink's min-cut, the bottleneck, and what plans make of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::{Bottleneck, Capacity, Cuts, Error, FlowPlan, Graph, Network, Session, TreePlan};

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
    /// The reachable sink with the least min-cut, and that cut.
    pub weakest: Option<(usize, Bottleneck)>,
    /// If several sinks are the weakest, the arcs that hold back every one of them.
    pub shared: Vec<usize>,
    /// After [`Self::plan`], the planned bits per second of coding and of routing.
    pub planned_bps: Option<(u64, u64)>,
    /// What the graph's reader had to guess, and what the survey leaves out.
    pub notes: Vec<String>,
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
            .map(|sink| SinkCut { sink, links: units.min_cut(sink), rate_bps: rates.min_cut(sink) })
            .collect();
        let capacity = weakest.as_ref().map(|(_, cut)| cut.value);
        let tied: Vec<_> = cuts.iter().filter(|cut| Some(cut.rate_bps) == capacity).collect();
        let mut shared =
            if tied.len() > 1 { rates.critical_arcs(tied[0].sink) } else { Vec::new() };
        for cut in tied.iter().skip(1) {
            if !shared.is_empty() {
                let critical = rates.critical_arcs(cut.sink);
                shared.retain(|arc| critical.binary_search(arc).is_ok());
            }
        }
        Self { network, cuts, weakest, shared, planned_bps: None, notes }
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

    /// The listed sinks to which no path leads.
    pub fn unreachable(&self) -> Vec<usize> {
        self.cuts.iter().filter(|cut| cut.rate_bps == 0).map(|cut| cut.sink).collect()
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
