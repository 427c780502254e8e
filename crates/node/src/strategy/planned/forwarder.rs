//! One node's part: passes what happens to its push, its pull, its watch and, at the leader, that.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::Stream;

use super::epoch::{Epoch, Planner, Timing};
use super::leader::Leader;
use super::lies;
use super::push::Push;
use super::report::{Complaint, Notice, Report};
use super::watch::Watch;
use crate::pick::{Order, Pick};
use crate::strategy::context::Context;
use crate::strategy::gathering::Gathering;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::strategy::message::{Message, Why};
use crate::strategy::pull::{Pace, Pull, Rescue};
use crate::strategy::refusals::{self, refuse};
use crate::{DropReason, Event, Header, Kind, SimDuration, SimTime};

/// A sink that stands still for so many cycles expects no help from the leader.
const CYCLES_TO_RESCUE: usize = 3;

pub(super) struct Shared {
    pub(super) planner: Planner,
    pub(super) timing: Timing,
    /// By position, whether a sink has any path at all.
    pub(super) reachable: Vec<bool>,
}

pub(super) struct Planned {
    shared: Arc<Shared>,
    generations: u32,
    epoch: Epoch,
    push: Push,
    watch: Watch,
    pull: Pull,
    gathering: Gathering,
    leader: Option<Box<Leader>>,
    /// At a sink that has a path.
    rescue: Option<Rescue>,
    /// Whether such a sink fetches all that it lacks, rather than only what is before the epoch.
    is_alone: bool,
    /// When it last decoded its oldest generation, and which is the oldest now.
    moved: (SimTime, u32),
    /// The last report passed on, by author and arc, with its serial and time.
    seen: BTreeMap<(usize, u32), (u32, SimTime)>,
    serial: u32,
    /// By port, the arc that the node has complained of, and when.
    accused: BTreeMap<usize, (u32, SimTime)>,
    ticks_at: SimTime,
    active_at: SimTime,
}

