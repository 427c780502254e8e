//! Recoding along planned flows, with feedback.
//!
//! Each sink's flow is conserved at every node: a node asks its inputs for as much as its outputs
//! want, so a request for more travels up to the source by itself. A link carries the largest of
//! its sinks' wants, not their sum, which is where coding gains.

use std::sync::Arc;

use morpho_topology::FlowPlan;

use super::view::{Policy, Status, View};
use crate::SimTime;
use crate::links::Port;
use crate::pick::Pick;
use crate::strategy::windowed::report::Report;

/// A suspect link is left out of all but one generation in this many. That one lets it clear itself,
/// and the others free what feeds it for the links that take its place.
const TRIAL_PERIOD: u32 = 7;

pub(crate) struct Flow {
    plan: Arc<FlowPlan>,
    /// In order of sink.
    demands: Vec<Demand>,
    shares: Vec<Share>,
}

/// One sink's flow through this node.
#[derive(Default)]
struct Demand {
    sink: usize,
    inputs: Vec<Want>,
    outputs: Vec<Want>,
    /// Packets asked for beyond the need, because others came and added no rank.
    deficit: u32,
    first_delivery: Option<SimTime>,
    ready_since: Option<SimTime>,
}

#[derive(Clone, Copy)]
struct Want {
    port: usize,
    planned: u32,
    packets: u32,
    /// Whether the node stopped waiting for this input.
    late: bool,
}

/// What an output may send, gathered over its sinks.
#[derive(Clone, Copy, Default)]
struct Share {
    /// The largest want of a sink that has waited too long for the others.
    overdue: u32,
    has_ready_sink: bool,
    has_unready_sink: bool,
}

impl Flow {
    pub(crate) fn new(plan: Arc<FlowPlan>, ports: &[Port], generation: u32) -> Self {
        let mut flow = Self {
            plan: plan.clone(),
            demands: Vec::new(),
            shares: vec![Share::default(); ports.len()],
        };
        for (port, &Port { arc, .. }) in ports.iter().enumerate() {
            let want = |packets| Want { port, planned: packets, packets, late: false };
            for (sink, packets) in plan.wants(arc ^ 1, generation) {
                flow.demand(sink).inputs.push(want(packets as u32));
            }
            for (sink, packets) in plan.wants(arc, generation) {
                flow.demand(sink).outputs.push(want(packets as u32));
            }
        }
        flow
    }

    fn demand(&mut self, sink: usize) -> &mut Demand {
        let at = self.demands.partition_point(|demand| demand.sink < sink);
        if self.demands.get(at).is_none_or(|demand| demand.sink != sink) {
            self.demands.insert(at, Demand { sink, ..Demand::default() });
        }
        &mut self.demands[at]
    }

    fn read_requests(&mut self, view: &View) {
        for want in self.demands.iter_mut().flat_map(|demand| &mut demand.outputs) {
            want.packets = want.planned;
        }
        for (port, lane) in view.lanes.iter().enumerate() {
            for &(sink, packets) in &lane.output.peer.raised {
                if (sink as usize) < view.window.len() {
                    let want = want_at(&mut self.demand(sink as usize).outputs, port);
                    want.packets = want.planned.max(packets.min(most_packets(view)));
                }
            }
        }
    }
}

