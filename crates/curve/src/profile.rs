//! CPU profiles: the price of each metered operation, in integer picoseconds.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use morpho_coding::{Meter, Op, Usage};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use crate::price::{Grid, MAX_PICOSECONDS, Price, Ratio};

const FORMAT: u32 = 1;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_SIZE: u32 = 1 << 20;
/// Release 0.1.0 charged nothing for these, so a profile that lacks them still does not.
const FREE_IF_ABSENT: [Op; 2] = [Op::PacketHandling, Op::SignatureHandling];
/// What a profile's hardware says of the vector instructions that were used.
pub(crate) const WITH_AVX512: &str = "with AVX-512";
pub(crate) const WITHOUT_AVX512: &str = "without AVX-512";

/// What each operation costs on one machine.
///
/// An operation with a size is priced by interpolating a grid of terms and scalar widths, in
/// integers, so that a price is the same on every machine.
///
/// A profile from another release still opens. An operation that it lacks is
/// [estimated](Self::estimate_from), and one that this release lacks is ignored. The handling of
/// packets and signatures is never estimated: without a price it is free.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    hardware: String,
    /// In the order of [`Op::ALL`].
    prices: Vec<Price>,
    estimated: Vec<Op>,
    ignored: Vec<String>,
}

/// The kind of CPU that a profile stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CpuKind {
    /// One that computes on AVX-512 IFMA.
    Avx512,
    /// One that does not.
    Portable,
    /// None: nothing takes any time.
    Free,
    /// The profile does not say.
    #[serde(other)]
    Unknown,
}

/// Why a text is not a profile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; `morpho calibrate --out FILE` writes a valid profile")]
pub struct ProfileError(String);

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
    #[serde(default)]
    fixed: BTreeMap<String, u64>,
    #[serde(default)]
    sized: BTreeMap<String, Table>,
}

/// A [`Grid`] as it is written, not yet checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    sizes: Vec<u32>,
    bits: Vec<u32>,
    picoseconds: Vec<Vec<u64>>,
}

impl Profile {
    /// A profile with some prices, and estimates of the others.
    pub(crate) fn of(hardware: String, prices: impl IntoIterator<Item = (Op, Price)>) -> Self {
        let mut profile = Self::only(hardware, prices.into_iter().collect());
        profile.estimate_from(&Self::reference());
        profile
    }

    /// Leaves the operations that `prices` lacks free.
    fn only(hardware: String, mut prices: BTreeMap<Op, Price>) -> Self {
        let is_missing = |op: &Op| !prices.contains_key(op) && !FREE_IF_ABSENT.contains(op);
        let estimated = Op::ALL.iter().copied().filter(is_missing).collect();
        let price = |&op: &Op| prices.remove(&op).unwrap_or_else(|| Price::flat(op, 0));
        let prices = Op::ALL.iter().map(price).collect();
        Self { hardware, prices, estimated, ignored: Vec::new() }
    }

    /// The built-in profile of a CPU with AVX-512; [`hardware`](Self::hardware) says which.
    pub fn reference() -> Self {
        static REFERENCE: LazyLock<Profile> = LazyLock::new(|| {
            Profile::read(include_str!("reference.toml")).expect("the built-in profile is valid")
        });
        REFERENCE.clone()
    }

    /// The built-in profile of a CPU without AVX-512.
    pub fn portable() -> Self {
        static PORTABLE: LazyLock<Profile> = LazyLock::new(|| {
            Profile::read(include_str!("portable.toml")).expect("the built-in profile is valid")
        });
        PORTABLE.clone()
    }

    /// The profile in which nothing takes any time.
    pub fn free() -> Self {
        let prices = Op::ALL.iter().map(|&op| (op, Price::flat(op, 0))).collect();
        Self::only("none: every operation is free".to_owned(), prices)
    }

    /// The machine that was measured.
    pub fn hardware(&self) -> &str {
        &self.hardware
    }

    /// The kind of CPU that was measured, as its [`hardware`](Self::hardware) tells.
    pub fn cpu_kind(&self) -> CpuKind {
        // Release 0.1.0 ended the name so, and said nothing of instructions that it did not use.
        let is_calibrated = self.hardware.ends_with(", one core");
        if self.prices.iter().all(Price::is_free) {
            CpuKind::Free
        } else if self.hardware.contains(WITH_AVX512) {
            CpuKind::Avx512
        } else if self.hardware.contains(WITHOUT_AVX512) || is_calibrated {
            CpuKind::Portable
        } else {
            CpuKind::Unknown
        }
    }

    /// Gives an operation one price for each of its terms.
    #[doc(hidden)]
    pub fn set_price(&mut self, op: Op, picoseconds: u64) {
        self.prices[op as usize] = Price::flat(op, picoseconds.min(MAX_PICOSECONDS));
        self.estimated.retain(|&other| other != op);
    }

    /// Scales all prices, so that work which was `priced` at so much is priced at what it `took`.
    #[doc(hidden)]
    pub fn fit(&mut self, priced: u128, took: u128) {
        if let Some(ratio) = Ratio::of(took, priced) {
            self.prices.iter_mut().for_each(|price| *price = price.scaled(ratio));
        }
    }

    /// The operations for which the file had no price.
    pub fn estimated(&self) -> &[Op] {
        &self.estimated
    }

    /// The names in the file that are not operations of this release.
    pub fn ignored(&self) -> &[String] {
        &self.ignored
    }

