//! CPU profiles: the price of each metered operation, in integer picoseconds.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use morpho_coding::{Meter, Op, Usage};
use serde::Deserialize;

const FORMAT: u32 = 1;
/// No single operation may take longer than an hour, which keeps all the arithmetic in range.
const MAX_PICOSECONDS: u64 = 3600 * 1_000_000_000_000;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_SIZE: u32 = 1 << 20;

/// What each operation costs on one machine.
///
/// An operation with a size is priced by interpolating a grid of terms and scalar widths, in
/// integers, so that a price is the same on every machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    hardware: String,
    /// In the order of [`Op::ALL`].
    prices: Vec<Price>,
}

/// Why a text is not a profile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; `morpho calibrate --out FILE` writes a valid profile")]
pub struct ProfileError(String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Price {
    Fixed(u64),
    Sized(Grid),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Grid {
    pub(crate) sizes: Vec<u32>,
    pub(crate) bits: Vec<u32>,
    /// One row per size, one column per width.
    pub(crate) picoseconds: Vec<Vec<u64>>,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: u32,
    hardware: String,
    fixed: BTreeMap<String, u64>,
    sized: BTreeMap<String, Grid>,
}

impl Profile {
    pub(crate) fn new(hardware: String, prices: Vec<Price>) -> Self {
        Self { hardware, prices }
    }

    /// The built-in profile; [`hardware`](Self::hardware) says where it was measured.
    pub fn reference() -> Self {
        static REFERENCE: LazyLock<Profile> = LazyLock::new(|| {
            Profile::parse(include_str!("reference.toml")).expect("the built-in profile is valid")
        });
        REFERENCE.clone()
    }

    /// The profile in which nothing takes any time.
    pub fn free() -> Self {
        let price = |op: &Op| match op.is_sized() {
            false => Price::Fixed(0),
            true => Price::Sized(Grid {
                sizes: vec![1],
                bits: vec![Grid::MAX_BITS],
                picoseconds: vec![vec![0]],
            }),
        };
        let hardware = "none: every operation is free".to_owned();
        Self::new(hardware, Op::ALL.iter().map(price).collect())
    }

    /// The machine that was measured.
    pub fn hardware(&self) -> &str {
        &self.hardware
    }

    /// The picoseconds that these operations take.
    pub fn price(&self, usage: &Usage) -> u64 {
        let each = match &self.prices[usage.op as usize] {
            Price::Fixed(price) => *price,
            Price::Sized(grid) => grid.at(usage.size, usage.bits),
        };
        each.saturating_mul(usage.count)
    }

    /// The picoseconds that everything on a meter takes.
    pub fn total(&self, meter: &Meter) -> u64 {
        let prices = meter.usage().iter().map(|usage| self.price(usage));
        prices.fold(0, u64::saturating_add)
    }

    /// Reads what [`to_text`](Self::to_text) wrote.
    pub fn parse(text: &str) -> Result<Self, ProfileError> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(ProfileError("a profile may be at most 1 MiB".into()));
        }
        let text = text.trim_start_matches('\u{feff}');
        let syntax = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = 1 + before.map_or(0, |before| before.matches('\n').count());
            ProfileError(format!("line {line}: {}", error.message()))
        };
        let Version { format } = toml::from_str(text).map_err(syntax)?;
        if format != FORMAT {
            let message =
                format!("the profile has format {format}, and this version reads {FORMAT}");
            return Err(ProfileError(message));
        }
        let mut file: File = toml::from_str(text).map_err(syntax)?;
        let prices = (Op::ALL.iter().map(|&op| file.take(op)))
            .collect::<Result<_, _>>()
            .map_err(ProfileError)?;
        match file.fixed.keys().chain(file.sized.keys()).next() {
            Some(name) => Err(ProfileError(format!("`{name}` is not an operation"))),
            None => Ok(Self::new(file.hardware, prices)),
        }
    }

    /// The profile as a TOML file.
    pub fn to_text(&self) -> String {
        let hardware = toml::Value::from(self.hardware.as_str());
        let mut fixed = format!(
            "# A Morpho CPU profile: picoseconds per operation on one core.\n\
             format = {FORMAT}\nhardware = {hardware}\n\n[fixed]\n"
        );
        let mut sized = String::new();
        for (op, price) in Op::ALL.iter().zip(&self.prices) {
            // Writing to a string cannot fail.
            let _ = match price {
                Price::Fixed(price) => writeln!(fixed, "{op} = {price}"),
                Price::Sized(Grid { sizes, bits, picoseconds }) => {
                    let rows: Vec<_> =
                        picoseconds.iter().map(|r| format!("    {r:?},\n")).collect();
                    let rows = rows.concat();
                    writeln!(
                        sized,
                        "\n[sized.{op}]\nsizes = {sizes:?}\nbits = {bits:?}\npicoseconds = [\n{rows}]"
                    )
                }
            };
        }
        fixed + &sized
    }
}

impl File {
    fn take(&mut self, op: Op) -> Result<Price, String> {
        let too_slow = || format!("`{op}` takes more than an hour");
        if !op.is_sized() {
            return match self.fixed.remove(op.name()) {
                None => Err(format!("[fixed] has no price for `{op}`")),
                Some(price) if price > MAX_PICOSECONDS => Err(too_slow()),
                Some(price) => Ok(Price::Fixed(price)),
            };
        }
        let grid = (self.sized.remove(op.name())).ok_or(format!("[sized.{op}] is missing"))?;
        let rises_within = |axis: &[u32], limit: u32| {
            axis.first().is_some_and(|&first| first > 0)
                && axis.is_sorted_by(|a, b| a < b)
                && axis.last() <= Some(&limit)
        };
        if !rises_within(&grid.sizes, MAX_SIZE) || !rises_within(&grid.bits, Grid::MAX_BITS) {
            return Err(format!(
                "in [sized.{op}], `sizes` must rise from 1 to at most {MAX_SIZE} and `bits` to at most 255"
            ));
        }
        let rows = &grid.picoseconds;
        if rows.len() != grid.sizes.len() || rows.iter().any(|row| row.len() != grid.bits.len()) {
            return Err(format!(
                "in [sized.{op}], `picoseconds` needs a row per size and a column per width"
            ));
        }
        if rows.iter().flatten().any(|&price| price > MAX_PICOSECONDS) {
            return Err(too_slow());
        }
        Ok(Price::Sized(grid))
    }
}

impl Grid {
    const MAX_BITS: u32 = 255;

    /// Interpolates between the measured points. Past the largest size, each term costs what it
    /// did there.
    fn at(&self, size: u32, bits: u32) -> u64 {
        let in_row = |row: usize| interpolate(&self.bits, bits, |i| self.picoseconds[row][i]);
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
    (weighted / u128::from(high - low)) as u64
}
