//! Integers of eight 52-bit limbs, one in each lane, and Montgomery's reduction by R = 2^416.
//!
//! R is 2^35 times the modulus p, so factors may be large multiples of p and nothing but a product
//! is ever reduced.
#![allow(clippy::needless_range_loop, reason = "these loops must unroll into registers")]

use super::super::field::MODULUS;
use super::simd::{LANES, Simd, Words};

pub(super) const LIMBS: usize = 8;
const BITS: usize = 52;
const LOW_BITS: u64 = (1 << BITS) - 1;
/// -1 / p modulo 2^52.
const NEGATIVE_INVERSE: u64 = 0x89f3_fffc_fffc_fffd & LOW_BITS;

pub(super) type Limbs = [Words; LIMBS];

/// Zero, and then p times 1, 2, 4 and so on.
static MULTIPLES: [[u64; LIMBS]; 20] = {
    let mut multiples = [[0; LIMBS]; 20];
    let mut bit = 0;
    while bit < 381 * 19 {
        let (shift, from) = (bit / 381, bit % 381);
        let to = from + shift;
        multiples[shift + 1][to / BITS] |= (MODULUS[from / 64] >> (from % 64) & 1) << (to % BITS);
        bit += 1;
    }
    multiples
};

/// Cuts integers of six 64-bit words, least significant first, into limbs.
#[inline(always)]
pub(super) fn from_words(simd: Simd, words: &[[u64; LANES]; 6]) -> Limbs {
    let mut limbs = [simd.splat(0); LIMBS];
    for at in 0..LIMBS {
        let (word, shift) = (at * BITS / 64, at * BITS % 64);
        let mut limb = simd.shift_right(simd.load(words[word]), shift);
        if shift + BITS > 64 && word < 5 {
            limb = simd.or(limb, simd.shift_left(simd.load(words[word + 1]), 64 - shift));
        }
        limbs[at] = simd.and(limb, simd.splat(LOW_BITS));
    }
    limbs
}

/// Undoes [`from_words`], for integers below 2^384.
#[inline(always)]
pub(super) fn to_words(simd: Simd, limbs: &Limbs) -> [[u64; LANES]; 6] {
    let mut words = [[0; LANES]; 6];
    for at in 0..6 {
        let (first, shift) = (at * 64 / BITS, at * 64 % BITS);
        let mut word = simd.shift_right(limbs[first], shift);
        word = simd.or(word, simd.shift_left(limbs[first + 1], BITS - shift));
        if 2 * BITS - shift < 64 {
            word = simd.or(word, simd.shift_left(limbs[first + 2], 2 * BITS - shift));
        }
        words[at] = simd.store(word);
    }
    words
}

/// Adds at least `least` times p, and says how many times that was.
#[inline(always)]
pub(super) fn raise(simd: Simd, limbs: &mut Limbs, least: u32) -> u32 {
    if least == 0 {
        return 0;
    }
    let times = least.next_power_of_two();
    let multiple = &MULTIPLES[times.trailing_zeros() as usize + 1];
    for at in 0..LIMBS {
        limbs[at] = simd.add(limbs[at], simd.splat(multiple[at]));
    }
    times
}

/// Brings the signed limbs of an integer that is not negative back to 52 bits.
#[inline(always)]
pub(super) fn carry(simd: Simd, limbs: &mut Limbs) {
    for at in 0..LIMBS - 1 {
        limbs[at + 1] = simd.add(limbs[at + 1], simd.overflow(limbs[at]));
        limbs[at] = simd.and(limbs[at], simd.splat(LOW_BITS));
    }
}

/// Repeats a statement with each limb's number as a constant.
macro_rules! for_each_limb {
    ($at:ident => $body:expr) => {
        for_each_limb!($at => $body; 0 1 2 3 4 5 6 7)
    };
    ($at:ident => $body:expr; $($number:literal)*) => {
        $({
            let $at: usize = $number;
            $body;
        })*
    };
}

/// A sum of products, not yet reduced. It must stay between -pR and pR.
pub(super) struct Wide(Simd, [Words; 2 * LIMBS]);

impl Wide {
    #[inline(always)]
    pub(super) fn zero(simd: Simd) -> Self {
        Self(simd, [simd.splat(0); 2 * LIMBS])
    }

    #[inline(always)]
    fn add_at(&mut self, at: usize, a: Words, b: Words) {
        let Self(simd, sum) = self;
        sum[at] = simd.add_low(sum[at], a, b);
        sum[at + 1] = simd.add_high(sum[at + 1], a, b);
    }

    #[inline(always)]
    pub(super) fn add_product(&mut self, a: &Limbs, b: &Limbs) {
        for_each_limb!(i => for j in 0..LIMBS {
            self.add_at(i + j, a[i], b[j]);
        });
    }

    #[inline(always)]
    pub(super) fn square(simd: Simd, a: &Limbs) -> Self {
        let mut wide = Self::zero(simd);
        for_each_limb!(i => for j in 0..i {
            wide.add_at(i + j, a[i], a[j]);
        });
        for at in 0..2 * LIMBS {
            wide.1[at] = simd.add(wide.1[at], wide.1[at]);
        }
        for i in 0..LIMBS {
            wide.add_at(2 * i, a[i], a[i]);
        }
        wide
    }

    /// pR less this sum, which is its negative modulo p.
    #[inline(always)]
    pub(super) fn negate(&mut self) {
        let Self(simd, sum) = self;
        for at in 0..LIMBS {
            sum[at] = simd.sub(simd.splat(0), sum[at]);
            sum[LIMBS + at] = simd.sub(simd.splat(MULTIPLES[1][at]), sum[LIMBS + at]);
        }
    }

    /// The sum over R, modulo p. It is larger than the sum over R by less than p.
    #[inline(always)]
    pub(super) fn reduce(mut self) -> Limbs {
        let simd = self.0;
        for_each_limb!(i => {
            let quotient = simd.add_low(simd.splat(0), self.1[i], simd.splat(NEGATIVE_INVERSE));
            // The quotient clears this limb, so its carry is known without waiting for that.
            let rounded_up = simd.add(self.1[i], simd.splat(LOW_BITS));
            let next = simd.add(self.1[i + 1], simd.overflow(rounded_up));
            self.1[i + 1] = simd.add_high(next, quotient, simd.splat(MULTIPLES[1][0]));
            for j in 1..LIMBS {
                self.add_at(i + j, quotient, simd.splat(MULTIPLES[1][j]));
            }
        });
        let mut limbs = [simd.splat(0); LIMBS];
        limbs.copy_from_slice(&self.1[LIMBS..]);
        carry(simd, &mut limbs);
        limbs
    }
}
