//! The page of a sweep or a comparison.

use maud::{Markup, html};
use morpho_experiment::{
    Error,
    scenario::Mode,
    sweep::{Cell, CellSummary, Metric, Summary, Unit},
};

use super::parts::{self, Page, Tone, cells, notes, panels, section, sentence, table, tiles};
use crate::{
    aggregate,
    figure::{
        self, Axes,
        arrangement::Arrangement,
        arrivals, bound, costs, resilience,
        sweep::{estimate, warning},
    },
    format::{Scale, counted, percent, quantity, rate},
    spread, words,
};

const LISTED_CELLS: usize = 200;
const LISTED_MISSING: usize = 20;
const MOST_PANELS: usize = 6;
/// Plotted after the chosen metric where blocks spread, if they are ever above zero.
const ALSO_PLOTTED_OF_SPREAD: [&str; 4] =
    ["decode_time_p90_s", "on_time_share", "duplicates_per_node", "received_per_file_byte"];
/// Likewise, for any sweep.
const ALSO_PLOTTED: [&str; 6] = [
    "goodput_bps",
    "cpu_per_packet_s",
    "decode_time_p100_s",
    "generations_ruined",
    "wasted_bytes",
    "wasted_cpu_s",
];

/// The answer, curves or bars with their intervals, and every cell in a table.
///
/// Fails only if `axes` names something that the sweep does not have.
pub fn sweep(summary: &Summary, axes: &Axes) -> Result<String, Error> {
    let manifest = &summary.manifest;
    let arrangement = Arrangement::new(summary, axes)?;
    let mut metrics = vec![figure::sweep::metric(summary, axes)?];
    let of_spread = ALSO_PLOTTED_OF_SPREAD.into_iter().filter(|_| spread::matters_in(manifest));
    let of_aggregates = aggregate::sweep::matters_in(manifest);
    let also: Vec<&str> = match of_aggregates {
        true => aggregate::sweep::FIGURES.map(|(name, ..)| name).into(),
        false => of_spread.chain(ALSO_PLOTTED).collect(),
    };
    for name in also {
        let above_zero =
            |cell: &CellSummary| estimate(cell, name).is_some_and(|found| found.mean > 0.0);
        if name != metrics[0].name && summary.cells.iter().any(above_zero) {
            metrics.push(Metric::find(name)?);
        }
    }
    let panel_count = arrangement.panel_count();
    let figures = |metrics: &[&Metric]| {
        html! {
            div.columns { @for metric in metrics {
                @let drawn = panels(&figure::sweep::figure(&arrangement, metric, MOST_PANELS));
                section.wide[panel_count > 1] {
                    h2 { (figure::sweep::title(summary, metric)) }
                    @if panel_count > MOST_PANELS {
                        p.faint {
                            "The first " (MOST_PANELS) " of " (panel_count) " panels. "
                            code { "morpho report --x KEY --series KEY" } " arranges them otherwise."
                        }
                    }
                    @if panel_count > 1 { div.columns { (drawn) } } @else { (drawn) }
                }
            } }
        }
    };
    let (first, others) = metrics.split_at(metrics.len().min(if panel_count > 1 { 1 } else { 2 }));
    let trends = figure::sweep::trends(&arrangement, metrics[0]);
    let body = html! {
        @if !trends.is_empty() {
            (tiles(trends.iter().map(|trend| (&*trend.name, trend.change.clone(), trend.cause.clone()))))
        }
        (figures(first))
        @if let Some((header, rows)) = aggregate::crossovers(summary) {
            h2 { "Where a proof wins" }
            p.faint { (aggregate::CROSSOVER_KEY) }
            (table(&header, rows.into_iter().map(cells)))
        }
        h2 { @if manifest.comparison { "The ranking" } @else { "Every cell" } }
        (cell_table(summary))
        (notes(words::sweep_notes(summary)))
        (missing(summary))
        div.columns {
            (section(resilience::of_sweep(summary, MOST_PANELS)))
            (section(bound::of_sweep(&arrangement, MOST_PANELS)))
            (section(arrivals::of_sweep(&arrangement, MOST_PANELS)))
            (section(costs::BYTES.of_sweep(&arrangement, MOST_PANELS)))
            (section(costs::CPU.of_sweep(&arrangement, MOST_PANELS)))
        }
        (figures(others))
        @if let Some(cell) = manifest.cells.first() {
            (parts::scenario(&format!("The first cell's scenario ({})", manifest.describe(cell)), &cell.scenario))
        }
    };
    let footer = html! {
        "Morpho " (manifest.version) ". Every figure is in " code { "summary.csv" } " and "
        code { "runs.csv" } ", and " code { "morpho reproduce" } " checks them."
    };
    let mut lines = match manifest.comparison {
        true if of_aggregates => aggregate::sweep::winner(summary),
        true => words::winner(summary),
        false => extremes(summary, metrics[0]),
    };
    if manifest.comparison && !of_aggregates {
        lines.extend(baselines(summary));
    } else if !trends.is_empty() {
        lines.truncate(1);
    }
    lines.push(outcome_counts(summary));
    let kind = if manifest.comparison { "comparison" } else { "sweep" };
    let unsound = summary.cells.iter().any(|cell| cell.failed_runs + cell.missing_runs > 0);
    let tone = if unsound { Tone::Doubtful } else { Tone::Neutral };
    Ok(Page { kind, tone, headline: lines.remove(0), subtitles: lines, body, footer }.render())
}

