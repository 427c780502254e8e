//! `cat12`: the pairing-based scheme of Catalano, Fiore and Warinschi (2012), as Hondelink (2022)
//! states it. Secure under q-SDH in the standard model.
//!
//! ```text
//! f       = the generation's id, hashed to a scalar
//! W       = s * h + sum_i u_i * b_i + sum_j v_j * g_j
//! Sign    s random, X = W / (sk + f); the signature is (X, s)
//! Verify  e(X, pk + f * Q) = e(W, Q)
//! Batch   sum over keys of e(S[X], pk) = e(S[W - f * X], Q)
//! ```
//!
//! Hashing f is our addition: with a raw f, the rogue key pk + a * Q claims another's packets under
//! f - a. The signer makes h, b_i and g_j itself and keeps their logarithms. Nothing is hashed to
//! the curve, which makes this the fastest signature scheme here. `li18` builds on this file.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Op, Stream, Symbol};
use morpho_curve::{Backend, FixedBases, G1, Prepared, Secret};

use super::keys::{
    G1_BYTES, G2_BYTES, Own, PublicKey, SCALAR_BYTES, Secrets, is_aggregate, own_generators,
};
use super::{Batch, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported};

const NAME: &str = "cat12";
/// From this many packets per generation, summing each generation first saves time.
const WORTH_GROUPING: usize = 8;

pub(super) struct Cat12;

impl Scheme for Cat12 {
    fn info(&self) -> Info {
        Info {
            summary: "Boneh-Boyen signature over fixed generators; no hashing to the curve",
            citation: "Catalano, Fiore and Warinschi 2012",
            assumption: "q-SDH",
            security_model: "standard",
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::new(1, 1)
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let generators = generator_count(transfer);
        Sizes::new(
            self.layout(transfer).bytes(),
            G2_BYTES + generators * G1_BYTES,
            (1 + generators) * SCALAR_BYTES,
        )
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let mut fingerprints = Vec::new();
        let (secrets, public) = Secrets::generate(NAME, transfer, |_, stream| {
            let key = Secret::random(stream);
            let public = PublicKey::new(&key);
            let mut fingerprint = public.fingerprint();
            let (logarithms, generators) =
                own_generators(generator_count(transfer), stream, &mut fingerprint);
            fingerprints.push(fingerprint);
            (SecretKey { key, logarithms }, (public, generators))
        });
        let (keys, generators) = public.into_iter().unzip();
        let directory = Arc::new(Directory::new(NAME, keys, generators));
        Ok(Keys::new(fingerprints, move |node| Cat12Party {
            directory: directory.clone(),
            own: secrets.of(node),
        }))
    }
}

/// How many generators W has: h, then one for each element of a packet.
pub(super) fn generator_count(transfer: &Transfer) -> usize {
    1 + transfer.shape.generation_size + transfer.shape.symbols
}

/// The scalars of W.
pub(super) fn exponents(blinding: Symbol, packet: &CodedPacket) -> Vec<Symbol> {
    [&[blinding], packet.elements()].concat()
}

/// What every node knows, and all that verifying takes.
pub(super) struct Directory<B: Backend> {
    scheme: &'static str,
    generator: Prepared<B>,
    keys: Vec<PublicKey<B>>,
    /// W's generators: one set for each session, or one for all.
    generators: Vec<FixedBases<B>>,
}

impl<B: Backend> Directory<B> {
    pub(super) fn new(
        scheme: &'static str,
        keys: Vec<PublicKey<B>>,
        generators: Vec<FixedBases<B>>,
    ) -> Self {
        Self { scheme, generator: Prepared::generator(), keys, generators }
    }

    pub(super) fn generators(&self, generation: &Generation) -> &FixedBases<B> {
        &self.generators[generation.session % self.generators.len()]
    }

    fn f(&self, generation: &Generation, meter: &mut Meter) -> Symbol {
        generation.label(self.scheme, "fid").to_symbol(meter)
    }

    /// 1 / (sk + f). Finding the generation that has none would take knowing the key.
    pub(super) fn signing_factor(
        &self,
        key: Secret,
        generation: &Generation,
        meter: &mut Meter,
    ) -> Option<Secret> {
        (key + self.f(generation, meter).into()).invert(meter)
    }

    /// The batch equation, for any number of slots X.
    pub(super) fn verify(&self, batch: Batch<B>, meter: &mut Meter) -> bool {
        let (mut keyed, mut times_f) = (Vec::new(), Vec::new());
        let mut w = G1::<B>::identity();
        for session in batch.sessions() {
            let first = session.generation();
            let scalars = exponents(session.scalars(meter)[0], &session.packet(meter));
            w = w.plus(&self.generators(first).sum(&scalars, meter), meter);

            let with_f = |part: Batch<'_, B>| self.f(part.generation(), meter);
            let fs: Vec<Symbol> = session.generations().map(with_f).collect();
            let packets = session.packets().len();
            for slot in 0..first.sources.len() {
                let parts = session.generations().zip(&fs);
                let sum = if packets >= WORTH_GROUPING * fs.len() || fs.len() == 1 {
                    let start = times_f.len();
                    times_f.extend(parts.map(|(part, &f)| (part.g1(slot, meter), f)));
                    let sums = times_f[start..].iter().map(|&(sum, _)| (sum, Symbol::ONE));
                    G1::<B>::msm(sums, meter)
                } else {
                    meter.record(Op::FieldMul, 2 * packets);
                    for (part, &f) in parts {
                        let items = part.packets().iter();
                        times_f.extend(items.map(|p| (p.signature.g1[slot], p.weight * f)));
                    }
                    session.g1(slot, meter)
                };
                keyed.push((sum, self.keys[first.signer(slot)].prepared.clone()));
            }
        }
        let right = w.minus(&G1::<B>::msm(times_f, meter), meter);
        is_aggregate(right, &self.generator, &keyed, meter)
    }
}

struct SecretKey {
    key: Secret,
    logarithms: Vec<Secret>,
}

struct Cat12Party<B: Backend> {
    directory: Arc<Directory<B>>,
    own: Own<SecretKey>,
}

impl<B: Backend> Party<B> for Cat12Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (_, secret) = self.own.in_generation(generation)?;
        let factor = self.directory.signing_factor(secret.key, generation, meter)?;
        let blindings: Vec<Symbol> = packets.iter().map(|_| Symbol::random(stream)).collect();
        let logarithm = |(packet, &blinding): (&&CodedPacket, &Symbol)| {
            factor * Secret::dot(&secret.logarithms, &exponents(blinding, packet), meter)
        };
        let logarithms: Vec<Secret> = packets.iter().zip(&blindings).map(logarithm).collect();
        let points = G1::<B>::from_secrets(&logarithms, meter).into_iter();
        Some(
            points
                .zip(blindings)
                .map(|(point, blinding)| Slots::new([point], [blinding]))
                .collect(),
        )
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        self.directory.verify(batch, meter)
    }
}
