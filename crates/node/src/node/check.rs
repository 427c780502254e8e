//! Reads waiting packets and verifies them as one batch, across generations.

use morpho_schemes::{Claim, Family, Sealed, Signature, Verdict};

use super::Node;
use crate::buffer::Piece;
use crate::generation::{Arrival, Generation};
use crate::wire::Proof;
use crate::{DropReason, Mode, Task};

/// The packets of one job, each with what was found.
pub(super) struct Checked {
    pub(super) items: Vec<Item>,
    /// The link that had the batch to itself, because it has been bad.
    pub(super) alone: Option<usize>,
    /// Bad packets that bear their senders' signatures.
    pub(super) proofs: Vec<Proof>,
}

pub(super) struct Item {
    pub(super) arrival: Arrival,
    pub(super) epoch: u64,
    /// How many sources' material was held when it was checked.
    pub(super) material: usize,
    pub(super) finding: Finding,
}

pub(super) enum Finding {
    Dropped(DropReason),
    NeedsMaterial,
    /// Well formed, and not (yet) verified.
    Unverified(Piece),
    Valid(Piece),
}

impl Checked {
    pub(super) fn polluted_share(&self) -> f64 {
        let polluted = self.items.iter().filter(|item| item.arrival.mark.is_polluted());
        polluted.count() as f64 / self.items.len() as f64
    }
}

pub(super) fn material_count(state: &Generation) -> usize {
    state.material.iter().flatten().count()
}

impl Node {
    /// Starts a batch with the oldest waiting packet of `first`, and fills it from later generations.
    pub(super) fn check_batch(&mut self, first: u32, distrusted: bool) -> Option<Checked> {
        let (mut items, alone) = self.read_batch(first, distrusted)?;
        if self.protocol.family != Family::Unsigned {
            self.open_signatures(&mut items);
            let chosen = self.choose_to_verify(&items);
            self.verify(&mut items, &chosen);
        }
        let proofs = self.check_senders(&mut items);
        Some(Checked { items, alone, proofs })
    }

    /// The batch's packets, their signatures still sealed, and the link that has it to itself.
    fn read_batch(&mut self, first: u32, distrusted: bool) -> Option<(Vec<Item>, Option<usize>)> {
        let protocol = &*self.protocol;
        let settings = &protocol.settings;
        let ports = &mut self.ports;
        let state =
            self.generations.get(&first).filter(|state| state.released && !state.warming)?;
        let lead = state
            .waiting
            .iter()
            .find(|arrival| ports[arrival.port].health.is_distrusted() == distrusted)?
            .port;
        let alone = (distrusted || ports[lead].health.batch < settings.batch).then_some(lead);
        let mut room = ports[lead].health.batch;

        let mut items = Vec::new();
        for &generation in self.runnable.from(first) {
            let Some(state) = self.generations.get_mut(&generation) else { continue };
            if room == 0 {
                break;
            } else if !state.released || state.warming {
                continue;
            }
            let missing = settings.generation_size - state.buffer.rank();
            let material = material_count(state);
            let mut waiting = std::mem::take(&mut state.waiting);
            items.reserve(waiting.len().min(room));
            for arrival in waiting.drain(..) {
                let health = &ports[arrival.port].health;
                let belongs = match alone {
                    Some(port) => arrival.port == port,
                    None => health.batch == settings.batch && !health.is_distrusted(),
                };
                // Packets beyond the missing rank wait: they matter only if one of these fails.
                let enough =
                    settings.mode == Mode::Recode && missing > 0 && state.being_checked >= missing;
                if !belongs || room == 0 || enough {
                    state.waiting.push(arrival);
                    continue;
                }
                let (slot, mark) = (arrival.header.slot, arrival.mark);
                ports[arrival.port].waiting -= 1;
                let reading = self.work.meter(Task::Read);
                let finding = match protocol.read(generation, slot, &arrival.message, reading) {
                    None => Finding::Dropped(DropReason::Malformed),
                    // Only accepted packets count here, or a forgery could shadow an honest twin.
                    Some(content) if !state.buffer.is_new(slot, &content, reading) => {
                        Finding::Dropped(DropReason::Redundant)
                    }
                    Some(content) => {
                        room -= 1;
                        state.being_checked += 1;
                        let piece = Piece { slot, content, signature: Signature::default(), mark };
                        match protocol.family {
                            Family::Unsigned => Finding::Valid(piece),
                            _ => Finding::Unverified(piece),
                        }
                    }
                };
                items.push(Item { arrival, epoch: state.epoch, material, finding });
            }
            if state.waiting.is_empty() {
                state.waiting = waiting;
            }
            self.stale.push(generation);
        }
        (!items.is_empty()).then_some((items, alone))
    }

