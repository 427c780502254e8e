//! Wraps an honest node, and alters what it sends. Attacks cost their node no CPU time.

use morpho_coding::{Meter, Stream};

use super::kind::AttackSpec;
use super::lie::Liar;
use super::meddling::Meddling;
use super::scene::{Action, Attack, Scene};
use super::zero;
use crate::codec::Piece;
use crate::confirmation::Passing;
use crate::honest::Honest;
use crate::links::{Departure, Queued};
use crate::strategy::Context;
use crate::{DropReason, Header, Kind, Mark, Packet, SimTime, Transmit};

type Sent = (Kind, Packet, Mark);

struct Running {
    spec: AttackSpec,
    attack: Box<dyn Attack>,
    /// Apart from `details`, so that the scheme does not change which packets are hit.
    chances: Stream,
    details: Stream,
}

impl Running {
    fn takes_chance(&mut self, now: SimTime, insists: bool) -> bool {
        let chosen = self.chances.chance(self.spec.probability) || insists;
        chosen && now >= self.spec.start && self.spec.max_packets > 0
    }

    fn attempt(&mut self, now: SimTime, scene: &mut Scene) -> Option<Action> {
        if !self.takes_chance(now, self.attack.insists(scene.port)) {
            return None;
        }
        let action = self.attack.tamper(scene, &mut self.details)?;
        self.spec.max_packets -= 1;
        Some(action)
    }
}

/// All the attacks of one node. The first that acts on a packet has it.
pub(crate) struct Attacker {
    attacks: Vec<Running>,
    /// A well-formed packet for floods to spoil: the last that the node sent, or else zeros.
    sample: Piece,
    liar: Option<Liar>,
}

impl Attacker {
    /// `None` if none of the attacks is this node's.
    pub(crate) fn around(honest: &mut Honest, attacks: &[AttackSpec]) -> Option<Self> {
        let Context { description, node, agent, encoder, .. } = &mut honest.context;
        let start = |(index, spec): (u64, &AttackSpec)| Running {
            spec: *spec,
            attack: spec.kind.build(),
            chances: Stream::new(description.seed, "attack chances", index),
            details: Stream::new(description.seed, "attack details", index),
        };
        let own = (0..).zip(attacks).filter(|(_, spec)| spec.node == *node);
        let attacks: Vec<Running> = own.map(start).collect();
        (!attacks.is_empty()).then(|| {
            encoder.keeps_pieces = true;
            let (content, signature) = (zero::content(&description.layout), agent.zero_signature());
            let lies = attacks.iter().find(|running| running.attack.lies());
            let liar =
                lies.map(|running| Liar::new(description, running.spec, running.details.clone()));
            Self { attacks, sample: Piece { slot: 0, content, signature, mark: Mark::CLEAN }, liar }
        })
    }

    /// From when it wants every free moment of its links.
    pub(crate) fn floods_from(&self) -> SimTime {
        let floods = |running: &&Running| {
            running.attack.adds_packets()
                && running.spec.max_packets > 0
                && running.spec.probability > 0.0
        };
        self.attacks
            .iter()
            .filter(floods)
            .map(|running| running.spec.start)
            .min()
            .unwrap_or(SimTime::NEVER)
    }

    pub(crate) fn next_lie(&self) -> SimTime {
        self.liar.as_ref().map_or(SimTime::NEVER, Liar::next)
    }

    pub(crate) fn handle_timeout(&mut self, honest: &mut Honest) {
        self.liar.iter_mut().for_each(|liar| liar.handle_timeout(honest));
    }

    pub(crate) fn poll_transmit(&mut self, honest: &mut Honest) -> Option<Transmit> {
        let now = honest.context.now;
        loop {
            let port = match honest.context.links.poll(now, self.floods_from())? {
                (port, Departure::Numbered) => {
                    return honest.context.links.send_numbered(now, port);
                }
                (port, Departure::Ack) => {
                    let mut ack = honest.ack(port);
                    self.liar.iter_mut().for_each(|liar| liar.alter(port, &mut ack));
                    return Some(honest.context.links.send_ack(now, port, &ack));
                }
                (port, Departure::Turn) => port,
            };
            let added = self.add(&mut honest.context, port).map(|sent| (sent, false));
            let Some(((kind, mut message, mark), tracked)) =
                added.or_else(|| self.intercept(honest, port))
            else {
                continue;
            };
            // An attacker signs too, as its packets would not be looked at otherwise.
            if let Some(accountability) =
                honest.accountability.as_mut().filter(|_| mark.is_injected())
            {
                accountability.sign(&mut message, &mut Meter::new());
            }
            return honest.context.links.launch(now, port, kind, (message, mark), tracked);
        }
    }

