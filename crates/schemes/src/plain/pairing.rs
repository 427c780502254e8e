//! The trait of the built-in signatures, whose batch verifiers are those of Ferrara, Green,
//! Hohenberger and Pedersen (2009).
//!
//! A [`PairingScheme`] signs one [`Statement`] and checks one weighted batch. Beyond the public
//! [`Scheme`](super::Scheme), it can have a key centre, a group, a ring, periods or a path.
//!
//! The schemes' files use one notation. P and Q generate G1 and G2, E = e(P, Q), all groups are
//! written additively, and a name that ends in ~ is in G2. H1, H2 and Hq hash to G1, G2 and
//! scalars. A batch has n signatures, d is a signature's weight, S\[x\] is the sum of d * x over the
//! batch, and D is the sum of the weights. A ring or a path has l members.
//!
//! The signed bytes may hold curve points, and then their digest differs between the backends. So
//! no operation count may depend on a digest.

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, Hashed, Label};

use super::roster::Roster;
use super::statement::Statement;
use crate::{Info, Layout, Slots};

/// One signature of a batch.
pub(super) struct Weighted<'a, B: Backend, H> {
    pub(super) weight: Symbol,
    pub(super) statement: &'a Statement,
    pub(super) signature: &'a Slots<B>,
    pub(super) hashed: &'a H,
    /// The hashes of the scheme's [`labels`](PairingScheme::labels), in order.
    pub(super) points: &'a [Hashed<B>],
}

/// Among whom a signer hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anonymity {
    /// Nobody: anyone can tell who signed.
    None,
    /// A group, whose manager alone can tell the members apart.
    Group,
    /// A ring, whose members nobody can tell apart.
    Ring,
}

/// A scheme, as the keys of all its signers. Signatures given to it have its layout, and signers
/// are members of its roster.
pub(super) trait PairingScheme<B: Backend>: Sized + Send + Sync + 'static {
    const INFO: Info;
    const ANONYMITY: Anonymity = Anonymity::None;
    /// Whether a second message in one period would give the key away.
    const ONCE_PER_PERIOD: bool = false;
    /// The bytes of one signer's public data and of its secret key.
    const KEY_BYTES: (usize, usize);

    /// What is worked out once for each signature, however often a failed batch is split.
    type Hashed;

    /// The slots of a signature, in a group or ring of this size.
    fn layout(members: usize) -> Layout;

    fn deal(roster: &Roster) -> Self;

    /// Identifies the key that checks this signer, alike under both backends.
    fn fingerprint(&self, signer: usize) -> Vec<u8>;

    /// Signs the statement's last part with that signer's secret.
    fn sign(&self, statement: &Statement, nonces: &mut Stream, meter: &mut Meter) -> Slots<B>;

    /// Signs several statements of one signer, which some schemes do faster than one at a time.
    fn sign_all(
        &self,
        statements: &[Statement],
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<Slots<B>> {
        statements.iter().map(|statement| self.sign(statement, nonces, meter)).collect()
    }

    /// Adds the last part's signer to the aggregate of the earlier parts.
    fn extend(
        &self,
        statement: &Statement,
        earlier: &Slots<B>,
        nonces: &mut Stream,
        meter: &mut Meter,
    ) -> Slots<B> {
        let mut aggregate = self.sign(statement, nonces, meter);
        for (own, earlier) in aggregate.g1.iter_mut().zip(&earlier.g1) {
            *own = own.plus(earlier, meter);
        }
        aggregate
    }

    /// What verifying hashes to G1 and then only sums. A whole batch is hashed at once, which is
    /// cheaper, and the points come back in [`Weighted::points`].
    fn labels(&self, _: &Statement, _: &mut Meter) -> Vec<Label> {
        Vec::new()
    }

    /// The part of verifying that does not batch. `None` refuses the signature.
    fn hash(
        &self,
        statement: &Statement,
        signature: &Slots<B>,
        meter: &mut Meter,
    ) -> Option<Self::Hashed>;

    /// Whether the weighted sum of the equations holds. The batch is not empty.
    fn check(&self, batch: &[Weighted<B, Self::Hashed>], meter: &mut Meter) -> bool;

    /// The member who made a valid group signature, as the manager finds it.
    fn trace(&self, _: &Statement, _: &Slots<B>, _: &mut Meter) -> Option<usize> {
        None
    }

    /// A group's keys once a current member has been revoked.
    fn without(&self, _member: usize) -> Option<Self> {
        None
    }
}
