//! A node's duties under the epoch's plan, and the credit that keeps its memory bounded.

use super::epoch::Epoch;
use crate::pick::{Class, Name};
use crate::run_map::RunMap;
use crate::strategy::context::Context;
use crate::strategy::duties::{Duties, Ports};
use crate::strategy::message::Why;
use crate::{SimDuration, SimTime};

/// The generations that a source may send at once, to make up for a pause.
const BURST: usize = 2;

#[derive(Default)]
pub(super) struct Push {
    pub(super) ports: Ports,
    duties: RunMap<Box<Duties>>,
    blank: Duties,
    /// The oldest generation of which something is still to come or to leave.
    pub(super) floor: u32,
    /// At a source, the next generation to start, and when.
    pub(super) next: u32,
    pub(super) starts_at: SimTime,
    /// When a source last had to wait for credit, and when it last started.
    pub(super) blocked_at: Option<SimTime>,
    is_source: bool,
    /// The place among the outputs at which the floor last waited, and so most likely still does.
    last_queued: usize,
}

impl Push {
    /// Drops what the old plan had left to do, and takes up the epoch's.
    pub(super) fn new(context: &mut Context, epoch: &Epoch) -> Self {
        let description = &context.description;
        let is_source = description.network.sources.contains(&context.node);
        let has_part = is_source || epoch.plan.involved[context.node];
        let lead = epoch.timing.pace * BURST;
        let mut push = Self {
            ports: Ports::new(context, &epoch.plan),
            floor: if has_part { epoch.first } else { description.generations },
            next: epoch.first,
            starts_at: (SimTime::ZERO + (context.now - SimTime::ZERO - lead))
                .max(description.blocks.start(epoch.first)),
            is_source,
            ..Self::default()
        };
        let credit = epoch.first.saturating_add(epoch.timing.window);
        for link in context.links.ports.iter_mut() {
            link.withdraw_all();
            link.pace_bps = epoch.plan.pace_bps(&context.description, link.arc);
            link.limit = if epoch.number == 0 { credit } else { link.limit.max(credit) };
            (link.credit, link.told_credit) =
                (link.credit.max(credit), link.told_credit.max(credit));
        }
        for (_, backlog) in context.encoder.backlogs.range_mut(..) {
            backlog.orders.retain(|order| order.is_pulled());
            backlog.merges.clear();
            backlog.material_sent.retain(|_, (_, class)| *class != Class::Pushed);
            backlog.material_sent.values_mut().for_each(|(sent, _)| *sent = Default::default());
        }
        let open: Vec<u32> = context.store.generations.iter().map(|(&number, _)| number).collect();
        for generation in open {
            context.agenda.touch(generation);
            push.duties(context, epoch, generation);
        }
        push
    }

    /// Whether packets of a generation can be on their way to the node.
    #[inline]
    pub(super) fn covers(&self, context: &Context, epoch: &Epoch, generation: u32) -> bool {
        // Credit given under an earlier plan cannot be taken back.
        let given = self.ports.inputs.first().map_or(0, |&port| context.links.ports[port].credit);
        let end = self.floor.saturating_add(epoch.timing.window).max(given);
        (self.floor..end.min(context.description.generations)).contains(&generation)
    }

    /// A generation's duties, unless they have been forgotten or are too far ahead.
    #[inline(always)]
    pub(super) fn duties(
        &mut self,
        context: &mut Context,
        epoch: &Epoch,
        generation: u32,
    ) -> Option<&mut Duties> {
        if !self.duties.contains_key(&generation) {
            self.take_up(context, epoch, generation);
        }
        self.duties.get_mut(&generation).map(Box::as_mut)
    }

    #[inline(never)]
    fn take_up(&mut self, context: &mut Context, epoch: &Epoch, generation: u32) {
        if self.covers(context, epoch, generation) {
            let blank = std::mem::take(&mut self.blank);
            let duties = blank.begin(context, &epoch.plan, &self.ports, generation);
            self.duties.insert(generation, Box::new(duties));
        }
    }

    /// A generation's duties, if they have been worked out.
    pub(super) fn held_duties(&self, generation: u32) -> Option<&Duties> {
        self.duties.get(&generation).map(Box::as_ref)
    }

