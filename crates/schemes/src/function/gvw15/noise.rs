//! How long an honest proof can be, and its bytes.

use morpho_coding::{Meter, Op};

use super::parameters::{BASE, COLUMNS, MODULUS_BITS, NAME, WIDTH, deviation};
use crate::Unsupported;
use crate::function::polynomial::{Bounds, Polynomial};
use crate::function::task::Task;

/// A vector's length strays by about 2.5% from its mean, so this is twelve deviations.
const MARGIN: f64 = 1.3;

/// The greatest Euclidean length of one output's proof.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound(pub(super) u64);

/// Each output's bound, unless its value or its noise would not fit the modulus.
pub(super) fn bounds(task: &Task) -> Result<Vec<Bound>, Unsupported> {
    let remedy = "use fewer or smaller readings or a lower degree, or choose `cft22` or `bcfl23`";
    let ranges = task.function.ranges(&task.range)?;
    if ranges.iter().any(|range| range.end().abs_diff(*range.start()) >> MODULUS_BITS > 0) {
        let reason = format!(
            "the result could wrap: `{NAME}` computes modulo 2^{MODULUS_BITS}, and the function's \
             range is wider"
        );
        return Err(Unsupported::new(reason, remedy));
    }
    let bound = |output| {
        let length = length(output, task);
        // Past half the modulus, every residue has a vector that is short enough.
        let fits = length < (1u64 << (MODULUS_BITS - 1)) as f64;
        fits.then_some(Bound(length as u64)).ok_or_else(|| {
            let reason = format!(
                "under `{NAME}` the noise of this function of degree {} would pass the modulus of \
                 2^{MODULUS_BITS}",
                task.function.degree()
            );
            Unsupported::new(reason, remedy)
        })
    };
    task.function.outputs().iter().map(bound).collect()
}

/// Signatures are independent, so their shares of the noise add as squares.
fn length(output: &Polynomial, task: &Task) -> f64 {
    let longest_digits = (BASE - 1) as f64 * (WIDTH as f64).sqrt();
    let mut shares = vec![0.0; task.function.readings()];
    for (coefficient, factors) in output.terms() {
        // A factor's noise is multiplied by the values of the factors after it.
        let mut later = coefficient.unsigned_abs() as f64;
        for (at, form) in factors.iter().enumerate().rev() {
            let scale = if at == 0 { later } else { later * longest_digits };
            for &(index, weight) in form.weights() {
                shares[index] += scale * weight.unsigned_abs() as f64;
            }
            later *=
                form.bounds(Bounds::of(&task.range)).map_or(u128::MAX, Bounds::magnitude) as f64;
        }
    }
    let squares: f64 = shares.iter().map(|share| share * share).sum();
    MARGIN * deviation() * (COLUMNS as f64 * squares).sqrt()
}

impl Bound {
    /// No entry is longer than the vector, and each has a sign.
    fn entry_bytes(&self) -> usize {
        (u64::BITS - self.0.leading_zeros() + 1).div_ceil(8) as usize
    }

    pub(super) fn proof_bytes(&self) -> usize {
        COLUMNS * self.entry_bytes()
    }

    pub(super) fn encode(&self, vector: &[i64], out: &mut Vec<u8>) {
        vector.iter().for_each(|entry| out.extend(&entry.to_le_bytes()[..self.entry_bytes()]));
    }

    pub(super) fn decode(&self, bytes: &[u8]) -> Vec<i64> {
        let unused = 8 - self.entry_bytes();
        let entry = |bytes: &[u8]| {
            let mut wide = [0; 8];
            wide[unused..].copy_from_slice(bytes);
            i64::from_le_bytes(wide) >> (8 * unused)
        };
        bytes.chunks_exact(self.entry_bytes()).map(entry).collect()
    }

    pub(super) fn admits(&self, vector: &[i64], meter: &mut Meter) -> bool {
        meter.record(Op::IntegerMulAdd, vector.len());
        let squares = vector.iter().map(|entry| u128::from(entry.unsigned_abs()).pow(2));
        squares.fold(0, u128::saturating_add) <= u128::from(self.0).pow(2)
    }
}
