//! Signatures by which every node answers for what it sends.

use std::fmt;
use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::{Backend, Crypto, Label};

use super::batch::Signed;
use super::dealing::Keys;
use super::{Names, Roster, Statement};
use crate::{Layout, SchemeHandle, Slots, Transfer, Unsupported};

/// A signer node, the bytes that it is said to have signed, and the signature.
type Exhibit<'a> = (usize, &'a [u8], &'a [u8]);

/// The keys of all nodes, with the backend erased.
trait Office: Send + Sync {
    fn sign(&self, node: usize, bytes: &[u8], nonces: &mut Stream, meter: &mut Meter) -> Vec<u8>;
    fn verify(&self, exhibits: &[Exhibit], weights: &mut Stream, meter: &mut Meter) -> Vec<bool>;
}

struct Dealt<B: Backend> {
    name: &'static str,
    layout: Layout,
    nodes: usize,
    keys: Arc<dyn Keys<B>>,
}

impl<B: Backend> Dealt<B> {
    /// Each message is its own period, so a notary needs no memory to sign only one in each.
    fn statement(&self, node: usize, bytes: &[u8], meter: &mut Meter) -> Option<Statement> {
        (node < self.nodes).then(|| {
            let digest = Label::new(self.name, "notary").bytes(bytes).digest(meter);
            Statement::single(node, digest, digest)
        })
    }
}

impl<B: Backend> Office for Dealt<B> {
    fn sign(&self, node: usize, bytes: &[u8], nonces: &mut Stream, meter: &mut Meter) -> Vec<u8> {
        let signature = match self.statement(node, bytes, meter) {
            Some(statement) => self.keys.sign(&statement, None, nonces, meter),
            None => Slots::zero(self.layout),
        };
        signature.encode(meter)
    }

    fn verify(&self, exhibits: &[Exhibit], weights: &mut Stream, meter: &mut Meter) -> Vec<bool> {
        let encodings: Vec<_> =
            exhibits.iter().map(|&(_, _, bytes)| (self.layout, bytes)).collect();
        let signatures = Slots::decode_all(&encodings, meter);
        let mut items = Vec::with_capacity(exhibits.len());
        for (&(signer, bytes, _), signature) in exhibits.iter().zip(&signatures) {
            items.push(signature.as_ref().ok().and_then(|signature| {
                let statement = self.statement(signer, bytes, meter)?;
                Some(Signed { statement, signature, link: signer })
            }));
        }
        self.keys.verify(&items, weights, meter)
    }
}

impl SchemeHandle {
    /// Makes a key for every node of the transfer, with which it can sign any bytes. These keys
    /// sign no packet, even if the same scheme does. This is set-up, which no node is charged for.
    ///
    /// Only schemes over plain bytes that show their signer to everyone can serve.
    pub fn notaries(&self, transfer: &Transfer, crypto: Crypto) -> Result<Notaries, Unsupported> {
        let name = self.info().name;
        let refuse = |why: &str| {
            let remedy = "choose a signature that names its signer, such as `bls`";
            Err(Unsupported::new(format!("`{name}` cannot hold a node to account: {why}"), remedy))
        };
        let Some(plain) = self.plain() else {
            return refuse("it does not sign plain bytes");
        };
        match plain.names {
            Names::Signer => {}
            Names::Group => return refuse("only the group's manager can tell who signed"),
            Names::Ring => return refuse("nobody can tell which member of a ring signed"),
        }
        let roster = Roster::nodes(name, "notary", transfer);
        let (layout, nodes) = ((plain.layout)(1), roster.members);
        let office: Arc<dyn Office> = match crypto {
            Crypto::Real => Arc::new(Dealt { name, layout, nodes, keys: (plain.real)(&roster) }),
            Crypto::Model => Arc::new(Dealt { name, layout, nodes, keys: (plain.model)(&roster) }),
        };
        Ok(Notaries { office, signature_bytes: layout.bytes() })
    }
}

/// Holds a key for every node, and gives each node its own.
///
/// ```
/// use morpho_coding::{Meter, Shape, Stream};
/// use morpho_schemes::{Crypto, Registry, Transfer};
///
/// let scheme = Registry::builtin().get("bls").ok_or("no such scheme")?;
/// let notaries = scheme.notaries(&Transfer::example(Shape::new(2, 4), 1), Crypto::Real)?;
/// let notary = |node| notaries.notary(node, Stream::new(1, "notary", node as u64));
/// let (sent, meter) = (&b"what node 2 sent"[..], &mut Meter::new());
///
/// let signature = notary(2).sign(sent, meter);
/// let blamed = [(2, sent, &signature[..]), (1, sent, &signature[..])];
/// assert_eq!(notary(3).verify(&blamed, meter), [true, false]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Notaries {
    office: Arc<dyn Office>,
    signature_bytes: usize,
}

impl Notaries {
    /// The length of every signature.
    pub fn signature_bytes(&self) -> usize {
        self.signature_bytes
    }

    /// The notary of one node, which signs with that node's key alone.
    ///
    /// `weights` gives its batch weights and signing nonces. No attacker may know it, and it must
    /// serve nothing else.
    pub fn notary(&self, node: usize, weights: Stream) -> Notary {
        Notary { office: self.office.clone(), node, stream: weights }
    }
}

impl fmt::Debug for Notaries {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Notaries").finish_non_exhaustive()
    }
}

/// Signs for one node, and checks the signatures of all. Its verdicts and operation counts depend
/// on the length of the signed bytes and on which are equal, and not on what they hold.
pub struct Notary {
    office: Arc<dyn Office>,
    node: usize,
    stream: Stream,
}

impl Notary {
    /// This node's signature, of [`Notaries::signature_bytes`] bytes. A node that the transfer
    /// does not have gets one that does not verify.
    pub fn sign(&mut self, bytes: &[u8], meter: &mut Meter) -> Vec<u8> {
        self.office.sign(self.node, bytes, &mut self.stream, meter)
    }

    /// For each (signer node, bytes, signature), whether that node signed those bytes. All are
    /// decoded and then checked in one batch, which is split by signer first if it fails.
    pub fn verify(&mut self, exhibits: &[(usize, &[u8], &[u8])], meter: &mut Meter) -> Vec<bool> {
        self.office.verify(exhibits, &mut self.stream, meter)
    }
}

impl fmt::Debug for Notary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Notary").field("node", &self.node).finish_non_exhaustive()
    }
}
