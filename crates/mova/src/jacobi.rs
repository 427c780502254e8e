//! The Jacobi symbol (a / b), for an odd b.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use morpho_coding::{Meter, Op};

use crate::ring::record;

/// A residue symbol, and the work that it took.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Residue {
    /// t, where the symbol is (-1)^t or, if it is quartic, i^t. `None` if there is a common factor.
    pub(crate) exponent: Option<u32>,
    pub(crate) iterations: usize,
}

fn low(number: &UBig) -> u8 {
    number.as_words().first().map_or(0, |&word| word as u8)
}

/// Takes the twos out of `a`, and says whether that flips the sign.
fn halve(a: &mut UBig, b: &UBig) -> bool {
    let twos = a.trailing_zeros().unwrap_or(0);
    *a >>= twos;
    twos % 2 == 1 && matches!(low(b) & 7, 3 | 5)
}

/// Swaps two odd numbers, and says whether that flips the sign.
fn swap(a: &mut UBig, b: &mut UBig) -> bool {
    std::mem::swap(a, b);
    low(a) & low(b) & 3 == 3
}

/// By remainders, as in Euclid's algorithm.
pub(crate) fn euclid(a: &UBig, b: &UBig) -> Residue {
    let (mut a, mut b, mut is_minus, mut iterations) = (a % b, b.clone(), false, 0);
    while !a.is_zero() {
        is_minus ^= halve(&mut a, &b);
        is_minus ^= swap(&mut a, &mut b);
        a %= &b;
        iterations += 1;
    }
    Residue { exponent: b.is_one().then_some(is_minus.into()), iterations }
}

/// By one remainder, and then differences.
pub(crate) fn binary(a: &UBig, b: &UBig) -> Residue {
    let (mut a, mut b, mut is_minus, mut iterations) = (a % b, b.clone(), false, 0);
    while !a.is_zero() {
        is_minus ^= halve(&mut a, &b);
        is_minus ^= a < b && swap(&mut a, &mut b);
        a -= &b;
        iterations += 1;
    }
    Residue { exponent: b.is_one().then_some(is_minus.into()), iterations }
}

/// The faster of the two, metered: 1 for a non-residue, and else 0.
pub(crate) fn bit(a: &UBig, b: &UBig, meter: &mut Meter) -> u32 {
    let Residue { exponent, iterations } = binary(a, b);
    record(meter, Op::JacobiStep, b.bit_len(), iterations);
    exponent.unwrap_or(0)
}
