//! Numbers as files and spreadsheets spell them.

use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::limits::MAX_RATE_BPS;
use crate::text::excerpt;
use crate::units::{self, split_number};

/// Splits a value into a plainly written number and its unit; `None` if it starts with no number.
pub(super) fn split(value: &str) -> Result<Option<(String, String)>, Error> {
    let value = ungroup(value);
    let (number, unit) = split_number(&value);
    if !number.contains(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    let grouped = |whole: &str, mark: char| {
        let mut groups = whole.trim_start_matches(['+', '-']).split(mark);
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3)
    };
    let marks = |mark: char| number.matches(mark).count();
    let whole = |mark: char| number.split(mark).next().unwrap_or(number);
    let plain = match (marks(','), marks('.')) {
        (0, 0 | 1) => number.to_owned(),
        (1, 0) if !grouped(number, ',') => number.replace(',', "."),
        (2.., 0) | (1.., 1)
            if number.rfind(',') < number.find('.').or(Some(usize::MAX))
                && grouped(whole('.'), ',') =>
        {
            number.replace(',', "")
        }
        (0, 2..) | (1, 1..) if grouped(whole(','), '.') => {
            number.replace('.', "").replace(',', ".")
        }
        _ => return Err(doubtful(&value)),
    };
    Ok(Some((plain, unit.to_owned())))
}

pub(super) fn doubtful(value: &str) -> Error {
    Error::new(
        format!("the marks in `{}` could set off decimals or thousands", excerpt(value)),
        "write decimals with a point, and thousands with nothing between them",
    )
}

/// Drops the spaces and apostrophes of `10 000` and `10'000`, and a spreadsheet's leading apostrophe.
fn ungroup(value: &str) -> String {
    let chars: Vec<char> = value.trim_start_matches('\'').replace('−', "-").nfkc().collect();
    let digit = |at: usize| chars.get(at).is_some_and(char::is_ascii_digit);
    let separates = |at: usize| {
        (chars[at].is_whitespace() || "'’".contains(chars[at]))
            && digit(at.wrapping_sub(1))
            && (1..=3).all(|ahead| digit(at + ahead))
            && !digit(at + 4)
    };
    (0..chars.len()).filter(|&at| !separates(at)).map(|at| chars[at]).collect()
}

/// Spells out the `G` of `10G` and the `GE` of `10GE`, which in a network's file can only count bits.
pub(super) fn rate_unit(unit: &str) -> &str {
    match unit {
        "k" | "K" | "kb" | "Kb" => "kbit/s",
        "M" | "Mb" => "Mbit/s",
        "G" | "Gb" | "GE" | "GbE" | "GigE" => "Gbit/s",
        "T" | "Tb" => "Tbit/s",
        _ => unit,
    }
}

pub(super) fn kilometres_in(unit: &str) -> Option<f64> {
    match unit.to_lowercase().as_str() {
        "km" | "kilometres" | "kilometers" => Some(1.0),
        "m" | "metres" | "meters" => Some(0.001),
        "mi" | "miles" => Some(1.609_344),
        _ => None,
    }
}

/// The power of ten that turns a loss in `unit` into a share.
pub(super) fn share_in(unit: &str) -> Option<i32> {
    match unit.to_lowercase().as_str() {
        "" | "fraction" | "share" | "ratio" | "prob" | "probability" | "0-1" => Some(0),
        "%" | "pct" | "percent" | "per cent" | "percentage" => Some(-2),
        _ => None,
    }
}

/// The rate that free text states beyond doubt: `10 Gbps`, `2x10GE`, `OC-192c`, `OC48/STM16`, `E1`.
pub(super) fn rate_in_caption(caption: &str) -> Option<u64> {
    let multiple = caption.split_once(['x', 'X', '×', '*']);
    let multiple =
        multiple.and_then(|(count, rest)| Some((count.trim().parse().ok()?, rest.trim())));
    let (count, text): (u64, &str) = multiple.unwrap_or((1, caption));
    let stated = || {
        let (number, unit) = split(text).ok()??;
        units::parse_rate(&format!("{number} {}", rate_unit(&unit))).ok()
    };
    stated()
        .or_else(|| carrier_rate(text))?
        .checked_mul(count)
        .filter(|rate| (1..=MAX_RATE_BPS).contains(rate))
}

/// The line rate of a SONET, SDH or PDH carrier. Names joined by `/` must agree.
fn carrier_rate(text: &str) -> Option<u64> {
    const OC1: u64 = 51_840_000;
    let rate = |name: &str| {
        let name = name.trim().to_ascii_uppercase();
        let (family, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let (level, rest) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        if rest.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        match (family.trim_end_matches([' ', '-']), level.parse::<u16>().ok()?) {
            ("OC" | "STS", level) => Some(u64::from(level) * OC1),
            ("STM", level) => Some(u64::from(level) * 3 * OC1),
            ("T" | "DS", 1) => Some(1_544_000),
            ("T" | "DS", 3) => Some(44_736_000),
            ("E", 1) => Some(2_048_000),
            ("E", 3) => Some(34_368_000),
            _ => None,
        }
    };
    let mut rates = text.split('/').map(rate);
    let first = rates.next()??;
    rates.all(|other| other == Some(first)).then_some(first)
}
