//! Many square roots at once.

use super::field::Fp;
use super::lanes::Lanes;

/// [`Fp::square_root`] of each value.
pub(super) fn square_roots(values: &[Fp]) -> Vec<Fp> {
    match Lanes::side_by_side(values.len(), 2) {
        Some(lanes) => lanes.quarter_powers(values),
        None => values.iter().map(|value| value.square_root()).collect(),
    }
}
