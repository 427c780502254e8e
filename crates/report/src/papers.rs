//! A benchmark's figures for tags and for curves, as tables that any format can lay out.

use morpho_experiment::bench::{BenchResult, Operation, Row, Workload};

use crate::format::{bytes, seconds};

pub(crate) struct Table {
    pub(crate) title: &'static str,
    pub(crate) header: &'static [&'static str],
    pub(crate) lines: Vec<Vec<String>>,
    pub(crate) key: &'static str,
}

/// Those that have any lines.
pub(crate) fn tables(result: &BenchResult) -> Vec<Table> {
    [tags(result), oswald(result), curves(result)]
        .into_iter()
        .filter(|it| !it.lines.is_empty())
        .collect()
}

/// Whether any of its times is for one packet.
pub(crate) fn has_packets(result: &BenchResult) -> bool {
    let is_other = |row: &Row| {
        row.readings.is_some() || row.curve.is_some() || row.workload == Workload::Undeniable
    };
    !result.rows.iter().all(is_other)
}

fn time(row: &Row) -> String {
    seconds(row.median_us / 1e6)
}

fn cells<const N: usize>(cells: [Option<String>; N]) -> Vec<String> {
    cells.map(|cell| cell.unwrap_or("-".into())).into()
}

fn size(count: Option<usize>) -> Option<String> {
    count.map(|count| bytes(count as u64))
}

fn tags(result: &BenchResult) -> Table {
    let is_use = |row: &&Row| row.workload == Workload::Undeniable && row.table.is_none();
    let rows = Vec::from_iter(result.rows.iter().filter(is_use));
    let line = |rows: &[&Row]| {
        let find = |operations: &[Operation], is_batch: bool| {
            let wanted =
                |row: &&&Row| operations.contains(&row.operation) && (row.batch > 1) == is_batch;
            rows.iter().find(wanted).copied()
        };
        let check = [Operation::Confirm, Operation::Verify];
        let (one, deny) = (find(&check, false), find(&[Operation::Deny], false));
        let mark = if rows[0].caveat.is_some() { "*" } else { "" };
        cells([
            Some(format!("{}{mark}", rows[0].scheme)),
            size(Some(rows[0].signature_bytes)),
            find(&[Operation::Sign], false).map(time),
            one.map(time),
            find(&check, true).map(time),
            size(one.and_then(|row| row.proof_bytes)),
            deny.map(time),
            size(deny.and_then(|row| row.proof_bytes)),
        ])
    };
    Table {
        title: "One tag on each generation, at the default level and modulus",
        header: &[
            "Scheme",
            ">Tag",
            ">Make",
            ">Check one",
            ">In a batch",
            ">Challenge",
            ">Deny",
            ">Challenge",
        ],
        lines: rows.chunk_by(|a, b| a.scheme == b.scheme).map(line).collect(),
        key: "Median times for each generation. Checking and denying are the sink's and the source's work together.",
    }
}

fn oswald(result: &BenchResult) -> Table {
    let mut rows = Vec::from_iter(result.rows.iter().filter(|row| row.table.is_some()));
    rows.sort_by_key(|row| row.table);
    let line = |row: &&Row| {
        let (table, count) = (row.table.map(|it| it.to_string()), row.iterations);
        let (scheme, case) = (Some(row.scheme.clone()), row.case.clone());
        cells([table, scheme, case, Some(time(row)), count.map(|mean| format!("{mean:.0}"))])
    };
    Table {
        title: "The tables of Oswald (2005): a modulus of 1024 bits, and level 20",
        header: &["Table", "Scheme", "Case", ">Time", ">Iterations"],
        lines: rows.iter().map(line).collect(),
        key: "Median times, and the mean iterations of the main loop. With one symbol, table 7's logarithms are table 5's.",
    }
}

fn curves(result: &BenchResult) -> Table {
    let rows = Vec::from_iter(result.rows.iter().filter(|row| row.curve.is_some()));
    let line = |rows: &[&Row]| {
        let of =
            |operation| rows.iter().find(|row| row.operation == operation).map(|row| time(row));
        cells([
            Some(rows[0].scheme.clone()),
            rows[0].curve.clone(),
            of(Operation::KeyGen),
            of(Operation::Sign),
            of(Operation::Evaluate),
            of(Operation::Verify),
            of(Operation::Hash),
            size(Some(rows[0].signature_bytes)),
            size(rows[0].proof_bytes),
        ])
    };
    Table {
        title: "Aranha and Pagnin's Table 2 on arkworks: 10 signers of 16 messages",
        header: &[
            "Scheme",
            "Curve",
            ">Keys",
            ">Sign",
            ">Evaluate",
            ">Verify",
            ">Hash",
            ">Signature",
            ">Combined",
        ],
        lines: rows
            .chunk_by(|a, b| (&a.scheme, &a.curve) == (&b.scheme, &b.curve))
            .map(line)
            .collect(),
        key: "Median times. Signing is of one message, and hashing of one label; the rest are for each signer.",
    }
}
