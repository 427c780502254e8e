//! A sink's requests to one source along its present path, and how long it waits for the answers.

use std::collections::{BTreeMap, VecDeque};

use morpho_mova::{PublicKey, Purpose, Verifier};

use super::inquiry::Inquiry;
use super::path::Path;
use super::paths::Paths;
use super::post::{self, Part};
use crate::pick::Class;
use crate::strategy::Context;
use crate::wire::{Assembly, Letter, Route};
use crate::{Confirmation, Event, Kind, SimDuration, SimTime, Task};

/// Confirmations, and likewise denials, that can be open at once, and the bytes of their challenges.
const MOST_EXCHANGES: usize = 64;
const MOST_CHALLENGE_BYTES: usize = 1 << 20;
const MOST_FETCHES: usize = 256;
/// The answered requests that an inquiry is about.
const MOST_RECALLED: usize = 256;
/// The sinks that are taken to share a path.
const MOST_SHARERS: usize = 8;
const LEAST_PATIENCE: SimDuration = SimDuration::from_nanos(50_000_000);
/// After so many rounds of paths without a confirmation, the sink goes on but the run can stall.
const HOPEFUL_ROUNDS: usize = 4;

pub(super) enum Request {
    Exchange { purpose: Purpose, generations: Vec<u32>, verifier: Verifier, is_revealed: bool },
    Fetch(u32),
}

impl Request {
    fn purpose(&self) -> Option<Purpose> {
        match self {
            Self::Exchange { purpose, .. } => Some(*purpose),
            Self::Fetch(_) => None,
        }
    }
}

/// What a source has said.
pub(super) enum Answer {
    Proved(Purpose, Vec<u32>),
    /// It will not confirm these generations. The hints are by place among them.
    Refused(Vec<u32>, Vec<(u32, Vec<u8>)>),
    Rows {
        generation: u32,
        tag: Vec<u8>,
        bytes: Vec<u8>,
    },
    /// No source would say that, so a relay has.
    Nonsense,
}

struct Open {
    request: Request,
    /// What it puts on the path, and about how long the source works on it.
    bytes: usize,
    work: SimDuration,
    answer: Assembly,
}

pub(super) struct Line {
    paths: Paths,
    path: Option<Path>,
    /// Into the last path, with when it ends. The next path waits for it.
    inquiry: Option<(Inquiry, SimTime)>,
    /// How many paths have failed, which tells each from the others.
    pub(super) number: u32,
    /// When to look for a path, if it has none.
    resumes_at: SimTime,
    open: BTreeMap<u32, Open>,
    /// The latest requests on this path to which no more is on its way.
    settled: VecDeque<u32>,
    serial: u32,
    heard_at: SimTime,
    patience: SimDuration,
    /// How many times the usual wait it adds, as that was needed when a path last worked.
    slack: usize,
    /// Since then.
    timeouts: usize,
    succeeded_at: SimTime,
    barren_rounds: usize,
    hopes_until: SimTime,
}

impl Line {
    pub(super) fn new(paths: Paths) -> Self {
        Self {
            paths,
            path: None,
            inquiry: None,
            number: 0,
            resumes_at: SimTime::ZERO,
            open: BTreeMap::new(),
            settled: VecDeque::new(),
            serial: 0,
            heard_at: SimTime::ZERO,
            patience: SimDuration::ZERO,
            slack: 0,
            timeouts: 0,
            succeeded_at: SimTime::ZERO,
            barren_rounds: 0,
            hopes_until: SimTime::ZERO,
        }
    }

    /// Takes the next path if it has none, unless it inquires, or rests between two rounds.
    pub(super) fn connect(&mut self, context: &mut Context) {
        let now = context.now;
        while self.path.is_none() && self.inquiry.is_none() && self.resumes_at <= now {
            let description = &context.description;
            self.path = self.paths.next(description).map(|route| Path::new(description, route));
            if self.path.is_some() {
                return;
            } else if !self.paths.has_failures() {
                self.resumes_at = SimTime::NEVER;
                return;
            }
            self.paths.begin_round();
            self.barren_rounds += 1;
            if self.barren_rounds >= HOPEFUL_ROUNDS {
                self.resumes_at = now + (now - self.succeeded_at) / 4;
            }
        }
    }

    pub(super) fn is_on(&self, route: &Route) -> bool {
        self.path.as_ref().is_some_and(|path| path.route == *route)
            || self.inquiry.as_ref().is_some_and(|(inquiry, _)| inquiry.envelope.route == *route)
    }

