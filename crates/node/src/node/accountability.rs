//! Each node signs what it sends, so that a polluted packet is proof against its sender.
//!
//! An honest node sends only what it has verified, or combinations of that, so it never signs a
//! packet that fails. A proof is checked by whoever receives it, and passed on once.

use std::collections::{BTreeMap, BTreeSet};

use morpho_coding::{Meter, Stream};
use morpho_schemes::{Notary, Verdict};

use super::Node;
use super::transmit::push_packets;
use crate::buffer::Piece;
use crate::wire::{Proof, exhibit, statement};
use crate::{Event, HEADER_BYTES, Header, Kind, Mark, Packet, Protocol, SimTime, Task};

pub(super) struct Accountability {
    notary: Notary,
    signature_bytes: usize,
    convicted: BTreeSet<usize>,
    /// The latest proof from each port, waiting for the CPU.
    proofs: BTreeMap<usize, Proof>,
}

impl Accountability {
    pub(super) fn new(protocol: &Protocol, node: usize, weights: &mut Stream) -> Option<Self> {
        let notaries = protocol.notaries.as_ref()?;
        let mut key = [0; 32];
        weights.fill(&mut key);
        Some(Self {
            notary: notaries.notary(node, Stream::from_key(key)),
            signature_bytes: notaries.signature_bytes(),
            convicted: BTreeSet::new(),
            proofs: BTreeMap::new(),
        })
    }

    /// Appends this node's signature to a data message.
    pub(super) fn sign(&mut self, message: &mut Packet, meter: &mut Meter) {
        let signature = self.notary.sign(&statement(message), meter);
        let [head, body] = message.parts();
        *message = [head, body, &signature].concat().into();
    }

    /// Whether each message bears the signature of the node named with it, from one batch.
    pub(super) fn are_signed(
        &mut self,
        messages: &[(usize, &Packet)],
        meter: &mut Meter,
    ) -> Vec<bool> {
        let split = |&(node, message)| (node, exhibit(message, self.signature_bytes));
        let split: Vec<_> = messages.iter().map(split).collect();
        let exhibits: Vec<_> =
            split.iter().map(|(node, (text, signature))| (*node, &text[..], *signature)).collect();
        if exhibits.is_empty() { Vec::new() } else { self.notary.verify(&exhibits, meter) }
    }
}

impl Node {
    pub(super) fn receive_proof(&mut self, port: usize, body: &[u8]) -> Option<()> {
        let proof = Proof::decode(body)
            .filter(|proof| proof.accused < self.protocol.network.nodes.len())?;
        self.accountability.as_mut()?.proofs.insert(port, proof);
        Some(())
    }

    /// Checks one waiting proof. `None` if none waits, and `Some(None)` if it proves nothing.
    pub(super) fn check_proof(&mut self) -> Option<Option<Proof>> {
        let books = self.accountability.as_mut()?;
        books.proofs.retain(|_, proof| {
            proof.accused != self.id && !books.convicted.contains(&proof.accused)
        });
        let (_, proof) = books.proofs.pop_first()?;
        let meter = self.work.meter(Task::Accountability);
        let is_signed = books.are_signed(&[(proof.accused, &proof.message)], meter) == [true];
        let header = proof.message.header().filter(|header| is_signed && header.kind == Kind::Data);
        let is_bad = header.is_some_and(|Header { generation, slot, .. }| {
            let parsed = self.protocol.read(generation, slot, &proof.message, meter);
            let signature = self.protocol.layout.signature(&proof.message);
            let piece = parsed.zip(signature).and_then(|(content, signature)| {
                let opened = self.agent.open(
                    content.message(generation, slot),
                    proof.accused,
                    signature,
                    meter,
                );
                Some(Piece { slot, signature: opened.ok()?, content, mark: Mark::CLEAN })
            });
            piece.is_none_or(|piece| {
                self.agent.verify(&[piece.claim(generation, 0)], meter) == [Verdict::Invalid]
            })
        });
        Some(is_bad.then_some(proof))
    }

    /// Cuts a proven polluter off, and shows the proof to the other neighbours.
    pub(super) fn convict(&mut self, proof: &Proof) {
        if !self.accountability.as_mut().is_some_and(|books| books.convicted.insert(proof.accused))
        {
            return;
        }
        self.events.push_back(Event::Convicted { polluter: proof.accused });
        for port in 0..self.ports.len() {
            let link = &mut self.ports[port];
            if link.peer == proof.accused {
                (link.sends_data, link.receives_data) = (false, false);
                link.outbox.clear();
                self.judge(port, |health| health.ignored_until = SimTime::NEVER);
                self.touch_where(|_| true);
                continue;
            }
            link.reports_sent = link.reports_sent.wrapping_add(1);
            let header = Header::new(Kind::Proof, 0, 0);
            let message = proof.encode(Header {
                sequence: link.reports_sent,
                parallel: link.parallel,
                ..header
            });
            let (plain, room) = (Proof::PREFIX_BYTES + HEADER_BYTES, self.protocol.layout.room());
            push_packets(&mut self.reports, port, Kind::Proof, message, Mark::CLEAN, plain, room);
        }
    }
}
