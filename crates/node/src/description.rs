//! What every node knows before the transfer starts, as if from a torrent file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::OnceLock;

use morpho_coding::{Factors, Meter, Op};
use morpho_schemes::Family;
use morpho_topology::{Network, Session};

use crate::blocks::Blocks;
use crate::codec::Codec;
use crate::cost::Costs;
use crate::service::Service;
use crate::wire::Content;
use crate::{Cpu, Field, Layout, Packet, SimDuration};

/// One source's share of a generation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The source's position among the network's sources.
    pub source: usize,
    /// The rows that it owns.
    pub rows: Range<usize>,
    /// The bytes of its file that they hold; the rest of them is padding.
    pub bytes: Range<usize>,
}

/// How nodes verify.
#[derive(Clone, Copy)]
pub(crate) struct Defence {
    pub(crate) verify_probability: f64,
    pub(crate) batch: usize,
    pub(crate) shrink_batches: bool,
    pub(crate) quarantine: Option<SimDuration>,
}

/// The public facts of a transfer. It holds neither the file nor the keys, and does not say who
/// attacks or what will fail.
pub struct Description {
    pub(crate) network: Network,
    pub(crate) cpus: Vec<Cpu>,
    pub(crate) seed: u64,
    pub(crate) feedback: bool,
    pub(crate) redundancy: f64,
    pub(crate) field: Field,
    pub(crate) factors: Factors,
    pub(crate) defence: Defence,
    /// What the signatures in packets cover.
    pub(crate) family: Family,
    /// Whether generations have tags, which travel as their material.
    pub(crate) is_tagged: bool,
    /// Whether honest packets of scalars do without their payloads, as they may under `model`.
    pub(crate) implies_payloads: bool,
    pub(crate) sessions: Vec<Session>,
    pub(crate) layout: Layout,
    pub(crate) codec: Box<dyn Codec>,
    pub(crate) costs: Costs,
    pub(crate) service: Service,
    pub(crate) blocks: Blocks,
    pub(crate) generations: u32,
    /// The rows that each block fills in its last generation.
    pub(crate) last_rows: usize,
    /// Each node's outgoing arcs, in the order of its ports.
    pub(crate) arcs: Vec<Vec<usize>>,
    pub(crate) sink_positions: Vec<Option<usize>>,
    pub(crate) depth: OnceLock<usize>,
}

impl Description {
    /// The graph.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The byte budget of a data packet.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many generations the files take.
    pub fn generations(&self) -> u32 {
        self.generations
    }

    /// For each of a node's *ports*, the arc on which it sends; it receives on the reverse one.
    /// A complete network lists none: there a port is the peer's index.
    pub fn ports(&self, node: usize) -> &[usize] {
        &self.arcs[node]
    }

    /// One more than the number of a node's last port.
    pub(crate) fn port_count(&self, node: usize) -> usize {
        if self.network.is_complete() { self.arcs.len() } else { self.arcs[node].len() }
    }

    /// The arc of a node's port, if it has that port.
    pub(crate) fn arc(&self, node: usize, port: usize) -> Option<usize> {
        match self.network.is_complete() {
            true => (port != node && port < self.arcs.len())
                .then(|| self.network.arc_between(node, port)),
            false => self.arcs[node].get(port).copied(),
        }
    }

    /// The ports on which a node sends data or, if not `outward`, gets it.
    pub(crate) fn data_ports(&self, node: usize, outward: bool) -> impl Iterator<Item = usize> {
        let carries = move |arc: usize| self.network.carries_data(arc ^ usize::from(!outward));
        (0..self.port_count(node)).filter(move |&port| self.arc(node, port).is_some_and(carries))
    }

    /// Arcs that stand for all which carry data: of a complete network, those of one node.
    pub(crate) fn typical_arcs(&self) -> impl Iterator<Item = usize> {
        typical_arcs(&self.network)
    }

    /// The least of an arc's rate, its tail's uplink and its head's downlink.
    pub(crate) fn rate_bps(&self, arc: usize) -> u64 {
        let (network, nodes) = (&self.network, &self.network.nodes);
        let shared = [nodes[network.tail(arc)].uplink_bps, nodes[network.head(arc)].downlink_bps];
        shared.into_iter().flatten().fold(network.link(arc).rate_bps, u64::min)
    }

    /// A node's position among the sinks, if it is one.
    pub fn sink_position(&self, node: usize) -> Option<usize> {
        self.sink_positions[node]
    }

