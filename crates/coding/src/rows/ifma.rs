//! Row combinations on AVX-512 IFMA, chosen at run time.
//!
//! Eight columns take a lane each, as five limbs of 52 bits. Their sums are reduced by Montgomery's
//! method, which divides by R = 2^260; one more product and reduction undo that.
#![allow(clippy::needless_range_loop, reason = "these loops must unroll into registers")]

use std::arch::x86_64::__m512i;
use std::sync::LazyLock;

use pulp::cast;

use super::avx2;
use crate::Symbol;
use crate::sum::Term;
use crate::symbol::{MODULUS, NEGATIVE_INVERSE};

const LANES: usize = 8;
const LIMBS: usize = 5;
const BITS: usize = 52;
const LOW_BITS: u64 = (1 << BITS) - 1;
/// More terms than this could overflow a limb, or leave a reduced sum above R.
const MOST_TERMS: usize = 256;

pulp::simd_type!({
    pub(super) struct Simd {
        base: f!("avx512f"),
        ifma: f!("avx512ifma"),
    }
});

type Limbs = [__m512i; LIMBS];
type Wide = [__m512i; 2 * LIMBS];

/// Does the work of [`combine_rows`](super::combine_rows), or says that it is better done without
/// AVX-512, as it is for factors so narrow that reducing would take most of the time. No factor has
/// more than `bits` bits.
pub(super) fn combine(terms: &[Term], bits: u32, sums: &mut [Symbol]) -> bool {
    let fits = !terms.is_empty() && bits > avx2::DIGIT_BITS && sums.len() >= LANES;
    let Some(simd) = Simd::try_new().filter(|_| fits) else { return false };
    for (part, terms) in terms.chunks(MOST_TERMS).enumerate() {
        match (bits as usize).div_ceil(BITS) {
            1 => simd.combine::<1>(terms, part > 0, sums),
            2 | 3 => simd.combine::<3>(terms, part > 0, sums),
            _ => simd.combine::<LIMBS>(terms, part > 0, sums),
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

impl Simd {
    /// Stores the sums, or adds them to what is there. Factors have at most `N` limbs.
    fn combine<const N: usize>(self, terms: &[Term], adds: bool, sums: &mut [Symbol]) {
        static R_SQUARED: LazyLock<[u64; LIMBS]> = LazyLock::new(|| {
            limbs_of((0..2 * LIMBS * BITS).fold(Symbol::ONE, |power, _| power + power).0)
        });
        let r_squared = &*R_SQUARED;
        self.vectorize(
            #[inline(always)]
            || {
                for done in (0..sums.len()).step_by(LANES) {
                    // The last block overlaps the one before it.
                    let first = done.min(sums.len() - LANES);
                    let mut total = [self.splat(0); 2 * LIMBS];
                    for (factor, row) in terms {
                        let columns = self.load(&row[first..first + LANES]);
                        self.add_product(&mut total, &columns, &limbs_of::<N>(factor.0));
                    }
                    let mut restored = [self.splat(0); 2 * LIMBS];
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

    #[inline(always)]
    fn splat(self, word: u64) -> __m512i {
        self.base._mm512_set1_epi64(word as i64)
    }

    /// `low` shifted down by `down` bits, with `high` shifted up by `up` above it.
    #[inline(always)]
    fn join(self, low: __m512i, down: usize, high: __m512i, up: usize) -> __m512i {
        let low = self.base._mm512_srlv_epi64(low, self.splat(down as u64));
        self.base._mm512_or_si512(low, self.base._mm512_sllv_epi64(high, self.splat(up as u64)))
    }

    /// Eight symbols' limbs. The multiplier ignores the bits that are left above each.
    #[inline(always)]
    fn load(self, symbols: &[Symbol]) -> Limbs {
        let mut pairs = [self.splat(0); 4];
        for at in 0..4 {
            pairs[at] = cast([symbols[2 * at].0, symbols[2 * at + 1].0]);
        }
        let mut words = [self.splat(0); LIMBS];
        for half in 0..2 {
            let from: [u64; LANES] = [0, 4, 8, 12, 1, 5, 9, 13].map(|lane| lane + 2 * half as u64);
            let first = self.base._mm512_permutex2var_epi64(pairs[0], cast(from), pairs[1]);
            let second = self.base._mm512_permutex2var_epi64(pairs[2], cast(from), pairs[3]);
            words[2 * half] = self.base._mm512_shuffle_i64x2::<0x44>(first, second);
            words[2 * half + 1] = self.base._mm512_shuffle_i64x2::<0xee>(first, second);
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
    fn store(self, limbs: &Limbs) -> [[u64; LANES]; 4] {
        let mut words = [[0; LANES]; 4];
        for at in 0..4 {
            let shift = at * (64 - BITS);
            words[at] = cast(self.join(limbs[at], shift, limbs[at + 1], BITS - shift));
        }
        words
    }

    #[inline(always)]
    fn add_at(self, total: &mut Wide, at: usize, a: __m512i, b: u64) {
        total[at] = self.ifma._mm512_madd52lo_epu64(total[at], a, self.splat(b));
        total[at + 1] = self.ifma._mm512_madd52hi_epu64(total[at + 1], a, self.splat(b));
    }

    #[inline(always)]
    fn add_product<const N: usize>(self, total: &mut Wide, columns: &Limbs, factor: &[u64; N]) {
        for i in 0..N {
            for j in 0..LIMBS {
                self.add_at(total, i + j, columns[j], factor[i]);
            }
        }
    }

    /// The total over R, modulo r. It is larger than the total over R by less than r.
    #[inline(always)]
    fn reduce(self, mut total: Wide) -> Limbs {
        let modulus = limbs_of::<LIMBS>(MODULUS);
        for i in 0..LIMBS {
            let inverse = self.splat(NEGATIVE_INVERSE);
            let quotient = self.ifma._mm512_madd52lo_epu64(self.splat(0), total[i], inverse);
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
    fn carry(self, total: &mut Wide, at: usize) {
        let excess = self.base._mm512_srli_epi64::<52>(total[at]);
        total[at + 1] = self.base._mm512_add_epi64(total[at + 1], excess);
        total[at] = self.base._mm512_and_si512(total[at], self.splat(LOW_BITS));
    }
}
