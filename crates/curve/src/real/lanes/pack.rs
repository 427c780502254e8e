//! Eight elements of the base field, or of its quadratic extension.
//!
//! Each value carries a bound in multiples of p, which depends on the formula and never on the
//! data. So one run of a formula under debug assertions shows that no input can overflow it.
#![allow(clippy::needless_range_loop, reason = "these loops must unroll into registers")]

use std::ops::{Add, Neg, Sub};

use blst::blst_fp;

use super::super::field::{Field, Fp, MODULUS};
use super::instructions::{LANES, Mask};
use super::limbs::{self, Columns, LIMBS, Limbs, Simd};

/// How many bits longer R is than blst's radix.
pub(super) const fn gap<S: Simd>() -> usize {
    LIMBS * S::BITS - 384
}

/// Eight elements, each times R, that are ready to be multiplied.
#[derive(Clone, Copy)]
pub(super) struct Pack<S: Simd, F: Field> {
    pub(super) simd: S,
    parts: F::Parts<Limbs<S>>,
    /// No part is above this many times p.
    pub(super) bound: u32,
}

/// A sum of packs, whose limbs are signed and have not carried.
#[derive(Clone, Copy)]
pub(super) struct Loose<S: Simd, F: Field> {
    pack: Pack<S, F>,
    /// No part is further below zero than this many times p.
    debt: u32,
}

/// Sets every limb of `$pack` to an expression of it and of the same limb of `$other`.
macro_rules! update {
    ($pack:expr, $other:expr, |$ours:ident, $theirs:ident| $value:expr) => {
        for part in 0..F::DEGREE {
            for at in 0..LIMBS {
                let $ours = $pack.parts.as_ref()[part][at];
                let $theirs = $other.parts.as_ref()[part][at];
                $pack.parts.as_mut()[part][at] = $value;
            }
        }
    };
}

