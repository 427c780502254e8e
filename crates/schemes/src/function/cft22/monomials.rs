//! The monomials of a polynomial, and their places in a tensor power.

use morpho_coding::{Meter, Op, Symbol};

use crate::function::expansion::expand;
use crate::function::outputs::Function;
use crate::function::polynomial::Polynomial;

pub(super) const MAX_DEGREE: usize = 3;

/// Indices of readings from 1, in descending order. Index 0 stands for the factor 1.
pub(super) type Monomial = [usize; MAX_DEGREE];

/// All monomials up to some degree.
#[derive(Clone, Copy)]
pub(super) struct Monomials {
    pub(super) readings: usize,
    pub(super) degree: usize,
}

/// The number of ways to take `count` things out of `kinds` kinds, with repetition.
fn multisets(kinds: u128, count: usize) -> u128 {
    (0..count as u128).fold(1, |ways, taken| ways * (kinds + taken) / (taken + 1))
}

impl Monomials {
    pub(super) fn of(function: &Function) -> Self {
        Self { readings: function.readings(), degree: function.degree().max(1) }
    }

    pub(super) fn with_degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    pub(super) fn count(self) -> u128 {
        multisets(self.readings as u128 + 1, self.degree)
    }

    /// N.
    pub(super) fn positions(self) -> u128 {
        (self.readings as u128 + 1).pow(self.degree as u32)
    }

    /// In ascending order.
    pub(super) fn iter(self) -> impl Iterator<Item = Monomial> {
        std::iter::successors(Some([0; MAX_DEGREE]), move |&last| {
            let ceiling = |at: usize| if at == 0 { self.readings } else { last[at - 1] };
            let at = (0..self.degree).rfind(|&at| last[at] < ceiling(at))?;
            let mut next = last;
            next[at] += 1;
            next[at + 1..].fill(0);
            Some(next)
        })
    }

    /// Its place in [`iter`](Self::iter).
    pub(super) fn rank(self, monomial: Monomial) -> usize {
        (0..self.degree).map(|at| multisets(monomial[at] as u128, self.degree - at) as usize).sum()
    }

    /// J.
    pub(super) fn position(self, monomial: Monomial) -> usize {
        monomial.iter().rfold(0, |position, index| position * (self.readings + 1) + index)
    }

    /// The distinct orders of its factors, each of which has a place in the tensor power.
    pub(super) fn orders(self, [i, j, k]: Monomial) -> Vec<Monomial> {
        let mut orders = match self.degree {
            1 => vec![[i, j, k]],
            2 => vec![[i, j, k], [j, i, k]],
            _ => vec![[i, j, k], [i, k, j], [j, i, k], [j, k, i], [k, i, j], [k, j, i]],
        };
        orders.sort_unstable();
        orders.dedup();
        orders
    }

    /// The value of each. `x[0]` is 1.
    pub(super) fn values(self, x: &[Symbol], meter: &mut Meter) -> Vec<Symbol> {
        meter.record(Op::FieldMul, self.count() as usize * (self.degree - 1));
        let value = |m: Monomial| m[1..self.degree].iter().fold(x[m[0]], |value, &i| value * x[i]);
        self.iter().map(value).collect()
    }
}

/// Visits the polynomial's monomials with their coefficients, and some more than once.
pub(super) fn visit(
    polynomial: &Polynomial,
    meter: &mut Meter,
    mut visitor: impl FnMut(Monomial, Symbol),
) {
    let mut visits = 0;
    for (coefficient, factors) in polynomial.terms() {
        expand(coefficient, &Vec::from_iter(&factors), &mut |indices, coefficient| {
            let mut monomial = [0; MAX_DEGREE];
            monomial.iter_mut().zip(indices).for_each(|(slot, index)| *slot = index + 1);
            monomial.sort_unstable_by(|a, b| b.cmp(a));
            visits += 1;
            visitor(monomial, coefficient);
        });
    }
    meter.record(Op::FieldMul, visits);
}
