//! Sums of a few products of 50-bit limbs, in floating point and yet exact.
//!
//! Adding 2^102 to a product rounds it to a multiple of 2^50, which is its high half. A second
//! fused multiplication takes that away and leaves the low half (as in Emmart, Zheng and Weems
//! 2018, but rounding to nearest, so that low halves are signed). Every value is a whole number, so
//! none is subnormal and the time does not depend on them.

use super::super::instructions::Floats;

pub(super) const BITS: usize = 50;
/// From here to twice this, an `f64` counts in ones, and so do its bits.
const ONES: f64 = (1u64 << 52) as f64;
/// The same in steps of 2^50, with room for the high halves of a chain.
pub(super) const HIGH: f64 = ONES * (1u64 << BITS) as f64;
/// With room on either side for the low halves of a chain.
pub(super) const LOW: f64 = 1.5 * ONES;

#[inline(always)]
pub(super) fn constant<S: Floats>(simd: S, value: f64) -> S::Words {
    simd.splat(value.to_bits())
}

#[inline(always)]
pub(super) fn float<S: Floats>(simd: S, limb: S::Words) -> S::Words {
    simd.float_sub(simd.or(limb, constant(simd, ONES)), constant(simd, ONES))
}

/// A sum of up to four products.
#[derive(Clone, Copy)]
pub(super) struct Chain<S: Floats> {
    simd: S,
    bias: f64,
    /// The low half plus `LOW`, and the high half plus the bias.
    pub(super) halves: Option<[S::Words; 2]>,
}

impl<S: Floats> Chain<S> {
    /// For products of limbs.
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self::biased(simd, HIGH)
    }

    /// For products that may be negative. With them, `bias` must stay from `HIGH` to twice that.
    #[inline(always)]
    pub(super) fn biased(simd: S, bias: f64) -> Self {
        Self { simd, bias, halves: None }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, a: S::Words, b: S::Words) {
        let simd = self.simd;
        self.halves = Some(match self.halves {
            None => {
                let high = simd.float_mul_add(a, b, constant(simd, self.bias));
                let rest = simd.float_sub(constant(simd, self.bias + LOW), high);
                [simd.float_mul_add(a, b, rest), high]
            }
            Some([low, before]) => {
                let high = simd.float_mul_add(a, b, before);
                [simd.float_add(low, simd.float_mul_add(a, b, simd.float_sub(before, high))), high]
            }
        });
    }

    /// Adds the halves to a column and the next, as signed integers.
    #[inline(always)]
    pub(super) fn add_to(self, sum: &mut [S::Words], column: usize) {
        let Self { simd, bias, halves } = self;
        if let Some([low, high]) = halves {
            sum[column] = simd.add(sum[column], simd.sub(low, constant(simd, LOW)));
            sum[column + 1] = simd.add(sum[column + 1], simd.sub(high, constant(simd, bias)));
        }
    }
}

/// Adds one product to a column and the next.
#[inline(always)]
pub(super) fn add_at<S: Floats>(
    simd: S,
    sum: &mut [S::Words],
    column: usize,
    a: S::Words,
    b: S::Words,
) {
    let mut chain = Chain::new(simd);
    chain.add(a, b);
    chain.add_to(sum, column);
}