/// The range of a metric, and the cells at its ends.
fn extremes(summary: &Summary, metric: &Metric) -> Vec<String> {
    let means =
        summary.iter().filter_map(|(cell, found)| Some((cell, estimate(found, metric.name)?.mean)));
    let mut means: Vec<(&Cell, f64)> = means.collect();
    means.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (Some(&highest), Some(&lowest)) = (means.first(), means.last()) else {
        return vec!["No run has a result.".into()];
    };
    let title = figure::sweep::title(summary, metric);
    let show = |value| quantity(value, metric.unit);
    if highest.1 == lowest.1 {
        let everywhere = if means.len() > 1 { " in every cell" } else { "" };
        return vec![format!("{title} is {}{everywhere}.", show(highest.1))];
    }
    let place = |(cell, mean): (&Cell, f64)| {
        let warning = warning(cell).map(|warning| format!(" ({warning})")).unwrap_or_default();
        let tied = means.iter().filter(|other| other.1 == mean).count() as u64 - 1;
        let others =
            if tied > 0 { format!(", and {}", counted(tied, "other cell")) } else { String::new() };
        format!("{}{warning}{others}", summary.manifest.describe(cell))
    };
    let mut lines = vec![
        format!("{title} ranges from {} to {}.", show(lowest.1), show(highest.1)),
        format!("Highest: {}. Lowest: {}.", place(highest), place(lowest)),
    ];
    let sound = means.iter().find(|(cell, _)| warning(cell).is_none());
    if let Some(&sound) = sound.filter(|_| warning(highest.0).is_some()) {
        lines.push(format!(
            "Highest with no known forgery: {}, at {}.",
            show(sound.1),
            place(sound)
        ));
    }
    lines
}

/// What the same transfer reaches without signatures.
fn baselines(summary: &Summary) -> Option<String> {
    let unsigned = summary.iter().filter(|(cell, _)| cell.scenario.security.scheme == "none");
    let goodputs = unsigned.filter_map(|(cell, found)| {
        let goodput = rate(found.estimate("goodput_bps")?.mean);
        let how = if cell.scenario.coding.mode == Mode::Routing { "routing" } else { "coding" };
        Some(format!("{how} reaches {goodput}"))
    });
    let goodputs: Vec<String> = goodputs.collect();
    (!goodputs.is_empty()).then(|| format!("Without signatures, {}.", goodputs.join(" and ")))
}

/// How all the runs ended.
fn outcome_counts(summary: &Summary) -> String {
    let total = |count: fn(&CellSummary) -> u32| summary.cells.iter().map(count).sum::<u32>();
    let kinds = [
        ("complete", total(|cell| cell.complete_runs)),
        ("corrupt", total(|cell| cell.corrupt_runs)),
        ("incomplete", total(|cell| cell.incomplete_runs)),
        ("failed", total(|cell| cell.failed_runs)),
        ("skipped", total(|cell| cell.skipped_runs)),
        ("missing", total(|cell| cell.missing_runs)),
    ];
    let seen = kinds.iter().filter(|(_, count)| *count > 0);
    let seen: Vec<String> = seen.map(|(kind, count)| format!("{count} {kind}")).collect();
    let manifest = &summary.manifest;
    let mut kinds = manifest.cells.iter().map(|cell| cell.scenario.topology.kind);
    let kind = kinds.next().filter(|&first| kinds.all(|kind| kind == first));
    let network = kind.map(|kind| format!("{kind} network, ")).unwrap_or_default();
    sentence(&format!(
        "{network}{}: {}",
        counted(manifest.run_count() as u64, "run"),
        seen.join(", ")
    ))
}

