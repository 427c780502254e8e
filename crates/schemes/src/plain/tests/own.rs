//! A user's own signature, through the public trait.

use morpho_curve::{Backend, G1, Label, Secret};

use super::*;
use crate::plain::{Scheme, Weighted};

/// Schnorr's signature, with its batch verifier in some state of repair.
#[derive(Clone, Copy, PartialEq)]
enum Schnorr {
    Singly,
    Batched,
    Unweighted,
}

type Pair<B> = (Symbol, G1<B>);

fn challenge<B: Backend>(point: &G1<B>, digest: &[u8; 32], meter: &mut Meter) -> Symbol {
    Label::new("schnorr", "challenge").element(point, meter).bytes(digest).to_symbol(meter)
}

/// The identity, if the signature is valid.
fn residue<B: Backend>(
    key: &G1<B>,
    digest: &[u8; 32],
    (s, r): &Pair<B>,
    meter: &mut Meter,
) -> G1<B> {
    let c = challenge::<B>(r, digest, meter);
    G1::<B>::msm([(*key, c), (-G1::<B>::generator(), *s)], meter).plus(r, meter)
}

impl<B: Backend> Scheme<B> for Schnorr {
    type SecretKey = Secret;
    type PublicKey = G1<B>;
    type Signature = Pair<B>;
    const SECRET_KEY_BYTES: usize = 32;
    const PUBLIC_KEY_BYTES: usize = 48;

    fn info(&self) -> Info {
        Info::new("own", Family::PlainBytes)
    }

    fn key_pair(&self, stream: &mut Stream) -> (Secret, G1<B>) {
        let secret = Secret::random(stream);
        (secret, G1::<B>::from_secret(&secret, &mut Meter::new()))
    }

    fn fingerprint(&self, key: &G1<B>, out: &mut Vec<u8>) {
        key.fingerprint(out);
    }

    fn sign(
        &self,
        key: &Secret,
        digest: &[u8; 32],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Pair<B> {
        let nonce = Secret::random(nonces);
        let r = G1::<B>::from_secret(&nonce, meter);
        let c = challenge::<B>(&r, digest, meter);
        (Secret::dot(&[nonce, *key], &[Symbol::ONE, c], meter).reveal(), r)
    }

    fn verify(&self, key: &G1<B>, digest: &[u8; 32], pair: &Pair<B>, meter: &mut Meter) -> bool {
        residue::<B>(key, digest, pair, meter).is_identity()
    }

    fn verify_batch(&self, batch: &[Weighted<G1<B>, Pair<B>>], meter: &mut Meter) -> Option<bool> {
        assert!(batch.len() >= 2);
        (*self != Self::Singly).then(|| {
            let term = |item: &Weighted<_, _>| {
                let weight = if *self == Self::Batched { item.weight } else { Symbol::ONE };
                (residue::<B>(item.key, item.digest, item.signature, meter), weight)
            };
            let terms: Vec<_> = batch.iter().map(term).collect();
            G1::<B>::msm(terms, meter).is_identity()
        })
    }
}

/// A keyed hash under a public key: no signature, but shaped like one that is not on the curve.
struct Tag(Info);

impl<B: Backend> Scheme<B> for Tag {
    type SecretKey = u64;
    type PublicKey = u64;
    type Signature = [u8; 32];
    const SECRET_KEY_BYTES: usize = 8;
    const PUBLIC_KEY_BYTES: usize = 8;

    fn info(&self) -> Info {
        self.0.clone()
    }

    fn key_pair(&self, stream: &mut Stream) -> (u64, u64) {
        let key = stream.word();
        (key, key)
    }

    fn fingerprint(&self, key: &u64, out: &mut Vec<u8>) {
        out.extend(key.to_le_bytes());
    }

    fn sign(&self, key: &u64, digest: &[u8; 32], _: &mut Stream, meter: &mut Meter) -> [u8; 32] {
        Label::new("tag", "tag").number(*key).bytes(digest).digest(meter)
    }

    fn verify(&self, key: &u64, digest: &[u8; 32], tag: &[u8; 32], meter: &mut Meter) -> bool {
        *tag == Scheme::<B>::sign(self, key, digest, &mut Stream::from_key([0; 32]), meter)
    }
}

fn registered(
    scheme: impl Scheme<morpho_curve::Real> + Scheme<morpho_curve::Model>,
) -> SchemeHandle {
    let mut registry = Registry::builtin();
    registry.register_plain(scheme).unwrap();
    registry.get("own").unwrap()
}

fn failures(scheme: &SchemeHandle) -> Vec<&'static str> {
    let checks = conformance::check(scheme).into_iter();
    checks.filter(|check| check.failure.is_some()).map(|check| check.name).collect()
}

#[test]
fn signatures_on_and_off_the_curve_conform_and_sign_hops() {
    let tag = Tag(Info::new("own", Family::PlainBytes));
    for (scheme, sizes) in [
        (registered(Schnorr::Singly), Sizes::new(80, 48, 32)),
        (registered(Schnorr::Batched), Sizes::new(80, 48, 32)),
        (registered(tag), Sizes::new(32, 8, 8)),
    ] {
        let transfer = Transfer::example(SHAPE, 1);
        assert_eq!(failures(&scheme), [""; 0]);
        assert_eq!(scheme.sizes(&transfer), sizes);
        let keys = scheme.hop_keys(&transfer, Crypto::Model).unwrap();
        assert_eq!(keys.signature_bytes(), sizes.signature);
    }
}

#[test]
fn the_suite_catches_a_batch_without_weights() {
    assert_eq!(failures(&registered(Schnorr::Unweighted)), ["batches refuse errors that cancel"]);
}

#[test]
fn without_a_batch_verifier_each_signature_is_verified_once_however_many_are_bad() {
    let scheme = registered(Schnorr::Singly);
    let mut rig = Rig::new(&scheme, Transfer::example(SHAPE, 1), Crypto::Model).unwrap();
    let mut packets = at_sink(&mut rig, 9);
    let expected: Vec<_> = (0..9).map(|i| if i % 4 == 1 { Invalid } else { Valid }).collect();
    [1, 5].into_iter().for_each(|index| packets[index].slot += 1);
    rig.meter.clear();
    assert_eq!(rig.verify(3, &packets, 2), expected);
    assert_eq!(rig.meter.count(Op::ScalarHash), 9);
}

#[test]
fn a_plain_signature_cannot_claim_more_than_it_does() {
    let plain = Info::new("own", Family::PlainBytes);
    for info in [
        Info { family: Family::Homomorphic, ..plain.clone() },
        Info { family: Family::Path, ..plain.clone() },
        Info { multi_source: true, ..plain.clone() },
        Info { has_group: true, ..plain.clone() },
        Info { designated: true, ..plain.clone() },
    ] {
        assert_eq!(
            Registry::builtin().register_plain(Tag(info)),
            Err(RegisterError::NotPlain("own"))
        );
    }
    let taken = Tag(Info { name: "bls", ..plain });
    assert_eq!(Registry::builtin().register_plain(taken), Err(RegisterError::Taken("bls")));
}
