//! Rates, durations and sizes as people write them, read with exact decimal arithmetic.
//!
//! Spacing and letter case are free wherever they carry no meaning. Where they do (`b` for bits,
//! `B` for bytes) and the spelling leaves a doubt, the text is refused rather than guessed at.
//!
//! ```
//! use morpho_topology::units::{format_rate, parse_duration, parse_rate, parse_size};
//!
//! assert_eq!(parse_rate("10Mbps"), parse_rate("10 Mb/s"));
//! assert_eq!(parse_duration("14396 us"), Ok(14_396_000));
//! assert_eq!(parse_size("1.5 KiB"), Ok(1536));
//! assert!(parse_size("10 Mb").is_err());
//! assert_eq!(format_rate(2_500_000), "2.5 Mbit/s");
//! ```

use crate::Error;
use crate::text::{excerpt, nearest};

/// Why a quantity could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}; {fix}")]
#[non_exhaustive]
pub struct UnitError {
    /// What is wrong with the text.
    pub cause: String,
    /// What to write in its place.
    pub fix: String,
}

impl From<UnitError> for Error {
    fn from(error: UnitError) -> Self {
        Self::new(error.cause, error.fix)
    }
}

/// Reads a rate such as `10 Mbit/s`, `10Mbps` or `1.25 MB/s`, in bits per second.
pub fn parse_rate(text: &str) -> Result<u64, UnitError> {
    parse(text, Kind::Rate, None)
}

/// Reads a duration such as `1.5 ms` or `10 min`, in nanoseconds.
pub fn parse_duration(text: &str) -> Result<u64, UnitError> {
    parse(text, Kind::Duration, None)
}

/// Reads a size such as `1 MB` (10^6) or `4 KiB` (4096), in bytes. A bare number counts bytes.
pub fn parse_size(text: &str) -> Result<u64, UnitError> {
    parse(text, Kind::Size, Some("B"))
}

/// Writes a rate exactly, so that [`parse_rate`] gives it back.
pub fn format_rate(bps: u64) -> String {
    format_decimal(bps, &["bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s"])
}

/// Writes a duration exactly, so that [`parse_duration`] gives it back.
pub fn format_duration(ns: u64) -> String {
    match ns {
        0 => "0 s".to_owned(),
        _ if ns.is_multiple_of(60 * SECOND) => format!("{} min", ns / (60 * SECOND)),
        _ => format_decimal(ns, &["ns", "us", "ms", "s"]),
    }
}

/// Writes a size exactly, so that [`parse_size`] gives it back.
pub fn format_size(bytes: u64) -> String {
    format_decimal(bytes, &["B", "kB", "MB", "GB", "TB"])
}

const SECOND: u64 = 1_000_000_000;

fn format_decimal(value: u64, units: &[&str]) -> String {
    let step = (value.max(1).ilog10() as usize / 3).min(units.len() - 1);
    let scale = 1000u64.pow(step as u32);
    let digits = format!("{}.{:02$}", value / scale, value % scale, 3 * step);
    let digits = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{digits} {}", units[step])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Rate,
    Duration,
    Size,
}

enum Unit {
    Worth(u64),
    Ambiguous(String, String),
    Unknown,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Rate => "rate",
            Kind::Duration => "duration",
            Kind::Size => "size",
        }
    }

    /// The usual spellings, the most common first.
    fn choices(self) -> &'static [&'static str] {
        match self {
            Kind::Rate => &["Mbit/s", "bit/s", "kbit/s", "Gbit/s", "MB/s"],
            Kind::Duration => &["ms", "ns", "us", "s", "min", "h"],
            Kind::Size => &["MB", "B", "kB", "GB", "KiB", "MiB", "GiB"],
        }
    }

    fn unit(self, unit: &str) -> Unit {
        let unit: String = unit.split_whitespace().collect();
        match self {
            Kind::Rate => rate_unit(&unit),
            Kind::Duration => duration_unit(&unit),
            Kind::Size => size_unit(&unit),
        }
    }

    /// Whether `unit` is meant as one of this kind, even if ambiguously.
    pub(crate) fn accepts(self, unit: &str) -> bool {
        !matches!(self.unit(unit), Unit::Unknown)
    }
}

