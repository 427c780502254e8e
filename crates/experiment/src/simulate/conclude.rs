//! The parts of a result that follow from its scenario, or from its other parts.

use std::collections::BTreeSet;

use morpho_topology::{Capacity, Cuts};

use super::bound::Bound;
use super::{arrivals, confirmation, limit, steady};
use crate::labels;
use crate::prepare::Prepared;
use crate::result::{FORMAT, LinkResult, NodeResult, Outcome, Role, RunResult, SinkResult};

impl RunResult {
    /// What is known before the run, with a blank entry for each node, sink and arc of the network,
    /// in its order. A driver fills in what it measures, and then calls [`Self::conclude`].
    pub fn begin(prepared: &Prepared) -> Self {
        let network = &prepared.network;
        let id = |node: usize| network.nodes[node].id.clone();
        let mut nodes: Vec<NodeResult> = (0..network.nodes.len())
            .zip(labels::of(network))
            .map(|(node, label)| NodeResult {
                node: id(node),
                label,
                region: network.nodes[node].region.clone(),
                ..NodeResult::default()
            })
            .collect();
        for (role, members) in [(Role::Source, &network.sources), (Role::Sink, &network.sinks)] {
            members.iter().for_each(|&node| nodes[node].role = role);
        }
        for attacker in &prepared.attackers {
            nodes[attacker.node].attacks.push(attacker.kind);
        }
        let links = (0..network.arc_count()).map(|arc| LinkResult {
            from: id(network.tail(arc)),
            to: id(network.head(arc)),
            feedback_only: !network.carries_data(arc),
            rate_bps: network.link(arc).rate_bps as f64,
            ..LinkResult::default()
        });
        let all_links = network.is_complete().then(|| LinkResult {
            from: "*".into(),
            to: "*".into(),
            rate_bps: network.link(0).rate_bps as f64,
            ..LinkResult::default()
        });
        let reached = network.reached_by_all_sources();
        let ignored = prepared.ignored_sinks();
        let counts = |sink: &usize| reached[*sink] && !ignored.contains(sink);
        let counted = Vec::from_iter(network.sinks.iter().copied().filter(counts));
        let sinks = network.sinks.iter().map(|&sink| SinkResult {
            node: id(sink),
            reachable: reached[sink],
            ignored: ignored.contains(&sink),
            blocks_on_time: prepared.scenario.transfer.deadline.map(|_| 0),
            ..SinkResult::default()
        });
        Self {
            format: FORMAT,
            version: crate::VERSION.into(),
            scenario: prepared.scenario.clone(),
            inputs: prepared.inputs.records(),
            cpu_profiles: crate::result::profiles::of(&prepared.cpus),
            warnings: prepared.warnings.clone(),
            known_forgery: prepared.scheme.info().known_forgery.map(String::from),
            scheme_note: prepared.scheme.info().note.map(String::from),
            capacity_bps: Cuts::new(network, Capacity::Rate).multicast(&counted) as f64,
            capacity_without_attackers_bps: capacity_without_attackers(prepared, &counted),
            file_bytes: prepared.payloads.iter().map(|payload| payload.len() as u64).sum(),
            sinks: sinks.collect(),
            links: links.chain(all_links).collect(),
            nodes,
            ..Self::default()
        }
    }

    /// Derives the goodputs, the outcome, the percentiles, the payload share, the pollution counts,
    /// the bound and the limit from what a driver measured. If a sink did not finish, the reason is
    /// `stopped_because`, such as "the time limit passed", followed by where the sinks stalled.
    pub fn conclude(&mut self, prepared: &Prepared, stopped_because: &str) {
        self.sum_up(prepared, stopped_because);
        self.judge(prepared);
    }

