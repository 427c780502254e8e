//! The twelfth-degree extension, in which pairings take their values, on blst.

use std::mem::MaybeUninit;

use blst::{blst_fp6, blst_fp12};

use super::field::{Field, Fp2, returning};
use super::powers::Cyclotomic;

pub(super) const ZERO6: blst_fp6 = blst_fp6 { fp2: [Fp2::ZERO.0; 3] };
pub(super) const ONE6: blst_fp6 = blst_fp6 { fp2: [Fp2::ONE.0, Fp2::ZERO.0, Fp2::ZERO.0] };

/// An element of the twelfth-degree extension; outside `real`, always one of GT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(pub(super) blst_fp12);

impl Target {
    pub(super) const ONE: Self = Self::new(ONE6, ZERO6);

    pub(super) const fn new(even: blst_fp6, odd: blst_fp6) -> Self {
        Self(blst_fp12 { fp6: [even, odd] })
    }

    /// The coefficients of 1, w, ..., w^5, where w^6 = 1 + i.
    pub(super) fn coefficients(&self) -> [Fp2; 6] {
        std::array::from_fn(|power| Fp2(self.0.fp6[power % 2].fp2[power / 2]))
    }

    pub(super) fn from_coefficients(coefficients: [Fp2; 6]) -> Self {
        let half = |odd: usize| blst_fp6 { fp2: [0, 2, 4].map(|at| coefficients[at + odd].0) };
        Self::new(half(0), half(1))
    }

    /// Squares any element of the extension.
    pub(super) fn square_any(&mut self) {
        let own = &raw mut self.0;
        // SAFETY: it comes from a live reference, and blst lets a result replace its input.
        unsafe { blst::blst_fp12_sqr(own, own) };
    }

    /// Multiplies by the element with these coefficients of 1, w^2 and w^3.
    pub(super) fn multiply_by_line(&mut self, line: &blst_fp6) {
        let own = &raw mut self.0;
        // SAFETY: both come from live references, and blst lets a result replace its input.
        unsafe { blst::blst_fp12_mul_by_xy00z0(own, own, line) };
    }

    pub(super) fn over(&self, other: &Self) -> Self {
        self.times(&Self(returning!(blst::blst_fp12_inverse, &other.0)))
    }
}

impl Cyclotomic for Target {
    fn times(&self, other: &Self) -> Self {
        Self(returning!(blst::blst_fp12_mul, &self.0, &other.0))
    }

    fn square(&self) -> Self {
        Self(returning!(blst::blst_fp12_cyclotomic_sqr, &self.0))
    }

    fn conjugate(mut self) -> Self {
        // SAFETY: the argument is a live, exclusive reference.
        unsafe { blst::blst_fp12_conjugate(&mut self.0) };
        self
    }

    fn frobenius(&self) -> Self {
        Self(returning!(blst::blst_fp12_frobenius_map, &self.0, 1))
    }

    fn frobenius_twice(&self) -> Self {
        Self(returning!(blst::blst_fp12_frobenius_map, &self.0, 2))
    }

    fn take_if(&mut self, other: &Self, mask: u64) {
        for (ours, theirs) in self.0.fp6.iter_mut().zip(&other.0.fp6) {
            for (ours, theirs) in ours.fp2.iter_mut().zip(theirs.fp2) {
                let mut value = Fp2(*ours);
                value.take_if(&Fp2(theirs), mask);
                *ours = value.0;
            }
        }
    }
}
