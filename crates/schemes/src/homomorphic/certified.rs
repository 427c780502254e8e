//! Per-generation material: a body, followed by its source's BLS signature on it.

use std::cell::OnceCell;

use morpho_coding::Meter;
use morpho_curve::{Backend, G1, G2, Prepared, Secret};

use super::keys::{G1_BYTES, G2_BYTES, PublicKey, is_aggregate};
use crate::{Generation, GenerationCache};

/// A [`GenerationKey`] and its certificate.
pub(super) const CERTIFIED_KEY_BYTES: usize = G2_BYTES + G1_BYTES;

/// One source's material, as it travels and as it is used.
struct Entry<T> {
    bytes: Vec<u8>,
    value: T,
}

/// The material that one node has made or admitted, for each generation and source.
pub(super) struct Materials<T> {
    scheme: &'static str,
    cache: GenerationCache<Vec<Option<Entry<T>>>>,
}

impl<T> Materials<T> {
    pub(super) fn new(scheme: &'static str) -> Self {
        Self { scheme, cache: GenerationCache::new() }
    }

    pub(super) fn get(&self, generation: &Generation, position: usize) -> Option<&T> {
        self.entry(generation, position).map(|entry| &entry.value)
    }

    /// Signs and keeps this node's own material, and gives the bytes to send.
    pub(super) fn announce<B: Backend>(
        &mut self,
        (generation, position): (&Generation, usize),
        (mut bytes, value): (Vec<u8>, T),
        key: &Secret,
        meter: &mut Meter,
    ) -> Vec<u8> {
        let hash = self.hash::<B>(generation, position, &bytes, meter);
        hash.times_secret(key, meter).encode(&mut bytes, meter);
        self.keep(generation, position, &bytes, value);
        bytes
    }

    /// Checks the signature on `bytes`, and only then lets `parse` read the body. The first valid
    /// copy stays, so a source that signs two cannot change what this node accepts.
    pub(super) fn admit<B: Backend>(
        &mut self,
        (generation, position): (&Generation, usize),
        bytes: &[u8],
        (key, generator): (&PublicKey<B>, &Prepared<B>),
        meter: &mut Meter,
        parse: impl FnOnce(&[u8], &mut Meter) -> Option<T>,
    ) -> bool {
        if let Some(entry) = self.entry(generation, position) {
            return entry.bytes == bytes;
        }
        let check = || -> Option<T> {
            let (body, signature) = bytes.split_last_chunk::<G1_BYTES>()?;
            let signature = G1::<B>::decode(signature, meter).ok()?;
            let hash = self.hash::<B>(generation, position, body, meter);
            is_aggregate(signature, generator, &[(hash, key.prepared.clone())], meter)
                .then(|| parse(body, meter))?
        };
        let Some(value) = check() else {
            return false;
        };
        self.keep(generation, position, bytes, value);
        true
    }

    pub(super) fn forget(&mut self, generation: u32) {
        self.cache.forget(generation);
    }

    fn entry(&self, generation: &Generation, position: usize) -> Option<&Entry<T>> {
        self.cache.get(generation.index)?.get(position)?.as_ref()
    }

    fn keep(&mut self, generation: &Generation, position: usize, bytes: &[u8], value: T) {
        let empty = || generation.sources.iter().map(|_| None).collect();
        let bytes = bytes.to_vec();
        self.cache.get_or_insert_with(generation.index, empty)[position] =
            Some(Entry { bytes, value });
    }

    fn hash<B: Backend>(
        &self,
        generation: &Generation,
        position: usize,
        body: &[u8],
        meter: &mut Meter,
    ) -> G1<B> {
        let label = generation.label(self.scheme, "certificate");
        G1::<B>::hash(&label.number(position as u64).bytes(body), meter)
    }
}

/// The point Z = z * Q with which a source of Schabhüser's schemes signs one generation.
pub(super) struct GenerationKey<B: Backend> {
    point: G2<B>,
    prepared: OnceCell<Prepared<B>>,
}

impl<B: Backend> GenerationKey<B> {
    /// Z's encoding, and Z.
    pub(super) fn new(z: &Secret, meter: &mut Meter) -> (Vec<u8>, Self) {
        let (point, mut bytes) = (G2::<B>::from_secret(z, meter), Vec::new());
        point.encode(&mut bytes, meter);
        let prepared = OnceCell::new();
        (bytes, Self { point, prepared })
    }

    /// Refuses the identity, under which every signature would verify.
    pub(super) fn parse(bytes: &[u8], meter: &mut Meter) -> Option<Self> {
        let point = G2::<B>::decode(bytes, meter).ok()?;
        let prepared = OnceCell::new();
        (!point.is_identity()).then_some(Self { point, prepared })
    }

    pub(super) fn prepared(&self, meter: &mut Meter) -> &Prepared<B> {
        self.prepared.get_or_init(|| Prepared::new(&self.point, meter))
    }
}

/// The secrets from which a source derives and certifies each generation's z.
pub(super) struct Certifier {
    pub(super) prf: Secret,
    pub(super) key: Secret,
}

impl Certifier {
    pub(super) fn z(
        &self,
        scheme: &'static str,
        generation: &Generation,
        meter: &mut Meter,
    ) -> Secret {
        generation.label(scheme, "z").secret(&self.prf).to_secret(meter)
    }
}
