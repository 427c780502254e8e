//! The proof's points and equations, under either kind of key.

use morpho_coding::{Meter, Symbol};
use morpho_curve::{Backend, G1, G2, Secret};

use super::function_key::FunctionKey;
use super::general_key::GeneralKey;
use super::monomials::Monomials;
use super::secrets::Secrets;
use crate::function::certified::{Equations, Opening, Points, Side};
use crate::function::outputs::Function;
use crate::function::points::{inner, publish, sum};
use crate::function::task::Task;

/// In G1 the C_l, the T_l from 1 on, and pi; in G2 the C'_l.
pub(super) fn shape(degree: usize) -> [usize; 2] {
    [2 * degree, degree - 1]
}

pub(super) enum Kind<B: Backend> {
    Function(FunctionKey<B>),
    General(GeneralKey<B>),
}

pub(super) struct Key<B: Backend> {
    function: Function,
    monomials: Monomials,
    /// The points of each C_l.
    bases: Vec<Vec<G1<B>>>,
    /// The points of each C'_l.
    twins: Vec<Vec<G2<B>>>,
    /// b_k * a^N * Q.
    outputs: Vec<G2<B>>,
    pub(super) kind: Kind<B>,
}

impl<B: Backend> Key<B> {
    pub(super) fn new(task: &Task, secrets: &Secrets, meter: &mut Meter) -> Self {
        let monomials = Monomials::of(&task.function);
        let rows = || secrets.steps.iter().map(|row: &Vec<Secret>| row[1..].iter().copied());
        Self {
            function: task.function.clone(),
            monomials,
            bases: rows().map(|row| publish(row, meter)).collect(),
            twins: rows().skip(1).map(|row| publish(row, meter)).collect(),
            outputs: publish(secrets.outputs.iter().map(|&secret| secret * secrets.top), meter),
            kind: match task.general_key {
                true => Kind::General(GeneralKey::new(monomials, secrets, meter)),
                false => Kind::Function(FunctionKey::new(&task.function, secrets, meter)),
            },
        }
    }
}

impl<B: Backend> Opening<B> for Key<B> {
    fn shape(&self) -> [usize; 2] {
        shape(self.monomials.degree)
    }

    fn prove(&self, readings: &[Symbol], meter: &mut Meter) -> Points<B> {
        let mut g1 = Vec::from_iter(self.bases.iter().map(|bases| inner(bases, readings, meter)));
        let x = [&[Symbol::ONE], readings].concat();
        g1.extend(match &self.kind {
            Kind::Function(key) => key.open(self.monomials, &x, meter),
            Kind::General(key) => key.open(&self.function, &x, meter),
        });
        Points { g1, g2: self.twins.iter().map(|twins| inner(twins, readings, meter)).collect() }
    }

    /// F, then the point of each output.
    fn prepare(&self, meter: &mut Meter) -> Vec<G2<B>> {
        let function = match &self.kind {
            Kind::Function(key) => key.function,
            Kind::General(key) => key.function(&self.function, meter),
        };
        [&[function], &self.outputs[..]].concat()
    }

    fn equations(
        &self,
        outputs: &[Symbol],
        points: &Points<B>,
        equations: &mut Equations<B>,
        meter: &mut Meter,
    ) {
        let (degree, p) = (self.monomials.degree, G1::<B>::generator());
        let (commitments, rest) = points.g1.split_at(degree);
        let mut tensor = p.plus(&commitments[0], meter);
        for l in 1..degree {
            let (next, twin) = (rest[l - 1], Side::Proof(l - 1));
            equations.add("twin", [(commitments[l], Side::Generator), (-p, twin)]);
            equations
                .add("tensor", [(next.minus(&tensor, meter), Side::Generator), (-tensor, twin)]);
            tensor = next;
        }
        let claimed = outputs.iter().map(|&output| -sum([(p, output)], meter));
        let opened = [(tensor, Side::Key(0)), (-rest[degree - 1], Side::Generator)];
        equations.add("open", opened.into_iter().chain(claimed.zip((1..).map(Side::Key))));
    }
}
