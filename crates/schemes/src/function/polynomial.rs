//! Polynomials in the readings, kept as sums of products of linear forms.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::Unsupported;

/// The most times that the products of one polynomial may name a reading.
const MAX_MENTIONS: usize = 1 << 22;
const MAX_DEGREE: usize = 64;

/// A sum of readings times integers, without a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Form(Arc<[(usize, i128)]>);

impl Form {
    pub(super) fn unit(index: usize) -> Self {
        Self(Arc::new([(index, 1)]))
    }

    /// Each reading's index and its weight, by index. No weight is zero.
    pub fn weights(&self) -> &[(usize, i128)] {
        &self.0
    }

    /// Nothing if it overflows, or names a reading that is not there.
    pub(super) fn value(&self, readings: &[i128]) -> Option<i128> {
        self.0.iter().try_fold(0i128, |sum, &(index, weight)| {
            sum.checked_add(weight.checked_mul(*readings.get(index)?)?)
        })
    }

    /// Its least and greatest value, when each reading lies in `reading`.
    pub(super) fn bounds(&self, reading: Bounds) -> Option<Bounds> {
        let add = |sum: Bounds, &(_, weight): &_| sum.plus(reading.times(Bounds(weight, weight))?);
        self.0.iter().try_fold(Bounds(0, 0), add)
    }
}

/// The least and the greatest of some integers. Arithmetic gives nothing if it overflows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds(pub(super) i128, pub(super) i128);

impl Bounds {
    pub(super) fn of(range: &RangeInclusive<i64>) -> Self {
        Self((*range.start()).into(), (*range.end()).into())
    }

    pub(super) fn magnitude(self) -> u128 {
        self.0.unsigned_abs().max(self.1.unsigned_abs())
    }

    fn plus(self, other: Self) -> Option<Self> {
        Some(Self(self.0.checked_add(other.0)?, self.1.checked_add(other.1)?))
    }

    fn times(self, other: Self) -> Option<Self> {
        let by = |end: i128| Some([end.checked_mul(other.0)?, end.checked_mul(other.1)?]);
        let ([a, b], [c, d]) = (by(self.0)?, by(self.1)?);
        Some(Self(a.min(b).min(c).min(d), a.max(b).max(c).max(d)))
    }

    fn power(self, exponent: u32) -> Option<Self> {
        let (a, b) = (self.0.checked_pow(exponent)?, self.1.checked_pow(exponent)?);
        let turns_at_zero = exponent.is_multiple_of(2) && self.0 < 0 && self.1 > 0;
        Some(Self(if turns_at_zero { 0 } else { a.min(b) }, a.max(b)))
    }
}

/// A polynomial with integer coefficients in the readings, which are numbered from 0.
///
/// A product of sums of readings is not multiplied out, so the square of a sum stays one term.
/// Arithmetic is refused, not wrapped, if a coefficient or the polynomial grows too large.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial {
    constant: i128,
    linear: BTreeMap<usize, i128>,
    /// Two or more factors, in order, and their coefficient.
    products: BTreeMap<Vec<Form>, i128>,
    /// How many weights the factors hold in all.
    mentions: usize,
}

fn overflow() -> Unsupported {
    Unsupported::new("a coefficient of the function passes 127 bits", "use smaller numbers")
}

fn too_large() -> Unsupported {
    Unsupported::new(
        format!(
            "the function, multiplied out, passes degree {MAX_DEGREE} or names readings more than \
             {MAX_MENTIONS} times"
        ),
        "use lower powers or fewer products",
    )
}

fn mentions(factors: &[Form]) -> usize {
    factors.iter().map(|form| form.0.len()).sum()
}

impl Polynomial {
    /// A constant.
    pub fn constant(value: i128) -> Self {
        Self { constant: value, ..Self::default() }
    }

    /// One reading.
    pub fn reading(index: usize) -> Self {
        Self { linear: [(index, 1)].into(), ..Self::default() }
    }

    /// Reading i times the i-th weight, summed.
    pub fn weighted(weights: impl IntoIterator<Item = i128>) -> Self {
        let linear = weights.into_iter().enumerate().filter(|(_, weight)| *weight != 0).collect();
        Self { linear, ..Self::default() }
    }

    /// The sum. Its cost is that of `other`, so a long sum may be built term by term.
    pub fn plus(mut self, other: &Self) -> Result<Self, Unsupported> {
        for (coefficient, factors) in other.terms() {
            self.add_term(coefficient, factors)?;
        }
        Ok(self)
    }

    /// The difference.
    pub fn minus(self, other: &Self) -> Result<Self, Unsupported> {
        self.plus(&other.times(&Self::constant(-1))?)
    }

