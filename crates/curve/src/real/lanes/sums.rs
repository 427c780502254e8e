//! Multiples of points and their sums, with a point in each lane.

use std::hint::black_box;

use super::super::coordinate::Coordinate;
use super::super::digits::{bit_length, dense};
use super::super::field::{Field, Fp};
use super::super::point::Affine;
use super::instructions::{LANES, Mask};
use super::limbs::Simd;
use super::pack::Pack;
use super::points::Points;

/// Bits per digit of a secret scalar's halves.
const SECRET_WINDOW: usize = 5;
/// How many rows share the tables, which bounds the memory for their sums.
const MOST_ROWS: usize = 4 * LANES;

/// Eight points times 0, 1, 2 and so on.
struct Multiples<S: Simd, F: Field>(Vec<Points<S, F>>);

impl<S: Simd, F: Field> Multiples<S, F> {
    fn new(simd: S, points: &[Affine<F>], largest: usize) -> Self {
        let mut table = Vec::with_capacity(largest + 1);
        table.extend([Points::new(simd, &[]), Points::new(simd, points)]);
        for factor in 2..=largest {
            let is_even = factor % 2 == 0;
            table.extend_from_within(if is_even { factor / 2..=factor / 2 } else { 1..=1 });
            if let [.., before, last] = &mut table[..] {
                if is_even { last.double() } else { last.add(before) }
            }
        }
        Self(table)
    }

    /// Each point times its digit. It reads the whole table, whatever the digits.
    fn look_up(&self, digits: [i32; LANES]) -> Points<S, F> {
        let simd = self.0[0].simd();
        let sizes = black_box(digits.map(|digit| u64::from(digit.unsigned_abs())));
        let negative = (0..LANES).map(|lane| ((digits[lane] >> 31) as Mask) & 1 << lane).sum();
        let negative: Mask = black_box(negative);
        simd.run(
            #[inline(always)]
            || {
                let mut chosen = self.0[0];
                for size in 1..self.0.len() {
                    let mask = simd.equal(simd.load(sizes), simd.splat(size as u64));
                    chosen.take(mask, &self.0[size]);
                }
                chosen.y.negate(negative);
                chosen
            },
        )
    }
}

/// A sum that costs nothing until it has two terms.
#[derive(Clone)]
struct Sum<S: Simd, F: Field>(Option<Points<S, F>>);

impl<S: Simd, F: Field> Sum<S, F> {
    fn add(&mut self, term: &Points<S, F>) {
        match &mut self.0 {
            Some(sum) => sum.add(term),
            None => self.0 = Some(*term),
        }
    }

    fn shift(&mut self, bits: usize) {
        if let Some(sum) = &mut self.0 {
            (0..bits).for_each(|_| sum.double());
        }
    }

    fn points(&self, simd: S) -> Points<S, F> {
        self.0.unwrap_or_else(|| Points::new(simd, &[]))
    }
}

fn cube_root<S: Simd, F: Coordinate>(simd: S) -> Pack<S, Fp> {
    Pack::new(simd, [&F::CUBE_ROOT; LANES])
}

/// One sum of multiples of `points` for each row of split scalars, by Straus's method (1964).
pub(super) fn combine<S: Simd, F: Coordinate>(
    simd: S,
    points: &[Affine<F>],
    scalars: &[[u128; 2]],
) -> Vec<Affine<F>> {
    let mut totals = Vec::new();
    for scalars in scalars.chunks(MOST_ROWS * points.len()) {
        let rows: Vec<&[[u128; 2]]> = scalars.chunks(points.len()).collect();
        let (window, sums) = sum_by_digit(simd, points, &rows);
        for rows in sums.chunks(LANES) {
            let mut total = Sum(None);
            for index in (0..rows[0].len()).rev() {
                total.shift(window);
                // Rows share the doublings by taking a lane each. A lone row need not.
                let mut digits = rows.iter().map(|row| row[index].points(simd));
                match (rows.len(), digits.next()) {
                    (1, Some(only)) => total.add(&only),
                    (_, first) => {
                        total.add(&Points::totals(first.into_iter().chain(digits).collect()))
                    }
                }
            }
            let total = total.points(simd);
            totals.push(if rows.len() == 1 { Points::totals(vec![total]) } else { total });
        }
    }
    Points::to_affine(&totals, scalars.len() / points.len())
}

