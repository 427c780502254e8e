//! The trait that a user's own plain signature implements.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::Backend;

use super::Encoding;
use crate::Info;

/// A public-key signature over a 32-byte digest. Implement it for every backend at once.
///
/// The digest covers the transfer, the generation, the packet's slot and its contents. It may differ
/// between the backends, as may the bytes of a point, so no count on the meter may depend on either.
///
/// ```
/// use morpho_coding::{Meter, Stream};
/// use morpho_curve::{Backend, G1, G2, Label, Prepared, Secret, pairing};
/// use morpho_schemes::{Family, Info, Registry, conformance, plain};
///
/// struct MyBls;
///
/// fn hash<B: Backend>(digest: &[u8; 32], meter: &mut Meter) -> G1<B> {
///     G1::<B>::hash(&Label::new("my-bls", "message").bytes(digest), meter)
/// }
///
/// impl<B: Backend> plain::Scheme<B> for MyBls {
///     type SecretKey = Secret;
///     type PublicKey = G2<B>;
///     type Signature = G1<B>;
///     const SECRET_KEY_BYTES: usize = 32;
///     const PUBLIC_KEY_BYTES: usize = 96;
///
///     fn info(&self) -> Info {
///         Info::new("my-bls", Family::PlainBytes)
///     }
///
///     fn key_pair(&self, stream: &mut Stream) -> (Secret, G2<B>) {
///         let secret = Secret::random(stream);
///         (secret, G2::<B>::from_secret(&secret, &mut Meter::new()))
///     }
///
///     fn fingerprint(&self, key: &G2<B>, out: &mut Vec<u8>) {
///         key.fingerprint(out);
///     }
///
///     fn sign(&self, key: &Secret, digest: &[u8; 32], _: &mut Stream, meter: &mut Meter) -> G1<B> {
///         hash::<B>(digest, meter).times_secret(key, meter)
///     }
///
///     fn verify(&self, key: &G2<B>, digest: &[u8; 32], signature: &G1<B>, meter: &mut Meter) -> bool {
///         let (key, generator) = (Prepared::<B>::new(key, meter), Prepared::generator());
///         let terms = [(hash::<B>(digest, meter), &key), (-*signature, &generator)];
///         pairing(&terms, meter).is_identity()
///     }
/// }
///
/// let mut registry = Registry::builtin();
/// registry.register_plain(MyBls)?;
/// for check in conformance::check(&registry.get("my-bls").ok_or("not registered")?) {
///     assert_eq!(check.failure, None, "{}", check.name);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Scheme<B: Backend>: Send + Sync + 'static {
    /// What a signer holds.
    type SecretKey: Send + Sync + 'static;
    /// What every verifier holds, with anything that is worked out from it beforehand.
    type PublicKey: Send + Sync + 'static;
    /// A point, a scalar, an array of bytes, or nested pairs of those.
    type Signature: Encoding;

    /// The size of a secret key, for tables.
    const SECRET_KEY_BYTES: usize;
    /// The size of a public key as it is handed out, for tables.
    const PUBLIC_KEY_BYTES: usize;

    /// Its name and known weaknesses, with [`Family::PlainBytes`](crate::Family::PlainBytes).
    fn info(&self) -> Info;

    /// One signer's keys, drawn from `stream` alone. This is set-up, which no node is charged for.
    fn key_pair(&self, stream: &mut Stream) -> (Self::SecretKey, Self::PublicKey);

    /// Appends bytes that identify the key, and enter the generation ids. For a point, use
    /// [`Element::fingerprint`](morpho_curve::Element::fingerprint).
    fn fingerprint(&self, key: &Self::PublicKey, out: &mut Vec<u8>);

    /// Signs a digest. No attacker knows `nonces`.
    fn sign(
        &self,
        key: &Self::SecretKey,
        digest: &[u8; 32],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Self::Signature;

    /// Whether one signature is valid. Its points are in their subgroups, but may be the identity.
    fn verify(
        &self,
        key: &Self::PublicKey,
        digest: &[u8; 32],
        signature: &Self::Signature,
        meter: &mut Meter,
    ) -> bool;

    /// Whether the weighted sum of two or more signatures' equations holds. If it does not, the
    /// batch is split by link and then halved. `None`, the default, has them verified one by one.
    fn verify_batch(
        &self,
        _batch: &[Weighted<Self::PublicKey, Self::Signature>],
        _meter: &mut Meter,
    ) -> Option<bool> {
        None
    }
}

/// One signature of a batch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Weighted<'a, K, S> {
    /// A fresh, non-zero factor of 128 bits for this signature's equation.
    pub weight: Symbol,
    /// Equal for signatures under the same key, whose terms can often be merged.
    pub signer: usize,
    /// The signer's public key.
    pub key: &'a K,
    /// What was signed.
    pub digest: &'a [u8; 32],
    /// The signature.
    pub signature: &'a S,
}
