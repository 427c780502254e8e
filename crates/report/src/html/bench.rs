//! The page of a benchmark.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};
use morpho_experiment::{
    Error,
    bench::{BenchResult, Operation, Row, Workload},
    sweep::Unit,
};

use super::parts::{Page, Tone, notes, panels, table};
use crate::{
    chart::{Axis, Bar, Bars, Figure, Fill},
    figure::{
        Axes,
        bench::{GENERATION_SIZE, OPERATIONS, SIGNERS, SYMBOLS, against, chosen, label, time},
    },
    format::{Scale, seconds},
    functions, papers,
};

const MICROSECONDS: Scale = Scale { worth: 1.0, symbol: "µs" };

/// Each scheme's times, against packet and generation length, and the fastest in each cell.
///
/// Fails only if `axes` names something that the benchmark does not have.
pub fn bench(result: &BenchResult, axes: &Axes) -> Result<String, Error> {
    let asked = (*axes != Axes::default()).then(|| chosen(result, axes)).transpose()?;
    let of = |workload| {
        result.rows.iter().filter(move |row| row.workload == workload && row.curve.is_none())
    };
    let largest_batch = of(Workload::Packet).map(|row| row.batch).max().unwrap_or_default();
    let usual = |operation| -> Vec<&Row> {
        let single = operation != Operation::VerifyBatch;
        let wanted =
            |row: &&Row| row.operation == operation && (single || row.batch == largest_batch);
        of(Workload::Packet).filter(wanted).collect()
    };
    let (verify, sign) = (usual(Operation::VerifyBatch), usual(Operation::Sign));
    let recodable: BTreeSet<&str> =
        usual(Operation::VerifyCoded).iter().map(|row| row.scheme.as_str()).collect();
    let forgeries =
        result.rows.iter().filter_map(|row| Some((&row.scheme, row.known_forgery.as_ref()?)));
    let forgeries: BTreeMap<_, _> = forgeries.collect();
    let others = [
        ("The default packet", Workload::Packet),
        ("Aranha and Pagnin's workload: 10 signers of 16 messages", Workload::AranhaPagnin),
        ("1024 signatures, some of them invalid", Workload::Invalid),
    ];

    let body = html! {
        (notes(result.debug_build.then(|| ("Warning", "This was a debug build, so its times are too long.".into()))))
        div.columns {
            @if let Some(figure) = &asked { section { h2 { (figure.title) } (panels(figure)) } }
            @for (name, rows) in [(format!("Verify in a batch of {largest_batch}"), &verify), ("Sign".into(), &sign)] {
                @if !rows.is_empty() { section { h2 { (name) } (panels(&ranking(&name, rows, &recodable))) } }
            }
        }
        @for operation in OPERATIONS {
            @let grid = Vec::from_iter(of(Workload::Grid).filter(|row| row.operation == operation.0));
            @let lengths = if operation.0 == Operation::VerifyBatch { 3 } else { 2 };
            @let figures = [SYMBOLS, GENERATION_SIZE, SIGNERS].into_iter().take(lengths);
            @let figures = Vec::from_iter(figures.filter_map(|x| against(result, x, operation)));
            @if !grid.is_empty() || !figures.is_empty() {
                h2 { (operation.1) ", as lengths grow" }
                div.columns { @for figure in &figures { (panels(figure)) } }
                @if !grid.is_empty() { (fastest(&grid)) }
            }
        }
        @for (title, workload) in others {
            @if of(workload).next().is_some() { h2 { (title) } (times(&Vec::from_iter(of(workload)))) }
        }
        @for part in functions::tables(result) {
            h2 { (part.title) }
            p.faint { (functions::KEY) }
            (table(&functions::HEADER, part.lines.iter().map(|line| texts(line))))
        }
        @for part in papers::tables(result) {
            h2 { (part.title) }
            p.faint { (part.key) }
            (table(part.header, part.lines.iter().map(|line| texts(line))))
        }
        (notes(functions::caveats(result)))
        (notes(forgeries.iter().map(|(scheme, how)| ("Forgeable", format!("{scheme}: {how}")))))
    };
    let footer = html! {
        "Morpho " (result.version) ". Every figure is in " code { (BenchResult::TABLE) } "."
    };
    let mut lines = verdict(&verify, &recodable);
    let unit = if papers::has_packets(result) { " per packet," } else { "" };
    lines.push(format!("One thread's CPU time{unit} on {}.", result.hardware));
    let tone = if result.debug_build { Tone::Doubtful } else { Tone::Neutral };
    Ok(Page { kind: "benchmark", tone, headline: lines.remove(0), subtitles: lines, body, footer }
        .render())
}

/// The fastest with no known forgery, and any forgeable scheme that beats it.
fn fastest_two<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> [Option<&'a Row>; 2] {
    let fastest = |forgeable: bool| {
        let kind = rows.clone().filter(|row| row.known_forgery.is_some() == forgeable);
        kind.min_by(|a, b| a.median_us.total_cmp(&b.median_us))
    };
    let sound = fastest(false);
    [sound, fastest(true).filter(|row| sound.is_none_or(|sound| row.median_us < sound.median_us))]
}

