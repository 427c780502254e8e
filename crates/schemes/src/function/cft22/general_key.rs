//! The key for every function of one degree and number of outputs.

use std::collections::BTreeMap;

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, G1, G2};

use super::monomials::{self, Monomials};
use super::secrets::{Secrets, powers};
use crate::function::outputs::Function;
use crate::function::points::{inner, publish, sum};

pub(super) struct GeneralKey<B: Backend> {
    /// a^J * P, for J below N.
    pub(super) powers: Vec<G1<B>>,
    /// For each output, b_k * a^j * P for j below 2N, with the identity at 0 and at N.
    pub(super) shifted: Vec<Vec<G1<B>>>,
    /// For each output, b_k * a^(N - J) * Q for J below N.
    pub(super) duals: Vec<Vec<G2<B>>>,
}

/// For each output, F_kJ by J.
fn coefficients(function: &Function, meter: &mut Meter) -> Vec<BTreeMap<usize, Symbol>> {
    let monomials = Monomials::of(function);
    let expand = |output| {
        let mut coefficients = BTreeMap::new();
        monomials::visit(output, meter, |monomial, coefficient| {
            *coefficients.entry(monomials.position(monomial)).or_default() += coefficient;
        });
        coefficients
    };
    function.outputs().iter().map(expand).collect()
}

impl<B: Backend> GeneralKey<B> {
    pub(super) fn new(monomials: Monomials, secrets: &Secrets, meter: &mut Meter) -> Self {
        let n = monomials.positions() as usize;
        let all = powers(secrets.steps[0][1], 2 * n, meter);
        let (mut shifted, mut duals) = (Vec::new(), Vec::new());
        for &secret in &secrets.outputs {
            meter.record(Op::SecretMul, 3 * n);
            let exponents = all[1..n].iter().chain(&all[n + 1..]).map(|&power| secret * power);
            let mut row = publish(exponents, meter);
            [0, n].into_iter().for_each(|gap| row.insert(gap, G1::<B>::identity()));
            shifted.push(row);
            duals.push(publish(all[1..=n].iter().rev().map(|&power| secret * power), meter));
        }
        Self { powers: publish(all[..n].iter().copied(), meter), shifted, duals }
    }

    /// F.
    pub(super) fn function(&self, function: &Function, meter: &mut Meter) -> G2<B> {
        let outputs = coefficients(function, meter).into_iter().zip(&self.duals);
        sum(outputs.flat_map(|(row, duals)| row.into_iter().map(|(at, f)| (duals[at], f))), meter)
    }

    /// T_1 onwards, then pi.
    pub(super) fn open(&self, function: &Function, x: &[Symbol], meter: &mut Meter) -> Vec<G1<B>> {
        let (mut points, mut tensor) = (Vec::new(), x.to_vec());
        for _ in 1..function.degree() {
            tensor = x.iter().flat_map(|&x| tensor.iter().map(move |&entry| entry * x)).collect();
            meter.record(Op::FieldMul, tensor.len());
            points.push(inner(&self.powers, &tensor, meter));
        }
        // The scalars of each point are added first, so that the curve sees each point once.
        let (n, mut terms) = (tensor.len(), Vec::new());
        for (row, shifted) in coefficients(function, meter).into_iter().zip(&self.shifted) {
            meter.record(Op::FieldMul, row.len() * n);
            let mut scalars = vec![Symbol::ZERO; 2 * n];
            for (position, coefficient) in row {
                let aligned = scalars[n - position..].iter_mut().zip(&tensor);
                aligned.for_each(|(scalar, &entry)| *scalar += coefficient * entry);
            }
            terms.extend(shifted.iter().copied().zip(scalars));
        }
        points.push(sum(terms, meter));
        points
    }
}
