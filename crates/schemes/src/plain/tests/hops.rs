//! Hop-by-hop signatures.

use morpho_curve::Secret;
use sha2::{Digest, Sha256};

use super::*;

#[test]
fn a_bls_hop_signature_is_that_of_blstrs() {
    let transfer = transfer("bls", 1);
    let keys = scheme("bls").hop_keys(&transfer, Crypto::Real).unwrap();
    let ours = keys.signer(2, Stream::new(1, "notary", 2)).sign(b"abc", &mut Meter::new());

    let prefixed = |bytes: &[u8]| [&(bytes.len() as u64).to_le_bytes(), bytes].concat();
    let tag = prefixed(b"MORPHO-V01-bls-notary-with-SHA-256");
    let digest = Sha256::digest([tag, prefixed(b"abc")].concat());
    let tag = b"MORPHO-V01-bls-message-with-BLS12381G1_XMD:SHA-256_SSWU_RO_";
    let point = blstrs::G1Projective::hash_to_curve(&prefixed(&digest), tag, &[]);
    let key = Secret::random(&mut transfer.key_stream("bls", "notary", 2)).reveal();
    assert_eq!(ours, (point * blstrs::Scalar::from(key)).to_compressed());
}

/// What a hop carries differs between the backends, and its cost must not.
#[test]
fn a_hop_signers_operation_counts_do_not_depend_on_what_the_bytes_hold() {
    for name in ["bls", "chp", "chch", "hess", "waters", "bgls", "sh", "lossw", "ed25519"] {
        let keys = scheme(name).hop_keys(&transfer(name, 1), Crypto::Model).unwrap();
        let cost = |contents: u16, count: usize, distinct: usize| {
            let mut meter = Meter::new();
            let mut signer = keys.signer(1, Stream::new(1, "notary", 1));
            let message =
                |index| [contents, (index % distinct) as u16].map(u16::to_le_bytes).concat();
            let messages: Vec<Vec<u8>> = (0..count).map(message).collect();
            let signatures: Vec<_> = messages.iter().map(|m| signer.sign(m, &mut meter)).collect();
            let claims = messages.iter().zip(&signatures).map(|(m, s)| (1, &m[..], &s[..]));
            assert_eq!(signer.verify(&Vec::from_iter(claims), &mut meter), vec![true; count]);
            meter
        };
        // Short words are rare, and `lossw` changes its equation past 256 signatures.
        for (count, distinct, trials) in [(1, 1, 600), (5, 5, 50), (260, 2, 3)] {
            let first = cost(0, count, distinct);
            assert!((1..trials).all(|contents| cost(contents, count, distinct) == first), "{name}");
        }
    }
}

#[test]
fn schemes_that_hide_their_signer_cannot_sign_hops() {
    for (name, why) in [
        ("bbs", "only the group's manager can tell who signed"),
        ("bs", "only the group's manager can tell who signed"),
        ("cyh", "nobody can tell which member of a ring signed"),
        ("boyen", "nobody can tell which member of a ring signed"),
        ("merkle", "it signs whole generations, not single packets"),
        ("bon09", "it does not sign plain bytes"),
        ("none", "it does not sign plain bytes"),
    ] {
        let refusal = scheme(name).hop_keys(&transfer(name, 1), Crypto::Model).unwrap_err();
        assert_eq!(refusal.reason, format!("`{name}` cannot hold a node to account: {why}"));
    }
}
