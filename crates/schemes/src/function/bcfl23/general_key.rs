//! The key for every circuit with at most n wires in a layer and m gates in a level.

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, G1, G2, Secret};

use super::circuit::{Circuit, Level};
use super::secrets::Secrets;
use crate::function::points::{inner, publish, sum};

/// How many distinct quotients n secrets have.
fn quotients(n: usize) -> usize {
    n * (n - 1) + 1
}

/// The place of secret u over secret i. Place 0 is the quotient 1.
fn quotient(n: usize, u: usize, i: usize) -> usize {
    if u == i { 0 } else { 1 + i * (n - 1) + u - usize::from(u > i) }
}

/// How many points of G1 and of G2 the key has.
pub(super) fn points(circuit: &Circuit) -> [u128; 2] {
    let (n, m) = (circuit.inputs() as u128, circuit.outputs() as u128);
    [m * ((n * (n - 1) + 1).pow(2) - 1) + n * n, m * (n + n * n)]
}

pub(super) struct GeneralKey<B: Backend> {
    /// a_i * b_j * P, by i and j.
    pub(super) products: Vec<G1<B>>,
    /// hc * c_k * P times a quotient of a and one of b, by k and the two quotients. Where both
    /// are 1 it has the identity.
    pub(super) cross: Vec<G1<B>>,
    /// hc * c_k / a_i * Q, by k and i.
    linear: Vec<G2<B>>,
    /// hc * c_k / (a_i * b_j) * Q, by k, i and j.
    quadratic: Vec<G2<B>>,
}

/// Each of `left` times each of `right`.
fn outer(left: &[Secret], right: &[Secret], meter: &mut Meter) -> Vec<Secret> {
    meter.record(Op::SecretMul, left.len() * right.len());
    left.iter().flat_map(|&left| right.iter().map(move |&right| left * right)).collect()
}

impl<B: Backend> GeneralKey<B> {
    pub(super) fn new(secrets: &Secrets, meter: &mut Meter) -> Self {
        let Secrets { a, b, c, over_a, over_b, hc, .. } = secrets;
        let n = a.len();
        let [of_a, of_b] = [(a, over_a), (b, over_b)].map(|(secrets, inverses)| {
            let mut all = vec![Secret::from(Symbol::ONE); quotients(n)];
            for (at, value) in outer(secrets, inverses, meter).into_iter().enumerate() {
                all[quotient(n, at / n, at % n)] = value;
            }
            all
        });
        let (outputs, mut cross) = (outer(&[*hc], c, meter), Vec::new());
        for &output in &outputs {
            let exponents = outer(&outer(&[output], &of_a, meter), &of_b, meter);
            cross.push(G1::<B>::identity());
            cross.extend(publish(exponents.into_iter().skip(1), meter));
        }
        let linear = outer(&outputs, over_a, meter);
        Self {
            products: publish(outer(a, b, meter), meter),
            cross,
            quadratic: publish(outer(&linear, over_b, meter), meter),
            linear: publish(linear, meter),
        }
    }

    /// Level by level, F if there is a linear term, then each pair's G.
    pub(super) fn functions(&self, circuit: &Circuit, meter: &mut Meter) -> Vec<G2<B>> {
        let (n, mut functions) = (circuit.inputs(), Vec::new());
        for level in &circuit.levels {
            if level.is_linear_anywhere() {
                let mut scalars = vec![Symbol::ZERO; self.linear.len()];
                level.linear(meter, |k, i, f| scalars[k * n + i] += f);
                functions.push(inner(&self.linear, &scalars, meter));
            }
            for &pair in &level.pairs {
                let mut scalars = vec![Symbol::ZERO; self.quadratic.len()];
                level.quadratic(pair, meter, |k, (i, j), g| scalars[(k * n + i) * n + j] += g);
                functions.push(inner(&self.quadratic, &scalars, meter));
            }
        }
        functions
    }

    /// Each pair's T, then each level's pc.
    pub(super) fn open(
        &self,
        circuit: &Circuit,
        x: &[Vec<Symbol>],
        meter: &mut Meter,
    ) -> Vec<G1<B>> {
        let (n, mut points) = (circuit.inputs(), Vec::new());
        for (p, q) in circuit.pairs() {
            meter.record(Op::FieldMul, x[p].len() * x[q].len());
            let terms = self.products.chunks(n).zip(&x[p]).flat_map(|(row, &left)| {
                row.iter().zip(&x[q]).map(move |(&point, &right)| (point, left * right))
            });
            points.push(sum(terms, meter));
        }
        points.extend(circuit.levels.iter().map(|level| self.cross_terms(level, n, x, meter)));
        points
    }

    /// pc. The scalars of each point are added first, so that the curve sees each point once.
    fn cross_terms(&self, level: &Level, n: usize, x: &[Vec<Symbol>], meter: &mut Meter) -> G1<B> {
        let (mut scalars, mut products) = (vec![Symbol::ZERO; self.cross.len()], 0);
        let row = |k: usize, u, i| (k * quotients(n) + quotient(n, u, i)) * quotients(n);
        level.linear(meter, |k, i, f| {
            products += x[0].len();
            x[0].iter().enumerate().for_each(|(u, &value)| scalars[row(k, u, i)] += f * value);
        });
        for &(p, q) in &level.pairs {
            level.quadratic((p, q), meter, |k, (i, j), g| {
                products += x[p].len() * (x[q].len() + 1);
                for (u, &left) in x[p].iter().enumerate() {
                    let (row, left) = (row(k, u, i), g * left);
                    for (v, &right) in x[q].iter().enumerate() {
                        scalars[row + quotient(n, v, j)] += left * right;
                    }
                }
            });
        }
        meter.record(Op::FieldMul, products);
        let terms = self.cross.iter().copied().zip(scalars);
        sum(terms.filter(|(_, scalar)| !scalar.is_zero()), meter)
    }
}
