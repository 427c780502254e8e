//! What one node can do with the tags of generations.

use std::sync::Arc;

use morpho_coding::{Meter, Op, Stream};
use morpho_mova::{Claim, PublicKey, Purpose, Refusal, SecretKey, Verifier};
use sha2::{Digest, Sha256};

use crate::GenerationCache;
use crate::transfer::Descriptor;

/// One node's keys. Each source has a session of its own, by which the others name it.
pub(crate) trait Keys: Send {
    /// A node that is no source gets a tag that is not true.
    fn tag(&mut self, digest: &[u8; 32], meter: &mut Meter) -> Vec<u8>;

    /// Another tag, which is not true, alike under both backends.
    fn alter(&mut self, tag: &[u8]) -> Vec<u8>;

    /// Whether each claim is true; false for all if only the source can tell.
    fn check(&mut self, _source: usize, claims: &[Claim], _: &mut Meter) -> Vec<bool> {
        vec![false; claims.len()]
    }

    fn public_key(&self, _session: usize) -> Option<&Arc<PublicKey>> {
        None
    }

    fn secret_key(&self) -> Option<&Arc<SecretKey>> {
        None
    }
}

/// One node's part in a scheme that tags generations.
#[doc(hidden)]
pub struct Tagger {
    descriptor: Arc<Descriptor>,
    keys: Box<dyn Keys>,
    /// Gives the seeds of challenges.
    secret: Stream,
    own: GenerationCache<Claim>,
}

impl Tagger {
    pub(crate) fn new(descriptor: Arc<Descriptor>, keys: Box<dyn Keys>, secret: Stream) -> Self {
        Self { descriptor, keys, secret, own: GenerationCache::new() }
    }

    /// SHA-256 of a generation's id and its bytes of the file.
    pub fn digest(&self, generation: u32, bytes: &[u8], meter: &mut Meter) -> [u8; 32] {
        let id = self.descriptor.generation(generation, meter).map(|it| it.id).unwrap_or_default();
        meter.record(Op::Sha256Block, (id.len() + bytes.len() + 9).div_ceil(64));
        Sha256::new().chain_update(id).chain_update(bytes).finalize().into()
    }

    /// A source's claim about one of its generations, which it remembers for a while.
    pub fn own<B: AsRef<[u8]>>(
        &mut self,
        generation: u32,
        bytes: impl FnOnce() -> B,
        meter: &mut Meter,
    ) -> Claim {
        let claim = self.own.get(generation).cloned().unwrap_or_else(|| {
            let digest = self.digest(generation, bytes().as_ref(), meter);
            Claim::new(digest, self.keys.tag(&digest, meter))
        });
        self.own.get_or_insert_with(generation, || claim).clone()
    }

    /// Whether a tag can be checked only with its source's help.
    pub fn is_undeniable(&self) -> bool {
        self.keys.public_key(0).is_some()
    }

    /// Whether each claim about the generations of a session is true, unless tags are undeniable.
    pub fn check(&mut self, session: usize, claims: &[Claim], meter: &mut Meter) -> Vec<bool> {
        let sources = self.descriptor.transfer.sessions.get(session).and_then(|it| it.first());
        self.keys.check(sources.map_or(usize::MAX, |source| source.0), claims, meter)
    }

    /// The key with which the source of a session is challenged.
    pub fn public_key(&self, session: usize) -> Option<&Arc<PublicKey>> {
        self.keys.public_key(session)
    }

    /// The key with which this node answers challenges.
    pub fn secret_key(&self) -> Option<&Arc<SecretKey>> {
        self.keys.secret_key()
    }

    /// Starts an exchange with the source of a session.
    pub fn challenge(
        &mut self,
        session: usize,
        purpose: Purpose,
        claims: &[Claim],
        meter: &mut Meter,
    ) -> Result<(Verifier, Vec<u8>), Refusal> {
        let key = self.keys.public_key(session).ok_or(Refusal::Malformed)?;
        key.challenge(purpose, claims, &mut self.secret, meter)
    }

    /// What an attacker can put in a tag's place.
    pub fn alter(&mut self, tag: &[u8]) -> Vec<u8> {
        self.keys.alter(tag)
    }
}
