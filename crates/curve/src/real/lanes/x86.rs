//! The instructions themselves. Nothing here is more than one of them.

use std::arch::x86_64::{__m256i, __m512i};

use pulp::cast;

use super::instructions::{Eight, Floats, Fma, HALF, Ifma, LANES, Lanewise, Mask};

pulp::simd_type!({
    pub(super) struct Avx512 {
        base: f!("avx512f"),
        ifma: f!("avx512ifma"),
    }

    pub(super) struct Avx2 {
        avx: f!("avx"),
        avx2: f!("avx2"),
        fma: f!("fma"),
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

impl Lanewise for Avx512 {
    type Words = __m512i;

    #[inline(never)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.vectorize(work)
    }

    inlined! {
        splat(self, word: u64) -> __m512i = self.base._mm512_set1_epi64(word as i64);
        add(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_add_epi64(a, b);
        sub(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_sub_epi64(a, b);
        and(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_and_si512(a, b);
        or(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_or_si512(a, b);
        short_product(self, a: __m512i, b: __m512i) -> __m512i = self.base._mm512_mul_epu32(a, b);
        shift_left(self, a: __m512i, bits: usize) -> __m512i =
            self.base._mm512_sllv_epi64(a, self.splat(bits as u64));
        shift_right(self, a: __m512i, bits: usize) -> __m512i =
            self.base._mm512_srlv_epi64(a, self.splat(bits as u64));
    }
}

impl Eight for Avx512 {
    inlined! {
        load(self, words: [u64; LANES]) -> __m512i = cast(words);
        store(self, words: __m512i) -> [u64; LANES] = cast(words);
        equal(self, a: __m512i, b: __m512i) -> Mask = self.base._mm512_cmpeq_epi64_mask(a, b);
        blend(self, mask: Mask, a: __m512i, b: __m512i) -> __m512i =
            self.base._mm512_mask_blend_epi64(mask, a, b);
        shuffle(self, from: __m512i, a: __m512i, b: __m512i) -> __m512i =
            self.base._mm512_permutex2var_epi64(a, from, b);
    }
}

impl Ifma for Avx512 {
    inlined! {
        overflow(self, a: __m512i) -> __m512i = self.base._mm512_srai_epi64::<52>(a);
        add_low(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i =
            self.ifma._mm512_madd52lo_epu64(sum, a, b);
        add_high(self, sum: __m512i, a: __m512i, b: __m512i) -> __m512i =
            self.ifma._mm512_madd52hi_epu64(sum, a, b);
    }
}

impl Lanewise for Avx2 {
    type Words = __m256i;

    #[inline(never)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.vectorize(work)
    }

    inlined! {
        splat(self, word: u64) -> __m256i = self.avx._mm256_set1_epi64x(word as i64);
        add(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_add_epi64(a, b);
        sub(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_sub_epi64(a, b);
        and(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_and_si256(a, b);
        or(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_or_si256(a, b);
        short_product(self, a: __m256i, b: __m256i) -> __m256i = self.avx2._mm256_mul_epu32(a, b);
        shift_left(self, a: __m256i, bits: usize) -> __m256i =
            self.avx2._mm256_sllv_epi64(a, self.splat(bits as u64));
        shift_right(self, a: __m256i, bits: usize) -> __m256i =
            self.avx2._mm256_srlv_epi64(a, self.splat(bits as u64));
    }
}

impl Fma for Avx2 {
    inlined! {
        load(self, words: [u64; HALF]) -> __m256i = cast(words);
        store(self, words: __m256i) -> [u64; HALF] = cast(words);
        equal(self, a: __m256i, b: __m256i) -> Mask =
            self.avx._mm256_movemask_pd(cast(self.avx2._mm256_cmpeq_epi64(a, b))) as Mask;
        select(self, choice: __m256i, a: __m256i, b: __m256i) -> __m256i =
            cast(self.avx._mm256_blendv_pd(cast(a), cast(b), cast(choice)));
        permute(self, from: __m256i, a: __m256i) -> __m256i =
            self.avx2._mm256_permutevar8x32_epi32(a, from);
    }
}

impl Floats for Avx2 {
    inlined! {
        float_add(self, a: __m256i, b: __m256i) -> __m256i =
            cast(self.avx._mm256_add_pd(cast(a), cast(b)));
        float_sub(self, a: __m256i, b: __m256i) -> __m256i =
            cast(self.avx._mm256_sub_pd(cast(a), cast(b)));
        float_mul_add(self, a: __m256i, b: __m256i, c: __m256i) -> __m256i =
            cast(self.fma._mm256_fmadd_pd(cast(a), cast(b), cast(c)));
    }
}
