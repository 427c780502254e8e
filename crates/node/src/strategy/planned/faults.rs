//! What the leader holds against arcs and nodes, and when it gives them another chance.
//!
//! Either end of an arc can have that arc left out, and no other. Only two neighbours together can
//! have a node left out.

use std::collections::{BTreeMap, BTreeSet};

use super::report::Facts;
use crate::{Description, SimDuration, SimTime};

/// Cycles before a first retry. Each that fails costs up to one, and doubles the wait.
const CYCLES_TO_RETRY: usize = 12;
/// The most nodes and arcs in a notice.
const MOST_SUSPECTS: usize = 64;
const MOST_LIMITS: usize = 4000;

struct Fault {
    accuser: usize,
    accused: usize,
    /// The rate to count on, and how often that has been lowered.
    limit_bps: u64,
    lowered: u32,
    since: SimTime,
    until: SimTime,
}

#[derive(Default)]
pub(super) struct Faults {
    /// By arc.
    faults: BTreeMap<usize, Fault>,
    /// By node, how often it has been taken back.
    retries: BTreeMap<usize, u32>,
    /// The arcs whose tails say that they deliver, whatever their heads say.
    pub(super) denied: BTreeSet<usize>,
}

impl Faults {
    fn backoff(&self, nodes: [usize; 2], cycle: SimDuration) -> SimDuration {
        let retries = nodes.iter().filter_map(|node| self.retries.get(node)).max();
        cycle * (1 << retries.map_or(0, |&retries| retries.min(24)))
    }

    /// Counts on no more than `limit_bps` over an arc; the third time, on nothing.
    pub(super) fn add(
        &mut self,
        now: SimTime,
        arc: usize,
        [accuser, accused]: [usize; 2],
        limit_bps: u64,
        cycle: SimDuration,
    ) {
        let lowered = self.faults.get(&arc).map_or(0, |fault| fault.lowered + 1);
        let limit_bps = if lowered < 2 { limit_bps } else { 0 };
        let until = now + self.backoff([accuser, accused], cycle) * CYCLES_TO_RETRY;
        self.faults.insert(arc, Fault { accuser, accused, limit_bps, lowered, since: now, until });
        if limit_bps == 0 && !self.is_lone(&self.faults[&arc]) {
            self.excuse(accused, now, cycle);
        }
    }

    /// A node that two neighbours accuse has starved them, which explains what they were accused
    /// of at about that time.
    fn excuse(&mut self, culprit: usize, now: SimTime, cycle: SimDuration) {
        let against = self.faults.values().filter(|fault| fault.accused == culprit);
        let starved: BTreeSet<usize> = against.map(|fault| fault.accuser).collect();
        self.faults.retain(|_, fault| {
            let is_explained = starved.contains(&fault.accused) && now - fault.since < cycle * 4;
            !is_explained || fault.accuser == culprit || fault.lowered > 0
        });
    }

    /// The arc's accuser hears its other end again, so the retry need not wait as long.
    pub(super) fn recovered(&mut self, arc: usize, author: usize, cycle: SimDuration) {
        let Some(fault) = self.faults.get(&arc).filter(|fault| fault.accuser == author) else {
            return;
        };
        let soonest = fault.since + self.backoff([author, fault.accused], cycle);
        self.faults.entry(arc).and_modify(|fault| fault.until = fault.until.min(soonest));
    }

    /// How many of a node's complaints stand that no other neighbour has borne out.
    pub(super) fn lone_complaints(&self, node: usize) -> usize {
        let own = self.faults.values().filter(|fault| fault.accuser == node && self.is_lone(fault));
        own.map(|fault| 1 + fault.lowered as usize).sum()
    }

    fn is_lone(&self, fault: &Fault) -> bool {
        self.faults
            .values()
            .all(|other| other.accused != fault.accused || other.accuser == fault.accuser)
    }

    pub(super) fn next_retry(&self) -> SimTime {
        self.faults.values().map(|fault| fault.until).min().unwrap_or(SimTime::NEVER)
    }

    /// The nodes whose time for a retry has come.
    pub(super) fn due(&self, now: SimTime) -> BTreeSet<usize> {
        self.faults.values().filter(|fault| fault.until <= now).map(|fault| fault.accused).collect()
    }