/// Splits off a decimal or binary prefix: its worth, its proper spelling and the rest.
fn split_prefix(unit: &str) -> (u64, &'static str, &str) {
    const PREFIXES: [(&str, &str, &str, &str); 4] = [
        ("kibi", "Ki", "kilo", "k"),
        ("mebi", "Mi", "mega", "M"),
        ("gibi", "Gi", "giga", "G"),
        ("tebi", "Ti", "tera", "T"),
    ];
    for (power, (binary_word, binary, decimal_word, decimal)) in (1..).zip(PREFIXES) {
        for (spelling, base, proper) in [
            (binary_word, 1024u64, binary),
            (decimal_word, 1000, decimal),
            (binary, 1024, binary),
            (decimal, 1000, decimal),
        ] {
            // `Kibit` is Ki-bit, not kibi-t.
            if let Some((head, rest)) = unit.split_at_checked(spelling.len())
                && head.eq_ignore_ascii_case(spelling)
                && (spelling != binary_word || rest.starts_with(['b', 'B']))
            {
                return (base.pow(power), proper, rest);
            }
        }
    }
    (1, "", unit)
}

fn rate_unit(unit: &str) -> Unit {
    let (worth, prefix, rest) = split_prefix(unit);
    let lower = rest.to_ascii_lowercase();
    let per_second = ["persecond", "/second", "/sec", "/s", "ps"]
        .iter()
        .find_map(|suffix| lower.strip_suffix(suffix));
    let amount = per_second.unwrap_or(&lower);
    let ambiguous = || Unit::Ambiguous(format!("{prefix}bit/s"), format!("{prefix}B/s"));
    match amount {
        "bit" | "bits" => Unit::Worth(worth),
        "byte" | "bytes" if per_second.is_some() => Unit::Worth(8 * worth),
        "b" if per_second.is_some() && rest.starts_with('b') => Unit::Worth(worth),
        "b" if rest.starts_with("B/s") => Unit::Worth(8 * worth),
        // `MBps` and `MBPS` are as often a careless `Mbps` as they are megabytes.
        "b" if per_second.is_some() => ambiguous(),
        _ => Unit::Unknown,
    }
}

fn size_unit(unit: &str) -> Unit {
    let (worth, prefix, rest) = split_prefix(unit);
    match rest.to_ascii_lowercase().as_str() {
        "b" if rest == "b" && prefix.len() < 2 => {
            Unit::Ambiguous(format!("{prefix}B"), format!("{prefix}bit"))
        }
        "b" | "byte" | "bytes" => Unit::Worth(worth),
        _ => Unit::Unknown,
    }
}

fn duration_unit(unit: &str) -> Unit {
    let lower = unit.to_lowercase().replace(['µ', 'μ'], "u");
    Unit::Worth(match lower.as_str() {
        "ns" | "nsec" | "nsecs" | "nanosecond" | "nanoseconds" => 1,
        "us" | "usec" | "usecs" | "microsecond" | "microseconds" => 1000,
        "ms" | "msec" | "msecs" | "millisecond" | "milliseconds" => 1_000_000,
        "s" | "sec" | "secs" | "second" | "seconds" => SECOND,
        "min" | "mins" | "minute" | "minutes" => 60 * SECOND,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600 * SECOND,
        "d" | "day" | "days" => 86_400 * SECOND,
        "m" => return Unit::Ambiguous("ms".to_owned(), "min".to_owned()),
        _ => return Unit::Unknown,
    })
}

/// Splits `1.5e3 ms` into its number and its unit.
pub(crate) fn split_number(text: &str) -> (&str, &str) {
    let text = text.trim();
    let bytes = text.as_bytes();
    let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let mut end = 0;
    while let Some(byte) = bytes.get(end) {
        end += match byte {
            b'0'..=b'9' | b'.' | b'_' | b',' => 1,
            b'+' | b'-' if end == 0 || matches!(bytes[end - 1], b'e' | b'E') => 1,
            b'e' | b'E' if end > 0 && (digit_at(end + 1) || digit_at(end + 2)) => 1,
            _ => break,
        };
    }
    (&text[..end], text[end..].trim())
}

