//! `bls`: the short signature of Boneh, Lynn and Shacham (2001). Secure under co-CDH in the random
//! oracle model.
//!
//! ```text
//! Key     X~ = x * Q
//! Sign    s = x * H1(m)
//! Verify  e(s, Q) = e(H1(m), X~)
//! Batch   e(S[s], Q) = sum over signers of e(S[H1(m)], X~)
//! ```
//!
//! `chp`, `bgls` and `sh` use the same keys, and the same last equation.

use std::slice;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Hashed, Label, Prepared, pairing};

use super::batch::{grouped, sum};
use super::pairing::{PairingScheme, Weighted};
use super::roster::{KeyPair, Members, Roster, fingerprint};
use super::statement::Statement;
use crate::{Family, Info, Layout, Slots};

/// A key pair for each signer.
pub(super) struct Signers<B: Backend> {
    pub(super) generator: Prepared<B>,
    pub(super) keys: Members<KeyPair<B>>,
}

impl<B: Backend> Signers<B> {
    pub(super) fn new(roster: &Roster) -> Self {
        let keys = roster.keys(|_, stream| KeyPair::random(stream));
        Self { generator: Prepared::generator(), keys }
    }

    /// x times each statement's sum of hashes, for the one signer of them all.
    pub(super) fn sign_sums<T: IntoIterator<Item = (Hashed<B>, Symbol)>>(
        &self,
        statements: &[Statement],
        sums: impl Iterator<Item = T>,
        meter: &mut Meter,
    ) -> Vec<Slots<B>> {
        let Some(first) = statements.first() else { return Vec::new() };
        let points = Hashed::sums(sums.map(|terms| (terms, G1::<B>::identity())), meter);
        let points =
            G1::<B>::all_times_secret(&points, &self.keys[first.last.signer].secret, meter);
        points.into_iter().map(|point| Slots::new([point], [])).collect()
    }

    /// One pairing for each signer among the (signer, (hash, factor)) terms: e(its sum, X~).
    pub(super) fn pairings(
        &self,
        terms: impl IntoIterator<Item = (usize, (Hashed<B>, Symbol))>,
        meter: &mut Meter,
    ) -> Vec<(G1<B>, &Prepared<B>)> {
        let pair = |(signer, terms): (usize, Vec<_>)| {
            (Hashed::msm(terms, meter), &self.keys[signer].prepared)
        };
        grouped(terms).into_iter().map(pair).collect()
    }

    /// Whether e(S\[s\], Q) is the sum of these pairings.
    pub(super) fn balances<'a, H>(
        &'a self,
        batch: &[Weighted<B, H>],
        mut pairings: Vec<(G1<B>, &'a Prepared<B>)>,
        meter: &mut Meter,
    ) -> bool {
        pairings.push((-sum(batch, |item| item.signature.g1[0], meter), &self.generator));
        pairing(&pairings, meter).is_identity()
    }
}

/// Each part's signer, with its hash and its signature's weight.
pub(super) fn by_signer<B: Backend>(
    batch: &[Weighted<B, ()>],
) -> impl Iterator<Item = (usize, (Hashed<B>, Symbol))> {
    batch.iter().flat_map(|item| {
        let parts = item.statement.parts().zip(item.points);
        parts.map(|(part, hash)| (part.signer, (*hash, item.weight)))
    })
}

pub(super) struct Bls<B: Backend>(Signers<B>);

fn message(statement: &Statement) -> Label {
    Label::new("bls", "message").bytes(&statement.last.digest)
}

impl<B: Backend> PairingScheme<B> for Bls<B> {
    const INFO: Info = Info {
        summary: "the source's short signature on each packet",
        citation: "Boneh, Lynn and Shacham 2001",
        assumption: "co-CDH",
        security_model: "random oracle",
        ..Info::new("bls", Family::PlainBytes)
    };
    const KEY_BYTES: (usize, usize) = (96, 32);
    type Hashed = ();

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
        let hashes = Hashed::all(&statements.iter().map(message).collect::<Vec<_>>(), meter);
        self.0.sign_sums(statements, hashes.into_iter().map(|hash| [(hash, Symbol::ONE)]), meter)
    }

    fn labels(&self, statement: &Statement, _: &mut Meter) -> Vec<Label> {
        vec![message(statement)]
    }

    fn hash(&self, _: &Statement, _: &Slots<B>, _: &mut Meter) -> Option<()> {
        Some(())
    }

    fn check(&self, batch: &[Weighted<B, ()>], meter: &mut Meter) -> bool {
        self.0.balances(batch, self.0.pairings(by_signer(batch), meter), meter)
    }
}
