//! Row combinations on AVX2, chosen at run time.
//!
//! A symbol fills one register as eight 32-bit words. Times a *digit* of at most 24 bits, its even
//! and odd words give two registers of 64-bit products, 256 of which add up without a carry. Such
//! a sum is below 2^32 r, so one short division reduces it.
//!
//! A narrow factor is itself a digit. For a wide one the roles change: the row's symbols are cut
//! into digits, and digit j multiplies the factor times 2^(24 j), which is reduced beforehand.

use std::arch::x86_64::__m256i;

use pulp::bytemuck::cast_ref;
use pulp::cast;
use pulp::x86::V3;

use crate::Symbol;
use crate::sum::{Term, short_remainder};

pub(super) const DIGIT_BITS: u32 = 24;
const DIGITS: usize = Symbol::BITS.div_ceil(DIGIT_BITS) as usize;
const MOST_PRODUCTS: usize = 1 << (32 - DIGIT_BITS);
/// Up to this width, 64-bit multiplications beat cutting symbols into digits.
const MOST_SCALAR_BITS: u32 = 128;
/// Columns that are summed side by side, to share each factor's loads.
const BLOCK: usize = 4;

/// Does the work of [`combine_rows`](super::combine_rows), or says that it is better done without
/// AVX2. No factor has more than `bits` bits.
pub(super) fn combine(terms: &[Term], bits: u32, sums: &mut [Symbol]) -> bool {
    let Some(simd) = V3::try_new().filter(|_| !terms.is_empty()) else { return false };
    if bits <= DIGIT_BITS {
        for (part, terms) in terms.chunks(MOST_PRODUCTS).enumerate() {
            run(simd, &Narrow(terms), part > 0, sums);
        }
    } else if bits > MOST_SCALAR_BITS {
        for (part, terms) in terms.chunks(MOST_PRODUCTS / DIGITS).enumerate() {
            run(simd, &Wide::new(terms), part > 0, sums);
        }
    } else {
        return false;
    }
    true
}

/// Stores a kernel's sums in `sums`, or adds them to what is there.
fn run(simd: V3, kernel: &impl Kernel, adds: bool, sums: &mut [Symbol]) {
    simd.vectorize(
        #[inline(always)]
        || {
            let (blocks, rest) = sums.as_chunks_mut::<BLOCK>();
            for (at, block) in blocks.iter_mut().enumerate() {
                store(&kernel.columns(simd, at * BLOCK), adds, block);
            }
            for (at, sum) in rest.as_chunks_mut::<1>().0.iter_mut().enumerate() {
                store(&kernel.columns(simd, blocks.len() * BLOCK + at), adds, sum);
            }
        },
    );
}

#[inline(always)]
fn store<const N: usize>(totals: &[Total; N], adds: bool, sums: &mut [Symbol; N]) {
    for (sum, total) in sums.iter_mut().zip(totals) {
        let reduced = total.reduce();
        *sum = if adds { *sum + reduced } else { reduced };
    }
}

trait Kernel {
    /// The unreduced sums of `N` columns, starting at `first`.
    fn columns<const N: usize>(&self, simd: V3, first: usize) -> [Total; N];
}

struct Narrow<'a>(&'a [Term<'a>]);

impl Kernel for Narrow<'_> {
    #[inline(always)]
    fn columns<const N: usize>(&self, simd: V3, first: usize) -> [Total; N] {
        let mut totals = [Total::zero(); N];
        for (factor, row) in self.0 {
            let digit = simd.avx._mm256_set1_epi32(factor.0[0] as i32);
            for (total, symbol) in totals.iter_mut().zip(&row[first..][..N]) {
                total.add_product(simd, digit, symbol);
            }
        }
        totals
    }
}

/// Each row, with its factor times 2^(24 j) for each digit j.
struct Wide<'a>(Vec<([Symbol; DIGITS], &'a [Symbol])>);

impl<'a> Wide<'a> {
    fn new(terms: &[Term<'a>]) -> Self {
        let mut shifted: Vec<_> = terms.iter().map(|&(f, row)| ([f; DIGITS], row)).collect();
        // Digit by digit, so that the terms' divisions overlap in the processor.
        for digit in 1..DIGITS {
            for (multiples, _) in &mut shifted {
                let [a, b, c, d] = multiples[digit - 1].0;
                let limb = |low: u64, high: u64| high << DIGIT_BITS | low >> (64 - DIGIT_BITS);
                multiples[digit] =
                    short_remainder([limb(0, a), limb(a, b), limb(b, c), limb(c, d), limb(d, 0)]);
            }
        }
        Self(shifted)
    }
}

impl Kernel for Wide<'_> {
    #[inline(always)]
    fn columns<const N: usize>(&self, simd: V3, first: usize) -> [Total; N] {
        let mut totals = [Total::zero(); N];
        let mask = simd.avx._mm256_set1_epi32((1 << DIGIT_BITS) - 1);
        for (multiples, row) in &self.0 {
            let symbols = &row[first..][..N];
            for (at, multiple) in multiples[..DIGITS - 1].iter().enumerate() {
                for (total, symbol) in totals.iter_mut().zip(symbols) {
                    let digit = simd.avx2._mm256_and_si256(word(simd, symbol, 3 * at), mask);
                    total.add_product(simd, digit, multiple);
                }
            }
            // The last digit is the top two bytes.
            for (total, symbol) in totals.iter_mut().zip(symbols) {
                let digit = simd.avx2._mm256_srli_epi32::<16>(word(simd, symbol, 28));
                total.add_product(simd, digit, &multiples[DIGITS - 1]);
            }
        }
        totals
    }
}

/// Four of a symbol's bytes, in every lane.
#[inline(always)]
fn word(simd: V3, symbol: &Symbol, start: usize) -> __m256i {
    let bytes: &[u8; 32] = cast_ref(&symbol.0);
    let word = bytes[start..].first_chunk().map_or(0, |word| i32::from_le_bytes(*word));
    simd.avx._mm256_set1_epi32(word)
}

/// The integer `even + 2^32 odd`, each being four 64-bit limbs.
#[derive(Clone, Copy)]
struct Total {
    even: __m256i,
    odd: __m256i,
}

impl Total {
    #[inline(always)]
    fn zero() -> Self {
        Self { even: cast([0u64; 4]), odd: cast([0u64; 4]) }
    }

    #[inline(always)]
    fn add_product(&mut self, simd: V3, digit: __m256i, symbol: &Symbol) {
        let (avx2, even) = (simd.avx2, cast(symbol.0));
        let odd = avx2._mm256_srli_epi64::<32>(even);
        self.even = avx2._mm256_add_epi64(self.even, avx2._mm256_mul_epu32(even, digit));
        self.odd = avx2._mm256_add_epi64(self.odd, avx2._mm256_mul_epu32(odd, digit));
    }

    #[inline(always)]
    fn reduce(&self) -> Symbol {
        let (even, odd): (&[u64; 4], &[u64; 4]) = (cast_ref(&self.even), cast_ref(&self.odd));
        let (mut value, mut carry) = ([0; 5], 0);
        for at in 0..4 {
            let sum = (u128::from(odd[at]) << 32) + u128::from(even[at]) + u128::from(carry);
            (value[at], carry) = (sum as u64, (sum >> 64) as u64);
        }
        value[4] = carry;
        short_remainder(value)
    }
}
