//! Turns orders into messages: fresh combinations where possible, held packets where not.

use morpho_coding::Symbol;

use super::Node;
use crate::buffer::{Buffer, Piece};
use crate::generation::{Generation, Order, Pick};
use crate::port::Queued;
use crate::{Header, Mark, Packet, Protocol, Task};

/// Orders per job, so that the first packet does not wait long for the last.
const MOST_ORDERS: usize = 32;
/// A node that has had to disown a generation's packets this often stops mixing unverified ones,
/// so that the good among them get through.
const PURGES_TO_STOP_MIXING: u32 = 3;

pub(super) struct Made {
    generation: u32,
    epoch: u64,
    purges: u32,
    messages: Vec<(usize, Queued)>,
}

impl Made {
    pub(super) fn polluted_share(&self) -> f64 {
        let polluted = self.messages.iter().filter(|(_, queued)| queued.mark.is_polluted());
        polluted.count() as f64 / self.messages.len() as f64
    }
}

/// What to send where any packet will do.
enum Choice {
    Held(usize),
    Mix,
    Nothing,
}

impl Node {
    /// Makes a generation's first orders, if it has any.
    #[inline]
    pub(super) fn make_packets(&mut self, generation: u32) -> Option<Made> {
        let state =
            self.generations.get_mut(&generation).filter(|state| !state.orders.is_empty())?;
        if !state.material.is_empty() {
            state.orders.sort_by_key(|order| !matches!(order.pick, Pick::Material(_)));
        }
        let count = state.orders.len().min(MOST_ORDERS);
        let mixes = state.orders[..count].iter().any(|order| order.pick == Pick::Any);
        let (choices, mixed) =
            if mixes { self.mix(generation, count)? } else { Default::default() };
        let (mut choices, mut mixed) = (choices.into_iter(), mixed.iter());

        let state = self.generations.get_mut(&generation)?;
        let mut messages = std::mem::take(&mut self.spare_messages);
        for Order { port, pick } in state.orders.drain(..count) {
            let mut held = state.buffer.held.iter().map(|held| &held.piece);
            let piece = match pick {
                Pick::Material(_) => None,
                Pick::Slot(slot) => held.rfind(|piece| piece.slot == slot),
                Pick::Any => match choices.next() {
                    Some(Choice::Held(at)) => held.nth(at),
                    Some(Choice::Mix) => mixed.next(),
                    Some(Choice::Nothing) | None => None,
                },
            };
            let (kind, slot) = pick.kind_and_slot();
            let (header, mut message) = (Header::new(kind, generation, slot), Packet::default());
            if let Pick::Material(position) = pick
                && let Some(bytes) = &state.material[usize::from(position)]
            {
                message = Packet::new(header, bytes.to_vec().into());
            } else if let Some(Piece { content, signature, .. }) = piece
                && let Some(sealed) = self.agent.seal(
                    content.message(generation, slot),
                    signature,
                    self.ports[port].peer,
                    self.work.meter(Task::Combine),
                )
            {
                let meter = self.work.meter(Task::Recode);
                message = self.protocol.layout.write(header, content, &sealed, meter);
                if let Some(books) = &mut self.accountability {
                    books.sign(&mut message, self.work.meter(Task::Accountability));
                }
            }
            self.counter += 1;
            let mark = piece.map_or(Mark::CLEAN, |piece| piece.mark.merge(Mark::CLEAN));
            let piece = piece.filter(|_| self.attacker.is_some()).cloned().map(Box::new);
            let number = self.counter;
            messages.push((port, Queued { generation, number, pick, message, mark, piece }));
        }
        Some(Made { generation, epoch: state.epoch, purges: state.purges, messages })
    }

    /// A choice for each of the first `count` orders that any packet fills, and the fresh mixes.
    fn mix(&mut self, generation: u32, count: usize) -> Option<(Vec<Choice>, Vec<Piece>)> {
        let (protocol, state) = (&*self.protocol, self.generations.get_mut(&generation)?);
        let mixable = mixable(protocol, &state.buffer);
        let own_rows = protocol.own_rows(self.id, generation);
        let choose = |at: usize| match state.orders[at] {
            Order { port, pick: Pick::Any } => Some(choose(state, port, &mixable, own_rows)),
            _ => None,
        };
        let choices: Vec<Choice> = (0..count).filter_map(choose).collect();
        let inputs: Vec<&Piece> = mixable.iter().map(|&at| &state.buffer.held[at].piece).collect();
        let factors: Vec<Vec<Symbol>> =
            (choices.iter().filter(|choice| matches!(choice, Choice::Mix)))
                .map(|_| protocol.settings.factors.draw(inputs.len(), &mut self.coding))
                .collect();
        Some((choices, Piece::combinations(&inputs, &factors, &mut self.agent, &mut self.work)))
    }

    pub(super) fn enqueue(&mut self, Made { generation, epoch, purges, mut messages }: Made) {
        let Some(state) =
            self.generations.get_mut(&generation).filter(|state| state.epoch == epoch)
        else {
            return;
        };
        // Only a purge, or a report that came during the job, leaves something to undo.
        let mut is_outdated = state.purges != purges;
        for (port, queued) in messages.drain(..) {
            let output = &mut state.lanes[port].output;
            if state.purges == purges {
                self.ports[port].enqueue(queued);
                is_outdated |= output.surplus() > 0;
            } else {
                output.cancel(queued.pick);
            }
        }
        self.spare_messages = messages;
        if is_outdated {
            self.touch(generation);
        }
    }
}

/// The held packets that can be mixed without the result outgrowing the coefficient width.
fn mixable(protocol: &Protocol, buffer: &Buffer) -> Vec<usize> {
    let fits = |&at: &usize| {
        let grown =
            protocol.settings.factors.grown(buffer.held[at].coefficient_bits, buffer.held.len(), 1);
        grown <= protocol.layout.coefficient_bits()
    };
    (0..buffer.held.len()).filter(fits).collect()
}

fn choose(state: &mut Generation, port: usize, mixable: &[usize], own_rows: usize) -> Choice {
    let held = &state.buffer.held;
    // A source's own rows are independent for certain, and cost nothing to make.
    if state.rows_sent < own_rows && held.len() == own_rows {
        state.rows_sent += 1;
        return Choice::Held(state.rows_sent - 1);
    }
    let is_urgent = state.lanes[port].output.peer.urgent_rank.is_some();
    let keeps_apart =
        (is_urgent || state.purges >= PURGES_TO_STOP_MIXING) && state.buffer.has_unverified();
    if mixable.len() == held.len() && !held.is_empty() && !keeps_apart {
        return Choice::Mix;
    }
    // Each packet has its turn, so that everything held gets across: withholding any can deadlock.
    let turns =
        |port: usize, at: usize| state.lanes[port].output.turns.get(at).copied().unwrap_or(0);
    let everywhere = |at: usize| (0..state.lanes.len()).map(|port| turns(port, at)).sum::<u32>();
    let Some(at) = (0..held.len()).min_by_key(|&at| (turns(port, at), everywhere(at))) else {
        return Choice::Nothing;
    };
    let turns = &mut state.lanes[port].output.turns;
    turns.resize(held.len(), 0);
    turns[at] += 1;
    if mixable.contains(&at) && !keeps_apart { Choice::Mix } else { Choice::Held(at) }
}
