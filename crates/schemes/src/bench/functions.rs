//! Times a scheme for functions on one dataset of seeded bytes.

use std::collections::BTreeMap;
use std::hint::black_box;

use morpho_coding::{Meter, Op, Stream};
use morpho_curve::{Crypto, G1, G2, Prepared, Profile, Real, pairing};

use super::row::{Operation, Row, Workload};
use super::timing::{median, rounded, time};
use crate::Unsupported;
use crate::function::{Function, Handle, Keys, Reading, Sizes, Task};
use crate::rig::Failure;

/// Keys that took longer than this are made only once.
const SLOW_KEYS_US: f64 = 500_000.0;
/// A general key past this size is left out, as making it would take most of the benchmark.
const MAX_GENERAL_KEY_BYTES: u64 = 20_000_000;

/// The workload's function of so many readings of 8 bits. Weights have 8 bits too.
pub(super) fn task(workload: Workload, readings: usize) -> Result<Task, Unsupported> {
    let stream = &mut Stream::new(1, "bench weights", 0);
    let function = match workload {
        Workload::Variance => Function::variance(readings),
        _ => Function::weighted_sum(&Vec::from_iter(
            (0..readings).map(|_| 1 + i128::from(stream.below(255))),
        )),
    };
    Ok(Task::new(function?, 0..=255, 1))
}

struct Samples {
    times_us: Vec<f64>,
    meter: Meter,
    sizes: Sizes,
}

/// A task under one kind of key.
struct Variant {
    task: Task,
    sizes: Sizes,
    /// What making its keys, evaluating and preparing are called.
    operations: [Operation; 3],
    /// Kept if they were slow to make.
    keys: Option<Keys>,
}

/// One scheme in one workload.
pub(super) struct Trial {
    scheme: Handle,
    workload: Workload,
    values: Vec<i64>,
    variants: Vec<Variant>,
    samples: BTreeMap<Operation, Samples>,
    pairings_us: Vec<f64>,
}

impl Trial {
    pub(super) fn new(
        scheme: &Handle,
        workload: Workload,
        task: &Task,
    ) -> Result<Self, Unsupported> {
        let sizes = scheme.check(task)?;
        let operations = [Operation::KeyGen, Operation::Evaluate, Operation::Prepare];
        let mut variants = vec![Variant { task: task.clone(), sizes, operations, keys: None }];
        let mut task = task.clone();
        task.general_key = true;
        let stream = &mut Stream::new(1, "bench readings", 0);
        let values = (0..task.function.readings()).map(|_| stream.below(256) as i64).collect();
        // A scheme with one kind of key gives the same sizes again.
        let is_worth = |own: &Sizes| *own != sizes && own.evaluation_key <= MAX_GENERAL_KEY_BYTES;
        if let Some(sizes) = scheme.check(&task).ok().filter(is_worth) {
            let operations =
                [Operation::KeyGenGeneral, Operation::EvaluateGeneral, Operation::PrepareGeneral];
            variants.push(Variant { task, sizes, operations, keys: None });
        }
        let (samples, pairings_us) = (BTreeMap::new(), Vec::new());
        Ok(Self { scheme: scheme.clone(), workload, values, variants, samples, pairings_us })
    }

    fn sample<T>(
        &mut self,
        operation: Operation,
        sizes: Sizes,
        work: impl FnMut(&mut Meter) -> T,
    ) -> T {
        let (us, meter, result) = time(work);
        let new = || Samples { times_us: Vec::new(), meter, sizes };
        self.samples.entry(operation).or_insert_with(new).times_us.push(us);
        result
    }

    fn measure(&mut self, variant: &mut Variant) -> Result<(), Failure> {
        let Variant { task, sizes, operations: [key_gen, evaluate, prepare], keys: kept } = variant;
        let (scheme, values) = (self.scheme.clone(), self.values.clone());
        let keys = match kept {
            Some(keys) => keys.clone(),
            None => {
                let keys = self.sample(*key_gen, *sizes, |m| scheme.deal(task, Crypto::Real, m));
                let keys = keys.map_err(|why| why.to_string())?;
                let is_slow = self.samples[key_gen].times_us[0] > SLOW_KEYS_US;
                *kept = is_slow.then(|| keys.clone());
                keys
            }
        };
        // Signatures and proofs are the same under both keys, so they are timed under one.
        let is_timed = !task.general_key;
        let sign = |meter: &mut Meter| {
            let mut signer = keys.signer(0, 0, meter)?;
            signer.sign(0, &values, meter).map(|signatures| (signer, signatures))
        };
        let signed = match is_timed {
            true => self.sample(Operation::Sign, *sizes, sign),
            false => sign(&mut Meter::new()),
        };
        let (signer, signatures) = signed.map_err(|why| why.to_string())?;
        let signed = values.iter().zip(&signatures).enumerate();
        let readings: Vec<_> = signed
            .map(|(index, (&value, signature))| Reading { index, value, signature })
            .collect();
        let result =
            self.sample(*evaluate, *sizes, |m| keys.evaluate(0, &[signer.header()], &readings, m));
        let result = result.map_err(|why| why.to_string())?;

        // The whole of one pairing, with nothing prepared, timed between the two that it scales.
        let (p, q) = (G1::<Real>::generator(), G2::<Real>::generator());
        self.pairings_us
            .push(time(|m| pairing(&[(p, &Prepared::<Real>::new(black_box(&q), m))], m)).0);

        let (sink, mut stream) =
            (self.sample(*prepare, *sizes, |m| keys.prepare(m)), Stream::new(1, "bench", 0));
        let mut verify =
            |m: &mut Meter| sink.verify(0, &result.outputs, &result.proof, &mut stream, m);
        let verdict = match is_timed {
            true => self.sample(Operation::Verify, *sizes, verify),
            false => verify(&mut Meter::new()),
        };
        verdict.map_err(|why| format!("its own result was rejected, as {why}"))
    }
}

impl super::trial::Trial for Trial {
    fn about(&self) -> (&'static str, Workload) {
        (self.scheme.info().name, self.workload)
    }

    fn round(&mut self) -> Result<(), Failure> {
        let mut variants = std::mem::take(&mut self.variants);
        let outcome = variants.iter_mut().try_for_each(|variant| self.measure(variant));
        self.variants = variants;
        outcome
    }

    fn rows(&self, profile: &Profile) -> Vec<Row> {
        let info = self.scheme.info();
        let row = |(&operation, Samples { times_us, meter, sizes }): (&Operation, &Samples)| Row {
            generation_size: self.values.len(),
            metered_us: rounded(profile.total(meter) as f64 / 1e6),
            pairings: meter.count(Op::MillerLoop) as f64,
            signature_bytes: sizes.signature,
            known_forgery: info.known_forgery.map(String::from),
            caveat: info.caveat.map(String::from),
            readings: Some(self.values.len()),
            proof_bytes: Some(sizes.proof),
            key_bytes: Some(sizes.evaluation_key + sizes.verification_key),
            pairing_us: Some(median(&self.pairings_us)),
            ..Row::timed(self.about(), operation, times_us)
        };
        self.samples.iter().map(row).collect()
    }
}