    /// How many of a generation's rows a node owns.
    pub fn own_rows(&self, node: usize, generation: u32) -> usize {
        self.session(generation).iter().find(|source| source.0 == node).map_or(0, |source| source.1)
    }

    /// What a hundred generations and their round trips take on the slowest link, and ten seconds.
    pub(crate) fn longest_stall(&self) -> SimDuration {
        let crossing = |arc: usize| {
            let link = self.network.link(arc);
            SimDuration::on_wire(self.layout.ip_bytes(), self.rate_bps(arc))
                * self.generation_size()
                + SimDuration::from_nanos(link.delay_ns.saturating_add(link.jitter_ns)) * 2
        };
        let slowest = self.typical_arcs().map(crossing).max().unwrap_or_default();
        slowest * 100 + SimDuration::from_nanos(10_000_000_000)
    }

    /// The neighbour at the other end of a node's port.
    pub(crate) fn peer(&self, node: usize, port: usize) -> usize {
        if self.network.is_complete() { port } else { self.network.head(self.arcs[node][port]) }
    }

    /// The port on which a node sends over an arc.
    pub(crate) fn port(&self, node: usize, arc: usize) -> Option<usize> {
        match self.network.is_complete() {
            true => (self.network.tail(arc) == node).then(|| self.network.head(arc)),
            false => self.arcs[node].binary_search(&arc).ok(),
        }
    }

    /// Whether an arc ends at a downlink that other links lead into too.
    pub(crate) fn shares_downlink(&self, arc: usize) -> bool {
        let head = self.network.head(arc);
        let is_other = |&back: &usize| back ^ 1 != arc && self.network.carries_data(back ^ 1);
        self.network.nodes[head].downlink_bps.is_some()
            && (self.network.is_complete() || self.arcs[head].iter().any(is_other))
    }

    /// Whether any data gets across an arc.
    pub(crate) fn delivers(&self, arc: usize) -> bool {
        self.network.carries_data(arc) && self.network.link(arc).loss < 1.0
    }

    /// By node, the least time from `start` and the arc by which that way ends, if there is one
    /// over the arcs that deliver and have a `time`.
    pub(crate) fn ways_from(
        &self,
        start: usize,
        time: impl Fn(usize) -> Option<f64>,
    ) -> Vec<Option<(f64, usize)>> {
        let mut ways = vec![None; self.network.nodes.len()];
        // Floats that are not negative sort as their bits do.
        let mut open = BinaryHeap::from([Reverse((0, start, usize::MAX))]);
        while let Some(Reverse((bits, node, via))) = open.pop() {
            if ways[node].is_some() {
                continue;
            }
            ways[node] = Some((f64::from_bits(bits), via));
            for &arc in self.arcs[node].iter().filter(|&&arc| self.delivers(arc)) {
                let head = self.network.head(arc);
                let onward = ways[head].is_none().then(|| time(arc)).flatten();
                open.extend(
                    onward
                        .map(|time| Reverse(((f64::from_bits(bits) + time).to_bits(), head, arc))),
                );
            }
        }
        ways
    }

    /// By position, whether every source has a path to a sink over the arcs that are `usable`.
    pub(crate) fn reachable(&self, usable: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut reachable = vec![true; self.network.sinks.len()];
        for &source in self.network.sources.iter().filter(|_| !self.network.is_complete()) {
            let ways = self.ways_from(source, |arc| usable(arc).then_some(0.0));
            let sinks = reachable.iter_mut().zip(&self.network.sinks);
            sinks.for_each(|(reachable, &sink)| *reachable &= ways[sink].is_some());
        }
        reachable
    }

    /// By arc, whether it is on the quickest way from a source to a sink.
    pub(crate) fn quickest_arcs(&self, time: impl Fn(usize) -> Option<f64>) -> Vec<bool> {
        let mut quickest = vec![false; self.network.arc_count()];
        for &source in &self.network.sources {
            let mut ways = self.ways_from(source, &time);
            for mut node in self.network.sinks.iter().copied() {
                while let Some((_, arc)) = ways[node].take().filter(|_| node != source) {
                    (quickest[arc], node) = (true, self.network.tail(arc));
                }
            }
        }
        quickest
    }

    /// The longest of the quickest ways from a source to a sink.
    pub(crate) fn farthest(&self, time: impl Fn(usize) -> f64) -> f64 {
        let farthest = |&source: &usize| {
            let ways = self.ways_from(source, |arc| Some(time(arc)));
            self.network.sinks.iter().filter_map(|&sink| Some(ways[sink]?.0)).fold(0.0, f64::max)
        };
        self.network.sources.iter().map(farthest).fold(0.0, f64::max)
    }

