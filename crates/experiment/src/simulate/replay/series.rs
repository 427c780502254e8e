//! Amounts by frame, as percentages.

use morpho_engine::{Run, Timeline};
use morpho_node::Protocol;

use crate::RunResult;
use crate::replay::Series;

/// All that is known of a run that was recorded.
pub(super) struct Recording<'a> {
    pub protocol: &'a Protocol,
    pub run: &'a Run,
    pub timeline: &'a Timeline,
    pub result: &'a RunResult,
}

impl Recording<'_> {
    pub(super) fn frame_ns(&self) -> f64 {
        self.timeline.frame.as_nanos() as f64
    }

    pub(super) fn full_rank(&self) -> f64 {
        f64::from(self.protocol.generations()) * self.protocol.settings().generation_size as f64
    }

    /// The node at the other end of a port.
    pub(super) fn peer(&self, node: usize, port: usize) -> usize {
        let network = self.protocol.network();
        if network.is_complete() { port } else { network.head(self.protocol.ports(node)[port]) }
    }

    /// Each frame's own amount, of `whole`.
    pub(super) fn each(&self, amounts: &[u64], whole: f64) -> Series {
        let ending = (amounts.len() < self.timeline.frames).then_some(&0);
        trimmed(amounts.iter().chain(ending).map(|&amount| percent(amount as f64, whole)))
    }
}

/// The sum up to each frame's end, of `whole`.
pub(super) fn so_far(amounts: &[u64], whole: f64) -> Series {
    trimmed(running(amounts, amounts.len()).map(|sum| percent(sum, whole)))
}

/// The sum of `parts` up to each frame's end, of that of `wholes`.
pub(super) fn share_so_far(parts: &[u64], wholes: &[u64]) -> Series {
    let frames = if parts.is_empty() { 0 } else { parts.len().max(wholes.len()) };
    let sums = running(parts, frames).zip(running(wholes, frames));
    trimmed(sums.map(|(part, whole)| percent(part, whole)))
}

fn running(amounts: &[u64], frames: usize) -> impl Iterator<Item = f64> {
    (0..frames).scan(0.0, |sum, frame| {
        *sum += amounts.get(frame).map_or(0.0, |&amount| amount as f64);
        Some(*sum)
    })
}

/// One polluted packet must show, and so must one that is missing.
fn percent(part: f64, whole: f64) -> u8 {
    match part {
        0.0 => 0,
        _ if part >= whole => 100,
        _ => ((100.0 * part / whole + 0.5) as u8).clamp(1, 99),
    }
}

fn trimmed(values: impl Iterator<Item = u8>) -> Series {
    let mut series: Series = values.collect();
    while matches!(series[..], [0]) || matches!(series[..], [.., before, last] if before == last) {
        series.pop();
    }
    series
}
