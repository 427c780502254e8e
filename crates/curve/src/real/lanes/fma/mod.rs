//! Products of integers with 50-bit limbs, on fused multiplications in floating point.
#![allow(clippy::needless_range_loop, reason = "an index names a limb in several arrays")]

mod chain;
mod reduction;

use std::hint::black_box;

use self::chain::{BITS, Chain, HIGH, add_at, float};
use super::instructions::{Floats, Fma, Lanewise};
use super::limbs::{Columns, LIMBS, Limbs, Simd, unrolled};
use super::pair::Pair;

/// One half of the lanes, in floating point.
#[inline(always)]
fn floats<H: Fma>(simd: H, limbs: &Limbs<Pair<H>>, half: usize) -> Limbs<H> {
    let mut floats = [simd.splat(0); LIMBS];
    unrolled!(at in [0 1 2 3 4 5 6 7] floats[at] = float(simd, limbs[at][half]));
    floats
}

/// The columns of a product of four limbs by four, in chains of up to `LENGTH` products.
#[inline(always)]
fn short_product<S: Floats, const LENGTH: usize>(
    simd: S,
    bias: f64,
    [a, b]: [&[S::Words]; 2],
) -> Limbs<S> {
    let mut columns = [simd.splat(0); LIMBS];
    unrolled!(column in [0 1 2 3 4 5 6] {
        let (mut chains, first) = ([Chain::biased(simd, bias); 2], column.saturating_sub(3));
        unrolled!(row in [0 1 2 3] if (first..=column).contains(&row) {
            chains[(row - first) / LENGTH].add(a[row], b[column - row]);
        });
        unrolled!(at in [0 1] chains[at].add_to(&mut columns, column));
    });
    columns
}

/// Adds a product to one half of the lanes, from three short ones (Karatsuba). The third is of
/// differences, as sums would be too wide for a chain.
#[inline(always)]
fn add_half<H: Fma>(simd: H, sum: &mut Columns<Pair<H>>, half: usize, [a, b]: [Limbs<H>; 2]) {
    macro_rules! add {
        ($at:expr, $words:expr) => {
            sum[$at][half] = simd.add(sum[$at][half], $words)
        };
    }
    let low = short_product::<H, 4>(simd, HIGH, [&a[..4], &b[..4]]);
    // Or the compiler mixes all the products' work, and runs out of registers.
    black_box(&low);
    let high = short_product::<H, 4>(simd, HIGH, [&a[4..], &b[4..]]);
    unrolled!(at in [0 1 2 3] {
        let shared = simd.add(low[4 + at], high[at]);
        add!(at, low[at]);
        add!(4 + at, simd.add(shared, low[at]));
        add!(8 + at, simd.add(shared, high[4 + at]));
        add!(12 + at, high[4 + at]);
    });
    black_box(());
    let [mut left, mut right] = [[simd.splat(0); 4]; 2];
    unrolled!(at in [0 1 2 3] {
        (left[at], right[at]) = (simd.float_sub(a[at], a[4 + at]), simd.float_sub(b[4 + at], b[at]));
    });
    let middle = short_product::<H, 2>(simd, 1.5 * HIGH, [&left, &right]);
    unrolled!(at in [0 1 2 3 4 5 6 7] add!(4 + at, middle[at]));
}

// Each of these is a function of its own, or a formula would not fit the instruction cache.
impl<H: Fma> Simd for Pair<H> {
    const BITS: usize = BITS;
    const EXCESS: u32 = 5;
    const HAS_DEAR_PRODUCTS: bool = true;

    #[inline(always)]
    fn add_product(self, sum: &mut Columns<Self>, a: &Limbs<Self>, b: &Limbs<Self>) {
        self.run(
            #[inline(always)]
            move || {
                for half in 0..black_box(2).min(2) {
                    add_half(self.0, sum, half, [floats(self.0, a, half), floats(self.0, b, half)]);
                }
            },
        );
    }

    #[inline(always)]
    fn square(self, a: &Limbs<Self>) -> Columns<Self> {
        self.run(
            #[inline(always)]
            move || {
                let (simd, mut sum) = (self.0, [self.splat(0); 2 * LIMBS]);
                unrolled!(half in [0 1] {
                    let a = floats(simd, a, half);
                    let [mut twice, mut once] = [[simd.splat(0); 2 * LIMBS]; 2];
                    unrolled!(first in [0 2 4 6 8 10 12 14] {
                        // Two columns take turns, as each step of a chain must wait for the last.
                        // Neither has more than four products above the diagonal.
                        let mut chains = [Chain::new(simd); 2];
                        unrolled!(row in [0 1 2 3 4 5 6] unrolled!(side in [0 1] {
                            let other = (first + side).saturating_sub(row);
                            if let Some(&b) = a.get(other) && other > row {
                                chains[side].add(a[row], b);
                            }
                        }));
                        unrolled!(side in [0 1] chains[side].add_to(&mut twice, first + side));
                        add_at(simd, &mut once, first, a[first / 2], a[first / 2]);
                        unrolled!(side in [0 1] {
                            let at = first + side;
                            sum[at][half] = simd.add(simd.add(twice[at], twice[at]), once[at]);
                        });
                    });
                });
                sum
            },
        )
    }

    #[inline(always)]
    fn reduce(self, sum: &Columns<Self>) -> Limbs<Self> {
        self.run(
            #[inline(always)]
            move || self.reduce_by_weights(sum),
        )
    }
}
