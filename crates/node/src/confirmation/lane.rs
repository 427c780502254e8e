//! What a sink holds back of one source's generations, and what it does next with each.
//!
//! ```text
//! solved --> fresh -- confirmed --> delivered
//!             ^  \ refused
//!             |   disputed -- denied --> wanted
//!             +----------- fetched --------+
//! ```
//!
//! An ordinary signature needs no exchange: the sink checks it, and a false one counts as denied.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use morpho_mova::{Claim, PublicKey, Purpose, Verifier};

use super::line::{Answer, Line, Request};
use super::post::Part;
use crate::strategy::Context;
use crate::wire::Letter;
use crate::{Confirmation, Description, Event, SimDuration, SimTime, Task};

/// Past this many bytes held back, a solved generation is fetched later instead.
const MOST_HELD_BYTES: usize = 256 << 20;
/// The first claim of a batch waits this long for others, or two round trips if that is longer.
const LEAST_GATHERING: SimDuration = SimDuration::from_nanos(50_000_000);
/// No exchange takes the source more Homs than so many tags do, beyond one for each claim.
const TAGS_PER_EXCHANGE: usize = 5;

/// A generation's bytes as the sink has them.
pub(crate) struct Version {
    bytes: Vec<u8>,
    /// `None` if what came as its tag could be that of nothing.
    claim: Option<Claim>,
    /// The tag that a refusal gave, while that is tried instead.
    hint: Option<Vec<u8>>,
    held_at: SimTime,
    /// The path along which it was fetched, if it was.
    path: Option<u32>,
}

impl Version {
    /// Hashes the bytes, which is part of a job.
    pub(super) fn new(
        context: &mut Context,
        generation: u32,
        tag: Vec<u8>,
        bytes: Vec<u8>,
    ) -> Self {
        let session = generation as usize % context.description.sessions.len();
        let meter = context.work.meter(Task::Confirm);
        let claim = context.agent.tagger().and_then(|tagger| {
            let is_tag = tagger.public_key(session).is_none_or(|key| key.is_tag(&tag, meter));
            is_tag.then(|| Claim::new(tagger.digest(generation, &bytes, meter), tag))
        });
        Self { bytes, claim, hint: None, held_at: SimTime::ZERO, path: None }
    }

    fn claim(&self) -> Option<Claim> {
        let Claim { digest, tag, .. } = self.claim.as_ref()?;
        Some(Claim::new(*digest, self.hint.as_ref().unwrap_or(tag).clone()))
    }
}

/// The results of a sink's job.
pub(crate) enum Finding {
    Hashed(u32, Version),
    Checked(Vec<(u32, bool)>),
    Challenged {
        purpose: Purpose,
        generations: Vec<u32>,
        /// `None` if a hint was no tag.
        made: Option<(Verifier, Letter)>,
        /// The challenge's bytes, and about how long the source will take over it.
        load: (usize, SimDuration),
    },
}

pub(super) struct Lane {
    session: usize,
    is_undeniable: bool,
    batch: usize,
    pub(super) line: Line,
    versions: BTreeMap<u32, Version>,
    held_bytes: usize,
    fresh: BTreeSet<u32>,
    disputed: BTreeSet<u32>,
    wanted: BTreeSet<u32>,
    /// Generations that have been fetched and not hashed, each with its path, tag and bytes.
    unhashed: VecDeque<(u32, u32, Vec<u8>, Vec<u8>)>,
    /// Whether the fresh claims have waited long enough, and else when they will have.
    is_due: bool,
    due_at: SimTime,
    /// A path brings one generation on trial, and more once that has been confirmed.
    trust: Trust,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Trust {
    Untried,
    OnTrial,
    Earned,
}

/// How many bytes of its source's file a generation holds.
pub(super) fn file_bytes(description: &Description, generation: u32) -> usize {
    description.parts(generation).map(|part| part.bytes.len()).sum()
}

impl Lane {
    pub(super) fn new(context: &Context, session: usize, is_undeniable: bool, line: Line) -> Self {
        Self {
            session,
            is_undeniable,
            batch: context.description.defence.batch.min(PublicKey::MOST_CLAIMS),
            line,
            versions: BTreeMap::new(),
            held_bytes: 0,
            fresh: BTreeSet::new(),
            disputed: BTreeSet::new(),
            wanted: BTreeSet::new(),
            unhashed: VecDeque::new(),
            is_due: false,
            due_at: SimTime::NEVER,
            trust: Trust::Untried,
        }
    }

    pub(super) fn wants_more(&self) -> bool {
        !self.wanted.is_empty()
    }

    pub(super) fn want(&mut self, generation: u32) {
        self.wanted.insert(generation);
    }

