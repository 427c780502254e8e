//! Ranges, ticks and titles of axes.

use morpho_experiment::sweep::Unit;

use crate::format::Scale;

/// Maps values to places from 0 to 1.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    /// What it shows, with its unit.
    pub(crate) title: String,
    /// The same as the heading of a CSV column, whose values are in base units.
    pub(super) column: String,
    pub(super) scale: Scale,
    /// In `scale`, as are the ticks.
    range: [f64; 2],
    ticks: Vec<f64>,
    logarithmic: bool,
}

impl Axis {
    /// From 0 to a round number that no value exceeds.
    pub(crate) fn linear(label: &str, unit: Unit, values: &[f64]) -> Self {
        let largest = values.iter().copied().filter(|value| value.is_finite()).fold(0.0, f64::max);
        let largest = if largest > 1e-100 { largest } else { 1.0 };
        let scale = Scale::of(largest, unit);
        let top = largest / scale.worth;
        let whole = unit == Unit::Count && values.iter().all(|value| value.fract() == 0.0);
        let decade = power_of_ten(libm::log10(top / 6.0).floor());
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * decade);
        let step = steps.into_iter().find(|step| top / step <= 6.000_001).unwrap_or(top);
        let step = if whole { step.max(1.0) } else { step };
        let count = (top / step - 1e-6).ceil().clamp(1.0, 7.0);
        Self {
            title: title(label, scale, false),
            column: column(label, unit),
            scale,
            range: [0.0, count * step],
            ticks: (0..=count as u32).map(|tick| f64::from(tick) * step).collect(),
            logarithmic: false,
        }
    }

    /// Round numbers around the positive values.
    pub(crate) fn logarithmic(label: &str, unit: Unit, values: &[f64]) -> Self {
        let sorted =
            distinct(values.iter().copied().filter(|value| (1e-100..1e100).contains(value)));
        let (Some(&least), Some(&most)) = (sorted.first(), sorted.last()) else {
            return Self::linear(label, unit, values);
        };
        let scale = Scale::of((least * most).sqrt(), unit);
        let [least, most] = [least, most].map(|value| value / scale.worth);
        let [low, high] = [least, most].map(|value| libm::log10(value).floor() as i32);
        let factors: &[f64] = if most / least < 200.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let stride = (high - low) / 8 + 1;
        let decades = (low - stride..=high + stride)
            .step_by(stride as usize)
            .map(|decade| power_of_ten(decade.into()));
        let round: Vec<f64> =
            decades.flat_map(|decade| factors.iter().map(move |factor| factor * decade)).collect();
        let first = round.iter().rposition(|&tick| tick <= least * 1.000_001).unwrap_or(0);
        let last =
            round.iter().position(|&tick| tick >= most * 0.999_999).unwrap_or(round.len() - 1);
        let ticks = round[first.min(last.max(1) - 1)..=last.max(1)].to_vec();
        let range = [ticks[0], ticks[ticks.len() - 1]];
        let (title, column) = (title(label, scale, true), column(label, unit));
        Self { title, column, scale, range, ticks, logarithmic: true }
    }

    /// For the values of a setting: logarithmic, with a tick at each, if that spaces them better.
    pub(crate) fn of_setting(label: &str, unit: Unit, values: &[f64]) -> Self {
        let sorted = distinct(values.iter().copied());
        let &[least, _, .., most] = &sorted[..] else { return Self::linear(label, unit, values) };
        let mostly_small = sorted[(sorted.len() - 1) / 2] < most / 3.0;
        if !(least > 1e-100 && most < 1e100 && most >= 8.0 * least && mostly_small) {
            return Self::linear(label, unit, values);
        }
        let mut axis = Self::logarithmic(label, unit, values);
        if sorted.len() <= 12 {
            axis.ticks = sorted.iter().map(|value| value / axis.scale.worth).collect();
            axis.range = [least, most].map(|value| value / axis.scale.worth);
        }
        axis
    }

    /// Gives its CSV column the name that a table or a scenario has for it.
    pub(crate) fn named(self, column: &str) -> Self {
        Self { column: column.into(), ..self }
    }

    /// Where a value lies; one outside the range lies at its end.
    pub(crate) fn place(&self, value: f64) -> f64 {
        self.place_scaled(value / self.scale.worth)
    }

    fn place_scaled(&self, value: f64) -> f64 {
        let warp = |value: f64| if self.logarithmic { libm::log10(value) } else { value };
        let [low, high] = self.range.map(warp);
        let place = (warp(value) - low) / (high - low);
        if place.is_nan() { 0.0 } else { place.clamp(0.0, 1.0) }
    }

    /// Each tick's place and text.
    pub(crate) fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        self.ticks.iter().map(|&tick| (self.place_scaled(tick), tick_text(tick)))
    }
}

