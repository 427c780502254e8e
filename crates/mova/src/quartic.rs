//! The quartic residue symbol of a Gaussian integer A over an odd one, B, by the three algorithms
//! of Oswald (2005).
//!
//! Two errata are corrected. Its basic algorithm runs while N(A) > 1, which is once too often, and
//! so always ends in "undefined". Its second takes the sign of reciprocity from approximate norms;
//! here they only say when to swap.

use dashu_int::ops::BitTest;
use morpho_coding::{Meter, Op};

use crate::gaussian::Gaussian;
use crate::jacobi::Residue;
use crate::ring::record;

/// The symbol is i^t times that of `a` over `b`, and `b` is primary.
struct Descent {
    a: Gaussian,
    b: Gaussian,
    t: i32,
    iterations: usize,
}

impl Descent {
    fn new(a: &Gaussian, b: &Gaussian) -> Self {
        let mut b = b.clone();
        b.make_primary();
        Self { a: a.clone(), b, t: 0, iterations: 0 }
    }

    /// Makes `a`, which is not zero, primary, by the two supplementary laws.
    fn take_out_factors(&mut self) {
        let (units, evens) = self.a.make_odd();
        let (s, j) = ((units + self.a.make_primary()) % 4, evens % 4);
        let [x, y] = self.b.low();
        self.t = (self.t + s as i32 * ((1 - x) / 2) + j as i32 * ((x - y - y * y - 1) / 4)) & 3;
    }

    /// The law of reciprocity, for two primary numbers.
    fn swap(&mut self) {
        self.t ^= self.a.low()[0] & self.b.low()[0] & 2;
        std::mem::swap(&mut self.a, &mut self.b);
    }

    fn end(self) -> Residue {
        let exponent = self.b.is_one().then_some(self.t.unsigned_abs());
        Residue { exponent, iterations: self.iterations }
    }
}

/// By remainders.
pub(crate) fn basic(a: &Gaussian, b: &Gaussian) -> Residue {
    let mut descent = Descent::new(a, b);
    while !descent.b.is_one() {
        descent.a = descent.a.remainder(&descent.b);
        if descent.a.is_zero() {
            break;
        }
        descent.take_out_factors();
        descent.swap();
        descent.iterations += 1;
    }
    descent.end()
}

/// By differences, after Damgård and Frandsen (2003).
pub(crate) fn damgard_frandsen(a: &Gaussian, b: &Gaussian) -> Residue {
    let mut descent = Descent::new(a, b);
    while !descent.a.is_zero() {
        descent.take_out_factors();
        if descent.a.is_smaller(&descent.b) {
            descent.swap();
        }
        descent.a.subtract(&descent.b);
        descent.iterations += usize::from(!descent.a.is_zero());
    }
    descent.end()
}

/// By one remainder, and then differences.
pub(crate) fn mixed(a: &Gaussian, b: &Gaussian) -> Residue {
    damgard_frandsen(&a.clone().remainder(b), b)
}

/// The fastest of the three, metered: t, or 0 if there is a common factor.
pub(crate) fn exponent(a: &Gaussian, b: &Gaussian, meter: &mut Meter) -> u32 {
    let Residue { exponent, iterations } = mixed(a, b);
    record(meter, Op::QuarticStep, b.norm().bit_len(), iterations);
    exponent.unwrap_or(0)
}
