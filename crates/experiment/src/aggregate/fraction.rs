//! A polynomial in the readings over a whole number, so that decimals and divisions stay exact.

use morpho_schemes::{Unsupported, function::Polynomial};
use num_rational::Ratio;

use super::mistake::Mistake;

/// Times that the steps of one formula may name a reading in all.
const MOST_WORK: usize = 1_000_000;

#[derive(Clone)]
pub(super) struct Fraction {
    pub(super) numerator: Polynomial,
    /// Above zero.
    pub(super) denominator: i128,
    /// At least how often the numerator names a reading, and at least 1.
    size: usize,
}

/// The work that one formula has taken. Each step is paid for before it is made.
#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    fn spend(&mut self, work: usize) -> Result<(), Mistake> {
        self.0 = self.0.saturating_add(work);
        if self.0 > MOST_WORK {
            let cause = format!("multiplying the formula out takes more than {MOST_WORK} steps");
            return Err(Mistake::new(cause, "use fewer products of sums, or lower powers"));
        }
        Ok(())
    }
}

impl From<Unsupported> for Mistake {
    fn from(why: Unsupported) -> Self {
        Self::new(why.reason, why.remedy)
    }
}

fn overflow() -> Mistake {
    let cause = "the formula's decimals and divisions need a denominator of more than 127 bits";
    Mistake::new(cause, "use fewer decimals, rounder divisors or a lower degree")
}

impl Fraction {
    pub(super) fn constant(value: Ratio<i128>) -> Self {
        let (numerator, denominator) = value.into_raw();
        Self { numerator: Polynomial::constant(numerator), denominator, size: 1 }
    }

    /// A reading in the user's units, of which the gateways sign `scale` times as much.
    pub(super) fn reading(index: usize, scale: i128) -> Self {
        Self { numerator: Polynomial::reading(index), denominator: scale, size: 1 }
    }

    pub(super) fn plus(self, other: &Self, budget: &mut Budget) -> Result<Self, Mistake> {
        // These bring both to their least common denominator.
        let (theirs, ours) = Ratio::new(self.denominator, other.denominator).into_raw();
        let (this, other) = (self.widened(ours, budget)?, other.clone().widened(theirs, budget)?);
        budget.spend(other.size)?;
        let numerator = this.numerator.plus(&other.numerator)?;
        Ok(Self { numerator, denominator: this.denominator, size: this.size + other.size })
    }

    fn widened(self, factor: i128, budget: &mut Budget) -> Result<Self, Mistake> {
        match factor {
            1 => Ok(self),
            _ => self.times(&Self::constant(Ratio::new_raw(factor, factor)), budget),
        }
    }

    pub(super) fn times(&self, other: &Self, budget: &mut Budget) -> Result<Self, Mistake> {
        let terms = |fraction: &Self| fraction.numerator.terms().len().max(1);
        let pairs = |one: &Self, other: &Self| terms(one).saturating_mul(other.size);
        budget.spend(pairs(self, other).saturating_add(pairs(other, self)))?;
        let numerator = self.numerator.times(&other.numerator)?;
        let forms = numerator.terms().into_iter().flat_map(|(_, factors)| factors);
        Ok(Self {
            size: 1 + forms.map(|form| form.weights().len()).sum::<usize>(),
            denominator: self.denominator.checked_mul(other.denominator).ok_or_else(overflow)?,
            numerator,
        })
    }

    pub(super) fn negated(&self, budget: &mut Budget) -> Result<Self, Mistake> {
        self.times(&Self::constant((-1).into()), budget)
    }

    pub(super) fn raised(&self, exponent: u32, budget: &mut Budget) -> Result<Self, Mistake> {
        (0..exponent).try_fold(Self::constant(1.into()), |power, _| power.times(self, budget))
    }

    /// `None` unless it is a constant other than zero.
    pub(super) fn reciprocal(&self) -> Option<Self> {
        let (constant, _) =
            self.numerator.terms().pop().filter(|_| self.numerator.degree() == 0)?;
        let sign = constant.signum();
        Some(Self::constant(Ratio::new(sign * self.denominator, constant.checked_abs()?)))
    }
}