impl<S: Simd, F: Field> Pack<S, F> {
    /// Every product is below this many times p, as no sum that is reduced reaches 2pR.
    const PRODUCT_BOUND: u32 = 2 + S::EXCESS;

    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        Self { simd, parts: F::repeat([simd.splat(0); LIMBS]), bound: 0 }
    }

    /// The values over 2^[`gap`], as blst's radix is that much smaller. This takes no
    /// multiplication, and serves wherever a common factor does not matter.
    #[inline(always)]
    pub(super) fn scaled(simd: S, values: [&F; LANES]) -> Self {
        Self::shifted(simd, values, 0)
    }

    /// The same times 2^`bits`.
    #[inline(always)]
    pub(super) fn shifted(simd: S, values: [&F; LANES], bits: usize) -> Self {
        let mut pack = Self { bound: 1 << bits, ..Self::zero(simd) };
        for part in 0..F::DEGREE {
            let mut words = [[0; LANES]; 6];
            for lane in 0..LANES {
                for at in 0..6 {
                    words[at][lane] = values[lane].split().as_ref()[part].0.l[at];
                }
            }
            pack.parts.as_mut()[part] = limbs::from_words(simd, &words, bits);
        }
        pack
    }

    pub(super) fn new(simd: S, values: [&F; LANES]) -> Self {
        let factor = &const { Fp::ONE.shifted(2 * gap::<S>()) };
        simd.run(
            #[inline(always)]
            || Self::scaled(simd, values).scale(&Pack::scaled(simd, [factor; LANES])),
        )
    }

    pub(super) fn values(&self) -> [F; LANES] {
        let simd = self.simd;
        let mut values = [F::repeat(Fp::ZERO); LANES];
        simd.run(
            #[inline(always)]
            || {
                let mut reduced = self.scale(&Pack::scaled(simd, [&Fp::ONE; LANES]));
                if S::EXCESS > 1 {
                    reduced = reduced.loose().shrink();
                }
                for part in 0..F::DEGREE {
                    let words = limbs::to_words(simd, &reduced.parts.as_ref()[part]);
                    for lane in 0..LANES {
                        let l = std::array::from_fn(|at| words[at][lane]);
                        // Adding takes a value below 2p to one below p.
                        values[lane].as_mut()[part] = Fp(blst_fp { l }) + Fp::ZERO;
                    }
                }
            },
        );
        values.map(F::join)
    }

    #[inline(always)]
    fn part(&self, part: usize) -> &Limbs<S> {
        &self.parts.as_ref()[part]
    }

    /// The sum of one part of each left factor times one part of its right factor.
    #[inline(always)]
    fn columns(terms: &[(&Self, &Self)], left: usize, right: usize) -> Columns<S> {
        let simd = terms[0].0.simd;
        let mut sum = [simd.splat(0); 2 * LIMBS];
        for (a, b) in terms {
            simd.add_product(&mut sum, a.part(left), b.part(right));
        }
        sum
    }

    /// The parts of a sum of products in the extension, from three products each (Karatsuba).
    #[inline(always)]
    fn three_products(terms: &[(&Self, &Self)]) -> [Limbs<S>; 2] {
        let simd = terms[0].0.simd;
        let (mut real, mut lost) = (Self::columns(terms, 0, 0), Self::columns(terms, 1, 1));
        limbs::negate(simd, &mut lost);
        // Both parts get the pR that negating adds.
        for at in 0..2 * LIMBS {
            (real[at], lost[at]) = (simd.add(real[at], lost[at]), simd.sub(lost[at], real[at]));
        }
        for (a, b) in terms {
            let a = limbs::sum(simd, a.part(0), a.part(1));
            simd.add_product(&mut lost, &a, &limbs::sum(simd, b.part(0), b.part(1)));
        }
        [simd.reduce(&real), simd.reduce(&lost)]
    }

    /// The sum of the products, reduced once.
    #[inline(always)]
    pub(super) fn dot<const N: usize>(terms: [(&Self, &Self); N]) -> Self {
        let size = |(a, b): &(&Self, &Self)| u64::from(a.bound) * u64::from(b.bound);
        let sizes = terms.iter().map(size);
        debug_assert!(2 * sizes.sum::<u64>() < S::ROOM, "a sum may pass pR");
        let simd = terms[0].0.simd;
        simd.run(
            #[inline(always)]
            move || {
                let parts = if F::DEGREE == 1 {
                    F::repeat(simd.reduce(&Self::columns(&terms, 0, 0)))
                } else if S::HAS_DEAR_PRODUCTS {
                    let [real, imaginary] = Self::three_products(&terms);
                    let mut parts = F::repeat(real);
                    parts.as_mut()[1] = imaginary;
                    parts
                } else {
                    let mut imaginary = [simd.splat(0); 2 * LIMBS];
                    for (a, b) in terms {
                        simd.add_product(&mut imaginary, a.part(0), b.part(1));
                        simd.add_product(&mut imaginary, a.part(1), b.part(0));
                    }
                    let mut parts = F::repeat(simd.reduce(&imaginary));
                    let mut real = [simd.splat(0); 2 * LIMBS];
                    for (a, b) in terms {
                        simd.add_product(&mut real, a.part(1), b.part(1));
                    }
                    limbs::negate(simd, &mut real);
                    for (a, b) in terms {
                        simd.add_product(&mut real, a.part(0), b.part(0));
                    }
                    parts.as_mut()[0] = simd.reduce(&real);
                    parts
                };
                Self { simd, parts, bound: Self::PRODUCT_BOUND }
            },
        )
    }

    #[inline(always)]
    pub(super) fn times(&self, other: &Self) -> Self {
        Self::dot([(self, other)])
    }

    #[inline(always)]
    pub(super) fn square(&self) -> Self {
        if F::DEGREE == 2 {
            return self.times(self);
        }
        debug_assert!(u64::from(self.bound).pow(2) < S::ROOM, "a square may pass pR");
        let simd = self.simd;
        simd.run(
            #[inline(always)]
            move || {
                let square = simd.reduce(&simd.square(&self.parts.as_ref()[0]));
                Self { simd, parts: F::repeat(square), bound: Self::PRODUCT_BOUND }
            },
        )
    }

    /// The product with elements of the base field. It is below 1 + `EXCESS` times p.
    #[inline(always)]
    pub(super) fn scale(&self, factor: &Pack<S, Fp>) -> Self {
        debug_assert!(u64::from(self.bound) * u64::from(factor.bound) < S::ROOM);
        let simd = self.simd;
        simd.run(
            #[inline(always)]
            move || {
                let mut product = Self { bound: Self::PRODUCT_BOUND, ..Self::zero(simd) };
                for part in 0..F::DEGREE {
                    let mut columns = [simd.splat(0); 2 * LIMBS];
                    simd.add_product(&mut columns, self.part(part), factor.part(0));
                    product.parts.as_mut()[part] = simd.reduce(&columns);
                }
                product
            },
        )
    }

    /// Takes `other` in the lanes of `mask`.
    #[inline(always)]
    pub(super) fn take(&mut self, mask: Mask, other: &Self) {
        update!(self, other, |ours, theirs| self.simd.blend(mask, ours, theirs));
        self.bound = self.bound.max(other.bound);
    }

    /// For each lane, the one that `from` names: 0 to 7 are this pack's, and 8 to 15 the other's.
    #[inline(always)]
    pub(super) fn shuffle(&self, other: &Self, from: [u64; LANES]) -> Self {
        let (simd, mut pack) = (self.simd, Self { bound: self.bound.max(other.bound), ..*self });
        update!(pack, other, |ours, theirs| simd.shuffle(simd.load(from), ours, theirs));
        pack
    }

    #[inline(always)]
    pub(super) fn permute(&self, from: [u64; LANES]) -> Self {
        self.shuffle(self, from)
    }

    /// Negates the lanes of `mask`.
    #[inline(always)]
    pub(super) fn negate(&mut self, mask: Mask) {
        self.take(mask, &(-self.loose()).carry());
    }

    #[inline(always)]
    pub(super) fn loose(&self) -> Loose<S, F> {
        Loose { pack: *self, debt: 0 }
    }
}

