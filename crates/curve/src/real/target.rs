//! GT, written additively.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use blst::blst_fp;
use blstrs::Scalar;
use morpho_coding::Symbol;

use super::compressed;
use super::coordinate::Coordinate;
use super::field::{Field, Fp, Fp2, returning};
use super::fp12::{ONE6, Target, ZERO6};
use super::lanes::{FastLanes, Lanes};
use super::miller::{Lines, pairing};
use super::powers::{self, Cyclotomic};
use crate::backend::{Flaw, Kind, Raw};

impl Target {
    /// Whether an element of the extension is in GT (Scott 2021).
    fn is_in_group(&self) -> bool {
        let Some(lanes) = Lanes::detect() else {
            // SAFETY: the argument is a live reference, and is only read.
            return unsafe { blst::blst_fp12_in_group(&self.0) };
        };
        let power_z = || match FastLanes::detect() {
            Some(lanes) => lanes.power_z(self),
            None => compressed::power_z(lanes, self),
        };
        let twice = self.frobenius_twice();
        *self != Self::new(ZERO6, ZERO6)
            && twice.frobenius_twice().times(self) == twice
            && power_z() == self.frobenius()
    }

    fn power(&self, secret: &Scalar) -> Self {
        match FastLanes::detect() {
            Some(lanes) => lanes.secret_power(self, secret),
            None => powers::secret_power(Self::ONE, *self, secret),
        }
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
        match FastLanes::detect() {
            Some(lanes) => lanes.products(points, rows),
            None => powers::products(Self::ONE, points, rows),
        }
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
            for lanes in Lanes::all().into_iter().map(|(_, lanes)| Some(lanes)).chain([None]) {
                assert_eq!(Lanes::force(lanes, || element.is_in_group()), expected);
            }
        }
    }
}
