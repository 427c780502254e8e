//! Turns fractional flows into whole packets, over a cycle of generations.
//!
//! An arc sends the largest of its sinks' wants. If three paths share 16 packets and each sink took
//! the odd one over a different path, every arc would send 6 where 5.33 was planned. So in each
//! generation the odd packets are routed afresh: free over arcs that already send one more for
//! another sink, and otherwise dearer the further an arc is ahead of its capacity.

use std::collections::BTreeMap;

use super::mincost::MinCost;
use super::problem::Problem;
use super::route::{Flow, Routing};

/// The most generations of one session in a cycle.
const ROUNDS: usize = 96;
/// The most wants stored, and the most solver work spent, before the cycle is cut short.
const MOST_WANTS: usize = 4_000_000;
const EFFORT: usize = 100_000_000;
/// How steeply an arc's price grows with each packet that it is ahead.
const STEEPNESS: f64 = 2.0;
/// A packet count this close to a whole number is that number.
const SLACK: f64 = 1e-4;

/// One arc's wants over the cycle.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct ArcWants {
    /// Where each generation's wants end. Empty for an arc outside the plan.
    ends: Vec<u32>,
    wants: Vec<(u32, u32)>,
}

impl ArcWants {
    /// (sink, packets) in one generation of the cycle.
    pub(super) fn get(&self, phase: usize) -> &[(u32, u32)] {
        let start = phase.checked_sub(1).and_then(|before| self.ends.get(before));
        let end = self.ends.get(phase);
        end.map_or(&[], |&end| &self.wants[start.map_or(0, |&start| start as usize)..end as usize])
    }

    pub(super) fn quota(&self, phase: usize) -> u32 {
        self.get(phase).iter().map(|&(_, packets)| packets).max().unwrap_or(0)
    }
}

/// The length of the cycle, and every arc's wants.
pub(super) fn schedule(problem: &Problem, routing: &Routing) -> (usize, Vec<ArcWants>) {
    let sessions = problem.sessions.len();
    let mut rounders: Vec<_> = routing.flows.iter().map(|f| Rounder::new(problem, f)).collect();
    let mut used: Vec<usize> = rounders.iter().flat_map(|r| &r.steps).map(|s| s.arc).collect();
    let per_round = used.len();
    used.sort_unstable();
    used.dedup();
    let rounds = (MOST_WANTS / (per_round + sessions * used.len()).max(1)).clamp(1, ROUNDS);
    let mut table = vec![ArcWants::default(); problem.capacity.len()];
    let mut usage = Usage {
        problem,
        packet_bits: routing.rate / problem.generation_size as f64,
        spent: vec![0.0; problem.resource_count()],
        busiest: 0.0,
        horizon: 0.0,
        quotas: vec![0; problem.capacity.len()],
    };
    let (mut period, mut best_pace) = (sessions, f64::INFINITY);
    for round in 1..=rounds {
        let groups = rounders.chunk_by_mut(|a, b| a.flow.session == b.flow.session);
        for (session, group) in groups.enumerate() {
            let done = ((round - 1) * sessions + session) as f64;
            usage.horizon = (done + 1.0).max(usage.busiest);
            for step in group.iter().flat_map(|rounder| &rounder.steps) {
                usage.raise(step.arc, step.least);
            }
            for rounder in group {
                let sink = rounder.flow.sink as u32;
                for (arc, packets) in rounder.next(&usage).filter(|&(_, packets)| packets > 0) {
                    usage.raise(arc, packets);
                    table[arc].wants.push((sink, packets));
                }
            }
            for &arc in &used {
                let wants = &mut table[arc];
                wants.ends.push(wants.wants.len() as u32);
                usage.quotas[arc] = 0;
            }
        }
        let pace = usage.busiest / (round * sessions) as f64;
        if pace < best_pace - SLACK {
            (period, best_pace) = (round * sessions, pace);
        }
        let work: usize = rounders.iter().map(|rounder| rounder.solver.work).sum();
        if pace < 1.0 + SLACK || work > EFFORT {
            break;
        }
    }
    for arc in used {
        let wants = &mut table[arc];
        wants.ends.truncate(period);
        wants.wants.truncate(wants.ends.last().map_or(0, |&end| end as usize));
        wants.wants.shrink_to_fit();
    }
    (period, table)
}

/// The time that each resource has spent sending, in generations at the planned rate.
struct Usage<'a> {
    problem: &'a Problem<'a>,
    packet_bits: f64,
    spent: Vec<f64>,
    busiest: f64,
    /// The time by which the current generation should be through.
    horizon: f64,
    /// Per arc, the largest want so far in the current generation.
    quotas: Vec<u32>,
}

