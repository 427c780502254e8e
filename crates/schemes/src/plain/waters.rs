//! `waters`: the identity-based signature that follows from Waters (2005), in the form of
//! Camenisch, Hohenberger and Pedersen (2007). Secure under co-CDH without random oracles.
//!
//! ```text
//! w_i     the z = 8 words of 32 bits in a hash; f(id) = F + sum_i w_i(id) * U_i, and
//!         g(m) = G + sum_i w_i(m) * U_i; f~ and g~ are the same in G2
//! Keys    A = e(K0, Q); an identity gets K1 = K0 + r * f(id) and K2 = -r * P
//! Sign    s1 = K1 + t * g(m), s2 = K2, s3 = -t * P
//! Verify  e(s1, Q) + e(s2, f~(id)) + e(s3, g~(m)) = A
//! Batch   e(S[s1], Q) + sum_j (e(d_j * s2_j, f~(id_j)) + e(d_j * s3_j, g~(m_j))) = D * A
//!    or   e(S[s1], Q) + e(S[s2], F~) + e(S[s3], G~)
//!           + sum_i e(S[w_i(id) * s2 + w_i(m) * s3], U~_i) = D * A, once 2n >= z + 2
//! ```
//!
//! The first batch equation in Ferrara et al. leaves s1 without its weight, and has s1 for s2.
//! Words count from 1 here, which only moves F and G.

use std::array;
use std::cell::OnceCell;
use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, Element, G1, G2, Gt, Prepared, Raw, Secret, pairing};

use super::authority::ESCROW;
use super::batch::{grouped, product, sum, total_weight};
use super::pairing::{PairingScheme, Weighted};
use super::roster::{KeyPair, Members, Roster, fingerprint, public};
use super::statement::{Digest, Statement};
use crate::{Family, Info, Layout, Slots};

/// z.
const WORDS: usize = 8;
const WORD_BITS: u32 = 32;
/// The places of F and G among the bases, after the U_i.
const F: usize = WORDS;
const G: usize = WORDS + 1;

type Words = [Symbol; WORDS];

/// No word is zero, so none is free.
fn words(digest: &Digest) -> Words {
    let (words, _) = digest.as_chunks();
    array::from_fn(|i| Symbol::from(u64::from(u32::from_le_bytes(words[i])) + 1))
}

/// Charges sums of multiples at a width that does not depend on the digests in them.
fn at_width<T>(bits: u32, meter: &mut Meter, sums: impl FnOnce(&mut Meter) -> T) -> T {
    let mut exact = Meter::new();
    let result = sums(&mut exact);
    for usage in exact.usage() {
        meter.record_sized(usage.op, usage.size as usize, bits, usage.count as usize);
    }
    result
}

/// f or g, in either group.
fn hash<R: Raw>(
    bases: &[Element<R>],
    offset: usize,
    words: Words,
    meter: &mut Meter,
) -> Element<R> {
    let terms = bases.iter().copied().zip(words);
    at_width(WORD_BITS, meter, |meter| Element::msm(terms, meter)).plus(&bases[offset], meter)
}

struct Parameters<B: Backend> {
    in_g1: Vec<G1<B>>,
    in_g2: Vec<G2<B>>,
    prepared: Vec<Prepared<B>>,
}

struct Identity<B: Backend> {
    words: Words,
    /// f~(id).
    point: Prepared<B>,
    /// K1 and K2.
    secret: [G1<B>; 2],
}

pub(super) struct Waters<B: Backend> {
    generator: Prepared<B>,
    /// A.
    master: Gt<B>,
    bases: Arc<Parameters<B>>,
    identities: Members<Identity<B>>,
}

impl<B: Backend> Waters<B> {
    /// Two pairings for each signature.
    fn by_signature<'a>(
        &'a self,
        batch: &[Weighted<'a, B, OnceCell<Prepared<B>>>],
        meter: &mut Meter,
    ) -> Vec<(G1<B>, &'a Prepared<B>)> {
        let mut terms = Vec::new();
        for item in batch {
            let part = &item.statement.last;
            let message = item.hashed.get_or_init(|| {
                Prepared::new(&hash(&self.bases.in_g2, G, words(&part.digest), meter), meter)
            });
            for (slot, point) in [(1, &self.identities[part.signer].point), (2, message)] {
                terms.push((item.signature.g1[slot].times(item.weight, meter), point));
            }
        }
        terms
    }

