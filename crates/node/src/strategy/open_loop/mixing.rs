//! Recoding at every hop, which lossy links need when nothing is sent again. Each link sends its
//! quota once its inputs are in or overdue.

use std::sync::Arc;

use morpho_topology::FlowPlan;

use super::relay::{Relay, Relays};
use crate::pick::{Class, Order, Pick};
use crate::strategy::context::Context;
use crate::strategy::interface::Gain;
use crate::strategy::redundancy::with_redundancy;
use crate::{SimDuration, SimTime};

pub(super) struct Quotas {
    pub(super) flows: FlowPlan,
    /// By real arc: the plan's name for it, and how long after a generation's start it sends at
    /// the latest.
    pub(super) arcs: Vec<Option<(usize, SimDuration)>>,
    pub(super) generation_time: SimDuration,
}

struct Mixing {
    /// By port, the packets that are still to come.
    awaited: Vec<u32>,
    /// Outputs that have not sent yet.
    outputs: Vec<Output>,
}

struct Output {
    port: usize,
    packets: u32,
    /// The inputs that bring flow for its sinks.
    feeders: Vec<usize>,
    deadline: SimTime,
}

impl Quotas {
    pub(super) fn relays(self) -> Relays {
        Arc::new(move |context, generation| Box::new(self.mixing(context, generation)))
    }

    fn mixing(&self, context: &Context, generation: u32) -> Mixing {
        let (description, ports) = (&context.description, &context.links.ports);
        let wants = |arc: usize| {
            self.arcs[arc].into_iter().flat_map(|(arc, _)| self.flows.wants(arc, generation))
        };
        let share = description.live(generation) as f64 / description.live(0) as f64;
        let packets = |arc: usize| {
            let quota = wants(arc).map(|(_, packets)| packets).max().unwrap_or(0);
            with_redundancy(
                (quota as f64 * share).ceil(),
                description.redundancy,
                generation.into(),
            )
        };
        let start = SimTime::ZERO + self.generation_time * generation as usize;
        let output = |port: usize| {
            let (arc, latest) = (ports[port].arc, self.arcs[ports[port].arc]?.1);
            let served: Vec<usize> = wants(arc).map(|(sink, _)| sink).collect();
            let feeds = |&input: &usize| {
                wants(ports[input].arc ^ 1).any(|(sink, _)| served.binary_search(&sink).is_ok())
            };
            let feeders = (0..ports.len()).filter(feeds).collect();
            Some(Output { port, packets: packets(arc), feeders, deadline: start + latest })
        };
        Mixing {
            awaited: ports.iter().map(|port| packets(port.arc ^ 1)).collect(),
            outputs: (0..ports.len())
                .filter_map(output)
                .filter(|output| output.packets > 0)
                .collect(),
        }
    }
}

impl Relay for Mixing {
    fn gained(&mut self, _: &mut Context, gain: Gain) {
        gain.from.into_iter().for_each(|port| self.dropped(port));
    }

    fn dropped(&mut self, port: usize) {
        self.awaited[port] = self.awaited[port].saturating_sub(1);
    }

    fn refresh(&mut self, context: &mut Context, generation: u32) -> SimTime {
        let Some(state) = context.store.generations.get(&generation) else { return SimTime::NEVER };
        let is_full = state.buffer.is_full();
        let is_settled = state.buffer.gained() > 0 && state.signing == crate::store::Stage::Done;
        let is_checked = context.verifier.waiting(generation).is_empty()
            && !context.verifier.is_checking(generation);
        self.outputs.retain(|&Output { port, packets, ref feeders, deadline }| {
            let is_overdue = context.now >= deadline && is_checked;
            let is_ready = is_full
                || is_settled
                    && (is_overdue || feeders.iter().all(|&input| self.awaited[input] == 0));
            for _ in 0..if is_ready { packets } else { 0 } {
                context.order(generation, Order { port, pick: Pick::Any, class: Class::Pushed });
            }
            !is_ready
        });
        let deadlines = self.outputs.iter().map(|output| output.deadline);
        deadlines.filter(|&deadline| deadline > context.now).min().unwrap_or(SimTime::NEVER)
    }

    fn awaited(&self) -> usize {
        self.awaited.iter().map(|&packets| packets as usize).sum()
    }
}