    /// Has the fresh claims go without waiting for others.
    pub(super) fn hurry(&mut self) {
        (self.is_due, self.due_at) = (!self.fresh.is_empty(), SimTime::NEVER);
    }

    pub(super) fn hold(&mut self, context: &mut Context, generation: u32, mut version: Version) {
        let (is_tag, is_fetched) = (version.claim.is_some(), version.path.is_some());
        if !is_fetched && self.held_bytes > MOST_HELD_BYTES {
            return self.want(generation);
        }
        version.held_at = context.now;
        self.held_bytes += version.bytes.len();
        self.versions.insert(generation, version);
        if !is_tag {
            return self.deny(context, generation);
        }
        self.fresh.insert(generation);
        let is_last =
            self.trust != Trust::Earned || !self.line.is_fetching() && self.unhashed.is_empty();
        if !self.is_undeniable || is_fetched && is_last {
            self.hurry();
        } else if !self.is_due {
            self.line.connect(context);
            let gathering = LEAST_GATHERING.max(self.line.round_trip() * 2);
            self.due_at = self.due_at.min(context.now + gathering);
        }
    }

    fn release(&mut self, generation: u32) -> Option<Version> {
        self.versions.remove(&generation).inspect(|it| self.held_bytes -= it.bytes.len())
    }

    fn deliver(&mut self, context: &mut Context, generation: u32) {
        let Some(Version { mut bytes, held_at, path, .. }) = self.release(generation) else {
            return;
        };
        if path == Some(self.line.number) {
            self.trust = Trust::Earned;
        }
        self.line.succeeded(context.now);
        let (description, after) = (&context.description, context.now - held_at);
        bytes.resize(description.generation_size() * description.layout.payload_bytes, 0);
        let confirmed = Event::Confirmation(Confirmation::Confirmed { generation, after });
        context.events.extend([confirmed, Event::Decoded { generation, bytes }]);
    }

    fn deny(&mut self, context: &mut Context, generation: u32) {
        let Some(Version { path, .. }) = self.release(generation) else { return };
        context.events.push_back(Event::Confirmation(Confirmation::Denied { generation }));
        self.want(generation);
        if path == Some(self.line.number) {
            self.abandon_path(context);
        }
    }

    /// All that was heard along a path that has failed may be a lie, so every claim starts afresh.
    fn abandon_path(&mut self, context: &mut Context) {
        for request in self.line.abandon(context) {
            match request {
                Request::Exchange { generations, .. } => self.fresh.extend(generations),
                Request::Fetch(generation) => self.want(generation),
            }
        }
        self.fresh.append(&mut self.disputed);
        self.versions.values_mut().for_each(|version| version.hint = None);
        self.trust = Trust::Untried;
        self.hurry();
    }

    /// A differing tag is tried once. The claim to deny is the sink's own, as a hint may be forged.
    fn dispute(&mut self, generations: Vec<u32>, hints: Vec<(u32, Vec<u8>)>) {
        let mut hints = BTreeMap::from_iter(hints);
        for (place, generation) in (0..).zip(generations) {
            let Some(version) = self.versions.get_mut(&generation) else { continue };
            if let Some(hint) = hints.remove(&place) {
                let differs = version.claim.as_ref().is_some_and(|claim| claim.tag != hint);
                version.hint = (differs && version.hint.is_none()).then_some(hint);
                if version.hint.is_none() {
                    self.disputed.insert(generation);
                    continue;
                }
            }
            self.fresh.insert(generation);
        }
        self.hurry();
    }

    pub(super) fn receive(&mut self, context: &mut Context, part: Part) {
        match self.line.receive(context, part) {
            None => {}
            Some(Answer::Proved(Purpose::Confirm, generations)) => {
                generations.into_iter().for_each(|generation| self.deliver(context, generation));
            }
            Some(Answer::Proved(Purpose::Deny, generations)) => {
                generations.into_iter().for_each(|generation| self.deny(context, generation));
            }
            Some(Answer::Refused(generations, hints)) => self.dispute(generations, hints),
            Some(Answer::Rows { generation, tag, bytes }) => {
                context.events.push_back(Event::Confirmation(Confirmation::Fetched { generation }));
                self.unhashed.push_back((generation, self.line.number, tag, bytes));
            }
            Some(Answer::Nonsense) => self.abandon_path(context),
        }
    }

    pub(super) fn next_timeout(&self) -> SimTime {
        self.due_at.min(self.line.next_timeout())
    }

    pub(super) fn handle_timeout(&mut self, context: &mut Context) {
        if self.line.handle_timeout(context) {
            self.abandon_path(context);
        }
        if self.due_at <= context.now {
            self.hurry();
        }
    }

