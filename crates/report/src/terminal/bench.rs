//! The tables of a benchmark.

use std::collections::{BTreeMap, BTreeSet};

use morpho_experiment::bench::{BenchResult, Operation, Row, Workload};

use super::layout::{blocks, labelled, printable, table};
use crate::{format::Scale, functions, papers, words};

const MICROSECONDS: Scale = Scale { worth: 1.0, symbol: "µs" };

/// Each scheme's times in each workload, and the fastest verifier in each cell of the grid.
pub fn bench(result: &BenchResult) -> String {
    let of = |workload| {
        result.rows.iter().filter(move |row| row.workload == workload && row.curve.is_none())
    };
    let in_batch = |row: &&Row| row.operation == Operation::VerifyBatch;
    let by_operation = |row: &Row| ((row.operation as usize, row.batch), heading(row));
    let grid: Vec<&Row> = of(Workload::Grid).collect();
    let shapes: BTreeSet<_> = grid.iter().map(|row| (row.symbols, row.generation_size)).collect();
    let schemes: BTreeSet<_> = grid.iter().map(|row| &row.scheme).collect();

    let hardware = &result.hardware;
    let mut parts = vec![
        printable(&match !papers::has_packets(result) {
            true => format!("One thread's CPU time on {hardware}.\n"),
            false => format!(
                "Microseconds per packet on {hardware}: the median, ± half the range of the rounds.\n"
            ),
        }),
        times("The default packet", of(Workload::Packet), words::bench_name, by_operation),
    ];
    if shapes.len() * schemes.len() <= 64 {
        let shape = |row: &Row| {
            format!("{}, {} x {}", words::bench_name(row), row.symbols, row.generation_size)
        };
        let by_kind = |row: &Row| {
            (
                (row.operation as usize, 0),
                if in_batch(&row) { "Verify in\na batch".into() } else { heading(row) },
            )
        };
        parts.push(times("Symbols x generation size", grid.iter().copied(), shape, by_kind));
    } else {
        parts.push(fastest(grid.iter().copied().filter(in_batch)));
    }
    parts.extend([
        times(
            "Batch verification as more sources are mixed",
            of(Workload::Signers).filter(in_batch),
            words::bench_name,
            |row| ((row.signers, 0), format!("Signers:\n{}", row.signers)),
        ),
        times(
            "Aranha and Pagnin's workload: 10 signers of 16 messages",
            of(Workload::AranhaPagnin),
            words::bench_name,
            by_operation,
        ),
        times(
            "1024 signatures, some of them invalid",
            of(Workload::Invalid),
            |row| format!("{}, {}% invalid", words::bench_name(row), row.invalid_percent),
            by_operation,
        ),
    ]);
    parts.extend(functions::tables(result).into_iter().map(|functions::Table { title, lines }| {
        format!("{title}\n{}{}\n", table(&functions::HEADER, lines), functions::KEY)
    }));
    parts.extend(papers::tables(result).into_iter().map(
        |papers::Table { title, header, lines, key }| {
            format!("{title}\n{}{key}\n", table(header, lines))
        },
    ));
    let forgeries = result
        .rows
        .iter()
        .filter_map(|row| Some(format!("{}: {}", row.scheme, row.known_forgery.as_ref()?)));
    let mut notes: Vec<_> =
        forgeries.collect::<BTreeSet<_>>().into_iter().map(|text| ("Forgeable", text)).collect();
    notes.extend(functions::caveats(result));
    if result.debug_build {
        notes.push(("Warning", "this was a debug build, so its times are too long".into()));
    }
    parts.push(labelled(notes));
    blocks(parts)
}

fn heading(row: &Row) -> String {
    match row.operation {
        Operation::Sign => "Sign".into(),
        Operation::VerifySource => "Verify,\nsource".into(),
        Operation::VerifyCoded => "Verify,\ncoded".into(),
        Operation::VerifyBatch => format!("Verify,\nbatch {}", row.batch),
        Operation::Combine => "Combine".into(),
        other => other.name().into(),
    }
}

/// A table of times. `column` gives each row's column, as its place in the order and its heading.
fn times<'a>(
    title: &str,
    rows: impl Iterator<Item = &'a Row>,
    line: impl Fn(&Row) -> String,
    column: impl Fn(&Row) -> ((usize, usize), String),
) -> String {
    let mut columns = BTreeMap::new();
    let mut lines: Vec<(String, BTreeMap<_, String>)> = Vec::new();
    for row in rows {
        let (label, (place, heading)) = (line(row), column(row));
        columns.insert(place, format!(">{heading}"));
        let index = lines.iter().position(|(known, _)| *known == label).unwrap_or_else(|| {
            lines.push((label, BTreeMap::new()));
            lines.len() - 1
        });
        let mut time = MICROSECONDS.number(row.median_us);
        if row.samples > 1 && row.median_us > 0.0 {
            time += &format!(" ±{:>2.0}%", 50.0 * (row.max_us - row.min_us) / row.median_us);
        }
        lines[index].1.insert(place, time);
    }
    if lines.is_empty() {
        return String::new();
    }
    let header: Vec<&str> =
        std::iter::once("Scheme").chain(columns.values().map(String::as_str)).collect();
    let cells = |(label, mut times): (String, BTreeMap<_, String>)| {
        let times = columns.keys().map(|place| times.remove(place).unwrap_or_else(|| "-".into()));
        std::iter::once(label).chain(times).collect()
    };
    format!("{title}\n{}", table(&header, lines.into_iter().map(cells)))
}

/// The fastest scheme in each cell, among those with no known forgery if there are any.
fn fastest<'a>(rows: impl Iterator<Item = &'a Row>) -> String {
    let mut best = BTreeMap::<(usize, usize), &Row>::new();
    let order = |row: &Row| (row.known_forgery.is_some(), row.median_us);
    for row in rows {
        let known = best.entry((row.symbols, row.generation_size)).or_insert(row);
        if order(row) < order(known) {
            *known = row;
        }
    }
    let sizes: BTreeSet<usize> = best.keys().map(|&(_, size)| size).collect();
    let lengths: BTreeSet<usize> = best.keys().map(|&(symbols, _)| symbols).collect();
    let header: Vec<String> = std::iter::once(">Symbols".into())
        .chain(sizes.iter().map(|size| format!(">Generation\nof {size}")))
        .collect();
    let line = |&symbols: &usize| {
        let winner = |size: &usize| {
            best.get(&(symbols, *size)).map_or("-".into(), |row| {
                format!("{}\n{}", words::bench_name(row), MICROSECONDS.number(row.median_us))
            })
        };
        std::iter::once(symbols.to_string()).chain(sizes.iter().map(winner)).collect()
    };
    format!(
        "The fastest to verify a generation as one batch; a forgeable scheme only where there is no other\n{}",
        table(&header, lengths.iter().map(line))
    )
}
