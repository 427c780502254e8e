//! The checks of a scheme for functions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use morpho_coding::{Meter, Stream};
use morpho_curve::Crypto;

use super::case::ensure;
use crate::Unsupported;
use crate::function::{
    Evaluation, Function, Handle, Keys, Polynomial, Reading, Rejected, Task, Verifier,
};
use crate::rig::Failure;

/// Two datasets. They lie well inside the range, so that a lie is not caught by its size alone.
const VALUES: [[i64; 3]; 2] = [[7, -3, 12], [-5, 9, 2]];

type Case = (&'static str, fn(&mut Rig) -> Result<(), Failure>);

const CASES: [Case; 11] = [
    ("the exact result is accepted, in each dataset", honest),
    ("readings may come in any order, and be signed singly", any_order),
    ("a wrong output is rejected", wrong_output),
    ("another function's result is rejected", wrong_function),
    ("another dataset's proof is rejected, whole or mixed in", other_dataset),
    ("an altered reading is caught", altered),
    ("swapped readings are caught", swapped),
    ("an omitted or doubled reading is caught", omitted_or_doubled),
    ("all readings doubled, or none at all, are caught", all_or_none),
    ("a damaged proof is rejected", damaged_proof),
    ("malformed signatures and headers give no accepted result", damaged_input),
];

/// Each check's name, and how it failed.
pub(super) fn outcomes(scheme: &Handle) -> Vec<(&'static str, Option<Failure>)> {
    let rigs = guarded(|| Ok([Rig::new(scheme, Crypto::Real)?, Rig::new(scheme, Crypto::Model)?]));
    let mut outcomes =
        vec![("keys and signatures have the stated sizes", rigs.as_ref().err().cloned())];
    let Ok(mut rigs) = rigs else { return outcomes };
    for (name, case) in CASES {
        let run = |rig: &mut Rig| {
            guarded(|| case(rig)).err().map(|failure| format!("{failure} (under {})", rig.crypto))
        };
        let [real, model] = rigs.each_mut().map(run);
        outcomes.push((name, real.or(model)));
    }
    let [real, model] = &rigs;
    let agreement = ensure(real.verdicts == model.verdicts, "verdicts differ")
        .and(ensure(real.meter == model.meter, "operation counts differ"));
    outcomes.push(("real and model agree in verdicts and operation counts", agreement.err()));
    outcomes
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("the scheme panicked".into()))
}

/// With x, y and z the readings: `first` * x - 3y + 5z + 4, and then either y + 2z or z(x + 2y).
fn function(first: i128, is_quadratic: bool) -> Result<Function, Unsupported> {
    let linear = Polynomial::weighted([first, -3, 5]).plus(&Polynomial::constant(4))?;
    let second = match is_quadratic {
        true => Polynomial::weighted([1, 2]).times(&Polynomial::reading(2))?,
        false => Polynomial::weighted([0, 1, 2]),
    };
    Function::new(3, vec![linear, second])
}

fn refusal(error: Unsupported) -> Failure {
    error.to_string()
}

/// A reading that a check may alter.
#[derive(Clone)]
struct Signed {
    index: usize,
    value: i64,
    signature: Vec<u8>,
}

#[derive(Clone, Default)]
struct Dataset {
    headers: Vec<Vec<u8>>,
    readings: Vec<Signed>,
}

struct Rig {
    scheme: Handle,
    crypto: Crypto,
    keys: Keys,
    sink: Verifier,
    datasets: [Dataset; 2],
    stream: Stream,
    meter: Meter,
    verdicts: Vec<Result<(), Rejected>>,
}

