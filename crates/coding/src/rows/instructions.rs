//! The vector instructions that the kernels are built on. A value of one of these traits is a
//! token: it exists only where the instructions do.

/// 64-bit words side by side, whose sums wrap around.
pub(super) trait Lanes<const N: usize>: Copy {
    type Words: Copy;

    /// Compiles `work` for these instructions. Anything that it calls must be inlined.
    fn run(self, work: impl FnOnce());
    fn load(self, words: [u64; N]) -> Self::Words;
    fn words(self, words: &Self::Words) -> &[u64; N];
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn shift_right(self, a: Self::Words, bits: usize) -> Self::Words;
}

pub(super) trait Avx2: Lanes<4> {
    /// A value in both halves of every word.
    fn splat(self, half: u32) -> Self::Words;
    /// The same for four of an integer's bytes, counted from its low end.
    fn splat_bytes(self, integer: &[u64; 4], start: usize) -> Self::Words;
    /// The product of two words' 32 low bits.
    fn product(self, a: Self::Words, b: Self::Words) -> Self::Words;
}

pub(super) trait Ifma: Lanes<8> {
    fn splat(self, word: u64) -> Self::Words;
    fn load_two(self, integers: [[u64; 4]; 2]) -> Self::Words;
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn shift_left(self, a: Self::Words, bits: usize) -> Self::Words;
    /// For each lane, the one that `from` names: 0 to 7 are `a`'s, and 8 to 15 are `b`'s.
    fn shuffle(self, from: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
    /// `sum` plus the low half of the product of two words' 52 low bits.
    fn add_low(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
    /// The same with the high half.
    fn add_high(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
}
