//! `bs`: **our own adaptation, without a security proof**, of the group signature with
//! verifier-local revocation of Boneh and Shacham (2004). The original hashes into G2 and maps down
//! to G1, which BLS12-381 cannot. Here one base is hashed into each group, and T1 moves to G2.
//! For x, A and W~, see [`membership`](super::membership).
//!
//! ```text
//! Sign    a nonce N; U~ = H2(W~, m, N), V = H1(W~, m, N); T1~ = a * U~, T2 = A + a * V;
//!         witnesses a, x, x * a; C1~ = r1 * U~, C2~ = r2 * T1~ - r3 * U~,
//!         R = e(r2 * T2 - r3 * V, Q) - e(r1 * V, W~), c = Hq(W~, m, N, T1~, C1~, C2~, T2, R),
//!         s_i = r_i + c * w_i; send (T2, T1~, R, c, s1..s3, N)
//! Verify  c again, from C1~ = s1 * U~ - c * T1~ and C2~ = s2 * T1~ - s3 * U~; and
//!         e(Y, Q) + e(Z, W~) = R, which alone batches, with Y = s2 * T2 - s3 * V - c * P and
//!         Z = c * T2 - s1 * V
//! Open    the holder of A* signed exactly if e(T2 - A*, U~) = e(V, T1~)
//! Revoke  publish A*, which verifiers then test for; this also exposes its earlier signatures
//! ```

use std::array;
use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, G2, Gt, Label, Prepared, Secret, pairing};

use super::batch::product;
use super::membership::{ANY_MEMBER, Credential, GroupKey, responses};
use super::pairing::{Anonymity, PairingScheme, Weighted};
use super::roster::{Members, Roster, fingerprint};
use super::statement::Statement;
use crate::{Family, Info, Layout, Slots};

pub(super) struct Bs<B: Backend> {
    key: GroupKey<B>,
    members: usize,
    credentials: Arc<Members<Credential<B>>>,
    /// Each A* that has been published.
    revoked: Vec<G1<B>>,
}

/// c, s1 to s3, and N.
fn scalars<B: Backend>(signature: &Slots<B>) -> [Symbol; 5] {
    array::from_fn(|i| signature.scalars[i])
}

/// One signature's message and nonce, with the bases hashed from them.
struct Bases<B: Backend> {
    /// The hash of W~, m and N.
    seed: [u8; 32],
    u: G2<B>,
    v: G1<B>,
}

impl<B: Backend> Bases<B> {
    fn new(key: &GroupKey<B>, statement: &Statement, nonce: Symbol, meter: &mut Meter) -> Self {
        let label = Label::new("bs", "seed").element(&key.w, meter).bytes(&statement.last.digest);
        let seed = label.symbols(&[nonce]).digest(meter);
        let label = Label::new("bs", "base").bytes(&seed);
        Self { seed, u: G2::<B>::hash(&label, meter), v: G1::<B>::hash(&label, meter) }
    }

    /// `in_g2` holds T1~, C1~ and C2~.
    fn challenge(&self, in_g2: [G2<B>; 3], t2: &G1<B>, r: &Gt<B>, meter: &mut Meter) -> Symbol {
        let label = Label::new("bs", "challenge").bytes(&self.seed);
        let label = in_g2.iter().fold(label, |label, point| label.element(point, meter));
        label.element(t2, meter).element(r, meter).to_symbol(meter)
    }

    /// Which of the certificates made the signature: a pairing for each one tried, and one more.
    fn find(
        &self,
        signature: &Slots<B>,
        mut certificates: impl Iterator<Item = G1<B>>,
        meter: &mut Meter,
    ) -> Option<usize> {
        let target = pairing(&[(self.v, &Prepared::<B>::new(&signature.g2[0], meter))], meter);
        let u = Prepared::<B>::new(&self.u, meter);
        certificates
            .position(|a| pairing(&[(signature.g1[0].minus(&a, meter), &u)], meter) == target)
    }
}

impl<B: Backend> PairingScheme<B> for Bs<B> {
    const INFO: Info = Info {
        summary: "an unproved group signature with revocation lists",
        citation: "adapted from Boneh and Shacham 2004",
        known_forgery: Some(ANY_MEMBER),
        note: Some("Morpho's own adaptation to BLS12-381, which has no security proof"),
        ..Info::new("bs", Family::PlainBytes)
    };
    const ANONYMITY: Anonymity = Anonymity::Group;
    const KEY_BYTES: (usize, usize) = (96, 48 + 32);
    /// V.
    type Hashed = G1<B>;

    fn layout(_: usize) -> Layout {
        Layout { g1: 1, g2: 1, gt: 1, scalars: 5 }
    }

