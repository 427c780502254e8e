//! The proof's points and equations, under either kind of key.

use std::collections::{BTreeMap, BTreeSet};

use morpho_coding::{Meter, Op, Symbol};
use morpho_curve::{Backend, G1, G2, Secret};

use super::circuit::Circuit;
use super::function_key::FunctionKey;
use super::general_key::GeneralKey;
use super::secrets::Secrets;
use crate::function::certified::{Equations, Opening, Points, Side};
use crate::function::points::{inner, inverses, publish, scalar};

/// The layers that are the first of some pair, and those that are the second.
fn factors(circuit: &Circuit) -> (BTreeSet<usize>, BTreeSet<usize>) {
    circuit.pairs().into_iter().unzip()
}

/// In G1: X_0; Xc, pa and X for each inner layer; Xb and pb for each second factor; each pair's T;
/// each level's pc. In G2: X' for each first factor.
pub(super) fn shape(circuit: &Circuit) -> [usize; 2] {
    let ((first, second), depth) = (factors(circuit), circuit.levels.len());
    [1 + 3 * (depth - 1) + 2 * second.len() + circuit.pairs().len() + depth, first.len()]
}

/// How many points of G1 and of G2 the node and the sink hold, whatever the kind of key.
pub(super) fn key_points(circuit: &Circuit) -> [[u128; 2]; 2] {
    let (n, m) = (circuit.inputs() as u128, circuit.outputs() as u128);
    let multiplies = u128::from(!circuit.pairs().is_empty());
    let chains = u128::from(circuit.levels.len() > 1);
    [
        [n + 2 * n * multiplies + 2 * m * chains, n * multiplies],
        [m, 1 + 2 * multiplies + 2 * chains],
    ]
}

/// What shows that two commitments under different bases are to the same values.
struct Change<B: Backend> {
    /// Each value's share of the cross terms.
    cross: Vec<G1<B>>,
    /// h * s * Q and h * Q.
    check: Vec<G2<B>>,
}

impl<B: Backend> Change<B> {
    fn new(from: &[Secret], to: &[Secret], h: Secret, meter: &mut Meter) -> Self {
        let quotients = inverses(from, meter).into_iter().zip(to);
        let s = quotients.fold(Secret::from(Symbol::ZERO), |s, (over, &to)| s + over * to);
        meter.record(Op::SecretMul, 3 * from.len());
        let cross = from.iter().zip(to).map(|(&from, &to)| h * (from * s - to));
        Self { cross: publish(cross, meter), check: publish([h * s, h], meter) }
    }

    fn unused() -> Self {
        Self { cross: Vec::new(), check: vec![G2::<B>::identity(); 2] }
    }
}

pub(super) enum Kind<B: Backend> {
    Function(FunctionKey<B>),
    General(GeneralKey<B>),
}

pub(super) struct Key<B: Backend> {
    circuit: Circuit,
    a: Vec<G1<B>>,
    b: Vec<G1<B>>,
    c: Vec<G1<B>>,
    twins: Vec<G2<B>>,
    /// From c to a.
    alpha: Change<B>,
    /// From a to b.
    beta: Change<B>,
    hc: G2<B>,
    pub(super) kind: Kind<B>,
}

/// Places in what [`Key::prepare`] gives. Each change of basis has two.
const HC: usize = 0;
const ALPHA: usize = 1;
const BETA: usize = 3;
const FUNCTIONS: usize = 5;

impl<B: Backend> Key<B> {
    pub(super) fn new(
        circuit: Circuit,
        secrets: &Secrets,
        general: bool,
        meter: &mut Meter,
    ) -> Self {
        let Secrets { a, b, c, ha, hb, hc, .. } = secrets;
        let multiplies = !circuit.pairs().is_empty();
        let multiplied = if multiplies { a.len() } else { 0 };
        Self {
            a: publish(a.iter().copied(), meter),
            b: publish(b[..multiplied].iter().copied(), meter),
            c: publish(c.iter().copied(), meter),
            twins: publish(a[..multiplied].iter().copied(), meter),
            alpha: match circuit.levels.len() {
                1 => Change::unused(),
                _ => Change::new(c, a, *ha, meter),
            },
            beta: if multiplies { Change::new(a, b, *hb, meter) } else { Change::unused() },
            hc: G2::<B>::from_secret(hc, meter),
            kind: match general {
                true => Kind::General(GeneralKey::new(secrets, meter)),
                false => Kind::Function(FunctionKey::new(&circuit, secrets, meter)),
            },
            circuit,
        }
    }
}