fn verdict(verify: &[&Row], recodable: &BTreeSet<&str>) -> Vec<String> {
    let mut lines = Vec::new();
    for (recodes, kind) in [(true, "coded packets"), (false, "plain bytes")] {
        let rows = verify.iter().copied().filter(|row| recodable.contains(&*row.scheme) == recodes);
        let [sound, forgeable] = fastest_two(rows);
        let entry = |row: &Row| format!("{}, at {}", row.scheme, seconds(time(row).middle));
        lines.extend(sound.map(|row| {
            format!("Fastest to verify {kind}, with no known forgery: {}.", entry(row))
        }));
        lines.extend(
            forgeable
                .map(|row| format!("Fastest to verify {kind}, but forgeable: {}.", entry(row))),
        );
    }
    if lines.is_empty() {
        lines.push("The cost of each scheme.".into());
    }
    lines
}

fn ranking(name: &str, rows: &[&Row], recodable: &BTreeSet<&str>) -> Figure {
    let plain = |row: &Row| !recodable.contains(&*row.scheme);
    let mut rows = rows.to_vec();
    rows.sort_by(|a, b| plain(a).cmp(&plain(b)).then(a.median_us.total_cmp(&b.median_us)));
    let bar = |row: &&Row| Bar {
        group: Some(if plain(row) { "Over plain bytes" } else { "Over coded packets" }.into()),
        label: label(row),
        fill: if row.known_forgery.is_some() { Fill::Hatched } else { Fill::Solid },
        value: Ok(time(row)),
    };
    let slowest: Vec<f64> = rows.iter().map(|row| time(row).highest()).collect();
    let axis = &Axis::linear("Time per packet", Unit::Seconds, &slowest);
    let key = &[(Fill::Solid, "no known forgery"), (Fill::Hatched, "forgeable")];
    let bars = Bars { axis, bars: &rows.iter().map(bar).collect::<Vec<_>>(), key, guide: None };
    let notes = vec!["The default packet. Medians, with the range of the rounds.".into()];
    Figure { title: name.into(), panels: vec![bars.draw()], notes }
}

fn texts(cells: &[String]) -> Vec<Markup> {
    cells.iter().map(|cell| html! { (cell) }).collect()
}

fn name(row: &Row) -> Markup {
    html! { (row.scheme) @if row.known_forgery.is_some() { " " mark { "forgeable" } } }
}

fn fastest(grid: &[&Row]) -> Markup {
    let mut shapes = BTreeMap::<(usize, usize), Vec<&Row>>::new();
    for &row in grid {
        shapes.entry((row.symbols, row.generation_size)).or_default().push(row);
    }
    let lengths: BTreeSet<usize> = grid.iter().map(|row| row.symbols).collect();
    let sizes: BTreeSet<usize> = grid.iter().map(|row| row.generation_size).collect();
    let cell = |rows: &Vec<&Row>| {
        let [sound, forgeable] = fastest_two(rows.iter().copied());
        let rivals = |best: &Row| {
            let close = |row: &&&Row| row.known_forgery.is_none() && row.min_us <= best.max_us;
            rows.iter().filter(close).count() > 1
        };
        html! {
            @if let Some(row) = sound {
                b { (row.scheme) } " " (MICROSECONDS.number(row.median_us)) @if rivals(row) { "*" }
            }
            @if let Some(row) = forgeable { small { (name(row)) " " (MICROSECONDS.number(row.median_us)) } }
        }
    };
    let line = |&symbols: &usize| {
        let cells =
            sizes.iter().map(|&size| shapes.get(&(symbols, size)).map_or(html! { "-" }, cell));
        [html! { (symbols) }].into_iter().chain(cells).collect()
    };
    let columns = sizes.iter().map(|size| format!("Generation of {size}"));
    html! {
        h3 { "The fastest scheme in each cell" }
        p.faint {
            "Microseconds per packet. In bold, the fastest with no known forgery; "
            "* means that another such scheme came within the range of its rounds."
        }
        (table(&Vec::from_iter(["Symbols".into()].into_iter().chain(columns)), lengths.iter().map(line)))
    }
}

/// A line for each scheme, and a column for each operation.
fn times(rows: &[&Row]) -> Markup {
    let columns: BTreeSet<_> = rows.iter().map(|row| (row.operation, row.batch)).collect();
    let mut lines = BTreeMap::<(usize, &str), Vec<&Row>>::new();
    for &row in rows {
        lines.entry((row.invalid_percent, &row.scheme)).or_default().push(row);
    }
    let heading = |&(operation, batch): &(Operation, usize)| {
        let known = OPERATIONS.iter().find(|known| known.0 == operation);
        let size = if operation == Operation::VerifyBatch {
            format!(" of {batch}")
        } else {
            String::new()
        };
        format!(">{}{size} (µs)", known.map_or(operation.name(), |known| known.1))
    };
    let header = ["Scheme".into()].into_iter().chain(columns.iter().map(heading));
    let line = |rows: &Vec<&Row>| {
        let first = rows[0];
        let label = html! {
            (name(first)) @if first.workload == Workload::Invalid { ", " (first.invalid_percent) "% invalid" }
        };
        let cell = |&column: &(Operation, usize)| {
            let found = rows.iter().find(|row| (row.operation, row.batch) == column);
            html! { (found.map_or("-".into(), |row| MICROSECONDS.number(row.median_us))) }
        };
        let size = html! { (first.signature_bytes) };
        [label].into_iter().chain(columns.iter().map(cell)).chain([size]).collect()
    };
    table(&Vec::from_iter(header.chain([">Signature (bytes)".into()])), lines.values().map(line))
}