    /// Gives each [`estimated`](Self::estimated) operation its price in `reference`, times the
    /// median ratio of the two profiles over the other operations.
    ///
    /// The median, because vector instructions speed up some operations far more than the rest.
    /// Operations that are free in either profile do not count, and if all are, so are these.
    pub fn estimate_from(&mut self, reference: &Self) {
        let mut ratios: Vec<Ratio> = (self.measured())
            .filter_map(|(op, price)| price.over(&reference.prices[op as usize]))
            .filter(|&ratio| ratio > Ratio::ZERO)
            .collect();
        ratios.sort_unstable();
        let median = ratios.get(ratios.len() / 2).copied().unwrap_or(Ratio::ZERO);
        for &op in &self.estimated {
            self.prices[op as usize] = reference.prices[op as usize].scaled(median);
        }
    }

    fn measured(&self) -> impl Iterator<Item = (Op, &Price)> {
        Op::ALL.iter().copied().zip(&self.prices).filter(|(op, _)| !self.estimated.contains(op))
    }

    /// The picoseconds that these operations take.
    pub fn price(&self, usage: &Usage) -> u64 {
        self.prices[usage.op as usize].at(usage.size, usage.bits).saturating_mul(usage.count)
    }

    /// The picoseconds that everything on a meter takes.
    pub fn total(&self, meter: &Meter) -> u64 {
        let prices = meter.usage().iter().map(|usage| self.price(usage));
        prices.fold(0, u64::saturating_add)
    }

    /// Reads what [`to_text`](Self::to_text) wrote, in any release. What the text lacks is estimated
    /// from the [`reference`](Self::reference).
    pub fn parse(text: &str) -> Result<Self, ProfileError> {
        let mut profile = Self::read(text)?;
        if !profile.estimated.is_empty() {
            profile.estimate_from(&Self::reference());
        }
        Ok(profile)
    }

    /// Leaves the operations that `text` lacks free.
    fn read(text: &str) -> Result<Self, ProfileError> {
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
        let mut prices = BTreeMap::new();
        for &op in Op::ALL {
            prices.extend(file.take(op).map_err(ProfileError)?.map(|price| (op, price)));
        }
        if prices.is_empty() {
            return Err(ProfileError("it prices no operation that this version knows".into()));
        }
        let ignored = file.fixed.into_keys().chain(file.sized.into_keys()).collect();
        Ok(Self { ignored, ..Self::only(file.hardware, prices) })
    }

    /// The profile as a TOML file. Estimates are left out, so that none passes for a measurement.
    pub fn to_text(&self) -> String {
        let hardware = toml::Value::from(self.hardware.as_str());
        let mut fixed = format!(
            "# A Morpho CPU profile: picoseconds per operation on one core.\n\
             format = {FORMAT}\nhardware = {hardware}\n\n[fixed]\n"
        );
        let mut sized = String::new();
        for (op, price) in self.measured() {
            // Writing to a string cannot fail.
            let _ = match price {
                Price::Fixed(price) => writeln!(fixed, "{op} = {price}"),
                Price::Sized(Grid { sizes, bits, picoseconds }) => {
                    let rows: Vec<_> = picoseconds
                        .row_iter()
                        .map(|row| format!("    {:?},\n", Vec::from_iter(&row)))
                        .collect();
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
    /// Removes an operation's price. Releases may differ in whether the operation has a size: a
    /// fixed price is that of one term.
    fn take(&mut self, op: Op) -> Result<Option<Price>, String> {
        let (fixed, table) = (self.fixed.remove(op.name()), self.sized.remove(op.name()));
        let in_table = table.iter().flat_map(|table| table.picoseconds.iter().flatten());
        if fixed.iter().chain(in_table).any(|&price| price > MAX_PICOSECONDS) {
            return Err(format!("`{op}` takes more than an hour"));
        }
        let grid = table.map(|table| table.check(op)).transpose()?.map(Price::Sized);
        Ok(match (fixed, grid) {
            (Some(_), Some(_)) => return Err(format!("`{op}` is in both [fixed] and [sized]")),
            (Some(price), None) => Some(Price::flat(op, price)),
            (None, Some(grid)) if !op.is_sized() => Some(Price::Fixed(grid.at(1, Grid::MAX_BITS))),
            (None, grid) => grid,
        })
    }
}

impl Table {
    fn check(self, op: Op) -> Result<Grid, String> {
        let Self { sizes, bits, picoseconds: rows } = self;
        let rises_within = |axis: &[u32], limit: u32| {
            axis.first().is_some_and(|&first| first > 0)
                && axis.is_sorted_by(|a, b| a < b)
                && axis.last() <= Some(&limit)
        };
        if !rises_within(&sizes, MAX_SIZE) || !rises_within(&bits, Grid::MAX_BITS) {
            return Err(format!(
                "in [sized.{op}], `sizes` must rise from 1 to at most {MAX_SIZE} and `bits` to at most 255"
            ));
        }
        if rows.len() != sizes.len() || rows.iter().any(|row| row.len() != bits.len()) {
            return Err(format!(
                "in [sized.{op}], `picoseconds` needs a row per size and a column per width"
            ));
        }
        let picoseconds = DMatrix::from_row_slice(sizes.len(), bits.len(), &rows.concat());
        Ok(Grid { sizes, bits, picoseconds })
    }
}
