//! `hess`: the identity-based signature of Hess (2002), sent with its commitment so that it
//! batches. Secure under co-CDH in the random oracle model. For I, K and M~, see [`Authority`].
//!
//! ```text
//! Sign    R = r * E, c = Hq(id, m, R), V = c * K + r * P; send (V, R)
//! Verify  e(V, Q) - e(c * I, M~) = R
//! Batch   e(S[V], Q) - e(S[c * I], M~) = S[R]
//! ```
//!
//! P stands in for the paper's random base, and hashing the identity into c is our addition.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Gt, Secret};

use super::authority::{Authority, ESCROW};
use super::batch::sum;
use super::pairing::{PairingScheme, Weighted};
use super::roster::Roster;
use super::statement::Statement;
use crate::{Family, Info, Layout, Slots};

pub(super) struct Hess<B: Backend> {
    roster: Roster,
    authority: Authority<B>,
}

impl<B: Backend> Hess<B> {
    fn challenge(&self, statement: &Statement, commitment: &Gt<B>, meter: &mut Meter) -> Symbol {
        let label = self.roster.identity(statement.last.signer, "challenge");
        label.bytes(&statement.last.digest).element(commitment, meter).to_symbol(meter)
    }
}

impl<B: Backend> PairingScheme<B> for Hess<B> {
    const INFO: Info = Info {
        summary: "an identity-based signature with a commitment in GT",
        citation: "Hess 2002",
        assumption: "co-CDH",
        security_model: "random oracle",
        identity_based: true,
        known_forgery: Some(ESCROW),
        ..Info::new("hess", Family::PlainBytes)
    };
    const KEY_BYTES: (usize, usize) = (0, 48);
    type Hashed = Symbol;

    fn layout(_: usize) -> Layout {
        Layout { gt: 1, ..Layout::new(1, 0) }
    }

    fn deal(roster: &Roster) -> Self {
        Self { roster: roster.clone(), authority: Authority::new(roster) }
    }

    fn fingerprint(&self, _: usize) -> Vec<u8> {
        self.authority.fingerprint()
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let key = &self.authority.identities[statement.last.signer].secret;
        let nonce = Secret::random(nonces);
        let commitment = Gt::<B>::from_secret(&nonce, meter);
        let challenge = self.challenge(statement, &commitment, meter);
        let blind = G1::<B>::from_secret(&nonce, meter);
        let response = key.times_secret(&challenge.into(), meter).plus(&blind, meter);
        Slots { gt: vec![commitment], ..Slots::new([response], []) }
    }

    fn hash(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<Symbol> {
        Some(self.challenge(statement, &slots.gt[0], meter))
    }

    fn check(&self, batch: &[Weighted<B, Symbol>], meter: &mut Meter) -> bool {
        let responses = sum(batch, |item| item.signature.g1[0], meter);
        let terms = (batch.iter()).map(|it| (it.statement.last.signer, (it.weight, *it.hashed)));
        let identities = self.authority.challenged(terms, meter);
        let commitments = sum(batch, |item| item.signature.gt[0], meter);
        self.authority.difference(responses, identities, meter) == commitments
    }
}
