//! Each node signs what it sends, so that a polluted packet is proof against its sender.
//!
//! An honest node sends only what it has verified, or combinations of that, so it never signs a
//! packet that fails. A proof is checked by whoever receives it, and passed on once.

use std::collections::{BTreeMap, BTreeSet};

use morpho_coding::{Meter, Stream};
use morpho_schemes::{HopKeys, HopSigner, Verdict};

use super::batch::{Batch, Checked, Finding, Item};
use crate::codec::Piece;
use crate::wire::{Proof, exhibit, statement};
use crate::{DropReason, Header, Kind, Mark, Packet, Task};

pub(crate) struct Accountability {
    signer: HopSigner,
    signature_bytes: usize,
    convicted: BTreeSet<usize>,
    /// Proofs that wait for the CPU, by port and accused, so that none displaces another's.
    proofs: BTreeMap<(usize, usize), Proof>,
}

impl Accountability {
    pub(crate) fn new(hop_keys: &HopKeys, node: usize, weights: &mut Stream) -> Self {
        let mut key = [0; 32];
        weights.fill(&mut key);
        Self {
            signer: hop_keys.signer(node, Stream::from_key(key)),
            signature_bytes: hop_keys.signature_bytes(),
            convicted: BTreeSet::new(),
            proofs: BTreeMap::new(),
        }
    }

    /// Appends this node's signature to a data message.
    pub(crate) fn sign(&mut self, message: &mut Packet, meter: &mut Meter) {
        let signature = self.signer.sign(&statement(message), meter);
        let [head, body] = message.parts();
        *message = [head, body, &signature].concat().into();
    }

    /// Whether each message bears the signature of the node named with it, from one batch.
    fn are_signed(&mut self, messages: &[(usize, &Packet)], meter: &mut Meter) -> Vec<bool> {
        let split = |&(node, message)| (node, exhibit(message, self.signature_bytes));
        let split: Vec<_> = messages.iter().map(split).collect();
        let exhibits: Vec<_> =
            split.iter().map(|(node, (text, signature))| (*node, &text[..], *signature)).collect();
        if exhibits.is_empty() { Vec::new() } else { self.signer.verify(&exhibits, meter) }
    }

    /// Refuses what its sender did not sign, and keeps what convicts it.
    pub(crate) fn check_senders(&mut self, batch: &mut Batch, checked: &mut Checked) {
        let matters = |item: &&mut Item| {
            !matches!(item.finding, Finding::NeedsMaterial | Finding::Redundant(_))
        };
        let items: Vec<&mut Item> = checked.items.iter_mut().filter(matters).collect();
        let (description, node) = (batch.description, batch.node);
        let messages: Vec<_> = items
            .iter()
            .map(|item| (description.peer(node, item.arrival.port), &item.arrival.message))
            .collect();
        let verdicts = self.are_signed(&messages, batch.work.meter(Task::Accountability));
        for (Item { arrival, finding, .. }, is_signed) in items.into_iter().zip(verdicts) {
            match (is_signed, &finding) {
                (true, Finding::Dropped(_)) => checked.proofs.push(Proof {
                    accused: description.peer(node, arrival.port),
                    message: arrival.message.clone(),
                }),
                (false, Finding::Valid(_) | Finding::Unverified(_)) => {
                    *finding = Finding::Dropped(DropReason::Invalid)
                }
                _ => {}
            }
        }
    }

    pub(crate) fn receive(&mut self, port: usize, proof: Proof) {
        if !self.convicted.contains(&proof.accused) {
            self.proofs.insert((port, proof.accused), proof);
        }
    }

    pub(crate) fn has_proofs(&self) -> bool {
        !self.proofs.is_empty()
    }

    /// Checks one waiting proof. `None` if none waits, and `Some(None)` if it proves nothing.
    pub(crate) fn check_proof(&mut self, batch: Batch) -> Option<Option<Proof>> {
        let Batch { description, node, agent, work, .. } = batch;
        self.proofs
            .retain(|_, proof| proof.accused != node && !self.convicted.contains(&proof.accused));
        let (_, proof) = self.proofs.pop_first()?;
        let meter = work.meter(Task::Accountability);
        let is_signed = self.are_signed(&[(proof.accused, &proof.message)], meter) == [true];
        let header = proof.message.header().filter(|header| is_signed && header.kind == Kind::Data);
        let is_bad = header.is_some_and(|Header { generation, slot, .. }| {
            let parsed = description.read(generation, slot, &proof.message, meter);
            let signature = description.layout.signature(&proof.message);
            let piece = parsed.zip(signature).and_then(|(content, signature)| {
                let message = content.message(generation, slot);
                let signature = agent.open(message, proof.accused, signature, meter).ok()?;
                Some(Piece { slot, signature, content, mark: Mark::CLEAN })
            });
            piece.is_none_or(|piece| {
                agent.verify(&[piece.claim(generation, 0)], meter) == [Verdict::Invalid]
            })
        });
        Some(is_bad.then_some(proof))
    }

    /// Records a proven polluter, and says whether that is news.
    pub(crate) fn convict(&mut self, node: usize) -> bool {
        self.convicted.insert(node)
    }
}
