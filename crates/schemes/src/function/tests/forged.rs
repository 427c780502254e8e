//! False proofs under the two pairing schemes, made from honest ones without any secret.

use morpho_coding::Symbol;
use morpho_curve::{G1, G2, Real};

use super::*;
use crate::batch_weight;
use crate::function::certified::{Certified, Opening, Proof};

const ID: DatasetId = [1; 32];

/// A node that holds the keys for evaluating, and a sink to try its proofs on.
pub(in crate::function) struct Forger<O> {
    pub(in crate::function) keys: Certified<Real, O>,
    values: Vec<i64>,
    /// The true output.
    pub(in crate::function) output: i128,
    pub(in crate::function) honest: Proof<Real>,
}

fn prove<O: Opening<Real>>(
    keys: &Certified<Real, O>,
    id: &DatasetId,
    signed: &[i64],
    claimed: &[i64],
) -> Proof<Real> {
    let meter = &mut Meter::new();
    let (header, signatures) = (keys.header(0, id, meter), keys.sign(0, id, 0, signed, meter));
    let values = Vec::from_iter(claimed.iter().map(|&value| value.into()));
    let bytes = keys.prove(id, &[&header], &readings(claimed, &signatures), &values, meter);
    keys.sink(meter).decode(&bytes.unwrap(), meter).unwrap()
}

impl<O: Opening<Real>> Forger<O> {
    /// The task's function is a product of readings.
    pub(in crate::function) fn new(keys: Certified<Real, O>, task: &Task) -> Self {
        let values = Vec::from_iter((0..task.function.readings() as i64).map(|i| 2 + i));
        let output = task.function.apply(&values, &mut Meter::new()).unwrap()[0];
        let forger = Self { honest: prove(&keys, &ID, &values, &values), keys, values, output };
        assert_eq!(forger.failing(output, &forger.honest), [""; 0]);
        forger
    }

    /// The equations that fail. The sink's one merged check must agree.
    pub(in crate::function) fn failing(
        &self,
        output: i128,
        proof: &Proof<Real>,
    ) -> Vec<&'static str> {
        let (stream, meter) = (&mut Stream::new(1, "weights", 0), &mut Meter::new());
        let sink = self.keys.sink(meter);
        let failing = sink.failing(&ID, &[output], proof);
        assert_eq!(
            sink.holds(&ID, &[output], proof, || batch_weight(stream), meter),
            failing.is_empty()
        );
        failing
    }

    /// The honest proof, with some of the opening's points in G1 and in G2 multiplied.
    pub(in crate::function) fn scaled(
        &self,
        g1: &[(usize, u64)],
        g2: &[(usize, u64)],
    ) -> Proof<Real> {
        let (mut proof, meter) = (self.honest.clone(), &mut Meter::new());
        for &(at, factor) in g1 {
            proof.opening.g1[at] = proof.opening.g1[at].times(factor.into(), meter);
        }
        for &(at, factor) in g2 {
            proof.opening.g2[at] = proof.opening.g2[at].times(factor.into(), meter);
        }
        proof
    }

    /// The lies that the signature on the commitments must catch, whatever the opening.
    pub(in crate::function) fn assert_signature_is_needed(&self, task: &Task) {
        let other = Vec::from_iter(self.values.iter().map(|value| value + 1));
        let output = task.function.apply(&other, &mut Meter::new()).unwrap()[0];
        assert_eq!(self.failing(output, &prove(&self.keys, &[2; 32], &other, &other)), ["cert"]);
        assert_eq!(self.failing(output, &prove(&self.keys, &ID, &self.values, &other)), ["sig"]);
    }

    pub(in crate::function) fn assert_no_element_can_move(&self) {
        let meter = &mut Meter::new();
        let (sink, stream) = (self.keys.sink(meter), &mut Stream::new(1, "weights", 0));
        let (g1, g2) = (self.honest.opening.g1.len() + 2, self.honest.opening.g2.len() + 1);
        for at in 0..g1 + g2 {
            let mut proof = self.honest.clone();
            let Proof { dataset, certificate, signature, opening } = &mut proof;
            if let Some(point) = [certificate, signature].into_iter().chain(&mut opening.g1).nth(at)
            {
                *point = point.plus(&G1::<Real>::generator(), meter);
            } else if let Some(point) = [dataset].into_iter().chain(&mut opening.g2).nth(at - g1) {
                *point = point.plus(&G2::<Real>::generator(), meter);
            }
            assert!(
                !sink.holds(&ID, &[self.output], &proof, || batch_weight(stream), meter),
                "{at}"
            );
        }
    }

    pub(in crate::function) fn assert_identity_is_no_dataset_key(&self) {
        let (meter, stream) = (&mut Meter::new(), &mut Stream::new(1, "weights", 0));
        let ([g1, g2], mut bytes) = (self.keys.opening().shape(), Vec::new());
        G2::<Real>::identity().encode(&mut bytes, meter);
        (0..2 + g1).for_each(|_| G1::<Real>::identity().encode(&mut bytes, meter));
        (0..g2).for_each(|_| G2::<Real>::identity().encode(&mut bytes, meter));
        let sink = self.keys.sink(meter);
        assert_eq!(sink.verify(&ID, &[0], &bytes, stream, meter), Err(Rejected::Malformed));
        // Z alone is why.
        bytes[..96].copy_from_slice(&points::encoded(&self.honest.dataset, meter));
        assert_eq!(sink.verify(&ID, &[0], &bytes, stream, meter), Err(Rejected::Invalid));
    }

    /// Doubles the T at `tensor`, the last point and the output, and hides the error in sig.
    pub(in crate::function) fn assert_weights_are_needed(&self, tensor: usize) {
        let (opening, meter) = (&self.honest.opening.g1, &mut Meter::new());
        let mut proof = self.scaled(&[(tensor, 2), (opening.len() - 1, 2)], &[]);
        proof.signature = proof.signature.minus(&opening[tensor], meter);
        assert_eq!(self.failing(2 * self.output, &proof), ["sig", "tensor"]);
        assert!(self.keys.sink(meter).holds(
            &ID,
            &[2 * self.output],
            &proof,
            || Symbol::ONE,
            meter
        ));
    }

    /// `missing` would add one to the output, and so must not be among `published`.
    pub(in crate::function) fn assert_is_withheld(
        &self,
        missing: G1<Real>,
        published: &[G1<Real>],
    ) {
        let mut proof = self.honest.clone();
        let last = proof.opening.g1.last_mut().unwrap();
        *last = last.minus(&missing, &mut Meter::new());
        assert_eq!(self.failing(self.output + 1, &proof), [""; 0]);
        assert!(!published.is_empty());
        assert!(!published.contains(&missing) && !published.contains(&-missing));
    }
}
