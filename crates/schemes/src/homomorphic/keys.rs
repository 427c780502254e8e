//! Key pairs and generators, as most schemes make them.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, FixedBases, G1, G2, Label, Prepared, Secret, pairing};

use crate::{Generation, Transfer};

pub(super) const SCALAR_BYTES: usize = 32;
pub(super) const G1_BYTES: usize = 48;
pub(super) const G2_BYTES: usize = 96;
pub(super) const GT_BYTES: usize = 288;

/// A secret scalar times Q. It is never the identity, as the scalar is never zero.
#[derive(Clone)]
pub(super) struct PublicKey<B: Backend> {
    pub(super) point: G2<B>,
    pub(super) prepared: Prepared<B>,
}

impl<B: Backend> PublicKey<B> {
    pub(super) fn new(secret: &Secret) -> Self {
        let point = G2::<B>::from_secret(secret, &mut Meter::new());
        Self { point, prepared: Prepared::lasting(&point) }
    }

    pub(super) fn fingerprint(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.point.fingerprint(&mut bytes);
        bytes
    }
}

/// A plain key pair for each signer, and the public keys' fingerprints.
pub(super) fn key_pairs<B: Backend>(
    scheme: &str,
    transfer: &Transfer,
) -> (Secrets<Secret>, Vec<PublicKey<B>>, Vec<Vec<u8>>) {
    let (secrets, keys) = Secrets::generate(scheme, transfer, |_, stream| {
        let secret = Secret::random(stream);
        (secret, PublicKey::new(&secret))
    });
    let fingerprints = keys.iter().map(PublicKey::fingerprint).collect();
    (secrets, keys, fingerprints)
}

/// Generators whose logarithms nobody knows.
pub(super) fn hashed_generators<B: Backend>(label: &Label, count: usize) -> FixedBases<B> {
    let hash = |index| G1::<B>::hash(&label.clone().number(index), &mut Meter::new());
    FixedBases::new((0..count as u64).map(hash))
}

/// Generators whose logarithms only their maker knows. A lone signer may publish these in its key,
/// and then sums any number of them with one multiplication. They are appended to `fingerprint`.
pub(super) fn own_generators<B: Backend>(
    count: usize,
    stream: &mut Stream,
    fingerprint: &mut Vec<u8>,
) -> (Vec<Secret>, FixedBases<B>) {
    let logarithms: Vec<Secret> = (0..count).map(|_| Secret::random(stream)).collect();
    let point = |logarithm| G1::<B>::from_secret(logarithm, &mut Meter::new());
    let bases = FixedBases::<B>::new(logarithms.iter().map(point));
    (bases.points().iter()).for_each(|point| point.fingerprint(fingerprint));
    (logarithms, bases)
}

/// Every signer's secret, from which a node is given only its own.
pub(super) struct Secrets<S>(Vec<(usize, Arc<S>)>);

/// A node's own secret, if it is a source.
pub(super) struct Own<S>(Option<(usize, Arc<S>)>);

impl<S> Secrets<S> {
    /// Runs `generate` on each signer's number and key stream, and gives the public halves too.
    pub(super) fn generate<P>(
        scheme: &str,
        transfer: &Transfer,
        mut generate: impl FnMut(usize, &mut Stream) -> (S, P),
    ) -> (Self, Vec<P>) {
        let pair = |(signer, node): (usize, usize)| {
            let (secret, public) = generate(signer, &mut transfer.key_stream(scheme, "sign", node));
            ((node, Arc::new(secret)), public)
        };
        let (secrets, public) = transfer.signers().enumerate().map(pair).unzip();
        (Self(secrets), public)
    }

    pub(super) fn of(&self, node: usize) -> Own<S> {
        Own(self.0.iter().find(|(holder, _)| *holder == node).cloned())
    }
}

impl<S> Own<S> {
    pub(super) fn is_source(&self) -> bool {
        self.0.is_some()
    }

    /// This node's position among the generation's sources, and its secret.
    pub(super) fn in_generation(&self, generation: &Generation) -> Option<(usize, &S)> {
        let (node, secret) = self.0.as_ref()?;
        Some((generation.position_of(*node)?, secret))
    }
}

/// Whether e(signature, Q) is the sum of e(message, key) over the messages.
pub(super) fn is_aggregate<B: Backend>(
    signature: G1<B>,
    generator: &Prepared<B>,
    messages: &[(G1<B>, Prepared<B>)],
    meter: &mut Meter,
) -> bool {
    let mut terms = vec![(-signature, generator)];
    terms.extend(messages.iter().map(|(message, key)| (*message, key)));
    pairing(&terms, meter).is_identity()
}
