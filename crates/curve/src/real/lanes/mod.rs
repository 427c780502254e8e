//! Curve arithmetic on eight field elements at once, where the CPU has AVX-512 IFMA.
//!
//! Callers ask [`Simd::detect`] and otherwise keep to blst's arithmetic. Both ways give the same
//! elements, and the meter does not see which was taken.

#![deny(unsafe_code)]

mod fp12;
mod limbs;
mod pack;
mod points;
mod simd;
pub(super) mod sums;
#[cfg(test)]
mod tests;

pub(super) use fp12::{PackedFp12, miller_loop};
pub(super) use pack::quarter_powers;
pub(super) use points::{have_eigenvalue, multiply_and_add};
pub(super) use simd::Simd;
