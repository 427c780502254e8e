//! Morpho with one more plain signature: Schnorr (1991), in G1 and without pairings.
//!
//! ```text
//! Key     X = x * P
//! Sign    R = r * P;  c = H(X, R, m);  s = r + c * x
//! Verify  s * P = R + c * X
//! Batch   the same, summed with a weight d for each signature
//! ```

use std::collections::BTreeMap;
use std::process::ExitCode;

use morpho::Registry;
use morpho::coding::{Meter, Op, Stream, Symbol};
use morpho::curve::{Backend, G1, Label, Secret};
use morpho::schemes::plain::{Scheme, Weighted};
use morpho::schemes::{Family, Info, RegisterError};

const NAME: &str = "schnorr";

struct Schnorr;

/// (s, R).
type Signature<B> = (Symbol, G1<B>);

/// c.
fn challenge<B: Backend>(key: &G1<B>, r: &G1<B>, digest: &[u8; 32], meter: &mut Meter) -> Symbol {
    let label = Label::new(NAME, "challenge").element(key, meter).element(r, meter);
    label.bytes(digest).to_symbol(meter)
}

impl<B: Backend> Scheme<B> for Schnorr {
    /// (x, X).
    type SecretKey = (Secret, G1<B>);
    type PublicKey = G1<B>;
    type Signature = Signature<B>;
    const SECRET_KEY_BYTES: usize = 32;
    const PUBLIC_KEY_BYTES: usize = 48;

    fn info(&self) -> Info {
        let mut info = Info::new(NAME, Family::PlainBytes);
        (info.summary, info.citation) = ("a signature without pairings", "Schnorr 1991");
        (info.assumption, info.security_model) = ("discrete logarithm", "random oracle");
        info
    }

    fn key_pair(&self, stream: &mut Stream) -> (Self::SecretKey, G1<B>) {
        let secret = Secret::random(stream);
        // Nobody is charged for set-up, so its meter is thrown away.
        let public = G1::<B>::from_secret(&secret, &mut Meter::new());
        ((secret, public), public)
    }

    fn fingerprint(&self, key: &G1<B>, out: &mut Vec<u8>) {
        key.fingerprint(out);
    }

    fn sign(
        &self,
        (secret, public): &Self::SecretKey,
        digest: &[u8; 32],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Signature<B> {
        let nonce = Secret::random(nonces);
        let r = G1::<B>::from_secret(&nonce, meter);
        let c = challenge::<B>(public, &r, digest, meter);
        ((nonce + Secret::dot(&[*secret], &[c], meter)).reveal(), r)
    }

    fn verify(
        &self,
        key: &G1<B>,
        digest: &[u8; 32],
        (s, r): &Signature<B>,
        meter: &mut Meter,
    ) -> bool {
        let c = challenge::<B>(key, r, digest, meter);
        G1::<B>::msm([(G1::<B>::generator(), *s), (-*key, c)], meter) == *r
    }

    fn verify_batch(
        &self,
        batch: &[Weighted<G1<B>, Signature<B>>],
        meter: &mut Meter,
    ) -> Option<bool> {
        // P and each signer's key need one term, however many signatures there are.
        let (mut total, mut keys) = (Symbol::ZERO, BTreeMap::new());
        for item in batch {
            let (s, r) = item.signature;
            let c = challenge::<B>(item.key, r, item.digest, meter);
            total += item.weight * *s;
            keys.entry(item.signer).or_insert((-*item.key, Symbol::ZERO)).1 += item.weight * c;
        }
        // The curve counts its own work, but bare arithmetic on symbols is ours to count.
        meter.record(Op::FieldMul, 2 * batch.len());
        let wide = keys.into_values().chain([(G1::<B>::generator(), total)]);
        let narrow = batch.iter().map(|item| (item.signature.1, item.weight));
        Some(G1::<B>::msm(wide, meter) == G1::<B>::msm(narrow, meter))
    }
}

fn main() -> Result<ExitCode, RegisterError> {
    let mut registry = Registry::builtin();
    registry.register_plain(Schnorr)?;
    Ok(morpho::main_with(registry))
}
