//! What has been asked of a node in one class, and what it has asked of others.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::links::Queued;
use crate::pick::{Class, Name, Order, Pick};
use crate::slots::SlotSet;
use crate::store::Generation;
use crate::strategy::context::Context;
use crate::strategy::message::{Message, Slots, Want};
use crate::strategy::plan::Plan;
use crate::strategy::signature::Signature;
use crate::{SimDuration, SimTime};

/// The most rows in the generations that requests keep open.
const MOST_ROWS: usize = 1 << 16;

#[derive(Default)]
struct Peer {
    /// Rows that it waits for, that have been ordered for it, and that have not left yet.
    wanted: SlotSet,
    served: SlotSet,
    unsent: SlotSet,
    /// Rows that it has been asked for and that have not come from anywhere.
    asked: SlotSet,
    /// Whether it may still send rows that have come from elsewhere.
    is_overtaken: bool,
    /// Until when it is not asked, as a row from it was bad, and how often that has happened.
    shunned: (SimTime, u32),
}

struct Request {
    own: SlotSet,
    /// The first sinks on whose behalf it is made. With two, no one sink can make it fail upstream.
    sinks: Vec<usize>,
    ticket: Signature,
    peers: BTreeMap<usize, Peer>,
    asked_at: SimTime,
    touched_at: SimTime,
}

impl Request {
    fn is_unserved(&self) -> bool {
        let waits = |peer: &Peer| !peer.wanted.is_empty() || !peer.unsent.is_empty();
        !self.own.is_empty() || self.peers.values().any(waits)
    }
}

pub(super) struct Requests {
    class: Class,
    requests: BTreeMap<u32, Request>,
    /// Gives the trees, in the class that follows them.
    plan: Option<Arc<Plan>>,
    /// By port, sink and generation, the rows that have been asked for along these trees.
    granted: BTreeMap<(usize, usize, u32), SlotSet>,
    /// How long an answer may take, and a served generation is kept.
    pub(super) patience: SimDuration,
    /// The most generations that an honest sink asks for at once.
    pub(super) window: u32,
    /// When a peer that is shunned may be asked again.
    pub(super) wakes_at: SimTime,
}

impl Requests {
    pub(super) fn new(class: Class) -> Self {
        let (requests, plan, granted, patience, window) = Default::default();
        Self { class, requests, plan, granted, patience, window, wakes_at: SimTime::NEVER }
    }

    #[inline]
    pub(super) fn is_open(&self, generation: u32) -> bool {
        self.requests.contains_key(&generation)
    }

    pub(super) fn is_idle(&self) -> bool {
        self.requests.is_empty()
    }

    fn open(&mut self, context: &mut Context, generation: u32, ticket: Signature) -> &mut Request {
        let most = (MOST_ROWS / context.description.generation_size()).max(4);
        if self.requests.len() >= most && !self.is_open(generation) {
            let oldest = self.requests.iter().min_by_key(|(_, request)| request.touched_at);
            oldest.map(|(&oldest, _)| oldest).and_then(|oldest| self.requests.remove(&oldest));
        }
        let now = context.now;
        context.open(generation);
        let request = self.requests.entry(generation).or_insert_with(|| Request {
            own: SlotSet::default(),
            sinks: Vec::new(),
            ticket,
            peers: BTreeMap::new(),
            asked_at: now,
            touched_at: now,
        });
        let sink = ticket.author as usize;
        let is_seconded = request.sinks.len() < 2 && !request.sinks.contains(&sink);
        request.sinks.extend(is_seconded.then_some(sink));
        // To be asked again after so long shows that a request went astray.
        if is_seconded || now >= request.asked_at + self.patience {
            (request.asked_at, request.ticket) = (now, ticket);
            request.peers.values_mut().for_each(|peer| peer.asked = SlotSet::default());
        }
        request.touched_at = now;
        request
    }

    /// Asks for what the node itself lacks of a generation.
    pub(super) fn want(&mut self, context: &mut Context, generation: u32) {
        let ticket = Want::ticket(context, generation);
        let request = self.open(context, generation, ticket);
        request.own = context.buffer(generation).map(|held| held.lacking()).unwrap_or_default();
        self.advance(context, generation);
    }

