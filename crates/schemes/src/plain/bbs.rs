//! `bbs`: the group signature of Boneh, Boyen and Shacham (2004), as Ferrara et al. change it for
//! batching. Traceable under q-SDH and anonymous under Decision Linear, in the random oracle model.
//! For x, A and W~, see [`membership`](super::membership).
//!
//! ```text
//! Keys    H is random, U = H / k1, V = H / k2; the manager keeps k1 and k2
//! Sign    T1 = a * U, T2 = b * V, T3 = A + (a + b) * H; witnesses a, b, x, x * a, x * b;
//!         C1 = r1 * U, C2 = r2 * V, C3 = r3 * T1 - r4 * U, C4 = r3 * T2 - r5 * V,
//!         R = e(r3 * T3 - (r4 + r5) * H, Q) - e((r1 + r2) * H, W~),
//!         c = Hq(key, m, T1..T3, C1..C4, R), s_i = r_i + c * w_i; send (T1..T3, R, c, s1..s5)
//! Verify  c again, from C1 = s1 * U - c * T1, C2 = s2 * V - c * T2, C3 = s3 * T1 - s4 * U and
//!         C4 = s3 * T2 - s5 * V; and e(Y, Q) + e(Z, W~) = R, which alone batches, with
//!         Y = s3 * T3 - (s4 + s5) * H - c * P and Z = c * T3 - (s1 + s2) * H
//! Open    A = T3 - k1 * T1 - k2 * T2
//! Revoke  publish x*, A* and Q* = Q / (y + x*). The new P is A*, the new Q is Q*, and the new W~ is
//!         Q - x* * Q*. Every other member's new A is (A* - A) / (x - x*).
//! ```

use std::array;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Gt, Label, Secret};

use super::batch::product;
use super::membership::{ANY_MEMBER, Credential, GroupKey, responses};
use super::pairing::{Anonymity, PairingScheme, Weighted};
use super::roster::{Members, Roster, fingerprint, public};
use super::statement::{Digest, Statement};
use crate::{Family, Info, Layout, Slots};

/// What no revocation changes.
#[derive(Clone, Copy)]
struct Manager<B: Backend> {
    y: Secret,
    /// k1 and k2.
    opening: [Secret; 2],
    h: G1<B>,
    u: G1<B>,
    v: G1<B>,
}

pub(super) struct Bbs<B: Backend> {
    roster: Roster,
    manager: Manager<B>,
    key: GroupKey<B>,
    /// The hash of all public keys.
    key_digest: Digest,
    /// Each (x*, A*) that has been published, in order.
    revoked: Vec<(Secret, G1<B>)>,
    credentials: Members<Credential<B>>,
}

impl<B: Backend> Bbs<B> {
    fn new(
        roster: &Roster,
        manager: Manager<B>,
        key: GroupKey<B>,
        revoked: Vec<(Secret, G1<B>)>,
    ) -> Self {
        let published = revoked.clone();
        let credentials = roster.keys(move |_, stream| {
            let (Credential { x, mut a }, set_up) =
                (Credential::<B>::issue(manager.y, stream), &mut Meter::new());
            for (other_x, other_a) in &published {
                // A revoked member would divide by zero, and is left with its last key.
                let Some(inverse) = (x - *other_x).invert(set_up) else { break };
                a = other_a.minus(&a, set_up).times_secret(&inverse, set_up);
            }
            Credential { x, a }
        });
        let set_up = &mut Meter::new();
        let label = Label::new("bbs", "key").element(&key.q, set_up).element(&key.w, set_up);
        let points = [key.p, manager.h, manager.u, manager.v];
        let label = points.iter().fold(label, |label, point| label.element(point, set_up));
        let key_digest = label.digest(set_up);
        Self { roster: roster.clone(), manager, key, key_digest, revoked, credentials }
    }

    /// `points` are T1 to T3 and C1 to C4.
    fn challenge(
        &self,
        statement: &Statement,
        points: [&[G1<B>]; 2],
        commitment: &Gt<B>,
        meter: &mut Meter,
    ) -> Symbol {
        let label = Label::new("bbs", "challenge").bytes(&self.key_digest);
        let label = label.bytes(&statement.last.digest).element(commitment, meter);
        let label = points.into_iter().flatten().fold(label, |label, it| label.element(it, meter));
        label.to_symbol(meter)
    }
}

/// c and s1 to s5.
fn scalars<B: Backend>(signature: &Slots<B>) -> [Symbol; 6] {
    array::from_fn(|i| signature.scalars[i])
}

