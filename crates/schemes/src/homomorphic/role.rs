//! Makes an [`Agent`](crate::Agent) of a [`Party`]: the rules that all homomorphic schemes share.

use std::sync::Arc;

use morpho_coding::{CodedPacket, Meter, Op, Stream, Symbol};
use morpho_curve::{Backend, Crypto, Flaw, Model, Real};

use super::{Batch, Party, Scheme, Weighted};
use crate::agent::Role;
use crate::handle::AnyScheme;
use crate::search::{batch_weight, find_valid};
use crate::transfer::Descriptor;
use crate::{
    Body, Claim, Dealer, Generation, Info, Layout, Malformed, Message, Sealed, Signature, Sizes,
    Slots, Transfer, Unsupported, Verdict,
};

/// A homomorphic scheme in the registry.
pub(crate) struct Homomorphic<S>(pub(crate) S);

impl<S: Scheme> Homomorphic<S> {
    fn deal_on<B: Backend>(&self, transfer: &Transfer) -> Result<Dealer, Unsupported> {
        let (keys, name) = (self.0.deal::<B>(transfer)?, self.0.info().name);
        if keys.public_keys.len() != transfer.signers().count() {
            return Err(Unsupported::new(
                format!("`{name}` did not deal one public key for each source"),
                "give `Keys::new` one fingerprint for each of `Transfer::signers`",
            ));
        }
        let descriptor = Arc::new(Descriptor::new(name, transfer, &keys.public_keys));
        let (layout, shared) = (self.0.layout(transfer), descriptor.clone());
        let dealer = Dealer::new(move |node, stream| HomomorphicRole {
            descriptor: shared.clone(),
            party: (keys.party)(node),
            layout,
            node,
            stream,
        });
        Ok(dealer.described_by(descriptor))
    }
}

impl<S: Scheme> AnyScheme for Homomorphic<S> {
    fn info(&self) -> Info {
        self.0.info()
    }

    fn sizes(&self, transfer: &Transfer) -> Sizes {
        self.0.sizes(transfer)
    }

    fn deal(&self, transfer: &Transfer, crypto: Crypto) -> Result<Dealer, Unsupported> {
        match crypto {
            Crypto::Real => self.deal_on::<Real>(transfer),
            Crypto::Model => self.deal_on::<Model>(transfer),
        }
    }
}

/// What a [`Signature`] holds.
struct Held<B: Backend> {
    slots: Slots<B>,
    /// The bytes that it arrived as, so that forwarding it compresses nothing.
    bytes: Option<Box<[u8]>>,
    /// What those bytes say, if that is not `slots`.
    wire: Option<Box<Slots<B>>>,
}

fn hold<B: Backend>(slots: Slots<B>) -> Signature {
    Signature::new(Held { slots, bytes: None, wire: None })
}

fn held<B: Backend>(signature: &Signature, layout: Layout) -> Option<&Held<B>> {
    let held = signature.get::<Held<B>>()?;
    (held.slots.layout() == layout).then_some(held)
}

/// The message's packet, if it has exactly the transfer's shape. Appending a zero symbol would
/// otherwise keep a signature valid.
fn packet_of<'a>(message: Message<'a>, transfer: &Transfer) -> Option<&'a CodedPacket> {
    match message.body {
        Body::Coded(packet) if packet.shape() == transfer.shape => Some(packet),
        _ => None,
    }
}

fn resolve<'a>(
    descriptor: &'a Descriptor,
    message: Message<'a>,
    meter: &mut Meter,
) -> Option<(Generation<'a>, &'a CodedPacket)> {
    let packet = packet_of(message, &descriptor.transfer)?;
    Some((descriptor.generation(message.generation, meter)?, packet))
}

struct HomomorphicRole<B: Backend> {
    descriptor: Arc<Descriptor>,
    party: Box<dyn Party<B>>,
    layout: Layout,
    node: usize,
    stream: Stream,
}

impl<B: Backend> Role for HomomorphicRole<B> {
    fn can_verify(&self) -> bool {
        self.party.can_verify()
    }