    /// The product.
    pub fn times(&self, other: &Self) -> Result<Self, Unsupported> {
        let (left, right) = (self.terms(), other.terms());
        let pairs = |terms: usize, with: &Self| terms.saturating_mul(with.size());
        if pairs(left.len(), other).saturating_add(pairs(right.len(), self)) > 2 * MAX_MENTIONS
            || self.degree() + other.degree() > MAX_DEGREE
        {
            return Err(too_large());
        }
        let mut product = Self::default();
        for (a, these) in &left {
            for (b, those) in &right {
                let mut factors = [&these[..], those].concat();
                factors.sort();
                product.add_term(a.checked_mul(*b).ok_or_else(overflow)?, factors)?;
            }
        }
        Ok(product)
    }

    /// A power. Anything to the power 0 is 1.
    pub fn power(&self, exponent: u32) -> Result<Self, Unsupported> {
        if self.degree() == 0 {
            return self.constant.checked_pow(exponent).map(Self::constant).ok_or_else(overflow);
        }
        if self.degree().saturating_mul(exponent as usize) > MAX_DEGREE {
            return Err(too_large());
        }
        (0..exponent).try_fold(Self::constant(1), |power, _| power.times(self))
    }

    /// The most factors in a term. Terms that cancel only when multiplied out still count.
    pub fn degree(&self) -> usize {
        self.products.keys().map(Vec::len).max().unwrap_or(usize::from(!self.linear.is_empty()))
    }

    /// Each term's coefficient and factors. At most one has no factor, and at most one has one.
    pub fn terms(&self) -> Vec<(i128, Vec<Form>)> {
        let constant = (self.constant != 0).then(|| (self.constant, Vec::new()));
        let linear = match Vec::from_iter(self.linear.clone())[..] {
            [] => None,
            // With the weight outside, 2x * 3x and x * x are like terms.
            [(index, weight)] => Some((weight, vec![Form::unit(index)])),
            ref weights => Some((1, vec![Form(weights.into())])),
        };
        let products = self.products.iter().map(|(factors, &times)| (times, factors.clone()));
        constant.into_iter().chain(linear).chain(products).collect()
    }

    /// How many times it names a reading, which is about the multiplications in one evaluation.
    pub(super) fn size(&self) -> usize {
        self.linear.len() + self.mentions
    }

    pub(super) fn last_reading(&self) -> Option<usize> {
        let in_products = self.products.keys().flatten().filter_map(|form| form.0.last());
        in_products.map(|(index, _)| index).chain(self.linear.keys().next_back()).max().copied()
    }

    pub(super) fn value(&self, readings: &[i128]) -> Option<i128> {
        self.terms().iter().try_fold(0i128, |sum, (coefficient, factors)| {
            let times = |product: i128, form: &Form| product.checked_mul(form.value(readings)?);
            sum.checked_add(factors.iter().try_fold(*coefficient, times)?)
        })
    }

    /// Bounds on its value, when each reading lies in `reading`.
    pub(super) fn bounds(&self, reading: Bounds) -> Option<Bounds> {
        self.terms().iter().try_fold(Bounds(0, 0), |sum, (coefficient, factors)| {
            let times = |product: Bounds, equal: &[Form]| {
                product.times(equal[0].bounds(reading)?.power(equal.len() as u32)?)
            };
            let start = Bounds(*coefficient, *coefficient);
            sum.plus(factors.chunk_by(|a, b| a == b).try_fold(start, times)?)
        })
    }

    fn add_term(&mut self, coefficient: i128, factors: Vec<Form>) -> Result<(), Unsupported> {
        let sum = |old: Option<i128>, weight: i128| {
            let added = weight.checked_mul(coefficient);
            added.and_then(|added| added.checked_add(old.unwrap_or(0))).ok_or_else(overflow)
        };
        match &factors[..] {
            [] => self.constant = sum(Some(self.constant), 1)?,
            [form] => {
                for &(index, weight) in form.weights() {
                    let weight = sum(self.linear.remove(&index), weight)?;
                    self.linear.extend((weight != 0).then_some((index, weight)));
                }
            }
            _ => {
                let old = self.products.remove(&factors);
                self.mentions -= old.map_or(0, |_| mentions(&factors));
                let coefficient = sum(old, 1)?;
                if coefficient != 0 {
                    self.mentions += mentions(&factors);
                    self.products.insert(factors, coefficient);
                }
            }
        }
        if self.mentions > MAX_MENTIONS { Err(too_large()) } else { Ok(()) }
    }
}
