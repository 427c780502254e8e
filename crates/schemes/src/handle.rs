//! A scheme with its type, its family and its backend erased.

use std::fmt;
use std::sync::Arc;

use morpho_curve::Crypto;

use crate::{Dealer, GroupManager, HopKeys, Info, Layout, Sizes, Transfer, Unsupported};

/// A scheme of any family, on either backend.
pub(crate) trait AnyScheme: Send + Sync {
    fn info(&self) -> Info;
    /// Must not panic, even on a transfer that `deal` would never be given.
    fn sizes(&self, transfer: &Transfer) -> Sizes;
    /// The transfer has passed [`Transfer::check`].
    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported>;
    /// Does the slow part of `deal` ahead of time.
    fn make_keys(&self, _: &Transfer, _progress: &mut dyn FnMut(f64)) {}
    /// A key for every node, or why the scheme cannot name a sender.
    fn hop_keys(&self, _: &Transfer, _: Crypto) -> Result<HopKeys, &'static str> {
        Err("it does not sign plain bytes")
    }
    /// `None` unless it is a group signature.
    fn group_manager(&self, _: &Transfer, _: Crypto) -> Option<Result<GroupManager, Unsupported>> {
        None
    }
    /// The slots of a lone signer's signature, if it is a plain scheme with one pairing equation
    /// for a whole batch.
    fn pairing_layout(&self) -> Option<Layout> {
        None
    }
}

/// A registered scheme.
#[derive(Clone)]
pub struct SchemeHandle {
    info: Arc<Info>,
    scheme: Arc<dyn AnyScheme>,
}

impl SchemeHandle {
    pub(crate) fn erase(scheme: impl AnyScheme + 'static) -> Self {
        Self { info: Arc::new(scheme.info()), scheme: Arc::new(scheme) }
    }

    pub(crate) fn pairing_layout(&self) -> Option<Layout> {
        self.scheme.pairing_layout()
    }

    /// Its name, features and known weaknesses.
    pub fn info(&self) -> &Info {
        &self.info
    }

    /// The bytes of its signatures, material and keys in this transfer.
    pub fn sizes(&self, transfer: &Transfer) -> Sizes {
        self.scheme.sizes(transfer)
    }

    /// The bytes in each packet, in the largest form that travels.
    pub fn signature_bytes(&self, transfer: &Transfer) -> usize {
        self.sizes(transfer).signature
    }

    /// The most bytes that one source announces for one generation.
    pub fn material_bytes(&self, transfer: &Transfer) -> usize {
        self.sizes(transfer).material
    }

    /// Makes the transfer's keys from its seed. This is set-up, which no node is charged for.
    pub fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        transfer.check(&self.info)?;
        self.scheme.deal(transfer, crypto)
    }

    /// Searches for keys that take seconds to find, telling `progress` the share that is done.
    /// [`deal`](Self::deal) is then quick. Most schemes have none.
    #[doc(hidden)]
    pub fn make_keys(&self, transfer: &Transfer, progress: &mut dyn FnMut(f64)) {
        self.scheme.make_keys(transfer, progress);
    }

    /// Makes a key for every node of the transfer, with which it can sign any bytes. These keys
    /// sign no packet, even if the same scheme does. This is set-up, which no node is charged for.
    ///
    /// Only schemes over plain bytes that show their signer to everyone can serve.
    pub fn hop_keys(&self, transfer: &Transfer, crypto: Crypto) -> Result<HopKeys, Unsupported> {
        self.scheme.hop_keys(transfer, crypto).map_err(|why| {
            Unsupported::new(
                format!("`{}` cannot hold a node to account: {why}", self.info.name),
                "choose a signature that names its signer, such as `bls`",
            )
        })
    }

    /// The former name of [`hop_keys`](Self::hop_keys).
    #[deprecated(note = "renamed to `hop_keys`")]
    pub fn notaries(&self, transfer: &Transfer, crypto: Crypto) -> Result<HopKeys, Unsupported> {
        self.hop_keys(transfer, crypto)
    }

    /// The manager of the group that [`deal`](Self::deal) makes for the same transfer. Only group
    /// signatures have one.
    pub fn group_manager(
        &self,
        transfer: &Transfer,
        crypto: Crypto,
    ) -> Result<GroupManager, Unsupported> {
        self.scheme.group_manager(transfer, crypto).unwrap_or_else(|| {
            let reason = format!("`{}` is not a group signature", self.info.name);
            Err(Unsupported::new(reason, "choose `bbs` or `bs`"))
        })
    }
}

impl fmt::Debug for SchemeHandle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.info.name)
    }
}
