//! Times both schemes of Aranha and Pagnin's Table 2 on several curves, all with arkworks.

use std::collections::BTreeMap;

use morpho_arkworks::{Curve, Scheme, Shape, Sizes, Step};
use morpho_coding::Stream;

use super::row::{Operation, Row, Workload};
use super::timing::time_once;
use crate::rig::Failure;

const SHAPE: Shape = Shape { signers: 10, messages: 16 };

/// One scheme on one curve.
pub(super) struct Trial {
    scheme: Scheme,
    curve: Curve,
    stream: Stream,
    samples: BTreeMap<Operation, Vec<f64>>,
    sizes: Option<Sizes>,
}

impl Trial {
    pub(super) fn new(scheme: Scheme, curve: Curve) -> Self {
        let stream = Stream::new(1, "bench curves", 0);
        Self { scheme, curve, stream, samples: BTreeMap::new(), sizes: None }
    }
}

impl super::trial::Trial for Trial {
    fn about(&self) -> (&'static str, Workload) {
        (self.scheme.name(), Workload::AranhaPagnin)
    }

    fn round(&mut self) -> Result<(), Failure> {
        let stopwatch = &mut |step, count: usize, work: &mut dyn FnMut()| {
            let operation = match step {
                Step::KeyGen => Operation::KeyGen,
                Step::Sign => Operation::Sign,
                Step::Evaluate => Operation::Evaluate,
                Step::Verify => Operation::Verify,
                Step::Hash => Operation::Hash,
            };
            self.samples.entry(operation).or_default().push(time_once(work).0 / count as f64);
        };
        self.sizes = Some(self.scheme.run(self.curve, SHAPE, &mut self.stream, stopwatch)?);
        Ok(())
    }

    fn rows(&self, _: &morpho_curve::Profile) -> Vec<Row> {
        let row = |(&operation, times_us): (&Operation, &Vec<f64>)| Row {
            generation_size: SHAPE.signers * SHAPE.messages,
            signers: SHAPE.signers,
            signature_bytes: self.sizes.map_or(0, |sizes| sizes.one),
            proof_bytes: self.sizes.map(|sizes| sizes.combined),
            curve: Some(self.curve.name().into()),
            ..Row::timed(self.about(), operation, times_us)
        };
        self.samples.iter().map(row).collect()
    }
}
