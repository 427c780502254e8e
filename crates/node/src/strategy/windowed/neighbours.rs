//! Under gossip, a node works for its neighbours and for itself, the last consumer.

use std::ops::Range;

use super::feedback::Consumers;
use super::state::State;
use crate::SimDuration;
use crate::strategy::context::Context;

pub(super) struct Neighbours;

impl Consumers for Neighbours {
    const ANNOUNCES: bool = true;

    fn list(&self, _: &State, context: &Context) -> (Vec<bool>, Range<usize>) {
        let ports = &context.links.ports;
        (
            ports.iter().map(|port| port.sends_data).chain([true]).collect(),
            ports.len()..ports.len() + 1,
        )
    }

    /// Pulls what gossip has missed.
    fn tick(&mut self, state: &mut State, context: &mut Context, _: SimDuration) -> bool {
        let (timing, (floor, finished_at), now) = (state.timing, state.finished, context.now);
        let (frontier, mut missed) = (context.store.frontier, Vec::new());
        for (&generation, own) in state.generations.range(floor..=floor.max(frontier)) {
            let is_late = if context.missing(generation) < context.description.generation_size()
                || own.lanes.iter().any(|lane| lane.input.counted > 0)
            {
                now - own.last_gain > timing.hop
            } else {
                let passed_over = generation < frontier || generation == floor;
                passed_over && now - own.last_gain.max(finished_at) > timing.skew(timing.depth)
            };
            let is_doubtful = |port: usize| context.verifier.health[port].is_distrusted();
            if is_late
                && context
                    .verifier
                    .waiting(generation)
                    .iter()
                    .all(|arrival| is_doubtful(arrival.port))
            {
                missed.push(generation);
            }
        }
        missed.into_iter().for_each(|generation| state.give_up(context, generation));
        self.update_own_floor(state, context);
        true
    }

    fn update_own_floor(&self, state: &mut State, context: &mut Context) {
        // Never running far ahead of a neighbour passes the pressure back to the source.
        let (floor, own) = (state.finished.0, state.peers.len());
        let refetched = state.generations.range(..floor).find(|(_, own)| own.urgent);
        let floor = refetched.map_or(floor, |(&generation, _)| generation);
        let floor = floor.min(state.window.slowest(own).saturating_add(state.timing.window));
        state.move_floor(context, own, floor);
    }

    fn learn_floors(
        &self,
        state: &mut State,
        context: &mut Context,
        port: usize,
        floors: &[(u32, u32)],
    ) {
        floors.first().into_iter().for_each(|&(_, floor)| state.move_floor(context, port, floor));
        self.update_own_floor(state, context);
    }

    fn floors(&self, state: &mut State, _: &Context, _: usize) -> (Vec<(u32, u32)>, u32) {
        (vec![(0, state.window.floor(state.peers.len()))], state.finished.0)
    }

    fn has_floors_to_tell(&self, state: &State, context: &Context) -> bool {
        context.description.generations > state.timing.window
    }

    fn is_in_use(&self, state: &State, context: &Context, port: usize) -> bool {
        // Data that comes long after a report may mean that the report was lost.
        let times = context.links.ports[port].heard_at.zip(state.peers[port].reported_at);
        times.is_some_and(|(heard, told)| heard - told > state.timing.hop)
            || self.has_floors_to_tell(state, context)
    }

    /// Everyone seeks full rank anyway, so only what was forgotten needs fetching.
    fn fetches(&self, context: &Context, generation: u32) -> bool {
        context.store.finished.contains(generation)
    }
}
