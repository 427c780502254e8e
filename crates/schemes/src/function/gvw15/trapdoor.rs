//! The trapdoor of Micciancio and Peikert (2012), and its perturbed sampler.
//!
//! A = (A0 | G - A0 * R), so T, which is R above the identity, has A * T = G. A preimage T * z
//! alone would be stretched along T and give R away. A perturbation with the complementary
//! covariance makes the sum a sphere. None of this takes constant time.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};
use morpho_curve::lattice::{dot, dot_real, gaussian, normals, words};

use super::parameters::{
    BASE, COLUMNS, DIGITS, ROUNDING, ROWS, UNIFORM, WIDTH, deviation, digits, gadget,
    gadget_deviation, reduce,
};

/// Columns that are sampled together, so that they stay in the cache while the factor passes by.
const TOGETHER: usize = 32;

pub(super) struct Trapdoor {
    /// A, row by row.
    pub(super) matrix: Arc<[i64]>,
    /// The rows of T.
    pub(super) rows: Vec<[f64; WIDTH]>,
    /// The rows of the perturbation's Cholesky factor, each up to the diagonal.
    pub(super) factor: Vec<Vec<f64>>,
    /// A basis of the vectors that one block of G takes to zero, and its Gram-Schmidt form.
    kernel: Vec<[[f64; DIGITS]; 2]>,
}

impl Trapdoor {
    pub(super) fn new(stream: &mut Stream, meter: &mut Meter) -> Self {
        // The deviation is an eighth above T's expected stretch, so the first draw all but always
        // serves.
        let (rows, factor) = loop {
            let rows = draw(stream, meter);
            if let Some(factor) = perturbation(&rows, meter) {
                break (rows, factor);
            }
        };
        let column = |j: usize| Vec::from_iter(rows[..UNIFORM].iter().map(|row| row[j] as i64));
        let (columns, mut matrix) = (Vec::from_iter((0..WIDTH).map(column)), Vec::new());
        for i in 0..ROWS {
            let uniform = Vec::from_iter(words(UNIFORM, stream, meter).into_iter().map(reduce));
            let hidden = |(j, column): (usize, &Vec<i64>)| {
                reduce(gadget(i, j).wrapping_sub(dot(&uniform, column, meter)))
            };
            matrix.extend(uniform.iter().copied().chain(columns.iter().enumerate().map(hidden)));
        }
        Self { matrix: matrix.into(), rows, factor, kernel: kernel(meter) }
    }

    /// For each target, a short vector that A takes to it.
    pub(super) fn preimages(
        &self,
        targets: &[[i64; ROWS]],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Vec<Vec<i64>> {
        let mut preimages = Vec::with_capacity(targets.len());
        for targets in targets.chunks(TOGETHER) {
            let normals = normals(targets.len() * COLUMNS, stream, meter);
            let mut centres = vec![Vec::with_capacity(COLUMNS); targets.len()];
            for row in &self.factor {
                for (centre, normals) in centres.iter_mut().zip(normals.chunks(COLUMNS)) {
                    centre.push(dot_real(row, normals, meter));
                }
            }
            for (target, centre) in targets.iter().zip(centres) {
                let round = |centre| gaussian(centre, ROUNDING, stream, meter);
                let mut vector: Vec<i64> = centre.into_iter().map(round).collect();
                let rest = std::array::from_fn(|i| {
                    target[i].wrapping_sub(dot(
                        &self.matrix[i * COLUMNS..][..COLUMNS],
                        &vector,
                        meter,
                    ))
                });
                let z = self.under_gadget(&rest, stream, meter);
                for (entry, row) in vector.iter_mut().zip(&self.rows) {
                    // Small integers, so the product is exact.
                    *entry += dot_real(row, &z, meter) as i64;
                }
                preimages.push(vector);
            }
        }
        preimages
    }

    /// A Gaussian vector that G takes to `target`, by randomised nearest planes.
    fn under_gadget(
        &self,
        target: &[i64; ROWS],
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> [f64; WIDTH] {
        let mut z = digits(target).map(|digit| digit as f64);
        for [basis, normal] in self.kernel.iter().rev() {
            let square = dot_real(normal, normal, meter);
            let centres: Vec<f64> = z.chunks(DIGITS).map(|z| dot_real(z, normal, meter)).collect();
            for (block, centre) in z.chunks_mut(DIGITS).zip(centres) {
                let steps =
                    gaussian(centre / square, gadget_deviation() / square.sqrt(), stream, meter);
                block.iter_mut().zip(basis).for_each(|(entry, step)| *entry -= steps as f64 * step);
            }
        }
        z
    }
}

/// The rows of T. Each entry of R is one bit less another.
fn draw(stream: &mut Stream, meter: &mut Meter) -> Vec<[f64; WIDTH]> {
    let bits = words(UNIFORM * WIDTH, stream, meter);
    let entry = |i: usize, j: usize| match bits.get(i * WIDTH + j) {
        Some(word) => ((word & 1) - (word >> 1 & 1)) as f64,
        None => f64::from(i - UNIFORM == j),
    };
    (0..COLUMNS).map(|i| std::array::from_fn(|j| entry(i, j))).collect()
}

/// The Cholesky factor of what rounding and T * z leave of a sphere, unless T sticks out of it.
fn perturbation(rows: &[[f64; WIDTH]], meter: &mut Meter) -> Option<Vec<Vec<f64>>> {
    let sphere = deviation() * deviation() - ROUNDING * ROUNDING;
    let stretch = gadget_deviation() * gadget_deviation();
    let mut factor: Vec<Vec<f64>> = Vec::with_capacity(COLUMNS);
    for own in rows {
        let mut row = Vec::with_capacity(factor.len() + 1);
        for (j, (above, other)) in factor.iter().zip(rows).enumerate() {
            let covariance = -stretch * dot_real(own, other, meter);
            row.push((covariance - dot_real(&row, above, meter)) / above[j]);
        }
        let rest = sphere - stretch * dot_real(own, own, meter) - dot_real(&row, &row, meter);
        row.push((rest > 0.0).then(|| rest.sqrt())?);
        factor.push(row);
    }
    Some(factor)
}

fn kernel(meter: &mut Meter) -> Vec<[[f64; DIGITS]; 2]> {
    let mut kernel: Vec<[[f64; DIGITS]; 2]> = Vec::new();
    for j in 0..DIGITS {
        // One unit of a digit is worth the base in the digit below; the last carries out.
        let basis =
            std::array::from_fn(|at| BASE as f64 * f64::from(at == j) - f64::from(at == j + 1));
        let mut normal: [f64; DIGITS] = basis;
        for [_, earlier] in &kernel {
            let along = dot_real(&basis, earlier, meter) / dot_real(earlier, earlier, meter);
            normal.iter_mut().zip(earlier).for_each(|(entry, earlier)| *entry -= along * earlier);
        }
        kernel.push([basis, normal]);
    }
    kernel
}
