//! Decimal numbers, read without rounding.

use num_rational::Ratio;

/// `digits` times ten to the `exponent`, with no zero at the end of `digits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Decimal {
    digits: i128,
    exponent: i32,
}

/// What spreadsheets put between thousands, beside the one of `.` and `,` that is no decimal mark.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

impl Decimal {
    /// Reads such as `-1,234.5` or `2.5e-3`, where `mark` is `.` or `,`.
    pub(super) fn parse(text: &str, mark: char) -> Option<Self> {
        let negative = text.strip_prefix(['-', '−']);
        let text = negative.or(text.strip_prefix('+')).unwrap_or(text);
        let (text, exponent) = match text.split_once(['e', 'E']) {
            Some((text, exponent)) => (text, exponent.parse::<i16>().ok()?),
            None => (text, 0),
        };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let written = ungrouped(whole, mark)? + fraction;
        if written.is_empty() || !written.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = written.trim_end_matches('0');
        if significant.is_empty() {
            return Some(Self { digits: 0, exponent: 0 });
        }
        let [zeros, places] =
            [written.len() - significant.len(), fraction.len()].map(i16::try_from);
        // More digits than fit are still a number, which `scaled` then finds too large.
        let digits = significant.parse().unwrap_or(i128::MAX);
        Some(Self {
            digits: if negative.is_some() { -digits } else { digits },
            exponent: i32::from(exponent) + i32::from(zeros.ok()?) - i32::from(places.ok()?),
        })
    }

    /// The digits that it needs after the decimal mark.
    pub(super) fn places(self) -> u32 {
        self.exponent.min(0).unsigned_abs()
    }

    /// It times ten to the `places`, if that is a whole number that fits.
    pub(super) fn scaled(self, places: u32) -> Option<i128> {
        let zeros = places.checked_add_signed(self.exponent)?;
        let scaled = self.digits.checked_mul(10i128.checked_pow(zeros)?)?;
        (self.digits.abs() < i128::MAX).then_some(scaled)
    }

    pub(super) fn ratio(self) -> Option<Ratio<i128>> {
        Some(Ratio::new(self.scaled(self.places())?, 10i128.checked_pow(self.places())?))
    }
}

/// The digits before the decimal mark, if any groups among them are of three.
fn ungrouped(whole: &str, mark: char) -> Option<String> {
    let other = if mark == '.' { ',' } else { '.' };
    let Some(between) = whole.chars().find(|c| *c == other || GROUPING.contains(c)) else {
        return Some(whole.into());
    };
    let mut groups = whole.split(between);
    let first = groups.next()?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3);
    is_grouped.then(|| whole.replace(between, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_they_are_written() {
        let thousandths = |text, mark| Decimal::parse(text, mark)?.scaled(3);
        for (text, mark, value) in [
            ("21.50", '.', 21_500),
            ("−0,005", ',', -5),
            ("+1,234,567.8", '.', 1_234_567_800),
            ("1.234", ',', 1_234_000),
            ("1\u{202f}234,5", ',', 1_234_500),
            ("1.5E+03", '.', 1_500_000),
            ("25e-3", '.', 25),
            (".5", '.', 500),
            ("-0.00000", '.', 0),
        ] {
            assert_eq!(thousandths(text, mark), Some(value), "{text}");
        }
        for text in ["", "-", ".", "1.2.3", "12,5", "0,123", "1e", "e3", "NaN", "5 C", "1e99999"] {
            assert_eq!(Decimal::parse(text, '.'), None, "{text}");
        }
        for too_wide in ["0.0001", "1e40", &"7".repeat(50)] {
            assert_eq!(Decimal::parse(too_wide, '.').unwrap().scaled(3), None);
        }
    }
}