    pub(super) fn is_connected(&self) -> bool {
        self.path.is_some()
    }

    pub(super) fn round_trip(&self) -> SimDuration {
        self.path.as_ref().map_or(SimDuration::ZERO, |path| path.round_trip)
    }

    /// How many exchanges for a purpose, or else fetches, are open, and their bytes.
    fn load(&self, purpose: Option<Purpose>) -> (usize, usize) {
        let alike = self.open.values().filter(|open| open.request.purpose() == purpose);
        alike.fold((0, 0), |(count, bytes), open| (count + 1, bytes + open.bytes))
    }

    pub(super) fn can_exchange(&self, purpose: Purpose) -> bool {
        let (count, bytes) = self.load(Some(purpose));
        self.is_connected() && count < MOST_EXCHANGES && bytes < MOST_CHALLENGE_BYTES
    }

    pub(super) fn is_fetching(&self) -> bool {
        self.load(None).0 > 0
    }

    /// It asks for twice what fills the path.
    pub(super) fn can_fetch(&self) -> bool {
        let (count, bytes) = self.load(None);
        let is_full = |path: &Path| {
            count >= 2 && SimDuration::on_wire(bytes, path.rate_bps) > path.round_trip * 2
        };
        count < MOST_FETCHES && self.path.as_ref().is_some_and(|path| !is_full(path))
    }

    /// Sends the first letter of a request, for which it must be connected.
    pub(super) fn ask(
        &mut self,
        context: &mut Context,
        request: Request,
        letter: &Letter,
        (bytes, work): (usize, SimDuration),
    ) {
        let Some(path) = &self.path else { return };
        self.serial = self.serial.wrapping_add(1);
        post::send(context, &path.route, self.serial, letter);
        if self.open.is_empty() {
            self.heard_at = context.now;
        }
        self.open.insert(self.serial, Open { request, bytes, work, answer: Assembly::default() });
        self.reckon(context);
    }

    /// Works out how long the next answer can take, if the other sinks ask as much.
    fn reckon(&mut self, context: &mut Context) {
        let (Some(path), sinks) = (&self.path, context.description.network.sinks.len()) else {
            return;
        };
        let bytes: usize = self.open.values().map(|open| open.bytes).sum();
        let work = self.open.values().map(|open| open.work).max().unwrap_or_default();
        let shares = sinks.min(MOST_SHARERS) * (Class::Routed.pushes() + 1);
        let carrying = SimDuration::on_wire(bytes, path.rate_bps) * shares;
        let once = LEAST_PATIENCE + path.round_trip * 4 + carrying + work * (2 * sinks);
        self.patience = once * (1 + self.slack + self.trial_slack());
        self.hope(context, self.heard_at + self.patience);
    }

    /// A silent path may have been only busy, or one of many dead ones. Adding 1, 2, 1, 4, 1, 2, 1, 8
    /// and so on serves both (compare Luby, Sinclair and Zuckerman 1993).
    fn trial_slack(&self) -> usize {
        self.timeouts & self.timeouts.wrapping_neg()
    }

    /// Lets the driver know that the run has not stalled, and no more often than it must.
    pub(super) fn hope(&mut self, context: &mut Context, until: SimTime) {
        if until > self.hopes_until && self.barren_rounds < HOPEFUL_ROUNDS {
            self.hopes_until = until + (until - context.now).max(LEAST_PATIENCE);
            let until = self.hopes_until;
            context.events.push_back(Event::Confirmation(Confirmation::Awaited { until }));
        }
    }

    pub(super) fn next_timeout(&self) -> SimTime {
        match (&self.path, &self.inquiry) {
            (_, Some((_, ends_at))) => *ends_at,
            (Some(_), _) if !self.open.is_empty() => self.heard_at + self.patience,
            (None, _) if self.resumes_at > SimTime::ZERO => self.resumes_at,
            _ => SimTime::NEVER,
        }
    }

    /// Says whether the path has been silent for too long.
    pub(super) fn handle_timeout(&mut self, context: &mut Context) -> bool {
        if self.next_timeout() > context.now {
            return false;
        }
        self.conclude(context, &[]);
        self.settled.extend(self.open.keys());
        self.resumes_at = SimTime::ZERO;
        self.timeouts += usize::from(self.is_connected());
        self.is_connected()
    }

    pub(super) fn succeeded(&mut self, now: SimTime) {
        self.slack += self.trial_slack();
        (self.succeeded_at, self.barren_rounds, self.timeouts) = (now, 0, 0);
    }