impl Planned {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        let (plan, timing) = (shared.planner.first.clone(), shared.timing);
        Self {
            shared,
            generations: 0,
            epoch: Epoch {
                number: 0,
                first: 0,
                repairs: plan.clone(),
                plan,
                timing,
                started_at: SimTime::ZERO,
            },
            push: Push::default(),
            watch: Watch::default(),
            pull: Pull::new(timing.cycle, timing.window),
            gathering: Gathering::default(),
            leader: None,
            rescue: None,
            is_alone: false,
            moved: (SimTime::ZERO, 0),
            seen: BTreeMap::new(),
            serial: 0,
            accused: BTreeMap::new(),
            ticks_at: SimTime::ZERO,
            active_at: SimTime::ZERO,
        }
    }

    /// Takes up the epoch.
    fn begin(&mut self, context: &mut Context) {
        let (now, epoch) = (context.now, &self.epoch);
        self.push = Push::new(context, epoch);
        self.watch = Watch::new(&self.push, epoch);
        let pace = self.pace(context);
        self.pull.expect(pace.patience, pace.window);
        self.pull.reroute(context, epoch.repairs.clone());
        let gathering = SimDuration::from_secs(epoch.plan.forecast.gathering);
        self.gathering.most = match self.shared.planner.prices.cpus[context.node].batch > 0.0 {
            true if self.push.ports.outputs.is_empty() => epoch.timing.generation,
            true => gathering,
            false => SimDuration::ZERO,
        };
        let position = context.description.sink_position(context.node);
        self.is_alone = position.is_some_and(|sink| !epoch.plan.serves(sink));
        self.rescue.iter_mut().for_each(|rescue| rescue.restart(now, self.is_alone, pace));
        (self.moved.0, self.active_at, self.ticks_at) = (now, now, now);
        self.fetch(context);
    }

    fn pace(&self, context: &Context) -> Pace {
        let is_pushing = self.push.floor < self.generations;
        self.epoch.timing.pulling(context.description.generation_size(), is_pushing)
    }

    fn fetch(&mut self, context: &mut Context) {
        let (end, pace) =
            (if self.is_alone { self.generations } else { self.epoch.first }, self.pace(context));
        if let Some(rescue) = &mut self.rescue {
            rescue.fetch(context, &mut self.pull, end, pace);
        }
    }

    #[inline]
    fn advance(&mut self, context: &mut Context) {
        if self.push.advance(context, &self.epoch) {
            self.is_alone = false;
            self.forget(context);
        }
    }

    /// Frees the generations that nobody can need from this node.
    fn forget(&mut self, context: &mut Context) {
        let oldest = self.push.oldest_kept(context, &self.epoch);
        let is_spent = |&generation: &u32| {
            let decodes = self.rescue.is_some() && !context.store.finished.contains(generation);
            !decodes
                && !self.pull.is_open(generation)
                && !self.push.covers(context, &self.epoch, generation)
        };
        let open = context.store.generations.range(..oldest);
        let ahead = context
            .store
            .generations
            .range(self.push.floor.saturating_add(self.epoch.timing.window)..);
        let spent: Vec<u32> =
            open.chain(ahead).map(|(&number, _)| number).filter(is_spent).collect();
        spent.into_iter().for_each(|generation| context.forget(generation));
    }

    fn tick(&mut self, context: &mut Context) {
        let (now, timing) = (context.now, self.epoch.timing);
        self.advance(context);
        for (port, complaint) in self.watch.check(context, &self.epoch, &mut self.push) {
            context.events.push_back(Event::Suspicion { port, suspect: true });
            self.accused.insert(port, (complaint.arc, now));
            context.links.ports[port].is_missed = true;
            self.serial += 1;
            Report::Complaint { serial: self.serial, complaint }.publish(context);
            self.hear(context, context.node, complaint);
        }
        let floor = context.store.finished.floor();
        if floor != self.moved.1
            || floor < self.epoch.first
            || context.agenda.is_behind() && context.missing(floor) == 0
        {
            self.moved = (now, floor);
        }
        let lacks = self.rescue.is_some() && floor < self.generations;
        if lacks && !self.is_alone && now - self.moved.0 > timing.cycle * CYCLES_TO_RESCUE {
            let pace = self.pace(context);
            self.rescue.iter_mut().for_each(|rescue| rescue.restart(now, true, pace));
            (self.is_alone, self.moved.0) = (true, now);
            self.fetch(context);
        }
        self.pull.handle_timeout(context);
        self.forget(context);
        let is_busy = lacks || self.push.floor < self.generations || !self.pull.is_idle();
        self.ticks_at = if is_busy {
            now + timing.tick.max((now - self.active_at) / 16)
        } else {
            SimTime::NEVER
        };
    }

    /// Something has moved, so the node looks at its clocks often again.
    #[inline]
    fn stir(&mut self, now: SimTime) {
        (self.active_at, self.ticks_at) = (now, self.ticks_at.min(now + self.epoch.timing.tick));
    }

    fn hear(&mut self, context: &Context, author: usize, complaint: Complaint) {
        if complaint.epoch == self.epoch.number {
            self.watch.hear(context.now, complaint);
            if let Some(leader) = &mut self.leader {
                leader.hear(context, (&self.epoch, &self.push), author, complaint);
            }
        }
    }

    fn follow(&mut self, context: &mut Context, notice: &Notice) {
        self.epoch = self.shared.planner.epoch(&context.description, notice, context.now);
        context.events.push_back(Event::Replanned { epoch: notice.epoch, first: self.epoch.first });
        self.begin(context);
    }

    /// Passes a report on, and acts on it, if it is news.
    fn handle_report(&mut self, context: &mut Context, port: usize, message: &Message) {
        let Some((author, report)) = Report::open(context, message) else { return };
        let (serial, arc) = match &report {
            Report::Notice(notice) if notice.epoch > self.epoch.number && self.leader.is_none() => {
                message.spread(context, Some(port));
                self.seen.values_mut().for_each(|seen| seen.1 = SimTime::ZERO);
                self.follow(context, notice);
                return;
            }
            Report::Complaint { serial, complaint } if complaint.epoch >= self.epoch.number => {
                (*serial, complaint.arc)
            }
            Report::Recovery { serial, arc } => (*serial, *arc),
            _ => return,
        };
        // An honest node has no reason to speak of one arc more often.
        let is_news = |&(last, until): &(u32, SimTime)| serial > last && context.now >= until;
        if author == context.node || !self.seen.get(&(author, arc)).is_none_or(is_news) {
            return;
        }
        self.seen.insert((author, arc), (serial, context.now + self.epoch.timing.hearing / 2));
        message.spread(context, Some(port));
        match (report, &mut self.leader) {
            (Report::Complaint { complaint, .. }, _) => self.hear(context, author, complaint),
            (_, Some(leader)) => leader.recovered(arc as usize, author, &self.epoch),
            _ => {}
        }
    }

    /// A neighbour that the node has complained of is heard. If that took long, it had been down.
    fn heard(&mut self, context: &mut Context, port: usize) {
        let Some((arc, at)) = self.accused.remove(&port) else { return };
        if context.now - at
            > self.epoch.timing.hearing.max(context.links.ports[port].round_trip() * 4)
        {
            context.events.push_back(Event::Suspicion { port, suspect: false });
            self.serial += 1;
            Report::Recovery { serial: self.serial, arc }.publish(context);
            if let Some(leader) = &mut self.leader {
                leader.recovered(arc as usize, context.node, &self.epoch);
            }
        }
    }

    /// Sends a packet once more, if the plan or a request still calls for it.
    fn resend(&mut self, context: &mut Context, generation: u32, order: Order) {
        let (Pick::Held(name), port) = (order.pick, order.port) else {
            return context.order(generation, order);
        };
        let (arc, plan) = (context.links.ports[port].arc, &self.epoch.plan);
        if plan.phase(&context.description, generation).hop(arc, name).is_some()
            && let Some(duties) = self.push.duties(context, &self.epoch, generation)
        {
            self.pull.sent(generation, order);
            duties.resend(context, generation, port, name);
        } else {
            self.pull.resend(context, generation, order);
        }
    }

    /// Why to refuse a message that was dropped, if its sender should know.
    fn refusal(
        &self,
        port: usize,
        header: Header,
        reason: DropReason,
        name: Option<u64>,
        context: &Context,
    ) -> Option<Why> {
        let generation = header.generation;
        let is_planned = self.push.ports.inputs.contains(&port);
        let is_done = is_planned && (self.epoch.first..self.push.floor).contains(&generation);
        let holds = match name.filter(|&name| context.has(generation, name)) {
            Some(name) => Some(Why::Holds(name)),
            None if is_done
                || context.missing(generation) == 0
                    && !self.push.covers(context, &self.epoch, generation) =>
            {
                Some(Why::HoldsAll)
            }
            None if name.is_none() && self.push.has_all(generation) => Some(Why::HoldsAll),
            None => None,
        };
        match reason {
            _ if reason.is_rejection() => Some(Why::Bad { again: true }),
            DropReason::Redundant if header.kind == Kind::Material => None,
            // On a planned link, a copy may have taken the place of something else.
            DropReason::Redundant | DropReason::OutsideWindow if holds.is_some() => {
                holds.filter(|_| is_planned)
            }
            _ => Some(Why::Unwanted),
        }
    }
}

