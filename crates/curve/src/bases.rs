//! Points that every packet is multiplied with.

use std::sync::OnceLock;

use morpho_coding::{CodedPacket, Meter, Op, Symbol};

use crate::Secret;
use crate::backend::{Backend, Crypto, Raw, RawPoint};
use crate::element::{Element, G1, charged_bits, record_batch};

/// Public points of G1 that stay the same for a whole transfer, with a table of their multiples.
///
/// The table takes one to six megabytes and is built on first use. That is set-up, which no node is
/// charged for, so nodes may share it.
pub struct FixedBases<B: Backend> {
    points: Vec<G1<B>>,
    table: OnceLock<<B::RawG1 as RawPoint>::Table>,
}

impl<B: Backend> FixedBases<B> {
    /// Fixes these points.
    pub fn new(points: impl IntoIterator<Item = G1<B>>) -> Self {
        Self { points: points.into_iter().collect(), table: OnceLock::new() }
    }

    /// The points.
    pub fn points(&self) -> &[G1<B>] {
        &self.points
    }

    /// The sum of each point times its public scalar. Zero scalars are free.
    ///
    /// # Panics
    /// If there is not one scalar for each point.
    pub fn sum(&self, scalars: &[Symbol], meter: &mut Meter) -> G1<B> {
        assert_eq!(scalars.len(), self.points.len(), "one scalar per base");
        let terms = scalars.iter().filter(|scalar| !scalar.is_zero()).count();
        if terms == 0 {
            return G1::<B>::identity();
        }
        meter.record_sized(Op::G1MsmFixed, terms, charged_bits(scalars), 1);
        Element(B::RawG1::table_sum(self.table(), scalars))
    }

    fn table(&self) -> &<B::RawG1 as RawPoint>::Table {
        self.table.get_or_init(|| {
            let points: Vec<B::RawG1> = self.points.iter().map(|point| point.0).collect();
            B::RawG1::table(&points)
        })
    }
}

/// Sums for packets. Under `model`, those of implied payloads follow from their rows', and are
/// metered as if they had been worked out.
#[doc(hidden)]
impl<B: Backend> FixedBases<B> {
    /// The [`sum`](Self::sum) for the packets' payloads added up.
    pub fn payload_sum(&self, packets: &[CodedPacket], meter: &mut Meter) -> G1<B> {
        let parts = packets.iter().map(|packet| self.dense_sum(packet));
        if let Some(sum) = parts.reduce(|sum, part| Some(sum?.add(&part?))).flatten() {
            meter.record_sized(Op::G1MsmFixed, self.points.len(), Symbol::BITS, 1);
            return Element(sum);
        }
        let mut payload = vec![Symbol::ZERO; self.points.len()];
        for packet in packets {
            payload.iter_mut().zip(packet.payload()).for_each(|(sum, addend)| *sum += *addend);
        }
        self.sum(&payload, meter)
    }

    /// The sum for each packet's payload, by one who knows the points' logarithms.
    pub fn sums_by_logarithms(
        &self,
        logarithms: &[Secret],
        packets: &[&CodedPacket],
        meter: &mut Meter,
    ) -> Vec<G1<B>> {
        let sums = packets.iter().map(|packet| self.dense_sum(packet).map(Element));
        if let Some(sums) = sums.collect::<Option<Vec<_>>>() {
            meter.record(Op::SecretMul, sums.len() * Secret::multiplications(logarithms.len()));
            record_batch(Op::G1MulGenerator, sums.len(), meter);
            return sums;
        }
        let logarithm = |packet: &&CodedPacket| Secret::dot(logarithms, packet.payload(), meter);
        let logarithms = Vec::from_iter(packets.iter().map(logarithm));
        G1::<B>::from_secrets(&logarithms, meter)
    }

    fn dense_sum(&self, packet: &CodedPacket) -> Option<B::RawG1> {
        let may_be = B::CRYPTO == Crypto::Model && packet.shape().symbols == self.points.len();
        may_be.then(|| B::RawG1::dense_sum(self.table(), packet))?
    }
}

#[cfg(test)]
mod tests {
    use morpho_coding::{Factors, Shape, Stream, combine};

    use super::*;
    use crate::{Model, Profile};

    #[test]
    fn implied_payloads_give_the_sums_and_the_counts_of_written_ones() {
        let (shape, stream) = (Shape::new(4, 5), &mut Stream::new(1, "test", 0));
        let logarithms = [(); 5].map(|()| Secret::random(stream));
        let bases = FixedBases::<Model>::new(Element::from_secrets(&logarithms, &mut Meter::new()));
        // Two full rows, a short one, and one of small numbers.
        let mut file = vec![vec![0; 155], vec![0; 155], vec![0; 40]];
        file.iter_mut().for_each(|row| stream.fill(row));
        file.push(Vec::from_iter((0..155).map(|at| u8::from(at % 31 == 0))));
        let rows = Vec::from_iter(CodedPacket::implied_rows(shape, 0, file.iter()));
        let mut shortcuts = 0;
        for _ in 0..200 {
            let mut draw = |_| {
                let start = stream.below(4) as usize;
                let used = Vec::from_iter(rows[start..].iter().take(1 + stream.below(3) as usize));
                let factors = Factors::Narrow(8).draw(used.len(), stream);
                let mix = combine(&used, &factors, &mut Meter::new());
                if stream.chance(0.3) { used[0].clone() } else { mix }
            };
            let implied = [0, 1].map(&mut draw);
            let written =
                implied.each_ref().map(|it| CodedPacket::new(it.coefficients(), it.payload()));
            shortcuts += usize::from(implied.iter().all(|it| bases.dense_sum(it).is_some()));
            let [ours, plain] = [implied, written].map(|packets| {
                let meter = &mut Meter::new();
                let each = bases.sums_by_logarithms(&logarithms, &packets.each_ref(), meter);
                (each, bases.payload_sum(&packets, meter), Profile::reference().total(meter))
            });
            assert_eq!(ours, plain);
        }
        assert!((20..180).contains(&shortcuts), "{shortcuts}");
    }
}
