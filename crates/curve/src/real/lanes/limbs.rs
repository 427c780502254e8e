//! Integers of eight limbs, one in each lane, and Montgomery's reduction by R = 2^(8 BITS).
//!
//! R is over 2^19 times the modulus p, so factors may be large multiples of p and little but a
//! product is ever reduced.
#![allow(clippy::needless_range_loop, reason = "these loops must unroll into registers")]

use super::super::field::MODULUS;
use super::instructions::{Eight, LANES, Lanewise};

pub(super) const LIMBS: usize = 8;
/// -1 / p modulo 2^64.
pub(super) const NEGATIVE_INVERSE: u64 = 0x89f3_fffc_fffc_fffd;

pub(super) type Limbs<S> = [<S as Lanewise>::Words; LIMBS];
/// A sum of products, whose limbs are signed and have not carried.
pub(super) type Columns<S> = [<S as Lanewise>::Words; 2 * LIMBS];

/// Eight lanes that multiply integers.
pub(super) trait Simd: Eight {
    /// The width of a limb.
    const BITS: usize;
    /// How many times p a reduction may add.
    const EXCESS: u32;
    /// Whether it pays to spare a product with several sums.
    const HAS_DEAR_PRODUCTS: bool;
    const LOW_BITS: u64 = (1 << Self::BITS) - 1;
    const MULTIPLES: &[[u64; LIMBS]; 20] = &multiples(Self::BITS);
    /// R is more than this many times p.
    const ROOM: u64 = 1 << (LIMBS * Self::BITS - 381);

    fn add_product(self, sum: &mut Columns<Self>, a: &Limbs<Self>, b: &Limbs<Self>);
    fn square(self, a: &Limbs<Self>) -> Columns<Self>;
    /// A sum that is not negative over R, modulo p. It is larger than that by less than `EXCESS` p.
    fn reduce(self, sum: &Columns<Self>) -> Limbs<Self>;
}

/// Repeats a statement with each number as a constant.
macro_rules! unrolled {
    ($at:ident in [$($number:literal)*] $body:expr) => {
        $({
            let $at: usize = $number;
            $body;
        })*
    };
}
pub(super) use unrolled;

/// Zero, and then p times 1, 2, 4 and so on.
pub(super) const fn multiples(bits: usize) -> [[u64; LIMBS]; 20] {
    let mut multiples = [[0; LIMBS]; 20];
    let mut bit = 0;
    while bit < 381 * 19 {
        let (shift, from) = (bit / 381, bit % 381);
        let to = from + shift;
        multiples[shift + 1][to / bits] |= (MODULUS[from / 64] >> (from % 64) & 1) << (to % bits);
        bit += 1;
    }
    multiples
}

/// Cuts integers of six 64-bit words, least significant first, times 2^`bits`, into limbs.
#[inline(always)]
pub(super) fn from_words<S: Simd>(simd: S, words: &[[u64; LANES]; 6], bits: usize) -> Limbs<S> {
    let mut limbs = [simd.splat(0); LIMBS];
    limbs[0] = simd.and(simd.shift_left(simd.load(words[0]), bits), simd.splat(S::LOW_BITS));
    for at in 1..LIMBS {
        let (word, shift) = ((at * S::BITS - bits) / 64, (at * S::BITS - bits) % 64);
        let mut limb = simd.shift_right(simd.load(words[word]), shift);
        if shift + S::BITS > 64 && word < 5 {
            limb = simd.or(limb, simd.shift_left(simd.load(words[word + 1]), 64 - shift));
        }
        limbs[at] = simd.and(limb, simd.splat(S::LOW_BITS));
    }
    limbs
}

/// Undoes [`from_words`], for integers below 2^384.
#[inline(always)]
pub(super) fn to_words<S: Simd>(simd: S, limbs: &Limbs<S>) -> [[u64; LANES]; 6] {
    let mut words = [[0; LANES]; 6];
    for at in 0..6 {
        let (first, shift) = (at * 64 / S::BITS, at * 64 % S::BITS);
        let mut word = simd.shift_right(limbs[first], shift);
        word = simd.or(word, simd.shift_left(limbs[first + 1], S::BITS - shift));
        if 2 * S::BITS - shift < 64 {
            word = simd.or(word, simd.shift_left(limbs[first + 2], 2 * S::BITS - shift));
        }
        words[at] = simd.store(word);
    }
    words
}

/// What each limb borrows from the next so as not to be negative, since AVX2 has no signed shift.
pub(super) const LOAN: u64 = 1 << 62;

/// Adds at least `least` times p, and says how many times that was. No limb but the last is then
/// negative.
#[inline(always)]
pub(super) fn raise<S: Simd>(simd: S, limbs: &mut Limbs<S>, least: u32) -> u32 {
    if least == 0 {
        return 0;
    }
    let times = least.next_power_of_two();
    let multiple = &S::MULTIPLES[times.trailing_zeros() as usize + 1];
    for at in 0..LIMBS {
        let borrowed = if at < LIMBS - 1 { LOAN } else { 0 };
        let lent = if at > 0 { LOAN >> S::BITS } else { 0 };
        limbs[at] = simd.add(limbs[at], simd.splat((multiple[at] + borrowed).wrapping_sub(lent)));
    }
    times
}

/// Takes an integer between p and 512 p to one between zero and 2p. It has just been raised, and
/// is the sum of up to 64 whose limbs had carried.
#[inline(always)]
pub(super) fn lower<S: Simd>(simd: S, limbs: &mut Limbs<S>) {
    // The quotient is taken from the bits above this one, and errs on the low side.
    const CUT: usize = 364;
    const RECIPROCAL: u64 = (1 << 32) / ((MODULUS[5] >> (CUT % 64)) + 1 + 64);
    let top = simd.add(limbs[LIMBS - 1], simd.splat(LOAN >> S::BITS));
    let top = simd.shift_right(top, CUT - (LIMBS - 1) * S::BITS);
    let quotient = simd.shift_right(simd.short_product(top, simd.splat(RECIPROCAL)), 32);
    for at in 0..LIMBS {
        let limb = S::MULTIPLES[1][at];
        let low = simd.short_product(quotient, simd.splat(limb));
        let high = simd.shift_left(simd.short_product(quotient, simd.splat(limb >> 32)), 32);
        limbs[at] = simd.sub(limbs[at], simd.add(low, high));
    }
}

/// Brings the limbs of an integer back to their width. None but the last may be negative.
#[inline(always)]
pub(super) fn carry<S: Simd>(simd: S, limbs: &mut Limbs<S>) {
    for at in 0..LIMBS - 1 {
        limbs[at + 1] = simd.add(limbs[at + 1], simd.shift_right(limbs[at], S::BITS));
        limbs[at] = simd.and(limbs[at], simd.splat(S::LOW_BITS));
    }
}

/// The sum of two integers whose limbs have carried.
#[inline(always)]
pub(super) fn sum<S: Simd>(simd: S, a: &Limbs<S>, b: &Limbs<S>) -> Limbs<S> {
    let mut sum = *a;
    unrolled!(at in [0 1 2 3 4 5 6 7] sum[at] = simd.add(a[at], b[at]));
    carry(simd, &mut sum);
    sum
}

/// Replaces a sum below pR by pR less it, which is its negative modulo p.
#[inline(always)]
pub(super) fn negate<S: Simd>(simd: S, sum: &mut Columns<S>) {
    for at in 0..LIMBS {
        sum[at] = simd.sub(simd.splat(0), sum[at]);
        sum[LIMBS + at] = simd.sub(simd.splat(S::MULTIPLES[1][at]), sum[LIMBS + at]);
    }
}
