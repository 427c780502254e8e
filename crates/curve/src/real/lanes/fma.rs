//! Products of 50-bit limbs, in floating point and yet exact.
//!
//! Adding 2^102 to a product rounds it to a multiple of 2^50, which is its high half. A second
//! fused multiplication takes that away and leaves the low half (as in Emmart, Zheng and Weems
//! 2018, but rounding to nearest, so that low halves are signed). Every value is a whole number, so
//! none is subnormal and the time does not depend on them.
#![allow(clippy::needless_range_loop, reason = "an index names a limb in several arrays")]

use std::hint::black_box;

use super::instructions::{Floats, Fma, Lanewise};
use super::limbs::{Columns, LIMBS, LOAN, Limbs, NEGATIVE_INVERSE, Simd, multiples, unrolled};
use super::pair::{Both, Pair};

const BITS: usize = 50;
const LOW_BITS: u64 = (1 << BITS) - 1;
/// From here to twice this, an `f64` counts in ones, and so do its bits.
const ONES: f64 = (1u64 << 52) as f64;
/// The same in steps of 2^50, with room for the high halves of a chain.
const HIGH: f64 = ONES * (1u64 << BITS) as f64;
/// With room on either side for the low halves of a chain.
const LOW: f64 = 1.5 * ONES;
/// How many low limbs a reduction replaces by table, rather than one after another.
const FOLDED: usize = LIMBS - 1;

/// What a reduction multiplies by, in each column from `FOLDED` up. For each folded limb that is
/// its weight modulo p, and for the quotient it is p. The former add up to 3.92 p.
const WEIGHTS: &[[f64; LIMBS]; LIMBS] = &{
    let (modulus, mut weights) = (multiples(BITS)[1], [[0.0; LIMBS]; LIMBS]);
    let (mut weight, mut halvings) = ([1, 0, 0, 0, 0, 0, 0, 0, 0], 0);
    while halvings < FOLDED * BITS {
        let (is_odd, mut at) = (weight[0] & 1, 0);
        while at < LIMBS {
            weight[at] += is_odd * modulus[at];
            weight[at + 1] += weight[at] >> BITS;
            weight[at] &= LOW_BITS;
            at += 1;
        }
        (at, halvings) = (0, halvings + 1);
        while at < LIMBS {
            weight[at] = weight[at] >> 1 | (weight[at + 1] & 1) << (BITS - 1);
            if halvings % BITS == 0 {
                assert!(weight[at] < LOW_BITS - (1 << 14), "a chain may overflow");
                weights[at][FOLDED - halvings / BITS] = weight[at] as f64;
                weights[at][FOLDED] = modulus[at] as f64;
            }
            at += 1;
        }
    }
    weights
};

#[inline(always)]
fn constant<S: Floats>(simd: S, value: f64) -> S::Words {
    simd.splat(value.to_bits())
}

#[inline(always)]
fn float<S: Floats>(simd: S, limb: S::Words) -> S::Words {
    simd.float_sub(simd.or(limb, constant(simd, ONES)), constant(simd, ONES))
}

/// One half of the lanes, in floating point.
#[inline(always)]
fn floats<H: Fma>(simd: H, limbs: &Limbs<Pair<H>>, half: usize) -> Limbs<H> {
    let mut floats = [simd.splat(0); LIMBS];
    unrolled!(at in [0 1 2 3 4 5 6 7] floats[at] = float(simd, limbs[at][half]));
    floats
}

/// A sum of up to four products, in floating point: its low half, and its high half.
#[derive(Clone, Copy)]
struct Chain<S: Floats>(S, Option<[S::Words; 2]>);

impl<S: Floats> Chain<S> {
    #[inline(always)]
    fn add(&mut self, a: S::Words, b: S::Words) {
        let simd = self.0;
        self.1 = Some(match self.1 {
            None => {
                let high = simd.float_mul_add(a, b, constant(simd, HIGH));
                [simd.float_mul_add(a, b, simd.float_sub(constant(simd, HIGH + LOW), high)), high]
            }
            Some([low, before]) => {
                let high = simd.float_mul_add(a, b, before);
                [simd.float_add(low, simd.float_mul_add(a, b, simd.float_sub(before, high))), high]
            }
        });
    }

    /// Adds the halves to a column and the next, as signed integers.
    #[inline(always)]
    fn add_to(self, sum: &mut [S::Words], column: usize) {
        let simd = self.0;
        if let Some([low, high]) = self.1 {
            sum[column] = simd.add(sum[column], simd.sub(low, constant(simd, LOW)));
            sum[column + 1] = simd.add(sum[column + 1], simd.sub(high, constant(simd, HIGH)));
        }
    }
}

/// Adds one product to a column and the next.
#[inline(always)]
fn add_at<S: Floats>(simd: S, sum: &mut [S::Words], column: usize, a: S::Words, b: S::Words) {
    let mut chain = Chain(simd, None);
    chain.add(a, b);
    chain.add_to(sum, column);
}

/// Adds to two neighbouring columns the products that `$factors` gives for each of some rows. The
/// columns take turns, as each step of a chain must wait for the last.
macro_rules! two_columns {
    ($simd:expr, $sum:expr, $first:expr, $rows:tt, |$row:ident, $column:ident| $factors:expr) => {{
        let mut chains = [Chain($simd, None); 2];
        unrolled!($row in $rows unrolled!(side in [0 1] {
            let $column = $first + side;
            if let Some((a, b)) = $factors {
                chains[side].add(a, b);
            }
        }));
        unrolled!(side in [0 1] chains[side].add_to($sum, $first + side));
    }};
}