impl<S: Simd, F: Field> Loose<S, F> {
    #[inline(always)]
    pub(super) fn carry(self) -> Pack<S, F> {
        let Self { mut pack, debt } = self;
        let mut raised = 0;
        for part in pack.parts.as_mut() {
            raised = limbs::raise(pack.simd, part, debt);
            limbs::carry(pack.simd, part);
        }
        pack.bound += raised;
        pack
    }

    /// The same, but below 2p, for a value that would otherwise grow from step to step.
    #[inline(always)]
    pub(super) fn shrink(self) -> Pack<S, F> {
        let Self { mut pack, debt } = self;
        for part in pack.parts.as_mut() {
            let raised = limbs::raise(pack.simd, part, debt + 1);
            debug_assert!(pack.bound + raised <= 512, "a quotient may be too long");
            limbs::lower(pack.simd, part);
            limbs::carry(pack.simd, part);
        }
        Pack { bound: 2, ..pack }
    }

    #[inline(always)]
    pub(super) fn double(self) -> Self {
        self + self
    }

    #[inline(always)]
    pub(super) fn triple(self) -> Self {
        self + self + self
    }

    /// Times 1 + i in the extension, which is what tells G2's curve from G1's. In the base field,
    /// the value itself.
    #[inline(always)]
    pub(super) fn twist(mut self) -> Self {
        let (simd, span) = (self.pack.simd, self.pack.bound + self.debt);
        if let [real, imaginary] = self.pack.parts.as_mut() {
            for at in 0..LIMBS {
                let (a, b) = (real[at], imaginary[at]);
                (real[at], imaginary[at]) = (simd.sub(a, b), simd.add(a, b));
            }
            (self.pack.bound, self.debt) = (span.max(2 * self.pack.bound), span.max(2 * self.debt));
        }
        self
    }

    /// This, with `other` in the lanes of `mask`.
    #[inline(always)]
    pub(super) fn with(mut self, mask: Mask, other: Self) -> Self {
        self.pack.take(mask, &other.pack);
        self.debt = self.debt.max(other.debt);
        self
    }
}

impl<S: Simd, F: Field> Add for Loose<S, F> {
    type Output = Self;
    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        update!(self.pack, other.pack, |ours, theirs| other.pack.simd.add(ours, theirs));
        self.pack.bound += other.pack.bound;
        self.debt += other.debt;
        self
    }
}

impl<S: Simd, F: Field> Sub for Loose<S, F> {
    type Output = Self;
    #[inline(always)]
    fn sub(mut self, other: Self) -> Self {
        update!(self.pack, other.pack, |ours, theirs| other.pack.simd.sub(ours, theirs));
        self.pack.bound += other.debt;
        self.debt += other.pack.bound;
        self
    }
}

impl<S: Simd, F: Field> Neg for Loose<S, F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Pack::zero(self.pack.simd).loose() - self
    }
}

/// Up to eight items, with `filler` in the lanes that are left.
#[inline(always)]
pub(super) fn padded<'a, T>(items: &'a [T], filler: &'a T) -> [&'a T; LANES] {
    std::array::from_fn(|lane| items.get(lane).unwrap_or(filler))
}

/// Each value to the power (p + 1) / 4, which is a square root of it or of its negative.
pub(super) fn quarter_powers<S: Simd>(simd: S, values: &[Fp]) -> Vec<Fp> {
    const WINDOW: usize = 5;
    // Adding one to p changes its lowest word alone.
    let bit = |at: usize| {
        let (word, shift) = ((at + 2) / 64, (at + 2) % 64);
        ((MODULUS[word] + u64::from(word == 0)) >> shift & 1) as usize
    };
    let mut powers = Vec::with_capacity(values.len());
    // One chain of squarings leaves the multipliers idle, so two take turns.
    for values in values.chunks(2 * LANES) {
        let odd_powers = |values: &[Fp]| {
            let mut table = vec![Pack::new(simd, padded(values, &Fp::ZERO))];
            let square = table[0].square();
            (1..1 << (WINDOW - 1)).for_each(|at| table.push(table[at - 1].times(&square)));
            table
        };
        let tables: Vec<Vec<Pack<S, Fp>>> = values.chunks(LANES).map(odd_powers).collect();
        let mut packs: Vec<Pack<S, Fp>> = tables.iter().map(|table| table[0]).collect();
        // The exponent has 379 bits, and the top one is done.
        let mut left: usize = 378;
        simd.run(
            #[inline(always)]
            || {
                while left > 0 {
                    let lowest = (left.saturating_sub(WINDOW)..left).find(|&at| bit(at) == 1);
                    let end = lowest.filter(|_| bit(left - 1) == 1).unwrap_or(left - 1);
                    let digit = (end..left).rev().fold(0, |digit, at| digit << 1 | bit(at));
                    for _ in end..left {
                        for pack in &mut packs {
                            *pack = pack.square();
                        }
                    }
                    if digit > 0 {
                        for (pack, table) in packs.iter_mut().zip(&tables) {
                            *pack = pack.times(&table[digit / 2]);
                        }
                    }
                    left = end;
                }
            },
        );
        powers.extend(packs.iter().flat_map(Pack::values).take(values.len()));
    }
    powers
}
