//! Seeded primes: a sieve, and then Miller and Rabin's test.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use morpho_coding::{Meter, Stream};

use crate::logarithm::small_quotient;
use crate::ring::{Ring, random};

/// Candidates are random, not hostile, so far fewer than one in 4^ROUNDS composites pass.
const ROUNDS: usize = 12;

/// The primes that are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// 1 modulo this even number.
    OneModulo(u32),
    /// Twice a prime, and one.
    Safe,
}

/// Whether an odd number above 3 is prime, as far as so many random bases can tell.
pub(crate) fn passes(number: &UBig, rounds: usize, stream: &mut Stream) -> bool {
    let (ring, meter, less) = (Ring::new(number.clone()), &mut Meter::new(), number - 1u8);
    let twos = less.trailing_zeros().unwrap_or(0);
    let (odd, one, minus_one) =
        (&less >> twos, ring.enter(&UBig::ONE, meter), ring.enter(&less, meter));
    (0..rounds).all(|_| {
        let base = random(number.bit_len() + 64, stream) % (number - 3u8) + 2u8;
        let first = ring.enter(&base, meter).pow(&odd);
        first == one
            || std::iter::successors(Some(first), |power| Some(power.sqr()))
                .take(twos)
                .any(|power| power == minus_one)
    })
}

fn odd_primes_below(bound: usize) -> Vec<u32> {
    let (mut is_struck, mut primes) = (vec![false; bound], Vec::new());
    for number in (3..bound).step_by(2) {
        if !is_struck[number] {
            primes.push(number as u32);
            (number.saturating_mul(number)..bound)
                .step_by(number)
                .for_each(|at| is_struck[at] = true);
        }
    }
    primes
}

/// A prime of at least 64 bits. Its top two bits are set, so that a product of two has twice as
/// many. `progress` hears the chance that the search would have ended by now.
pub(crate) fn generate(
    bits: usize,
    form: Form,
    stream: &mut Stream,
    progress: &mut dyn FnMut(f64),
) -> UBig {
    // Two numbers must be prime at once in a safe prime, so a deeper sieve pays there.
    let (step, residue, struck, bound) = match form {
        Form::OneModulo(step) => (step, 1u32, 1, 16 * bits),
        Form::Safe => (4, 3, 2, bits * bits),
    };
    let small_primes = odd_primes_below(bound);
    // By Mertens's theorem.
    let odds = bits as f64 * std::f64::consts::LN_2 / (1.78 * libm::log(bound as f64));
    let (expected, mut tried) = (libm::pow(odds, struck.into()), 0.0);
    loop {
        let start = (random(bits, stream) | UBig::from(3u8) << (bits - 2)) / step * step + residue;
        let mut is_struck = vec![false; bound];
        for &prime in small_primes.iter().filter(|&&prime| step % prime != 0) {
            let at_start = &start % prime;
            // A candidate may not be 0 modulo the prime, and a safe one not 1 either.
            for bad in 0..struck {
                let first = small_quotient((bad + prime - at_start) % prime, step, prime);
                (first as usize..bound).step_by(prime as usize).for_each(|at| is_struck[at] = true);
            }
        }
        for at in (0..bound).filter(|&at| !is_struck[at]) {
            let candidate = &start + UBig::from(step) * at;
            let mut holds = |rounds| {
                passes(&candidate, rounds, stream)
                    && (struck == 1 || passes(&(&candidate >> 1), rounds, stream))
            };
            if &candidate >> (bits - 2) == UBig::from(3u8) && holds(1) && holds(ROUNDS) {
                return candidate;
            }
            tried += 1.0;
            progress(1.0 - libm::exp(-tried / expected));
        }
    }
}
