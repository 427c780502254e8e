//! `ara19`: linear functions of several gateways' readings, after Aranha and Pagnin (2019).
//! Secure under co-CDH in the random oracle model.
//!
//! ```text
//! Sign      gamma_i = sk_k * (H(dataset, i) + x_i * g), by the gateway k that owns reading i
//! Evaluate  gamma = sum_i f_i * gamma_i;  mu_k = sum of f_i * x_i over gateway k's readings
//! Verify    e(gamma, Q) = sum_k e(sum_i f_i * H(dataset, i) + mu_k * g, pk_k)
//! ```
//!
//! A proof has gamma and every mu_k but the last, which is what the output leaves over. The paper
//! has no datasets, so the dataset's id goes in the label, and a sink hashes every label anew. It
//! assumes honestly made keys, as all are here: they come from the task's seed.

use std::sync::Arc;

use morpho_coding::{Meter, Op, Stream, Symbol};
use morpho_curve::{Backend, G1, G2, Hashed, Label, Secret, pairing};

use super::points::{self, G1_BYTES, G2_BYTES, PIECE, scalar};
use super::scheme::{DatasetId, Instance, Prepared, Reading, Rejected, Scheme, Sizes};
use super::task::Task;
use crate::{Family, Info, Unsupported};

const NAME: &str = "ara19";
/// A sink keeps 20 kB for each gateway's key.
const MAX_GATEWAYS: usize = 10_000;

pub(super) struct Ara19;

impl Scheme for Ara19 {
    fn info(&self) -> Info {
        Info {
            summary: "linear functions of the readings of several gateways, each with its own key",
            citation: "Aranha and Pagnin 2019",
            assumption: "co-CDH",
            security_model: "random oracle",
            multi_source: true,
            ..Info::new(NAME, Family::Function)
        }
    }

    fn sizes(&self, task: &Task) -> Result<Sizes, Unsupported> {
        task.check_degree(NAME, 1)?;
        let gateways = task.gateways.len();
        if gateways > MAX_GATEWAYS {
            let reason = format!("there are {gateways} gateways");
            return Err(Unsupported::new(reason, format!("use at most {MAX_GATEWAYS}")));
        }
        Ok(Sizes {
            signature: G1_BYTES,
            proof: task.function.outputs().len() * bytes_per_output(gateways),
            verification_key: (gateways * G2_BYTES) as u64,
            ..Sizes::default()
        })
    }

    fn deal<B: Backend>(&self, task: &Task, meter: &mut Meter) -> Box<dyn Instance> {
        let secret = |gateway| Secret::random(&mut task.key_stream(NAME, "signing", gateway));
        let secrets: Vec<Secret> = (0..task.gateways.len()).map(secret).collect();
        let outputs = task.function.outputs().iter().map(|output| {
            let mut linear = Linear { constant: 0, weights: vec![0; task.function.readings()] };
            for (coefficient, factors) in output.terms() {
                let Some(form) = factors.first() else {
                    linear.constant = coefficient;
                    continue;
                };
                // One of the two is 1, so the product fits.
                form.weights().iter().for_each(|&(i, w)| linear.weights[i] = w * coefficient);
            }
            linear
        });
        let public = Arc::new(Public::<B> {
            task: task.clone(),
            base: G1::<B>::hash(&Label::new(NAME, "reading base"), meter),
            keys: G2::<B>::from_secrets(&secrets, meter),
            outputs: outputs.collect(),
        });
        Box::new(Dealt { secrets, public })
    }
}

fn bytes_per_output(gateways: usize) -> usize {
    G1_BYTES + gateways.saturating_sub(1) * Symbol::WIRE_BYTES
}

fn hashes<B: Backend>(dataset: &DatasetId, indices: &[usize], meter: &mut Meter) -> Vec<Hashed<B>> {
    let label = |&index: &usize| Label::new(NAME, "reading").bytes(dataset).number(index as u64);
    let hash = |piece: &[usize]| Hashed::all(&Vec::from_iter(piece.iter().map(label)), meter);
    indices.chunks(PIECE).flat_map(hash).collect()
}

struct Linear {
    constant: i128,
    weights: Vec<i128>,
}

struct Public<B: Backend> {
    task: Task,
    base: G1<B>,
    keys: Vec<G2<B>>,
    outputs: Vec<Linear>,
}

struct Dealt<B: Backend> {
    secrets: Vec<Secret>,
    public: Arc<Public<B>>,
}

impl<B: Backend> Instance for Dealt<B> {
    fn fingerprint(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.public.keys.iter().for_each(|key| key.fingerprint(&mut bytes));
        bytes
    }

