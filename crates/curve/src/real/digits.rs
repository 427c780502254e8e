//! Recoding public scalars into few, small, signed digits.

use morpho_coding::Symbol;

/// The absolute value of the curve's parameter z. The group order is z^4 - z^2 + 1.
pub(super) const Z: u64 = 0xd201_0000_0001_0000;

/// Splits k into `[low, high]` with k = low + high * z^2, both below 2^128. Multiplying by z^2
/// is nearly free in all three groups, so this halves the doublings (Gallant, Lambert and
/// Vanstone 2001).
pub(super) fn split(scalar: &Symbol) -> [u128; 2] {
    let bytes = scalar.to_bytes();
    let (words, _) = bytes.as_chunks::<8>();
    let mut limbs: [u64; 4] = std::array::from_fn(|i| u64::from_le_bytes(words[i]));
    let low_half = |limbs: &[u64; 4]| u128::from(limbs[0]) | u128::from(limbs[1]) << 64;
    if limbs[2] == 0 && limbs[3] == 0 {
        return [low_half(&limbs), 0];
    }
    let z = u128::from(Z);
    let mut divide = || {
        limbs.iter_mut().rev().fold(0, |remainder, limb| {
            let value = remainder << 64 | u128::from(*limb);
            *limb = (value / z) as u64;
            value % z
        })
    };
    let (first, second) = (divide(), divide());
    [first + second * z, low_half(&limbs)]
}

pub(super) fn bit_length(value: u128) -> usize {
    (128 - value.leading_zeros()) as usize
}

/// The non-zero digits of the width-`window` non-adjacent form, with their positions: odd, and
/// below 2^(window - 1) in size. The last position is at most the value's bit length.
pub(super) fn sparse(mut value: u128, window: usize) -> impl Iterator<Item = (usize, i32)> {
    let mut position = 0;
    std::iter::from_fn(move || {
        if value == 0 {
            return None;
        }
        let zeros = value.trailing_zeros();
        value >>= zeros;
        let at = position + zeros as usize;
        let mut digit = (value as i32) & ((1 << window) - 1);
        value >>= window;
        position = at + window;
        if digit > 1 << (window - 1) {
            digit -= 1 << window;
            value += 1;
        }
        Some((at, digit))
    })
}

/// Digit `index` in base 2^window, between -2^(window - 1) and 2^(window - 1) (Booth 1951).
/// A value of b bits has b / window + 1 digits.
pub(super) fn dense(value: u128, window: usize, index: usize) -> i32 {
    let with_carry = match (index * window).checked_sub(1) {
        Some(shift) => value.checked_shr(shift as u32).unwrap_or(0),
        None => value << 1,
    };
    let bits = with_carry as i32 & ((2 << window) - 1);
    ((bits + 1) >> 1) - ((bits >> window) << window)
}