    pub(super) fn sum_up(&mut self, prepared: &Prepared, stopped_because: &str) {
        for sink in &mut self.sinks {
            let time = sink.time_s.filter(|&time| sink.correct && time > 0.0);
            sink.goodput_bps = time.map_or(0.0, |time| 8.0 * self.file_bytes as f64 / time);
        }
        self.confirmation = confirmation::sum_up(self, prepared);
        let sinks = Vec::from_iter(self.sinks.iter().filter(|sink| !sink.ignored));
        self.goodput_bps =
            sinks.iter().map(|sink| sink.goodput_bps).reduce(f64::min).unwrap_or(0.0);
        let correct = sinks.iter().filter(|sink| sink.correct).count();
        self.correct_share = Some(correct as f64 / sinks.len().max(1) as f64);
        let is_wrong = |sink: &&SinkResult| sink.wrong_bytes > 0 || (sink.decoded && !sink.correct);
        self.outcome = if sinks.iter().any(is_wrong) {
            Outcome::Corrupt
        } else if correct == sinks.len() {
            Outcome::Complete
        } else {
            Outcome::Incomplete
        };
        self.reason = reason(self, &sinks, stopped_because);
        arrivals::sum_up(self);
        self.packet.payload_share =
            self.packet.payload_bytes as f64 / self.packet.ip_bytes.max(1) as f64;
        let counts = || self.nodes.iter().map(|node| node.pollution);
        self.pollution.injected = counts().map(|count| count.injected).sum();
        self.pollution.accepted = counts().map(|count| count.accepted).sum();
        self.pollution.rejected = counts().map(|count| count.rejected).sum();
        self.pollution.honest_rejected = counts().map(|count| count.honest_rejected).sum();
        self.warnings.extend(super::estimates::warnings(prepared.cpus(), &self.nodes));
        let late =
            prepared.changes.iter().filter(|change| change.at_ns as f64 / 1e9 > self.duration_s);
        for entry in late.map(|change| change.entry).collect::<BTreeSet<_>>() {
            let at = prepared.scenario.event[entry].at;
            self.warnings.push(format!(
                "event.{entry} never fired: it is at {at}, and the run ended at {:.3} s",
                self.duration_s
            ));
        }
        // One that starts after the time limit has its warning from the scenario.
        let late = prepared.attackers.iter().filter(|it| {
            it.start_ns as f64 / 1e9 > self.duration_s
                && it.start_ns < prepared.scenario.time_limit.nanos
        });
        for entry in late.map(|attacker| attacker.entry).collect::<BTreeSet<_>>() {
            let start = prepared.scenario.attack[entry].start;
            self.warnings.push(format!(
                "attack.{entry} never began: it starts at {start}, and the run ended at {:.3} s",
                self.duration_s
            ));
        }
    }

    /// Holds the rate against what the network allows, and names the limit.
    pub(super) fn judge(&mut self, prepared: &Prepared) {
        let bound = prepared.aggregate.is_none().then(|| Bound::of(prepared, self)).flatten();
        self.bound_bps = bound.as_ref().map(|bound| bound.goodput_bps);
        self.steady_goodput_bps = steady::worst(self, &prepared.network);
        self.limit = limit::find(self, prepared, bound.as_ref());
    }
}

/// Which nodes have a path from a source when the `silent` ones send nothing.
fn reached_without(prepared: &Prepared, silent: &BTreeSet<usize>) -> Vec<bool> {
    let network = &prepared.network;
    if network.is_complete() {
        return vec![
            network.sources.iter().any(|node| !silent.contains(node));
            network.nodes.len()
        ];
    }
    let mut next = vec![Vec::new(); network.nodes.len()];
    for arc in network.data_arcs().filter(|&arc| !silent.contains(&network.tail(arc))) {
        next[network.tail(arc)].push(network.head(arc));
    }
    let mut reached = vec![false; next.len()];
    let mut open = network.sources.clone();
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            open.extend(&next[node]);
        }
    }
    reached
}

fn capacity_without_attackers(prepared: &Prepared, sinks: &[usize]) -> Option<f64> {
    let network = &prepared.network;
    let attackers: BTreeSet<usize> =
        prepared.attackers.iter().map(|attacker| attacker.node).collect();
    if attackers.is_empty() {
        return None;
    }
    // `multicast` passes over unreachable sinks, but one that only attackers can reach counts as 0.
    let honestly_reached = reached_without(prepared, &attackers);
    if sinks.iter().any(|&sink| !honestly_reached[sink]) {
        return Some(0.0);
    }
    let mut cuts = Cuts::new(network, Capacity::Rate).without(&Vec::from_iter(attackers));
    Some(cuts.multicast(sinks) as f64)
}

fn reason(result: &RunResult, sinks: &[&SinkResult], stopped_because: &str) -> Option<String> {
    const NAMED: usize = 4;
    let unfinished: Vec<&SinkResult> = sinks.iter().copied().filter(|sink| !sink.decoded).collect();
    if unfinished.is_empty() {
        return None;
    }
    let describe = |sink: &&SinkResult| {
        let name = result.name_of(&sink.node);
        match sink.stalled {
            _ if !sink.reachable => format!("sink {name} is unreachable from the sources"),
            Some(stall) if result.confirmation.is_some() && stall.rank == stall.needed => format!(
                "sink {name} decoded generation {}, but found no path that brought a true copy",
                stall.generation
            ),
            Some(stall) => format!(
                "sink {name} stalled at rank {} of {} in generation {}",
                stall.rank, stall.needed, stall.generation
            ),
            None => format!("sink {name} did not finish"),
        }
    };
    let mut reason = unfinished.iter().take(NAMED).map(describe).collect::<Vec<_>>().join("; ");
    if unfinished.len() > NAMED {
        reason += &format!("; {} more did not finish", unfinished.len() - NAMED);
    }
    if unfinished.iter().any(|sink| sink.reachable) && !stopped_because.is_empty() {
        reason = format!("{stopped_because}: {reason}");
    }
    Some(reason)
}