impl Rig {
    fn new(scheme: &Handle, crypto: Crypto) -> Result<Self, Failure> {
        let mut task = Task::new(function(2, true).map_err(refusal)?, -100..=100, 1);
        if scheme.info().multi_source {
            task.gateways = vec![2, 1];
        }
        if scheme.check(&task).is_err() {
            task.function = function(2, false).map_err(refusal)?;
        }
        let mut meter = Meter::new();
        let keys = scheme.deal(&task, crypto, &mut meter).map_err(refusal)?;
        let mut datasets = [Dataset::default(), Dataset::default()];
        for ((number, dataset), values) in (0..).zip(&mut datasets).zip(VALUES) {
            for (gateway, share) in task.shares().enumerate() {
                let mut signer = keys.signer(gateway, number, &mut meter).map_err(refusal)?;
                let signatures = signer.sign(share.start, &values[share.clone()], &mut meter);
                let signatures = signatures.map_err(refusal)?;
                let fits = |signature: &Vec<u8>| signature.len() == keys.sizes().signature;
                ensure(signatures.len() == share.len(), "there is not one signature for each")?;
                ensure(signatures.iter().all(fits), "a signature has another size")?;
                ensure(signer.header().len() == keys.sizes().header, "a header has another size")?;
                dataset.headers.push(signer.header().to_vec());
                let signed = |(index, signature)| Signed { index, value: values[index], signature };
                dataset.readings.extend(share.zip(signatures).map(signed));
            }
        }
        let (sink, stream) = (keys.prepare(&mut meter), Stream::new(1, "conformance", 0));
        let (scheme, verdicts) = (scheme.clone(), Vec::new());
        Ok(Self { scheme, crypto, keys, sink, datasets, stream, meter, verdicts })
    }

    fn evaluate(&mut self, number: u64, dataset: &Dataset) -> Result<Evaluation, Rejected> {
        let headers = Vec::from_iter(dataset.headers.iter().map(Vec::as_slice));
        let readings = dataset.readings.iter().map(|Signed { index, value, signature }| Reading {
            index: *index,
            value: *value,
            signature,
        });
        self.keys.evaluate(number, &headers, &Vec::from_iter(readings), &mut self.meter)
    }

    fn result(&mut self, number: usize) -> Result<Evaluation, Failure> {
        let dataset = self.datasets[number].clone();
        self.evaluate(number as u64, &dataset).map_err(|why| format!("honest readings: {why}"))
    }

    fn accepts(&mut self, number: u64, outputs: &[i128], proof: &[u8]) -> bool {
        let verdict = self.sink.verify(number, outputs, proof, &mut self.stream, &mut self.meter);
        self.verdicts.push(verdict);
        verdict.is_ok()
    }

    fn rejects(&mut self, outputs: &[i128], proof: &[u8]) -> Result<(), Failure> {
        ensure(!self.accepts(0, outputs, proof), "it was accepted")
    }

    /// Evaluates the first dataset after a change, which the node or the sink must notice.
    fn catches(&mut self, change: impl FnOnce(&mut Dataset)) -> Result<(), Failure> {
        let mut dataset = self.datasets[0].clone();
        change(&mut dataset);
        match self.evaluate(0, &dataset) {
            Ok(result) => self.rejects(&result.outputs, &result.proof),
            Err(why) => {
                self.verdicts.push(Err(why));
                Ok(())
            }
        }
    }
}

fn honest(rig: &mut Rig) -> Result<(), Failure> {
    for (number, values) in VALUES.into_iter().enumerate() {
        let [x, y, z] = values.map(i128::from);
        let second =
            if rig.keys.task().function.degree() == 2 { z * (x + 2 * y) } else { y + 2 * z };
        let result = rig.result(number)?;
        ensure(result.outputs == [2 * x - 3 * y + 5 * z + 4, second], "the outputs are wrong")?;
        ensure(result.proof.len() == rig.keys.sizes().proof, "the proof has another size")?;
        ensure(rig.accepts(number as u64, &result.outputs, &result.proof), "it was rejected")?;
    }
    Ok(())
}

fn any_order(rig: &mut Rig) -> Result<(), Failure> {
    let mut dataset = rig.datasets[0].clone();
    let mut signer = rig.keys.signer(0, 0, &mut rig.meter).map_err(refusal)?;
    let signatures = signer.sign(1, &VALUES[0][1..2], &mut rig.meter).map_err(refusal)?;
    dataset.readings[1].signature = signatures.concat();
    dataset.readings.reverse();
    let result = rig.evaluate(0, &dataset).map_err(|why| why.to_string())?;
    ensure(rig.accepts(0, &result.outputs, &result.proof), "it was rejected")
}

