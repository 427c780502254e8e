//! The first source hears complaints, blames their earliest causes, and starts epochs.

use std::collections::{BTreeMap, BTreeSet};

use tracing::info;

use super::epoch::{Epoch, Planner};
use super::faults::Faults;
use super::push::Push;
use super::report::{Complaint, Facts, Notice};
use crate::run_map::RunMap;
use crate::strategy::context::Context;
use crate::{SimDuration, SimTime};

/// An arc that runs below this share of its planned rate is left out.
const LEAST_PERCENT: u8 = 15;
/// A retry must promise this much less time for a generation, and have so many cycles left to pay.
const LEAST_GAIN: f64 = 0.02;
const CYCLES_TO_PAY: usize = 2;

struct Heard {
    complaint: Complaint,
    is_by_sender: bool,
    due: SimDuration,
}

pub(super) struct Leader {
    /// By arc and author.
    heard: BTreeMap<(usize, usize), Heard>,
    decides_at: SimTime,
    faults: Faults,
    /// What the last notice said, and when a denial has made that doubtful.
    announced: Facts,
    reviews_at: SimTime,
    /// When recent generations were ready to leave.
    ready_at: RunMap<SimTime>,
}

impl Leader {
    pub(super) fn new() -> Self {
        let (heard, faults, announced, ready_at) = Default::default();
        let (decides_at, reviews_at) = (SimTime::NEVER, SimTime::NEVER);
        Self { heard, decides_at, faults, announced, reviews_at, ready_at }
    }

    /// A generation has been started, or later signed.
    pub(super) fn ready(&mut self, now: SimTime, generation: u32, oldest: u32) {
        self.ready_at.insert(generation, now);
        self.ready_at.remove_below(oldest);
    }

    pub(super) fn next_timeout(&self) -> SimTime {
        if self.heard.is_empty() {
            self.faults.next_retry().min(self.reviews_at)
        } else {
            self.decides_at
        }
    }

    pub(super) fn hear(
        &mut self,
        context: &Context,
        (epoch, push): (&Epoch, &Push),
        author: usize,
        complaint: Complaint,
    ) {
        let Complaint { arc, generation, name, .. } = complaint;
        let (description, now, timing) = (&context.description, context.now, &epoch.timing);
        if !(epoch.first..push.next).contains(&generation) {
            return;
        }
        let Some(hop) = epoch.plan.phase(description, generation).hop(arc as usize, name) else {
            return;
        };
        // Nobody else is at fault if the generation left late, or has not been signed yet.
        let is_unsigned = context.is_signing(generation);
        if is_unsigned || self.ready_at.get(&generation).is_some_and(|&at| now - at < hop.due / 2) {
            return;
        }
        let is_by_sender = description.network.tail(hop.arc) == author;
        // Once credit has run out everything stops together, and the cause may be the last to speak.
        let is_blocked = is_by_sender || push.was_blocked(context, timing.cycle);
        let wait = timing.hearing + if is_blocked { timing.due } else { SimDuration::ZERO };
        // Each epoch costs everybody a little, so a node that keeps asking for one waits longer.
        let wait = wait + timing.cycle * self.faults.lone_complaints(author).min(4);
        self.decides_at =
            if self.heard.is_empty() { now + wait } else { self.decides_at.min(now + wait) };
        self.heard.insert((hop.arc, author), Heard { complaint, is_by_sender, due: hop.due });
    }

    pub(super) fn recovered(&mut self, arc: usize, author: usize, epoch: &Epoch) {
        self.faults.recovered(arc, author, epoch.timing.cycle);
    }

    pub(super) fn denied(&mut self, now: SimTime, arc: usize) {
        if self.faults.denied.insert(arc) {
            self.reviews_at = now;
        }
    }

