//! Hop-by-hop signatures, by which every node answers for what it sends.

use std::fmt;
use std::sync::Arc;

use morpho_coding::{Meter, Stream};

/// A signer node, the bytes that it is said to have signed, and the signature.
pub(crate) type HopClaim<'a> = (usize, &'a [u8], &'a [u8]);

/// The keys of all nodes, with the backend erased.
pub(crate) trait NodeKeys: Send + Sync {
    fn fingerprint(&self, node: usize) -> Vec<u8>;
    fn public_keys(&self) -> Vec<Vec<u8>>;
    fn sign(&self, node: usize, bytes: &[u8], nonces: &mut Stream, meter: &mut Meter) -> Vec<u8>;
    fn verify(&self, claims: &[HopClaim], weights: &mut Stream, meter: &mut Meter) -> Vec<bool>;
}

/// Holds a key for every node, and gives each node its own.
///
/// ```
/// use morpho_coding::{Meter, Shape, Stream};
/// use morpho_schemes::{Crypto, Registry, Transfer};
///
/// let scheme = Registry::builtin().get("bls").ok_or("no such scheme")?;
/// let keys = scheme.hop_keys(&Transfer::example(Shape::new(2, 4), 1), Crypto::Real)?;
/// let signer = |node| keys.signer(node, Stream::new(1, "weights", node as u64));
/// let (sent, meter) = (&b"what node 2 sent"[..], &mut Meter::new());
///
/// let signature = signer(2).sign(sent, meter);
/// let blamed = [(2, sent, &signature[..]), (1, sent, &signature[..])];
/// assert_eq!(signer(3).verify(&blamed, meter), [true, false]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct HopKeys {
    keys: Arc<dyn NodeKeys>,
    signature_bytes: usize,
}

impl HopKeys {
    pub(crate) fn new(keys: impl NodeKeys + 'static, signature_bytes: usize) -> Self {
        Self { keys: Arc::new(keys), signature_bytes }
    }

    /// A node's public key, in an encoding that is the same under both backends.
    pub(crate) fn fingerprint(&self, node: usize) -> Vec<u8> {
        self.keys.fingerprint(node)
    }

    /// The length of every signature.
    pub fn signature_bytes(&self) -> usize {
        self.signature_bytes
    }

    /// Every node's public key.
    pub fn public_keys(&self) -> Vec<Vec<u8>> {
        self.keys.public_keys()
    }

    /// The signer of one node, which signs with that node's key alone.
    ///
    /// `weights` gives its batch weights and signing nonces. No attacker may know it, and it must
    /// serve nothing else.
    pub fn signer(&self, node: usize, weights: Stream) -> HopSigner {
        HopSigner { keys: self.keys.clone(), node, stream: weights }
    }

    /// The former name of [`signer`](Self::signer).
    #[deprecated(note = "renamed to `signer`")]
    pub fn notary(&self, node: usize, weights: Stream) -> HopSigner {
        self.signer(node, weights)
    }
}

impl fmt::Debug for HopKeys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HopKeys").finish_non_exhaustive()
    }
}

/// Signs for one node, and checks the signatures of all. Its verdicts and operation counts depend
/// on the length of the signed bytes and on which are equal, and not on what they hold.
pub struct HopSigner {
    keys: Arc<dyn NodeKeys>,
    node: usize,
    stream: Stream,
}

impl HopSigner {
    /// This node's signature, of [`HopKeys::signature_bytes`] bytes. A node that the transfer
    /// does not have gets one that does not verify.
    pub fn sign(&mut self, bytes: &[u8], meter: &mut Meter) -> Vec<u8> {
        self.keys.sign(self.node, bytes, &mut self.stream, meter)
    }

    /// For each (signer node, bytes, signature), whether that node signed those bytes. All are
    /// decoded and then checked in one batch, which is split by signer first if it fails.
    pub fn verify(&mut self, claims: &[(usize, &[u8], &[u8])], meter: &mut Meter) -> Vec<bool> {
        self.keys.verify(claims, &mut self.stream, meter)
    }
}

impl fmt::Debug for HopSigner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("HopSigner").field("node", &self.node).finish_non_exhaustive()
    }
}

/// The former name of [`HopKeys`].
#[deprecated(note = "renamed to `HopKeys`")]
pub type Notaries = HopKeys;

/// The former name of [`HopSigner`].
#[deprecated(note = "renamed to `HopSigner`")]
pub type Notary = HopSigner;
