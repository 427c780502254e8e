//! Eight points of G1's or G2's curve, in projective coordinates.
//!
//! The formulas are those of Renes, Costello and Batina (2016). They are right for every pair of
//! points on a curve of odd order, so no lane ever needs a branch.

use super::super::field::{Field, Fp, invert_all};
use super::super::point::Affine;
use super::instructions::{LANES, Mask};
use super::limbs::Simd;
use super::pack::{Loose, Pack, padded};

/// The points (x / z, y / z), or the identity where z is zero.
#[derive(Clone, Copy)]
pub(super) struct Points<S: Simd, F: Field> {
    x: Pack<S, F>,
    pub(super) y: Pack<S, F>,
    z: Pack<S, F>,
}

/// Times 3b, for the curve y^2 = x^3 + b.
#[inline(always)]
fn times_3b<S: Simd, F: Field>(value: Loose<S, F>) -> Loose<S, F> {
    value.twist().triple().double().double()
}

impl<S: Simd, F: Field> Points<S, F> {
    /// Up to eight points, and the identity in the lanes that are left.
    pub(super) fn new(simd: S, points: &[Affine<F>]) -> Self {
        let infinity = Affine::INFINITY;
        let points = padded(points, &infinity);
        let infinite = (0..LANES).map(|lane| Mask::from(points[lane].is_infinite()) << lane).sum();
        simd.run(
            #[inline(always)]
            || {
                let x = Pack::scaled(simd, points.map(|point| &point.x));
                let mut y = Pack::scaled(simd, points.map(|point| &point.y));
                let mut z = Pack::scaled(simd, [&F::ONE; LANES]);
                y.take(infinite, &z);
                z.take(infinite, &Pack::zero(simd));
                Self { x, y, z }
            },
        )
    }

    #[inline(always)]
    pub(super) fn simd(&self) -> S {
        self.x.simd
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.simd().run(
            #[inline(always)]
            move || {
                let Self { x, y, z } = &*self;
                let (xx, yy, zz) = (x.times(&other.x), y.times(&other.y), z.times(&other.z));
                let xy = Pack::dot([(x, &other.y), (y, &other.x)]);
                let yz = Pack::dot([(y, &other.z), (z, &other.y)]);
                let xz = Pack::dot([(x, &other.z), (z, &other.x)]);
                let zz = times_3b(zz.loose());
                let (plus, minus) = ((yy.loose() + zz).carry(), (yy.loose() - zz).carry());
                let xx = xx.loose().triple().carry();
                let xz = times_3b(xz.loose());
                self.z = Pack::dot([(&yz, &plus), (&xx, &xy)]);
                self.y = Pack::dot([(&plus, &minus), (&xx, &xz.carry())]);
                self.x = Pack::dot([(&xy, &minus), (&yz, &(-xz).carry())]);
            },
        );
    }

    pub(super) fn double(&mut self) {
        self.simd().run(
            #[inline(always)]
            move || {
                let (yy, zz) = (self.y.square(), self.z.square());
                let (xy, yz) = (self.x.times(&self.y), self.y.times(&self.z));
                let (yy, zz) = (yy.loose(), times_3b(zz.loose()));
                let (plus, minus) = ((yy + zz).carry(), (yy - zz.triple()).carry());
                let yy8 = yy.double().double().double().carry();
                self.z = yy8.times(&yz);
                self.y = Pack::dot([(&minus, &plus), (&zz.carry(), &yy8)]);
                self.x = minus.times(&xy.loose().double().carry());
            },
        );
    }

    /// (c * x, -y): with the right cube root of unity, z^2 times points of the subgroup.
    pub(super) fn apply_endomorphism(&mut self, cube_root: &Pack<S, Fp>) {
        self.simd().run(
            #[inline(always)]
            move || {
                self.x = self.x.scale(cube_root);
                self.y.negate(Mask::MAX);
            },
        );
    }

    /// Takes `other` in the lanes of `mask`.
    #[inline(always)]
    pub(super) fn take(&mut self, mask: Mask, other: &Self) {
        self.x.take(mask, &other.x);
        self.y.take(mask, &other.y);
        self.z.take(mask, &other.z);
    }

    #[inline(always)]
    fn shuffle(&self, other: &Self, from: [u64; LANES]) -> Self {
        let x = self.x.shuffle(&other.x, from);
        Self { x, y: self.y.shuffle(&other.y, from), z: self.z.shuffle(&other.z, from) }
    }

    /// Lane i gets the sum of all the lanes of `all[i]`. There are one to eight of those.
    pub(super) fn totals(mut all: Vec<Self>) -> Self {
        let halve = |pair: &[Self]| {
            let (first, last) = (&pair[0], &pair[pair.len() - 1]);
            first.simd().run(
                #[inline(always)]
                || {
                    let mut sum = first.shuffle(last, [0, 2, 4, 6, 8, 10, 12, 14]);
                    sum.add(&first.shuffle(last, [1, 3, 5, 7, 9, 11, 13, 15]));
                    sum
                },
            )
        };
        for _ in 0..LANES.ilog2() {
            all = all.chunks(2).map(halve).collect();
        }
        all[0]
    }

    /// The first `count` points of all these, converted with one inversion.
    pub(super) fn to_affine(all: &[Self], count: usize) -> Vec<Affine<F>> {
        let inverses = invert_all(all.iter().flat_map(|p| p.z.values()).take(count).collect());
        let pairs =
            all.iter().flat_map(|points| points.x.values().into_iter().zip(points.y.values()));
        pairs
            .zip(inverses)
            .map(|((x, y), inverse)| Affine { x: x * inverse, y: y * inverse })
            .collect()
    }
}
