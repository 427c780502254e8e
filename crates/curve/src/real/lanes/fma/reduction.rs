//! Montgomery's reduction on FMA.
//!
//! A quotient takes so long here that eight in a row would leave the multipliers idle. So seven
//! limbs are multiplied by their weights modulo p instead, and only one quotient follows.

use std::hint::black_box;

use super::super::instructions::{Floats, Fma, Lanewise};
use super::super::limbs::{Columns, LIMBS, LOAN, Limbs, NEGATIVE_INVERSE, multiples, unrolled};
use super::super::pair::{Both, Pair};
use super::chain::{BITS, Chain, HIGH, LOW, add_at, constant, float};

const LOW_BITS: u64 = (1 << BITS) - 1;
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

/// What an upper column needs to take its weights in pairs.
#[derive(Clone, Copy)]
struct Paired {
    /// Keeps the column's chain in range, whatever the factors.
    bias: f64,
    /// The column's part of the weights' own products, and its loan, less the chains' biases.
    correction: u64,
}

const PAIRED: &[Paired; LIMBS] = &{
    /// No factor is larger.
    const MOST: i128 = (1 << BITS) + (1 << 13);
    const fn larger(a: i128, b: i128) -> i128 {
        if a > b { a } else { b }
    }
    let (mut all, mut at) = ([Paired { bias: 0.0, correction: 0 }; LIMBS], 0);
    while at < LIMBS - 1 {
        // Rounding moves each of the four products by up to half a step.
        let (mut below, mut above, mut own, mut row) = (4 << BITS, 4 << BITS, 0, 0);
        while row < LIMBS {
            let (v, w) = (WEIGHTS[at + 1][row] as i128, WEIGHTS[at + 1][row + 1] as i128);
            below += larger(v * w, (MOST - v) * (MOST - w));
            above += larger(v * (MOST - w), (MOST - v) * w);
            (own, row) = (own + v * w, row + 2);
        }
        assert!(below + above < HIGH as i128, "a chain may overflow");
        let bias = HIGH + (below >> BITS << BITS) as f64;
        let low = (own as u64 & LOW_BITS).wrapping_add(LOAN).wrapping_sub(LOW.to_bits());
        let high = ((own >> BITS) as u64).wrapping_sub(LOAN >> BITS).wrapping_sub(bias.to_bits());
        all[at] = Paired { bias, correction: all[at].correction.wrapping_add(low) };
        all[at + 1].correction = high;
        at += 1;
    }
    all
};

impl<H: Fma> Pair<H> {
    /// The multiple of p that clears a column.
    #[inline(always)]
    fn quotient(self, column: Both<H>) -> Both<H> {
        let (mask, mut halves) = (self.splat(LOW_BITS), [self.splat(0); 2]);
        let inverse = constant(self, (NEGATIVE_INVERSE & LOW_BITS) as f64);
        add_at(self, &mut halves, 0, float(self, self.and(column, mask)), inverse);
        float(self, self.and(halves[0], mask))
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
        let mut chains = [Chain::new(self); 2];
        unrolled!(row in [0 4 1 5 2 6 3] {
            chains[row / 4].add(factors[row], constant(self, WEIGHTS[0][row]));
        });
        unrolled!(side in [0 1] chains[side].add_to(&mut two, 0));
        factors[FOLDED] = self.quotient(two[0]);
        add_at(self, &mut two, 0, factors[FOLDED], constant(self, WEIGHTS[0][FOLDED]));
        let excess = self.shift_right(self.add(two[0], self.splat(LOAN)), BITS);
        (factors, self.add(self.sub(two[1], self.splat(LOAN >> BITS)), excess))
    }

    /// Two factors f and g with weights v and w take one product (Winograd 1968), as fv + gw is
    /// (w - f)(g - v) + fg + vw. All columns share fg, and vw is a constant.
    #[inline(always)]
    pub(super) fn reduce_by_weights(self, sum: &Columns<Self>) -> Limbs<Self> {
        let (factors, excess) = self.clear(sum);
        let (mut shared, mut chain) = ([self.splat(0); 2], Chain::new(self));
        unrolled!(row in [0 2 4] chain.add(factors[row], factors[row + 1]));
        chain.add_to(&mut shared, 0);
        // A factor may be a little wider than a limb, so a fourth product might not fit that chain.
        add_at(self, &mut shared, 0, factors[6], factors[7]);
        let (both, mut excess) = (self.add(shared[0], shared[1]), self.sub(excess, shared[1]));
        let mut limbs = [self.splat(0); LIMBS];
        // Unrolled, this loop runs out of registers.
        for at in 0..black_box(LIMBS).min(LIMBS - 1) {
            let (mut chain, weights) = (Chain::biased(self, PAIRED[at].bias), &WEIGHTS[at + 1]);
            unrolled!(row in [0 2 4 6] {
                let (v, w) = (constant(self, weights[row]), constant(self, weights[row + 1]));
                chain.add(self.float_sub(w, factors[row]), self.float_sub(factors[row + 1], v));
            });
            let [low, high] = chain.halves.unwrap_or([self.splat(0); 2]);
            let known =
                self.add(self.add(sum[LIMBS + at], both), self.splat(PAIRED[at].correction));
            let column = self.add(self.add(known, low), excess);
            limbs[at] = self.and(column, self.splat(LOW_BITS));
            excess = self.add(self.shift_right(column, BITS), high);
        }
        let known = self.add(shared[1], self.splat(PAIRED[LIMBS - 1].correction));
        limbs[LIMBS - 1] = self.add(self.add(sum[2 * LIMBS - 1], known), excess);
        limbs
    }
}
