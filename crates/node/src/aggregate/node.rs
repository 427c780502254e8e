//! One node of an aggregate: it passes messages along their routes, and runs its roles as jobs.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use morpho_coding::Stream;

use super::carrier::Carrier;
use super::cheat::Cheat;
use super::evaluator::Evaluator;
use super::gateway::Gateway;
use super::keys::CURRENT;
use super::message::Message;
use super::plan::Plan;
use super::role::{Outcome, Role};
use super::sink::sink;
use crate::{DropReason, Event, Job, JobId, Mark, Packet, SimTime, Transmit, Work};

/// Its methods are those of [`Node`](crate::Node).
pub(crate) struct AggregateNode {
    plan: Arc<Plan>,
    id: usize,
    carrier: Carrier,
    roles: Vec<Box<dyn Role>>,
    cheat: Option<Cheat>,
    /// Each running job's role, and what it will come to.
    jobs: BTreeMap<JobId, (usize, Vec<Outcome>)>,
    jobs_started: u64,
    work: Work,
    events: VecDeque<Event>,
    has_answer: bool,
}

impl AggregateNode {
    pub(crate) fn new(plan: &Arc<Plan>, id: usize, weights: Stream) -> Self {
        let mut roles =
            Vec::from_iter(plan.description.sink_position(id).map(|_| sink(plan, weights)));
        if plan.evaluator() == Some(id) {
            roles.push(Box::new(Evaluator::new(plan, CURRENT)));
        }
        if let Some(at) = plan.description.network.sources.iter().position(|&node| node == id) {
            roles.push(Box::new(Gateway::new(plan, at, CURRENT, plan.readings.clone())));
        }
        Self {
            plan: plan.clone(),
            id,
            carrier: Carrier::new(plan, id),
            roles,
            cheat: Cheat::new(plan, id),
            jobs: BTreeMap::new(),
            jobs_started: 0,
            work: Work::default(),
            events: VecDeque::new(),
            has_answer: false,
        }
    }

    pub(crate) fn handle_packet(&mut self, now: SimTime, port: usize, packet: Packet, mark: Mark) {
        let Some(messages) = self.carrier.receive(now, port, packet, mark) else {
            let reason = DropReason::Malformed;
            return self.events.push_back(Event::Dropped { port, message: None, reason, mark });
        };
        messages.into_iter().for_each(|message| self.pass(now, message));
    }

    /// Shows a message to the node's roles, and sends it on without waiting for them.
    fn pass(&mut self, now: SimTime, mut message: Message) {
        self.roles.iter_mut().for_each(|role| role.see(&message));
        self.cheat.iter_mut().for_each(|cheat| cheat.see(&message));
        let ports = self.plan.routes.ports(self.id, message.label.gateway());
        // Only a lie's first link counts it as injected.
        message.mark = message.mark.merge(Mark::CLEAN);
        let onward = match self.cheat.as_mut().filter(|_| !ports.is_empty()) {
            Some(cheat) => cheat.replace(now, message),
            None => vec![message],
        };
        for message in &onward {
            ports.iter().for_each(|&port| self.carrier.send(port, message));
        }
    }

    /// Only its links have timers, and they are served when it is asked what to send.
    pub(crate) fn handle_timeout(&mut self, _: SimTime) {}

    pub(crate) fn poll_job(&mut self, _: SimTime) -> Option<Job<'_>> {
        if self.jobs.len() >= self.plan.description.cpus[self.id].cores {
            return None;
        }
        self.work.clear();
        let mut roles = self.roles.iter_mut().enumerate();
        let (role, outcomes) =
            roles.find_map(|(at, role)| Some((at, role.work(&mut self.work)?)))?;
        let marks = Vec::from_iter(outcomes.iter().filter_map(|outcome| match outcome {
            Outcome::Accept(message) | Outcome::Drop(message, _) => Some(message.mark),
            _ => None,
        }));
        let polluted_share =
            if marks.is_empty() { 0.0 } else { Mark::polluted_share(marks.into_iter()) };
        let id = JobId(self.jobs_started);
        self.jobs_started += 1;
        self.jobs.insert(id, (role, outcomes));
        Some(Job { id, work: &self.work, polluted_share })
    }

    pub(crate) fn handle_job_done(&mut self, now: SimTime, id: JobId) {
        let Some((role, outcomes)) = self.jobs.remove(&id) else { return };
        for outcome in outcomes {
            match outcome {
                Outcome::Send(message) => self.pass(now, message),
                Outcome::Accept(message) => {
                    self.roles[role].accepted(&message);
                    let (generation, rank, retry, mark) = (0, 0, false, message.mark);
                    self.events.extend(message.came.map(|(port, sequence)| Event::Accepted {
                        port,
                        generation,
                        sequence,
                        rank,
                        is_innovative: true,
                        retry,
                        mark,
                    }));
                }
                Outcome::Drop(Message { came, mark, .. }, reason) => {
                    self.events.extend(came.map(|(port, sequence)| Event::Dropped {
                        port,
                        message: Some((0, sequence)),
                        reason,
                        mark,
                    }));
                }
                Outcome::Answer(_) if self.has_answer => {}
                Outcome::Answer(outputs) => {
                    self.has_answer = true;
                    let bytes = Plan::file_of(&outputs);
                    self.events.push_back(Event::Decoded { generation: 0, bytes });
                }
            }
        }
    }

    pub(crate) fn poll_transmit(&mut self, now: SimTime) -> Option<Transmit> {
        self.carrier.poll_transmit(now)
    }

    pub(crate) fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub(crate) fn poll_timeout(&self) -> Option<SimTime> {
        Some(self.carrier.next_departure()).filter(|&at| at < SimTime::NEVER)
    }

    pub(crate) fn is_finished(&self) -> bool {
        match self.plan.description.sink_position(self.id) {
            Some(_) => self.has_answer,
            None => self.jobs.is_empty() && self.poll_timeout().is_none(),
        }
    }

    pub(crate) fn packets_held(&self) -> usize {
        self.carrier.packets_held()
    }
}
