//! Reads waiting packets and verifies them as one batch, across generations.

use morpho_schemes::{Agent, Claim, Family, Sealed, Signature, Verdict};

use super::queues::Verifier;
use crate::codec::Piece;
use crate::event::Arrival;
use crate::pick::Name;
use crate::store::Store;
use crate::wire::Proof;
use crate::{Description, DropReason, Task, Work};

/// The packets of one job, each with what was found.
pub(crate) struct Checked {
    pub(crate) items: Vec<Item>,
    /// The link that had the batch to itself, because it has been bad.
    alone: Option<usize>,
    /// Bad packets that bear their senders' signatures.
    pub(crate) proofs: Vec<Proof>,
}

pub(crate) struct Item {
    pub(crate) arrival: Arrival,
    pub(crate) serial: u64,
    /// How many sources' material was held when it was checked.
    pub(crate) material: usize,
    pub(crate) finding: Finding,
}

pub(crate) enum Finding {
    Dropped(DropReason),
    /// It adds nothing to what is held.
    Redundant(Name),
    NeedsMaterial,
    /// Well formed, and not (yet) verified.
    Unverified(Piece),
    Valid(Piece),
}

/// What checking a batch takes, beside the verifier.
pub(crate) struct Batch<'a> {
    pub(crate) description: &'a Description,
    pub(crate) node: usize,
    pub(crate) store: &'a Store,
    pub(crate) agent: &'a mut Agent,
    pub(crate) work: &'a mut Work,
}

