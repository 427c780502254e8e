//! Numbers for people: three significant digits, in a unit that suits them.

use morpho_experiment::sweep::{Estimate, Unit};

/// A unit with its prefix, so that a whole column or axis can share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scale {
    /// What one of it is worth.
    pub worth: f64,
    /// Such as `Mbit/s`; empty for a plain number.
    pub symbol: &'static str,
}

impl Scale {
    /// The scale in which `value` reads best.
    pub(crate) fn of(value: f64, unit: Unit) -> Self {
        let steps: &[(f64, &str)] = match unit {
            Unit::BitsPerSecond => {
                &[(1.0, "bit/s"), (1e3, "kbit/s"), (1e6, "Mbit/s"), (1e9, "Gbit/s")]
            }
            Unit::Seconds if value == 0.0 => &[(1.0, "s")],
            Unit::Seconds => &[(1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1.0, "s")],
            Unit::Bytes => &[(1.0, "B"), (1e3, "kB"), (1e6, "MB"), (1e9, "GB")],
            Unit::Share => &[(0.01, "%")],
            _ => &[(1.0, "")],
        };
        let (worth, symbol) =
            *steps.iter().rfind(|(worth, _)| value.abs() >= 0.9995 * worth).unwrap_or(&steps[0]);
        Self { worth, symbol }
    }

    /// The scale that suits the largest of `values`.
    pub(crate) fn fitting(values: impl IntoIterator<Item = f64>, unit: Unit) -> Self {
        Self::of(values.into_iter().map(f64::abs).fold(0.0, f64::max), unit)
    }

    /// `value` in this scale, without the symbol.
    pub(crate) fn number(self, value: f64) -> String {
        let value = value / self.worth;
        format!("{value:.*}", decimals(value))
    }

    /// A mean and the half-width of its interval, to the same decimal place.
    pub(crate) fn estimate(self, estimate: Estimate) -> String {
        let mean = estimate.mean / self.worth;
        // A fourth digit, as neighbours in a ranking often agree in three.
        let places = if mean == 0.0 { 0 } else { decimals(mean / 10.0) };
        match estimate.ci95 {
            Some((_, high)) => format!("{mean:.places$} ± {:.places$}", high / self.worth - mean),
            None => format!("{mean:.places$}"),
        }
    }
}

fn decimals(value: f64) -> usize {
    let thresholds = [99.95, 9.995, 0.9995, 0.09995, 0.009995, 0.0009995];
    if value == 0.0 {
        0
    } else {
        thresholds.iter().take_while(|&&threshold| value.abs() < threshold).count()
    }
}

/// A value with its unit, such as `16.4 Mbit/s` or `82.0%`.
pub(crate) fn quantity(value: f64, unit: Unit) -> String {
    let scale = Scale::of(value, unit);
    match scale.symbol {
        "B" => format!("{value:.0} B"),
        "" | "%" => scale.number(value) + scale.symbol,
        symbol => format!("{} {symbol}", scale.number(value)),
    }
}

pub(crate) fn rate(bps: f64) -> String {
    quantity(bps, Unit::BitsPerSecond)
}

pub(crate) fn seconds(seconds: f64) -> String {
    quantity(seconds, Unit::Seconds)
}

pub(crate) fn bytes(bytes: u64) -> String {
    quantity(bytes as f64, Unit::Bytes)
}

/// A share in whole percent. Nothing but 0 reads as 0%.
pub(crate) fn percent(share: f64) -> String {
    if share > 0.0 && share <= 0.005 { "<1%".into() } else { format!("{:.0}%", 100.0 * share) }
}

/// `1 sink` or `2 sinks`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_makes_a_fourth_digit() {
        assert_eq!(rate(999_960.0), "1.00 Mbit/s");
        assert_eq!(rate(16_449_000.0), "16.4 Mbit/s");
        assert_eq!(rate(0.0), "0 bit/s");
        assert_eq!(seconds(0.099_97), "100 ms");
        assert_eq!(seconds(1234.0), "1234 s");
        assert_eq!(bytes(7), "7 B");
        assert_eq!(percent(0.001), "<1%");
    }
}
