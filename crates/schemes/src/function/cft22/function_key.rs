//! The key for one function: T and pi are linear in the monomials, so each monomial gets a point.
//!
//! Every point is a sum of points of the general key, so this key reveals no more than that one.

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, G1, G2, Secret};

use super::monomials::{self, Monomial, Monomials};
use super::secrets::Secrets;
use crate::function::outputs::Function;
use crate::function::points::{inner, inverses, publish};

pub(super) struct FunctionKey<B: Backend> {
    /// Each monomial's share of T_1, then of T_2.
    pub(super) tensors: Vec<Vec<G1<B>>>,
    /// Each monomial's share of pi.
    pub(super) openings: Vec<G1<B>>,
    /// F.
    pub(super) function: G2<B>,
}

/// The product of each factor's entry in its own row.
fn at(steps: &[Vec<Secret>], monomial: Monomial) -> Secret {
    (1..steps.len()).fold(steps[0][monomial[0]], |product, l| product * steps[l][monomial[l]])
}

/// For each monomial, the sum of a^K over its positions K.
fn spread(secrets: &Secrets, monomials: Monomials, meter: &mut Meter) -> Vec<Secret> {
    meter.record(Op::SecretMul, monomials.positions() as usize * (monomials.degree - 1));
    let steps = &secrets.steps[..monomials.degree];
    let add = |sum: Secret, order| sum + at(steps, order);
    let sum = |monomial| monomials.orders(monomial).into_iter().fold(Symbol::ZERO.into(), add);
    monomials.iter().map(sum).collect()
}

impl<B: Backend> FunctionKey<B> {
    pub(super) fn new(function: &Function, secrets: &Secrets, meter: &mut Meter) -> Self {
        let (monomials, zero) = (Monomials::of(function), Secret::from(Symbol::ZERO));
        // For each monomial, the sum over k of F_kJ * b_k * a^N.
        let mut weights = vec![zero; monomials.count() as usize];
        for (output, &secret) in function.outputs().iter().zip(&secrets.outputs) {
            let secret = secret * secrets.top;
            monomials::visit(output, meter, |monomial, coefficient| {
                let weight = &mut weights[monomials.rank(monomial)];
                *weight = *weight + secret * coefficient.into();
            });
        }
        let back = Vec::from_iter(secrets.steps.iter().map(|row| inverses(row, meter)));
        let add = |sum, (monomial, &weight)| sum + at(&back, monomial) * weight;
        let f = monomials.iter().zip(&weights).fold(zero, add);
        meter.record(Op::SecretMul, weights.len() * (monomials.degree + 1));

        let (mut tensors, mut spreads) =
            (Vec::new(), spread(secrets, monomials.with_degree(1), meter));
        for degree in 2..=monomials.degree {
            spreads = spread(secrets, monomials.with_degree(degree), meter);
            tensors.push(publish(spreads.iter().copied(), meter));
        }
        let openings = spreads.into_iter().zip(weights).map(|(spread, weight)| f * spread - weight);
        Self {
            tensors,
            openings: publish(openings, meter),
            function: G2::<B>::from_secret(&f, meter),
        }
    }

    /// T_1 onwards, then pi.
    pub(super) fn open(&self, monomials: Monomials, x: &[Symbol], meter: &mut Meter) -> Vec<G1<B>> {
        let (mut points, mut values) = (Vec::new(), x.to_vec());
        for (tensor, degree) in self.tensors.iter().zip(2..) {
            values = monomials.with_degree(degree).values(x, meter);
            points.push(inner(tensor, &values, meter));
        }
        points.push(inner(&self.openings, &values, meter));
        points
    }
}
