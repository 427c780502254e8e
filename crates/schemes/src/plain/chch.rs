//! `chch`: the identity-based signature of Cha and Cheon (2003). Secure under co-CDH in the random
//! oracle model. For I, K and M~, see [`Authority`].
//!
//! ```text
//! Sign    U = r * I, c = Hq(id, m, U), V = (r + c) * K; send (V, U)
//! Verify  e(V, Q) = e(U + c * I, M~)
//! Batch   e(S[V], Q) = e(S[U] + S[c * I], M~)
//! ```
//!
//! Hashing the identity into c is our addition.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Secret};

use super::authority::{Authority, ESCROW};
use super::batch::sum;
use super::pairing::{PairingScheme, Weighted};
use super::roster::Roster;
use super::statement::Statement;
use crate::{Family, Info, Layout, Slots};

pub(super) struct ChCh<B: Backend> {
    roster: Roster,
    authority: Authority<B>,
}

impl<B: Backend> ChCh<B> {
    fn challenge(&self, statement: &Statement, commitment: &G1<B>, meter: &mut Meter) -> Symbol {
        let label = self.roster.identity(statement.last.signer, "challenge");
        label.bytes(&statement.last.digest).element(commitment, meter).to_symbol(meter)
    }
}

impl<B: Backend> PairingScheme<B> for ChCh<B> {
    const INFO: Info = Info {
        summary: "an identity-based signature of two points",
        citation: "Cha and Cheon 2003",
        assumption: "co-CDH",
        security_model: "random oracle",
        identity_based: true,
        known_forgery: Some(ESCROW),
        ..Info::new("chch", Family::PlainBytes)
    };
    const KEY_BYTES: (usize, usize) = (0, 48);
    type Hashed = Symbol;

    fn layout(_: usize) -> Layout {
        Layout::new(2, 0)
    }

    fn deal(roster: &Roster) -> Self {
        Self { roster: roster.clone(), authority: Authority::new(roster) }
    }

    fn fingerprint(&self, _: usize) -> Vec<u8> {
        self.authority.fingerprint()
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let identity = &self.authority.identities[statement.last.signer];
        let nonce = Secret::random(nonces);
        let commitment = identity.public.times_secret(&nonce, meter);
        let challenge = self.challenge(statement, &commitment, meter);
        let response = identity.secret.times_secret(&(nonce + challenge.into()), meter);
        Slots::new([response, commitment], [])
    }

    fn hash(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<Symbol> {
        Some(self.challenge(statement, &slots.g1[1], meter))
    }

    fn check(&self, batch: &[Weighted<B, Symbol>], meter: &mut Meter) -> bool {
        let [responses, commitments] = [0, 1].map(|i| sum(batch, |it| it.signature.g1[i], meter));
        let terms = (batch.iter()).map(|it| (it.statement.last.signer, (it.weight, *it.hashed)));
        let right = self.authority.challenged(terms, meter).plus(&commitments, meter);
        self.authority.difference(responses, right, meter).is_identity()
    }
}
