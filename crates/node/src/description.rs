//! What every node knows before the transfer starts, as if from a torrent file.

use std::ops::Range;

use morpho_coding::{Factors, Meter};
use morpho_schemes::Family;
use morpho_topology::{Network, Session};

use crate::codec::Codec;
use crate::cost::Costs;
use crate::wire::Content;
use crate::{Cpu, Layout, Packet, SimDuration};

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
    pub(crate) factors: Factors,
    pub(crate) defence: Defence,
    pub(crate) family: Family,
    pub(crate) sessions: Vec<Session>,
    pub(crate) layout: Layout,
    pub(crate) codec: Box<dyn Codec>,
    pub(crate) costs: Costs,
    /// The length of each source's file.
    pub(crate) file_bytes: usize,
    pub(crate) generations: u32,
    /// Each node's outgoing arcs, in the order of its ports.
    pub(crate) arcs: Vec<Vec<usize>>,
    pub(crate) sink_positions: Vec<Option<usize>>,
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
    pub fn ports(&self, node: usize) -> &[usize] {
        &self.arcs[node]
    }

    /// A node's position among the sinks, if it is one.
    pub fn sink_position(&self, node: usize) -> Option<usize> {
        self.sink_positions[node]
    }

    /// How many of a generation's rows a node owns.
    pub fn own_rows(&self, node: usize, generation: u32) -> usize {
        self.session(generation).iter().find(|source| source.0 == node).map_or(0, |source| source.1)
    }

    /// The neighbour at the other end of a node's port.
    pub(crate) fn peer(&self, node: usize, port: usize) -> usize {
        self.network.head(self.arcs[node][port])
    }

    /// The nodes that data can reach from `start`, over those arcs that deliver and are `usable`.
    pub(crate) fn reached_from(&self, start: usize, usable: impl Fn(usize) -> bool) -> Vec<bool> {
        let network = &self.network;
        let delivers =
            |&arc: &usize| network.carries_data(arc) && network.link(arc).loss < 1.0 && usable(arc);
        let (mut reached, mut open) = (vec![false; network.nodes.len()], vec![start]);
        while let Some(node) = open.pop() {
            if !std::mem::replace(&mut reached[node], true) {
                open.extend(
                    self.arcs[node].iter().copied().filter(delivers).map(|arc| network.head(arc)),
                );
            }
        }
        reached
    }

    /// How many packets a generation has.
    pub fn generation_size(&self) -> usize {
        self.layout.shape.generation_size
    }

    /// Which bytes of which files a generation holds.
    pub(crate) fn parts(&self, generation: u32) -> impl Iterator<Item = Part> + use<> {
        let sessions = self.sessions.len();
        let (round, first) = (generation as usize / sessions, generation as usize % sessions);
        let (rows, length) = (self.sessions[first][0].1, self.file_bytes);
        let bytes = rows * self.layout.payload_bytes;
        (0..self.sessions[first].len()).map(move |at| Part {
            source: first + at,
            rows: at * rows..(at + 1) * rows,
            bytes: (round * bytes).min(length)..((round + 1) * bytes).min(length),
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
        let Layout { shape, accountability_bytes, .. } = self.layout;
        self.family == Family::Unsigned && shape.symbols == 0 && accountability_bytes == 0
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
        (generation < self.generations)
            .then(|| self.codec.read(generation, slot, message, meter))?
    }
}
