//! When a run's blocks arrived, and where its bytes and its CPU time went.

use std::collections::BTreeMap;

use crate::result::{Role, RunResult, SinkResult};

/// What the figures of a paper show of one run or, as means, of a sweep's cell.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Breakdown {
    /// As [`arrivals`] gives them, for the honest sinks.
    pub arrivals: Vec<(f64, f64)>,
    /// The bytes put on links, by what they were for. Clean data is divided as a full packet is.
    pub bytes: BTreeMap<String, f64>,
    /// Honest nodes' CPU time, by task.
    pub cpu_s: BTreeMap<String, f64>,
    /// The attackers, of the nodes that are not honest sources.
    pub attacker_share: f64,
}

impl Breakdown {
    /// That of one run.
    pub fn of(result: &RunResult) -> Self {
        let honest = || result.nodes.iter().filter(|node| node.attacks.is_empty());
        let mut cpu_s = BTreeMap::<&String, f64>::new();
        for (task, time) in honest().flat_map(|node| &node.cpu_s_by_task) {
            *cpu_s.entry(task).or_default() += time;
        }
        let sources = honest().filter(|node| node.role == Role::Source).count();
        let attackers = result.nodes.len() - honest().count();
        Self {
            arrivals: arrivals(result, result.counted_sinks()),
            bytes: bytes(result),
            cpu_s: cpu_s.into_iter().map(|(task, time)| (task.clone(), time)).collect(),
            attacker_share: attackers as f64 / (result.nodes.len() - sources).max(1) as f64,
        }
    }
}

/// The distribution of arrival times: pairs of the seconds from a block's start, and the share of
/// all the sinks' blocks that had arrived by then. Nothing arrives at a sink with a wrong byte.
///
/// Of more than 500 arrivals, evenly spaced ones are kept, the first and the last among them.
pub fn arrivals<'a>(
    result: &RunResult,
    sinks: impl Iterator<Item = &'a SinkResult>,
) -> Vec<(f64, f64)> {
    let blocks = result.scenario.transfer.blocks.max(1);
    let (mut times, mut all) = (Vec::new(), 0.0);
    for sink in sinks {
        all += f64::from(blocks);
        if sink.correct && blocks == 1 {
            times.extend(sink.time_s);
        } else if sink.wrong_bytes == 0 && sink.correct == sink.decoded {
            times.extend(sink.block_times_s.iter().flatten());
        }
    }
    times.sort_by(f64::total_cmp);
    let points = times.into_iter().enumerate().map(|(at, time)| (time, (at + 1) as f64 / all));
    thinned(points.collect(), 500)
}

/// At most `most` of the points, which must be two or more.
pub(crate) fn thinned(points: Vec<(f64, f64)>, most: usize) -> Vec<(f64, f64)> {
    if points.len() <= most {
        return points;
    }
    (0..most).map(|at| points[at * (points.len() - 1) / (most - 1)]).collect()
}

fn bytes(result: &RunResult) -> BTreeMap<String, f64> {
    let (mut data, mut material, mut feedback) = (0.0, 0.0, 0.0);
    for link in &result.links {
        data += link.data.bytes as f64;
        material += link.material.bytes as f64;
        feedback += link.feedback.bytes as f64;
    }
    let polluted = data.min(result.pollution.wasted_bytes as f64);
    let mut parts = vec![("feedback", feedback), ("pollution", polluted)];
    if result.aggregate.is_some() {
        parts.push(("readings and proofs", data - polluted + material));
    } else {
        let packet = &result.packet;
        let of_clean = |sizes: &[u64]| {
            let size: f64 = sizes.iter().map(|&size| size as f64).sum();
            (data - polluted) * size / packet.ip_bytes.max(1) as f64
        };
        let signatures = of_clean(&[packet.signature_bytes, packet.accountability_bytes]);
        let headers = [packet.ip_udp_bytes, packet.header_bytes, packet.padding_bytes];
        parts.extend([
            ("payload", of_clean(&[packet.payload_bytes])),
            ("coefficients", of_clean(&[packet.coefficient_bytes])),
            ("signatures", signatures + material),
            ("headers and padding", of_clean(&headers)),
        ]);
    }
    parts.into_iter().filter(|part| part.1 > 0.0).map(|(name, size)| (name.into(), size)).collect()
}
