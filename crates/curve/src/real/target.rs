//! GT, written additively, and the pairing into it.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use blst::{blst_fp, blst_fp6, blst_fp12};
use blstrs::Scalar;
use morpho_coding::Symbol;

use super::coordinate::Coordinate;
use super::digits::Z;
use super::field::{Field, Fp, Fp2, returning};
use super::fp12::{ONE6, Target, ZERO6};
use super::lanes::{self, PackedFp12, Simd};
use super::point::Affine;
use super::powers::{self, Cyclotomic};
use crate::backend::{Flaw, Kind, Raw};

impl Target {
    /// Whether an element of the extension is in GT (Scott 2021).
    fn is_in_group(&self) -> bool {
        let Some(simd) = Simd::detect() else {
            // SAFETY: the argument is a live reference, and is only read.
            return unsafe { blst::blst_fp12_in_group(&self.0) };
        };
        let twice = self.frobenius_twice();
        *self != Self::new(ZERO6, ZERO6)
            && twice.frobenius_twice().times(self) == twice
            && PackedFp12::new(simd, self).power_z().value() == self.frobenius()
    }

    /// blst's final exponentiation, with the long powers in lanes. After the easy part, the
    /// exponent is (z - 1)^2 (z + p) (z^2 + p^2 - 1) + 3 (Hayashida, Hayasaka and Teruya 2020).
    fn finish_in_lanes(&self, simd: Simd) -> Self {
        let unitary = PackedFp12::new(simd, &self.conjugate().over(self));
        let base = unitary.frobenius_twice().times(&unitary);
        let z_minus_one = |element: PackedFp12| element.power_z().times(&element.conjugate());
        let first = z_minus_one(z_minus_one(base));
        let second = first.power_z().times(&PackedFp12::new(simd, &first.value().frobenius()));
        let third = second.power_z().power_z().times(&second.frobenius_twice());
        third.times(&second.conjugate()).times(&base.square()).times(&base).value()
    }

    fn power(&self, secret: &Scalar) -> Self {
        let Some(simd) = Simd::detect() else {
            return powers::secret_power(Self::ONE, *self, secret);
        };
        powers::secret_power(PackedFp12::new(simd, &Self::ONE), PackedFp12::new(simd, self), secret)
            .value()
    }
}

impl Raw for Target {
    const KIND: Kind = Kind::Gt;

    fn identity() -> Self {
        Self::ONE
    }

    fn generator() -> Self {
        static GENERATOR: LazyLock<Target> =
            LazyLock::new(|| pairing(&[(Fp::generator(), &Lines::new(&Fp2::generator()))]));
        *GENERATOR
    }

    fn is_identity(&self) -> bool {
        // The only other element of the cyclotomic subgroup without an odd part is -1.
        self.0.fp6[1] == ZERO6
    }

    fn negate(&self) -> Self {
        self.conjugate()
    }

    fn add(&self, other: &Self) -> Self {
        self.times(other)
    }

    fn combine(points: &[Self], rows: &[&[Symbol]]) -> Vec<Self> {
        let Some(simd) = Simd::detect() else { return powers::products(Self::ONE, points, rows) };
        let bases: Vec<PackedFp12> =
            points.iter().map(|point| PackedFp12::new(simd, point)).collect();
        let products = powers::products(PackedFp12::new(simd, &Self::ONE), &bases, rows);
        products.iter().map(PackedFp12::value).collect()
    }

    fn times_secret(elements: &[Self], secret: &Scalar) -> Vec<Self> {
        elements.iter().map(|element| element.power(secret)).collect()
    }

    fn generator_times_secrets(secrets: &[Scalar]) -> Vec<Self> {
        secrets.iter().map(|secret| Self::generator().power(secret)).collect()
    }