    fn open_signatures(&mut self, items: &mut [Item]) {
        let mut sealed = Vec::with_capacity(items.len());
        for Item { arrival, finding, .. } in &*items {
            let Finding::Unverified(piece) = finding else { continue };
            sealed.push(Sealed {
                message: piece.content.message(arrival.header.generation, piece.slot),
                from: self.ports[arrival.port].peer,
                bytes: self.protocol.layout.signature(&arrival.message).unwrap_or_default(),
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
            if let Some(state) = self.generations.get_mut(&arrival.header.generation) {
                state.being_checked -= 1;
            }
        }
    }

    /// The places of the packets to verify, with the verifier made ready for their generations.
    fn choose_to_verify(&mut self, items: &[Item]) -> Vec<usize> {
        if !self.verifies {
            return Vec::new();
        }
        let probability = self.protocol.settings.verify_probability;
        let always = self.is_sink() || probability >= 1.0;
        let (mut chosen, mut ready) = (Vec::with_capacity(items.len()), None);
        for (at, Item { arrival, finding, .. }) in items.iter().enumerate() {
            let generation = arrival.header.generation;
            let Some(state) = self.generations.get_mut(&generation) else { continue };
            if !matches!(finding, Finding::Unverified(_))
                || !(always || state.wary || self.sampling.chance(probability))
            {
                continue;
            }
            chosen.push(at);
            if ready.replace(generation) != Some(generation) {
                state.warming = !state.warm && self.protocol.family == Family::Homomorphic;
                // Free, unless the verifier's bounded cache has let the material go.
                for (position, bytes) in state.material.iter().enumerate() {
                    let Some(bytes) = bytes else { continue };
                    self.agent.admit(generation, position, bytes, self.work.meter(Task::Verify));
                }
            }
        }
        chosen
    }

    /// Under accountability, refuses what its sender did not sign, and keeps what convicts it.
    fn check_senders(&mut self, items: &mut [Item]) -> Vec<Proof> {
        let Some(books) = &mut self.accountability else { return Vec::new() };
        let matters = |item: &&mut Item| {
            !matches!(
                item.finding,
                Finding::NeedsMaterial | Finding::Dropped(DropReason::Redundant)
            )
        };
        let items: Vec<&mut Item> = items.iter_mut().filter(matters).collect();
        let messages: Vec<_> = items
            .iter()
            .map(|item| (self.ports[item.arrival.port].peer, &item.arrival.message))
            .collect();
        let verdicts = books.are_signed(&messages, self.work.meter(Task::Accountability));
        let mut proofs = Vec::new();
        for (Item { arrival, finding, .. }, is_signed) in items.into_iter().zip(verdicts) {
            match (is_signed, &finding) {
                (true, Finding::Dropped(_)) => proofs.push(Proof {
                    accused: self.ports[arrival.port].peer,
                    message: arrival.message.clone(),
                }),
                (false, Finding::Valid(_) | Finding::Unverified(_)) => {
                    *finding = Finding::Dropped(DropReason::Invalid)
                }
                _ => {}
            }
        }
        proofs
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
