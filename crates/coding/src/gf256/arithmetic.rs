//! Products by table, half a byte at a time, so that one shuffle looks up a whole register of them
//! (Plank, Greenan and Miller 2013).

use crate::{Meter, Op};

/// The width of an element, as it is metered.
pub const BITS: u32 = 8;

/// For each factor, its products with the 16 low and the 16 high halves of a byte.
static PRODUCTS: [[[u8; 16]; 2]; 256] = {
    let (mut tables, mut at) = ([[[0; 16]; 2]; 256], 0);
    while at < 256 * 16 {
        let (factor, half) = (at / 16, at % 16);
        tables[factor][0][half] = long_product(factor as u8, half as u8);
        tables[factor][1][half] = long_product(factor as u8, (half as u8) << 4);
        at += 1;
    }
    tables
};

/// The powers of 3 are all elements but zero, and 0xf6 is its inverse.
static INVERSES: [u8; 256] = {
    let (mut inverses, mut power, mut inverse) = ([0; 256], 1, 1);
    while inverses[power as usize] == 0 {
        inverses[power as usize] = inverse;
        (power, inverse) = (long_product(power, 3), long_product(inverse, 0xf6));
    }
    inverses
};

/// Modulo x^8 + x^4 + x^3 + x + 1.
const fn long_product(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        product ^= a * (b & 1);
        (a, b) = ((a << 1) ^ (0x1b * (a >> 7)), b >> 1);
    }
    product
}

/// The product of two elements. Their sum is their exclusive or.
pub fn mul(a: u8, b: u8) -> u8 {
    let [low, high] = &PRODUCTS[usize::from(a)];
    low[usize::from(b & 15)] ^ high[usize::from(b >> 4)]
}

pub(super) fn inverse(element: u8) -> u8 {
    INVERSES[usize::from(element)]
}

/// Adds `factor` times `row` to `sum`, as far as both go. A factor of zero is free.
///
/// What is metered never depends on the instructions that the CPU has.
pub fn mul_add(sum: &mut [u8], factor: u8, row: &[u8], meter: &mut Meter) {
    let length = sum.len().min(row.len());
    if factor == 0 || length == 0 {
        return;
    }
    meter.record_sized(Op::Gf256MulAdd, length, BITS, 1);
    let (sum, row) = (&mut sum[..length], &row[..length]);
    let done = cfg_select! {
        target_arch = "x86_64" => avx2(sum, factor, row),
        _ => 0,
    };
    portable(&mut sum[done..], factor, &row[done..]);
}

fn portable(sum: &mut [u8], factor: u8, row: &[u8]) {
    sum.iter_mut().zip(row).for_each(|(sum, &byte)| *sum ^= mul(factor, byte));
}

/// Does as many of the first bytes as it can, and says how many.
#[cfg(target_arch = "x86_64")]
fn avx2(sum: &mut [u8], factor: u8, row: &[u8]) -> usize {
    use std::arch::x86_64::__m256i;

    use pulp::cast;

    let Some(simd) = pulp::x86::V3::try_new() else { return 0 };
    let ((sums, sum_rest), (rows, row_rest)) = (sum.as_chunks_mut::<32>(), row.as_chunks::<32>());
    // A closure that uses these up is called without a shim, which might not be inlined.
    let registers = sums.iter_mut().zip(rows);
    simd.vectorize(
        #[inline(always)]
        || {
            let (avx2, [low, high]) = (simd.avx2, PRODUCTS[usize::from(factor)]);
            let [low, high, mask]: [__m256i; 3] = cast([[low; 2], [high; 2], [[15; 16]; 2]]);
            let plus_product = {
                #[inline(always)]
                |sum: __m256i, row: __m256i| {
                    let shifted = avx2._mm256_srli_epi16::<4>(row);
                    let low = avx2._mm256_shuffle_epi8(low, avx2._mm256_and_si256(row, mask));
                    let high = avx2._mm256_shuffle_epi8(high, avx2._mm256_and_si256(shifted, mask));
                    avx2._mm256_xor_si256(sum, avx2._mm256_xor_si256(low, high))
                }
            };
            for (sum, row) in registers {
                *sum = cast(plus_product(cast(*sum), cast(*row)));
            }
            if let Some((sum, row)) =
                sum_rest.first_chunk_mut::<16>().zip(row_rest.first_chunk::<16>())
            {
                let halves: [[u8; 16]; 2] = cast(plus_product(cast([*sum; 2]), cast([*row; 2])));
                *sum = halves[0];
            }
        },
    );
    row.len() / 16 * 16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    /// FIPS 197, section 4.2, and then polynomial division for every pair.
    #[test]
    fn products_and_inverses_are_those_of_the_field() {
        assert_eq!([mul(0x57, 0x83), mul(0x57, 0x13)], [0xc1, 0xfe]);
        for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
            let terms = (0..8).filter(|bit| b >> bit & 1 == 1).map(|bit| u16::from(a) << bit);
            let wide = terms.fold(0, |sum, term| sum ^ term);
            let rest = (0..7).rev().fold(wide, |rest, bit| rest.min(rest ^ (0x11b << bit)));
            assert_eq!(u16::from(mul(a, b)), rest);
        }
        assert!((1..=255).all(|element| mul(element, inverse(element)) == 1));
    }

    #[test]
    fn vector_instructions_give_what_the_portable_path_does() {
        let mut stream = Stream::new(1, "test", 0);
        for (factor, length) in (0..=255).zip((0..100).chain([1200]).cycle()) {
            let (mut sum, mut row) = (vec![0; length], vec![0; length]);
            stream.fill(&mut sum);
            stream.fill(&mut row);
            let mut expected = sum.clone();
            portable(&mut expected, factor, &row);
            mul_add(&mut sum, factor, &row, &mut Meter::new());
            assert_eq!(sum, expected, "{length} bytes times {factor}");
        }
    }
}
