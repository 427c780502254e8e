//! `ara19-vector`: our adaptation of Aranha and Pagnin (2019) to whole packets. It is an aggregate
//! of `bon09` signatures, and the paper's proof does not cover it.
//!
//! ```text
//! M_k     = sum over source k's rows of u_i * H(id, i) + sum_j mu_kj * g_kj
//! Sign    gamma = sk_k * M_k
//! Verify  e(gamma, Q) = sum_k e(M_k, pk_k)
//! ```
//!
//! The shares mu_k travel as in `ara19`. Each source has its own hashed generators g_kj, which
//! stops rogue keys without a proof of possession.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::{Backend, FixedBases, Hashed, Label, Prepared, Secret};

use super::ara19::{FORGERY, share_scalars, shares, write_share};
use super::batch::accumulate;
use super::keys::{
    G2_BYTES, Own, PublicKey, SCALAR_BYTES, hashed_generators, is_aggregate, key_pairs,
};
use super::{Batch, HashedPoints, Keys, Party, Scheme, bon09};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported};

const NAME: &str = "ara19-vector";

pub(super) struct Ara19Vector;

impl Scheme for Ara19Vector {
    fn info(&self) -> Info {
        Info {
            summary: "ara19 with one signature per packet",
            citation: "adapted from Aranha and Pagnin 2019",
            assumption: "co-CDH",
            security_model: "no proof",
            multi_source: true,
            known_forgery: Some(FORGERY),
            note: Some("Morpho's own adaptation, which the paper's proof does not cover"),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, transfer: &Transfer) -> Layout {
        Layout::new(1, share_scalars(transfer))
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Sizes::new(self.layout(transfer).bytes(), G2_BYTES, SCALAR_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (secrets, keys, fingerprints) = key_pairs(NAME, transfer);
        let columns = |position| {
            let label = Label::new(NAME, "column").number(position as u64);
            hashed_generators(&label, transfer.shape.symbols)
        };
        let directory = Arc::new(Directory {
            generator: Prepared::generator(),
            columns: (0..transfer.sources_per_generation()).map(columns).collect(),
            keys,
            layout: self.layout(transfer),
        });
        Ok(Keys::new(fingerprints, move |node| VectorParty {
            directory: directory.clone(),
            own: secrets.of(node),
            rows: HashedPoints::new(NAME),
        }))
    }
}

struct Directory<B: Backend> {
    generator: Prepared<B>,
    /// For each position in a session.
    columns: Vec<FixedBases<B>>,
    keys: Vec<PublicKey<B>>,
    layout: Layout,
}

struct VectorParty<B: Backend> {
    directory: Arc<Directory<B>>,
    own: Own<Secret>,
    rows: HashedPoints<B>,
}

impl<B: Backend> Party<B> for VectorParty<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (position, key) = self.own.in_generation(generation)?;
        let columns = &self.directory.columns[position];
        let columns = packets.iter().map(|packet| columns.sum(packet.payload(), meter)).collect();
        let points = bon09::sign_all(&mut self.rows, generation, packets, columns, key, meter);
        let signature = |(point, packet): (_, &&CodedPacket)| {
            let mut signature = Slots::<B>::zero(self.directory.layout);
            signature.g1[0] = point;
            write_share(&mut signature.scalars, position, packet.payload());
            signature
        };
        Some(points.zip(packets).map(signature).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let mut messages = Vec::new();
        for session in batch.sessions() {
            let first = session.generation();
            let mut rows = vec![Vec::new(); first.sources.len()];
            let mut payload = vec![Symbol::ZERO; self.directory.columns[0].points().len()];
            for part in session.generations() {
                let packet = part.packet(meter);
                accumulate(&mut payload, packet.payload());
                for (terms, (_, own)) in rows.iter_mut().zip(first.sources) {
                    let coefficients = &packet.coefficients()[own.clone()];
                    terms.extend(self.rows.terms(
                        part.generation(),
                        own.start,
                        coefficients,
                        meter,
                    ));
                }
            }
            let shares = shares(&session.scalars(meter), &payload);
            for (position, (rows, share)) in
                rows.into_iter().zip(shares.chunks(payload.len())).enumerate()
            {
                let columns = self.directory.columns[position].sum(share, meter);
                let key = &self.directory.keys[first.signer(position)].prepared;
                messages.push((Hashed::msm(rows, meter).plus(&columns, meter), key.clone()));
            }
        }
        is_aggregate(batch.g1(0, meter), &self.directory.generator, &messages, meter)
    }

    fn forget(&mut self, generation: u32) {
        self.rows.forget(generation);
    }

    fn can_forge(&self) -> bool {
        self.own.is_source() && self.directory.layout.scalars > 0
    }
}
