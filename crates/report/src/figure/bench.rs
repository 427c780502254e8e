//! A benchmark's times against the shape of what is signed.

use std::collections::BTreeSet;

use morpho_experiment::{
    Error,
    bench::{BenchResult, Operation, Row, Workload},
    suggest,
    sweep::Unit,
};

use super::axes::Axes;
use crate::chart::{Axis, Curve, Curves, Figure, Label, MOST_CURVES, Value};

/// More curves than this are parted, as they tend to lie on top of one another.
const FEW_CURVES: usize = 8;

/// The operations, with their names in words.
pub(crate) const OPERATIONS: [(Operation, &str); 5] = [
    (Operation::VerifyBatch, "Verify in a batch"),
    (Operation::VerifyCoded, "Verify a coded packet"),
    (Operation::VerifySource, "Verify a source's packet"),
    (Operation::Sign, "Sign"),
    (Operation::Combine, "Combine"),
];

/// What a benchmark varies.
#[derive(Clone, Copy)]
pub(crate) struct Length {
    key: &'static str,
    label: &'static str,
    workload: Workload,
    of: fn(&Row) -> usize,
    /// The default packet's, near which it is held while another is varied.
    usual: usize,
}

pub(crate) const SYMBOLS: Length = Length {
    key: "symbols",
    label: "Symbols per packet",
    workload: Workload::Grid,
    of: |row| row.symbols,
    usual: 41,
};
pub(crate) const GENERATION_SIZE: Length = Length {
    key: "generation_size",
    label: "Packets per generation",
    workload: Workload::Grid,
    of: |row| row.generation_size,
    usual: 16,
};
pub(crate) const SIGNERS: Length = Length {
    key: "signers",
    label: "Sources mixed in a generation",
    workload: Workload::Signers,
    of: |row| row.signers,
    usual: 1,
};

/// The figure that `axes` asks for.
pub(crate) fn chosen(result: &BenchResult, axes: &Axes) -> Result<Figure, Error> {
    fn find<T: Copy>(option: &str, given: &str, choices: &[(&str, T)]) -> Result<T, Error> {
        let found = choices.iter().find(|(name, _)| *name == given);
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let help = suggest(given, choices.iter().map(|&(name, _)| name));
            Error::bad_input(format!("a benchmark has no {option} `{given}`; {help}"))
        })
    }
    let lengths = [SYMBOLS, GENERATION_SIZE, SIGNERS].map(|length| (length.key, length));
    let operations = OPERATIONS.map(|operation| (operation.0.name(), operation));
    let x = find("--x", axes.x.as_deref().unwrap_or(SYMBOLS.key), &lengths)?;
    let y = find("--y", axes.y.as_deref().unwrap_or(operations[0].0), &operations)?;
    find("--series", axes.series.as_deref().unwrap_or("scheme"), &[("scheme", ())])?;
    against(result, x, y).ok_or_else(|| {
        Error::bad_input(format!(
            "this benchmark did not time `{}` at several values of `{}`; choose another --x, or give `morpho bench` more values",
            y.0.name(),
            x.key
        ))
    })
}

/// Nothing, unless `x` took several values.
pub(crate) fn against(
    result: &BenchResult,
    x: Length,
    (operation, name): (Operation, &str),
) -> Option<Figure> {
    let mut rows: Vec<&Row> = result.rows.iter().collect();
    rows.retain(|row| row.workload == x.workload && row.operation == operation);
    let mut notes = Vec::new();
    for other in [SYMBOLS, GENERATION_SIZE].iter().filter(|other| other.key != x.key) {
        let values = rows.iter().map(|row| (other.of)(row));
        let held = values.min_by_key(|value| value.abs_diff(other.usual))?;
        rows.retain(|row| (other.of)(row) == held);
        notes.push(format!("{}: {held}.", other.label));
    }
    if rows.iter().map(|row| (x.of)(row)).collect::<BTreeSet<_>>().len() < 2 {
        return None;
    }
    notes.push("Medians, with the range of the rounds.".into());
    notes.extend(result.debug_build.then(|| "A debug build: times are too long.".into()));

    let mut curves = Vec::new();
    for (style, scheme) in schemes(result).into_iter().enumerate() {
        let mut own: Vec<&Row> = rows.iter().copied().filter(|row| row.scheme == scheme).collect();
        own.sort_by_key(|row| (x.of)(row));
        // A scheme that does nothing here has no place on a logarithmic axis.
        if let Some(row) = own.iter().find(|row| row.median_us > 0.0) {
            let points = own.iter().map(|row| ((x.of)(row) as f64, Some(time(row)))).collect();
            curves.push(Curve { label: label(row), style, stepped: false, points });
        }
    }
    let lengths: Vec<f64> = rows.iter().map(|row| (x.of)(row) as f64).collect();
    let across = &Axis::of_setting(x.label, Unit::Count, &lengths);
    let draw = |heading: &str, curves: &[Curve]| {
        let points = curves.iter().flat_map(|curve| &curve.points);
        let ranges = points.filter_map(|(_, value)| value.as_ref()?.interval);
        let times: Vec<f64> = ranges.flat_map(|(low, high)| [low, high]).collect();
        let up = &Axis::logarithmic("Time per packet", Unit::Seconds, &times);
        Curves { x: across, y: up, curves, guide: None }.draw().headed(heading)
    };
    let parts = if curves.len() <= FEW_CURVES {
        vec![(name.to_owned(), curves)]
    } else {
        let (sound, forgeable) =
            curves.into_iter().partition(|curve| curve.label.warning.is_none());
        vec![
            (format!("{name}: no known forgery"), sound),
            (format!("{name}: forgeable"), forgeable),
        ]
    };
    let panels = parts.iter().flat_map(|(heading, curves)| {
        curves.chunks(MOST_CURVES).map(|curves| draw(heading, curves))
    });
    let panels = panels.collect();
    Some(Figure { title: format!("{name}, against {}", x.label.to_lowercase()), panels, notes })
}

/// In order of first appearance.
pub(crate) fn schemes(result: &BenchResult) -> Vec<&str> {
    let mut seen = BTreeSet::new();
    result.rows.iter().map(|row| row.scheme.as_str()).filter(|&name| seen.insert(name)).collect()
}

pub(crate) fn label(row: &Row) -> Label {
    Label { name: row.scheme.clone(), warning: row.known_forgery.as_ref().map(|_| "forgeable") }
}

pub(crate) fn time(row: &Row) -> Value {
    Value { middle: row.median_us / 1e6, interval: Some((row.min_us / 1e6, row.max_us / 1e6)) }
}