    /// Torus compression (Rubin and Silverberg 2003): a + b*w becomes (1 + a) / b. That leaves
    /// out the identity, which takes zero, the encoding of -1, as -1 is not in GT.
    fn encode(&self, out: &mut Vec<u8>) {
        let [mut even, odd] = self.0.fp6;
        even.fp2[0] = (Fp2(even.fp2[0]) + Fp2::ONE).0;
        let quotient = Self::new(even, ZERO6).over(&Self::new(odd, ZERO6));
        for coordinate in quotient.0.fp6[0].fp2.iter().flat_map(|pair| &pair.fp) {
            out.extend_from_slice(&coordinate_bytes(coordinate));
        }
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        if bytes.len() != Kind::Gt.bytes() {
            return None;
        }
        let mut quotient = ZERO6;
        let coordinates = quotient.fp2.iter_mut().flat_map(|pair| &mut pair.fp);
        for (coordinate, chunk) in coordinates.zip(bytes.as_chunks::<48>().0) {
            *coordinate = returning!(blst::blst_fp_from_bendian, chunk.as_ptr());
            if coordinate_bytes(coordinate) != *chunk {
                return None;
            }
        }
        if quotient == ZERO6 {
            return Some(Self::ONE);
        }
        let numerator = Self::new(quotient, ONE6);
        let element = numerator.over(&numerator.conjugate());
        element.is_in_group().then_some(element)
    }

    fn flawed(flaw: Flaw) -> Vec<u8> {
        match flaw {
            Flaw::Invalid => vec![0xff; Kind::Gt.bytes()],
            Flaw::OffSubgroup => vec![0x01; Kind::Gt.bytes()],
        }
    }

    fn real_encoding(&self, out: &mut Vec<u8>) {
        self.encode(out);
    }
}

fn coordinate_bytes(coordinate: &blst_fp) -> [u8; 48] {
    let mut bytes = [0; 48];
    // SAFETY: `bytes` has the length of a field element.
    unsafe { blst::blst_bendian_from_fp(bytes.as_mut_ptr(), coordinate) };
    bytes
}

/// The lines of the Miller loop for one point of G2.
pub struct Lines(Box<[blst_fp6; 68]>);

impl Lines {
    pub(super) fn new(point: &Affine<Fp2>) -> Self {
        let mut lines = Box::new([ZERO6; 68]);
        // SAFETY: blst writes exactly 68 lines.
        unsafe { blst::blst_precompute_lines(lines.as_mut_ptr(), &point.into()) };
        Self(lines)
    }
}

/// The product of pairings of finite points. Their Miller loops share one chain of squarings,
/// which blst offers only for points whose lines are not precomputed.
pub(super) fn pairing(terms: &[(Affine<Fp>, &Lines)]) -> Target {
    // blst's lines leave out these factors.
    let terms: Vec<_> = terms
        .iter()
        .map(|(point, lines)| ([-point.x.double(), point.y.double()], &*lines.0))
        .collect();
    // Either product is conjugated because z is negative.
    if let Some(simd) = Simd::detect() {
        return lanes::miller_loop(simd, &terms).conjugate().finish_in_lanes(simd);
    }
    let mut step = 0;
    let mut apply_lines = |product: &mut blst_fp12| {
        for ([x, y], lines) in &terms {
            let [a, b, c] = lines[step].fp2;
            let fp2 = [a, Fp2(b).scale(*x).0, Fp2(c).scale(*y).0];
            *product = returning!(blst::blst_fp12_mul_by_xy00z0, product, &blst_fp6 { fp2 });
        }
        step += 1;
    };
    let mut product = Target::ONE.0;
    for bit in (0..Z.ilog2()).rev() {
        product = returning!(blst::blst_fp12_sqr, &product);
        apply_lines(&mut product);
        if Z >> bit & 1 == 1 {
            apply_lines(&mut product);
        }
    }
    let product = Target(product).conjugate();
    Target(returning!(blst::blst_final_exp, &product.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Damaged encodings fail an earlier part of the test than this element does.
    #[test]
    fn an_element_of_the_cyclotomic_subgroup_outside_gt_is_refused() {
        let any = Target::from_coefficients(
            [1, 2, 3, 5, 8, 13].map(|n| Fp2::ONE.scale(Fp::reduce(&[n]))),
        );
        let unitary = any.conjugate().over(&any);
        let cyclotomic = unitary.frobenius_twice().times(&unitary);
        for (element, expected) in [(cyclotomic, false), (any, false), (Target::generator(), true)]
        {
            assert_eq!(element.is_in_group(), expected);
            assert_eq!(Simd::without(|| element.is_in_group()), expected);
        }
    }
}
