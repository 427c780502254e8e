//! `homomorphic-hash`: after Krohn, Freedman and Mazières (2004), on G1. Collisions are as hard as
//! discrete logarithms, and the manifest is signed with BLS. The paper was not consulted.
//!
//! ```text
//! V(v)      = sum_j v_j * g_j, with hashed generators
//! Announce  a manifest of C_i = V(row i) for each own row, signed
//! Verify    V(v) = sum_i u_i * C_i
//! ```
//!
//! Packets carry no signature, so recoding takes no curve work and verifying no pairing. A source
//! must hold all its rows of a generation before it sends any. Payloads are fixed in advance, so
//! a co-source cannot pollute; by signing two manifests it can only make nodes refuse each other.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::{Backend, FixedBases, G1, Label, Prepared, Secret};

use super::batch::accumulate;
use super::certified::Materials;
use super::keys::{G1_BYTES, G2_BYTES, Own, PublicKey, SCALAR_BYTES, hashed_generators, key_pairs};
use super::{Batch, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported, Verdict};

const NAME: &str = "homomorphic-hash";

pub(super) struct HomomorphicHash;

impl Scheme for HomomorphicHash {
    fn info(&self) -> Info {
        Info {
            summary: "a signed manifest of row hashes; packets carry nothing",
            citation: "Krohn, Freedman and Mazières 2004",
            assumption: "DL; co-CDH for the manifest",
            security_model: "random oracle",
            multi_source: true,
            note: Some("a source must hold a whole generation before sending it"),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::default()
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        let manifest = (transfer.rows_per_source() + 1) * G1_BYTES;
        Sizes::new(0, G2_BYTES, SCALAR_BYTES).with_material(manifest)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (secrets, keys, fingerprints) = key_pairs(NAME, transfer);
        let directory = Arc::new(Directory {
            generator: Prepared::generator(),
            columns: hashed_generators(&Label::new(NAME, "column"), transfer.shape.symbols),
            keys,
        });
        Ok(Keys::new(fingerprints, move |node| HashParty {
            directory: directory.clone(),
            own: secrets.of(node),
            manifests: Materials::new(NAME),
        }))
    }
}

struct Directory<B: Backend> {
    generator: Prepared<B>,
    columns: FixedBases<B>,
    keys: Vec<PublicKey<B>>,
}

struct HashParty<B: Backend> {
    directory: Arc<Directory<B>>,
    own: Own<Secret>,
    manifests: Materials<Vec<G1<B>>>,
}

impl<B: Backend> Party<B> for HashParty<B> {
    fn sign(
        &mut self,
        _: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        _: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        Some(vec![Slots::new([], []); packets.len()])
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        let mut payload = vec![Symbol::ZERO; self.directory.columns.points().len()];
        let mut rows = Vec::new();
        for part in batch.generations() {
            let (generation, packet) = (part.generation(), part.packet(meter));
            accumulate(&mut payload, packet.payload());
            for (position, (_, own)) in generation.sources.iter().enumerate() {
                // Without the manifest, `obstacle` has let in only packets without these rows.
                let hashes = self.manifests.get(generation, position).into_iter().flatten();
                rows.extend(
                    hashes.copied().zip(packet.coefficients()[own.clone()].iter().copied()),
                );
            }
        }
        self.directory.columns.sum(&payload, meter) == G1::<B>::msm(rows, meter)
    }

    fn obstacle(
        &self,
        generation: &Generation,
        packet: &CodedPacket,
        _: &Slots<B>,
    ) -> Option<Verdict> {
        let mut sources = generation.sources.iter().enumerate();
        let lacking = sources.any(|(position, (_, rows))| {
            self.manifests.get(generation, position).is_none()
                && Symbol::widest(&packet.coefficients()[rows.clone()]) > 0
        });
        lacking.then_some(Verdict::NeedsMaterial)
    }

    fn announce(
        &mut self,
        generation: &Generation,
        position: usize,
        rows: &[CodedPacket],
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let (_, key) = self.own.in_generation(generation)?;
        if rows.len() != generation.sources[position].1.len() {
            return None;
        }
        let hash = |row: &CodedPacket| self.directory.columns.sum(row.payload(), meter);
        let hashes = Slots::<B>::new(rows.iter().map(hash).collect::<Vec<_>>(), []);
        let manifest = (hashes.encode(meter), hashes.g1);
        Some(self.manifests.announce::<B>((generation, position), manifest, key, meter))
    }

    fn admit(
        &mut self,
        generation: &Generation,
        position: usize,
        bytes: &[u8],
        meter: &mut Meter,
    ) -> bool {
        let layout = Layout::new(generation.sources[position].1.len(), 0);
        let parse = |body: &[u8], meter: &mut Meter| {
            Slots::<B>::decode(layout, body, meter).ok().map(|slots| slots.g1)
        };
        let key = &self.directory.keys[generation.signer(position)];
        let keys = (key, &self.directory.generator);
        self.manifests.admit((generation, position), bytes, keys, meter, parse)
    }

    fn forget(&mut self, generation: u32) {
        self.manifests.forget(generation);
    }
}
