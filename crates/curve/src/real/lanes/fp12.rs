//! One element of the twelfth-degree extension, spread over six lanes.
//!
//! Lane k holds the coefficient of w^k, where w^6 = 1 + i.

use blst::blst_fp6;
use blstrs::Scalar;
use morpho_coding::Symbol;

use super::super::coordinate::Coordinate;
use super::super::digits::Z;
use super::super::field::{Field, Fp, Fp2};
use super::super::fp12::Target;
use super::super::powers::{self, Cyclotomic};
use super::instructions::{LANES, Mask};
use super::limbs::Simd;
use super::pack::{Pack, gap, padded};

const ODD_POWERS: Mask = 0b10_1010;
/// For each power of w, the one below it.
const BELOW: [u64; LANES] = [5, 0, 1, 2, 3, 4, 5, 6];

#[derive(Clone, Copy)]
struct PackedFp12<S: Simd>(Pack<S, Fp2>);

/// For [`Pack::shuffle`] of an element and its twist: the element times w^power.
#[inline(always)]
fn shifted_by(power: usize) -> [u64; LANES] {
    std::array::from_fn(|lane| match lane.checked_sub(power) {
        Some(lower) => lower as u64,
        None => (LANES + 6 + lane - power) as u64,
    })
}

impl<S: Simd> PackedFp12<S> {
    fn new(simd: S, element: &Target) -> Self {
        Self(Pack::new(simd, padded(&element.coefficients(), &Fp2::ZERO)))
    }

    fn value(&self) -> Target {
        let values = self.0.values();
        Target::from_coefficients(std::array::from_fn(|power| values[power]))
    }

    /// The product with a + b w^second + c w^third.
    #[inline(always)]
    fn times_three(&self, [a, b, c]: [&Pack<S, Fp2>; 3], [second, third]: [usize; 2]) -> Self {
        let (own, wrapped) = (&self.0, self.0.loose().twist().carry());
        let second = own.shuffle(&wrapped, shifted_by(second));
        let third = own.shuffle(&wrapped, shifted_by(third));
        Self(Pack::dot([(a, own), (b, &second), (c, &third)]))
    }

    /// The square of any element a + bw, from the products ab and (a + b)(a + w^2 b) in the
    /// subfield of even powers. One takes the odd lanes, and the other the even ones.
    fn any_square(&self) -> Self {
        const SWAPPED: [u64; LANES] = [1, 0, 3, 2, 5, 4, 7, 6];
        let own = &self.0;
        own.simd.run(
            #[inline(always)]
            || {
                let swapped = own.permute(SWAPPED).loose();
                let left = (own.loose() + swapped).with(ODD_POWERS, swapped).carry();
                let lower = own.permute(BELOW).loose();
                let right = own.loose() + lower.with(1, lower.twist());
                let right = Self(right.with(ODD_POWERS, own.loose()).carry());
                let first = left.permute([0, 1, 0, 1, 0, 1, 0, 1]);
                let second = left.permute([2, 3, 2, 3, 2, 3, 2, 3]);
                let third = left.permute([4, 5, 4, 5, 4, 5, 4, 5]);
                let products = right.times_three([&first, &second, &third], [2, 4]).0;
                let (ab, lower) = (products.permute(SWAPPED), products.permute(BELOW).loose());
                let even = products.loose() - ab.loose() - lower.with(1, lower.twist());
                Self(even.with(ODD_POWERS, products.loose().double()).carry())
            },
        )
    }
}

impl<S: Simd> Cyclotomic for PackedFp12<S> {
    fn times(&self, other: &Self) -> Self {
        let (own, other) = (&self.0, &other.0);
        own.simd.run(
            #[inline(always)]
            || {
                let wrapped = own.loose().twist().carry();
                macro_rules! terms {
                    ($($power:literal)*) => {[
                        (&other.permute([0; LANES]), own),
                        $((
                            &other.permute([$power; LANES]),
                            &own.shuffle(&wrapped, shifted_by($power)),
                        )),*
                    ]};
                }
                Self(Pack::dot(terms!(1 2 3 4 5)))
            },
        )
    }

