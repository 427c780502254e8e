//! Multiplying points by secret scalars in constant time.
//!
//! Scalars are written with odd digits only (Joye and Tunstall 2009), so every window does the same
//! work, and each lookup reads its whole table. The only branches on secret data are for adding
//! equal or opposite points, which a random scalar meets with negligible probability.

use std::hint::black_box;
use std::sync::LazyLock;

use blstrs::Scalar;

use super::coordinate::Coordinate;
use super::digits::Z;
use super::field::{Field, Fp, Fp2, equality_mask};
use super::lanes::Lanes;
use super::lists::Lists;
use super::msm::odd_multiples;
use super::point::{Affine, Jacobian, normalise};

/// Bits per digit for the generator, whose table has a row for each digit.
const FIXED_WINDOW: usize = 6;
const FIXED_DIGITS: usize = 256usize.div_ceil(FIXED_WINDOW);
/// Bits per digit for any other point, under the two halves of the scalar.
const WINDOW: usize = 5;
const DIGITS: usize = 128usize.div_ceil(WINDOW);
/// The longest row of either table.
const MOST_MULTIPLES: usize = 1 << (FIXED_WINDOW - 1);
const _: () = assert!(WINDOW <= FIXED_WINDOW);
/// The group order r: its low half, then its high half.
const ORDER: [u128; 2] =
    [0x53bd_a402_fffe_5bfe_ffff_ffff_0000_0001, 0x73ed_a753_299d_7d48_3339_d808_09a1_d805];
/// How many points share one table's inversions.
const GROUP: usize = 64;

/// The scalar as an integer: its low half, then its high half.
fn words(scalar: &Scalar) -> [u128; 2] {
    let bytes = scalar.to_bytes_le();
    [0, 1].map(|half| u128::from_le_bytes(bytes.as_chunks().0[half]))
}

/// Digit `index` of `count` for the odd number `value | 1`: odd, and below 2^window in size.
fn odd_digit([low, high]: [u128; 2], window: usize, index: usize, count: usize) -> i32 {
    let shifted = match window * index {
        0 => low,
        shift @ ..128 => low >> shift | high << (128 - shift),
        shift => high >> (shift - 128),
    };
    let bits = (shifted as i32 & ((2 << window) - 1)) | 1;
    if index + 1 == count { bits } else { bits - (1 << window) }
}

/// `digit` times a point, given the point's odd multiples in order.
fn look_up<F: Field>(multiples: &[Affine<F>], digit: i32) -> Affine<F> {
    let sign = digit >> 31;
    let wanted = ((digit ^ sign) >> 1) as u32;
    // Hidden from the optimiser all at once, which keeps the loops below free of stores.
    let masks: [u64; MOST_MULTIPLES] = std::array::from_fn(|at| {
        (u64::from(at as u32 ^ wanted).wrapping_sub(1) >> 63).wrapping_neg()
    });
    let masks = black_box(&masks);
    let select = |coordinate: fn(&Affine<F>) -> &F| {
        let mut parts = F::repeat(Fp::ZERO);
        for (entry, mask) in multiples.iter().zip(masks) {
            for (part, theirs) in parts.as_mut().iter_mut().zip(coordinate(entry).split().as_ref())
            {
                (0..6).for_each(|at| part.0.l[at] |= theirs.0.l[at] & mask);
            }
        }
        F::join(parts)
    };
    let mut chosen = Affine { x: select(|point| &point.x), y: select(|point| &point.y) };
    let negated = -chosen.y;
    chosen.y.take_if(&negated, black_box(i64::from(sign) as u64));
    chosen
}

/// `[low, high]` with scalar = low + high * z^2, by long division one bit at a time.
fn split(scalar: &Scalar) -> [u128; 2] {
    let divisor = u128::from(Z) * u128::from(Z);
    let [low, mut remainder] = words(scalar);
    let mut quotient = 0;
    for bit in (0..128).rev() {
        let doubled = remainder << 1 | (low >> bit & 1);
        let (reduced, borrow) = doubled.overflowing_sub(divisor);
        let fits = black_box(remainder >> 127 | u128::from(!borrow));
        remainder = doubled ^ ((doubled ^ reduced) & fits.wrapping_neg());
        quotient = quotient << 1 | fits;
    }
    [remainder, quotient]
}