/// The bits per digit, and for each row and each digit's place, the sum of the terms there.
fn sum_by_digit<S: Simd, F: Coordinate>(
    simd: S,
    points: &[Affine<F>],
    rows: &[&[[u128; 2]]],
) -> (usize, Vec<Vec<Sum<S, F>>>) {
    let union =
        |half: usize| rows.iter().copied().flatten().fold(0, |all, value| all | value[half]);
    let bits = [0, 1].map(|half| bit_length(union(half)));
    let places = |window: usize| bits.map(|bits| if bits == 0 { 0 } else { bits / window + 1 });
    let cost =
        |&window: &usize| (1 << (window - 1)) + rows.len() * places(window).iter().sum::<usize>();
    let window = (2..=5).min_by_key(cost).unwrap_or(2);
    let largest = (union(0) | union(1)).min(1 << (window - 1)) as usize;
    let [low, high] = places(window);

    let cube_root = (high > 0).then(|| cube_root::<S, F>(simd));
    let mut sums = vec![vec![Sum(None); low.max(high)]; rows.len()];
    for (first, points) in (0..).step_by(LANES).zip(points.chunks(LANES)) {
        let table = Multiples::new(simd, points, largest);
        for (row, sums) in rows.iter().zip(&mut sums) {
            for (half, places, root) in [(0, low, None), (1, high, cube_root.as_ref())] {
                let values: [u128; LANES] = std::array::from_fn(|lane| {
                    row.get(first + lane).map_or(0, |value| value[half])
                });
                for (index, sum) in sums[..places].iter_mut().enumerate() {
                    let digits = values.map(|value| dense(value, window, index));
                    if digits != [0; LANES] {
                        let mut term = table.look_up(digits);
                        root.into_iter().for_each(|cube_root| term.apply_endomorphism(cube_root));
                        sum.add(&term);
                    }
                }
            }
        }
    }
    (window, sums)
}

/// Each point times one split scalar, in constant time.
pub(super) fn multiply<S: Simd, F: Coordinate>(
    simd: S,
    points: &[Affine<F>],
    [low, high]: [u128; 2],
) -> Vec<Affine<F>> {
    let cube_root = cube_root::<S, F>(simd);
    let multiply = |points: &[Affine<F>]| {
        let table = Multiples::new(simd, points, 1 << (SECRET_WINDOW - 1));
        let mut sum = Sum(None);
        for index in (0..=128 / SECRET_WINDOW).rev() {
            let term = |half: u128| table.look_up([dense(half, SECRET_WINDOW, index); LANES]);
            let mut image = term(high);
            image.apply_endomorphism(&cube_root);
            sum.shift(SECRET_WINDOW);
            sum.add(&image);
            sum.add(&term(low));
        }
        sum.points(simd)
    };
    Points::to_affine(&Vec::from_iter(points.chunks(LANES).map(multiply)), points.len())
}

/// For each run of `positions` lists, the sum of list i's points times 2^i. Its time depends on the
/// lists' lengths alone.
pub(super) fn horner<S: Simd, F: Field>(
    simd: S,
    lists: &[&[Affine<F>]],
    positions: usize,
) -> Vec<Affine<F>> {
    let horner = |run: &[&[Affine<F>]]| {
        let mut sum = Sum(None);
        for list in run.iter().rev() {
            sum.shift(1);
            list.chunks(LANES).for_each(|points| sum.add(&Points::new(simd, points)));
        }
        sum.points(simd)
    };
    let totals =
        |runs: &[&[Affine<F>]]| Points::totals(runs.chunks(positions).map(horner).collect());
    let totals: Vec<_> = lists.chunks(LANES * positions).map(totals).collect();
    Points::to_affine(&totals, lists.len() / positions)
}
