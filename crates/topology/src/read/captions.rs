//! What the free text on a link says: its rate, or that it is not built.

use super::quantity::{measured_by, rate_unit, split};
use crate::limits::MAX_RATE_BPS;
use crate::text::fold;
use crate::units;

/// The rate that free text states beyond doubt: `10 Gbps`, `2x10GE`, `OC-192c x 2`, `OC48/STM16`.
pub(super) fn rate_in_caption(caption: &str) -> Option<u64> {
    let (count, rate) = bundle(caption).or_else(|| Some((1, circuit_rate(caption)?)))?;
    rate.checked_mul(count).filter(|rate| (1..=MAX_RATE_BPS).contains(rate))
}

/// The count and the rate of each circuit in `2xSTM-64`, `STM-64x2` or `10 Gbps (2x)`.
pub(super) fn bundle(caption: &str) -> Option<(u64, u64)> {
    let digit = |c: char| c.is_ascii_digit();
    caption.match_indices(['x', 'X', '×', '*']).take(4).find_map(|(at, sign)| {
        let (before, after) = (caption[..at].trim(), caption[at + sign.len()..].trim());
        let circuits = |count: &str, left: &str, right: &str| {
            Some((count.parse().ok()?, circuit_rate(&format!("{left} {right}"))?))
        };
        let (left, count) = before.split_at(before.trim_end_matches(digit).len());
        if (left.is_empty() || left.ends_with('('))
            && let Some(found) = circuits(count, left, after)
        {
            return Some(found);
        }
        let (count, right) = after.split_at(after.len() - after.trim_start_matches(digit).len());
        let stands_apart = right.chars().next().is_none_or(|c| c == ')' || c.is_whitespace());
        circuits(count, before, right).filter(|_| stands_apart)
    })
}

/// The rate that the text starts with, if only words follow it.
fn circuit_rate(text: &str) -> Option<u64> {
    let text = text.replace(['(', ')'], " ");
    let words = Vec::from_iter(text.split_whitespace());
    let remark = |word: &&str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    let stated = |count: usize| {
        let start = words[..count].join(" ");
        if ["ge", "gbe", "gige", "gigabitethernet"].contains(&fold(&start).as_str()) {
            return Some(1_000_000_000);
        }
        let (number, unit) = split(&start).ok()??;
        units::parse_rate(&format!("{number} {}", rate_unit(&unit))).ok()
    };
    let lengths = (1..=words.len().min(4)).rev().filter(|&count| words[count..].iter().all(remark));
    lengths.into_iter().find_map(stated).or_else(|| carrier_rate(&text))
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

/// Whether the text has a number with a unit of rate, time or loss anywhere in it.
pub(super) fn mentions_quantity(text: &str) -> bool {
    text.split(|c: char| c.is_ascii_digit()).skip(1).any(|after| {
        let unit = after.trim_start().split(|c: char| !c.is_alphabetic() && !"/%".contains(c));
        unit.take(1).any(|unit| unit.len() > 1 && measured_by(unit).is_some() || unit == "%")
    })
}

/// Whether the text has one of the words by which the Topology Zoo marks a link as not yet built.
pub(super) fn says_unbuilt(text: &str) -> bool {
    const WORDS: [&str; 9] = [
        "future",
        "planned",
        "planning",
        "proposed",
        "construction",
        "underdevelopment",
        "notbuilt",
        "unbuilt",
        "tobebuilt",
    ];
    let text = fold(text);
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    has(&WORDS) && !has(&["current", "existing"])
}

/// Whether a status says plainly that a link is in use.
pub(super) fn says_in_use(status: &str) -> bool {
    ["current", "existing", "active", "up", "operational", "inservice"]
        .contains(&fold(status).as_str())
}