impl Batch<'_> {
    /// Starts with the oldest waiting packet of the first of `generations`, and fills up from the
    /// rest. `visit` hears of each generation that it looks at.
    pub(crate) fn check(
        &mut self,
        verifier: &mut Verifier,
        generations: &[u32],
        distrusted: bool,
        visit: impl FnMut(u32),
    ) -> Option<Checked> {
        let (mut items, alone) = self.read(verifier, generations, distrusted, visit)?;
        if self.description.family != Family::Unsigned {
            self.open_signatures(verifier, &mut items);
            let chosen = self.choose(verifier, &items);
            self.verify(&mut items, &chosen);
        }
        Some(Checked { items, alone, proofs: Vec::new() })
    }

    fn is_sink(&self) -> bool {
        self.description.sink_position(self.node).is_some()
    }

    /// The batch's packets, their signatures still sealed, and the link that has it to itself.
    fn read(
        &mut self,
        Verifier { queues, health, batch, .. }: &mut Verifier,
        generations: &[u32],
        distrusted: bool,
        mut visit: impl FnMut(u32),
    ) -> Option<(Vec<Item>, Option<usize>)> {
        let (description, most) = (self.description, *batch);
        let first =
            queues.get(generations.first()?).filter(|queue| queue.released && !queue.warming)?;
        let mut ports = first.waiting.iter().map(|arrival| arrival.port);
        let lead = ports.find(|&port| health[port].is_distrusted() == distrusted)?;
        let alone = (distrusted || health[lead].batch < most).then_some(lead);
        let mut room = health[lead].batch;
        let any_will_do = description.codec.slots().is_none();

        let mut items = Vec::new();
        for generation in generations {
            let state = self.store.generations.get(generation);
            let Some((state, queue)) = state.zip(queues.get_mut(generation)) else { continue };
            if room == 0 {
                break;
            } else if !queue.released || queue.warming {
                continue;
            }
            let (missing, material) = (state.buffer.missing(), state.material_count());
            let mut waiting = std::mem::take(&mut queue.waiting);
            items.reserve(waiting.len().min(room));
            for arrival in waiting.drain(..) {
                let link = &mut health[arrival.port];
                let belongs = match alone {
                    Some(port) => arrival.port == port,
                    None => link.batch == most && !link.is_distrusted(),
                };
                // Packets beyond the missing rank wait: they matter only if one of these fails.
                let enough = any_will_do && missing > 0 && queue.being_checked >= missing;
                if !belongs || room == 0 || enough {
                    queue.waiting.push(arrival);
                    continue;
                }
                let (slot, mark) = (arrival.header.slot, arrival.mark);
                link.waiting -= 1;
                let reading = self.work.meter(Task::Read);
                let finding = match description.read(*generation, slot, &arrival.message, reading) {
                    None => Finding::Dropped(DropReason::Malformed),
                    // Only accepted packets count here, or a forgery could shadow an honest twin.
                    Some(content) if !state.buffer.is_new(slot, &content, reading) => {
                        Finding::Redundant(state.buffer.name(slot, &content))
                    }
                    Some(content) => {
                        room -= 1;
                        queue.being_checked += 1;
                        let piece = Piece { slot, content, signature: Signature::default(), mark };
                        match description.family {
                            Family::Unsigned => Finding::Valid(piece),
                            _ => Finding::Unverified(piece),
                        }
                    }
                };
                items.push(Item { arrival, serial: state.serial, material, finding });
            }
            if queue.waiting.is_empty() {
                queue.waiting = waiting;
            }
            visit(*generation);
        }
        (!items.is_empty()).then_some((items, alone))
    }

    fn open_signatures(&mut self, verifier: &mut Verifier, items: &mut [Item]) {
        let mut sealed = Vec::with_capacity(items.len());
        for Item { arrival, finding, .. } in &*items {
            let Finding::Unverified(piece) = finding else { continue };
            sealed.push(Sealed {
                message: piece.content.message(arrival.header.generation, piece.slot),
                from: self.description.peer(self.node, arrival.port),
                bytes: self.description.layout.signature(&arrival.message).unwrap_or_default(),
            });
        }
        let mut opened = self.agent.open_all(&sealed, self.work.meter(Task::Verify)).into_iter();
        for Item { arrival, finding, .. } in items {
            let Finding::Unverified(piece) = finding else { continue };
            if let Some(Ok(signature)) = opened.next() {
                piece.signature = signature;
                continue;
            }
            *finding = Finding::Dropped(DropReason::Malformed);
            if let Some(queue) = verifier.queues.get_mut(&arrival.header.generation) {
                queue.being_checked -= 1;
            }
        }
    }

    /// The places of the packets to verify, with the scheme made ready for their generations.
    fn choose(&mut self, verifier: &mut Verifier, items: &[Item]) -> Vec<usize> {
        if !verifier.verifies {
            return Vec::new();
        }
        let probability = self.description.defence.verify_probability;
        let always = self.is_sink() || probability >= 1.0;
        let (mut chosen, mut ready) = (Vec::with_capacity(items.len()), None);
        for (at, Item { arrival, finding, .. }) in items.iter().enumerate() {
            let generation = arrival.header.generation;
            let Some(queue) = verifier.queues.get_mut(&generation) else { continue };
            if !matches!(finding, Finding::Unverified(_))
                || !(always || queue.wary || verifier.sampling.chance(probability))
            {
                continue;
            }
            chosen.push(at);
            if ready.replace(generation) != Some(generation) {
                let is_homomorphic = self.description.family == Family::Homomorphic;
                queue.warming = !queue.warm && (is_homomorphic || self.agent.signs_generations());
                // Free, unless the scheme's bounded cache has let the material go.
                let Some(state) = self.store.generations.get(&generation) else { continue };
                for (position, bytes) in state.material.iter().enumerate() {
                    let Some(bytes) = bytes else { continue };
                    self.agent.admit(generation, position, bytes, self.work.meter(Task::Verify));
                }
            }
        }
        chosen
    }

    fn verify(&mut self, items: &mut [Item], chosen: &[usize]) {
        if chosen.is_empty() {
            return;
        }
        let claim = |&at: &usize| match &items[at] {
            Item { arrival, finding: Finding::Unverified(piece), .. } => {
                Some(piece.claim(arrival.header.generation, arrival.port))
            }
            _ => None,
        };
        let claims: Vec<Claim> = chosen.iter().filter_map(claim).collect();
        let verdicts = self.agent.verify(&claims, self.work.meter(Task::Verify));
        for (&at, verdict) in chosen.iter().zip(verdicts) {
            let finding = &mut items[at].finding;
            *finding = match (verdict, std::mem::replace(finding, Finding::NeedsMaterial)) {
                (Verdict::Valid, Finding::Unverified(piece)) => Finding::Valid(piece),
                (Verdict::NeedsMaterial, _) => Finding::NeedsMaterial,
                (Verdict::CannotCheck, unverified) if !self.is_sink() => unverified,
                _ => Finding::Dropped(DropReason::Invalid),
            };
        }
    }
}

impl Checked {
    /// Shrinks the batches of links that brought invalid packets, and lets others' grow back.
    pub(crate) fn resize_batches(&self, verifier: &mut Verifier) {
        let most = verifier.batch;
        let is_invalid =
            |item: &&Item| matches!(item.finding, Finding::Dropped(DropReason::Invalid));
        let bad = self.items.iter().filter(is_invalid).map(|item| item.arrival.port);
        let mut ports: Vec<usize> = bad.chain(self.alone).collect();
        ports.sort_unstable();
        ports.dedup();
        for port in ports {
            let theirs = self.items.iter().filter(|item| item.arrival.port == port);
            let (packets, invalid) = (theirs.clone().count(), theirs.filter(is_invalid).count());
            verifier.health[port].batch_ended(packets, invalid, most);
        }
    }
}
