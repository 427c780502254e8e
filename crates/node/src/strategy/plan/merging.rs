//! Turns flows into named packets, which are mixed only where flows merge.
//!
//! Each sink's flow is so many disjoint paths, and an arc sends as many packets as its most
//! demanding sink has paths on it. Paths that bring the same packet share one; only if the arc has
//! no room left are different packets combined. As in Jaggi et al. (2005), the planner draws the
//! factors and checks that every sink gets the full rank.

use std::collections::BTreeMap;

use morpho_coding::{Factors, Stream, Symbol};
use morpho_topology::FlowPlan;

use super::phase::{Hop, Mix, Origin, Phase};
use super::view::View;
use crate::pick::{Merge, name_of};
use crate::{Description, Field, SimDuration};

/// How often factors are drawn for one generation before they are given up as too narrow.
const DRAWS: usize = 8;

/// A generation's packets, before any factor is chosen. Packets are numbered rows first.
pub(super) struct Sketch {
    field: Field,
    rows: Vec<usize>,
    /// Arc, packet and origin.
    hops: Vec<(usize, usize, Origin)>,
    /// Node, inputs and their origins.
    mixes: Vec<(usize, Vec<usize>, Vec<Origin>)>,
    /// What each sink decodes from.
    received: Vec<Vec<usize>>,
}

/// One packet that an arc sends: what goes into it, and the sinks whose paths take it.
#[derive(Default)]
struct Lane {
    inputs: Vec<usize>,
    sinks: Vec<usize>,
}

impl Sketch {
    pub(super) fn new(
        description: &Description,
        view: &View,
        flows: &FlowPlan,
        generation: u32,
    ) -> Option<Self> {
        let network = &description.network;
        let rows = (0..view.size()).map(|row| view.row(row)).collect();
        let mut sketch = Self {
            field: description.field,
            rows,
            hops: Vec::new(),
            mixes: Vec::new(),
            received: Vec::new(),
        };
        let mut arcs: Vec<(usize, usize)> =
            view.arcs().filter(|&(arc, _)| flows.wants(arc, generation).len() > 0).collect();
        arcs.sort_by_key(|&(arc, _)| flows.arc_depth(arc));

        // By node and sink: the arcs still to come, and the packets that have and must go on.
        let mut waiting = BTreeMap::<(usize, usize), (usize, Vec<usize>)>::new();
        for &(arc, real) in &arcs {
            for (sink, _) in flows.wants(arc, generation) {
                waiting.entry((network.head(real), sink)).or_default().0 += 1;
            }
        }
        let sinks: Vec<usize> =
            (0..network.sinks.len()).filter(|sink| !flows.unreachable().contains(sink)).collect();
        let (mut origins, mut first) = (BTreeMap::new(), 0);
        for &(source, rows) in &view.sessions()[generation as usize % view.sessions().len()] {
            origins.extend((first..first + rows).map(|row| ((source, row), Origin::Own)));
            for &sink in &sinks {
                waiting.entry((source, sink)).or_default().1.extend(first..first + rows);
            }
            first += rows;
        }

        while !arcs.is_empty() {
            let before = arcs.len();
            arcs.retain(|&(arc, real)| {
                let (wants, tail) = (flows.wants(arc, generation), network.tail(real));
                let is_ready = wants.clone().all(|(sink, count)| {
                    waiting.get(&(tail, sink)).is_some_and(|at| at.0 == 0 && at.1.len() >= count)
                });
                if is_ready {
                    let ends = (tail, network.head(real));
                    sketch.fill(real, ends, &wants.collect::<Vec<_>>(), &mut waiting, &mut origins);
                }
                !is_ready
            });
            if arcs.len() == before {
                return None;
            }
        }
        let received = |&sink: &usize| Some(waiting.remove(&(network.sinks[sink], sink))?.1);
        sketch.received = sinks.iter().map(received).collect::<Option<_>>()?;
        Some(sketch)
    }

