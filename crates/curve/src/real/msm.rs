//! Sums of multiples of points by public scalars.
//!
//! Every method here turns the job into one list of points per bit position, sums the lists with
//! batched affine additions, and joins the positions with one chain of doublings.

use morpho_coding::Symbol;

use super::coordinate::Coordinate;
use super::digits::{bit_length, dense, sparse, split};
use super::field::Field;
use super::lanes::FastLanes;
use super::lists::{Lists, TableRef};
use super::point::{Addition, Affine, Jacobian, add_in_batch, normalise};

/// How many points are gathered at once, so that they stay in the cache.
const GATHERED: usize = 3000;
/// Among more points than this, buckets beat lanes.
const MOST_FOR_LANES: usize = 1000;
/// A fixed table holds at most this many points, unless the narrowest window needs more: with
/// IFMA, and without, where additions cost enough to be worth more memory.
const FIXED_POINTS: [usize; 2] = [1 << 14, 1 << 16];
/// A fixed table also holds each base times 2^32, 2^64 and 2^96, which saves doublings.
const PIECES: usize = 4;
const PIECE_BITS: usize = 128 / PIECES;
/// From here on, a fixed sum has enough terms to pay for one more round of additions.
const MANY_BASES: usize = 16;

/// All the points, then all times three, and so on for each odd number below 2^(window - 1).
pub(super) fn odd_multiples<F: Field>(points: &[Affine<F>], window: usize) -> Vec<Affine<F>> {
    let (count, rows) = (points.len(), 1 << (window - 2));
    let mut multiples = Vec::with_capacity(count * (rows + 1));
    multiples.extend_from_slice(points);
    if rows > 1 {
        let mut additions = Vec::with_capacity(count);
        let mut append_sums = |all: &mut Vec<Affine<F>>, addends: &[Affine<F>]| {
            let start = all.len();
            all.extend_from_within(start - count..);
            all.extend_from_slice(addends);
            additions.extend((start..start + count).map(|i| Addition::new(i, i + count)));
            add_in_batch(all, &mut additions);
            all.truncate(start + count);
        };
        append_sums(&mut multiples, points);
        let doubles = multiples.split_off(count);
        if count * 12 >= F::INVERSION_COST {
            (1..rows).for_each(|_| append_sums(&mut multiples, &doubles));
        } else {
            let mut sums: Vec<Jacobian<F>> = points.iter().map(|&p| p.into()).collect();
            for i in 0..count * (rows - 1) {
                let mut sum = sums[i];
                sum.add_affine(&doubles[i % count]);
                sums.push(sum);
            }
            multiples.extend(normalise(&sums[count..]));
        }
    }
    multiples
}

/// A table from [`odd_multiples`].
struct OddMultiples<F> {
    multiples: Vec<Affine<F>>,
    count: usize,
    window: usize,
}

impl<F: Coordinate> OddMultiples<F> {
    fn new(points: &[Affine<F>], window: usize) -> Self {
        Self { multiples: odd_multiples(points, window), count: points.len(), window }
    }

    fn entry(&self, point: usize, digit: i32, high: bool) -> TableRef {
        TableRef {
            index: (digit.unsigned_abs() as usize / 2 * self.count + point) as u32,
            negative: digit < 0,
            high,
        }
    }

    fn horner(
        &self,
        entries: &[(u32, TableRef)],
        positions: usize,
        runs: usize,
    ) -> Vec<Jacobian<F>> {
        let mut sums = Vec::with_capacity(runs);
        Lists::gather(positions * runs, entries, &self.multiples).horner(positions, &mut sums);
        sums
    }
}

/// The scalars of one job, split in halves.
struct Halves {
    values: Vec<[u128; 2]>,
    /// The longest half's bit length.
    bits: usize,
    total_bits: usize,
    non_zero: usize,
}

