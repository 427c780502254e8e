//! `sch17`: the context-hiding scheme of Schabhüser, Buchmann and Struck (2017), as Hondelink
//! (2022) states it. Secure under CDH in the standard model.
//!
//! ```text
//! Announce  z = PRF(id), Z = z * Q, and a BLS certificate on (id, Z)
//! M         = sum_i u_i * b_i - sum_j v_j * g_j
//! Sign      L = z * M
//! Verify    e(L, Q) = e(M, Z)
//! Batch     e(S[L], Q) = sum over generations of e(S[M], Z)
//! ```
//!
//! Z and its certificate travel once per generation instead of in every signature. The signer
//! makes b_i and g_j itself and keeps their logarithms; the minus sign is part of g_j.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream};
use morpho_curve::{Backend, FixedBases, G1, Prepared, Secret};

use super::certified::{CERTIFIED_KEY_BYTES, Certifier, GenerationKey, Materials};
use super::keys::{
    G1_BYTES, G2_BYTES, Own, PublicKey, SCALAR_BYTES, Secrets, is_aggregate, own_generators,
};
use super::{Batch, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported, Verdict};

const NAME: &str = "sch17";

pub(super) struct Sch17;

impl Scheme for Sch17 {
    fn info(&self) -> Info {
        Info {
            summary: "a fresh, certified key for each generation",
            citation: "Schabhüser, Buchmann and Struck 2017",
            assumption: "CDH, DL",
            security_model: "standard",
            context_hiding: true,
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::new(1, 0)
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let generators = transfer.shape.generation_size + transfer.shape.symbols;
        let public_key = G2_BYTES + generators * G1_BYTES;
        Sizes::new(G1_BYTES, public_key, (2 + generators) * SCALAR_BYTES)
            .with_material(CERTIFIED_KEY_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let count = transfer.shape.generation_size + transfer.shape.symbols;
        let mut fingerprints = Vec::new();
        let (secrets, signers) = Secrets::generate(NAME, transfer, |_, stream| {
            let (prf, key) = (Secret::random(stream), Secret::random(stream));
            let public = PublicKey::new(&key);
            let mut fingerprint = public.fingerprint();
            let (logarithms, generators) = own_generators(count, stream, &mut fingerprint);
            fingerprints.push(fingerprint);
            ((Certifier { prf, key }, logarithms), (public, generators))
        });
        let generator = Prepared::generator();
        let directory = Arc::new(Directory { generator, signers });
        Ok(Keys::new(fingerprints, move |node| Sch17Party {
            directory: directory.clone(),
            own: secrets.of(node),
            materials: Materials::new(NAME),
        }))
    }
}

struct Directory<B: Backend> {
    generator: Prepared<B>,
    /// Each signer's certificate key and generators.
    signers: Vec<(PublicKey<B>, FixedBases<B>)>,
}

struct Sch17Party<B: Backend> {
    directory: Arc<Directory<B>>,
    /// With the generators' logarithms.
    own: Own<(Certifier, Vec<Secret>)>,
    materials: Materials<GenerationKey<B>>,
}

impl<B: Backend> Party<B> for Sch17Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (_, (certifier, logarithms)) = self.own.in_generation(generation)?;
        let z = certifier.z(NAME, generation, meter);
        let logarithm =
            |packet: &&CodedPacket| z * Secret::dot(logarithms, packet.elements(), meter);
        let points = G1::<B>::from_secrets(&Vec::from_iter(packets.iter().map(logarithm)), meter);
        Some(points.into_iter().map(|point| Slots::new([point], [])).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let mut messages = Vec::new();
        for part in batch.generations() {
            let Some(key) = self.materials.get(part.generation(), 0) else {
                return false;
            };
            let (_, generators) = &self.directory.signers[part.generation().session];
            let message = generators.sum(part.packet(meter).elements(), meter);
            messages.push((message, key.prepared(meter).clone()));
        }
        is_aggregate(batch.g1(0, meter), &self.directory.generator, &messages, meter)
    }

    fn obstacle(&self, generation: &Generation, _: &CodedPacket, _: &Slots<B>) -> Option<Verdict> {
        (self.materials.get(generation, 0).is_none()).then_some(Verdict::NeedsMaterial)
    }

    fn announce(
        &mut self,
        generation: &Generation,
        position: usize,
        _: &[CodedPacket],
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let (_, (certifier, _)) = self.own.in_generation(generation)?;
        let key = GenerationKey::new(&certifier.z(NAME, generation, meter), meter);
        let source = (generation, position);
        Some(self.materials.announce::<B>(source, key, &certifier.key, meter))
    }

    fn admit(
        &mut self,
        generation: &Generation,
        position: usize,
        bytes: &[u8],
        meter: &mut Meter,
    ) -> bool {
        let (key, _) = &self.directory.signers[generation.signer(position)];
        let keys = (key, &self.directory.generator);
        (self.materials).admit((generation, position), bytes, keys, meter, GenerationKey::parse)
    }

    fn forget(&mut self, generation: u32) {
        self.materials.forget(generation);
    }
}
