//! Row combinations on AVX-512 IFMA, chosen at run time.
//!
//! Eight columns take a lane each, as five limbs of 52 bits. Their sums are reduced by Montgomery's
//! method, which divides by R = 2^260; one more product and reduction undo that.
#![allow(clippy::needless_range_loop, reason = "these loops must unroll into registers")]

use std::sync::LazyLock;

use super::avx2;
use super::instructions::{Ifma, Lanes};
use crate::Symbol;
use crate::sum::Term;
use crate::symbol::{MODULUS, NEGATIVE_INVERSE};

const LANES: usize = 8;
const LIMBS: usize = 5;
const BITS: usize = 52;
const LOW_BITS: u64 = (1 << BITS) - 1;
/// More terms than this could overflow a limb, or leave a reduced sum above R.
const MOST_TERMS: usize = 256;

type Limbs<S> = [<S as Lanes<LANES>>::Words; LIMBS];
type Wide<S> = [<S as Lanes<LANES>>::Words; 2 * LIMBS];

#[derive(Clone, Copy)]
struct Kernel<S>(S);

/// Does the work of [`combine_rows`](super::combine_rows), or says that it is better done without
/// AVX-512, as it is for factors so narrow that reducing would take most of the time. No factor has
/// more than `bits` bits.
pub(super) fn combine(simd: impl Ifma, terms: &[Term], bits: u32, sums: &mut [Symbol]) -> bool {
    if terms.is_empty() || bits <= avx2::DIGIT_BITS || sums.len() < LANES {
        return false;
    }
    for (part, terms) in terms.chunks(MOST_TERMS).enumerate() {
        match (bits as usize).div_ceil(BITS) {
            1 => Kernel(simd).combine::<1>(terms, part > 0, sums),
            2 | 3 => Kernel(simd).combine::<3>(terms, part > 0, sums),
            _ => Kernel(simd).combine::<LIMBS>(terms, part > 0, sums),
        }
    }
    true
}

/// The lowest `N` limbs of an integer.
#[inline(always)]
fn limbs_of<const N: usize>(words: [u64; 4]) -> [u64; N] {
    std::array::from_fn(|at| {
        let (word, shift) = (at * BITS / 64, at * BITS % 64);
        let above = u128::from(words.get(word + 1).copied().unwrap_or(0));
        ((above << 64 | u128::from(words[word])) >> shift) as u64 & LOW_BITS
    })
}

impl<S: Ifma> Kernel<S> {
    /// Stores the sums, or adds them to what is there. Factors have at most `N` limbs.
    fn combine<const N: usize>(self, terms: &[Term], adds: bool, sums: &mut [Symbol]) {
        static R_SQUARED: LazyLock<[u64; LIMBS]> = LazyLock::new(|| {
            limbs_of((0..2 * LIMBS * BITS).fold(Symbol::ONE, |power, _| power + power).0)
        });
        let r_squared = &*R_SQUARED;
        self.0.run(
            #[inline(always)]
            || {
                for done in (0..sums.len()).step_by(LANES) {
                    // The last block overlaps the one before it.
                    let first = done.min(sums.len() - LANES);
                    let mut total = [self.0.splat(0); 2 * LIMBS];
                    for (factor, row) in terms {
                        let columns = self.load(&row[first..first + LANES]);
                        self.add_product(&mut total, &columns, &limbs_of::<N>(factor.0));
                    }
                    let mut restored = [self.0.splat(0); 2 * LIMBS];
                    self.add_product(&mut restored, &self.reduce(total), r_squared);
                    let words = self.store(&self.reduce(restored));
                    for lane in done - first..LANES {
                        // Adding takes a value below 2r to one below r.
                        let reduced = Symbol(words.map(|word| word[lane])) + Symbol::ZERO;
                        let sum = &mut sums[first + lane];
                        *sum = if adds { *sum + reduced } else { reduced };
                    }
                }
            },
        );
    }

    /// `low` shifted down by `down` bits, with `high` shifted up by `up` above it.
    #[inline(always)]
    fn join(self, low: S::Words, down: usize, high: S::Words, up: usize) -> S::Words {
        let low = self.0.shift_right(low, down);
        self.0.or(low, self.0.shift_left(high, up))
    }

    /// Eight symbols' limbs. The multiplier ignores the bits that are left above each.
    #[inline(always)]
    fn load(self, symbols: &[Symbol]) -> Limbs<S> {
        let mut pairs = [self.0.splat(0); 4];
        for at in 0..4 {
            pairs[at] = self.0.load_two([symbols[2 * at].0, symbols[2 * at + 1].0]);
        }
        let mut words = [self.0.splat(0); LIMBS];
        for half in 0..2 {
            let from: [u64; LANES] = [0, 4, 8, 12, 1, 5, 9, 13].map(|lane| lane + 2 * half as u64);
            let first = self.0.shuffle(self.0.load(from), pairs[0], pairs[1]);
            let second = self.0.shuffle(self.0.load(from), pairs[2], pairs[3]);
            words[2 * half] =
                self.0.shuffle(self.0.load([0, 1, 2, 3, 8, 9, 10, 11]), first, second);
            words[2 * half + 1] =
                self.0.shuffle(self.0.load([4, 5, 6, 7, 12, 13, 14, 15]), first, second);
        }
        let mut limbs = words;
        for at in 1..LIMBS {
            let (word, shift) = (at * BITS / 64, at * BITS % 64);
            limbs[at] = self.join(words[word], shift, words[word + 1], 64 - shift);
        }
        limbs
    }

    /// The words of integers below 2^256.
    #[inline(always)]
    fn store(self, limbs: &Limbs<S>) -> [[u64; LANES]; 4] {
        let mut words = [[0; LANES]; 4];
        for at in 0..4 {
            let shift = at * (64 - BITS);
            words[at] = *self.0.words(&self.join(limbs[at], shift, limbs[at + 1], BITS - shift));
        }
        words
    }

    #[inline(always)]
    fn add_at(self, total: &mut Wide<S>, at: usize, a: S::Words, b: u64) {
        total[at] = self.0.add_low(total[at], a, self.0.splat(b));
        total[at + 1] = self.0.add_high(total[at + 1], a, self.0.splat(b));
    }

    #[inline(always)]
    fn add_product<const N: usize>(
        self,
        total: &mut Wide<S>,
        columns: &Limbs<S>,
        factor: &[u64; N],
    ) {
        for i in 0..N {
            for j in 0..LIMBS {
                self.add_at(total, i + j, columns[j], factor[i]);
            }
        }
    }

    /// The total over R, modulo r. It is larger than the total over R by less than r.
    #[inline(always)]
    fn reduce(self, mut total: Wide<S>) -> Limbs<S> {
        let modulus = limbs_of::<LIMBS>(MODULUS);
        for i in 0..LIMBS {
            let inverse = self.0.splat(NEGATIVE_INVERSE);
            let quotient = self.0.add_low(self.0.splat(0), total[i], inverse);
            for j in 0..LIMBS {
                self.add_at(&mut total, i + j, quotient, modulus[j]);
            }
            self.carry(&mut total, i);
        }
        for at in LIMBS..2 * LIMBS - 1 {
            self.carry(&mut total, at);
        }
        [total[5], total[6], total[7], total[8], total[9]]
    }

    #[inline(always)]
    fn carry(self, total: &mut Wide<S>, at: usize) {
        let excess = self.0.shift_right(total[at], BITS);
        total[at + 1] = self.0.add(total[at + 1], excess);
        total[at] = self.0.and(total[at], self.0.splat(LOW_BITS));
    }
}
