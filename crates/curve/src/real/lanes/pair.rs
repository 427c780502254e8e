//! Eight lanes from two registers of four.

use super::instructions::{Eight, Floats, Fma, HALF, LANES, Lanewise, Mask};

#[derive(Clone, Copy)]
pub(super) struct Pair<H>(pub(super) H);

pub(super) type Both<H> = [<H as Lanewise>::Words; 2];

macro_rules! in_each_half {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self, a: Both<H>, b: Both<H>) -> Both<H> {
            [self.0.$name(a[0], b[0]), self.0.$name(a[1], b[1])]
        }
    )*};
}

impl<H: Fma> Lanewise for Pair<H> {
    type Words = Both<H>;

    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.run(work)
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Words {
        [self.0.splat(word); 2]
    }

    in_each_half!(add, sub, and, or, short_product);

    #[inline(always)]
    fn shift_left(self, a: Self::Words, bits: usize) -> Self::Words {
        [self.0.shift_left(a[0], bits), self.0.shift_left(a[1], bits)]
    }

    #[inline(always)]
    fn shift_right(self, a: Self::Words, bits: usize) -> Self::Words {
        [self.0.shift_right(a[0], bits), self.0.shift_right(a[1], bits)]
    }
}

impl<H: Fma> Eight for Pair<H> {
    #[inline(always)]
    fn load(self, [a, b, c, d, e, f, g, h]: [u64; LANES]) -> Self::Words {
        [self.0.load([a, b, c, d]), self.0.load([e, f, g, h])]
    }

    #[inline(always)]
    fn store(self, words: Self::Words) -> [u64; LANES] {
        let ([a, b, c, d], [e, f, g, h]) = (self.0.store(words[0]), self.0.store(words[1]));
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn equal(self, a: Self::Words, b: Self::Words) -> Mask {
        self.0.equal(a[0], b[0]) | self.0.equal(a[1], b[1]) << HALF
    }

    #[inline(always)]
    fn blend(self, mask: Mask, a: Self::Words, b: Self::Words) -> Self::Words {
        let bits = self.and(self.splat(mask.into()), self.load([1, 2, 4, 8, 16, 32, 64, 128]));
        let choice = self.sub(self.splat(0), bits);
        [self.0.select(choice[0], a[0], b[0]), self.0.select(choice[1], a[1], b[1])]
    }

    #[inline(always)]
    fn shuffle(self, from: Self::Words, a: Self::Words, b: Self::Words) -> Self::Words {
        [self.pick(from[0], a, b), self.pick(from[1], a, b)]
    }
}

impl<H: Fma> Floats for Pair<H> {
    in_each_half!(float_add, float_sub);

    #[inline(always)]
    fn float_mul_add(self, a: Both<H>, b: Both<H>, c: Both<H>) -> Both<H> {
        [self.0.float_mul_add(a[0], b[0], c[0]), self.0.float_mul_add(a[1], b[1], c[1])]
    }
}

impl<H: Fma> Pair<H> {
    /// One half of a shuffle. Where `from` is a constant, the compiler drops most of this.
    #[inline(always)]
    fn pick(self, from: H::Words, a: Both<H>, b: Both<H>) -> H::Words {
        let half = self.0;
        let twice = half.or(half.shift_left(from, 1), half.shift_left(from, 33));
        let places = half.or(twice, half.splat(1 << 32));
        let (is_upper, is_b) = (half.shift_left(from, 61), half.shift_left(from, 60));
        let a = half.select(is_upper, half.permute(places, a[0]), half.permute(places, a[1]));
        let b = half.select(is_upper, half.permute(places, b[0]), half.permute(places, b[1]));
        half.select(is_b, a, b)
    }
}
