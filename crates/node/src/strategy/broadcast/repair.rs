//! A sink asks random nodes for the shards of a generation that has stopped coming.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::pick::{Class, Order, Pick};
use crate::slots::SlotSet;
use crate::strategy::context::Context;
use crate::strategy::message::Slots;
use crate::{Description, SimDuration, SimTime};

/// How long Agave waits for a shard.
const USUAL_QUIET: SimDuration = SimDuration::from_nanos(250_000_000);
/// The nodes that share one round of asking, and the generations that are asked for at once.
const MOST_PEERS: usize = 8;
const MOST_GENERATIONS: usize = 64;
/// How far past the latest generation seen a node asks, once nothing comes.
const UNSEEN: u32 = 4;
/// The source, which has everything, is asked once in so many rounds.
const ROUNDS_PER_SOURCE: usize = 4;
/// The most times that a wait is lengthened.
const MOST_BACKOFF: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// For the next shard of a generation, and for an answer.
    quiet: SimDuration,
    answer: SimDuration,
}

impl Patience {
    pub(super) fn new(description: &Description) -> Self {
        let most = |time: &dyn Fn(usize) -> SimDuration| {
            description.typical_arcs().map(time).max().unwrap_or_default()
        };
        let shard = most(&|arc| {
            SimDuration::on_wire(description.layout.ip_bytes(), description.rate_bps(arc))
        });
        let delay = most(&|arc| SimDuration::from_nanos(description.network.link(arc).delay_ns));
        let quiet = USUAL_QUIET.max(shard * 16).max(delay);
        Self { quiet, answer: quiet + delay }
    }

    /// For the first shard of a block, and between the last requests.
    pub(super) fn longest(self) -> SimDuration {
        self.answer * MOST_BACKOFF
    }
}

/// Send so many of these shards, if you hold them.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) generation: u32,
    pub(super) slots: Slots,
    pub(super) count: u16,
}

impl Request {
    pub(super) fn send(&self, context: &mut Context, port: usize) {
        context.send_control(port, &postcard::to_allocvec(self).unwrap_or_default());
    }

    /// Sends what it asks for, but no more than `most` shards. Says how many.
    pub(super) fn answer(&self, context: &mut Context, port: usize, most: usize) -> usize {
        let Some(buffer) = context.buffer(self.generation) else { return 0 };
        let held = buffer.slots.and(&self.slots.set());
        context.resupply(self.generation, port);
        let order = |slot: u16| Order { port, pick: Pick::Held(slot.into()), class: Class::Routed };
        held.iter()
            .take(most.min(self.count.into()))
            .map(|slot| context.order(self.generation, order(slot)))
            .count()
    }
}

#[derive(Default)]
pub(super) struct Repair {
    /// By generation, when to ask and how often that has been done in vain.
    waits: BTreeMap<u32, (SimTime, usize)>,
    /// The generation after the latest of which a shard has come, and when the last did.
    seen: (u32, SimTime),
    pub(super) checks_at: SimTime,
}

impl Repair {
    pub(super) fn gained(&mut self, now: SimTime, generation: u32, patience: Patience) {
        let due = &mut self.waits.entry(generation).or_default().0;
        *due = (now + patience.quiet).max(*due);
        self.seen = (self.seen.0.max(generation + 1), now);
        self.checks_at = self.checks_at.min(*due);
    }

    /// Asks for what is overdue. `port_to` gives the port to a node.
    pub(super) fn check(
        &mut self,
        context: &mut Context,
        patience: Patience,
        port_to: impl Fn(usize) -> Option<usize>,
    ) {
        let (now, blocks) = (context.now, context.description.blocks);
        self.waits.retain(|&generation, _| {
            context.missing(generation) > 0 && !context.store.finished.contains(generation)
        });
        let end = blocks.started(now).min(self.seen.0 + UNSEEN);
        let open: Vec<u32> = context.store.finished.open(end).take(MOST_GENERATIONS).collect();
        self.checks_at = blocks.next_start(now);
        for generation in open {
            if context.missing(generation) == 0 {
                self.checks_at = self.checks_at.min(now + patience.quiet);
                continue;
            }
            let (due, rounds) = self.waits.entry(generation).or_insert((now + patience.quiet, 0));
            if generation >= self.seen.0 && *rounds == 0 {
                let is_block_seen = blocks.start(generation) < self.seen.1;
                *due = if is_block_seen {
                    self.seen.1 + patience.quiet
                } else {
                    blocks.start(generation) + patience.longest()
                };
            }
            if *due <= now
                && (context.verifier.has_trusted(generation)
                    || context.verifier.is_checking(generation))
            {
                *due = now + patience.quiet;
            } else if *due <= now {
                *rounds += 1;
                *due = now + patience.answer * rounds.div_ceil(ROUNDS_PER_SOURCE).min(MOST_BACKOFF);
                let source = context.description.session(generation)[0].0;
                ask(
                    context,
                    generation,
                    port_to(source).filter(|_| rounds.is_multiple_of(ROUNDS_PER_SOURCE)),
                );
            }
            self.checks_at = self.checks_at.min(*due);
        }
    }
}

/// Deals the slots that the node lacks among some peers, `source` among them.
fn ask(context: &mut Context, generation: u32, source: Option<usize>) {
    let (description, missing) = (context.description.clone(), context.missing(generation));
    let slots = (0..description.codec.slots().unwrap_or(0)).map(|slot| slot as u16);
    let mut lacking: Vec<u16> = slots
        .filter(|&slot| description.has_slot(generation, slot) && !context.holds(generation, slot))
        .collect();
    context.stream.shuffle(&mut lacking);
    let mut peers = context.sample(context.inputs(), missing.min(MOST_PEERS));
    if let Some((first, source)) = peers.first_mut().zip(source) {
        *first = source;
    }
    for (nth, &port) in peers.iter().enumerate() {
        let share: SlotSet = lacking.iter().copied().skip(nth).step_by(peers.len()).collect();
        let count = (missing - nth).div_ceil(peers.len()) as u16;
        Request { generation, slots: Slots::of(&share), count }.send(context, port);
    }
}
