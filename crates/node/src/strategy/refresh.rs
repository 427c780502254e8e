//! Lets a forwarder look again at the generations that have changed, and passes its orders on.

use super::context::Context;
use super::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::DropReason;
use crate::encoder::{Made, Tools};
use crate::event::Arrival;
use crate::pick::{Name, Pick};
use crate::verifier::Accountability;

#[inline(never)]
pub(crate) fn refresh_stale(context: &mut Context, forwarder: &mut (impl Forwarder + ?Sized)) {
    loop {
        match context.agenda.stale[..] {
            [] => return,
            [only] => {
                context.agenda.stale.clear();
                refresh(context, forwarder, only);
            }
            _ => refresh_in_order(context, forwarder),
        }
    }
}

#[inline(never)]
fn refresh_in_order(context: &mut Context, forwarder: &mut (impl Forwarder + ?Sized)) {
    let mut stale = std::mem::take(&mut context.agenda.stale);
    stale.sort_unstable();
    stale.dedup();
    stale.drain(..).for_each(|generation| refresh(context, forwarder, generation));
    if context.agenda.stale.is_empty() {
        context.agenda.stale = stale;
    }
}

#[inline(always)]
fn refresh(context: &mut Context, forwarder: &mut (impl Forwarder + ?Sized), generation: u32) {
    let Some(state) = context.store.generations.get(&generation) else { return };
    if !state.material.is_empty() {
        if let Some(backlog) = context.encoder.backlogs.get_mut(&generation) {
            backlog.supply(&state.held_material());
        }
        // Even a node that checks nothing must have the material, to pass it on.
        if state.material_count() == 0 {
            for arrival in context.verifier.park_all(generation) {
                drop_data(context, forwarder, &arrival, DropReason::CpuQueueFull, None);
            }
        }
    }
    let released = forwarder.refresh(context, generation);
    if let Some(queue) = context.verifier.queues.get_mut(&generation) {
        queue.released = released && !queue.waiting.is_empty();
    }
    while context.needs_no_cpu
        && context.encoder.has_work(generation)
        && let Some(made) = make(context, None, generation)
    {
        enqueue(context, forwarder, made);
    }
    update_runnable(context, generation);
}

#[inline(always)]
pub(crate) fn update_runnable(context: &mut Context, generation: u32) {
    let has_work = match context.store.generations.get(&generation) {
        Some(state) => {
            state.may_decode()
                || state.may_sign(context.now)
                || context.verifier.has_work(generation)
                || context.encoder.has_work(generation)
        }
        None => false,
    };
    context.agenda.runnable.set(generation, has_work);
}

/// Gives up data that had been taken in.
pub(crate) fn drop_data(
    context: &mut Context,
    forwarder: &mut (impl Forwarder + ?Sized),
    arrival: &Arrival,
    reason: DropReason,
    name: Option<Name>,
) {
    let progress = Progress::Dropped { header: arrival.header, reason, name };
    forwarder.handle_link(context, LinkNews(arrival.port, progress));
    context.events.push_back(arrival.dropped(reason));
}

/// Makes a generation's first orders, if it has any.
#[inline]
pub(crate) fn make(
    context: &mut Context,
    accountability: Option<&mut Accountability>,
    generation: u32,
) -> Option<Made> {
    let Context { description, node, agent, stream, work, store, encoder, .. } = context;
    let tools = Tools { description, node: *node, agent, accountability, stream, work };
    let state = store.generations.get(&generation)?;
    encoder.make(generation, state, tools)
}

/// Hands messages to the links and merges to the store, unless what they were made from has been
/// disowned since.
pub(crate) fn enqueue(
    context: &mut Context,
    forwarder: &mut (impl Forwarder + ?Sized),
    Made { generation, serial, purges, mut messages, merged }: Made,
) {
    let Some(state) = context.store.still(generation, serial) else { return };
    let is_void = state.purges != purges;
    for queued in messages.drain(..) {
        let order = queued.order;
        let is_gone = |name| queued.message.is_empty() && !context.has(generation, name);
        if is_void || matches!(order.pick, Pick::Held(name) if is_gone(name)) {
            forwarder
                .handle_link(context, LinkNews(order.port, Progress::Void { generation, order }));
        } else {
            context.links.enqueue(queued);
        }
    }
    context.encoder.spare_messages = messages;
    for (name, piece, doubt) in merged.into_iter().filter(|_| !is_void) {
        let Some(state) = context.store.still(generation, serial) else { return };
        if !state.buffer.holds(name) {
            state.buffer.add(piece, name, doubt);
            forwarder
                .handle_gain(context, Gain { generation, slot: 0, from: None, name, sequence: 0 });
        }
    }
}