fn wrong_output(rig: &mut Rig) -> Result<(), Failure> {
    let Evaluation { outputs, proof } = rig.result(0)?;
    let (a, b) = (outputs[0], outputs[1]);
    let lies: [&[i128]; 7] =
        [&[a + 1, b], &[a, b - 1], &[a + 1, b - 1], &[b, a], &[a + (1 << 64), b], &[a], &[a, b, 0]];
    lies.into_iter().try_for_each(|lie| rig.rejects(lie, &proof))
}

fn wrong_function(rig: &mut Rig) -> Result<(), Failure> {
    let mut task = rig.keys.task().clone();
    task.function = function(3, task.function.degree() == 2).map_err(refusal)?;
    // The seed is the same, so these keys fit the same signatures.
    let other = rig.scheme.deal(&task, rig.crypto, &mut rig.meter).map_err(refusal)?;
    let own = std::mem::replace(&mut rig.keys, other);
    let result = rig.result(0);
    rig.keys = own;
    result.and_then(|result| rig.rejects(&result.outputs, &result.proof))
}

fn other_dataset(rig: &mut Rig) -> Result<(), Failure> {
    let (own, other) = (rig.result(0)?, rig.result(1)?);
    rig.rejects(&other.outputs, &other.proof)?;
    rig.rejects(&own.outputs, &other.proof)?;
    // The first cut is after any header, and the second between two outputs' proofs.
    for cut in [rig.keys.sizes().header, own.proof.len() / 2] {
        let spliced = [&own.proof[..cut], &other.proof[cut..]].concat();
        rig.rejects(&other.outputs, &spliced)?;
    }
    let foreign = rig.datasets[1].clone();
    rig.catches(|dataset| dataset.readings[1] = foreign.readings[1].clone())?;
    rig.catches(|dataset| dataset.readings = foreign.readings)
}

fn altered(rig: &mut Rig) -> Result<(), Failure> {
    (0..3).try_for_each(|at| rig.catches(|dataset| dataset.readings[at].value += 1))
}

fn swapped(rig: &mut Rig) -> Result<(), Failure> {
    [(0, 1), (1, 2)].into_iter().try_for_each(|(a, b)| {
        rig.catches(|dataset| (dataset.readings[a].index, dataset.readings[b].index) = (b, a))
    })
}

fn omitted_or_doubled(rig: &mut Rig) -> Result<(), Failure> {
    (0..3).try_for_each(|at| {
        rig.catches(|dataset| drop(dataset.readings.remove(at)))?;
        rig.catches(|dataset| dataset.readings.extend_from_within(at..=at))
    })
}

fn all_or_none(rig: &mut Rig) -> Result<(), Failure> {
    rig.catches(|dataset| dataset.readings.extend_from_within(..))?;
    rig.catches(|dataset| dataset.readings.clear())
}

fn damaged_proof(rig: &mut Rig) -> Result<(), Failure> {
    let Evaluation { outputs, proof } = rig.result(0)?;
    let length = proof.len();
    for at in (0..length).step_by(length / 12 + 1).chain(length.checked_sub(1)) {
        let mut damaged = proof.clone();
        damaged[at] ^= 1;
        rig.rejects(&outputs, &damaged)?;
    }
    let mut noise = vec![0; length];
    rig.stream.fill(&mut noise);
    let (short, long) = (proof[..length.saturating_sub(1)].to_vec(), [&proof[..], &[0]].concat());
    let others = [Vec::new(), short, long, noise, vec![0; length], vec![0xff; length]];
    others.iter().try_for_each(|proof| rig.rejects(&outputs, proof))
}

fn damaged_input(rig: &mut Rig) -> Result<(), Failure> {
    for byte in [0x00, 0x7f, 0xff] {
        rig.catches(|dataset| dataset.readings[2].signature.fill(byte))?;
    }
    rig.catches(|dataset| dataset.readings[0].signature.truncate(1))?;
    rig.catches(|dataset| dataset.readings[0].index = usize::MAX)?;
    rig.catches(|dataset| dataset.readings.iter_mut().for_each(|signed| signed.value = i64::MIN))?;
    rig.catches(|dataset| dataset.headers[0].push(0))?;
    rig.catches(|dataset| dataset.headers.clear())?;
    if rig.keys.sizes().header > 0 {
        rig.catches(|dataset| dataset.headers[0].fill(0xff))?;
    }
    Ok(())
}
