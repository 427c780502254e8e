//! A function as levels of quadratic gates.

use std::collections::{BTreeMap, BTreeSet};

use morpho_coding::{Meter, Op, Symbol};

use crate::function::expansion::{self, expand};
use crate::function::outputs::Function;
use crate::function::points::scalar;
use crate::function::polynomial::Form;

pub(super) const MAX_DEPTH: usize = 3;

/// Two layers whose wires are multiplied, the earlier first.
pub(super) type Pair = (usize, usize);

/// A layer, and a linear form in its wires.
type Operand = (usize, Form);

#[derive(Default)]
pub(super) struct Gate {
    pub(super) constant: i128,
    /// A multiple of a form in the readings.
    linear: Option<(i128, Form)>,
    products: Vec<(i128, [Operand; 2])>,
}

/// The gates that make one layer from those before it.
#[derive(Default)]
pub(super) struct Level {
    pub(super) gates: Vec<Gate>,
    /// The pairs that its gates multiply.
    pub(super) pairs: BTreeSet<Pair>,
}

pub(super) struct Circuit {
    readings: usize,
    /// Level l makes layer l + 1, and the last makes the outputs.
    pub(super) levels: Vec<Level>,
}

/// The layer in which a product of so many forms is ready.
fn depth(factors: usize) -> usize {
    factors.next_power_of_two().ilog2() as usize
}

impl Level {
    fn push(&mut self, gate: Gate) -> usize {
        self.pairs.extend(gate.products.iter().map(|(_, [left, right])| (left.0, right.0)));
        self.gates.push(gate);
        self.gates.len() - 1
    }

    pub(super) fn is_linear_anywhere(&self) -> bool {
        self.gates.iter().any(|gate| gate.linear.is_some())
    }

    /// Visits the linear coefficients by gate and reading.
    pub(super) fn linear(&self, meter: &mut Meter, mut visit: impl FnMut(usize, usize, Symbol)) {
        for (k, gate) in self.gates.iter().enumerate() {
            if let Some((times, form)) = &gate.linear {
                meter.record(Op::FieldMul, form.weights().len());
                expand(*times, &[form], &mut |wires, f| visit(k, wires[0], f));
            }
        }
    }

    /// Visits a pair's coefficients by gate and wires, and some more than once. Within one layer,
    /// the lower wire comes first.
    pub(super) fn quadratic(
        &self,
        pair: Pair,
        meter: &mut Meter,
        mut visit: impl FnMut(usize, (usize, usize), Symbol),
    ) {
        for (k, gate) in self.gates.iter().enumerate() {
            for (times, [(p, left), (q, right)]) in &gate.products {
                if (*p, *q) == pair {
                    meter.record(Op::FieldMul, expansion::count([left, right]) as usize);
                    expand(*times, &[left, right], &mut |wires, g| {
                        let (i, j) = (wires[0], wires[1]);
                        visit(k, if p == q && j < i { (j, i) } else { (i, j) }, g);
                    });
                }
            }
        }
    }
}

impl Circuit {
    /// A product of more than two forms is halved until the halves are forms or earlier wires.
    pub(super) fn new(function: &Function) -> Self {
        let last = depth(function.degree()).max(1) - 1;
        let levels = (0..=last).map(|_| Level::default()).collect();
        let (mut circuit, mut wires) =
            (Self { readings: function.readings(), levels }, BTreeMap::new());
        for output in function.outputs() {
            let mut gate = Gate::default();
            for (coefficient, factors) in output.terms() {
                match &factors[..] {
                    [] => gate.constant = coefficient,
                    [form] => gate.linear = Some((coefficient, form.clone())),
                    _ => gate.products.push((coefficient, circuit.halves(&factors, &mut wires))),
                }
            }
            circuit.levels[last].push(gate);
        }
        circuit
    }

    /// `wires` holds the products that already have a gate.
    fn halves(&mut self, factors: &[Form], wires: &mut BTreeMap<Vec<Form>, usize>) -> [Operand; 2] {
        let (long, short) = factors.split_at(factors.len().next_power_of_two() / 2);
        [short, long].map(|half| {
            let layer = depth(half.len());
            if layer == 0 {
                return (0, half[0].clone());
            }
            let wire = wires.get(half).copied().unwrap_or_else(|| {
                let gate =
                    Gate { products: vec![(1, self.halves(half, wires))], ..Gate::default() };
                let wire = self.levels[layer - 1].push(gate);
                wires.insert(half.to_vec(), wire);
                wire
            });
            (layer, Form::unit(wire))
        })
    }

    pub(super) fn width(&self, layer: usize) -> usize {
        layer.checked_sub(1).map_or(self.readings, |level| self.levels[level].gates.len())
    }

    /// m: the most gates in a level.
    pub(super) fn outputs(&self) -> usize {
        self.levels.iter().map(|level| level.gates.len()).max().unwrap_or(0)
    }

    /// n: the most wires in a layer.
    pub(super) fn inputs(&self) -> usize {
        self.readings.max(self.outputs())
    }

    /// The pairs of all levels.
    pub(super) fn pairs(&self) -> BTreeSet<Pair> {
        self.levels.iter().flat_map(|level| &level.pairs).copied().collect()
    }

    /// How many coefficients the levels visit.
    pub(super) fn monomials(&self) -> u128 {
        let count = |gate: &Gate| {
            let products = gate.products.iter().map(|(_, [a, b])| expansion::count([&a.1, &b.1]));
            products
                .chain(gate.linear.iter().map(|(_, form)| expansion::count([form])))
                .sum::<u128>()
        };
        self.levels.iter().flat_map(|level| &level.gates).map(count).sum()
    }

    /// The values of every layer but the outputs.
    pub(super) fn layers(&self, readings: &[Symbol], meter: &mut Meter) -> Vec<Vec<Symbol>> {
        let mut layers = vec![readings.to_vec()];
        for level in &self.levels[..self.levels.len() - 1] {
            let mut value = |(layer, form): &Operand| {
                meter.record(Op::FieldMul, form.weights().len() + 1);
                let add = |sum, &(i, weight): &(usize, _)| sum + layers[*layer][i] * scalar(weight);
                form.weights().iter().fold(Symbol::ZERO, add)
            };
            // An inner gate is one product, with the coefficient 1.
            let products = level.gates.iter().flat_map(|gate| &gate.products);
            let next = products.map(|(_, [left, right])| value(left) * value(right)).collect();
            layers.push(next);
        }
        layers
    }
}
