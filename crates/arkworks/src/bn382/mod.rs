//! BN-382, as RELIC has it.
//!
//! ```text
//! z = -(2^94 + 2^78 + 2^67 + 2^64 + 2^48 + 1)    p = 36z^4 + 36z^3 + 24z^2 + 6z + 1    r = p - 6z^2
//! G1: y^2 = x^3 + 2 over Fp        G2: y^2 = x^3 + (1 - i) over Fp2, with the cofactor 2p - r
//! ```
//!
//! A test derives every constant again from z.

mod curves;
mod fields;
mod hash;
#[cfg(test)]
mod tests;

pub(crate) use curves::Bn382;
