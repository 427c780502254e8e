//! `ara19`: the multi-key scheme of Aranha and Pagnin (2019), with one signature for each symbol,
//! as the paper signs single scalars. Secure under co-CDH in the random oracle model.
//!
//! ```text
//! M_kj    = sum over source k's rows of u_i * H(id, i, j) + mu_kj * g
//! Sign    gamma_j = sk_k * M_kj, for each column j
//! Verify  e(gamma_j, Q) = sum_k e(M_kj, pk_k), for each j
//! Batch   the sum of those equations, with a weight for each packet and column
//! ```
//!
//! mu_k is source k's share of the payload, and v is their sum. A signature carries all shares but
//! the last, which is what v leaves over. The paper has no datasets, so the generation's id goes in
//! the label; the id also fixes who owns row i. The paper assumes honest keys: with g shared, the
//! rogue key a * Q - pk_1 could move two shares at once, so each key comes with a proof of
//! possession. Sinks decode the sum, so a co-source can still pollute honest rows through its share.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol, combine, dot};
use morpho_curve::{Backend, FixedBases, G1, Hashed, Label, Prepared, Secret};

use super::hashed::used;
use super::keys::{
    G1_BYTES, G2_BYTES, Own, PublicKey, SCALAR_BYTES, Secrets, hashed_generators, is_aggregate,
};
use super::{Batch, HashedPoints, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported, batch_weight};

const NAME: &str = "ara19";
pub(super) const FORGERY: &str =
    "any co-source can pollute the other sources' rows, because sinks decode the sum of the shares";

pub(super) struct Ara19;

impl Scheme for Ara19 {
    fn info(&self) -> Info {
        Info {
            summary: "multi-key, with one signature per symbol and one payload per source",
            citation: "Aranha and Pagnin 2019",
            assumption: "co-CDH",
            security_model: "random oracle",
            multi_source: true,
            known_forgery: Some(FORGERY),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, transfer: &Transfer) -> Layout {
        Layout::new(transfer.shape.symbols, share_scalars(transfer))
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Sizes::new(self.layout(transfer).bytes(), G2_BYTES + G1_BYTES, SCALAR_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let identities: Vec<&str> = transfer.signers().map(|n| &*transfer.node_ids[n]).collect();
        let (secrets, applicants) = Secrets::generate(NAME, transfer, |signer, stream| {
            let secret = Secret::random(stream);
            let key = PublicKey::<B>::new(&secret);
            let challenge = possession_challenge(identities[signer], &key);
            (secret, (key, challenge.times_secret(&secret, &mut Meter::new())))
        });
        let mut keys = Vec::new();
        for (identity, (key, proof)) in identities.iter().zip(applicants) {
            if !proves_possession(identity, &key, proof) {
                let reason = format!("source `{identity}` did not prove that it holds its key");
                return Err(Unsupported::new(reason, "choose another seed"));
            }
            keys.push(key);
        }
        let fingerprints = keys.iter().map(PublicKey::fingerprint).collect();
        let directory = Arc::new(Directory {
            generator: Prepared::generator(),
            base: hashed_generators(&Label::new(NAME, "message"), 1),
            keys,
            layout: self.layout(transfer),
        });
        Ok(Keys::new(fingerprints, move |node| Ara19Party {
            directory: directory.clone(),
            own: secrets.of(node),
            labels: HashedPoints::new(NAME),
        }))
    }
}

fn possession_challenge<B: Backend>(identity: &str, key: &PublicKey<B>) -> G1<B> {
    let set_up = &mut Meter::new();
    let label = Label::new(NAME, "possession").bytes(identity.as_bytes());
    G1::<B>::hash(&label.element(&key.point, set_up), set_up)
}

/// What the directory checks before it lists a key.
fn proves_possession<B: Backend>(identity: &str, key: &PublicKey<B>, proof: G1<B>) -> bool {
    let signed = [(possession_challenge(identity, key), key.prepared.clone())];
    !key.point.is_identity()
        && is_aggregate(proof, &Prepared::generator(), &signed, &mut Meter::new())
}

/// How many scalars a signature needs for all shares but the last.
pub(super) fn share_scalars(transfer: &Transfer) -> usize {
    transfer.shape.symbols * transfer.sources_per_generation().saturating_sub(1)
}

/// Makes `payload` the share of the source at `position`, in a signature's zeroed scalars.
pub(super) fn write_share(scalars: &mut [Symbol], position: usize, payload: &[Symbol]) {
    if let Some(share) = scalars.chunks_mut(payload.len()).nth(position) {
        share.copy_from_slice(payload);
    }
}

/// Every source's share, one after another.
pub(super) fn shares(scalars: &[Symbol], payload: &[Symbol]) -> Vec<Symbol> {
    let mut all = [scalars, payload].concat();
    for (index, &scalar) in scalars.iter().enumerate() {
        all[scalars.len() + index % payload.len()] -= scalar;
    }
    all
}

struct Directory<B: Backend> {
    generator: Prepared<B>,
    base: FixedBases<B>,
    keys: Vec<PublicKey<B>>,
    layout: Layout,
}

struct Ara19Party<B: Backend> {
    directory: Arc<Directory<B>>,
    own: Own<Secret>,
    /// Point `i * n + j` is the label of row i and column j.
    labels: HashedPoints<B>,
}

impl<B: Backend> Party<B> for Ara19Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (position, key) = self.own.in_generation(generation)?;
        let symbols = self.directory.layout.g1;
        let sign = |packet: &&CodedPacket| {
            let mut labels = vec![Vec::new(); symbols];
            for row in used(0, packet.coefficients()) {
                let scalars = vec![packet.coefficients()[row]; symbols];
                let terms = self.labels.terms(generation, row * symbols, &scalars, meter);
                labels.iter_mut().zip(terms).for_each(|(column, term)| column.push(term));
            }
            let value = |&symbol: &Symbol| self.directory.base.sum(&[symbol], meter);
            let values: Vec<G1<B>> = packet.payload().iter().map(value).collect();
            let messages = Hashed::sums(labels.into_iter().zip(values), meter);
            let mut signature = Slots::<B>::zero(self.directory.layout);
            signature.g1 = G1::<B>::all_times_secret(&messages, key, meter);
            write_share(&mut signature.scalars, position, packet.payload());
            signature
        };
        Some(packets.iter().map(sign).collect())
    }