/// Each point times the same scalar.
pub(super) fn multiply<F: Coordinate>(points: &[Affine<F>], scalar: &Scalar) -> Vec<Affine<F>> {
    let halves = split(scalar);
    if let Some(lanes) = Lanes::side_by_side(points.len(), F::DEGREE + 1) {
        return lanes.multiply(points, halves);
    }
    if F::DEGREE == 2 {
        // In G2 blst splits the scalar in four, which is faster than our two.
        let multiply = |point| F::multiply_in_constant_time(point, &scalar.to_bytes_le());
        return normalise(&Vec::from_iter(points.iter().map(multiply)));
    }
    let mut products = Vec::with_capacity(points.len());
    for points in points.chunks(GROUP) {
        let table = odd_multiples(points, WINDOW + 1);
        for (column, point) in points.iter().enumerate() {
            let multiples = Vec::from_iter(table[column..].iter().step_by(points.len()).copied());
            let term = |half: usize, index: usize| {
                let digit = odd_digit([halves[half], 0], WINDOW, index, DIGITS);
                let multiple = look_up(&multiples, digit);
                if half == 0 { multiple } else { multiple.times_z_squared() }
            };
            let mut sum = Jacobian::from(term(0, DIGITS - 1));
            sum.add_distinct(&term(1, DIGITS - 1));
            for index in (0..DIGITS - 1).rev() {
                (0..WINDOW).for_each(|_| sum.double());
                (0..2).for_each(|half| sum.add_distinct(&term(half, index)));
            }
            // An even half was rounded up.
            for (half, base) in halves.into_iter().zip([*point, point.times_z_squared()]) {
                let (mut lowered, mask) = (sum, equality_mask(half as u32 & 1, 0));
                lowered.add_distinct(&-base);
                sum.x.take_if(&lowered.x, mask);
                sum.y.take_if(&lowered.y, mask);
                sum.z.take_if(&lowered.z, mask);
            }
            if sum.z.is_zero() {
                // An addition was not of distinct, finite points; blst's formulas cover that.
                sum = F::multiply_in_constant_time(point, &scalar.to_bytes_le());
            }
            products.push(sum);
        }
    }
    normalise(&products)
}

/// A group whose generator's multiples are computed once.
pub(super) trait GeneratorTable: Coordinate {
    /// For each digit's position, the generator's odd multiples there.
    fn generator_table() -> &'static [Vec<Affine<Self>>];
}

impl GeneratorTable for Fp {
    fn generator_table() -> &'static [Vec<Affine<Self>>] {
        static TABLE: LazyLock<Vec<Vec<Affine<Fp>>>> = LazyLock::new(generator_rows);
        &TABLE
    }
}

impl GeneratorTable for Fp2 {
    fn generator_table() -> &'static [Vec<Affine<Self>>] {
        static TABLE: LazyLock<Vec<Vec<Affine<Fp2>>>> = LazyLock::new(generator_rows);
        &TABLE
    }
}

fn generator_rows<F: Coordinate>() -> Vec<Vec<Affine<F>>> {
    let mut base = Jacobian::from(F::generator());
    let mut bases = Vec::with_capacity(FIXED_DIGITS);
    for _ in 0..FIXED_DIGITS {
        bases.push(base);
        (0..FIXED_WINDOW).for_each(|_| base.double());
    }
    let table = odd_multiples(&normalise(&bases), FIXED_WINDOW + 1);
    let row = |index| table[index..].iter().step_by(FIXED_DIGITS).copied().collect();
    (0..FIXED_DIGITS).map(row).collect()
}

/// The generator times each scalar: one addition for each digit, and no doubling.
pub(super) fn multiply_generator<F: GeneratorTable>(scalars: &[Scalar]) -> Vec<Affine<F>> {
    let (rows, mut products) = (F::generator_table(), Vec::with_capacity(scalars.len()));
    for scalars in scalars.chunks(GROUP) {
        let mut terms = Vec::with_capacity(scalars.len() * FIXED_DIGITS);
        for scalar in scalars {
            // Of k and k + r one is odd.
            let [low, high] = words(scalar);
            let even = equality_mask(low as u32 & 1, 0);
            let mask = u128::from(even) << 64 | u128::from(even);
            let (low, carry) = low.overflowing_add(ORDER[0] & mask);
            let odd = [low, high + (ORDER[1] & mask) + u128::from(carry)];
            let digit = |index| odd_digit(odd, FIXED_WINDOW, index, FIXED_DIGITS);
            terms.extend(rows.iter().enumerate().map(|(i, row)| look_up(row, digit(i))));
        }
        products.extend(Lists::of_length(FIXED_DIGITS, terms).totals(1));
    }
    products
}
