//! The key centre of `chch`, `hess` and `cyh`.
//!
//! It holds a and publishes M~ = a * Q. The identity id has the public point I = H1(id), and is
//! given the secret K = a * I. Deriving I is set-up, like receiving any other public key.

use morpho_coding::{Meter, Symbol, dot};
use morpho_curve::{Backend, G1, Gt, Prepared, pairing};

use super::batch::grouped;
use super::roster::{KeyPair, Members, Roster, fingerprint};

/// The forgery that every identity-based scheme allows.
pub(super) const ESCROW: &str = "the key centre can sign as anyone";

pub(super) struct Identity<B: Backend> {
    /// I.
    pub(super) public: G1<B>,
    /// K.
    pub(super) secret: G1<B>,
}

pub(super) struct Authority<B: Backend> {
    generator: Prepared<B>,
    master: KeyPair<B>,
    pub(super) identities: Members<Identity<B>>,
}

impl<B: Backend> Authority<B> {
    pub(super) fn new(roster: &Roster) -> Self {
        let master = KeyPair::random(&mut roster.set_up_stream());
        let (secret, names) = (master.secret, roster.clone());
        let identities = roster.keys(move |member, _| {
            let set_up = &mut Meter::new();
            let public = G1::<B>::hash(&names.identity(member, "identity"), set_up);
            Identity { public, secret: public.times_secret(&secret, set_up) }
        });
        Self { generator: Prepared::generator(), master, identities }
    }

    pub(super) fn fingerprint(&self) -> Vec<u8> {
        fingerprint(&self.master.public)
    }

    /// The sum of d * c * I over the (member, (d, c)) terms, with one multiple of each identity.
    pub(super) fn challenged(
        &self,
        terms: impl IntoIterator<Item = (usize, (Symbol, Symbol))>,
        meter: &mut Meter,
    ) -> G1<B> {
        let term = |(member, factors): (usize, Vec<(Symbol, Symbol)>)| {
            let (weights, challenges): (Vec<_>, Vec<_>) = factors.into_iter().unzip();
            (self.identities[member].public, dot(&weights, &challenges, meter))
        };
        let terms: Vec<_> = grouped(terms).into_iter().map(term).collect();
        G1::<B>::msm(terms, meter)
    }

    /// e(left, Q) - e(right, M~).
    pub(super) fn difference(&self, left: G1<B>, right: G1<B>, meter: &mut Meter) -> Gt<B> {
        pairing(&[(left, &self.generator), (-right, &self.master.prepared)], meter)
    }
}