    /// The first attack that `wants` something other than a packet of data, and takes its chance.
    fn meddler(&mut self, now: SimTime, wants: impl Fn(Meddling) -> bool) -> Option<&mut Running> {
        let mut able = self.attacks.iter_mut().filter(|running| wants(running.attack.meddling()));
        let running = able.find_map(|it| it.takes_chance(now, false).then_some(it))?;
        running.spec.max_packets -= 1;
        Some(running)
    }

    /// Sees part of a letter that its node is to pass on, and says whether it goes.
    pub(crate) fn meddle(&mut self, context: &mut Context, passing: &mut Passing) -> bool {
        let tag_bytes = context.description.layout.material_bytes;
        let wants = |meddling: Meddling| meddling.reaches(&passing.part, tag_bytes);
        let Some(running) = self.meddler(context.now, wants) else { return true };
        running.attack.meddling().apply(context, passing, &mut running.details)
    }

    /// What takes the place of a generation's tag.
    fn swap_tag(&mut self, context: &mut Context, queued: &Queued) -> Option<Sent> {
        let tagger = context.agent.tagger().filter(|_| queued.header.kind == Kind::Material)?;
        self.meddler(context.now, |meddling| meddling.tags)?;
        let message = Packet::new(queued.header, tagger.alter(queued.message.body()).into());
        Some((Kind::Material, message, Mark::attacked(false)))
    }

    /// An extra message for a link that is free.
    fn add(&mut self, context: &mut Context, port: usize) -> Option<Sent> {
        let Context { now, description, links, store, agent, .. } = context;
        let link = &links.ports[port];
        // The generation that its victim is least likely to have finished.
        let newest =
            store.frontier.max(link.outbox.back().map_or(0, |queued| queued.header.generation));
        let generation = match link.limit {
            u32::MAX => newest,
            limit => limit.min(description.generations).saturating_sub(1),
        };
        let (to, header) =
            (link.peer, links.next_header(port, Header::new(Kind::Data, generation, 0)));
        let mut scene =
            Scene { description, agent, port, to, header, piece: &self.sample, message: &[] };
        let mut adding = self.attacks.iter_mut().filter(|running| running.attack.adds_packets());
        let action = adding.find_map(|running| running.attempt(*now, &mut scene))?;
        let sent = outcome(action, description.layout.signature_bytes)?;
        links.number(port, header);
        Some(sent)
    }

    /// The honest node's next message or what takes its place, and whether the link tracks it.
    /// A message whose number never arrives seems lost, and so comes by here again.
    fn intercept(&mut self, honest: &mut Honest, port: usize) -> Option<(Sent, bool)> {
        let queued = honest.take_message(port)?;
        let Queued { header, ref message, mark, ref piece, .. } = queued;
        let untouched = Some(((header.kind, message.clone(), mark), true));
        let Some(piece) = piece else {
            return self.swap_tag(&mut honest.context, &queued).map(|it| (it, true)).or(untouched);
        };
        if self.floods_from() < SimTime::NEVER {
            self.sample = (**piece).clone();
        }
        let Context { now, description, links, agent, .. } = &mut honest.context;
        let (bytes, layout) = (message.to_vec(), description.layout);
        let (to, unsigned) =
            (links.ports[port].peer, &bytes[..bytes.len() - layout.accountability_bytes]);
        let mut scene = Scene { description, agent, port, to, header, piece, message: unsigned };
        let mut replacing =
            self.attacks.iter_mut().filter(|running| !running.attack.adds_packets());
        let Some(action) = replacing.find_map(|running| running.attempt(*now, &mut scene)) else {
            self.attacks.iter_mut().for_each(|running| running.attack.watch(&scene));
            return untouched;
        };
        let sent = outcome(action, layout.signature_bytes);
        let numbering = |header: Header| (header.kind, header.sequence, header.fragments);
        let is_tracked = sent.as_ref().and_then(|sent| sent.1.header()).map(numbering)
            == Some(numbering(header));
        if !is_tracked {
            links.keep_back(*now, queued, sent.is_none());
        }
        if sent.is_none() {
            honest.note_unsent(port, header, DropReason::Withheld);
        }
        sent.map(|sent| (sent, is_tracked))
    }
}

fn outcome(action: Action, signature_bytes: usize) -> Option<Sent> {
    let (message, breaks_signature) = match action {
        Action::Withhold => return None,
        Action::Invalid(message) => (message, signature_bytes > 0),
        Action::Valid(message) => (message, false),
    };
    Some((Kind::Data, message.into(), Mark::attacked(breaks_signature)))
}
