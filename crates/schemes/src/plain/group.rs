//! What the manager of a group signature can do: open a signature, and revoke a member.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, Crypto};

use super::Names;
use super::batch::Signed;
use super::role::Context;
use crate::{Dealer, Message, SchemeHandle, Slots, Transfer, Unsupported};

/// A group's keys, with the backend erased.
trait Managed: Send + Sync {
    fn dealer(&self) -> Dealer;
    fn open(&self, message: Message, signature: &[u8], meter: &mut Meter) -> Option<usize>;
    fn without(&self, node: usize) -> Option<Arc<dyn Managed>>;
}

impl<B: Backend> Managed for Context<B> {
    fn dealer(&self) -> Dealer {
        self.clone().into_dealer()
    }

    fn open(&self, message: Message, signature: &[u8], meter: &mut Meter) -> Option<usize> {
        let signature = &Slots::decode(self.layout, signature, meter).ok()?;
        let statement = self.statement(message, meter)?;
        let alone = [Some(Signed { statement: statement.clone(), signature, link: 0 })];
        // One signature is checked without a weight, so this stream is never drawn from.
        let valid = self.keys.verify(&alone, &mut Stream::from_key([0; 32]), meter) == [true];
        self.roster.node_of(valid.then(|| self.keys.trace(&statement, signature, meter))??)
    }

    fn without(&self, node: usize) -> Option<Arc<dyn Managed>> {
        let keys = self.keys.without(self.roster.member_at(node)?)?;
        Some(Arc::new(Self { keys, ..self.clone() }))
    }
}

impl SchemeHandle {
    /// The manager of the group that [`deal`](Self::deal) makes for the same transfer. Only group
    /// signatures have one.
    pub fn group_manager(
        &self,
        transfer: &Transfer,
        crypto: Crypto,
    ) -> Result<GroupManager, Unsupported> {
        let Some(plain) = self.plain().filter(|plain| plain.names == Names::Group) else {
            let reason = format!("`{}` is not a group signature", self.info().name);
            return Err(Unsupported::new(reason, "choose `bbs` or `bs`"));
        };
        transfer.check(self.info())?;
        let group: Arc<dyn Managed> = match crypto {
            Crypto::Real => Arc::new(plain.context(plain.real, transfer)?),
            Crypto::Model => Arc::new(plain.context(plain.model, transfer)?),
        };
        Ok(GroupManager { group, revoked: BTreeSet::new() })
    }
}

/// Holds the secrets that tell a group's members apart. The members are the transfer's sources.
///
/// ```
/// use morpho_coding::{Meter, Shape, Stream};
/// use morpho_schemes::{Body, Crypto, Message, Registry, Transfer};
///
/// let scheme = Registry::builtin().get("bbs").ok_or("no such scheme")?;
/// let mut transfer = Transfer::example(Shape::new(2, 4), 1);
/// transfer.group_size = Some(10);
/// let mut manager = scheme.group_manager(&transfer, Crypto::Real)?;
/// let (message, meter) = (Message { generation: 0, slot: 0, body: Body::Bytes(b"hi") }, &mut Meter::new());
///
/// let mut source = manager.dealer().agent(0, Stream::new(1, "nonces", 0));
/// let signature = source.sign(message, meter);
/// let bytes = source.seal(message, &signature, 1, meter).ok_or("not sealed")?;
/// assert_eq!(manager.open(message, &bytes, meter), Some(0));
///
/// assert!(manager.revoke(0));
/// assert_eq!(manager.open(message, &bytes, meter), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct GroupManager {
    group: Arc<dyn Managed>,
    revoked: BTreeSet<usize>,
}

impl GroupManager {
    /// Deals the keys as they now stand. Agents made earlier know nothing of later revocations.
    pub fn dealer(&self) -> Dealer {
        self.group.dealer()
    }

    /// The node that made a sealed signature, if the signature is valid as the group now stands.
    /// To open signatures from before a revocation, keep a clone from before it.
    pub fn open(&self, message: Message, signature: &[u8], meter: &mut Meter) -> Option<usize> {
        self.group.open(message, signature, meter)
    }

    /// Shuts a node out, and says whether it was a member until now.
    ///
    /// Under `bbs` the group's key changes: every earlier signature becomes invalid, and verifying
    /// costs what it did. Under `bs` the others' signatures stay valid, but verifying each one
    /// takes a whole pairing for every revoked member, and one more.
    pub fn revoke(&mut self, node: usize) -> bool {
        let is_new = self.revoked.insert(node);
        let group = is_new.then(|| self.group.without(node)).flatten();
        group.map(|group| self.group = group).is_some()
    }
}

impl fmt::Debug for GroupManager {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("GroupManager").finish_non_exhaustive()
    }
}
