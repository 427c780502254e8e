//! Acts on what a check found, here or at a neighbour.

use super::Node;
use super::check::{Checked, Finding, Item, material_count};
use crate::buffer::Piece;
use crate::generation::Arrival;
use crate::wire::at_or_before;
use crate::{DropReason, Event, Header, SimTime, Task};

impl Node {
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
            let (port, header) = (arrival.port, arrival.header);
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
                Finding::Unverified(piece) => (piece, Some(Box::new(arrival))),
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
            self.keep(now, port, header, piece, unverified);
        }
    }

    /// Puts a packet that has passed its checks in its generation's buffer, if it is new there.
    #[inline]
    pub(super) fn keep(
        &mut self,
        now: SimTime,
        port: usize,
        Header { generation, sequence, slot, .. }: Header,
        piece: Piece,
        unverified: Option<Box<Arrival>>,
    ) {
        let Some(state) = self.generations.get_mut(&generation) else { return };
        let mark = piece.mark;
        state.lanes[port].input.checked += 1;
        if state.buffer.insert(piece, unverified, self.work.meter(Task::Read)) {
            state.policy.gained(Some(port), slot);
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
        let doubtful = state.buffer.take_unverified(self.work.meter(Task::Read));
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
