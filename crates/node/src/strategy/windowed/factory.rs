//! Chooses a plan, and what moves the window.

use std::sync::Arc;

use morpho_topology::{FlowPlan, TreePlan};

use super::forwarder::Windowed;
use super::neighbours::Neighbours;
use super::plan::{Flows, Mesh, Plan, Trees};
use super::policy::Timers;
use super::schedule::Schedule;
use super::sinks::Sinks;
use crate::strategy::interface::{Forwarder, ForwarderFactory, Outline};
use crate::{Description, Refusal, SimDuration, Subject};

type Build = fn(Arc<dyn Plan>, Timers) -> Box<dyn Forwarder>;

struct Factory {
    plan: Arc<dyn Plan>,
    timing: Timers,
    build: Build,
}

fn factory(
    outline: &Outline,
    plan: Arc<dyn Plan>,
    with_feedback: Build,
) -> Box<dyn ForwarderFactory> {
    let scheduled: Build = |plan, timing| Box::new(Windowed::new(plan, timing, Schedule));
    let build = if outline.feedback { with_feedback } else { scheduled };
    Box::new(Factory { plan, timing: Timers::default(), build })
}

pub(in crate::strategy) fn planned(
    outline: &Outline,
) -> Result<Box<dyn ForwarderFactory>, Refusal> {
    let Outline { network, generation_size, sessions, .. } = *outline;
    let plan = match outline.recodes {
        true => FlowPlan::new(network, generation_size, sessions)
            .map(|plan| Arc::new(Flows(Arc::new(plan))) as Arc<dyn Plan>),
        false => TreePlan::new(network, generation_size, sessions)
            .map(|plan| Arc::new(Trees(plan)) as Arc<dyn Plan>),
    };
    let plan = plan.map_err(|error| Refusal::new(Subject::Strategy, error.cause, error.fix))?;
    Ok(factory(outline, plan, |plan, timing| {
        Box::new(Windowed::new(plan, timing, Sinks::default()))
    }))
}

pub(in crate::strategy) fn gossip(outline: &Outline) -> Result<Box<dyn ForwarderFactory>, Refusal> {
    let mesh = Mesh::new(outline.network, outline.generation_size, outline.fanout);
    Ok(factory(outline, Arc::new(mesh), |plan, timing| {
        Box::new(Windowed::new(plan, timing, Neighbours))
    }))
}

impl ForwarderFactory for Factory {
    fn build(&self, _node: usize) -> Box<dyn Forwarder> {
        (self.build)(self.plan.clone(), self.timing)
    }

    fn prepare(&mut self, description: &Description) {
        self.timing = Timers::new(description, &*self.plan);
    }

    fn coefficient_bits(&self, outline: &Outline) -> u32 {
        self.plan.coefficient_bits(outline)
    }

    fn slots(&self, outline: &Outline) -> usize {
        self.plan.slots(outline)
    }

    fn most_hops(&self, _: &Outline) -> usize {
        // Repairs and gossip stray from the shortest paths.
        2 * self.plan.depth().max(1) + 2
    }

    fn stall_time(&self, _: &Description) -> SimDuration {
        self.timing.stall()
    }
}
