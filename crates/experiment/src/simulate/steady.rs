//! The rate in the middle of a transfer, if it is long enough to have one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use morpho_node::SimDuration;
use morpho_topology::{Link, Network};

use crate::result::RunResult;

/// With fewer packets, one batch or one loss decides the rate.
const FEWEST_PACKETS: u64 = 40;
/// A shorter span shows how the paths differ in length, and not what they carry.
const FEWEST_ROUND_TRIPS: f64 = 2.0;

/// Leaves a steady goodput only to the sinks whose span is long enough, and gives the worst.
pub(super) fn worst(result: &mut RunResult, network: &Network) -> Option<f64> {
    let longest = longest_round_trip(network, result.packet.ip_bytes as usize);
    let least_span_s = FEWEST_ROUND_TRIPS * longest.unwrap_or_default().as_secs_f64();
    let is_long = result.file_bytes >= FEWEST_PACKETS * result.packet.payload_bytes;
    let span_bits = 0.8 * 8.0 * result.file_bytes as f64;
    for sink in &mut result.sinks {
        let lasted = sink.decoded || result.duration_s >= least_span_s;
        sink.steady_goodput_bps
            .take_if(|rate| !is_long || !lasted || *rate * least_span_s > span_bits);
    }
    if result.counted_sinks().any(|sink| sink.wrong_bytes > 0) {
        return None;
    }
    result.counted_sinks().filter_map(|sink| sink.steady_goodput_bps).reduce(f64::min)
}

/// The least time in which a packet can come from a source to the farthest sink, and an answer go
/// back. In a complete network, that of the longest link.
fn longest_round_trip(network: &Network, packet_bytes: usize) -> Option<SimDuration> {
    let hop = |link: &Link| {
        SimDuration::from_nanos(link.delay_ns) * 2
            + SimDuration::on_wire(packet_bytes, link.rate_bps)
    };
    if network.is_complete() {
        return network.links().map(hop).max();
    }
    let mut leaving = vec![Vec::new(); network.nodes.len()];
    network.data_arcs().for_each(|arc| leaving[network.tail(arc)].push(arc));
    let mut times = vec![None; leaving.len()];
    let starts = network.sources.iter().map(|&source| Reverse((SimDuration::ZERO, source)));
    let mut open = BinaryHeap::from_iter(starts);
    while let Some(Reverse((time, node))) = open.pop() {
        if times[node].is_some() {
            continue;
        }
        times[node] = Some(time);
        for &arc in &leaving[node] {
            open.push(Reverse((time + hop(network.link(arc)), network.head(arc))));
        }
    }
    network.sinks.iter().filter_map(|&sink| times[sink]).max()
}
