//! The price of one kind of operation, in integers, so that it is the same on every machine.

use morpho_coding::Op;
use nalgebra::DMatrix;

/// No single operation may take longer than an hour, which keeps all the arithmetic in range.
pub(crate) const MAX_PICOSECONDS: u64 = 3600 * 1_000_000_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Price {
    Fixed(u64),
    Sized(Grid),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub(crate) sizes: Vec<u32>,
    pub(crate) bits: Vec<u32>,
    /// One row per size, one column per width.
    pub(crate) picoseconds: DMatrix<u64>,
}

/// One price over another, in billionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ratio(u128);

impl Ratio {
    pub(crate) const ZERO: Self = Self(0);
    const ONE: Self = Self(1_000_000_000);

    pub(crate) fn of(over: u128, under: u128) -> Option<Self> {
        over.saturating_mul(Self::ONE.0).checked_div(under).map(Self)
    }

    fn times(self, price: u64) -> u64 {
        let scaled = self.0.saturating_mul(price.into()) / Self::ONE.0;
        scaled.min(MAX_PICOSECONDS.into()) as u64
    }
}

impl Price {
    /// The same price for each of an operation's terms, whatever its width.
    pub(crate) fn flat(op: Op, picoseconds: u64) -> Self {
        if !op.is_sized() {
            return Self::Fixed(picoseconds);
        }
        let picoseconds = DMatrix::from_element(1, 1, picoseconds);
        Self::Sized(Grid { sizes: vec![1], bits: vec![Grid::MAX_BITS], picoseconds })
    }

    pub(crate) fn is_free(&self) -> bool {
        match self {
            Self::Fixed(price) => *price == 0,
            Self::Sized(grid) => grid.picoseconds.iter().all(|&price| price == 0),
        }
    }

    #[inline]
    pub(crate) fn at(&self, size: u32, bits: u32) -> u64 {
        match self {
            Self::Fixed(price) => *price,
            Self::Sized(grid) => grid.at(size, bits),
        }
    }

    /// This price over `other`, both summed over the points at which this one was measured.
    /// Nothing if `other` is zero there.
    pub(crate) fn over(&self, other: &Self) -> Option<Ratio> {
        let (sizes, bits) = match self {
            Self::Fixed(_) => (&[1][..], &[Grid::MAX_BITS][..]),
            Self::Sized(grid) => (&grid.sizes[..], &grid.bits[..]),
        };
        let total = |price: &Self| -> u128 {
            let points = sizes.iter().flat_map(|&size| bits.iter().map(move |&bits| (size, bits)));
            points.map(|(size, bits)| u128::from(price.at(size, bits))).sum()
        };
        Ratio::of(total(self), total(other))
    }

    pub(crate) fn scaled(&self, ratio: Ratio) -> Self {
        match self {
            Self::Fixed(price) => Self::Fixed(ratio.times(*price)),
            Self::Sized(grid) => Self::Sized(Grid {
                picoseconds: grid.picoseconds.map(|price| ratio.times(price)),
                ..grid.clone()
            }),
        }
    }
}

impl Grid {
    pub(crate) const MAX_BITS: u32 = 255;

    /// Interpolates between the measured points. Past the largest size, each term costs what it
    /// did there.
    fn at(&self, size: u32, bits: u32) -> u64 {
        let in_row = |row: usize| interpolate(&self.bits, bits, |i| self.picoseconds[(row, i)]);
        let price = interpolate(&self.sizes, size, in_row);
        match self.sizes.last() {
            Some(&largest) if size > largest => {
                let scaled = u128::from(price) * u128::from(size) / u128::from(largest);
                u64::try_from(scaled).unwrap_or(u64::MAX)
            }
            _ => price,
        }
    }
}

/// Linear between the points of `axis`, and constant outside them.
fn interpolate(axis: &[u32], at: u32, value: impl Fn(usize) -> u64) -> u64 {
    let above = axis.partition_point(|&point| point < at);
    if above == axis.len() {
        return value(above - 1);
    }
    if above == 0 || axis[above] == at {
        return value(above);
    }
    let (low, high) = (axis[above - 1], axis[above]);
    let weighted = u128::from(value(above - 1)) * u128::from(high - at)
        + u128::from(value(above)) * u128::from(at - low);
    // Every job is priced, and wide division is slow.
    match u64::try_from(weighted) {
        Ok(weighted) => weighted / u64::from(high - low),
        Err(_) => (weighted / u128::from(high - low)) as u64,
    }
}