    /// The most links between a source and a sink, by the shortest ways.
    pub(crate) fn depth(&self) -> usize {
        *self.depth.get_or_init(|| (self.farthest(|_| 1.0) as usize).max(1))
    }

    /// How many packets a generation has.
    pub fn generation_size(&self) -> usize {
        self.layout.shape.generation_size
    }

    /// Which bytes of which files a generation holds.
    pub(crate) fn parts(&self, generation: u32) -> impl Iterator<Item = Part> + use<> {
        let (sessions, (block, place)) = (self.sessions.len(), self.blocks.locate(generation));
        let (round, first) = (place as usize / sessions, place as usize % sessions);
        let (rows, length) = (self.sessions[first][0].1, self.blocks.bytes);
        let bytes = rows * self.layout.payload_bytes;
        let end_of = move |rounds: usize| block as usize * length + (rounds * bytes).min(length);
        (0..self.sessions[first].len()).map(move |at| Part {
            source: first + at,
            rows: at * rows..(at + 1) * rows,
            bytes: end_of(round)..end_of(round + 1),
        })
    }

    /// A node's share of a generation, with its position among that generation's sources.
    pub(crate) fn own_part(&self, node: usize, generation: u32) -> Option<(usize, Part)> {
        self.parts(generation)
            .enumerate()
            .find(|(_, part)| self.network.sources[part.source] == node)
    }

    /// Whether packets are plain bytes that nobody signs, so that none need wait for a core.
    pub(crate) fn needs_no_cpu(&self) -> bool {
        let is_bare = !self.is_tagged && self.layout.accountability_bytes == 0;
        self.family == Family::Unsigned && is_bare && self.codec.field().is_none()
    }

    /// Counts the bookkeeping for messages taken in or made, unless they never meet a core.
    pub(crate) fn count_handling(&self, messages: usize, meter: &mut Meter) {
        if !self.needs_no_cpu() {
            meter.record(Op::PacketHandling, messages);
        }
    }

    /// The sources of a generation, with how many rows each owns.
    pub(crate) fn session(&self, generation: u32) -> &Session {
        &self.sessions[generation as usize % self.sessions.len()]
    }

    /// A data message's content, unless it is malformed.
    pub(crate) fn read(
        &self,
        generation: u32,
        slot: u16,
        message: &Packet,
        meter: &mut Meter,
    ) -> Option<Content> {
        let read = || self.codec.read((generation, self.live(generation)), slot, message, meter);
        self.has_slot(generation, slot).then(read)?
    }

    /// How many rows of a generation each of its sources fills. Only a block's last can be short.
    #[inline(always)]
    pub(crate) fn live(&self, generation: u32) -> usize {
        let place = self.blocks.locate(generation).1 as usize;
        let is_last = place + self.sessions.len() >= self.blocks.generations as usize;
        if is_last { self.last_rows } else { self.sessions[0][0].1 }
    }

    /// The rows of a generation that lie past the end of their files.
    pub(crate) fn padding(&self, generation: u32) -> Vec<usize> {
        let (share, live) = (self.sessions[0][0].1, self.live(generation));
        let rows = 0..if live < share { self.generation_size() } else { 0 };
        rows.filter(|row| row % share >= live).collect()
    }

    /// Whether a row holds any of a file.
    pub(crate) fn has_row(&self, generation: u32, row: usize) -> bool {
        row < self.generation_size() && row % self.sessions[0][0].1 < self.live(generation)
    }

    /// Whether a data packet can have this generation and slot.
    #[inline(always)]
    pub(crate) fn has_slot(&self, generation: u32, slot: u16) -> bool {
        let (slot, live) = (usize::from(slot), self.live(generation));
        generation < self.generations
            && match (self.codec.slots(), slot.checked_sub(self.generation_size())) {
                (None, _) => slot == 0,
                (_, None) => slot < live,
                (_, Some(parity)) => parity < self.codec.parity_count(live),
            }
    }
}

pub(crate) fn typical_arcs(network: &Network) -> impl Iterator<Item = usize> {
    let source = network.sources[0];
    let peers = 0..if network.is_complete() { network.nodes.len() } else { 0 };
    let spokes = peers
        .filter(move |&peer| peer != source)
        .map(move |peer| network.arc_between(source, peer));
    network.data_arcs().chain(spokes.flat_map(|arc| [arc, arc ^ 1]))
}
