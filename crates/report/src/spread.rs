//! The figures by which the spread of blocks is judged: arrival times, duplicates and bytes received.

use morpho_experiment::{
    RunResult, Scenario,
    scenario::{Strategy, TopologyKind},
    sweep::{CellSummary, Manifest, Summary, Unit},
};

use crate::format::{Scale, percent, seconds};

const TIMES: [(&str, &str); 3] =
    [("p50", "decode_time_p50_s"), ("p90", "decode_time_p90_s"), ("p99", "decode_time_p99_s")];

/// Whether these figures tell a scenario's story. That of a planned transfer is its goodput.
pub(crate) fn matters(scenario: &Scenario) -> bool {
    let spreads = scenario.topology.kind == TopologyKind::Overlay
        || scenario.coding.strategy != Strategy::Planned
        || scenario.transfer.blocks > 1
        || scenario.transfer.deadline.is_some();
    spreads && scenario.aggregate.is_none()
}

pub(crate) fn matters_in(manifest: &Manifest) -> bool {
    manifest.cells.iter().any(|cell| matters(&cell.scenario))
}

/// When the sinks had a block.
pub(crate) fn arrivals(result: &RunResult) -> String {
    let times = result.decode_time_s;
    let [half, p90, p99, all] = [times.p50, times.p90, times.p99, times.p100]
        .map(|time| time.map_or("never".into(), |time| format!("by {}", seconds(time))));
    match result.scenario.transfer.blocks {
        1 => format!("half the sinks {half}, 90% {p90}, 99% {p99}, all {all}"),
        _ => format!("from a block's start: half {half}, 90% {p90}, 99% {p99}, all {all}"),
    }
}

/// The figures of a run that it has, each as a name, a value and what the value is of.
pub(crate) fn of_run(result: &RunResult) -> Vec<(&'static str, String, String)> {
    let deadline = result.on_time_share.zip(result.scenario.transfer.deadline);
    let on_time = deadline.map(|(share, deadline)| {
        ("On time", percent(share), format!("of blocks reached their sink within {deadline}"))
    });
    let duplicates = result.duplicates_per_node.map(|count| {
        ("Duplicates", format!("{count:.2}"), "data messages per sink and block".into())
    });
    let received = result.received_per_file_byte.map(|ratio| {
        ("Received", format!("{ratio:.2}"), "bytes at a sink for each byte of the file".into())
    });
    [on_time, duplicates, received].into_iter().flatten().collect()
}

/// The columns of a sweep's table of these figures.
pub(crate) struct Columns {
    time: Scale,
    has_deadline: bool,
}

impl Columns {
    pub(crate) fn new(summary: &Summary) -> Self {
        let means =
            |metric| summary.cells.iter().filter_map(move |cell| Some(cell.estimate(metric)?.mean));
        Self {
            time: Scale::fitting(
                TIMES.iter().flat_map(|&(_, metric)| means(metric)),
                Unit::Seconds,
            ),
            has_deadline: means("on_time_share").next().is_some(),
        }
    }

    /// Each column's heading, with `gap` between its two parts.
    pub(crate) fn header(&self, gap: &str) -> Vec<String> {
        let times = TIMES.map(|(name, _)| format!(">{name}{gap}({})", self.time.symbol));
        let counts = [format!(">Duplicates{gap}per node"), format!(">Received per{gap}file byte")];
        times
            .into_iter()
            .chain(counts)
            .chain(self.has_deadline.then(|| ">On time".into()))
            .collect()
    }

    pub(crate) fn row(&self, cell: &CellSummary) -> Vec<String> {
        let times = TIMES.map(|(_, metric)| Some(self.time.estimate(cell.estimate(metric)?)));
        let counts = ["duplicates_per_node", "received_per_file_byte"]
            .map(|metric| Some(format!("{:.2}", cell.estimate(metric)?.mean)));
        let on_time =
            self.has_deadline.then(|| Some(percent(cell.estimate("on_time_share")?.mean)));
        let figures = times.into_iter().chain(counts).chain(on_time);
        figures.map(|figure| figure.unwrap_or("-".into())).collect()
    }
}
