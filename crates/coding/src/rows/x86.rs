//! The instructions themselves. Nothing here is more than one of them.

use std::arch::x86_64::{__m256i, __m512i};

use pulp::bytemuck::cast_ref;
use pulp::cast;
pub(super) use pulp::x86::V3;

use super::instructions::{Avx2, Ifma, Lanes};

pulp::simd_type!({
    pub(super) struct Avx512 {
        base: f!("avx512f"),
        ifma: f!("avx512ifma"),
    }
});

/// Methods that are inlined, each written as `name(arguments) -> type = value;`.
macro_rules! inlined {
    ($($name:ident($self:ident $(, $input:ident: $type:ty)*) -> $output:ty = $value:expr;)*) => {$(
        #[inline(always)]
        fn $name($self $(, $input: $type)*) -> $output {
            $value
        }
    )*};
}

impl Lanes<4> for V3 {
    type Words = __m256i;

    inlined! {
        run(self, work: impl FnOnce()) -> () = self.vectorize(work);
        load(self, words: [u64; 4]) -> __m256i = cast(words);
        words(self, words: &__m256i) -> &[u64; 4] = cast_ref(words);
        add(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_add_epi64(a, b);
        and(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_and_si256(a, b);
        shift_right(self, a: __m256i, bits: usize) -> __m256i =
            self.avx2._mm256_srlv_epi64(a, self.avx._mm256_set1_epi64x(bits as i64));
    }
}

impl Avx2 for V3 {
    inlined! {
        splat(self, half: u32) -> __m256i = self.avx._mm256_set1_epi32(half as i32);
        splat_bytes(self, integer: &[u64; 4], start: usize) -> __m256i = {
            let bytes: &[u8; 32] = cast_ref(integer);
            self.splat(bytes[start..].first_chunk().map_or(0, |half| u32::from_le_bytes(*half)))
        };
        product(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_mul_epu32(a, b);
    }
}

impl Lanes<8> for Avx512 {
    type Words = __m512i;

    inlined! {
        run(self, work: impl FnOnce()) -> () = self.vectorize(work);
        load(self, words: [u64; 8]) -> __m512i = cast(words);
        words(self, words: &__m512i) -> &[u64; 8] = cast_ref(words);
        add(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_add_epi64(a, b);
        and(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_and_si512(a, b);
        shift_right(self, a: __m512i, bits: usize) -> __m512i =
            self.base._mm512_srlv_epi64(a, self.splat(bits as u64));
    }
}

impl Ifma for Avx512 {
    inlined! {
        splat(self, word: u64) -> __m512i = self.base._mm512_set1_epi64(word as i64);
        load_two(self, integers: [[u64; 4]; 2]) -> __m512i = cast(integers);
        or(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_or_si512(a, b);
        shift_left(self, a: __m512i, bits: usize) -> __m512i =
            self.base._mm512_sllv_epi64(a, self.splat(bits as u64));
        shuffle(self, from: __m512i, a: __m512i, b: __m512i) -> __m512i =
            self.base._mm512_permutex2var_epi64(a, from, b);
        add_low(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i =
            self.ifma._mm512_madd52lo_epu64(sum, a, b);
        add_high(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i =
            self.ifma._mm512_madd52hi_epu64(sum, a, b);
    }
}