    fn announce(&mut self, index: u32, rows: &[CodedPacket], meter: &mut Meter) -> Option<Vec<u8>> {
        let generation = self.descriptor.generation(index, meter)?;
        let position = generation.position_of(self.node)?;
        if (rows.iter()).any(|row| row.shape() != self.descriptor.transfer.shape) {
            return None;
        }
        self.party.announce(&generation, position, rows, meter)
    }

    fn admit(&mut self, index: u32, position: usize, bytes: &[u8], meter: &mut Meter) -> bool {
        (self.descriptor.generation(index, meter)).is_some_and(|generation| {
            position < generation.sources.len()
                && self.party.admit(&generation, position, bytes, meter)
        })
    }

    fn sign(&mut self, message: Message, meter: &mut Meter) -> Signature {
        self.sign_all(&[message], meter).remove(0)
    }

    fn sign_all(&mut self, messages: &[Message], meter: &mut Meter) -> Vec<Signature> {
        meter.record(Op::SignatureHandling, messages.len());
        let mut signatures = Vec::with_capacity(messages.len());
        for run in messages.chunk_by(|a, b| a.generation == b.generation) {
            let packets = run.iter().map(|&message| packet_of(message, &self.descriptor.transfer));
            let signed = (packets.collect::<Option<Vec<_>>>())
                .zip(self.descriptor.generation(run[0].generation, meter))
                .and_then(|(packets, generation)| {
                    self.party.sign(&generation, &packets, &mut self.stream, meter)
                });
            match signed.filter(|signed| signed.len() == run.len()) {
                Some(signed) => signatures.extend(signed.into_iter().map(hold)),
                None => signatures.extend(vec![self.zero_signature(); run.len()]),
            }
        }
        signatures
    }

    fn open_all(
        &mut self,
        sealed: &[Sealed],
        meter: &mut Meter,
    ) -> Vec<Result<Signature, Malformed>> {
        meter.record(Op::SignatureHandling, sealed.len());
        let held = |sealed: &Sealed, slots, wire| {
            Signature::new(Held::<B> { slots, bytes: Some(sealed.bytes.into()), wire })
        };
        let Some(designation) = self.party.designation() else {
            let encodings: Vec<_> = sealed.iter().map(|it| (self.layout, it.bytes)).collect();
            let decoded = sealed.iter().zip(Slots::decode_all(&encodings, meter));
            return decoded.map(|(sealed, slots)| Ok(held(sealed, slots?, None))).collect();
        };
        let resolved: Vec<_> =
            sealed.iter().map(|it| resolve(&self.descriptor, it.message, meter)).collect();
        let encodings: Vec<_> = (sealed.iter().zip(&resolved))
            .filter_map(|(it, resolved)| {
                Some((designation.wire_layout(&resolved.as_ref()?.0, it.from), it.bytes))
            })
            .collect();
        let mut wires = Slots::decode_all(&encodings, meter).into_iter();
        let unmask = |(sealed, resolved): (&Sealed, Option<_>)| {
            let (generation, packet) = resolved?;
            let wire = wires.next()?.ok()?;
            let slots = designation.receive(&generation, packet, &wire, sealed.from, meter)?;
            Some(held(sealed, slots, Some(Box::new(wire))))
        };
        sealed.iter().zip(resolved).map(unmask).map(|opened| opened.ok_or(Malformed)).collect()
    }

    fn seal(
        &mut self,
        message: Message,
        signature: &Signature,
        to: usize,
        meter: &mut Meter,
    ) -> Option<Vec<u8>> {
        let held = held::<B>(signature, self.layout)?;
        let Some(designation) = self.party.designation() else {
            return Some(held.bytes.as_deref().map_or_else(|| held.slots.encode(meter), Vec::from));
        };
        let (generation, packet) = resolve(&self.descriptor, message, meter)?;
        let wire = designation.send(&generation, packet, &held.slots, to, meter)?;
        if held.wire.as_deref() == Some(&wire) {
            return held.bytes.as_deref().map(Vec::from);
        }
        Some(wire.encode(meter))
    }

