//! Reads waiting packets and verifies them as one batch, across generations.

use std::sync::Arc;

use morpho_schemes::{Claim, Family, Verdict};

use super::Node;
use crate::buffer::Piece;
use crate::generation::{Arrival, Generation};
use crate::wire::{Proof, at_or_before};
use crate::{DropReason, Event, Mode, SimTime, Task};

/// The packets of one job, each with what was found.
pub(super) struct Checked {
    items: Vec<Item>,
    /// The link that had the batch to itself, because it has been bad.
    alone: Option<usize>,
    /// Bad packets that bear their senders' signatures.
    proofs: Vec<Proof>,
}

struct Item {
    arrival: Arrival,
    epoch: u64,
    /// How many sources' material was held when it was checked.
    material: usize,
    finding: Finding,
}

enum Finding {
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

fn material_count(state: &Generation) -> usize {
    state.material.iter().flatten().count()
}

impl Node {
    /// Starts a batch with the oldest waiting packet of `first`, and fills it from later generations.
    pub(super) fn check_batch(&mut self, first: u32, distrusted: bool) -> Option<Checked> {
        let (protocol, is_sink) = (&*self.protocol, self.is_sink());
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

        let (mut items, mut to_verify) = (Vec::new(), Vec::new());
        for &generation in self.runnable.range(first..) {
            let Some(state) = self.generations.get_mut(&generation) else { continue };
            if room == 0 {
                break;
            } else if !state.released || state.warming {
                continue;
            }
            let missing = settings.generation_size - state.buffer.rank();
            let (before, material) = (to_verify.len(), material_count(state));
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
                let (link, slot) = (&mut ports[arrival.port], arrival.header.slot);
                link.waiting -= 1;
                let reading = self.work.meter(Task::Read);
                let finding = match protocol.read(generation, slot, &arrival.message, reading) {
                    None => Finding::Dropped(DropReason::Malformed),
                    // Only accepted packets count here, or a forgery could shadow an honest twin.
                    Some((content, _)) if !state.buffer.is_new(slot, &content, reading) => {
                        Finding::Dropped(DropReason::Redundant)
                    }
                    Some((content, signature)) => {
                        room -= 1;
                        let (message, meter) =
                            (content.message(generation, slot), self.work.meter(Task::Verify));
                        match self.agent.open(message, link.peer, signature, meter) {
                            Ok(signature) => Finding::Unverified(Piece {
                                slot,
                                content,
                                signature,
                                mark: arrival.mark,
                            }),
                            Err(_) => Finding::Dropped(DropReason::Malformed),
                        }
                    }
                };
                if matches!(finding, Finding::Unverified(_)) {
                    state.being_checked += 1;
                    let always = is_sink || state.wary || settings.verify_probability >= 1.0;
                    if self.verifies
                        && (always || self.sampling.chance(settings.verify_probability))
                    {
                        to_verify.push(items.len());
                    }
                }
                items.push(Item { arrival, epoch: state.epoch, material, finding });
            }
            if state.waiting.is_empty() {
                state.waiting = waiting;
            }
            self.stale.push(generation);
            if to_verify.len() > before {
                state.warming = !state.warm && protocol.family == Family::Homomorphic;
                // Free, unless the verifier's bounded cache has let the material go.
                for (position, bytes) in state.material.iter().enumerate() {
                    let Some(bytes) = bytes else { continue };
                    self.agent.admit(generation, position, bytes, self.work.meter(Task::Verify));
                }
            }
        }
        self.verify(&mut items, &to_verify);
        let proofs = self.check_senders(&mut items);
        (!items.is_empty()).then_some(Checked { items, alone, proofs })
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
            .map(|item| (self.ports[item.arrival.port].peer, &item.arrival.message[..]))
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

