//! `boyen`: the ring signature of Boyen (2007). Unforgeable under a strong Diffie-Hellman
//! assumption for several keys, without random oracles.
//!
//! ```text
//! Key     (A, B, C) = (a, b, c) * P, and the same in G2; h = Hq(ring, m)
//! Sign    as member p: random t_0, ..., t_l; s_i = r_i * P for i != p; and
//!         s_p = (P - sum_(i != p) r_i * (A_i + h * B_i + t_i * C_i)) / (a + b * h + c * t_p)
//! Verify  sum_i e(s_i, A~_i + h * B~_i + t_i * C~_i) = E
//! Batch   the weighted sum of those equations, for n < 3
//!    or   sum_i (e(S[s_i], A~_i) + e(S[h * s_i], B~_i) + e(S[t_i * s_i], C~_i)) = D * E
//! ```
//!
//! Slot 0 is one more key, from a trusted set-up that erases its scalars; it replaces the paper's
//! map from G2 to G1. The dealer makes every key, so their two halves are not checked to agree.

use std::array;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, Element, G1, Gt, Label, Prepared, Raw, Secret, pairing};

use super::batch::{product, sum, total_weight};
use super::pairing::{Anonymity, PairingScheme, Weighted};
use super::roster::{KeyPair, Members, Roster, fingerprint, public};
use super::statement::{Digest, Statement};
use crate::{Family, Info, Layout, Slots};

struct Key<B: Backend> {
    in_g1: [G1<B>; 3],
    pairs: [KeyPair<B>; 3],
}

impl<B: Backend> Key<B> {
    fn random(stream: &mut Stream) -> Self {
        let pairs: [KeyPair<B>; 3] = array::from_fn(|_| KeyPair::random(stream));
        Self { in_g1: pairs.each_ref().map(|pair| public(&pair.secret)), pairs }
    }
}

/// A + h * B + t * C, in either group.
fn base<R: Raw>([a, b, c]: [Element<R>; 3], h: Symbol, t: Symbol, meter: &mut Meter) -> Element<R> {
    Element::msm([(b, h), (c, t)], meter).plus(&a, meter)
}

pub(super) struct Boyen<B: Backend> {
    /// Slot 0, whose secrets nothing reads.
    common: Key<B>,
    keys: Members<Key<B>>,
    members: usize,
    /// The hash of all keys, in order.
    ring: Digest,
}

impl<B: Backend> Boyen<B> {
    /// The key of each slot.
    fn slots(&self) -> impl Iterator<Item = &Key<B>> {
        [&self.common].into_iter().chain((0..self.members).map(|member| &self.keys[member]))
    }

    /// h.
    fn message(&self, statement: &Statement, meter: &mut Meter) -> Symbol {
        let label = Label::new("boyen", "message").bytes(&self.ring);
        label.bytes(&statement.last.digest).to_symbol(meter)
    }

    fn by_signature(&self, batch: &[Weighted<B, Symbol>], meter: &mut Meter) -> Gt<B> {
        let mut terms = Vec::new();
        for item in batch {
            for (slot, key) in self.slots().enumerate() {
                let in_g2 = key.pairs.each_ref().map(|pair| pair.public);
                let base = base(in_g2, *item.hashed, item.signature.scalars[slot], meter);
                let point = item.signature.g1[slot].times(item.weight, meter);
                terms.push((point, Prepared::<B>::new(&base, meter)));
            }
        }
        pairing(&terms.iter().map(|(point, base)| (*point, base)).collect::<Vec<_>>(), meter)
    }

    fn by_key(&self, batch: &[Weighted<B, Symbol>], meter: &mut Meter) -> Gt<B> {
        let messages: Vec<_> =
            batch.iter().map(|it| product(it.weight, *it.hashed, meter)).collect();
        let mut terms = Vec::new();
        for (slot, key) in self.slots().enumerate() {
            let points: Vec<G1<B>> = batch.iter().map(|item| item.signature.g1[slot]).collect();
            let nonce = |it: &Weighted<B, _>| product(it.weight, it.signature.scalars[slot], meter);
            let rows = [messages.clone(), batch.iter().map(nonce).collect()];
            let mut sums = vec![sum(batch, |item| item.signature.g1[slot], meter)];
            sums.extend(Element::combine(&points, &rows, meter));
            terms.extend(sums.into_iter().zip(key.pairs.iter().map(|pair| &pair.prepared)));
        }
        pairing(&terms, meter)
    }
}

impl<B: Backend> PairingScheme<B> for Boyen<B> {
    const INFO: Info = Info {
        summary: "a ring signature that needs no random oracle, and grows with the ring",
        citation: "Boyen 2007",
        assumption: "Poly-SDH",
        security_model: "common random string",
        known_forgery: Some("by design, any co-source can sign any packet, and stay anonymous"),
        ..Info::new("boyen", Family::PlainBytes)
    };
    const ANONYMITY: Anonymity = Anonymity::Ring;
    const KEY_BYTES: (usize, usize) = (3 * (48 + 96), 3 * 32);
    type Hashed = Symbol;

    fn layout(members: usize) -> Layout {
        Layout::new(members + 1, members + 1)
    }

    fn deal(roster: &Roster) -> Self {
        let mut scheme = Self {
            common: Key::random(&mut roster.set_up_stream()),
            keys: roster.keys(|_, stream| Key::random(stream)),
            members: roster.members,
            ring: Digest::default(),
        };
        let set_up = &mut Meter::new();
        let points = scheme.slots().flat_map(|key| &key.in_g1);
        let ring = points.fold(Label::new("boyen", "ring"), |ring, key| ring.element(key, set_up));
        scheme.ring = ring.digest(set_up);
        scheme
    }

    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        self.keys[signer].in_g1.iter().flat_map(fingerprint).collect()
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let (h, own) = (self.message(statement, meter), statement.last.signer + 1);
        let (mut points, mut scalars, mut rest) = (Vec::new(), Vec::new(), G1::<B>::generator());
        for (_, key) in self.slots().enumerate().filter(|(slot, _)| *slot != own) {
            let (t, r) = (Symbol::random(nonces), Secret::random(nonces));
            rest = rest.minus(&base(key.in_g1, h, t, meter).times_secret(&r, meter), meter);
            points.push(G1::<B>::from_secret(&r, meter));
            scalars.push(t);
        }
        let [a, b, c] = self.keys[statement.last.signer].pairs.each_ref().map(|pair| pair.secret);
        loop {
            let t = Symbol::random(nonces);
            if let Some(inverse) = (a + b * h.into() + c * t.into()).invert(meter) {
                points.insert(own, rest.times_secret(&inverse, meter));
                scalars.insert(own, t);
                return Slots::new(points, scalars);
            }
        }
    }

    fn hash(&self, statement: &Statement, _: &Slots<B>, meter: &mut Meter) -> Option<Symbol> {
        Some(self.message(statement, meter))
    }

    fn check(&self, batch: &[Weighted<B, Symbol>], meter: &mut Meter) -> bool {
        let left = if batch.len() < 3 {
            self.by_signature(batch, meter)
        } else {
            self.by_key(batch, meter)
        };
        left == Gt::<B>::generator().times(total_weight(batch), meter)
    }
}