/// A row's limb and the limb of `b` that it meets in a column, if that is from `least` up.
#[inline(always)]
fn meeting<W: Copy>(a: &[W], b: &[W], [row, column]: [usize; 2], least: usize) -> Option<(W, W)> {
    (row + least..row + LIMBS).contains(&column).then(|| (a[row], b[column - row]))
}

impl<H: Fma> Pair<H> {
    /// Moves a signed column's excess to the next, and gives what is left.
    #[inline(always)]
    fn carry(self, sum: &mut [Both<H>], column: usize) -> Both<H> {
        let raised = self.add(sum[column], self.splat(LOAN));
        let next = self.sub(sum[column + 1], self.splat(LOAN >> BITS));
        sum[column + 1] = self.add(next, self.shift_right(raised, BITS));
        self.and(raised, self.splat(LOW_BITS))
    }

    /// The multiple of p that clears a column.
    #[inline(always)]
    fn quotient(self, column: Both<H>) -> Both<H> {
        let (mask, mut halves) = (self.splat(LOW_BITS), [self.splat(0); 2]);
        let inverse = constant(self, (NEGATIVE_INVERSE & LOW_BITS) as f64);
        add_at(self, &mut halves, 0, float(self, self.and(column, mask)), inverse);
        float(self, self.and(halves[0], mask))
    }

    /// Adds to a column and the next the first `rows` factors times their weights there.
    #[inline(always)]
    fn add_weighted(self, two: &mut [Both<H>; 2], factors: &Limbs<Self>, at: usize, rows: usize) {
        let mut chains = [Chain(self, None); 2];
        unrolled!(row in [0 4 1 5 2 6 3 7] if row < rows {
            chains[row / 4].add(factors[row], constant(self, WEIGHTS[at][row]));
        });
        unrolled!(side in [0 1] chains[side].add_to(two, 0));
    }

    /// Clears the lower half of a sum. Gives the factors that must yet be multiplied by their
    /// weights in the upper half, and what is carried there.
    #[inline(always)]
    fn clear(self, columns: &Columns<Self>) -> (Limbs<Self>, Both<H>) {
        let (mut excess, mut factors) = (self.splat(0), [self.splat(0); LIMBS]);
        // The limbs carry all at once, which leaves each below 2^50 + 2^13.
        unrolled!(at in [0 1 2 3 4 5 6] {
            let lent = if at > 0 { LOAN >> BITS } else { 0 };
            let raised = self.add(columns[at], self.splat(LOAN - lent));
            factors[at] = float(self, self.add(self.and(raised, self.splat(LOW_BITS)), excess));
            excess = self.shift_right(raised, BITS);
        });
        let excess = self.sub(excess, self.splat(LOAN >> BITS));
        let mut two = [self.add(columns[FOLDED], excess), self.splat(0)];
        self.add_weighted(&mut two, &factors, 0, FOLDED);
        factors[FOLDED] = self.quotient(two[0]);
        add_at(self, &mut two, 0, factors[FOLDED], constant(self, WEIGHTS[0][FOLDED]));
        self.carry(&mut two, 0);
        (factors, two[1])
    }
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
                    let (simd, a, b) = (self.0, floats(self.0, a, half), floats(self.0, b, half));
                    black_box((&a, &b));
                    let mut new = [simd.splat(0); 2 * LIMBS];
                    unrolled!(first in [0 2 4 6 8 10 12 14] {
                        let mut chains = [[Chain(simd, None); 2]; 2];
                        unrolled!(row in [0 4 1 5 2 6 3 7] unrolled!(side in [0 1] {
                            if let Some((a, b)) = meeting(&a, &b, [row, first + side], 0) {
                                chains[side][row / 4].add(a, b);
                            }
                        }));
                        unrolled!(side in [0 1] {
                            let column = first + side;
                            unrolled!(rows in [0 1] chains[side][rows].add_to(&mut new, column));
                            sum[column][half] = simd.add(sum[column][half], new[column]);
                        });
                        // Or the compiler mixes all the columns' work, and runs out of registers.
                        black_box(());
                    });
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
                        // No column has more than four products above the diagonal.
                        two_columns!(simd, &mut twice, first, [0 1 2 3 4 5 6], |row, column| {
                            meeting(&a, &a, [row, column], row + 1)
                        });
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

    /// A quotient takes so long here that eight in a row would leave the multipliers idle. So seven
    /// limbs are multiplied by their weights modulo p instead, and only one quotient follows.
    #[inline(always)]
    fn reduce(self, sum: &Columns<Self>) -> Limbs<Self> {
        self.run(
            #[inline(always)]
            move || {
                let (factors, mut excess) = self.clear(sum);
                let mut limbs = [self.splat(0); LIMBS];
                // Unrolled, this loop runs out of registers.
                for at in 0..black_box(LIMBS).min(LIMBS - 1) {
                    let mut two = [sum[LIMBS + at], self.splat(0)];
                    self.add_weighted(&mut two, &factors, at + 1, LIMBS);
                    two[0] = self.add(two[0], excess);
                    limbs[at] = self.carry(&mut two, 0);
                    excess = two[1];
                }
                limbs[LIMBS - 1] = self.add(sum[2 * LIMBS - 1], excess);
                limbs
            },
        )
    }
}