    /// One pairing for each base.
    fn by_base<H>(
        &self,
        batch: &[Weighted<B, H>],
        meter: &mut Meter,
    ) -> Vec<(G1<B>, &Prepared<B>)> {
        // An honest signer always sends the same s2, which then takes one term.
        let mut keys = Vec::new();
        for (signer, items) in grouped(batch.iter().map(|it| (it.statement.last.signer, it))) {
            for same in items.chunk_by(|a, b| a.signature.g1[1] == b.signature.g1[1]) {
                let weight = total_weight(same.iter().copied());
                keys.push((same[0].signature.g1[1], weight, self.identities[signer].words));
            }
        }
        let message =
            |it: &Weighted<B, H>| (it.signature.g1[2], it.weight, words(&it.statement.last.digest));
        let messages: Vec<_> = batch.iter().map(message).collect();

        let all = || keys.iter().chain(&messages);
        let points: Vec<G1<B>> = all().map(|(point, ..)| *point).collect();
        let row = |i: usize| all().map(|(_, d, words)| product(*d, words[i], meter)).collect();
        let rows: Vec<Vec<Symbol>> = (0..WORDS).map(row).collect();
        let bits = Symbol::widest(all().map(|(_, weight, _)| weight)) + WORD_BITS;
        let mut sums = at_width(bits, meter, |meter| Element::combine(&points, &rows, meter));
        for terms in [&keys, &messages] {
            sums.push(G1::<B>::msm(terms.iter().map(|(point, d, _)| (*point, *d)), meter));
        }
        sums.into_iter().zip(&self.bases.prepared).collect()
    }
}

impl<B: Backend> PairingScheme<B> for Waters<B> {
    const INFO: Info = Info {
        summary: "an identity-based signature that needs no random oracle",
        citation: "Waters 2005",
        assumption: "co-CDH",
        security_model: "standard",
        identity_based: true,
        known_forgery: Some(ESCROW),
        note: Some("anyone can re-randomise a signature"),
        ..Info::new("waters", Family::PlainBytes)
    };
    const KEY_BYTES: (usize, usize) = (0, 2 * 48);
    /// g~(m), once a small batch has needed it.
    type Hashed = OnceCell<Prepared<B>>;

    fn layout(_: usize) -> Layout {
        Layout::new(3, 0)
    }

    fn deal(roster: &Roster) -> Self {
        let stream = &mut roster.set_up_stream();
        let master = Secret::random(stream);
        let pairs: Vec<KeyPair<B>> = (0..WORDS + 2).map(|_| KeyPair::random(stream)).collect();
        let bases = Arc::new(Parameters {
            in_g1: pairs.iter().map(|pair| public(&pair.secret)).collect(),
            in_g2: pairs.iter().map(|pair| pair.public).collect(),
            prepared: pairs.into_iter().map(|pair| pair.prepared).collect(),
        });
        let (names, shared) = (roster.clone(), bases.clone());
        let identities = roster.keys(move |member, stream| {
            let set_up = &mut Meter::new();
            let words = words(&names.identity(member, "identity").digest(set_up));
            let blind = Secret::random(stream);
            let blinded = hash(&shared.in_g1, F, words, set_up).times_secret(&blind, set_up);
            Identity {
                words,
                point: Prepared::new(&hash(&shared.in_g2, F, words, set_up), set_up),
                secret: [blinded.plus(&public(&master), set_up), public(&-blind)],
            }
        });
        Self { generator: Prepared::generator(), master: public(&master), bases, identities }
    }

    fn fingerprint(&self, _: usize) -> Vec<u8> {
        fingerprint(&self.master)
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let [first, second] = self.identities[statement.last.signer].secret;
        let nonce = Secret::random(nonces);
        let message = hash(&self.bases.in_g1, G, words(&statement.last.digest), meter);
        let first = message.times_secret(&nonce, meter).plus(&first, meter);
        Slots::new([first, second, G1::<B>::from_secret(&-nonce, meter)], [])
    }

    fn hash(&self, _: &Statement, _: &Slots<B>, _: &mut Meter) -> Option<Self::Hashed> {
        Some(OnceCell::new())
    }

    fn check(&self, batch: &[Weighted<B, Self::Hashed>], meter: &mut Meter) -> bool {
        let mut terms = if 2 * batch.len() < WORDS + 2 {
            self.by_signature(batch, meter)
        } else {
            self.by_base(batch, meter)
        };
        terms.push((sum(batch, |item| item.signature.g1[0], meter), &self.generator));
        pairing(&terms, meter) == self.master.times(total_weight(batch), meter)
    }
}
