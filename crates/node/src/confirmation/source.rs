//! Answers the sinks' challenges and sends them rows. Anyone may have written what it reads.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;

use morpho_mova::{Claim, Prover, PublicKey, Purpose, Refusal};

use super::post::{self, Part};
use crate::strategy::Context;
use crate::wire::{Assembly, Letter, Route};
use crate::{Kind, Payload, Task};

/// What requests may hold, and more for each sink. Past that all are forgotten, and asked again.
const MOST_BYTES: usize = 64 << 20;
const BYTES_PER_SINK: usize = 2 << 20;
/// What keeping anything is taken to cost, and a claim beside its tag.
const ENTRY_BYTES: usize = 256;
const CLAIM_BYTES: usize = 48;

/// A request is known by its whole route, so that no node off that route can disturb it.
type Key = (Route, u32);

/// The results of a source's job.
pub(crate) struct Reply {
    key: Key,
    answer: Option<Answer>,
}

enum Answer {
    /// With the bytes that it holds.
    Commitment(Prover, usize),
    Letter(Letter),
    Rows(Vec<u8>),
}

#[derive(Default)]
struct Requests {
    arriving: BTreeMap<Key, Assembly>,
    /// Whole letters, with their serial numbers. Routes take turns.
    waiting: BTreeMap<Route, VecDeque<(u32, Vec<u8>)>>,
    committed: BTreeMap<Key, (Prover, usize)>,
    bytes: usize,
}

pub(crate) struct Source {
    file: Payload,
    requests: Requests,
    served: Route,
    longest_letter: usize,
    most_bytes: usize,
}

fn cost(route: &Route, bytes: usize) -> usize {
    ENTRY_BYTES + size_of_val(&route[..]) + bytes
}

impl Source {
    pub(super) fn new(context: &mut Context, file: Payload) -> Self {
        let key = context.agent.tagger().and_then(|tagger| tagger.secret_key());
        let longest_letter = key.map(|key| key.public().sizes()).map_or(CLAIM_BYTES, |sizes| {
            sizes.denial.max(sizes.confirmation)
                + PublicKey::MOST_CLAIMS * (CLAIM_BYTES + sizes.tag)
        });
        let sinks = context.description.network.sinks.len();
        let most_bytes = MOST_BYTES + sinks * (BYTES_PER_SINK + 2 * longest_letter);
        Self {
            file,
            requests: Requests::default(),
            served: Route::new(),
            longest_letter,
            most_bytes,
        }
    }

    pub(super) fn receive(&mut self, Part { envelope, bytes, .. }: Part) {
        if envelope.length as usize > self.longest_letter {
            return;
        } else if self.requests.bytes > self.most_bytes {
            self.requests = Requests::default();
        }
        let Requests { arriving, waiting, bytes: held, .. } = &mut self.requests;
        let key = (envelope.route.clone(), envelope.serial);
        let known = arriving.remove(&key).inspect(|it| *held -= cost(&key.0, it.bytes()));
        let mut assembly = known.unwrap_or_default();
        if !assembly.add(&envelope, &bytes) {
            return;
        }
        if let Some(letter) = assembly.take() {
            *held += cost(&key.0, letter.len());
            waiting.entry(key.0).or_default().push_back((key.1, letter));
        } else {
            *held += cost(&key.0, assembly.bytes());
            arriving.insert(key, assembly);
        }
    }

    pub(super) fn has_work(&self) -> bool {
        !self.requests.waiting.is_empty()
    }