    pub(super) fn handle_want(&mut self, context: &mut Context, port: usize, want: &Want) {
        let (description, &Want { generation, ref rows, ticket, .. }) =
            (&context.description, want);
        let Some(sink) = want.sink(context) else { return };
        // Requests are served in turn, so one sink must not put more than its share in line.
        let is_theirs = |request: &&Request| request.sinks == [sink] && request.is_unserved();
        let is_greedy = !self.requests.get(&generation).is_some_and(Request::is_unserved)
            && self.requests.values().filter(is_theirs).count() > self.window as usize;
        if generation >= description.generations
            || !context.links.ports[port].sends_data
            || is_greedy
        {
            return;
        }
        let rows = rows.set();
        let mut rows: SlotSet =
            rows.iter().filter(|&row| description.has_row(generation, row.into())).collect();
        // Trees go before floods, so each row is to be had that way only once.
        if self.class == Class::Routed {
            if self.granted.len() >= MOST_ROWS {
                self.granted.pop_first();
            }
            let granted = self.granted.entry((port, sink, generation)).or_default();
            (rows, *granted) = (rows.minus(granted), granted.or(&rows));
        }
        let peer = self.open(context, generation, ticket).peers.entry(port).or_default();
        peer.wanted = peer.wanted.or(&rows).minus(&peer.unsent);
        context.resupply(generation, port);
        self.advance(context, generation);
    }

    pub(super) fn handle_cancel(&mut self, context: &mut Context, port: usize, generation: u32) {
        let Some(peer) = self.peer(generation, port) else { return };
        (peer.wanted, peer.served, peer.unsent) = Default::default();
        let stays = |queued: &Queued| {
            (queued.header.generation, queued.order.class) != (generation, self.class)
        };
        context.links.ports[port].pulled.retain(stays);
        self.advance(context, generation);
    }

    fn peer(&mut self, generation: u32, port: usize) -> Option<&mut Peer> {
        self.requests.get_mut(&generation)?.peers.get_mut(&port)
    }

    /// Takes a packet that the node has gained, and says whether it had asked for it.
    #[inline]
    pub(super) fn gained(
        &mut self,
        context: &mut Context,
        generation: u32,
        name: Name,
        from: Option<usize>,
    ) -> bool {
        let Some(request) = self.requests.get_mut(&generation) else { return false };
        let mut was_asked = false;
        for (&port, peer) in &mut request.peers {
            let Ok(row) = u16::try_from(name) else { break };
            if peer.asked.contains(row) {
                peer.asked.remove(row);
                peer.is_overtaken |= from != Some(port);
                was_asked = true;
            }
            if from == Some(port) {
                peer.wanted.remove(row);
            }
        }
        request.touched_at = context.now;
        self.advance(context, generation);
        was_asked
    }

    #[inline]
    pub(super) fn sent(&mut self, generation: u32, order: Order) {
        if let Pick::Held(row) = order.pick
            && let Some(peer) = self.peer(generation, order.port)
        {
            peer.unsent.remove(row as u16);
        }
    }

    /// Sends a row once more, if its receiver has not cancelled it.
    pub(super) fn resend(&mut self, context: &mut Context, generation: u32, order: Order) {
        if let Pick::Held(row) = order.pick
            && let Some((peer, row)) = self.peer(generation, order.port).zip(row.try_into().ok())
            && peer.served.contains(row)
        {
            peer.unsent.remove(row);
            peer.wanted.insert(row);
        }
        self.advance(context, generation);
    }

    /// A row from this port has been disowned. In a flood the node cannot tell whether that peer
    /// made it bad or only passed it on, so the others get a start on it that doubles each time.
    pub(super) fn shuns(&mut self, context: &Context, generation: u32, port: usize) -> bool {
        let has_choice = context.links.ports.iter().filter(|link| link.receives_data).count() > 1;
        let request = self.requests.get_mut(&generation);
        let Some(request) = request.filter(|_| has_choice) else {
            return false;
        };
        let peer = request.peers.entry(port).or_default();
        let (until, times) = &mut peer.shunned;
        if *until <= context.now {
            *until = context.now + context.links.ports[port].round_trip() * (1 << *times);
            *times = (*times + 1).min(16);
        }
        peer.asked = SlotSet::default();
        self.wakes_at = self.wakes_at.min(*until);
        true
    }

    pub(super) fn handle_timeout(&mut self, context: &mut Context) {
        let now = context.now;
        if self.wakes_at <= now {
            let peers = self.requests.values().flat_map(|request| request.peers.values());
            let times = peers.map(|peer| peer.shunned.0).filter(|&until| until > now);
            self.wakes_at = times.min().unwrap_or(SimTime::NEVER);
            for generation in self.requests.keys().copied().collect::<Vec<_>>() {
                self.advance(context, generation);
            }
        }
        self.requests
            .retain(|_, request| now < request.touched_at + self.patience || request.is_unserved());
    }

