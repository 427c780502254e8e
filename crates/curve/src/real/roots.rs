//! Many square roots at once.

use super::field::Fp;
use super::lanes::{self, Simd};

/// [`Fp::square_root`] of each value.
pub(super) fn square_roots(values: &[Fp]) -> Vec<Fp> {
    match Simd::detect().filter(|_| values.len() >= 2) {
        Some(simd) => lanes::quarter_powers(simd, values),
        None => values.iter().map(|value| value.square_root()).collect(),
    }
}
