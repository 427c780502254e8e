//! Curve arithmetic on eight field elements at once, where the CPU has AVX-512 IFMA or else AVX2
//! and FMA.
//!
//! Callers ask [`Lanes`] or [`FastLanes`] and otherwise keep to blst's arithmetic. Every way gives
//! the same elements, and the meter does not see which was taken.
//!
//! The formulas in `pack`, `points`, `sums`, `affine`, `sparse`, `squares` and `fp12` are written
//! once, over `limbs::Simd`. `ifma` and `fma` each multiply in their own way, on the instructions
//! of `x86` or on their stand-in `plain`.

#![deny(unsafe_code)]

mod affine;
mod choice;
mod fma;
mod fp12;
mod ifma;
mod instructions;
mod limbs;
mod pack;
mod pair;
#[cfg(any(test, not(target_arch = "x86_64")))]
mod plain;
mod points;
mod sparse;
mod squares;
mod sums;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(super) use choice::{FastLanes, Lanes};
