//! A stand-in for the vector instructions, on which any CPU can test what is built on them.

use super::instructions::{Eight, Floats, Fma, HALF, Ifma, LANES, Lanewise, Mask};

/// `N` lanes, computed one after another. Its instructions stay out of line, or the unrolled
/// formulas would take minutes to compile.
#[derive(Clone, Copy)]
pub(super) struct Plain<const N: usize>;

/// A macro, as a test build would call a closure for each lane.
macro_rules! each {
    (|$lane:ident| $value:expr) => {{
        let (mut words, mut $lane) = ([0; _], 0);
        while $lane < words.len() {
            words[$lane] = $value;
            $lane += 1;
        }
        words
    }};
}

fn equal<const N: usize>(a: [u64; N], b: [u64; N]) -> Mask {
    (0..N).map(|lane| Mask::from(a[lane] == b[lane]) << lane).sum()
}

impl<const N: usize> Lanewise for Plain<N> {
    type Words = [u64; N];

    #[inline(never)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn splat(self, word: u64) -> [u64; N] {
        [word; N]
    }

    #[inline(never)]
    fn add(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        each!(|lane| a[lane].wrapping_add(b[lane]))
    }

    #[inline(never)]
    fn sub(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        each!(|lane| a[lane].wrapping_sub(b[lane]))
    }

    #[inline(never)]
    fn and(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        each!(|lane| a[lane] & b[lane])
    }

    #[inline(never)]
    fn or(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        each!(|lane| a[lane] | b[lane])
    }

    #[inline(never)]
    fn short_product(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        each!(|lane| u64::from(a[lane] as u32) * u64::from(b[lane] as u32))
    }

    #[inline(never)]
    fn shift_left(self, a: [u64; N], bits: usize) -> [u64; N] {
        each!(|lane| a[lane].unbounded_shl(bits as u32))
    }

    #[inline(never)]
    fn shift_right(self, a: [u64; N], bits: usize) -> [u64; N] {
        each!(|lane| a[lane].unbounded_shr(bits as u32))
    }
}

impl Eight for Plain<LANES> {
    fn load(self, words: [u64; LANES]) -> Self::Words {
        words
    }

    fn store(self, words: Self::Words) -> [u64; LANES] {
        words
    }

    #[inline(never)]
    fn equal(self, a: Self::Words, b: Self::Words) -> Mask {
        equal(a, b)
    }

    #[inline(never)]
    fn blend(self, mask: Mask, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| if mask >> lane & 1 == 1 { b[lane] } else { a[lane] })
    }

    #[inline(never)]
    fn shuffle(self, from: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| if from[lane] & 8 == 0 { &a } else { &b }[from[lane] as usize % LANES])
    }
}

const LOW_52: u64 = (1 << 52) - 1;

#[inline(always)]
fn product(a: u64, b: u64) -> u128 {
    u128::from(a & LOW_52) * u128::from(b & LOW_52)
}

impl Ifma for Plain<LANES> {
    #[inline(never)]
    fn overflow(self, a: Self::Words) -> Self::Words {
        each!(|lane| (a[lane] as i64 >> 52) as u64)
    }

    #[inline(never)]
    fn add_low(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| sum[lane].wrapping_add(product(a[lane], b[lane]) as u64 & LOW_52))
    }

    #[inline(never)]
    fn add_high(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| sum[lane].wrapping_add((product(a[lane], b[lane]) >> 52) as u64))
    }
}

impl Fma for Plain<HALF> {
    fn load(self, words: [u64; HALF]) -> Self::Words {
        words
    }

    fn store(self, words: Self::Words) -> [u64; HALF] {
        words
    }

    #[inline(never)]
    fn equal(self, a: Self::Words, b: Self::Words) -> Mask {
        equal(a, b)
    }

    #[inline(never)]
    fn select(self, choice: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| if choice[lane] >> 63 == 1 { b[lane] } else { a[lane] })
    }

    #[inline(never)]
    fn permute(self, from: Self::Words, a: Self::Words) -> Self::Words {
        let half = |at: u64| u64::from((a[at as usize % 8 / 2] >> (at % 2 * 32)) as u32);
        each!(|lane| half(from[lane]) | half(from[lane] >> 32) << 32)
    }
}

impl Floats for Plain<HALF> {
    #[inline(never)]
    fn float_add(self, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| (f64::from_bits(a[lane]) + f64::from_bits(b[lane])).to_bits())
    }

    #[inline(never)]
    fn float_sub(self, a: Self::Words, b: Self::Words) -> Self::Words {
        each!(|lane| (f64::from_bits(a[lane]) - f64::from_bits(b[lane])).to_bits())
    }

    #[inline(never)]
    fn float_mul_add(self, a: Self::Words, b: Self::Words, c: Self::Words) -> Self::Words {
        let float = f64::from_bits;
        each!(|lane| float(a[lane]).mul_add(float(b[lane]), float(c[lane])).to_bits())
    }
}
