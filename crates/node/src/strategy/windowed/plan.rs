//! The three ways of deciding where packets go.

use std::collections::VecDeque;
use std::sync::Arc;

use morpho_coding::Symbol;
use morpho_topology::{FlowPlan, Network, TreePlan};

use super::policy::{Flow, Gossip, OpenLoop, Policy, Timers, Tree};
use crate::SimDuration;
use crate::strategy::context::Context;
use crate::strategy::interface::Outline;

pub(super) trait Plan: Send + Sync {
    /// The most links that a packet's contents are expected to cross.
    fn depth(&self) -> usize;
    fn arc_depth(&self, arc: usize) -> usize;
    /// Packets per generation that an arc is expected to deliver.
    fn load(&self, arc: usize) -> f64;
    /// Whether a node can help a sink, named by its position.
    fn reaches(&self, node: usize, sink: usize) -> bool;
    fn policy(&self, context: &Context, timing: &Timers, generation: u32) -> Box<dyn Policy>;

    fn coefficient_bits(&self, _: &Outline) -> u32 {
        Symbol::BITS
    }

    fn slots(&self, outline: &Outline) -> usize {
        let redundancy = if outline.feedback { 1.0 } else { outline.redundancy };
        (outline.generation_size as f64 * redundancy).round() as usize
    }

    /// Whether its policy asks other inputs for what one fails to bring.
    fn repairs(&self) -> bool {
        false
    }

    /// Whether a node has any part in it.
    fn involves(&self, context: &Context) -> bool {
        let is_used = |arc: usize| self.load(arc).max(self.load(arc ^ 1)) > 0.0;
        context.is_sink() || context.links.ports.iter().any(|port| is_used(port.arc))
    }

    /// The time between a node's checks of its timers, given the least that is affordable.
    fn tick(&self, least: SimDuration, _hop: SimDuration) -> SimDuration {
        least
    }

    /// An arc's share of a downlink whose inputs have this load together.
    fn share(&self, arc: usize, load: f64) -> f64 {
        if self.load(arc) > 0.0 { self.load(arc) / load } else { 1.0 }
    }
}

pub(super) struct Flows(pub(super) Arc<FlowPlan>);
pub(super) struct Trees(pub(super) TreePlan);

macro_rules! ask_the_plan {
    () => {
        fn depth(&self) -> usize {
            self.0.depth()
        }

        fn arc_depth(&self, arc: usize) -> usize {
            self.0.arc_depth(arc)
        }

        fn load(&self, arc: usize) -> f64 {
            self.0.load(arc)
        }

        fn reaches(&self, node: usize, sink: usize) -> bool {
            self.0.reaches(node, sink)
        }
    };
}

impl Plan for Flows {
    ask_the_plan!();

    fn policy(&self, context: &Context, timing: &Timers, generation: u32) -> Box<dyn Policy> {
        let Context { description, links, .. } = context;
        match description.feedback {
            true => Box::new(Flow::new(self.0.clone(), &links.ports, generation)),
            false => {
                Box::new(OpenLoop::new(description, timing, &self.0, &links.ports, generation))
            }
        }
    }

    fn coefficient_bits(&self, outline: &Outline) -> u32 {
        outline.factors.grown(0, outline.generation_size, self.depth().max(1))
    }

    fn repairs(&self) -> bool {
        true
    }
}

impl Plan for Trees {
    ask_the_plan!();

    fn policy(&self, context: &Context, _: &Timers, generation: u32) -> Box<dyn Policy> {
        let slots = context.description.codec.slots().unwrap_or(1);
        Box::new(Tree::new(&self.0, slots, &context.links.ports, generation))
    }
}

/// All that gossip knows of the network.
pub(super) struct Mesh {
    fanout: usize,
    depth: usize,
    loads: Vec<f64>,
}

impl Plan for Mesh {
    fn depth(&self) -> usize {
        self.depth
    }

    fn arc_depth(&self, _: usize) -> usize {
        self.depth
    }

    fn load(&self, arc: usize) -> f64 {
        self.loads[arc]
    }

    fn reaches(&self, _: usize, _: usize) -> bool {
        true
    }

    fn policy(&self, _: &Context, _: &Timers, _: u32) -> Box<dyn Policy> {
        Box::new(Gossip::new(self.fanout))
    }

    fn slots(&self, outline: &Outline) -> usize {
        outline.generation_size.saturating_mul(self.fanout)
    }

    fn involves(&self, _: &Context) -> bool {
        true
    }

    fn tick(&self, _: SimDuration, hop: SimDuration) -> SimDuration {
        hop / 2
    }

    fn share(&self, _: usize, _: f64) -> f64 {
        1.0
    }
}

impl Mesh {
    pub(super) fn new(network: &Network, generation_size: usize, fanout: usize) -> Self {
        let mut outputs = vec![Vec::new(); network.nodes.len()];
        for arc in network.data_arcs().filter(|&arc| network.link(arc).loss < 1.0) {
            outputs[network.tail(arc)].push(arc);
        }
        let mut loads = vec![0.0; network.arc_count()];
        let mut depth = 0;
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
        }
        Self { fanout, depth, loads }
    }
}
