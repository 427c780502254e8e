//! Arithmetic modulo an odd number, behind the meter.

use dashu_int::UBig;
use dashu_int::monty::{Montgomery, MontgomeryRepr};
use dashu_int::ops::BitTest;
use morpho_coding::{Meter, Op, Stream};

/// Counts operations on numbers of so many bits.
pub(crate) fn record(meter: &mut Meter, op: Op, bits: usize, count: usize) {
    meter.record_sized(op, bits, 1, count);
}

/// A uniform number of at most so many bits.
pub(crate) fn random(bits: usize, stream: &mut Stream) -> UBig {
    let mut bytes = vec![0; bits.div_ceil(8)];
    stream.fill(&mut bytes);
    UBig::from_le_bytes(&bytes) >> (8 * bytes.len() - bits)
}

pub(crate) struct Ring {
    pub(crate) modulus: UBig,
    form: MontgomeryRepr,
}

impl Ring {
    /// The modulus must be odd.
    pub(crate) fn new(modulus: UBig) -> Self {
        Self { form: MontgomeryRepr::new(modulus.clone()), modulus }
    }

    pub(crate) fn bits(&self) -> usize {
        self.modulus.bit_len()
    }

    pub(crate) fn count(&self, multiplications: usize, meter: &mut Meter) {
        record(meter, Op::ModularMul, self.bits(), multiplications);
    }

    /// A residue from 128 more random bits than the modulus has, which hides the bias.
    pub(crate) fn draw(&self, stream: &mut Stream, meter: &mut Meter) -> UBig {
        let bits = self.bits().next_multiple_of(8) + 128;
        meter.record(Op::RandomWord, bits.div_ceil(64));
        random(bits, stream) % &self.modulus
    }

    pub(crate) fn enter(&self, number: &UBig, meter: &mut Meter) -> Montgomery<'_> {
        self.count(1, meter);
        self.form.reduce(number.clone())
    }

    pub(crate) fn leave(&self, residue: &Montgomery, meter: &mut Meter) -> UBig {
        self.count(1, meter);
        residue.residue()
    }

    pub(crate) fn mul<'a>(
        &self,
        left: &Montgomery<'a>,
        right: &Montgomery<'a>,
        meter: &mut Meter,
    ) -> Montgomery<'a> {
        self.count(1, meter);
        left * right
    }

    pub(crate) fn pow<'a>(
        &self,
        base: &Montgomery<'a>,
        exponent: &UBig,
        meter: &mut Meter,
    ) -> Montgomery<'a> {
        record(meter, Op::ModularPowerWord, self.bits(), exponent.bit_len().div_ceil(64));
        base.pow(exponent)
    }

    /// The same, of a plain number.
    pub(crate) fn power(&self, base: &UBig, exponent: &UBig, meter: &mut Meter) -> UBig {
        let power = self.pow(&self.enter(base, meter), exponent, meter);
        self.leave(&power, meter)
    }

    pub(crate) fn invert<'a>(
        &self,
        residue: &Montgomery<'a>,
        meter: &mut Meter,
    ) -> Option<Montgomery<'a>> {
        record(meter, Op::ModularInvert, self.bits(), 1);
        residue.inv()
    }

    /// A product of short powers, which share their squarings.
    pub(crate) fn product<'a>(
        &'a self,
        terms: &[(&Montgomery<'a>, u128)],
        meter: &mut Meter,
    ) -> Montgomery<'a> {
        let any = terms.iter().fold(0, |any, term| any | term.1);
        let (mut product, mut multiplications) = (None::<Montgomery>, 0);
        for bit in (0..u128::BITS - any.leading_zeros()).rev() {
            multiplications += usize::from(product.is_some());
            product = product.map(|product| product.sqr());
            for &(base, _) in terms.iter().filter(|term| term.1 >> bit & 1 == 1) {
                multiplications += usize::from(product.is_some());
                product = Some(product.map_or_else(|| base.clone(), |product| product * base));
            }
        }
        self.count(multiplications, meter);
        product.unwrap_or_else(|| self.enter(&UBig::ONE, meter))
    }
}