    /// Sends what is held, and asks for what is not.
    pub(super) fn advance(&mut self, context: &mut Context, generation: u32) {
        let Some(request) = self.requests.get_mut(&generation) else { return };
        let Some(state) = context.store.generations.get(&generation) else { return };
        let floods = self.class == Class::Flooded;
        let (buffer, mut held) = (&state.buffer, state.buffer.slots.clone());
        // A row is of no use without its source's material, which asking for it brings.
        let parts = context.description.parts(generation).zip(&state.material);
        let bare = parts.filter(|(_, material)| material.is_none());
        bare.flat_map(|(part, _)| part.rows).for_each(|row| held.remove(row as u16));
        request.own = if buffer.is_full() { SlotSet::default() } else { request.own.minus(&held) };
        // The rows that anybody lacks, and those that two do, so that nobody is asked on its own behalf.
        let (mut once, mut twice) = (request.own.clone(), request.own.clone());
        for (&port, peer) in &mut request.peers {
            let ready = peer.wanted.and(&held);
            for row in ready.iter() {
                let pick = Pick::Held(row.into());
                context.order(generation, Order { port, pick, class: self.class });
            }
            (peer.served, peer.unsent) = (peer.served.or(&ready), peer.unsent.or(&ready));
            peer.wanted = peer.wanted.minus(&held);
            (twice, once) = (twice.or(&once.and(&peer.wanted)), once.or(&peer.wanted));
        }
        if let Some((_, part)) = context.description.own_part(context.node, generation) {
            let own = part.rows.map(|row| row as u16).collect();
            let is_unasked = |state: &Generation| state.sign_from == SimTime::NEVER;
            if !once.and(&own).is_empty()
                && context.store.generations.get(&generation).is_some_and(|state| is_unasked(state))
            {
                context.produce(generation);
            }
            (once, twice) = (once.minus(&own), twice.minus(&own));
        }
        if once.is_empty() {
            for (&port, peer) in &mut request.peers {
                if std::mem::take(&mut peer.is_overtaken)
                    | !std::mem::take(&mut peer.asked).is_empty()
                {
                    Message::Cancel { generation, floods }.send(context, port);
                }
            }
            return;
        }

        let mut asks = BTreeMap::<usize, SlotSet>::new();
        if floods {
            let others = |port| match request.peers.get(&port) {
                Some(peer) => (port, once.minus(&peer.wanted).or(&twice)),
                None => (port, once.clone()),
            };
            asks.extend(context.inputs().into_iter().map(others));
        } else if let Some(plan) = &self.plan {
            let asked = |row| request.peers.values().any(|peer| peer.asked.contains(row));
            for row in once.iter().filter(|&row| !asked(row)) {
                let arc = plan.parent(&context.description, context.node, generation, row);
                let port = arc.and_then(|arc| context.description.port(context.node, arc ^ 1));
                port.into_iter().for_each(|port| asks.entry(port).or_default().insert(row));
            }
        }
        for (port, rows) in asks {
            let peer = request.peers.entry(port).or_default();
            let rows = rows.minus(&peer.asked);
            if rows.is_empty() || context.now < peer.shunned.0 {
                continue;
            }
            peer.asked = peer.asked.or(&rows);
            context.expect(generation, rows.iter().map(Name::from));
            let (rows, ticket) = (Slots::of(&rows), request.ticket);
            Message::Want(Want { generation, rows, floods, ticket }).send(context, port);
        }
    }

    /// Follows other trees. What was asked along the old ones is asked again.
    pub(super) fn reroute(&mut self, context: &mut Context, plan: Arc<Plan>) {
        let old = self.plan.replace(plan.clone());
        self.granted.clear();
        let mut changed = Vec::new();
        for (&generation, request) in &mut self.requests {
            for (&port, peer) in &mut request.peers {
                let arc = Some(context.links.ports[port].arc ^ 1);
                let stays = |&row: &u16| {
                    plan.parent(&context.description, context.node, generation, row) == arc
                };
                let kept: SlotSet = peer.asked.iter().filter(stays).collect();
                peer.is_overtaken |= kept != peer.asked;
                peer.asked = kept;
            }
            changed.extend(old.is_some().then_some(generation));
        }
        changed.into_iter().for_each(|generation| self.advance(context, generation));
    }
}
