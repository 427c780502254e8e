//! `ed25519`: the Schnorr signature of Bernstein, Duif, Lange, Schwabe and Yang (2011), as RFC 8032
//! has it, on each packet's SHA-256 digest. It needs no pairing.
//!
//! ```text
//! Key     A = a * B
//! Sign    R = r * B,  S = r + H(R, A, m) * a
//! Verify  S * B = R + H(R, A, m) * A
//! Batch   the sum of these equations, under weights that are hashed from the batch
//! ```

use morpho_coding::{Meter, Stream};
use morpho_curve::Backend;
use morpho_curve::ed25519::{Signature, SigningKey, VerifyingKey, verify_batch};

use super::scheme::{Scheme, Weighted};
use crate::{Family, Info};

pub(super) struct Ed25519;

impl<B: Backend> Scheme<B> for Ed25519 {
    type SecretKey = SigningKey<B>;
    type PublicKey = VerifyingKey<B>;
    type Signature = Signature;
    const SECRET_KEY_BYTES: usize = 32;
    const PUBLIC_KEY_BYTES: usize = 32;

    fn info(&self) -> Info {
        Info {
            summary: "the source's Ed25519 signature on each packet",
            citation: "Bernstein, Duif, Lange, Schwabe and Yang 2011",
            assumption: "discrete logarithm",
            security_model: "random oracle",
            ..Info::new("ed25519", Family::PlainBytes)
        }
    }

    fn key_pair(&self, stream: &mut Stream) -> (SigningKey<B>, VerifyingKey<B>) {
        let secret = SigningKey::random(stream);
        let public = secret.verifying_key();
        (secret, public)
    }

    fn fingerprint(&self, key: &VerifyingKey<B>, out: &mut Vec<u8>) {
        out.extend(key.to_bytes());
    }

    fn sign(
        &self,
        key: &SigningKey<B>,
        digest: &[u8; 32],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Signature {
        key.sign(digest, meter)
    }

    fn verify(
        &self,
        key: &VerifyingKey<B>,
        digest: &[u8; 32],
        signature: &Signature,
        meter: &mut Meter,
    ) -> bool {
        key.verify(digest, signature, meter)
    }

    fn verify_batch(
        &self,
        batch: &[Weighted<VerifyingKey<B>, Signature>],
        meter: &mut Meter,
    ) -> Option<bool> {
        let batch = batch.iter().map(|item| (item.key, &item.digest[..], item.signature));
        Some(verify_batch(&batch.collect::<Vec<_>>(), meter))
    }
}
