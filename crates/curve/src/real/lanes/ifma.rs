//! Products of 52-bit limbs, on instructions made for them.
#![allow(clippy::needless_range_loop, reason = "these loops must unroll into registers")]

use super::instructions::Ifma;
use super::limbs::{Columns, LIMBS, Limbs, NEGATIVE_INVERSE, Simd, unrolled};

#[inline(always)]
fn add_at<S: Ifma>(simd: S, sum: &mut Columns<S>, at: usize, a: S::Words, b: S::Words) {
    sum[at] = simd.add_low(sum[at], a, b);
    sum[at + 1] = simd.add_high(sum[at + 1], a, b);
}

impl<S: Ifma> Simd for S {
    const BITS: usize = 52;
    const EXCESS: u32 = 1;
    const HAS_DEAR_PRODUCTS: bool = false;

    #[inline(always)]
    fn add_product(self, sum: &mut Columns<S>, a: &Limbs<S>, b: &Limbs<S>) {
        unrolled!(i in [0 1 2 3 4 5 6 7] for j in 0..LIMBS {
            add_at(self, sum, i + j, a[i], b[j]);
        });
    }

    #[inline(always)]
    fn square(self, a: &Limbs<S>) -> Columns<S> {
        let mut sum = [self.splat(0); 2 * LIMBS];
        unrolled!(i in [1 2 3 4 5 6 7] for j in 0..i {
            add_at(self, &mut sum, i + j, a[i], a[j]);
        });
        for at in 0..2 * LIMBS {
            sum[at] = self.add(sum[at], sum[at]);
        }
        for i in 0..LIMBS {
            add_at(self, &mut sum, 2 * i, a[i], a[i]);
        }
        sum
    }

    #[inline(always)]
    fn reduce(self, sum: &Columns<S>) -> Limbs<S> {
        let (mut sum, modulus) = (*sum, &Self::MULTIPLES[1]);
        let inverse = self.splat(NEGATIVE_INVERSE & Self::LOW_BITS);
        unrolled!(i in [0 1 2 3 4 5 6 7] {
            let quotient = self.add_low(self.splat(0), sum[i], inverse);
            // The quotient clears this limb, so its carry is known without waiting for that.
            let rounded_up = self.add(sum[i], self.splat(Self::LOW_BITS));
            let next = self.add(sum[i + 1], self.overflow(rounded_up));
            sum[i + 1] = self.add_high(next, quotient, self.splat(modulus[0]));
            for j in 1..LIMBS {
                add_at(self, &mut sum, i + j, quotient, self.splat(modulus[j]));
            }
        });
        let mut limbs = [self.splat(0); LIMBS];
        limbs.copy_from_slice(&sum[LIMBS..]);
        for at in 0..LIMBS - 1 {
            limbs[at + 1] = self.add(limbs[at + 1], self.overflow(limbs[at]));
            limbs[at] = self.and(limbs[at], self.splat(Self::LOW_BITS));
        }
        limbs
    }
}
