//! Lets a forwarder look again at the generations that have changed, and passes its orders on.

use super::context::Context;
use super::interface::{Forwarder, LinkNews, Progress};
use crate::DropReason;
use crate::encoder::{Made, Tools};
use crate::event::Arrival;
use crate::verifier::Accountability;

#[inline]
pub(crate) fn refresh_stale(context: &mut Context, forwarder: &mut (impl Forwarder + ?Sized)) {
    match context.agenda.stale[..] {
        [] => {}
        [only] => {
            context.agenda.stale.clear();
            refresh(context, forwarder, only);
        }
        _ => refresh_in_order(context, forwarder),
    }
}

fn refresh_in_order(context: &mut Context, forwarder: &mut (impl Forwarder + ?Sized)) {
    let mut stale = std::mem::take(&mut context.agenda.stale);
    stale.sort_unstable();
    stale.dedup();
    stale.drain(..).for_each(|generation| refresh(context, forwarder, generation));
    if context.agenda.stale.is_empty() {
        context.agenda.stale = stale;
    }
}

fn refresh(context: &mut Context, forwarder: &mut (impl Forwarder + ?Sized), generation: u32) {
    let Some(state) = context.store.generations.get(&generation) else { return };
    if !state.material.is_empty() && context.verifier.verifies && state.material_count() == 0 {
        for arrival in context.verifier.park_all(generation) {
            drop_data(context, forwarder, &arrival, DropReason::CpuQueueFull);
        }
    }
    let released = forwarder.refresh(context, generation);
    if let Some(queue) = context.verifier.queues.get_mut(&generation) {
        queue.released = released && !queue.waiting.is_empty();
    }
    while context.description.needs_no_cpu()
        && let Some(made) = make(context, forwarder, None, generation)
    {
        enqueue(context, forwarder, made);
    }
    update_runnable(context, generation);
}

#[inline]
pub(crate) fn update_runnable(context: &mut Context, generation: u32) {
    let has_work = context.store.generations.get(&generation).is_some_and(|state| {
        state.may_decode()
            || state.may_sign(context.now)
            || context.verifier.has_work(generation)
            || context.encoder.has_work(generation)
    });
    context.agenda.runnable.set(generation, has_work);
}

/// Gives up data that had been taken in.
pub(crate) fn drop_data(
    context: &mut Context,
    forwarder: &mut (impl Forwarder + ?Sized),
    arrival: &Arrival,
    reason: DropReason,
) {
    let progress = Progress::Dropped { header: arrival.header, reason };
    forwarder.handle_link(context, LinkNews(arrival.port, progress));
    context.events.push_back(arrival.dropped(reason));
}

/// Makes a generation's first orders, if it has any.
#[inline]
pub(crate) fn make(
    context: &mut Context,
    forwarder: &(impl Forwarder + ?Sized),
    accountability: Option<&mut Accountability>,
    generation: u32,
) -> Option<Made> {
    let Context { description, node, agent, stream, work, store, encoder, .. } = context;
    let tools = Tools { description, node: *node, agent, accountability, stream, work };
    let state = store.generations.get(&generation)?;
    encoder.make(generation, state, tools, |port| forwarder.is_stuck(generation, port))
}

/// Hands messages to the links, unless what they were made from has been disowned since.
pub(crate) fn enqueue(
    context: &mut Context,
    forwarder: &mut (impl Forwarder + ?Sized),
    Made { generation, serial, purges, mut messages }: Made,
) {
    let Some(state) = context.store.still(generation, serial) else { return };
    let is_void = state.purges != purges;
    for (port, queued) in messages.drain(..) {
        let progress = Progress::Made { generation, pick: queued.pick, is_void };
        if !is_void {
            context.links.ports[port].enqueue(queued);
        }
        forwarder.handle_link(context, LinkNews(port, progress));
    }
    context.encoder.spare_messages = messages;
}