    /// The next epoch, if its time has come and anything has changed.
    pub(super) fn handle_timeout(
        &mut self,
        context: &Context,
        planner: &Planner,
        epoch: &Epoch,
        frontier: u32,
    ) -> Option<Notice> {
        let description = &context.description;
        if context.now < self.next_timeout() {
            return None;
        }
        let oldest = self.heard.values().map(|heard| heard.complaint.generation).min();
        // Rounded, so that a plan can serve again.
        let left = description.generations - oldest.unwrap_or(frontier);
        let generations = left.min(description.blocks.burst()).next_power_of_two();
        if oldest.is_some() {
            self.blame(context, epoch);
        } else {
            self.retry(context, planner, epoch, (frontier, generations));
        }
        self.faults.keep_a_path(description);
        let facts = self.faults.facts(description, &BTreeSet::new(), generations);
        self.reviews_at = SimTime::NEVER;
        let serves_others = || {
            let ([new, _], sinks) =
                (planner.plan(description, &facts), 0..description.network.sinks.len());
            sinks.into_iter().any(|sink| new.serves(sink) != epoch.plan.serves(sink))
        };
        let is_news = facts.limits != self.announced.limits
            || facts.doubted != self.announced.doubted && serves_others();
        is_news.then(|| {
            self.announced = facts.clone();
            Notice { epoch: epoch.number + 1, first: frontier, facts }
        })
    }

    fn blame(&mut self, context: &Context, epoch: &Epoch) {
        let (description, timing) = (&context.description, &epoch.timing);
        let heard = std::mem::take(&mut self.heard);
        let place = |heard: &&Heard| (heard.complaint.generation, heard.is_by_sender, heard.due);
        let Some(first) = heard.values().min_by_key(place) else { return };
        // Later generations may only be waiting for credit, as may any sender.
        let is_fresh = |other: &&Heard| {
            !first.is_by_sender
                && !other.is_by_sender
                && other.complaint.generation - first.complaint.generation < timing.window / 2
        };
        let arcs: BTreeSet<u32> =
            heard.values().filter(is_fresh).map(|one| one.complaint.arc).collect();
        let is_cause = |other: &&Heard| {
            let Complaint { arc, generation, name, .. } = other.complaint;
            let phase = epoch.plan.phase(description, generation);
            // A node whose complaints nobody has borne out cannot excuse itself with another.
            let is_credible = |arc| self.faults.lone_complaints(description.network.head(arc)) == 0;
            let is_late = |arc: usize| arcs.contains(&(arc as u32)) && is_credible(arc);
            phase.hop(arc as usize, name).is_some_and(|hop| !phase.depends_on(hop, is_late))
        };
        let mut causes: Vec<&Heard> = heard.values().filter(is_fresh).filter(is_cause).collect();
        causes.extend(causes.is_empty().then_some(first));

        let network = &description.network;
        for &Heard { complaint: Complaint { arc, percent, .. }, is_by_sender, .. } in causes {
            let arc = arc as usize;
            let (tail, head) = (network.tail(arc), network.head(arc));
            let bits = 8.0 * description.layout.ip_bytes() as f64 * epoch.plan.forecast.loads[arc];
            let planned_bps =
                bits / timing.generation.as_secs_f64() / (1.0 - network.link(arc).loss);
            let share =
                if percent < LEAST_PERCENT { 0.0 } else { f64::from(percent.min(70)) / 100.0 };
            let (from, to) = (&network.nodes[tail].id, &network.nodes[head].id);
            info!(time = %context.now, from, to, percent, is_by_sender, "blames an arc");
            let parties = if is_by_sender { [tail, head] } else { [head, tail] };
            self.faults.add(context.now, arc, parties, (share * planned_bps) as u64, timing.cycle);
        }
    }

    fn retry(
        &mut self,
        context: &Context,
        planner: &Planner,
        epoch: &Epoch,
        (frontier, generations): (u32, u32),
    ) {
        let (description, timing) = (&context.description, &epoch.timing);
        let nodes = self.faults.due(context.now);
        if nodes.is_empty() {
            return;
        }
        let left = timing.generation * (description.generations - frontier) as usize;
        let gains = || {
            let facts = self.faults.facts(description, &nodes, generations);
            let ([new, _], old) = (planner.plan(description, &facts), &epoch.plan);
            (0..description.network.sinks.len()).any(|sink| new.serves(sink) && !old.serves(sink))
                || left > timing.cycle * CYCLES_TO_PAY
                    && new.forecast.generation_time()
                        < (1.0 - LEAST_GAIN) * old.forecast.generation_time()
        };
        if gains() { self.faults.forgive(&nodes) } else { self.faults.postpone(context.now) }
    }
}
