//! What packets, hops and group managers need of any plain scheme, once its keys are dealt.

use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::Flaw;

use super::statement::Statement;
use crate::Malformed;

/// A decoded signature, in whatever form its scheme likes.
pub(super) trait Value: Clone + Send + Sync + 'static {}

impl<V: Clone + Send + Sync + 'static> Value for V {}

/// A decoded signature and what it should say.
pub(super) struct Signed<'a, V> {
    pub(super) statement: Statement,
    pub(super) signature: &'a V,
    /// A failed batch is split by this first.
    pub(super) link: usize,
}

/// The keys of all signers of one scheme, whose signatures are of type `V`.
pub(super) trait Keys<V>: Send + Sync {
    /// Identifies the key that checks this signer, alike under both backends.
    fn fingerprint(&self, signer: usize) -> Vec<u8>;
    /// Signs the statement's last part, onto the aggregate of the earlier ones if it is a path.
    fn sign(
        &self,
        statement: &Statement,
        earlier: Option<&V>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> V;
    fn sign_all(&self, statements: &[Statement], nonces: &mut Stream, meter: &mut Meter) -> Vec<V> {
        statements.iter().map(|statement| self.sign(statement, None, nonces, meter)).collect()
    }
    /// Which items are valid. `None` stands for one that has been refused already.
    fn verify(
        &self,
        items: &[Option<Signed<V>>],
        weights: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<bool>;

    fn signature_bytes(&self) -> usize;
    /// Whether a signature of this type also has this scheme's form.
    fn fits(&self, _: &V) -> bool {
        true
    }
    fn encode(&self, signature: &V, meter: &mut Meter) -> Vec<u8>;
    fn decode_all(&self, encodings: &[&[u8]], meter: &mut Meter) -> Vec<Result<V, Malformed>>;

    /// What a node without the key sends.
    fn zero(&self) -> V;
    /// One that still decodes, and is invalid unless `error` is zero.
    fn altered(&self, signature: &V, error: Symbol, meter: &mut Meter) -> Option<V>;
    /// Bytes of the right length that do not decode, if there are any.
    fn malformed(&self, flaw: Flaw) -> Option<Vec<u8>>;

    /// The member who made a valid group signature, as the manager finds it.
    fn trace(&self, _: &Statement, _: &V, _: &mut Meter) -> Option<usize> {
        None
    }
    /// A group's keys once a current member has been revoked.
    fn without(&self, _member: usize) -> Option<Arc<dyn Keys<V>>> {
        None
    }
}
