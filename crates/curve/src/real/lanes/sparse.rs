//! Eight points times public factors with few bits set.
//!
//! That is nearly all doubling, which is cheapest in Jacobian coordinates. Their addition fails on
//! equal or opposite points; z is then zero, and stays so.

use super::super::field::Field;
use super::super::point::{Affine, Jacobian};
use super::instructions::LANES;
use super::limbs::Simd;
use super::pack::{Pack, padded};

/// The points (x / z^2, y / 2z^3). Holding twice y spares some sums.
struct Jacobians<S: Simd, F: Field> {
    x: Pack<S, F>,
    y: Pack<S, F>,
    z: Pack<S, F>,
}

impl<S: Simd, F: Field> Jacobians<S, F> {
    fn double(&mut self) {
        self.x.simd.run(
            #[inline(always)]
            move || {
                let (xx, yy) = (self.x.square(), self.y.square());
                let (slope, s) = (xx.loose().triple().carry(), self.x.times(&yy));
                self.z = self.y.times(&self.z);
                self.x = (slope.square().loose() - s.loose().double()).carry();
                let run = (s.loose() - self.x.loose()).double().carry();
                self.y = Pack::dot([(&slope, &run), (&yy, &(-yy.loose()).carry())]);
            },
        );
    }

    /// Adds the points that have these x and y, and whose z is one.
    fn add(&mut self, x: &Pack<S, F>, y: &Pack<S, F>) {
        self.x.simd.run(
            #[inline(always)]
            move || {
                let zz = self.z.square();
                let run = (x.times(&zz).loose() - self.x.loose()).carry();
                // As y is doubled, so is this, and the run must be too.
                let rise = (y.times(&self.z).times(&zz).loose() - self.y.loose()).carry();
                let twice = run.loose().double().carry();
                let square = twice.square();
                let (cube, v) = (square.times(&run), self.x.times(&square));
                self.z = self.z.times(&twice);
                self.x = (rise.square().loose() - cube.loose() - v.loose().double()).carry();
                let gap = (v.loose() - self.x.loose()).double().carry();
                let fall = (-cube.loose()).double().carry();
                self.y = Pack::dot([(&rise, &gap), (&self.y, &fall)]);
            },
        );
    }
}

/// Each point times the product of `factors`, or else one whose z is zero. That befalls only a
/// point whose order is no more than the product.
pub(super) fn times_sparse<S: Simd, F: Field>(
    simd: S,
    points: &[Affine<F>],
    factors: &[u64],
) -> Vec<Jacobian<F>> {
    let one = Pack::new(simd, [&F::ONE; LANES]);
    let multiply = |points: &[Affine<F>]| {
        let points = padded(points, &points[0]);
        let mut sum = Jacobians {
            x: Pack::new(simd, points.map(|point| &point.x)),
            y: Pack::new(simd, points.map(|point| point.y.double()).each_ref()),
            z: one,
        };
        for factor in factors {
            // The formulas do not involve b, so (x, y) serves as a point of an isomorphic curve.
            let Jacobians { x, y, z } = sum;
            sum.z = one;
            for bit in (0..factor.ilog2()).rev() {
                sum.double();
                if factor >> bit & 1 == 1 {
                    sum.add(&x, &y);
                }
            }
            sum.z = sum.z.times(&z);
        }
        let (x, y, z) = (sum.x.values(), sum.y.values(), sum.z.values());
        (0..LANES).map(move |lane| Jacobian {
            x: x[lane].double().double(),
            y: y[lane].double().double(),
            z: z[lane].double(),
        })
    };
    points.chunks(LANES).flat_map(multiply).take(points.len()).collect()
}
