//! The masked hop from a source A to its designated combiner B, for `lin17` and `lin21`.
//!
//! ```text
//! K     = sk_A * pk_B = sk_B * pk_A
//! mask  = H(e(H(id, u, v), K))
//! ```
//!
//! A sends its `bon09` signature plus the mask, which is not linear: nobody between the two can
//! verify or recode. So every neighbour of a source is a combiner, and gets its own mask. Putting
//! the generation's id under the hash is our addition.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter};
use morpho_curve::{Backend, G1, G2, Label, Prepared, Secret, pairing};

use super::bon09::Bon09Party;
use crate::{Generation, Transfer};

/// Every combiner's key pair.
pub(super) struct Combiners<B: Backend> {
    scheme: &'static str,
    secrets: BTreeMap<usize, Secret>,
    keys: Arc<BTreeMap<usize, G2<B>>>,
}

impl<B: Backend> Combiners<B> {
    pub(super) fn new(scheme: &'static str, transfer: &Transfer) -> Self {
        let draw = |node| Secret::random(&mut transfer.key_stream(scheme, "combine", node));
        let secrets: BTreeMap<_, _> = transfer.combiners.iter().map(|&n| (n, draw(n))).collect();
        let public = |(&node, secret)| (node, G2::<B>::from_secret(secret, &mut Meter::new()));
        let keys = Arc::new(secrets.iter().map(public).collect());
        Self { scheme, secrets, keys }
    }

    pub(super) fn masks(&self, node: usize) -> Masks<B> {
        Masks {
            scheme: self.scheme,
            combiners: self.keys.clone(),
            secret: self.secrets.get(&node).copied(),
            with_combiners: BTreeMap::new(),
            with_sources: BTreeMap::new(),
        }
    }
}

/// One node's share in masking: its key as a combiner, and each K that it has worked out.
pub(super) struct Masks<B: Backend> {
    scheme: &'static str,
    combiners: Arc<BTreeMap<usize, G2<B>>>,
    secret: Option<Secret>,
    with_combiners: BTreeMap<usize, Prepared<B>>,
    with_sources: BTreeMap<usize, Prepared<B>>,
}

/// The Diffie-Hellman key of a secret and another's public key, worked out once for each `peer`.
pub(super) fn shared_key<'a, B: Backend>(
    known: &'a mut BTreeMap<usize, Prepared<B>>,
    peer: usize,
    (secret, public): (&Secret, &G2<B>),
    meter: &mut Meter,
) -> &'a Prepared<B> {
    let derive = || Prepared::new(&public.times_secret(secret, meter), meter);
    known.entry(peer).or_insert_with(derive)
}

impl<B: Backend> Masks<B> {
    pub(super) fn is_combiner(&self) -> bool {
        self.secret.is_some()
    }

    /// The mask that this node, as the generation's source, adds for the combiner `to`.
    pub(super) fn outgoing(
        &mut self,
        party: &Bon09Party<B>,
        (generation, packet): (&Generation, &CodedPacket),
        to: usize,
        meter: &mut Meter,
    ) -> Option<G1<B>> {
        let (_, secret) = party.own.in_generation(generation)?;
        let keys = (&secret.key, self.combiners.get(&to)?);
        let shared = shared_key(&mut self.with_combiners, to, keys, meter);
        Some(mask(self.scheme, shared, generation, packet, meter))
    }

    /// The mask that the generation's source added for this node.
    pub(super) fn incoming(
        &mut self,
        party: &Bon09Party<B>,
        (generation, packet): (&Generation, &CodedPacket),
        meter: &mut Meter,
    ) -> Option<G1<B>> {
        let (source, _) = &party.directory.signers[generation.session];
        let keys = (self.secret.as_ref()?, &source.point);
        let shared = shared_key(&mut self.with_sources, generation.session, keys, meter);
        Some(mask(self.scheme, shared, generation, packet, meter))
    }
}

fn mask<B: Backend>(
    scheme: &'static str,
    shared: &Prepared<B>,
    generation: &Generation,
    packet: &CodedPacket,
    meter: &mut Meter,
) -> G1<B> {
    let label = generation.label(scheme, "message").symbols(packet.elements());
    let value = pairing(&[(G1::<B>::hash(&label, meter), shared)], meter);
    G1::<B>::hash(&Label::new(scheme, "mask").element(&value, meter), meter)
}
