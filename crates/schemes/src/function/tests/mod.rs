//! What holds of every scheme for functions, and helpers for each scheme's own tests.

mod exact;
mod forged;
mod refusals;

use morpho_coding::{Meter, Stream};
use morpho_curve::Crypto;

pub(super) use forged::Forger;

use super::*;
use crate::{Registry, conformance};

pub(super) fn scheme(name: &str) -> Handle {
    Registry::builtin().function_scheme(name).unwrap()
}

/// The product of some readings.
pub(super) fn product(indices: &[usize]) -> Polynomial {
    let times = |product: Polynomial, &i| product.times(&Polynomial::reading(i)).unwrap();
    indices.iter().fold(Polynomial::constant(1), times)
}

pub(super) fn task(readings: usize, output: Polynomial) -> Task {
    Task::new(Function::new(readings, vec![output]).unwrap(), -100..=100, 1)
}

pub(super) fn readings<'a>(values: &[i64], signatures: &'a [Vec<u8>]) -> Vec<Reading<'a>> {
    let signed = values.iter().zip(signatures).enumerate();
    signed.map(|(index, (&value, signature))| Reading { index, value, signature }).collect()
}

/// Signs, evaluates and verifies dataset 0, and gives what was accepted.
fn accepted(name: &str, task: &Task, values: &[i64], crypto: Crypto) -> (Evaluation, Meter) {
    let mut meter = Meter::new();
    let keys = scheme(name).deal(task, crypto, &mut meter).unwrap();
    let (mut headers, mut signatures) = (Vec::new(), Vec::new());
    for (gateway, share) in task.shares().enumerate() {
        let mut signer = keys.signer(gateway, 0, &mut meter).unwrap();
        signatures.extend(signer.sign(share.start, &values[share], &mut meter).unwrap());
        headers.push(signer.header().to_vec());
    }
    let headers = Vec::from_iter(headers.iter().map(Vec::as_slice));
    let result = keys.evaluate(0, &headers, &readings(values, &signatures), &mut meter).unwrap();
    let (sink, stream) = (keys.prepare(&mut meter), &mut Stream::new(1, "weights", 0));
    let verdict = sink.verify(0, &result.outputs, &result.proof, stream, &mut meter);
    assert_eq!(verdict, Ok(()), "{name}: {task:?}");
    (result, meter)
}

#[test]
fn every_scheme_passes_the_conformance_suite() {
    for scheme in Registry::builtin().function_schemes() {
        let checks = conformance::check_function(scheme);
        assert_eq!(checks.len(), 13, "{checks:?}");
        for check in checks {
            assert_eq!(check.failure, None, "{scheme:?}: {}", check.name);
        }
    }
}

/// `ara19`, but for a sink that believes anything.
struct Credulous;

struct Wrapped(Box<dyn Instance>);

impl Scheme for Credulous {
    fn info(&self) -> crate::Info {
        crate::Info::new("credulous", crate::Family::Function)
    }

    fn sizes(&self, task: &Task) -> Result<Sizes, crate::Unsupported> {
        ara19::Ara19.sizes(task)
    }

    fn deal<B: morpho_curve::Backend>(&self, task: &Task, meter: &mut Meter) -> Box<dyn Instance> {
        Box::new(Wrapped(ara19::Ara19.deal::<B>(task, meter)))
    }
}

impl Instance for Wrapped {
    fn fingerprint(&self) -> Vec<u8> {
        self.0.fingerprint()
    }

    fn sign(&self, k: usize, id: &DatasetId, i: usize, x: &[i64], m: &mut Meter) -> Vec<Vec<u8>> {
        self.0.sign(k, id, i, x, m)
    }

    fn prove(
        &self,
        id: &DatasetId,
        headers: &[&[u8]],
        readings: &[Reading],
        values: &[i128],
        meter: &mut Meter,
    ) -> Result<Vec<u8>, Rejected> {
        self.0.prove(id, headers, readings, values, meter)
    }

    fn prepare(&self, _: &mut Meter) -> Box<dyn Prepared> {
        Box::new(Credulous)
    }
}

impl Prepared for Credulous {
    fn verify(
        &self,
        _: &DatasetId,
        _: &[i128],
        _: &[u8],
        _: &mut Stream,
        _: &mut Meter,
    ) -> Result<(), Rejected> {
        Ok(())
    }
}

#[test]
fn the_suite_fails_a_registered_scheme_that_checks_nothing() {
    let mut registry = Registry::builtin();
    registry.register_function(Credulous).unwrap();
    assert!(registry.register_function(Credulous).is_err());
    let checks = conformance::check_function(&registry.function_scheme("credulous").unwrap());
    let failed = Vec::from_iter(checks.iter().map(|check| check.failure.is_some()));
    assert_eq!(failed[..3], [false; 3]);
    assert_eq!(failed[3..11], [true; 8]);
}

#[test]
fn reconstructions_say_so_and_serve_no_transfer() {
    let registry = Registry::builtin();
    for name in ["cft22", "bcfl23", "gvw15"] {
        assert!(scheme(name).info().label().starts_with(&format!("{name} (reconstruction")));
        assert!(registry.get(name).is_none());
        assert!(registry.not_for_transfers(name).unwrap().remedy.contains("[aggregate]"));
    }
    assert!(scheme("gvw15").info().label().contains("toy, breakable parameters"));
    assert_eq!(["ara19", "bls"].map(|name| registry.not_for_transfers(name)), [None, None]);
}
