//! Packets that are verified together, and their weighted sums.

use morpho_coding::{CodedPacket, Meter, Symbol, combine};
use morpho_curve::{Backend, Element, G1, G2, Gt, Raw};

use crate::{Generation, Slots};

/// One packet of a batch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Weighted<'a, B: Backend> {
    /// Its generation.
    pub generation: Generation<'a>,
    /// Its coefficients and payload.
    pub packet: &'a CodedPacket,
    /// Its signature.
    pub signature: &'a Slots<B>,
    /// Its weight: 128 fresh bits, or 1 if it is checked alone.
    pub weight: Symbol,
}

/// One or more packets, ordered by session and then by generation. Every sum over it is weighted.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a, B: Backend>(pub(super) &'a [Weighted<'a, B>]);

impl<'a, B: Backend> Batch<'a, B> {
    /// The packets.
    pub fn packets(self) -> &'a [Weighted<'a, B>] {
        self.0
    }

    /// The first packet's generation.
    pub fn generation(self) -> &'a Generation<'a> {
        &self.0[0].generation
    }

    /// The parts of the batch that share a session, and so their keys.
    pub fn sessions(self) -> impl Iterator<Item = Self> {
        let same = |a: &Weighted<B>, b: &Weighted<B>| a.generation.session == b.generation.session;
        self.0.chunk_by(same).map(Self)
    }

    /// The parts of the batch that share a generation.
    pub fn generations(self) -> impl Iterator<Item = Self> {
        let same = |a: &Weighted<B>, b: &Weighted<B>| a.generation.index == b.generation.index;
        self.0.chunk_by(same).map(Self)
    }

    /// The sum of the packets.
    pub fn packet(self, meter: &mut Meter) -> CodedPacket {
        if let [only] = self.0
            && only.weight == Symbol::ONE
        {
            return only.packet.clone();
        }
        let packets: Vec<&CodedPacket> = self.0.iter().map(|item| item.packet).collect();
        combine(&packets, &self.weights(), meter)
    }

    /// The sum of the signatures' points of G1 in one slot.
    pub fn g1(self, slot: usize, meter: &mut Meter) -> G1<B> {
        self.sum(|signature| signature.g1[slot], meter)
    }

    /// The same for G2.
    pub fn g2(self, slot: usize, meter: &mut Meter) -> G2<B> {
        self.sum(|signature| signature.g2[slot], meter)
    }

    /// The same for GT.
    pub fn gt(self, slot: usize, meter: &mut Meter) -> Gt<B> {
        self.sum(|signature| signature.gt[slot], meter)
    }

    /// The sum of the signatures' scalars, in every slot.
    pub fn scalars(self, meter: &mut Meter) -> Vec<Symbol> {
        let as_packet = |item: &Weighted<B>| CodedPacket::new(&[], &item.signature.scalars);
        let vectors: Vec<CodedPacket> = self.0.iter().map(as_packet).collect();
        let vectors: Vec<&CodedPacket> = vectors.iter().collect();
        combine(&vectors, &self.weights(), meter).payload().to_vec()
    }

    fn weights(self) -> Vec<Symbol> {
        self.0.iter().map(|item| item.weight).collect()
    }

    fn sum<R: Raw>(self, slot: impl Fn(&Slots<B>) -> Element<R>, meter: &mut Meter) -> Element<R> {
        let terms = self.0.iter().map(|item| (slot(item.signature), item.weight));
        Element::msm(terms, meter)
    }
}

/// Adds `addend` to `sum`, symbol by symbol.
pub(super) fn accumulate(sum: &mut [Symbol], addend: &[Symbol]) {
    for (sum, addend) in sum.iter_mut().zip(addend) {
        *sum += *addend;
    }
}
