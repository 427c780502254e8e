//! Several steps of the Miller loop at once, for a point of G2 that is paired again and again
//! (after Costello and Stebila 2010).
//!
//! The steps of a window multiply to one function on the curve. Vertical lines vanish in the final
//! exponentiation, so they are divided out, which leaves four steps with 17 coefficients.
//! Evaluating those and multiplying once takes little over half as long as four lines do.

use super::digits::Z;
use super::field::{Field, Fp, Fp2, invert_all};
use super::fp12::Target;
use super::point::{Affine, Jacobian, normalise};

/// A window ends with the step that gives it more coefficients than this.
const ENOUGH: usize = 12;

/// A polynomial on G2's curve y^2 = x^3 + 4(1 + i). Coefficient k belongs to the monomial with a
/// pole of order k: 1, none, x, y, x^2, xy, x^3 and so on.
struct Function(Vec<Fp2>);

fn twist(value: Fp2) -> Fp2 {
    let [real, imaginary] = value.split();
    Fp2::join([real - imaginary, real + imaginary])
}

impl Function {
    fn vertical(point: &Affine<Fp2>) -> Self {
        Self(vec![-point.x, Fp2::ZERO, Fp2::ONE])
    }

    fn line(point: &Affine<Fp2>, slope: Fp2) -> Self {
        Self(vec![slope * point.x - point.y, Fp2::ZERO, -slope, Fp2::ONE])
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = vec![Fp2::ZERO; self.0.len() + other.0.len() - 1];
        for (i, &a) in self.0.iter().enumerate().filter(|(i, _)| *i != 1) {
            for (j, &b) in other.0.iter().enumerate().filter(|(j, _)| *j != 1) {
                let term = a * b;
                product[i + j] = product[i + j] + term;
                if i % 2 == 1 && j % 2 == 1 {
                    product[i + j - 6] = product[i + j - 6] + twist(term).double().double();
                }
            }
        }
        Self(product)
    }

    /// Divides by the vertical line through a point, which must leave no remainder.
    fn over_vertical(mut self, point: &Affine<Fp2>) -> Self {
        for order in (2..self.0.len()).rev() {
            self.0[order - 2] = self.0[order - 2] + self.0[order] * point.x;
        }
        debug_assert!(self.0[..2].iter().all(Fp2::is_zero));
        Self(self.0.split_off(2))
    }
}

/// For each bit of z below the top one, the function of the window that ends there, if one does.
/// Monomial k is a multiple of w^k at a point of G1, and its coefficient holds the powers of w^6.
pub(super) struct Windows(Vec<Option<Function>>);

impl Windows {
    /// The point is in G2 and finite, so no line is vertical.
    pub(super) fn new(base: &Affine<Fp2>) -> Self {
        // Each step's point, and whether the step adds to it rather than doubles it.
        let (mut sum, mut sums, mut adds) = (Jacobian::from(*base), Vec::new(), Vec::new());
        for bit in (0..Z.ilog2()).rev() {
            for is_addition in [false, true].into_iter().take(1 + (Z >> bit & 1) as usize) {
                sums.push(sum);
                adds.push(is_addition);
                if is_addition { sum.add_affine(base) } else { sum.double() }
            }
        }
        let points = normalise(&sums);
        let fraction = |(point, &is_addition): (&Affine<Fp2>, _)| match is_addition {
            true => (point.y - base.y, point.x - base.x),
            false => (point.x.square().double() + point.x.square(), point.y.double()),
        };
        let (rises, runs): (Vec<Fp2>, Vec<Fp2>) = points.iter().zip(&adds).map(fraction).unzip();
        let inverses = invert_all(runs);
        let line = |step: usize| Function::line(&points[step], rises[step] * inverses[step]);

        let (mut step, mut open, mut windows) = (0, None, Vec::new());
        for bit in (0..Z.ilog2()).rev() {
            let point = &points[step];
            let before = open.take().unwrap_or_else(|| Function::vertical(point));
            let doubled = before.times(&before).times(&line(step));
            let mut function = doubled.over_vertical(point).over_vertical(point);
            step += 1;
            if Z >> bit & 1 == 1 {
                function = function.times(&line(step)).over_vertical(&points[step]);
                step += 1;
            }
            if function.0.len() <= ENOUGH && bit > 0 {
                open = Some(function);
                windows.push(None);
                continue;
            }
            for first in (6..function.0.len()).step_by(6) {
                function.0[first..].iter_mut().for_each(|value| *value = twist(*value));
            }
            windows.push(Some(function));
        }
        windows.reverse();
        Self(windows)
    }

    /// The monomials at a point of G1, less their powers of w.
    pub(super) fn monomials(&self, point: &Affine<Fp>) -> Vec<Fp> {
        let count = self.0.iter().flatten().map(|function| function.0.len()).max().unwrap_or(0);
        let mut monomials = vec![Fp::ONE, Fp::ZERO, point.x, point.y];
        (4..count).for_each(|order| monomials.push(monomials[order - 2] * point.x));
        monomials
    }

    /// What the loop is multiplied by after its step for this bit, if anything.
    pub(super) fn factor(&self, bit: u32, monomials: &[Fp]) -> Option<Target> {
        let Function(coefficients) = self.0[bit as usize].as_ref()?;
        let (mut sums, mut product) = ([[Fp::ZERO; 2]; 6], Fp::ZERO);
        sums[0] = coefficients[0].split();
        for order in 2..coefficients.len() {
            for (part, coefficient) in coefficients[order].split().iter().enumerate() {
                product.set_product(coefficient, &monomials[order]);
                sums[order % 6][part] = sums[order % 6][part] + product;
            }
        }
        Some(Target::from_coefficients(sums.map(Fp2::join)))
    }
}