    pub(super) fn start(&mut self, context: &mut Context) -> Option<Reply> {
        let waiting = &mut self.requests.waiting;
        let later = waiting.range::<Route, _>((Bound::Excluded(&self.served), Bound::Unbounded));
        let route = later.chain(&*waiting).next()?.0.clone();
        let mut letters = waiting.remove(&route)?;
        let (serial, letter) = letters.pop_front()?;
        waiting.extend((!letters.is_empty()).then(|| (route.clone(), letters)));
        self.requests.bytes -= cost(&route, letter.len());
        self.served.clone_from(&route);

        let key = (route, serial);
        let answer = match postcard::from_bytes(&letter) {
            Ok(Letter::Challenge { denies, claims, challenge }) => {
                let purpose = if denies { Purpose::Deny } else { Purpose::Confirm };
                let refusal = Answer::Letter(Letter::Refusal(Vec::new()));
                self.commit(context, purpose, claims, &challenge).or(Some(refusal))
            }
            Ok(Letter::Seed(seed)) => self.open(context, &key, &seed),
            Ok(Letter::Fetch(generation)) => self.own(context, generation).map(|(claim, rows)| {
                Answer::Rows([&claim.tag[..], &self.file.slice(rows)].concat())
            }),
            _ => None,
        };
        Some(Reply { key, answer })
    }

    /// Its claim about a generation and the place of that in its file, if it has published it.
    fn own(
        &self,
        context: &mut Context,
        generation: u32,
    ) -> Option<(Claim, std::ops::Range<usize>)> {
        let Context { description, now, node, agent, work, .. } = context;
        let is_out = generation < description.blocks.started(*now);
        let rows = is_out.then(|| description.own_part(*node, generation))??.1.bytes;
        let bytes = || self.file.slice(rows.clone());
        Some((agent.tagger()?.own(generation, bytes, work.meter(Task::Confirm)), rows))
    }

    /// The only tags that it ever gives out are those of its own generations.
    fn commit(
        &self,
        context: &mut Context,
        purpose: Purpose,
        claims: Vec<(u32, [u8; 32], Vec<u8>)>,
        challenge: &[u8],
    ) -> Option<Answer> {
        let key = context.agent.tagger()?.secret_key()?.clone();
        if claims.len() > PublicKey::MOST_CLAIMS {
            return None;
        }
        let own = claims.iter().map(|claim| Some(self.own(context, claim.0)?.0));
        let own: Vec<Claim> = own.collect::<Option<_>>()?;
        let claims =
            Vec::from_iter(claims.into_iter().map(|(_, digest, tag)| Claim::new(digest, tag)));
        let (is_known, meter) =
            (|at: usize| claims[at] == own[at], context.work.meter(Task::Confirm));
        match key.commit(purpose, &claims, challenge, is_known, meter) {
            Ok(prover) => Some(Answer::Commitment(
                prover,
                claims.len() * (CLAIM_BYTES + key.public().sizes().tag),
            )),
            Err(Refusal::False(places)) => {
                let hints = places.into_iter().map(|at| (at as u32, own[at].tag.clone()));
                Some(Answer::Letter(Letter::Refusal(hints.collect())))
            }
            Err(_) => None,
        }
    }

    fn open(&mut self, context: &mut Context, key: &Key, seed: &[u8; 32]) -> Option<Answer> {
        let (prover, bytes) = self.requests.committed.remove(key)?;
        self.requests.bytes -= cost(&key.0, bytes);
        let public = context.agent.tagger()?.secret_key()?.public();
        let nonce = prover.open(public, seed, context.work.meter(Task::Confirm));
        // A refusal spares the sink its wait.
        Some(Answer::Letter(nonce.map_or(Letter::Refusal(Vec::new()), Letter::Opening)))
    }

    pub(super) fn finish(&mut self, context: &mut Context, Reply { key, answer }: Reply) {
        match answer {
            None => {}
            Some(Answer::Letter(letter)) => post::send(context, &key.0, key.1, &letter),
            Some(Answer::Rows(rows)) => {
                post::send_bytes(context, (&key.0, key.1), Kind::Fetched, rows.into());
            }
            Some(Answer::Commitment(prover, bytes)) => {
                post::send(context, &key.0, key.1, &Letter::Commitment(prover.commitment()));
                let Requests { committed, bytes: held, .. } = &mut self.requests;
                *held += cost(&key.0, bytes);
                let earlier = committed.insert(key.clone(), (prover, bytes));
                *held -= earlier.map_or(0, |(_, bytes)| cost(&key.0, bytes));
            }
        }
    }
}
