//! The pairing: Miller loops from what is precomputed for G2, and the final exponentiation.

use std::mem::MaybeUninit;
use std::sync::OnceLock;

use blst::blst_fp6;

use super::compressed;
use super::digits::Z;
use super::field::{Field, Fp, Fp2, returning};
use super::fp12::{Target, ZERO6};
use super::lanes::{FastLanes, Lanes};
use super::point::Affine;
use super::powers::{self, Cyclotomic};
use super::windows::Windows;

/// The lines of the Miller loop for one point of G2.
pub struct Lines {
    lines: Box<[blst_fp6; 68]>,
    /// For a point that lasts: the point, and its windows once they are needed.
    lasting: Option<(Affine<Fp2>, OnceLock<Windows>)>,
}

impl Lines {
    pub(super) fn new(point: &Affine<Fp2>) -> Self {
        let mut lines = Box::new([ZERO6; 68]);
        // SAFETY: blst writes exactly 68 lines.
        unsafe { blst::blst_precompute_lines(lines.as_mut_ptr(), &point.into()) };
        Self { lines, lasting: None }
    }

    pub(super) fn lasting(point: &Affine<Fp2>) -> Self {
        Self { lasting: Some((*point, OnceLock::new())), ..Self::new(point) }
    }

    /// The lines, after the factors that blst leaves out of them.
    fn at(&self, point: &Affine<Fp>) -> ([Fp; 2], &[blst_fp6; 68]) {
        ([-point.x.double(), point.y.double()], &self.lines)
    }

    fn windows(&self) -> Option<&Windows> {
        let (point, windows) = self.lasting.as_ref()?;
        Some(windows.get_or_init(|| Windows::new(point)))
    }
}

/// The product of pairings of finite points.
pub(super) fn pairing(terms: &[(Affine<Fp>, &Lines)]) -> Target {
    if let Some(lanes) = FastLanes::detect() {
        return lanes.pairing(&Vec::from_iter(terms.iter().map(|(point, lines)| lines.at(point))));
    }
    // The product is conjugated because z is negative.
    let product = miller_loop(terms).conjugate();
    let Some(lanes) = Lanes::detect() else {
        return Target(returning!(blst::blst_final_exp, &product.0));
    };
    let unitary = product.conjugate().over(&product);
    powers::finish_pairing(&unitary, |element| compressed::power_z(lanes, element))
}

/// The loops share one chain of squarings, which blst offers only for points whose lines are not
/// precomputed.
fn miller_loop(terms: &[(Affine<Fp>, &Lines)]) -> Target {
    let (mut by_line, mut by_window) = (Vec::new(), Vec::new());
    for (point, lines) in terms {
        match lines.windows() {
            Some(windows) => by_window.push((windows, windows.monomials(point))),
            None => by_line.push(lines.at(point)),
        }
    }
    let (mut product, mut step, mut line) = (Target::ONE, 0, ZERO6);
    for bit in (0..Z.ilog2()).rev() {
        if product != Target::ONE {
            product.square_any();
        }
        for _ in 0..=Z >> bit & 1 {
            for (factors, lines) in &by_line {
                evaluate(&lines[step], factors, &mut line);
                product.multiply_by_line(&line);
            }
            step += 1;
        }
        for (windows, monomials) in &by_window {
            if let Some(factor) = windows.factor(bit, monomials) {
                product = product.times(&factor);
            }
        }
    }
    product
}

fn evaluate(line: &blst_fp6, factors: &[Fp; 2], value: &mut blst_fp6) {
    value.fp2[0] = line.fp2[0];
    for (at, factor) in (1..).zip(factors) {
        for (value, part) in value.fp2[at].fp.iter_mut().zip(&line.fp2[at].fp) {
            // SAFETY: all three are live references, and only the first is written.
            unsafe { blst::blst_fp_mul(value, part, &factor.0) };
        }
    }
}
