//! A plan in force, and the time scales that follow from it.

use std::sync::{Arc, Mutex, PoisonError};

use super::report::{Facts, Notice};
use crate::pick::Class;
use crate::strategy::plan::{Plan, Prices, Task, full_rates};
use crate::strategy::pull::Pace;
use crate::{Description, SimDuration, SimTime};

/// A link is late below this share of its planned rate, and a CPU, which is known less well, below
/// this. Both are above a half, which is thus the least that a node can hold the others to.
pub(super) const LINK_SHARE: f64 = 0.7;
const CPU_SHARE: f64 = 0.6;
/// Sources run this much ahead of the links and of the CPUs, so that chance leaves neither idle.
const LINK_LEAD: f64 = 1.05;
const CPU_LEAD: f64 = 2.0;
/// The most packets in a window, which bounds a node's memory on links with a long round trip.
const MOST_PACKETS: usize = 1 << 16;
/// How many times as long repairs may take for the sake of avoiding suspects.
const CAUTION: f64 = 3.0;
/// How many times slower a sink's faults may make the others: if it may have caused them, and else.
const DOUBTED_DRAG: f64 = 1.25;
const MOST_DRAG: f64 = 4.0;
/// The plans that are kept for nodes that have not heard of them yet.
const KEPT_PLANS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Timing {
    /// The time for a generation: as planned, between a source's, and at the slowest.
    pub(super) generation: SimDuration,
    pub(super) pace: SimDuration,
    pub(super) slowest: SimDuration,
    /// The longest that any packet may take.
    pub(super) due: SimDuration,
    pub(super) tick: SimDuration,
    /// The time for complaints with one cause to reach the leader.
    pub(super) hearing: SimDuration,
    /// From a failure to the next epoch.
    pub(super) cycle: SimDuration,
    /// Generations of credit: enough to keep the sound links busy for a cycle.
    pub(super) window: u32,
    /// Generations by which credit grows, while a sender waits for it.
    pub(super) step: u32,
    /// The same as `due` and `generation`, for pulled rows.
    trees: (SimDuration, SimDuration),
}

impl Timing {
    pub(super) fn new(
        description: &Description,
        [plan, repairs]: [&Plan; 2],
        prices: &Prices,
    ) -> Self {
        let (forecast, size) = (&plan.forecast, description.generation_size());
        let generation = forecast.generation_time().max(1e-9);
        let (due, latency) = (forecast.due.max(generation), forecast.latency);
        let tick = (due / 8.0).max(generation / 4.0);
        let cycle = due + 2.0 * (generation + tick + latency);
        let window =
            ((2.0 * cycle / generation) as usize).saturating_add(2 * prices.gathered() / size + 2);
        let window = window.min((MOST_PACKETS / size).max(4)) as u32;
        let slowest = (forecast.link_time / LINK_SHARE).max(forecast.cpu_time / CPU_SHARE);
        let time = SimDuration::from_secs;
        Self {
            generation: time(generation),
            pace: time((forecast.link_time / LINK_LEAD).max(forecast.cpu_time / CPU_LEAD)),
            slowest: time(slowest.max(2.0 * due / f64::from(window))),
            due: time(due),
            tick: time(tick),
            hearing: time(latency + tick),
            cycle: time(cycle),
            window,
            step: (window / 32).max(1),
            trees: (time(repairs.tree_times().0), time(repairs.tree_times().1.max(generation))),
        }
    }

    /// What to expect of pulled rows, which get less of a link while generations are pushed.
    pub(super) fn pulling(&self, rows: usize, is_pushing: bool) -> Pace {
        let share = if is_pushing { Class::Routed.pushes() + 1 } else { 1 };
        let generation = self.trees.1 * 2 * share;
        Pace {
            window: self.window,
            patience: self.trees.0 + self.hearing + generation,
            per_row: generation * 2 / rows,
        }
    }
}

pub(super) struct Epoch {
    pub(super) number: u32,
    /// The first generation that is pushed under it.
    pub(super) first: u32,
    pub(super) plan: Arc<Plan>,
    /// Has the trees along which earlier generations are pulled.
    pub(super) repairs: Arc<Plan>,
    pub(super) timing: Timing,
    pub(super) started_at: SimTime,
}

/// Every node would work out the same plan from a notice, so one process does it once.
pub(super) struct Planner {
    pub(super) first: Arc<Plan>,
    pub(super) prices: Arc<Prices>,
    made: Mutex<Vec<(Facts, [Arc<Plan>; 2])>>,
}