    /// Takes nodes back.
    pub(super) fn forgive(&mut self, nodes: &BTreeSet<usize>) {
        let forgiven = self.faults.extract_if(.., |_, fault| nodes.contains(&fault.accused));
        let ends: BTreeSet<usize> =
            forgiven.flat_map(|(_, fault)| [fault.accuser, fault.accused]).collect();
        self.denied.retain(|arc| self.faults.contains_key(arc));
        ends.into_iter().for_each(|node| *self.retries.entry(node).or_default() += 1);
    }

    /// Doubles the wait of the retries that are due, as they would gain nothing now.
    pub(super) fn postpone(&mut self, now: SimTime) {
        for fault in self.faults.values_mut().filter(|fault| fault.until <= now) {
            fault.until = now + (now - fault.since).max(SimDuration::from_nanos(1));
        }
    }

    /// Forgives the oldest faults until a sink has a path, as a plan for nobody finds nothing out.
    pub(super) fn keep_a_path(&mut self, description: &Description) {
        loop {
            let limits = self.limits(description, &BTreeSet::new());
            let is_usable = |arc: usize| limits.binary_search(&(arc as u32, 0)).is_err();
            let has_path = description.reachable(is_usable).contains(&true);
            let oldest =
                self.faults.iter().min_by_key(|(_, fault)| (fault.limit_bps > 0, fault.since));
            match oldest.map(|(&arc, _)| arc).filter(|_| !has_path || limits.len() > MOST_LIMITS) {
                Some(arc) => self.faults.remove(&arc),
                None => return,
            };
        }
    }

    /// What to plan from, were some nodes `forgiven`.
    pub(super) fn facts(
        &self,
        description: &Description,
        forgiven: &BTreeSet<usize>,
        generations: u32,
    ) -> Facts {
        let faults = || self.faults.iter().filter(|(_, fault)| !forgiven.contains(&fault.accused));
        let network = &description.network;
        let doubted = |(&arc, fault): (&usize, &Fault)| {
            let head = network.head(arc);
            let is_doubted = fault.accused == head || self.denied.contains(&arc);
            description.sink_position(head).filter(|_| is_doubted).map(|_| head as u32)
        };
        Facts {
            limits: self.limits(description, forgiven),
            suspects: suspects(
                faults().map(|(_, fault)| [fault.accused, fault.accuser]).collect(),
                &network.sources,
            ),
            doubted: faults().filter_map(doubted).collect::<BTreeSet<_>>().into_iter().collect(),
            generations,
        }
    }

    /// The arcs not to count on in full, were some nodes `forgiven`.
    fn limits(&self, description: &Description, forgiven: &BTreeSet<usize>) -> Vec<(u32, u64)> {
        let network = &description.network;
        let mut limits = BTreeMap::new();
        // By node, who has given up on it, and whether any of them could not get data into it.
        let mut witnesses = BTreeMap::<usize, (BTreeSet<usize>, bool)>::new();
        for (&arc, fault) in
            self.faults.iter().filter(|(_, fault)| !forgiven.contains(&fault.accused))
        {
            limits.insert(arc as u32, fault.limit_bps);
            if fault.limit_bps == 0 && !network.sources.contains(&fault.accused) {
                let (accusers, takes_nothing) = witnesses.entry(fault.accused).or_default();
                accusers.insert(fault.accuser);
                *takes_nothing |= network.head(arc) == fault.accused;
            }
        }
        for (node, (_, takes_nothing)) in witnesses.into_iter().filter(|(_, of)| of.0.len() > 1) {
            for &arc in description.ports(node) {
                limits.insert(arc as u32, 0);
                limits.extend(takes_nothing.then_some((arc as u32 ^ 1, 0)));
            }
        }
        limits.into_iter().collect()
    }
}

/// Few nodes that explain all the disputes: whoever is in several, and both parties to the rest.
fn suspects(mut disputes: Vec<[usize; 2]>, sources: &[usize]) -> Vec<u32> {
    let mut suspects = Vec::new();
    while suspects.len() < MOST_SUSPECTS {
        let mut counts = BTreeMap::<usize, usize>::new();
        let parties = disputes.iter().flatten().filter(|node| !sources.contains(node));
        parties.for_each(|&node| *counts.entry(node).or_default() += 1);
        let Some((node, 2..)) = counts.into_iter().max_by_key(|&(_, count)| count) else { break };
        suspects.push(node);
        disputes.retain(|parties| !parties.contains(&node));
    }
    suspects.extend([0, 1].iter().flat_map(|&side| disputes.iter().map(move |both| both[side])));
    suspects.retain(|node| !sources.contains(node));
    suspects.into_iter().take(MOST_SUSPECTS).map(|node| node as u32).collect()
}
