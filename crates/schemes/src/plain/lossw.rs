//! `lossw`: the sequential aggregate signature of Lu, Ostrovsky, Sahai, Shacham and Waters (2006),
//! over a packet's path. Secure under co-CDH without random oracles, provided that every signer
//! knows its own secret key, as it does when a dealer makes the keys.
//!
//! ```text
//! Key     A = a * E, U_t = y_t * P and U~_t = y_t * Q, for t = 0, ..., k = 256
//! v_i     = y_0 + sum_t b_t * y_t over the bits of signer i's digest; F_i = v_i * P, F~_i = v_i * Q
//! Sign    as number l: s2 = s2 + r * P, then s1 = s1 + a * P + v_l * s2 + r * sum_(i < l) F_i
//! Verify  e(s1, Q) - e(s2, sum_i F~_i) = sum_i A_i
//! Batch   e(S[s1], Q) - sum_j e(d_j * s2_j, sum_i F~_i) = D * sum_i A_i
//!    or   e(S[s1], Q) - e(S[s2], sum_i U~_(i,0)) - sum_(i,t) e(S[b_(i,t) * s2], U~_(i,t))
//!           = D * sum_i A_i, for more than l * k signatures over one route
//! ```
//!
//! A sum over a digest's bits is charged as if exactly half of them were set. A route never lists
//! a key twice.

use std::cell::OnceCell;

use morpho_coding::{Meter, Op, Stream, Symbol};
use morpho_curve::{Backend, Element, G1, G2, Gt, Prepared, Raw, Secret, pairing};

use super::batch::{grouped, sum, total_weight};
use super::pairing::{PairingScheme, Weighted};
use super::roster::{Members, Roster, fingerprint, public};
use super::statement::{Digest, Part, Statement};
use crate::{Family, Info, Layout, Slots};

/// k.
const BITS: usize = 256;

struct Key<B: Backend> {
    /// a * P.
    secret: G1<B>,
    /// y_0 to y_k, and their multiples of P and Q.
    logarithms: Vec<Secret>,
    in_g1: Vec<G1<B>>,
    in_g2: Vec<G2<B>>,
    /// A.
    public: Gt<B>,
}

/// b_t, where b_0 is always set.
fn bit(digest: &Digest, t: usize) -> bool {
    t == 0 || digest[(t - 1) / 8] >> ((t - 1) % 8) & 1 == 1
}

fn selected<'a, T: Copy>(bases: &'a [T], digest: &'a Digest) -> impl Iterator<Item = T> {
    bases.iter().enumerate().filter(|(t, _)| bit(digest, *t)).map(|(_, base)| *base)
}

/// Adds up points that digests chose, and charges `op` for the number to be expected.
fn chosen_sum<R: Raw>(
    points: impl Iterator<Item = Element<R>>,
    (op, expected): (Op, usize),
    meter: &mut Meter,
) -> Element<R> {
    meter.record_sized(op, expected, 1, usize::from(expected > 0));
    Element::msm(points.map(|point| (point, Symbol::ONE)), &mut Meter::new())
}

pub(super) struct Lossw<B: Backend> {
    generator: Prepared<B>,
    keys: Members<Key<B>>,
}

/// The sum of the F~_i, once a small batch has needed it.
type Hashed<B> = OnceCell<Prepared<B>>;

impl<B: Backend> Lossw<B> {
    /// The sum of the parts' F_i or F~_i.
    fn messages<R: Raw>(
        &self,
        parts: &[&Part],
        bases: impl Fn(&Key<B>) -> &[Element<R>],
        op: Op,
        meter: &mut Meter,
    ) -> Element<R> {
        let points = parts.iter().flat_map(|it| selected(bases(&self.keys[it.signer]), &it.digest));
        chosen_sum(points, (op, parts.len() * (1 + BITS / 2)), meter)
    }

    /// The pairing of one signature's s2.
    fn by_signature(
        &self,
        item: &Weighted<B, Hashed<B>>,
        meter: &mut Meter,
    ) -> (G1<B>, Prepared<B>) {
        let messages = item.hashed.get_or_init(|| {
            let parts: Vec<&Part> = item.statement.parts().collect();
            Prepared::new(&self.messages(&parts, |key| &key.in_g2, Op::G2Msm, meter), meter)
        });
        (item.signature.g1[1].times(item.weight, meter), messages.clone())
    }