impl Forwarder for Planned {
    fn attach(&mut self, context: &mut Context) {
        let description = &context.description;
        let position = description.sink_position(context.node);
        self.generations = description.generations;
        self.rescue =
            position.filter(|&sink| self.shared.reachable[sink]).map(|_| Rescue::default());
        self.leader =
            (description.network.sources[0] == context.node).then(|| Box::new(Leader::new()));
        context.verifier.limit_batches(self.shared.planner.prices.batch);
        self.begin(context);
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        let (now, pace) = (context.now, self.pace(context));
        self.gathering.handle_timeout(context);
        if let Some(leader) = &mut self.leader
            && let Some(notice) =
                leader.handle_timeout(context, &self.shared.planner, &self.epoch, self.push.next)
        {
            Report::Notice(notice.clone()).publish(context);
            self.seen.values_mut().for_each(|seen| seen.1 = SimTime::ZERO);
            self.follow(context, &notice);
        }
        let first = self.push.next;
        self.push.start(context, &self.epoch);
        if self.push.next > first {
            let oldest = self.push.floor.saturating_sub(self.epoch.timing.window.saturating_mul(4));
            for leader in &mut self.leader.iter_mut() {
                (first..self.push.next)
                    .for_each(|generation| leader.ready(now, generation, oldest));
            }
            self.stir(now);
            self.advance(context);
        }
        if let Some(rescue) = &mut self.rescue {
            rescue.handle_timeout(context, &mut self.pull, pace);
        }
        if self.ticks_at.min(self.pull.wakes_at()) <= now {
            self.tick(context);
        }
    }

    #[inline]
    fn poll_timeout(&self) -> Option<SimTime> {
        let leader = self.leader.as_ref().map_or(SimTime::NEVER, |leader| leader.next_timeout());
        let rescue = self.rescue.as_ref().map_or(SimTime::NEVER, Rescue::deadline);
        let start = self.push.next_start(&self.epoch, self.generations);
        Some(
            self.ticks_at
                .min(self.pull.wakes_at())
                .min(self.gathering.next_timeout())
                .min(start)
                .min(leader)
                .min(rescue),
        )
    }

