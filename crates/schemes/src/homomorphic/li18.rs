//! `li18`: the multi-source scheme of Li et al. (2018), as Hondelink (2022) states it: `cat12` with
//! one slot X for each source. Its proof assumes q-SDH, in the standard model.
//!
//! ```text
//! f, W    as in cat12, with generators hashed to the curve
//! Sign    source k: s random, X_k = W / (sk_k + f); every other X is the identity
//! Verify  sum_k e(X_k, pk_k + f * Q) = e(W, Q)
//! ```
//!
//! Nothing ties a row to a key, so any source of a generation can sign any packet in it.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, Label, Secret};

use super::cat12::{Directory, exponents, generator_count};
use super::keys::{G2_BYTES, Own, SCALAR_BYTES, hashed_generators, key_pairs};
use super::{Batch, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported};

const NAME: &str = "li18";

pub(super) struct Li18;

impl Scheme for Li18 {
    fn info(&self) -> Info {
        Info {
            summary: "cat12 with one point for each source",
            citation: "Li et al. 2018",
            assumption: "q-SDH",
            security_model: "standard",
            multi_source: true,
            known_forgery: Some(
                "any co-source can sign any packet, other sources' rows included (as Hondelink 2022 states the scheme)",
            ),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, transfer: &Transfer) -> Layout {
        Layout::new(transfer.sources_per_generation(), 1)
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Sizes::new(self.layout(transfer).bytes(), G2_BYTES, SCALAR_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (secrets, keys, fingerprints) = key_pairs(NAME, transfer);
        let generators = hashed_generators(&Label::new(NAME, "base"), generator_count(transfer));
        let directory = Arc::new(Directory::new(NAME, keys, vec![generators]));
        let layout = self.layout(transfer);
        Ok(Keys::new(fingerprints, move |node| Li18Party {
            directory: directory.clone(),
            own: secrets.of(node),
            layout,
        }))
    }
}

struct Li18Party<B: Backend> {
    directory: Arc<Directory<B>>,
    own: Own<Secret>,
    layout: Layout,
}

impl<B: Backend> Party<B> for Li18Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let (position, key) = self.own.in_generation(generation)?;
        let factor = self.directory.signing_factor(*key, generation, meter)?;
        let generators = self.directory.generators(generation);
        let blindings: Vec<Symbol> = packets.iter().map(|_| Symbol::random(stream)).collect();
        let w =
            |(packet, &s): (&&CodedPacket, &Symbol)| generators.sum(&exponents(s, packet), meter);
        let ws: Vec<G1<B>> = packets.iter().zip(&blindings).map(w).collect();
        let signature = |(point, blinding)| {
            let mut signature = Slots::<B>::zero(self.layout);
            (signature.g1[position], signature.scalars[0]) = (point, blinding);
            signature
        };
        let points = G1::<B>::all_times_secret(&ws, &factor, meter).into_iter();
        Some(points.zip(blindings).map(signature).collect())
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        self.directory.verify(batch, meter)
    }

    fn can_forge(&self) -> bool {
        self.own.is_source() && self.layout.g1 > 1
    }
}
