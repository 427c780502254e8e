//! Which sinks a run is judged by, and what their being sinks overrides.

use std::collections::BTreeSet;

use morpho_topology::Network;

use super::faults::Attacker;
use crate::Error;
use crate::scenario::{Checked, Scenario, Verify};

/// A result holds a time for each block at each sink.
const MOST_BLOCK_TIMES: usize = 1_000_000;

pub(super) fn check_blocks(checked: &Checked, sinks: usize) -> Result<(), Error> {
    let blocks = checked.scenario.transfer.blocks as usize;
    if blocks * sinks > MOST_BLOCK_TIMES {
        let cause = format!(
            "{blocks} blocks for {sinks} sinks are past the limit of {MOST_BLOCK_TIMES} in all"
        );
        let help = format!("send at most {}", MOST_BLOCK_TIMES / sinks);
        return Err(checked.bad("transfer.blocks", cause, help));
    }
    Ok(())
}

/// The sinks that attack. If all do, there is nobody else to measure, and none is left out.
pub(super) fn ignored(network: &Network, attackers: &[Attacker]) -> BTreeSet<usize> {
    let attacking = attacking(network, attackers);
    if attacking.len() == network.sinks.len() { BTreeSet::new() } else { attacking }
}

fn attacking(network: &Network, attackers: &[Attacker]) -> BTreeSet<usize> {
    let attackers = BTreeSet::from_iter(attackers.iter().map(|attacker| attacker.node));
    network.sinks.iter().copied().filter(|sink| attackers.contains(sink)).collect()
}

pub(super) fn warnings(
    scenario: &Scenario,
    network: &Network,
    attackers: &[Attacker],
) -> Vec<String> {
    let all_attack = attacking(network, attackers).len() == network.sinks.len();
    let nobody =
        all_attack.then(|| "no sink is honest, so the figures cover those that attack".into());
    let placed = BTreeSet::from_iter(attackers.iter().map(|attacker| attacker.entry));
    let too_small = (0..scenario.attack.len())
        .filter(|entry| scenario.attack[*entry].share > Some(0.0) && !placed.contains(entry))
        .map(|entry| format!("attack.{entry}.share has no effect, as it is less than one node"));
    nobody.into_iter().chain(too_small).chain(sampling(scenario, network)).collect()
}

/// Sinks verify everything, so sampling misses those of them that forward.
fn sampling(scenario: &Scenario, network: &Network) -> Option<String> {
    let security = &scenario.security;
    if security.verify_probability >= 1.0
        || security.verify == Verify::Sinks
        || security.scheme == "none"
        || scenario.aggregate.is_some()
    {
        return None;
    }
    // A node forwards if it can send to another than the one that it heard from.
    let mut heard_from = vec![BTreeSet::new(); network.nodes.len()];
    for arc in network.data_arcs().filter(|&arc| network.sources != [network.head(arc)]) {
        heard_from[network.head(arc)].insert(network.tail(arc));
    }
    let passes_on = |&arc: &usize| {
        let to = network.head(arc);
        network.sources != [to] && heard_from[network.tail(arc)].iter().any(|&from| from != to)
    };
    let mut forwarders =
        BTreeSet::from_iter(network.data_arcs().filter(passes_on).map(|arc| network.tail(arc)));
    if network.is_complete() {
        forwarders.extend((0..network.nodes.len()).filter(|&node| network.sources != [node]));
    }
    let sinks = network.sinks.iter().filter(|sink| forwarders.contains(sink)).count();
    let (all, others) = (forwarders.len(), forwarders.len() - sinks);
    (sinks > 0 || all == 0).then(|| {
        format!(
            "security.verify_probability has no effect on sinks, which always verify: it applies to {others} of the {all} nodes that forward"
        )
    })
}