    fn verify(&mut self, batch: Batch<B>, stream: &mut Stream, meter: &mut Meter) -> bool {
        let symbols = self.directory.layout.g1;
        let (mut signatures, mut messages) = (Vec::new(), Vec::new());
        for session in batch.sessions() {
            let first = session.generation();
            // Each source's labels with their scalars, and the scalar of g.
            let mut sums = vec![(Vec::new(), Symbol::ZERO); first.sources.len()];
            for part in session.generations() {
                let mut weights = Vec::new();
                for item in part.packets() {
                    let drawn: Vec<Symbol> = (0..symbols).map(|_| batch_weight(stream)).collect();
                    signatures.extend(item.signature.g1.iter().copied().zip(drawn.iter().copied()));
                    let shares = shares(&item.signature.scalars, item.packet.payload());
                    for ((_, value), share) in sums.iter_mut().zip(shares.chunks(symbols)) {
                        *value += dot(&drawn, share, meter);
                    }
                    weights.push(CodedPacket::new(&[], &drawn));
                }
                let weights: Vec<&CodedPacket> = weights.iter().collect();
                for ((labels, _), (_, rows)) in sums.iter_mut().zip(first.sources) {
                    for row in rows.clone() {
                        let in_row = part.packets().iter().map(|p| p.packet.coefficients()[row]);
                        let scalars = combine(&weights, &in_row.collect::<Vec<_>>(), meter);
                        let (generation, start) = (part.generation(), row * symbols);
                        labels.extend(self.labels.terms(
                            generation,
                            start,
                            scalars.payload(),
                            meter,
                        ));
                    }
                }
            }
            for (position, (labels, value)) in sums.into_iter().enumerate() {
                let value = self.directory.base.sum(&[value], meter);
                let key = &self.directory.keys[first.signer(position)].prepared;
                messages.push((Hashed::msm(labels, meter).plus(&value, meter), key.clone()));
            }
        }
        let signature = G1::<B>::msm(signatures, meter);
        is_aggregate(signature, &self.directory.generator, &messages, meter)
    }

    fn forget(&mut self, generation: u32) {
        self.labels.forget(generation);
    }

    fn can_forge(&self) -> bool {
        self.own.is_source() && self.directory.layout.scalars > 0
    }
}

#[cfg(test)]
mod tests {
    use morpho_curve::{G2, Real};

    use super::*;

    #[test]
    fn a_rogue_or_copied_key_has_no_proof_of_possession() {
        let (stream, meter) = (&mut Stream::new(1, "rogue", 0), &mut Meter::new());
        let (secret, offset) = (Secret::random(stream), Secret::random(stream));
        let honest = PublicKey::<Real>::new(&secret);
        let proof = possession_challenge("honest", &honest).times_secret(&secret, meter);
        assert!(proves_possession("honest", &honest, proof));
        assert!(!proves_possession("copier", &honest, proof));

        let point = G2::<Real>::from_secret(&offset, meter).minus(&honest.point, meter);
        let prepared = Prepared::new(&point, meter);
        let rogue = PublicKey::<Real> { point, prepared };
        let attempt = possession_challenge("rogue", &rogue).times_secret(&offset, meter);
        assert!(!proves_possession("rogue", &rogue, attempt.minus(&proof, meter)));
    }
}
