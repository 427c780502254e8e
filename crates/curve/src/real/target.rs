//! GT, written additively, and the pairing into it.

use std::mem::MaybeUninit;
use std::sync::LazyLock;

use blst::{blst_fp, blst_fp6, blst_fp12};
use blstrs::Scalar;
use morpho_coding::Symbol;

use super::digits::{Z, bit_length, sparse, split};
use super::field::{Field, Fp, Fp2, returning};
use super::groups::Coordinate;
use super::point::Affine;
use super::secret::equality_mask;
use crate::backend::{Flaw, Kind, Raw};

const ZERO6: blst_fp6 = blst_fp6 { fp2: [Fp2::ZERO.0; 3] };
const ONE6: blst_fp6 = blst_fp6 { fp2: [Fp2::ONE.0, Fp2::ZERO.0, Fp2::ZERO.0] };

/// An element of the twelfth-degree extension; outside this file, always one of GT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(blst_fp12);

impl Target {
    const ONE: Self = Self::new(ONE6, ZERO6);

    const fn new(even: blst_fp6, odd: blst_fp6) -> Self {
        Self(blst_fp12 { fp6: [even, odd] })
    }

    fn times(&self, other: &Self) -> Self {
        Self(returning!(blst::blst_fp12_mul, &self.0, &other.0))
    }

    fn over(&self, other: &Self) -> Self {
        self.times(&Self(returning!(blst::blst_fp12_inverse, &other.0)))
    }

    /// Only right in the cyclotomic subgroup, which contains GT.
    fn square(&self) -> Self {
        Self(returning!(blst::blst_fp12_cyclotomic_sqr, &self.0))
    }

    fn conjugate(mut self) -> Self {
        // SAFETY: the argument is a live, exclusive reference.
        unsafe { blst::blst_fp12_conjugate(&mut self.0) };
        self
    }

    /// The power z^2, since p = z modulo the group order.
    fn frobenius_twice(&self) -> Self {
        Self(returning!(blst::blst_fp12_frobenius_map, &self.0, 2))
    }

    fn take_if(&mut self, other: &Self, mask: u64) {
        for (ours, theirs) in self.0.fp6.iter_mut().zip(&other.0.fp6) {
            for (ours, theirs) in ours.fp2.iter_mut().zip(theirs.fp2) {
                let mut value = Fp2(*ours);
                value.take_if(&Fp2(theirs), mask);
                *ours = value.0;
            }
        }
    }

    /// Four bits at a time, reading every entry of the table for each.
    fn power(&self, secret: &Scalar) -> Self {
        let mut powers = [Self::ONE; 16];
        for i in 1..16 {
            powers[i] = powers[i - 1].times(self);
        }
        let nibbles = secret.to_bytes_be().map(|byte| [byte >> 4, byte & 15]);
        nibbles.as_flattened().iter().fold(Self::ONE, |product, &nibble| {
            let mut factor = Self::ONE;
            for (exponent, power) in (0..).zip(&powers) {
                factor.take_if(power, equality_mask(exponent, nibble.into()));
            }
            product.square().square().square().square().times(&factor)
        })
    }

    fn odd_powers(&self, window: usize) -> Vec<Self> {
        let mut powers = vec![*self];
        if window > 2 {
            let square = self.square();
            for i in 1..1 << (window - 2) {
                powers.push(powers[i - 1].times(&square));
            }
        }
        powers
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
        let halves: Vec<_> = rows.iter().copied().flatten().map(split).collect();
        let bits: usize = halves.as_flattened().iter().map(|&h| bit_length(h)).sum();
        let cost = |window: &usize| (points.len() << (window - 2)) + bits / (window + 1);
        let window = (2..=6).min_by_key(cost).unwrap_or(2);
        let tables: Vec<_> = points.iter().map(|p| p.odd_powers(window)).collect();
        let product = |row: &[[u128; 2]]| {
            let mut digits = Vec::new();
            for (table, scalar) in tables.iter().zip(row) {
                for (half, high) in scalar.iter().zip([false, true]) {
                    digits.extend(sparse(*half, window).map(|(at, d)| (at, d, high, table)));
                }
            }
            digits.sort_by_key(|digit| std::cmp::Reverse(digit.0));
            let mut position = digits.first().map_or(0, |digit| digit.0);
            let mut product = Self::ONE;
            for (at, digit, high, table) in digits {
                (at..position).for_each(|_| product = product.square());
                position = at;
                let mut factor = table[digit.unsigned_abs() as usize / 2];
                if high {
                    factor = factor.frobenius_twice();
                }
                if digit < 0 {
                    factor = factor.conjugate();
                }
                product = product.times(&factor);
            }
            (0..position).fold(product, |product, _| product.square())
        };
        halves.chunks(points.len()).map(product).collect()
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
        // SAFETY: the argument is a live reference, and is only read.
        unsafe { blst::blst_fp12_in_group(&element.0) }.then_some(element)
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
        .map(|(point, lines)| (-point.x.double(), point.y.double(), &lines.0))
        .collect();
    let mut step = 0;
    let mut apply_lines = |product: &mut blst_fp12| {
        for (x, y, lines) in &terms {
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
    // z is negative.
    let product = Target(product).conjugate();
    Target(returning!(blst::blst_final_exp, &product.0))
}
