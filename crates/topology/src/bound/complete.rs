//! The bound where all pairs are joined, so that only the nodes themselves are in the way.

use super::resources::Multicast;

pub(super) fn bound(multicast: &Multicast) -> f64 {
    let Multicast { network, sinks, delivered, cpus, .. } = multicast;
    let all_links = (network.nodes.len() - 1) as f64 * network.link(0).rate_bps as f64;
    let within = |limit: Option<u64>| limit.map_or(all_links, |rate| all_links.min(rate as f64));
    let most_out = |node: usize| {
        (within(network.nodes[node].uplink_bps) * delivered[node]).min(1.0 / cpus[node].send)
    };
    let most_in =
        |&sink: &usize| within(network.nodes[sink].downlink_bps).min(1.0 / cpus[sink].receive);
    let from_all_like = |&source: &usize| {
        let signing = 1.0 / (cpus[source].originate + cpus[source].send);
        most_out(source).min(signing) * network.sources.len() as f64
    };
    let all_out: f64 = (0..network.nodes.len()).map(most_out).sum();
    let limits = sinks.iter().map(most_in).chain(network.sources.iter().map(from_all_like));
    limits.fold(all_out / sinks.len() as f64, f64::min)
}