impl Halves {
    fn new<'a>(scalars: impl Iterator<Item = &'a Symbol>) -> Self {
        let values: Vec<_> = scalars.map(split).collect();
        let lengths = || values.as_flattened().iter().map(|&half| bit_length(half));
        Self {
            bits: lengths().max().unwrap_or(0),
            total_bits: lengths().sum(),
            non_zero: lengths().filter(|&length| length > 0).count(),
            values,
        }
    }

    /// The best window for tables of odd multiples, and the additions it would take.
    fn interleaved_cost<F: Field>(&self, points: usize) -> (usize, usize) {
        let inversion = F::INVERSION_COST / 6;
        let cost = |window: usize| {
            let row = (points + inversion).min(3 * points);
            let table = match window {
                2 => 0,
                _ => (row << (window - 2)) + 2 * inversion,
            };
            table + self.total_bits / (window + 1) + self.non_zero / 2
        };
        (2..=8).map(|w| (cost(w), w)).min().unwrap_or((0, 2))
    }

    /// The same for buckets.
    fn bucket_cost<F: Field>(&self) -> (usize, usize) {
        let cost = |window: usize| {
            let digits = (self.total_bits + self.non_zero * window.div_ceil(2)) / window;
            let buckets = (self.bits / window + 1) << (window - 1);
            digits + buckets + 2 * window * F::INVERSION_COST / 6
        };
        (3..=14).map(|w| (cost(w), w)).min().unwrap_or((0, 3))
    }
}

/// One sum of multiples of `points` for each row of scalars.
pub(super) fn combine<F: Coordinate>(points: &[Affine<F>], rows: &[&[Symbol]]) -> Vec<Affine<F>> {
    let halves = Halves::new(rows.iter().copied().flatten());
    if halves.bits == 0 {
        return vec![Affine::INFINITY; rows.len()];
    }
    let fills_lanes = (2 * F::DEGREE..=MOST_FOR_LANES).contains(&points.len())
        && halves.values.len() >= 5 * F::DEGREE;
    if let Some(lanes) = FastLanes::detect().filter(|_| fills_lanes) {
        return lanes.combine(points, &halves.values);
    }
    let (cost, window) = halves.interleaved_cost::<F>(points.len());
    let first = Halves::new(rows[0].iter());
    let (bucket_cost, bucket_window) = first.bucket_cost::<F>();
    let mut sums = Vec::with_capacity(rows.len());
    if first.bits == halves.bits && bucket_cost * rows.len() < cost {
        for row in halves.values.chunks(points.len()) {
            by_buckets(points, row, halves.bits, bucket_window, &mut sums);
        }
    } else {
        interleaved(&OddMultiples::new(points, window), &halves, &mut sums);
    }
    normalise(&sums)
}

/// Straus's method (1964), with all the rows sharing the table and the inversions.
fn interleaved<F: Coordinate>(
    table: &OddMultiples<F>,
    halves: &Halves,
    sums: &mut Vec<Jacobian<F>>,
) {
    let positions = halves.bits + 1;
    let mut entries = Vec::with_capacity(GATHERED.min(halves.total_bits / 2));
    let mut runs = 0;
    for row in halves.values.chunks(table.count) {
        for (point, scalar) in row.iter().enumerate() {
            for (half, high) in scalar.iter().zip([false, true]) {
                entries.extend(sparse(*half, table.window).map(|(position, digit)| {
                    let list = runs * positions + position;
                    (list as u32, table.entry(point, digit, high))
                }));
            }
        }
        runs += 1;
        if entries.len() >= GATHERED / 2 {
            sums.extend(table.horner(&entries, positions, std::mem::take(&mut runs)));
            entries.clear();
        }
    }
    sums.extend(table.horner(&entries, positions, runs));
}