    /// Takes each sink's paths across one arc.
    fn fill(
        &mut self,
        arc: usize,
        (tail, head): (usize, usize),
        wants: &[(usize, usize)],
        waiting: &mut BTreeMap<(usize, usize), (usize, Vec<usize>)>,
        origins: &mut BTreeMap<(usize, usize), Origin>,
    ) {
        let quota = wants.iter().map(|want| want.1).max().unwrap_or(0);
        let mut demand = BTreeMap::<usize, usize>::new();
        for &packet in wants.iter().flat_map(|&(sink, _)| &waiting[&(tail, sink)].1) {
            *demand.entry(packet).or_default() += 1;
        }
        let (mut lanes, mut passed) = (Vec::<Lane>::new(), Vec::new());
        for &(sink, count) in wants {
            let packets = &mut waiting.entry((tail, sink)).or_default().1;
            // First what the head has anyway, then what the arc already takes, then what most could use.
            packets.sort_by_cached_key(|packet| {
                let rides = lanes.iter().any(|lane| lane.inputs.contains(packet));
                (!origins.contains_key(&(head, *packet)), !rides, usize::MAX - demand[packet])
            });
            for packet in packets.drain(..count) {
                if origins.contains_key(&(head, packet)) {
                    passed.push((sink, packet));
                    continue;
                }
                let free = (0..lanes.len()).filter(|&at| lanes[at].sinks.last() != Some(&sink));
                let rides = |at: usize| lanes[at].inputs.contains(&packet);
                let best = free.min_by_key(|&at| (!rides(at), lanes[at].inputs.len()));
                let at =
                    best.filter(|&at| rides(at) || lanes.len() == quota).unwrap_or(lanes.len());
                lanes.resize_with(lanes.len().max(at + 1), Lane::default);
                lanes[at].sinks.push(sink);
                if !lanes[at].inputs.contains(&packet) {
                    lanes[at].inputs.push(packet);
                }
            }
            waiting.entry((head, sink)).or_default().0 -= 1;
        }
        for Lane { inputs, sinks } in lanes {
            let (mut packet, mut origin) = (inputs[0], origins[&(tail, inputs[0])]);
            if inputs.len() > 1 {
                let mixes = self.mixes.len();
                (packet, origin) = (self.rows.len() + mixes, Origin::Merge(mixes as u32));
                let from = inputs.iter().map(|&input| origins[&(tail, input)]).collect();
                self.mixes.push((tail, inputs, from));
            }
            origins.entry((head, packet)).or_insert_with(|| {
                self.hops.push((arc, packet, origin));
                Origin::Hop(self.hops.len() as u32 - 1)
            });
            passed.extend(sinks.into_iter().map(|sink| (sink, packet)));
        }
        for (sink, packet) in passed {
            waiting.entry((head, sink)).or_default().1.push(packet);
        }
    }

    pub(super) fn merges(&self) -> bool {
        !self.mixes.is_empty()
    }

    pub(super) fn hop_count(&self) -> usize {
        self.hops.len()
    }

    /// The phase and its widest coefficient's bits, with factors that let every sink decode.
    pub(super) fn draw(
        &self,
        size: usize,
        factors: Factors,
        stream: &mut Stream,
    ) -> Option<(Phase, u32)> {
        (0..DRAWS).find_map(|_| self.try_factors(size, factors, stream))
    }

    fn try_factors(
        &self,
        size: usize,
        factors: Factors,
        stream: &mut Stream,
    ) -> Option<(Phase, u32)> {
        let rows = self.rows.len();
        let mut names: Vec<u64> = self.rows.iter().map(|&row| row as u64).collect();
        let (mut vectors, mut mixes) = (Vec::<Vec<Symbol>>::new(), Vec::new());
        for (node, inputs, origins) in &self.mixes {
            // A zero would drop a path, and one bit leaves only ones.
            let nonzero = |factor: Symbol| if factor.is_zero() { Symbol::ONE } else { factor };
            let factors: Vec<_> =
                self.field.draw(factors, inputs.len(), stream).into_iter().map(nonzero).collect();
            let mut vector = vec![Symbol::ZERO; size];
            for (&input, &factor) in inputs.iter().zip(&factors) {
                let Some(mix) = input.checked_sub(rows) else {
                    let sum = &mut vector[self.rows[input]];
                    *sum = self.field.mul_add(*sum, factor, Symbol::ONE);
                    continue;
                };
                let terms = vector.iter_mut().zip(&vectors[mix]).filter(|term| !term.1.is_zero());
                terms.for_each(|(sum, &term)| *sum = self.field.mul_add(*sum, factor, term));
            }
            let (name, inputs) = (name_of(&vector), inputs.iter().map(|&at| names[at]).collect());
            let merge = Merge { name, inputs, factors };
            mixes.push(Mix { node: *node, merge, origins: origins.clone() });
            names.push(name);
            vectors.push(vector);
        }
        if !self.received.iter().all(|packets| self.is_full(packets, &vectors)) {
            return None;
        }
        let due = SimDuration::ZERO;
        let hop =
            |&(arc, packet, origin): &(_, usize, _)| Hop { arc, name: names[packet], origin, due };
        let bits = Symbol::widest(vectors.iter().flatten()).max(1);
        Some((Phase::new(self.hops.iter().map(hop).collect(), mixes), bits))
    }

    /// Whether the combinations among `packets` determine the rows that are not among them.
    fn is_full(&self, packets: &[usize], vectors: &[Vec<Symbol>]) -> bool {
        let mut is_plain = vec![false; self.rows.len()];
        packets.iter().for_each(|&at| is_plain.get_mut(at).into_iter().for_each(|is| *is = true));
        let unknown: Vec<usize> =
            self.rows.iter().zip(is_plain).filter(|row| !row.1).map(|row| *row.0).collect();
        let mut span = self.field.rank_test(unknown.len());
        for mix in packets.iter().filter_map(|packet| packet.checked_sub(self.rows.len())) {
            let vector: Vec<Symbol> = unknown.iter().map(|&row| vectors[mix][row]).collect();
            span.assume(&vector);
        }
        span.rank() == unknown.len()
    }
}