fn title(label: &str, scale: Scale, logarithmic: bool) -> String {
    match (scale.symbol, logarithmic) {
        ("", false) => label.into(),
        ("", true) => format!("{label} (log scale)"),
        (symbol, false) => format!("{label} ({symbol})"),
        (symbol, true) => format!("{label} ({symbol}, log scale)"),
    }
}

fn column(label: &str, unit: Unit) -> String {
    let suffix = match unit {
        Unit::BitsPerSecond => "bps",
        Unit::Seconds => "s",
        Unit::Bytes => "bytes",
        _ => "",
    };
    let label = label.to_lowercase();
    let words = label.split(|c: char| !c.is_alphanumeric()).chain([suffix]);
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
}

fn power_of_ten(exponent: f64) -> f64 {
    libm::pow(10.0, exponent)
}

fn distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    sorted.dedup();
    sorted
}

/// Five significant digits hide the error in a multiple such as 3 x 0.1.
fn tick_text(tick: f64) -> String {
    let rounded: f64 = format!("{tick:.4e}").parse().unwrap_or(tick);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(axis: &Axis) -> String {
        axis.ticks().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_titles_have_units() {
        let rate = Axis::linear("Goodput", Unit::BitsPerSecond, &[16.4e6, 3e6]);
        assert_eq!((&*rate.title, &*ticks(&rate)), ("Goodput (Mbit/s)", "0 5 10 15 20"));
        assert_eq!(rate.place(15e6), 0.75);
        assert_eq!(ticks(&Axis::linear("", Unit::Count, &[0.5])), "0 0.1 0.2 0.3 0.4 0.5");
        assert_eq!(ticks(&Axis::linear("", Unit::Count, &[0.0, 2.0])), "0 1 2");

        let time = Axis::logarithmic("Time", Unit::Seconds, &[2e-4, 0.05]);
        assert_eq!((&*time.title, &*ticks(&time)), ("Time (ms, log scale)", "0.1 1 10 100"));
        assert!((time.place(1e-3) - 1.0 / 3.0).abs() < 1e-12);
        assert_eq!(
            ticks(&Axis::logarithmic("", Unit::Count, &[300.0, 1100.0])),
            "200 500 1000 2000"
        );
    }

    #[test]
    fn only_settings_that_multiply_get_a_log_scale() {
        let logarithmic = |values: &[f64]| Axis::of_setting("", Unit::Count, values).logarithmic;
        assert!(logarithmic(&[4.0, 8.0, 16.0, 32.0]));
        assert!(!logarithmic(&[0.0, 0.01, 0.1, 1.0]));
        assert!(!logarithmic(&Vec::from_iter((1..=10).map(f64::from))));
    }

    #[test]
    fn any_values_give_places_on_the_axis_and_few_ticks() {
        let odd = [0.0, -1.0, 5e-324, 1e-30, 1.0, 1e30, f64::MAX, f64::INFINITY, f64::NAN];
        for values in odd.iter().flat_map(|&a| odd.map(|b| [a, b, 2.0 * b])) {
            for make in [Axis::linear, Axis::logarithmic, Axis::of_setting] {
                let axis = make("", Unit::Seconds, &values);
                assert!(values.iter().all(|&value| (0.0..=1.0).contains(&axis.place(value))));
                assert!((1..=12).contains(&axis.ticks().count()), "{values:?}");
            }
        }
    }
}