/// `number` x `worth` to the nearest integer and whether that is exact; `None` if malformed.
/// A product too large to hold comes out as `u128::MAX`.
fn scale(number: &str, worth: u64) -> Option<(u128, bool)> {
    // With 24 digits, the product with the largest unit still fits.
    const DIGITS: usize = 24;
    let number = number.strip_prefix('+').unwrap_or(number).replace('_', "");
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((&number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = digits.trim_start_matches('0');
    let (kept, dropped) = digits.split_at(digits.len().min(DIGITS));
    let exponent =
        i64::from(exponent.parse::<i32>().ok()?) + dropped.len() as i64 - fraction.len() as i64;
    let Ok(kept) = kept.parse::<u128>() else {
        return Some((0, true));
    };
    let product = kept * u128::from(worth);
    let power = 10u128.saturating_pow(exponent.unsigned_abs().min(64) as u32);
    Some(if exponent >= 0 {
        (product.saturating_mul(power), true)
    } else {
        let exact = product % power == 0 && dropped.bytes().all(|digit| digit == b'0');
        ((product + power / 2) / power, exact)
    })
}

/// Reads a quantity, taking a bare number to be in `bare_unit`.
fn parse(text: &str, kind: Kind, bare_unit: Option<&str>) -> Result<u64, UnitError> {
    let shown = excerpt(text.trim());
    let name = kind.name();
    let usual = kind.choices()[0];
    let fail = |cause: String, fix: String| Err(UnitError { cause, fix });
    let (number, unit) = split_number(text);
    if number.contains(',') {
        return fail(
            format!("the comma in `{shown}` could mark decimals or thousands"),
            "write decimals with a point, and thousands with nothing between them".to_owned(),
        );
    }
    if number.starts_with('-') {
        let fix = "write zero or more".to_owned();
        return fail(format!("the {name} `{shown}` is negative"), fix);
    }
    let Some(bare) = scale(number, 1) else {
        let fix = format!("write a number and a unit, such as `10 {usual}`");
        return fail(format!("`{shown}` is not a {name}"), fix);
    };
    let written = excerpt(number);
    let unit = match (unit, bare_unit) {
        ("", _) if bare == (0, true) => return Ok(0),
        ("", None) => {
            let fix = format!("add one, as in `{written} {usual}`");
            return fail(format!("the {name} `{shown}` has no unit"), fix);
        }
        ("", Some(unit)) | (unit, _) => unit,
    };
    let worth = match kind.unit(unit) {
        Unit::Worth(worth) => worth,
        Unit::Ambiguous(first, second) => {
            let fix = if kind == Kind::Size {
                format!("sizes count bytes: write `{written} {first}` if you mean those")
            } else {
                format!("write `{written} {first}` or `{written} {second}`")
            };
            let cause = format!("`{shown}` is ambiguous: `{unit}` could be {first} or {second}");
            return fail(cause, fix);
        }
        Unit::Unknown => return Err(unknown_unit(&written, unit, kind)),
    };
    let (value, exact) = scale(number, worth).unwrap_or((u128::MAX, true));
    match u64::try_from(value) {
        Err(_) => fail(
            format!("the {name} `{shown}` is too large"),
            "check the number and its unit".to_owned(),
        ),
        Ok(value) if kind == Kind::Size && !exact => fail(
            format!("`{shown}` is not a whole number of bytes"),
            format!("the nearest is `{value} B`"),
        ),
        Ok(value) => Ok(value),
    }
}

fn unknown_unit(number: &str, unit: &str, kind: Kind) -> UnitError {
    let (name, shown) = (kind.name(), excerpt(unit));
    let other = [Kind::Rate, Kind::Duration, Kind::Size]
        .into_iter()
        .find(|other| matches!(other.unit(unit), Unit::Worth(_)));
    let cause = match other {
        Some(other) => format!("`{shown}` is a unit of {}, not of {name}", other.name()),
        None => format!("`{shown}` is not a unit of {name}"),
    };
    let choices = kind.choices();
    let prefix = split_prefix(unit).1;
    let guess = match (kind, other) {
        (_, Some(Kind::Duration)) | (Kind::Duration, Some(_)) => choices[0].to_owned(),
        (Kind::Rate, _) if !prefix.is_empty() => format!("{prefix}bit/s"),
        (Kind::Size, _) if !prefix.is_empty() => format!("{prefix}B"),
        _ => nearest(unit, choices.iter().copied()).unwrap_or(choices[0]).to_owned(),
    };
    let fix = format!("did you mean `{number} {guess}`? Units include {}", choices.join(", "));
    UnitError { cause, fix }
}
