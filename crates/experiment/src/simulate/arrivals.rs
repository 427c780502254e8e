//! The figures over honest sinks that say when blocks came, and how much came with them.

use crate::result::{Percentiles, RunResult, SinkResult};

pub(super) fn sum_up(result: &mut RunResult) {
    let sinks = Vec::from_iter(result.counted_sinks());
    let blocks = result.scenario.transfer.blocks as usize;
    let mean_over = |whole: f64, count: fn(&SinkResult) -> Option<u64>| {
        let counts = Vec::from_iter(sinks.iter().filter_map(|sink| count(sink)));
        let sum: f64 = counts.iter().map(|&count| count as f64).sum();
        Some(sum / (counts.len() as f64 * whole)).filter(|mean| mean.is_finite())
    };
    (
        result.decode_time_s,
        result.on_time_share,
        result.duplicates_per_node,
        result.received_per_file_byte,
    ) = (
        percentiles(&sinks, blocks),
        mean_over(blocks as f64, |sink| sink.blocks_on_time),
        mean_over(blocks as f64, |sink| sink.duplicates),
        mean_over(result.file_bytes as f64, |sink| sink.received_bytes),
    );
}

/// Nearest-rank percentiles over each sink's blocks, in which one never decoded takes for ever.
fn percentiles(sinks: &[&SinkResult], blocks: usize) -> Percentiles {
    let mut times: Vec<f64> = match blocks {
        1 => sinks.iter().filter(|sink| sink.decoded).filter_map(|sink| sink.time_s).collect(),
        _ => sinks.iter().flat_map(|sink| sink.block_times_s.iter().flatten().copied()).collect(),
    };
    times.sort_by(f64::total_cmp);
    let all = sinks.len() * blocks;
    let at = |percent: usize| times.get((all * percent).div_ceil(100).checked_sub(1)?).copied();
    Percentiles { p50: at(50), p90: at(90), p95: at(95), p99: at(99), p100: at(100) }
}
