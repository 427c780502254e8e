//! A polynomial evaluated on the targets, which anyone can do, and on the signatures.

use morpho_coding::{Meter, Op, Stream};
use morpho_curve::{Label, lattice};

use super::parameters::{COLUMNS, NAME, ROWS, WIDTH, digits};
use crate::function::polynomial::{Form, Polynomial};
use crate::function::scheme::{DatasetId, Reading};

/// V_i, row by row, not yet reduced.
pub(super) fn target(dataset: &DatasetId, index: usize, meter: &mut Meter) -> Vec<i64> {
    let key = Label::new(NAME, "target").bytes(dataset).number(index as u64).digest(meter);
    lattice::words(ROWS * WIDTH, &mut Stream::from_key(key), meter)
}

/// Adds `times` one vector to another. Only the low 64 bits matter to a residue or a short vector.
fn add(sum: &mut [i64], times: i128, vector: impl IntoIterator<Item = i64>, meter: &mut Meter) {
    meter.record(Op::IntegerMulAdd, sum.len());
    for (sum, entry) in sum.iter_mut().zip(vector) {
        *sum = sum.wrapping_add(entry.wrapping_mul(times as i64));
    }
}

/// The form in the readings' matrices, times `vector`, or its first column if there is no vector.
fn apply<T: Copy + Into<i64>, const N: usize>(
    form: &Form,
    matrices: &[Vec<T>],
    vector: Option<&[i64; WIDTH]>,
    meter: &mut Meter,
) -> [i64; N] {
    let mut sum = [0; N];
    for &(index, weight) in form.weights() {
        let entry =
            |row: &[T]| vector.map_or(row[0].into(), |vector| lattice::dot(row, vector, meter));
        let column: Vec<i64> = matrices[index].chunks(WIDTH).map(entry).collect();
        add(&mut sum, weight, column, meter);
    }
    sum
}

pub(super) struct Targets(Vec<Vec<i64>>);

impl Targets {
    pub(super) fn new(dataset: &DatasetId, readings: usize, meter: &mut Meter) -> Self {
        Self((0..readings).map(|index| target(dataset, index, meter)).collect())
    }

    /// v.
    pub(super) fn evaluate(&self, polynomial: &Polynomial, meter: &mut Meter) -> [i64; ROWS] {
        let mut sum = [0; ROWS];
        for (coefficient, factors) in polynomial.terms() {
            let times = |v: Option<[i64; ROWS]>, form| {
                Some(apply(form, &self.0, v.map(|v| digits(&v)).as_ref(), meter))
            };
            let one = std::array::from_fn(|i| i64::from(i == 0));
            let product = factors.iter().fold(None, times).unwrap_or(one);
            add(&mut sum, coefficient, product, meter);
        }
        sum
    }
}

pub(super) struct Signatures<'a> {
    /// Each U_i row by row, or nothing for a reading that is missing.
    matrices: Vec<Vec<i16>>,
    values: &'a [i128],
}

impl<'a> Signatures<'a> {
    pub(super) fn new(readings: &[Reading], values: &'a [i128], meter: &mut Meter) -> Self {
        let mut matrices = vec![Vec::new(); values.len()];
        for reading in readings {
            meter.record(Op::IntegerMulAdd, COLUMNS * WIDTH);
            let matrix: &mut Vec<i16> = &mut matrices[reading.index];
            matrix.resize(COLUMNS * WIDTH, 0);
            for (entry, bytes) in matrix.iter_mut().zip(reading.signature.as_chunks().0) {
                *entry = entry.wrapping_add(i16::from_le_bytes(*bytes));
            }
        }
        Self { matrices, values }
    }

    /// u.
    pub(super) fn evaluate(
        &self,
        polynomial: &Polynomial,
        targets: &Targets,
        meter: &mut Meter,
    ) -> [i64; COLUMNS] {
        let mut sum = [0; COLUMNS];
        for (coefficient, factors) in polynomial.terms() {
            let (mut u, mut earlier) = ([0; COLUMNS], None);
            for form in &factors {
                let mut next = apply(form, &self.matrices, earlier.as_ref(), meter);
                add(&mut next, form.value(self.values).unwrap_or(0), u, meter);
                u = next;
                earlier = Some(digits(&apply(form, &targets.0, earlier.as_ref(), meter)));
            }
            add(&mut sum, coefficient, u, meter);
        }
        sum
    }
}