impl<B: Backend> PairingScheme<B> for Bbs<B> {
    const INFO: Info = Info {
        summary: "a group signature that the manager can open",
        citation: "Boneh, Boyen and Shacham 2004",
        assumption: "q-SDH and Decision Linear",
        security_model: "random oracle",
        known_forgery: Some(ANY_MEMBER),
        ..Info::new("bbs", Family::PlainBytes)
    };
    const ANONYMITY: Anonymity = Anonymity::Group;
    const KEY_BYTES: (usize, usize) = (3 * 48 + 96, 48 + 32);
    type Hashed = ();

    fn layout(_: usize) -> Layout {
        Layout { gt: 1, ..Layout::new(3, 6) }
    }

    fn deal(roster: &Roster) -> Self {
        let stream = &mut roster.set_up_stream();
        let [y, k1, k2, base] = array::from_fn(|_| Secret::random(stream));
        let [h, u, v] = [base * k1 * k2, base * k2, base * k1].map(|secret| public(&secret));
        Self::new(roster, Manager { y, opening: [k1, k2], h, u, v }, GroupKey::of(&y), Vec::new())
    }

    fn fingerprint(&self, _: usize) -> Vec<u8> {
        fingerprint(&self.key.w)
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let Manager { h, u, v, .. } = self.manager;
        let Credential { x, a: certificate } = self.credentials[statement.last.signer];
        let [a, b, r1, r2, r3, r4, r5] = array::from_fn(|_| Secret::random(nonces));
        let mut times = |(point, secret): (G1<B>, Secret)| point.times_secret(&secret, meter);
        let [t1, t2, blind] = [(u, a), (v, b), (h, a + b)].map(&mut times);
        let commitments = [(u, r1), (v, r2), (u, r3 * a - r4), (v, r3 * b - r5)].map(&mut times);
        let [y1, y2, z] =
            [(certificate, r3), (h, r3 * (a + b) - r4 - r5), (h, -(r1 + r2))].map(&mut times);
        let hidden = [t1, t2, certificate.plus(&blind, meter)];
        let commitment = self.key.pair(y1.plus(&y2, meter), z, meter);
        let challenge = self.challenge(statement, [&hidden, &commitments], &commitment, meter);
        let scalars = responses(challenge, &[r1, r2, r3, r4, r5], &[a, b, x, x * a, x * b]);
        Slots { gt: vec![commitment], ..Slots::new(hidden, scalars) }
    }

    fn hash(&self, statement: &Statement, signature: &Slots<B>, meter: &mut Meter) -> Option<()> {
        let (Manager { u, v, .. }, [c, s1, s2, s3, s4, s5]) = (self.manager, scalars(signature));
        let (t1, t2) = (signature.g1[0], signature.g1[1]);
        let commitments =
            [[(u, s1), (-t1, c)], [(v, s2), (-t2, c)], [(t1, s3), (-u, s4)], [(t2, s3), (-v, s5)]]
                .map(|terms| G1::<B>::msm(terms, meter));
        let points = [&signature.g1[..], &commitments];
        (self.challenge(statement, points, &signature.gt[0], meter) == c).then_some(())
    }

    fn check(&self, batch: &[Weighted<B, ()>], meter: &mut Meter) -> bool {
        let mut terms =
            vec![(-self.manager.h, [Symbol::ZERO; 2]), (-self.key.p, [Symbol::ZERO; 2])];
        for item in batch {
            let [c, s1, s2, s3, s4, s5] = scalars(item.signature);
            let [c, s12, s3, s45] =
                [c, s1 + s2, s3, s4 + s5].map(|s| product(item.weight, s, meter));
            terms[0].1[0] += s45;
            terms[0].1[1] += s12;
            terms[1].1[0] += c;
            terms.push((item.signature.g1[2], [s3, c]));
        }
        self.key.balances(batch, &terms, meter)
    }

    fn trace(&self, _: &Statement, signature: &Slots<B>, meter: &mut Meter) -> Option<usize> {
        let shares = signature.g1.iter().zip(&self.manager.opening);
        let certificate = shares
            .fold(signature.g1[2], |rest, (t, k)| rest.minus(&t.times_secret(k, meter), meter));
        (0..self.roster.members).find(|&member| self.credentials[member].a == certificate)
    }

    fn without(&self, member: usize) -> Option<Self> {
        let (Credential { x, a }, set_up) = (&self.credentials[member], &mut Meter::new());
        let q = self.key.q.times_secret(&(self.manager.y + *x).invert(set_up)?, set_up);
        let w = self.key.q.minus(&q.times_secret(x, set_up), set_up);
        let revoked = [&self.revoked[..], &[(*x, *a)]].concat();
        Some(Self::new(&self.roster, self.manager, GroupKey::new(*a, q, w), revoked))
    }
}