impl Planner {
    pub(super) fn new(first: Arc<Plan>, prices: Arc<Prices>) -> Self {
        Self { first, prices, made: Mutex::default() }
    }

    /// The plan, and the one for repairs.
    pub(super) fn plan(&self, description: &Description, facts: &Facts) -> [Arc<Plan>; 2] {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plans)) = made.iter().find(|(known, _)| known == facts) {
            return plans.clone();
        }
        let mut rates = full_rates(description);
        for &(arc, limit) in &facts.limits {
            rates.get_mut(arc as usize).into_iter().for_each(|rate| *rate = limit.min(*rate));
        }
        let (prices, generations) = (&*self.prices, facts.generations);
        let task =
            Task { description, prices, rates, generations, is_sized: true, only_trees: false };
        let plan = (!facts.limits.is_empty()).then(|| Plan::new(&task).ok()).flatten();
        let plan = plan.map_or_else(|| self.first.clone(), Arc::new);
        let pushes = self.without_laggards(task.clone(), &plan, &facts.doubted);
        let repairs = Self::cautious(task, &plan, &facts.suspects);
        made.truncate(KEPT_PLANS);
        let or_plan = |other: Option<Plan>| other.map_or_else(|| plan.clone(), Arc::new);
        made.insert(0, (facts.clone(), [pushes, repairs].map(or_plan)));
        made[0].1.clone()
    }

    /// All sinks go at the pace of the slowest, which a sink could make as slow as it liked by
    /// complaining. So those whose faults would hold the others back too much are left to pull.
    fn without_laggards(&self, mut task: Task, plan: &Plan, doubted: &[u32]) -> Option<Plan> {
        let (description, time) = (task.description, plan.forecast.generation_time());
        let usual = self.first.forecast.generation_time();
        let drag =
            |node: usize| if doubted.contains(&(node as u32)) { DOUBTED_DRAG } else { MOST_DRAG };
        let sinks =
            description.network.sinks.iter().copied().filter(|&sink| time > drag(sink) * usual);
        let mut sinks = sinks.peekable();
        sinks.peek()?;
        let mut alone = task.time_alone();
        let laggards: Vec<usize> = sinks.filter(|&sink| alone(sink) > drag(sink) * usual).collect();
        let least_drag = laggards.iter().map(|&sink| drag(sink)).reduce(f64::min)?;
        laggards
            .iter()
            .flat_map(|&sink| description.ports(sink))
            .for_each(|arc| task.rates[arc ^ 1] = 0);
        let other = Plan::new(&task).ok()?;
        let serves = (0..description.network.sinks.len()).any(|sink| other.serves(sink));
        (serves && time > least_drag * other.forecast.generation_time()).then_some(other)
    }

    /// Trees that rely on no suspect that they can do without, unless they are far slower.
    /// One word is too little to plan without a node, but a repair is small and should not fail.
    fn cautious(mut task: Task, plan: &Plan, suspects: &[u32]) -> Option<Plan> {
        let description = task.description;
        let reachable = |rates: &[u64]| description.reachable(|arc| rates[arc] > 0);
        let (served, before) = (reachable(&task.rates), task.rates.clone());
        for arcs in suspects.iter().filter_map(|&node| description.arcs.get(node as usize)) {
            let mut rates = task.rates.clone();
            arcs.iter().for_each(|&arc| rates[arc] = 0);
            if reachable(&rates) == served {
                task.rates = rates;
            }
        }
        let cautious = (task.rates != before)
            .then(|| Plan::new(&Task { only_trees: true, ..task }).ok())??;
        let time = |(due, generation): (f64, f64)| due + 4.0 * generation;
        (time(cautious.tree_times()) < CAUTION * time(plan.tree_times())).then_some(cautious)
    }

    pub(super) fn epoch(&self, description: &Description, notice: &Notice, now: SimTime) -> Epoch {
        let [plan, repairs] = self.plan(description, &notice.facts);
        let mut timing = Timing::new(description, [&plan, &repairs], &self.prices);
        // Leaving a sink out must not speed the others up, as it needs the room to pull.
        let usual = Timing::new(description, [&self.first; 2], &self.prices);
        if timing.generation < usual.generation {
            let Timing { generation, pace, slowest, .. } = usual;
            timing = Timing { generation, pace, slowest, ..timing };
        }
        Epoch {
            number: notice.epoch,
            first: notice.first.min(description.generations),
            timing,
            plan,
            repairs,
            started_at: now,
        }
    }
}
