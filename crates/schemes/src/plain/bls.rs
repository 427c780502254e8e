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

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Label, Prepared, pairing};

use super::batch::{grouped, sum};
use super::roster::{KeyPair, Members, fingerprint};
use super::{Roster, Scheme, Statement, Weighted};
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

    /// One pairing for each signer among the (signer, (point, factor)) terms: e(its sum, X~).
    pub(super) fn pairings(
        &self,
        terms: impl IntoIterator<Item = (usize, (G1<B>, Symbol))>,
        meter: &mut Meter,
    ) -> Vec<(G1<B>, &Prepared<B>)> {
        let pair = |(signer, terms): (usize, Vec<_>)| {
            (G1::<B>::msm(terms, meter), &self.keys[signer].prepared)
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

pub(super) struct Bls<B: Backend>(Signers<B>);

fn message<B: Backend>(statement: &Statement, meter: &mut Meter) -> G1<B> {
    G1::<B>::hash(&Label::new("bls", "message").bytes(&statement.last.digest), meter)
}

impl<B: Backend> Scheme<B> for Bls<B> {
    const INFO: Info = Info {
        summary: "the source's short signature on each packet",
        citation: "Boneh, Lynn and Shacham 2001",
        assumption: "co-CDH",
        security_model: "random oracle",
        ..Info::new("bls", Family::PlainBytes)
    };
    const KEY_BYTES: (usize, usize) = (96, 32);
    type Hashed = G1<B>;

    fn layout(_: usize) -> Layout {
        Layout::new(1, 0)
    }

    fn deal(roster: &Roster) -> Self {
        Self(Signers::new(roster))
    }

    fn fingerprint(&self, signer: usize) -> Vec<u8> {
        fingerprint(&self.0.keys[signer].public)
    }

    fn sign(&self, statement: &Statement, _: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let key = &self.0.keys[statement.last.signer];
        Slots::new([message::<B>(statement, meter).times_secret(&key.secret, meter)], [])
    }

    fn hash(&self, statement: &Statement, _: &Slots<B>, meter: &mut Meter) -> Option<G1<B>> {
        Some(message::<B>(statement, meter))
    }

    fn check(&self, batch: &[Weighted<B, G1<B>>], meter: &mut Meter) -> bool {
        let terms = (batch.iter()).map(|it| (it.statement.last.signer, (*it.hashed, it.weight)));
        self.0.balances(batch, self.0.pairings(terms, meter), meter)
    }
}
