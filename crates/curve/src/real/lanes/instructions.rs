//! The vector instructions that lanes are built on. A value of one of these traits is a token: it
//! exists only where the instructions do.

pub(super) const LANES: usize = 8;
pub(super) const HALF: usize = LANES / 2;

/// One bit for each lane.
pub(super) type Mask = u8;

/// What treats every lane alike, however many there are. Sums wrap around.
pub(super) trait Lanewise: Copy + 'static {
    /// A 64-bit word in each lane.
    type Words: Copy;

    /// Compiles `work` for these instructions, as a function of its own. Anything that it calls
    /// must be inlined or use `run` itself, or else each instruction becomes a call.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;
    fn splat(self, word: u64) -> Self::Words;
    fn add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn sub(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn and(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn or(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// The product of two words' 32 low bits.
    fn short_product(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn shift_left(self, a: Self::Words, bits: usize) -> Self::Words;
    fn shift_right(self, a: Self::Words, bits: usize) -> Self::Words;
}

/// Eight lanes.
pub(super) trait Eight: Lanewise {
    fn load(self, words: [u64; LANES]) -> Self::Words;
    fn store(self, words: Self::Words) -> [u64; LANES];
    fn equal(self, a: Self::Words, b: Self::Words) -> Mask;
    /// `b` in the lanes of `mask`, and `a` in the others.
    fn blend(self, mask: Mask, a: Self::Words, b: Self::Words) -> Self::Words;
    /// For each lane, the one that `from` names: 0 to 7 are `a`'s, and 8 to 15 are `b`'s.
    fn shuffle(self, from: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
}

/// Eight lanes that multiply integers of 52 bits, as AVX-512 IFMA does.
pub(super) trait Ifma: Eight {
    /// What a signed word holds above its 52 low bits.
    fn overflow(self, a: Self::Words) -> Self::Words;
    /// `sum` plus the low half of the product of two words' 52 low bits.
    fn add_low(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
    /// The same with the high half.
    fn add_high(self, sum: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
}

/// Lanes that read their words as `f64`.
pub(super) trait Floats: Lanewise {
    fn float_add(self, a: Self::Words, b: Self::Words) -> Self::Words;
    fn float_sub(self, a: Self::Words, b: Self::Words) -> Self::Words;
    /// `a * b + c`, rounded once.
    fn float_mul_add(self, a: Self::Words, b: Self::Words, c: Self::Words) -> Self::Words;
}

/// Four such lanes, as AVX2 with FMA has them.
pub(super) trait Fma: Floats {
    fn load(self, words: [u64; HALF]) -> Self::Words;
    fn store(self, words: Self::Words) -> [u64; HALF];
    fn equal(self, a: Self::Words, b: Self::Words) -> Mask;
    /// `b` in the lanes where `choice` has its top bit set, and `a` in the others.
    fn select(self, choice: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words;
    /// For each 32-bit half of a lane, the half of `a` that the three low bits of `from` name.
    fn permute(self, from: Self::Words, a: Self::Words) -> Self::Words;
}
