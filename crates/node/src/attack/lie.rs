//! False reports and floors. The data that the node does send is genuine.

use std::collections::BTreeMap;

use morpho_coding::Stream;
use morpho_schemes::Agent;

use super::kind::AttackSpec;
use super::meddling::Meddling;
use super::scene::{Action, Attack, Scene};
use crate::honest::Honest;
use crate::wire::Ack;
use crate::{Description, SimDuration, SimTime};

/// The lies that its strategy's messages allow come once in this many packet times at most, and
/// more rarely as time passes.
const PACKETS_PER_LIE: usize = 8;
const LIES_PER_DOUBLING: usize = 64;

#[derive(Default)]
pub(super) struct Lie;

impl Attack for Lie {
    fn tamper(&mut self, _: &mut Scene, _: &mut Stream) -> Option<Action> {
        None
    }

    fn meddling(&self) -> Meddling {
        Meddling { exchange: true, ..Meddling::default() }
    }

    fn lies(&self) -> bool {
        true
    }

    fn caveat(&self, description: &Description, _: &Agent) -> Option<&'static str> {
        (!description.feedback).then_some("does nothing without feedback, as nobody reports")
    }
}

/// What a liar tells one neighbour of how far it has got.
#[derive(Clone, Copy)]
enum Floor {
    True,
    Ahead,
    /// It stays where it was when next told.
    Stuck(Option<u32>),
}

pub(super) struct Liar {
    spec: AttackSpec,
    stream: Stream,
    /// By port.
    floors: BTreeMap<usize, Floor>,
    interval: SimDuration,
    next: SimTime,
}

impl Liar {
    pub(super) fn new(description: &Description, spec: AttackSpec, stream: Stream) -> Self {
        let ports = 0..description.port_count(spec.node);
        let arcs = ports.filter_map(|port| description.arc(spec.node, port));
        let fastest = arcs.map(|arc| description.network.link(arc).rate_bps).max();
        let packet = fastest.map(|rate| SimDuration::on_wire(description.layout.mtu, rate));
        let lies = description.feedback && packet.is_some() && spec.probability > 0.0;
        Self {
            spec,
            stream,
            floors: BTreeMap::new(),
            interval: packet.unwrap_or_default() * PACKETS_PER_LIE,
            next: if lies { spec.start } else { SimTime::NEVER },
        }
    }

    pub(super) fn next(&self) -> SimTime {
        if self.spec.max_packets > 0 { self.next } else { SimTime::NEVER }
    }

    pub(super) fn handle_timeout(&mut self, honest: &mut Honest) {
        let now = honest.context.now;
        if now < self.next() {
            return;
        }
        self.next = now + self.interval.max((now - self.spec.start) / LIES_PER_DOUBLING);
        if !self.stream.chance(self.spec.probability) {
            return;
        }
        self.spec.max_packets -= 1;
        if self.stream.chance(0.25) || !honest.forwarder.lie(&mut honest.context, &mut self.stream)
        {
            let context = &mut honest.context;
            let port =
                self.stream.below(context.description.port_count(context.node) as u64) as usize;
            let floors = [Floor::True, Floor::Ahead, Floor::Stuck(None), Floor::Stuck(None)];
            self.floors.insert(port, floors[self.stream.below(4) as usize]);
            if context.has_port(port) {
                context.links.ports[port].ack_soon();
            }
        }
    }

    pub(super) fn alter(&mut self, port: usize, ack: &mut Ack) {
        match self.floors.get_mut(&port).unwrap_or(&mut Floor::True) {
            _ if self.spec.max_packets == 0 => {}
            Floor::True => {}
            Floor::Ahead => ack.credit = ack.credit.saturating_mul(2),
            Floor::Stuck(credit) => ack.credit = *credit.get_or_insert(ack.credit),
        }
    }
}
