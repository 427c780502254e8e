//! Who holds keys, and where the keys come from.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, Element, G2, Label, Prepared, Raw, Secret};

use crate::Transfer;

/// The signers of one scheme, numbered from 0: some nodes, and then any members who only fill a
/// group or ring, and whose secrets no node holds.
#[derive(Clone)]
pub(super) struct Roster {
    scheme: &'static str,
    /// Keeps the keys that sign packets apart from those that sign hops.
    purpose: &'static str,
    transfer: Arc<Transfer>,
    nodes: Arc<[usize]>,
    pub(super) members: usize,
}

impl Roster {
    /// The sources, each at its session's number, filled up to `members`.
    pub(super) fn sources(scheme: &'static str, transfer: &Transfer, members: usize) -> Self {
        let nodes = transfer.signers().collect();
        Self { scheme, purpose: "sign", transfer: Arc::new(transfer.clone()), nodes, members }
    }

    /// Every node, at its own number.
    pub(super) fn nodes(scheme: &'static str, purpose: &'static str, transfer: &Transfer) -> Self {
        let members = transfer.node_ids.len();
        let nodes = (0..members).collect();
        Self { scheme, purpose, transfer: Arc::new(transfer.clone()), nodes, members }
    }

    pub(super) fn member_at(&self, node: usize) -> Option<usize> {
        self.nodes.iter().position(|&holder| holder == node)
    }

    pub(super) fn node_of(&self, member: usize) -> Option<usize> {
        self.nodes.get(member).copied()
    }

    /// A hash input that starts with the member's identity, which no other member has.
    pub(super) fn identity(&self, member: usize, purpose: &'static str) -> Label {
        let name = self.node_of(member).map_or("", |node| &self.transfer.node_ids[node]);
        Label::new(self.scheme, purpose).number(member as u64).bytes(name.as_bytes())
    }

    /// The stream for an authority's, a manager's or a trusted set-up's secrets.
    pub(super) fn set_up_stream(&self) -> Stream {
        self.transfer.key_stream(self.scheme, &format!("{}/set-up", self.purpose), 0)
    }

    /// A key for each member, made from its number and its own stream.
    pub(super) fn keys<K>(
        &self,
        make: impl Fn(usize, &mut Stream) -> K + Send + Sync + 'static,
    ) -> Members<K> {
        let Self { scheme, purpose, transfer, .. } = self.clone();
        Members {
            keys: (0..self.members).map(|_| OnceLock::new()).collect(),
            make: Box::new(move |member| {
                make(member, &mut transfer.key_stream(scheme, purpose, member))
            }),
        }
    }
}

/// Every member's key. Making one is set-up, which no node is charged for; it is put off until the
/// key is used, because most nodes of a large network never sign.
pub(super) struct Members<K> {
    keys: Vec<OnceLock<Box<K>>>,
    make: Box<dyn Fn(usize) -> K + Send + Sync>,
}

impl<K> Index<usize> for Members<K> {
    type Output = K;

    fn index(&self, member: usize) -> &K {
        self.keys[member].get_or_init(|| Box::new((self.make)(member)))
    }
}

/// A secret x with X~ = x * Q, which is never the identity.
#[derive(Clone)]
pub(super) struct KeyPair<B: Backend> {
    pub(super) secret: Secret,
    pub(super) public: G2<B>,
    pub(super) prepared: Prepared<B>,
}

impl<B: Backend> KeyPair<B> {
    pub(super) fn random(stream: &mut Stream) -> Self {
        let secret = Secret::random(stream);
        let public = public(&secret);
        Self { secret, public, prepared: Prepared::new(&public, &mut Meter::new()) }
    }
}

/// The generator times a secret, as set-up.
pub(super) fn public<R: Raw>(secret: &Secret) -> Element<R> {
    Element::from_secret(secret, &mut Meter::new())
}

/// The real encoding of a multiple of the generator.
pub(super) fn fingerprint<R: Raw>(element: &Element<R>) -> Vec<u8> {
    let mut bytes = Vec::new();
    element.fingerprint(&mut bytes);
    bytes
}
