//! Numbers as files and spreadsheets spell them.

use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::text::excerpt;
use crate::units::{Kind, split_number};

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
        "G" | "Gb" => "Gbit/s",
        "T" | "Tb" => "Tbit/s",
        _ if ["GE", "GbE", "GigE"].iter().any(|name| name.eq_ignore_ascii_case(unit)) => "Gbit/s",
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

pub(super) fn is_number(cell: &str) -> bool {
    let (number, unit) = split_number(cell);
    unit.is_empty() && number.contains(|c: char| c.is_ascii_digit())
}

/// The attribute that a unit alone identifies.
pub(super) fn measured_by(unit: &str) -> Option<&'static str> {
    if unit == "%" {
        Some("loss")
    } else if unit.eq_ignore_ascii_case("km") {
        Some("distance")
    } else if Kind::Duration.accepts(unit) && unit.len() > 1 || unit == "s" {
        Some("delay")
    } else {
        Kind::Rate.accepts(rate_unit(unit)).then_some("rate")
    }
}

pub(super) fn is_quantity(cell: &str) -> bool {
    let (number, unit) = split_number(cell);
    is_number(number) && (unit.is_empty() || measured_by(unit).is_some()) || is_infinite(cell)
}

/// Whether the value is infinity as some language prints it, with or without a unit.
pub(super) fn is_infinite(value: &str) -> bool {
    let word = value.trim_start_matches('+').split_whitespace().next().unwrap_or_default();
    let spellings = ["inf", ".inf", "infinity", "infinite", "∞", "unlimited"];
    spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(word))
}
