//! Keys extracted from identities, for `zha18` and `li20`.
//!
//! ```text
//! Setup    the key centre draws msk; mpk = msk * Q
//! Extract  a random, R = a * Q, sk = a + msk * Hs(R, identity)
//! Key      pk = R + Hs(R, identity) * mpk, derived once by each verifier
//! ```
//!
//! R needs no certificate, but must be inside the hash, or anyone could make a key for any
//! identity. Generation ids cover (identity, R), so two keys can never share one.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G2, Label, Prepared, Secret};

use super::keys::Secrets;
use crate::Transfer;

/// What is published about one signer.
struct Record<B: Backend> {
    identity: String,
    commitment: G2<B>,
}

impl<B: Backend> Record<B> {
    fn hash(&self, scheme: &'static str, meter: &mut Meter) -> Symbol {
        let label = Label::new(scheme, "identity").element(&self.commitment, meter);
        label.bytes(self.identity.as_bytes()).to_symbol(meter)
    }
}

/// What every node knows.
pub(super) struct Identities<B: Backend> {
    scheme: &'static str,
    master: G2<B>,
    records: Vec<Record<B>>,
}

impl<B: Backend> Identities<B> {
    /// Runs the key centre, which is not a node, and which learns every key that it extracts.
    pub(super) fn extract(
        scheme: &'static str,
        transfer: &Transfer,
    ) -> (Secrets<Secret>, Arc<Self>) {
        let set_up = &mut Meter::new();
        let master = Secret::random(&mut transfer.key_stream(scheme, "centre", 0));
        let nodes: Vec<usize> = transfer.signers().collect();
        let extract = |signer: usize, stream: &mut Stream| {
            let nonce = Secret::random(stream);
            let record = Record::<B> {
                identity: transfer.node_ids[nodes[signer]].clone(),
                commitment: G2::<B>::from_secret(&nonce, set_up),
            };
            (nonce + master * record.hash(scheme, set_up).into(), record)
        };
        let (secrets, records) = Secrets::generate(scheme, transfer, extract);
        let master = G2::<B>::from_secret(&master, set_up);
        (secrets, Arc::new(Self { scheme, master, records }))
    }

    pub(super) fn fingerprints(&self) -> Vec<Vec<u8>> {
        let fingerprint = |record: &Record<B>| {
            let mut bytes = Vec::new();
            self.master.fingerprint(&mut bytes);
            record.commitment.fingerprint(&mut bytes);
            bytes
        };
        self.records.iter().map(fingerprint).collect()
    }
}

/// The public keys that one node has derived.
pub(super) struct DerivedKeys<B: Backend> {
    identities: Arc<Identities<B>>,
    keys: BTreeMap<usize, Prepared<B>>,
}

impl<B: Backend> DerivedKeys<B> {
    pub(super) fn new(identities: &Arc<Identities<B>>) -> Self {
        Self { identities: identities.clone(), keys: BTreeMap::new() }
    }

    pub(super) fn of(&mut self, signer: usize, meter: &mut Meter) -> Prepared<B> {
        let Identities { scheme, master, records } = &*self.identities;
        let derive = || {
            let offset = master.times(records[signer].hash(scheme, meter), meter);
            Prepared::new(&records[signer].commitment.plus(&offset, meter), meter)
        };
        self.keys.entry(signer).or_insert_with(derive).clone()
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::Shape;
    use morpho_curve::{G1, Real};

    use super::super::keys::is_aggregate;
    use super::*;

    #[test]
    fn the_key_centre_can_sign_as_anyone_and_nobody_else_can() {
        let (transfer, meter) = (Transfer::example(Shape::new(2, 2), 1), &mut Meter::new());
        let (_, identities) = Identities::<Real>::extract("zha18", &transfer);
        let victim = DerivedKeys::new(&identities).of(0, meter);

        // All that the centre drew while it ran.
        let master = Secret::random(&mut transfer.key_stream("zha18", "centre", 0));
        let nonce = Secret::random(&mut transfer.key_stream("zha18", "sign", 0));
        let hash = Secret::from(identities.records[0].hash("zha18", meter));

        let message = G1::<Real>::hash(&Label::new("zha18", "anything"), meter);
        for (key, verifies) in [(nonce + master * hash, true), (nonce + hash, false)] {
            let signature = message.times_secret(&key, meter);
            let signed = [(message, victim.clone())];
            assert_eq!(is_aggregate(signature, &Prepared::generator(), &signed, meter), verifies);
        }
    }
}
