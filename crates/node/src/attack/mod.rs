//! Dishonest nodes. An attacker runs the honest state machine with its node's own keys, and an
//! attack sees each data packet as it is about to leave. Attacks cost their node no CPU time.

mod cancel;
mod coefficients;
mod drop;
mod flood;
mod forge;
mod garbage;
mod payload;
mod replay;
mod signature;
mod stale;
mod widen;
mod zero;

use std::fmt;

use morpho_coding::{Meter, Stream};
use morpho_schemes::{Agent, Signature};

use crate::buffer::Piece;
use crate::wire::Content;
use crate::{Header, Mark, Protocol, SimTime};

const KINDS: &[AttackKind] = &[
    AttackKind::of::<payload::Payload>("payload", "Replaces the payload."),
    AttackKind::of::<coefficients::Coefficients>("coefficients", "Alters a coefficient."),
    AttackKind::of::<signature::AlterSignature>("signature", "Alters the signature."),
    AttackKind::of::<garbage::Garbage>(
        "garbage",
        "Sends truncated packets, bad points and absurd headers.",
    ),
    AttackKind::of::<replay::Replay>("replay", "Passes off a packet from another generation."),
    AttackKind::of::<zero::Zero>("zero", "Sends the all-zero packet."),
    AttackKind::of::<stale::Stale>("stale", "Sends valid packets that add no rank."),
    AttackKind::of::<widen::Widen>(
        "widen",
        "Sends valid packets at the greatest coefficient width.",
    ),
    AttackKind::of::<cancel::Cancel>(
        "cancel",
        "Sends pairs whose errors cancel in an unweighted batch.",
    ),
    AttackKind::of::<flood::Flood>("flood", "Sends extra forgeries at line rate."),
    AttackKind::of::<drop::Withhold>("drop", "Withholds data."),
    AttackKind::of::<forge::Forge>("forge", "Uses the best known forgery that its keys allow."),
];

/// One of the known attacks.
#[derive(Clone, Copy)]
pub struct AttackKind {
    name: &'static str,
    summary: &'static str,
    build: fn() -> Box<dyn Attack>,
}

impl AttackKind {
    const fn of<A: Attack + Default + 'static>(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, build: || Box::new(A::default()) }
    }

    /// Every attack.
    pub fn all() -> &'static [Self] {
        KINDS
    }

    /// The attack of this name.
    pub fn named(name: &str) -> Option<Self> {
        KINDS.iter().find(|kind| kind.name == name).copied()
    }

    /// Its name in scenarios and results.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it does, in a sentence.
    pub fn summary(self) -> &'static str {
        self.summary
    }
}

impl PartialEq for AttackKind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for AttackKind {}

impl fmt::Debug for AttackKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// An attack by one node.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttackSpec {
    /// Who attacks.
    pub node: usize,
    /// How.
    pub kind: AttackKind,
    /// The chance that it takes each opportunity.
    pub probability: f64,
    /// When it begins.
    pub start: SimTime,
    /// The most packets that it replaces, adds or withholds.
    pub max_packets: u64,
}

impl AttackSpec {
    /// An attack on every packet, from the start.
    pub fn new(node: usize, kind: AttackKind) -> Self {
        Self { node, kind, probability: 1.0, start: SimTime::ZERO, max_packets: u64::MAX }
    }

    /// How the attack falls short of its name in this transfer, if it does.
    pub fn caveat(&self, protocol: &Protocol) -> Option<&'static str> {
        let agent = protocol.dealer.agent(self.node, Stream::new(0, "unused", 0));
        (self.kind.build)().caveat(protocol, &agent)
    }
}

/// An honest packet about to leave, and the means to make another.
pub(crate) struct Scene<'a> {
    pub(crate) protocol: &'a Protocol,
    pub(crate) agent: &'a mut Agent,
    pub(crate) port: usize,
    pub(crate) to: usize,
    pub(crate) header: Header,
    pub(crate) piece: &'a Piece,
    pub(crate) message: &'a [u8],
}

impl Scene<'_> {
    /// A message with this packet's header, unless the scheme refuses to seal it.
    fn encode(&mut self, content: &Content, signature: &Signature) -> Option<Vec<u8>> {
        let (meter, header) = (&mut Meter::new(), self.header);
        let message = content.message(header.generation, header.slot);
        let sealed = self.agent.seal(message, signature, self.to, meter)?;
        Some(self.protocol.layout.write(header, content, &sealed, meter).to_vec())
    }

    /// An earlier message again, numbered as this packet is.
    fn renumbered(&self, mut message: Vec<u8>) -> Option<Vec<u8>> {
        let Header { generation, slot, .. } = Header::decode(&message)?;
        Header { generation, slot, ..self.header }.stamp(&mut message);
        Some(message)
    }
}

