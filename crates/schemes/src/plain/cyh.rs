//! `cyh`: the identity-based ring signature of Chow, Yiu and Hui (2005). Unforgeable under co-CDH
//! in the random oracle model. For I, K and M~, see [`Authority`].
//!
//! ```text
//! c_i     = Hq(m, ring, U_i), Y = sum_i (U_i + c_i * I_i)
//! Sign    as member p: random U_i for i != p, U_p = r * I_p - sum_(i != p) (U_i + c_i * I_i),
//!         V = (r + c_p) * K_p; send (V, U_1, ..., U_l)
//! Verify  e(V, Q) = e(Y, M~)
//! Batch   e(S[V], Q) = e(S[Y], M~)
//! ```
//!
//! The batch equation in Ferrara et al. leaves V without its weight.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Label, Secret};

use super::authority::Authority;
use super::batch::sum;
use super::pairing::{Anonymity, PairingScheme, Weighted};
use super::roster::Roster;
use super::statement::{Digest, Statement};
use crate::{Family, Info, Layout, Slots};

pub(super) struct Cyh<B: Backend> {
    authority: Authority<B>,
    members: usize,
    /// The hash of all identities, in order.
    ring: Digest,
}

pub(super) struct Hashed<B: Backend> {
    challenges: Vec<Symbol>,
    /// The sum of the U_i.
    commitment: G1<B>,
}

impl<B: Backend> Cyh<B> {
    fn challenge(&self, statement: &Statement, commitment: &G1<B>, meter: &mut Meter) -> Symbol {
        let label = Label::new("cyh", "challenge").bytes(&statement.last.digest).bytes(&self.ring);
        label.element(commitment, meter).to_symbol(meter)
    }
}

fn total<B: Backend>(points: &[G1<B>], meter: &mut Meter) -> G1<B> {
    G1::<B>::msm(points.iter().map(|point| (*point, Symbol::ONE)), meter)
}

impl<B: Backend> PairingScheme<B> for Cyh<B> {
    const INFO: Info = Info {
        summary: "an identity-based ring signature, which grows with the ring",
        citation: "Chow, Yiu and Hui 2005",
        assumption: "co-CDH",
        security_model: "random oracle",
        identity_based: true,
        known_forgery: Some("the key centre, and by design any co-source, can sign any packet"),
        ..Info::new("cyh", Family::PlainBytes)
    };
    const ANONYMITY: Anonymity = Anonymity::Ring;
    const KEY_BYTES: (usize, usize) = (0, 48);
    type Hashed = Hashed<B>;

    fn layout(members: usize) -> Layout {
        Layout::new(members + 1, 0)
    }

    fn deal(roster: &Roster) -> Self {
        let set_up = &mut Meter::new();
        let ring = (0..roster.members).fold(Label::new("cyh", "ring"), |ring, member| {
            ring.bytes(&roster.identity(member, "member").digest(set_up))
        });
        Self {
            authority: Authority::new(roster),
            members: roster.members,
            ring: ring.digest(set_up),
        }
    }

    fn fingerprint(&self, _: usize) -> Vec<u8> {
        self.authority.fingerprint()
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let (signer, identities) = (statement.last.signer, &self.authority.identities);
        let secrets: Vec<Secret> = (1..self.members).map(|_| Secret::random(nonces)).collect();
        let mut points = G1::<B>::from_secrets(&secrets, meter);
        let challenged: Vec<_> =
            ((0..self.members).filter(|&member| member != signer).zip(&points))
                .map(|(member, u)| (identities[member].public, self.challenge(statement, u, meter)))
                .collect();
        let others = G1::<B>::msm(challenged, meter).plus(&total::<B>(&points, meter), meter);
        let nonce = Secret::random(nonces);
        let own = identities[signer].public.times_secret(&nonce, meter).minus(&others, meter);
        let exponent = nonce + self.challenge(statement, &own, meter).into();
        points.insert(signer, own);
        points.insert(0, identities[signer].secret.times_secret(&exponent, meter));
        Slots::new(points, [])
    }

    fn hash(
        &self,
        statement: &Statement,
        slots: &Slots<B>,
        meter: &mut Meter,
    ) -> Option<Hashed<B>> {
        let points = &slots.g1[1..];
        let challenges = points.iter().map(|u| self.challenge(statement, u, meter)).collect();
        Some(Hashed { challenges, commitment: total::<B>(points, meter) })
    }

    fn check(&self, batch: &[Weighted<B, Hashed<B>>], meter: &mut Meter) -> bool {
        let responses = sum(batch, |item| item.signature.g1[0], meter);
        let commitments = sum(batch, |item| item.hashed.commitment, meter);
        let terms = batch.iter().flat_map(|item| {
            item.hashed.challenges.iter().map(|challenge| (item.weight, *challenge)).enumerate()
        });
        let right = self.authority.challenged(terms, meter).plus(&commitments, meter);
        self.authority.difference(responses, right, meter).is_identity()
    }
}