fn cell_table(summary: &Summary) -> Markup {
    let manifest = &summary.manifest;
    let mut listed = if manifest.comparison { summary.ranking() } else { summary.iter().collect() };
    listed.truncate(LISTED_CELLS);
    let scale = |metric: &str, unit| {
        Scale::fitting(
            listed.iter().filter_map(|(_, cell)| Some(cell.estimate(metric)?.mean)),
            unit,
        )
    };
    let scaled = [
        ("Goodput", "goodput_bps", Unit::BitsPerSecond),
        ("Bound", "bound_bps", Unit::BitsPerSecond),
        ("Latency", "decode_time_p100_s", Unit::Seconds),
        ("CPU per packet", "cpu_per_packet_s", Unit::Seconds),
    ]
    .map(|(name, metric, unit)| (name, metric, scale(metric, unit)));
    let shares = [("Share of capacity", "capacity_share"), ("Payload share", "payload_share")];
    let several_cases = manifest.cells.iter().any(|cell| cell.case != manifest.cells[0].case);
    let with_case = several_cases || manifest.keys.is_empty();

    let mut header: Vec<String> = match manifest.comparison {
        true => vec!["Scheme".into(), "Mode".into()],
        false => {
            with_case.then(|| "Case".into()).into_iter().chain(manifest.keys.clone()).collect()
        }
    };
    let columns = spread::Columns::new(summary);
    let spread_header = [header.clone(), columns.header(" ")].concat();
    header.extend(scaled.map(|(name, _, scale)| format!(">{name} ({})", scale.symbol)));
    header.extend(shares.map(|(name, _)| format!(">{name}")));
    header.extend(["Limit".into(), "Complete runs".into()]);
    let name = |cell: &Cell| {
        let mut row = match manifest.comparison {
            true => cells([cell.case.clone(), cell.scenario.coding.mode.to_string()]),
            false => {
                cells(with_case.then(|| cell.case.clone()).into_iter().chain(cell.values.clone()))
            }
        };
        if let Some(warning) = warning(cell).filter(|&warning| cell.case != warning) {
            row[0] = html! { (row[0]) " " mark { (warning) } };
        }
        row
    };
    let row = |&(cell, found): &(&Cell, &CellSummary)| {
        let mut row = name(cell);
        let estimates =
            scaled.map(|(_, metric, scale)| Some(scale.estimate(found.estimate(metric)?)));
        let shares = shares.map(|(_, metric)| Some(percent(found.estimate(metric)?.mean)));
        let limit = found.limit.map(|limit| words::resource(limit).into());
        let figures = estimates.into_iter().chain(shares).chain([limit]);
        row.extend(cells(figures.map(|figure| figure.unwrap_or("-".into()))));
        row.push(html! { span.trouble[found.complete_runs < manifest.seeds] { (words::outcomes(found)) } });
        row
    };
    html! {
        @if aggregate::sweep::matters_in(manifest) {
            @let (header, rows) = aggregate::sweep::table(manifest, &listed);
            (table(&header, rows.into_iter().map(cells)))
        } @else {
            (table(&header, listed.iter().map(row)))
        }
        @if spread::matters_in(manifest) {
            p.faint { "When honest sinks had a block, from its start, and what else they received." }
            (table(&spread_header, listed.iter().map(|&(cell, found)| [name(cell), cells(columns.row(found))].concat())))
        }
        @if listed.len() < manifest.cells.len() {
            p.faint { (manifest.cells.len() - listed.len()) " more cells are in " code { "summary.csv" } "." }
        }
    }
}

fn missing(summary: &Summary) -> Markup {
    let manifest = &summary.manifest;
    let row = |&index: &usize| {
        let run = manifest.run(index);
        cells([run.id(), manifest.describe(run.cell), run.seed.to_string(), index.to_string()])
    };
    html! {
        @if !summary.missing.is_empty() {
            h2 { (counted(summary.missing.len() as u64, "missing run")) }
            p { "No figure here includes them. " code { "morpho sweep" } " on this folder makes them." }
            (table(&["Run", "Cell", ">Seed", ">Index"], summary.missing.iter().take(LISTED_MISSING).map(row)))
            @if summary.missing.len() > LISTED_MISSING {
                p.faint { "And " (summary.missing.len() - LISTED_MISSING) " more." }
            }
        }
    }
}
