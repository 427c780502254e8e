//! Makes an [`Agent`](crate::Agent) of a scheme's keys: the rules that all plain schemes share.

use std::collections::BTreeMap;
use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Op, Stream, Symbol};
use morpho_curve::{Flaw, Label, Model, Real};

use super::keys::{Keys, Signed, Value};
use super::roster::Roster;
use super::route::Routes;
use super::statement::{Digest, Statement};
use crate::agent::Role;
use crate::transfer::Descriptor;
use crate::{Body, Claim, Dealer, Malformed, Message, Sealed, Signature, Slots, Verdict};

/// What all nodes of a transfer share.
#[derive(Clone)]
pub(super) struct Context<V> {
    pub(super) name: &'static str,
    pub(super) descriptor: Arc<Descriptor>,
    pub(super) once_per_period: bool,
    /// Whether a source's key also signs other sources' packets.
    pub(super) sources_share_a_group: bool,
    /// Present if relays sign too.
    pub(super) routes: Option<Arc<Routes>>,
    pub(super) roster: Roster,
    pub(super) keys: Arc<dyn Keys<V>>,
}

impl<V: Value> Context<V> {
    pub(super) fn into_dealer(self) -> Dealer {
        let (descriptor, context) = (self.descriptor.clone(), Arc::new(self));
        Dealer::new(move |node, stream| PlainRole {
            member: context.roster.member_at(node),
            context: context.clone(),
            node,
            stream,
            spent: BTreeMap::new(),
        })
        .described_by(descriptor)
    }

    fn held<'a>(&self, signature: &'a Signature) -> Option<&'a Held<V>> {
        signature.get::<Held<V>>().filter(|held| self.keys.fits(&held.value))
    }

    /// The packet's session and the hash of all that names it, if its generation exists.
    fn digest(&self, message: Message, meter: &mut Meter) -> Option<(usize, Digest)> {
        let generation = self.descriptor.generation(message.generation, meter)?;
        let label = generation.label(self.name, "packet").number(message.slot.into());
        let label = match message.body {
            Body::Bytes(bytes) => label.number(0).bytes(bytes),
            Body::Coded(packet) => {
                meter.record(Op::SymbolCopy, packet.elements().len());
                label.number(1).symbols(packet.coefficients()).symbols(packet.payload())
            }
        };
        Some((generation.session, label.digest(meter)))
    }

    /// What the generation's source says by signing this packet.
    ///
    /// The period is the packet's place in its source's stream. No source has two packets there,
    /// and the packets of different sources share it.
    pub(super) fn statement(&self, message: Message, meter: &mut Meter) -> Option<Statement> {
        let (session, digest) = self.digest(message, meter)?;
        let round = message.generation as usize / self.descriptor.transfer.sessions.len();
        let mut period = Digest::default();
        period[..8].copy_from_slice(&(round as u64).to_le_bytes());
        period[8..10].copy_from_slice(&message.slot.to_le_bytes());
        Some(Statement::single(session, digest, period))
    }
}

/// What a [`Signature`] holds.
struct Held<V> {
    value: V,
    /// The bytes that it arrived as, so that forwarding it compresses nothing.
    bytes: Option<Vec<u8>>,
    /// The nodes that it claims to have been sent by, in order.
    route: Vec<usize>,
    /// The node that it did come from.
    from: Option<usize>,
}

fn hold<V: Value>(value: V) -> Signature {
    Signature::new(Held { value, bytes: None, route: Vec::new(), from: None })
}

impl Signature {
    /// Under a path scheme, the nodes that have sent the packet, from its source to the last
    /// sender; otherwise none. It is only a claim until the signature has been found valid.
    pub fn route(&self) -> &[usize] {
        let real = self.get::<Held<Slots<Real>>>().map(|held| &held.route[..]);
        real.or_else(|| self.get::<Held<Slots<Model>>>().map(|held| &held.route[..]))
            .unwrap_or_default()
    }
}

struct PlainRole<V> {
    context: Arc<Context<V>>,
    node: usize,
    /// The only signer whose secret this node may use.
    member: Option<usize>,
    stream: Stream,
    /// The message signed in each period. Forgetting a generation must not free its periods.
    spent: BTreeMap<Digest, Digest>,
}

impl<V: Value> PlainRole<V> {
    /// What this node may sign for a packet that it sends first. A path starts unsigned, as what
    /// its source signs depends on where the packet goes.
    fn own_statement(&mut self, message: Message, meter: &mut Meter) -> Option<Statement> {
        let member = self.member.filter(|_| self.context.routes.is_none())?;
        let mut statement = self.context.statement(message, meter)?;
        statement.last.signer = member;
        let digest = statement.last.digest;
        let refused = self.context.once_per_period
            && *self.spent.entry(statement.period).or_insert(digest) != digest;
        (!refused).then_some(statement)
    }

    /// What the signature must say for this node to accept the packet.
    fn expected(&self, message: Message, held: &Held<V>, meter: &mut Meter) -> Option<Statement> {
        let context = &*self.context;
        let Some(routes) = &context.routes else {
            return context.statement(message, meter);
        };
        let (session, digest) = context.digest(message, meter)?;
        let (source, _) = context.descriptor.transfer.sessions[session].first()?;
        let plausible = held.route.first() == Some(source)
            && held.route.last() == held.from.as_ref()
            && routes.allows(&held.route, self.node);
        plausible.then(|| routes.statement(context.name, digest, &held.route, self.node, meter))?
    }
}

