//! `li20`: the identity-based scheme of Li, Zhang and Liu (2020), as Hondelink (2022) states it.
//! **In that form anyone can forge it.** The original paper was not consulted.
//!
//! ```text
//! Keys    as in zha18
//! M       = sum_i u_i * H(id, i) + (sum_j w_j * v_j) * g,  with w_j = Hs(id, j)
//! Sign, Verify and Batch as in bon09
//! ```
//!
//! It is fast because it signs one public checksum of the payload. So with two or more symbols,
//! change all but one freely and solve for the last: the signature stays valid, and honest relays
//! spread the packet. It does stop random corruption.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Op, Stream, Symbol, dot};
use morpho_curve::{Backend, FixedBases, Hashed, Label, Prepared, Secret};

use super::identities::{DerivedKeys, Identities};
use super::keys::{G1_BYTES, G2_BYTES, Own, SCALAR_BYTES, hashed_generators, is_aggregate};
use super::{Batch, HashedPoints, Keys, Party, Scheme, bon09};
use crate::{
    Family, Generation, GenerationCache, Info, Layout, Sizes, Slots, Transfer, Unsupported,
};

const NAME: &str = "li20";

pub(super) struct Li20;

impl Scheme for Li20 {
    fn info(&self) -> Info {
        Info {
            summary: "signs one public checksum of the payload; broken",
            citation: "Li, Zhang and Liu 2020",
            assumption: "co-CDH",
            security_model: "random oracle",
            identity_based: true,
            known_forgery: Some(
                "anyone can forge from one valid packet, with no key (as Hondelink 2022 states the scheme)",
            ),
            note: Some(
                "the forgery concerns the thesis's statement; the original paper was not consulted",
            ),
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
        let base = Arc::new(hashed_generators(&Label::new(NAME, "checksum"), 1));
        let (generator, symbols) = (Prepared::generator(), transfer.shape.symbols);
        Ok(Keys::new(identities.fingerprints(), move |node| Li20Party {
            generator: generator.clone(),
            base: base.clone(),
            own: secrets.of(node),
            keys: DerivedKeys::new(&identities),
            rows: HashedPoints::new(NAME),
            checksums: Checksums { symbols, weights: GenerationCache::new() },
        }))
    }
}

struct Checksums {
    symbols: usize,
    weights: GenerationCache<Vec<Symbol>>,
}

impl Checksums {
    fn weights(&mut self, generation: &Generation, meter: &mut Meter) -> &[Symbol] {
        let weight = |j| generation.label(NAME, "weight").number(j).to_symbol(meter);
        let all = || (0..self.symbols as u64).map(weight).collect();
        self.weights.get_or_insert_with(generation.index, all)
    }

    fn of(&mut self, generation: &Generation, payload: &[Symbol], meter: &mut Meter) -> Symbol {
        dot(self.weights(generation, meter), payload, meter)
    }
}

struct Li20Party<B: Backend> {
    generator: Prepared<B>,
    base: Arc<FixedBases<B>>,
    own: Own<Secret>,
    keys: DerivedKeys<B>,
    rows: HashedPoints<B>,
    checksums: Checksums,
}

impl<B: Backend> Party<B> for Li20Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (_, key) = self.own.in_generation(generation)?;
        let checksum = |packet: &&CodedPacket| {
            self.base.sum(&[self.checksums.of(generation, packet.payload(), meter)], meter)
        };
        let checksums = packets.iter().map(checksum).collect();
        let signatures =
            bon09::sign_all(&mut self.rows, generation, packets, checksums, key, meter);
        Some(signatures.map(|signature| Slots::new([signature], [])).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let mut messages = Vec::new();
        for session in batch.sessions() {
            let (mut rows, mut checksum) = (Vec::new(), Symbol::ZERO);
            for part in session.generations() {
                let (generation, packet) = (part.generation(), part.packet(meter));
                rows.extend(self.rows.terms(generation, 0, packet.coefficients(), meter));
                checksum += self.checksums.of(generation, packet.payload(), meter);
            }
            let message = Hashed::msm(rows, meter).plus(&self.base.sum(&[checksum], meter), meter);
            messages.push((message, self.keys.of(session.generation().session, meter)));
        }
        is_aggregate(batch.g1(0, meter), &self.generator, &messages, meter)
    }

    fn forget(&mut self, generation: u32) {
        self.rows.forget(generation);
        self.checksums.weights.forget(generation);
    }

    fn can_forge(&self) -> bool {
        self.checksums.symbols >= 2
    }

    fn forge(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        signature: &Slots<B>,
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<(CodedPacket, Slots<B>)> {
        let weights = self.checksums.weights(generation, meter);
        let checksum = dot(weights, packet.payload(), meter);
        let mut forged = packet.clone();
        let (last, free) = forged.payload_mut().split_last_mut()?;
        free.fill_with(|| Symbol::random(stream));
        meter.record(Op::FieldInvert, 1);
        *last = (checksum - dot(weights, free, meter)) * weights.last()?.invert()?;
        Some((forged, signature.clone()))
    }
}
