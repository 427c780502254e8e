//! Linear combinations of whole rows of symbols, on vector instructions where the CPU has them.

#[cfg(any(test, target_arch = "x86_64"))]
mod avx2;
#[cfg(any(test, target_arch = "x86_64"))]
mod ifma;
#[cfg(any(test, target_arch = "x86_64"))]
mod instructions;
#[cfg(test)]
mod plain;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;

use crate::sum::{Term, sum_of_products};
use crate::{Meter, Op, Symbol};

/// Whether coding and the curve compute on AVX-512 IFMA, which changes their speed and nothing
/// else. They do if the CPU has it, unless the environment sets `MORPHO_NO_AVX512=1`.
pub fn uses_avx512() -> bool {
    static IS_USED: LazyLock<bool> = LazyLock::new(|| {
        let is_present = cfg_select! {
            target_arch = "x86_64" => x86::Avx512::is_available(),
            _ => false,
        };
        is_present && std::env::var_os("MORPHO_NO_AVX512").is_none_or(|v| v.is_empty() || v == "0")
    });
    *IS_USED
}

/// Overwrites `sums` with the sum of the terms, whose rows are at least as long.
///
/// What is metered depends on the terms alone, never on the instructions that the CPU has.
pub(crate) fn combine_rows(terms: &[Term], sums: &mut [Symbol], meter: &mut Meter) {
    let bits = Symbol::widest(terms.iter().map(|(factor, _)| factor));
    meter.record_sized(Op::FieldSum, terms.len(), bits, sums.len());
    #[cfg(target_arch = "x86_64")]
    if (x86::Avx512::try_new().filter(|_| uses_avx512()))
        .is_some_and(|simd| ifma::combine(simd, terms, bits, sums))
        || x86::V3::try_new().is_some_and(|simd| avx2::combine(simd, terms, bits, sums))
    {
        return;
    }
    portable(terms, bits, sums);
}

fn portable(terms: &[Term], bits: u32, sums: &mut [Symbol]) {
    for (at, sum) in sums.iter_mut().enumerate() {
        *sum = sum_of_products(bits, terms.iter().map(|(factor, row)| (factor, &row[at])));
    }
}

#[cfg(test)]
mod tests {
    use super::plain::Plain;
    use super::*;
    use crate::Stream;

    type Kernel = Box<dyn Fn(&[Term], u32, &mut [Symbol]) -> bool>;

    /// Both kernels on the stand-in, and on the instructions if this CPU has them.
    fn kernels() -> Vec<Kernel> {
        fn on_avx2(simd: impl instructions::Avx2 + 'static) -> Kernel {
            Box::new(move |terms, bits, sums| avx2::combine(simd, terms, bits, sums))
        }
        fn on_ifma(simd: impl instructions::Ifma + 'static) -> Kernel {
            Box::new(move |terms, bits, sums| ifma::combine(simd, terms, bits, sums))
        }
        let real: [Option<Kernel>; 2] = cfg_select! {
            target_arch = "x86_64" => {
                [x86::V3::try_new().map(on_avx2), x86::Avx512::try_new().map(on_ifma)]
            }
            _ => [None, None],
        };
        [on_avx2(Plain), on_ifma(Plain)].into_iter().chain(real.into_iter().flatten()).collect()
    }

    /// The largest symbol of at most `bits` bits.
    fn largest(bits: u32) -> Symbol {
        let double = |symbol: Symbol, _| symbol + symbol;
        (0..bits).fold(Symbol::ONE, double) * u64::from(bits < Symbol::BITS).into() - Symbol::ONE
    }

    /// Extremes fill the accumulators, and sums that are multiples of r test the last subtraction.
    #[test]
    fn every_path_matches_term_by_term_arithmetic() {
        let mut stream = Stream::new(1, "test", 0);
        let kernels = kernels();
        let mut runs = vec![0; kernels.len()];
        let extremes = [largest(254), largest(255), Symbol::ZERO, Symbol::ONE];
        for bits in [1, 8, 23, 24, 25, 52, 53, 64, 128, 129, 156, 157, 254, 255] {
            for (count, length) in [(0, 5), (1, 1), (2, 9), (23, 8), (24, 7), (256, 17), (600, 11)]
            {
                for extreme in [false, true] {
                    let mask = largest(bits.min(254)).0;
                    let mut draw = |_| {
                        let random = Symbol::random(&mut stream).0;
                        let factor = Symbol(std::array::from_fn(|at| random[at] & mask[at]));
                        let mut row: Vec<_> =
                            (0..length).map(|_| Symbol::random(&mut stream)).collect();
                        row.iter_mut().zip(extremes).for_each(|(symbol, value)| *symbol = value);
                        (if extreme { largest(bits) } else { factor }, row)
                    };
                    let mut owned: Vec<_> = (0..count).map(&mut draw).collect();
                    if let [(first, row), (second, other)] = &mut owned[..] {
                        (row[8], other[8]) = (*second, -*first);
                    }
                    let terms: Vec<Term> = owned.iter().map(|(f, row)| (*f, &row[..])).collect();
                    let naive = |at| terms.iter().fold(Symbol::ZERO, |sum, t| sum + t.0 * t.1[at]);
                    let expected: Vec<_> = (0..length).map(naive).collect();

                    let (mut chosen, mut plain) =
                        (vec![Symbol::ONE; length], vec![Symbol::ONE; length]);
                    combine_rows(&terms, &mut chosen, &mut Meter::new());
                    portable(&terms, bits, &mut plain);
                    assert_eq!(chosen, expected, "{count} terms of {bits} bits");
                    assert_eq!(plain, expected, "{count} terms of {bits} bits");
                    for (kernel, runs) in kernels.iter().zip(&mut runs) {
                        let mut sums = vec![Symbol::ONE; length];
                        let ran = kernel(&terms, bits, &mut sums);
                        assert!(!ran || sums == expected, "{count} terms of {bits} bits");
                        *runs += usize::from(ran);
                    }
                }
            }
        }
        // A kernel that declined everything would pass the comparisons above.
        assert!(runs.iter().all(|&runs| runs > 50), "{runs:?}");
    }
}