    fn verify(&mut self, claims: &[Claim], meter: &mut Meter) -> Vec<Verdict> {
        if !self.party.can_verify() {
            return vec![Verdict::CannotCheck; claims.len()];
        }
        meter.record(Op::SignatureHandling, claims.len());
        let transfer = &self.descriptor.transfer;
        let mut order: Vec<usize> = (0..claims.len()).collect();
        order.sort_by_key(|&claim| {
            let generation = claims[claim].message.generation;
            (generation as usize % transfer.sessions.len(), generation)
        });

        let mut verdicts = vec![Verdict::Invalid; claims.len()];
        let (mut checked, mut items) =
            (Vec::with_capacity(claims.len()), Vec::with_capacity(claims.len()));
        let index_of = |claim: usize| claims[claim].message.generation;
        for same_generation in order.chunk_by(|&a, &b| index_of(a) == index_of(b)) {
            let index = index_of(same_generation[0]);
            let Some(generation) = self.descriptor.generation(index, meter) else {
                continue;
            };
            for &claim in same_generation {
                let packet = packet_of(claims[claim].message, transfer);
                let held = held::<B>(claims[claim].signature, self.layout);
                // Zero coefficients satisfy every equation, or else mark a forgery.
                let packet = packet.filter(|packet| packet.coefficient_bits() > 0);
                let Some((packet, Held { slots, .. })) = packet.zip(held) else {
                    continue;
                };
                if let Some(verdict) = self.party.obstacle(&generation, packet, slots) {
                    verdicts[claim] = verdict;
                    continue;
                }
                checked.push(claim);
                items.push(Weighted { generation, packet, signature: slots, weight: Symbol::ONE });
            }
        }

        let links: Vec<usize> = checked.iter().map(|&claim| claims[claim].link).collect();
        let valid = find_valid(&links, |subset| {
            let mut batch: Vec<Weighted<B>> = subset.iter().map(|&item| items[item]).collect();
            if batch.len() > 1 {
                (batch.iter_mut()).for_each(|item| item.weight = batch_weight(&mut self.stream));
            }
            self.party.verify(Batch(&batch), &mut self.stream, meter)
        });
        for (claim, _) in checked.into_iter().zip(valid).filter(|(_, valid)| *valid) {
            verdicts[claim] = Verdict::Valid;
        }
        verdicts
    }

    fn combine(
        &mut self,
        signatures: &[&Signature],
        factors: &[Vec<Symbol>],
        meter: &mut Meter,
    ) -> Vec<Signature> {
        let inputs: Option<Vec<&Slots<B>>> = (signatures.iter())
            .map(|signature| held(signature, self.layout).map(|held| &held.slots))
            .collect();
        let Some(inputs) = inputs else {
            return vec![self.zero_signature(); factors.len()];
        };
        meter.record(Op::SignatureHandling, factors.len());
        let outputs = Slots::combine(self.layout, &inputs, factors, meter);
        outputs.into_iter().map(hold).collect()
    }

    fn forget(&mut self, generation: u32) {
        self.party.forget(generation);
    }

    fn alter(&mut self, signature: &Signature, by: Symbol, meter: &mut Meter) -> Option<Signature> {
        let altered = held::<B>(signature, self.layout)?.slots.altered(by, meter);
        altered.map(hold)
    }

    fn malformed(&mut self, message: Message, flaw: Flaw) -> Option<Vec<u8>> {
        let generation = (self.descriptor).generation(message.generation, &mut Meter::new());
        let layout = match self.party.designation() {
            Some(designation) => designation.wire_layout(&generation?, self.node),
            None => self.layout,
        };
        Slots::<B>::malformed(layout, flaw)
    }

    fn zero_signature(&self) -> Signature {
        hold(Slots::<B>::zero(self.layout))
    }

    fn is_linear_in_payload(&self) -> bool {
        true
    }

    fn can_forge(&self) -> bool {
        self.party.can_forge()
    }

    fn forge(
        &mut self,
        message: Message,
        signature: &Signature,
        stream: &mut Stream,
        meter: &mut Meter,
    ) -> Option<(CodedPacket, Signature)> {
        let held = held::<B>(signature, self.layout).filter(|_| self.can_forge())?;
        let (generation, packet) = resolve(&self.descriptor, message, meter)?;
        let (packet, slots) =
            (self.party).forge(&generation, packet, &held.slots, stream, meter)?;
        Some((packet, hold(slots)))
    }
}
