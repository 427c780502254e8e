//! Makes the first plan, and gives it to every node.

use std::sync::Arc;

use super::epoch::{Planner, Timing};
use super::forwarder::{Planned, Shared};
use crate::strategy::interface::{Forwarder, ForwarderFactory, Outline, unprepared};
use crate::strategy::plan::{FirstPlan, longest_silence};
use crate::{Description, Refusal, SimDuration};

#[derive(Default)]
struct Factory {
    first: FirstPlan,
    shared: Option<Arc<Shared>>,
    stall_time: SimDuration,
}

pub(in crate::strategy) fn start() -> Box<dyn ForwarderFactory> {
    Box::<Factory>::default()
}

impl ForwarderFactory for Factory {
    fn build(&self, _node: usize) -> Box<dyn Forwarder> {
        self.shared.clone().map_or_else(unprepared, |shared| Box::new(Planned::new(shared)))
    }

    fn prepare(&mut self, description: &Description) -> Result<(), Refusal> {
        let (plan, prices) = self.first.make(description)?;
        let timing = Timing::new(description, [&plan; 2], &prices);
        self.stall_time = timing.cycle * 16 + longest_silence(description, &prices);
        let reachable = description.reachable(|_| true);
        self.shared =
            Some(Arc::new(Shared { planner: Planner::new(plan, prices), timing, reachable }));
        Ok(())
    }

    fn coefficient_bits(&self, outline: &Outline) -> u32 {
        self.first.coefficient_bits(outline)
    }

    fn most_hops(&self, _: &Outline) -> usize {
        self.first.most_hops()
    }

    fn stall_time(&self, _: &Description) -> SimDuration {
        self.stall_time
    }

    fn leaves_out(&self, node: usize) -> bool {
        self.shared.as_ref().is_some_and(|shared| !shared.planner.first.involved[node])
    }
}