impl Policy for Flow {
    fn refresh(&mut self, view: &mut View) -> Status {
        self.read_requests(view);
        self.shares.fill(Share::default());
        for lane in view.lanes.iter_mut() {
            (lane.input.wanted, lane.output.quota) = (false, 0);
            lane.input.raised.clear();
        }
        let mut status = Status { usable: true, timed: false };
        let timing = view.timing;
        for demand in &mut self.demands {
            for want in demand.inputs.iter().filter(|want| want.planned > 0) {
                view.lanes[want.port].input.planned = true;
            }
            let need = demand.need(view);
            if need == 0 {
                continue;
            }
            let ready = view.is_full() || demand.gather(&self.plan, view, need, &mut status);
            demand.ready_since = ready.then(|| demand.ready_since.unwrap_or(view.now));
            let overdue = (demand.ready_since)
                .is_some_and(|since| view.now - since > timing.round_trip(timing.depth));
            for want in &demand.outputs {
                let (output, share) =
                    (&mut view.lanes[want.port].output, &mut self.shares[want.port]);
                output.quota = output.quota.max(want.packets);
                if output.peer.counted < want.packets {
                    share.has_ready_sink |= ready;
                    share.has_unready_sink |= !ready;
                    share.overdue = share.overdue.max(if overdue { want.packets } else { 0 });
                }
            }
        }
        for (port, (lane, share)) in view.lanes.iter_mut().zip(&self.shares).enumerate() {
            let output = &mut lane.output;
            if output.peer.wanted && share.has_ready_sink {
                // One packet serves all of a link's sinks only if it is mixed after all are ready.
                let due = if share.has_unready_sink { share.overdue } else { output.quota };
                status.timed |= share.has_unready_sink;
                for _ in output.peer.counted.saturating_add(output.outstanding)..due {
                    output.order(port, Pick::Any, view.orders);
                }
            }
        }
        status
    }
}

impl Demand {
    /// The rank that this node needs on the sink's behalf; 0 once its outputs are served.
    fn need(&self, view: &View) -> u32 {
        let size = view.size() as u32;
        if !view.window.kept(self.sink).contains(&view.generation) {
            return 0;
        }
        if view.description.sink_position(view.node) == Some(self.sink) {
            return size;
        }
        let is_open = |want: &Want| {
            let peer = &view.lanes[want.port].output.peer;
            peer.wanted && peer.counted < want.packets
        };
        if !self.outputs.iter().any(is_open) {
            return 0;
        }
        // An output that wants no more still counts with what it got, which the rest must differ from.
        let carried = |want: &Want| match &view.lanes[want.port].output {
            output if output.peer.wanted => want.packets,
            output => want.packets.min(output.sent),
        };
        self.outputs.iter().map(carried).sum::<u32>().min(size)
    }

    /// Asks the inputs for `need`, and says whether it is there.
    fn gather(&mut self, plan: &FlowPlan, view: &mut View, need: u32, status: &mut Status) -> bool {
        if view.is_sole_source(view.node) {
            return false;
        }
        status.timed |= self.give_up_on_late_inputs(plan, view);
        let rank = view.buffer.rank() as u32;
        let ready = loop {
            let covered = self.balance(plan, view, need);
            let delivered = trusted(&self.inputs, view)
                .all(|want| view.lanes[want.port].input.checked >= want.packets);
            if !delivered || view.unsigned {
                break false;
            }
            if rank >= need {
                break true;
            }
            if !covered {
                // With nothing more to come and nobody left to ask, a node passes on what it has.
                break rank > 0 && trusted(&self.inputs, view).count() == self.inputs.len();
            }
            self.deficit += need - rank;
        };
        status.usable &= trusted(&self.inputs, view)
            .all(|want| view.lanes[want.port].input.counted >= want.packets);
        for want in &self.inputs {
            let input = &mut view.lanes[want.port].input;
            input.wanted |= input.counted < want.packets;
            if want.packets > want.planned && input.raised.len() < Report::MOST_RAISED {
                input.raised.push((self.sink as u32, want.packets));
            }
        }
        ready
    }

