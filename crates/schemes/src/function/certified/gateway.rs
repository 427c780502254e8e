//! Keys, signing and evaluating.

use std::sync::Arc;

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, G1, G2, Label, Secret};

use super::proof::{Opening, Proof, certified};
use super::sink::{Public, Sink};
use crate::function::points::{self, publish, random_secrets, scalar};
use crate::function::scheme::{DatasetId, Instance, Prepared, Reading, Rejected};
use crate::function::task::Task;

/// An opening, with a gateway that signs for its commitments.
pub(in crate::function) struct Certified<B: Backend, O> {
    /// K.
    dataset_key: Secret,
    /// k.
    certifier: Secret,
    /// t_i.
    slots: Vec<Secret>,
    /// The sum over l of s_l * u_li.
    slopes: Vec<Secret>,
    public: Arc<Public<B, O>>,
}

impl<B: Backend, O: Opening<B>> Certified<B, O> {
    /// `bases[l][i]` is u_li.
    pub(in crate::function) fn new(
        scheme: &'static str,
        task: &Task,
        bases: &[&[Secret]],
        opening: O,
        meter: &mut Meter,
    ) -> Self {
        let secrets = |count, purpose| random_secrets(count, task.key_stream(scheme, purpose, 0));
        let readings = task.function.readings();
        let (dataset_key, certifier) = (secrets(1, "datasets")[0], secrets(1, "certificates")[0]);
        let (slots, scales) = (secrets(readings, "slots"), secrets(bases.len(), "scales"));
        let slope = |i: usize| {
            let terms = scales.iter().zip(bases).map(|(&scale, bases)| scale * bases[i]);
            terms.fold(Symbol::ZERO.into(), |sum: Secret, term| sum + term)
        };
        let slopes = (0..readings).map(slope).collect();
        meter.record(Op::SecretMul, readings * bases.len());
        let public = Arc::new(Public {
            scheme,
            certifier: G2::<B>::from_secret(&certifier, meter),
            slots: publish(slots.iter().copied(), meter),
            scales: publish(scales, meter),
            opening,
        });
        Self { dataset_key, certifier, slots, slopes, public }
    }

    /// z. If it is zero, which has negligible probability, no proof of the dataset is accepted.
    fn dataset_secret(&self, id: &DatasetId, meter: &mut Meter) -> Secret {
        let label = Label::new(self.public.scheme, "dataset key").secret(&self.dataset_key);
        label.bytes(id).to_secret(meter)
    }

    pub(in crate::function) fn sink(&self, meter: &mut Meter) -> Sink<B, O> {
        Sink::new(self.public.clone(), meter)
    }

    #[cfg(test)]
    pub(in crate::function) fn opening(&self) -> &O {
        &self.public.opening
    }
}

impl<B: Backend, O: Opening<B>> Instance for Certified<B, O> {
    fn fingerprint(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let keys = [&self.public.certifier].into_iter().chain(&self.public.scales);
        keys.for_each(|key| key.fingerprint(&mut bytes));
        bytes
    }

    fn header(&self, _: usize, dataset: &DatasetId, meter: &mut Meter) -> Vec<u8> {
        let key = G2::<B>::from_secret(&self.dataset_secret(dataset, meter), meter);
        let message = certified::<B>(self.public.scheme, dataset, &key, meter);
        let mut header = points::encoded(&key, meter);
        message.times_secret(&self.certifier, meter).encode(&mut header, meter);
        header
    }

    fn sign(
        &self,
        _: usize,
        dataset: &DatasetId,
        first: usize,
        values: &[i64],
        meter: &mut Meter,
    ) -> Vec<Vec<u8>> {
        let z = self.dataset_secret(dataset, meter);
        meter.record(Op::SecretMul, 2 * values.len());
        let exponent = |(&value, i): (&i64, usize)| {
            z * self.slots[i] + Secret::from(scalar(value.into())) * self.slopes[i]
        };
        let signatures: Vec<G1<B>> = publish(values.iter().zip(first..).map(exponent), meter);
        signatures.iter().map(|signature| points::encoded(signature, meter)).collect()
    }

    fn prove(
        &self,
        _: &DatasetId,
        headers: &[&[u8]],
        readings: &[Reading],
        values: &[i128],
        meter: &mut Meter,
    ) -> Result<Vec<u8>, Rejected> {
        let encodings = Vec::from_iter(readings.iter().map(|reading| reading.signature));
        let signatures: Vec<G1<B>> = points::decode(&encodings, meter)?;
        let signature = points::sum(signatures.into_iter().map(|s| (s, Symbol::ONE)), meter);
        let values = Vec::from_iter(values.iter().copied().map(scalar));
        let opening = self.public.opening.prove(&values, meter);
        Ok(Proof::encode(headers[0], signature, &opening, meter))
    }

    fn prepare(&self, meter: &mut Meter) -> Box<dyn Prepared> {
        Box::new(self.sink(meter))
    }
}
