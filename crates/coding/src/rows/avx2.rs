//! Row combinations on AVX2, chosen at run time.
//!
//! A symbol fills one register as eight 32-bit words. Times a *digit* of at most 24 bits, its even
//! and odd words give two registers of 64-bit products, 256 of which add up without a carry. Such
//! a sum is below 2^32 r, so one short division reduces it.
//!
//! A narrow factor is itself a digit. For a wide one the roles change: the row's symbols are cut
//! into digits, and digit j multiplies the factor times 2^(24 j), which is reduced beforehand.

use super::instructions::Avx2;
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
pub(super) fn combine(simd: impl Avx2, terms: &[Term], bits: u32, sums: &mut [Symbol]) -> bool {
    if terms.is_empty() {
        return false;
    }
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
fn run(simd: impl Avx2, kernel: &impl Kernel, adds: bool, sums: &mut [Symbol]) {
    simd.run(
        #[inline(always)]
        || {
            let (blocks, rest) = sums.as_chunks_mut::<BLOCK>();
            for (at, block) in blocks.iter_mut().enumerate() {
                store(simd, &kernel.columns(simd, at * BLOCK), adds, block);
            }
            for (at, sum) in rest.as_chunks_mut::<1>().0.iter_mut().enumerate() {
                store(simd, &kernel.columns(simd, blocks.len() * BLOCK + at), adds, sum);
            }
        },
    );
}

#[inline(always)]
fn store<S: Avx2, const N: usize>(
    simd: S,
    totals: &[Total<S>; N],
    adds: bool,
    sums: &mut [Symbol; N],
) {
    for (sum, total) in sums.iter_mut().zip(totals) {
        let reduced = total.reduce(simd);
        *sum = if adds { *sum + reduced } else { reduced };
    }
}

trait Kernel {
    /// The unreduced sums of `N` columns, starting at `first`.
    fn columns<S: Avx2, const N: usize>(&self, simd: S, first: usize) -> [Total<S>; N];
}

struct Narrow<'a>(&'a [Term<'a>]);

impl Kernel for Narrow<'_> {
    #[inline(always)]
    fn columns<S: Avx2, const N: usize>(&self, simd: S, first: usize) -> [Total<S>; N] {
        let mut totals = [Total::zero(simd); N];
        for (factor, row) in self.0 {
            let digit = simd.splat(factor.0[0] as u32);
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
    fn columns<S: Avx2, const N: usize>(&self, simd: S, first: usize) -> [Total<S>; N] {
        let mut totals = [Total::zero(simd); N];
        let mask = simd.splat((1 << DIGIT_BITS) - 1);
        for (multiples, row) in &self.0 {
            let symbols = &row[first..][..N];
            for (at, multiple) in multiples[..DIGITS - 1].iter().enumerate() {
                for (total, symbol) in totals.iter_mut().zip(symbols) {
                    let digit = simd.and(simd.splat_bytes(&symbol.0, 3 * at), mask);
                    total.add_product(simd, digit, multiple);
                }
            }
            // The last digit is the top two bytes.
            for (total, symbol) in totals.iter_mut().zip(symbols) {
                let digit = simd.shift_right(simd.splat_bytes(&symbol.0, 28), 48);
                total.add_product(simd, digit, &multiples[DIGITS - 1]);
            }
        }
        totals
    }
}

/// The integer `even + 2^32 odd`, each being four 64-bit limbs.
#[derive(Clone, Copy)]
struct Total<S: Avx2> {
    even: S::Words,
    odd: S::Words,
}

impl<S: Avx2> Total<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self { even: simd.splat(0), odd: simd.splat(0) }
    }

    #[inline(always)]
    fn add_product(&mut self, simd: S, digit: S::Words, symbol: &Symbol) {
        let even = simd.load(symbol.0);
        let odd = simd.shift_right(even, 32);
        self.even = simd.add(self.even, simd.product(even, digit));
        self.odd = simd.add(self.odd, simd.product(odd, digit));
    }

    #[inline(always)]
    fn reduce(&self, simd: S) -> Symbol {
        let (even, odd) = (simd.words(&self.even), simd.words(&self.odd));
        let (mut value, mut carry) = ([0; 5], 0);
        for at in 0..4 {
            let sum = (u128::from(odd[at]) << 32) + u128::from(even[at]) + u128::from(carry);
            (value[at], carry) = (sum as u64, (sum >> 64) as u64);
        }
        value[4] = carry;
        short_remainder(value)
    }
}
