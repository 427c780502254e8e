//! Sums of lists of public points, a list in each lane, by affine additions that share inversions.
//!
//! The formulas do not involve b, so the points are taken to an isomorphic curve, (u^2 x, u^3 y).
//! With a power of two for u, they come from blst's form by a shift rather than a product.

use std::cmp::Reverse;

use super::super::field::{Field, Fp, invert_all};
use super::super::point::Affine;
use super::instructions::{LANES, Mask};
use super::limbs::Simd;
use super::pack::{Pack, gap};

/// Fewer additions than this do not pay for the way into lanes and back.
const LEAST_ADDITIONS: usize = 128;

/// The points at one place of eight lists.
struct Terms<S: Simd, F: Field> {
    x: Pack<S, F>,
    y: Pack<S, F>,
    /// The lists that are long enough to have one.
    present: Mask,
}

/// The halvings that make u.
const fn halvings<S: Simd>() -> usize {
    gap::<S>() / 3
}

impl<S: Simd, F: Field> Terms<S, F> {
    fn new(simd: S, lists: &[&[Affine<F>]], place: usize) -> Self {
        let point = |lane: usize| lists.get(lane).and_then(|list| list.get(place));
        let present = (0..LANES).map(|lane| Mask::from(point(lane).is_some()) << lane).sum();
        let points = std::array::from_fn(|lane| point(lane).unwrap_or(&lists[0][0]));
        simd.run(
            #[inline(always)]
            || Self {
                x: Pack::shifted(
                    simd,
                    points.map(|point| &point.x),
                    gap::<S>() - 2 * halvings::<S>(),
                ),
                y: Pack::shifted(
                    simd,
                    points.map(|point| &point.y),
                    gap::<S>() - 3 * halvings::<S>(),
                ),
                present,
            },
        )
    }

    /// The run of the slope to `other`, or where that has no point, anything but zero.
    #[inline(always)]
    fn run(&self, other: &Self) -> Pack<S, F> {
        let mut run = (other.x.loose() - self.x.loose()).carry();
        run.take(!other.present, &self.y);
        run
    }

    /// Begins to add `other`, whose y then holds the slope's rise times `product`. The run joins
    /// that product.
    fn begin(&self, other: &mut Self, product: &mut Pack<S, F>) {
        self.x.simd.run(
            #[inline(always)]
            move || {
                other.y = (other.y.loose() - self.y.loose()).carry().times(product);
                *product = product.times(&self.run(other));
            },
        );
    }

    /// Ends it, given the inverse of the product as `begin` left it. That becomes the one before.
    fn end(&mut self, other: &Self, inverse: &mut Pack<S, F>) {
        self.x.simd.run(
            #[inline(always)]
            move || {
                let slope = other.y.times(inverse);
                *inverse = inverse.times(&self.run(other));
                let x = (slope.square().loose() - self.x.loose() - other.x.loose()).shrink();
                let rise = slope.times(&(self.x.loose() - x.loose()).carry());
                self.y.take(other.present, &(rise.loose() - self.y.loose()).shrink());
                self.x.take(other.present, &x);
            },
        );
    }

    fn points(&self) -> impl Iterator<Item = Affine<F>> + use<S, F> {
        let restore = |pack: &Pack<S, F>, factor: &Fp| pack.values().map(|it| it.scale(*factor));
        let xs = restore(&self.x, &const { Fp::ONE.shifted(2 * halvings::<S>()) });
        let ys = restore(&self.y, &const { Fp::ONE.shifted(3 * halvings::<S>()) });
        xs.into_iter().zip(ys).map(|(x, y)| Affine { x, y })
    }
}

/// Adds the second half of each group's terms to the first, unless two points share their x.
fn halve<S: Simd, F: Field>(groups: &mut [Vec<Terms<S, F>>], one: Pack<S, F>) -> Option<()> {
    let mut pairs = Vec::new();
    for terms in groups.iter_mut() {
        let kept = terms.len().div_ceil(2);
        let (first, second) = terms.split_at_mut(kept);
        pairs.extend(first.iter_mut().zip(second));
    }
    let mut product = one;
    pairs.iter_mut().for_each(|(ours, theirs)| ours.begin(theirs, &mut product));
    let inverses = invert_all(product.values().to_vec());
    if inverses.iter().any(F::is_zero) {
        return None;
    }
    let mut inverse = Pack::new(one.simd, std::array::from_fn(|lane| &inverses[lane]));
    pairs.into_iter().rev().for_each(|(ours, theirs)| ours.end(theirs, &mut inverse));
    groups.iter_mut().for_each(|terms| terms.truncate(terms.len().div_ceil(2)));
    Some(())
}

/// Each list's sum. `None` if they would leave too many lanes empty, or meet the identity or two
/// points with one x.
pub(super) fn sums<S: Simd, F: Field>(simd: S, lists: &[&[Affine<F>]]) -> Option<Vec<Affine<F>>> {
    // Lists of like length go together.
    let mut order = Vec::from_iter((0..lists.len()).filter(|&at| lists[at].len() > 1));
    order.sort_by_key(|&at| Reverse(lists[at].len()));
    let sorted = Vec::from_iter(order.iter().map(|&at| lists[at]));
    let additions = |step| sorted.iter().step_by(step).map(|list| list.len() - 1).sum::<usize>();
    if additions(1) < LEAST_ADDITIONS.max(additions(LANES) * LANES * 3 / 4)
        || sorted.iter().copied().flatten().any(Affine::is_infinite)
    {
        return None;
    }
    let group = |lists: &[&[Affine<F>]]| {
        Vec::from_iter((0..lists[0].len()).map(|place| Terms::new(simd, lists, place)))
    };
    let mut groups = Vec::from_iter(sorted.chunks(LANES).map(group));
    let one = Pack::new(simd, [&F::ONE; LANES]);
    while groups[0].len() > 1 {
        halve(&mut groups, one)?;
    }
    let first = |list: &&[Affine<F>]| *list.first().unwrap_or(&Affine::INFINITY);
    let mut sums = Vec::from_iter(lists.iter().map(first));
    let found = groups.iter().flat_map(|terms| terms[0].points());
    order.into_iter().zip(found).for_each(|(at, sum)| sums[at] = sum);
    Some(sums)
}