/// Pippenger's method (1976), with the buckets summed in affine coordinates too.
fn by_buckets<F: Coordinate>(
    points: &[Affine<F>],
    scalars: &[[u128; 2]],
    bits: usize,
    window: usize,
    sums: &mut Vec<Jacobian<F>>,
) {
    let (digits, per_digit) = (bits / window + 1, 1usize << (window - 1));
    // Bucket `digit * per_digit + size - 1` sums the points whose digit has that size.
    let mut buckets = Vec::with_capacity(digits * per_digit);
    let mut entries = Vec::new();
    for index in 0..digits {
        let first_list = index * per_digit - buckets.len();
        for (point, scalar) in scalars.iter().enumerate() {
            for (half, high) in scalar.iter().zip([false, true]) {
                let digit = dense(*half, window, index);
                if digit != 0 {
                    let list = first_list as u32 + digit.unsigned_abs() - 1;
                    let (index, negative) = (point as u32, digit < 0);
                    let entry = TableRef { index, negative, high };
                    entries.push((list, entry));
                }
            }
        }
        if entries.len() >= GATHERED || index + 1 == digits {
            let lists = Lists::gather(first_list + per_digit, &entries, points);
            buckets.extend(lists.sums());
            entries.clear();
        }
    }
    // Each bit of a size, from the top: its buckets join that bit's list, then fold onto the
    // buckets of the sizes without it.
    let mut weighed = Vec::with_capacity(buckets.len());
    let mut additions = Vec::new();
    for bit in (0..window).rev() {
        for index in 0..digits {
            let bucket = |size: usize| index * per_digit + size - 1;
            for size in 1 << bit..(2 << bit).min(per_digit + 1) {
                if !buckets[bucket(size)].is_infinite() {
                    let entry = TableRef { index: weighed.len() as u32, ..TableRef::default() };
                    entries.push(((index * window + bit) as u32, entry));
                    weighed.push(buckets[bucket(size)]);
                }
                if size > 1 << bit {
                    additions.push(Addition::new(bucket(size - (1 << bit)), bucket(size)));
                }
            }
        }
        add_in_batch(&mut buckets, &mut additions);
    }
    Lists::gather(digits * window, &entries, &weighed).horner(digits * window, sums);
}

/// Precomputed multiples of points that are used again and again.
pub struct FixedTable<F>(OddMultiples<F>);

impl<F: Coordinate> FixedTable<F> {
    pub(super) fn new(bases: &[Affine<F>]) -> Self {
        let mut pieces = Vec::with_capacity(bases.len() * PIECES);
        for &base in bases {
            let mut piece = Jacobian::from(base);
            pieces.push(piece);
            for _ in 1..PIECES {
                (0..PIECE_BITS).for_each(|_| piece.double());
                pieces.push(piece);
            }
        }
        let most_points = FIXED_POINTS[usize::from(FastLanes::detect().is_none())];
        let rows = (most_points / pieces.len().max(1)).clamp(4, 256);
        Self(OddMultiples::new(&normalise(&pieces), rows.ilog2() as usize + 2))
    }

    pub(super) fn sum(&self, scalars: &[Symbol]) -> Affine<F> {
        const POSITIONS: usize = PIECE_BITS + 1;
        let table = &self.0;
        // Lanes want long lists. Without them, high halves are summed apart, so that only their
        // sums need be multiplied by z^2.
        let is_apart = FastLanes::detect().is_none() && scalars.len() >= MANY_BASES;
        let mut entries = Vec::with_capacity(scalars.len() * (256 / table.window + 2));
        for (base, scalar) in scalars.iter().enumerate() {
            for (half, high) in split(scalar).into_iter().zip([false, true]) {
                entries.extend(sparse(half, table.window).map(|(position, digit)| {
                    let piece = (position / PIECE_BITS).min(PIECES - 1);
                    let place = position - piece * PIECE_BITS;
                    let list = if is_apart { 2 * place + usize::from(high) } else { place };
                    (list as u32, table.entry(base * PIECES + piece, digit, high && !is_apart))
                }));
            }
        }
        if !is_apart {
            return Lists::gather(POSITIONS, &entries, &table.multiples).totals(POSITIONS)[0];
        }
        let mut sums = Lists::gather(2 * POSITIONS, &entries, &table.multiples).sums();
        sums.iter_mut().skip(1).step_by(2).for_each(|sum| *sum = sum.times_z_squared());
        Lists::of_length(2, sums).totals(POSITIONS)[0]
    }
}
