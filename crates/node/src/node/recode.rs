//! Turns orders into messages: fresh combinations where possible, held packets where not.

use std::sync::Arc;

use morpho_coding::Symbol;

use super::Node;
use crate::buffer::{Buffer, Piece};
use crate::generation::{Generation, Order, Pick};
use crate::port::Queued;
use crate::{Header, Kind, Protocol, Task};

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
        let pieces = self.messages.iter().filter_map(|(_, queued)| queued.piece.as_ref());
        pieces.filter(|piece| piece.mark.is_polluted()).count() as f64 / self.messages.len() as f64
    }
}

enum Choice {
    Material(u16),
    Held(usize),
    Mix,
    Nothing,
}

impl Node {
    pub(super) fn make_packets(&mut self, generation: u32) -> Option<Made> {
        let protocol = &*self.protocol;
        let state = self.generations.get_mut(&generation)?;
        state.orders.sort_by_key(|order| !matches!(order.pick, Pick::Material(_)));
        let orders: Vec<Order> =
            state.orders.drain(..state.orders.len().min(MOST_ORDERS)).collect();
        let mixes = orders.iter().any(|order| order.pick == Pick::Any);
        let mixable = if mixes { mixable(protocol, &state.buffer) } else { Vec::new() };
        let own_rows = protocol.own_rows(self.id, generation);
        let choices: Vec<Choice> =
            orders.iter().map(|order| choose(state, order, &mixable, own_rows)).collect();

        let inputs: Vec<&Piece> = mixable.iter().map(|&at| &*state.buffer.held[at].piece).collect();
        let factors: Vec<Vec<Symbol>> =
            (choices.iter().filter(|choice| matches!(choice, Choice::Mix)))
                .map(|_| protocol.settings.factors.draw(inputs.len(), &mut self.coding))
                .collect();
        let mut mixed =
            Piece::combinations(&inputs, &factors, &mut self.agent, &mut self.work).into_iter();

        let mut messages = Vec::with_capacity(orders.len());
        for (Order { port, pick }, choice) in orders.into_iter().zip(choices) {
            let piece = match choice {
                Choice::Held(at) => Some(state.buffer.held[at].piece.clone()),
                Choice::Mix => mixed.next().map(Arc::new),
                Choice::Material(_) | Choice::Nothing => None,
            };
            let message = match (&piece, choice) {
                (Some(piece), _) => {
                    let slot = if let Pick::Slot(slot) = pick { slot } else { 0 };
                    let (signed, to) =
                        (piece.content.message(generation, slot), self.ports[port].peer);
                    self.agent
                        .seal(signed, &piece.signature, to, self.work.meter(Task::Combine))
                        .map(|signature| {
                            let header = Header::new(Kind::Data, generation, slot);
                            protocol.layout.write(
                                header,
                                &piece.content,
                                &signature,
                                self.work.meter(Task::Recode),
                            )
                        })
                }
                (None, Choice::Material(position)) => {
                    let header = Header::new(Kind::Material, generation, position).encode();
                    state.material[usize::from(position)]
                        .as_ref()
                        .map(|bytes| [&header, &**bytes].concat())
                }
                (None, _) => None,
            };
            self.counter += 1;
            let mut message = message.unwrap_or_default();
            if let Some(books) =
                self.accountability.as_mut().filter(|_| piece.is_some() && !message.is_empty())
            {
                books.sign(&mut message, self.work.meter(Task::Accountability));
            }
            messages
                .push((port, Queued { generation, number: self.counter, pick, message, piece }));
        }
        Some(Made { generation, epoch: state.epoch, purges: state.purges, messages })
    }

    pub(super) fn enqueue(&mut self, Made { generation, epoch, purges, messages }: Made) {
        self.touch(generation);
        let Some(state) =
            self.generations.get_mut(&generation).filter(|state| state.epoch == epoch)
        else {
            return;
        };
        for (port, queued) in messages {
            if state.purges == purges {
                self.ports[port].enqueue(queued);
            } else {
                state.lanes[port].output.cancel(queued.pick);
            }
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

fn choose(state: &mut Generation, order: &Order, mixable: &[usize], own_rows: usize) -> Choice {
    let held = &state.buffer.held;
    match order.pick {
        Pick::Material(position) => return Choice::Material(position),
        Pick::Slot(slot) => {
            return held
                .iter()
                .position(|held| held.piece.slot == slot)
                .map_or(Choice::Nothing, Choice::Held);
        }
        Pick::Any => {}
    }
    // A source's own rows are independent for certain, and cost nothing to make.
    if state.rows_sent < own_rows && held.len() == own_rows {
        state.rows_sent += 1;
        return Choice::Held(state.rows_sent - 1);
    }
    let is_urgent = state.lanes[order.port].output.peer.urgent_rank.is_some();
    let keeps_apart =
        (is_urgent || state.purges >= PURGES_TO_STOP_MIXING) && state.buffer.has_unverified();
    if mixable.len() == held.len() && !held.is_empty() && !keeps_apart {
        return Choice::Mix;
    }
    // Each packet has its turn, so that everything held gets across: withholding any can deadlock.
    let turns =
        |port: usize, at: usize| state.lanes[port].output.turns.get(at).copied().unwrap_or(0);
    let everywhere = |at: usize| (0..state.lanes.len()).map(|port| turns(port, at)).sum::<u32>();
    let Some(at) = (0..held.len()).min_by_key(|&at| (turns(order.port, at), everywhere(at))) else {
        return Choice::Nothing;
    };
    let turns = &mut state.lanes[order.port].output.turns;
    turns.resize(held.len(), 0);
    turns[at] += 1;
    if mixable.contains(&at) && !keeps_apart { Choice::Mix } else { Choice::Held(at) }
}
