//! `homomorphic-mac`: after Agrawal and Boneh (2009), with one key that the sources and all
//! verifying nodes share. The paper was not consulted, and its multi-key variant is left out.
//!
//! ```text
//! a_l = PRF(l) for each element of a packet;  b_i = PRF(id, i)
//! Tag   <a, (u, v)> + sum_i u_i * b_i;  a verifier recomputes it
//! ```
//!
//! In this field one tag is enough: a guess passes with probability about 2^-255. Nodes without
//! the key can recode but not verify, and any node with it can tag anything.

use std::collections::BTreeSet;
use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Stream};
use morpho_curve::{Backend, Label, Secret};

use super::keys::SCALAR_BYTES;
use super::{Batch, Keys, Party, Scheme};
use crate::{
    Family, Generation, GenerationCache, Info, Layout, Sizes, Slots, Transfer, Unsupported,
};

const NAME: &str = "homomorphic-mac";

pub(super) struct HomomorphicMac;

impl Scheme for HomomorphicMac {
    fn info(&self) -> Info {
        Info {
            summary: "one tag under a key that all verifiers share",
            citation: "Agrawal and Boneh 2009",
            assumption: "a pseudorandom function",
            security_model: "standard",
            multi_source: true,
            known_forgery: Some("any node that holds the key, so any verifier, can tag any packet"),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        Layout::new(0, 1)
    }

    fn sizes(&self, _: &Transfer) -> Sizes {
        Sizes::new(SCALAR_BYTES, 0, SCALAR_BYTES)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let secret = Secret::random(&mut transfer.key_stream(NAME, "tag", 0));
        let label = Label::new(NAME, "element").secret(&secret);
        let factor = |index| label.clone().number(index as u64).to_secret(&mut Meter::new());
        let elements = transfer.shape.generation_size + transfer.shape.symbols;
        let factors = (0..elements).map(factor).collect();
        let key = Arc::new(Key { secret, factors });
        let checkers = transfer.verifiers.iter().chain(&transfer.sinks).copied();
        let holders: BTreeSet<usize> = transfer.signers().chain(checkers).collect();
        let no_public_keys = transfer.signers().map(|_| Vec::new()).collect();
        Ok(Keys::new(no_public_keys, move |node| MacParty {
            key: holders.contains(&node).then(|| key.clone()),
            factors: GenerationCache::new(),
        }))
    }
}

struct Key {
    secret: Secret,
    /// The vector a.
    factors: Vec<Secret>,
}

struct MacParty {
    key: Option<Arc<Key>>,
    /// The vector a, with a generation's b_i added to its first m entries.
    factors: GenerationCache<Vec<Secret>>,
}

impl MacParty {
    fn tag(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        meter: &mut Meter,
    ) -> Option<Secret> {
        let key = self.key.as_ref()?;
        let factors = self.factors.get_or_insert_with(generation.index, || {
            let label = generation.label(NAME, "row").secret(&key.secret);
            let mut factors = key.factors.clone();
            for (row, factor) in (0..).zip(&mut factors[..packet.coefficients().len()]) {
                *factor = *factor + label.clone().number(row).to_secret(meter);
            }
            factors
        });
        Some(Secret::dot(factors, packet.elements(), meter))
    }
}

impl<B: Backend> Party<B> for MacParty {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let tag = |packet: &&CodedPacket| {
            Some(Slots::new([], [self.tag(generation, packet, meter)?.reveal()]))
        };
        packets.iter().map(tag).collect()
    }

    fn verify(&mut self, batch: Batch<B>, _: &mut Stream, meter: &mut Meter) -> bool {
        batch.generations().all(|part| {
            let expected = self.tag(part.generation(), &part.packet(meter), meter);
            expected == Some(part.scalars(meter)[0].into())
        })
    }

    fn can_verify(&self) -> bool {
        self.key.is_some()
    }

    fn forget(&mut self, generation: u32) {
        self.factors.forget(generation);
    }

    fn can_forge(&self) -> bool {
        self.key.is_some()
    }
}
