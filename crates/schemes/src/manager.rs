//! What the manager of a group signature can do: open a signature, and revoke a member.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use morpho_coding::Meter;

use crate::{Dealer, Message};

/// A group's keys, with the backend erased.
pub(crate) trait GroupKeys: Send + Sync {
    fn dealer(&self) -> Dealer;
    fn open(&self, message: Message, signature: &[u8], meter: &mut Meter) -> Option<usize>;
    fn without(&self, node: usize) -> Option<Arc<dyn GroupKeys>>;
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
    group: Arc<dyn GroupKeys>,
    revoked: BTreeSet<usize>,
}

impl GroupManager {
    pub(crate) fn new(group: impl GroupKeys + 'static) -> Self {
        Self { group: Arc::new(group), revoked: BTreeSet::new() }
    }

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