    fn handle_gain(&mut self, context: &mut Context, gain: Gain) {
        let Gain { generation, from, name, sequence, .. } = gain;
        let now = context.now;
        self.stir(now);
        let was_asked = self.pull.gained(context, generation, name, from);
        if generation < self.epoch.first || self.is_alone || was_asked {
            let pace = self.pace(context);
            self.rescue.iter_mut().for_each(|rescue| rescue.gained(now, generation, pace));
        }
        let Some(duties) = self.push.duties(context, &self.epoch, generation) else { return };
        let is_planned = duties.gained(context, generation, name);
        match from {
            Some(port) if is_planned => self.watch.crossed(now, port, true),
            Some(port)
                if !is_planned
                    && duties.missing.iter().any(|input| input.0 == port)
                    && !was_asked =>
            {
                let header = Header { sequence, ..Header::new(Kind::Data, generation, 0) };
                refuse(context, port, header, Why::Holds(name));
            }
            None if name == 0 && generation >= self.push.floor => {
                self.leader.iter_mut().for_each(|leader| leader.ready(now, generation, 0));
            }
            _ => {}
        }
        if generation == self.push.floor {
            self.advance(context);
        }
    }

    fn handle_control(&mut self, context: &mut Context, port: usize, bytes: &[u8]) -> bool {
        let Some(message) = Message::read(bytes) else { return false };
        match message {
            Message::Refusal(refusal) => {
                let Some(refused) = refusals::take(context, &mut self.pull, port, refusal) else {
                    return true;
                };
                if refused.purged {
                    self.push.review(context, &self.epoch, refused.generation);
                    self.pull.advance(context, refused.generation);
                }
                if refused.again {
                    self.resend(context, refused.generation, refused.order);
                }
            }
            Message::Want(want) => {
                self.ticks_at = self.ticks_at.min(context.now + self.epoch.timing.cycle);
                self.pull.handle_want(context, port, &want);
            }
            Message::Cancel { generation, floods } => {
                self.pull.handle_cancel(context, port, generation, floods)
            }
            Message::Signed { .. } => self.handle_report(context, port, &message),
            Message::Have { .. } | Message::Ask { .. } => return false,
        }
        true
    }

    fn handle_decoded(&mut self, context: &mut Context, _: u32) {
        if self.is_alone
            || self.rescue.as_ref().is_some_and(|rescue| rescue.deadline() < SimTime::NEVER)
        {
            self.fetch(context);
        }
        self.forget(context);
    }

    fn admit(&mut self, context: &mut Context, generation: u32) -> bool {
        let is_pushed = self.push.covers(context, &self.epoch, generation)
            && self.push.duties(context, &self.epoch, generation).is_some();
        let decodes = self.rescue.is_some() && !context.store.finished.contains(generation);
        is_pushed || decodes && generation < self.epoch.first
    }

    #[inline]
    fn refresh(&mut self, context: &mut Context, generation: u32) -> bool {
        self.pull.refresh(context, generation);
        if self.gathering.most == SimDuration::ZERO {
            return true;
        }
        let awaited =
            self.push.duties(context, &self.epoch, generation).map(|duties| duties.missing.len());
        let awaited = awaited.unwrap_or_else(|| context.missing(generation));
        self.gathering.releases(context, generation, awaited)
    }

    fn is_finished(&self) -> bool {
        self.push.floor >= self.generations && self.pull.is_idle()
    }

    fn handle_link(&mut self, context: &mut Context, LinkNews(port, progress): LinkNews) {
        match progress {
            Progress::Sent { generation, order } => {
                self.pull.sent(generation, order);
                self.watch.crossed(context.now, port, false);
                if generation == self.push.floor {
                    self.advance(context);
                }
            }
            Progress::Dropped { header, reason, name } => {
                if !reason.is_rejection() {
                    self.watch.catches_up(context.now, &self.epoch, port, header.generation);
                }
                if let Some(why) = self.refusal(port, header, reason, name, context) {
                    refuse(context, port, header, why);
                }
            }
            Progress::Void { generation, order } => self.resend(context, generation, order),
            Progress::Heard => self.heard(context, port),
            Progress::CutOff => self.advance(context),
        }
    }

    fn lie(&mut self, context: &mut Context, stream: &mut Stream) -> bool {
        self.serial += 1;
        lies::tell(context, stream, &self.epoch, self.serial, self.push.floor);
        true
    }
}
