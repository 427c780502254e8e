//! `chp`: the signature of Camenisch, Hohenberger and Pedersen (2007), which batches across signers
//! who sign in the same period. Secure under LRSW in the random oracle model.
//!
//! ```text
//! Period  A = H1(1, t), B = H1(2, t); b = Hq(m, t)
//! Sign    s = x * (A + b * B)
//! Verify  e(s, Q) = e(A + b * B, X~)
//! Batch   e(S[s], Q) = sum over periods of e(A, S[X~]) + e(B, S[b * X~])
//!    or   e(S[s], Q) = sum over signers of e(S[A] + S[b * B], X~), if that is no more pairings
//! ```
//!
//! Two messages under one key and period reveal x * A and x * B, and then anyone can sign in that
//! period. So each packet of a source has a period of its own, and a stream takes the second form:
//! the pairings of `bls`, with twice its hashing. The same message again gives the same signature.

use std::cell::OnceCell;
use std::slice;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G2, Hashed, Label, Prepared};

use super::batch::{grouped, product};
use super::bls::Signers;
use super::pairing::{PairingScheme, Weighted};
use super::roster::{Roster, fingerprint};
use super::statement::{Digest, Statement};
use crate::{Family, Info, Layout, Slots};

pub(super) struct Chp<B: Backend>(Signers<B>);

pub(super) struct Message<B: Backend> {
    /// b.
    factor: Symbol,
    /// A and B, which a batch hashes only for the first signature of each period.
    bases: OnceCell<[Hashed<B>; 2]>,
}

/// What A and B are the hashes of.
fn bases(period: &Digest) -> [Label; 2] {
    [1, 2].map(|base| Label::new("chp", "period").number(base).bytes(period))
}

pub(super) fn factor(statement: &Statement, meter: &mut Meter) -> Symbol {
    let label = Label::new("chp", "message").bytes(&statement.last.digest);
    label.bytes(&statement.period).to_symbol(meter)
}

impl<B: Backend> PairingScheme<B> for Chp<B> {
    const INFO: Info = Info {
        summary: "a short signature that batches across the signers of one period",
        citation: "Camenisch, Hohenberger and Pedersen 2007",
        assumption: "LRSW",
        security_model: "random oracle",
        note: Some(
            "a key that signed twice in one period would let anyone forge, so each packet of a \
             source has its own period, and a stream costs more than under bls",
        ),
        ..Info::new("chp", Family::PlainBytes)
    };
    const ONCE_PER_PERIOD: bool = true;
    const KEY_BYTES: (usize, usize) = (96, 32);
    type Hashed = Message<B>;

    fn layout(_: usize) -> Layout {
        Layout::new(1, 0)
    }

    fn deal(roster: &Roster) -> Self {
        Self(Signers::new(roster))
    }

    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        fingerprint(&self.0.keys[signer].public)
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        self.sign_all(slice::from_ref(statement), nonces, meter).remove(0)
    }

    fn sign_all(
        &self,
        statements: &[Statement],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<Slots<B>> {
        let labels: Vec<Label> = statements.iter().flat_map(|it| bases(&it.period)).collect();
        let hashes = Hashed::all(&labels, meter);
        let factors: Vec<Symbol> = statements.iter().map(|it| factor(it, meter)).collect();
        let sums = hashes.chunks(2).zip(factors).map(|(ab, b)| [(ab[0], Symbol::ONE), (ab[1], b)]);
        self.0.sign_sums(statements, sums, meter)
    }

    fn hash(&self, statement: &Statement, _: &Slots<B>, meter: &mut Meter) -> Option<Message<B>> {
        Some(Message { factor: factor(statement, meter), bases: OnceCell::new() })
    }

    fn check(&self, batch: &[Weighted<B, Message<B>>], meter: &mut Meter) -> bool {
        let by_period = grouped(batch.iter().map(|item| (item.statement.period, item)));
        let new = by_period.iter().filter(|(_, items)| items[0].hashed.bases.get().is_none());
        let labels: Vec<Label> = new.flat_map(|(period, _)| bases(period)).collect();
        let (fresh, mut taken) = (Hashed::all(&labels, meter), 0);

        // For each period: A and B, and each signature's signer, d and d * b.
        let mut periods = Vec::new();
        for (_, items) in by_period {
            let points = *items[0].hashed.bases.get_or_init(|| {
                taken += 2;
                [fresh[taken - 2], fresh[taken - 1]]
            });
            let factors = |item: &Weighted<B, Message<B>>| {
                item.hashed.bases.get_or_init(|| points);
                let scaled = product(item.weight, item.hashed.factor, meter);
                (item.statement.last.signer, [item.weight, scaled])
            };
            periods.push((points, items.into_iter().map(factors).collect::<Vec<_>>()));
        }
        let signers = grouped(periods.iter().flat_map(|(points, items)| {
            items.iter().map(move |(signer, factors)| (*signer, (points, factors)))
        }));

        if signers.len() <= 2 * periods.len() {
            let mut pairings = Vec::new();
            for (signer, terms) in &signers {
                let [a, b] = [0, 1].map(|base| {
                    Hashed::msm(terms.iter().map(|(points, by)| (points[base], by[base])), meter)
                });
                pairings.push((a.plus(&b, meter), &self.0.keys[*signer].prepared));
            }
            return self.0.balances(batch, pairings, meter);
        }
        let mut sums = Vec::new();
        for (points, items) in &periods {
            for (base, point) in points.iter().enumerate() {
                let keys = items.iter().map(|(signer, by)| (self.0.keys[*signer].public, by[base]));
                let point = Hashed::msm([(*point, Symbol::ONE)], meter);
                sums.push((point, Prepared::new(&G2::<B>::msm(keys, meter), meter)));
            }
        }
        self.0.balances(batch, sums.iter().map(|(point, keys)| (*point, keys)).collect(), meter)
    }
}
