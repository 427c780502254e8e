//! Variable-time point arithmetic on y^2 = x^3 + b, for public data only.

use std::ops::Neg;

use super::field::{Field, invert_all};

/// A point in affine coordinates. As in blst, (0, 0) stands for the identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affine<F> {
    pub(super) x: F,
    pub(super) y: F,
}

/// The point (x / z^2, y / z^3), or the identity when z is zero.
#[derive(Clone, Copy, Debug)]
pub struct Jacobian<F> {
    pub(super) x: F,
    pub(super) y: F,
    pub(super) z: F,
}

impl<F: Field> Affine<F> {
    pub(super) const INFINITY: Self = Self { x: F::ZERO, y: F::ZERO };

    /// Both curves have odd order, so no finite point has y = 0.
    #[inline(always)]
    pub(super) fn is_infinite(&self) -> bool {
        self.y.is_zero()
    }

    /// For a public factor with few bits set.
    pub(super) fn times_sparse(&self, factor: u64) -> Jacobian<F> {
        let mut sum = Jacobian::from(*self);
        for bit in (0..factor.ilog2()).rev() {
            sum.double();
            if factor >> bit & 1 == 1 {
                sum.add_affine(self);
            }
        }
        sum
    }
}

impl<F: Field> Neg for Affine<F> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: self.x, y: -self.y }
    }
}

impl<F: Field> From<Affine<F>> for Jacobian<F> {
    fn from(point: Affine<F>) -> Self {
        Self { x: point.x, y: point.y, z: if point.is_infinite() { F::ZERO } else { F::ONE } }
    }
}

impl<F: Field> Jacobian<F> {
    pub(super) const INFINITY: Self = Self { x: F::ZERO, y: F::ZERO, z: F::ZERO };

    pub(super) fn double(&mut self) {
        if self.z.is_zero() {
            return;
        }
        let twice = |value: F| value.loose_add(value);
        let xx = self.x.square();
        let slope = twice(xx).loose_add(xx);
        let y2 = twice(self.y);
        let yy2 = self.y * y2;
        let yy4 = twice(yy2);
        let s = self.x * yy4;
        self.z = y2 * self.z;
        self.x = slope.square() - s - s;
        self.y = slope * (s - self.x) - yy2 * yy4;
    }

    pub(super) fn add_affine(&mut self, other: &Affine<F>) {
        if other.is_infinite() {
            return;
        }
        if self.z.is_zero() {
            *self = (*other).into();
            return;
        }
        let (run, rise) = self.slope_to(other);
        if run.is_zero() && rise.is_zero() {
            return self.double();
        }
        self.add_with_slope(run, rise);
    }

    /// Adds without a branch. Both points must be finite; if they share x, z becomes zero.
    pub(super) fn add_distinct(&mut self, other: &Affine<F>) {
        let (run, rise) = self.slope_to(other);
        self.add_with_slope(run, rise);
    }

    #[inline(always)]
    fn slope_to(&self, other: &Affine<F>) -> (F, F) {
        let zz = self.z.square();
        (other.x * zz - self.x, other.y * (zz * self.z) - self.y)
    }

    #[inline(always)]
    fn add_with_slope(&mut self, run: F, rise: F) {
        let run2 = run.square();
        let run3 = run2 * run;
        let v = self.x * run2;
        self.x = rise.square() - run3 - v - v;
        self.y = rise * (v - self.x) - self.y * run3;
        self.z = self.z * run;
    }

    fn with_inverse(&self, z_inverse: F) -> Affine<F> {
        let square = z_inverse.square();
        Affine { x: self.x * square, y: self.y * (square * z_inverse) }
    }

    /// Takes the same time for every point.
    pub(super) fn to_affine(self) -> Affine<F> {
        self.with_inverse(self.z.invert())
    }
}

/// Converts many points with one inversion.
pub(super) fn normalise<F: Field>(points: &[Jacobian<F>]) -> Vec<Affine<F>> {
    let inverses = invert_all(points.iter().map(|point| point.z).collect());
    points.iter().zip(inverses).map(|(point, inverse)| point.with_inverse(inverse)).collect()
}

/// One addition of a batch: `points[to] += points[from]`.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    to: u32,
    from: u32,
    doubling: bool,
}

impl Addition {
    pub(super) fn new(to: usize, from: usize) -> Self {
        Self { to: to as u32, from: from as u32, doubling: false }
    }
}

/// Does independent additions in affine coordinates, six multiplications each and one inversion
/// for all. Every `from` point is overwritten with scratch values, and `additions` is emptied.
pub(super) fn add_in_batch<F: Field>(points: &mut [Affine<F>], additions: &mut Vec<Addition>) {
    let mut product = F::ONE;
    additions.retain_mut(|addition| {
        let Ok([a, b]) = points.get_disjoint_mut([addition.to as usize, addition.from as usize])
        else {
            unreachable!("an addition names two different points of the batch")
        };
        if b.is_infinite() {
            return false;
        }
        if a.is_infinite() {
            *a = *b;
            return false;
        }
        let (mut run, mut rise) = (b.x - a.x, b.y - a.y);
        if run.is_zero() {
            if !rise.is_zero() {
                *a = Affine::INFINITY;
                return false;
            }
            addition.doubling = true;
            let xx = a.x.square();
            (run, rise) = (a.y.double(), xx.double() + xx);
        }
        b.x = run;
        b.y = rise * product;
        product = product * run;
        true
    });
    if additions.is_empty() {
        return;
    }
    let mut inverse = product.invert();
    for addition in additions.drain(..).rev() {
        let scratch = points[addition.from as usize];
        let a = &mut points[addition.to as usize];
        let slope = scratch.y * inverse;
        inverse = inverse * scratch.x;
        let mut x = slope.square() - a.x.double();
        if !addition.doubling {
            x = x - scratch.x;
        }
        a.y = slope * (a.x - x) - a.y;
        a.x = x;
    }
}
