//! A stand-in for the vector instructions, on which any CPU can test the kernels.

use std::array::from_fn;

use super::instructions::{Avx2, Ifma, Lanes};

/// `N` lanes, computed one after another.
#[derive(Clone, Copy)]
pub(super) struct Plain<const N: usize>;

impl<const N: usize> Lanes<N> for Plain<N> {
    type Words = [u64; N];

    fn run(self, work: impl FnOnce()) {
        work();
    }

    fn load(self, words: [u64; N]) -> [u64; N] {
        words
    }

    fn words(self, words: &Self::Words) -> &[u64; N] {
        words
    }

    fn add(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        from_fn(|lane| a[lane].wrapping_add(b[lane]))
    }

    fn and(self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        from_fn(|lane| a[lane] & b[lane])
    }

    fn shift_right(self, a: [u64; N], bits: usize) -> [u64; N] {
        a.map(|word| word.unbounded_shr(bits as u32))
    }
}

impl Avx2 for Plain<4> {
    fn splat(self, half: u32) -> [u64; 4] {
        [u64::from(half) << 32 | u64::from(half); 4]
    }

    fn splat_bytes(self, integer: &[u64; 4], start: usize) -> [u64; 4] {
        let bytes = integer.map(u64::to_le_bytes);
        self.splat(u32::from_le_bytes(from_fn(|at| bytes.as_flattened()[start + at])))
    }

    fn product(self, a: [u64; 4], b: [u64; 4]) -> [u64; 4] {
        from_fn(|lane| u64::from(a[lane] as u32) * u64::from(b[lane] as u32))
    }
}

const LOW_52: u64 = (1 << 52) - 1;

fn product(a: u64, b: u64) -> u128 {
    u128::from(a & LOW_52) * u128::from(b & LOW_52)
}

impl Ifma for Plain<8> {
    fn splat(self, word: u64) -> [u64; 8] {
        [word; 8]
    }

    fn load_two(self, integers: [[u64; 4]; 2]) -> [u64; 8] {
        from_fn(|lane| integers[lane / 4][lane % 4])
    }

    fn or(self, a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
        from_fn(|lane| a[lane] | b[lane])
    }

    fn shift_left(self, a: [u64; 8], bits: usize) -> [u64; 8] {
        a.map(|word| word.unbounded_shl(bits as u32))
    }

    fn shuffle(self, from: [u64; 8], a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
        from.map(|lane| if lane & 8 == 0 { a } else { b }[lane as usize % 8])
    }

    fn add_low(self, sum: [u64; 8], a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
        self.add(sum, from_fn(|lane| product(a[lane], b[lane]) as u64 & LOW_52))
    }

    fn add_high(self, sum: [u64; 8], a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
        self.add(sum, from_fn(|lane| (product(a[lane], b[lane]) >> 52) as u64))
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_stand_in_does_what_the_instructions_do() {
    use super::x86::{Avx512, V3};

    fn avx2<S: Avx2>(simd: S, [a, b]: [[u64; 4]; 2], bits: usize) -> [[u64; 4]; 6] {
        let (x, y) = (simd.load(a), simd.load(b));
        let splats = (simd.splat(a[0] as u32), simd.splat_bytes(&a, bits % 29));
        let shifted = simd.shift_right(x, bits);
        [simd.add(x, y), simd.and(x, y), shifted, splats.0, splats.1, simd.product(x, y)]
            .map(|result| *simd.words(&result))
    }
    fn ifma<S: Ifma>(simd: S, inputs: [[[u64; 4]; 2]; 3], bits: usize) -> [[u64; 8]; 9] {
        let [a, b, c] = inputs.map(|integers| simd.load_two(integers));
        let results = [
            simd.splat(inputs[0][0][0]),
            simd.add(a, b),
            simd.and(a, b),
            simd.or(a, b),
            simd.shift_left(a, bits),
            simd.shift_right(a, bits),
            simd.shuffle(a, b, c),
            simd.add_low(a, b, c),
            simd.add_high(a, b, c),
        ];
        results.map(|result| *simd.words(&result))
    }
    let mut stream = crate::Stream::new(1, "instructions", 0);
    for bits in (0..=64).cycle().take(500) {
        let mut word = |_| if stream.below(4) == 0 { u64::MAX } else { stream.word() };
        let inputs: [[[u64; 4]; 2]; 3] = from_fn(|_| from_fn(|_| from_fn(&mut word)));
        if let Some(simd) = V3::try_new() {
            assert_eq!(avx2(simd, inputs[0], bits), avx2(Plain, inputs[0], bits));
        }
        if let Some(simd) = Avx512::try_new() {
            assert_eq!(ifma(simd, inputs, bits), ifma(Plain, inputs, bits));
        }
    }
}
