//! One element of the twelfth-degree extension, spread over six lanes.
//!
//! Lane k holds the coefficient of w^k, where w^6 = 1 + i.

use std::sync::LazyLock;

use blst::blst_fp6;

use super::super::digits::Z;
use super::super::field::{Field, Fp, Fp2};
use super::super::fp12::Target;
use super::super::powers::Cyclotomic;
use super::pack::{Pack, padded};
use super::simd::{LANES, Mask, Simd};

const ODD_POWERS: Mask = 0b10_1010;
/// Squaring keeps a multiple of its input, so its bound grows until it is multiplied by one.
const MOST_BOUND: u32 = 1 << 10;

#[derive(Clone, Copy)]
pub(in crate::real) struct PackedFp12(Pack<Fp2>);

impl PackedFp12 {
    pub(in crate::real) fn new(simd: Simd, element: &Target) -> Self {
        Self(Pack::new(simd, padded(&element.coefficients(), &Fp2::ZERO)))
    }

    pub(in crate::real) fn value(&self) -> Target {
        let values = self.0.values();
        Target::from_coefficients(std::array::from_fn(|power| values[power]))
    }

    /// The product with the element that has lane j of `factor` as its coefficient of `powers[j]`.
    #[inline(always)]
    fn times_terms<const N: usize>(&self, factor: &Pack<Fp2>, powers: [usize; N]) -> Self {
        let wrapped = self.0.loose().twist().carry();
        let mut terms = [(self.0, self.0); N];
        for (at, (coefficient, shifted)) in terms.iter_mut().enumerate() {
            let source = |lane: usize| match lane.checked_sub(powers[at]) {
                Some(lower) => lower as u64,
                None => (LANES + 6 + lane - powers[at]) as u64,
            };
            *coefficient = factor.permute([at as u64; LANES]);
            *shifted = self.0.shuffle(&wrapped, std::array::from_fn(source));
        }
        Self(Pack::dot(terms.each_ref().map(|(coefficient, shifted)| (coefficient, shifted))))
    }
}

impl Cyclotomic for PackedFp12 {
    fn times(&self, other: &Self) -> Self {
        self.0.simd.run(
            #[inline(always)]
            || self.times_terms(&other.0, [0, 1, 2, 3, 4, 5]),
        )
    }

    /// Granger and Scott (2010): three squares (a + b w^3)^2, each from the products ab and
    /// (a + b)(a + w^6 b), which fill the six lanes once.
    fn square(&self) -> Self {
        const UPPER: Mask = 0b11_1000;
        let (simd, own) = (self.0.simd, &self.0);
        let square = simd.run(
            #[inline(always)]
            || {
                let a = own.permute([0, 1, 2, 0, 1, 2, 0, 0]).loose();
                let b = own.permute([3, 4, 5, 3, 4, 5, 0, 0]).loose();
                let left = (a + b).with(UPPER, a).carry();
                let products = left.times(&(a + b.twist()).with(UPPER, b).carry());
                let mixed = products.permute([0, 0, 1, 0, 2, 0, 0, 0]).loose();
                let ab = products.permute([3, 5, 4, 3, 5, 4, 0, 0]).loose();
                let odd = ab.with(0b10, ab.twist()).double();
                let squares = (mixed - ab - ab.twist()).with(ODD_POWERS, odd);
                let linear = (-own.loose()).with(ODD_POWERS, own.loose());
                Self((squares.triple() + linear.double()).carry())
            },
        );
        if square.0.bound <= MOST_BOUND {
            return square;
        }
        static ONE: std::sync::OnceLock<Pack<Fp>> = std::sync::OnceLock::new();
        Self(square.0.scale(ONE.get_or_init(|| Pack::new(simd, [&Fp::ONE; LANES]))))
    }

    fn conjugate(mut self) -> Self {
        self.0.simd.run(
            #[inline(always)]
            || self.0.negate(ODD_POWERS),
        );
        self
    }

    fn frobenius_twice(&self) -> Self {
        // It multiplies each coefficient by its own element of the base field.
        static FACTORS: LazyLock<[Fp; 6]> = LazyLock::new(|| {
            let image = Target::from_coefficients([Fp2::ONE; 6]).frobenius_twice();
            image.coefficients().map(|factor| factor.split()[0])
        });
        static PACKED: std::sync::OnceLock<Pack<Fp>> = std::sync::OnceLock::new();
        let factors = || Pack::new(self.0.simd, padded(&*FACTORS, &Fp::ZERO));
        Self(self.0.scale(PACKED.get_or_init(factors)))
    }

    fn take_if(&mut self, other: &Self, mask: u64) {
        self.0.simd.run(
            #[inline(always)]
            || self.0.take(mask as Mask, &other.0),
        );
    }
}

/// The product of Miller loops, up to a factor in the base field. Each term is the factors that
/// its lines leave out, and those lines.
pub(in crate::real) fn miller_loop(simd: Simd, terms: &[([Fp; 2], &[blst_fp6; 68])]) -> Target {
    let factors =
        |&([x, y], _): &([Fp; 2], _)| Pack::new(simd, padded(&[Fp::ONE, x, y], &Fp::ZERO));
    let factors: Vec<Pack<Fp>> = terms.iter().map(factors).collect();
    let mut step = 0;
    let mut apply_lines = |product: &mut PackedFp12| {
        for ((_, lines), factors) in terms.iter().zip(&factors) {
            let line = lines[step].fp2.map(Fp2);
            *product = simd.run(
                #[inline(always)]
                || {
                    let line = Pack::scaled(simd, padded(&line, &Fp2::ZERO)).scale(factors);
                    product.times_terms(&line, [0, 2, 3])
                },
            );
        }
        step += 1;
    };
    let mut product = PackedFp12::new(simd, &Target::ONE);
    for bit in (0..Z.ilog2()).rev() {
        product = product.times(&product);
        apply_lines(&mut product);
        if Z >> bit & 1 == 1 {
            apply_lines(&mut product);
        }
    }
    product.value()
}
