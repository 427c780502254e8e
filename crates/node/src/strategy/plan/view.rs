//! The network as the planners of flows and trees are to see it.

use morpho_topology::{Capacity, Cuts, FlowPlan, Network, Session, TreePlan};

use super::phase::{Hop, Origin, Phase};
use super::prices::Prices;
use crate::{Description, SimDuration};

/// Each tree of a very large network is long, and takes time to forecast. This still gives a
/// corridor more trees than the whole would get.
const CORRIDOR_EFFORT: f64 = 0.125;

/// Some of the arcs, at the rates that they can be relied on for, with CPUs as limits on nodes.
pub(crate) struct View {
    network: Network,
    /// The real arc for each of this network's.
    arcs: Vec<usize>,
    /// With the real nodes, and with this network's.
    sessions: Vec<Session>,
    own_sessions: Vec<Session>,
    /// The rows that a source owns in a generation, and those of them that are planned for.
    share: usize,
    live: usize,
    /// The share of the usual effort that goes into trees.
    effort: f64,
}

impl View {
    /// An arc whose rate is zero is left out.
    pub(super) fn new(description: &Description, prices: &Prices, rates: &[u64]) -> Self {
        let real = &description.network;
        let mut network = real.bare(&Vec::from_iter(0..real.nodes.len()));
        let mut arcs = Vec::new();
        for (index, edge) in real.edges.iter().enumerate() {
            let is_even = rates[2 * index] == rates[2 * index + 1];
            for arc in (2 * index..2 * index + 2 - usize::from(is_even)).filter(|&a| rates[a] > 0) {
                let mut edge = *edge;
                (edge.from, edge.to, edge.directed) = (real.tail(arc), real.head(arc), !is_even);
                edge.link.rate_bps = rates[arc];
                network.edges.push(edge);
                arcs.extend([arc, arc ^ 1]);
            }
        }
        let bits = 8.0 * description.layout.ip_bytes() as f64;
        for (at, node) in network.nodes.iter_mut().enumerate() {
            let links = |side: usize| {
                description.ports(at).iter().map(|arc| rates[arc ^ side] as f64).sum::<f64>()
            };
            let (taking, sending) = prices.per_packet(at);
            // A sink takes in each packet once under any plan, so only its sending is a choice.
            let taking = if description.sink_position(at).is_some() { 0.0 } else { taking };
            let limits = [(&mut node.uplink_bps, sending, 0), (&mut node.downlink_bps, taking, 1)];
            for (limit, seconds, side) in limits {
                if seconds * links(side) > bits {
                    *limit =
                        Some(((bits / seconds) as u64).clamp(1, limit.unwrap_or(u64::MAX).max(1)));
                }
            }
        }
        let (share, live) = (description.sessions[0][0].1, description.live(0));
        let shorten = |session: &Session| session.iter().map(|&(node, _)| (node, live)).collect();
        let sessions: Vec<Session> = description.sessions.iter().map(shorten).collect();
        Self { network, arcs, own_sessions: sessions.clone(), sessions, share, live, effort: 1.0 }
    }

    /// Of a very large network, only the corridor around its flows and the arcs that are `needed`.
    pub(super) fn narrowed(self, needed: &[bool]) -> Self {
        let whole = &self.network;
        let wanted = self.arcs().filter(|arc| needed[arc.1]).map(|arc| whole.head(arc.0));
        let Some(nodes) = whole.corridor(wanted) else { return self };
        let mut places = vec![None; whole.nodes.len()];
        nodes.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
        let (mut network, mut arcs) = (whole.bare(&nodes), Vec::new());
        for (edge, real) in whole.edges.iter().zip(self.arcs.chunks(2)) {
            if let Some(ends) = places[edge.from].zip(places[edge.to]) {
                let edge = network.edges.push_mut(*edge);
                (edge.from, edge.to) = ends;
                arcs.extend(real);
            }
        }
        let renumber = |session: &Session| {
            session.iter().filter_map(|&(node, rows)| Some((places[node]?, rows))).collect()
        };
        let own_sessions = self.sessions.iter().map(renumber).collect();
        Self { network, arcs, own_sessions, effort: CORRIDOR_EFFORT, ..self }
    }