    /// What to tell the sender of a message that came by a port and added nothing. On a planned
    /// link, a copy may have taken the place of something else.
    pub(super) fn answer_to_copy(
        &self,
        context: &Context,
        epoch: &Epoch,
        (port, generation): (usize, u32),
        name: Option<Name>,
    ) -> Option<Why> {
        let is_planned = self.ports.inputs.contains(&port);
        let has_all = is_planned && (epoch.first..self.floor).contains(&generation)
            || context.missing(generation) == 0 && !self.covers(context, epoch, generation)
            || name.is_none()
                && self.duties.get(&generation).is_some_and(|it| it.missing.is_empty());
        match name.filter(|&name| context.has(generation, name)) {
            Some(name) => is_planned.then_some(Why::Holds(name)),
            None if has_all => is_planned.then_some(Why::HoldsAll),
            None => Some(Why::Unwanted),
        }
    }

    pub(super) fn review(&mut self, context: &mut Context, epoch: &Epoch, generation: u32) {
        if let Some(duties) = self.duties.get_mut(&generation) {
            duties.review(context, &epoch.plan, &self.ports, generation);
        }
    }

    /// Whether something of the floor's generation is known to be still to come or to be ordered.
    #[inline]
    pub(super) fn is_owing(&self) -> bool {
        self.duties.get(&self.floor).is_some_and(|duties| !duties.are_done())
    }

    /// Moves the floor past what is done, and says whether it moved.
    pub(super) fn advance(&mut self, context: &mut Context, epoch: &Epoch) -> bool {
        let before = self.floor;
        loop {
            let floor = self.floor;
            if self.is_source && floor >= self.next
                || self.is_owing()
                || self.is_queued(context, floor)
                || !self.duties(context, epoch, floor).is_some_and(|duties| duties.are_done())
                || context.encoder.has_pushes(floor)
            {
                break;
            }
            self.blank = self.duties.get_mut(&floor).map(|done| done.vacate()).unwrap_or_default();
            self.floor += 1;
        }
        if self.floor > before {
            let (window, step) = (epoch.timing.window, epoch.timing.step);
            let credit = self.floor.saturating_add(window);
            context.links.ports.iter_mut().for_each(|link| link.credit = link.credit.max(credit));
            // Every ack tells the credit, so one is sent for its sake only now and then.
            for &port in &self.ports.inputs {
                let link = &mut context.links.ports[port];
                let is_near = context.store.frontier.saturating_add(window / 4) >= link.told_credit;
                let is_needed = link.told_credit < context.description.generations;
                if is_needed
                    && link.credit - link.told_credit >= if is_near { step } else { window / 2 }
                {
                    link.ack_soon();
                }
            }
        }
        self.floor > before
    }

    /// Whether any of a generation waits for a link of the plan.
    fn is_queued(&mut self, context: &Context, generation: u32) -> bool {
        let outputs = &self.ports.outputs;
        let mut order = (self.last_queued..outputs.len()).chain(0..self.last_queued);
        let found = order.find(|&at| context.links.ports[outputs[at]].has_queued(generation));
        self.last_queued = found.unwrap_or(0);
        found.is_some()
    }

    /// The oldest generation that a neighbour may yet refuse, so that it has to be kept.
    pub(super) fn oldest_kept(&mut self, context: &Context, epoch: &Epoch) -> u32 {
        let checks_all =
            context.description.defence.verify_probability >= 1.0 && context.verifier.verifies;
        let windows = if self.ports.outputs.is_empty() {
            0
        } else if checks_all {
            1
        } else {
            2
        };
        let oldest = self.floor.saturating_sub(epoch.timing.window * windows);
        self.duties.remove_below(oldest);
        oldest
    }

    /// When a source can start its next generation.
    #[inline]
    pub(super) fn next_start(&self, epoch: &Epoch, generations: u32) -> SimTime {
        let end = self.floor.saturating_add(epoch.timing.window).min(generations);
        if self.is_source && self.next < end { self.starts_at } else { SimTime::NEVER }
    }

    /// Starts the generations that are due.
    pub(super) fn start(&mut self, context: &mut Context, epoch: &Epoch) {
        let (now, pace) = (context.now, epoch.timing.pace);
        while self.next_start(epoch, context.description.generations) <= now {
            if context.description.own_rows(context.node, self.next) > 0 {
                self.duties(context, epoch, self.next);
                context.produce(self.next);
            }
            let late = now - self.starts_at;
            if late > pace * BURST {
                self.blocked_at = Some(now);
            }
            self.starts_at =
                self.starts_at + (late - pace * BURST) + pace.max(SimDuration::from_nanos(1));
            self.next += 1;
            self.starts_at = self.starts_at.max(context.description.blocks.start(self.next));
        }
    }

    /// Whether a source has been held back within this time.
    pub(super) fn was_blocked(&self, context: &Context, within: SimDuration) -> bool {
        let is_blocked =
            self.next < context.description.generations && self.starts_at < context.now;
        is_blocked || self.blocked_at.is_some_and(|at| context.now - at < within)
    }
}
