//! Notices which of a node's links fall behind the plan.
//!
//! Each has a clock that runs at the slowest pace allowed and is never ahead of the link, so a
//! link that stops is late after its packet's `due` time, and one that crawls somewhat later.

use super::epoch::{Epoch, LINK_SHARE};
use super::push::Push;
use super::report::Complaint;
use crate::pick::{Name, Pick};
use crate::strategy::context::Context;
use crate::{SimDuration, SimTime};

struct Clock {
    port: usize,
    is_input: bool,
    /// The oldest generation that the link has not done, and when that should have left its source.
    generation: u32,
    expected_at: SimTime,
    /// When the link last kept up, the packets that have crossed it since, and when the last did.
    kept_up: SimTime,
    packets: u32,
    moved_at: SimTime,
    was_idle: bool,
    /// The latest generation of which it has brought a packet that had come another way.
    copied: Option<u32>,
    /// No complaint is made before this, and how many have been.
    quiet_until: SimTime,
    complaints: usize,
    has_deferred: bool,
}

#[derive(Default)]
pub(super) struct Watch {
    clocks: Vec<Clock>,
    /// Others' complaints in this epoch: arc, generation and when.
    heard: Vec<(usize, u32, SimTime)>,
}

impl Clock {
    fn reset(&mut self, now: SimTime, generation: u32, slowest: SimDuration) {
        (self.generation, self.expected_at) = (generation, now + slowest);
        (self.kept_up, self.packets, self.moved_at) = (now, 0, now);
    }

    /// The link's next packet is of this generation, and its last was `gap` generations before.
    fn advance(&mut self, now: SimTime, generation: u32, gap: u32, slowest: SimDuration) {
        let Some(steps) = generation.checked_sub(self.generation).filter(|&steps| steps > 0) else {
            return;
        };
        let (earned, most) =
            (self.expected_at + slowest * steps as usize, now + slowest * gap as usize);
        if earned >= most {
            (self.kept_up, self.packets) = (now, 0);
        }
        (self.generation, self.expected_at) = (generation, earned.min(most));
    }

    /// The packet that the link is to bring or take next; `None` if it has no call to move.
    fn next(&mut self, context: &mut Context, epoch: &Epoch, push: &mut Push) -> Option<Name> {
        let (now, slowest, port) = (context.now, epoch.timing.slowest, self.port);
        let link = &context.links.ports[port];
        let (arc, told_credit) = (link.arc ^ usize::from(self.is_input), link.told_credit);
        let next = if self.is_input {
            (self.generation.max(push.floor)..told_credit).find_map(|generation| {
                let Some(duties) = push.duties(context, epoch, generation) else {
                    return Some(None);
                };
                duties
                    .missing
                    .iter()
                    .find(|input| input.0 == port)
                    .map(|input| Some((generation, input.1)))
            })
        } else {
            let name = |pick| if let Pick::Held(name) = pick { Some(name) } else { None };
            let mut data = link.outbox.iter().filter(|next| next.header.generation >= epoch.first);
            Some(data.find_map(|next| Some((next.header.generation, name(next.order.pick)?))))
        };
        let was_idle = std::mem::replace(&mut self.was_idle, next.flatten().is_none());
        let (generation, name) = next.flatten()?;
        let is_skipped = |earlier: &u32| {
            epoch.plan.phase(&context.description, *earlier).on(arc).next().is_none()
        };
        let gap = 1 + (epoch.first..generation).rev().take_while(is_skipped).count() as u32;
        if was_idle {
            self.reset(now, generation, slowest * gap as usize);
        }
        self.advance(now, generation, gap, slowest);
        let starts_at = context.description.blocks.start(generation);
        if self.expected_at < starts_at {
            self.reset(starts_at, generation, slowest * gap as usize);
        }
        Some(name)
    }
}

impl Watch {
    pub(super) fn new(push: &Push, epoch: &Epoch) -> Self {
        let now = epoch.started_at;
        let clock = |port: usize, is_input: bool| Clock {
            port,
            is_input,
            generation: epoch.first,
            expected_at: now,
            kept_up: now,
            packets: 0,
            moved_at: now,
            was_idle: !is_input,
            copied: None,
            quiet_until: now,
            complaints: 0,
            has_deferred: false,
        };
        let inputs = push.ports.inputs.iter().map(|&port| clock(port, true));
        let outputs = push.ports.outputs.iter().map(|&port| clock(port, false));
        Self { clocks: inputs.chain(outputs).collect(), heard: Vec::new() }
    }

    pub(super) fn hear(&mut self, now: SimTime, Complaint { arc, generation, .. }: Complaint) {
        self.heard.retain(|heard| heard.0 != arc as usize);
        self.heard.push((arc as usize, generation, now));
    }