    pub(super) fn apply_verdicts(
        &mut self,
        now: SimTime,
        Checked { items, alone, proofs }: Checked,
    ) {
        proofs.iter().for_each(|proof| self.convict(proof));
        if self.protocol.settings.shrink_batches {
            self.resize_batches(&items, alone);
        }
        for Item { arrival, epoch, material, finding } in items {
            let (port, header, mark) = (arrival.port, arrival.header, arrival.mark);
            let generation = header.generation;
            self.touch(generation);
            let Some(state) =
                self.generations.get_mut(&generation).filter(|state| state.epoch == epoch)
            else {
                let reason = if let Finding::Dropped(reason) = finding {
                    reason
                } else {
                    DropReason::OutsideWindow
                };
                self.note_drop(&arrival, reason);
                continue;
            };
            if !matches!(finding, Finding::Dropped(DropReason::Malformed | DropReason::Redundant)) {
                state.being_checked -= 1;
                (state.warm, state.warming) = (true, false);
            }
            let (piece, unverified) = match finding {
                Finding::Valid(piece) => (piece, None),
                Finding::Unverified(piece) => (piece, Some(arrival)),
                Finding::NeedsMaterial if material_count(state) > material => {
                    self.ports[port].waiting += 1;
                    state.waiting.push(arrival);
                    continue;
                }
                Finding::NeedsMaterial => {
                    self.park(arrival);
                    continue;
                }
                Finding::Dropped(reason) => {
                    let input = &mut state.lanes[port].input;
                    if reason.is_rejection() {
                        input.uncount(&header);
                        input.complaint = Some(header.sequence);
                        self.blame(now, port);
                    } else {
                        input.checked += 1;
                    }
                    self.note_drop(&arrival, reason);
                    continue;
                }
            };
            state.lanes[port].input.checked += 1;
            let sequence = header.sequence;
            if state.buffer.insert(Arc::new(piece), unverified, self.work.meter(Task::Read)) {
                state.policy.gained(Some(port), header.slot);
                let (rank, retry) = (state.buffer.rank(), state.purges > 0);
                self.events.push_back(Event::Accepted {
                    port,
                    generation,
                    sequence,
                    rank,
                    retry,
                    mark,
                });
                self.judge(port, |health| health.accepted());
                self.gained(now, generation);
            } else {
                let (message, reason) = (Some((generation, sequence)), DropReason::Redundant);
                self.events.push_back(Event::Dropped { port, message, reason, mark });
            }
        }
    }

    fn resize_batches(&mut self, items: &[Item], alone: Option<usize>) {
        let is_invalid =
            |item: &&Item| matches!(item.finding, Finding::Dropped(DropReason::Invalid));
        let mut ports: Vec<usize> =
            items.iter().filter(is_invalid).map(|item| item.arrival.port).chain(alone).collect();
        ports.sort_unstable();
        ports.dedup();
        for port in ports {
            let theirs = items.iter().filter(|item| item.arrival.port == port);
            let (packets, invalid) = (theirs.clone().count(), theirs.filter(is_invalid).count());
            self.ports[port].health.batch_ended(packets, invalid, self.protocol.settings.batch);
        }
    }

    /// A neighbour found something that this node sent to be invalid. If the cause may be a packet
    /// taken on trust, the node verifies those now, or disowns them if it does not verify.
    pub(super) fn answer_complaint(
        &mut self,
        now: SimTime,
        generation: u32,
        port: usize,
        sequence: u32,
    ) {
        let Some(state) = self.generations.get_mut(&generation) else { return };
        let answered = &mut state.lanes[port].output.answered;
        if answered.is_some_and(|answered| at_or_before(sequence, answered)) {
            return;
        }
        *answered = Some(sequence);
        if !state.buffer.has_unverified() {
            return;
        }
        for order in state.orders.drain(..) {
            state.lanes[order.port].output.cancel(order.pick);
        }
        for (link, lane) in self.ports.iter_mut().zip(&mut state.lanes) {
            std::iter::from_fn(|| link.withdraw(generation))
                .for_each(|pick| lane.output.cancel(pick));
            // Everything sent so far came from the old buffer, so complaints about it are settled.
            lane.output.answered = Some(link.last_sent);
            lane.output.turns.clear();
        }
        let size = self.protocol.settings.generation_size;
        let doubtful = state.buffer.take_unverified(size, self.work.meter(Task::Read));
        // A node that was wary already and still holds such packets has no means to check them.
        let rechecks = self.verifies && !state.wary;
        (state.wary, state.purges) = (true, state.purges.saturating_add(1));
        state.policy = crate::policy::new(&self.protocol, &self.ports, generation);
        for arrival in doubtful {
            let input = &mut state.lanes[arrival.port].input;
            input.checked = input.checked.saturating_sub(1);
            if rechecks {
                self.ports[arrival.port].waiting += 1;
                state.waiting.push(Arrival { at: now, ..arrival });
            } else {
                input.uncount(&arrival.header);
                input.complaint = Some(arrival.header.sequence);
                let Arrival { port, header, mark, .. } = arrival;
                let (message, reason) = (Some((generation, header.sequence)), DropReason::Disowned);
                self.events.push_back(Event::Dropped { port, message, reason, mark });
            }
        }
    }
}