impl Usage<'_> {
    fn raise(&mut self, arc: usize, packets: u32) {
        let added = packets.saturating_sub(self.quotas[arc]);
        self.quotas[arc] += added;
        for (resource, seconds) in self.problem.draws(arc) {
            self.spent[resource] += f64::from(added) * self.packet_bits * seconds;
            self.busiest = self.busiest.max(self.spent[resource]);
        }
    }

    /// The price of the `nth` packet beyond an arc's quota.
    fn price(&self, arc: usize, nth: u32) -> i64 {
        let price = |(resource, seconds): (usize, f64)| {
            let packet = self.packet_bits * seconds;
            let overrun = self.spent[resource] + f64::from(nth) * packet - self.horizon;
            libm::exp((STEEPNESS * overrun / packet.min(1.0) + 10.0).min(28.0)) as i64
        };
        2 + self.problem.draws(arc).map(price).sum::<i64>()
    }
}

/// One arc of a flow.
struct Step {
    arc: usize,
    /// Packets that cross it in every generation, and in some.
    least: u32,
    most: u32,
    /// For odd packets: within the arc's quota, beyond it, and the last one that fits.
    pipes: [usize; 3],
}

/// Routes one flow's odd packets: those left when each path has its whole number.
struct Rounder<'a> {
    flow: &'a Flow,
    steps: Vec<Step>,
    solver: MinCost,
    ends: (usize, usize),
    /// Per source, its pipe and its odd packets.
    supplies: Vec<(usize, u32)>,
}

impl<'a> Rounder<'a> {
    fn new(problem: &Problem, flow: &'a Flow) -> Self {
        let network = problem.network;
        let size = problem.generation_size as f64;
        let mut solver = MinCost::default();
        let mut vertices = BTreeMap::new();
        let mut vertex = |solver: &mut MinCost, node: usize| {
            *vertices.entry(node).or_insert_with(|| solver.add_vertex())
        };
        let sink = network.sinks[flow.sink];
        let ends = (solver.add_vertex(), vertex(&mut solver, sink));
        let mut steps = Vec::new();
        let mut onward = BTreeMap::<usize, Vec<usize>>::new();
        for &(arc, share) in &flow.arcs {
            let tail = vertex(&mut solver, network.tail(arc));
            let head = vertex(&mut solver, network.head(arc));
            onward.entry(network.tail(arc)).or_default().push(steps.len());
            let most = libm::ceil(share * size * (1.0 - 1e-7)) as u32;
            steps.push(Step {
                arc,
                least: 0,
                most,
                pipes: [(); 3].map(|()| solver.add(tail, head)),
            });
        }
        // Peel off paths of whole packets, always along the arc with the most left.
        let mut left: Vec<u32> =
            flow.arcs.iter().map(|arc| (arc.1 * size + SLACK) as u32).collect();
        let mut supplies = Vec::new();
        for &(source, rows) in &problem.sessions[flow.session] {
            let mut odd = rows as u32;
            loop {
                let widest = |node| onward.get(&node)?.iter().copied().max_by_key(|&at| left[at]);
                let next = |&at: &usize| widest(network.head(steps[at].arc));
                let path: Vec<usize> = std::iter::successors(widest(source), next).collect();
                let arrives = path.last().is_some_and(|&at| network.head(steps[at].arc) == sink);
                let packets = path.iter().map(|&at| left[at]).fold(odd, u32::min);
                if packets == 0 || !arrives {
                    break;
                }
                odd -= packets;
                for at in path {
                    left[at] -= packets;
                    steps[at].least += packets;
                }
            }
            let start = vertex(&mut solver, source);
            supplies.push((solver.add(ends.0, start), odd));
        }
        Self { flow, steps, solver, ends, supplies }
    }

    /// Every arc's packets in the next generation.
    fn next(&mut self, usage: &Usage) -> impl Iterator<Item = (usize, u32)> + use<'_, 'a> {
        let odd: u32 = self.supplies.iter().map(|supply| supply.1).sum();
        // A fractional flow fits under `most`, so a whole one does; the second pass is for the case
        // in which rounding error has put it a hair above.
        for extra in [0, odd].into_iter().filter(|_| odd > 0) {
            for &(pipe, packets) in &self.supplies {
                self.solver.set(pipe, packets.into(), 0);
            }
            for step in &self.steps {
                let room = (step.most + extra).saturating_sub(step.least);
                let free = room.min(usage.quotas[step.arc] - step.least);
                let paid = room - free;
                let price = |nth: u32| if nth > 0 { usage.price(step.arc, nth) } else { 0 };
                self.solver.set(step.pipes[0], free.into(), 1);
                self.solver.set(step.pipes[1], paid.saturating_sub(1).into(), price(paid / 2));
                self.solver.set(step.pipes[2], paid.min(1).into(), price(paid));
            }
            if self.solver.send(self.ends.0, self.ends.1, odd.into()) {
                break;
            }
        }
        let odd = |step: &Step| step.pipes.iter().map(|&pipe| self.solver.flow(pipe)).sum::<f64>();
        self.steps.iter().map(move |step| (step.arc, step.least + odd(step) as u32))
    }
}