    /// Moves wants until the trusted inputs cover the need. False if they cannot.
    fn balance(&mut self, plan: &FlowPlan, view: &View, need: u32) -> bool {
        for want in self.inputs.iter_mut().filter(|want| !want.late) {
            if !view.peers[want.port].is_suspect {
                want.packets = want.packets.max(want.planned);
            } else if !view.generation.is_multiple_of(TRIAL_PERIOD) {
                want.packets = want.packets.min(view.lanes[want.port].input.counted);
            }
        }
        let expected = |want: &Want| match view.peers[want.port].is_suspect {
            true => want.packets.min(view.lanes[want.port].input.checked),
            false => want.packets,
        };
        let own = view.description.own_rows(view.node, view.generation) as u32;
        let supply = own + self.inputs.iter().map(expected).sum::<u32>();
        let target = need + self.deficit;

        let mut surplus = supply.saturating_sub(target);
        for want in self.inputs.iter_mut().rev() {
            if surplus > 0 && !view.peers[want.port].is_suspect {
                let least = want.planned.max(view.lanes[want.port].input.counted);
                let taken = want.packets.saturating_sub(least).min(surplus);
                (want.packets, surplus) = (want.packets - taken, surplus - taken);
            }
        }
        for _ in supply..target {
            let Some(port) = self.least_loaded_input(plan, view) else {
                for port in askable(plan, view, self.sink) {
                    let want = want_at(&mut self.inputs, port);
                    (want.packets, want.late) = (want.packets.max(need), false);
                }
                return false;
            };
            want_at(&mut self.inputs, port).packets += 1;
        }
        true
    }

    /// The input that would deliver one more packet soonest. Equal ones take turns.
    fn least_loaded_input(&self, plan: &FlowPlan, view: &View) -> Option<usize> {
        let open = |port: usize| {
            let want = self.inputs.iter().find(|want| want.port == port);
            let (packets, late) = want.map_or((0, false), |want| (want.packets, want.late));
            let usable = !late && packets < most_packets(view) && !view.peers[port].is_suspect;
            let rate = view.description.network.link(view.ports[port].arc).rate_bps.max(1);
            usable.then_some((port, (u128::from(packets + 1) << 64) / u128::from(rate)))
        };
        let mut open: Vec<(usize, u128)> =
            askable(plan, view, self.sink).filter_map(open).collect();
        let turn = (view.generation as usize + view.node).checked_rem(open.len())?;
        open.rotate_left(turn);
        open.into_iter().min_by_key(|&(_, time)| time).map(|(port, _)| port)
    }

    /// A planned input far behind another is not waited for, so a slow link does not set the pace.
    /// Says whether one may yet fall that far behind.
    fn give_up_on_late_inputs(&mut self, plan: &FlowPlan, view: &View) -> bool {
        let is_in = |want: &Want| view.lanes[want.port].input.counted >= want.packets;
        if !trusted(&self.inputs, view).any(|want| want.planned > 0 && is_in(want)) {
            return false;
        }
        let first = *self.first_delivery.get_or_insert(view.now);
        let mut waits = false;
        for want in &mut self.inputs {
            let port = &view.ports[want.port];
            // Repairs have timers of their own, and a suspect link is not waited for anyway.
            if is_in(want) || want.packets > want.planned || view.peers[want.port].is_suspect {
                continue;
            }
            let skew = view.timing.skew(plan.arc_depth(port.arc ^ 1));
            if view.now - first > skew && !view.cpu_is_behind {
                (want.packets, want.late) = (view.lanes[want.port].input.counted, true);
            } else {
                waits = true;
            }
        }
        waits
    }
}

fn trusted<'a>(wants: &'a [Want], view: &'a View) -> impl Iterator<Item = &'a Want> {
    wants.iter().filter(|want| !view.peers[want.port].is_suspect)
}

/// The inputs that a request for this sink may take without going round in a circle.
fn askable(plan: &FlowPlan, view: &View, sink: usize) -> impl Iterator<Item = usize> {
    let may_ask =
        move |port: &Port| port.receives_data && plan.may_ask(view.generation, sink, port.arc ^ 1);
    (0..view.ports.len()).filter(move |&port| may_ask(&view.ports[port]))
}

fn want_at(wants: &mut Vec<Want>, port: usize) -> &mut Want {
    let at = wants.iter().position(|want| want.port == port).unwrap_or_else(|| {
        wants.push(Want { port, planned: 0, packets: 0, late: false });
        wants.len() - 1
    });
    &mut wants[at]
}

/// The most that is ever wanted of one link, which bounds what a forged report can cause.
fn most_packets(view: &View) -> u32 {
    2 * view.size() as u32 + 8
}
