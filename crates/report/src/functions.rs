//! A benchmark's figures for functions of readings, as tables that any format can lay out.

use std::collections::BTreeSet;

use morpho_experiment::bench::{BenchResult, Operation, Row, Workload};

use crate::format::{bytes, seconds};

/// Rows of one scheme and one size, under one kind of key.
struct Line<'a> {
    first: &'a Row,
    is_general: bool,
    rows: Vec<&'a Row>,
}

pub(crate) struct Table {
    pub(crate) title: &'static str,
    pub(crate) lines: Vec<Vec<String>>,
}

pub(crate) const HEADER: [&str; 10] = [
    "Scheme",
    ">Readings",
    ">Make keys",
    ">Sign all",
    ">Evaluate",
    ">Prepare",
    ">Verify",
    ">Keys",
    ">Signature",
    ">Proof",
];

pub(crate) const KEY: &str = "Median times for a whole dataset. In brackets, as multiples of one pairing timed in the same rounds.";

/// The operation of each column of times, under a function key and under the general key.
const COLUMNS: [[Option<Operation>; 2]; 5] = [
    [Some(Operation::KeyGen), Some(Operation::KeyGenGeneral)],
    [Some(Operation::Sign), None],
    [Some(Operation::Evaluate), Some(Operation::EvaluateGeneral)],
    [Some(Operation::Prepare), Some(Operation::PrepareGeneral)],
    [Some(Operation::Verify), None],
];

/// A table for each workload that was measured.
pub(crate) fn tables(result: &BenchResult) -> Vec<Table> {
    let workloads = [
        (Workload::WeightedSum, "The weighted sum of signed readings"),
        (Workload::Variance, "The variance of signed readings"),
    ];
    let table = |(workload, title)| {
        let mut lines: Vec<Line> = Vec::new();
        for row in result.rows.iter().filter(|row| row.workload == workload) {
            let is_general = COLUMNS.iter().any(|column| column[1] == Some(row.operation));
            let same = |line: &&mut Line| {
                (&line.first.scheme, line.first.readings, line.is_general)
                    == (&row.scheme, row.readings, is_general)
            };
            match lines.iter_mut().find(same) {
                Some(line) => line.rows.push(row),
                None => lines.push(Line { first: row, is_general, rows: vec![row] }),
            }
        }
        (!lines.is_empty()).then(|| Table { title, lines: lines.iter().map(cells).collect() })
    };
    workloads.into_iter().filter_map(table).collect()
}

/// The caveat of each scheme that has one, which its name in a table points to.
pub(crate) fn caveats(result: &BenchResult) -> impl Iterator<Item = (&'static str, String)> {
    let caveat = |row: &Row| Some(format!("{}: {}", row.scheme, row.caveat.as_ref()?));
    let caveats: BTreeSet<String> = result.rows.iter().filter_map(caveat).collect();
    caveats.into_iter().map(|text| ("* Caveat", text))
}

fn cells(Line { first, is_general, rows }: &Line) -> Vec<String> {
    let mark = if first.caveat.is_some() { "*" } else { "" };
    let name = format!("{}{mark}{}", first.scheme, if *is_general { ", general key" } else { "" });
    let time = |column: &[Option<Operation>; 2]| {
        let row =
            rows.iter().find(|row| Some(row.operation) == column[usize::from(*is_general)])?;
        let is_scaled = matches!(row.operation, Operation::Evaluate | Operation::Verify);
        let pairing = row.pairing_us.filter(|&us| is_scaled && us > 0.0);
        let multiple = pairing.map(|us| format!(" ({:.1})", row.median_us / us));
        Some(seconds(row.median_us / 1e6) + &multiple.unwrap_or_default())
    };
    let sizes =
        [first.key_bytes, Some(first.signature_bytes as u64), first.proof_bytes.map(|b| b as u64)];
    let figures = [first.readings.map(|count| count.to_string())]
        .into_iter()
        .chain(COLUMNS.iter().map(time))
        .chain(sizes.map(|size| size.map(bytes)));
    [name].into_iter().chain(figures.map(|figure| figure.unwrap_or("-".into()))).collect()
}
