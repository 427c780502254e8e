//! The vector instructions, behind a token that exists only on a CPU that has them.

pub(super) const LANES: usize = 8;

/// One bit for each lane.
pub(super) type Mask = u8;

cfg_select! {
    target_arch = "x86_64" => {
        /// A 64-bit word in each lane.
        pub(super) type Words = std::arch::x86_64::__m512i;

        pulp::simd_type!({
            struct Token {
                base: f!("avx512f"),
                ifma: f!("avx512ifma"),
            }
        });
    }
    _ => {
        pub(super) type Words = [u64; LANES];

        #[derive(Clone, Copy)]
        struct Token;

        impl Token {
            fn try_new() -> Option<Self> {
                None
            }

            fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
                work()
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::real) struct Simd(Token);

impl Simd {
    pub(in crate::real) fn detect() -> Option<Self> {
        #[cfg(test)]
        if tests::IS_OFF.get() {
            return None;
        }
        Token::try_new().filter(|_| morpho_coding::uses_avx512()).map(Self)
    }

    /// Compiles `work` for these instructions, as a function of its own. Anything that it calls
    /// must be inlined or use `run` itself, or else each instruction becomes a call.
    #[inline(never)]
    pub(super) fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.vectorize(work)
    }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* fn $name:ident($token:ident $(, $input:ident: $type:ty)*) -> $output:ty
       $body:block)*) => {
        impl Simd {$(
            $(#[$doc])*
            #[inline(always)]
            pub(super) fn $name(self $(, $input: $type)*) -> $output {
                let $token = self.0;
                cfg_select! {
                    target_arch = "x86_64" => $body
                    _ => {
                        let _ = ($token $(, $input)*);
                        unreachable!("no token is made on this architecture")
                    }
                }
            }
        )*}
    };
}

instructions! {
    fn load(_token, words: [u64; LANES]) -> Words { pulp::cast(words) }
    fn store(_token, words: Words) -> [u64; LANES] { pulp::cast(words) }
    fn splat(token, word: u64) -> Words { token.base._mm512_set1_epi64(word as i64) }
    fn add(token, a: Words, b: Words) -> Words { token.base._mm512_add_epi64(a, b) }
    fn sub(token, a: Words, b: Words) -> Words { token.base._mm512_sub_epi64(a, b) }
    fn and(token, a: Words, b: Words) -> Words { token.base._mm512_and_si512(a, b) }
    fn or(token, a: Words, b: Words) -> Words { token.base._mm512_or_si512(a, b) }
    fn equal(token, a: Words, b: Words) -> Mask { token.base._mm512_cmpeq_epi64_mask(a, b) }

    fn shift_left(token, a: Words, bits: usize) -> Words {
        token.base._mm512_sllv_epi64(a, token.base._mm512_set1_epi64(bits as i64))
    }

    fn shift_right(token, a: Words, bits: usize) -> Words {
        token.base._mm512_srlv_epi64(a, token.base._mm512_set1_epi64(bits as i64))
    }

    /// What a signed word holds above its 52 low bits.
    fn overflow(token, a: Words) -> Words { token.base._mm512_srai_epi64::<52>(a) }

    /// `sum` plus the low half of the product of two words' 52 low bits.
    fn add_low(token, sum: Words, a: Words, b: Words) -> Words {
        token.ifma._mm512_madd52lo_epu64(sum, a, b)
    }

    /// The same with the high half.
    fn add_high(token, sum: Words, a: Words, b: Words) -> Words {
        token.ifma._mm512_madd52hi_epu64(sum, a, b)
    }

    /// `b` in the lanes of `mask`, and `a` in the others.
    fn blend(token, mask: Mask, a: Words, b: Words) -> Words {
        token.base._mm512_mask_blend_epi64(mask, a, b)
    }

    /// For each lane, the one that `from` names: 0 to 7 are `a`'s, and 8 to 15 are `b`'s.
    fn shuffle(token, from: Words, a: Words, b: Words) -> Words {
        token.base._mm512_permutex2var_epi64(a, from, b)
    }
}

#[cfg(test)]
pub(in crate::real) mod tests {
    use std::cell::Cell;

    use super::Simd;

    thread_local!(pub(super) static IS_OFF: Cell<bool> = const { Cell::new(false) });

    impl Simd {
        /// Does `work` as a CPU without these instructions would.
        pub(in crate::real) fn without<T>(work: impl FnOnce() -> T) -> T {
            IS_OFF.set(true);
            let result = work();
            IS_OFF.set(false);
            result
        }
    }
}
