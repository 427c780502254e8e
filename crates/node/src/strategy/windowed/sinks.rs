//! Under a plan, a node works for the sinks behind it.

use std::ops::Range;

use super::feedback::Consumers;
use super::state::State;
use crate::SimDuration;
use crate::strategy::context::Context;

#[derive(Default)]
pub(super) struct Sinks {
    /// How many generations the node last gave up on at once; 0 while the plan works.
    rescued: u32,
}

impl Consumers for Sinks {
    fn list(&self, state: &State, context: &Context) -> (Vec<bool>, Range<usize>) {
        let sinks = 0..context.description.network.sinks.len();
        let opened_for = if state.plan.involves(context) { sinks.clone() } else { 0..0 };
        (sinks.map(|sink| state.plan.reaches(context.node, sink)).collect(), opened_for)
    }

    /// A sink that stands still asks everyone for its oldest generation, and for twice as many each
    /// time that it stops again before the plan has delivered one.
    fn tick(&mut self, state: &mut State, context: &mut Context, elapsed: SimDuration) -> bool {
        let (timing, (floor, finished_at)) = (state.timing, state.finished);
        let mut patience = timing.round_trip(timing.depth);
        if state.plan.repairs() {
            time_silent_links(state, context, elapsed);
            patience = patience * 2;
        }
        let Some(oldest) = state.generations.get(&floor).filter(|_| context.is_sink()) else {
            return true;
        };
        let patience = if self.rescued == 0 { patience } else { timing.skew(timing.depth) };
        if !oldest.gave_up && context.now - oldest.last_gain.max(finished_at) > patience {
            self.rescued = (2 * self.rescued).clamp(1, timing.window);
            (floor..floor + self.rescued).for_each(|generation| state.give_up(context, generation));
        }
        true
    }

    fn update_own_floor(&self, state: &mut State, context: &mut Context) {
        let floor = state.finished.0;
        if let Some(sink) = context.description.sink_position(context.node)
            && floor > state.window.floor(sink)
        {
            state.move_floor(context, sink, floor);
        }
    }

    fn learn_floors(
        &self,
        state: &mut State,
        context: &mut Context,
        port: usize,
        floors: &[(u32, u32)],
    ) {
        for &(sink, floor) in floors {
            let sink = sink as usize;
            // A neighbour speaks only for sinks behind it, and nobody for this node itself.
            if sink < state.window.len()
                && floor > state.window.floor(sink)
                && state.plan.reaches(context.links.ports[port].peer, sink)
                && context.description.sink_position(context.node) != Some(sink)
            {
                state.move_floor(context, sink, floor);
            }
        }
    }

    /// As many floors as fill about half a report; the others have their turn in the next.
    fn floors(&self, state: &mut State, context: &Context, port: usize) -> (Vec<(u32, u32)>, u32) {
        let (window, first) = (&state.window, state.peers[port].next_floor);
        let known = (first..first + window.len())
            .map(|sink| sink % window.len())
            .filter(|&sink| window.floor(sink) > 0 && state.plan.reaches(context.node, sink))
            .take((context.description.layout.room() / 8).max(1));
        let floors: Vec<_> = known.map(|sink| (sink as u32, window.floor(sink))).collect();
        state.peers[port].next_floor = floors.last().map_or(0, |&(sink, _)| sink as usize + 1);
        (floors, window.lowest_floor())
    }

    fn is_in_use(&self, state: &State, context: &Context, port: usize) -> bool {
        let link = &context.links.ports[port];
        state.plan.load(link.arc ^ 1) > 0.0
            || link.heard_at.is_some_and(|at| context.now - at < state.timing.hop)
            || state.generations.values().any(|own| own.lanes[port].input.wanted)
    }

    fn delivered(&mut self) {
        self.rescued = 0;
    }
}

fn time_silent_links(state: &mut State, context: &mut Context, elapsed: SimDuration) {
    // Generations that no input has reached yet are not late.
    let awaited =
        state.generations.iter().find(|(_, own)| own.lanes.iter().any(|lane| lane.input.wanted));
    let Some(last) = awaited.map(|(&first, _)| first.max(context.store.frontier)) else { return };
    for port in 0..state.peers.len() {
        let is_awaited =
            state.generations.range(..=last).any(|(_, own)| own.lanes[port].input.wanted);
        if is_awaited && context.verifier.health[port].waiting == 0 {
            state.judge(context, port, |peer| peer.silence += elapsed);
        }
    }
}