    pub(crate) fn size(&self) -> usize {
        self.live * self.sessions[0].len()
    }

    pub(super) fn sessions(&self) -> &[Session] {
        &self.sessions
    }

    pub(crate) fn flows(&self) -> Result<FlowPlan, morpho_topology::Error> {
        FlowPlan::new(&self.network, self.size(), &self.own_sessions)
    }

    /// Whether one source has at most one way to each node, so that flows can only follow the tree.
    pub(super) fn is_tree(&self) -> bool {
        let network = &self.network;
        let mut leaving = vec![Vec::new(); network.nodes.len()];
        network.data_arcs().for_each(|arc| leaving[network.tail(arc)].push(arc));
        let [source] = network.sources[..] else { return false };
        let (mut open, mut is_reached) = (vec![(source, source)], vec![false; leaving.len()]);
        while let Some((node, parent)) = open.pop() {
            if std::mem::replace(&mut is_reached[node], true) {
                return false;
            }
            let heads = leaving[node].iter().map(|&arc| network.head(arc));
            open.extend(heads.filter(|&head| head != parent).map(|head| (head, node)));
        }
        true
    }

    pub(super) fn cuts(&self) -> Cuts {
        Cuts::new(&self.network, Capacity::Delivered)
    }

    pub(super) fn trees(&self) -> Result<TreePlan, morpho_topology::Error> {
        let effort = if self.is_tree() { 0.0 } else { self.effort };
        TreePlan::with_effort(&self.network, self.size(), &self.own_sessions, effort)
    }

    /// Each of its data arcs, with the real one.
    pub(crate) fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.network.data_arcs().map(|arc| (arc, self.arcs[arc]))
    }

    /// The row of the generation that a planned row stands for.
    pub(super) fn row(&self, planned: usize) -> usize {
        planned / self.live * self.share + planned % self.live
    }

    /// The real arcs that a slot crosses, from the source down.
    pub(super) fn tree<'a>(
        &'a self,
        description: &Description,
        trees: &'a TreePlan,
        generation: u32,
        slot: usize,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let planned = match slot.checked_sub(description.generation_size()) {
            Some(parity) => self.size() + parity,
            None => slot / self.share * self.live + (slot % self.share).min(self.live - 1),
        };
        trees.tree(generation, planned).iter().map(|&arc| self.arcs[arc])
    }

    /// One generation with every packet on its tree.
    pub(super) fn tree_phase(
        &self,
        description: &Description,
        trees: &TreePlan,
        generation: u32,
    ) -> Phase {
        let (network, size) = (&description.network, description.generation_size());
        let rows = (0..size).filter(|&row| description.has_row(generation, row));
        let parity = size..size + planned_parity(description, description.live(generation));
        let (mut hops, mut origins) = (Vec::new(), vec![Origin::Own; network.nodes.len()]);
        for slot in rows.chain(parity) {
            for (nth, arc) in self.tree(description, trees, generation, slot).enumerate() {
                if nth == 0 {
                    origins[network.tail(arc)] = Origin::Own;
                }
                let origin = origins[network.tail(arc)];
                origins[network.head(arc)] = Origin::Hop(hops.len() as u32);
                hops.push(Hop { arc, name: slot as u64, origin, due: SimDuration::ZERO });
            }
        }
        Phase::new(hops, Vec::new())
    }
}

/// The packets that a plan sends beside `live` rows. With feedback, links repair their own losses,
/// and a link that still brought parity for decoded generations would be blamed for lagging.
pub(super) fn planned_parity(description: &Description, live: usize) -> usize {
    if description.feedback { 0 } else { description.codec.parity_count(live) }
}
