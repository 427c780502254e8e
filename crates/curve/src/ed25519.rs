//! Ed25519 (RFC 8032) from `ed25519-dalek`, behind the meter. Prices are those of short messages,
//! so sign a digest.
//!
//! Under [`Model`](crate::Model) the keys are the same, and a signature is a hash of the public key
//! and the message: the same verdicts and counts, and no security.

use std::marker::PhantomData;

use ed25519_dalek::{Signer, Verifier};
use morpho_coding::{Meter, Op, Stream, Symbol};
use sha2::{Digest, Sha256};

use crate::{Backend, Crypto};

/// The point R, then the scalar S.
pub type Signature = [u8; 64];

/// A secret key.
pub struct SigningKey<B: Backend>(ed25519_dalek::SigningKey, PhantomData<B>);

/// A public key, decompressed.
#[derive(Clone, Copy, Debug)]
pub struct VerifyingKey<B: Backend>(ed25519_dalek::VerifyingKey, PhantomData<B>);

impl<B: Backend> SigningKey<B> {
    /// A fresh key. This is set-up, which is not metered.
    pub fn random(stream: &mut Stream) -> Self {
        let mut seed = [0; 32];
        stream.fill(&mut seed);
        Self::from_seed(&seed)
    }

    fn from_seed(seed: &[u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(seed), PhantomData)
    }

    /// The key that checks its signatures.
    pub fn verifying_key(&self) -> VerifyingKey<B> {
        VerifyingKey(self.0.verifying_key(), PhantomData)
    }

    /// The message's signature, which is the same each time.
    pub fn sign(&self, message: &[u8], meter: &mut Meter) -> Signature {
        meter.record(Op::Ed25519Sign, 1);
        match B::CRYPTO {
            Crypto::Real => self.0.sign(message).to_bytes(),
            Crypto::Model => self.verifying_key().stand_in(message),
        }
    }
}

impl<B: Backend> VerifyingKey<B> {
    /// Its encoding, alike under both backends.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0.to_bytes()
    }

    /// Whether the signature is valid. One that does not even parse is charged in full.
    pub fn verify(&self, message: &[u8], signature: &Signature, meter: &mut Meter) -> bool {
        meter.record(Op::Ed25519Verify, 1);
        match B::CRYPTO {
            Crypto::Real => self.0.verify(message, &signature.into()).is_ok(),
            Crypto::Model => self.stand_in(message) == *signature,
        }
    }

    fn stand_in(&self, message: &[u8]) -> Signature {
        let hash = Sha256::new().chain_update(self.0.as_bytes()).chain_update(message).finalize();
        let mut signature = [0; 64];
        signature.chunks_mut(32).for_each(|half| half.copy_from_slice(&hash));
        signature
    }
}

/// Whether all are valid, by one equation whose 128-bit weights are hashed from the batch.
pub fn verify_batch<B: Backend>(
    batch: &[(&VerifyingKey<B>, &[u8], &Signature)],
    meter: &mut Meter,
) -> bool {
    meter.record_sized(Op::Ed25519Batch, batch.len(), Symbol::BITS, 1);
    if B::CRYPTO == Crypto::Model {
        return batch.iter().all(|&(key, message, signature)| key.stand_in(message) == *signature);
    }
    let (keys, messages, signatures): (Vec<_>, Vec<_>, Vec<_>) = (batch.iter())
        .map(|&(key, message, signature)| {
            (key.0, message, ed25519_dalek::Signature::from(signature))
        })
        .collect();
    ed25519_dalek::verify_batch(&messages, &signatures, &keys).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Model, Real};

    /// RFC 8032, section 7.1, tests 1 to 3: secret key, public key, message and signature.
    const VECTORS: [[&str; 4]; 3] = [
        [
            "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
            "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
            "",
            "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155\
             5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
        ],
        [
            "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
            "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
            "72",
            "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da\
             085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
        ],
        [
            "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
            "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
            "af82",
            "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac\
             18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a",
        ],
    ];

    fn bytes(hex: &str) -> Vec<u8> {
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        (0..hex.len()).step_by(2).map(byte).collect()
    }

    /// The vectors' signatures under a backend, once they have passed and their neighbours failed.
    fn signatures<B: Backend>(meter: &mut Meter) -> [Signature; 3] {
        let signed = VECTORS.map(|vector| {
            let [secret, public, message, _] = vector.map(bytes);
            let key = SigningKey::<B>::from_seed(&secret.try_into().unwrap());
            assert_eq!(key.verifying_key().to_bytes()[..], public);
            (key.verifying_key(), key.sign(&message, meter), message)
        });
        let batch = signed.each_ref().map(|(key, signature, text)| (key, &text[..], signature));
        assert!(verify_batch(&batch, meter));
        for (at, (key, message, signature)) in batch.into_iter().enumerate() {
            assert!(key.verify(message, signature, meter));
            assert!(!key.verify(b"other", signature, meter));
            assert!(!batch[(at + 1) % 3].0.verify(message, signature, meter));
            for bit in [0, 255, 256, 511] {
                let (mut changed, mut batch) = (*signature, batch);
                changed[bit / 8] ^= 1 << (bit % 8);
                batch[at].2 = &changed;
                assert!(!key.verify(message, &changed, meter) && !verify_batch(&batch, meter));
            }
        }
        signed.map(|(_, signature, _)| signature)
    }

    #[test]
    fn signatures_are_those_of_rfc_8032_and_the_model_judges_alike() {
        let (mut real, mut model) = (Meter::new(), Meter::new());
        assert_eq!(signatures::<Real>(&mut real).map(Vec::from), VECTORS.map(|it| bytes(it[3])));
        signatures::<Model>(&mut model);
        assert_eq!(real, model);
    }
}
