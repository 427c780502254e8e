//! A node asks a neighbour that has a generation for the rest, once that has stopped coming.

use std::collections::{BTreeMap, BTreeSet};

use super::fanout::Fanout;
use super::mesh::Mesh;
use super::neighbour::Neighbour;
use crate::SimTime;
use crate::pick::{Class, Order, Pick};
use crate::slots::SlotSet;
use crate::strategy::context::Context;
use crate::strategy::message::{Message, Slots};

/// How many times as long a node waits before it asks a neighbour that may not have it all.
pub(super) const BLIND_WAIT: usize = 4;

#[derive(Default)]
struct Wait {
    /// When a packet last came, or a neighbour first had the generation.
    stirred_at: SimTime,
    is_offered: bool,
    /// The port that has been asked, and by when it should have answered.
    asked: Option<(usize, SimTime)>,
    asks: usize,
}

#[derive(Default)]
pub(super) struct Asking {
    waits: BTreeMap<u32, Wait>,
    /// Generations that were complete until packets had to be disowned.
    pub(super) disowned: BTreeSet<u32>,
}

impl Asking {
    pub(super) fn gained(&mut self, now: SimTime, generation: u32) {
        self.waits.entry(generation).or_default().stirred_at = now;
    }

    pub(super) fn offered(&mut self, now: SimTime, generation: u32) {
        let wait = self.waits.entry(generation).or_default();
        if !std::mem::replace(&mut wait.is_offered, true) {
            wait.stirred_at = now;
        }
    }

    /// Ends the wait for a generation, and gives the port that was asked for it.
    pub(super) fn end(&mut self, generation: u32) -> Option<usize> {
        self.disowned.remove(&generation);
        Some(self.waits.remove(&generation)?.asked?.0)
    }

    /// Asks for those of the `open` generations that are overdue, and says when to look again.
    pub(super) fn ask(
        &mut self,
        context: &mut Context,
        mesh: &Mesh,
        neighbours: &mut [Neighbour],
        open: impl Iterator<Item = u32>,
    ) -> SimTime {
        let (now, mut next) = (context.now, SimTime::NEVER);
        let mut inputs = context.inputs();
        inputs.retain(|&port| !context.links.ports[port].is_closed);
        // By port, the packets that it has been asked for.
        let mut loads = vec![0; neighbours.len()];
        for generation in self.disowned.iter().copied().chain(open) {
            let (count, session) =
                (mesh.short(context, generation), context.description.session(generation));
            let has_all = |&port: &usize| {
                neighbours[port].finished.contains(generation)
                    && mesh.cut_off(context, context.links.ports[port].peer, generation) == 0
            };
            let mut holders: Vec<usize> = inputs.iter().copied().filter(has_all).collect();
            // Where sources share a generation, there may be no node that has it all.
            let is_blind = holders.is_empty();
            if is_blind && session.len() > 1 && self.waits.contains_key(&generation) {
                holders.clone_from(&inputs);
            }
            let is_own = session.len() == 1 && session[0].0 == context.node;
            let silence = holders.iter().map(|&port| neighbours[port].silence).min();
            let Some(silence) = silence.filter(|_| count > 0 && !is_own) else { continue };

            let (wait, verifier) = (self.waits.entry(generation).or_default(), &context.verifier);
            let quiet_at = wait.stirred_at + silence * if is_blind { BLIND_WAIT } else { 1 };
            let due = wait.asked.map_or(quiet_at, |(_, deadline)| deadline);
            // What it has not verified yet may be enough.
            let is_checking = verifier.has_trusted(generation)
                || verifier.is_checking(generation)
                    && wait.asked.is_none()
                    && now < due + mesh.patience / 8;
            if now < due || is_checking {
                wait.asked.iter().for_each(|&(port, _)| loads[port] += count);
                next = next.min(if now < due { due } else { now + silence.max((now - due) / 8) });
                continue;
            }
            wait.asked.iter().for_each(|&(port, _)| neighbours[port].failures += 1);
            context.stream.shuffle(&mut holders);
            let time = |port: usize| {
                (neighbours[port].silence + neighbours[port].message * (loads[port] + count)) * 2
            };
            let cost = |&port: &usize| time(port) * (1 << neighbours[port].failures.min(24));
            let Some(port) = holders.into_iter().min_by_key(cost) else { continue };
            let deadline = now + time(port) * (1 << (wait.asks / inputs.len()).min(24));
            (wait.asked, wait.asks, next) =
                (Some((port, deadline)), wait.asks + 1, next.min(deadline));
            loads[port] += count;
            context.open(generation);
            let held = Slots::of(
                context.buffer(generation).map_or(&SlotSet::default(), |held| &held.slots),
            );
            Message::Ask { generation, count: count as u16, held }.send(context, port);
        }
        next
    }
}

/// Sends a neighbour so many packets that it does not hold, counting those that are on their way.
pub(super) fn answer(
    context: &mut Context,
    fanout: &mut Fanout,
    (port, generation): (usize, u32),
    count: usize,
    held: &SlotSet,
) {
    let Some(buffer) = context.buffer(generation) else { return };
    let link = &context.links.ports[port];
    let pulled = link.pulled.iter().filter(|queued| queued.header.generation == generation);
    let queued =
        link.outbox.range(link.queued(generation)).chain(pulled).map(|queued| &queued.order);
    let ordered = context.encoder.backlogs.get(&generation).into_iter().flat_map(|all| &all.orders);
    let is_data = |order: &&Order| order.port == port && !matches!(order.pick, Pick::Material(_));
    let coming: Vec<Pick> = queued.chain(ordered).filter(is_data).map(|order| order.pick).collect();
    let count = count.min(buffer.gained());
    let picks: Vec<Pick> = match context.description.codec.slots() {
        None => vec![Pick::Any; count.saturating_sub(coming.len())],
        Some(_) => {
            let new = buffer.slots.minus(held);
            let new = new.iter().map(|slot| Pick::Held(slot.into())).take(count);
            new.filter(|pick| !coming.contains(pick)).collect()
        }
    };
    // A neighbour that never stops asking must not keep the uplink for its old generations.
    let given = fanout.count(port, picks.len() as u32) as usize;
    let class = if given > 2 * context.description.generation_size() {
        Class::Flooded
    } else {
        Class::Pushed
    };
    context.resupply(generation, port);
    picks.into_iter().for_each(|pick| context.order(generation, Order { port, pick, class }));
}