    /// A packet of the plan has come in by a port, or left.
    #[inline]
    pub(super) fn crossed(&mut self, now: SimTime, port: usize, is_input: bool) {
        if let Some(clock) = self.clock(port, is_input) {
            (clock.packets, clock.moved_at) = (clock.packets.saturating_add(1), now);
        }
    }

    #[inline]
    fn clock(&mut self, port: usize, is_input: bool) -> Option<&mut Clock> {
        let (key, place) = ((!is_input, port), |clock: &Clock| (!clock.is_input, clock.port));
        // Most relays have one input and one output.
        let likely = usize::from(!is_input);
        let at = match self.clocks.get(likely).is_some_and(|clock| place(clock) == key) {
            true => likely,
            false => self.clocks.binary_search_by_key(&key, place).ok()?,
        };
        self.clocks.get_mut(at)
    }

    /// A link has brought a copy. Rows that were pulled can put the node ahead of a link that is
    /// on time, which then needs a while to reach what is missing.
    pub(super) fn catches_up(&mut self, now: SimTime, epoch: &Epoch, port: usize, generation: u32) {
        let Some(clock) = self.clock(port, true) else { return };
        if Some(generation) > clock.copied && (epoch.first..clock.generation).contains(&generation)
        {
            clock.copied = Some(generation);
            clock.reset(now, clock.generation, epoch.timing.slowest * 2);
        }
    }

    /// The complaints to make now, each with its port.
    pub(super) fn check(
        &mut self,
        context: &mut Context,
        epoch: &Epoch,
        push: &mut Push,
    ) -> Vec<(usize, Complaint)> {
        let (now, timing) = (context.now, &epoch.timing);
        self.heard.retain(|heard| now < heard.2 + timing.due + timing.hearing * 2);
        let mut complaints = Vec::new();
        for clock in &mut self.clocks {
            let Some(name) = clock.next(context, epoch, push) else { continue };
            if now < clock.expected_at.max(clock.quiet_until) {
                continue;
            }
            let (port, generation) = (clock.port, clock.generation);
            let (description, verifier) = (&context.description, &context.verifier);
            let arc = context.links.ports[port].arc ^ usize::from(clock.is_input);
            let phase = epoch.plan.phase(description, generation);
            // The packet that is due first, so that the node speaks before those that wait for it.
            let duties = push.held_duties(generation).filter(|_| clock.is_input);
            let missing =
                duties.iter().flat_map(|duties| &duties.missing).filter(|input| input.0 == port);
            let hops =
                missing.map(|input| input.1).chain([name]).filter_map(|name| phase.hop(arc, name));
            let Some(hop) = hops.min_by_key(|hop| hop.due) else { continue };
            // A sender lets the receivers beyond it speak first: they are nearer any cause.
            let due = if clock.is_input { hop.due } else { timing.due + timing.hearing };
            let others = if description.network.sources.len() > 1 {
                timing.hearing
            } else {
                SimDuration::ZERO
            };
            // Credit comes in steps, once the first has run out.
            let steps =
                if generation - epoch.first < timing.window { 0 } else { 2 * timing.step - 1 };
            let patience = due + others + timing.generation * steps as usize;
            let is_unchecked = clock.is_input
                && !verifier.health[port].is_distrusted()
                && verifier.waiting(generation).iter().any(|arrival| arrival.port == port);
            let planned = epoch.plan.forecast.loads[arc] * (now - clock.kept_up).as_secs_f64()
                / timing.generation.as_secs_f64();
            let is_moving = now - clock.moved_at < patience / 2 && planned > 0.0;
            let share = if is_moving { f64::from(clock.packets) / planned } else { 0.0 };
            // A link that keeps its pace is only repairing, perhaps more than was planned for.
            let patience = if share > LINK_SHARE { patience * 4 } else { patience };
            if now < clock.expected_at + patience || is_unchecked {
                continue;
            }
            let is_cause = |other: usize| {
                self.heard.iter().any(|heard| heard.0 == other && heard.1 <= generation)
            };
            let is_explained = phase.depends_on(hop, is_cause)
                || self.heard.iter().any(|heard| {
                    heard.1.saturating_add(if clock.is_input { timing.window / 2 } else { 0 })
                        <= generation
                });
            // Another's complaint may be a lie, so it holds this one back only once, and briefly.
            if is_explained && !std::mem::replace(&mut clock.has_deferred, true) {
                clock.quiet_until = now + timing.hearing;
                continue;
            }
            clock.complaints += 1;
            clock.quiet_until = now + timing.cycle * clock.complaints;
            let percent = (100.0 * share).min(100.0) as u8;
            let complaint = Complaint {
                epoch: epoch.number,
                arc: arc as u32,
                generation,
                name: hop.name,
                percent,
            };
            complaints.push((port, complaint));
        }
        complaints
    }
}
