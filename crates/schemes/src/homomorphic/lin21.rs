//! `lin21`: the designated-combiner scheme of Lin, Xue and Huang (2021), as Hondelink (2022) states
//! it. Its proof assumes CDH and co-CDH, in the random oracle model.
//!
//! The source masks its `bon09` signatures for a combiner, at one pairing each to add and to
//! remove. The combiner sends plain `bon09` packets, which anyone can verify and recode. The
//! designation ends there: a generation's worth of its outputs reveals every unmasked signature.

use morpho_coding::{CodedPacket, Meter, Stream};
use morpho_curve::Backend;

use super::bon09::{Bon09, Bon09Party, Dealt};
use super::masks::{Combiners, Masks};
use super::{Batch, Designation, Keys, Party, Scheme};
use crate::{Family, Generation, Info, Layout, Sizes, Slots, Transfer, Unsupported};

const NAME: &str = "lin21";
const LAYOUT: Layout = Layout::new(1, 0);

pub(super) struct Lin21;

impl Scheme for Lin21 {
    fn info(&self) -> Info {
        Info {
            summary: "bon09, masked from the source to a designated combiner",
            citation: "Lin, Xue and Huang 2021",
            assumption: "CDH, co-CDH",
            security_model: "random oracle",
            designated: true,
            note: Some("the source's neighbours are its combiners"),
            ..Info::new(NAME, Family::Homomorphic)
        }
    }

    fn layout(&self, _: &Transfer) -> Layout {
        LAYOUT
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        Bon09.sizes(transfer)
    }

    fn deal<B: Backend>(&self, transfer: &Transfer) -> Result<Keys<B>, Unsupported> {
        let (dealt, fingerprints) = Dealt::<B>::new(NAME, transfer);
        let combiners = Combiners::new(NAME, transfer);
        Ok(Keys::new(fingerprints, move |node| Lin21Party {
            plain: dealt.party(node),
            masks: combiners.masks(node),
        }))
    }
}

struct Lin21Party<B: Backend> {
    plain: Bon09Party<B>,
    masks: Masks<B>,
}

impl<B: Backend> Party<B> for Lin21Party<B> {
    fn sign(
        &mut self,
        generation: &Generation,
        packets: &[&CodedPacket],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<Vec<Slots<B>>> {
        self.plain.sign(generation, packets, stream, meter)
    }

    fn verify(&mut self, batch: Batch<B>, stream: &mut Stream, meter: &mut Meter) -> bool {
        self.plain.verify(batch, stream, meter)
    }

    fn forget(&mut self, generation: u32) {
        self.plain.forget(generation);
    }

    fn designation(&mut self) -> Option<&mut dyn Designation<B>> {
        Some(self)
    }
}

impl<B: Backend> Designation<B> for Lin21Party<B> {
    fn wire_layout(&self, _: &Generation, _: usize) -> Layout {
        LAYOUT
    }

    fn send(
        &mut self,
        generation: &Generation,
        packet: &CodedPacket,
        signature: &Slots<B>,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Slots<B>> {
        if self.plain.own.in_generation(generation).is_none() {
            return Some(signature.clone());
        }
        let mask = self.masks.outgoing(&self.plain, (generation, packet), to, meter)?;
        Some(Slots::new([signature.g1[0].plus(&mask, meter)], []))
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
            return Some(wire.clone());
        }
        let mask = self.masks.incoming(&self.plain, (generation, packet), meter)?;
        Some(Slots::new([wire.g1[0].minus(&mask, meter)], []))
    }
}
