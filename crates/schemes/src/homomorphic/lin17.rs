//! `lin17`: the scheme of Lin et al. (2017) with a designated combiner B and a designated verifier
//! C, as Hondelink (2022) states it. Its proof assumes co-BDH and GBDH, in the random oracle model.
//!
//! ```text
//! A sends   its bon09 signature s, masked for B                48 bytes
//! B sends   T = e(s, pk_C)                                     288 bytes
//! C checks  T = e(M, sk_C * pk_A)
//! Batch     S[T] = sum over sources of e(S[M], sk_C * pk_A)
//! ```
//!
//! Letting later relays recode T is our addition. They cannot verify it, so pollution injected
//! after B spreads until C discards it. A node may hold both forms, so a held signature is a pair
//! (s, T) that stands for e(s, pk_C) + T, and pairs mix linearly.

use std::collections::BTreeMap;

use morpho_coding::{CodedPacket, Meter, Stream, Symbol};
use morpho_curve::{Backend, Element, G1, Gt, Prepared, Secret, pairing};

use super::bon09::{self, Bon09, Bon09Party, Dealt};
use super::keys::PublicKey;
use super::masks::{Combiners, Masks, shared_key};
use super::{Batch, Designation, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported, Verdict};

const NAME: &str = "lin17";
const MASKED: Layout = Layout::new(1, 0);
const DESIGNATED: Layout = Layout { gt: 1, ..Layout::new(0, 0) };
const HELD: Layout = Layout { gt: 1, ..MASKED };

pub(super) struct Lin17;

impl Scheme for Lin17 {
    fn info(&self) -> Info {
        Info {
            summary: "bon09, masked to a combiner and then designated to one sink",
            citation: "Lin et al. 2017",
            assumption: "co-BDH, GBDH",
            security_model: "random oracle",
            designated: true,
            known_forgery: Some(
                "the sink can forge to itself, so a signature convinces nobody else",
            ),
            note: Some("one sink only; relays past the source's neighbours cannot verify"),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        HELD
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Sizes { signature: DESIGNATED.bytes(), ..Bon09.sizes(transfer) }
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let [sink] = transfer.sinks[..] else {
            return Err(Unsupported::new(
                format!(
                    "`lin17` designates its signatures to one sink, and there are {}: packets for different sinks could not be mixed",
                    transfer.sinks.len()
                ),
                "name a single sink, or use `lin21`, which anyone can verify",
            ));
        };
        let (dealt, fingerprints) = Dealt::<B>::new(NAME, transfer);
        let combiners = Combiners::new(NAME, transfer);
        let sink_secret = Secret::random(&mut transfer.key_stream(NAME, "verify", sink));
        let sink_key = PublicKey::new(&sink_secret).prepared;
        Ok(Keys::new(fingerprints, move |node| Lin17Party {
            plain: dealt.party(node),
            masks: combiners.masks(node),
            sink_key: sink_key.clone(),
            sink_secret: (node == sink).then_some(sink_secret),
            with_sources: BTreeMap::new(),
        }))
    }
}

struct Lin17Party<B: Backend> {
    plain: Bon09Party<B>,
    masks: Masks<B>,
    sink_key: Prepared<B>,
    sink_secret: Option<Secret>,
    /// sk_C * pk_A for each session, at the sink.
    with_sources: BTreeMap<usize, Prepared<B>>,
}

impl<B: Backend> Lin17Party<B> {
    fn key_of(&mut self, session: usize, meter: &mut Meter) -> Option<Prepared<B>> {
        let (source, _) = &self.plain.directory.signers[session];
        let keys = (self.sink_secret.as_ref()?, &source.point);
        Some(shared_key(&mut self.with_sources, session, keys, meter).clone())
    }
}

fn held<B: Backend>(plain: G1<B>, designated: Gt<B>) -> Slots<B> {
    Slots { gt: vec![designated], ..Slots::new([plain], []) }
}

impl<B: Backend> Party<B> for Lin17Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        let plain = self.plain.sign(generation, packets, stream, meter)?;
        Some(plain.iter().map(|plain| held(plain.g1[0], Element::identity())).collect())
    }

    fn verify(&mut self, batch: Batch<B>, stream: &mut Stream, meter: &mut Meter) -> bool {
        if self.sink_secret.is_none() {
            return self.plain.verify(batch, stream, meter);
        }
        let mut terms = vec![(-batch.g1(0, meter), self.sink_key.clone())];
        for part in batch.sessions() {
            let session = part.generation().session;
            let (_, columns) = &self.plain.directory.signers[session];
            let message = bon09::message(part, &mut self.plain.rows, columns, meter);
            terms.extend(self.key_of(session, meter).map(|key| (message, key)));
        }
        let terms: Vec<_> = terms.iter().map(|(point, key)| (*point, key)).collect();
        pairing(&terms, meter) == batch.gt(0, meter)
    }

    fn can_verify(&self) -> bool {
        self.sink_secret.is_some() || self.masks.is_combiner()
    }

    fn obstacle(&self, _: &Generation, _: &CodedPacket, signature: &Slots<B>) -> Option<Verdict> {
        let designated = !signature.gt[0].is_identity();
        (designated && self.sink_secret.is_none()).then_some(Verdict::CannotCheck)
    }

    fn forget(&mut self, generation: u32) {
        self.plain.forget(generation);
    }

    fn designation(&mut self) -> Option<&mut dyn Designation<B>> {
        Some(self)
    }

    fn can_forge(&self) -> bool {
        self.sink_secret.is_some()
    }

    fn forge(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        signature: &Slots<B>,
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<(CodedPacket, Slots<B>)> {
        let key = self.key_of(generation.session, meter)?;
        let (mut forged, error) = (packet.clone(), Symbol::random(stream));
        forged.payload_mut()[0] += error;
        let (_, columns) = &self.plain.directory.signers[generation.session];
        let shift = pairing(&[(columns.points()[0].times(error, meter), &key)], meter);
        Some((forged, held(signature.g1[0], signature.gt[0].plus(&shift, meter))))
    }
}

impl<B: Backend> Designation<B> for Lin17Party<B> {
    fn wire_layout(&self, generation: &Generation, sender: usize) -> Layout {
        generation.position_of(sender).map_or(DESIGNATED, |_| MASKED)
    }

    fn send(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        signature: &Slots<B>,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Slots<B>> {
        let (plain, designated) = (signature.g1[0], signature.gt[0]);
        if self.plain.own.in_generation(generation).is_none() {
            let sum = pairing(&[(plain, &self.sink_key)], meter).plus(&designated, meter);
            return Some(Slots { gt: vec![sum], ..Slots::new([], []) });
        }
        if !designated.is_identity() {
            // A source sends the masked form, and there is no way back from GT.
            return None;
        }
        let mask = self.masks.outgoing(&self.plain, (generation, packet), to, meter)?;
        Some(Slots::new([plain.plus(&mask, meter)], []))
    }

    fn receive(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        wire: &Slots<B>,
        from: usize,
        meter: &mut Meter,
    ) -> Option<Slots<B>> {
        if generation.position_of(from).is_none() {
            return Some(held(Element::identity(), wire.gt[0]));
        }
        let mask = self.masks.incoming(&self.plain, (generation, packet), meter)?;
        Some(held(wire.g1[0].minus(&mask, meter), Element::identity()))
    }
}