    /// Gives up the path, and gives back what was open on it.
    pub(super) fn abandon(&mut self, context: &mut Context) -> Vec<Request> {
        if let Some(path) = self.path.take() {
            self.inquire(context, path);
            (self.number, self.resumes_at) = (self.number + 1, SimTime::ZERO);
            context.events.push_back(Event::Confirmation(Confirmation::PathFailed));
        }
        std::mem::take(&mut self.open).into_values().map(|open| open.request).collect()
    }

    /// Each round that has found nothing doubles the time that links get for their reports.
    fn inquire(&mut self, context: &mut Context, path: Path) {
        let (links, serials) = (path.route.len(), std::mem::take(&mut self.settled).into());
        let hop_time = path.hop_time * (1 << self.barren_rounds.min(HOPEFUL_ROUNDS));
        self.serial = self.serial.wrapping_add(1);
        if let Some(inquiry) = Inquiry::open(context, (path.route, self.serial), serials, hop_time)
        {
            let ends_at = context.now + inquiry.patience(links);
            post::send_inquiry(context, &inquiry);
            self.inquiry = Some((inquiry, ends_at));
            self.hope(context, ends_at);
        }
    }

    fn conclude(&mut self, context: &mut Context, report: &[u8]) {
        if let Some((inquiry, _)) = self.inquiry.take() {
            let fault = inquiry.judge(context, report);
            self.paths.fail(&context.description, &inquiry.envelope.route, fault);
        }
    }

    /// Takes a part that came along the path, and gives the answer that it completes.
    pub(super) fn receive(&mut self, context: &mut Context, part: Part) -> Option<Answer> {
        let serial = part.envelope.serial;
        if part.envelope.is_inquiry {
            if self.inquiry.as_ref().is_some_and(|(asked, _)| asked.envelope.serial == serial) {
                self.conclude(context, &part.bytes);
            }
            return None;
        }
        let answer = self.answer(context, part)?;
        self.settled.drain(..self.settled.len().saturating_sub(MOST_RECALLED - 1));
        self.settled.push_back(serial);
        Some(answer)
    }

    fn answer(&mut self, context: &mut Context, part: Part) -> Option<Answer> {
        let Part { kind, envelope, bytes } = part;
        let (open, layout) = (self.open.get_mut(&envelope.serial)?, context.description.layout);
        let length = envelope.length as usize;
        let is_expected = match open.request {
            Request::Fetch(_) => {
                kind == Kind::Fetched && length == layout.material_bytes + open.bytes
            }
            _ => {
                kind == Kind::Exchange
                    && length <= PublicKey::MOST_CLAIMS * (layout.material_bytes + 8)
            }
        };
        if !is_expected || !open.answer.add(&envelope, &bytes) {
            return Some(Answer::Nonsense);
        }
        let Some(mut letter) = open.answer.take() else {
            // A trickle of tiny parts is no sign of life.
            if kind == Kind::Fetched && 2 * bytes.len() >= layout.room() {
                self.heard_at = context.now;
                self.hope(context, self.heard_at + self.patience);
            }
            return None;
        };
        let answer = match &mut open.request {
            &mut Request::Fetch(generation) => {
                let bytes = letter.split_off(layout.material_bytes);
                Some(Answer::Rows { generation, tag: letter, bytes })
            }
            Request::Exchange { purpose, generations, verifier, is_revealed } => {
                let meter = context.work.meter(Task::Confirm);
                match postcard::from_bytes(&letter) {
                    Ok(Letter::Commitment(commitment)) if !*is_revealed => {
                        let seed = Letter::Seed(verifier.reveal(commitment));
                        *is_revealed = true;
                        post::send(context, &envelope.route, envelope.serial, &seed);
                        None
                    }
                    Ok(Letter::Opening(nonce)) if verifier.accepts(&nonce, meter) => {
                        Some(Answer::Proved(*purpose, generations.clone()))
                    }
                    Ok(Letter::Refusal(hints))
                        if *purpose == Purpose::Confirm
                            && !hints.is_empty()
                            && hints.iter().all(|hint| (hint.0 as usize) < generations.len()) =>
                    {
                        Some(Answer::Refused(generations.clone(), hints))
                    }
                    _ => return Some(Answer::Nonsense),
                }
            }
        };
        if answer.is_some() {
            self.open.remove(&envelope.serial);
        }
        let was_prompt = (context.now - self.heard_at) * 4 < self.patience;
        self.slack -= usize::from(was_prompt && self.slack > 0 && self.barren_rounds == 0);
        self.heard_at = context.now;
        self.reckon(context);
        answer
    }
}
