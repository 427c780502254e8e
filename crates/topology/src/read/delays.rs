//! The cells of a matrix of delays, whether it joins nodes or regions.

use super::quantity;
use crate::limits::MAX_DELAY_NS;
use crate::text::{excerpt, fold};
use crate::{Error, units};

/// Whether a column of this name weighs an overlay's regions.
pub(super) fn is_weight(name: &str) -> bool {
    ["weight", "weights", "share", "nodes"].contains(&fold(name).as_str())
}

/// What a matrix's corner cell and title say of its numbers.
pub(super) struct Scale {
    /// That of a bare number.
    pub(super) unit: Option<String>,
    pub(super) one_way: bool,
    pub(super) round_trip: bool,
    /// Whether they name delays at all.
    pub(super) of_delays: bool,
}

impl Scale {
    pub(super) fn new(corner: &str, title: &str) -> Self {
        let is_unit = |word: &&str| {
            units::parse_duration(&format!("1 {word}")).is_ok_and(|ns| ns <= 1_000_000_000)
        };
        let apart = |c: char| !c.is_alphabetic();
        // Outside brackets, `US` and `s` are more likely words than units.
        let is_clear = |word: &&str| word.len() > 1 && !word.eq_ignore_ascii_case("us");
        let in_text = |text: &str| {
            let bracketed = text.split(['(', '[']).skip(1);
            let bracketed = bracketed.filter_map(|rest| rest.split([')', ']']).next());
            let unit = bracketed.filter(is_unit).last();
            let unit = unit.or_else(|| text.rsplit(apart).filter(is_clear).find(is_unit));
            unit.map(str::to_owned)
        };
        let suffix = corner.split(|c: char| c == '_' || c.is_whitespace()).skip(1).filter(is_unit);
        let unit = in_text(corner).or(suffix.last().map(str::to_owned)).or_else(|| in_text(title));
        let caption = format!("{title} {corner}").to_lowercase();
        let has = |words: &[&str]| caption.split(apart).any(|word| words.contains(&word));
        let folded = fold(&caption);
        let one_way =
            folded.contains("oneway") || caption.contains("rtt/2") || has(&["half", "owd"]);
        let round_trip =
            !one_way && (folded.contains("roundtrip") || has(&["rtt", "rtts", "ping", "pings"]));
        let named = folded.contains("delay") || folded.contains("latenc");
        Self {
            of_delays: named || one_way || round_trip || unit.is_some(),
            unit,
            one_way,
            round_trip,
        }
    }

    /// The one-way delay in a cell; `None` if it is left empty.
    pub(super) fn delay(&self, cell: &str) -> Result<Option<u64>, Error> {
        if ["", "-", "–", "—"].contains(&cell) {
            return Ok(None);
        }
        let (number, unit) = quantity::split(cell)?.ok_or_else(|| {
            Error::new(format!("`{}` is not a delay", excerpt(cell)), "write it like 70 or 70 ms")
        })?;
        let unit = if unit.is_empty() { self.unit.as_deref().unwrap_or("ms") } else { &unit };
        match units::parse_duration(&format!("{number} {unit}"))? {
            nanos @ ..=MAX_DELAY_NS => Ok(Some(if self.round_trip { nanos / 2 } else { nanos })),
            _ => Err(Error::new("the delay is past the limit of one day", "check its unit")),
        }
    }

    pub(super) fn halving(&self) -> Option<String> {
        self.round_trip.then(|| "the matrix holds round trips, so its delays were halved".into())
    }
}

/// The pairs whose two directions differ.
#[derive(Default)]
pub(super) struct Asymmetry {
    count: usize,
    /// The pair that differs most, and its delays.
    widest: ([usize; 2], [u64; 2]),
}

impl Asymmetry {
    pub(super) fn see(&mut self, pair: [usize; 2], delays_ns: [u64; 2]) {
        let gap = |[there, back]: [u64; 2]| there.abs_diff(back);
        self.count += usize::from(gap(delays_ns) > 0);
        if gap(delays_ns) >= gap(self.widest.1) {
            self.widest = (pair, delays_ns);
        }
    }

    pub(super) fn note(&self, name: impl Fn(usize) -> String) -> Option<String> {
        (self.count > 0).then(|| {
            let [from, to] = self.widest.0.map(name);
            let [there, back] = self.widest.1.map(units::format_duration);
            format!(
                "the matrix of delays is not symmetric, so links take the mean of both directions: {} \
                 pair(s) differ, most of all `{from}` to `{to}` with {there} there and {back} back",
                self.count
            )
        })
    }
}
