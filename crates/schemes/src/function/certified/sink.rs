//! Verifying.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{Meter, Stream, Symbol};
use morpho_curve::{Backend, G1, G2, Prepared};

use super::equations::{Equations, Side};
use super::proof::{Opening, Proof, certified};
use crate::batch_weight;
use crate::function::points::{self, scalar};
use crate::function::scheme::{self, DatasetId, Rejected};

/// All that a gateway publishes.
pub(super) struct Public<B: Backend, O> {
    pub(super) scheme: &'static str,
    pub(super) certifier: G2<B>,
    /// B_i.
    pub(super) slots: Vec<G1<B>>,
    /// Y_l.
    pub(super) scales: Vec<G2<B>>,
    pub(super) opening: O,
}

pub(in crate::function) struct Sink<B: Backend, O> {
    public: Arc<Public<B, O>>,
    /// The sum of the B_i.
    all_slots: G1<B>,
    fixed: BTreeMap<Side, Prepared<B>>,
}

impl<B: Backend, O: Opening<B>> Sink<B, O> {
    pub(super) fn new(public: Arc<Public<B, O>>, meter: &mut Meter) -> Self {
        let all_slots = points::sum(public.slots.iter().map(|&slot| (slot, Symbol::ONE)), meter);
        let own = public.opening.prepare(meter);
        let sides = [(Side::Certifier, &public.certifier)]
            .into_iter()
            .chain((0..).map(Side::Scale).zip(&public.scales))
            .chain((0..).map(Side::Key).zip(&own));
        let mut fixed = BTreeMap::from([(Side::Generator, Prepared::generator())]);
        fixed.extend(sides.map(|(side, point)| (side, Prepared::new(point, meter))));
        Self { public, all_slots, fixed }
    }

    pub(in crate::function) fn decode(
        &self,
        proof: &[u8],
        meter: &mut Meter,
    ) -> Result<Proof<B>, Rejected> {
        Proof::decode(proof, self.public.opening.shape(), meter)
    }

    fn equations(
        &self,
        id: &DatasetId,
        outputs: &[i128],
        proof: &Proof<B>,
        meter: &mut Meter,
    ) -> Equations<B> {
        let mut equations = Equations(Vec::new());
        let message = certified::<B>(self.public.scheme, id, &proof.dataset, meter);
        equations.add("cert", [(proof.certificate, Side::Generator), (-message, Side::Certifier)]);
        let commitments = proof.opening.g1[..self.public.scales.len()].iter().map(|&point| -point);
        let signed = [(proof.signature, Side::Generator), (-self.all_slots, Side::Dataset)];
        equations.add("sig", signed.into_iter().chain(commitments.zip((0..).map(Side::Scale))));
        let outputs = Vec::from_iter(outputs.iter().copied().map(scalar));
        self.public.opening.equations(&outputs, &proof.opening, &mut equations, meter);
        equations
    }

    /// Whether the sum of all equations holds, each under the next weight.
    pub(in crate::function) fn holds(
        &self,
        id: &DatasetId,
        outputs: &[i128],
        proof: &Proof<B>,
        weight: impl FnMut() -> Symbol,
        meter: &mut Meter,
    ) -> bool {
        let dataset = Prepared::new(&proof.dataset, meter);
        let sent = Vec::from_iter(proof.opening.g2.iter().map(|point| Prepared::new(point, meter)));
        let prepared = |side| match side {
            Side::Dataset => &dataset,
            Side::Proof(index) => &sent[index],
            _ => &self.fixed[&side],
        };
        self.equations(id, outputs, proof, meter).hold(weight, prepared, meter)
    }

    /// The names of the equations that do not hold.
    #[cfg(test)]
    pub(in crate::function) fn failing(
        &self,
        id: &DatasetId,
        outputs: &[i128],
        proof: &Proof<B>,
    ) -> Vec<&'static str> {
        let names = self.equations(id, outputs, proof, &mut Meter::new()).0.into_iter();
        let fails = |(alone, _): &(usize, _)| {
            let mut weights = (0..).map(|index| Symbol::from(u64::from(index == *alone)));
            !self.holds(id, outputs, proof, || weights.next().unwrap(), &mut Meter::new())
        };
        names.map(|(name, _)| name).enumerate().filter(fails).map(|(_, name)| name).collect()
    }
}

impl<B: Backend, O: Opening<B>> scheme::Prepared for Sink<B, O> {
    fn verify(
        &self,
        dataset: &DatasetId,
        outputs: &[i128],
        proof: &[u8],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Result<(), Rejected> {
        let proof = self.decode(proof, meter)?;
        let holds = self.holds(dataset, outputs, &proof, || batch_weight(stream), meter);
        holds.then_some(()).ok_or(Rejected::Invalid)
    }
}