impl<B: Backend> Opening<B> for Key<B> {
    fn shape(&self) -> [usize; 2] {
        shape(&self.circuit)
    }

    fn prove(&self, readings: &[Symbol], meter: &mut Meter) -> Points<B> {
        let (x, (first, second)) = (self.circuit.layers(readings, meter), factors(&self.circuit));
        let mut g1 = vec![inner(&self.a, readings, meter)];
        for layer in &x[1..] {
            g1.extend([&self.c, &self.alpha.cross, &self.a].map(|key| inner(key, layer, meter)));
        }
        for q in second {
            g1.extend([&self.b, &self.beta.cross].map(|key| inner(key, &x[q], meter)));
        }
        g1.extend(match &self.kind {
            Kind::Function(key) => key.open(&self.circuit, &x, meter),
            Kind::General(key) => key.open(&self.circuit, &x, meter),
        });
        Points { g1, g2: first.into_iter().map(|p| inner(&self.twins, &x[p], meter)).collect() }
    }

    fn prepare(&self, meter: &mut Meter) -> Vec<G2<B>> {
        let functions = match &self.kind {
            Kind::Function(key) => key.functions(),
            Kind::General(key) => key.functions(&self.circuit, meter),
        };
        [&[self.hc][..], &self.alpha.check, &self.beta.check, &functions].concat()
    }

    fn equations(
        &self,
        outputs: &[Symbol],
        points: &Points<B>,
        equations: &mut Equations<B>,
        meter: &mut Meter,
    ) {
        let (circuit, (first, second)) = (&self.circuit, factors(&self.circuit));
        let mut unread = 0..;
        let mut next = || points.g1[unread.next().unwrap_or_default()];
        let change = |key: usize, from: G1<B>, cross: G1<B>, to: G1<B>| {
            [(from, Side::Key(key)), (-cross, Side::Generator), (-to, Side::Key(key + 1))]
        };

        // Each layer under a, and each level's outputs less its constants under c.
        let (mut under_a, mut under_c) = (vec![next()], Vec::new());
        for _ in 1..circuit.levels.len() {
            let (from, cross, to) = (next(), next(), next());
            equations.add("alpha", change(ALPHA, from, cross, to));
            under_c.push(from);
            under_a.push(to);
        }
        // Only the last level has constants.
        let gates = circuit.levels.last().into_iter().flat_map(|level| &level.gates);
        let variable = outputs.iter().zip(gates).map(|(&y, gate)| y - scalar(gate.constant));
        under_c.push(inner(&self.c, &Vec::from_iter(variable), meter));

        let twins: BTreeMap<usize, Side> = first.into_iter().zip((0..).map(Side::Proof)).collect();
        for (&p, &twin) in &twins {
            equations.add("twin", [(under_a[p], Side::Generator), (-G1::<B>::generator(), twin)]);
        }
        let mut under_b = BTreeMap::new();
        for q in second {
            let (to, cross) = (next(), next());
            equations.add("beta", change(BETA, under_a[q], cross, to));
            under_b.insert(q, to);
        }
        let mut tensors = BTreeMap::new();
        for (p, q) in circuit.pairs() {
            let tensor = next();
            equations.add("tensor", [(tensor, Side::Generator), (-under_b[&q], twins[&p])]);
            tensors.insert((p, q), tensor);
        }
        let mut functions = (FUNCTIONS..).map(Side::Key);
        for (level, made) in circuit.levels.iter().zip(under_c) {
            let linear = level.is_linear_anywhere().then_some(under_a[0]);
            let inputs = linear.into_iter().chain(level.pairs.iter().map(|pair| tensors[pair]));
            let claimed = [(-next(), Side::Generator), (-made, Side::Key(HC))];
            equations.add("level", inputs.zip(&mut functions).chain(claimed));
        }
    }
}
