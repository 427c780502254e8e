//! Sums of products with one reduction at the end: the inner loop of all coding.

use crate::symbol::{MODULUS, NEGATIVE_INVERSE, subtract};
use crate::{Meter, Op, Symbol};

/// A factor, and the row that it multiplies.
pub(crate) type Term<'a> = (Symbol, &'a [Symbol]);

/// floor(2^318 / r), for estimating quotients.
const RECIPROCAL: u64 = 0x8d54_253b_7fb7_8ddf;

/// The sum of `factors[i] * symbols[i]` over the shorter of the two. Narrow factors are faster.
pub fn dot(factors: &[Symbol], symbols: &[Symbol], meter: &mut Meter) -> Symbol {
    let bits = Symbol::widest(factors);
    meter.record_sized(Op::FieldDot, factors.len().min(symbols.len()), bits, 1);
    sum_of_products(bits, factors.iter().zip(symbols))
}

/// Sums `(factor, symbol)` products, where no factor has more than `bits` bits.
#[inline]
pub(crate) fn sum_of_products<'a>(
    bits: u32,
    terms: impl Iterator<Item = (&'a Symbol, &'a Symbol)> + Clone,
) -> Symbol {
    if bits <= 64 {
        return reduce(&mut limb_sum(0, terms));
    }
    let limbs = bits.div_ceil(64) as usize;
    let mut total = [0; 9];
    for limb in 0..limbs {
        let mut carry = false;
        for (into, part) in total[limb..].iter_mut().zip(limb_sum(limb, terms.clone())) {
            (*into, carry) = part.carrying_add(*into, carry);
        }
    }
    reduce(&mut total[..limbs + 5])
}

/// (ab + cd) / 2^256, by one of Montgomery's reductions for both products.
#[inline]
pub(crate) fn scaled_cross([a, b]: [Symbol; 2], [c, d]: [Symbol; 2]) -> Symbol {
    // The total stays below 3r, and so below 2^257.
    let (mut total, mut top) = ([0u64; 4], 0u64);
    for limb in 0..4 {
        let mut above = u128::from(top);
        let mut add = |total: &mut [u64; 4], factor: u64, other: &[u64; 4]| {
            let mut carry = 0;
            for (into, part) in total.iter_mut().zip(other) {
                (*into, carry) = factor.carrying_mul_add(*part, *into, carry);
            }
            above += u128::from(carry);
        };
        add(&mut total, a.0[limb], &b.0);
        add(&mut total, c.0[limb], &d.0);
        let quotient = total[0].wrapping_mul(NEGATIVE_INVERSE);
        add(&mut total, quotient, &MODULUS);
        (total, top) = ([total[1], total[2], total[3], above as u64], (above >> 64) as u64);
    }
    // In the end it is below 2r, as 2r is below 2^256, and adding takes it below r.
    Symbol(total) + Symbol::ZERO
}

/// The integer sum of each symbol times one limb of its factor.
#[inline(always)]
fn limb_sum<'a>(limb: usize, terms: impl Iterator<Item = (&'a Symbol, &'a Symbol)>) -> [u64; 6] {
    let mut total = [0u64; 6];
    for (factor, symbol) in terms {
        let factor = factor.0[limb];
        let mut carry = 0;
        for (into, part) in total.iter_mut().zip(symbol.0) {
            (*into, carry) = factor.carrying_mul_add(part, *into, carry);
        }
        let overflow;
        (total[4], overflow) = total[4].overflowing_add(carry);
        total[5] += u64::from(overflow);
    }
    total
}

/// Reduces an integer of at least five limbs whose top limb is below that of r, by long division.
#[inline(always)]
fn reduce(limbs: &mut [u64]) -> Symbol {
    for low in (0..limbs.len() - 4).rev() {
        if limbs[low + 4] != 0 || limbs[low + 3] >= MODULUS[3] {
            let rest = remainder(std::array::from_fn(|at| limbs[low + at]));
            limbs[low..low + 4].copy_from_slice(&rest);
        }
    }
    Symbol(std::array::from_fn(|at| limbs[at]))
}

/// `value` mod r, for `value` below 2^64 r.
#[inline(always)]
fn remainder(value: [u64; 5]) -> [u64; 4] {
    let reciprocal = u128::from(RECIPROCAL);
    let scaled = u128::from(value[4]) * reciprocal + ((u128::from(value[3]) * reciprocal) >> 64);
    // Never too large, and at most three too small.
    let quotient = (scaled >> 62) as u64;
    let (mut multiple, mut carry) = ([0; 5], 0);
    for (into, limb) in multiple.iter_mut().zip(MODULUS) {
        (*into, carry) = quotient.carrying_mul(limb, carry);
    }
    multiple[4] = carry;
    let mut rest = subtract(value, multiple).0;
    let modulus = [MODULUS[0], MODULUS[1], MODULUS[2], MODULUS[3], 0];
    while let (smaller, false) = subtract(rest, modulus) {
        rest = smaller;
    }
    [rest[0], rest[1], rest[2], rest[3]]
}

/// `value` mod r, for `value` below 2^32 r.
#[cfg(any(test, target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn short_remainder(value: [u64; 5]) -> Symbol {
    /// 2^256 - r.
    const NEGATED: [u64; 4] = [!MODULUS[0] + 1, !MODULUS[1], !MODULUS[2], !MODULUS[3]];
    // Never too large, and too small by one about once in 2^30 times, so that the rest fits four
    // limbs and the last step is hardly ever taken.
    let top = value[4] << 32 | value[3] >> 32;
    let quotient = ((u128::from(top) * u128::from(RECIPROCAL)) >> 94) as u64;
    let (mut rest, mut carry) = ([0; 4], 0);
    for at in 0..4 {
        (rest[at], carry) = quotient.carrying_mul_add(NEGATED[at], value[at], carry);
    }
    if rest[3] >= MODULUS[3]
        && let (smaller, false) = subtract(rest, MODULUS)
    {
        return Symbol(smaller);
    }
    Symbol(rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    #[test]
    fn a_scaled_cross_product_is_two_products_over_the_radix() {
        let mut stream = Stream::new(1, "test", 0);
        let half = Symbol::from(u128::MAX) + Symbol::ONE;
        for _ in 0..2000 {
            let [a, b, c, d] = [(); 4].map(|()| {
                let choices =
                    [Symbol::ZERO, Symbol::ONE, -Symbol::ONE, Symbol::random(&mut stream)];
                choices[stream.below(6).min(3) as usize]
            });
            assert_eq!(scaled_cross([a, b], [c, d]) * half * half, a * b + c * d);
        }
    }
}