    /// The pairings of the s2 of many signatures over one route: one for each of its keys' bases.
    fn by_base(
        &self,
        route: &[usize],
        items: &[&Weighted<B, Hashed<B>>],
        meter: &mut Meter,
    ) -> Vec<(G1<B>, Prepared<B>)> {
        let scaled: Vec<G1<B>> =
            items.iter().map(|item| item.signature.g1[1].times(item.weight, meter)).collect();
        let all = G1::<B>::msm(scaled.iter().map(|point| (*point, Symbol::ONE)), meter);
        let offsets = route.iter().map(|&signer| (self.keys[signer].in_g2[0], Symbol::ONE));
        let mut terms = vec![(all, Prepared::new(&G2::<B>::msm(offsets, meter), meter))];
        for (hop, &signer) in route.iter().enumerate() {
            let parts = items.iter().filter_map(|item| item.statement.parts().nth(hop));
            let digests: Vec<&Digest> = parts.map(|part| &part.digest).collect();
            for (t, base) in self.keys[signer].in_g2.iter().enumerate().skip(1) {
                let set = scaled.iter().zip(&digests).filter(|(_, digest)| bit(digest, t));
                let point = chosen_sum(set.map(|(s2, _)| *s2), (Op::G1Msm, items.len() / 2), meter);
                terms.push((point, Prepared::new(base, meter)));
            }
        }
        terms
    }
}

impl<B: Backend> PairingScheme<B> for Lossw<B> {
    const INFO: Info = Info {
        summary: "a sequential aggregate over the path, with two pairings and very large keys",
        citation: "Lu, Ostrovsky, Sahai, Shacham and Waters 2006",
        assumption: "co-CDH",
        security_model: "standard, with certified keys",
        note: Some(
            "its proof has each relay verify before it signs, so verify at every hop; anyone can \
             re-randomise a signature",
        ),
        ..Info::new("lossw", Family::Path)
    };
    const KEY_BYTES: (usize, usize) = (288 + (BITS + 1) * (48 + 96), 48 + (BITS + 1) * 32);
    type Hashed = Hashed<B>;

    fn layout(_: usize) -> Layout {
        Layout::new(2, 0)
    }

    fn deal(roster: &Roster) -> Self {
        let keys = roster.keys(|_, stream| {
            let secret = Secret::random(stream);
            let logarithms: Vec<Secret> = (0..=BITS).map(|_| Secret::random(stream)).collect();
            Key {
                secret: public(&secret),
                in_g1: Element::from_secrets(&logarithms, &mut Meter::new()),
                in_g2: Element::from_secrets(&logarithms, &mut Meter::new()),
                public: public(&secret),
                logarithms,
            }
        });
        Self { generator: Prepared::generator(), keys }
    }

    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        fingerprint(&self.keys[signer].public)
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        self.extend(statement, &Slots::zero(Self::layout(1)), nonces, meter)
    }

    fn extend(
        &self,
        statement: &Statement,
        earlier: &Slots<B>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Slots<B> {
        let (key, nonce) = (&self.keys[statement.last.signer], Secret::random(nonces));
        let logarithm = selected(&key.logarithms, &statement.last.digest)
            .fold(Secret::from(Symbol::ZERO), |sum, logarithm| sum + logarithm);
        let second = G1::<B>::from_secret(&nonce, meter).plus(&earlier.g1[1], meter);
        let mut terms = vec![earlier.g1[0], key.secret, second.times_secret(&logarithm, meter)];
        if !statement.earlier.is_empty() {
            let parts: Vec<&Part> = statement.earlier.iter().collect();
            let messages = self.messages(&parts, |key| &key.in_g1, Op::G1Msm, meter);
            terms.push(messages.times_secret(&nonce, meter));
        }
        let first = terms.iter().fold(G1::<B>::identity(), |sum, term| sum.plus(term, meter));
        Slots::new([first, second], [])
    }

    fn hash(&self, _: &Statement, _: &Slots<B>, _: &mut Meter) -> Option<Hashed<B>> {
        Some(OnceCell::new())
    }

    fn check(&self, batch: &[Weighted<B, Hashed<B>>], meter: &mut Meter) -> bool {
        let route = |item: &Weighted<B, _>| item.statement.parts().map(|it| it.signer).collect();
        let routes: Vec<(Vec<usize>, _)> = grouped(batch.iter().map(|item| (route(item), item)));
        let (mut terms, mut keys, mut skipped) = (Vec::new(), Vec::new(), 0);
        for (route, items) in &routes {
            if items.len() <= route.len() * BITS {
                terms.extend(items.iter().map(|item| self.by_signature(item, meter)));
            } else {
                let by_base = self.by_base(route, items, meter);
                skipped += by_base.iter().filter(|(point, _)| point.is_identity()).count();
                terms.extend(by_base);
            }
            let publics = route.iter().map(|&signer| (self.keys[signer].public, Symbol::ONE));
            keys.push((Gt::<B>::msm(publics, meter), total_weight(items.iter().copied())));
        }
        let mut terms: Vec<_> = terms.iter().map(|(point, other)| (-*point, other)).collect();
        terms.push((sum(batch, |item| item.signature.g1[0], meter), &self.generator));
        // A bit that no digest of the batch has set saves a pairing, which is charged all the same.
        meter.record(Op::MillerLoop, skipped);
        pairing(&terms, meter) == Gt::<B>::msm(keys, meter)
    }
}
