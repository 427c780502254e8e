//! A function of the readings: one polynomial for each output.

use std::ops::RangeInclusive;
use std::sync::Arc;

use morpho_coding::{Meter, Op};

use super::polynomial::{Bounds, Polynomial};
use crate::Unsupported;

const MAX_OUTPUTS: usize = 16;

/// What is computed from a fixed number of integer readings. It is cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    readings: usize,
    outputs: Arc<[Polynomial]>,
}

impl Function {
    /// The most readings in a dataset.
    pub const MAX_READINGS: usize = 1_000_000;

    /// A function of `readings` readings, not all of which it need use.
    pub fn new(readings: usize, outputs: Vec<Polynomial>) -> Result<Self, Unsupported> {
        check_count(readings)?;
        if !(1..=MAX_OUTPUTS).contains(&outputs.len()) {
            let reason = format!("the function has {} outputs", outputs.len());
            return Err(Unsupported::new(reason, format!("give it 1 to {MAX_OUTPUTS}")));
        }
        match outputs.iter().filter_map(Polynomial::last_reading).max() {
            Some(last) if last >= readings => Err(Unsupported::new(
                format!("the function uses reading {} of only {readings}", last.saturating_add(1)),
                "give more readings, or change the function",
            )),
            _ => Ok(Self { readings, outputs: outputs.into() }),
        }
    }

    /// The sum of all readings.
    pub fn sum(readings: usize) -> Result<Self, Unsupported> {
        check_count(readings)?;
        Self::weighted_sum(&vec![1; readings])
    }

    /// The sum of each reading times its weight.
    pub fn weighted_sum(weights: &[i128]) -> Result<Self, Unsupported> {
        Self::new(weights.len(), vec![Polynomial::weighted(weights.iter().copied())])
    }

    /// Two outputs: the sum of the squares, a, and the square of the sum, b. The variance of the
    /// population of n readings is (n * a - b) / n^2.
    pub fn variance(readings: usize) -> Result<Self, Unsupported> {
        check_count(readings)?;
        let add = |sum: Polynomial, index| sum.plus(&Polynomial::reading(index).power(2)?);
        let squares = (0..readings).try_fold(Polynomial::default(), add)?;
        Self::new(readings, vec![squares, Polynomial::weighted(vec![1; readings]).power(2)?])
    }

    /// How many readings it takes.
    pub fn readings(&self) -> usize {
        self.readings
    }

    /// The polynomial of each output.
    pub fn outputs(&self) -> &[Polynomial] {
        &self.outputs
    }

    /// The highest degree of an output.
    pub fn degree(&self) -> usize {
        self.outputs.iter().map(Polynomial::degree).max().unwrap_or(0)
    }

    /// The exact outputs, as a sink that holds every reading computes them. Nothing if the number
    /// of readings is wrong or an output overflows, which [`ranges`](Self::ranges) rules out.
    pub fn apply(&self, readings: &[i64], meter: &mut Meter) -> Option<Vec<i128>> {
        self.apply_wide(&Vec::from_iter(readings.iter().map(|&value| value.into())), meter)
    }

    pub(super) fn apply_wide(&self, readings: &[i128], meter: &mut Meter) -> Option<Vec<i128>> {
        if readings.len() != self.readings {
            return None;
        }
        meter.record(Op::FieldMul, self.outputs.iter().map(Polynomial::size).sum());
        self.outputs.iter().map(|output| output.value(readings)).collect()
    }

    /// Bounds on each output when every reading lies in `reading`, unless one could wrap.
    pub fn ranges(
        &self,
        reading: &RangeInclusive<i64>,
    ) -> Result<Vec<RangeInclusive<i128>>, Unsupported> {
        let (least, most) = (reading.start(), reading.end());
        if reading.is_empty() {
            let reason = format!("no reading lies from {least} to {most}");
            return Err(Unsupported::new(reason, "put the least reading first"));
        }
        let range = |output: &Polynomial| output.bounds(Bounds::of(reading)).map(|b| b.0..=b.1);
        self.outputs.iter().map(range).collect::<Option<_>>().ok_or_else(|| {
            Unsupported::new(
                format!(
                    "the result could wrap: with readings from {least} to {most} it can pass 127 \
                     bits"
                ),
                "use smaller readings, fewer decimals or a lower degree",
            )
        })
    }
}

fn check_count(readings: usize) -> Result<(), Unsupported> {
    if (1..=Function::MAX_READINGS).contains(&readings) {
        return Ok(());
    }
    let remedy = format!("give 1 to {}", Function::MAX_READINGS);
    Err(Unsupported::new(format!("there are {readings} readings"), remedy))
}
