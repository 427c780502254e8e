//! Derives a transfer's time scales from its plan.

use super::plan::Plan;
use super::policy::Peer;
use super::policy::Timers;
use crate::links::Port;
use crate::{Description, SimDuration};

/// The most packets in a window, which bounds a node's memory on links with a long round trip.
const MOST_PACKETS_IN_WINDOW: usize = 1 << 16;

impl Timers {
    pub(super) fn new(description: &Description, plan: &dyn Plan) -> Self {
        let Description { network, layout, .. } = description;
        let (size, cpu) = (description.generation_size(), busiest_cpu(description, plan));
        let mut generation = cpu.max(SimDuration::from_nanos(1));
        let [mut delay, mut packet, mut slowest_link] = [SimDuration::ZERO; 3];
        let mut rounds: f64 = 1.0;
        let mut shared = vec![[SimDuration::ZERO; 2]; network.nodes.len()];
        for arc in network.data_arcs() {
            let (link, tail, head) = (network.link(arc), network.tail(arc), network.head(arc));
            let ends =
                [(tail, network.nodes[tail].uplink_bps), (head, network.nodes[head].downlink_bps)];
            let rate = ends.iter().filter_map(|end| end.1).fold(link.rate_bps, u64::min);
            let message = SimDuration::on_wire(layout.ip_bytes(), rate);
            let one_way = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
            slowest_link = slowest_link.max(message * size + one_way * 2);
            if plan.load(arc) <= 0.0 {
                continue;
            }
            let delivered = layout.delivered(link.loss).max(1e-3);
            let sends = if description.feedback { 1.0 / delivered } else { description.redundancy };
            let material = layout.material_bytes as f64 / layout.ip_bytes() as f64;
            let packets = (plan.load(arc) + material) * sends;
            generation = generation.max(message.scaled(packets));
            for (side, (node, rate)) in ends.into_iter().enumerate() {
                let Some(rate) = rate else { continue };
                shared[node][side] += SimDuration::on_wire(layout.ip_bytes(), rate).scaled(packets);
                generation = generation.max(shared[node][side]);
            }
            (delay, packet) = (delay.max(one_way), packet.max(message));
            if description.feedback && delivered < 1.0 {
                // Each round of repair loses the same share again, and reports are lost too.
                let repairs = libm::log(size as f64 + 1.0) / -libm::log(1.0 - delivered);
                let bursts = (link.loss_burst.unwrap_or(1.0) - 1.0) / 2.0;
                rounds = rounds.max((1.0 + repairs) / (1.0 - link.loss).max(1e-3) + bursts);
            }
        }
        // Reports must stay a small share of a link's packets and of the simulator's events.
        let tick = generation.max(packet * 4 / layout.fragments()).max(delay / 4);
        let hop = generation + (tick + delay * 2 + packet).scaled(rounds);
        let (tick, depth) = (plan.tick(tick, hop), plan.depth().max(1));
        // Time to go down, to notice that a link is late, and for a repair to go up and down.
        let window = (hop * (3 * depth + 2)).as_nanos().div_ceil(generation.as_nanos());
        let window = window.min((MOST_PACKETS_IN_WINDOW / size).max(2) as u64) as u32;
        Self { generation, tick, hop, depth, window, slowest_link }
    }

    /// Sets a link's pace and round trip, and gives what is expected of its other end.
    pub(super) fn configure(
        &self,
        description: &Description,
        plan: &dyn Plan,
        port: &mut Port,
    ) -> Peer {
        let (link, layout) = (description.network.link(port.arc), &description.layout);
        let (downlink_bps, backlog) =
            downlink_share(description, plan, port.arc).unwrap_or((u64::MAX, SimDuration::ZERO));
        port.rate_bps = port.rate_bps.min(downlink_bps);
        let delay = SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns));
        let round_trip = delay * 2 + SimDuration::on_wire(layout.mtu, port.rate_bps) * 3;
        port.round_trip = description.feedback.then(|| round_trip + backlog + self.tick / 2);
        let patience = self.round_trip(plan.arc_depth(port.arc ^ 1)) + round_trip;
        Peer::new(patience, layout.delivered(link.loss), link.loss_burst.unwrap_or(1.0))
    }
}

/// How fast an arc may send into a downlink that its links together could overrun, and the most
/// that a packet can then wait there. Under a plan each link keeps to its share of the load.
fn downlink_share(
    description: &Description,
    plan: &dyn Plan,
    arc: usize,
) -> Option<(u64, SimDuration)> {
    let network = &description.network;
    let head = network.head(arc);
    let downlink_bps = network.nodes[head].downlink_bps.filter(|_| network.carries_data(arc))?;
    let inputs = || {
        description.ports(head).iter().map(|arc| arc ^ 1).filter(|&arc| network.carries_data(arc))
    };
    if inputs().map(|arc| network.link(arc).rate_bps).fold(0, u64::saturating_add) <= downlink_bps {
        return None;
    }
    let share = plan.share(arc, inputs().map(|arc| plan.load(arc)).sum());
    let queued = inputs().map(|arc| network.link(arc).queue + 1).sum();
    let backlog = SimDuration::on_wire(description.layout.mtu, downlink_bps) * queued;
    Some(((downlink_bps as f64 * share).ceil() as u64, backlog))
}

/// What one generation takes on the busiest CPU, so that timers do not take that for a loss.
fn busiest_cpu(description: &Description, plan: &dyn Plan) -> SimDuration {
    let Description { network, costs, defence, .. } = description;
    let sends = if description.feedback { 1.0 } else { description.redundancy };
    let mut loads = vec![(0.0, 0.0); network.nodes.len()];
    for arc in network.data_arcs() {
        let load = plan.load(arc) * sends;
        loads[network.head(arc)].0 += load;
        loads[network.tail(arc)].1 += load;
    }
    let time_at = |node: usize| {
        let (cpu, (received, sent)) = (&description.cpus[node], loads[node]);
        let is_sink = description.sink_position(node).is_some();
        let useful = f64::min(received, description.generation_size() as f64);
        let mut time = cpu.time_of_all(&costs.send_one).scaled(sent)
            + (cpu.time(&costs.rank_one) + cpu.time(&costs.open_one)).scaled(useful);
        if useful > 0.0 && (is_sink || defence.verify_probability > 0.0) {
            let (one, batch) = (cpu.time(&costs.verify_one), cpu.time(&costs.later_batch));
            let batches = (useful / defence.batch as f64).ceil();
            time += (cpu.time(&costs.first_batch) - batch)
                + one.scaled(batches)
                + ((batch - one) / costs.batch.saturating_sub(1)).scaled(useful - batches);
        }
        if is_sink {
            time += cpu.time(&costs.decode_generation);
        }
        if network.sources.contains(&node) {
            time += cpu.time_of_all(&costs.sign_generation) / description.sessions.len();
        }
        time / cpu.cores
    };
    (0..network.nodes.len()).map(time_at).max().unwrap_or_default()
}
