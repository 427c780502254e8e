//! Ordinary signatures over a packet's bytes, with the batch verifiers of Ferrara, Green,
//! Hohenberger and Pedersen (2009). None survives recoding.
//!
//! A [`Scheme`] signs one [`Statement`] and checks one weighted batch. Everything else is done for
//! it: hashing packets, routes, encoding, batch weights, finding the bad packets, and pricing.
//!
//! The schemes' files use one notation. P and Q generate G1 and G2, E = e(P, Q), all groups are
//! written additively, and a name that ends in ~ is in G2. H1, H2 and Hq hash to G1, G2 and
//! scalars. A batch has n signatures, d is a signature's weight, S\[x\] is the sum of d * x over the
//! batch, and D is the sum of the weights. A ring or a path has l members.
//!
//! The signed bytes may hold curve points, and then their digest differs between the backends. So
//! no operation count may depend on a digest.

mod authority;
mod batch;
mod bbs;
mod bgls;
mod bls;
mod boyen;
mod bs;
mod chch;
mod chp;
mod cyh;
mod dealing;
mod group;
mod hess;
mod lossw;
mod membership;
mod notary;
mod role;
mod roster;
mod route;
mod sh;
#[cfg(test)]
mod tests;
mod waters;

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, Label, Model, Real};

use crate::{Info, Layout, SchemeHandle, Slots};
use batch::Weighted;
pub(crate) use dealing::Plain;
pub use group::GroupManager;
pub use notary::{Notaries, Notary};
use roster::Roster;

/// The built-in schemes: public-key, identity-based, group, ring and aggregate signatures.
pub(crate) fn builtin() -> Vec<SchemeHandle> {
    macro_rules! schemes {
        ($($file:ident::$keys:ident),+ $(,)?) => {
            vec![$(SchemeHandle::erase(Plain::new::<$file::$keys<Real>, $file::$keys<Model>>())),+]
        };
    }
    schemes![
        bls::Bls,
        chp::Chp,
        chch::ChCh,
        hess::Hess,
        waters::Waters,
        bbs::Bbs,
        bs::Bs,
        cyh::Cyh,
        boyen::Boyen,
        bgls::Bgls,
        sh::Sh,
        lossw::Lossw,
    ]
}

type Digest = [u8; 32];

/// One signer's word.
#[derive(Clone, Copy, Debug)]
struct Part {
    /// A member of the [`Roster`]. Group and ring verifiers must not read it.
    signer: usize,
    /// The hash of the message.
    digest: Digest,
    /// Whether the signer hands the message to its final reader.
    delivers: bool,
}

/// What a signature says.
#[derive(Clone, Debug)]
struct Statement {
    /// The signers before the last, if it is a path.
    earlier: Vec<Part>,
    last: Part,
    /// An honest signer signs one message in each period.
    period: Digest,
}

impl Statement {
    fn single(signer: usize, digest: Digest, period: Digest) -> Self {
        Self { earlier: Vec::new(), last: Part { signer, digest, delivers: true }, period }
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.earlier.iter().chain([&self.last])
    }
}

/// Whom a signature names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Names {
    /// Its signer, to anyone.
    Signer,
    /// A group, whose manager alone can tell the members apart.
    Group,
    /// A ring, whose members nobody can tell apart.
    Ring,
}

/// A scheme, as the keys of all its signers. Signatures given to it have its layout, and signers
/// are members of its roster.
trait Scheme<B: Backend>: Sized + Send + Sync + 'static {
    const INFO: Info;
    const NAMES: Names = Names::Signer;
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
