//! One face for the three ways of deciding where packets go.

use std::collections::VecDeque;

use morpho_topology::{FlowPlan, Network, Session, TreePlan};

use crate::{Mode, Settings, Strategy};

pub(crate) enum Plan {
    Flow(FlowPlan),
    Tree(TreePlan),
    Gossip(Mesh),
}

/// All that gossip knows of the network.
pub(crate) struct Mesh {
    pub(crate) fanout: usize,
    depth: usize,
    unreachable: Vec<usize>,
    loads: Vec<f64>,
}

impl Plan {
    pub(super) fn new(
        network: &Network,
        settings: &Settings,
        sessions: &[Session],
    ) -> Result<Self, morpho_topology::Error> {
        let size = settings.generation_size;
        Ok(match (settings.strategy, settings.mode) {
            (Strategy::Gossip(fanout), _) => Self::Gossip(Mesh::new(network, size, fanout)),
            (_, Mode::Recode) => Self::Flow(FlowPlan::new(network, size, sessions)?),
            _ => Self::Tree(TreePlan::new(network, size, sessions)?),
        })
    }

    /// The most links that a packet's contents are expected to cross.
    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Flow(plan) => plan.depth(),
            Self::Tree(plan) => plan.depth(),
            Self::Gossip(mesh) => mesh.depth,
        }
        .max(1)
    }

    pub(crate) fn arc_depth(&self, arc: usize) -> usize {
        match self {
            Self::Flow(plan) => plan.arc_depth(arc),
            Self::Tree(plan) => plan.arc_depth(arc),
            Self::Gossip(mesh) => mesh.depth,
        }
    }

    /// Packets per generation that an arc is expected to deliver.
    pub(crate) fn load(&self, arc: usize) -> f64 {
        match self {
            Self::Flow(plan) => plan.load(arc),
            Self::Tree(plan) => plan.load(arc),
            Self::Gossip(mesh) => mesh.loads[arc],
        }
    }

    /// Whether a node can help a sink, named by its position.
    pub(crate) fn reaches(&self, node: usize, sink: usize) -> bool {
        match self {
            Self::Flow(plan) => plan.reaches(node, sink),
            Self::Tree(plan) => plan.reaches(node, sink),
            Self::Gossip(_) => true,
        }
    }

    /// Positions of the sinks that some source cannot reach, in order.
    pub(crate) fn unreachable(&self) -> &[usize] {
        match self {
            Self::Flow(plan) => plan.unreachable(),
            Self::Tree(plan) => plan.unreachable(),
            Self::Gossip(mesh) => &mesh.unreachable,
        }
    }
}

impl Mesh {
    fn new(network: &Network, generation_size: usize, fanout: usize) -> Self {
        let mut outputs = vec![Vec::new(); network.nodes.len()];
        for arc in network.data_arcs().filter(|&arc| network.link(arc).loss < 1.0) {
            outputs[network.tail(arc)].push(arc);
        }
        let mut loads = vec![0.0; network.arc_count()];
        let (mut depth, mut cut_off) = (0, vec![false; network.nodes.len()]);
        for &source in &network.sources {
            let mut reached = vec![false; network.nodes.len()];
            reached[source] = true;
            let mut queue = VecDeque::from([(source, 0)]);
            while let Some((node, distance)) = queue.pop_front() {
                depth = depth.max(distance);
                for &arc in &outputs[node] {
                    let chance = (fanout as f64 / outputs[node].len() as f64).min(1.0);
                    loads[arc] = generation_size as f64 * chance;
                    if !std::mem::replace(&mut reached[network.head(arc)], true) {
                        queue.push_back((network.head(arc), distance + 1));
                    }
                }
            }
            cut_off.iter_mut().zip(reached).for_each(|(cut_off, reached)| *cut_off |= !reached);
        }
        let unreachable = (0..network.sinks.len()).filter(|&at| cut_off[network.sinks[at]]);
        Self { fanout, depth, unreachable: unreachable.collect(), loads }
    }
}