    /// Finds a path if it needs one, and asks for what it wants. Every change ends with this.
    pub(super) fn advance(&mut self, context: &mut Context) {
        if self.wants_more() || self.is_undeniable && !self.versions.is_empty() {
            self.line.connect(context);
        }
        while self.trust != Trust::OnTrial
            && self.fresh.len() + self.unhashed.len() < PublicKey::MOST_CLAIMS
            && self.wants_more()
            && self.line.can_fetch()
            && let Some(generation) = self.wanted.pop_first()
        {
            let load = (file_bytes(&context.description, generation), self.tagging(context));
            self.line.ask(context, Request::Fetch(generation), &Letter::Fetch(generation), load);
            if self.trust == Trust::Untried {
                self.trust = Trust::OnTrial;
            }
        }
    }

    /// How long the source takes to tag a generation.
    fn tagging(&self, context: &Context) -> SimDuration {
        let description = &context.description;
        let cpu = &description.cpus[description.sessions[self.session][0].0];
        cpu.time_of_all(&description.costs.sign_generation)
    }

    fn next_purpose(&self) -> Option<Purpose> {
        let is_ready = self.is_due || self.fresh.len() >= self.batch;
        if is_ready && (!self.is_undeniable || self.line.can_exchange(Purpose::Confirm)) {
            return Some(Purpose::Confirm);
        }
        (!self.disputed.is_empty() && self.line.can_exchange(Purpose::Deny))
            .then_some(Purpose::Deny)
    }

    pub(super) fn has_work(&self) -> bool {
        !self.unhashed.is_empty() || self.next_purpose().is_some()
    }

    pub(super) fn start(&mut self, context: &mut Context) -> Option<Finding> {
        let finding = match self.unhashed.pop_front() {
            Some((generation, path, tag, bytes)) => {
                let version = Version::new(context, generation, tag, bytes);
                Finding::Hashed(generation, Version { path: Some(path), ..version })
            }
            None => self.question(context, self.next_purpose()?)?,
        };
        let ends_at =
            context.now + context.description.cpus[context.node].time_of_all(&context.work);
        self.line.hope(context, ends_at);
        Some(finding)
    }

    /// Checks the next batch of claims, or makes a challenge about it.
    fn question(&mut self, context: &mut Context, purpose: Purpose) -> Option<Finding> {
        let (from, most) = match purpose {
            Purpose::Confirm => (&mut self.fresh, self.batch),
            Purpose::Deny => (&mut self.disputed, 1),
        };
        let taken = std::iter::from_fn(|| from.pop_first()).take(most);
        let claim = |generation| Some((generation, self.versions.get(&generation)?.claim()?));
        let (generations, claims): (Vec<u32>, Vec<Claim>) = taken.filter_map(claim).unzip();
        if self.fresh.is_empty() {
            self.hurry();
        }
        let tagging = self.tagging(context) * (claims.len() + TAGS_PER_EXCHANGE);
        let (tagger, meter) = (context.agent.tagger()?, context.work.meter(Task::Confirm));
        if !self.is_undeniable {
            let verdicts = tagger.check(self.session, &claims, meter);
            return Some(Finding::Checked(generations.into_iter().zip(verdicts).collect()));
        }
        let made = tagger.challenge(self.session, purpose, &claims, meter).ok();
        // The source rebuilds the challenge before it opens its commitment.
        let source = context.description.sessions[self.session][0].0;
        let work = tagging + context.description.cpus[source].time(meter);
        let load = (made.as_ref().map_or(0, |(_, challenge)| challenge.len()), work);
        let made = made.map(|(verifier, challenge)| {
            let claims = generations.iter().zip(claims).map(|(&at, it)| (at, it.digest, it.tag));
            let denies = purpose == Purpose::Deny;
            (verifier, Letter::Challenge { denies, claims: claims.collect(), challenge })
        });
        Some(Finding::Challenged { purpose, generations, made, load })
    }

    /// `path` is the one that the job began on.
    pub(super) fn finish(&mut self, context: &mut Context, path: u32, finding: Finding) {
        match finding {
            Finding::Hashed(generation, version) => self.hold(context, generation, version),
            Finding::Checked(verdicts) => {
                for (generation, is_true) in verdicts {
                    let act = if is_true { Self::deliver } else { Self::deny };
                    act(self, context, generation);
                }
            }
            Finding::Challenged { generations, .. } if path != self.line.number => {
                self.fresh.extend(generations);
                self.hurry();
            }
            Finding::Challenged { purpose, generations, made: Some((verifier, letter)), load } => {
                let request =
                    Request::Exchange { purpose, generations, verifier, is_revealed: false };
                self.line.ask(context, request, &letter, load);
            }
            Finding::Challenged { generations, .. } => {
                self.fresh.extend(generations);
                self.abandon_path(context);
            }
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.versions.is_empty()
            && !self.wants_more()
            && !self.line.is_fetching()
            && self.unhashed.is_empty()
    }
}
