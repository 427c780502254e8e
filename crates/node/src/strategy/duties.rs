//! One node's part in one generation of a plan: packets go on as they come, and merges once their
//! inputs are in.

use std::collections::VecDeque;
use std::mem::take;

use super::context::Context;
use super::plan::Plan;
use super::redundancy::with_redundancy;
use crate::pick::{Class, Merge, Name, Order, Pick};

/// The ports that a plan uses.
#[derive(Default)]
pub(super) struct Ports {
    pub(super) inputs: Vec<usize>,
    pub(super) outputs: Vec<usize>,
}

impl Ports {
    pub(super) fn new(context: &Context, plan: &Plan) -> Self {
        let ports = &context.links.ports;
        let used = |side| (0..ports.len()).filter(|&at| plan.uses(ports[at].arc ^ side)).collect();
        Self { inputs: used(1), outputs: used(0) }
    }
}

#[derive(Default)]
pub(super) struct Duties {
    /// The packets that have not come, and those that have not been ordered, each with its port.
    pub(super) missing: VecDeque<(usize, Name)>,
    owed: VecDeque<(usize, Name)>,
    /// Whether a packet may be owed more than once.
    has_copies: bool,
    merges: Vec<Merge>,
    resent: usize,
}

impl Duties {
    /// Once they are done, blank duties in the room of their lists, which is still in the CPU's cache.
    pub(super) fn vacate(&mut self) -> Self {
        Self { missing: take(&mut self.missing), owed: take(&mut self.owed), ..Self::default() }
    }

    /// Fills in blank duties.
    pub(super) fn begin(
        self,
        context: &mut Context,
        plan: &Plan,
        ports: &Ports,
        generation: u32,
    ) -> Self {
        let (mut duties, phase) = (self, plan.phase(&context.description, generation));
        let size = context.description.generation_size();
        duties.missing.reserve_exact(size * ports.inputs.len().min(1));
        duties.owed.reserve_exact(size * ports.outputs.len().min(1));
        for &port in &ports.outputs {
            duties.owed.extend(phase.on(context.links.ports[port].arc).map(|hop| (port, hop.name)));
        }
        let names = duties.owed.iter().fold(0u128, |seen, owed| seen | 1 << (owed.1 % 128));
        duties.has_copies = names.count_ones() as usize != duties.owed.len();
        duties.review(context, plan, ports, generation);
        duties
    }

    /// Works out what is still to come, from what is held.
    pub(super) fn review(
        &mut self,
        context: &mut Context,
        plan: &Plan,
        ports: &Ports,
        generation: u32,
    ) {
        let phase = plan.phase(&context.description, generation);
        self.missing.clear();
        for &port in &ports.inputs {
            let hops = phase.on(context.links.ports[port].arc ^ 1);
            self.missing.extend(hops.map(|hop| (port, hop.name)));
        }
        if self.missing.is_empty() && self.owed.is_empty() {
            return;
        }
        context.open(generation);
        context.expect(generation, self.missing.iter().map(|input| input.1));
        self.merges = phase.merges_at(context.node).cloned().collect();
        let Some(buffer) = context.buffer(generation).filter(|held| !held.held.is_empty()) else {
            return;
        };
        self.missing.retain(|&(_, name)| !buffer.holds(name));
        self.merges.retain(|merge| !buffer.holds(merge.name));
        let is_held = |context: &Context, name| context.has(generation, name);
        self.pay(context, generation, is_held);
        self.merge(context, generation, is_held);
    }

    /// Takes a packet that the node has gained, and says whether the plan brings it.
    #[inline(always)]
    pub(super) fn gained(&mut self, context: &mut Context, generation: u32, name: Name) -> bool {
        // Packets mostly come in the order in which they are listed.
        let first = self.owed.pop_front_if(|owed| owed.1 == name);
        if let Some((port, _)) = first {
            send(context, generation, port, name);
        }
        if (first.is_none() || self.has_copies) && self.owed.iter().any(|owed| owed.1 == name) {
            self.pay(context, generation, |_, other| other == name);
        }
        if !self.merges.is_empty() {
            self.merge(context, generation, |_, other| other == name);
        }
        let is_it = |input: &(usize, Name)| input.1 == name;
        self.missing.pop_front_if(|input| is_it(input)).is_some()
            || self.missing.iter().position(is_it).and_then(|at| self.missing.remove(at)).is_some()
    }

    fn pay(
        &mut self,
        context: &mut Context,
        generation: u32,
        is_new: impl Fn(&Context, Name) -> bool,
    ) {
        self.owed.retain(|&(port, name)| {
            let is_ready = is_new(context, name);
            if is_ready {
                send(context, generation, port, name);
            }
            !is_ready
        });
    }

    fn merge(
        &mut self,
        context: &mut Context,
        generation: u32,
        is_new: impl Fn(&Context, Name) -> bool,
    ) {
        let mut at = 0;
        while let Some(Merge { inputs, .. }) = self.merges.get(at) {
            if inputs.iter().any(|&name| is_new(context, name))
                && inputs.iter().all(|&name| context.has(generation, name))
            {
                context.merge(generation, self.merges.remove(at));
            } else {
                at += 1;
            }
        }
    }

    /// Sends a planned packet once more, when it is held.
    pub(super) fn resend(
        &mut self,
        context: &mut Context,
        generation: u32,
        port: usize,
        name: Name,
    ) {
        self.resent += 1;
        if context.has(generation, name) {
            // A peer that refuses everything must not keep the uplink for its old generations.
            let is_greedy = self.resent > 4 * context.description.generation_size();
            let class = if is_greedy { Class::Routed } else { Class::Pushed };
            context.order(generation, Order { port, pick: Pick::Held(name), class });
        } else if !self.owed.contains(&(port, name)) {
            self.owed.push_back((port, name));
            self.has_copies = true;
        }
    }

    #[inline]
    pub(super) fn are_done(&self) -> bool {
        self.missing.is_empty() && self.owed.is_empty()
    }
}

#[inline]
fn send(context: &mut Context, generation: u32, port: usize, name: Name) {
    for _ in 0..copies(context, generation, name) {
        context.push_held(generation, port, name);
    }
}

/// Without feedback, routing has nothing to add but copies.
#[inline]
fn copies(context: &Context, generation: u32, name: Name) -> u32 {
    let description = &context.description;
    if description.feedback || !description.codec.copies_only() {
        return 1;
    }
    let turn = u64::from(generation) * description.generation_size() as u64 + name;
    with_redundancy(1.0, description.redundancy, turn)
}