/// What happens in place of an honest packet.
pub(crate) enum Deed {
    Withhold,
    /// `breaks_signature` tells the observer what the contents alone may not show.
    Send {
        message: Vec<u8>,
        breaks_signature: bool,
    },
}

impl Deed {
    fn invalid(message: Vec<u8>) -> Self {
        Self::Send { message, breaks_signature: true }
    }

    fn verifying(message: Vec<u8>) -> Self {
        Self::Send { message, breaks_signature: false }
    }
}

trait Attack: Send {
    /// Acts on a packet, or returns `None` if it cannot yet and the packet goes as it is.
    fn strike(&mut self, scene: &mut Scene, stream: &mut Stream) -> Option<Deed>;

    /// Sees a packet that it has left alone.
    fn watch(&mut self, _scene: &Scene) {}

    /// Whether it must have the next packet on a port, to finish what it began.
    fn insists(&self, _port: usize) -> bool {
        false
    }

    /// Whether it sends whenever a link is free, rather than in place of honest packets.
    fn adds_packets(&self) -> bool {
        false
    }

    /// How it falls short of its name under a protocol.
    fn caveat(&self, _protocol: &Protocol, _agent: &Agent) -> Option<&'static str> {
        None
    }
}

struct Running {
    spec: AttackSpec,
    attack: Box<dyn Attack>,
    /// Apart from `details`, so that the scheme does not change which packets are hit.
    chances: Stream,
    details: Stream,
}

impl Running {
    fn attempt(&mut self, now: SimTime, scene: &mut Scene) -> Option<Deed> {
        let chosen = self.chances.chance(self.spec.probability) || self.attack.insists(scene.port);
        if !chosen || now < self.spec.start || self.spec.max_packets == 0 {
            return None;
        }
        let deed = self.attack.strike(scene, &mut self.details)?;
        self.spec.max_packets -= 1;
        Some(deed)
    }
}

/// All the attacks of one node. The first that acts on a packet has it.
pub(crate) struct Attacker {
    attacks: Vec<Running>,
    /// A well-formed packet for floods to spoil: the last that the node sent, or else zeros.
    sample: Piece,
}

impl Attacker {
    pub(crate) fn new(protocol: &Protocol, node: usize) -> Option<Self> {
        let seed = protocol.settings.seed;
        let start = |(index, spec): (u64, &AttackSpec)| Running {
            spec: *spec,
            attack: (spec.kind.build)(),
            chances: Stream::new(seed, "attack chances", index),
            details: Stream::new(seed, "attack details", index),
        };
        let own = (0..).zip(&protocol.attacks).filter(|(_, spec)| spec.node == node);
        let attacks: Vec<Running> = own.map(start).collect();
        (!attacks.is_empty()).then(|| {
            let signature =
                protocol.dealer.agent(node, Stream::new(0, "unused", 0)).zero_signature();
            let sample =
                Piece { slot: 0, content: zero::content(protocol), signature, mark: Mark::CLEAN };
            Self { attacks, sample }
        })
    }

    pub(crate) fn intercept(&mut self, now: SimTime, scene: &mut Scene) -> Option<Deed> {
        if self.floods_from().is_some() {
            self.sample = scene.piece.clone();
        }
        let mut replacing =
            self.attacks.iter_mut().filter(|running| !running.attack.adds_packets());
        let deed = replacing.find_map(|running| running.attempt(now, scene));
        if deed.is_none() {
            self.attacks.iter_mut().for_each(|running| running.attack.watch(scene));
        }
        deed
    }

    /// From when it wants every free moment of its links, if it does.
    pub(crate) fn floods_from(&self) -> Option<SimTime> {
        let floods = |running: &&Running| {
            running.attack.adds_packets()
                && running.spec.max_packets > 0
                && running.spec.probability > 0.0
        };
        self.attacks.iter().filter(floods).map(|running| running.spec.start).min()
    }

    /// An extra message for a link that is free.
    pub(crate) fn flood(
        &mut self,
        now: SimTime,
        protocol: &Protocol,
        agent: &mut Agent,
        to: usize,
        header: Header,
    ) -> Option<Vec<u8>> {
        let mut scene =
            Scene { protocol, agent, port: 0, to, header, piece: &self.sample, message: &[] };
        let mut adding = self.attacks.iter_mut().filter(|running| running.attack.adds_packets());
        match adding.find_map(|running| running.attempt(now, &mut scene))? {
            Deed::Send { message, .. } => Some(message),
            Deed::Withhold => None,
        }
    }
}
