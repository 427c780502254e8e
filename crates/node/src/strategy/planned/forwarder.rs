//! One node's part: passes what happens to its push, its pull, its watch and, at the leader, that.

use std::sync::Arc;

use morpho_coding::Stream;

use super::epoch::{Epoch, Planner, Timing};
use super::leader::Leader;
use super::lies;
use super::push::Push;
use super::report::Report;
use super::reporter::Reporter;
use super::sink::Sink;
use super::watch::Watch;
use crate::pick::{Order, Pick};
use crate::strategy::context::Context;
use crate::strategy::gathering::Gathering;
use crate::strategy::interface::{Forwarder, Gain, LinkNews, Progress};
use crate::strategy::message::{Message, Why};
use crate::strategy::pull::{Pace, Pull};
use crate::strategy::refusals::{self, refuse};
use crate::{DropReason, Event, Header, Kind, SimDuration, SimTime};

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
    sink: Option<Box<Sink>>,
    reporter: Reporter,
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
            sink: None,
            reporter: Reporter::default(),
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
        self.reporter.begin_epoch();
        if let Some(sink) = &mut self.sink {
            sink.begin(context, &mut self.pull, epoch, pace);
        }
        (self.active_at, self.ticks_at) = (now, now);
    }

    fn pace(&self, context: &Context) -> Pace {
        let is_pushing = self.push.floor < self.generations
            || !self.epoch.plan.involved[context.node] && self.epoch.first < self.generations;
        self.epoch.timing.pulling(context.description.generation_size(), is_pushing)
    }

    #[inline(always)]
    fn advance(&mut self, context: &mut Context) {
        if !self.push.is_owing() && self.push.advance(context, &self.epoch) {
            self.sink.iter_mut().for_each(|sink| sink.is_stuck = false);
            self.forget(context);
        }
    }

    /// Frees the generations that nobody can need from this node.
    fn forget(&mut self, context: &mut Context) {
        let oldest = self.push.oldest_kept(context, &self.epoch);
        let is_spent = |&generation: &u32| {
            let decodes = self.sink.is_some() && !context.store.finished.contains(generation);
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
            let report = self.reporter.complain(context, port, complaint);
            self.act(context, context.node, report);
        }
        let (pace, lacks) = (self.pace(context), context.store.finished.floor() < self.generations);
        let sink = self.sink.as_mut().filter(|_| lacks);
        let lacks =
            sink.map(|sink| sink.tick(context, &mut self.pull, &self.epoch, pace)).is_some();
        self.pull.handle_timeout(context);
        self.forget(context);
        let is_busy = lacks || self.push.floor < self.generations || !self.pull.is_idle();
        self.ticks_at = if is_busy {
            let blocks = &context.description.blocks;
            let latest = blocks.start(blocks.started(now) - 1);
            let idle = now - self.active_at.max(latest);
            (now + timing.tick.max(idle / 16)).min(blocks.next_start(now))
        } else {
            SimTime::NEVER
        };
    }

    /// Something has moved, so the node looks at its clocks often again.
    #[inline]
    fn stir(&mut self, now: SimTime) {
        (self.active_at, self.ticks_at) = (now, self.ticks_at.min(now + self.epoch.timing.tick));
    }

    /// Acts on a report, the node's own or not.
    fn act(&mut self, context: &mut Context, author: usize, report: Report) {
        match (report, &mut self.leader) {
            (Report::Notice(notice), _) => {
                self.epoch = self.shared.planner.epoch(&context.description, &notice, context.now);
                context
                    .events
                    .push_back(Event::Replanned { epoch: notice.epoch, first: self.epoch.first });
                self.begin(context);
            }
            (Report::Complaint { complaint, .. }, leader)
                if complaint.epoch == self.epoch.number =>
            {
                self.watch.hear(context.now, complaint);
                if let Some(leader) = leader {
                    leader.hear(context, (&self.epoch, &self.push), author, complaint);
                }
                if let Some(denial) =
                    self.reporter.deny(context, &self.epoch, author, complaint.arc)
                {
                    self.act(context, context.node, denial);
                }
            }
            (Report::Denial { arc, .. }, Some(leader)) => leader.denied(context.now, arc as usize),
            (Report::Recovery { arc, .. }, Some(leader)) => {
                leader.recovered(arc as usize, author, &self.epoch)
            }
            _ => {}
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
}

impl Forwarder for Planned {
    fn attach(&mut self, context: &mut Context) {
        let description = &context.description;
        let position = description.sink_position(context.node);
        self.generations = description.generations;
        self.sink = position.filter(|&sink| self.shared.reachable[sink]).map(|_| Box::default());
        self.leader =
            (description.network.sources[0] == context.node).then(|| Box::new(Leader::new()));
        context.verifier.limit_batches(self.shared.planner.prices.batch);
        // Its `refresh` is only for material and for batches.
        context.agenda.ignores_gains = context.needs_no_cpu;
        self.begin(context);
    }

    fn handle_timeout(&mut self, context: &mut Context) {
        let (now, pace) = (context.now, self.pace(context));
        self.gathering.handle_timeout(context);
        if let Some(leader) = &mut self.leader
            && let Some(notice) =
                leader.handle_timeout(context, &self.shared.planner, &self.epoch, self.push.next)
        {
            let report = Report::Notice(notice);
            report.publish(context);
            self.act(context, context.node, report);
        }
        let first = self.push.next;
        self.push.start(context, &self.epoch);
        if self.push.next > first {
            let oldest = self.push.floor.saturating_sub(self.epoch.timing.window.saturating_mul(4));
            if let Some(leader) = &mut self.leader {
                (first..self.push.next)
                    .for_each(|generation| leader.ready(now, generation, oldest));
            }
            self.stir(now);
            self.advance(context);
        }
        if let Some(sink) = &mut self.sink {
            sink.rescue.handle_timeout(context, &mut self.pull, pace);
        }
        if self.ticks_at.min(self.pull.wakes_at()) <= now {
            self.tick(context);
        }
    }

    #[inline]
    fn poll_timeout(&self) -> Option<SimTime> {
        let leader = self.leader.as_ref().map_or(SimTime::NEVER, |leader| leader.next_timeout());
        let rescue = self.sink.as_ref().map_or(SimTime::NEVER, |sink| sink.rescue.deadline());
        let start = self.push.next_start(&self.epoch, self.generations);
        let waits = self.pull.wakes_at().min(self.gathering.next_timeout());
        Some(self.ticks_at.min(waits).min(start).min(leader).min(rescue))
    }

    fn handle_gain(&mut self, context: &mut Context, gain: Gain) {
        let Gain { generation, from, name, sequence, .. } = gain;
        let now = context.now;
        self.stir(now);
        let was_asked = self.pull.gained(context, generation, name, from);
        if self.pull.is_open(generation) {
            let pace = self.pace(context);
            self.sink.iter_mut().for_each(|sink| sink.rescue.gained(now, generation, pace));
        }
        let Some(duties) = self.push.duties(context, &self.epoch, generation) else { return };
        let is_planned = duties.gained(context, generation, name);
        let may_be_done = duties.are_done();
        match from {
            Some(port) if is_planned => self.watch.crossed(now, port, true),
            // It may have taken the place of a packet of the plan.
            Some(port) if !was_asked && duties.missing.iter().any(|input| input.0 == port) => {
                let header = Header { sequence, ..Header::new(Kind::Data, generation, 0) };
                refuse(context, port, header, Why::Holds(name));
            }
            None if name == 0 && generation >= self.push.floor => {
                self.leader.iter_mut().for_each(|leader| leader.ready(now, generation, 0));
            }
            _ => {}
        }
        if may_be_done && generation == self.push.floor {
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
            Message::Signed { .. } => {
                let news = self.reporter.take(context, &self.epoch, port, &message);
                news.into_iter().for_each(|(author, report)| self.act(context, author, report));
            }
            Message::Have { .. } | Message::Ask { .. } => return false,
        }
        true
    }

    fn handle_decoded(&mut self, context: &mut Context, _: u32) {
        let pace = self.pace(context);
        if let Some(sink) = &mut self.sink {
            sink.fetch(context, &mut self.pull, &self.epoch, pace);
        }
        self.forget(context);
    }

    fn admit(&mut self, context: &mut Context, generation: u32) -> bool {
        let is_pushed = self.push.covers(context, &self.epoch, generation)
            && self.push.duties(context, &self.epoch, generation).is_some();
        let decodes = self.sink.is_some() && !context.store.finished.contains(generation);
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
                let why =
                    match reason {
                        _ if reason.is_rejection() => Some(Why::Bad { again: true }),
                        DropReason::Redundant if header.kind == Kind::Material => None,
                        DropReason::Redundant | DropReason::OutsideWindow => self
                            .push
                            .answer_to_copy(context, &self.epoch, (port, header.generation), name),
                        _ => Some(Why::NoRoom),
                    };
                why.into_iter().for_each(|why| refuse(context, port, header, why));
            }
            Progress::Void { generation, order } => self.resend(context, generation, order),
            Progress::Heard => {
                let report = self.reporter.heard(context, &self.epoch, port);
                report.into_iter().for_each(|report| self.act(context, context.node, report));
            }
            Progress::CutOff => self.advance(context),
            Progress::Blamed => {}
        }
    }

    fn lie(&mut self, context: &mut Context, stream: &mut Stream) -> bool {
        lies::tell(context, stream, &self.epoch, self.reporter.next_serial(), self.push.floor);
        true
    }
}