    /// Granger and Scott (2010): three squares (a + b w^3)^2, each from the products ab and
    /// (a + b)(a + w^6 b), which fill the six lanes once.
    fn square(&self) -> Self {
        const UPPER: Mask = 0b11_1000;
        let (simd, own) = (self.0.simd, &self.0);
        simd.run(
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
                Self((squares.triple() + linear.double()).shrink())
            },
        )
    }

    fn conjugate(mut self) -> Self {
        self.0.simd.run(
            #[inline(always)]
            || self.0.negate(ODD_POWERS),
        );
        self
    }

    fn frobenius(&self) -> Self {
        Self::new(self.0.simd, &self.value().frobenius())
    }

    fn frobenius_twice(&self) -> Self {
        // It multiplies w by a sixth root of unity, which is the negative of a cube root.
        let [one, root, square] = &const {
            let gap = gap::<S>();
            [Fp::ONE.shifted(gap), Fp2::CUBE_ROOT.shifted(gap), Fp::CUBE_ROOT.shifted(gap)]
        };
        let simd = self.0.simd;
        simd.run(
            #[inline(always)]
            || {
                let factors = Pack::scaled(simd, [one, root, square, one, root, square, one, one]);
                let mut image = self.0.scale(&factors);
                image.negate(ODD_POWERS);
                Self(image)
            },
        )
    }

    fn take_if(&mut self, other: &Self, mask: u64) {
        self.0.simd.run(
            #[inline(always)]
            || self.0.take(mask as Mask, &other.0),
        );
    }
}

/// The three coefficients of up to eight lines, one line in each lane, up to a common factor.
fn evaluate<S: Simd>(lines: &[blst_fp6], [x, y]: &[Pack<S, Fp>; 2]) -> [Pack<S, Fp2>; 3] {
    let simd = x.simd;
    let coefficient = |at: usize| {
        let values = padded(lines, &lines[0]).map(|line| Fp2(line.fp2[at]));
        simd.run(
            #[inline(always)]
            || Pack::scaled(simd, values.each_ref()),
        )
    };
    [coefficient(0), coefficient(1).scale(x), coefficient(2).scale(y)]
}

/// The product of Miller loops, up to a factor in the base field.
fn miller_loop<S: Simd>(simd: S, terms: &[([Fp; 2], &[blst_fp6; 68])]) -> Target {
    let factors = |(factors, _): &([Fp; 2], _)| factors.map(|it| Pack::new(simd, [&it; LANES]));
    let factors: Vec<[Pack<S, Fp>; 2]> = terms.iter().map(factors).collect();
    let (mut step, mut ready) = (0, Vec::with_capacity(terms.len()));
    let mut apply_lines = |product: &mut PackedFp12<S>| {
        if step % LANES == 0 {
            ready.clear();
            let both = terms.iter().zip(&factors);
            ready.extend(both.map(|((_, lines), factors)| evaluate(&lines[step..], factors)));
        }
        let lane = [(step % LANES) as u64; LANES];
        for [a, b, c] in &ready {
            *product = simd.run(
                #[inline(always)]
                || {
                    let line = [&a.permute(lane), &b.permute(lane), &c.permute(lane)];
                    product.times_three(line, [2, 3])
                },
            );
        }
        step += 1;
    };
    let mut product = PackedFp12::new(simd, &Target::ONE);
    for bit in (0..Z.ilog2()).rev() {
        product = product.any_square();
        apply_lines(&mut product);
        if Z >> bit & 1 == 1 {
            apply_lines(&mut product);
        }
    }
    product.value()
}

/// The product of pairings. Each term is the factors that its lines leave out, and those lines.
pub(super) fn pairing<S: Simd>(simd: S, terms: &[([Fp; 2], &[blst_fp6; 68])]) -> Target {
    // The product is conjugated because z is negative.
    let product = miller_loop(simd, terms).conjugate();
    let unitary = PackedFp12::new(simd, &product.conjugate().over(&product));
    powers::finish_pairing(&unitary, PackedFp12::power_z).value()
}

/// [`Cyclotomic::power_z`].
pub(super) fn power_z<S: Simd>(simd: S, element: &Target) -> Target {
    PackedFp12::new(simd, element).power_z().value()
}

/// [`powers::secret_power`].
pub(super) fn secret_power<S: Simd>(simd: S, base: &Target, secret: &Scalar) -> Target {
    let one = PackedFp12::new(simd, &Target::ONE);
    powers::secret_power(one, PackedFp12::new(simd, base), secret).value()
}

/// [`powers::products`].
pub(super) fn products<S: Simd>(simd: S, bases: &[Target], rows: &[&[Symbol]]) -> Vec<Target> {
    let bases: Vec<_> = bases.iter().map(|base| PackedFp12::new(simd, base)).collect();
    let products = powers::products(PackedFp12::new(simd, &Target::ONE), &bases, rows);
    products.iter().map(PackedFp12::value).collect()
}
