//! The key for one circuit: T and pc are linear in the products of two wires, so each such product
//! gets a point. That is n^2 points, where the general key has m * n^4.
//!
//! Every point is a sum of points of the general key, so this key reveals no more than that one.

use std::collections::BTreeMap;

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, G1, G2, Secret};

use super::circuit::{Circuit, Level, Pair};
use super::secrets::Secrets;
use crate::function::points::{inner, publish};

/// The distinct products of a pair's wires.
#[derive(Clone, Copy)]
struct Cells {
    rows: usize,
    columns: usize,
    /// Both wires are of one layer, so that only u <= v is kept.
    is_triangle: bool,
}

impl Cells {
    fn of(circuit: &Circuit, (p, q): Pair) -> Self {
        Self { rows: circuit.width(p), columns: circuit.width(q), is_triangle: p == q }
    }

    fn count(self) -> u128 {
        let (rows, columns) = (self.rows as u128, self.columns as u128);
        if self.is_triangle { rows * (rows + 1) / 2 } else { rows * columns }
    }

    fn iter(self) -> impl Iterator<Item = (usize, usize)> {
        let rows = move |v: usize| if self.is_triangle { v + 1 } else { self.rows };
        (0..self.columns).flat_map(move |v| (0..rows(v)).map(move |u| (u, v)))
    }

    fn rank(self, (u, v): (usize, usize)) -> usize {
        u + if self.is_triangle { v * (v + 1) / 2 } else { v * self.rows }
    }

    /// Each cell's share of T.
    fn spread(self, secrets: &Secrets, meter: &mut Meter) -> Vec<Secret> {
        meter.record(Op::SecretMul, self.rows * self.columns);
        let Secrets { a, b, .. } = secrets;
        let share = |(u, v): (usize, usize)| match self.is_triangle && u != v {
            true => a[u] * b[v] + a[v] * b[u],
            false => a[u] * b[v],
        };
        self.iter().map(share).collect()
    }
}

/// How many points of G1 and of G2 the key has.
pub(super) fn points(circuit: &Circuit) -> [u128; 2] {
    let cells = |&pair: &Pair| Cells::of(circuit, pair).count();
    let mut points = [circuit.pairs().iter().map(cells).sum(), 0];
    for level in &circuit.levels {
        let linear = u128::from(level.is_linear_anywhere());
        points[0] +=
            linear * circuit.width(0) as u128 + level.pairs.iter().map(cells).sum::<u128>();
        points[1] += linear + level.pairs.len() as u128;
    }
    points
}

pub(super) struct LevelKey<B: Backend> {
    /// Each reading's share of pc; empty if the level has no linear term.
    pub(super) linear: Vec<G1<B>>,
    /// Each cell's share of pc, pair by pair.
    pub(super) quadratic: Vec<Vec<G1<B>>>,
    /// F if there is a linear term, then each pair's G.
    functions: Vec<G2<B>>,
}

pub(super) struct FunctionKey<B: Backend> {
    pub(super) tensors: BTreeMap<Pair, Vec<G1<B>>>,
    pub(super) levels: Vec<LevelKey<B>>,
}

impl<B: Backend> LevelKey<B> {
    fn new(
        (circuit, level): (&Circuit, &Level),
        secrets: &Secrets,
        spreads: &BTreeMap<Pair, Vec<Secret>>,
        meter: &mut Meter,
    ) -> Self {
        let zero = Secret::from(Symbol::ZERO);
        let outputs = Vec::from_iter(secrets.c.iter().map(|&c| secrets.hc * c));
        let mut functions = Vec::new();
        // A weight is the sum of a monomial's coefficient times hc * c_k over the gates.
        let mut cross_terms = |f: Secret,
                               spreads: &[Secret],
                               weights: Vec<Secret>,
                               meter: &mut Meter| {
            meter.record(Op::SecretMul, 3 * weights.len());
            functions.push(f);
            publish(spreads.iter().zip(weights).map(|(&spread, weight)| f * spread - weight), meter)
        };
        let mut linear = Vec::new();
        if level.is_linear_anywhere() {
            let mut weights = vec![zero; circuit.width(0)];
            level.linear(meter, |k, i, f| weights[i] = weights[i] + outputs[k] * f.into());
            let f = weights.iter().zip(&secrets.over_a).fold(zero, |f, (&w, &over)| f + w * over);
            linear = cross_terms(f, &secrets.a, weights, meter);
        }
        let mut quadratic = Vec::new();
        for &pair in &level.pairs {
            let cells = Cells::of(circuit, pair);
            let mut weights = vec![zero; cells.count() as usize];
            level.quadratic(pair, meter, |k, cell, g| {
                let weight = &mut weights[cells.rank(cell)];
                *weight = *weight + outputs[k] * g.into();
            });
            let add = |g, ((i, j), &weight): ((usize, usize), &Secret)| {
                g + weight * secrets.over_a[i] * secrets.over_b[j]
            };
            let g = cells.iter().zip(&weights).fold(zero, add);
            quadratic.push(cross_terms(g, &spreads[&pair], weights, meter));
        }
        Self { linear, quadratic, functions: publish(functions, meter) }
    }
}

impl<B: Backend> FunctionKey<B> {
    pub(super) fn new(circuit: &Circuit, secrets: &Secrets, meter: &mut Meter) -> Self {
        let spread = |pair| (pair, Cells::of(circuit, pair).spread(secrets, meter));
        let spreads: BTreeMap<_, _> = circuit.pairs().into_iter().map(spread).collect();
        let level = |level| LevelKey::new((circuit, level), secrets, &spreads, meter);
        let levels = circuit.levels.iter().map(level).collect();
        let tensors = spreads.into_iter().map(|(pair, spread)| (pair, publish(spread, meter)));
        Self { tensors: tensors.collect(), levels }
    }

    /// Level by level, F if there is a linear term, then each pair's G.
    pub(super) fn functions(&self) -> Vec<G2<B>> {
        self.levels.iter().flat_map(|level| &level.functions).copied().collect()
    }

    /// Each pair's T, then each level's pc.
    pub(super) fn open(
        &self,
        circuit: &Circuit,
        x: &[Vec<Symbol>],
        meter: &mut Meter,
    ) -> Vec<G1<B>> {
        let (mut points, mut products) = (Vec::new(), BTreeMap::new());
        for (&(p, q), tensor) in &self.tensors {
            let cells = Cells::of(circuit, (p, q)).iter();
            let values = Vec::from_iter(cells.map(|(u, v)| x[p][u] * x[q][v]));
            meter.record(Op::FieldMul, values.len());
            points.push(inner(tensor, &values, meter));
            products.insert((p, q), values);
        }
        for (level, key) in circuit.levels.iter().zip(&self.levels) {
            let mut total = inner(&key.linear, &x[0], meter);
            for (pair, shares) in level.pairs.iter().zip(&key.quadratic) {
                total = inner(shares, &products[pair], meter).plus(&total, meter);
            }
            points.push(total);
        }
        points
    }
}
