//! Recoding along planned flows, without feedback: each link sends its share once, on a schedule.

use morpho_topology::FlowPlan;

use super::timers::Timers;
use super::view::{Policy, Status, View, with_redundancy};
use crate::links::Port;
use crate::pick::Pick;
use crate::{Description, SimTime};

pub(crate) struct OpenLoop {
    /// Packets that each port's neighbour sends.
    expected: Vec<u32>,
    /// Outputs that have not sent yet.
    outputs: Vec<Output>,
}

struct Output {
    port: usize,
    packets: u32,
    /// The inputs that bring flow for its sinks.
    feeders: Vec<usize>,
    /// When what has not arrived is taken for lost.
    deadline: SimTime,
}

impl OpenLoop {
    pub(crate) fn new(
        description: &Description,
        timing: &Timers,
        plan: &FlowPlan,
        ports: &[Port],
        generation: u32,
    ) -> Self {
        let packets = |arc: usize| {
            let quota = plan.wants(arc, generation).map(|(_, packets)| packets).max().unwrap_or(0);
            with_redundancy(quota, description.redundancy, generation.into())
        };
        let sinks = |arc: usize| plan.wants(arc, generation).map(|(sink, _)| sink);
        let output = |(port, &Port { arc, .. }): (usize, &Port)| {
            let served: Vec<usize> = sinks(arc).collect();
            let feeds =
                |input: &Port| sinks(input.arc ^ 1).any(|sink| served.binary_search(&sink).is_ok());
            let start = SimTime::ZERO + timing.generation * generation as usize;
            Output {
                port,
                packets: packets(arc),
                feeders: (0..ports.len()).filter(|&input| feeds(&ports[input])).collect(),
                deadline: start + timing.hop * plan.arc_depth(arc).saturating_sub(1),
            }
        };
        let sending = ports.iter().enumerate().filter(|(_, port)| packets(port.arc) > 0);
        Self {
            expected: ports.iter().map(|port| packets(port.arc ^ 1)).collect(),
            outputs: sending.map(output).collect(),
        }
    }
}

impl Policy for OpenLoop {
    fn refresh(&mut self, view: &mut View) -> Status {
        let expected = &self.expected;
        let all_in =
            view.lanes.iter().zip(expected).all(|(lane, &sent)| lane.input.counted >= sent);
        let quiet = view.now - view.last_arrival >= view.timing.tick;
        let mut usable = all_in || quiet;
        self.outputs.retain(|output| {
            let inputs =
                || output.feeders.iter().map(|&port| (&view.lanes[port].input, expected[port]));
            let arrived = inputs().all(|(input, sent)| input.counted >= sent)
                || view.now >= output.deadline && quiet;
            usable |= arrived;
            let ready = view.is_full()
                || arrived
                    && !view.unsigned
                    && view.buffer.rank() > 0
                    && inputs().all(|(input, _)| input.checked >= input.counted);
            if ready {
                for _ in 0..output.packets {
                    view.lanes[output.port].output.order(output.port, Pick::Any, view.orders);
                }
            }
            !ready
        });
        Status { usable, timed: !self.outputs.is_empty() }
    }
}