    fn deal(roster: &Roster) -> Self {
        let manager = Secret::random(&mut roster.set_up_stream());
        Self {
            key: GroupKey::of(&manager),
            members: roster.members,
            credentials: Arc::new(roster.keys(move |_, stream| Credential::issue(manager, stream))),
            revoked: Vec::new(),
        }
    }

    fn fingerprint(&self, _: usize) -> Vec<u8> {
        fingerprint(&self.key.w)
    }

    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B> {
        let Credential { x, a: certificate } = self.credentials[statement.last.signer];
        let nonce = Symbol::random(nonces);
        let bases = Bases::new(&self.key, statement, nonce, meter);
        let [a, r1, r2, r3] = array::from_fn(|_| Secret::random(nonces));
        let in_g2 = [a, r1, r2 * a - r3].map(|secret| bases.u.times_secret(&secret, meter));
        let [blind, y, z] =
            [a, r2 * a - r3, -r1].map(|secret| bases.v.times_secret(&secret, meter));
        let hidden = certificate.plus(&blind, meter);
        let y = certificate.times_secret(&r2, meter).plus(&y, meter);
        let commitment = self.key.pair(y, z, meter);
        let challenge = bases.challenge(in_g2, &hidden, &commitment, meter);
        let mut scalars = responses(challenge, &[r1, r2, r3], &[a, x, x * a]);
        scalars.push(nonce);
        Slots { g1: vec![hidden], g2: vec![in_g2[0]], gt: vec![commitment], scalars }
    }

    fn hash(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<G1<B>> {
        let ([c, s1, s2, s3, nonce], t1) = (scalars(slots), slots.g2[0]);
        let bases = Bases::new(&self.key, statement, nonce, meter);
        let rows = [vec![s1, -c], vec![-s3, s2]];
        let commitments = G2::<B>::combine(&[bases.u, t1], &rows, meter);
        let in_g2 = [t1, commitments[0], commitments[1]];
        if bases.challenge(in_g2, &slots.g1[0], &slots.gt[0], meter) != c {
            return None;
        }
        let is_revoked = !self.revoked.is_empty()
            && bases.find(slots, self.revoked.iter().copied(), meter).is_some();
        (!is_revoked).then_some(bases.v)
    }

    fn check(&self, batch: &[Weighted<B, G1<B>>], meter: &mut Meter) -> bool {
        let mut terms = vec![(-self.key.p, [Symbol::ZERO; 2])];
        for item in batch {
            let [c, s1, s2, s3, _] = scalars(item.signature);
            let [c, s1, s2, s3] = [c, s1, s2, s3].map(|s| product(item.weight, s, meter));
            terms[0].1[0] += c;
            terms.extend([(item.signature.g1[0], [s2, c]), (-*item.hashed, [s3, s1])]);
        }
        self.key.balances(batch, &terms, meter)
    }

    fn trace(&self, statement: &Statement, slots: &Slots<B>, meter: &mut Meter) -> Option<usize> {
        let [.., nonce] = scalars(slots);
        let certificates = (0..self.members).map(|member| self.credentials[member].a);
        Bases::new(&self.key, statement, nonce, meter).find(slots, certificates, meter)
    }

    fn without(&self, member: usize) -> Option<Self> {
        Some(Self {
            key: self.key.clone(),
            members: self.members,
            credentials: self.credentials.clone(),
            revoked: [&self.revoked[..], &[self.credentials[member].a]].concat(),
        })
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Shape;
    use morpho_curve::Real;

    use super::*;
    use crate::Transfer;

    /// An outsider's proof is consistent in itself, so only the pairings can refuse it.
    #[test]
    fn a_key_that_the_manager_did_not_issue_fails_the_pairing_equation() {
        let mut transfer = Transfer::example(Shape::new(1, 1), 1);
        let group = Bs::<Real>::deal(&Roster::sources("bs", &transfer, 1));
        transfer.seed += 1;
        let other_group = Bs::deal(&Roster::sources("bs", &transfer, 1));
        let outsider = Bs { key: group.key.clone(), ..other_group };

        let (statement, meter) = (&Statement::single(0, [1; 32], [0; 32]), &mut Meter::new());
        for (signer, valid) in [(&group, true), (&outsider, false)] {
            let signature = &signer.sign(statement, &mut Stream::new(1, "nonces", 0), meter);
            let hashed = &group.hash(statement, signature, meter).unwrap();
            let batch =
                [Weighted { weight: Symbol::ONE, statement, signature, hashed, points: &[] }];
            assert_eq!(group.check(&batch, meter), valid);
        }
    }
}
