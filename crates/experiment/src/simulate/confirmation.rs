//! The part of a result that is about the tags of generations.

use morpho_coding::Shape;
use morpho_engine::ConfirmationTally;
use morpho_node::{AnyScheme, Task};
use morpho_schemes::{Family, Transfer};

use crate::result::{Confirmation, NodeConfirmation};
use crate::{Prepared, RunResult};

pub(super) fn of_node(tally: &ConfirmationTally) -> Box<NodeConfirmation> {
    Box::new(NodeConfirmation {
        confirmed: tally.confirmed,
        total_time_s: tally.total_wait.as_secs_f64(),
        max_time_s: tally.longest_wait.as_secs_f64(),
        denials: tally.denials,
        fetched: tally.fetched,
        failed_paths: tally.failed_paths,
        exchange_bytes: tally.exchange.bytes,
        fetched_bytes: tally.rows.bytes,
    })
}

pub(super) fn sum_up(result: &RunResult, prepared: &Prepared) -> Option<Confirmation> {
    let scheme = match &prepared.scheme {
        AnyScheme::Packets(scheme) if scheme.info().family == Family::Generation => scheme,
        _ => return None,
    };
    let (mut transfer, security) =
        (Transfer::example(Shape::new(1, 1), 1), &result.scenario.security);
    (transfer.level, transfer.modulus_bits) = (security.level, security.modulus_bits);
    let tag_bytes = scheme.material_bytes(&transfer) as u64;
    let (mut sum, mut time_s) = (Confirmation { tag_bytes, ..Confirmation::default() }, 0.0);
    let ignored = prepared.ignored_sinks();
    for (node, own) in result.nodes.iter().enumerate() {
        let Some(own) = &own.confirmation else { continue };
        sum.exchange_bytes += own.exchange_bytes;
        sum.fetched_bytes += own.fetched_bytes;
        if !ignored.contains(&node) {
            sum.confirmed += own.confirmed;
            sum.denials += own.denials;
            sum.fetched += own.fetched;
            sum.failed_paths += own.failed_paths;
            time_s += own.total_time_s;
            let longest = own.max_time_s.max(sum.max_time_s.unwrap_or_default());
            sum.max_time_s = (sum.confirmed > 0).then_some(longest);
        }
    }
    sum.mean_time_s = (sum.confirmed > 0).then(|| time_s / sum.confirmed as f64);
    for &source in &prepared.network.sources {
        let time_s = result.nodes[source].cpu_s_by_task.get(Task::Confirm.name());
        let Some(time_s) = time_s.filter(|_| result.duration_s > 0.0) else { continue };
        let load = time_s / prepared.cpus[source].cores as f64 / result.duration_s;
        sum.source_cpu_s += time_s;
        sum.source_load = sum.source_load.max(load.min(1.0));
    }
    Some(sum)
}
