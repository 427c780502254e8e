//! `zha18`: the identity-based scheme of Zhang et al. (2018), as Hondelink (2022) states it:
//! `bon09` under a key extracted from an identity. Secure under co-CDH in the random oracle model.
//!
//! The payload generators are hashed to the curve, because a key that listed them would no longer
//! follow from the identity. So signing costs a sum over the payload, which `bon09` avoids.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream};
use morpho_curve::{Backend, FixedBases, Label, Prepared, Secret};

use super::identities::{DerivedKeys, Identities};
use super::keys::{G1_BYTES, G2_BYTES, Own, SCALAR_BYTES, hashed_generators, is_aggregate};
use super::{Batch, HashedPoints, Keys, Party, Scheme, bon09};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported};

const NAME: &str = "zha18";

pub(super) struct Zha18;

impl Scheme for Zha18 {
    fn info(&self) -> Info {
        Info {
            summary: "bon09 with keys extracted from identities",
            citation: "Zhang et al. 2018",
            assumption: "co-CDH",
            security_model: "random oracle",
            identity_based: true,
            known_forgery: Some("the key centre can sign as anyone"),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::new(1, 0)
    }

    fn sizes(&self, _: &Transfer) -> Sizes {
        Sizes::new(G1_BYTES, G2_BYTES, SCALAR_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (secrets, identities) = Identities::extract(NAME, transfer);
        let label = Label::new(NAME, "column");
        let columns = Arc::new(hashed_generators(&label, transfer.shape.symbols));
        let generator = Prepared::generator();
        Ok(Keys::new(identities.fingerprints(), move |node| Zha18Party {
            generator: generator.clone(),
            columns: columns.clone(),
            own: secrets.of(node),
            keys: DerivedKeys::new(&identities),
            rows: HashedPoints::new(NAME),
        }))
    }
}

struct Zha18Party<B: Backend> {
    generator: Prepared<B>,
    columns: Arc<FixedBases<B>>,
    own: Own<Secret>,
    keys: DerivedKeys<B>,
    rows: HashedPoints<B>,
}

impl<B: Backend> Party<B> for Zha18Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (_, key) = self.own.in_generation(generation)?;
        let columns =
            packets.iter().map(|packet| self.columns.sum(packet.payload(), meter)).collect();
        let signatures = bon09::sign_all(&mut self.rows, generation, packets, columns, key, meter);
        Some(signatures.map(|signature| Slots::new([signature], [])).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let mut messages = Vec::new();
        for session in batch.sessions() {
            let message = bon09::message(session, &mut self.rows, &self.columns, meter);
            messages.push((message, self.keys.of(session.generation().session, meter)));
        }
        is_aggregate(batch.g1(0, meter), &self.generator, &messages, meter)
    }

    fn forget(&mut self, generation: u32) {
        self.rows.forget(generation);
    }
}