    fn sign(
        &self,
        gateway: usize,
        dataset: &DatasetId,
        first: usize,
        values: &[i64],
        meter: &mut Meter,
    ) -> Vec<Vec<u8>> {
        let labels = hashes::<B>(dataset, &Vec::from_iter(first..first + values.len()), meter);
        let message = |(label, &value): (Hashed<B>, &i64)| {
            ([(label, Symbol::ONE)], points::sum([(self.public.base, scalar(value.into()))], meter))
        };
        let messages: Vec<_> = labels.into_iter().zip(values).map(message).collect();
        let messages = Hashed::sums(messages, meter);
        let signatures = G1::<B>::all_times_secret(&messages, &self.secrets[gateway], meter);
        signatures.iter().map(|signature| points::encoded(signature, meter)).collect()
    }

    fn prove(
        &self,
        _: &DatasetId,
        _: &[&[u8]],
        readings: &[Reading],
        values: &[i128],
        meter: &mut Meter,
    ) -> Result<Vec<u8>, Rejected> {
        let Public { task, outputs, .. } = &*self.public;
        let encodings = Vec::from_iter(readings.iter().map(|reading| reading.signature));
        let signatures: Vec<G1<B>> = points::decode(&encodings, meter)?;
        let mut proof = Vec::new();
        for Linear { weights, .. } in outputs {
            let factors = readings.iter().map(|reading| scalar(weights[reading.index]));
            points::sum(signatures.iter().copied().zip(factors), meter).encode(&mut proof, meter);
            for share in task.shares().take(task.gateways.len() - 1) {
                meter.record(Op::FieldMul, share.len());
                let add = |sum, i: usize| sum + scalar(weights[i]) * scalar(values[i]);
                proof.extend(share.fold(Symbol::ZERO, add).to_bytes());
            }
        }
        Ok(proof)
    }

    fn prepare(&self, meter: &mut Meter) -> Box<dyn Prepared> {
        let keys = self.public.keys.iter().map(|key| morpho_curve::Prepared::new(key, meter));
        let generator = morpho_curve::Prepared::generator();
        Box::new(Sink { keys: keys.collect(), generator, public: self.public.clone() })
    }
}

struct Sink<B: Backend> {
    public: Arc<Public<B>>,
    generator: morpho_curve::Prepared<B>,
    keys: Vec<morpho_curve::Prepared<B>>,
}

impl<B: Backend> Sink<B> {
    /// Checks one output against its part of the proof.
    fn verify_one(
        &self,
        dataset: &DatasetId,
        (linear, output): (&Linear, i128),
        proof: &[u8],
        meter: &mut Meter,
    ) -> Result<(), Rejected> {
        let (signature, parts) = proof.split_at(G1_BYTES);
        let signature = G1::<B>::decode(signature, meter).map_err(|_| Rejected::Malformed)?;
        let parts: Option<Vec<_>> = parts.as_chunks().0.iter().map(Symbol::from_bytes).collect();
        let mut parts = parts.ok_or(Rejected::Malformed)?;
        let total = scalar(output) - scalar(linear.constant);
        parts.push(parts.iter().fold(total, |rest, part| rest - *part));

        let mut terms = vec![(-signature, &self.generator)];
        for ((share, part), key) in self.public.task.shares().zip(parts).zip(&self.keys) {
            let mut message = points::sum([(self.public.base, part)], meter);
            // Hashes cannot be negated before they are summed, so each sign has its own sum.
            for sign in [1, -1] {
                let used = share.clone().filter(|&i| linear.weights[i].signum() == sign);
                let used: Vec<usize> = used.collect();
                let weights = used.iter().map(|&i| linear.weights[i].unsigned_abs().into());
                let labels = hashes::<B>(dataset, &used, meter);
                let sum = Hashed::msm(labels.into_iter().zip(weights), meter);
                message = message.plus(&if sign < 0 { -sum } else { sum }, meter);
            }
            terms.push((message, key));
        }
        pairing(&terms, meter).is_identity().then_some(()).ok_or(Rejected::Invalid)
    }
}

impl<B: Backend> Prepared for Sink<B> {
    fn verify(
        &self,
        dataset: &DatasetId,
        outputs: &[i128],
        proof: &[u8],
        _: &mut Stream,
        meter: &mut Meter,
    ) -> Result<(), Rejected> {
        let claims = self.public.outputs.iter().zip(outputs.iter().copied());
        let mut parts = claims.zip(proof.chunks(bytes_per_output(self.keys.len())));
        parts.try_for_each(|(claim, proof)| self.verify_one(dataset, claim, proof, meter))
    }
}
