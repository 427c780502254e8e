//! The secrets behind an opening's key.

use morpho_coding::{Meter, Op, Stream, Symbol};
use morpho_curve::Secret;

use super::monomials::Monomials;
use crate::function::outputs::Function;
use crate::function::points::random_secrets;

pub(super) struct Secrets {
    /// `steps[l][i]` is a^(i * w^l), for i from 0 to n.
    pub(super) steps: Vec<Vec<Secret>>,
    /// a^N.
    pub(super) top: Secret,
    /// b_k.
    pub(super) outputs: Vec<Secret>,
}

/// 1, the base, its square, and so on.
pub(super) fn powers(base: Secret, count: usize, meter: &mut Meter) -> Vec<Secret> {
    meter.record(Op::SecretMul, count);
    let one = Secret::from(Symbol::ONE);
    std::iter::successors(Some(one), |&power| Some(power * base)).take(count).collect()
}

impl Secrets {
    pub(super) fn new(function: &Function, mut stream: Stream, meter: &mut Meter) -> Self {
        let Monomials { readings, degree } = Monomials::of(function);
        let (mut top, mut steps) = (Secret::random(&mut stream), Vec::new());
        for _ in 0..degree {
            let row = powers(top, readings + 1, meter);
            top = top * row[readings];
            steps.push(row);
        }
        Self { steps, top, outputs: random_secrets(function.outputs().len(), stream) }
    }
}
