//! The toy parameters, and the gadget matrix G.
//!
//! The modulus is a power of two, so arithmetic may wrap at 64 bits and be reduced at the end.

pub(super) const NAME: &str = "gvw15";

/// The rows of A, and so the dimension that security would rest on.
pub(super) const ROWS: usize = 16;
pub(super) const MODULUS_BITS: u32 = 40;
const BASE_BITS: usize = 4;
pub(super) const BASE: i64 = 1 << BASE_BITS;
/// The digits of one residue.
pub(super) const DIGITS: usize = MODULUS_BITS as usize / BASE_BITS;
/// The columns of G, of a target and of a signature.
pub(super) const WIDTH: usize = ROWS * DIGITS;
/// The uniform columns of A.
pub(super) const UNIFORM: usize = ROWS * MODULUS_BITS as usize + 16;
/// All columns of A, and so the length of a proof.
pub(super) const COLUMNS: usize = UNIFORM + WIDTH;
pub(super) const SIGNATURE_BYTES: usize = 2 * COLUMNS * WIDTH;

/// The standard deviation that smooths the integers.
pub(super) const ROUNDING: f64 = 1.8;

/// The standard deviation of a preimage under G.
pub(super) fn gadget_deviation() -> f64 {
    ROUNDING * ((BASE * BASE + 1) as f64).sqrt()
}

/// The standard deviation of a signature's entries: a little over what the trapdoor stretches to.
pub(super) fn deviation() -> f64 {
    0.8 * gadget_deviation() * ((UNIFORM as f64).sqrt() + (WIDTH as f64).sqrt())
}

pub(super) fn reduce(value: i64) -> i64 {
    value & ((1 << MODULUS_BITS) - 1)
}

/// An entry of G, whose row i has the powers of the base in its own block of columns.
pub(super) fn gadget(row: usize, column: usize) -> i64 {
    if column / DIGITS == row { 1 << (BASE_BITS * (column % DIGITS)) } else { 0 }
}

/// The vector of digits that G takes to `vector`.
pub(super) fn digits(vector: &[i64; ROWS]) -> [i64; WIDTH] {
    std::array::from_fn(|at| (vector[at / DIGITS] >> (BASE_BITS * (at % DIGITS))) & (BASE - 1))
}
