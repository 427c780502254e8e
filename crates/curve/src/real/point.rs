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
        let (mut xx, mut yy2, mut s) = (F::ZERO, F::ZERO, F::ZERO);
        let y2 = twice(self.y);
        xx.set_square(&self.x);
        yy2.set_product(&self.y, &y2);
        self.z.multiply(&y2);
        let (slope, yy4) = (twice(xx).loose_add(xx), twice(yy2));
        s.set_product(&self.x, &yy4);
        xx.set_square(&slope);
        yy2.multiply(&yy4);
        self.x = xx - s - s;
        xx.set_product(&slope, &s.loose_sub(self.x));
        self.y = xx - yy2;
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
        let (mut zz, mut x, mut y) = (F::ZERO, F::ZERO, F::ZERO);
        zz.set_square(&self.z);
        y.set_product(&other.y, &self.z);
        x.set_product(&other.x, &zz);
        y.multiply(&zz);
        (x - self.x, y - self.y)
    }

    #[inline(always)]
    fn add_with_slope(&mut self, run: F, rise: F) {
        let (mut v, mut run3, mut scratch) = (F::ZERO, F::ZERO, F::ZERO);
        v.set_square(&run);
        scratch.set_square(&rise);
        run3.set_product(&v, &run);
        v.multiply(&self.x);
        self.y.multiply(&run3);
        self.x = scratch - run3 - v - v;
        self.z.multiply(&run);
        scratch.set_product(&rise, &v.loose_sub(self.x));
        self.y = scratch - self.y;
    }

    /// Whether this is that point, and finite.
    pub(super) fn is_at(&self, point: &Affine<F>) -> bool {
        let (run, rise) = self.slope_to(point);
        !self.z.is_zero() && run.is_zero() && rise.is_zero()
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

    #[inline(always)]
    fn points<F>(self, points: &mut [Affine<F>]) -> [&mut Affine<F>; 2] {
        let Ok(pair) = points.get_disjoint_mut([self.to as usize, self.from as usize]) else {
            unreachable!("an addition names two different points of the batch")
        };
        pair
    }

    /// The slope's denominator, which may only be multiplied.
    #[inline(always)]
    fn run<F: Field>(self, a: &Affine<F>, b: &Affine<F>) -> F {
        if self.doubling { a.y.loose_add(a.y) } else { b.x.loose_sub(a.x) }
    }
}

/// Does independent additions in affine coordinates, six multiplications each and one inversion
/// for all. Every `from` point is overwritten with scratch values, and `additions` is emptied.
pub(super) fn add_in_batch<F: Field>(points: &mut [Affine<F>], additions: &mut Vec<Addition>) {
    let mut product = F::ONE;
    additions.retain_mut(|addition| {
        let [a, b] = addition.points(points);
        if b.is_infinite() {
            return false;
        }
        if a.is_infinite() {
            *a = *b;
            return false;
        }
        addition.doubling = a.x == b.x;
        if addition.doubling && a.y != b.y {
            *a = Affine::INFINITY;
            return false;
        }
        let rise = if addition.doubling {
            let xx = a.x.square();
            xx.double() + xx
        } else {
            b.y.loose_sub(a.y)
        };
        b.y.set_product(&rise, &product);
        product.multiply(&addition.run(a, b));
        true
    });
    if additions.is_empty() {
        return;
    }
    let (mut inverse, mut scratch) = (product.invert(), F::ZERO);
    for addition in additions.drain(..).rev() {
        let [a, b] = addition.points(points);
        b.y.multiply(&inverse);
        inverse.multiply(&addition.run(a, b));
        let slope = &b.y;
        scratch.set_square(slope);
        let x = scratch - a.x - b.x;
        scratch.set_product(slope, &a.x.loose_sub(x));
        a.y = scratch - a.y;
        a.x = x;
    }
}