impl<V: Value> Role for PlainRole<V> {
    fn sign(&mut self, message: Message, meter: &mut Meter) -> Signature {
        self.sign_all(&[message], meter).remove(0)
    }

    fn sign_all(&mut self, messages: &[Message], meter: &mut Meter) -> Vec<Signature> {
        let mut signatures = vec![self.zero_signature(); messages.len()];
        let (places, statements): (Vec<usize>, Vec<Statement>) = (messages.iter().enumerate())
            .filter_map(|(place, &message)| Some((place, self.own_statement(message, meter)?)))
            .unzip();
        let signed = self.context.keys.sign_all(&statements, &mut self.stream, meter);
        places.into_iter().zip(signed).for_each(|(place, value)| signatures[place] = hold(value));
        signatures
    }

    fn open_all(
        &mut self,
        sealed: &[Sealed],
        meter: &mut Meter,
    ) -> Vec<Result<Signature, Malformed>> {
        let (keys, routes) = (&self.context.keys, &self.context.routes);
        let length = keys.signature_bytes();
        let route = |sealed: &Sealed| match (routes, sealed.bytes.get(length..)) {
            (Some(routes), Some(rest)) => routes.decode(rest),
            (None, Some([])) => Ok(Vec::new()),
            _ => Err(Malformed),
        };
        let claimed: Vec<_> = sealed.iter().map(route).collect();
        let encodings: Vec<_> = (sealed.iter().zip(&claimed))
            .filter(|(_, route)| route.is_ok())
            .map(|(sealed, _)| &sealed.bytes[..length])
            .collect();
        let mut decoded = keys.decode_all(&encodings, meter).into_iter();
        let hold = |(sealed, route): (&Sealed, Result<_, _>)| {
            let (route, value) = (route?, decoded.next().ok_or(Malformed)??);
            let bytes = routes.is_none().then(|| sealed.bytes.to_vec());
            Ok(Signature::new(Held { value, bytes, route, from: Some(sealed.from) }))
        };
        sealed.iter().zip(claimed).map(hold).collect()
    }

    fn seal(
        &mut self,
        message: Message,
        signature: &Signature,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let context = &*self.context;
        let held = context.held(signature)?;
        let Some(routes) = &context.routes else {
            return Some(
                held.bytes.clone().unwrap_or_else(|| context.keys.encode(&held.value, meter)),
            );
        };
        let route = [&held.route[..], &[self.node]].concat();
        if !routes.allows(&route, to) {
            return None;
        }
        // No path is valid for a generation that does not exist, so an attacker may sign any.
        let digest = context.digest(message, meter).map_or_else(
            || Label::new(context.name, "no generation").digest(meter),
            |(_, digest)| digest,
        );
        let statement = routes.statement(context.name, digest, &route, to, meter)?;
        let aggregate = context.keys.sign(&statement, Some(&held.value), &mut self.stream, meter);
        let mut bytes = context.keys.encode(&aggregate, meter);
        routes.encode(&route, &mut bytes);
        Some(bytes)
    }

    fn verify(&mut self, claims: &[Claim], meter: &mut Meter) -> Vec<Verdict> {
        let mut items = Vec::with_capacity(claims.len());
        for claim in claims {
            items.push(self.context.held(claim.signature).and_then(|held| {
                let statement = self.expected(claim.message, held, meter)?;
                Some(Signed { statement, signature: &held.value, link: claim.link })
            }));
        }
        let valid = self.context.keys.verify(&items, &mut self.stream, meter);
        let verdict = |valid| if valid { Verdict::Valid } else { Verdict::Invalid };
        valid.into_iter().map(verdict).collect()
    }

    fn combine(
        &mut self,
        _: &[&Signature],
        factors: &[Vec<Symbol>],
        _: &mut Meter,
    ) -> Vec<Signature> {
        vec![self.zero_signature(); factors.len()]
    }

    fn alter(&mut self, signature: &Signature, by: Symbol, meter: &mut Meter) -> Option<Signature> {
        let held = self.context.held(signature)?;
        let (value, route) =
            (self.context.keys.altered(&held.value, by, meter)?, held.route.clone());
        Some(Signature::new(Held { value, bytes: None, route, from: held.from }))
    }

    fn malformed(&mut self, _: Message, flaw: Flaw) -> Option<Vec<u8>> {
        let mut bytes = self.context.keys.malformed(flaw)?;
        if let Some(routes) = &self.context.routes {
            routes.encode(&[self.node], &mut bytes);
        }
        Some(bytes)
    }

    fn zero_signature(&self) -> Signature {
        hold(self.context.keys.zero())
    }

    fn is_linear_in_payload(&self) -> bool {
        false
    }

    fn can_forge(&self) -> bool {
        self.context.sources_share_a_group && self.member.is_some()
    }

    /// A member forges simply by signing, which serves for raw bytes too.
    fn forge(
        &mut self,
        message: Message,
        _: &Signature,
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<(CodedPacket, Signature)> {
        let mut packet = match message.body {
            Body::Coded(packet) if self.can_forge() => packet.clone(),
            _ => return None,
        };
        packet.payload_mut().fill_with(|| Symbol::random(stream));
        let signature = self.sign(Message { body: Body::Coded(&packet), ..message }, meter);
        Some((packet, signature))
    }
}
