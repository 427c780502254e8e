//! Powers and their products in GT, on either representation of its elements.

use blstrs::Scalar;
use morpho_coding::Symbol;

use super::digits::{Z, bit_length, sparse, split};
use super::field::equality_mask;

/// An element of the cyclotomic subgroup of the twelfth-degree extension, which contains GT.
pub(super) trait Cyclotomic: Copy {
    /// Right for any element of the extension.
    fn times(&self, other: &Self) -> Self;
    fn square(&self) -> Self;
    /// In this subgroup, the inverse.
    fn conjugate(self) -> Self;
    fn frobenius(&self) -> Self;
    /// In GT the power z^2, since p = z modulo the group order.
    fn frobenius_twice(&self) -> Self;
    /// Takes `other` where `mask` is all ones and stays put where it is zero, without branching.
    fn take_if(&mut self, other: &Self, mask: u64);

    fn power_z(&self) -> Self {
        let step = |power: Self, bit: u32| match Z >> bit & 1 {
            1 => power.square().times(self),
            _ => power.square(),
        };
        // z is negative.
        (0..Z.ilog2()).rev().fold(*self, step).conjugate()
    }
}

/// blst's final exponentiation, after its first factor p^6 - 1. The rest is p^2 + 1 times
/// (z - 1)^2 (z + p) (z^2 + p^2 - 1) + 3 (Hayashida, Hayasaka and Teruya 2020).
pub(super) fn finish_pairing<T: Cyclotomic>(unitary: &T, power_z: impl Fn(&T) -> T) -> T {
    let base = unitary.frobenius_twice().times(unitary);
    let z_minus_one = |element: T| power_z(&element).times(&element.conjugate());
    let first = z_minus_one(z_minus_one(base));
    let second = power_z(&first).times(&first.frobenius());
    let third = power_z(&power_z(&second)).times(&second.frobenius_twice());
    third.times(&second.conjugate()).times(&base.square()).times(&base)
}

/// Four bits at a time, reading every entry of the table for each.
pub(super) fn secret_power<T: Cyclotomic>(one: T, base: T, secret: &Scalar) -> T {
    let mut powers = [one; 16];
    for i in 1..16 {
        powers[i] = powers[i - 1].times(&base);
    }
    let nibbles = secret.to_bytes_be().map(|byte| [byte >> 4, byte & 15]);
    nibbles.as_flattened().iter().fold(one, |product, &nibble| {
        let mut factor = one;
        for (exponent, power) in (0..).zip(&powers) {
            factor.take_if(power, equality_mask(exponent, nibble.into()));
        }
        product.square().square().square().square().times(&factor)
    })
}

fn odd_powers<T: Cyclotomic>(base: &T, window: usize) -> Vec<T> {
    let mut powers = vec![*base];
    if window > 2 {
        let square = base.square();
        for i in 1..1 << (window - 2) {
            powers.push(powers[i - 1].times(&square));
        }
    }
    powers
}

/// One product of powers of `bases` for each row of public exponents.
pub(super) fn products<T: Cyclotomic>(one: T, bases: &[T], rows: &[&[Symbol]]) -> Vec<T> {
    let halves: Vec<_> = rows.iter().copied().flatten().map(split).collect();
    let bits: usize = halves.as_flattened().iter().map(|&h| bit_length(h)).sum();
    let cost = |window: &usize| (bases.len() << (window - 2)) + bits / (window + 1);
    let window = (2..=6).min_by_key(cost).unwrap_or(2);
    let tables: Vec<_> = bases.iter().map(|base| odd_powers(base, window)).collect();
    let product = |row: &[[u128; 2]]| {
        let mut digits = Vec::new();
        for (table, scalar) in tables.iter().zip(row) {
            for (half, high) in scalar.iter().zip([false, true]) {
                digits.extend(sparse(*half, window).map(|(at, d)| (at, d, high, table)));
            }
        }
        digits.sort_by_key(|digit| std::cmp::Reverse(digit.0));
        let mut position = digits.first().map_or(0, |digit| digit.0);
        let mut product = one;
        for (at, digit, high, table) in digits {
            (at..position).for_each(|_| product = product.square());
            position = at;
            let mut factor = table[digit.unsigned_abs() as usize / 2];
            if high {
                factor = factor.frobenius_twice();
            }
            if digit < 0 {
                factor = factor.conjugate();
            }
            product = product.times(&factor);
        }
        (0..position).fold(product, |product, _| product.square())
    };
    halves.chunks(bases.len()).map(product).collect()
}
