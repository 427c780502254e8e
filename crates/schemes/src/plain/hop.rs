//! A plain scheme's keys, used for hop-by-hop signatures.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::Label;

use super::keys::{Keys, Signed};
use super::roster::Roster;
use super::statement::Statement;
use crate::Transfer;
use crate::hop::{HopClaim, HopKeys, NodeKeys};

/// Keeps these keys and hashes apart from those of packets. It is part of the wire format.
const DOMAIN: &str = "notary";

/// Deals a key to every node.
pub(super) fn deal<V: 'static>(
    name: &'static str,
    transfer: &Transfer,
    deal: impl FnOnce(&Roster) -> Arc<dyn Keys<V>>,
) -> HopKeys {
    let roster = Roster::nodes(name, DOMAIN, transfer);
    let keys = deal(&roster);
    let signature_bytes = keys.signature_bytes();
    HopKeys::new(Dealt { name, nodes: roster.members, keys }, signature_bytes)
}

struct Dealt<V> {
    name: &'static str,
    nodes: usize,
    keys: Arc<dyn Keys<V>>,
}

impl<V> Dealt<V> {
    /// Each message is its own period, so a signer needs no memory to sign only one in each.
    fn statement(&self, node: usize, bytes: &[u8], meter: &mut Meter) -> Option<Statement> {
        (node < self.nodes).then(|| {
            let digest = Label::new(self.name, DOMAIN).bytes(bytes).digest(meter);
            Statement::single(node, digest, digest)
        })
    }
}

impl<V> NodeKeys for Dealt<V> {
    fn fingerprint(&self, node: usize) -> Vec<u8> {
        self.keys.fingerprint(node)
    }

    fn public_keys(&self) -> Vec<Vec<u8>> {
        (0..self.nodes).map(|node| self.keys.fingerprint(node)).collect()
    }

    fn sign(&self, node: usize, bytes: &[u8], nonces: &mut Stream, meter: &mut Meter) -> Vec<u8> {
        let signature = match self.statement(node, bytes, meter) {
            Some(statement) => self.keys.sign(&statement, None, nonces, meter),
            None => self.keys.zero(),
        };
        self.keys.encode(&signature, meter)
    }

    fn verify(&self, claims: &[HopClaim], weights: &mut Stream, meter: &mut Meter) -> Vec<bool> {
        let encodings: Vec<_> = claims.iter().map(|&(_, _, signature)| signature).collect();
        let signatures = self.keys.decode_all(&encodings, meter);
        let mut items = Vec::with_capacity(claims.len());
        for (&(signer, bytes, _), signature) in claims.iter().zip(&signatures) {
            items.push(signature.as_ref().ok().and_then(|signature| {
                let statement = self.statement(signer, bytes, meter)?;
                Some(Signed { statement, signature, link: signer })
            }));
        }
        self.keys.verify(&items, weights, meter)
    }
}
