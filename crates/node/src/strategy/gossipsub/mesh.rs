//! A node's mesh, and what it holds against its peers.

use std::collections::BTreeMap;

use super::rpc::Rpc;
use super::settings::Gossipsub;
use crate::strategy::context::Context;
use crate::{SimDuration, SimTime};

const BACKOFF: SimDuration = SimDuration::from_nanos(60_000_000_000);
/// Invalid messages after which, by Lighthouse's weights, gossip with a peer ends, and after which
/// it is ignored. One has it pruned.
const INVALID_TO_END_GOSSIP: u32 = 7;
const INVALID_TO_IGNORE: u32 = 13;

/// An edge runs from the node that dialled.
pub(super) fn has_dialled(arc: usize) -> bool {
    arc.is_multiple_of(2)
}

pub(super) fn accepts_graft(settings: &Gossipsub, size: usize, has_dialled: bool) -> bool {
    size < settings.mesh_high || has_dialled
}

#[derive(Default)]
struct Peer {
    invalid: u32,
    backoff_until: SimTime,
    grafted_at: Option<SimTime>,
}

pub(super) struct Mesh {
    pub(super) ports: Vec<usize>,
    peers: BTreeMap<usize, Peer>,
    /// Whether the next heartbeat may have to prune or graft.
    pub(super) has_changed: bool,
}

impl Mesh {
    pub(super) fn new(ports: Vec<usize>) -> Self {
        Self { ports, peers: BTreeMap::new(), has_changed: false }
    }

    fn invalid(&self, port: usize) -> u32 {
        self.peers.get(&port).map_or(0, |peer| peer.invalid)
    }

    pub(super) fn gossips_with(&self, port: usize) -> bool {
        self.invalid(port) < INVALID_TO_END_GOSSIP
    }

    pub(super) fn ignores(&self, port: usize) -> bool {
        self.invalid(port) >= INVALID_TO_IGNORE
    }

    pub(super) fn blame(&mut self, port: usize) {
        let invalid = &mut self.peers.entry(port).or_default().invalid;
        *invalid = invalid.saturating_add(1);
        self.has_changed |= self.ports.contains(&port);
    }

    /// Whether a peer has been pushed all that the node has gained since this time.
    pub(super) fn has_had(&self, port: usize, since: SimTime) -> bool {
        let grafted_at = self.peers.get(&port).and_then(|peer| peer.grafted_at);
        self.ports.contains(&port) && grafted_at.is_none_or(|at| at < since)
    }

    fn is_welcome(&self, port: usize, now: SimTime) -> bool {
        self.peers.get(&port).is_none_or(|peer| peer.invalid == 0 && peer.backoff_until <= now)
    }

    fn add(&mut self, port: usize, now: SimTime) {
        self.ports.push(port);
        self.peers.entry(port).or_default().grafted_at = Some(now);
        self.has_changed = true;
    }

    pub(super) fn remove(&mut self, port: usize, now: SimTime) {
        self.ports.retain(|&other| other != port);
        self.peers.entry(port).or_default().backoff_until = now + BACKOFF;
        self.has_changed = true;
    }

    fn prune(&mut self, context: &mut Context, port: usize) {
        self.remove(port, context.now);
        Rpc::Prune.send(context, port);
    }

    pub(super) fn handle_graft(
        &mut self,
        context: &mut Context,
        settings: &Gossipsub,
        port: usize,
    ) {
        let dialled = context.description.arc(context.node, port).is_some_and(has_dialled);
        if self.ports.contains(&port) {
        } else if self.is_welcome(port, context.now)
            && accepts_graft(settings, self.ports.len(), dialled)
        {
            self.add(port, context.now);
        } else {
            self.prune(context, port);
        }
    }

    /// A heartbeat's upkeep.
    pub(super) fn maintain(&mut self, context: &mut Context, settings: &Gossipsub) {
        let polluters: Vec<usize> =
            self.ports.iter().copied().filter(|&port| self.invalid(port) > 0).collect();
        polluters.into_iter().for_each(|port| self.prune(context, port));
        let (size, now) = (self.ports.len(), context.now);
        if size < settings.mesh_low {
            let is_free = |&port: &usize| {
                context.has_port(port) && !self.ports.contains(&port) && self.is_welcome(port, now)
            };
            let free = (0..context.description.port_count(context.node)).filter(is_free).collect();
            for port in context.sample(free, settings.mesh - size) {
                self.add(port, now);
                Rpc::Graft.send(context, port);
            }
        } else if size > settings.mesh_high {
            for port in context.sample(self.ports.clone(), size - settings.mesh) {
                self.prune(context, port);
            }
        }
        self.has_changed = false;
    }
}
