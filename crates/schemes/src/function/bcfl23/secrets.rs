//! The secrets behind an opening's key.

use morpho_coding::{Meter, Stream};
use morpho_curve::Secret;

use super::circuit::Circuit;
use crate::function::points::{inverses, random_secrets};

pub(super) struct Secrets {
    pub(super) a: Vec<Secret>,
    pub(super) b: Vec<Secret>,
    pub(super) c: Vec<Secret>,
    pub(super) over_a: Vec<Secret>,
    pub(super) over_b: Vec<Secret>,
    pub(super) ha: Secret,
    pub(super) hb: Secret,
    pub(super) hc: Secret,
}

impl Secrets {
    pub(super) fn new(
        circuit: &Circuit,
        stream: impl Fn(&str) -> Stream,
        meter: &mut Meter,
    ) -> Self {
        let [a, b] = ["a", "b"].map(|purpose| random_secrets(circuit.inputs(), stream(purpose)));
        let [ha, hb, hc] = ["ha", "hb", "hc"].map(|purpose| Secret::random(&mut stream(purpose)));
        let c = random_secrets(circuit.outputs(), stream("c"));
        Self { over_a: inverses(&a, meter), over_b: inverses(&b, meter), a, b, c, ha, hb, hc }
    }
}
